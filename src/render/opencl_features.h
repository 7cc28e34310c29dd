/* Which of the kernels' features (ZG_WITH_... in kernel/program.h) a step needs. */
#ifndef ZG_RENDER_OPENCL_FEATURES_H
#define ZG_RENDER_OPENCL_FEATURES_H

#include "kernel/program.h"

int zg_slot_features(const zg_slot *slot);

/* But for those of its slots. */
int zg_step_features(const int32_t *words, int step_at);

#endif

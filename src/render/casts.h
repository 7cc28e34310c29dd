/* Adding casts to a plan: the levels that volumes are read at, band by band along the rays. */
#ifndef ZG_RENDER_CASTS_H
#define ZG_RENDER_CASTS_H

#include "render/plan.h"

typedef enum { ZG_FINER_LEVEL, ZG_COARSER_LEVEL, ZG_BOTH_LEVELS } zg_level_part;

/* Adds the casts that draw `volumes` together, as copies of `model`, front to back. Under
 * perspective there is one for each band of depth in which the levels stay the same. */
zg_status zg_plan_add_casts(zg_plan *plan, const zg_cast_plan *model,
                            const zg_volume *const *volumes, int count, zg_level_part part,
                            zg_error *err);

#endif

/* From sampled values to a histogram and an automatic window. */
#ifndef ZG_IMAGE_WINDOW_H
#define ZG_IMAGE_WINDOW_H

#include "image/sample.h"

/* Voxels that are finite and not fill. */
typedef struct {
    float *values;
    float *paired; /* the lesser of each voxel and its neighbour, which a hot pixel cannot raise */
    size_t count;
    double fill;
    bool saw_fill;
} zg_sampled_values;

/* Reorders the values. */
void zg_sample_summarise(const zg_sampled_values *sampled, zg_sample *sample);

#endif

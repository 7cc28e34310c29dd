/* Stored coarse voxels set against predicted ones. Gain and bias are left free, because writers
 * sum, round down and rescale. */
#ifndef ZG_ALIGN_COMPARE_H
#define ZG_ALIGN_COMPARE_H

#include "align/predict.h"

/* The same places of two levels. The coarse patches reach further, to leave room for a search. */
typedef struct {
    zg_patch fine[ZG_SITES], coarse[ZG_SITES];
    int count;
    bool free_axis[3]; /* long enough to be measured */
    const zg_cancel *cancel;
} zg_patch_pairs;

/* The coarse voxels that the fine patches can predict, of all pairs in a row. */
typedef struct {
    const zg_patch_pairs *pairs;
    zg_extent used[ZG_SITES];
    size_t count;
    float *stored, *predicted, *nudged; /* the first less its mean; the others scratch */
    float *slope[3];                    /* of `stored`, less its mean */
    unsigned char *group;               /* neighbours share one: their errors go together */
    double energy;                      /* the sum of squares of `stored` */
} zg_comparison;

/* For reductions near `around`. `count` may be 0. Clear it afterwards, on failure too. */
zg_status zg_comparison_start(const zg_patch_pairs *pairs, const zg_reduction *around,
                              zg_comparison *comparison, zg_error *err);
void zg_comparison_clear(zg_comparison *comparison);

/* The share of the stored variance that a reduction leaves unexplained, from 0 to 1. */
zg_status zg_comparison_misfit(zg_comparison *comparison, const zg_reduction *reduction,
                               double *misfit, zg_error *err);

/* One Newton step to the best offset, and that offset's standard error, in fine voxels. The error
 * is infinite on an axis without texture. */
zg_status zg_comparison_step(zg_comparison *comparison, const zg_reduction *reduction,
                             double step[3], double error[3], zg_error *err);

/* The whole number of coarse voxels, up to `reach`, by which the stored voxels lie further on than
 * predicted. `*smoothness` is how well the prediction correlates with itself one voxel on. */
zg_status zg_comparison_search(zg_comparison *comparison, const zg_reduction *reduction, int reach,
                               int64_t moved[3], double *smoothness, zg_error *err);

#endif

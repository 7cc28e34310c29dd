/* The filter and offset that best explain a coarse level from a finer one. */
#ifndef ZG_ALIGN_FIT_H
#define ZG_ALIGN_FIT_H

#include "align/compare.h"

enum { ZG_SEARCH_REACH = 6 }; /* coarse voxels to either side of where a fit starts */

typedef struct {
    zg_reduction reduction;
    double misfit;   /* the share of the coarse level's variance left unexplained */
    double error[3]; /* of the offset, in fine voxels; infinite where there is no telling */
    bool unrelated;  /* the fine level has clear structure, and the coarse one does not show it */
} zg_fit;

/* Keeps the ratios of `start`. `origin` is where level 0's first voxel lies, in fine voxels. */
zg_status zg_fit_pairs(const zg_patch_pairs *pairs, const zg_reduction *start,
                       const double origin[3], zg_fit *fit, zg_error *err);

#endif

/* Sums over blocks of voxels, from which averaged levels take their means. NaN is left out. */
#ifndef ZG_IMAGE_TOTALS_H
#define ZG_IMAGE_TOTALS_H

#include "image/region.h"

typedef struct {
    int rank;
    int along;               /* the axis that is contiguous in the totals */
    int halved[ZG_MAX_RANK]; /* 1 if a block is two voxels long on the axis, else 0 */
} zg_halving;

/* Over a box of the coarser level. */
typedef struct {
    zg_region box;
    int64_t strides[ZG_MAX_RANK], count;
    float *sums, *weights;
} zg_totals;

/* `buffer` holds two floats for each voxel of the box, and becomes `sums`. */
void zg_totals_start(const zg_halving *halving, const zg_region *box, float *buffer,
                     zg_totals *totals);

/* Adds the voxels `held` of the finer level, which `chunk` holds as `type`. */
void zg_totals_add(const zg_halving *halving, const zg_region *held, const zg_chunk *chunk,
                   zg_dtype type, const zg_totals *into);
void zg_totals_merge(const zg_halving *halving, const zg_totals *part, const zg_totals *into);

/* Turns the sums into means, which are NaN where nothing was added. */
zg_chunk zg_totals_to_means(const zg_totals *totals);

#endif

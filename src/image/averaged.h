/* Levels averaged on demand, which continue a pyramid past its coarsest stored level. */
#ifndef ZG_IMAGE_AVERAGED_H
#define ZG_IMAGE_AVERAGED_H

#include "image/image.h"

/* An image with the axes and levels of `stored`, which must outlive it, and then float32 levels
 * down to two voxels a side. Each halves the axes whose voxels are shortest in the world, but never
 * `flat_axis` (ZG_X, ZG_Y, ZG_Z or -1). A voxel is the mean of those in its block that are not NaN,
 * and sits at the block's centre; past an odd edge the data is taken to repeat, as samplers do. */
zg_status zg_averaged_open(const zg_image *stored, int flat_axis, zg_image **averaged,
                           zg_error *err);

#endif

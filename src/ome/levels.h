/* From each dataset's transformation to its place against level 0. */
#ifndef ZG_OME_LEVELS_H
#define ZG_OME_LEVELS_H

#include "ome/axes.h"
#include "ome/matrix.h"

/* Sets the scale and shift of a coarse level whose shape, like those before it, is in `image`.
 * `finest` and `own` map level 0 and this level to one coordinate system; `own` is nullptr if the
 * metadata is silent. Refuses a level that is rotated, or finer than the one before. */
zg_status zg_ome_level_place(const zg_ome_reader *reader, zg_image *image, int level,
                             const zg_matrix *finest, const zg_matrix *own, zg_error *err);

/* Sets to_world, units, and the steps of the other axes, from the map of level 0 into `world`. */
zg_status zg_ome_world_place(zg_image *image, const zg_matrix *map, const zg_ome_axes *world,
                             zg_error *err);

/* Fails unless to_world is finite and invertible. */
zg_status zg_ome_check_world(const zg_image *image, zg_error *err);

/* The part of a map between two coordinate systems that acts on space, each in the unit of its x
 * axis. A plane gains a third axis at right angles. */
zg_affine zg_ome_space_map(const zg_matrix *map, const zg_ome_axes *input,
                           const zg_ome_axes *output);

#endif

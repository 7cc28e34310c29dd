/* The tiles of a large scene as one image, resampled onto the grid of the first. Where tiles
 * overlap, a voxel comes from the one that holds it furthest from an edge. */
#ifndef ZG_OME_FUSED_H
#define ZG_OME_FUSED_H

#include "ome/reader.h"

enum { ZG_MAX_FUSED_TILES = 1024 };

/* A list from malloc. */
typedef struct {
    zg_image **images;
    size_t count;
} zg_image_list;

void zg_image_list_clear(zg_image_list *list);

/* Takes what is in `tiles`, also on failure. They must be stored images with the same channels. */
zg_status zg_fused_open(zg_image_list *tiles, zg_image **image, zg_error *err);

/* nullptr for an image of any other kind. */
const zg_image *zg_fused_first_tile(const zg_image *image);

#endif

/* Copying one field's chunks into the chunks of a mosaic. */
#ifndef ZG_OME_TILE_H
#define ZG_OME_TILE_H

#include "image/region.h"
#include "ome/mosaic.h"

/* One chunk of the mosaic, while it is put together. */
typedef struct {
    zg_region region;
    unsigned char *data; /* in C order of the region; nullptr if no field reaches it */
} zg_canvas;

typedef struct {
    zg_dtype dtype; /* of the canvases */
    zg_image *image;
    int level;

    /* Voxel u of the mosaic, from `first` and below `end`, shows the voxel nearest to where
     * `to_tile` takes u - first. Nearly always that is a plain copy. */
    int64_t first[ZG_MAX_RANK], end[ZG_MAX_RANK];
    zg_axis_maps to_tile;

    zg_canvas *const *canvases; /* those that reach into its cell */
    size_t canvas_count;
    zg_chunk_index *chunks; /* what they need, each once */
    size_t chunk_count;
} zg_tile;

/* For a tile with an image and canvases: picks its level, and lists the chunks to read. */
zg_status zg_tile_plan(zg_tile *tile, const zg_mosaic *mosaic, int level, const int64_t cell[2],
                       const zg_axis_maps *to_plate, zg_error *err);

/* Takes those chunks; `context` is the tile. */
zg_chunk_sink zg_tile_paint;

void zg_tile_clear(zg_tile *tile);

#endif

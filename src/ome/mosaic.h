/* A plate as one image, and one label image of all its fields as another. */
#ifndef ZG_OME_MOSAIC_H
#define ZG_OME_MOSAIC_H

#include "ome/plate.h"

/* Along each axis, index u stands for scale * u + shift. */
typedef struct {
    double scale[ZG_MAX_RANK], shift[ZG_MAX_RANK];
} zg_axis_maps;

/* The state of a mosaic's chunk source. */
typedef struct {
    const zg_image *image;
    zg_plate *plate;
    char labels[ZG_KEY_SIZE]; /* the label image that it shows of each field; "" for the fields */
    zg_image *typical_labels;

    /* By level: from its voxels, counted from the start of a field, to the plate's lengths. */
    zg_axis_maps lattice[ZG_MAX_LEVELS];
    int64_t cell[ZG_MAX_LEVELS][2]; /* its voxels from cell to cell */
} zg_mosaic;

/* Opens a plate or a well. */
zg_status zg_mosaic_open(const zg_ome_reader *reader, const zg_node *node, zg_image **image,
                         zg_error *err);

/* nullptr for an image of any other kind. */
const zg_mosaic *zg_mosaic_of(const zg_image *image);

/* Opens what a mosaic shows of one field on a level, with the map from its level 0 to the plate's
 * lengths.
 * `*tile` is nullptr where a field lacks the label image. */
zg_status zg_mosaic_open_tile(const zg_mosaic *mosaic, const char *path, size_t fields_in_well,
                              int level, const zg_io *io, zg_image **tile, zg_axis_maps *to_plate,
                              zg_error *err);

/* The chunk source's `read`. */
zg_status zg_mosaic_read(void *state, int level, const zg_chunk_batch *batch, const zg_io *io,
                         zg_error *err);

#endif

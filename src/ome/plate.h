/* A plate laid out as a grid of equal cells, one for each field.
 *
 * Lengths are in level-0 voxels of one typical field. The grid comes from a survey: of every field
 * where that is quick, else of a few wells. Other wells are opened only when they come into view.
 */
#ifndef ZG_OME_PLATE_H
#define ZG_OME_PLATE_H

#include "ome/wells.h"

typedef struct {
    _Atomic int references;
    zg_zarr *zarr;
    zg_wells wells;
    zg_image *typical;
    bool mixed_types;          /* the fields differ in element type */
    size_t fields;             /* the most that a well has */
    int64_t size[ZG_MAX_RANK]; /* of the largest field, along each of its axes */

    /* Along x and y. */
    int field_side[2]; /* cells in a well */
    int64_t pitch[2];  /* from cell to cell */
    int64_t huddle[2]; /* how much closer than that the fields of one well lie */
} zg_plate;

/* Opens a plate or a well. */
zg_status zg_plate_open(const zg_ome_reader *reader, const zg_node *node, zg_plate **plate,
                        zg_error *err);
zg_plate *zg_plate_share(zg_plate *plate);
void zg_plate_close(zg_plate **plate);

/* Where the field of a cell starts, from the start of that cell. */
int64_t zg_plate_inset(const zg_plate *plate, int side, int64_t cell);

/* Reads the metadata of fields, and of the label image `labels` (or nullptr) of each, in one round
 * trip if they name their arrays as the typical field does. */
zg_status zg_plate_prefetch(const zg_plate *plate, const zg_names *fields, int level,
                            const char *labels, const zg_io *io, zg_error *err);

/* A field with the typical field's datasets gets only level 0 and that one's `level`, which saves
 * most of a plate's requests. */
zg_status zg_plate_open_field(const zg_plate *plate, const char *path, int level, const zg_io *io,
                              zg_image **field, zg_error *err);

/* The length of a field's level-0 voxel along one of its axes. */
double zg_plate_field_scale(const zg_plate *plate, const zg_image *field, int axis);

/* Fails if a well that the survey passed over needs more room than the grid has. */
zg_status zg_plate_check_fit(const zg_plate *plate, const zg_image *field, size_t fields_in_well,
                             zg_error *err);

#endif

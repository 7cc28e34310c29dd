/* The wells that a plate lists, and the fields that a well lists. */
#ifndef ZG_OME_WELLS_H
#define ZG_OME_WELLS_H

#include "ome/reader.h"

enum { ZG_MAX_WELLS = 16384, ZG_MAX_PLATE_SIDE = 1024, ZG_MAX_FIELDS = 4096 };

typedef struct {
    char *path;
    int at[2]; /* column and row, counted from the first that has a well */
} zg_well;

typedef struct {
    zg_well *wells; /* by row, then column */
    size_t count;
    int side[2];                    /* columns and rows */
    char acquisition[ZG_NAME_SIZE]; /* the id of the only one shown, or "" */
} zg_wells;

/* Of a plate; or of a well, which is a plate of one. Clear `wells` afterwards, on failure too. */
zg_status zg_wells_read(const zg_ome_reader *reader, const zg_node *node, zg_wells *wells,
                        zg_error *err);
void zg_wells_clear(zg_wells *wells);

/* nullptr where the plate has none. */
const zg_well *zg_wells_at(const zg_wells *wells, int column, int row);

/* Adds the paths of the well's fields that are shown. */
zg_status zg_well_fields(const zg_ome_reader *reader, const zg_wells *wells, const zg_well *well,
                         zg_names *paths, zg_error *err);

#endif

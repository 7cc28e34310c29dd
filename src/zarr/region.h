/* Assembling chunks into one array in memory. */
#ifndef ZG_ZARR_REGION_H
#define ZG_ZARR_REGION_H

#include "base/io.h"

typedef struct {
    uint8_t *data;
    int rank;
    size_t element_size;
    const int64_t *shape, *stride; /* strides count elements */
} zg_region;

/* Copies the chunk at `cell` of a grid of `chunk_shape`, without its overhang. */
void zg_region_place(const zg_region *region, const int64_t *cell, const int64_t *chunk_shape,
                     const zg_chunk *chunk);

/* Steps through a grid in C order. False, with `cell` back at zero, after the last. */
static inline bool zg_cell_next(int64_t *cell, const int64_t *grid, int rank) {
    for (int axis = rank - 1; axis >= 0; axis--) {
        if (++cell[axis] < grid[axis])
            return true;
        cell[axis] = 0;
    }
    return false;
}

#endif

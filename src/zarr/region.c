#include "zarr/region.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "zarr/array.h"

static void copy_box(const zg_region *region, const zg_chunk *chunk, const int64_t *size, int axis,
                     const uint8_t *from, uint8_t *to) {
    size_t width = region->element_size;
    if (axis == region->rank) {
        memcpy(to, from, width);
    } else if (axis == region->rank - 1 && chunk->stride[axis] == 1 && region->stride[axis] == 1) {
        memcpy(to, from, (size_t)size[axis] * width);
    } else {
        for (int64_t i = 0; i < size[axis]; i++)
            copy_box(region, chunk, size, axis + 1,
                     from + (size_t)(i * chunk->stride[axis]) * width,
                     to + (size_t)(i * region->stride[axis]) * width);
    }
}

void zg_region_place(const zg_region *region, const int64_t *cell, const int64_t *chunk_shape,
                     const zg_chunk *chunk) {
    int64_t size[ZG_MAX_RANK] = {};
    uint8_t *corner = region->data;
    for (int axis = 0; axis < region->rank; axis++) {
        int64_t start = cell[axis] * chunk_shape[axis];
        size[axis] = ZG_MIN(chunk_shape[axis], region->shape[axis] - start);
        corner += (size_t)(start * region->stride[axis]) * region->element_size;
    }
    copy_box(region, chunk, size, 0, chunk->data, corner);
}

typedef struct {
    zg_region region;
    const int64_t *chunk_shape;
    zg_chunk_index *cells;
} assembly;

static zg_status place_chunk(void *context, size_t position, const zg_chunk *chunk,
                             [[maybe_unused]] zg_error *err) {
    const assembly *work = context;
    zg_region_place(&work->region, work->cells[position].at, work->chunk_shape, chunk);
    return ZG_OK;
}

zg_status zg_array_read_all(zg_array *array, void *out, size_t size, const zg_io *io,
                            zg_error *err) {
    const zg_array_info *info = zg_array_describe(array);
    int64_t grid[ZG_MAX_RANK], stride[ZG_MAX_RANK];
    size_t elements = 1, count = 1, width = zg_dtype_size(info->dtype);
    bool fits = true;
    for (int axis = info->rank - 1; axis >= 0; axis--) {
        stride[axis] = (int64_t)elements;
        grid[axis] = zg_ceil_div(info->shape[axis], info->chunk[axis]);
        fits &= zg_checked_mul(elements, info->shape[axis], &elements);
        count *= (size_t)grid[axis];
    }
    if (!fits || size % width || size / width != elements)
        return zg_fail(err, ZG_ERR_USAGE, "%s: the array does not have %zu bytes", info->path,
                       size);
    if (!count)
        return ZG_OK;
    assembly work = {{out, info->rank, width, info->shape, stride},
                     info->chunk,
                     calloc(count, sizeof *work.cells)};
    if (!work.cells)
        return zg_out_of_memory(err);
    for (size_t i = 1; i < count; i++) {
        work.cells[i] = work.cells[i - 1];
        zg_cell_next(work.cells[i].at, grid, info->rank);
    }
    zg_chunk_batch batch = {work.cells, count, place_chunk, &work};
    zg_status status = zg_array_read(array, &batch, io, err);
    free(work.cells);
    return status;
}

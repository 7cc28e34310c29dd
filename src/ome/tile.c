#include "ome/tile.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "image/convert.h"
#include "zarr/element.h"

enum { MAX_TILE_CHUNKS = 1 << 20 };

void zg_tile_clear(zg_tile *tile) {
    zg_image_close(&tile->image);
    free(tile->chunks);
    *tile = (zg_tile){};
}

/* The coarsest level that is as fine as the mosaic's. */
static int matching_level(const zg_image *image, const zg_axis_maps *to_plate,
                          const zg_axis_maps *lattice) {
    for (int level = image->level_count - 1; level > 0; level--) {
        bool fine_enough = true;
        for (int axis = 0; axis < image->rank; axis++)
            fine_enough &= to_plate->scale[axis] * image->levels[level].scale[axis] <=
                           1.1 * lattice->scale[axis];
        if (fine_enough)
            return level;
    }
    return 0;
}

static int64_t tile_index(const zg_tile *tile, int axis, int64_t u) {
    double at =
        tile->to_tile.scale[axis] * (double)(u - tile->first[axis]) + tile->to_tile.shift[axis];
    return (int64_t)floor(ZG_CLAMP(at, -1.0, (double)ZG_MAX_ARRAY_LENGTH) + 0.5);
}

/* The first voxel of the mosaic, from `low` up to `high`, that shows `index` or a later one. */
static int64_t first_showing(const zg_tile *tile, int axis, int64_t index, int64_t low,
                             int64_t high) {
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (tile_index(tile, axis, middle) < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The voxels of a canvas that show `part` of the tile's level. False if there are none. */
static bool showing(const zg_tile *tile, const zg_canvas *canvas, const zg_region *part,
                    zg_region *shown) {
    for (int axis = 0; axis < tile->image->rank; axis++) {
        const zg_region *region = &canvas->region;
        int64_t low = ZG_MAX(region->start[axis], tile->first[axis]);
        int64_t high = ZG_MIN(region->start[axis] + region->size[axis], tile->end[axis]);
        shown->start[axis] = first_showing(tile, axis, part->start[axis], low, high);
        shown->size[axis] = first_showing(tile, axis, part->start[axis] + part->size[axis],
                                          shown->start[axis], high) -
                            shown->start[axis];
        if (shown->size[axis] <= 0)
            return false;
    }
    return true;
}

static int by_index(const void *left, const void *right) {
    const zg_chunk_index *a = left, *b = right;
    for (int axis = 0; axis < ZG_MAX_RANK; axis++)
        if (a->at[axis] != b->at[axis])
            return a->at[axis] < b->at[axis] ? -1 : 1;
    return 0;
}

static zg_status add_chunks(zg_tile *tile, const zg_canvas *canvas, zg_error *err) {
    const zg_level *level = &tile->image->levels[tile->level];
    int rank = tile->image->rank;
    zg_region whole = {}, shown, grid = {};
    memcpy(whole.size, level->shape, sizeof whole.size);
    if (!showing(tile, canvas, &whole, &shown))
        return ZG_OK;
    double count = 1;
    for (int axis = 0; axis < rank; axis++) {
        int64_t last = tile_index(tile, axis, shown.start[axis] + shown.size[axis] - 1);
        grid.start[axis] = tile_index(tile, axis, shown.start[axis]) / level->chunk[axis];
        grid.size[axis] = last / level->chunk[axis] - grid.start[axis] + 1;
        count *= (double)grid.size[axis];
    }
    if (count + (double)tile->chunk_count > MAX_TILE_CHUNKS)
        return zg_fail(err, ZG_ERR_LIMIT, "the view needs over %d chunks of one field at once",
                       MAX_TILE_CHUNKS);
    zg_chunk_index *chunks =
        reallocarray(tile->chunks, tile->chunk_count + (size_t)count, sizeof *chunks);
    if (!chunks)
        return zg_out_of_memory(err);
    tile->chunks = chunks;
    int64_t at[ZG_MAX_RANK] = {};
    do {
        for (int axis = 0; axis < ZG_MAX_RANK; axis++)
            chunks[tile->chunk_count].at[axis] = grid.start[axis] + at[axis];
        tile->chunk_count++;
    } while (zg_index_next(at, grid.size, rank, -1));
    return ZG_OK;
}

static void map_axes(zg_tile *tile, const zg_mosaic *mosaic, int level, const int64_t cell[2],
                     const zg_axis_maps *to_plate) {
    const zg_axis_maps *lattice = &mosaic->lattice[level];
    const zg_level *own = &tile->image->levels[tile->level];
    for (int axis = 0; axis < tile->image->rank; axis++) {
        double scale = lattice->scale[axis] / (to_plate->scale[axis] * own->scale[axis]);
        double start = (lattice->shift[axis] - to_plate->shift[axis]) / to_plate->scale[axis];
        tile->to_tile.scale[axis] = fabs(scale - 1) < 1e-9 ? 1 : scale;
        tile->to_tile.shift[axis] = zg_level_from_base(own, axis, start);
        if (tile->to_tile.scale[axis] == 1) /* so that rounding cannot differ along a row */
            tile->to_tile.shift[axis] = floor(tile->to_tile.shift[axis] + 0.5);
        tile->end[axis] = mosaic->image->levels[level].shape[axis];
    }
    for (int side = 0; side < 2; side++) {
        int axis = tile->image->space_axis[side];
        double inset = (double)zg_plate_inset(mosaic->plate, side, cell[side]);
        tile->first[axis] =
            cell[side] * mosaic->cell[level][side] + llround(inset / lattice->scale[axis]);
        tile->end[axis] = (cell[side] + 1) * mosaic->cell[level][side];
    }
}

zg_status zg_tile_plan(zg_tile *tile, const zg_mosaic *mosaic, int level, const int64_t cell[2],
                       const zg_axis_maps *to_plate, zg_error *err) {
    tile->dtype = mosaic->image->levels[level].dtype;
    tile->level = matching_level(tile->image, to_plate, &mosaic->lattice[level]);
    zg_dtype stored = tile->image->levels[tile->level].dtype;
    if (stored != tile->dtype && tile->dtype != ZG_FLOAT32 && !tile->image->is_labels)
        return zg_fail(err, ZG_ERR_UNSUPPORTED, "\"%s\" holds %s, but the rest of the plate %s",
                       zg_ome_array(tile->image, tile->level)->path, zg_dtype_name(stored),
                       zg_dtype_name(tile->dtype));
    map_axes(tile, mosaic, level, cell, to_plate);
    for (size_t i = 0; i < tile->canvas_count; i++)
        ZG_TRY(add_chunks(tile, tile->canvases[i], err));
    size_t listed = tile->chunk_count;
    if (listed == 0)
        return ZG_OK;
    qsort(tile->chunks, listed, sizeof *tile->chunks, by_index);
    tile->chunk_count = 1;
    for (size_t i = 1; i < listed; i++)
        if (by_index(&tile->chunks[i], &tile->chunks[tile->chunk_count - 1]) != 0)
            tile->chunks[tile->chunk_count++] = tile->chunks[i];
    return ZG_OK;
}

static void copy_row(zg_dtype from, const void *in, int64_t stride, int64_t count, zg_dtype to,
                     void *out) {
    if (from == to)
        zg_row_copy(zg_dtype_size(from), in, stride, count, out);
    else if (to == ZG_FLOAT32)
        zg_row_to_floats(from, in, stride, count, out);
    else
        for (int64_t i = 0; i < count; i++)
            ((uint64_t *)out)[i] =
                zg_integer_load(from, (const char *)in + i * stride * (int64_t)zg_dtype_size(from));
}

static void paint_canvas(const zg_tile *tile, const zg_region *part, const zg_chunk *chunk,
                         const zg_region *shown, zg_canvas *canvas) {
    int rank = tile->image->rank, last = rank - 1;
    assert(rank >= 1 && rank <= ZG_MAX_RANK);
    zg_dtype stored = tile->image->levels[tile->level].dtype;
    int64_t in_size = (int64_t)zg_dtype_size(stored),
            out_size = (int64_t)zg_dtype_size(tile->dtype);
    int64_t strides[ZG_MAX_RANK], at[ZG_MAX_RANK] = {};
    zg_region_strides(&canvas->region, rank, strides);
    bool whole_rows = tile->to_tile.scale[last] == 1;
    do {
        int64_t from = 0, to = 0;
        for (int axis = 0; axis < rank; axis++) {
            int64_t u = shown->start[axis] + at[axis];
            from += (tile_index(tile, axis, u) - part->start[axis]) * chunk->stride[axis];
            to += (u - canvas->region.start[axis]) * strides[axis];
        }
        copy_row(stored, (const char *)chunk->data + from * in_size, chunk->stride[last],
                 whole_rows ? shown->size[last] : 1, tile->dtype, canvas->data + to * out_size);
    } while (zg_index_next(at, shown->size, rank, whole_rows ? last : -1));
}

zg_status zg_tile_paint(void *context, size_t position, const zg_chunk *chunk, zg_error *err) {
    const zg_tile *tile = context;
    zg_region part = zg_region_of_chunk(tile->image, tile->level, &tile->chunks[position]), shown;
    (void)err;
    for (size_t i = 0; i < tile->canvas_count; i++) {
        if (!showing(tile, tile->canvases[i], &part, &shown))
            continue;
        paint_canvas(tile, &part, chunk, &shown, tile->canvases[i]);
    }
    return ZG_OK;
}

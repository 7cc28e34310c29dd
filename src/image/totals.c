#include "image/totals.h"

#include <string.h>

#include "image/convert.h"

enum { BATCH = 4096 }; /* voxels converted at once */

/* A power of two, so it rounds nothing, and small enough that a block's sum cannot overflow. */
static constexpr float WEIGHT = 0.125F;

void zg_totals_start(const zg_halving *halving, const zg_region *box, float *buffer,
                     zg_totals *totals) {
    *totals = (zg_totals){.box = *box, .count = box->size[halving->along], .sums = buffer};
    totals->strides[halving->along] = 1;
    for (int axis = halving->rank - 1; axis >= 0; axis--)
        if (axis != halving->along) {
            totals->strides[axis] = totals->count;
            totals->count *= box->size[axis];
        }
    totals->weights = buffer + totals->count;
    memset(buffer, 0, 2 * (size_t)totals->count * sizeof *buffer);
}

static inline float share(float value) {
    return (isnan(value) ? 0 : value) * WEIGHT;
}

static inline float weight(float value) {
    return isnan(value) ? 0 : WEIGHT;
}

/* Rows of voxels that start at the start of a block. */
typedef struct {
    int64_t length, count;
    int across; /* the axis from row to row, or -1 */
    int halved, rows_halved;
    int64_t first_row, pitch; /* on the finer level, and between rows of the totals */
} row_batch;

ZG_VECTORISED static void add_rows(const float *restrict in, row_batch rows, float *restrict sums,
                                   float *restrict weights) {
    int64_t pairs = rows.halved ? rows.length / 2 : 0;
    for (int64_t row = rows.first_row; row < rows.first_row + rows.count;
         row++, in += rows.length) {
        int64_t to =
            ((row >> rows.rows_halved) - (rows.first_row >> rows.rows_halved)) * rows.pitch;
        for (int64_t i = 0; i < pairs; i++) {
            sums[to + i] += share(in[2 * i]) + share(in[2 * i + 1]);
            weights[to + i] += weight(in[2 * i]) + weight(in[2 * i + 1]);
        }
        for (int64_t i = pairs; i < rows.length - pairs; i++) {
            sums[to + i] += share(in[pairs + i]);
            weights[to + i] += weight(in[pairs + i]);
        }
    }
}

/* The innermost long axis but for the rows' own, or -1. */
static int axis_across(const zg_halving *halving, const zg_region *held) {
    int axis = halving->rank - 1;
    while (axis >= 0 && (axis == halving->along || held->size[axis] == 1))
        axis--;
    return axis;
}

/* Adds the batch of rows that starts `at` voxels into the chunk. */
static void add_batch(const zg_halving *halving, const zg_region *held, const zg_chunk *chunk,
                      zg_dtype type, const int64_t *at, row_batch rows, const zg_totals *into) {
    int64_t element = (int64_t)zg_dtype_size(type), stride = chunk->stride[halving->along];
    int64_t row_stride = 0, to = 0;
    int across = rows.across;
    if (across >= 0) {
        row_stride = chunk->stride[across];
        rows.rows_halved = halving->halved[across];
        rows.first_row = held->start[across] + at[across];
        rows.pitch = into->strides[across];
    }
    for (int axis = 0; axis < halving->rank; axis++) {
        int64_t block = (held->start[axis] + at[axis]) >> halving->halved[axis];
        to += (block - into->box.start[axis]) * into->strides[axis];
    }
    const char *in = chunk->data;
    in += zg_index_offset(at, chunk->stride, halving->rank) * element;
    float values[BATCH];
    int64_t joined = row_stride == rows.length * stride ? rows.count : 1;
    for (int64_t row = 0; row < rows.count; row += joined)
        zg_row_to_floats(type, in + row * row_stride * element, stride, joined * rows.length,
                         values + row * rows.length);
    add_rows(values, rows, into->sums + to, into->weights + to);
}

void zg_totals_add(const zg_halving *halving, const zg_region *held, const zg_chunk *chunk,
                   zg_dtype type, const zg_totals *into) {
    int along = halving->along, across = axis_across(halving, held);
    int64_t at[ZG_MAX_RANK] = {}, outer[ZG_MAX_RANK];
    int64_t length = held->size[along], height = across < 0 ? 1 : held->size[across];
    for (int axis = 0; axis < halving->rank; axis++)
        outer[axis] = axis == along || axis == across ? 1 : held->size[axis];
    do {
        row_batch rows = {.across = across, .halved = halving->halved[along]};
        for (int64_t x = 0; x < length; x += rows.length) {
            bool mid_block = ((held->start[along] + x) & rows.halved) != 0;
            rows.length = mid_block ? 1 : ZG_MIN(BATCH, length - x);
            for (int64_t y = 0; y < height; y += rows.count) {
                int64_t first[ZG_MAX_RANK] = {};
                for (int axis = 0; axis < halving->rank; axis++)
                    first[axis] = axis == along ? x : axis == across ? y : at[axis];
                rows.count = ZG_MIN(BATCH / rows.length, height - y);
                add_batch(halving, held, chunk, type, first, rows, into);
            }
        }
    } while (zg_index_next(at, outer, halving->rank, -1));
}

void zg_totals_merge(const zg_halving *halving, const zg_totals *part, const zg_totals *into) {
    int rank = halving->rank;
    int64_t at[ZG_MAX_RANK] = {};
    int64_t origin = zg_index_offset(part->box.start, into->strides, rank) -
                     zg_index_offset(into->box.start, into->strides, rank);
    do {
        int64_t from = zg_index_offset(at, part->strides, rank);
        int64_t to = origin + zg_index_offset(at, into->strides, rank);
        for (int64_t i = 0; i < part->box.size[halving->along]; i++) {
            into->sums[to + i] += part->sums[from + i];
            into->weights[to + i] += part->weights[from + i];
        }
    } while (zg_index_next(at, part->box.size, rank, halving->along));
}

zg_chunk zg_totals_to_means(const zg_totals *totals) {
    for (int64_t i = 0; i < totals->count; i++)
        totals->sums[i] /= totals->weights[i];
    zg_chunk chunk = {.data = totals->sums};
    memcpy(chunk.stride, totals->strides, sizeof chunk.stride);
    return chunk;
}

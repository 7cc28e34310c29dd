/* Images made up for tests: any type, axis order, chunking and pyramid, with known voxels. */
#ifndef ZG_TESTS_MADE_IMAGE_H
#define ZG_TESTS_MADE_IMAGE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "image/region.h"

#define assert_ok(call) assert_int_equal(call, ZG_OK)

typedef struct made_image made_image;

struct made_image {
    zg_image *image;
    double (*value)(const made_image *made, int level, const int64_t *at);
    /* May be nullptr. Can fail the read, or hold it up. */
    zg_status (*before_chunk)(made_image *made, const zg_chunk_index *chunk, zg_error *err);
    unsigned absent_percent;
    bool transposed; /* chunks come with their first axis fastest */
    bool backwards;  /* and last first */
    void *user;
    _Atomic int64_t reads, batches;
};

static inline uint64_t next_random(uint64_t *state) {
    return zg_mix64(*state += 0x9e3779b97f4a7c15U);
}

/* From `low` to `high`, both included. */
static inline int64_t random_in(uint64_t *state, int64_t low, int64_t high) {
    return low + (int64_t)(next_random(state) % (uint64_t)(high - low + 1));
}

static inline double random_share(uint64_t *state) {
    return (double)(next_random(state) >> 11) * 0x1p-53;
}

static inline uint64_t hash_of(const made_image *made, int level, const int64_t *at) {
    uint64_t hash = (uint64_t)level;
    for (int axis = 0; axis < made->image->rank; axis++)
        hash = hash * 1000003 + (uint64_t)at[axis];
    return zg_mix64(hash + 1);
}

/* Whole numbers that every type holds, negative ones too where it can. */
static inline double noise(const made_image *made, int level, const int64_t *at) {
    zg_dtype type = made->image->levels[level].dtype;
    bool has_sign = zg_dtype_is_signed_integer(type) || zg_dtype_is_float(type);
    return (double)(hash_of(made, level, at) % 251) - (has_sign ? 125 : 0);
}

static inline bool is_absent(const made_image *made, int level, const int64_t *chunk) {
    return made->absent_percent && hash_of(made, level + 100, chunk) % 100 < made->absent_percent;
}

/* What a reader should see. */
static inline double voxel_of(const made_image *made, int level, const int64_t *at) {
    const zg_level *array = &made->image->levels[level];
    int64_t chunk[ZG_MAX_RANK] = {};
    for (int axis = 0; axis < made->image->rank && made->absent_percent; axis++)
        chunk[axis] = at[axis] / array->chunk[axis];
    return is_absent(made, level, chunk) ? array->fill : made->value(made, level, at);
}

static inline uint16_t half_of_whole(double value) {
    int exponent = 0;
    double fraction = frexp(fabs(value), &exponent);
    int bits = value == 0 ? 0 : (exponent + 14) << 10 | ((int)(fraction * 2048) - 1024);
    return (uint16_t)(bits | (value < 0 ? 0x8000 : 0));
}

static inline void put_value(zg_dtype type, double value, void *out) {
    if (type == ZG_FLOAT64)
        *(double *)out = value;
    else if (type == ZG_FLOAT32)
        *(float *)out = (float)value;
    else if (type == ZG_FLOAT16)
        *(uint16_t *)out = half_of_whole(value);
    else
        memcpy(out, &(int64_t){(int64_t)value}, zg_dtype_size(type));
}

typedef struct {
    made_image *made;
    int level;
    const zg_chunk_batch *batch;
    const zg_io *io;
} made_read;

static inline zg_status make_chunk(void *context, size_t task, [[maybe_unused]] int worker,
                                   zg_error *err) {
    const made_read *job = context;
    made_image *made = job->made;
    size_t position = made->backwards ? job->batch->count - 1 - task : task;
    const zg_chunk_index *index = &job->batch->chunks[position];
    const zg_level *array = &made->image->levels[job->level];
    ZG_TRY(zg_check_cancel(job->io->cancel, err));
    if (made->before_chunk)
        ZG_TRY(made->before_chunk(made, index, err));
    made->reads++;
    int rank = made->image->rank;
    zg_region held = zg_region_of_chunk(made->image, job->level, index);
    zg_chunk chunk = {.absent = is_absent(made, job->level, index->at)};
    int64_t count = 1, element = (int64_t)zg_dtype_size(array->dtype), at[ZG_MAX_RANK] = {};
    for (int i = 0; i < rank && !chunk.absent; i++) {
        int axis = made->transposed ? i : rank - 1 - i;
        chunk.stride[axis] = count;
        count *= held.size[axis];
    }
    char *data = count > 0 ? malloc((size_t)(count * element)) : nullptr;
    if (!data)
        return zg_out_of_memory(err);
    do {
        zg_chunk_index voxel = zg_region_index(&held, at);
        put_value(array->dtype,
                  chunk.absent ? array->fill : made->value(made, job->level, voxel.at),
                  data + zg_index_offset(at, chunk.stride, rank) * element);
    } while (!chunk.absent && zg_index_next(at, held.size, rank, -1));
    chunk.data = data;
    zg_status status = job->batch->sink(job->batch->context, position, &chunk, err);
    free(data);
    return status;
}

static inline zg_status read_made(void *state, int level, const zg_chunk_batch *batch,
                                  const zg_io *io, zg_error *err) {
    made_read job = {state, level, batch, io};
    job.made->batches++;
    return zg_pool_run(io->pool, batch->count, make_chunk, &job, err);
}

/* One level of noise. `axes` has a letter of "tczyx" for each axis. Close `made->image`. */
static inline void make_image(made_image *made, const char *axes, zg_dtype type,
                              const int64_t *shape, const int64_t *chunk) {
    static const zg_chunk_source source = {.read = read_made};
    zg_image *image = zg_image_new();
    if (!image)
        abort();
    *made = (made_image){.image = image, .value = noise};
    image->source = &source;
    image->state = made;
    image->rank = (int)strlen(axes);
    image->level_count = 1;
    image->levels[0].dtype = type;
    for (int axis = 0; axis < image->rank; axis++) {
        image->axes[axis].name[0] = axes[axis];
        if (axes[axis] >= 'x')
            image->space_axis[axes[axis] - 'x'] = axis;
        else
            *(axes[axis] == 'c' ? &image->channel_axis : &image->time_axis) = axis;
        image->levels[0].shape[axis] = shape[axis];
        image->levels[0].chunk[axis] = chunk[axis];
        image->levels[0].scale[axis] = 1;
    }
}

/* A copy of the last level, for the caller to change. */
static inline zg_level *add_level(made_image *made) {
    zg_level *level = &made->image->levels[made->image->level_count++];
    *level = level[-1];
    return level;
}

#define LIST(...) ((const int64_t[ZG_MAX_RANK]){__VA_ARGS__})

#endif

#include "image/region.h"

#include <assert.h>
#include <stdlib.h>

#include "base/numbers.h"
#include "image/chunk_cache.h"
#include "image/convert.h"

typedef struct {
    const zg_image *image;
    int level;
    const zg_region *region;
    const zg_chunk_index *chunks;
    bool floats;
    char *out;
} reading;

zg_region zg_region_of_chunk(const zg_image *image, int level, const zg_chunk_index *index) {
    const zg_level *array = &image->levels[level];
    zg_region region = {{0}, {0}};
    for (int axis = 0; axis < image->rank; axis++) {
        region.start[axis] = index->at[axis] * array->chunk[axis];
        region.size[axis] = ZG_MIN(array->chunk[axis], array->shape[axis] - region.start[axis]);
    }
    return region;
}

zg_region zg_region_chunks(const zg_image *image, int level, const zg_region *region) {
    const zg_level *array = &image->levels[level];
    zg_region chunks = {{0}, {0}};
    for (int axis = 0; axis < image->rank; axis++) {
        int64_t end = region->start[axis] + region->size[axis];
        assert(region->start[axis] >= 0 && end <= array->shape[axis]);
        chunks.start[axis] = region->start[axis] / array->chunk[axis];
        chunks.size[axis] = zg_ceil_div(end, array->chunk[axis]) - chunks.start[axis];
    }
    return chunks;
}

int64_t zg_region_strides(const zg_region *region, int rank, int64_t *strides) {
    int64_t count = 1;
    for (int axis = rank - 1; axis >= 0; axis--) {
        if (strides)
            strides[axis] = count;
        count *= region->size[axis];
    }
    return count;
}

static zg_region intersect(const zg_region *a, const zg_region *b, int rank) {
    zg_region both = {{0}, {0}};
    for (int axis = 0; axis < rank; axis++) {
        int64_t end = ZG_MIN(a->start[axis] + a->size[axis], b->start[axis] + b->size[axis]);
        both.start[axis] = ZG_MAX(a->start[axis], b->start[axis]);
        both.size[axis] = end - both.start[axis];
    }
    return both;
}

static zg_status copy_chunk(void *context, size_t position, const zg_chunk *chunk,
                            [[maybe_unused]] zg_error *err) {
    const reading *job = context;
    int rank = job->image->rank, last = rank - 1;
    zg_dtype type = job->image->levels[job->level].dtype;
    int64_t in_size = (int64_t)zg_dtype_size(type), out_size = job->floats ? 4 : in_size;
    zg_region held = zg_region_of_chunk(job->image, job->level, &job->chunks[position]);
    zg_region part = intersect(&held, job->region, rank);
    int64_t strides[ZG_MAX_RANK], at[ZG_MAX_RANK] = {}, from = 0, to = 0;
    zg_region_strides(job->region, rank, strides);
    for (int axis = 0; axis < rank; axis++) {
        from += (part.start[axis] - held.start[axis]) * chunk->stride[axis];
        to += (part.start[axis] - job->region->start[axis]) * strides[axis];
    }
    do {
        const char *in = chunk->data;
        in += (from + zg_index_offset(at, chunk->stride, rank)) * in_size;
        void *out = job->out + (to + zg_index_offset(at, strides, rank)) * out_size;
        if (job->floats)
            zg_row_to_floats(type, in, chunk->stride[last], part.size[last], out);
        else
            zg_row_copy((size_t)in_size, in, chunk->stride[last], part.size[last], out);
    } while (zg_index_next(at, part.size, rank, last));
    return ZG_OK;
}

static zg_status read_region(reading *job, const zg_io *io, zg_error *err) {
    int rank = job->image->rank;
    if (zg_region_strides(job->region, rank, nullptr) == 0)
        return ZG_OK;
    zg_region touched = zg_region_chunks(job->image, job->level, job->region);
    size_t count = (size_t)zg_region_strides(&touched, rank, nullptr);
    zg_chunk_index *chunks = calloc(count, sizeof *chunks + sizeof(bool));
    if (!chunks)
        return zg_out_of_memory(err);
    bool *keep = (bool *)(chunks + count);
    int64_t at[ZG_MAX_RANK] = {};
    for (size_t i = 0; i < count; i++, zg_index_next(at, touched.size, rank, -1)) {
        chunks[i] = zg_region_index(&touched, at);
        zg_region held = zg_region_of_chunk(job->image, job->level, &chunks[i]);
        zg_region used = intersect(&held, job->region, rank);
        keep[i] = zg_region_strides(&used, rank, nullptr) < zg_region_strides(&held, rank, nullptr);
    }
    job->chunks = chunks;
    zg_chunk_batch batch = {chunks, count, copy_chunk, job};
    zg_status status = zg_image_read_keeping(job->image, job->level, &batch, keep, io, err);
    free(chunks);
    return status;
}

zg_status zg_region_read(const zg_image *image, int level, const zg_region *region, void *out,
                         const zg_io *io, zg_error *err) {
    reading job = {image, level, region, nullptr, false, out};
    return read_region(&job, io, err);
}

zg_status zg_region_read_floats(const zg_image *image, int level, const zg_region *region,
                                float *out, const zg_io *io, zg_error *err) {
    reading job = {image, level, region, nullptr, true, nullptr};
    job.out = (char *)out;
    return read_region(&job, io, err);
}

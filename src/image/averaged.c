/* An averaged chunk is made from at most eight whole chunks of the level before: its parents. Each
 * parent is reduced as it arrives, and the last to arrive adds them up in a fixed order. So a read
 * streams through any number of levels, and the order of arrival never shows in the result. */
#include "image/averaged.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "image/chunk_cache.h"
#include "image/convert.h"
#include "image/totals.h"

enum { MOST_PARENTS = 8, MOST_FAMILIES = 512, LONG_CHUNK = 64 };

typedef struct {
    const zg_image *stored, *image;
    bool nested; /* the reader is a coarser averaged level */
} pyramid;

typedef struct {
    size_t family;
    zg_totals reduced; /* no sums if it is absent */
    float fill;
} parent;

typedef struct {
    size_t first, count; /* its parents */
    atomic_size_t awaited;
} family;

typedef struct {
    const zg_image *image;
    int level;
    zg_halving halving;
    const zg_chunk_batch *batch;
    size_t first; /* the position in the batch of family 0 */
    family *families;
    parent *parents;
    zg_chunk_index *parent_chunks;
    pthread_mutex_t lock;
    size_t buffer_bytes;
    float *spare; /* buffers not in use; each starts with a pointer to the next */
} averaging;

/* Buffers are reused, since fresh ones cost more in page faults than the sums do. */
static zg_status open_totals(averaging *job, const zg_region *box, zg_totals *out, zg_error *err) {
    pthread_mutex_lock(&job->lock);
    float *buffer = job->spare;
    if (buffer)
        memcpy((void *)&job->spare, buffer, sizeof job->spare);
    pthread_mutex_unlock(&job->lock);
    if (!buffer && !(buffer = malloc(job->buffer_bytes)))
        return zg_out_of_memory(err);
    zg_totals_start(&job->halving, box, buffer, out);
    return ZG_OK;
}

static void close_totals(averaging *job, zg_totals *totals) {
    if (!totals->sums)
        return;
    pthread_mutex_lock(&job->lock);
    memcpy(totals->sums, (void *)&job->spare, sizeof job->spare);
    job->spare = totals->sums;
    pthread_mutex_unlock(&job->lock);
    totals->sums = nullptr;
}

static zg_status deliver_means(const averaging *job, size_t position, const zg_totals *all,
                               zg_error *err) {
    zg_chunk chunk = zg_totals_to_means(all);
    return job->batch->sink(job->batch->context, position, &chunk, err);
}

static bool all_absent(const parent *parents, size_t count) {
    for (size_t i = 0; i < count; i++) {
        bool both_nan = isnan(parents[i].fill) && isnan(parents[0].fill);
        if (parents[i].reduced.sums || (parents[i].fill != parents[0].fill && !both_nan))
            return false;
    }
    return true;
}

static zg_status deliver_family(averaging *job, size_t index, zg_error *err) {
    size_t position = job->first + index;
    const family *members = &job->families[index];
    const parent *parents = &job->parents[members->first];
    if (all_absent(parents, members->count)) {
        zg_chunk chunk = {.data = &parents[0].fill, .absent = true};
        return job->batch->sink(job->batch->context, position, &chunk, err);
    }
    if (members->count == 1)
        return deliver_means(job, position, &parents[0].reduced, err);
    zg_region box = zg_region_of_chunk(job->image, job->level, &job->batch->chunks[position]);
    zg_totals all = {};
    ZG_TRY(open_totals(job, &box, &all, err));
    for (size_t i = 0; i < members->count; i++) {
        const zg_chunk_index *place = &job->parent_chunks[members->first + i];
        zg_region held = zg_region_of_chunk(job->image, job->level - 1, place);
        if (parents[i].reduced.sums)
            zg_totals_merge(&job->halving, &parents[i].reduced, &all);
        else
            zg_totals_add(&job->halving, &held, &(zg_chunk){.data = &parents[i].fill}, ZG_FLOAT32,
                          &all);
    }
    zg_status status = deliver_means(job, position, &all, err);
    close_totals(job, &all);
    return status;
}

static void close_parents(averaging *job, size_t first, size_t count) {
    for (size_t i = first; i < first + count; i++)
        close_totals(job, &job->parents[i].reduced);
}

static zg_status take_parent(void *context, size_t position, const zg_chunk *chunk, zg_error *err) {
    averaging *job = context;
    parent *arrived = &job->parents[position];
    zg_dtype type = job->image->levels[job->level - 1].dtype;
    if (chunk->absent) {
        zg_row_to_floats(type, chunk->data, 0, 1, &arrived->fill);
    } else {
        zg_region held =
            zg_region_of_chunk(job->image, job->level - 1, &job->parent_chunks[position]);
        zg_region box = held;
        for (int axis = 0; axis < job->image->rank; axis++) {
            int64_t last = (held.start[axis] + held.size[axis] - 1) >> job->halving.halved[axis];
            box.start[axis] = held.start[axis] >> job->halving.halved[axis];
            box.size[axis] = last + 1 - box.start[axis];
        }
        ZG_TRY(open_totals(job, &box, &arrived->reduced, err));
        zg_totals_add(&job->halving, &held, chunk, type, &arrived->reduced);
    }
    family *members = &job->families[arrived->family];
    if (--members->awaited > 0)
        return ZG_OK;
    zg_status status = deliver_family(job, arrived->family, err);
    close_parents(job, members->first, members->count);
    return status;
}

/* Lists a family's parents from `first` on, and returns how many it has. */
static size_t list_parents(const averaging *job, size_t index, size_t first) {
    const zg_level *before = &job->image->levels[job->level - 1];
    int rank = job->image->rank;
    zg_region box =
        zg_region_of_chunk(job->image, job->level, &job->batch->chunks[job->first + index]);
    for (int axis = 0; axis < rank; axis++) {
        box.start[axis] <<= job->halving.halved[axis];
        box.size[axis] = ZG_MIN(box.size[axis] << job->halving.halved[axis],
                                before->shape[axis] - box.start[axis]);
    }
    zg_region places = zg_region_chunks(job->image, job->level - 1, &box);
    int64_t at[ZG_MAX_RANK] = {};
    size_t count = 0;
    do {
        job->parent_chunks[first + count] = zg_region_index(&places, at);
        job->parents[first + count++] = (parent){.family = index};
    } while (zg_index_next(at, places.size, rank, -1));
    job->families[index] = (family){first, count, count};
    return count;
}

/* As many as may all be half done within the buffers. */
static size_t families_at_once(const averaging *job, const zg_io *io) {
    const zg_level *level = &job->image->levels[job->level], *before = level - 1;
    bool several_parents = false;
    for (int axis = 0; axis < job->image->rank; axis++)
        several_parents |= job->halving.halved[axis] && level->chunk[axis] == before->chunk[axis];
    size_t fit = several_parents ? io->buffer_bytes / 2 / job->buffer_bytes : MOST_FAMILIES;
    fit = ZG_CLAMP(fit, (size_t)zg_pool_size(io->pool), MOST_FAMILIES);
    return ZG_MIN(fit, job->batch->count);
}

static zg_status read_families(const pyramid *levels, averaging *job, size_t count, bool *keep,
                               const zg_io *io, zg_error *err) {
    zg_chunk_batch parents = {job->parent_chunks, 0, take_parent, job};
    for (size_t i = 0; i < count; i++)
        parents.count += list_parents(job, i, parents.count);
    /* A blend draws the next finer level too, and a zoom soon will. */
    memset(keep, !levels->nested, parents.count);
    pyramid nested = {levels->stored, levels->image, true};
    zg_status status =
        job->level == levels->stored->level_count
            ? zg_image_read(levels->stored, job->level - 1, &parents, io, err)
            : zg_chunk_cache_read(levels->image, &nested, job->level - 1, &parents, keep, io, err);
    close_parents(job, 0, parents.count);
    return status;
}

static zg_status read_level(void *state, int level, const zg_chunk_batch *batch, const zg_io *io,
                            zg_error *err) {
    const pyramid *levels = state;
    const zg_image *image = levels->image;
    if (level < levels->stored->level_count)
        return zg_image_read(levels->stored, level, batch, io, err);
    averaging job = {.image = image, .level = level, .batch = batch};
    job.halving = (zg_halving){.rank = image->rank, .along = zg_image_row_axis(image)};
    zg_region largest = zg_region_of_chunk(image, level, &(zg_chunk_index){{0}});
    job.buffer_bytes =
        2 * sizeof(float) * (size_t)zg_region_strides(&largest, image->rank, nullptr);
    for (int axis = 0; axis < image->rank; axis++)
        job.halving.halved[axis] =
            image->levels[level].scale[axis] > image->levels[level - 1].scale[axis];
    size_t step = families_at_once(&job, io), most = step * MOST_PARENTS;
    job.families =
        calloc(step, sizeof(family) +
                         MOST_PARENTS * (sizeof(parent) + sizeof(zg_chunk_index) + sizeof(bool)));
    if (!job.families)
        return zg_out_of_memory(err);
    job.parents = (parent *)(job.families + step);
    job.parent_chunks = (zg_chunk_index *)(job.parents + most);
    bool *keep = (bool *)(job.parent_chunks + most);
    pthread_mutex_init(&job.lock, nullptr);
    zg_status status = ZG_OK;
    for (; job.first < batch->count && status == ZG_OK; job.first += step)
        status = read_families(levels, &job, ZG_MIN(step, batch->count - job.first), keep, io, err);
    for (float *buffer = job.spare; buffer; buffer = job.spare) {
        memcpy((void *)&job.spare, buffer, sizeof job.spare);
        free(buffer);
    }
    pthread_mutex_destroy(&job.lock);
    free(job.families);
    return status;
}

/* Chunks keep their extent or halve it, so that every parent belongs to one family. */
static void halve(zg_level *level, int axis) {
    int64_t chunk = level->chunk[axis];
    if (chunk >= level->shape[axis] || (chunk >= LONG_CHUNK && chunk % 2 == 0))
        level->chunk[axis] = zg_ceil_div(chunk, 2);
    level->shape[axis] = zg_ceil_div(level->shape[axis], 2);
    level->shift[axis] = zg_level_to_base(level, axis, 0.5);
    level->scale[axis] *= 2;
}

static bool add_level(zg_image *image, int flat_axis) {
    zg_level next = image->levels[image->level_count - 1];
    double edges[3], shortest = INFINITY;
    int64_t longest = 0;
    for (int i = 0; i < 3; i++) {
        int axis = image->space_axis[i];
        edges[i] = NAN;
        if (i == flat_axis || axis < 0 || next.shape[axis] < 2)
            continue;
        edges[i] = zg_affine_edge(&image->to_world, i) * next.scale[axis];
        shortest = fmin(shortest, edges[i]);
        longest = ZG_MAX(longest, next.shape[axis]);
    }
    if (longest <= 2)
        return false;
    next.dtype = ZG_FLOAT32;
    for (int axis = 0; axis < image->rank; axis++)
        next.chunk[axis] = ZG_MIN(next.chunk[axis], next.shape[axis]);
    for (int i = 0; i < 3; i++)
        if (edges[i] <= shortest * M_SQRT2)
            halve(&next, image->space_axis[i]);
    image->levels[image->level_count++] = next;
    return true;
}

zg_status zg_averaged_open(const zg_image *stored, int flat_axis, zg_image **averaged,
                           zg_error *err) {
    static const zg_chunk_source source = {.read = read_level, .close = free};
    zg_image *image = zg_image_new();
    pyramid *levels = malloc(sizeof *levels);
    if (!image || !levels) {
        zg_image_close(&image);
        free(levels);
        return zg_out_of_memory(err);
    }
    *levels = (pyramid){stored, image, false};
    image->source = &source;
    image->state = levels;
    memcpy(image->name, stored->name, sizeof image->name);
    memcpy(image->axes, stored->axes, sizeof image->axes);
    memcpy(image->space_axis, stored->space_axis, sizeof image->space_axis);
    memcpy(image->levels, stored->levels, sizeof image->levels);
    image->rank = stored->rank;
    image->channel_axis = stored->channel_axis;
    image->time_axis = stored->time_axis;
    image->to_world = stored->to_world;
    image->level_count = stored->level_count;
    while (image->level_count < ZG_MAX_LEVELS && add_level(image, flat_axis)) {
    }
    *averaged = image;
    return ZG_OK;
}

#include "brick/loader.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "brick/demand.h"
#include "brick/fill.h"
#include "image/chunk_cache.h"

/* Lists of chunks take memory too, here and in the source, so very many are read in parts. */
enum { LEAST_CHUNKS_AT_ONCE = 16384, LISTED_CHUNK_BYTES = 1024 };

typedef struct {
    int64_t first[3];   /* the level's voxel at the start of `filled`, by grid axis */
    zg_slot_box filled; /* the part of the slot that chunks fill; the rest repeats its edge */
    _Atomic(zg_slot *) slot;
    atomic_uint awaited;
    atomic_bool has_absent;
} pending_brick;

typedef struct {
    uint64_t fill;
    bool absent;
} arrived_chunk;

typedef struct {
    const zg_brick_order *order;
    size_t first; /* in the order, of this part's brick 0 */
    const zg_brick_key *const *keys;
    const zg_grid *grid;
    int level;
    zg_dtype type;
    zg_slot_layout layout;
    int image_axis[3]; /* of each grid axis, or -1 */
    zg_demand demand;
    pending_brick *bricks;
    arrived_chunk *arrived;
} loading;

static void place_brick(const loading *job, size_t index) {
    const zg_brick_key *key = job->keys[index];
    pending_brick *brick = &job->bricks[index];
    zg_region region = zg_brick_region(key);
    for (int i = 0; i < 3; i++) {
        int axis = job->image_axis[i];
        brick->first[i] = axis < 0 ? 0 : region.start[axis];
        int64_t at = brick->first[i] - zg_grid_corner(job->grid, job->level, i, key->brick[i]);
        brick->filled.at[i] = (int)ZG_CLAMP(at, 0, job->layout.size[i] - 1);
        brick->filled.size[i] = axis < 0 ? 1 : (int)region.size[axis];
    }
}

static zg_slot *slot_of(const loading *job, size_t index) {
    zg_slot *slot = job->bricks[index].slot;
    if (!slot)
        job->bricks[index].slot = slot =
            job->order->slot_for(job->order->context, job->first + index);
    return slot;
}

/* Copies what a brick needs of a chunk, which holds the voxels `held`. */
static void copy_piece(const loading *job, size_t index, const zg_region *held,
                       const zg_chunk *chunk) {
    const pending_brick *brick = &job->bricks[index];
    int64_t from[ZG_MAX_RANK], strides[3] = {};
    int rank = job->grid->image->rank;
    for (int axis = 0; axis < rank; axis++)
        from[axis] = job->keys[index]->plane[axis] - held->start[axis];
    zg_slot_box box = brick->filled;
    for (int i = 0; i < 3; i++) {
        int axis = job->image_axis[i];
        if (axis < 0)
            continue;
        int64_t start = ZG_MAX(brick->first[i], held->start[axis]);
        int64_t end = ZG_MIN(brick->first[i] + box.size[i], held->start[axis] + held->size[axis]);
        box.at[i] += (int)(start - brick->first[i]);
        box.size[i] = (int)(end - start);
        from[axis] = start - held->start[axis];
        strides[i] = chunk->stride[axis];
    }
    int64_t offset = zg_index_offset(from, chunk->stride, rank) * (int64_t)zg_dtype_size(job->type);
    zg_slot_copy(&job->layout, slot_of(job, index), &box, job->type,
                 (const char *)chunk->data + offset, strides);
}

/* Absent chunks are written last, so that a brick made only of them touches no memory. Returns
 * their fill value in that case, and nullptr once it has written them. */
static const void *fill_absent(const loading *job, size_t index) {
    const zg_image *image = job->grid->image;
    zg_region region = zg_brick_region(job->keys[index]);
    zg_region places = zg_region_chunks(image, job->level, &region);
    int64_t at[ZG_MAX_RANK] = {};
    const uint64_t *shared = nullptr;
    for (bool write = job->bricks[index].slot != nullptr;; write = true) {
        bool alike = true;
        do {
            zg_chunk_index place = zg_region_index(&places, at);
            const arrived_chunk *chunk = &job->arrived[zg_demand_find(&job->demand, &place)];
            shared = shared ? shared : &chunk->fill;
            alike &= chunk->fill == *shared;
            if (write && chunk->absent) {
                zg_region held = zg_region_of_chunk(image, job->level, &place);
                copy_piece(job, index, &held, &(zg_chunk){.data = &chunk->fill});
            }
        } while (zg_index_next(at, places.size, image->rank, -1));
        if (write || alike)
            return write ? nullptr : shared;
    }
}

static void finish_brick(const loading *job, size_t index) {
    const zg_brick_key *key = job->keys[index];
    pending_brick *brick = &job->bricks[index];
    zg_slot header = zg_slot_header(job->grid, job->level, key->brick, (int32_t)brick->first[2]);
    const void *uniform = brick->has_absent ? fill_absent(job, index) : nullptr;
    zg_slot *slot = uniform ? &header : slot_of(job, index);
    if (uniform) {
        zg_slot_make_uniform(&job->layout, slot, job->type, uniform);
    } else {
        *slot = header;
        zg_slot_finish(&job->layout, slot, &brick->filled);
    }
    job->order->finished(job->order->context, job->first + index, slot);
}

/* Whoever brings a brick's last piece finishes it, while it is warm in that core's cache. */
static zg_status take_chunk(void *context, size_t position, const zg_chunk *chunk,
                            [[maybe_unused]] zg_error *err) {
    const loading *job = context;
    const zg_demand *demand = &job->demand;
    zg_region held = zg_region_of_chunk(job->grid->image, job->level, &demand->chunks[position]);
    if (chunk->absent) {
        job->arrived[position].absent = true;
        memcpy(&job->arrived[position].fill, chunk->data, zg_dtype_size(job->type));
    }
    for (size_t i = demand->first_waiter[position]; i < demand->first_waiter[position + 1]; i++) {
        size_t index = demand->waiters[i];
        if (chunk->absent)
            job->bricks[index].has_absent = true;
        else
            copy_piece(job, index, &held, chunk);
        if (--job->bricks[index].awaited == 0)
            finish_brick(job, index);
    }
    return ZG_OK;
}

/* A chunk is worth keeping if other bricks can use it, or if it had to be averaged. Keeping more
 * than the chunk cache holds would only push out what was just kept. */
static void choose_kept(const loading *job, const zg_io *io, bool *keep) {
    const zg_image *image = job->grid->image;
    const zg_demand *demand = &job->demand;
    size_t room = zg_chunk_cache_budget(io->chunks);
    for (size_t c = 0; c < demand->chunk_count; c++) {
        zg_region held = zg_region_of_chunk(image, job->level, &demand->chunks[c]);
        size_t bytes =
            (size_t)zg_region_strides(&held, image->rank, nullptr) * zg_dtype_size(job->type);
        size_t waiters = demand->first_waiter[c + 1] - demand->first_waiter[c];
        keep[c] = bytes <= room && !io->last_read &&
                  (job->level >= job->grid->stored_levels ||
                   (double)waiters < zg_chunk_users(job->grid, job->level, &demand->chunks[c]));
        room -= keep[c] ? bytes : 0;
    }
}

static zg_status read_demand(loading *job, size_t count, const zg_io *io, zg_error *err) {
    const zg_demand *demand = &job->demand;
    job->bricks = calloc(1, count * sizeof *job->bricks +
                                demand->chunk_count * (sizeof *job->arrived + sizeof(bool)));
    if (!job->bricks)
        return zg_out_of_memory(err);
    job->arrived = (arrived_chunk *)(job->bricks + count);
    bool *keep = (bool *)(job->arrived + demand->chunk_count);
    for (size_t i = 0; i < count; i++)
        place_brick(job, i);
    for (size_t i = 0; i < demand->first_waiter[demand->chunk_count]; i++) {
        atomic_uint *awaited = &job->bricks[demand->waiters[i]].awaited;
        atomic_init(awaited, atomic_load_explicit(awaited, memory_order_relaxed) + 1);
    }
    choose_kept(job, io, keep);
    const zg_grid *grid = job->grid;
    const zg_image *image = job->level < grid->stored_levels ? grid->stored : grid->image;
    zg_chunk_batch batch = {demand->chunks, demand->chunk_count, take_chunk, job};
    zg_status status = zg_image_read_keeping(image, job->level, &batch, keep, io, err);
    free(job->bricks);
    return status;
}

/* From the share of a chunk that a brick stands for. */
static size_t bricks_at_once(const loading *job, const zg_io *io) {
    const zg_level *array = &job->grid->image->levels[job->level];
    double chunks = 1;
    for (int i = 0; i < 3; i++)
        if (job->image_axis[i] >= 0 && job->layout.size[i] > 1)
            chunks *= (double)job->layout.size[i] / (double)array->chunk[job->image_axis[i]];
    size_t most = ZG_MAX(io->buffer_bytes / LISTED_CHUNK_BYTES, LEAST_CHUNKS_AT_ONCE);
    return (size_t)fmin(ceil((double)most / chunks), (double)job->order->count);
}

zg_status zg_bricks_load(const zg_brick_order *order, const zg_io *io, zg_error *err) {
    loading job = {.order = order, .grid = order->keys[0]->grid, .level = order->keys[0]->level};
    job.type = job.grid->image->levels[job.level].dtype;
    job.layout = zg_slot_layout_of(job.grid, job.level);
    for (int i = 0; i < 3; i++)
        job.image_axis[i] = job.grid->image->space_axis[job.grid->space[i]];
    for (size_t step = bricks_at_once(&job, io); job.first < order->count; job.first += step) {
        size_t count = ZG_MIN(step, order->count - job.first);
        job.keys = order->keys + job.first;
        ZG_TRY(zg_check_cancel(io->cancel, err));
        ZG_TRY(zg_demand_open(job.keys, count, &job.demand, err));
        zg_status status = read_demand(&job, count, io, err);
        zg_demand_close(&job.demand);
        ZG_TRY(status);
    }
    return ZG_OK;
}

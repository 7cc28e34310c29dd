#include "brick/cache.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/numbers.h"
#include "brick/layout.h"
#include "brick/loader.h"
#include "brick/residents.h"

enum { FIND_STEP = 256, CANCEL_POLL_NS = 20000000, SECOND_NS = 1000000000 };

/* Streaming keeps the frame being drawn, the one being loaded and one to spare; and always enough
 * that a frame made of several small loads stays whole. */
enum { STREAMED_LOADS = 3, LEAST_STREAMED_BYTES = 256 << 20 };

typedef struct kept_grid {
    struct kept_grid *next;
    uint64_t serial;
    zg_grid *grid;
} kept_grid;

struct zg_cache {
    pthread_mutex_t lock;
    pthread_cond_t changed; /* a load ended, or pins were released */
    zg_residents residents;
    kept_grid *grids;
    bool streaming;
    size_t largest_load; /* while streaming */
};

/* One call of zg_cache_load. */
typedef struct {
    zg_cache *cache;
    const zg_brick_key *keys;
    size_t count;
    zg_resident **pinned;        /* by key */
    const zg_brick_key **missed; /* those that this call loads, by grid and level */
    size_t missed_count;
    /* Room is reserved for every missed brick, but given to one only when it has voxels to hold:
     * the blocks from `next_block` to the end of the group that is loading are spare. */
    zg_block **blocks;
    size_t group, next_block;
    int threads;
} request;

zg_status zg_cache_open(size_t budget, zg_cache **cache, zg_error *err) {
    zg_cache *made = calloc(1, sizeof *made);
    if (!made)
        return zg_out_of_memory(err);
    pthread_mutex_init(&made->lock, nullptr);
    pthread_cond_init(&made->changed, nullptr);
    zg_status status = zg_residents_open(budget, &made->residents, err);
    if (status != ZG_OK)
        zg_cache_close(&made);
    *cache = made;
    return status;
}

void zg_cache_close(zg_cache **cache) {
    zg_cache *closing = *cache;
    if (!closing)
        return;
    zg_residents_close(&closing->residents);
    for (kept_grid *kept = closing->grids, *next; kept; kept = next) {
        next = kept->next;
        zg_grid_close(&kept->grid);
        free(kept);
    }
    pthread_cond_destroy(&closing->changed);
    pthread_mutex_destroy(&closing->lock);
    free(closing);
    *cache = nullptr;
}

zg_status zg_cache_grid(zg_cache *cache, const zg_image *image, bool labels, int flat_axis,
                        int reach, const zg_grid **grid, zg_error *err) {
    zg_status status = ZG_OK;
    pthread_mutex_lock(&cache->lock);
    kept_grid *kept = cache->grids;
    while (kept && (kept->serial != image->serial || kept->grid->labels != labels ||
                    kept->grid->flat_axis != flat_axis || kept->grid->reach != reach))
        kept = kept->next;
    if (!kept) {
        kept = calloc(1, sizeof *kept);
        status = kept ? zg_grid_open(image, labels, flat_axis, reach, &kept->grid, err)
                      : zg_out_of_memory(err);
        if (status == ZG_OK) {
            *kept = (kept_grid){cache->grids, image->serial, kept->grid};
            cache->grids = kept;
        } else {
            free(kept);
        }
    }
    *grid = status == ZG_OK ? kept->grid : nullptr;
    pthread_mutex_unlock(&cache->lock);
    return status;
}

void zg_cache_shrink(zg_cache *cache, size_t bytes) {
    zg_atlas *atlas = &cache->residents.atlas;
    pthread_mutex_lock(&cache->lock);
    if (TAILQ_EMPTY(&atlas->blocks))
        atlas->bytes -= ZG_MIN(bytes, atlas->bytes / 2) / ZG_SLOT_UNIT * ZG_SLOT_UNIT;
    pthread_mutex_unlock(&cache->lock);
}

size_t zg_cache_capacity(const zg_cache *cache) {
    return cache->residents.atlas.bytes;
}

const uint8_t *zg_cache_atlas(const zg_cache *cache, size_t *bytes) {
    if (bytes)
        *bytes = cache->residents.atlas.bytes;
    return cache->residents.atlas.memory;
}

uint64_t zg_cache_slot_stamp(const zg_cache *cache, int32_t slot, size_t *bytes) {
    const zg_resident *resident = *zg_residents_at(&cache->residents, slot);
    *bytes = resident->block->bytes - ZG_SLOT_UNIT;
    return resident->stamp;
}

void zg_cache_set_streaming(zg_cache *cache, bool streaming) {
    pthread_mutex_lock(&cache->lock);
    cache->streaming = streaming;
    cache->largest_load = 0;
    cache->residents.comfortable = SIZE_MAX;
    pthread_mutex_unlock(&cache->lock);
}

uint64_t zg_cache_last_stamp(const zg_cache *cache) {
    return cache->residents.last_stamp;
}

void zg_cache_find(zg_cache *cache, const zg_brick_key *keys, size_t count, int32_t *slots) {
    zg_resident *found[FIND_STEP];
    pthread_mutex_lock(&cache->lock);
    for (size_t first = 0; first < count; first += FIND_STEP) {
        size_t step = ZG_MIN(FIND_STEP, count - first);
        zg_residents_pin(&cache->residents, keys + first, step, found);
        for (size_t i = 0; i < step; i++) {
            slots[first + i] = found[i] ? found[i]->slot : ZG_NO_SLOT;
            if (found[i] && found[i]->slot == ZG_NO_SLOT)
                zg_residents_unpin(&cache->residents, found[i], false);
        }
    }
    pthread_mutex_unlock(&cache->lock);
}

void zg_cache_unpin(zg_cache *cache, const int32_t *slots, size_t count, bool discard) {
    zg_residents *all = &cache->residents;
    enum { AHEAD = 16 }; /* each slot's owner is noted on a page of its own */
    pthread_mutex_lock(&cache->lock);
    for (size_t i = 0; i < count; i++) {
        if (i + AHEAD < count && slots[i + AHEAD] != ZG_NO_SLOT)
            __builtin_prefetch((void *)zg_residents_at(all, slots[i + AHEAD]));
        if (slots[i] != ZG_NO_SLOT)
            zg_residents_unpin(all, *zg_residents_at(all, slots[i]), discard);
    }
    pthread_cond_broadcast(&cache->changed);
    pthread_mutex_unlock(&cache->lock);
}

static zg_resident **resident_of(const request *job, size_t missed) {
    return &job->pinned[job->missed[missed] - job->keys];
}

/* Gives up the bricks that this call did not finish, and its spare blocks. */
static void abandon_missed(request *job) {
    zg_residents *all = &job->cache->residents;
    for (size_t i = 0; i < job->missed_count; i++) {
        zg_resident *resident = *resident_of(job, i);
        if (resident && resident->slot == ZG_NO_SLOT)
            zg_residents_abandon(all, resident);
        if (job->blocks[i])
            zg_atlas_give(&all->atlas, job->blocks[i]);
    }
    job->missed_count = 0;
}

static void unpin_all(request *job) {
    for (size_t i = 0; i < job->count; i++)
        if (job->pinned[i])
            zg_residents_unpin(&job->cache->residents, job->pinned[i], false);
}

static bool same_group(const zg_brick_key *a, const zg_brick_key *b) {
    return a->grid == b->grid && a->level == b->level;
}

/* Finer levels first, since averaged ones are made from them; otherwise as the caller listed them.
 */
static int by_group(const void *left, const void *right) {
    const zg_brick_key *a = *(const zg_brick_key *const *)left;
    const zg_brick_key *b = *(const zg_brick_key *const *)right;
    if (a->level != b->level)
        return a->level < b->level ? -1 : 1;
    if (a->grid != b->grid)
        return (uintptr_t)a->grid < (uintptr_t)b->grid ? -1 : 1;
    return (a > b) - (a < b);
}

/* Pins every brick, and reserves room for those that are missing. On failure it holds nothing, and
 * `*wanted` is the room that the missing ones need. */
static bool claim(request *job, size_t *wanted) {
    zg_residents *all = &job->cache->residents;
    zg_residents_pin(all, job->keys, job->count, job->pinned);
    *wanted = 0;
    for (size_t i = 0; i < job->count; i++) {
        if (job->pinned[i])
            continue;
        *wanted += job->keys[i].grid->levels[job->keys[i].level].slot_bytes;
        job->blocks[job->missed_count] = nullptr;
        job->missed[job->missed_count++] = &job->keys[i];
    }
    qsort((void *)job->missed, job->missed_count, sizeof(zg_brick_key *), by_group);
    bool fits = *wanted <= all->atlas.bytes;
    for (size_t i = 0, bytes = 0; i < job->missed_count && fits; i++) {
        const zg_brick_key *key = job->missed[i];
        if (i == 0 || !same_group(key, job->missed[i - 1]))
            bytes = zg_slot_layout_of(key->grid, key->level).bytes;
        fits = (*resident_of(job, i) = zg_residents_add(all, key)) &&
               (job->blocks[i] = zg_residents_reserve(all, bytes));
    }
    if (!fits) {
        abandon_missed(job);
        unpin_all(job);
    }
    return fits;
}

/* Wakes now and then, since cancelling signals nothing. */
static zg_status wait_for_change(zg_cache *cache, const zg_io *io, zg_error *err) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + CANCEL_POLL_NS) / SECOND_NS;
    until.tv_nsec = (until.tv_nsec + CANCEL_POLL_NS) % SECOND_NS;
    pthread_cond_timedwait(&cache->changed, &cache->lock, &until);
    return zg_check_cancel(io->cancel, err);
}

static size_t charge_of(const request *job) {
    size_t bytes = 0;
    for (size_t i = 0; i < job->count; i++)
        bytes += job->keys[i].grid->levels[job->keys[i].level].slot_bytes;
    return bytes;
}

static zg_status claim_when_possible(request *job, const zg_io *io, zg_error *err) {
    zg_residents *all = &job->cache->residents;
    if (job->cache->streaming) {
        size_t charge = charge_of(job);
        job->cache->largest_load = ZG_MAX(job->cache->largest_load, charge);
        all->comfortable = ZG_MAX(STREAMED_LOADS * job->cache->largest_load, LEAST_STREAMED_BYTES);
    }
    size_t wanted = 0;
    while (!claim(job, &wanted)) {
        if (charge_of(job) > all->atlas.bytes)
            return zg_fail(err, ZG_ERR_LIMIT,
                           "%zu KiB of bricks are needed at once, but the memory budget leaves "
                           "%zu KiB for them; raise --memory",
                           charge_of(job) >> 10, all->atlas.bytes >> 10);
        if (all->pinned > 0) {
            ZG_TRY(wait_for_change(job->cache, io, err));
            continue;
        }
        /* The bricks that are here already cut the free room into pieces that are too small. */
        zg_residents_compact(all, wanted);
        return claim(job, &wanted) ? ZG_OK : zg_out_of_memory(err);
    }
    return ZG_OK;
}

static zg_block *next_spare(request *job) {
    zg_block *block = job->blocks[job->next_block];
    job->blocks[job->next_block++] = nullptr;
    return block;
}

static zg_slot *slot_for(void *context, size_t brick) {
    request *job = context;
    zg_resident *resident = *resident_of(job, job->group + brick);
    pthread_mutex_lock(&job->cache->lock);
    if (!resident->block)
        resident->block = next_spare(job);
    zg_residents *all = &job->cache->residents;
    zg_slot *slot = zg_residents_memory(all, resident->block);
    void *page = zg_atlas_claim_page(&all->atlas, resident->block, job->threads);
    pthread_mutex_unlock(&job->cache->lock);
    zg_atlas_page_in(page);
    return slot;
}

/* Uniform bricks move to small blocks of their own, which pack together, and leave the large one to
 * the next brick. */
static void keep_header_only(request *job, zg_resident *resident, zg_slot header) {
    zg_residents *all = &job->cache->residents;
    size_t bytes = ZG_SLOT_UNIT + sizeof header;
    if (resident->block)
        job->blocks[--job->next_block] = resident->block;
    resident->block = zg_atlas_take(&all->atlas, bytes);
    if (!resident->block) {
        resident->block = next_spare(job);
        zg_atlas_shrink(&all->atlas, resident->block, bytes);
    }
    *zg_residents_memory(all, resident->block) = header;
}

static void finished(void *context, size_t brick, const zg_slot *header) {
    request *job = context;
    zg_resident *resident = *resident_of(job, job->group + brick);
    pthread_mutex_lock(&job->cache->lock);
    if (header->stored == ZG_STORED_UNIFORM)
        keep_header_only(job, resident, *header);
    zg_residents_publish(&job->cache->residents, resident);
    pthread_mutex_unlock(&job->cache->lock);
}

/* Called and returns with the lock held. */
static zg_status load_missed(request *job, const zg_io *io, zg_error *err) {
    zg_status status = ZG_OK;
    pthread_mutex_unlock(&job->cache->lock);
    for (size_t first = 0, end = 0; first < job->missed_count && status == ZG_OK; first = end) {
        while (end < job->missed_count && same_group(job->missed[first], job->missed[end]))
            end++;
        job->group = job->next_block = first;
        zg_brick_order order = {job->missed + first, end - first, slot_for, finished, job};
        status = zg_bricks_load(&order, io, err);
    }
    pthread_mutex_lock(&job->cache->lock);
    abandon_missed(job);
    pthread_cond_broadcast(&job->cache->changed);
    return status;
}

/* Waits for the bricks that other threads are loading. Sets `*complete` unless one gives up. */
static zg_status collect(request *job, int32_t *slots, bool *complete, const zg_io *io,
                         zg_error *err) {
    for (size_t i = 0; i < job->count; i++) {
        while (job->pinned[i]->slot == ZG_NO_SLOT) {
            if (job->pinned[i]->abandoned)
                return ZG_OK;
            ZG_TRY(wait_for_change(job->cache, io, err));
        }
        slots[i] = job->pinned[i]->slot;
    }
    *complete = true;
    return ZG_OK;
}

static zg_status load_locked(request *job, int32_t *slots, const zg_io *io, zg_error *err) {
    size_t misses = 0;
    zg_status status = ZG_OK;
    for (bool complete = false; !complete && status == ZG_OK;) {
        ZG_TRY(claim_when_possible(job, io, err));
        misses = ZG_MIN(misses + job->missed_count, job->count);
        if (job->missed_count > 0)
            status = load_missed(job, io, err);
        if (status == ZG_OK)
            status = collect(job, slots, &complete, io, err);
        if (!complete)
            unpin_all(job);
    }
    if (io->counters) {
        io->counters->brick_misses += (int64_t)misses;
        io->counters->brick_hits += (int64_t)(job->count - misses);
    }
    return status;
}

zg_status zg_cache_load(zg_cache *cache, const zg_brick_key *keys, size_t count, int32_t *slots,
                        const zg_io *io, zg_error *err) {
    if (count == 0)
        return ZG_OK;
    request job = {.cache = cache, .keys = keys, .count = count, .threads = zg_pool_size(io->pool)};
    job.pinned = (zg_resident **)malloc(3 * count * sizeof(void *));
    if (!job.pinned)
        return zg_out_of_memory(err);
    job.missed = (const zg_brick_key **)(job.pinned + count);
    job.blocks = (zg_block **)(job.missed + count);
    pthread_mutex_lock(&cache->lock);
    zg_status status = load_locked(&job, slots, io, err);
    pthread_mutex_unlock(&cache->lock);
    free((void *)job.pinned);
    return status;
}

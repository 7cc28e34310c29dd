#include "image/chunk_cache.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "base/numbers.h"
#include "image/convert.h"
#include "image/region.h"

enum { BUCKETS = 1 << 14 };

typedef struct {
    uint64_t serial;
    int64_t level;
    zg_chunk_index index;
} chunk_key;

typedef struct entry {
    struct entry *next;      /* in its bucket */
    TAILQ_ENTRY(entry) idle; /* while nobody reads it */
    chunk_key key;
    zg_chunk chunk;
    size_t bytes;
    int readers;
    uint64_t voxels[];
} entry;

struct zg_chunk_cache {
    pthread_mutex_t lock;
    size_t budget, used;
    TAILQ_HEAD(, entry) idle; /* oldest first */
    entry *buckets[BUCKETS];
};

/* One batch, split into the chunks that are here and those to read. */
typedef struct {
    const zg_image *image;
    int level;
    const zg_chunk_batch *batch;
    const bool *keep;
    const zg_io *io;
    entry **hits;
    size_t *hit_positions, *miss_positions;
    zg_chunk_index *misses;
    size_t hit_count, miss_count;
} reading;

zg_status zg_chunk_cache_open(size_t budget, zg_chunk_cache **cache, zg_error *err) {
    zg_chunk_cache *made = calloc(1, sizeof *made);
    if (!made)
        return zg_out_of_memory(err);
    pthread_mutex_init(&made->lock, nullptr);
    made->budget = budget;
    TAILQ_INIT(&made->idle);
    *cache = made;
    return ZG_OK;
}

void zg_chunk_cache_close(zg_chunk_cache **cache) {
    if (!*cache)
        return;
    for (entry *item = TAILQ_FIRST(&(*cache)->idle), *next; item; item = next) {
        next = TAILQ_NEXT(item, idle);
        free(item);
    }
    pthread_mutex_destroy(&(*cache)->lock);
    free(*cache);
    *cache = nullptr;
}

size_t zg_chunk_cache_budget(const zg_chunk_cache *cache) {
    return cache ? cache->budget : 0;
}

size_t zg_chunk_cache_bytes(zg_chunk_cache *cache) {
    pthread_mutex_lock(&cache->lock);
    size_t used = cache->used;
    pthread_mutex_unlock(&cache->lock);
    return used;
}

static chunk_key key_of(const reading *job, size_t position) {
    chunk_key key = {job->image->serial, job->level, {{0}}};
    memcpy(key.index.at, job->batch->chunks[position].at,
           (size_t)job->image->rank * sizeof(int64_t));
    return key;
}

/* The link that points at the key's entry, or the empty one at the end of its bucket. */
static entry **link_to(zg_chunk_cache *cache, const chunk_key *key) {
    uint64_t hash = zg_chunk_hash(&key->index, key->serial * ZG_MAX_LEVELS + (uint64_t)key->level);
    entry **link = &cache->buckets[hash % BUCKETS];
    while (*link && memcmp(&(*link)->key, key, sizeof *key) != 0)
        link = &(*link)->next;
    return link;
}

/* Counts `bytes` as used, if evicting idle chunks can make room for them. */
static bool reserve(zg_chunk_cache *cache, size_t bytes) {
    if (bytes > cache->budget)
        return false;
    pthread_mutex_lock(&cache->lock);
    entry *oldest = TAILQ_FIRST(&cache->idle);
    while (oldest && cache->used + bytes > cache->budget) {
        entry *next = TAILQ_NEXT(oldest, idle);
        TAILQ_REMOVE(&cache->idle, oldest, idle);
        *link_to(cache, &oldest->key) = oldest->next;
        cache->used -= oldest->bytes;
        free(oldest);
        oldest = next;
    }
    bool fits = cache->used + bytes <= cache->budget;
    cache->used += fits ? bytes : 0;
    pthread_mutex_unlock(&cache->lock);
    return fits;
}

static void copy_voxels(entry *item, const zg_chunk *chunk, const zg_region *held, int rank,
                        size_t element) {
    item->chunk = (zg_chunk){.data = item->voxels, .absent = chunk->absent};
    if (chunk->absent) {
        memcpy(item->voxels, chunk->data, element);
        return;
    }
    zg_region_strides(held, rank, item->chunk.stride);
    int64_t at[ZG_MAX_RANK] = {}, length = held->size[rank - 1];
    char *out = (char *)item->voxels;
    do {
        const char *in = chunk->data;
        in += zg_index_offset(at, chunk->stride, rank) * (int64_t)element;
        zg_row_copy(element, in, chunk->stride[rank - 1], length, out);
        out += (size_t)length * element;
    } while (zg_index_next(at, held->size, rank, rank - 1));
}

/* A chunk that there is no room for is simply not kept. */
static void store(const reading *job, size_t position, const zg_chunk *chunk) {
    zg_chunk_cache *cache = job->io->chunks;
    int rank = job->image->rank;
    size_t element = zg_dtype_size(job->image->levels[job->level].dtype);
    zg_region held = zg_region_of_chunk(job->image, job->level, &job->batch->chunks[position]);
    size_t count = chunk->absent ? 1 : (size_t)zg_region_strides(&held, rank, nullptr);
    size_t bytes = sizeof(entry) + count * element;
    if (!reserve(cache, bytes))
        return;
    entry *item = malloc(bytes);
    if (item) {
        *item = (entry){.key = key_of(job, position), .bytes = bytes};
        copy_voxels(item, chunk, &held, rank, element);
    }
    pthread_mutex_lock(&cache->lock);
    entry **link = item ? link_to(cache, &item->key) : nullptr;
    if (link && !*link) {
        *link = item;
        TAILQ_INSERT_TAIL(&cache->idle, item, idle);
    } else {
        cache->used -= bytes;
        free(item);
    }
    pthread_mutex_unlock(&cache->lock);
}

static zg_status deliver_miss(void *context, size_t miss, const zg_chunk *chunk, zg_error *err) {
    const reading *job = context;
    size_t position = job->miss_positions[miss];
    if (job->image->remote || (job->keep && job->keep[position]))
        store(job, position, chunk);
    return job->batch->sink(job->batch->context, position, chunk, err);
}

static zg_status deliver_hit(void *context, size_t hit, [[maybe_unused]] int worker,
                             zg_error *err) {
    const reading *job = context;
    ZG_TRY(zg_check_cancel(job->io->cancel, err));
    const zg_chunk *chunk = &job->hits[hit]->chunk;
    zg_counters *counters = job->io->counters;
    if (counters)
        ++*(chunk->absent ? &counters->absent_hits : &counters->present_hits);
    return job->batch->sink(job->batch->context, job->hit_positions[hit], chunk, err);
}

static void hold_hits(reading *job) {
    zg_chunk_cache *cache = job->io->chunks;
    pthread_mutex_lock(&cache->lock);
    for (size_t i = 0; i < job->batch->count; i++) {
        chunk_key key = key_of(job, i);
        entry *item = *link_to(cache, &key);
        if (!item) {
            job->misses[job->miss_count] = key.index;
            job->miss_positions[job->miss_count++] = i;
            continue;
        }
        if (item->readers++ == 0)
            TAILQ_REMOVE(&cache->idle, item, idle);
        job->hits[job->hit_count] = item;
        job->hit_positions[job->hit_count++] = i;
    }
    pthread_mutex_unlock(&cache->lock);
}

static void release_hits(const reading *job) {
    zg_chunk_cache *cache = job->io->chunks;
    pthread_mutex_lock(&cache->lock);
    for (size_t i = 0; i < job->hit_count; i++)
        if (--job->hits[i]->readers == 0)
            TAILQ_INSERT_TAIL(&cache->idle, job->hits[i], idle);
    pthread_mutex_unlock(&cache->lock);
}

zg_status zg_chunk_cache_read(const zg_image *image, void *state, int level,
                              const zg_chunk_batch *batch, const bool *keep, const zg_io *io,
                              zg_error *err) {
    size_t count = batch->count;
    if (count == 0)
        return ZG_OK;
    if (!io->chunks)
        return image->source->read(state, level, batch, io, err);
    reading job = {.image = image, .level = level, .batch = batch, .keep = keep, .io = io};
    job.misses = calloc(count, sizeof *job.misses + 2 * sizeof(size_t) + sizeof(entry *));
    if (!job.misses)
        return zg_out_of_memory(err);
    job.miss_positions = (size_t *)(job.misses + count);
    job.hit_positions = job.miss_positions + count;
    job.hits = (entry **)(job.hit_positions + count);
    hold_hits(&job);
    zg_status status = zg_pool_run(io->pool, job.hit_count, deliver_hit, &job, err);
    release_hits(&job);
    if (status == ZG_OK && job.miss_count > 0) {
        zg_chunk_batch rest = {job.misses, job.miss_count, deliver_miss, &job};
        status = image->source->read(state, level, &rest, io, err);
    }
    free(job.misses);
    return status;
}

zg_status zg_image_read_keeping(const zg_image *image, int level, const zg_chunk_batch *batch,
                                const bool *keep, const zg_io *io, zg_error *err) {
    return zg_chunk_cache_read(image, image->state, level, batch, keep, io, err);
}

#include "zarr/index_cache.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct zg_cached_index {
    zg_shard_id id; /* first, so that an entry and an id compare alike */
    TAILQ_ENTRY(zg_cached_index) age;
    size_t bytes;
    uint64_t shard_size;
    bool absent;
    uint64_t index[]; /* and then the key's text */
} entry;

static int compare(const void *a, const void *b) {
    const zg_shard_id *one = a, *other = b;
    if (one->offset != other->offset)
        return one->offset < other->offset ? -1 : 1;
    return one->depth != other->depth ? one->depth - other->depth : strcmp(one->key, other->key);
}

void zg_index_cache_init(zg_index_cache *cache) {
    *cache = (zg_index_cache){.lock = PTHREAD_MUTEX_INITIALIZER};
    TAILQ_INIT(&cache->by_age);
}

void zg_index_cache_clear(zg_index_cache *cache) {
    tdestroy(cache->tree, free);
    zg_index_cache_init(cache);
}

zg_status zg_index_cache_use(zg_index_cache *cache, zg_shard_id id, zg_index_user *use,
                             void *context, bool *found, zg_error *err) {
    zg_status status = ZG_OK;
    pthread_mutex_lock(&cache->lock);
    entry **slot = tfind(&id, &cache->tree, compare);
    *found = slot != nullptr;
    if (slot) {
        entry *known = *slot;
        TAILQ_REMOVE(&cache->by_age, known, age);
        TAILQ_INSERT_TAIL(&cache->by_age, known, age);
        status = use(context, known->absent ? nullptr : known->index, known->shard_size, err);
    }
    pthread_mutex_unlock(&cache->lock);
    return status;
}

static void shrink(zg_index_cache *cache, size_t budget) {
    for (entry *oldest = TAILQ_FIRST(&cache->by_age), *next; oldest && cache->bytes > budget;
         oldest = next) {
        next = TAILQ_NEXT(oldest, age);
        TAILQ_REMOVE(&cache->by_age, oldest, age);
        tdelete(oldest, &cache->tree, compare);
        cache->bytes -= oldest->bytes;
        free(oldest);
    }
}

void zg_index_cache_add(zg_index_cache *cache, zg_shard_id id, const uint64_t *index,
                        size_t index_bytes, uint64_t shard_size, size_t budget) {
    size_t key_bytes = strlen(id.key) + 1;
    index_bytes = index ? index_bytes : 0;
    size_t bytes = sizeof(entry) + index_bytes + key_bytes;
    entry *made = bytes <= budget ? malloc(bytes) : nullptr;
    if (!made)
        return;
    *made = (entry){.id = id, .bytes = bytes, .shard_size = shard_size, .absent = !index};
    if (index)
        memcpy(made->index, index, index_bytes);
    made->id.key = memcpy((char *)made->index + index_bytes, id.key, key_bytes);
    pthread_mutex_lock(&cache->lock);
    shrink(cache, budget - bytes);
    entry **slot = tsearch(made, &cache->tree, compare);
    if (slot && *slot == made) {
        TAILQ_INSERT_TAIL(&cache->by_age, made, age);
        cache->bytes += bytes;
    } else {
        free(made);
    }
    pthread_mutex_unlock(&cache->lock);
}

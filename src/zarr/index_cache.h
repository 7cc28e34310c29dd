/* Decoded shard indexes, least recently used out first. Safe from several threads at once. */
#ifndef ZG_ZARR_INDEX_CACHE_H
#define ZG_ZARR_INDEX_CACHE_H

#include <pthread.h>
#include <stdint.h>
#include <sys/queue.h>

#include "base/error.h"

typedef struct {
    pthread_mutex_t lock;
    void *tree;
    TAILQ_HEAD(, zg_cached_index) by_age;
    size_t bytes;
} zg_index_cache;

typedef struct {
    const char *key;
    uint64_t offset; /* of a nested shard in its key */
    int depth;
} zg_shard_id;

/* `index` is nullptr for an absent shard. */
typedef zg_status zg_index_user(void *context, const uint64_t *index, uint64_t shard_size,
                                zg_error *err);

void zg_index_cache_init(zg_index_cache *cache);
void zg_index_cache_clear(zg_index_cache *cache);

/* Calls `use` if the index is known, and says in `*found` whether it was. */
zg_status zg_index_cache_use(zg_index_cache *cache, zg_shard_id id, zg_index_user *use,
                             void *context, bool *found, zg_error *err);

/* Keeps a copy if it can, dropping older ones to stay within `budget` bytes. */
void zg_index_cache_add(zg_index_cache *cache, zg_shard_id id, const uint64_t *index,
                        size_t index_bytes, uint64_t shard_size, size_t budget);

#endif

/* The brick cache: an atlas of slots within a budget. Safe from several threads at once. */
#ifndef ZG_BRICK_CACHE_H
#define ZG_BRICK_CACHE_H

#include "brick/grid.h"

typedef struct zg_cache zg_cache;

/* Names what is fetched, never a continuous position. Zero it before filling it in. */
typedef struct {
    const zg_grid *grid; /* from zg_cache_grid */
    int32_t level;
    int32_t brick[3];
    /* By image axis: the index on this level of each axis that is not space (channel, time and so
     * on), and of a tile's flat axis. 0 on the others. */
    int32_t plane[ZG_MAX_RANK];
} zg_brick_key;

/* `budget` covers the atlas and its index. Reserves address space only: memory is touched as bricks
 * arrive. */
zg_status zg_cache_open(size_t budget, zg_cache **cache, zg_error *err);
void zg_cache_close(zg_cache **cache);

/* The grid with these parameters, made on first use and kept until the cache closes. */
zg_status zg_cache_grid(zg_cache *cache, const zg_image *image, bool labels, int flat_axis,
                        int reach, const zg_grid **grid, zg_error *err);

/* Lowers the capacity by up to `bytes`, if the cache holds nothing yet. */
void zg_cache_shrink(zg_cache *cache, size_t bytes);

/* Bricks whose slot_bytes add up to no more than this can be pinned together. */
size_t zg_cache_capacity(const zg_cache *cache);

/* Pins distinct bricks, loading those that are missing, and writes their slots. Each chunk is
 * decoded once for all the bricks that wait for it. Bricks that another thread is loading are
 * waited for. If other threads' pins leave too little room, it waits for them, holding none itself.
 * On failure nothing stays pinned. Counts brick_hits and brick_misses. */
zg_status zg_cache_load(zg_cache *cache, const zg_brick_key *keys, size_t count, int32_t *slots,
                        const zg_io *io, zg_error *err);

/* While it is on, a load reuses the slots of old bricks once the cache holds a few loads' worth,
 * which is much faster than filling fresh memory: for a movie that never returns to a time point.
 */
void zg_cache_set_streaming(zg_cache *cache, bool streaming);

/* Pins those that are ready, and gives ZG_NO_SLOT for the rest. Never loads or waits. */
void zg_cache_find(zg_cache *cache, const zg_brick_key *keys, size_t count, int32_t *slots);

/* Skips ZG_NO_SLOT. With `discard`, bricks that nobody else pins give up their slots, which the
 * next load takes first: a still can stream through memory that is already mapped and warm. */
void zg_cache_unpin(zg_cache *cache, const int32_t *slots, size_t count, bool discard);

/* The atlas never moves. A slot starts at slot * ZG_SLOT_UNIT. */
const uint8_t *zg_cache_atlas(const zg_cache *cache, size_t *bytes);

/* Of a pinned slot: its length, and a number above 0 that no other load has had. A device that
 * mirrors the atlas compares it to tell what to upload. */
uint64_t zg_cache_slot_stamp(const zg_cache *cache, int32_t slot, size_t *bytes);

/* While it stays the same, no slot has changed. */
uint64_t zg_cache_last_stamp(const zg_cache *cache);

#endif

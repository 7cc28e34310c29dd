/* The bricks in the atlas: found by key, pinned, and evicted least recently used first. The caller
 * does the locking. */
#ifndef ZG_BRICK_RESIDENTS_H
#define ZG_BRICK_RESIDENTS_H

#include "brick/atlas.h"
#include "brick/cache.h"
#include "kernel/slot.h"

typedef struct zg_resident {
    zg_brick_key key;
    struct zg_resident *next;      /* in its bucket */
    TAILQ_ENTRY(zg_resident) idle; /* while it has no pins */
    int32_t slot;                  /* ZG_NO_SLOT until it is ready */
    int32_t pins;
    zg_block *block;
    uint64_t stamp;
    bool abandoned; /* its load failed; it is no longer found, and goes with its last pin */
} zg_resident;

typedef struct {
    zg_atlas atlas;
    zg_resident **buckets;
    size_t bucket_count, count, most;
    size_t comfortable;             /* bytes past which evicting comes before growing */
    size_t pinned;                  /* residents that have pins */
    TAILQ_HEAD(, zg_resident) idle; /* oldest first */
    _Atomic uint64_t last_stamp;
} zg_residents;

zg_status zg_residents_open(size_t budget, zg_residents *all, zg_error *err);
void zg_residents_close(zg_residents *all);

/* Pins the residents with these keys, ready or not. `found` gets nullptr for the rest. */
void zg_residents_pin(zg_residents *all, const zg_brick_key *keys, size_t count,
                      zg_resident **found);
void zg_residents_unpin(zg_residents *all, zg_resident *resident, bool discard);

/* A new resident, pinned and not ready. nullptr if there is no room for it. */
zg_resident *zg_residents_add(zg_residents *all, const zg_brick_key *key);

/* A block for a slot of `bytes`, evicting as needed. nullptr if pins leave no room. */
zg_block *zg_residents_reserve(zg_residents *all, size_t bytes);

/* Evicts until `bytes` are free, and gathers them in one piece as far as pins allow. */
void zg_residents_compact(zg_residents *all, size_t bytes);

/* The resident's block holds its finished slot. */
void zg_residents_publish(zg_residents *all, zg_resident *resident);
void zg_residents_abandon(zg_residents *all, zg_resident *resident);

/* A block starts with one unit that points to its resident, and its slot follows. */
static inline zg_slot *zg_residents_memory(const zg_residents *all, const zg_block *block) {
    return (zg_slot *)(all->atlas.memory + block->at + ZG_SLOT_UNIT);
}

static inline zg_resident **zg_residents_at(const zg_residents *all, int32_t slot) {
    return (zg_resident **)(all->atlas.memory + ((size_t)slot - 1) * ZG_SLOT_UNIT);
}

#endif

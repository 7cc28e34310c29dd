#include "brick/residents.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "brick/layout.h"

enum {
    INDEX_BYTES = 256, /* for each resident: itself, its block, its buckets and malloc's own */
    FIRST_BUCKETS = 1024
};

zg_status zg_residents_open(size_t budget, zg_residents *all, zg_error *err) {
    size_t addressable = (size_t)INT32_MAX * ZG_SLOT_UNIT;
    size_t bytes = budget - budget / ZG_LEAST_SLOT_BYTES * INDEX_BYTES;
    bytes = ZG_MIN(bytes, addressable) / ZG_SLOT_UNIT * ZG_SLOT_UNIT;
    *all = (zg_residents){.most = bytes / ZG_LEAST_SLOT_BYTES,
                          .bucket_count = FIRST_BUCKETS,
                          .comfortable = SIZE_MAX};
    TAILQ_INIT(&all->idle);
    ZG_TRY(zg_atlas_open(bytes, &all->atlas, err));
    all->buckets = (zg_resident **)calloc(all->bucket_count, sizeof(zg_resident *));
    return all->buckets ? ZG_OK : zg_out_of_memory(err);
}

void zg_residents_close(zg_residents *all) {
    for (size_t i = 0; all->buckets && i < all->bucket_count; i++)
        for (zg_resident *resident = all->buckets[i], *next; resident; resident = next) {
            next = resident->next;
            free(resident);
        }
    free((void *)all->buckets);
    zg_atlas_close(&all->atlas);
}

static zg_resident **bucket_of(const zg_residents *all, const zg_brick_key *key) {
    static const uint64_t odd[] = {0x9e3779b97f4a7c15U, 0xbf58476d1ce4e5b9U, 0x94d049bb133111ebU,
                                   0xd6e8feb86659fd93U, 0xa0761d6478bd642fU, 0xe7037ed1a0b428dbU,
                                   0x8ebc6af09c88c6e3U};
    static_assert(sizeof *key == sizeof odd, "a key is hashed as whole words, with no padding");
    uint64_t words[ZG_COUNT(odd)], hash = 0;
    memcpy(words, key, sizeof words);
    for (size_t i = 0; i < ZG_COUNT(odd); i++)
        hash += words[i] * odd[i];
    return &all->buckets[zg_mix64(hash) & (all->bucket_count - 1)];
}

static void link_resident(zg_residents *all, zg_resident *resident) {
    zg_resident **bucket = bucket_of(all, &resident->key);
    resident->next = *bucket;
    *bucket = resident;
}

static void unlink_resident(zg_residents *all, const zg_resident *resident) {
    zg_resident **link = bucket_of(all, &resident->key);
    while (*link != resident)
        link = &(*link)->next;
    *link = resident->next;
}

/* Without the memory, chains just get longer. */
static void grow_buckets(zg_residents *all) {
    zg_resident **old = all->buckets;
    size_t old_count = all->bucket_count;
    zg_resident **buckets = (zg_resident **)calloc(2 * old_count, sizeof(zg_resident *));
    if (!buckets)
        return;
    all->buckets = buckets;
    all->bucket_count *= 2;
    for (size_t i = 0; i < old_count; i++)
        for (zg_resident *resident = old[i], *next; resident; resident = next) {
            next = resident->next;
            link_resident(all, resident);
        }
    free((void *)old);
}

void zg_residents_pin(zg_residents *all, const zg_brick_key *keys, size_t count,
                      zg_resident **found) {
    /* Two loops, so that the cache misses of many keys overlap. */
    for (size_t i = 0; i < count; i++) {
        found[i] = *bucket_of(all, &keys[i]);
        __builtin_prefetch(found[i]);
    }
    for (size_t i = 0; i < count; i++) {
        zg_resident *resident = found[i];
        while (resident && memcmp(&resident->key, &keys[i], sizeof *keys) != 0)
            resident = resident->next;
        if (resident && resident->pins++ == 0) {
            TAILQ_REMOVE(&all->idle, resident, idle);
            all->pinned++;
        }
        found[i] = resident;
    }
}

/* Returns the hole that it leaves, if any. */
static zg_block *drop(zg_residents *all, zg_resident *resident) {
    zg_block *hole = resident->block ? zg_atlas_give(&all->atlas, resident->block) : nullptr;
    if (!resident->abandoned)
        unlink_resident(all, resident);
    all->count--;
    free(resident);
    return hole;
}

static zg_block *evict(zg_residents *all, zg_resident *resident) {
    TAILQ_REMOVE(&all->idle, resident, idle);
    assert(TAILQ_FIRST(&all->idle) != resident);
    return drop(all, resident);
}

void zg_residents_unpin(zg_residents *all, zg_resident *resident, bool discard) {
    assert(resident->pins > 0);
    if (--resident->pins > 0)
        return;
    all->pinned--;
    if (discard || resident->slot == ZG_NO_SLOT)
        drop(all, resident);
    else
        TAILQ_INSERT_TAIL(&all->idle, resident, idle);
}

zg_resident *zg_residents_add(zg_residents *all, const zg_brick_key *key) {
    if (all->count == all->most && !TAILQ_EMPTY(&all->idle))
        evict(all, TAILQ_FIRST(&all->idle));
    zg_resident *resident = all->count < all->most ? malloc(sizeof *resident) : nullptr;
    if (!resident)
        return nullptr;
    *resident = (zg_resident){.key = *key, .slot = ZG_NO_SLOT, .pins = 1};
    all->pinned++;
    if (2 * ++all->count > all->bucket_count)
        grow_buckets(all);
    link_resident(all, resident);
    return resident;
}

static zg_resident *idle_owner(const zg_block *block) {
    zg_resident *owner = block ? block->owner : nullptr;
    return owner && owner->pins == 0 ? owner : nullptr;
}

zg_block *zg_residents_reserve(zg_residents *all, size_t bytes) {
    bytes += ZG_SLOT_UNIT;
    while (all->atlas.used + bytes > all->comfortable && !TAILQ_EMPTY(&all->idle))
        evict(all, TAILQ_FIRST(&all->idle));
    zg_block *block = nullptr;
    while (!(block = zg_atlas_take(&all->atlas, bytes)) && !TAILQ_EMPTY(&all->idle)) {
        /* Small old bricks are scattered, so the oldest takes its neighbours with it. */
        zg_block *hole = evict(all, TAILQ_FIRST(&all->idle));
        while (hole && hole->bytes < bytes) {
            zg_resident *after = idle_owner(zg_block_after(hole));
            zg_resident *before = idle_owner(zg_block_before(hole));
            if (!after && !before)
                break;
            hole = evict(all, after ? after : before);
        }
    }
    return block;
}

void zg_residents_publish(zg_residents *all, zg_resident *resident) {
    resident->block->owner = resident;
    resident->slot = (int32_t)(resident->block->at / ZG_SLOT_UNIT) + 1;
    resident->stamp = ++all->last_stamp;
    *zg_residents_at(all, resident->slot) = resident;
}

void zg_residents_abandon(zg_residents *all, zg_resident *resident) {
    if (resident->block)
        zg_atlas_give(&all->atlas, resident->block);
    resident->block = nullptr;
    resident->abandoned = true;
    unlink_resident(all, resident);
}

void zg_residents_compact(zg_residents *all, size_t bytes) {
    while (all->atlas.bytes - all->atlas.used < bytes && !TAILQ_EMPTY(&all->idle))
        evict(all, TAILQ_FIRST(&all->idle));
    for (zg_block *block = TAILQ_FIRST(&all->atlas.blocks); block; block = zg_block_after(block))
        if (idle_owner(block) && zg_atlas_slide(&all->atlas, block))
            zg_residents_publish(all, block->owner);
}

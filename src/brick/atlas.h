/* One region of memory, handed out in blocks of any size. The caller does the locking. */
#ifndef ZG_BRICK_ATLAS_H
#define ZG_BRICK_ATLAS_H

#include <stddef.h>
#include <stdint.h>
#include <sys/queue.h>

#include "base/error.h"

typedef struct zg_block {
    TAILQ_ENTRY(zg_block) by_address;
    LIST_ENTRY(zg_block) by_size; /* while it is a hole */
    size_t at, bytes;
    void *owner; /* the caller's */
    bool hole;
} zg_block;

enum { ZG_HOLE_CLASSES = 64 };

typedef struct {
    uint8_t *memory;
    size_t bytes, used;
    /* They tile the region from its start. The last is never a hole, and no two holes touch. */
    TAILQ_HEAD(zg_block_list, zg_block) blocks;
    LIST_HEAD(, zg_block) holes[ZG_HOLE_CLASSES]; /* by the highest bit of their size */
    size_t paged; /* bytes from the start that some thread has been told to bring into memory */
    void *mapping;
    size_t mapped_bytes;
} zg_atlas;

zg_status zg_atlas_open(size_t bytes, zg_atlas *atlas, zg_error *err);
void zg_atlas_close(zg_atlas *atlas);

/* Takes from a hole if it can, since those are in memory already. nullptr if there is no room. */
zg_block *zg_atlas_take(zg_atlas *atlas, size_t bytes);

/* Returns the hole that the block became part of, or nullptr if it joined the free end. */
zg_block *zg_atlas_give(zg_atlas *atlas, zg_block *block);

/* Gives back all but the first `bytes` of a block. */
void zg_atlas_shrink(zg_atlas *atlas, zg_block *block, size_t bytes);

/* If a hole lies just before the block, moves the block and its contents to the hole's start. */
bool zg_atlas_slide(zg_atlas *atlas, zg_block *block);

/* Threads that fault on one fresh huge page each clear a page for it, and all but one in vain. So a
 * thread that starts to fill `block` claims a page further on, and brings that in after unlocking.
 * Returns nullptr if there is none to claim. */
void *zg_atlas_claim_page(zg_atlas *atlas, const zg_block *block, int pages_ahead);
void zg_atlas_page_in(void *page);

static inline zg_block *zg_block_after(zg_block *block) {
    return TAILQ_NEXT(block, by_address);
}

static inline zg_block *zg_block_before(zg_block *block) {
    return TAILQ_PREV(block, zg_block_list, by_address);
}

#endif

/* The loader: decodes each chunk once, and gives it to every brick that waits for it. */
#ifndef ZG_BRICK_LOADER_H
#define ZG_BRICK_LOADER_H

#include "brick/cache.h"
#include "kernel/slot.h"

/* Bricks of one grid and level. The calls come from several threads at once. */
typedef struct {
    const zg_brick_key *const *keys;
    size_t count;
    /* Memory for a brick's slot, the same each time. A brick of absent chunks never asks. */
    zg_slot *(*slot_for)(void *context, size_t brick);
    /* The brick is complete. `header` is its slot or, if it is uniform, may be a temporary. */
    void (*finished)(void *context, size_t brick, const zg_slot *header);
    void *context;
} zg_brick_order;

/* On failure, some bricks may have been finished all the same. */
zg_status zg_bricks_load(const zg_brick_order *order, const zg_io *io, zg_error *err);

#endif

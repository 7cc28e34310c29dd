/* The CPU's order of work for any rays: each packet finds its next brick, and queues there. */
#ifndef ZG_KERNEL_QUEUES_H
#define ZG_KERNEL_QUEUES_H

#include "kernel/tile.h"

enum { MOST_QUEUED = ZG_QUEUED_PIXELS / ZG_LANES, MOST_QUEUES = 64 };

typedef struct {
    uint64_t packets[MOST_QUEUED / 64]; /* a set, so that they leave in the picture's order */
    float depth;
    zg_turn turn;
} zg_queue;

typedef struct {
    const zg_slot *bricks[MOST_QUEUES]; /* each queue's first slot */
    zg_queue queues[MOST_QUEUES];
    int count;
} zg_queues;

/* Rises with every face that the tap's middle ray crosses. */
ZG_INLINE float brick_depth(const zg_tap *tap, const zg_slot *slot) {
    float depth = 0;
    ZG_EACH_AXIS (axis)
        depth += (float)(slot->anchor[axis] - tap->base[axis].whole) / tap->scale[axis] *
                 tap->lattice[axis].step;
    return depth;
}

/* When all are taken, the last one serves. */
ZG_FUNCTION int open_queue(zg_queues *all, const zg_walk *walk, int t, const zg_slot *brick) {
    if (all->count == MOST_QUEUES)
        return MOST_QUEUES - 1;
    all->queues[all->count] =
        (zg_queue){.depth = brick_depth(walk->taps + t, brick), .turn = turn_of(walk, false)};
    all->bricks[all->count] = brick;
    return all->count++;
}

/* Takes a packet to its next brick that matters, or to its end. */
ZG_INLINE void move_on(zg_tile tile, zg_queues *all, int packet) {
    zg_walk walk = resume_walk(tile, bundle_of(tile, packet));
    if (!find_segment(&walk, tile.kind, tile.simple)) {
        finish_march(&walk, tile.kind);
        return;
    }
    int t = 0, index = 0;
    while (!tile.simple && entry_of(&walk, t) == ZG_IDLE)
        t++;
    const zg_slot *brick = tap_slot(&walk, t, walk.taps[t].first_channel, tile.simple);
    while (index < all->count && all->bricks[index] != brick)
        index++;
    if (index == all->count) {
        zg_walk copy = walk; /* so that the walk itself can stay in registers */
        index = open_queue(all, &copy, t, brick);
    }
    all->queues[index].packets[packet / 64] |= UINT64_C(1) << packet % 64;
    all->queues[index].turn.count++;
}

ZG_INLINE int nearest_queue(const zg_queues *all) {
    int nearest = 0;
    for (int i = 1; i < all->count; i++)
        if (all->queues[i].depth < all->queues[nearest].depth)
            nearest = i;
    return nearest;
}

ZG_INLINE void sweep_queues(zg_tile tile) {
    zg_queues all;
    int count = all.count = 0;
    for (int row = 0; row < tile.rows; row += ZG_SQUARE_HEIGHT)
        for (int column = 0; column < tile.columns; column += ZG_SQUARE_WIDTH)
            if (start_packet(tile, count, column, row))
                move_on(tile, &all, count++);
    while (all.count > 0) {
        int nearest = nearest_queue(&all);
        zg_queue queue = all.queues[nearest];
        all.queues[nearest] = all.queues[--all.count];
        all.bricks[nearest] = all.bricks[all.count];
        zg_fetch fetch = begin_turn(tile, &queue.turn,
                                    all.count ? &all.queues[nearest_queue(&all)].turn : nullptr);
        for (int word = 0; word * 64 < count; word++)
            for (uint64_t set = queue.packets[word]; set; set &= set - 1) {
                int packet = word * 64 + __builtin_ctzll(set);
                zg_walk walk = resume_walk(tile, bundle_of(tile, packet));
                uint64_t rest = set & (set - 1);
                if (rest)
                    fetch_bytes(bundle_of(tile, word * 64 + __builtin_ctzll(rest)),
                                offsetof(zg_bundle, rays[0].entry));
                fetch_some(&fetch);
                tile.moves.draw(&walk);
                move_on(tile, &all, packet);
            }
    }
}

#endif

/* The CPU's order of work for a cast. A ray runs through memory that no cache holds, and a miss
 * costs as much as thirty samples. So the packets of a tile queue up at their next bricks, and the
 * bricks take their turns front to back, each while the next is being fetched. Any order gives the
 * same picture. */
#ifndef ZG_KERNEL_SWEEP_H
#define ZG_KERNEL_SWEEP_H

#include "kernel/cpu.h"
#include "kernel/march.h"

enum {
    MOST_PACKETS = ZG_CPU_TILE_PIXELS / ZG_LANES,
    MOST_QUEUES = 64,
    MOST_FETCHED = 8,
    CACHE_LINE = 64,
    MOST_LINES_AT_ONCE = 160
};

/* With fewer rays, too little of a brick is read to pay for fetching all of it, or turning it. */
enum { MOST_BYTES_PER_RAY = 1024, LEAST_TURNED_RAYS = 200 };

_Static_assert(offsetof(zg_bundle, rays) <= sizeof(vf) * ZG_BUNDLE_WORDS &&
                   sizeof(zg_ray) <= sizeof(vf) * ZG_RAY_WORDS,
               "the device sizes the room for bundles");

typedef struct {
    uint64_t packets[MOST_PACKETS / 64]; /* a set, so that they leave in the picture's order */
    int count;
    float depth;
    const zg_slot *slots[MOST_FETCHED]; /* ends early with NULL */
} zg_queue;

typedef struct {
    const zg_slot *bricks[MOST_QUEUES]; /* each queue's first slot */
    zg_queue queues[MOST_QUEUES];
    int count;
} zg_sweep;

/* Rises with every face that the tap's middle ray crosses. */
ZG_INLINE float brick_depth(const zg_tap *tap, const zg_slot *slot) {
    float depth = 0;
    ZG_EACH_AXIS (axis)
        depth += (float)(slot->anchor[axis] - tap->base[axis].whole) / tap->scale[axis] *
                 tap->lattice[axis].step;
    return depth;
}

/* When all are taken, the last one serves. */
ZG_FUNCTION int open_queue(zg_sweep *sweep, const zg_walk *walk, int t, const zg_slot *brick) {
    if (sweep->count == MOST_QUEUES)
        return MOST_QUEUES - 1;
    zg_queue *queue = &sweep->queues[sweep->count];
    *queue = (zg_queue){.depth = brick_depth(walk->taps + t, brick)};
    for (int found = 0; t < walk->cast->tap_count; t++)
        for (int channel = 0; channel < walk->cast->channel_count && found < MOST_FETCHED;
             channel++)
            found += (queue->slots[found] = tap_slot(walk, t, channel, false)) != NULL;
    sweep->bricks[sweep->count] = brick;
    return sweep->count++;
}

/* Takes a packet to its next brick that matters, or to its end. */
ZG_INLINE void move_on(zg_sweep *sweep, const zg_walk *walk, int packet, int kind, bool simple) {
    if (!find_segment(walk, kind, simple)) {
        finish_march(walk, kind);
        return;
    }
    int t = 0, index = 0;
    while (!simple && entry_of(walk, t) == ZG_IDLE)
        t++;
    const zg_slot *brick = tap_slot(walk, t, walk->taps[t].first_channel, simple);
    while (index < sweep->count && sweep->bricks[index] != brick)
        index++;
    if (index == sweep->count) {
        zg_walk copy = *walk; /* so that the walk itself can stay in registers */
        index = open_queue(sweep, &copy, t, brick);
    }
    zg_queue *queue = &sweep->queues[index];
    queue->packets[packet / 64] |= UINT64_C(1) << packet % 64;
    queue->count++;
}

ZG_INLINE int nearest_queue(const zg_sweep *sweep) {
    int nearest = 0;
    for (int i = 1; i < sweep->count; i++)
        if (sweep->queues[i].depth < sweep->queues[nearest].depth)
            nearest = i;
    return nearest;
}

/* The lines of the next queue's slots, asked for a few at a time, from the bounds backwards. */
typedef struct {
    const uint8_t *at[MOST_FETCHED];
    int count, left, each_time;
} zg_fetch;

ZG_INLINE zg_fetch plan_fetch(const zg_sweep *sweep, int turns, bool labels) {
    zg_fetch fetch = {0};
    if (sweep->count == 0)
        return fetch;
    const zg_queue *next = &sweep->queues[nearest_queue(sweep)];
    for (int i = 0; i < MOST_FETCHED && next->slots[i]; i++) {
        const zg_slot *slot = next->slots[i];
        if (slot->bounds_at == 0)
            continue;
        int bounds = 4 * slot->blocks[0] * slot->blocks[1] * slot->blocks[2];

        int bytes =
            bounds + (!labels && next->count * ZG_LANES * MOST_BYTES_PER_RAY >= slot->bounds_at
                          ? slot->bounds_at
                          : 0);
        fetch.left =
            fetch.count == 0 || bytes / CACHE_LINE < fetch.left ? bytes / CACHE_LINE : fetch.left;
        fetch.at[fetch.count++] = (const uint8_t *)slot + slot->bounds_at + bounds;
    }
    fetch.each_time =
        fetch.left / turns + 1 < MOST_LINES_AT_ONCE ? fetch.left / turns + 1 : MOST_LINES_AT_ONCE;
    return fetch;
}

ZG_INLINE void fetch_some(zg_fetch *fetch) {
    int lines = fetch->left < fetch->each_time ? fetch->left : fetch->each_time;
    fetch->left -= lines;
    for (int i = 0; i < fetch->count; i++)
        for (int line = 0; line < lines; line++)
            __builtin_prefetch(fetch->at[i] -= CACHE_LINE, 0, 2);
}

ZG_INLINE void fetch_bundle(const uint8_t *bundle) {
    ZG_UNROLLED (line, (int)((offsetof(zg_bundle, rays) + offsetof(zg_ray, entry)) / CACHE_LINE))
        __builtin_prefetch(bundle + (ptrdiff_t)line * CACHE_LINE);
}

ZG_INLINE void sweep_tile(const zg_memory *memory, int kind, int step_at, int columns, int rows,
                          bool simple) {
    const zg_cast *cast = (const zg_cast *)(memory->words + step_at);
    size_t stride = offsetof(zg_bundle, rays) + (simple ? 1 : cast->tap_count) * sizeof(zg_ray);
    zg_sweep sweep;
    sweep.count = 0;
    memset(memory->turned->slots, 0, sizeof memory->turned->slots);
    int count = 0;
    for (int row = memory->tile_row; row < memory->tile_row + rows; row += ZG_SQUARE_HEIGHT)
        for (int column = memory->tile_column; column < memory->tile_column + columns;
             column += ZG_SQUARE_WIDTH) {
            zg_walk walk = walk_of((zg_packet){memory, column, row, true}, step_at,
                                   (zg_bundle *)(memory->bundles + count * stride));
            walk.bundle->column = column;
            walk.bundle->row = row;
            if (start_march(&walk, kind, simple))
                move_on(&sweep, &walk, count++, kind, simple);
        }
    while (sweep.count > 0) {
        int nearest = nearest_queue(&sweep);
        zg_queue queue = sweep.queues[nearest];
        sweep.queues[nearest] = sweep.queues[--sweep.count];
        sweep.bricks[nearest] = sweep.bricks[sweep.count];
        zg_fetch fetch = plan_fetch(&sweep, queue.count, kind == ZG_STEP_LABEL_RAYS);
        memory->turned->pays = queue.count * ZG_LANES >= LEAST_TURNED_RAYS &&
                               cast->tap_count * cast->channel_count <= ZG_TURNED_SLOTS;
        memory->turned->oldest = -1; /* the same memory again, while it is warm */
        for (int word = 0; word * 64 < count; word++)
            for (uint64_t set = queue.packets[word]; set; set &= set - 1) {
                int packet = word * 64 + __builtin_ctzll(set);
                zg_bundle *bundle = (zg_bundle *)(memory->bundles + packet * stride);
                zg_walk walk = walk_of((zg_packet){memory, bundle->column, bundle->row, true},
                                       step_at, bundle);
                uint64_t rest = set & (set - 1);
                if (rest)
                    fetch_bundle(memory->bundles + (word * 64 + __builtin_ctzll(rest)) * stride);
                fetch_some(&fetch);
                draw_segment(&walk, kind, simple);
                move_on(&sweep, &walk, packet, kind, simple);
            }
    }
}

#endif

/* What the CPU's two orders of work share (visits.h, queues.h). A ray runs through memory that no
 * cache holds, and a miss costs as much as thirty samples. So a tile's packets are put aside as
 * bundles, and the bricks take their turns front to back, each while the next is being fetched. Any
 * order gives the same picture. */
#ifndef ZG_KERNEL_TILE_H
#define ZG_KERNEL_TILE_H

#include "kernel/cpu.h"
#include "kernel/march.h"

enum { MOST_FETCHED = 8, CACHE_LINE = 64, MOST_LINES_AT_ONCE = 160 };

/* With fewer rays, too little of a brick is read to pay for fetching all of it, or turning it. */
enum { MOST_BYTES_PER_RAY = 1024, LEAST_TURNED_RAYS = 200 };

static_assert(offsetof(zg_bundle, rays) <= sizeof(vf) * ZG_BUNDLE_WORDS &&
                  sizeof(zg_ray) <= sizeof(vf) * ZG_RAY_WORDS,
              "the device sizes the room for bundles");

/* A cast's moves, compiled for its kind. */
typedef struct {
    bool (*start)(zg_walk *walk);
    void (*draw)(const zg_walk *walk);
} zg_moves;

typedef struct {
    const zg_memory *memory;
    int step_at, columns, rows;
    int kind;
    bool simple;
    zg_moves moves;
} zg_tile;

ZG_INLINE const zg_cast *cast_of(zg_tile tile) {
    return (const zg_cast *)(tile.memory->words + tile.step_at);
}

ZG_INLINE zg_bundle *bundle_of(zg_tile tile, int packet) {
    size_t taps = tile.simple ? 1 : cast_of(tile)->tap_count;
    return (zg_bundle *)(tile.memory->bundles +
                         packet * (offsetof(zg_bundle, rays) + taps * sizeof(zg_ray)));
}

ZG_INLINE zg_walk resume_walk(zg_tile tile, zg_bundle *bundle) {
    return walk_of((zg_packet){tile.memory, bundle->column, bundle->row, true}, tile.step_at,
                   bundle);
}

/* Starts the packet at a place in the tile. False if it has nothing to do. */
ZG_INLINE bool start_packet(zg_tile tile, int packet, int column, int row) {
    zg_bundle *bundle = bundle_of(tile, packet);
    bundle->column = tile.memory->tile_column + column;
    bundle->row = tile.memory->tile_row + row;
    zg_walk walk = resume_walk(tile, bundle);
    return tile.moves.start(&walk);
}

/* A brick's turn. */
typedef struct {
    int count;                          /* of packets */
    const zg_slot *slots[MOST_FETCHED]; /* ends early with nullptr */
} zg_turn;

ZG_INLINE zg_turn turn_of(const zg_walk *walk, bool simple) {
    zg_turn turn = {};
    for (int channel = 0, found = 0; channel < ZG_WALK_CHANNELS(walk, simple); channel++)
        ZG_EACH_TAP (t, walk, channel, simple)
            if (found < MOST_FETCHED)
                turn.slots[found++] = tap_slot(walk, t, channel, simple);
    return turn;
}

/* The lines of the next turn's slots, asked for a few at a time, from the bounds backwards. */
typedef struct {
    const uint8_t *at[MOST_FETCHED];
    int count, left, each_time;
} zg_fetch;

/* `next` may be nullptr. */
ZG_INLINE zg_fetch begin_turn(zg_tile tile, const zg_turn *turn, const zg_turn *next) {
    const zg_cast *cast = cast_of(tile);
    tile.memory->turned->pays = turn->count * ZG_LANES >= LEAST_TURNED_RAYS &&
                                cast->tap_count * cast->channel_count <= ZG_TURNED_SLOTS;
    tile.memory->turned->oldest = -1; /* the same memory again, while it is warm */
    zg_fetch fetch = {};
    for (int i = 0; next && i < MOST_FETCHED && next->slots[i]; i++) {
        const zg_slot *slot = next->slots[i];
        if (slot->bounds_at == 0)
            continue;
        int bounds = 4 * slot->blocks[0] * slot->blocks[1] * slot->blocks[2];
        bool whole = tile.kind != ZG_STEP_LABEL_RAYS &&
                     next->count * ZG_LANES * MOST_BYTES_PER_RAY >= slot->bounds_at;
        int lines = (bounds + whole * slot->bounds_at) / CACHE_LINE;
        fetch.left = fetch.count == 0 || lines < fetch.left ? lines : fetch.left;
        fetch.at[fetch.count++] = (const uint8_t *)slot + slot->bounds_at + bounds;
    }
    int share = fetch.left / (turn->count + 1) + 1;
    fetch.each_time = share < MOST_LINES_AT_ONCE ? share : MOST_LINES_AT_ONCE;
    return fetch;
}

ZG_INLINE void fetch_some(zg_fetch *fetch) {
    int lines = fetch->left < fetch->each_time ? fetch->left : fetch->each_time;
    fetch->left -= lines;
    for (int i = 0; i < fetch->count; i++) {
        const uint8_t *at = fetch->at[i];
        fetch->at[i] -= (ptrdiff_t)lines * CACHE_LINE;
#pragma GCC unroll 4
        for (ptrdiff_t line = 1; line <= lines; line++)
            __builtin_prefetch(at - line * CACHE_LINE, 0, 2);
    }
}

/* `bytes` is a constant. */
ZG_INLINE void fetch_bytes(const void *first, size_t bytes) {
    ZG_UNROLLED (line, (int)((bytes - 1) / CACHE_LINE + 1))
        __builtin_prefetch((const char *)first + (ptrdiff_t)line * CACHE_LINE);
}

#endif

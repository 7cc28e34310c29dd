/* Turned copies of slots, for windows across the first axis. */
#ifndef ZG_KERNEL_TURN_H
#define ZG_KERNEL_TURN_H

#include "kernel/cpu.h"
#include "kernel/rigid.h"

enum { STRIP_LINES = 2 * ZG_LANES };

ZG_INLINE int turned_as(const zg_slot *slot) {
    return slot->stored == ZG_STORED_F32 ? ZG_STORED_F32 : ZG_STORED_U16;
}

/* In bytes. Planes start on whole vectors. */
ZG_INLINE size_t turned_plane(const zg_slot *slot) {
    return (((size_t)slot->size[1] * slot->size[2] << turned_as(slot)) + 63) & ~(size_t)63;
}

/* Copies eight columns of a strip of lines into as many planes. Three rounds of interleaving
 * exchange the rows and columns of each block of eight by eight. */
ZG_INLINE void turn_strip(const uint8_t *in, size_t line, int stored, uint8_t *out, size_t plane) {
    zg_strip rows[WINDOW_SIDE], mixed[WINDOW_SIDE];
    ZG_UNROLLED (i, WINDOW_SIDE)
        rows[i] = load_strip(in + i * line, WINDOW_SIDE * line, stored);
    ZG_UNROLLED (round, 3) {
        ZG_UNROLLED (i, 4) {
            mixed[i + i] = interleave_low(rows[i], rows[i + 4]);
            mixed[i + i + 1] = interleave_high(rows[i], rows[i + 4]);
        }
        ZG_UNROLLED (i, WINDOW_SIDE)
            rows[i] = mixed[i];
    }
    ZG_UNROLLED (i, WINDOW_SIDE)
        memcpy(out + i * plane, rows + i, sizeof *rows);
}

/* The last part of a length is moved back, to end with it. */
ZG_INLINE int part_at(int next, int part, int length) {
    return next + part <= length ? next : length - part;
}

ZG_INLINE void turn_voxels(const zg_slot *slot, int stored, int columns, uint8_t *out) {
    size_t line = (size_t)columns << stored, plane = turned_plane(slot);
    int lines = slot->size[1] * slot->size[2];
    int strip = stored == ZG_STORED_F32 ? ZG_LANES : STRIP_LINES;
    for (int next = 0; next < lines; next += strip) {
        size_t first = part_at(next, strip, lines);
        const uint8_t *in = slot_voxels(slot) + first * line;
        if (stored == ZG_STORED_F32)
            for (int x = 0; x < columns; x++)
                store_packet((int *)(out + x * plane) + first, 0, false,
                             gather_32(in + (x << stored), lane_numbers() * columns));
        else
            for (int column = 0; column < columns; column += WINDOW_SIDE) {
                size_t x = part_at(column, WINDOW_SIDE, columns);
                turn_strip(in + (x << stored), line, stored, out + x * plane + 2 * first, plane);
            }
    }
}

/* A slot's rows cross the planes of its first axis. Rays along that axis read a copy that is turned
 * to (y, z, x), which pays when many packets take their turn at the brick. */
ZG_FUNCTION const uint8_t *turn_slot(zg_turned *turned, const zg_slot *slot) {
    const int *size = slot->size;
    if (!turned->pays || size[0] < WINDOW_SIDE || size[1] * size[2] < STRIP_LINES ||
        size[0] * turned_plane(slot) + ZG_SLOT_UNIT > ZG_TURNED_BYTES)
        return nullptr;
    int copy = turned->oldest = (turned->oldest + 1) % ZG_TURNED_SLOTS;
    turned->slots[copy] = slot;
    if (slot->stored == ZG_STORED_U16 && size[0] == ZG_COMMON_SLOT)
        turn_voxels(slot, ZG_STORED_U16, ZG_COMMON_SLOT, turned->voxels[copy]);
    else
        ZG_UNROLLED (stored, ZG_STORED_F32 + 1)
            if (slot->stored == stored)
                turn_voxels(slot, stored, size[0], turned->voxels[copy]);
    return turned->voxels[copy];
}

ZG_INLINE const uint8_t *turned_voxels(zg_turned *turned, const zg_slot *slot) {
    for (int i = 0; i < ZG_TURNED_SLOTS; i++)
        if (turned->slots[i] == slot)
            return turned->voxels[i];
    return turn_slot(turned, slot);
}

#endif

/* Turned copies of slots, for windows across the first axis. */
#ifndef ZG_KERNEL_TURN_H
#define ZG_KERNEL_TURN_H

#include "kernel/cpu.h"
#include "kernel/sample.h"

/* Copies the first `columns` of a strip of eight rows into as many rows of eight words. Three
 * rounds of interleaving exchange the rows and columns of each block. */
ZG_INLINE void turn_strip(const uint8_t *in, size_t in_stride, int stored, int columns,
                          uint16_t *out, size_t out_stride) {
    zg_strip rows[WINDOW_SIDE], mixed[WINDOW_SIDE];
    ZG_UNROLLED (i, WINDOW_SIDE)
        rows[i] = load_strip(in + i * in_stride, stored);
    ZG_UNROLLED (round, 3) {
        ZG_UNROLLED (i, 4) {
            mixed[i + i] = interleave_low(rows[i], rows[i + 4]);
            mixed[i + i + 1] = interleave_high(rows[i], rows[i + 4]);
        }
        ZG_UNROLLED (i, WINDOW_SIDE)
            rows[i] = mixed[i];
    }
    ZG_UNROLLED (i, WINDOW_SIDE) {
        __m128i blocks[ZG_STRIP_COLUMNS / WINDOW_SIDE];
        split_strip(rows[i], blocks);
        ZG_UNROLLED (block, ZG_STRIP_COLUMNS / WINDOW_SIDE)
            if (block * WINDOW_SIDE + i < columns)
                _mm_storeu_si128((__m128i *)(out + (block * WINDOW_SIDE + i) * out_stride),
                                 blocks[block]);
    }
}

/* A slot's rows cross the planes of its first axis. Rays along that axis read a copy that is turned
 * to (y, z, x), which pays when many packets take their turn at the brick. */
ZG_FUNCTION const uint8_t *turn_slot(zg_turned *turned, const zg_slot *slot) {
    const int *size = slot->size;
    if (!turned->pays || size[1] < WINDOW_SIDE || size[0] * size[1] * size[2] > ZG_TURNED_VOXELS)
        return NULL;
    int copy = turned->oldest = (turned->oldest + 1) % ZG_TURNED_SLOTS;
    turned->slots[copy] = slot;
    size_t row = (size_t)size[0] << slot->stored, plane = (size_t)size[1] * size[2];
    for (int z = 0; z < size[2]; z++)
        for (int next = 0; next < size[1]; next += WINDOW_SIDE) {
            int y = next + WINDOW_SIDE <= size[1] ? next : size[1] - WINDOW_SIDE,
                line = z * size[1] + y, x = 0;
            const uint8_t *in = slot_voxels(slot) + line * row;
            uint16_t *out = turned->voxels[copy] + line;
            for (; x + ZG_STRIP_COLUMNS <= size[0]; x += ZG_STRIP_COLUMNS)
                turn_strip(in + (x << slot->stored), row, slot->stored, ZG_STRIP_COLUMNS,
                           out + x * plane, plane);
            turn_strip(in + (x << slot->stored), row, slot->stored, size[0] - x, out + x * plane,
                       plane);
        }
    return (const uint8_t *)turned->voxels[copy];
}

ZG_INLINE const uint8_t *turned_voxels(zg_turned *turned, const zg_slot *slot) {
    for (int i = 0; i < ZG_TURNED_SLOTS; i++)
        if (turned->slots[i] == slot)
            return (const uint8_t *)turned->voxels[i];
    return turn_slot(turned, slot);
}

#endif

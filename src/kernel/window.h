/* A run of samples through windows (lanes_window.h): the very values that sample_linear gives, for
 * parallel rays through 8- and 16-bit voxels. */
#ifndef ZG_KERNEL_WINDOW_H
#define ZG_KERNEL_WINDOW_H

#include "kernel/cpu.h"
#include "kernel/rigid.h"

/* More than the lanes can stray from where the first lane says that they are. */
enum { WINDOW_MARGIN = FIXED_ONE / 32 };

/* A slot's rows cross the planes of its first axis. Rays along that axis read a copy that is turned
 * to (y, z, x), which pays when many packets take their turn at the brick. */
ZG_FUNCTION const uint8_t *turn_slot(zg_turned *turned, const zg_slot *slot) {
    const int *size = slot->size;
    if (!turned->pays || size[0] * size[1] * size[2] > ZG_TURNED_VOXELS)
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
            for (; x + 32 <= size[0]; x += 32)
                turn_strip(in + (x << slot->stored), row, slot->stored, 32, out + x * plane, plane);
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

/* A window's rows run along one axis, and follow each other across another. */
ZG_INLINE int along_of(int axis) {
    return axis == 0;
}
ZG_INLINE int across_of(int axis) {
    return axis == 2 ? 1 : 2;
}

typedef struct {
    const zg_cursor *cursor;
    const uint8_t *voxels;
    int taken;
    vm lanes;
    vf start;
} zg_window_run;

/* False if some lane was not between the planes after all. */
ZG_INLINE bool sample_windows(const zg_window_run *run, int stored, int axis, int rows,
                              vf *restrict values) {
    const zg_cursor *cursor = run->cursor;
    const int along = along_of(axis), across = across_of(axis), *size = cursor->slot->size;
    const zg_track *track = &cursor->track;
    int at[3];
    ZG_EACH_AXIS (a)
        at[a] = track->low[a] + track->step[a] * run->taken - (a == axis ? 0 : WINDOW_MARGIN);
    size_t first_stride = (size_t)size[along] << stored;
    size_t row = axis == 1 ? first_stride * size[1] : first_stride,
           plane = axis == 1 ? first_stride : first_stride * size[across];
    vi whole = cursor->whole[along] + cursor->whole[across] * WINDOW_SIDE;
    vm between = run->lanes;
    ZG_EACH_SAMPLE (i) {
        vf position[3], voxel[3], weight[3], corners[8];
        cursor_position(cursor, run->start + (float)i, position);
        split_position(position, voxel, weight);
        between &= same(to_int(voxel[axis]) + cursor->whole[axis], splat_int(at[axis] >> 16));
        /* A window stays inside the slot, as the lanes that count do. */
        int x = held(at[along] >> 16, size[along] - WINDOW_SIDE),
            y = held(at[across] >> 16, size[across] - rows);
        const uint8_t *first =
            run->voxels + (x << stored) + y * row + held(at[axis] >> 16, size[axis] - 2) * plane;
        vi place = to_int(vfma(voxel[across], splat(WINDOW_SIDE), voxel[along])) +
                   (whole - (x + y * WINDOW_SIDE));

        ZG_UNROLLED (side, 2) {
            vf square[4];
            window_square(first + side * plane, row, rows, stored, place, square);
            ZG_UNROLLED (n, 4)
                corners[side << axis | n / 2 << across | n % 2 << along] = square[n];
        }
        values[i] = mix_corners(stored, corners, weight, 3) + cursor->slot->bias;
        ZG_EACH_AXIS (a)
            at[a] += track->step[a];
    }
    return between == run->lanes;
}

ZG_INLINE bool sample_fewest_rows(const zg_window_run *run, int stored, int axis, int rows,
                                  vf *values) {
    if (rows <= 5)
        return sample_windows(run, stored, axis, 5, values);
    return rows == 6 ? sample_windows(run, stored, axis, 6, values)
                     : sample_windows(run, stored, axis, WINDOW_SIDE, values);
}

/* How many voxels a packet can touch along an axis. */
ZG_INLINE int window_extent(const zg_cursor *cursor, int axis) {
    return ((cursor->track.width[axis] + 2 * WINDOW_MARGIN) >> 16) + 3;
}

/* False if the run has to be gathered. */
ZG_FUNCTION bool sample_by_windows(const zg_cursor *cursor, zg_turned *turned, vf start, int taken,
                                   vm lanes, vf *values) {
    const zg_slot *slot = cursor->slot;
    int axis = cursor->track.axis, rows = window_extent(cursor, across_of(axis));
    if (slot->stored > ZG_STORED_U16 || rows > WINDOW_SIDE ||
        window_extent(cursor, along_of(axis)) > WINDOW_SIDE ||
        slot->size[along_of(axis)] < WINDOW_SIDE || slot->size[across_of(axis)] < WINDOW_SIDE)
        return false;
    zg_window_run run = {cursor, axis == 0 ? turned_voxels(turned, slot) : slot_voxels(slot), taken,
                         lanes, start};
    if (axis == 0)
        return run.voxels && sample_fewest_rows(&run, ZG_STORED_U16, 0, rows, values);
    if (slot->stored == ZG_STORED_U8)
        return axis == 1 ? sample_fewest_rows(&run, ZG_STORED_U8, 1, rows, values)
                         : sample_fewest_rows(&run, ZG_STORED_U8, 2, rows, values);
    return axis == 1 ? sample_fewest_rows(&run, ZG_STORED_U16, 1, rows, values)
                     : sample_fewest_rows(&run, ZG_STORED_U16, 2, rows, values);
}

#endif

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

/* Where a run's windows are, with one sample in each lane. */
typedef struct {
    vi offsets; /* in bytes */
    vi origins; /* of the window, as a place along its rows */
    vi planes;
    size_t row, plane; /* strides in bytes */
} zg_windows;

/* A window stays inside the slot, as the lanes that count do. It reads `depth` planes. */
ZG_INLINE zg_windows place_windows(const zg_cursor *cursor, int taken, int stored, int axis,
                                   int rows, int depth) {
    const zg_track *track = &cursor->track;
    const int along = along_of(axis), across = across_of(axis), *size = cursor->slot->size;
    zg_windows windows;
    vi sample = to_int(lane_column(false)) + taken, at[3];
    ZG_EACH_AXIS (a) {
        at[a] = (sample * track->step[a] + (track->low[a] - (a == axis ? 0 : WINDOW_MARGIN))) >> 16;
        if (a == axis)
            windows.planes = at[a];
        at[a] = held_lanes(at[a], size[a] - (a == axis ? depth : a == along ? WINDOW_SIDE : rows));
    }
    size_t line = (size_t)size[along] << stored;
    windows.row = axis == 1 ? line * size[1] : line;
    windows.plane = axis == 1 ? line : line * size[across];
    windows.offsets =
        (at[along] << stored) + at[across] * (int)windows.row + at[axis] * (int)windows.plane;
    windows.origins = at[along] + at[across] * WINDOW_SIDE;
    return windows;
}

/* As if the window started at the slot's first voxel. */
ZG_INLINE vi place_in_rows(const zg_cursor *cursor, const vf voxel[3], int axis) {
    int along = along_of(axis), across = across_of(axis);
    vi whole = cursor->whole[along] + cursor->whole[across] * WINDOW_SIDE;
    return to_int(vfma(voxel[across], splat(WINDOW_SIDE), voxel[along])) + whole;
}

/* These return the lanes that were where the track said. */
typedef vm zg_window_sampler(const zg_cursor *restrict cursor, const uint8_t *restrict voxels, vf k,
                             int taken, vf *restrict values);

ZG_INLINE vm sample_slanted(const zg_cursor *restrict cursor, const uint8_t *restrict voxels, vf k,
                            int taken, vf *restrict values, int stored, int axis, int rows) {
    const zg_windows windows = place_windows(cursor, taken, stored, axis, rows, 2);
    vf bias = splat(cursor->slot->bias);
    vm between = le(k, k);
    ZG_SAMPLE_LOOP (i) {
        vf position[3], voxel[3], weight[3], corners[8];
        cursor_position(cursor, k, position);
        split_position(position, voxel, weight);
        between &= same(to_int(voxel[axis]) + cursor->whole[axis], splat_int(windows.planes[i]));
        vi place = place_in_rows(cursor, voxel, axis) - windows.origins[i];
        ZG_UNROLLED (side, 2) {
            vf square[4];
            window_square(voxels + windows.offsets[i] + side * windows.plane, windows.row, rows,
                          stored, place, square);
            ZG_UNROLLED (n, 4)
                corners[side << axis | n / 2 << across_of(axis) | n % 2 << along_of(axis)] =
                    square[n];
        }
        values[i] = mix_corners(stored, corners, weight, 3) + bias;
        k += 1.0f;
    }
    return between;
}

/* Rays along the axis that sample on the planes themselves keep one place in one window. */
ZG_INLINE vm sample_straight(const zg_cursor *restrict cursor, const uint8_t *restrict voxels, vf k,
                             int taken, vf *restrict values, int stored, int axis, int rows) {
    const zg_windows windows = place_windows(cursor, taken, stored, axis, rows, 1);
    vf position[3], voxel[3], weight[3], bias = splat(cursor->slot->bias);
    cursor_position(cursor, k, position);
    split_position(position, voxel, weight);
    vi place = place_in_rows(cursor, voxel, axis) - windows.origins[0];
    vf in_plane[3] = {weight[along_of(axis)], weight[across_of(axis)], weight[axis]};
    ZG_SAMPLE_LOOP (i) {
        vf square[8];
        window_square(voxels + windows.offsets[i], windows.row, rows, stored, place, square);
        values[i] = mix_corners(stored, square, in_plane, 2) + bias;
    }
    return same(to_int(voxel[axis]) + cursor->whole[axis], splat_int(windows.planes[0])) &
           le(weight[axis], splat(0));
}

/* One small function for each type, axis and height of window. Turned voxels are 16 bits wide. */
#define ZG_SAMPLER(how, stored, axis, rows)                                                        \
    static vm how##_##stored##_##axis##_##rows(const zg_cursor *restrict cursor,                   \
                                               const uint8_t *restrict voxels, vf k, int taken,    \
                                               vf *restrict values) {                              \
        return sample_##how(cursor, voxels, k, taken, values, ZG_STORED_##stored, axis, rows);     \
    }
#define ZG_SAMPLER_NAME(how, stored, axis, rows) how##_##stored##_##axis##_##rows,
#define ZG_HEIGHTS(EACH, stored, axis)                                                             \
    EACH(slanted, stored, axis, 5)                                                                 \
    EACH(slanted, stored, axis, 6)                                                                 \
    EACH(slanted, stored, axis, 8) EACH(straight, stored, axis, 4) EACH(straight, stored, axis, 8)
#define ZG_SAMPLERS(EACH)                                                                          \
    ZG_HEIGHTS(EACH, U16, 0)                                                                       \
    ZG_HEIGHTS(EACH, U16, 1)                                                                       \
    ZG_HEIGHTS(EACH, U16, 2) ZG_HEIGHTS(EACH, U8, 1) ZG_HEIGHTS(EACH, U8, 2)

ZG_SAMPLERS(ZG_SAMPLER)

/* How many voxels a packet can touch along an axis. */
ZG_INLINE int window_extent(const zg_track *track, int axis) {
    return ((track->width[axis] + 2 * WINDOW_MARGIN) >> 16) + 3;
}

/* The sampler for a segment, or NULL if it has to be gathered. */
ZG_INLINE zg_window_sampler *choose_sampler(const zg_cursor *cursor) {
    enum { HEIGHTS = 5 };
    static zg_window_sampler *const samplers[] = {ZG_SAMPLERS(ZG_SAMPLER_NAME)};
    const zg_slot *slot = cursor->slot;
    const zg_track *track = &cursor->track;
    if (!track->known || slot->stored > ZG_STORED_U16)
        return NULL;
    int axis = track->axis, rows = window_extent(track, across_of(axis));
    if (rows > WINDOW_SIDE || window_extent(track, along_of(axis)) > WINDOW_SIDE ||
        slot->size[along_of(axis)] < WINDOW_SIDE || slot->size[across_of(axis)] < WINDOW_SIDE)
        return NULL;
    int height = track->straight ? 3 + (rows > 4) : (rows > 5) + (rows > 6);
    return samplers[HEIGHTS * (axis > 0 && slot->stored == ZG_STORED_U8 ? axis + 2 : axis) +
                    height];
}

/* False if the run has to be gathered. */
ZG_INLINE bool sample_by_windows(const zg_cursor *cursor, zg_turned *turned, vf start, int taken,
                                 vm lanes, vf *values) {
    zg_window_sampler *sampler = (zg_window_sampler *)cursor->track.sampler;
    if (!sampler)
        return false;
    const uint8_t *voxels =
        cursor->track.axis == 0 ? turned_voxels(turned, cursor->slot) : slot_voxels(cursor->slot);
    return voxels && !any_lane(without(lanes, sampler(cursor, voxels, start, taken, values)));
}

#endif

/* A run of samples through windows (lanes_window_*.h): the very values that sample_linear gives,
 * for parallel rays through 8- and 16-bit voxels. */
#ifndef ZG_KERNEL_WINDOW_H
#define ZG_KERNEL_WINDOW_H

#include "kernel/rigid.h"
#include "kernel/turn.h"

/* More than the lanes can stray from where the first lane says that they are. */
enum { WINDOW_MARGIN = FIXED_ONE / 32 };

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
typedef struct {
    vi place;
    vf weight[3];
    size_t row;
    vm on_plane;
} zg_column;

ZG_INLINE zg_column column_at(const zg_cursor *cursor, const zg_windows *windows, vf k, int axis) {
    vf position[3], voxel[3], weight[3];
    cursor_position(cursor, k, position);
    split_position(position, voxel, weight);
    return (zg_column){
        place_in_rows(cursor, voxel, axis) - windows->origins[0],
        {weight[along_of(axis)], weight[across_of(axis)], weight[axis]},
        windows->row,
        same(to_int(voxel[axis]) + cursor->whole[axis], splat_int(windows->planes[0])) &
            le(weight[axis], splat(0))};
}

ZG_INLINE vf sample_column(const zg_column *column, const uint8_t *first, int stored, int rows) {
    vf square[8];
    window_square(first, column->row, rows, stored, column->place, square);
    return mix_corners(stored, square, column->weight, 2);
}

ZG_INLINE vm sample_straight(const zg_cursor *restrict cursor, const uint8_t *restrict voxels, vf k,
                             int taken, vf *restrict values, int stored, int axis, int rows) {
    const zg_windows windows = place_windows(cursor, taken, stored, axis, rows, 1);
    const zg_column column = column_at(cursor, &windows, k, axis);
    ZG_SAMPLE_LOOP (i)
        values[i] =
            sample_column(&column, voxels + windows.offsets[i], stored, rows) + cursor->slot->bias;
    return column.on_plane;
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
    EACH(slanted, stored, axis, ZG_FEW_ROWS)                                                       \
    EACH(slanted, stored, axis, ZG_MORE_ROWS)                                                      \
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
    int height = track->straight ? 3 + (rows > 4) : (rows > ZG_FEW_ROWS) + (rows > ZG_MORE_ROWS);
    return samplers[HEIGHTS * (axis > 0 && slot->stored == ZG_STORED_U8 ? axis + 2 : axis) +
                    height];
}

/* NULL if the slot would have to be turned, and that does not pay. */
ZG_INLINE const uint8_t *window_voxels(const zg_cursor *cursor, zg_turned *turned) {
    if (!cursor->track.sampler)
        return NULL;
    return cursor->track.axis == 0 ? turned_voxels(turned, cursor->slot)
                                   : slot_voxels(cursor->slot);
}

/* False if the run has to be gathered. */
ZG_INLINE bool sample_by_windows(const zg_cursor *cursor, zg_turned *turned, vf start, int taken,
                                 vm lanes, vf *values) {
    zg_window_sampler *sampler = (zg_window_sampler *)cursor->track.sampler;
    const uint8_t *voxels = window_voxels(cursor, turned);
    return voxels && !any_lane(without(lanes, sampler(cursor, voxels, start, taken, values)));
}

ZG_INLINE vf greatest_in_column(const zg_column *column, const uint8_t *first, ptrdiff_t step,
                                int count, float sign, int stored, int rows) {
    vf best = splat(-INFINITY);
    for (int i = 0; i < count; i++, first += step)
        best = vmax(sample_column(column, first, stored, rows) * sign, best);
    return best;
}

/* The greatest of sign * value over `count` samples of straight rays, from the segment's first. A
 * plane costs less than a look at its bounds, so none is skipped. False if windows cannot serve. */
ZG_FUNCTION bool straight_extreme(const zg_cursor *cursor, zg_turned *turned, vf k, int count,
                                  float sign, vm lanes, vf *best) {
    const uint8_t *voxels = window_voxels(cursor, turned);
    if (!voxels)
        return false;
    int axis = cursor->track.axis, stored = axis == 0 ? ZG_STORED_U16 : cursor->slot->stored;
    int rows = window_extent(&cursor->track, across_of(axis)) > 4 ? WINDOW_SIDE : 4,
        sense = cursor->track.step[axis] >> 16;
    zg_windows windows = place_windows(cursor, 0, stored, axis, rows, 1);
    zg_column column = column_at(cursor, &windows, k, axis);
    int start = windows.planes[0], end = start + sense * (count - 1),
        last = cursor->slot->size[axis] - 1;
    if (any_lane(without(lanes, column.on_plane)) || start != held(start, last) ||
        end != held(end, last))
        return false;
    const uint8_t *first = voxels + windows.offsets[0];
    ptrdiff_t step = sense * (ptrdiff_t)windows.plane;
    if (stored == ZG_STORED_U8)
        *best = rows == 4 ? greatest_in_column(&column, first, step, count, sign, ZG_STORED_U8, 4)
                          : greatest_in_column(&column, first, step, count, sign, ZG_STORED_U8,
                                               WINDOW_SIDE);
    else
        *best = rows == 4 ? greatest_in_column(&column, first, step, count, sign, ZG_STORED_U16, 4)
                          : greatest_in_column(&column, first, step, count, sign, ZG_STORED_U16,
                                               WINDOW_SIDE);
    *best += cursor->slot->bias * sign;
    return true;
}

#endif

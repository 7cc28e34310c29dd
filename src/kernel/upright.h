/* Tiles that stand upright in the picture: the first coordinate depends on the column alone, and
 * the second on the row. One vector of each then serves a whole square of pixels, which gives the
 * same values as slice.h in a third of the time. */
#ifndef ZG_KERNEL_UPRIGHT_H
#define ZG_KERNEL_UPRIGHT_H

#include "kernel/slice.h"

/* The squares to the right read on from here. */
enum { FETCH_AHEAD_BYTES = 128 };

/* The first axis has a column in each lane, and the second a row. */
ZG_INLINE zg_points upright_points(zg_packet packet, const zg_tap *tap) {
    const zg_memory *memory = packet.memory;
    const int *columns = memory->words + tap->lattice[1].columns_at,
              *rows = memory->words + tap->lattice[1].rows_at + packet.row;
    zg_points points;
    read_lattice(packet, tap->lattice, &points.whole[0], &points.part[0]);
    points.whole[1] = load_packet(rows, 0, false) + columns[0];
    points.part[1] = from_bits(load_packet(rows + memory->rows, 0, false)) +
                     from_bits(splat_int(columns[memory->pitch]));
    points.whole[2] = splat_int(0);
    points.part[2] = splat(0);
    return points;
}

ZG_INLINE void sample_square(zg_packet packet, const zg_cast *cast, int plane,
                             const zg_cursor *cursor, int stored, const vm lanes[2]) {
    const zg_slot *slot = cursor->slot;
    vf voxel[3], weight[3], bias = splat(slot->bias);
    split_position(cursor->part, voxel, weight);
    if (cast->nearest) {
        nearest_voxel(cursor->part, voxel);
        weight[0] = weight[1] = splat(0);
    }
    int beyond = !cast->nearest, pitch = 0;
    vi x = to_int(voxel[0]) + cursor->whole[0], y = to_int(voxel[1]) + cursor->whole[1];
    vi columns = at_most(x, slot->size[0] - 1 - beyond),
       rows = at_most(y, slot->size[1] - 1 - beyond);
    ZG_CHECK(!any_lane(without(lanes[0], same(x, columns)) | without(lanes[1], same(y, rows))));
    size_t row_bytes = (size_t)slot->size[0] << stored;
    int *out = plane_words(packet, plane, &pitch);
    for (unsigned left = mask_bits(lanes[1]); left; left &= left - 1) {
        int row = __builtin_ctz(left), *words = out + (ptrdiff_t)row * pitch;
        const uint8_t *line = slot_voxels(slot) + rows[row] * row_bytes;
        vf corners[8], weights[3] = {weight[0], splat(weight[1][row]), weight[2]};
        ZG_UNROLLED (below, 2) {
            __builtin_prefetch(line + (columns[0] << stored) + FETCH_AHEAD_BYTES);
            gather_pair(line, 0, stored, columns, true, &corners[below + below],
                        &corners[below + below + 1]);
            line += beyond * row_bytes;
        }
        vi value = to_bits(mix_corners(stored, corners, weights, 2) + bias);
        store_packet(words, 0, false, choose_int(lanes[0], value, load_packet(words, 0, false)));
    }
}

ZG_INLINE void draw_square(zg_packet packet, const zg_cast *cast, int plane,
                           const zg_cursor *cursor, const vm lanes[2]) {
    int stored = cursor->slot->stored;
    if (stored == ZG_STORED_U8)
        sample_square(packet, cast, plane, cursor, ZG_STORED_U8, lanes);
    else if (stored == ZG_STORED_U16)
        sample_square(packet, cast, plane, cursor, ZG_STORED_U16, lanes);
    else if (stored == ZG_STORED_F32)
        sample_square(packet, cast, plane, cursor, ZG_STORED_F32, lanes);
    else
        for (unsigned left = mask_bits(lanes[1]); left; left &= left - 1)
            update_plane(
                (zg_packet){packet.memory, packet.column, packet.row + __builtin_ctz(left), false},
                plane, lanes[0], uniform_value(cursor->slot));
}

/* Draws `rows` rows of the packet's columns, at most as many as there are lanes. */
ZG_INLINE void cast_upright(zg_packet packet, const zg_cast *cast, int rows) {
    const zg_tap *tap = ZG_TAPS_AT(packet, cast->taps_at);
    zg_points points = upright_points(packet, tap);
    vm inside[2] = {packet_lanes(packet), lt(lane_column(false), splat((float)rows))}, lanes[2];
    vi entries[2];
    ZG_UNROLLED (axis, 2) {
        vm listed = inside[axis] &= is_covered(&points, tap, axis);
        vf entry = entry_along(
            tap, axis, entry_coordinate(tap, axis, points.whole[axis], points.part[axis]), &listed);
        entries[axis] = to_int(choose(listed, entry, splat(ZG_NO_ENTRY)));
    }
    while (any_lane(inside[1])) {
        int down = take_entry(entries[1], &inside[1], &lanes[1]);
        for (vm pending = inside[0]; any_lane(pending);) {
            int right = take_entry(entries[0], &pending, &lanes[0]);
            int entry = down < 0 || right < 0 ? ZG_NO_ENTRY : down * tap->entries[0] + right;
            for (int channel = 0; channel < tap->channel_count; channel++) {
                zg_cursor cursor;
                if (aim_at_points(packet, cast, tap, channel, entry, &points, &cursor))
                    draw_square(packet, cast, cast->plane + channel, &cursor, lanes);
            }
        }
    }
}

#endif

/* Slices: one sample for each pixel, from tiles or from bricks. */
#ifndef ZG_KERNEL_SLICE_H
#define ZG_KERNEL_SLICE_H

#include "kernel/ids.h"
#include "kernel/ray.h"

typedef struct {
    vi whole[3];
    vf part[3];
} zg_points;

ZG_INLINE vm is_covered(const zg_points *points, ZG_PLAN const zg_tap *tap, int axis) {
    vf tie = splat(0x1p-21f); /* as for the nearest voxel */
    return le(distance_to(&tap->cover[0][axis], points->whole[axis], points->part[axis]), tie) &
           lt(tie, distance_to(&tap->cover[1][axis], points->whole[axis], points->part[axis]));
}

/* Takes the lanes that share an entry out of `pending`, and returns that entry. */
ZG_INLINE int take_entry(vi entries, vm *pending, vm *lanes) {
    int entry = lane_of(entries, first_lane(*pending));
    *lanes = *pending & same(entries, splat_int(entry));
    *pending = without(*pending, *lanes);
    return entry;
}

/* False if the brick is missing. */
ZG_INLINE bool aim_at_points(zg_packet packet, ZG_PLAN const zg_cast *cast,
                             ZG_PLAN const zg_tap *tap, int channel, int entry,
                             const zg_points *points, zg_cursor *cursor) {
    int number = slot_number(packet, tap, channel, entry);
    if (number == ZG_NO_SLOT) {
        if (!cast->skip_missing)
            raise_flag(packet.memory->waiting);
        return false;
    }
    vf still[3] = {splat(0), splat(0), splat(0)};
    aim_cursor(cursor, tap, slot_at(packet, number), points->whole, points->part, still);
    return true;
}

ZG_INLINE void write_slice(zg_packet packet, ZG_PLAN const zg_cast *cast, const zg_cursor *cursor,
                           int channel, vm lanes, int axes, bool labels) {
    if (!labels) {
        update_plane(packet, cast->plane + channel, lanes,
                     sample_value(cursor, cursor->part, cast->nearest, axes, lanes));
        return;
    }
    vf voxel[3];
    nearest_voxel(cursor->part, voxel);
    zg_ids ids = sign_extended(sample_ids(cursor, voxel, axes, lanes), cast->id_sign_bit);
    vm shown = shown_ids(packet, cast, ids, lanes);
    update_plane(packet, cast->plane + ZG_ID_LOW, shown, from_bits(ids.low));
    update_plane(packet, cast->plane + ZG_ID_HIGH, shown, from_bits(ids.high));
}

/* Draws those of `lanes` that the tap covers, and returns them. */
ZG_INLINE vm slice_tap(zg_packet packet, ZG_PLAN const zg_cast *cast, ZG_PLAN const zg_tap *tap,
                       vm lanes, int axes, bool labels) {
    zg_points points;
    vf entry[3];
    points.whole[2] = splat_int(0);
    points.part[2] = entry[2] = splat(0);
    ZG_UNROLLED (axis, axes)
        read_lattice(packet, tap->lattice + axis, &points.whole[axis], &points.part[axis]);
    ZG_UNROLLED (axis, axes)
        lanes &= is_covered(&points, tap, axis);
    vm listed = lanes;
    ZG_UNROLLED (axis, axes)
        entry[axis] = entry_along(
            tap, axis, entry_coordinate(tap, axis, points.whole[axis], points.part[axis]), &listed);
    vi entries = entry_index(tap, entry, listed);
    for (vm pending = lanes; any_lane(pending);) {
        vm alike;
        int index = take_entry(entries, &pending, &alike);
        for (int channel = 0; channel < tap->channel_count; channel++) {
            zg_cursor cursor;
            if (aim_at_points(packet, cast, tap, channel, index, &points, &cursor))
                write_slice(packet, cast, &cursor, channel, alike, axes, labels);
        }
    }
    return lanes;
}

ZG_INLINE void cast_slice(zg_packet packet, ZG_PLAN const zg_cast *cast, bool labels) {
    vm lanes = packet_lanes(packet);
    for (int i = 0; i < cast->cut_count; i++)
        lanes &= le(beyond_cut(packet, cast->cuts + i), splat(0));
    for (int t = 0; t < ZG_TAPS(cast) && any_lane(lanes); t++) {
        ZG_PLAN const zg_tap *tap = ZG_TAPS_AT(packet, cast->taps_at) + t;
        lanes = without(lanes, cast->flat ? slice_tap(packet, cast, tap, lanes, 2, labels)
                                          : slice_tap(packet, cast, tap, lanes, 3, labels));
    }
}

#endif

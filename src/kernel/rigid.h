/* Parallel rays keep their places in a packet, so integer arithmetic on its first lane says where
 * all of them are. On a CPU that runs beside the vector work, and settles branches and addresses
 * early. */
#ifndef ZG_KERNEL_RIGID_H
#define ZG_KERNEL_RIGID_H

#include "kernel/sample.h"

enum { FIXED_ONE = 1 << 16, FIXED_BLOCK_SHIFT = 16 + ZG_BLOCK_SHIFT };

/* `start` is the segment's first sample. */
ZG_INLINE void set_track(zg_cursor *cursor, const zg_tap *tap, vf start, bool at_end) {
    zg_track *track = &cursor->track;
    track->known = tap->axis != ZG_NO_AXIS && is_own_level(cursor->slot, tap);
    track->at_end = at_end;
    track->axis = tap->axis;
    track->straight = tap->straight;
    track->has_bounds = track->known && !at_end && cursor->slot->bounds_at != 0;
    ZG_EACH_AXIS (axis) {
        float step = cursor->step[axis][0];
        float first = fmaf(start[0], step, cursor->part[axis][0]) + (float)cursor->whole[axis][0];
        int across = (int)(tap->by_column[axis] * ((ZG_SQUARE_WIDTH - 1) * FIXED_ONE));
        int down = (int)(tap->by_row[axis] * (FIXED_ONE * (ZG_SQUARE_HEIGHT - 1)));
        track->low[axis] =
            (int)(first * FIXED_ONE) + (across < 0 ? across : 0) + (down < 0 ? down : 0);
        track->width[axis] = __builtin_abs(across) + __builtin_abs(down);
        track->step[axis] = (int)(step * FIXED_ONE);
        track->has_bounds &= track->width[axis] <= 1 << FIXED_BLOCK_SHIFT;
    }
}

ZG_INLINE int held(int value, int last) {
    value = value < 0 ? 0 : value;
    return value < last ? value : last;
}

/* As run_bounds, over the two by two blocks that hold the whole packet in the middle of a run. A
 * block at the slot's edge serves for a middle beyond it. */
ZG_INLINE void packet_bounds(const zg_cursor *cursor, int taken, int count, vf *low, vf *high) {
    const zg_slot *slot = cursor->slot;
    const zg_track *track = &cursor->track;
    const uint16_t *codes = (const uint16_t *)((const uint8_t *)slot + slot->bounds_at);
    ptrdiff_t stride = 2, next[3];
    ZG_EACH_AXIS (axis) {
        int at = track->low[axis] + (track->step[axis] * (2 * taken + count - 1) >> 1);
        int first = held(at >> FIXED_BLOCK_SHIFT, slot->blocks[axis] - 1);
        next[axis] =
            (held((at + track->width[axis]) >> FIXED_BLOCK_SHIFT, slot->blocks[axis] - 1) - first) *
            stride;
        codes += first * stride;
        stride *= slot->blocks[axis];
    }
    ptrdiff_t along = track->axis == 0 ? next[1] : next[0],
              across = track->axis == 2 ? next[1] : next[2];
    int least_code = codes[0], greatest_code = codes[1];
    ZG_UNROLLED (i, 3) {
        const uint16_t *other = codes + (i == 1 ? 0 : along) + (i == 0 ? 0 : across);
        least_code = other[0] < least_code ? other[0] : least_code;
        greatest_code = other[1] > greatest_code ? other[1] : greatest_code;
    }
    *low = decode_bound(slot, splat_int(least_code));
    *high = decode_bound(slot, splat_int(greatest_code));
}

#endif

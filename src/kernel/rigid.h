/* Parallel rays keep their places in a packet, so integer arithmetic on one corner says where all
 * of them are. On a CPU that runs beside the vector work, and settles branches and addresses early.
 */
#ifndef ZG_KERNEL_RIGID_H
#define ZG_KERNEL_RIGID_H

#include "kernel/sheet.h"

enum { FIXED_BLOCK_SHIFT = ZG_FIXED_BITS + ZG_BLOCK_SHIFT, WIDEST_TRACK = 100 };

/* Moves the track's `low` from the first lane to the corner. `whole` is each lane's voxel. */
ZG_INLINE void measure_track(zg_track *track, const zg_tap *tap, const vi whole[3], vf skew,
                             int run) {
    enum { FLOAT_ERROR = 128, TWO_BLOCKS = 2 << FIXED_BLOCK_SHIFT };
    track->close = track->shares_bounds = true;
    ZG_EACH_AXIS (axis) {
        vf apart = to_float(whole[axis] - whole[axis][0]) - skew * tap->lattice[axis].step;
        track->close &= !any_lane(lt(splat(WIDEST_TRACK), vabs(apart)));
        vf spread = to_float(track->spread[axis]);
        int spare = axis == tap->axis ? 0 : FLOAT_ERROR, back = track->close * (int)least(spread);
        track->low[axis] += back - spare;
        track->spread[axis] -= back - spare;
        track->width[axis] = track->close * (int)-least(-spread) - back + 2 * spare;
        track->shares_bounds &=
            track->close &&
            track->width[axis] + (run - 1) * __builtin_abs(tap->sheet_step[axis]) <= TWO_BLOCKS;
    }
}

ZG_INLINE int held(int value, int last) {
    value = value < 0 ? 0 : value;
    return value < last ? value : last;
}

/* As run_bounds, for the whole packet: over the fewest blocks that cover its cells, which are one
 * deep and at most two by two. */
ZG_INLINE void packet_bounds(const zg_cursor *cursor, int sheet, int count, vf *low, vf *high) {
    enum { REACH = ZG_BLOCK_REACH * ZG_FIXED_ONE };
    const zg_slot *slot = cursor->slot;
    const uint16_t *codes = (const uint16_t *)((const uint8_t *)slot + slot->bounds_at);
    ptrdiff_t stride = 2, next[3];
    ZG_EACH_AXIS (axis) {
        int step = cursor->tap->sheet_step[axis], travel = (count - 1) * step;
        int from = cursor->low[axis] + (travel < 0 ? travel : 0) + sheet * step;
        int to = from + (cursor->track->width[axis] + __builtin_abs(travel));
        int first = held((from + REACH) >> FIXED_BLOCK_SHIFT, slot->blocks[axis] - 1);
        int beyond = ((to - REACH) >> FIXED_BLOCK_SHIFT > first) & (first < slot->blocks[axis] - 1);
        next[axis] = -beyond & stride;
        codes += first * stride;
        stride *= slot->blocks[axis];
    }
    ptrdiff_t along = cursor->tap->axis == 0 ? next[1] : next[0],
              across = cursor->tap->axis == 2 ? next[1] : next[2];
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

/* Which way a channel's values rise, as the camera sees it. */
#ifndef ZG_KERNEL_GRADIENT_H
#define ZG_KERNEL_GRADIENT_H

#include "kernel/values.h"

/* Central differences, one voxel to each side. */
ZG_FUNCTION void tap_gradient(const zg_cursor *cursor, vf k, vm lanes, vf gradient[3]) {
    vf position[3], sides[6];
    cursor_position(cursor, k, position);
    for (int side = 0; side < 6; side++) {
        zg_cursor moved = *cursor;
        ZG_EACH_AXIS (axis)
            moved.whole[axis] += axis == side / 2 ? side % 2 * 2 - 1 : 0;
        sides[side] = sample_value(&moved, position, false, 3, lanes);
    }
    ZG_EACH_AXIS (axis)
        gradient[axis] = sides[axis + axis + 1] - sides[axis + axis];
}

ZG_INLINE void turn_to_view(ZG_GLOBAL const zg_tap *tap, const vf gradient[3], vf normal[3]) {
    ZG_EACH_AXIS (axis)
        normal[axis] =
            vdot(gradient, tap->to_view[axis][0], tap->to_view[axis][1], tap->to_view[axis][2]);
}

/* In (right, down, forward). */
ZG_INLINE void channel_gradient(const zg_walk *walk, int channel, vf k, vm lanes, vf normal[3],
                                bool simple) {
    bool first = true;
    normal[0] = normal[1] = normal[2] = splat(0);
    ZG_EACH_TAP (t, walk, channel, simple) {
        zg_cursor cursor = cursor_of(walk, t, channel, simple);
        vf gradient[3], turned[3];
        tap_gradient(&cursor, k, lanes, gradient);
        turn_to_view(walk->taps + t, gradient, turned);
        ZG_EACH_AXIS (axis)
            normal[axis] = first ? turned[axis]
                                 : vlerp(normal[axis], turned[axis], tap_weight(walk->taps + t, k));
        first = false;
    }
}

#endif

/* Which way a channel's values rise, as the camera sees it. */
#ifndef ZG_KERNEL_GRADIENT_H
#define ZG_KERNEL_GRADIENT_H

#include "kernel/values.h"

ZG_INLINE void turn_to_view(ZG_PLAN const zg_tap *tap, const vf gradient[3], vf normal[3]) {
    ZG_EACH_AXIS (axis)
        normal[axis] =
            vdot(gradient, tap->to_view[axis][0], tap->to_view[axis][1], tap->to_view[axis][2]);
}

/* From a tap's values one voxel to each side of sample k, in (right, down, forward). */
ZG_INLINE void blend_gradient(ZG_PLAN const zg_tap *tap, const vf sides[6], vf k, bool first,
                              vf normal[3]) {
    vf gradient[3], turned[3];
    ZG_EACH_AXIS (axis)
        gradient[axis] = sides[axis + axis + 1] - sides[axis + axis];
    turn_to_view(tap, gradient, turned);
    ZG_EACH_AXIS (axis)
        normal[axis] = first ? turned[axis] : vlerp(normal[axis], turned[axis], tap_weight(tap, k));
}

ZG_FUNCTION void channel_gradient(const zg_walk *walk, int channel, vf k, vm lanes, vf normal[3],
                                  bool simple) {
    bool first = true;
    ZG_EACH_TAP (t, walk, channel, simple) {
        zg_cursor cursor = cursor_of(walk, t, channel, simple);
        vf position[3], sides[6];
        cursor_position(&cursor, k, position);
        for (int side = 0; side < 6; side++) {
            zg_cursor moved = cursor;
            ZG_EACH_AXIS (axis)
                moved.whole[axis] += axis == side / 2 ? side % 2 * 2 - 1 : 0;
            sides[side] = sample_value(&moved, position, false, 3, lanes);
        }
        blend_gradient(walk->taps + t, sides, k, first, normal);
        first = false;
    }
}

/* The same at each sample of a run. */
ZG_FUNCTION void run_gradients(const zg_walk *walk, int channel, const zg_run *run,
                               const zg_samples *samples, vf normals[][3], bool simple) {
    bool first = true;
    ZG_EACH_TAP (t, walk, channel, simple) {
        vf sides[6][ZG_RUN_ROOM];
        for (int side = 0; side < 6; side++) {
            zg_passage moved = passage_of(walk, t, channel, simple);
            ZG_EACH_AXIS (axis)
                moved.corner[axis] -= axis == side / 2 ? side % 2 * 2 - 1 : 0;
            moved.nearest = false;
            sample_tap(walk, t, moved, run, 1, sides[side]);
        }
        ZG_EACH_SAMPLE (i) {
            vf around[6];
            ZG_UNROLLED (side, 6)
                around[side] = sides[side][i];
            blend_gradient(walk->taps + t, around, sample_place(run, samples, i), first,
                           normals[i]);
        }
        first = false;
    }
}

#endif

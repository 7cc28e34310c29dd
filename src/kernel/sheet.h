/* Parallel rays take their samples on sheets: evenly spaced planes across the axis that they move
 * along fastest. Positions there are in fixed point, so they cost only additions, and all the rays
 * of a packet are between the same two planes of voxels. */
#ifndef ZG_KERNEL_SHEET_H
#define ZG_KERNEL_SHEET_H

#include "kernel/sample.h"

/* Weights have 15 bits, so that the CPU can mix a pair of 16-bit voxels in one instruction and get
 * the bits of a fused multiply-add. */
#define ZG_FIXED_ONE (1 << ZG_FIXED_BITS)
#define ZG_WEIGHT_BITS 15
#define ZG_WEIGHT_UNIT (ZG_FIXED_ONE >> ZG_WEIGHT_BITS)

/* Parallel rays in fixed point: each lane meets the packet's sheet 0 at low + spread. */
typedef struct {
    vi spread[3];
    int low[3];
    int width[3]; /* no spread is greater */
    int window;   /* the shape that holds them (window.h) */
    bool close;   /* else the spreads have wrapped around, and `width` means nothing */
    bool shares_bounds;
} zg_track;

/* A tap's rays in one slot, perhaps moved aside by whole voxels. */
typedef struct {
    ZG_GLOBAL const zg_tap *tap;
    ZG_GLOBAL const zg_slot *slot;
    const zg_track *track;
    int corner[3]; /* the voxel that they take for the slot's first */
    bool nearest;
} zg_passage;

ZG_INLINE bool is_on_sheets(zg_passage passage) {
    return ZG_MAY(ZG_WITH_SHEETS) &&
           (!ZG_MAY(ZG_WITH_LOOSE_SAMPLES) ||
            (passage.tap->axis != ZG_NO_AXIS && is_own_level(passage.slot, passage.tap)));
}

/* Where the track's `low` is in the slot, on a sheet. */
ZG_INLINE int low_on_sheet(zg_passage passage, int axis, int sheet) {
    return WRAPPED(WRAPPED(passage.track->low[axis], passage.corner[axis], -ZG_FIXED_ONE), sheet,
                   passage.tap->sheet_step[axis]);
}

ZG_INLINE vf fixed_weight(vi position) {
    return from_bits((position & (ZG_FIXED_ONE - ZG_WEIGHT_UNIT)) | to_bits(splat(1))) - 1.0f;
}

/* Where each lane meets the packet's sheet 0, which is the world's `first_sheet`. A lane's own
 * sample 0 is on sheet `skew`. */
ZG_INLINE vi place_on_sheet(ZG_GLOBAL const zg_tap *tap, int axis, vi whole, vf part, vf skew,
                            int first_sheet) {
    int step = tap->sheet_step[axis], rounding = ZG_WEIGHT_UNIT / 2;
    if (axis == tap->axis)
        return splat_int(WRAPPED(WRAPPED(tap->sheet_start, 1, rounding), first_sheet, step));
    vi own = WRAPPED(to_int(part * (float)ZG_FIXED_ONE) + rounding, whole, ZG_FIXED_ONE);
    return WRAPPED(own, to_int(skew), -step);
}

/* The rows of a sheet run along one axis, and follow each other across another. */
ZG_INLINE int along_of(int axis) {
    return axis == 0;
}
ZG_INLINE int across_of(int axis) {
    return axis == 2 ? 1 : 2;
}

/* As mix_corners, but in the order of a CPU's windows: along rows, across them, and between planes.
 */
ZG_INLINE vf mix_on_sheet(int stored, int axis, vf corners[8], const vf weight[3]) {
    if (axis == 2)
        return mix_corners(stored, corners, weight, 3);
    vf turned[8], weights[3] = {weight[along_of(axis)], weight[2], weight[axis]};
    ZG_UNROLLED (i, 8)
        turned[i] = axis == 1 ? corners[(i & 1) | (i & 2) << 1 | (i & 4) >> 1]
                              : corners[(i & 3) << 1 | i >> 2];
    return mix_corners(stored, turned, weights, 3);
}

ZG_INLINE vf gather_on_sheet(zg_passage passage, int stored, int sheet, vm lanes) {
    ZG_GLOBAL const zg_slot *slot = passage.slot;
    vi voxel[3];
    vf weight[3], corners[8];
    ZG_EACH_AXIS (axis) {
        vi position = passage.track->spread[axis] + low_on_sheet(passage, axis, sheet);
        voxel[axis] = position >> ZG_FIXED_BITS;
        weight[axis] = fixed_weight(position);
    }
    gather_corners(slot, stored, index_in_slot(slot, voxel, 3, 1, lanes), 3, corners);
    return mix_on_sheet(stored, passage.tap->axis, corners, weight) + slot->bias;
}

#endif

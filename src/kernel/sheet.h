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
    if (ZG_LANES == 1 || axis == 2)
        return mix_corners(stored, corners, weight, 3);
    vf turned[8], weights[3] = {weight[along_of(axis)], weight[2], weight[axis]};
    ZG_UNROLLED (i, 8)
        turned[i] = axis == 1 ? corners[(i & 1) | (i & 2) << 1 | (i & 4) >> 1]
                              : corners[(i & 3) << 1 | i >> 2];
    return mix_corners(stored, turned, weights, 3);
}

ZG_INLINE vf gather_on_sheet(const zg_cursor *cursor, int stored, int sheet, vm lanes) {
    ZG_GLOBAL const zg_slot *slot = cursor->slot;
    vi voxel[3];
    vf weight[3], corners[8];
    ZG_EACH_AXIS (axis) {
        vi position = cursor->track->spread[axis] +
                      WRAPPED(cursor->low[axis], sheet, cursor->tap->sheet_step[axis]);
        voxel[axis] = position >> ZG_FIXED_BITS;
        weight[axis] = fixed_weight(position);
    }
    gather_corners(slot, stored, index_in_slot(slot, voxel, 3, 1, lanes), 3, corners);
    return mix_on_sheet(stored, cursor->tap->axis, corners, weight) + slot->bias;
}

#endif

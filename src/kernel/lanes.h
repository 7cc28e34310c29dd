/* The lanes layer: a wide float (vf), a wide int (vi) and a mask (vm), with one ray or pixel in
 * each lane. Arithmetic uses C's operators, and everything else the functions that each target
 * defines. Other files ask only what a target offers, to choose how values are fetched. */
#ifndef ZG_KERNEL_LANES_H
#define ZG_KERNEL_LANES_H

#include "kernel/program.h"

#ifdef __OPENCL_C_VERSION__
#include "kernel/lanes_opencl.h"
#else
#include "kernel/lanes_cpu.h"
#endif

#define ZG_SPAN_ROOM (ZG_SPAN_RUNS * ZG_RUN_ROOM)

#define ZG_EACH_AXIS(axis) ZG_UNROLLED (axis, 3)
#define ZG_EACH_SAMPLE(i) ZG_UNROLLED (i, ZG_RUN_ROOM)

ZG_INLINE vf vclamp(vf x, vf low, vf high) {
    return vmin(vmax(x, low), high);
}

/* NaN becomes 0. */
ZG_INLINE vf vsaturate(vf x) {
    return vclamp(x, splat(0), splat(1));
}

/* Never leaves the range from a to b while 0 <= w < 1, which makes skipping by bounds exact. */
ZG_INLINE vf vlerp(vf a, vf b, vf w) {
    return vfma(w, b - a, a);
}

ZG_INLINE vf vceil(vf x) {
    return -vfloor(-x);
}

ZG_INLINE vf vabs(vf x) {
    return from_bits(to_bits(x) & 0x7fffffff);
}

ZG_INLINE vm is_number(vf x) {
    return le(x, x);
}

ZG_INLINE vm all_lanes(void) {
    return is_number(splat(0));
}

#endif

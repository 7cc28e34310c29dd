/* A channel's samples along a segment, taken in short runs that one block's bounds can rule out.
 * Where two levels draw a channel, their values are blended here. */
#ifndef ZG_KERNEL_RUN_H
#define ZG_KERNEL_RUN_H

#include "kernel/maths.h"
#include "kernel/sample.h"
#include "kernel/walk.h"

typedef struct {
    vm lanes;
    vf first, last; /* sample numbers */
    int count;      /* of samples; a lane with fewer repeats its last */
} zg_run;

ZG_INLINE int run_length(ZG_GLOBAL const zg_cast *cast) {
    return cast->run < ZG_RUN_ROOM ? cast->run : ZG_RUN_ROOM;
}

/* A run that stands before the segment's first. */
ZG_INLINE zg_run before_runs(const zg_walk *walk) {
    zg_run run = {walk->lanes, walk->first, walk->first - 1.0f, run_length(walk->cast)};
    run.first -= (float)run.count;
    return run;
}

ZG_INLINE bool next_run(const zg_walk *walk, zg_run *run) {
    run->first += (float)run->count;
    run->last = vmin(run->first + (float)run->count, walk->stop) - 1.0f;
    run->lanes &= lt(run->first, walk->stop);
    return any_lane(run->lanes);
}

/* Bounds on a channel in the whole segment. False if the channel is not drawn here. */
ZG_INLINE bool segment_bounds(const zg_walk *walk, const zg_tap_states *states, int channel,
                              vf *low, vf *high, bool simple) {
    bool drawn = false;
    *low = splat(INFINITY);
    *high = splat(-INFINITY);
    for (int t = 0; t < ZG_WALK_TAPS(walk, simple); t++) {
        zg_cursor cursor;
        if (!tap_cursor(walk, states, t, channel, &cursor, simple))
            continue;
        drawn = true;
        *low = vmin(splat(cursor.slot->low + cursor.slot->bias), *low);
        *high = vmax(splat(cursor.slot->high + cursor.slot->bias), *high);
    }
    return drawn;
}

/* Bounds on a channel in one run; empty if the channel is not drawn here. */
ZG_INLINE void channel_bounds(const zg_walk *walk, const zg_tap_states *states, const zg_run *run,
                              int channel, vf *low, vf *high, bool simple) {
    *low = splat(INFINITY);
    *high = splat(-INFINITY);
    for (int t = 0; t < ZG_WALK_TAPS(walk, simple); t++) {
        zg_cursor cursor;
        if (!tap_cursor(walk, states, t, channel, &cursor, simple))
            continue;
        const zg_ray *ray = &states->rays[t];
        vf middle =
            (vclamp(run->first, ray->near, ray->far) + vclamp(run->last, ray->near, ray->far)) *
            0.5f;
        vf tap_low, tap_high;
        run_bounds(&cursor, middle, &tap_low, &tap_high);
        *low = simple ? tap_low : vmin(tap_low, *low);
        *high = simple ? tap_high : vmax(tap_high, *high);
    }
}

typedef struct {
    int count;
    vf near, far; /* the channel's chord */
    vf values[ZG_RUN_ROOM];
} zg_samples;

/* Where sample i of a run is taken. */
ZG_INLINE vf sample_place(const zg_run *run, const zg_samples *samples, int i) {
    return vclamp(vmin(run->first + (float)i, run->last), samples->near, samples->far);
}

/* The share of a step that sample i stands for; 0 if the lane has no such sample. */
ZG_INLINE vf sample_share(const zg_run *run, const zg_samples *samples, int i) {
    vf k = run->first + (float)i;
    vf share = vmin(k + 0.5f, samples->far) - vmax(k - 0.5f, samples->near);
    return choose(run->lanes & le(k, run->last), share, splat(0));
}

ZG_INLINE vf tap_weight(ZG_GLOBAL const zg_tap *tap, vf k) {
    return vsaturate(vfma(k, splat(tap->weight_step), splat(tap->weight)));
}

/* `stored` is a constant for the common types, and ZG_STORED_UNIFORM for any. */
ZG_INLINE void sample_tap(const zg_cursor *cursor, const zg_run *run, int stored, bool nearest,
                          const zg_samples *samples, vf *values) {
    ZG_EACH_SAMPLE(i, samples->count) {
        vf position[3];
        cursor_position(cursor, sample_place(run, samples, i), position);
        values[i] = stored == ZG_STORED_UNIFORM
                        ? sample_value(cursor, position, nearest, 3, run->lanes)
                        : sample_linear(cursor, stored, position, 3, run->lanes);
    }
}

ZG_FUNCTION void sample_any_tap(const zg_cursor *cursor, const zg_run *run, bool nearest,
                                const zg_samples *samples, vf *values) {
    nearest = nearest && ZG_MAY(ZG_WITH_NEAREST);
    if (!nearest && is_stored_as(cursor->slot, ZG_STORED_U16))
        sample_tap(cursor, run, ZG_STORED_U16, false, samples, values);
    else if (!nearest && is_stored_as(cursor->slot, ZG_STORED_U8))
        sample_tap(cursor, run, ZG_STORED_U8, false, samples, values);
    else
        sample_tap(cursor, run, ZG_STORED_UNIFORM, nearest, samples, values);
}

/* Samples a channel that is drawn in this segment. */
ZG_INLINE void sample_run(const zg_walk *walk, const zg_tap_states *states, const zg_run *run,
                          int channel, zg_samples *samples, bool simple) {
    samples->count = run->count;
    while (samples->count > 1 &&
           !any_lane(run->lanes & le(run->first + (float)(samples->count - 1), run->last)))
        samples->count--;
    bool first = true;
    for (int t = 0; t < ZG_WALK_TAPS(walk, simple); t++) {
        zg_cursor cursor;
        if (!tap_cursor(walk, states, t, channel, &cursor, simple))
            continue;
        samples->near = states->rays[t].near;
        samples->far = states->rays[t].far;
        if (first) {
            sample_any_tap(&cursor, run, walk->cast->nearest, samples, samples->values);
            first = false;
            continue;
        }
        vf coarse[ZG_RUN_ROOM];
        sample_any_tap(&cursor, run, walk->cast->nearest, samples, coarse);
        ZG_EACH_SAMPLE(i, samples->count)
        samples->values[i] = vlerp(samples->values[i], coarse[i],
                                   tap_weight(walk->taps + t, sample_place(run, samples, i)));
    }
}

/* One sample, anywhere within the bricks' reach of the segment. */
ZG_INLINE vf sample_one(const zg_walk *walk, const zg_tap_states *states, int channel, vf k,
                        vm lanes, zg_samples *samples, bool simple) {
    zg_run run = {lanes, k, k, 1};
    sample_run(walk, states, &run, channel, samples, simple);
    return samples->values[0];
}

/* Central differences, one voxel to each side. */
ZG_FUNCTION void tap_gradient(const zg_cursor *cursor, vf k, vm lanes, vf gradient[3]) {
    vf position[3];
    cursor_position(cursor, k, position);
    for (int axis = 0; axis < 3; axis++) {
        vf sides[2];
        for (int side = 0; side < 2; side++) {
            zg_cursor moved = *cursor;
            ZG_UNROLL for (int a = 0; a < 3; a++) moved.whole[a] += a == axis ? 2 * side - 1 : 0;
            sides[side] = sample_value(&moved, position, false, 3, lanes);
        }
        gradient[axis] = sides[1] - sides[0];
    }
}

ZG_INLINE void turn_to_view(ZG_GLOBAL const zg_tap *tap, const vf gradient[3], vf normal[3]) {
    ZG_UNROLL for (int axis = 0; axis < 3; axis++) normal[axis] =
        vdot(gradient, tap->to_view[axis][0], tap->to_view[axis][1], tap->to_view[axis][2]);
}

/* A channel's gradient in (right, down, forward). */
ZG_INLINE void channel_gradient(const zg_walk *walk, const zg_tap_states *states, int channel, vf k,
                                vm lanes, vf normal[3], bool simple) {
    bool first = true;
    normal[0] = normal[1] = normal[2] = splat(0);
    for (int t = 0; t < ZG_WALK_TAPS(walk, simple); t++) {
        zg_cursor cursor;
        if (!tap_cursor(walk, states, t, channel, &cursor, simple))
            continue;
        vf gradient[3], turned[3];
        tap_gradient(&cursor, k, lanes, gradient);
        turn_to_view(walk->taps + t, gradient, turned);
        ZG_UNROLL for (int axis = 0; axis < 3; axis++) normal[axis] =
            first ? turned[axis] : vlerp(normal[axis], turned[axis], tap_weight(walk->taps + t, k));
        first = false;
    }
}

#endif

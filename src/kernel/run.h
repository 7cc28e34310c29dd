/* A channel's samples along a segment, taken in short runs that one block's bounds can rule out.
 * Where two levels draw a channel, their values are blended here. */
#ifndef ZG_KERNEL_RUN_H
#define ZG_KERNEL_RUN_H

#include "kernel/maths.h"
#include "kernel/sample.h"
#include "kernel/walk.h"

/* The rays keep in step, so that their samples lie close together. */
typedef struct {
    vm going;       /* the lanes that this run and later ones are for */
    vm lanes;       /* those that have samples in this one */
    vf start;       /* the number of its first sample */
    vf first, last; /* each lane's own part of it */
    int count;
    int sheet; /* of its first sample */
    bool lone; /* one sample, outside any march */
} zg_run;

/* A run that stands before the segment's first. */
ZG_INLINE zg_run before_runs(const zg_walk *walk) {
    const zg_bundle *bundle = walk->bundle;
    int count = walk->cast->run;
    vf start = (bundle->lead - (float)count) - bundle->skew;
    zg_run run = {
        bundle->lanes, bundle->lanes, start, start, start, count, (int)bundle->lead - count, false};
    return run;
}

ZG_INLINE bool next_run(const zg_walk *walk, zg_run *run) {
    const zg_bundle *bundle = walk->bundle;
    run->sheet += run->count;
    run->start += (float)run->count;
    run->first = vmax(run->start, bundle->first);
    run->last = vmin(run->start + (float)run->count, bundle->stop) - 1.0f;
    run->going &= lt(run->start, bundle->stop);
    run->lanes = run->going & le(run->first, run->last);
    return any_lane(run->going);
}

ZG_INLINE void tap_bounds(const zg_cursor *cursor, const zg_ray *ray, const zg_run *run, vf *low,
                          vf *high) {
#if ZG_LANES > 1
    if (cursor->on_sheets && cursor->track->shares_bounds && !cursor->at_end &&
        cursor->slot->bounds_at != 0) {
        packet_bounds(cursor, run->sheet, run->count, low, high);
        return;
    }
#endif
    vf ends = vclamp(run->first, ray->near, ray->far) + vclamp(run->last, ray->near, ray->far);
    run_bounds(cursor, ends * 0.5f, low, high);
}

/* Bounds on a channel in one run; empty if the channel is not drawn here. */
ZG_INLINE void channel_bounds(const zg_walk *walk, const zg_run *run, int channel, vf *low,
                              vf *high, bool simple) {
    *low = splat(INFINITY);
    *high = splat(-INFINITY);
    for (int t = 0; t < ZG_WALK_TAPS(walk, simple); t++) {
        zg_cursor room;
        const zg_cursor *cursor = tap_cursor(walk, t, channel, &room, simple);
        if (!cursor)
            continue;
        vf tap_low, tap_high;
        tap_bounds(cursor, &walk->bundle->rays[t], run, &tap_low, &tap_high);
        *low = simple ? tap_low : vmin(tap_low, *low);
        *high = simple ? tap_high : vmax(tap_high, *high);
    }
}

/* A value means nothing in a lane that has no such sample. */
typedef struct {
    vf near, far; /* the channel's chord */
    vf values[ZG_RUN_ROOM];
} zg_samples;

ZG_INLINE vm has_sample(const zg_run *run, int i) {
    vf k = run->start + (float)i;
    vm begun = ZG_LANES == 1 ? run->lanes : run->lanes & le(run->first, k); /* a lone ray leads */
    return begun & le(k, run->last);
}

/* Where sample i of a run is taken. */
ZG_INLINE vf sample_place(const zg_run *run, const zg_samples *samples, int i) {
    return vclamp(run->start + (float)i, samples->near, samples->far);
}

/* The share of a step that sample i stands for; 0 if the lane has no such sample. */
ZG_INLINE vf sample_share(const zg_run *run, const zg_samples *samples, int i) {
    vf k = run->start + (float)i;
    vf share = vmin(k + 0.5f, samples->far) - vmax(k - 0.5f, samples->near);
    return choose(has_sample(run, i), share, splat(0));
}

ZG_INLINE vf tap_weight(ZG_GLOBAL const zg_tap *tap, vf k) {
    return vsaturate(vfma(k, splat(tap->weight_step), splat(tap->weight)));
}

/* Takes only the samples that some lane has. */
ZG_FUNCTION void gather_run(const zg_cursor *cursor, const zg_run *run, bool nearest,
                            const zg_samples *samples, vf *values) {
    ZG_SAMPLE_LOOP (i) {
        values[i] = splat(0);
        if (!any_lane(has_sample(run, i)))
            continue;
        vf position[3], k = vclamp(run->start + (float)i, run->first, run->last);
        cursor_position(cursor, vclamp(k, samples->near, samples->far), position);
        values[i] = sample_value(cursor, position, nearest, 3, run->lanes);
    }
}

/* With no branch between the samples, a GPU has all their loads under way at once. Those past the
 * run's end repeat its last. False if the slot is not stored that way. */
ZG_INLINE bool gather_at_once(const zg_cursor *cursor, const zg_run *run, int stored,
                              const zg_samples *samples, vf *values) {
    if (!is_stored_as(cursor->slot, stored))
        return false;
    vf last = vclamp(run->last, samples->near, samples->far);
    ZG_EACH_SAMPLE (i) {
        vf position[3];
        cursor_position(cursor, vclamp(run->start + (float)i, samples->near, last), position);
        values[i] = sample_linear(cursor, stored, position, 3, run->lanes);
    }
    return true;
}

ZG_INLINE bool gather_sheets_as(const zg_cursor *cursor, const zg_run *run, int stored,
                                const zg_samples *samples, vf *values) {
    if (!is_stored_as(cursor->slot, stored))
        return false;
    ZG_SAMPLE_LOOP (i) {
        vf k = run->start + (float)i;
        vm lanes = has_sample(run, i) & le(samples->near, k) & le(k, samples->far);
        values[i] = ZG_LOCKSTEP || any_lane(lanes)
                        ? gather_on_sheet(cursor, stored, run->sheet + i, lanes)
                        : splat(0);
    }
    return true;
}

ZG_FUNCTION void gather_sheets(const zg_cursor *cursor, const zg_run *run,
                               const zg_samples *samples, vf *values) {
    if (!gather_sheets_as(cursor, run, ZG_STORED_U16, samples, values) &&
        !gather_sheets_as(cursor, run, ZG_STORED_U8, samples, values) &&
        !gather_sheets_as(cursor, run, ZG_STORED_F32, samples, values))
        ZG_EACH_SAMPLE (i)
            values[i] = uniform_value(cursor->slot);
}

/* A sample that is moved onto its chord's end leaves its sheet. */
ZG_FUNCTION void gather_ends(const zg_cursor *cursor, const zg_run *run, const zg_samples *samples,
                             vf *values) {
    vm early = run->lanes & lt(run->first, samples->near);
    vm late = run->lanes & lt(samples->far, run->last);
    while (any_lane(early | late)) {
        vf position[3], k = choose(early, run->first, run->last);
        cursor_position(cursor, vclamp(k, samples->near, samples->far), position);
        vf value = sample_value(cursor, position, false, 3, early | late);
        ZG_EACH_SAMPLE (i)
            values[i] = choose((early | late) & same(to_int(k - run->start), splat_int(i)), value,
                               values[i]);
        late &= early;
        early = no_lanes();
    }
}

/* False if the run has to be gathered. */
ZG_INLINE bool sample_by_windows(const zg_walk *walk, const zg_cursor *cursor, int sheet, int count,
                                 vf *values, bool simple) {
#ifdef ZG_HAS_WINDOW
    zg_windows room;
    zg_window_sampler *sampler =
        simple ? walk->sampler : open_windows(cursor, walk->packet.memory->turned, &room);
    if (sampler)
        sampler(simple ? &walk->windows : &room, sheet, count, values);
    return sampler != NULL;
#else
    (void)walk, (void)cursor, (void)sheet, (void)count, (void)values, (void)simple;
    return false;
#endif
}

/* Functions get copies of the run, so that it can stay in registers. */
ZG_INLINE void sample_tap(const zg_walk *walk, const zg_cursor *cursor, const zg_run *run,
                          const zg_samples *samples, vf *values, bool simple) {
    if (cursor->on_sheets && !run->lone) {
        if (!sample_by_windows(walk, cursor, run->sheet, ZG_RUN_ROOM, values, simple)) {
            zg_run copy = *run;
            gather_sheets(cursor, &copy, samples, values);
        }
        if (cursor->at_end) {
            zg_run copy = *run;
            gather_ends(cursor, &copy, samples, values);
        }
        return;
    }
    if (ZG_LOCKSTEP && !run->lone && !(ZG_MAY(ZG_WITH_NEAREST) && walk->cast->nearest) &&
        (gather_at_once(cursor, run, ZG_STORED_U16, samples, values) ||
         gather_at_once(cursor, run, ZG_STORED_U8, samples, values) ||
         gather_at_once(cursor, run, ZG_STORED_F32, samples, values)))
        return;
    zg_run copy = *run;
    gather_run(cursor, &copy, walk->cast->nearest, samples, values);
}

/* Samples a channel that is drawn in this segment. */
ZG_INLINE void sample_run(const zg_walk *walk, const zg_run *run, int channel, zg_samples *samples,
                          bool simple) {
    bool first = true;
    samples->near = samples->far = splat(0);
    for (int t = 0; t < ZG_WALK_TAPS(walk, simple); t++) {
        zg_cursor room;
        const zg_cursor *cursor = tap_cursor(walk, t, channel, &room, simple);
        if (!cursor)
            continue;
        samples->near = walk->bundle->rays[t].near;
        samples->far = walk->bundle->rays[t].far;
        if (first) {
            sample_tap(walk, cursor, run, samples, samples->values, simple);
            first = false;
            continue;
        }
        vf coarse[ZG_RUN_ROOM];
        sample_tap(walk, cursor, run, samples, coarse, simple);
        ZG_EACH_SAMPLE (i)
            samples->values[i] = vlerp(samples->values[i], coarse[i],
                                       tap_weight(walk->taps + t, sample_place(run, samples, i)));
    }
}

#endif

/* A channel's values along a span. Where two levels draw a channel, they are blended here. */
#ifndef ZG_KERNEL_VALUES_H
#define ZG_KERNEL_VALUES_H

#include "kernel/skip.h"

/* A value means nothing in a lane that has no such sample. */
typedef struct {
    vf near, far; /* the channel's chord */
    vf values[ZG_SPAN_ROOM];
} zg_samples;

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

ZG_INLINE vf tap_weight(ZG_PLAN const zg_tap *tap, vf k) {
    return vsaturate(vfma(k, splat(tap->weight_step), splat(tap->weight)));
}

/* With no branch between the samples, a GPU has all their loads under way at once. Those past the
 * run's end repeat its last. False if the slot is not stored that way. */
ZG_INLINE bool gather_at_once(const zg_cursor *cursor, const zg_run *run, int stored,
                              const zg_ray *ray, vf *values) {
    if (!is_stored_as(cursor->slot, stored))
        return false;
    vf last = vclamp(run->last, ray->near, ray->far);
    ZG_EACH_SAMPLE (i) {
        vf position[3];
        cursor_position(cursor, vclamp(run->start + (float)i, ray->near, last), position);
        values[i] = sample_linear(cursor, stored, position, 3, run->lanes);
    }
    return true;
}

/* A CPU takes only the samples that some lane has. */
ZG_INLINE void gather_loose(const zg_cursor *cursor, const zg_run *run, bool nearest,
                            const zg_ray *ray, vf *values) {
    if (ZG_LOCKSTEP && !(ZG_MAY(ZG_WITH_NEAREST) && nearest) &&
        (gather_at_once(cursor, run, ZG_STORED_U16, ray, values) ||
         gather_at_once(cursor, run, ZG_STORED_U8, ray, values) ||
         gather_at_once(cursor, run, ZG_STORED_F32, ray, values)))
        return;
    ZG_SAMPLE_LOOP (i) {
        values[i] = splat(0);
        if (!any_lane(has_sample(run, i)))
            continue;
        vf position[3], k = vclamp(run->start + (float)i, run->first, run->last);
        cursor_position(cursor, vclamp(k, ray->near, ray->far), position);
        values[i] = sample_value(cursor, position, nearest, 3, run->lanes);
    }
}

ZG_INLINE bool gather_sheets_as(zg_passage passage, const zg_run *run, int stored,
                                const zg_ray *ray, vf *values) {
    if (!is_stored_as(passage.slot, stored))
        return false;
    ZG_SAMPLE_LOOP (i) {
        vf k = run->start + (float)i;
        vm lanes = has_sample(run, i) & le(ray->near, k) & le(k, ray->far);
        values[i] = ZG_LOCKSTEP || any_lane(lanes)
                        ? gather_on_sheet(passage, stored, run->sheet + i, lanes)
                        : splat(0);
    }
    return true;
}

ZG_INLINE void gather_sheets(zg_passage passage, const zg_run *run, const zg_ray *ray, vf *values) {
    if (!gather_sheets_as(passage, run, ZG_STORED_U16, ray, values) &&
        !gather_sheets_as(passage, run, ZG_STORED_U8, ray, values) &&
        !gather_sheets_as(passage, run, ZG_STORED_F32, ray, values))
        ZG_EACH_SAMPLE (i)
            values[i] = uniform_value(passage.slot);
}

/* A sample that is moved onto its chord's end leaves its sheet. */
ZG_INLINE void gather_ends(const zg_walk *walk, const zg_cursor *cursor, const zg_run *span,
                           zg_set runs, const zg_ray *ray, vf *values) {
    vm early = span->lanes & lt(span->first, ray->near);
    vm late = span->lanes & lt(ray->far, span->last);
    while (any_lane(early | late)) {
        vf position[3], k = choose(early, span->first, span->last);
        cursor_position(cursor, vclamp(k, ray->near, ray->far), position);
        vf value = sample_value(cursor, position, false, 3, early | late);
        zg_set left = runs;
        for (zg_run run; take_run(walk, span, &left, &run);)
            ZG_EACH_SAMPLE (i)
                values[run.at + i] =
                    choose((early | late) & same(to_int(k - run.start), splat_int(i)), value,
                           values[run.at + i]);
        late &= early;
        early = no_lanes();
    }
}

/* All that the windows have not taken. */
ZG_FUNCTION void gather_span(const zg_walk *walk, int t, const zg_passage *passage,
                             const zg_run *span, zg_set runs, bool only_ends, vf *values) {
    const zg_ray *ray = &walk->bundle->rays[t];
    zg_cursor cursor = cursor_at(walk, t, passage->slot);
    ZG_EACH_AXIS (axis)
        cursor.whole[axis] += passage->slot->corner[axis] - passage->corner[axis];
    bool on_sheets = is_on_sheets(*passage);
    zg_set left = only_ends ? 0 : runs;
    for (zg_run run; take_run(walk, span, &left, &run);)
        if (on_sheets)
            gather_sheets(*passage, &run, ray, values + run.at);
        else
            gather_loose(&cursor, &run, passage->nearest, ray, values + run.at);
    if (on_sheets)
        gather_ends(walk, &cursor, span, runs, ray, values);
}

ZG_INLINE void sample_tap(const zg_walk *walk, int t, zg_passage passage, const zg_run *span,
                          zg_set runs, vf *values) {
    bool by_windows = false;
#ifdef ZG_HAS_WINDOW
    by_windows =
        is_on_sheets(passage) &&
        sample_windows(&passage, walk->packet.memory->turned, span->sheet, run_length(walk),
                       runs * ((1 << ZG_RUN_ROOM) - 1) & samples_of(walk, span), values);
    if (by_windows && !meets_ends(span, &walk->bundle->rays[t]))
        return;
#endif
    zg_run copy = *span; /* so that the span itself can stay in registers */
    gather_span(walk, t, &passage, &copy, runs, by_windows, values);
}

/* Samples the runs of a span that matter, and returns them. */
ZG_INLINE zg_set sample_span(const zg_walk *walk, zg_run *span, zg_search search,
                             zg_samples *samples, bool simple) {
    zg_set runs = runs_that_matter(walk, span, search, simple);
    samples->near = samples->far = splat(0);
    if (runs == 0)
        return 0;
    bool first = true;
    ZG_EACH_TAP (t, walk, search.channel, simple) {
        vf coarse[ZG_SPAN_ROOM];
        samples->near = walk->bundle->rays[t].near;
        samples->far = walk->bundle->rays[t].far;
        zg_passage passage = passage_of(walk, t, search.channel, simple);
        if (first)
            sample_tap(walk, t, passage, span, runs, samples->values);
        else
            sample_tap(walk, t, passage, span, runs, coarse);
        zg_set left = first ? 0 : runs;
        for (zg_run run; take_run(walk, span, &left, &run);)
            ZG_EACH_SAMPLE (i)
                samples->values[run.at + i] =
                    vlerp(samples->values[run.at + i], coarse[run.at + i],
                          tap_weight(walk->taps + t, sample_place(&run, samples, i)));
        first = false;
    }
    return runs;
}

#endif

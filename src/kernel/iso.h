/* The first place where any channel reaches its threshold. */
#ifndef ZG_KERNEL_ISO_H
#define ZG_KERNEL_ISO_H

#include "kernel/composite.h"

#define ZG_REFINEMENTS 2

/* A channel's first sample in the segment that reaches its threshold; infinite if there is none.
 * Those after `limit` may be missed. Spans are short, as all that follows a hit is wasted. */
ZG_INLINE vf first_inside(const zg_walk *walk, int channel, vf limit, bool simple) {
    vf threshold = splat(look_of(walk, channel)->threshold), hit = splat(INFINITY);
    for (zg_run run, span = before_spans(walk, (ZG_SPAN_RUNS + 3) / 4); next_span(walk, &span);) {
        zg_samples samples;
        zg_set runs = sample_span(walk, &span, search_for(ZG_STEP_ISO, channel), &samples, simple);
        while (take_run(walk, &span, &runs, &run))
            ZG_EACH_SAMPLE (i) {
                vm inside = has_sample(&run, i) & le(threshold, samples.values[run.at + i]);
                hit = choose(inside, vmin(run.start + (float)i, hit), hit);
            }
        span.going &= lt(span.last, vmin(hit, limit));
    }
    return hit;
}

/* One value, anywhere within the bricks' reach of the segment. */
ZG_INLINE vf sample_at(const zg_walk *walk, int channel, vf k, vm lanes, bool simple) {
    vf mixed = splat(0), position[3];
    bool first = true;
    ZG_EACH_TAP (t, walk, channel, simple) {
        zg_cursor cursor = cursor_of(walk, t, channel, simple);
        cursor_position(&cursor, k, position);
        vf value = sample_value(&cursor, position, walk->cast->nearest, 3, lanes);
        mixed = first ? value : vlerp(mixed, value, tap_weight(walk->taps + t, k));
        first = false;
    }
    return mixed;
}

/* Where a channel crosses its threshold in the step before `hit`, by false position. `cut` are the
 * lanes that were inside from the start of the chord. Values off the sheets differ by a rounding
 * error, so they decide nothing that those on them have. */
ZG_INLINE vf refine_hit(const zg_walk *walk, int channel, vf hit, vm lanes, vm *cut, bool simple) {
    float threshold = look_of(walk, channel)->threshold;
    vf near = splat(0), far = splat(0);
    ZG_EACH_TAP (t, walk, channel, simple) {
        near = walk->bundle->rays[t].near;
        far = walk->bundle->rays[t].far;
    }
    vf inside = vclamp(hit, near, far), outside = vclamp(hit - 1.0f, near, far), k = outside;
    vf above = vmax(sample_at(walk, channel, inside, lanes, simple) - threshold, splat(0));
    vf below = above;
    for (int i = 0; i <= ZG_REFINEMENTS; i++) {
        vf value = sample_at(walk, channel, k, lanes, simple) - threshold;
        vm reached = le(splat(0), value);
        if (i == 0)
            *cut = reached & le(k, near);
        inside = choose(reached, k, inside);
        above = choose(reached, value, above);
        outside = choose(reached, outside, k);
        below = choose(reached, below, value);
        k = vlerp(inside, outside, vsaturate(above / (above - below)));
    }
    return k;
}

ZG_INLINE void shade_hits(const zg_walk *walk, int channel, vf k, vm lanes, vm cut, bool simple) {
    vf normal[3], gloss, *picture = walk->bundle->sums;
    channel_gradient(walk, channel, k, lanes, normal, simple);
    ZG_EACH_AXIS (axis)
        normal[axis] = choose(cut, splat(0), normal[axis]);
    vf light = light_on(normal, &gloss), rgb[3] = {gloss, gloss, gloss};
    add_color(walk->packet, look_of(walk, channel), splat(1), light, rgb);
    zg_veil veil = read_veil(walk);
    vm in_front = lanes & lt(k, veil.place);
    ZG_UNROLLED (c, 3)
        picture[c] = choose(lanes, choose(in_front, rgb[c], rgb[c] * veil.clear), picture[c]);
    picture[ZG_PICTURE_REVEAL] = choose(in_front, splat(0), picture[ZG_PICTURE_REVEAL]);
    picture[ZG_PICTURE_DEPTH] = choose(lanes, depth_of(walk, k), picture[ZG_PICTURE_DEPTH]);
}

/* The earliest sample wins, and among channels that share it the nearest crossing. */
ZG_INLINE void search_surface(const zg_walk *walk, bool simple) {
    vf earliest = splat(INFINITY), nearest = earliest;
    for (int channel = 0; channel < ZG_WALK_CHANNELS(walk, simple); channel++) {
        vf hit = first_inside(walk, channel, earliest, simple);
        vm lanes = lt(hit, splat(INFINITY)) & le(hit, earliest), cut = no_lanes();
        if (!any_lane(lanes))
            continue;
        vf k = refine_hit(walk, channel, hit, lanes, &cut, simple);
        lanes &= lt(hit, earliest) | lt(k, nearest);
        earliest = choose(lanes, hit, earliest);
        nearest = choose(lanes, k, nearest);
        shade_hits(walk, channel, k, lanes, cut, simple);
    }
    end_rays(walk, lt(earliest, splat(INFINITY)));
}

#endif

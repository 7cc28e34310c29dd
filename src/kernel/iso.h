/* The first place where any channel reaches its threshold. */
#ifndef ZG_KERNEL_ISO_H
#define ZG_KERNEL_ISO_H

#include "kernel/composite.h"

#define ZG_REFINEMENTS 2

/* The first sample of the segment at or above a threshold; infinite if there is none. */
ZG_INLINE vf first_inside(const zg_walk *walk, bool simple) {
    vf hit = splat(INFINITY);
    for (int channel = 0; channel < ZG_WALK_CHANNELS(walk, simple); channel++) {
        vf threshold = splat(look_of(walk, channel)->threshold);
        vf low, high;
        if (!segment_bounds(walk, channel, &low, &high, simple) || !any_lane(le(threshold, high)))
            continue;
        for (zg_run run = before_runs(walk); next_run(walk, &run);) {
            channel_bounds(walk, &run, channel, &low, &high, simple);
            run.lanes &= le(threshold, high);
            if (!any_lane(run.lanes))
                continue;
            zg_samples samples;
            sample_run(walk, &run, channel, &samples, simple);
            ZG_EACH_SAMPLE (i) {
                vm inside = has_sample(&run, i) & le(threshold, samples.values[i]);
                hit = choose(inside, vmin(run.start + (float)i, hit), hit);
            }
            run.going &= lt(run.last, hit);
        }
    }
    return hit;
}

/* One sample, anywhere within the bricks' reach of the segment. */
ZG_INLINE vf sample_one(const zg_walk *walk, int channel, vf k, vm lanes, zg_samples *samples,
                        bool simple) {
    zg_run run = {lanes, lanes, k, k, k, 1, 0, true};
    sample_run(walk, &run, channel, samples, simple);
    return samples->values[0];
}

/* Where a channel crosses its threshold in the step before `hit`, by false position. Lanes where it
 * does not leave `lanes`. `cut` are those that were inside from the start of the chord. */
ZG_INLINE vf refine_hit(const zg_walk *walk, int channel, float threshold, vf hit, vm *lanes,
                        vm *cut, bool simple) {
    zg_samples samples;
    vf above = sample_one(walk, channel, hit, *lanes, &samples, simple) - threshold;
    *lanes &= le(splat(0), above);
    vf inside = vclamp(hit, samples.near, samples.far);
    vf outside = vclamp(hit - 1.0f, samples.near, samples.far), k = outside, below = above;
    for (int i = 0; i <= ZG_REFINEMENTS; i++) {
        vf value = sample_one(walk, channel, k, *lanes, &samples, simple) - threshold;
        vm reached = le(splat(0), value);
        if (i == 0)
            *cut = reached;
        inside = choose(reached, k, inside);
        above = choose(reached, value, above);
        outside = choose(reached, outside, k);
        below = choose(reached, below, value);
        k = vlerp(inside, outside, vsaturate(above / (above - below)));
    }
    return k;
}

ZG_INLINE void shade_hits(const zg_walk *walk, vf hit, bool simple) {
    vf nearest = splat(INFINITY), rgb[3] = {splat(0), splat(0), splat(0)};
    for (int channel = 0; channel < ZG_WALK_CHANNELS(walk, simple); channel++) {
        ZG_GLOBAL const zg_look *look = look_of(walk, channel);
        vm lanes = lt(hit, splat(INFINITY)), cut = no_lanes();
        vf low, high, normal[3], gloss;
        if (!segment_bounds(walk, channel, &low, &high, simple))
            continue;
        vf k = refine_hit(walk, channel, look->threshold, hit, &lanes, &cut, simple);
        lanes &= lt(k, nearest);
        if (!any_lane(lanes))
            continue;
        channel_gradient(walk, channel, k, lanes, normal, simple);
        ZG_EACH_AXIS (axis)
            normal[axis] = choose(cut, splat(0), normal[axis]);
        vf light = light_on(normal, &gloss), color[3] = {gloss, gloss, gloss};
        add_color(walk->packet, look, splat(1), light, color);
        nearest = choose(lanes, k, nearest);
        ZG_UNROLLED (c, 3)
            rgb[c] = choose(lanes, color[c], rgb[c]);
    }
    zg_veil veil = read_veil(walk);
    vm found = lt(nearest, splat(INFINITY)), in_front = lt(nearest, veil.place);
    vf *picture = walk->bundle->sums;
    ZG_UNROLLED (c, 3)
        picture[c] = choose(found, choose(in_front, rgb[c], rgb[c] * veil.clear), picture[c]);
    picture[ZG_PICTURE_REVEAL] = choose(in_front, splat(0), picture[ZG_PICTURE_REVEAL]);
    picture[ZG_PICTURE_DEPTH] = choose(found, depth_of(walk, nearest), picture[ZG_PICTURE_DEPTH]);
}

ZG_INLINE void search_surface(const zg_walk *walk, bool simple) {
    vf hit = first_inside(walk, simple);
    vm lanes = lt(hit, splat(INFINITY));
    if (any_lane(lanes)) {
        shade_hits(walk, hit, simple);
        end_rays(walk, lanes);
    }
}

#endif

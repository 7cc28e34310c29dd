/* The first place where any channel reaches its threshold. */
#ifndef ZG_KERNEL_ISO_H
#define ZG_KERNEL_ISO_H

#include "kernel/composite.h"

#define ZG_REFINEMENTS 2

/* The first sample of the segment at or above a threshold; infinite if there is none. */
ZG_INLINE vf first_inside(const zg_walk *walk, const zg_tap_states *states, bool simple) {
    vf hit = splat(INFINITY);
    for (int channel = 0; channel < ZG_WALK_CHANNELS(walk, simple); channel++) {
        vf threshold = splat(ZG_AT(zg_look, walk->packet, walk->cast->looks_at)[channel].threshold);
        vf low, high;
        if (!segment_bounds(walk, states, channel, &low, &high, simple) ||
            !any_lane(le(threshold, high)))
            continue;
        for (zg_run run = before_runs(walk); next_run(walk, &run);) {
            channel_bounds(walk, states, &run, channel, &low, &high, simple);
            if (!any_lane(run.lanes & le(threshold, high)))
                continue;
            zg_samples samples;
            sample_run(walk, states, &run, channel, &samples, simple);
            ZG_EACH_SAMPLE(i, samples.count) {
                vm inside = run.lanes & le(threshold, samples.values[i]);
                hit = choose(inside, vmin(vmin(run.first + (float)i, run.last), hit), hit);
            }
            run.lanes &= lt(run.last, hit);
        }
    }
    return hit;
}

/* Where a channel crosses its threshold in the step before `hit`, by false position. Lanes where it
 * does not leave `lanes`. `cut` are those that were inside from the start of the chord. */
ZG_INLINE vf refine_hit(const zg_walk *walk, const zg_tap_states *states, int channel,
                        float threshold, vf hit, vm *lanes, vm *cut, bool simple) {
    zg_samples samples;
    vf above = sample_one(walk, states, channel, hit, *lanes, &samples, simple) - threshold;
    *lanes &= le(splat(0), above);
    vf inside = vclamp(hit, samples.near, samples.far);
    vf outside = vclamp(hit - 1.0f, samples.near, samples.far), k = outside, below = above;
    for (int i = 0; i <= ZG_REFINEMENTS; i++) {
        vf value = sample_one(walk, states, channel, k, *lanes, &samples, simple) - threshold;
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

ZG_INLINE void shade_hits(const zg_walk *walk, const zg_tap_states *states, vf hit, zg_veil veil,
                          bool simple) {
    vf nearest = splat(INFINITY), rgb[3] = {splat(0), splat(0), splat(0)};
    for (int channel = 0; channel < ZG_WALK_CHANNELS(walk, simple); channel++) {
        ZG_GLOBAL const zg_look *look =
            ZG_AT(zg_look, walk->packet, walk->cast->looks_at) + channel;
        vm lanes = lt(hit, splat(INFINITY)), cut = no_lanes();
        vf low, high, normal[3], gloss;
        if (!segment_bounds(walk, states, channel, &low, &high, simple))
            continue;
        vf k = refine_hit(walk, states, channel, look->threshold, hit, &lanes, &cut, simple);
        lanes &= lt(k, nearest);
        if (!any_lane(lanes))
            continue;
        channel_gradient(walk, states, channel, k, lanes, normal, simple);
        ZG_UNROLL for (int axis = 0; axis < 3; axis++) normal[axis] =
            choose(cut, splat(0), normal[axis]);
        vf light = light_on(normal, &gloss), color[3] = {gloss, gloss, gloss};
        add_color(walk->packet, look, splat(1), light, color);
        nearest = choose(lanes, k, nearest);
        ZG_UNROLL for (int c = 0; c < 3; c++) rgb[c] = choose(lanes, color[c], rgb[c]);
    }
    vm found = lt(nearest, splat(INFINITY)), in_front = lt(nearest, veil.place);
    int plane = walk->cast->plane;
    ZG_UNROLL for (int c = 0; c < 3; c++)
        update_plane(walk->packet, plane + c, found, choose(in_front, rgb[c], rgb[c] * veil.clear));
    update_plane(walk->packet, plane + ZG_PICTURE_REVEAL, in_front, splat(0));
    update_plane(walk->packet, plane + ZG_PICTURE_DEPTH, found, depth_of(walk->cast, nearest));
}

ZG_INLINE void cast_iso(zg_packet packet, ZG_GLOBAL const zg_cast *cast, bool simple) {
    zg_veil veil = read_veil(packet, cast);
    zg_walk walk;
    zg_tap_states states;
    if (!start_walk(&walk, &states, packet, cast, veil_limit(veil), false, simple))
        return;
    end_rays(&walk, lt(read_plane(packet, cast->plane + ZG_PICTURE_DEPTH), splat(INFINITY)));
    while (next_segment(&walk, &states, false, simple)) {
        vf hit = first_inside(&walk, &states, simple);
        vm lanes = lt(hit, splat(INFINITY));
        if (any_lane(lanes)) {
            shade_hits(&walk, &states, hit, veil, simple);
            end_rays(&walk, lanes);
        }
    }
    finish_walk(&walk);
}

#endif

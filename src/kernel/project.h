/* Projections of one channel: greatest, least, attenuated greatest and mean. */
#ifndef ZG_KERNEL_PROJECT_H
#define ZG_KERNEL_PROJECT_H

#include "kernel/look.h"
#include "kernel/run.h"

/* Samples on each side of a neighbour's maximum that are tried first. */
#define ZG_PROBE_REACH 4

typedef struct {
    vf best; /* times the cast's sign */
    vf place;
} zg_extreme;

/* A projection of what lies before the surface has no rays where there is none. */
ZG_INLINE vf surface_limit(zg_packet packet, ZG_GLOBAL const zg_cast *cast) {
    if (cast->surface_plane == ZG_NO_PLANE)
        return splat(INFINITY);
    vf limit = sample_at_depth(cast, read_plane(packet, cast->surface_plane + ZG_SURFACE_DEPTH));
    return choose(lt(limit, splat(INFINITY)), limit, splat(-INFINITY));
}

ZG_INLINE vm can_beat(ZG_GLOBAL const zg_cast *cast, vf best, vf low, vf high) {
    return lt(best, cast->sign > 0 ? high : -low);
}

ZG_INLINE void search_segment(const zg_walk *walk, const zg_tap_states *states, zg_extreme *extreme,
                              bool simple) {
    ZG_GLOBAL const zg_cast *cast = walk->cast;
    vf low, high;
    if (!segment_bounds(walk, states, 0, &low, &high, simple) ||
        !any_lane(walk->lanes & can_beat(cast, extreme->best, low, high)))
        return;
    for (zg_run run = before_runs(walk); next_run(walk, &run);) {
        channel_bounds(walk, states, &run, 0, &low, &high, simple);
        if (!any_lane(run.lanes & can_beat(cast, extreme->best, low, high)))
            continue;
        zg_samples samples;
        sample_run(walk, states, &run, 0, &samples, simple);
        ZG_EACH_SAMPLE(i, samples.count) {
            vf value = samples.values[i] * cast->sign;
            vm better = run.lanes & lt(extreme->best, value);
            extreme->best = choose(better, value, extreme->best);
            extreme->place = choose(better, sample_place(&run, &samples, i), extreme->place);
        }
    }
}

/* The higher the maximum so far, the more is skipped, and order cannot change it. So each ray first
 * tries the place where the packet before found its own, which `hint` carries along. */
ZG_INLINE void cast_extreme(zg_packet packet, ZG_GLOBAL const zg_cast *cast, vf *hint,
                            bool simple) {
    zg_walk walk;
    zg_tap_states states;
    if (!start_walk(&walk, &states, packet, cast, surface_limit(packet, cast), false, simple))
        return;
    vf begin = walk.next, end = walk.end;
    vm met = lt(begin, end);
    vf before = read_plane(packet, cast->plane + ZG_VALUE) * cast->sign;
    zg_extreme extreme = {vmax(before, splat(cast->floor)), splat(NAN)};
    for (int round = ZG_LANES > 1 && cast->probe ? 0 : 1; round < 2; round++) {
        walk.next = round ? begin : vmax(vfloor(*hint) - (float)ZG_PROBE_REACH, begin);
        walk.end = round ? end : vmin(vfloor(*hint) + (float)(ZG_PROBE_REACH + 1), end);
        while (next_segment(&walk, &states, false, simple)) {
            search_segment(&walk, &states, &extreme, simple);
            end_rays(&walk, lt(splat(cast->ceiling), extreme.best));
        }
    }
    finish_walk(&walk);
    vm found = is_number(extreme.place);
    *hint = choose(found, extreme.place, splat(INFINITY));
    update_plane(packet, cast->plane + ZG_VALUE, met & lt(splat(-INFINITY), extreme.best),
                 extreme.best * cast->sign);
    update_plane(packet, cast->plane + ZG_VALUE_DEPTH, found, depth_of(cast, extreme.place));
}

/* The result is a windowed value, dimmed by the signal in front of it. */
ZG_INLINE void cast_attenuated(zg_packet packet, ZG_GLOBAL const zg_cast *cast, bool simple) {
    zg_walk walk;
    zg_tap_states states;
    if (!start_walk(&walk, &states, packet, cast, surface_limit(packet, cast), false, simple))
        return;
    ZG_GLOBAL const zg_look *look = ZG_AT(zg_look, packet, cast->looks_at);
    vm met = lt(walk.next, walk.end);
    vf best = vmax(read_plane(packet, cast->plane + ZG_VALUE), splat(0));
    vf depth = read_plane(packet, cast->plane + ZG_VALUE_DEPTH);
    vf halvings = read_plane(packet, cast->plane + ZG_VALUE_SUM);
    vf loss = step_length(packet, cast) * (look->path * cast->attenuation);
    while (next_segment(&walk, &states, false, simple)) {
        for (zg_run run = before_runs(&walk); next_run(&walk, &run);) {
            vf low, high;
            channel_bounds(&walk, &states, &run, 0, &low, &high, simple);
            if (!any_lane(run.lanes & can_show(look, low, high)))
                continue;
            zg_samples samples;
            sample_run(&walk, &states, &run, 0, &samples, simple);
            ZG_EACH_SAMPLE(i, samples.count) {
                vf level = windowed(look, samples.values[i]),
                   share = sample_share(&run, &samples, i);
                vf dimmed = level * vexp2(-halvings);
                vm better = lt(splat(0), share) & lt(best, dimmed);
                best = choose(better, dimmed, best);
                depth = choose(better, depth_of(cast, sample_place(&run, &samples, i)), depth);
                halvings = vfma(level * share, loss, halvings);
            }
        }
        /* The margin covers vexp2's error, so where a ray ends cannot matter. */
        end_rays(&walk, without(lt(vexp2(-halvings) * 1.0001f, best), walk.waiting));
    }
    finish_walk(&walk);
    update_plane(packet, cast->plane + ZG_VALUE, met, best);
    write_plane(packet, cast->plane + ZG_VALUE_DEPTH, depth);
    write_plane(packet, cast->plane + ZG_VALUE_SUM, halvings);
}

ZG_INLINE void cast_mean(zg_packet packet, ZG_GLOBAL const zg_cast *cast, bool simple) {
    zg_walk walk;
    zg_tap_states states;
    if (!start_walk(&walk, &states, packet, cast, splat(INFINITY), false, simple))
        return;
    vf sum = read_plane(packet, cast->plane + ZG_VALUE_SUM);
    vf weight = read_plane(packet, cast->plane + ZG_VALUE_WEIGHT);
    while (next_segment(&walk, &states, false, simple)) {
        vf low, high;
        if (!segment_bounds(&walk, &states, 0, &low, &high, simple))
            continue;
        for (zg_run run = before_runs(&walk); next_run(&walk, &run);) {
            zg_samples samples;
            sample_run(&walk, &states, &run, 0, &samples, simple);
            ZG_EACH_SAMPLE(i, samples.count) {
                vf share = sample_share(&run, &samples, i) * cast->step_weight;
                vm counts = lt(splat(0), share) & is_number(samples.values[i]);
                sum = choose(counts, vfma(samples.values[i], share, sum), sum);
                weight = choose(counts, weight + share, weight);
            }
        }
    }
    finish_walk(&walk);
    write_plane(packet, cast->plane + ZG_VALUE_SUM, sum);
    write_plane(packet, cast->plane + ZG_VALUE_WEIGHT, weight);
    update_plane(packet, cast->plane + ZG_VALUE, lt(splat(0), weight), sum / weight);
}

#endif

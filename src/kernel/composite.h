/* Emission and absorption, with all channels mixed at each sample. */
#ifndef ZG_KERNEL_COMPOSITE_H
#define ZG_KERNEL_COMPOSITE_H

#include "kernel/look.h"
#include "kernel/run.h"

/* A ray that passes less light than this can no longer move a pixel by half a level. */
#define ZG_OPAQUE (1.0f / 512)

/* The labels and marks that a ray meets: at which sample, and how much light passes them. */
typedef struct {
    vf place, clear;
} zg_veil;

ZG_INLINE zg_veil read_veil(zg_packet packet, ZG_GLOBAL const zg_cast *cast) {
    zg_veil veil = {splat(INFINITY), splat(1)};
    if (ZG_MAY(ZG_WITH_SURFACE) && cast->surface_plane != ZG_NO_PLANE) {
        veil.place =
            sample_at_depth(cast, read_plane(packet, cast->surface_plane + ZG_SURFACE_DEPTH));
        veil.clear = 1.0f - read_plane(packet, cast->surface_plane + ZG_SURFACE_ALPHA);
    }
    return veil;
}

ZG_INLINE vf veil_limit(zg_veil veil) {
    return choose(lt(veil.clear, splat(ZG_OPAQUE)), veil.place, splat(INFINITY));
}

/* What the channels put into one sample: halvings of light, and colour weighted by them. */
typedef struct {
    vf halvings, rgb[3];
} zg_fog;

typedef struct {
    vf rgb[3], clear, reveal, most, depth;
} zg_glow;

/* Lit where the value changes fast enough to look like a surface, and plain where it does not. */
ZG_INLINE vf shade_fog(ZG_GLOBAL const zg_look *look, const vf normal[3]) {
    vf gloss, light = light_on(normal, &gloss);
    vf steepness = vabs(normal[0]) + vabs(normal[1]) + vabs(normal[2]);
    vf surface = vsaturate(vabs(steepness * (look->contrast * 8)));
    return vlerp(splat(1), (light + gloss) * 1.25f, surface);
}

/* Adds one channel to the fog of a run. Returns how many samples it has, or 0 if all are clear. */
ZG_INLINE int add_fog(const zg_walk *walk, const zg_tap_states *states, const zg_run *run,
                      int channel, vf length, int filled, zg_fog fog[ZG_RUN_ROOM], bool simple) {
    ZG_GLOBAL const zg_look *look = ZG_AT(zg_look, walk->packet, walk->cast->looks_at) + channel;
    vf low, high;
    channel_bounds(walk, states, run, channel, &low, &high, simple);
    if (!any_lane(run->lanes & can_show(look, low, high)))
        return filled;
    zg_samples samples;
    sample_run(walk, states, run, channel, &samples, simple);
    ZG_EACH_SAMPLE(i, samples.count) {
        if (filled == 0)
            fog[i].halvings = fog[i].rgb[0] = fog[i].rgb[1] = fog[i].rgb[2] = splat(0);
        vf halvings = extinction(look, samples.values[i]) *
                      (sample_share(run, &samples, i) * length * look->path);
        vf share = simple ? splat(1) : halvings;
        vm thick = lt(splat(0), halvings);
        if (ZG_MAY(ZG_WITH_SHADING) && walk->cast->shaded && any_lane(thick)) {
            vf normal[3];
            channel_gradient(walk, states, channel, sample_place(run, &samples, i), thick, normal,
                             simple);
            share *= choose(thick, shade_fog(look, normal), splat(0));
        }
        fog[i].halvings += halvings;
        add_color(walk->packet, look, windowed(look, samples.values[i]), share, fog[i].rgb);
    }
    return samples.count;
}

ZG_INLINE void pass_through(zg_glow *glow, const zg_fog *fog, vf k, zg_veil veil,
                            ZG_GLOBAL const zg_cast *cast, bool simple) {
    vm thick = lt(splat(0), fog->halvings) & le(splat(ZG_OPAQUE), glow->clear);
    vf after = choose(thick, glow->clear * vexp2(-fog->halvings), glow->clear);
    vf weight = glow->clear - after;
    glow->clear = after;
    if (ZG_MAY(ZG_WITH_SURFACE) && cast->surface_plane != ZG_NO_PLANE) {
        vm in_front = le(k - 0.5f, veil.place);
        glow->reveal = choose(thick & in_front, after, glow->reveal);
        weight = choose(in_front, weight, weight * veil.clear);
    }
    vm most = lt(glow->most, weight);
    glow->most = choose(most, weight, glow->most);
    glow->depth = choose(most, depth_of(cast, k), glow->depth);
    if (!simple)
        weight = choose(thick, weight / fog->halvings, splat(0));
    ZG_UNROLL for (int c = 0; c < 3; c++) glow->rgb[c] = vfma(weight, fog->rgb[c], glow->rgb[c]);
}

ZG_INLINE bool segment_can_show(const zg_walk *walk, const zg_tap_states *states, bool simple) {
    for (int channel = 0; channel < ZG_WALK_CHANNELS(walk, simple); channel++) {
        vf low, high;
        if (segment_bounds(walk, states, channel, &low, &high, simple) &&
            any_lane(
                can_show(ZG_AT(zg_look, walk->packet, walk->cast->looks_at) + channel, low, high)))
            return true;
    }
    return false;
}

ZG_INLINE void cast_composite(zg_packet packet, ZG_GLOBAL const zg_cast *cast, bool simple) {
    zg_veil veil = read_veil(packet, cast);
    zg_walk walk;
    zg_tap_states states;
    if (!start_walk(&walk, &states, packet, cast, veil_limit(veil), false, simple))
        return;
    int plane = cast->plane;
    zg_glow glow = {
        {read_plane(packet, plane), read_plane(packet, plane + 1), read_plane(packet, plane + 2)},
        read_plane(packet, plane + ZG_PICTURE_CLEAR),
        read_plane(packet, plane + ZG_PICTURE_REVEAL),
        read_plane(packet, plane + ZG_PICTURE_MOST),
        read_plane(packet, plane + ZG_PICTURE_DEPTH)};
    vf length = step_length(packet, cast);
    end_rays(&walk, lt(glow.clear, splat(ZG_OPAQUE)));
    while (next_segment(&walk, &states, false, simple)) {
        if (!segment_can_show(&walk, &states, simple))
            continue;
        for (zg_run run = before_runs(&walk); next_run(&walk, &run);) {
            zg_fog fog[ZG_RUN_ROOM];
            int filled = 0;
            for (int channel = 0; channel < ZG_WALK_CHANNELS(&walk, simple); channel++)
                filled = add_fog(&walk, &states, &run, channel, length, filled, fog, simple);
            ZG_EACH_SAMPLE(i, filled)
            pass_through(&glow, &fog[i], run.first + (float)i, veil, cast, simple);
            run.lanes = without(run.lanes, lt(glow.clear, splat(ZG_OPAQUE)));
        }
        end_rays(&walk, lt(glow.clear, splat(ZG_OPAQUE)));
    }
    finish_walk(&walk);
    ZG_UNROLL for (int c = 0; c < 3; c++) write_plane(packet, plane + c, glow.rgb[c]);
    write_plane(packet, plane + ZG_PICTURE_CLEAR, glow.clear);
    write_plane(packet, plane + ZG_PICTURE_REVEAL, glow.reveal);
    write_plane(packet, plane + ZG_PICTURE_MOST, glow.most);
    write_plane(packet, plane + ZG_PICTURE_DEPTH, glow.depth);
}

#endif

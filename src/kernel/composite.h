/* Emission and absorption, with all channels mixed at each sample. */
#ifndef ZG_KERNEL_COMPOSITE_H
#define ZG_KERNEL_COMPOSITE_H

#include "kernel/gradient.h"
#include "kernel/look.h"

/* A ray that passes less light than this can no longer move a pixel by half a level. */
#define ZG_OPAQUE (1.0f / 512)

/* The labels and marks that a ray meets: at which sample, and how much light passes them. */
typedef struct {
    vf place, clear;
} zg_veil;

ZG_INLINE zg_veil read_veil(const zg_walk *walk) {
    zg_veil veil = {splat(INFINITY), splat(1)};
    int plane = walk->cast->surface_plane;
    if (has_surface(walk)) {
        veil.place = sample_at_depth(walk, read_plane(walk->packet, plane + ZG_SURFACE_DEPTH));
        veil.clear = 1.0f - read_plane(walk->packet, plane + ZG_SURFACE_ALPHA);
    }
    return veil;
}

/* Rays end at labels and marks that let no light through. */
ZG_INLINE vf picture_depth(const zg_walk *walk) {
    int plane = walk->cast->surface_plane;
    if (!has_surface(walk))
        return splat(INFINITY);
    vm opaque = lt(splat(1 - ZG_OPAQUE), read_plane(walk->packet, plane + ZG_SURFACE_ALPHA));
    return choose(opaque, read_plane(walk->packet, plane + ZG_SURFACE_DEPTH), splat(INFINITY));
}

/* What the channels put into a run's samples: halvings of light, and colour weighted by them. The
 * work goes stage by stage over the samples, which keeps their long chains of arithmetic side by
 * side. */
typedef struct {
    vf halvings[ZG_RUN_ROOM], rgb[ZG_RUN_ROOM][3];
} zg_fog;

/* Lit where the value changes fast enough to look like a surface, and plain where it does not. */
ZG_INLINE vf shade_fog(ZG_GLOBAL const zg_look *look, const vf normal[3]) {
    vf gloss, light = light_on(normal, &gloss);
    vf steepness = vabs(normal[0]) + vabs(normal[1]) + vabs(normal[2]);
    vf surface = vsaturate(vabs(steepness * (look->contrast * 8)));
    return vlerp(splat(1), light + gloss + 0.3f, surface);
}

ZG_INLINE void shade_run(const zg_walk *walk, const zg_run *run, int channel,
                         const zg_samples *samples, const vf *halvings, vf *shares, bool simple) {
    zg_run thick = *run;
    thick.at = 0;
    thick.lanes = no_lanes();
    ZG_EACH_SAMPLE (i)
        thick.lanes |= lt(splat(0), halvings[i]);
    if (!any_lane(thick.lanes))
        return;
    vf normals[ZG_RUN_ROOM][3];
    run_gradients(walk, channel, &thick, samples, normals, simple);
    ZG_SAMPLE_LOOP (i)
        shares[i] *= choose(lt(splat(0), halvings[i]),
                            shade_fog(look_of(walk, channel), normals[i]), splat(0));
}

/* A lone channel's colour needs no weight. */
ZG_INLINE void add_fog(const zg_walk *walk, const zg_run *run, int channel,
                       const zg_samples *samples, vf length, zg_fog *fog, bool simple) {
    ZG_GLOBAL const zg_look *look = look_of(walk, channel);
    vf halvings[ZG_RUN_ROOM], shares[ZG_RUN_ROOM], levels[ZG_RUN_ROOM];
    const vf *values = samples->values + run->at;
    find_extinctions(look, values, halvings);
    ZG_EACH_SAMPLE (i) {
        halvings[i] *= sample_share(run, samples, i) * (length * look->path);
        fog->halvings[i] = simple ? halvings[i] : fog->halvings[i] + halvings[i];
        shares[i] = simple ? splat(1) : halvings[i];
        levels[i] = windowed(look, values[i]);
    }
    if (ZG_MAY(ZG_WITH_SHADING) && walk->cast->shaded)
        shade_run(walk, run, channel, samples, halvings, shares, simple);
    if (has_color_curve(look)) {
        ZG_SAMPLE_LOOP (i)
            add_color(walk->packet, look, levels[i], shares[i], fog->rgb[i]);
        return;
    }
    ZG_EACH_SAMPLE (i)
        add_plain_color(look, levels[i], shares[i], fog->rgb[i]);
}

/* `glow` holds the planes of a picture. */
ZG_INLINE void pass_through(const zg_walk *walk, vf *glow, const zg_fog *fog, vf start,
                            zg_veil veil, bool simple) {
    vf clear[ZG_RUN_ROOM + 1] = {glow[ZG_PICTURE_CLEAR]}, weights[ZG_RUN_ROOM];
    ZG_EACH_SAMPLE (i)
        weights[i] = vexp2(-fog->halvings[i]);
    ZG_EACH_SAMPLE (i) {
        clear[i + 1] = choose(le(splat(ZG_OPAQUE), clear[i]), clear[i] * weights[i], clear[i]);
        weights[i] = clear[i] - clear[i + 1];
    }
    glow[ZG_PICTURE_CLEAR] = clear[ZG_RUN_ROOM];
    if (has_surface(walk))
        ZG_EACH_SAMPLE (i) {
            vm in_front = le(start + ((float)i - 0.5f), veil.place);
            glow[ZG_PICTURE_REVEAL] =
                choose(in_front & lt(splat(0), weights[i]), clear[i + 1], glow[ZG_PICTURE_REVEAL]);
            weights[i] = choose(in_front, weights[i], weights[i] * veil.clear);
        }
    if (is_picking(walk))
        ZG_EACH_SAMPLE (i) {
            vm most = lt(glow[ZG_PICTURE_MOST], weights[i]);
            glow[ZG_PICTURE_MOST] = choose(most, weights[i], glow[ZG_PICTURE_MOST]);
            glow[ZG_PICTURE_DEPTH] =
                choose(most, depth_of(walk, start + (float)i), glow[ZG_PICTURE_DEPTH]);
        }
    ZG_EACH_SAMPLE (i) {
        if (!simple)
            weights[i] =
                choose(lt(splat(0), fog->halvings[i]), weights[i] / fog->halvings[i], splat(0));
        ZG_UNROLLED (c, 3)
            glow[c] = vfma(weights[i], fog->rgb[i][c], glow[c]);
    }
}

ZG_INLINE void add_glow(const zg_walk *walk, bool simple) {
    vf glow[ZG_PICTURE_PLANES], length = step_length(walk->packet, walk->cast);
    zg_veil veil = read_veil(walk);
    ZG_UNROLLED (i, ZG_PICTURE_PLANES)
        glow[i] = walk->bundle->sums[i];
    for (zg_run run, span = before_spans(walk, ZG_SPAN_RUNS); next_span(walk, &span);) {
        zg_fog fogs[ZG_SPAN_RUNS];
        zg_set foggy = 0;
        for (int channel = 0; channel < ZG_WALK_CHANNELS(walk, simple); channel++) {
            zg_run own = span;
            zg_samples samples;
            zg_set runs =
                sample_span(walk, &own, search_for(ZG_STEP_COMPOSITE, channel), &samples, simple);
            while (take_run(walk, &own, &runs, &run)) {
                zg_fog lone, *fog = simple ? &lone : &fogs[run.at / ZG_RUN_ROOM];
                if (simple || !(foggy >> run.at & 1))
                    ZG_EACH_SAMPLE (i)
                        fog->halvings[i] = fog->rgb[i][0] = fog->rgb[i][1] = fog->rgb[i][2] =
                            splat(0);
                add_fog(walk, &run, channel, &samples, length, fog, simple);
                if (simple)
                    pass_through(walk, glow, fog, run.start, veil, true);
                else
                    foggy |= (zg_set)1 << run.at;
            }
        }
        while (take_run(walk, &span, &foggy, &run))
            pass_through(walk, glow, &fogs[run.at / ZG_RUN_ROOM], run.start, veil, false);
        span.going = without(span.going, lt(glow[ZG_PICTURE_CLEAR], splat(ZG_OPAQUE)));
    }
    ZG_UNROLLED (i, ZG_PICTURE_PLANES)
        walk->bundle->sums[i] = glow[i];
    end_rays(walk, lt(glow[ZG_PICTURE_CLEAR], splat(ZG_OPAQUE)));
}

#endif

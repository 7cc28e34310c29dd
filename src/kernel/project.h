/* Projections of one channel: greatest, least, attenuated greatest and mean. A bundle's sums are
 * the planes of its result, but for the sign of an extreme. */
#ifndef ZG_KERNEL_PROJECT_H
#define ZG_KERNEL_PROJECT_H

#include "kernel/look.h"
#include "kernel/run.h"

/* A projection of what lies before the surface has no rays where there is none. */
ZG_INLINE vf projection_depth(const zg_walk *walk) {
    if (!has_surface(walk))
        return splat(INFINITY);
    vf depth = read_plane(walk->packet, walk->cast->surface_plane + ZG_SURFACE_DEPTH);
    return choose(lt(depth, splat(INFINITY)), depth, splat(-INFINITY));
}

/* A ray that meets the image starts from `least`; any other keeps its NaN. */
ZG_INLINE void start_best(const zg_walk *walk, float sign, float least) {
    zg_bundle *bundle = walk->bundle;
    vf best = bundle->sums[ZG_VALUE] * sign;
    bundle->sums[ZG_VALUE] = choose(lt(bundle->first, bundle->end), vmax(best, splat(least)), best);
}

ZG_INLINE void finish_extreme(const zg_walk *walk) {
    vf best = walk->bundle->sums[ZG_VALUE];
    walk->bundle->sums[ZG_VALUE] =
        choose(lt(splat(-INFINITY), best), best * walk->cast->sign, splat(NAN));
}

ZG_INLINE vm can_beat(const zg_walk *walk, vf best, vf low, vf high) {
    return lt(best, walk->cast->sign > 0 ? high : -low);
}

/* Takes a whole segment at once where its rays are straight and all of one length: a sample then
 * costs less than a look at its bounds. */
ZG_INLINE bool search_straight(const zg_walk *walk, vf *best, bool simple) {
#ifdef ZG_HAS_WINDOW
    enum { MOST = 40 };
    if (!simple || !walk->sampler || !is_straight(walk->taps) || walk->cursor.at_end ||
        walk->cast->picking)
        return false;
    const zg_bundle *bundle = walk->bundle;
    vf start = bundle->lead - bundle->skew, values[MOST], found = *best;
    vi counts = to_int(bundle->stop - start);
    int count = counts[first_lane(bundle->lanes)];
    if (count > MOST ||
        any_lane(without(bundle->lanes, le(bundle->first, start) & same(counts, splat_int(count)))))
        return false;
    walk->sampler(&walk->windows, (int)bundle->lead, count, values);
    for (int i = 0; i < count; i++)
        found = vmax(values[i] * walk->cast->sign, found);
    *best = choose(bundle->lanes, found, *best);
    return true;
#else
    (void)walk, (void)best, (void)simple;
    return false;
#endif
}

ZG_INLINE void search_extreme(const zg_walk *walk, bool simple) {
    vf best = walk->bundle->sums[ZG_VALUE], place = splat(NAN);
    bool done = search_straight(walk, &best, simple);
    for (zg_run run = before_runs(walk); !done && next_run(walk, &run);) {
        vf low, high;
        channel_bounds(walk, &run, 0, &low, &high, simple);
        run.lanes &= can_beat(walk, best, low, high);
        if (!any_lane(run.lanes))
            continue;
        zg_samples samples;
        sample_run(walk, &run, 0, &samples, simple);
        vf before = best;
        ZG_EACH_SAMPLE (i) {
            samples.values[i] *= walk->cast->sign;
            best = choose(has_sample(&run, i), vmax(samples.values[i], best), best);
        }
        if (is_picking(walk))
            ZG_EACH_SAMPLE (i) {
                vm peak = lt(before, best) & has_sample(&run, i) & le(best, samples.values[i]);
                place = choose(peak, sample_place(&run, &samples, i), place);
                before = choose(peak, best, before);
            }
    }
    vf *sums = walk->bundle->sums;
    sums[ZG_VALUE] = best;
    if (is_picking(walk))
        sums[ZG_VALUE_DEPTH] =
            choose(is_number(place), depth_of(walk, place), sums[ZG_VALUE_DEPTH]);
    end_rays(walk, lt(splat(walk->cast->ceiling), best));
}

/* The result is a windowed value, dimmed by the signal in front of it. */
ZG_INLINE void search_attenuated(const zg_walk *walk, bool simple) {
    ZG_GLOBAL const zg_look *look = look_of(walk, 0);
    vf *sums = walk->bundle->sums;
    vf best = sums[ZG_VALUE], depth = sums[ZG_VALUE_DEPTH], halvings = sums[ZG_VALUE_SUM];
    vf loss = step_length(walk->packet, walk->cast) * (look->path * walk->cast->attenuation);
    for (zg_run run = before_runs(walk); next_run(walk, &run);) {
        vf low, high;
        channel_bounds(walk, &run, 0, &low, &high, simple);
        run.lanes &= can_show(look, low, high);
        if (!any_lane(run.lanes))
            continue;
        zg_samples samples;
        sample_run(walk, &run, 0, &samples, simple);
        ZG_EACH_SAMPLE (i) {
            vf level = windowed(look, samples.values[i]), dimmed = level * vexp2(-halvings);
            vm better = has_sample(&run, i) & lt(best, dimmed);
            best = choose(better, dimmed, best);
            depth = choose(better, depth_of(walk, sample_place(&run, &samples, i)), depth);
            halvings = vfma(level * sample_share(&run, &samples, i), loss, halvings);
        }
    }
    sums[ZG_VALUE] = best;
    sums[ZG_VALUE_DEPTH] = depth;
    sums[ZG_VALUE_SUM] = halvings;
    /* The margin covers vexp2's error, so where a ray ends cannot matter. */
    end_rays(walk, lt(vexp2(-halvings) * 1.0001f, best));
}

ZG_INLINE void add_to_mean(const zg_walk *walk, bool simple) {
    vf *sums = walk->bundle->sums;
    vf sum = sums[ZG_VALUE_SUM], weight = sums[ZG_VALUE_WEIGHT];
    for (zg_run run = before_runs(walk); next_run(walk, &run);) {
        zg_samples samples;
        sample_run(walk, &run, 0, &samples, simple);
        ZG_EACH_SAMPLE (i) {
            vf share = sample_share(&run, &samples, i) * walk->cast->step_weight;
            vm counts = lt(splat(0), share) & is_number(samples.values[i]);
            sum = choose(counts, vfma(samples.values[i], share, sum), sum);
            weight = choose(counts, weight + share, weight);
        }
    }
    sums[ZG_VALUE_SUM] = sum;
    sums[ZG_VALUE_WEIGHT] = weight;
}

ZG_INLINE void finish_mean(const zg_walk *walk) {
    vf *sums = walk->bundle->sums;
    sums[ZG_VALUE] = choose(lt(splat(0), sums[ZG_VALUE_WEIGHT]),
                            sums[ZG_VALUE_SUM] / sums[ZG_VALUE_WEIGHT], splat(NAN));
}

#endif

#include "align/fit.h"

#include "base/numbers.h"

enum {
    MAX_ROUNDS = 4,     /* of choosing the filter */
    MAX_STEPS = 8,      /* of the offset, in each */
    FEWEST_VOXELS = 16, /* compared */
    PICK_STEPS = 16     /* offsets tried for each fine voxel, where ratios are not whole */
};

/* A misfit that only rounding explains. */
#define EXACT 1e-7

/* One that leaves no doubt about where the level is. */
#define CLOSE 1e-3

/* And one that may well come from a wrong place. */
#define FAR 0.2

static zg_status settle_offset(zg_comparison *comparison, zg_fit *fit, zg_error *err) {
    zg_reduction *reduction = &fit->reduction;
    for (int i = 0; i < MAX_STEPS; i++) {
        double step[3];
        bool settled = true;
        ZG_TRY(zg_comparison_step(comparison, reduction, step, fit->error, err));
        for (int axis = 0; axis < 3; axis++) {
            double most = 0.4 * reduction->ratio[axis];
            if (fit->error[axis] > 4 * reduction->ratio[axis])
                continue; /* noise would lead it anywhere */
            reduction->offset[axis] += ZG_CLAMP(step[axis], -most, most);
            settled &= fabs(step[axis]) < fmax(1e-3, 0.1 * fit->error[axis]);
            fit->error[axis] = hypot(fit->error[axis], step[axis]);
        }
        if (settled)
            break;
    }
    return ZG_OK;
}

/* Newton's steps need a near start where the texture is as fine as the voxels. */
static zg_status draw_near(zg_comparison *comparison, zg_fit *fit, zg_error *err) {
    ZG_TRY(zg_comparison_misfit(comparison, &fit->reduction, &fit->misfit, err));
    for (int i = 0; i < 2 * 2 * 3 && fit->misfit > FAR; i++) {
        int axis = i / 2 % 3;
        zg_reduction tried = fit->reduction;
        double misfit = 1;
        tried.offset[axis] += (i % 2 ? 1 : -1) * tried.ratio[axis] / (i < 2 * 3 ? 3 : 6);
        if (comparison->pairs->free_axis[axis])
            ZG_TRY(zg_comparison_misfit(comparison, &tried, &misfit, err));
        if (misfit < fit->misfit) {
            fit->misfit = misfit;
            fit->reduction = tried;
        }
    }
    return ZG_OK;
}

static zg_status choose_filter(zg_comparison *comparison, zg_fit *fit, zg_error *err) {
    zg_reduction tried = fit->reduction;
    ZG_TRY(zg_comparison_misfit(comparison, &tried, &fit->misfit, err));
    for (tried.filter = ZG_FILTER_LINEAR; tried.filter < ZG_FILTER_COUNT; tried.filter++) {
        double misfit = 1;
        if (tried.filter != fit->reduction.filter && fit->misfit > EXACT)
            ZG_TRY(zg_comparison_misfit(comparison, &tried, &misfit, err));
        if (misfit < 0.98 * fit->misfit) {
            fit->misfit = misfit;
            fit->reduction.filter = tried.filter;
        }
    }
    return ZG_OK;
}

/* Offset and filter in turn, each round on the voxels that the offset so far can predict. */
static zg_status fit_filtered(const zg_patch_pairs *pairs, const zg_reduction *start, zg_fit *fit,
                              zg_error *err) {
    *fit = (zg_fit){*start, 1, {INFINITY, INFINITY, INFINITY}, false};
    fit->reduction.filter = ZG_FILTER_BOX;
    for (int round = 0; round < MAX_ROUNDS; round++) {
        zg_filter before = fit->reduction.filter;
        zg_comparison comparison;
        zg_status status = zg_comparison_start(pairs, &fit->reduction, &comparison, err);
        bool enough = comparison.count >= FEWEST_VOXELS && comparison.energy > 0;
        if (status == ZG_OK && enough && round == 0)
            status = draw_near(&comparison, fit, err);
        if (status == ZG_OK && enough)
            status = settle_offset(&comparison, fit, err);
        if (status == ZG_OK && enough)
            status = choose_filter(&comparison, fit, err);
        zg_comparison_clear(&comparison);
        if (status != ZG_OK || !enough || (round > 0 && fit->reduction.filter == before))
            return status;
    }
    return ZG_OK;
}

/* Picked voxels change in jumps, so the offset is the middle of the best run of offsets. */
static zg_status scan_axis(zg_comparison *comparison, int axis, zg_fit *fit, zg_error *err) {
    zg_reduction tried = fit->reduction;
    bool linear = tried.filter == ZG_FILTER_LINEAR;
    bool whole = linear || tried.ratio[axis] == round(tried.ratio[axis]);
    int steps = whole ? 1 + linear : PICK_STEPS, reach = whole ? 2 : 3 * PICK_STEPS / 2;
    double centre = round(tried.offset[axis] * steps), best = INFINITY, worst = 0;
    int first = 0, last = 0;
    for (int i = -reach; i <= reach; i++) {
        double misfit = 1;
        tried.offset[axis] = (centre + i + (whole ? 0 : 0.5)) / steps;
        ZG_TRY(zg_comparison_misfit(comparison, &tried, &misfit, err));
        if (misfit < best - 1e-12)
            first = last = i;
        else if (misfit <= best + 1e-12)
            last = i;
        best = fmin(best, misfit);
        worst = fmax(worst, misfit);
    }
    fit->misfit = best;
    fit->error[axis] = INFINITY;
    if (worst > 2 * best + EXACT) {
        fit->reduction.offset[axis] = (centre + (first + last + !whole) / 2.0) / steps;
        fit->error[axis] = (whole ? 0 : 0.5 / PICK_STEPS) + (best > CLOSE ? 0.05 : 0);
    }
    return ZG_OK;
}

/* Noise that was picked, not averaged, matches only at the very voxel: so the offsets that writers
 * use are tried beside the one that filters found. */
static zg_status start_picking(zg_comparison *comparison, const zg_reduction *start,
                               const double origin[3], zg_fit *fit, zg_error *err) {
    enum { FIRST, MIDDLE, CENTRE, LAST, STATED, FILTERED, STARTS };
    zg_reduction tried = fit->reduction, filtered = fit->reduction;
    fit->misfit = INFINITY;
    for (int way = 0; way < STARTS; way++) {
        for (int axis = 0; axis < 3; axis++) {
            double ratio = start->ratio[axis];
            double offsets[STARTS] = {origin[axis],
                                      origin[axis] + floor(ratio / 2),
                                      origin[axis] + (ratio - 1) / 2 - 1e-6,
                                      origin[axis] + ratio - 1,
                                      start->offset[axis],
                                      filtered.offset[axis]};
            tried.offset[axis] = offsets[comparison->pairs->free_axis[axis] ? way : STATED];
        }
        double misfit = 1;
        ZG_TRY(zg_comparison_misfit(comparison, &tried, &misfit, err));
        if (misfit < fit->misfit) {
            fit->misfit = misfit;
            fit->reduction = tried;
        }
    }
    return ZG_OK;
}

/* Replaces `fit` if picking single voxels, or the points halfway between, explains the level far
 * better. */
static zg_status try_picking(zg_comparison *comparison, const zg_reduction *start,
                             const double origin[3], zg_filter filter, zg_fit *fit, zg_error *err) {
    zg_fit picked = {fit->reduction, 1, {INFINITY, INFINITY, INFINITY}, false};
    picked.reduction.filter = filter;
    ZG_TRY(start_picking(comparison, start, origin, &picked, err));
    for (int i = 0; i < 2 * 3 && (i < 3 || picked.misfit < fit->misfit + EXACT); i++)
        if (comparison->pairs->free_axis[i % 3])
            ZG_TRY(scan_axis(comparison, i % 3, &picked, err));
    if (picked.misfit <=
        (filter == ZG_FILTER_NEAREST ? 0.5 * fit->misfit + EXACT : 0.1 * fit->misfit))
        *fit = picked;
    return ZG_OK;
}

/* Replaces `fit` if a start some whole voxels away does far better. Patterns that repeat match at
 * many, so a near match is kept otherwise. */
static zg_status try_further(zg_comparison *comparison, const zg_reduction *start, zg_fit *fit,
                             double *smoothness, zg_error *err) {
    zg_reduction further = *start;
    int64_t moved[3];
    further.filter = ZG_FILTER_BOX;
    ZG_TRY(zg_comparison_search(comparison, &further, ZG_SEARCH_REACH, moved, smoothness, err));
    if (moved[ZG_X] == 0 && moved[ZG_Y] == 0 && moved[ZG_Z] == 0)
        return ZG_OK;
    for (int axis = 0; axis < 3; axis++)
        further.offset[axis] -= (double)moved[axis] * further.ratio[axis];
    zg_fit other;
    ZG_TRY(fit_filtered(comparison->pairs, &further, &other, err));
    if (other.misfit < 0.7 * fit->misfit)
        *fit = other;
    return ZG_OK;
}

zg_status zg_fit_pairs(const zg_patch_pairs *pairs, const zg_reduction *start,
                       const double origin[3], zg_fit *fit, zg_error *err) {
    enum { ENOUGH_TO_ACCUSE = 256 };
    zg_comparison comparison;
    double smoothness = 0;
    ZG_TRY(fit_filtered(pairs, start, fit, err));
    zg_status status = zg_comparison_start(pairs, start, &comparison, err);
    if (status == ZG_OK && comparison.count >= FEWEST_VOXELS && fit->misfit > 0.01 * CLOSE)
        status = try_further(&comparison, start, fit, &smoothness, err);
    bool enough_to_accuse = comparison.count >= ENOUGH_TO_ACCUSE;
    zg_comparison_clear(&comparison);
    if (status == ZG_OK)
        status = zg_comparison_start(pairs, &fit->reduction, &comparison, err);
    bool enough = comparison.count >= FEWEST_VOXELS && comparison.energy > 0;
    if (status == ZG_OK && enough)
        status = try_picking(&comparison, start, origin, ZG_FILTER_NEAREST, fit, err);
    if (status == ZG_OK && enough && fit->misfit > CLOSE)
        status = try_picking(&comparison, start, origin, ZG_FILTER_LINEAR, fit, err);
    zg_comparison_clear(&comparison);
    fit->unrelated = enough_to_accuse && smoothness > 0.5 && fit->misfit > 0.75;
    return status;
}

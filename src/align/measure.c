#include "align/measure.h"

#include <stdlib.h>
#include <string.h>

#include "align/fit.h"
#include "base/numbers.h"

enum {
    FINE_VOXELS = 1 << 21,   /* in one patch of the reference level */
    COARSE_VOXELS = 1 << 15, /* and of the measured one */
    SHORTEST_SIDE = 10,      /* coarse voxels that a patch needs along an axis that has them */
    MAX_CHANNELS = 4,        /* tried in turn, while some level is untold */
    SCALE_GUESSES = 3
};

typedef struct {
    zg_volume volume;
    zg_level_measurement *levels;
    double sites[ZG_MAX_LEVELS][ZG_SITES][3];
} survey;

/* Which patches one level is measured on. */
typedef struct {
    int level, reference, count;
    zg_lattice coarse, fine; /* as stated, and as measured */
    int64_t fine_size[3];
} sampling;

/* Tries `plan->reference`: false if patches of it would be too small or too costly. */
static bool size_patches(const survey *state, sampling *plan) {
    const zg_image *image = state->volume.image;
    plan->fine = zg_lattice_of(image, plan->reference);
    for (int space = 0; plan->reference > 0 && space < 3; space++)
        if (image->space_axis[space] >= 0) {
            const zg_level *placed = &state->levels[plan->reference].placed;
            plan->fine.scale[space] = placed->scale[image->space_axis[space]];
            plan->fine.shift[space] = placed->shift[image->space_axis[space]];
        }
    double ratio[3], volume = 1, voxels = 1;
    int64_t size[3];
    for (int axis = 0; axis < 3; axis++) {
        ratio[axis] =
            fmin(plan->coarse.scale[axis] / plan->fine.scale[axis], (double)plan->fine.size[axis]);
        size[axis] = (int64_t)ceil((double)plan->fine.size[axis] / fmax(ratio[axis], 0.5));
        volume *= ratio[axis];
        voxels *= (double)size[axis];
    }
    int64_t whole[3] = {size[0], size[1], size[2]};
    double most = fmin(COARSE_VOXELS, FINE_VOXELS / volume);
    zg_shrink_box(size, voxels <= ZG_SITES * most ? voxels : most);
    bool good = zg_limit_decoding(image, plan->reference, ratio, SHORTEST_SIDE, size);
    plan->count = size[ZG_X] == whole[ZG_X] && size[ZG_Y] == whole[ZG_Y] ? 1 : ZG_SITES;
    for (int axis = 0; axis < 3; axis++) {
        good &= size[axis] >= ZG_MIN(whole[axis], SHORTEST_SIDE);
        plan->fine_size[axis] = (int64_t)ceil((double)size[axis] * ratio[axis]);
    }
    zg_shrink_box(plan->fine_size, 2.0 * ZG_SITES * FINE_VOXELS / plan->count);
    return good;
}

/* The finest reference within the budget, because errors add up along a chain of levels. */
static sampling plan_sampling(const survey *state, int level) {
    sampling plan = {.level = level, .coarse = zg_lattice_of(state->volume.image, level)};
    while (!size_patches(state, &plan) && plan.reference < level - 1)
        plan.reference++;
    return plan;
}

static zg_status read_coarse(const survey *state, const sampling *plan, const zg_lattice *guess,
                             zg_patch_pairs *pairs, zg_error *err) {
    for (int i = 0; i < pairs->count; i++) {
        const zg_extent *fine = &pairs->fine[i].extent;
        double middle[3];
        int64_t size[3];
        for (int axis = 0; axis < 3; axis++) {
            double scale = plan->fine.scale[axis], length = (double)fine->size[axis];
            middle[axis] =
                scale * ((double)fine->start[axis] + (length - 1) / 2) + plan->fine.shift[axis];
            size[axis] = (int64_t)ceil(length * fmin(scale / guess->scale[axis], 2)) +
                         2 * (int64_t)(ZG_SEARCH_REACH + 1);
        }
        zg_extent extent = zg_extent_around(guess, middle, size);
        free(pairs->coarse[i].values);
        ZG_TRY(zg_patch_read(&state->volume, plan->level, &extent, &pairs->coarse[i], err));
    }
    return ZG_OK;
}

/* The whole scale that leaves `length` of `finest` voxels, or 0. Short levels allow several, so a
 * multiple of the scale before comes first. */
static double whole_scale(double finest, double length, double before) {
    double tried[] = {round(before) * round(finest / length / round(before)),
                      round(finest / length)};
    for (size_t i = 0; i < ZG_COUNT(tried); i++)
        if (fabs(finest / tried[i] - length) < 1)
            return tried[i];
    return 0;
}

/* The stated scale; or what writers mix it up with: the ratio of the shapes, and a whole number.
 * False if the guess moves no voxel noticeably from where an earlier one has it. */
static bool guess_scale(const survey *state, const sampling *plan, int number,
                        zg_lattice guesses[SCALE_GUESSES]) {
    const zg_image *image = state->volume.image;
    const zg_level *before =
        plan->level > 1 ? &state->levels[plan->level - 1].placed : image->levels;
    guesses[number] = plan->coarse;
    for (int space = 0; number > 0 && space < 3; space++) {
        int axis = image->space_axis[space];
        double finest = (double)zg_image_size(image, axis),
               length = (double)plan->coarse.size[space];
        if (length <= 2 || finest < length)
            continue;
        double scale =
            number == 1 ? whole_scale(finest, length, before->scale[axis]) : finest / length;
        guesses[number].scale[space] = scale > 0 ? scale : plan->coarse.scale[space];
    }
    for (int earlier = 0; earlier < number; earlier++) {
        double drift = 0;
        for (int axis = 0; axis < 3; axis++)
            drift = fmax(drift, fabs(guesses[number].scale[axis] - guesses[earlier].scale[axis]) *
                                    (double)plan->coarse.size[axis] / 2);
        if (drift < ZG_OFFSET_TOLERANCE)
            return false;
    }
    return true;
}

static zg_status fit_best_scale(const survey *state, const sampling *plan, zg_patch_pairs *pairs,
                                zg_fit *best, bool *rescaled, zg_error *err) {
    zg_lattice guesses[SCALE_GUESSES];
    double to_beat = INFINITY;
    for (int number = 0; number < SCALE_GUESSES && to_beat > 0; number++) {
        if (!guess_scale(state, plan, number, guesses))
            continue;
        if (number > 1 && best->misfit < 1e-6)
            break;
        zg_reduction start = {};
        double origin[3];
        for (int axis = 0; axis < 3; axis++) {
            start.ratio[axis] = guesses[number].scale[axis] / plan->fine.scale[axis];
            start.offset[axis] =
                (plan->coarse.shift[axis] - plan->fine.shift[axis]) / plan->fine.scale[axis];
            origin[axis] =
                plan->reference == 0 ? 0 : round(-plan->fine.shift[axis] / plan->fine.scale[axis]);
        }
        zg_fit fit;
        ZG_TRY(read_coarse(state, plan, &guesses[number], pairs, err));
        ZG_TRY(zg_fit_pairs(pairs, &start, origin, &fit, err));
        if (number == 0 || fit.misfit < to_beat) {
            *best = fit;
            *rescaled = number > 0;
            to_beat = fit.misfit < 1e-6 ? 0 : number == 0 ? fit.misfit / 2 : fit.misfit;
            /* Picks at a ratio just over a whole number may be that number's strides. */
            if (number == 0 && fit.reduction.filter == ZG_FILTER_NEAREST)
                to_beat = fmax(to_beat, 1e-9);
        }
    }
    return ZG_OK;
}

static zg_level_method method_of(const zg_fit *fit, const zg_level_measurement *result,
                                 const zg_image *image) {
    if (fit->reduction.filter != ZG_FILTER_LINEAR)
        return fit->reduction.filter == ZG_FILTER_NEAREST ? ZG_METHOD_STRIDED : ZG_METHOD_AVERAGED;
    /* Values taken at points are named for the convention that puts them there. */
    bool on_voxels = true, on_centres = true;
    for (int space = 0; space < 3; space++) {
        int axis = image->space_axis[space];
        if (axis < 0 || !result->told[space])
            continue;
        double scale = result->placed.scale[axis], shift = result->placed.shift[axis];
        on_voxels &= fabs(remainder(shift, 1)) < ZG_OFFSET_TOLERANCE;
        on_centres &= fabs(shift - (scale - 1) / 2) < ZG_OFFSET_TOLERANCE;
    }
    return on_voxels ? ZG_METHOD_STRIDED : on_centres ? ZG_METHOD_AVERAGED : ZG_METHOD_INTERPOLATED;
}

/* A shift within its error of a convention is that convention's. */
static double tidy_shift(double shift, double scale, double stated, double error) {
    double usual[] = {stated, (scale - 1) / 2, 0, round(2 * shift) / 2};
    for (size_t i = 0; i < ZG_COUNT(usual); i++)
        if (fabs(shift - usual[i]) <= fmin(fmax(3 * error, 0.02), 0.05))
            return usual[i];
    return round(1000 * shift) / 1000;
}

static void judge_axis(const survey *state, const sampling *plan, const zg_fit *fit, int space,
                       zg_level_measurement *result) {
    const zg_level_measurement *reference = &state->levels[plan->reference];
    double unit = plan->fine.scale[space], stated = plan->coarse.scale[space];
    double scale = result->rescaled ? unit * fit->reduction.ratio[space] : stated;
    double shift = unit * fit->reduction.offset[space] + plan->fine.shift[space];
    double drift = (scale - stated) * (double)(plan->coarse.size[space] - 1) / 2;
    double offset = shift - plan->coarse.shift[space] + drift;
    double error =
        hypot(unit * fit->error[space], plan->reference > 0 ? reference->error[space] : 0);
    bool wrong =
        fabs(offset) > fmax(ZG_OFFSET_TOLERANCE, 4 * error) || fabs(drift) > ZG_OFFSET_TOLERANCE;
    if (fit->misfit > 0.9 ||
        !(error <= fmax(0.1, 0.02 * stated) || (wrong && error < 0.25 * stated)))
        return;
    int axis = state->volume.image->space_axis[space];
    result->told[space] = true;
    result->offset[space] = offset;
    result->error[space] = error;
    result->placed.scale[axis] = scale;
    result->placed.shift[axis] = tidy_shift(shift, scale, plan->coarse.shift[space], error);
    if (wrong || result->verdict == ZG_LEVEL_UNTOLD)
        result->verdict = wrong ? ZG_LEVEL_MISPLACED : ZG_LEVEL_AGREES;
}

static void judge(const survey *state, const sampling *plan, const zg_patch_pairs *pairs,
                  const zg_fit *fit, zg_level_measurement *result) {
    const zg_image *image = state->volume.image;
    result->reference = plan->reference;
    result->match = 1 - fit->misfit;
    result->placed = image->levels[plan->level];
    for (int space = 0; space < 3; space++) {
        result->told[space] =
            !pairs->free_axis[space] &&
            (plan->coarse.scale[space] == 1 || zg_image_size(image, image->space_axis[space]) == 1);
        result->error[space] = result->told[space] ? 0 : INFINITY;
        if (pairs->free_axis[space] && !fit->unrelated)
            judge_axis(state, plan, fit, space, result);
    }
    if (result->verdict != ZG_LEVEL_UNTOLD)
        result->method = method_of(fit, result, image);
    else
        result->rescaled = false;
    /* Small labels vanish from coarse levels, and time points averaged together may look unalike.
     */
    bool same_time = image->time_axis < 0 || result->placed.scale[image->time_axis] == 1;
    if (fit->unrelated && same_time && !image->is_labels)
        result->verdict = ZG_LEVEL_UNRELATED;
}

static zg_status measure_level(const survey *state, int level, zg_level_measurement *result,
                               zg_error *err) {
    sampling plan = plan_sampling(state, level);
    zg_patch_pairs pairs = {.count = plan.count, .cancel = state->volume.io->cancel};
    /* A few planes that were not reduced are taken to be where the metadata says. */
    for (int axis = 0; axis < 3; axis++)
        pairs.free_axis[axis] = plan.coarse.size[axis] >= (plan.coarse.scale[axis] == 1 ? 6 : 2);
    zg_status status = ZG_OK;
    for (int i = 0; status == ZG_OK && i < pairs.count; i++) {
        zg_extent extent = zg_extent_around(&plan.fine, state->sites[level][i], plan.fine_size);
        status = zg_patch_read(&state->volume, plan.reference, &extent, &pairs.fine[i], err);
    }
    zg_fit fit = {};
    *result = (zg_level_measurement){};
    if (status == ZG_OK)
        status = fit_best_scale(state, &plan, &pairs, &fit, &result->rescaled, err);
    if (status == ZG_OK)
        judge(state, &plan, &pairs, &fit, result);
    for (int i = 0; i < pairs.count; i++) {
        free(pairs.fine[i].values);
        free(pairs.coarse[i].values);
    }
    return status;
}

/* 4 when nothing is left to learn. */
static int knowledge(const zg_level_measurement *result) {
    if (result->verdict == ZG_LEVEL_UNRELATED)
        return 4;
    return result->verdict == ZG_LEVEL_UNTOLD
               ? 0
               : 1 + result->told[0] + result->told[1] + result->told[2];
}

static zg_status measure_volume(survey *state, bool first, bool *done, zg_error *err) {
    ZG_TRY(zg_find_sites(&state->volume, state->sites, err));
    *done = true;
    for (int level = 1; level < state->volume.image->level_count; level++) {
        zg_level_measurement *kept = &state->levels[level], result;
        if (!first && knowledge(kept) == 4)
            continue;
        ZG_TRY(measure_level(state, level, &result, err));
        if (first || knowledge(&result) > knowledge(kept))
            *kept = result;
        *done &= knowledge(kept) == 4;
    }
    return ZG_OK;
}

zg_status zg_measure_levels(const zg_image *image, const zg_io *io,
                            zg_level_measurement levels[ZG_MAX_LEVELS], zg_error *err) {
    survey state = {.volume = {.image = image, .io = io}, .levels = levels};
    int64_t times = zg_image_size(image, image->time_axis);
    int64_t channels = zg_image_size(image, image->channel_axis);
    int64_t tried_channels = ZG_MIN(channels, MAX_CHANNELS);
    int64_t tried_times[] = {times / 2, 0, times - 1};
    bool done = image->level_count < 2;
    /* Each of some channels at the middle time, then the first channel at the first and last. */
    for (int64_t i = 0; !done && i < tried_channels + ZG_MIN(times - 1, 2); i++) {
        if (image->channel_axis >= 0)
            state.volume.index[image->channel_axis] =
                i < tried_channels ? i * channels / tried_channels : 0;
        if (image->time_axis >= 0)
            state.volume.index[image->time_axis] = tried_times[ZG_MAX(i + 1 - tried_channels, 0)];
        ZG_TRY(measure_volume(&state, i == 0, &done, err));
    }
    return ZG_OK;
}

#include "align/compare.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "image/region.h"

enum {
    GROUP_SIDE = 4,
    GROUPS = ZG_SITES * GROUP_SIDE * GROUP_SIDE * GROUP_SIDE,
    FEWEST_AFTER_TRIM = 4,
    SEARCHED_VOXELS = 1 << 14 /* for each shift that a search tries */
};

/* The step of the numerical derivative, in fine voxels. */
#define NUDGE 0.125

/* The coarse voxels centred at least `margin` inside the fine patch. */
static void voxels_within(const zg_extent *fine, const zg_extent *coarse,
                          const zg_reduction *around, int axis, double margin, zg_extent *used) {
    double low = (double)fine->start[axis] - 0.5 + margin - around->offset[axis];
    double high = low + (double)fine->size[axis] - 2 * margin;
    double first = fmax(ceil(low / around->ratio[axis]), (double)coarse->start[axis]);
    double last = fmin(floor(high / around->ratio[axis]),
                       (double)(coarse->start[axis] + coarse->size[axis] - 1));
    used->start[axis] = last >= first ? (int64_t)first : 0;
    used->size[axis] = last >= first ? (int64_t)(last - first) + 1 : 0;
}

/* Edges, where filters run out of data, are left out as far as the patch can spare them. */
static zg_extent usable_extent(const zg_extent *fine, const zg_extent *coarse,
                               const zg_reduction *around) {
    static const double margins[] = {1.25, 0.75, 0};
    zg_extent used = {};
    for (int axis = 0; axis < 3; axis++)
        for (size_t i = 0; i < ZG_COUNT(margins) && used.size[axis] < FEWEST_AFTER_TRIM; i++)
            voxels_within(fine, coarse, around, axis, margins[i] * around->ratio[axis], &used);
    return used;
}

static double remove_mean(float *values, size_t count) {
    double sum = 0, energy = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    for (size_t i = 0; i < count; i++) {
        values[i] = (float)(values[i] - sum / (double)count);
        energy += (double)values[i] * values[i];
    }
    return energy;
}

static double dot(const float *a, const float *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (double)a[i] * b[i];
    return sum;
}

static float slope_at(const zg_patch *patch, const int64_t at[3], int axis) {
    int64_t low[3] = {at[0], at[1], at[2]}, high[3] = {at[0], at[1], at[2]};
    low[axis] -= at[axis] > patch->extent.start[axis];
    high[axis] += at[axis] + 1 < patch->extent.start[axis] + patch->extent.size[axis];
    float rise = *zg_patch_at(patch, high[0], high[1], high[2]) -
                 *zg_patch_at(patch, low[0], low[1], low[2]);
    return high[axis] > low[axis] ? rise / (float)(high[axis] - low[axis]) : 0;
}

static size_t gather_pair(zg_comparison *comparison, int pair, size_t next) {
    const zg_patch *coarse = &comparison->pairs->coarse[pair];
    const zg_extent *used = &comparison->used[pair];
    for (int64_t i = 0, count = zg_extent_count(used); i < count; i++, next++) {
        int64_t at[3], rest = i, group = pair;
        for (int axis = 0; axis < 3; rest /= used->size[axis++]) {
            at[axis] = used->start[axis] + rest % used->size[axis];
            group = group * GROUP_SIDE + rest % used->size[axis] * GROUP_SIDE / used->size[axis];
        }
        comparison->stored[next] = *zg_patch_at(coarse, at[ZG_X], at[ZG_Y], at[ZG_Z]);
        comparison->group[next] = (unsigned char)group;
        for (int axis = 0; axis < 3; axis++)
            comparison->slope[axis][next] = slope_at(coarse, at, axis);
    }
    return next;
}

zg_status zg_comparison_start(const zg_patch_pairs *pairs, const zg_reduction *around,
                              zg_comparison *comparison, zg_error *err) {
    *comparison = (zg_comparison){.pairs = pairs};
    for (int pair = 0; pair < pairs->count; pair++) {
        comparison->used[pair] =
            usable_extent(&pairs->fine[pair].extent, &pairs->coarse[pair].extent, around);
        comparison->count += (size_t)zg_extent_count(&comparison->used[pair]);
    }
    size_t count = comparison->count, next = 0;
    comparison->stored = calloc(6 * count + 1, sizeof(float));
    comparison->group = calloc(count + 1, 1);
    if (!comparison->stored || !comparison->group)
        return zg_out_of_memory(err);
    comparison->predicted = comparison->stored + count;
    comparison->nudged = comparison->stored + 2 * count;
    for (size_t axis = 0; axis < 3; axis++)
        comparison->slope[axis] = comparison->stored + (3 + axis) * count;
    for (int pair = 0; pair < pairs->count; pair++)
        next = gather_pair(comparison, pair, next);
    comparison->energy = remove_mean(comparison->stored, count);
    for (int axis = 0; axis < 3; axis++)
        remove_mean(comparison->slope[axis], count);
    return ZG_OK;
}

void zg_comparison_clear(zg_comparison *comparison) {
    free(comparison->stored);
    free(comparison->group);
    *comparison = (zg_comparison){};
}

/* Leaves the prediction in `out`, less its mean, and its sum of squares in `*energy`. */
static zg_status predict_all(const zg_comparison *comparison, const zg_reduction *reduction,
                             float *out, double *energy, zg_error *err) {
    ZG_TRY(zg_check_cancel(comparison->pairs->cancel, err));
    zg_patch part = {.values = out};
    for (int pair = 0; pair < comparison->pairs->count; pair++) {
        part.extent = comparison->used[pair];
        if (zg_extent_count(&part.extent) > 0)
            ZG_TRY(zg_predict(&comparison->pairs->fine[pair], reduction, &part, err));
        part.values += zg_extent_count(&part.extent);
    }
    *energy = remove_mean(out, comparison->count);
    return ZG_OK;
}

zg_status zg_comparison_misfit(zg_comparison *comparison, const zg_reduction *reduction,
                               double *misfit, zg_error *err) {
    double energy = 0;
    ZG_TRY(predict_all(comparison, reduction, comparison->predicted, &energy, err));
    double correlation = dot(comparison->stored, comparison->predicted, comparison->count) /
                         (sqrt(energy) * sqrt(comparison->energy));
    *misfit = correlation > 0 ? fmax(1 - correlation * correlation, 0) : 1;
    return ZG_OK;
}

/* The best offset leaves residuals that do not correlate with the stored level's slopes. Least
 * squares would favour offsets between voxels instead, where interpolation smooths the noise. */
typedef struct {
    double score[3];     /* those correlations */
    zg_affine response;  /* how fast the offsets lower them */
    double spread[3][3]; /* their covariance */
    bool textured[3];
} equations;

static void add_outer(double sum[3][3], const double terms[3]) {
    for (int a = 0; a < 3; a++)
        for (int b = 0; b < 3; b++)
            sum[a][b] += terms[a] * terms[b];
}

static void sum_scores(const zg_comparison *comparison, double gain, equations *sums) {
    double by_group[GROUPS][3] = {};
    double least_noise = 1e-7 * comparison->energy / (double)comparison->count;
    for (size_t i = 0; i < comparison->count; i++) {
        double residual = comparison->stored[i] - gain * comparison->predicted[i], terms[3];
        for (int axis = 0; axis < 3; axis++) {
            terms[axis] = sums->textured[axis] ? comparison->slope[axis][i] * residual : 0;
            sums->score[axis] += terms[axis];
            by_group[comparison->group[i]][axis] += terms[axis];
        }
        add_outer(sums->spread, terms);
    }
    for (int group = 0; group < GROUPS; group++)
        add_outer(sums->spread, by_group[group]);
    for (int axis = 0; axis < 3; axis++)
        if (sums->textured[axis])
            sums->spread[axis][axis] +=
                least_noise *
                dot(comparison->slope[axis], comparison->slope[axis], comparison->count);
}

static zg_status sum_responses(zg_comparison *comparison, const zg_reduction *reduction,
                               double gain, equations *sums, zg_error *err) {
    size_t count = comparison->count;
    sums->response = zg_affine_identity();
    for (int moved = 0; moved < 3; moved++) {
        if (!sums->textured[moved])
            continue;
        zg_reduction nudged = *reduction;
        double energy = 0;
        nudged.offset[moved] += NUDGE;
        ZG_TRY(predict_all(comparison, &nudged, comparison->nudged, &energy, err));
        for (int axis = 0; axis < 3; axis++)
            if (sums->textured[axis])
                sums->response.m[axis][moved] =
                    gain / NUDGE *
                    (dot(comparison->slope[axis], comparison->nudged, count) -
                     dot(comparison->slope[axis], comparison->predicted, count));
    }
    return ZG_OK;
}

zg_status zg_comparison_step(zg_comparison *comparison, const zg_reduction *reduction,
                             double step[3], double error[3], zg_error *err) {
    equations sums = {};
    double energy = 0;
    for (int axis = 0; axis < 3; axis++) {
        const float *slope = comparison->slope[axis];
        sums.textured[axis] = comparison->pairs->free_axis[axis] &&
                              dot(slope, slope, comparison->count) > 1e-7 * comparison->energy;
        step[axis] = 0;
        error[axis] = INFINITY;
    }
    ZG_TRY(predict_all(comparison, reduction, comparison->predicted, &energy, err));
    double gain = dot(comparison->stored, comparison->predicted, comparison->count) / energy;
    if (!(gain > 0 && isfinite(gain)))
        return ZG_OK;
    sum_scores(comparison, gain, &sums);
    ZG_TRY(sum_responses(comparison, reduction, gain, &sums, err));
    zg_affine inverse;
    if (!zg_affine_invert(&sums.response, &inverse))
        return ZG_OK;
    for (int axis = 0; axis < 3; axis++) {
        const double *row = inverse.m[axis];
        double weighted[3] = {zg_dot(sums.spread[0], row), zg_dot(sums.spread[1], row),
                              zg_dot(sums.spread[2], row)};
        if (sums.textured[axis] && isfinite(zg_dot(row, sums.score))) {
            step[axis] = zg_dot(row, sums.score);
            error[axis] = sqrt(fabs(zg_dot(row, weighted)));
        }
    }
    return ZG_OK;
}

typedef struct {
    double count, a, b, aa, bb, ab;
} moments;

/* Adds the voxels u of `a` for which `b` has a voxel u + moved, from every `skip`th row. */
static void add_overlap(const zg_patch *a, const zg_patch *b, const int64_t moved[3], int64_t skip,
                        moments *sums) {
    int64_t low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        int64_t start = b->extent.start[axis] - moved[axis];
        low[axis] = ZG_MAX(a->extent.start[axis], start);
        high[axis] =
            ZG_MIN(a->extent.start[axis] + a->extent.size[axis], start + b->extent.size[axis]);
    }
    for (int64_t z = low[ZG_Z]; low[ZG_X] < high[ZG_X] && z < high[ZG_Z]; z++)
        for (int64_t y = low[ZG_Y] + z % skip; y < high[ZG_Y]; y += skip) {
            const float *own = zg_patch_at(a, low[ZG_X], y, z);
            const float *other =
                zg_patch_at(b, low[ZG_X] + moved[ZG_X], y + moved[ZG_Y], z + moved[ZG_Z]);
            for (int64_t x = 0; x < high[ZG_X] - low[ZG_X]; x++) {
                sums->a += own[x];
                sums->b += other[x];
                sums->aa += (double)own[x] * own[x];
                sums->bb += (double)other[x] * other[x];
                sums->ab += (double)own[x] * other[x];
            }
            sums->count += (double)(high[ZG_X] - low[ZG_X]);
        }
}

/* Of the prediction with `others`, or with itself for nullptr. 0 if they overlap too little. */
static double shifted_correlation(const zg_comparison *comparison, const zg_patch *others,
                                  const int64_t moved[3]) {
    int64_t skip = 1 + (int64_t)comparison->count / SEARCHED_VOXELS;
    zg_patch part = {.values = comparison->predicted};
    moments sums = {};
    for (int pair = 0; pair < comparison->pairs->count; pair++) {
        part.extent = comparison->used[pair];
        add_overlap(&part, others ? &others[pair] : &part, moved, skip, &sums);
        part.values += zg_extent_count(&part.extent);
    }
    double correlation =
        (sums.ab - sums.a * sums.b / sums.count) /
        sqrt((sums.aa - sums.a * sums.a / sums.count) * (sums.bb - sums.b * sums.b / sums.count));
    return 3 * sums.count * (double)skip >= (double)comparison->count && isfinite(correlation)
               ? correlation
               : 0;
}

zg_status zg_comparison_search(zg_comparison *comparison, const zg_reduction *reduction, int reach,
                               int64_t moved[3], double *smoothness, zg_error *err) {
    double energy = 0;
    ZG_TRY(predict_all(comparison, reduction, comparison->predicted, &energy, err));
    *smoothness = shifted_correlation(comparison, nullptr, (int64_t[]){1, 0, 0});
    int64_t at[3] = {}, sides[3];
    for (int axis = 0; axis < 3; axis++) {
        sides[axis] = comparison->pairs->free_axis[axis] ? 2 * reach + 1 : 1;
        moved[axis] = 0;
    }
    double best = -INFINITY;
    do {
        int64_t tried[3] = {at[0] - sides[0] / 2, at[1] - sides[1] / 2, at[2] - sides[2] / 2};
        double distance = (double)(llabs(tried[0]) + llabs(tried[1]) + llabs(tried[2]));
        /* Of equal matches, the nearest wins. */
        double score =
            shifted_correlation(comparison, comparison->pairs->coarse, tried) - 1e-4 * distance;
        if (score > best) {
            best = score;
            memcpy(moved, tried, sizeof tried);
        }
    } while (zg_index_next(at, sides, 3, -1));
    return ZG_OK;
}

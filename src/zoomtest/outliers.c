/* Spikes, which stand out from their neighbours, and boiling, which stays far above its floor. */
#include <stdlib.h>
#include <string.h>

#include "zoomtest/trial.h"

enum { NEIGHBOURS = 5, BOILING_PAIRS = 5, BEAT_PAIRS = 2 };

static constexpr double DEVIATIONS = 6;

/* The shares of the grain by which it must change: for good, in the frame or in a region, or for a
 * moment. */
static constexpr double FRAME_SHARE = 0.12;
static constexpr double REGION_SHARE = 0.25;
static constexpr double BEAT_SHARE = 0.4;

const char *const zg_measure_names[] = {"tone", "struct", "change of grain"};

double zg_measure_of(const zg_step *step, zg_measure measure, int region) {
    return measure == ZG_TONE     ? fabs(step->pair[region].tone)
           : measure == ZG_STRUCT ? step->pair[region].churn
                                  : fabs(step->grain_change[region]);
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, int count) {
    qsort(values, (size_t)count, sizeof *values, ascending);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

bool zg_stands_out(const double *values, int count, int at, double *usual) {
    double around[2 * NEIGHBOURS];
    int found = 0;
    for (int i = ZG_MAX(at - NEIGHBOURS, 0); i <= at + NEIGHBOURS && i < count; i++)
        if (i != at)
            around[found++] = values[i];
    *usual = found ? median(around, found) : values[at];
    if (found < 2)
        return false;
    for (int i = 0; i < found; i++)
        around[i] = fabs(around[i] - *usual);
    /* The factor makes the median deviation of normal noise its standard deviation. */
    double deviation = 1.4826 * median(around, found);
    return values[at] - *usual > fmax(DEVIATIONS * deviation, ZG_VISIBLE_LEVELS);
}

static double excess(const zg_outlier *outlier) {
    return outlier->value - outlier->usual;
}

/* The whole frame speaks for a pair unless a region stands out twice as far. */
static double prominence(const zg_outlier *outlier) {
    return excess(outlier) * (outlier->region == 0 ? 2 : 1);
}

static void merge(zg_outlier *into, zg_outlier found) {
    found.regions |= into->regions | 1U << found.region;
    if (!into->regions || prominence(&found) > prominence(into))
        *into = found;
    into->regions = found.regions;
}

/* Linear sampling sharpens or softens a picture for a frame or two as its voxels pass the size of a
 * pixel. That beat ends where it began, so a modest change of grain counts only if it lasts. */
static bool grain_pops(const zg_series *series, int pair, int region, double excess) {
    const zg_step *step = &series->steps[pair];
    double grain = fmax(step->frame[region].grain, step[1].frame[region].grain);
    double around[2 * NEIGHBOURS + 1], lasting = 0;
    int last = series->count - 2, found = 0;
    for (int k = ZG_MAX(pair - NEIGHBOURS, 0); k <= ZG_MIN(pair + NEIGHBOURS, last); k++)
        around[found++] = series->steps[k].grain_change[region];
    double trend = median(around, found);
    for (int k = ZG_MAX(pair - BEAT_PAIRS, 0); k <= ZG_MIN(pair + BEAT_PAIRS, last); k++)
        lasting += series->steps[k].grain_change[region] - trend;
    bool lasts = pair > 0 && pair < last && lasting / (step->grain_change[region] - trend) > 0.7;
    /* Longer steps than the standard 5% take more of a smooth change at once. */
    double strides = fabs(log(step[1].pixel_size / step->pixel_size)) / 0.05;
    double share =
        region ? REGION_SHARE : ZG_CLAMP(FRAME_SHARE * strides, FRAME_SHARE, REGION_SHARE);
    return excess > grain * (lasts ? share : BEAT_SHARE);
}

static bool is_real(const zg_series *series, const zg_outlier *spike) {
    double beyond = excess(spike) - series->steps[spike->worst].allowance[spike->region];
    return beyond > ZG_VISIBLE_LEVELS && (spike->measure != ZG_GRAIN_CHANGE ||
                                          grain_pops(series, spike->worst, spike->region, beyond));
}

/* `by_pair` has a place for each pair, as `values` has. */
static void find_spikes(const zg_series *series, int region, double *values, zg_outlier *by_pair) {
    int pairs = series->count - 1;
    for (zg_measure measure = 0; measure < ZG_MEASURES; measure++) {
        for (int k = 0; k < pairs; k++)
            values[k] = zg_measure_of(&series->steps[k], measure, region);
        for (int k = 0; k < pairs; k++) {
            zg_outlier spike = {k, k, k, region, measure, .value = values[k]};
            if (zg_stands_out(values, pairs, k, &spike.usual) && is_real(series, &spike))
                merge(&by_pair[k], spike);
        }
    }
}

static bool boils(const zg_series *series, int pair, int region) {
    return pair + 1 < series->count && series->steps[pair].boiling >> region & 1;
}

static void find_boiling(const zg_series *series, int region, zg_outlier *by_pair) {
    int pairs = series->count - 1;
    for (int first = 0, stop = 0; first < pairs; first = ++stop) {
        int boiling = 0;
        /* One quiet pair does not end a stretch. */
        while (boils(series, stop, region) || (boiling > 0 && boils(series, stop + 1, region)))
            boiling += boils(series, stop++, region);
        for (int k = first; k < stop && boiling >= ZG_MIN(BOILING_PAIRS, pairs); k++)
            merge(&by_pair[k],
                  (zg_outlier){k, k, k, region, ZG_STRUCT, series->steps[k].pair[region].churn,
                               zg_step_floor(&series->steps[k], region), 0, true});
    }
}

/* Moves those that were found to the front. With `join`, neighbours become one stretch. */
static int gather(zg_outlier *by_pair, int pairs, bool join) {
    int count = 0;
    for (int k = 0; k < pairs; k++) {
        if (!by_pair[k].regions)
            continue;
        if (join && count > 0 && by_pair[count - 1].last == k - 1) {
            zg_outlier *stretch = &by_pair[count - 1];
            int first = stretch->first;
            merge(stretch, by_pair[k]);
            stretch->first = first;
            stretch->last = k;
        } else {
            by_pair[count++] = by_pair[k];
        }
    }
    return count;
}

/* Labels are never blended, so that they change level outright is no fault. */
static void excuse_labels(zg_trial *trial, zg_outlier *by_pair) {
    const zg_scene *scene = trial->subject.scene;
    for (int k = 0; scene && scene->level_blend && k + 1 < trial->series.count; k++) {
        if (by_pair[k].regions &&
            zg_step_changes(&trial->series.steps[k], ZG_LABEL_LEVEL, nullptr, 0)) {
            by_pair[k].regions = 0;
            trial->label_switches++;
        }
    }
}

static int worst_first(const void *a, const void *b) {
    const zg_outlier *one = a, *other = b;
    return excess(one) != excess(other) ? (excess(one) < excess(other) ? 1 : -1)
                                        : one->worst - other->worst;
}

zg_status zg_find_outliers(zg_trial *trial, zg_error *err) {
    int pairs = trial->series.count - 1, regions = trial->gauge.region_count;
    zg_outlier *spikes = trial->outliers = calloc(2 * (size_t)pairs, sizeof *spikes);
    double *values = calloc((size_t)pairs, sizeof *values);
    if (!spikes || !values) {
        free(values);
        return zg_out_of_memory(err);
    }
    zg_outlier *stretches = spikes + pairs;
    for (int region = 0; region < regions; region++) {
        find_spikes(&trial->series, region, values, spikes);
        find_boiling(&trial->series, region, stretches);
    }
    excuse_labels(trial, spikes);
    int spike_count = gather(spikes, pairs, false), boil_count = gather(stretches, pairs, true);
    memmove(spikes + spike_count, stretches, (size_t)boil_count * sizeof *stretches);
    trial->outlier_count = spike_count + boil_count;
    qsort(trial->outliers, (size_t)trial->outlier_count, sizeof *spikes, worst_first);
    free(values);
    return ZG_OK;
}

zg_summary zg_summarize(const zg_series *series, int region) {
    zg_summary summary = {};
    int pairs = series->count - 1;
    for (const zg_step *step = series->steps; step < series->steps + pairs; step++) {
        summary.most_tone = fmax(summary.most_tone, fabs(step->pair[region].tone));
        summary.tone += fabs(step->pair[region].tone) / pairs;
        summary.churn += step->pair[region].churn / pairs;
        summary.resampled_floor += step->resampled_floor[region] / pairs;
        summary.stroke_floor += step->stroke_floor[region] / pairs;
        summary.floor += zg_step_floor(step, region) / pairs;
    }
    for (int k = 0; k < series->count; k++)
        summary.grain += series->steps[k].frame[region].grain / series->count;
    return summary;
}

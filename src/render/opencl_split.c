#include "render/opencl_split.h"

#include "base/numbers.h"
#include "render/opencl_programs.h"

/* Watchdogs allow two seconds or more. The cost of a sample is several times what we measure. */
static constexpr double LAUNCH_SECONDS = 0.2;
static constexpr double CYCLES_PER_SAMPLE = 1000;

enum {
    SHADED_COST = 8,
    OVERLAPPED_BANDS = 4,
    LEAST_BAND_PIXELS = 1 << 17,
    MOST_BAND_PIXELS = 1 << 20
};

/* The most samples that one ray can take from a tap, with nothing skipped. */
static double tap_samples(const zg_cast *cast, const zg_tap *tap) {
    double extent[3], step[3];
    for (int axis = 0; axis < 3; axis++) {
        extent[axis] = (double)tap->entries[axis] / tap->entry_scale[axis];
        step[axis] = tap->lattice[axis].step;
    }
    return fmin(zg_length(extent) / zg_length(step), (double)cast->far - cast->near) + 1;
}

static double step_samples(const int32_t *words, int at) {
    if (words[at] == ZG_STEP_PAINT_LABELS)
        return pow(2.0 * ((const zg_paint *)(words + at))->outline + 1, 2);
    if (words[at] > ZG_STEP_LABEL_RAYS)
        return 1;
    const zg_cast *cast = (const zg_cast *)(words + at);
    const zg_tap *taps = (const zg_tap *)(words + cast->taps_at);
    double samples = 1;
    for (const zg_tap *tap = taps; tap < taps + cast->tap_count; tap++)
        samples +=
            tap->channel_count * (ZG_STEP_CASTS_RAYS(cast->kind) ? tap_samples(cast, tap) : 1);
    return cast->kind == ZG_STEP_COMPOSITE && cast->shaded ? SHADED_COST * samples : samples;
}

/* Whole groups, at least one, and no more than cover `length`. */
static int in_groups(double wanted, int length, int group) {
    return group * (int)fmin(fmax(floor(wanted / group), 1), (double)zg_ceil_div(length, group));
}

zg_launch_size zg_opencl_split(const zg_opencl_info *info, const zg_job *job, bool overlap) {
    double samples = 1;
    for (int step = 0; step < job->step_count; step++)
        samples = fmax(samples, step_samples(job->words, job->steps[step]));
    double rays = LAUNCH_SECONDS * info->lane_cycles / CYCLES_PER_SAMPLE / samples;
    double overlapped = ZG_CLAMP((double)job->width * job->height / OVERLAPPED_BANDS,
                                 LEAST_BAND_PIXELS, MOST_BAND_PIXELS);
    if (overlap && (job->rgb || job->values))
        rays = fmin(rays, overlapped + (ZG_GROUP_ROWS - 1.0) * job->width);
    return (zg_launch_size){
        in_groups(rays / ZG_GROUP_ROWS + ZG_GROUP_COLUMNS - 1, job->width, ZG_GROUP_COLUMNS),
        in_groups(rays / job->width, job->height, ZG_GROUP_ROWS)};
}

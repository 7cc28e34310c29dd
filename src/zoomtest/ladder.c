/* The mean tone of a flat patch over a ladder of mark sizes. */
#include <stdlib.h>

#include "zoomtest/trial.h"

enum { RUNGS = 64, SIDE = 256 };

/* A flat tone that drifts is rounded to 8 bits, and so moves in steps of one level. */
static constexpr double KINK_LEVELS = 1.1;
static constexpr double REVERSAL_LEVELS = 2;

/* Each step is taken between registered rungs, over the same marks, so the chance of which marks
 * happen to be in view does not enter the curve. */
static void judge(zg_trial *trial, double *steps) {
    const zg_series *ladder = &trial->ladder;
    double *tones = trial->ladder_tones, rise = 0, fall = 0;
    double lowest = tones[0] = ladder->steps[0].frame[0].tone, highest = lowest;
    for (int k = 1; k < ladder->count; k++) {
        tones[k] = tones[k - 1] + ladder->steps[k - 1].pair[0].tone;
        lowest = fmin(lowest, tones[k]);
        highest = fmax(highest, tones[k]);
        rise = fmax(rise, tones[k] - lowest);
        fall = fmax(fall, highest - tones[k]);
    }
    trial->reversal = fmin(rise, fall);
    trial->reverses = trial->reversal > REVERSAL_LEVELS;
    for (int sign = -1; sign <= 1; sign += 2) {
        double usual = 0;
        for (int k = 0; k + 1 < ladder->count; k++)
            steps[k] = sign * ladder->steps[k].pair[0].tone;
        for (int k = 0; k + 1 < ladder->count; k++) {
            if (zg_stands_out(steps, ladder->count - 1, k, &usual) &&
                steps[k] - fmax(usual, 0) > fmax(trial->kink_size, KINK_LEVELS)) {
                trial->kink = k;
                trial->kink_size = steps[k] - fmax(usual, 0);
            }
        }
    }
}

zg_status zg_run_ladder(zg_trial *trial, zg_error *err) {
    const zg_subject *subject = &trial->subject;
    bool own_sizes = subject->mark_size > 0;
    double first = own_sizes ? subject->ladder[0] : subject->source.pixel_size;
    double last = own_sizes ? subject->ladder[1] : trial->last_pixel_size;
    zg_gauge_settings settings = {.width = own_sizes ? SIDE : trial->settings.width,
                                  .height = own_sizes ? SIDE : trial->settings.height,
                                  .ratio = pow(last / first, 1.0 / (RUNGS - 1))};
    zg_gauge gauge;
    zg_series_plan plan = {.gauge = &gauge,
                           .source = &subject->source,
                           .draw = subject->source.draw_patch,
                           .request = {-1, settings.width, settings.height, .pixel_size = first},
                           .count = RUNGS,
                           .last_pixel_size = last,
                           .meter = &trial->meter,
                           .cancel = trial->cancel};
    trial->kink = -1;
    if (!(trial->ladder_tones = calloc(RUNGS, sizeof *trial->ladder_tones)))
        return zg_out_of_memory(err);
    zg_meter_start(&trial->meter, "ladder", RUNGS, 0);
    zg_status status = zg_gauge_open(&settings, trial->pool, &gauge, err);
    if (status == ZG_OK)
        status = zg_series_measure(&plan, &trial->ladder, err);
    zg_gauge_close(&gauge);
    if (status == ZG_OK)
        judge(trial, (double[RUNGS]){});
    return status;
}

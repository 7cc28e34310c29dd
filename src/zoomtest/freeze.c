/* Reruns the worst few frames of the zoom with one suspect at a time held or switched off. */
#include <stdlib.h>

#include "zoomtest/trial.h"

enum { FRAMES = 8 };

static void fill_row(const zg_trial *trial, const zg_series *series, zg_freeze_row *row) {
    const zg_outlier *about = trial->outlier_count ? trial->outliers : nullptr;
    int region = about ? about->region : 0;
    zg_summary summary = zg_summarize(series, region);
    row->churn = summary.churn;
    row->most_tone = summary.most_tone;
    for (int k = 0; k + 1 < series->count; k++)
        row->most_churn = fmax(row->most_churn, series->steps[k].pair[region].churn);
    if (!about)
        return;
    const zg_step *worst = &series->steps[about->worst - trial->frozen_first];
    row->value = zg_measure_of(worst, about->measure, region);
    row->guilty = row->value - about->usual < (about->value - about->usual) / 3;
}

static int highest_over_floor(const zg_series *series) {
    int found = 0;
    double most = -INFINITY;
    for (int k = 0; k + 1 < series->count; k++) {
        double over = series->steps[k].pair[0].churn - zg_step_floor(&series->steps[k], 0);
        found = over > most ? k : found;
        most = fmax(most, over);
    }
    return found;
}

zg_status zg_run_freeze(zg_trial *trial, zg_error *err) {
    const zg_frame_source *source = &trial->subject.source;
    int pair = trial->outlier_count ? trial->outliers->worst : highest_over_floor(&trial->series);
    int count = trial->frozen_count = ZG_MIN(FRAMES, trial->series.count);
    int first = trial->frozen_first =
        ZG_CLAMP(pair + 1 - count / 2, 0, trial->series.count - count);
    int suspects = zg_count_names(source->suspects);
    if (!(trial->freezes = calloc((size_t)suspects + 1, sizeof *trial->freezes)))
        return zg_out_of_memory(err);
    fill_row(trial, &(zg_series){trial->series.steps + first, count},
             &trial->freezes[trial->freeze_count++]);

    zg_series_plan plan = {.gauge = &trial->gauge,
                           .source = source,
                           .draw = source->draw,
                           .request = zg_trial_request(trial, first),
                           .count = count,
                           .last_pixel_size = trial->series.steps[first + count - 1].pixel_size,
                           .meter = &trial->meter,
                           .cancel = trial->cancel};
    plan.request.freeze_at = trial->series.steps[pair].pixel_size;
    zg_meter_start(&trial->meter, "freeze", (int64_t)suspects * count, 0);
    zg_status status = ZG_OK;
    for (int i = 0; i < suspects && status == ZG_OK; i++) {
        zg_series series;
        zg_freeze_row *row = &trial->freezes[trial->freeze_count++];
        row->suspect = plan.request.freeze = source->suspects[i];
        if ((status = zg_series_measure(&plan, &series, err)) == ZG_OK)
            fill_row(trial, &series, row);
        zg_series_free(&series);
    }
    return status;
}

#include "zoomtest/trial.h"

#include <stdio.h>
#include <stdlib.h>

const char *const zg_instrument_names[] = {"pop",    "floors", "freeze", "pan",
                                           "ladder", "look",   nullptr};

zg_frame_request zg_trial_request(const zg_trial *trial, int frame) {
    return (zg_frame_request){.index = frame,
                              .width = trial->settings.width,
                              .height = trial->settings.height,
                              .pixel_size = trial->series.steps[frame].pixel_size};
}

const char *zg_region_name(const zg_trial *trial, int region, char text[ZG_REGION_NAME_SIZE]) {
    if (region == 0)
        snprintf(text, ZG_REGION_NAME_SIZE, "the whole frame");
    else if (region < ZG_FIRST_MASK)
        snprintf(text, ZG_REGION_NAME_SIZE, "row %d, column %d", (region - 1) / ZG_GRID + 1,
                 (region - 1) % ZG_GRID + 1);
    else
        snprintf(text, ZG_REGION_NAME_SIZE, "mask %s", trial->mask_names[region - ZG_FIRST_MASK]);
    return text;
}

/* The pop metric always runs: the others start from what it finds. */
static void choose_instruments(zg_trial *trial) {
    const zg_subject *subject = &trial->subject;
    const char *finished = subject->finished ? "Finished frames cannot be drawn again." : nullptr;
    trial->skipped[ZG_PAN] = finished ? finished : subject->cannot_pan;
    if (zg_count_names(subject->source.suspects) == 0)
        trial->skipped[ZG_FREEZE] = finished ? finished : "The renderer names no suspects.";
    if (!subject->source.draw_patch)
        trial->skipped[ZG_LADDER] = finished ? finished : "The renderer paints no flat patch.";
    for (int instrument = ZG_FLOORS; instrument < ZG_INSTRUMENTS; instrument++)
        if (!(trial->instruments >> instrument & 1))
            trial->skipped[instrument] = "It was not asked for.";
}

static zg_status measure_zoom(zg_trial *trial, zg_error *err) {
    const zg_subject *subject = &trial->subject;
    const zg_gauge_settings *settings = &trial->settings;
    zg_stroke_floors floors;
    ZG_TRY(zg_gauge_open(settings, trial->pool, &trial->gauge, err));
    ZG_TRY(zg_plane_new(settings->width, settings->height, &trial->churn_map, err));
    if (!trial->skipped[ZG_FLOORS])
        ZG_TRY(
            zg_stroke_floors_measure(settings->ratio, settings->filter, trial->pool, &floors, err));
    zg_series_plan plan = {
        .gauge = &trial->gauge,
        .source = &subject->source,
        .draw = subject->source.draw,
        .request = {0, settings->width, settings->height, .pixel_size = subject->source.pixel_size},
        .count = trial->frames ? trial->frames : ZG_MAX_ZOOM_FRAMES + 1,
        .last_pixel_size = subject->finished ? 0 : trial->last_pixel_size,
        .may_end = subject->finished && !subject->frame_count,
        .parallel = subject->parallel,
        .with_internals = true,
        .floors = trial->skipped[ZG_FLOORS] ? nullptr : &floors,
        .churn_map = &trial->churn_map,
        .meter = &trial->meter,
        .cancel = trial->cancel};
    zg_meter_start(&trial->meter, "zoom", trial->frames, 0);
    ZG_TRY(zg_series_measure(&plan, &trial->series, err));
    if (trial->series.count < 2)
        return zg_fail(err, ZG_ERR_FORMAT, "%s has fewer than two frames", subject->name);
    if (trial->series.count > ZG_MAX_ZOOM_FRAMES)
        return zg_fail(err, ZG_ERR_LIMIT, "%s has more frames than the limit of %d", subject->name,
                       ZG_MAX_ZOOM_FRAMES);
    return ZG_OK;
}

zg_status zg_trial_run(zg_trial *trial, zg_error *err) {
    choose_instruments(trial);
    ZG_TRY(measure_zoom(trial, err));
    ZG_TRY(zg_find_outliers(trial, err));
    if (trial->subject.scene)
        ZG_TRY(zg_find_level_shifts(trial, err));
    static zg_status (*const runs[ZG_INSTRUMENTS])(zg_trial *,
                                                   zg_error *) = {[ZG_FREEZE] = zg_run_freeze,
                                                                  [ZG_PAN] = zg_run_pan,
                                                                  [ZG_LADDER] = zg_run_ladder,
                                                                  [ZG_LOOK] = zg_make_sheets};
    for (int instrument = ZG_FREEZE; instrument < ZG_INSTRUMENTS; instrument++)
        if (!trial->skipped[instrument])
            ZG_TRY(runs[instrument](trial, err));
    return zg_write_verdict(trial, err);
}

void zg_trial_close(zg_trial *trial) {
    for (zg_pan_result *pan = trial->pans; pan < trial->pans + ZG_PANS; pan++) {
        free(pan->layers);
        json_object_put(pan->traces[0]);
        json_object_put(pan->traces[1]);
    }
    for (zg_sheet *sheet = trial->sheets; sheet < trial->sheets + ZG_MAX_SHEETS; sheet++) {
        for (int i = 0; i < ZG_SHEET_FRAMES; i++) {
            free(sheet->frames[i].data);
            free(sheet->details[i].data);
        }
        free(sheet->difference.data);
    }
    zg_gauge_close(&trial->gauge);
    zg_series_free(&trial->series);
    zg_series_free(&trial->ladder);
    void *const owned[] = {trial->churn_map.data, trial->churn_picture.data, trial->outliers,
                           trial->freezes,        trial->ladder_tones,       trial->findings,
                           trial->verdict};
    for (size_t i = 0; i < ZG_COUNT(owned); i++)
        free(owned[i]);
    if (trial->subject.close)
        trial->subject.close(trial->subject.source.user);
    *trial = (zg_trial){.pool = nullptr};
}

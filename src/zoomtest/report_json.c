/* report.json. */
#include "base/json_write.h"
#include "zoomtest/trial.h"

static void put_flag(zg_json_writer *out, json_object *parent, const char *key, bool value) {
    zg_json_put(out, parent, key, json_object_new_boolean(value));
}

static void put_levels(zg_json_writer *out, json_object *parent, const char *key, double value) {
    zg_json_put_number(out, parent, key, round(value * 1e6) / 1e6 + 0.0);
}

static void put_whole(zg_json_writer *out, json_object *parent, const char *key, const int *values,
                      int count) {
    json_object *list = zg_json_put_list(out, parent, key);
    for (int i = 0; i < count; i++)
        zg_json_put_number(out, list, nullptr, values[i]);
}

static void put_curves(zg_json_writer *out, json_object *parent, const zg_trial *trial,
                       int region) {
    const zg_step *steps = trial->series.steps, *last = steps + trial->series.count - 1;
    bool floors = !trial->skipped[ZG_FLOORS];
    json_object *tone = zg_json_put_list(out, parent, "tone"),
                *churn = zg_json_put_list(out, parent, "struct");
    json_object *grain = zg_json_put_list(out, parent, "grain");
    json_object *grain_change = zg_json_put_list(out, parent, "grain_change");
    json_object *resampled = floors ? zg_json_put_list(out, parent, "resampled_floor") : nullptr;
    json_object *strokes = floors ? zg_json_put_list(out, parent, "stroke_floor") : nullptr;
    for (const zg_step *step = steps; step <= last; step++)
        put_levels(out, grain, nullptr, step->frame[region].grain);
    for (const zg_step *step = steps; step < last; step++) {
        put_levels(out, tone, nullptr, zg_measure_of(step, ZG_TONE, region));
        put_levels(out, churn, nullptr, step->pair[region].churn);
        put_levels(out, grain_change, nullptr, step->grain_change[region]);
        if (floors) {
            put_levels(out, resampled, nullptr, step->resampled_floor[region]);
            put_levels(out, strokes, nullptr, step->stroke_floor[region]);
        }
    }
    zg_summary means = zg_summarize(&trial->series, region);
    json_object *summary = zg_json_put_object(out, parent, "summary");
    put_levels(out, summary, "tone_max", means.most_tone);
    put_levels(out, summary, "tone", means.tone);
    put_levels(out, summary, "struct", means.churn);
    put_levels(out, summary, "grain", means.grain);
    put_levels(out, summary, "resampled_floor", floors ? means.resampled_floor : NAN);
    put_levels(out, summary, "stroke_floor", floors ? means.stroke_floor : NAN);
}

static void put_outliers(zg_json_writer *out, const zg_trial *trial) {
    json_object *spikes = zg_json_put_list(out, out->root, "spikes");
    json_object *list = zg_json_put_list(out, out->root, "outliers");
    char name[ZG_REGION_NAME_SIZE];
    for (int pair = 0; pair < trial->series.count; pair++) {
        for (const zg_outlier *at = trial->outliers; at < trial->outliers + trial->outlier_count;
             at++) {
            if (at->worst != pair)
                continue;
            if (!at->boils)
                zg_json_put_number(out, spikes, nullptr, pair);
            json_object *entry = zg_json_put_object(out, list, nullptr);
            zg_json_put_text(out, entry, "kind", at->boils ? "boiling" : "spike");
            put_whole(out, entry, "pairs", (int[]){at->first, at->last}, 2);
            zg_json_put_text(out, entry, "region", zg_region_name(trial, at->region, name));
            zg_json_put_text(out, entry, "measure", zg_measure_names[at->measure]);
            put_levels(out, entry, "value", at->value);
            put_levels(out, entry, "usual", at->usual);
            json_object *regions = zg_json_put_list(out, entry, "regions");
            for (int region = 0; region < ZG_MAX_REGIONS; region++)
                if (at->regions >> region & 1)
                    zg_json_put_text(out, regions, nullptr, zg_region_name(trial, region, name));
        }
    }
}

static void put_frames(zg_json_writer *out, const zg_trial *trial) {
    json_object *sizes = zg_json_put_list(out, out->root, "pixel_size");
    json_object *tones = zg_json_put_list(out, out->root, "mean_tone");
    json_object *internals = zg_json_put_list(out, out->root, "internals");
    for (int k = 0; k < trial->series.count; k++) {
        const zg_step *step = &trial->series.steps[k];
        zg_json_put_number(out, sizes, nullptr, step->pixel_size);
        put_levels(out, tones, nullptr, step->frame[0].tone);
        if (step->internals)
            zg_json_put(out, internals, nullptr, json_object_get(step->internals));
    }
}

static void put_regions(zg_json_writer *out, const zg_trial *trial) {
    json_object *list = zg_json_put_list(out, out->root, "regions");
    for (int region = 1; region < trial->gauge.region_count; region++) {
        char name[ZG_REGION_NAME_SIZE];
        zg_rect rect = zg_gauge_region(&trial->gauge, region);
        json_object *entry = zg_json_put_object(out, list, nullptr);
        zg_json_put_text(out, entry, "name", zg_region_name(trial, region, name));
        put_whole(out, entry, "rect", (int[]){rect.left, rect.top, rect.width, rect.height}, 4);
        put_curves(out, entry, trial, region);
    }
}

static void put_shifts(zg_json_writer *out, const zg_trial *trial) {
    json_object *list = zg_json_put_list(out, out->root, "level_shifts");
    for (const zg_level_shift *at = trial->shifts; at < trial->shifts + trial->shift_count; at++) {
        json_object *entry = zg_json_put_object(out, list, nullptr);
        zg_json_put_text(out, entry, "layer", at->layer);
        zg_json_put_number(out, entry, "level", at->level);
        zg_json_put_number(out, entry, "frame", at->frame);
        zg_json_put_point(out, entry, "voxels", at->voxels);
        put_levels(out, entry, "explained", at->explained);
        put_flag(out, entry, "misplaced", at->misplaced);
    }
}

static void put_freezes(zg_json_writer *out, const zg_trial *trial) {
    json_object *list = zg_json_put_list(out, out->root, "freeze");
    for (int i = 0; i < trial->freeze_count; i++) {
        const zg_freeze_row *row = &trial->freezes[i];
        json_object *entry = zg_json_put_object(out, list, nullptr);
        zg_json_put_text(out, entry, "suspect", row->suspect);
        put_levels(out, entry, "struct", row->churn);
        put_levels(out, entry, "struct_max", row->most_churn);
        put_levels(out, entry, "tone_max", row->most_tone);
        put_flag(out, entry, "guilty", row->guilty);
    }
}

static void put_pans(zg_json_writer *out, const zg_trial *trial) {
    json_object *list = zg_json_put_list(out, out->root, "pan");
    for (const zg_pan_result *pan = trial->pans; pan < trial->pans + trial->pan_count; pan++) {
        json_object *entry = zg_json_put_object(out, list, nullptr);
        zg_json_put_number(out, entry, "frame", pan->frame);
        put_whole(out, entry, "pan", pan->pan, 2);
        zg_json_put_number(out, entry, "compared", (double)pan->compared);
        zg_json_put_number(out, entry, "differing", (double)pan->differing);
        if (pan->differing == 0)
            continue;
        json_object *layers = zg_json_put_object(out, entry, "layers");
        for (int i = 0; i < pan->layer_count; i++)
            zg_json_put_number(out, layers, pan->layers[i].name, (double)pan->layers[i].differing);
        put_whole(out, entry, "pixel", pan->pixel, 2);
        zg_json_put_text(out, entry, "layer", pan->layer);
        zg_json_put_text(out, entry, "stage", pan->stage);
        for (int panned = 0; panned < 2 && pan->traces[panned]; panned++)
            zg_json_put(out, entry, panned ? "after" : "before",
                        json_object_get(pan->traces[panned]));
    }
}

static void put_ladder(zg_json_writer *out, const zg_trial *trial) {
    json_object *ladder = zg_json_put_object(out, out->root, "ladder");
    json_object *sizes = zg_json_put_list(out, ladder, "pixel_size"),
                *tones = zg_json_put_list(out, ladder, "tone");
    for (int k = 0; k < trial->ladder.count; k++) {
        zg_json_put_number(out, sizes, nullptr, trial->ladder.steps[k].pixel_size);
        put_levels(out, tones, nullptr, trial->ladder_tones[k]);
    }
    zg_json_put_number(out, ladder, "kink", trial->kink < 0 ? (double)NAN : trial->kink);
    put_levels(out, ladder, "reversal", trial->reversal);
}

zg_status zg_trial_json(const zg_trial *trial, char **json, zg_error *err) {
    zg_json_writer writer = {json_object_new_object(), false}, *out = &writer;
    put_flag(out, out->root, "passed", trial->finding_count == 0);
    json_object *findings = zg_json_put_list(out, out->root, "findings");
    for (int i = 0; i < trial->finding_count; i++) {
        json_object *entry = zg_json_put_object(out, findings, nullptr);
        zg_json_put_text(out, entry, "instrument",
                         zg_instrument_names[trial->findings[i].instrument]);
        zg_json_put_text(out, entry, "text", trial->findings[i].text);
    }
    json_object *skipped = zg_json_put_object(out, out->root, "skipped");
    for (int instrument = 0; instrument < ZG_INSTRUMENTS; instrument++)
        if (trial->skipped[instrument])
            zg_json_put_text(out, skipped, zg_instrument_names[instrument],
                             trial->skipped[instrument]);
    put_whole(out, out->root, "size", (int[]){trial->settings.width, trial->settings.height}, 2);
    zg_json_put_number(out, out->root, "ratio", trial->settings.ratio);
    put_curves(out, out->root, trial, 0);
    put_outliers(out, trial);
    put_shifts(out, trial);
    put_freezes(out, trial);
    put_pans(out, trial);
    if (!trial->skipped[ZG_LADDER])
        put_ladder(out, trial);
    put_frames(out, trial);
    put_regions(out, trial);
    return zg_json_finish(out, json, err);
}

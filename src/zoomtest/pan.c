/* Pans by whole pixels at the start, the middle and the end of the zoom. If the overlap differs, it
 * finds the layer, then the stage, then what wrote the pixel. */
#include <stdlib.h>
#include <string.h>

#include "zoomtest/trial.h"

/* Between them, they break the step of any packet, tile, stripe or chequer. */
static const int PANS[ZG_PANS][2] = {{7, 4}, {-12, 5}, {1, -9}};

static zg_frame_request request_for(const zg_trial *trial, const zg_pan_result *result,
                                    const char *layer, int panned) {
    zg_frame_request request = zg_trial_request(trial, result->frame);
    request.layer = layer;
    request.pan[0] = panned * result->pan[0];
    request.pan[1] = panned * result->pan[1];
    return request;
}

/* With `note_pixel`, keeps the pixel that differs most. */
static int64_t count_differing(const zg_trial *trial, uint8_t *const pictures[2], bool note_pixel,
                               zg_pan_result *result) {
    int width = trial->settings.width, height = trial->settings.height, most = 0;
    int across = result->pan[0], down = result->pan[1];
    int64_t differing = 0;
    for (int y = ZG_MAX(down, 0); y < height + ZG_MIN(down, 0); y++) {
        for (int x = ZG_MAX(across, 0); x < width + ZG_MIN(across, 0); x++) {
            const uint8_t *before = pictures[0] + ((int64_t)y * width + x) * 3;
            const uint8_t *after = pictures[1] + ((int64_t)(y - down) * width + x - across) * 3;
            int size =
                abs(before[0] - after[0]) + abs(before[1] - after[1]) + abs(before[2] - after[2]);
            differing += size > 0;
            if (!note_pixel || size <= most)
                continue;
            most = size;
            result->pixel[0] = x;
            result->pixel[1] = y;
            memcpy(result->colors[0], before, 3);
            memcpy(result->colors[1], after, 3);
        }
    }
    return differing;
}

static zg_status compare(const zg_trial *trial, const char *layer, uint8_t *const pictures[2],
                         zg_pan_result *result, int64_t *differing, zg_error *err) {
    const zg_frame_source *source = &trial->subject.source;
    for (int panned = 0; panned < 2; panned++) {
        zg_frame_request request = request_for(trial, result, layer, panned);
        ZG_TRY(zg_check_cancel(trial->cancel, err));
        ZG_TRY(source->draw(source->user, &request, pictures[panned], err));
    }
    *differing = count_differing(trial, pictures, !result->layer, result);
    return ZG_OK;
}

static zg_status find_layer(const zg_trial *trial, uint8_t *const pictures[2],
                            zg_pan_result *result, zg_error *err) {
    const char *const *names = trial->subject.source.layers;
    int count = zg_count_names(names);
    if (!(result->layers = calloc((size_t)count + 1, sizeof *result->layers)))
        return zg_out_of_memory(err);
    for (int i = 0; i < count; i++) {
        zg_pan_layer *layer = &result->layers[result->layer_count++];
        layer->name = names[i];
        ZG_TRY(compare(trial, layer->name, pictures, result, &layer->differing, err));
        if (layer->differing > 0 && !result->layer)
            result->layer = layer->name;
    }
    return ZG_OK;
}

static zg_status find_stage(const zg_trial *trial, zg_pan_result *result, zg_error *err) {
    const zg_frame_source *source = &trial->subject.source;
    for (int panned = 0; panned < 2; panned++) {
        char text[ZG_NOTE_SIZE] = "{}";
        zg_frame_request request = request_for(trial, result, result->layer, panned);
        ZG_TRY(source->trace(source->user, &request, result->pixel[0] - request.pan[0],
                             result->pixel[1] - request.pan[1], text, sizeof text, err));
        ZG_TRY(zg_note_parse(text, "trace", &result->traces[panned], err));
    }
    json_object_object_foreach(result->traces[0], stage, value) {
        if (!result->stage && !json_object_equal(value, zg_json_get(result->traces[1], stage)))
            result->stage = stage;
    }
    return ZG_OK;
}

static zg_status test_frame(zg_trial *trial, uint8_t *const pictures[2], zg_error *err) {
    int turn = trial->pan_count++;
    zg_pan_result *result = &trial->pans[turn];
    *result = (zg_pan_result){.frame = (trial->series.count - 1) * turn / (ZG_PANS - 1),
                              .pan = {PANS[turn][0], PANS[turn][1]}};
    result->compared = (int64_t)(trial->settings.width - abs(result->pan[0])) *
                       (trial->settings.height - abs(result->pan[1]));
    ZG_TRY(compare(trial, nullptr, pictures, result, &result->differing, err));
    if (result->differing > 0)
        ZG_TRY(find_layer(trial, pictures, result, err));
    if (result->differing > 0 && trial->subject.source.trace)
        ZG_TRY(find_stage(trial, result, err));
    zg_meter_step(&trial->meter);
    return ZG_OK;
}

zg_status zg_run_pan(zg_trial *trial, zg_error *err) {
    size_t size = zg_trial_picture_size(trial);
    uint8_t *both = calloc(2, size);
    zg_status status = both ? ZG_OK : zg_out_of_memory(err);
    zg_meter_start(&trial->meter, "pan", ZG_PANS, 0);
    while (status == ZG_OK && trial->pan_count < ZG_PANS)
        status = test_frame(trial, (uint8_t *const[]){both, both + size}, err);
    free(both);
    return status;
}

const zg_pan_result *zg_worst_pan(const zg_trial *trial) {
    const zg_pan_result *worst = trial->pans;
    for (int i = 1; i < trial->pan_count; i++)
        worst = trial->pans[i].differing > worst->differing ? &trial->pans[i] : worst;
    return worst->differing > 0 ? worst : nullptr;
}

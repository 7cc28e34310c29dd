#include "zoomtest/series.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scene/keyframes.h"
#include "zoomtest/edges.h"

enum { MOST_AT_ONCE = 16 };
enum { LUMINANCE, GRAIN, DIFFERENCE, PLANES };

static constexpr double BOILING_RATIO = 3;
static constexpr double RESTLESS_SHARE = 0.7;

typedef struct {
    const zg_series_plan *plan;
    zg_series *series;
    int capacity;
    uint8_t *pictures; /* a batch, which starts at frame series->count */
    size_t picture_size;
    zg_plane planes[2][PLANES]; /* of the even frames and of the odd ones */
} run;

static zg_frame_request request_for(const zg_series_plan *plan, int place) {
    zg_frame_request request = plan->request;
    request.index += request.index < 0 ? 0 : place;
    request.pixel_size = !plan->last_pixel_size
                             ? request.pixel_size * pow(plan->gauge->settings.ratio, place)
                             : zg_geometric(request.pixel_size, plan->last_pixel_size,
                                            (double)place / (plan->count - 1));
    return request;
}

static zg_status draw_one(void *context, size_t place, [[maybe_unused]] int worker, zg_error *err) {
    const run *self = context;
    zg_frame_request request = request_for(self->plan, self->series->count + (int)place);
    return self->plan->draw(self->plan->source->user, &request,
                            self->pictures + place * self->picture_size, err);
}

zg_status zg_note_parse(const char *text, const char *callback, json_object **note, zg_error *err) {
    if (zg_json_parse(text, strnlen(text, ZG_NOTE_SIZE), note, nullptr) == ZG_OK) {
        if (json_object_is_type(*note, json_type_object))
            return ZG_OK;
        json_object_put(*note);
    }
    *note = nullptr;
    return zg_fail(err, ZG_ERR_USAGE, "the renderer's %s is not a JSON object", callback);
}

static zg_status note_internals(const zg_series_plan *plan, const zg_frame_request *request,
                                zg_step *step, zg_error *err) {
    if (!plan->with_internals || !plan->source->internals)
        return ZG_OK;
    char text[ZG_NOTE_SIZE] = "{}";
    ZG_TRY(plan->source->internals(plan->source->user, request, text, sizeof text, err));
    return zg_note_parse(text, "internals", &step->internals, err);
}

/* A cross-fade can lie far above the floor too, but each of its steps is much like the one before.
 * Boiling is not, so the difference between two steps tells them apart. */
static uint32_t find_boiling(const run *self, int pair) {
    const zg_gauge *gauge = self->plan->gauge;
    const zg_step *step = &self->series->steps[pair];
    uint32_t boiling = 0;
    for (int region = 0; region < gauge->region_count; region++) {
        double churn = step->pair[region].churn - step->allowance[region];
        double least = zg_step_floor(step, region);
        boiling |= (uint32_t)(churn > BOILING_RATIO * least && churn - least > ZG_VISIBLE_LEVELS)
                   << region;
    }
    if (!boiling || pair == 0)
        return boiling;
    zg_pair_score unrest[ZG_MAX_REGIONS];
    zg_gauge_pair(gauge, &self->planes[1 - pair % 2][DIFFERENCE],
                  &self->planes[pair % 2][DIFFERENCE], nullptr, nullptr, unrest);
    for (int region = 0; region < gauge->region_count; region++)
        if (unrest[region].churn < RESTLESS_SHARE * step->pair[region].churn)
            boiling &= ~(1U << region);
    return boiling;
}

static void measure_pair(const run *self, int pair) {
    const zg_series_plan *plan = self->plan;
    const zg_plane *earlier = self->planes[pair % 2], *later = self->planes[1 - pair % 2];
    zg_step *step = &self->series->steps[pair];
    zg_gauge_pair(plan->gauge, &earlier[LUMINANCE], &later[LUMINANCE], &earlier[DIFFERENCE],
                  plan->churn_map, step->pair);
    zg_edge_allowances(plan->gauge, &earlier[DIFFERENCE], step->allowance);
    zg_gauge_change(plan->gauge, &earlier[GRAIN], &later[GRAIN], step->grain_change);
    if (!plan->floors)
        return;
    zg_pair_score resampled[ZG_MAX_REGIONS];
    zg_gauge_resampled(plan->gauge, &earlier[LUMINANCE], &later[LUMINANCE], resampled);
    const zg_frame_score *farther = step[plan->gauge->settings.ratio > 1].frame;
    for (int region = 0; region < plan->gauge->region_count; region++) {
        step->resampled_floor[region] = resampled[region].churn;
        step->stroke_floor[region] =
            zg_stroke_floor(plan->floors, &farther[region], resampled[region].churn);
    }
    step->boiling = find_boiling(self, pair);
}

static zg_status add_frame(run *self, const uint8_t *rgb, zg_error *err) {
    const zg_series_plan *plan = self->plan;
    zg_series *series = self->series;
    if (series->count == self->capacity) {
        self->capacity = ZG_MIN(2 * self->capacity + 128, plan->count);
        zg_step *steps = realloc(series->steps, (size_t)self->capacity * sizeof *steps);
        if (!steps)
            return zg_out_of_memory(err);
        series->steps = steps;
    }
    int place = series->count++;
    zg_frame_request request = request_for(plan, place);
    zg_step *step = &series->steps[place];
    *step = (zg_step){.pixel_size = request.pixel_size};
    const zg_plane *planes = self->planes[place % 2];
    zg_gauge_luminance(plan->gauge, rgb, &planes[LUMINANCE]);
    zg_gauge_frame(plan->gauge, &planes[LUMINANCE], &planes[GRAIN], step->frame);
    if (place > 0)
        measure_pair(self, place - 1);
    zg_meter_step(plan->meter);
    return note_internals(plan, &request, step, err);
}

static zg_status measure_all(run *self, int at_once, zg_error *err) {
    const zg_series_plan *plan = self->plan;
    while (self->series->count < plan->count) {
        size_t batch = (size_t)ZG_MIN(at_once, plan->count - self->series->count);
        ZG_TRY(zg_check_cancel(plan->cancel, err));
        zg_status status = zg_pool_run(plan->gauge->pool, batch, draw_one, self, err);
        if (status != ZG_OK)
            return status == ZG_ERR_NOT_FOUND && plan->may_end ? ZG_OK : status;
        for (size_t i = 0; i < batch; i++)
            ZG_TRY(add_frame(self, self->pictures + i * self->picture_size, err));
    }
    return ZG_OK;
}

zg_status zg_series_measure(const zg_series_plan *plan, zg_series *series, zg_error *err) {
    *series = (zg_series){nullptr, 0};
    int width = plan->request.width, height = plan->request.height;
    int at_once = plan->parallel ? ZG_MIN(zg_pool_size(plan->gauge->pool), MOST_AT_ONCE) : 1;
    run self = {plan, series, .picture_size = (size_t)width * (size_t)height * 3};
    self.pictures = calloc((size_t)at_once, self.picture_size);
    zg_status status = self.pictures ? ZG_OK : zg_out_of_memory(err);
    for (int i = 0; i < 2 * PLANES && status == ZG_OK; i++)
        status = zg_plane_new(width, height, &self.planes[i % 2][i / 2], err);
    if (status == ZG_OK)
        status = measure_all(&self, at_once, err);
    free(self.pictures);
    for (int i = 0; i < 2 * PLANES; i++)
        free(self.planes[i % 2][i / 2].data);
    return status;
}

void zg_series_free(zg_series *series) {
    for (int i = 0; i < series->count; i++)
        json_object_put(series->steps[i].internals);
    free(series->steps);
    *series = (zg_series){nullptr, 0};
}

bool zg_step_changes(const zg_step *step, const char *ending, char *text, size_t capacity) {
    if (!step->internals)
        return false;
    json_object_object_foreach(step->internals, name, value) {
        json_object *next = zg_json_get(step[1].internals, name);
        size_t length = strlen(name), tail = strlen(ending);
        if (length < tail || strcmp(name + length - tail, ending) != 0 || !value || !next ||
            json_object_equal(value, next))
            continue;
        snprintf(text, capacity, "%s %s to %s", name, json_object_get_string(value),
                 json_object_get_string(next));
        return true;
    }
    return false;
}

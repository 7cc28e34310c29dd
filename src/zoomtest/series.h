/* A run of frames through the gauge. */
#ifndef ZG_ZOOMTEST_SERIES_H
#define ZG_ZOOMTEST_SERIES_H

#include <ziggurat/zoomtest.h>

#include "base/json.h"
#include "movie/progress.h"
#include "zoomtest/strokes.h"

#define ZG_VISIBLE_LEVELS 0.5

enum { ZG_NOTE_SIZE = 16384 }; /* for the JSON that a renderer's callback writes */

/* A frame, and the pair that it makes with the next. */
typedef struct {
    double pixel_size;
    json_object *internals; /* may be nullptr */
    zg_frame_score frame[ZG_MAX_REGIONS];
    zg_pair_score pair[ZG_MAX_REGIONS];
    double grain_change[ZG_MAX_REGIONS]; /* over the same part of the world; later less earlier */
    double allowance[ZG_MAX_REGIONS];    /* for hard edges */
    uint32_t boiling;                    /* a bit for each region */
    double resampled_floor[ZG_MAX_REGIONS], stroke_floor[ZG_MAX_REGIONS];
} zg_step;

typedef struct {
    zg_step *steps;
    int count; /* frames; there is one pair fewer */
} zg_series;

typedef zg_status zg_draw_callback(void *user, const zg_frame_request *frame, uint8_t *rgb,
                                   zg_error *err);

typedef struct {
    const zg_gauge *gauge;
    const zg_frame_source *source;
    zg_draw_callback *draw;
    zg_frame_request request; /* of the first frame */
    int count;                /* at most, if `may_end` */
    double last_pixel_size;   /* 0 to go by the gauge's ratio */
    bool may_end, parallel, with_internals;
    const zg_stroke_floors *floors; /* nullptr to skip both floors */
    const zg_plane *churn_map;      /* may be nullptr */
    zg_meter *meter;
    const zg_cancel *cancel;
} zg_series_plan;

/* Holds a few frames at a time. Free the series even after a failure. */
zg_status zg_series_measure(const zg_series_plan *plan, zg_series *series, zg_error *err);
void zg_series_free(zg_series *series);

/* Parses what a callback wrote, which must be an object. */
zg_status zg_note_parse(const char *text, const char *callback, json_object **note, zg_error *err);

static inline double zg_step_floor(const zg_step *step, int region) {
    return ZG_MAX(step->resampled_floor[region], step->stroke_floor[region]);
}

/* Whether a member of the internals whose name ends in `ending` differs in the next frame. Writes
 * such as "level 2 to 1". */
bool zg_step_changes(const zg_step *step, const char *ending, char *text, size_t capacity);

#endif

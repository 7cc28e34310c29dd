#include "zoomtest/strokes.h"

#include <math.h>
#include <stdlib.h>

#include "base/numbers.h"

enum { SIDE = 160, KINDS = 4 };

static const double LENGTHS[KINDS] = {1, 3, 8, 20}; /* pixels of the farther frame */
static const double COVERED[KINDS] = {0.02, 0.08, 0.3, 0.7};

/* What a pair scores from rounding three channels alone. */
static constexpr double ROUNDING_CHURN = 0.033;

typedef struct {
    double middle[2], direction[2], length, width, level;
} stroke;

static double uniform(uint64_t *state) {
    return (double)(zg_mix64(++*state) >> 11) * 0x1p-53;
}

/* How much of a pixel lies within `size` / 2 of a line that passes at `distance`. */
static double coverage(double distance, double size) {
    return ZG_CLAMP((size + 1) / 2 - fabs(distance), 0, 1);
}

static void paint(const zg_plane *plane, const stroke *line) {
    int low[2], high[2];
    for (int side = 0; side < 2; side++) {
        double reach = fabs(line->direction[side]) * line->length / 2 + line->width + 1;
        low[side] = (int)fmax(line->middle[side] - reach, 0);
        high[side] = (int)fmin(line->middle[side] + reach, plane->width - 1);
    }
    for (int y = low[1]; y <= high[1]; y++) {
        float *row = zg_plane_row(plane, y);
        for (int x = low[0]; x <= high[0]; x++) {
            double dx = x - line->middle[0], dy = y - line->middle[1];
            double share =
                coverage(dx * line->direction[0] + dy * line->direction[1], line->length) *
                coverage(dx * line->direction[1] - dy * line->direction[0], line->width);
            row[x] += (float)(share * (line->level - row[x]));
        }
    }
}

/* The same strokes into both frames; the second is nearer by `enlargement`. */
static void paint_field(const zg_plane frames[2], int field, double enlargement) {
    double length = LENGTHS[field / KINDS], side = frames[0].width, span = side + length;
    int count = (int)(-log(1 - COVERED[field % KINDS]) * span * span / length);
    uint64_t state = (uint64_t)field << 32;
    for (int i = 0; i < count; i++) {
        double x = (uniform(&state) - 0.5) * span, y = (uniform(&state) - 0.5) * span;
        double angle = uniform(&state) * M_PI, level = 128 + 127 * uniform(&state);
        for (int nearer = 0; nearer < 2; nearer++) {
            double scale = nearer ? enlargement : 1, middle = (side - 1) / 2;
            paint(&frames[nearer], &(stroke){{middle + x * scale, middle + y * scale},
                                             {cos(angle), sin(angle)},
                                             length * scale,
                                             scale,
                                             level});
        }
    }
}

typedef struct {
    zg_gauge_settings settings;
    zg_stroke_floors *floors;
} survey;

static zg_status measure_field(void *context, size_t field, [[maybe_unused]] int worker,
                               zg_error *err) {
    const survey *job = context;
    zg_gauge gauge;
    zg_plane frames[2] = {{nullptr}, {nullptr}};
    zg_status status = zg_gauge_open(&job->settings, nullptr, &gauge, err);
    for (int i = 0; i < 2 && status == ZG_OK; i++)
        status = zg_plane_new(SIDE, SIDE, &frames[i], err);
    if (status == ZG_OK) {
        zg_frame_score farther[ZG_MAX_REGIONS];
        zg_pair_score redrawn[ZG_MAX_REGIONS], resampled[ZG_MAX_REGIONS];
        paint_field(frames, (int)field, 1 / job->settings.ratio);
        zg_gauge_frame(&gauge, &frames[0], nullptr, farther);
        zg_gauge_pair(&gauge, &frames[0], &frames[1], nullptr, nullptr, redrawn);
        zg_gauge_resampled(&gauge, &frames[0], &frames[1], resampled);
        job->floors->fields[field].fullness = farther->fullness;
        job->floors->fields[field].coarseness = resampled->churn / farther->grain;
        job->floors->fields[field].churn = redrawn->churn / farther->grain;
    }
    free(frames[0].data);
    free(frames[1].data);
    zg_gauge_close(&gauge);
    return status;
}

zg_status zg_stroke_floors_measure(double ratio, zg_filter filter, zg_pool *pool,
                                   zg_stroke_floors *floors, zg_error *err) {
    /* Past a ratio of 4 the score hardly changes, and the fields would be too small. */
    double shrink = fmax(fmin(ratio, 1 / ratio), 0.25);
    survey job = {{.width = SIDE, .height = SIDE, .ratio = shrink, .filter = filter}, floors};
    return zg_pool_run(pool, ZG_STROKE_FIELDS, measure_field, &job, err);
}

double zg_stroke_floor(const zg_stroke_floors *floors, const zg_frame_score *region,
                       double resampled_floor) {
    if (!(region->grain > 0))
        return 0;
    double sum = 0, weights = 0, coarseness = resampled_floor / region->grain;
    for (int i = 0; i < ZG_STROKE_FIELDS; i++) {
        double density = log(region->fullness / floors->fields[i].fullness);
        double length = log((coarseness + 1e-6) / (floors->fields[i].coarseness + 1e-6));
        double weight = pow(density * density + length * length + 1e-3, -2);
        sum += weight * floors->fields[i].churn;
        weights += weight;
    }
    /* The fields are not rounded to 8 bits, as they stand for any contrast; frames are. */
    return hypot(region->grain * sum / weights, fmin(ROUNDING_CHURN, 0.2 * region->grain));
}

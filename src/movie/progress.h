/* Counting a stage's steps for a progress callback. */
#ifndef ZG_MOVIE_PROGRESS_H
#define ZG_MOVIE_PROGRESS_H

#include <ziggurat/movie.h>

#include "base/numbers.h"

typedef struct {
    zg_progress_callback *callback;
    void *user;
    zg_progress state;
    double first_step_at;
} zg_meter;

static inline void zg_meter_start(zg_meter *meter, const char *stage, int64_t total,
                                  int64_t reused) {
    meter->state = (zg_progress){stage, reused, total, reused, -1};
    if (meter->callback)
        meter->callback(meter->user, &meter->state);
}

/* The estimate leaves out the first step, which pays for cold caches. */
static inline void zg_meter_step(zg_meter *meter) {
    zg_progress *state = &meter->state;
    int64_t timed = state->done++ - state->reused;
    if (timed == 0)
        meter->first_step_at = zg_now();
    else
        state->seconds_left = (zg_now() - meter->first_step_at) / (double)timed *
                              (double)(state->total - state->done);
    if (meter->callback)
        meter->callback(meter->user, state);
}

#endif

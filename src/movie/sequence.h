/* Frames of a timeline to numbered files or a video. */
#ifndef ZG_MOVIE_SEQUENCE_H
#define ZG_MOVIE_SEQUENCE_H

#include "movie/motion.h"
#include "movie/progress.h"
#include "render/renderer.h"

typedef struct {
    const zg_timeline *timeline;
    zg_renderer *renderer;
    int64_t first, stop;
    const char *output;
    zg_meter meter;
    zg_cancel *cancel;
    zg_frame_supplier
        *supply; /* if set, it stands in for the renderer; it takes the meter's user */
} zg_sequence;

zg_status zg_sequence_write(const zg_sequence *sequence, zg_error *err);

#endif

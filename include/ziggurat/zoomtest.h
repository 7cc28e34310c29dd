/* Instruments that measure whether a zoom pops: Ziggurat's own, or any other renderer's. */
#ifndef ZIGGURAT_ZOOMTEST_H
#define ZIGGURAT_ZOOMTEST_H

#include <stdbool.h>
#include <stddef.h>

#include "movie.h"

/* Use one test from one thread at a time. Close it before its engine. */
typedef struct zg_zoomtest zg_zoomtest;

/* One frame that the instruments ask of a renderer. */
typedef struct {
    int index; /* in the zoom, from 0; -1 on the tone ladder */
    int width, height;
    double pixel_size;  /* the zoom is about the middle of the picture */
    int pan[2];         /* move the camera right and down by this many whole pixels */
    const char *freeze; /* the one suspect to hold or switch off, or NULL */
    double freeze_at;   /* the pixel size at which to hold it */
    const char *layer;  /* the one layer to draw, or NULL for all */
} zg_frame_request;

/* A renderer under test. Only `draw` is required. Calls come one at a time, on the thread that
 * called zg_zoomtest_run. */
typedef struct {
    void *user;
    int width, height;
    double pixel_size; /* of the first frame */

    /* Fills height x width x 3 bytes. */
    zg_status (*draw)(void *user, const zg_frame_request *frame, uint8_t *rgb, zg_error *err);

    /* Lists that end with NULL: what `freeze` and `layer` may name. */
    const char *const *suspects, *const *layers;

    /* Writes a JSON object of numbers and strings to show beside the frame, such as
     * {"level": 2, "keep fraction": 0.3}. Changes of "level" are marked on the curves. */
    zg_status (*internals)(void *user, const zg_frame_request *frame, char *json, size_t capacity,
                           zg_error *err);

    /* Writes a JSON object that says how a pixel came about, one member for each stage in order,
     * such as {"position": .., "level": .., "value": .., "writer": "brick 3, 1, 0"}. */
    zg_status (*trace)(void *user, const zg_frame_request *frame, int column, int row, char *json,
                       size_t capacity, zg_error *err);

    /* For the tone ladder: paints a flat patch as it looks at the frame's pixel size. */
    zg_status (*draw_patch)(void *user, const zg_frame_request *frame, uint8_t *rgb, zg_error *err);
} zg_frame_source;

/* Tests a scene, from its pixel size to "zoom-to". Keeps its own copy. */
ZG_API zg_status zg_zoomtest_open(const zg_scene *scene, zg_zoomtest **test, zg_error *err);

/* Tests another renderer. What `source` points to must last until the test closes. */
ZG_API zg_status zg_zoomtest_open_source(zg_engine *engine, const zg_frame_source *source,
                                         zg_zoomtest **test, zg_error *err);

/* Tests finished frames: numbered files such as "DIR/%04d.png", or a video. Needs "ratio". */
ZG_API zg_status zg_zoomtest_open_images(zg_engine *engine, const char *images, zg_zoomtest **test,
                                         zg_error *err);

/* `*test` may be NULL, and is NULL afterwards. */
ZG_API void zg_zoomtest_close(zg_zoomtest **test);

/* Applies an option as the command line does: "zoom-to" or "ratio", "frames", "mask",
 * "floor-filter" or "instruments" (some of pop,floors,freeze,pan,ladder,look). To judge a list of
 * finished frames, draw them by `index`, and leave out the pan test. */
ZG_API zg_status zg_zoomtest_set(zg_zoomtest *test, const char *option, const char *value,
                                 zg_error *err);

/* The options of zg_zoomtest_set, in the form of zg_options. */
ZG_API zg_status zg_zoomtest_options(char **json, zg_error *err);

/* Runs the instruments. A finding is a result, not a failure: see zg_zoomtest_passed. */
ZG_API zg_status zg_zoomtest_run(zg_zoomtest *test, zg_progress_callback *progress, void *user,
                                 zg_cancel *cancel, zg_error *err);

/* The rest need a finished run. */
ZG_API bool zg_zoomtest_passed(const zg_zoomtest *test);

/* The verdict in plain words, one finding a line. It lasts until the next run. */
ZG_API const char *zg_zoomtest_verdict(const zg_zoomtest *test);

/* The text of report.json, and of the self-contained report.html. Free both with zg_free. */
ZG_API zg_status zg_zoomtest_json(const zg_zoomtest *test, char **json, zg_error *err);
ZG_API zg_status zg_zoomtest_html(const zg_zoomtest *test, char **html, zg_error *err);

/* Writes both into `folder`, which is made if need be. */
ZG_API zg_status zg_zoomtest_save(const zg_zoomtest *test, const char *folder, zg_error *err);

#endif

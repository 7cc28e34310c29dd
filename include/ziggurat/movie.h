/* A movie is a scene and a motion. Each frame is itself a scene, drawn like any still. */
#ifndef ZIGGURAT_MOVIE_H
#define ZIGGURAT_MOVIE_H

#include <stdint.h>

#include "scene.h"

/* Use one movie from one thread at a time. */
typedef struct zg_movie zg_movie;

typedef struct {
    const char *stage;   /* such as "frames" */
    int64_t done, total; /* within the stage */
    int64_t reused;      /* of `done`: frames kept from an interrupted run */
    double seconds_left; /* an estimate; below 0 while there is none */
} zg_progress;

/* Called on the thread that started the work. May be NULL. */
typedef void zg_progress_callback(void *user, const zg_progress *progress);

/* Keeps its own copy of `scene`. Close it before the scene's engine. */
ZG_API zg_status zg_movie_open(const zg_scene *scene, zg_movie **movie, zg_error *err);

/* `*movie` may be NULL, and is NULL afterwards. */
ZG_API void zg_movie_close(zg_movie **movie);

/* Applies a motion or output option as the command line does: "frames", "orbit", "zoom-to", "play",
 * "speed", "keyframes", "fps", "quality", "part" (I/N) or "range" (FIRST:STOP). */
ZG_API zg_status zg_movie_set(zg_movie *movie, const char *option, const char *value,
                              zg_error *err);

/* As the "keyframes" option, from the text of a keyframe file:
 *
 *   {"ziggurat_keyframes": 1, "keyframes": [
 *     {"seconds": 0, "view": {"azimuth": 0}},
 *     {"seconds": 3, "easing": "smooth", "scene": {what zg_scene_to_json gives}}]}
 */
ZG_API zg_status zg_movie_set_keyframes(zg_movie *movie, const char *json, zg_error *err);

/* The options of zg_movie_set, in the form of zg_options. */
ZG_API zg_status zg_movie_options(char **json, zg_error *err);

/* Fixes every automatic choice for the whole movie, and counts its frames, whatever "part" or
 * "range" say. The calls below do this first. `frames` may be NULL. */
ZG_API zg_status zg_movie_resolve(zg_movie *movie, int64_t *frames, zg_cancel *cancel,
                                  zg_error *err);

/* The resolved scene of one frame, counted from 0, in the same time for any index. The caller
 * closes it. */
ZG_API zg_status zg_movie_frame(zg_movie *movie, int64_t index, zg_scene **scene, zg_error *err);

/* The frames that "part" or "range" select, from `*first` to before `*stop`. */
ZG_API zg_status zg_movie_selection(zg_movie *movie, int64_t *first, int64_t *stop, zg_error *err);

/* Renders the frames that "part" or "range" select, by default all, to "NAME.mp4" or to numbered
 * files such as "DIR/%04d.png" (or .jpg, .npy). Numbered frames that an earlier run of the same
 * movie finished are kept. */
ZG_API zg_status zg_movie_write(zg_movie *movie, const char *output, zg_progress_callback *progress,
                                void *user, zg_cancel *cancel, zg_error *err);

/* Fills height x width x 3 bytes with what zg_render gives for a frame. Frames are asked for in
 * order, on the calling thread. */
typedef zg_status zg_frame_supplier(void *user, int64_t index, uint8_t *rgb, zg_error *err);

/* As zg_movie_write to "NAME.mp4", of frames that are drawn elsewhere, such as on a cluster. */
ZG_API zg_status zg_movie_encode(zg_movie *movie, const char *output, zg_frame_supplier *supply,
                                 zg_progress_callback *progress, void *user, zg_cancel *cancel,
                                 zg_error *err);

#endif

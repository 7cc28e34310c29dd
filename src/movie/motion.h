/* A scene and a motion to the scene of any frame. */
#ifndef ZG_MOVIE_MOTION_H
#define ZG_MOVIE_MOTION_H

#include "scene/keyframes.h"

enum { ZG_MAX_FRAMES = 10000000 };

typedef enum { ZG_PACE_TRUE, ZG_PACE_EVEN } zg_pace;

typedef struct {
    char axis[ZG_NAME_SIZE]; /* "" for none */
    int64_t first, last;     /* level-0 indexes; -1 for the axis's own ends */
} zg_play;

/* As the options give it: -1 and NaN stand for what was not given. */
typedef struct {
    int frames;
    double fps, orbit, zoom_to, speed;
    zg_play play;
    zg_pace pace;
} zg_motion;

typedef struct {
    const char *name;
    int64_t size;
    bool is_time;
    double step;
    const double *times; /* if they are uneven */
} zg_play_axis;

/* A motion with every automatic choice made. */
typedef struct {
    zg_motion motion;
    zg_scene *scene;
    zg_play_axis axis;
    zg_keyframes keyframes;
    bool stretched; /* the keyframes are spread over a given number of frames */
} zg_timeline;

/* `keyframes` is a parsed keyframe file, whose paths count from `folder`; both may be nullptr.
 * Close the timeline even after a failure. */
zg_status zg_timeline_open(const zg_scene *scene, const zg_motion *motion, json_object *keyframes,
                           const char *folder, zg_cancel *cancel, zg_timeline *timeline,
                           zg_error *err);
void zg_timeline_close(zg_timeline *timeline);

/* The caller closes the scene, which is resolved. */
zg_status zg_timeline_frame(const zg_timeline *timeline, int64_t index, zg_cancel *cancel,
                            zg_scene **scene, zg_error *err);

#endif

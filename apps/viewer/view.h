/* A view: what a client wants one pane to show, and how it relates to the views around it. */
#ifndef VIEWER_VIEW_H
#define VIEWER_VIEW_H

#include <stdatomic.h>

#include "common.h"

static constexpr double max_pane_pixels = 8192.0 * 4320;

enum { VIEW_MAX_AXES = 8, VIEW_MAX_AHEAD = 3 };

/* The part of a view that moves. */
typedef struct {
    double time; /* when it was asked for */
    double center[3], pixel_size, azimuth, elevation;
    int64_t indexes[VIEW_MAX_AXES]; /* on the axes under "at" */
} view_pose;

/* It never changes, so threads share it; each draws a copy of the scene. */
typedef struct {
    atomic_int users;
    int64_t id;
    zg_scene *scene;
    int width, height;
    view_pose pose;
    char *axes[VIEW_MAX_AXES];
    int axis_count;
    char *data; /* which layers and channels it reads */
    bool slice;
    bool whole;  /* show it only once all of it is loaded, as playback does */
    bool bricks; /* list the bricks that each frame was drawn from */
} view;

/* From {"id", "scene", "whole", "bricks"}. The scene states its size, centre and pixel size. */
zg_status view_parse(zg_engine *engine, json_object *message, view **parsed, zg_error *err);

view *view_share(view *shared);

/* `*held` may be nullptr, and is nullptr afterwards. */
void view_release(view **held);

/* Whether both look at the same voxels, perhaps from another place. `a` may be nullptr. */
bool view_same_data(const view *a, const view *b);

/* Whether most of what `old` needs is of use to `next`. */
bool view_is_near(const view *old, const view *next);

/* How a draft is made cheaper than its view. */
typedef struct {
    double divisor;    /* of the picture's sides */
    double coarsening; /* of the pixel size that levels are chosen by */
} view_reduction;

static const view_reduction unreduced = {1, 1};

/* A resolved copy of the scene. */
zg_status view_scene(const view *source, view_reduction reduction, zg_cancel *cancel,
                     zg_scene **scene, zg_error *err);

/* Where the motion from `before` to the view leads, nearest first. Returns how many poses. */
int view_predict(const view *source, const view_pose *before, view_pose ahead[VIEW_MAX_AHEAD]);

/* The view one step on along its first axis that is not space, as a rule time. Returns 1, or 0 if
 * there is no such axis. */
int view_next_index(const view *source, view_pose *ahead);

/* Whether `next` bears out the guess that the motion leads from `source` to `goal`. */
bool view_is_on_the_way(const view *source, const view_pose *goal, const view *next);

/* A copy of the scene at another pose. */
zg_status view_scene_at(const view *source, const view_pose *pose, zg_scene **scene, zg_error *err);

#endif

#include "movie/motion.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "marks/marks.h"
#include "ome/units.h"
#include "scene/edit.h"

enum { ORBIT_SECONDS = 6, ZOOM_SECONDS = 4 };

static bool find_in_image(const zg_scene *scene, const zg_layer *layer, const char *name,
                          zg_play_axis *found) {
    int axis = zg_image_axis_named(layer->image, name);
    if (axis < 0)
        return false;
    bool is_time = axis == layer->image->time_axis;
    layer = is_time ? zg_scene_clock(scene) : layer;
    axis = is_time ? layer->image->time_axis : axis;
    assert(axis >= 0);
    const zg_axis *own = &layer->image->axes[axis];
    *found = (zg_play_axis){own->name, zg_image_size(layer->image, axis), is_time, own->step,
                            is_time ? layer->times : nullptr};
    return true;
}

static zg_status find_axis(const zg_scene *scene, const char *name, zg_play_axis *found,
                           zg_error *err) {
    const zg_layer *end = scene->layers + scene->layer_count;
    for (const zg_layer *layer = scene->layers; layer < end; layer++)
        if (layer->image && find_in_image(scene, layer, name, found))
            return ZG_OK;
    for (const zg_layer *layer = scene->layers; layer < end && !strcasecmp(name, "t"); layer++) {
        const zg_marks_info *marks = layer->mark_set ? zg_marks_about(layer->mark_set) : nullptr;
        if (marks && marks->time_count > 0) {
            *found = (zg_play_axis){"t", marks->time_count, true, 1, marks->times};
            return ZG_OK;
        }
    }
    char names[ZG_MAX_RANK * (ZG_NAME_SIZE + 2)] = "none";
    const zg_layer *grid = zg_scene_first_grid(scene);
    for (int axis = 0, used = 0; grid && axis < grid->image->rank; axis++)
        used += snprintf(names + used, sizeof names - (size_t)used, axis ? ", %s" : "%s",
                         grid->image->axes[axis].name);
    return zg_fail(err, ZG_ERR_USAGE, "--play: there is no axis '%s'; the source has %s", name,
                   names);
}

static zg_status resolve_play(zg_timeline *timeline, zg_error *err) {
    zg_play *play = &timeline->motion.play;
    if (*play->axis)
        ZG_TRY(find_axis(timeline->scene, play->axis, &timeline->axis, err));
    if (!isnan(timeline->motion.speed) && !timeline->axis.is_time)
        return zg_fail(err, ZG_ERR_USAGE, "--speed needs --play with the time axis");
    int64_t last = timeline->axis.size - 1;
    if (play->first < 0) {
        play->first = 0;
        play->last = last;
    } else if (play->first > last || play->last > last) {
        return zg_fail(err, ZG_ERR_USAGE, "--play: axis %s runs from 0 to %" PRId64, play->axis,
                       last);
    }
    return ZG_OK;
}

/* In seconds, or in the axis's own steps if they have no unit. */
static double played_time(const zg_timeline *timeline) {
    const zg_play *play = &timeline->motion.play;
    const double *times = timeline->axis.times;
    double span = times ? times[play->last] - times[play->first]
                        : timeline->axis.step * (double)(play->last - play->first);
    double seconds = zg_unit_seconds(timeline->scene->time_unit);
    return fabs(span) * (seconds > 0 ? seconds : 1);
}

static double natural_length(const zg_timeline *timeline) {
    const zg_motion *motion = &timeline->motion;
    const zg_keyframes *keyframes = &timeline->keyframes;
    if (!isnan(motion->speed))
        return round(played_time(timeline) / motion->speed * motion->fps) + 1;
    if (keyframes->count > 0)
        return ceil(keyframes->keys[keyframes->count - 1].frame) + 1;
    if (*motion->play.axis)
        return fabs((double)(motion->play.last - motion->play.first)) + 1;
    if (motion->orbit != 0)
        return ceil(ORBIT_SECONDS * motion->fps);
    return isnan(motion->zoom_to) ? 0 : ceil(ZOOM_SECONDS * motion->fps) + 1;
}

static zg_status resolve_length(zg_timeline *timeline, zg_error *err) {
    zg_motion *motion = &timeline->motion;
    timeline->stretched = motion->frames > 0 || !isnan(motion->speed);
    if (motion->frames > 0)
        return isnan(motion->speed) ? ZG_OK
                                    : zg_fail(err, ZG_ERR_USAGE,
                                              "--frames and --speed both set the length; give one");
    double length = natural_length(timeline);
    if (length == 0)
        return zg_fail(err, ZG_ERR_USAGE,
                       "a movie needs --orbit, --zoom-to, --play, --keyframes or --frames");
    if (!(length <= ZG_MAX_FRAMES))
        return zg_fail(err, ZG_ERR_LIMIT, "%.0f frames are more than the limit of %d", length,
                       ZG_MAX_FRAMES);
    motion->frames = (int)length;
    return ZG_OK;
}

/* An automatic fit must hold the data from every side that the orbit shows. */
static void fit_orbit(zg_scene *scene, double orbit) {
    enum { VIEWS = 360 };
    zg_camera *camera = &scene->camera;
    double start = camera->azimuth, turn = fmax(fmin(orbit, 360), -360);
    for (int view = 1; view <= VIEWS; view++) {
        camera->azimuth = start + turn * view / VIEWS;
        camera->pixel_size = fmax(camera->pixel_size, zg_scene_fit(scene));
    }
    camera->azimuth = start;
}

zg_status zg_timeline_open(const zg_scene *scene, const zg_motion *motion, json_object *keyframes,
                           const char *folder, zg_cancel *cancel, zg_timeline *timeline,
                           zg_error *err) {
    *timeline = (zg_timeline){.motion = *motion};
    if (keyframes && !isnan(motion->zoom_to))
        return zg_fail(err, ZG_ERR_USAGE,
                       "--zoom-to and --keyframes both set the pixel size; give one");
    if (keyframes) {
        ZG_TRY(zg_keyframes_read(keyframes, folder, scene, motion->fps, cancel,
                                 &timeline->keyframes, err));
        scene = timeline->keyframes.keys[0].scene;
    }
    ZG_TRY(zg_scene_copy(scene, &timeline->scene, err));
    /* Channels that are shown one by one take the colour of a lone channel. */
    const zg_image *image = scene->layers[0].stored;
    if (image && image->channel_axis >= 0 &&
        zg_image_axis_named(image, motion->play.axis) == image->channel_axis)
        ZG_TRY(zg_scene_set_index(timeline->scene, motion->play.axis, 0, err));
    ZG_TRY(zg_scene_resolve(timeline->scene, cancel, err));
    if (isnan(scene->camera.pixel_size) && !scene->native && motion->orbit != 0)
        fit_orbit(timeline->scene, motion->orbit);
    ZG_TRY(resolve_play(timeline, err));
    return resolve_length(timeline, err);
}

void zg_timeline_close(zg_timeline *timeline) {
    zg_scene_close(&timeline->scene);
    zg_keyframes_close(&timeline->keyframes);
}

static zg_status play(const zg_timeline *timeline, double share, zg_scene *scene, zg_error *err) {
    const zg_play *range = &timeline->motion.play;
    const zg_play_axis *axis = &timeline->axis;
    if (axis->times && timeline->motion.pace == ZG_PACE_TRUE) {
        scene->wanted_time = zg_lerp(axis->times[range->first], axis->times[range->last], share);
        return ZG_OK;
    }
    if (axis->is_time)
        scene->wanted_time = NAN;
    double index = zg_lerp((double)range->first, (double)range->last, share);
    return zg_scene_set_index(scene, axis->name, llround(index), err);
}

static zg_status start_frame(const zg_timeline *timeline, int64_t index, double share,
                             zg_scene **scene, zg_error *err) {
    const zg_keyframes *keyframes = &timeline->keyframes;
    if (keyframes->count == 0)
        return zg_scene_copy(timeline->scene, scene, err);
    double end = keyframes->keys[keyframes->count - 1].frame;
    double frame = !timeline->stretched       ? (double)index
                   : share == 0 || share == 1 ? share * end
                                              : (double)index * end / (timeline->motion.frames - 1);
    return zg_keyframes_at(keyframes, frame, timeline->motion.pace == ZG_PACE_TRUE, scene, err);
}

zg_status zg_timeline_frame(const zg_timeline *timeline, int64_t index, zg_cancel *cancel,
                            zg_scene **scene, zg_error *err) {
    const zg_motion *motion = &timeline->motion;
    if (index < 0 || index >= motion->frames)
        return zg_fail(err, ZG_ERR_USAGE, "there is no frame %" PRId64 " in a movie of %d", index,
                       motion->frames);
    double share = index > 0 ? (double)index / (motion->frames - 1) : 0;
    ZG_TRY(start_frame(timeline, index, share, scene, err));
    zg_camera *camera = &(*scene)->camera;
    camera->azimuth += (double)index * motion->orbit / motion->frames;
    if (!isnan(motion->zoom_to))
        camera->pixel_size =
            zg_geometric(camera->pixel_size, motion->zoom_to, motion->frames > 1 ? share : 1);
    zg_status status = *motion->play.axis ? play(timeline, share, *scene, err) : ZG_OK;
    if (status == ZG_OK)
        status = zg_scene_resolve(*scene, cancel, err);
    if (status != ZG_OK)
        zg_scene_close(scene);
    return status;
}

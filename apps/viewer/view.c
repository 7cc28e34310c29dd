#include "view.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const space_axes[] = {"x", "y", "z"};

static double number(json_object *object, const char *key) {
    return json_object_get_double(member(object, key));
}

static bool is_list(json_object *value) {
    return json_object_is_type(value, json_type_array);
}

static size_t length_of(json_object *list) {
    return is_list(list) ? json_object_array_length(list) : 0;
}

/* Names the voxels that a scene reads, leaving out how they are coloured. */
static char *data_of(json_object *scene) {
    char *text = nullptr;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return nullptr;
    fprintf(stream, "%g", number(scene, "level"));
    json_object *layers = member(scene, "layers");
    for (size_t i = 0; i < length_of(layers); i++) {
        json_object *layer = json_object_array_get_idx(layers, i);
        json_object *channels = member(layer, "channels");
        fprintf(stream, "|%g", number(layer, "visible"));
        for (size_t c = 0; c < length_of(channels); c++)
            fprintf(stream, ",%g", number(json_object_array_get_idx(channels, c), "visible"));
    }
    if (fclose(stream) == 0)
        return text;
    free(text);
    return nullptr;
}

static zg_status read_indexes(view *made, json_object *at, zg_error *err) {
    if (!json_object_is_type(at, json_type_object))
        return ZG_OK;
    json_object_object_foreach(at, axis, index) {
        if (made->axis_count == VIEW_MAX_AXES)
            break;
        made->pose.indexes[made->axis_count] = json_object_get_int(index);
        if (!(made->axes[made->axis_count++] = strdup(axis)))
            return viewer_no_memory(err);
    }
    return ZG_OK;
}

static zg_status read_camera(view *made, json_object *scene, zg_error *err) {
    json_object *size = member(scene, "size");
    made->pose.pixel_size = number(scene, "pixel_size");
    if (length_of(size) != 2 || !(made->pose.pixel_size > 0))
        return viewer_fail(err, ZG_ERR_USAGE, "a view must state its size and pixel size");
    made->width = json_object_get_int(json_object_array_get_idx(size, 0));
    made->height = json_object_get_int(json_object_array_get_idx(size, 1));
    for (int axis = 0; axis < 3; axis++)
        made->pose.center[axis] = number(member(scene, "center"), space_axes[axis]);
    made->pose.azimuth = number(scene, "azimuth");
    made->pose.elevation = number(scene, "elevation");
    const char *mode = json_object_get_string(member(scene, "mode"));
    made->slice = !mode || strcmp(mode, "slice") == 0;
    return ZG_OK;
}

zg_status view_parse(zg_engine *engine, json_object *message, view **parsed, zg_error *err) {
    view *made = calloc(1, sizeof *made);
    if (!made)
        return viewer_no_memory(err);
    json_object *scene = member(message, "scene");
    atomic_init(&made->users, 1);
    made->id = json_object_get_int64(member(message, "id"));
    made->whole = json_object_get_boolean(member(message, "whole"));
    made->bricks = json_object_get_boolean(member(message, "bricks"));
    made->pose.time = viewer_now();
    zg_status status = scene_of_message(engine, message, &made->scene, err);
    if (!status)
        status = read_camera(made, scene, err);
    if (!status)
        status = read_indexes(made, member(scene, "at"), err);
    if (!status && !(made->data = data_of(scene)))
        status = viewer_no_memory(err);
    if (status)
        view_release(&made);
    *parsed = made;
    return status;
}

view *view_share(view *shared) {
    atomic_fetch_add(&shared->users, 1);
    return shared;
}

void view_release(view **held) {
    view *last = *held;
    *held = nullptr;
    if (!last || atomic_fetch_sub(&last->users, 1) > 1)
        return;
    zg_scene_close(&last->scene);
    for (int axis = 0; axis < last->axis_count; axis++)
        free(last->axes[axis]);
    free(last->data);
    free(last);
}

/* How far the centre moved, in pixels of `to`: into the screen, and across it. */
static void travel(const view_pose *from, const view_pose *to, double *along, double *across) {
    double azimuth = to->azimuth * (M_PI / 180), elevation = to->elevation * (M_PI / 180);
    const double forward[3] = {sin(azimuth) * cos(elevation), sin(elevation),
                               cos(azimuth) * cos(elevation)};
    double squared = 0;
    *along = 0;
    for (int axis = 0; axis < 3; axis++) {
        double moved = (to->center[axis] - from->center[axis]) / to->pixel_size;
        *along += moved * forward[axis];
        squared += moved * moved;
    }
    *across = sqrt(fmax(squared - *along * *along, 0));
}

static double turn(double from, double to) {
    return remainder(to - from, 360);
}

/* Whether the second pose shows another plane or time point. */
static bool stepped(const view_pose *from, const view_pose *to, bool slice) {
    double along = 0, across = 0;
    travel(from, to, &along, &across);
    return memcmp(from->indexes, to->indexes, sizeof to->indexes) != 0 ||
           (slice && fabs(along) > 1e-6);
}

bool view_same_data(const view *a, const view *b) {
    if (!a || a->slice != b->slice || strcmp(a->data, b->data) != 0)
        return false;
    bool turned = a->pose.azimuth != b->pose.azimuth || a->pose.elevation != b->pose.elevation;
    return !stepped(&a->pose, &b->pose, b->slice) && !(b->slice && turned);
}

bool view_is_near(const view *old, const view *next) {
    double along = 0, across = 0;
    travel(&old->pose, &next->pose, &along, &across);
    return view_same_data(old, next) && across < fmax(next->width, next->height) &&
           fabs(log2(next->pose.pixel_size / old->pose.pixel_size)) < 2;
}

/* Takes `options`, which lack something if memory ran out while they were built. */
static zg_status copy_with(const view *source, json_object *options, bool complete,
                           zg_scene **scene, zg_error *err) {
    const char *text = complete ? spell(options) : nullptr;
    zg_status status = text ? zg_scene_copy(source->scene, scene, err) : viewer_no_memory(err);
    if (!status && (status = zg_scene_update(*scene, text, err)))
        zg_scene_close(scene);
    json_object_put(options);
    return status;
}

static zg_status reduced_copy(const view *source, view_reduction reduction, zg_scene **scene,
                              zg_error *err) {
    /* Rounding the height down keeps the smaller picture inside what the view has loaded. */
    int width = (int)ceil(source->width / reduction.divisor);
    double divisor = (double)source->width / width;
    char size[32];
    snprintf(size, sizeof size, "%dx%d", width, (int)fmax(source->height / divisor, 1));
    json_object *options = json_object_new_object();
    bool complete =
        put(options, "size", json_object_new_string(size)) &&
        put(options, "pixel_size", json_object_new_double(source->pose.pixel_size * divisor)) &&
        put(options, "lod_pixel_size",
            json_object_new_double(source->pose.pixel_size * reduction.coarsening)) &&
        (reduction.coarsening == 1 ||
         put(options, "level_blend", json_object_new_boolean(false))) &&
        put(options, "supersample", json_object_new_int(1));
    return copy_with(source, options, complete, scene, err);
}

zg_status view_scene(const view *source, view_reduction reduction, zg_cancel *cancel,
                     zg_scene **scene, zg_error *err) {
    zg_status status = reduction.divisor > 1 ? reduced_copy(source, reduction, scene, err)
                                             : zg_scene_copy(source->scene, scene, err);
    if (!status)
        status = resolve_within(*scene, max_pane_pixels, cancel, err);
    if (status)
        zg_scene_close(scene);
    return status;
}

static void extrapolate(const view_pose *before, double steps, view_pose *pose) {
    for (int axis = 0; axis < 3; axis++)
        pose->center[axis] += steps * (pose->center[axis] - before->center[axis]);
    pose->pixel_size *= fmin(fmax(pow(pose->pixel_size / before->pixel_size, steps), 0.5), 2);
    pose->azimuth += steps * turn(before->azimuth, pose->azimuth);
    pose->elevation += steps * turn(before->elevation, pose->elevation);
}

int view_predict(const view *source, const view_pose *before, view_pose ahead[VIEW_MAX_AHEAD]) {
    constexpr double lead_seconds = 0.3; /* a few round trips to a remote store */
    const view_pose *now = &source->pose;
    if (stepped(before, now, source->slice)) {
        for (int step = 1; step <= VIEW_MAX_AHEAD; step++) {
            view_pose *pose = &ahead[step - 1];
            *pose = *now;
            extrapolate(before, step, pose);
            for (int axis = 0; axis < source->axis_count; axis++)
                pose->indexes[axis] += step * (now->indexes[axis] - before->indexes[axis]);
        }
        return VIEW_MAX_AHEAD;
    }
    double along = 0, across = 0, elapsed = now->time - before->time;
    if (elapsed > 2 * lead_seconds)
        return 0;
    travel(before, now, &along, &across);
    /* Never so far that the strip between this view and the next is missed. */
    double reach = fmin(source->width, source->height) / fmax(across, 1);
    *ahead = *now;
    extrapolate(before, fmin(lead_seconds / elapsed, reach), ahead);
    return across > 0 || ahead->pixel_size != now->pixel_size || ahead->azimuth != now->azimuth ||
           ahead->elevation != now->elevation;
}

int view_next_index(const view *source, view_pose *ahead) {
    *ahead = source->pose;
    ahead->indexes[0]++;
    return source->axis_count > 0;
}

static bool is_between(double value, double end) {
    return value >= fmin(end, 0) - 1e-6 && value <= fmax(end, 0) + 1e-6;
}

bool view_is_on_the_way(const view *source, const view_pose *goal, const view *next) {
    const view_pose *start = &source->pose;
    if (!stepped(start, goal, source->slice))
        return view_is_near(source, next);
    for (int axis = 0; axis < source->axis_count; axis++)
        if (!is_between((double)(next->pose.indexes[axis] - start->indexes[axis]),
                        (double)(goal->indexes[axis] - start->indexes[axis])))
            return false;
    double depth = 0, goal_depth = 0, across = 0;
    travel(start, goal, &goal_depth, &across);
    travel(start, &next->pose, &depth, &across);
    return stepped(start, &next->pose, source->slice) && is_between(depth, goal_depth);
}

zg_status view_scene_at(const view *source, const view_pose *pose, zg_scene **scene,
                        zg_error *err) {
    json_object *options = json_object_new_object();
    bool complete = put(options, "center", json_object_new_object()) &&
                    put(options, "pixel_size", json_object_new_double(pose->pixel_size)) &&
                    put(options, "azimuth", json_object_new_double(pose->azimuth)) &&
                    put(options, "elevation", json_object_new_double(pose->elevation)) &&
                    (!source->axis_count || put(options, "at", json_object_new_object()));
    for (int axis = 0; complete && axis < 3; axis++)
        complete = put(member(options, "center"), space_axes[axis],
                       json_object_new_double(pose->center[axis]));
    for (int axis = 0; complete && axis < source->axis_count; axis++)
        complete = put(member(options, "at"), source->axes[axis],
                       json_object_new_int64(pose->indexes[axis]));
    return copy_with(source, options, complete, scene, err);
}

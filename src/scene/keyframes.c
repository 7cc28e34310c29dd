/* The scenes between two keyframes. Each starts as a copy of the earlier key, so whatever cannot
 * move by degrees changes at the later one. */
#include "scene/keyframes.h"

#include <stdio.h>
#include <string.h>

#include "base/numbers.h"
#include "scene/color.h"
#include "scene/values.h"

double zg_geometric(double a, double b, double share) {
    return share == 1 ? b : a * pow(b / a, share);
}

static double eased(zg_easing easing, double share) {
    switch (easing) {
    case ZG_EASE_SMOOTH:
        return share * share * (3 - 2 * share);
    case ZG_EASE_IN:
        return share * share;
    case ZG_EASE_OUT:
        return share * (2 - share);
    case ZG_EASE_HOLD:
        return 0;
    default:
        return share;
    }
}

static void move_numbers(double *values, const double *goals, size_t count, bool geometric,
                         double share) {
    for (size_t i = 0; i < count; i++)
        if (isfinite(values[i]) && isfinite(goals[i]))
            values[i] = geometric && values[i] > 0 && goals[i] > 0
                            ? zg_geometric(values[i], goals[i], share)
                            : zg_lerp(values[i], goals[i], share);
}

static bool plain_color(const char *name, float rgb[3]) {
    float table[ZG_COLOR_STEPS][3];
    bool is_ramp = false;
    if (!*name || zg_color_table(name, table, &is_ramp, nullptr) != ZG_OK || !is_ramp)
        return false;
    memcpy(rgb, table[ZG_COLOR_STEPS - 1], sizeof *table);
    return true;
}

static void move_color(char name[ZG_NAME_SIZE], const char *goal, double share) {
    float from[3], to[3];
    if (!strcmp(name, goal) || !plain_color(name, from) || !plain_color(goal, to))
        return;
    unsigned code = 0;
    for (int c = 0; c < 3; c++)
        code = code << 8 | (unsigned)lround(255 * zg_lerp(from[c], to[c], share));
    memset(name, 0, ZG_NAME_SIZE);
    snprintf(name, ZG_NAME_SIZE, "#%06x", code);
}

/* Curves with unlike numbers of points meet by repeating the last point of the shorter. */
static void move_curve(zg_opacity_curve *curve, const zg_opacity_curve *goal, double share) {
    zg_opacity_curve from = *curve;
    if (from.count == 0 || goal->count == 0)
        return;
    curve->count = ZG_MAX(from.count, goal->count);
    for (int i = 0; i < curve->count; i++) {
        int a = ZG_MIN(i, from.count - 1), b = ZG_MIN(i, goal->count - 1);
        curve->value[i] = zg_lerp(from.value[a], goal->value[b], share);
        curve->opacity[i] = zg_lerp(from.opacity[a], goal->opacity[b], share);
    }
}

static void move_field(const zg_option *option, void *field, const void *goal, double share) {
    if (option->type == &zg_type_color)
        move_color(field, goal, share);
    else if (option->type == &zg_type_curve)
        move_curve(field, goal, share);
    else if (option->motion != ZG_MOTION_STEP)
        move_numbers(field, goal, option->size / sizeof(double),
                     option->motion == ZG_MOTION_GEOMETRIC, share);
}

static void move_owner(zg_option_scope scope, void *owner, const void *goal, double share) {
    const zg_option *option = nullptr;
    for (size_t row = 0; (option = zg_option_at(row)); row++)
        if (option->scope == scope && !option->act)
            move_field(option, zg_option_field(option, owner), zg_option_field(option, goal),
                       share);
}

static void move_mark_size(zg_mark_size *size, const zg_mark_size *goal, double share) {
    if (size->in_pixels == goal->in_pixels)
        move_numbers(&size->value, &goal->value, 1, true, share);
}

static void move_layer(zg_layer *layer, const zg_layer *goal, double share) {
    static const zg_option_scope scopes[] = {ZG_IN_LAYER, ZG_IN_GRID, ZG_IN_LABELS, ZG_IN_MARKS};
    for (size_t i = 0; i < ZG_COUNT(scopes); i++)
        if (zg_layer_has_scope(layer, scopes[i]))
            move_owner(scopes[i], layer, goal, share);
    move_mark_size(&layer->marks.radius, &goal->marks.radius, share);
    move_mark_size(&layer->marks.width, &goal->marks.width, share);
    for (int i = 0; i < layer->channel_count; i++)
        for (int j = 0; j < goal->channel_count && layer->channels[i].visible; j++)
            if (layer->channels[i].index == goal->channels[j].index)
                move_owner(ZG_IN_CHANNEL, &layer->channels[i], &goal->channels[j], share);
}

static void move_options(zg_scene *scene, const zg_scene *goal, double share) {
    move_owner(ZG_IN_SCENE, scene, goal, share);
    for (zg_layer *layer = scene->layers; layer < scene->layers + scene->layer_count; layer++)
        for (const zg_layer *other = goal->layers; other < goal->layers + goal->layer_count;
             other++)
            if (layer->kind == other->kind && !strcmp(layer->name, other->name))
                move_layer(layer, other, share);
}

/* A pan that keeps in step with the pixel size covers as many pixels in every frame of a zoom.
 * Travel along an unchanged line of sight is not a pan, and keeps an even pace. */
static void move_center(zg_camera *camera, const zg_camera *from, const zg_camera *to,
                        double share) {
    double ratio = log(to->pixel_size / from->pixel_size);
    double pan = ratio == 0 ? share : expm1(ratio * share) / expm1(ratio), way[3];
    for (int axis = 0; axis < 3; axis++)
        way[axis] = to->center[axis] - from->center[axis];
    zg_view view = zg_view_of(from);
    bool turns = from->azimuth != to->azimuth || from->elevation != to->elevation;
    double deeper = turns ? 0 : zg_dot(way, view.forward);
    for (int axis = 0; axis < 3; axis++) {
        double along = deeper * view.forward[axis];
        camera->center[axis] = from->center[axis] + (way[axis] - along) * pan + along * share;
    }
}

/* An open side of a cut moves as if it lay just around the data. */
static double move_limit(double from, double to, double open, double share) {
    return from == to ? from : zg_lerp(isinf(from) ? open : from, isinf(to) ? open : to, share);
}

static void move_cuts(zg_scene *scene, const zg_scene *from, const zg_scene *to, double share) {
    zg_box bounds = zg_scene_bounds(from);
    double diagonal[3];
    for (int axis = 0; axis < 3; axis++) {
        diagonal[axis] = bounds.high[axis] - bounds.low[axis];
        scene->clip_box.low[axis] =
            move_limit(from->clip_box.low[axis], to->clip_box.low[axis], bounds.low[axis], share);
        scene->clip_box.high[axis] = move_limit(from->clip_box.high[axis], to->clip_box.high[axis],
                                                bounds.high[axis], share);
    }
    scene->slab = move_limit(from->slab, to->slab, zg_length(diagonal), share);
    for (int i = 0; i < from->clip_plane_count && i < to->clip_plane_count; i++) {
        zg_clip_plane plane = from->clip_planes[i];
        move_numbers(plane.normal, to->clip_planes[i].normal, 3, false, share);
        plane.distance = zg_lerp(plane.distance, to->clip_planes[i].distance, share);
        if (zg_length(plane.normal) > 0)
            scene->clip_planes[i] = plane;
    }
}

static zg_status move_indexes(zg_scene *scene, const zg_scene *from, const zg_scene *to,
                              double share, bool true_time, zg_error *err) {
    for (int i = 0; i < from->at.count; i++) {
        const char *axis = from->at.entries[i].axis;
        for (int j = 0; j < to->at.count; j++) {
            double index =
                zg_lerp((double)from->at.entries[i].index, (double)to->at.entries[j].index, share);
            if (zg_is_word(axis, to->at.entries[j].axis))
                ZG_TRY(zg_scene_set_index(scene, axis, llround(index), err));
        }
    }
    const zg_layer *clock = zg_scene_clock(from);
    if (true_time && clock && clock->times && isfinite(to->time))
        scene->wanted_time = zg_lerp(from->time, to->time, share);
    return ZG_OK;
}

zg_status zg_keyframes_at(const zg_keyframes *keyframes, double frame, bool true_time,
                          zg_scene **scene, zg_error *err) {
    const zg_keyframe *key = keyframes->keys, *last = key + keyframes->count - 1;
    while (key < last && key[1].frame <= frame)
        key++;
    ZG_TRY(zg_scene_copy(key->scene, scene, err));
    if (key == last || frame <= key->frame)
        return ZG_OK;
    const zg_scene *from = key->scene, *to = key[1].scene;
    double share = eased(key[1].easing, (frame - key->frame) / (key[1].frame - key->frame));
    if (share == 0)
        return ZG_OK;
    move_options(*scene, to, share);
    move_center(&(*scene)->camera, &from->camera, &to->camera, share);
    move_cuts(*scene, from, to, share);
    zg_status status = move_indexes(*scene, from, to, share, true_time, err);
    if (status != ZG_OK)
        zg_scene_close(scene);
    return status;
}

/* The automatic centre and pixel size. */
#include <string.h>

#include "base/numbers.h"
#include "scene/edit.h"
#include "scene/resolve.h"
#include "scene/values.h"

/* The layers that the camera frames: overlays never move it. One bit for each. */
static uint32_t framed_layers(const zg_scene *scene) {
    uint32_t grids = 0, visible = 0, all = 0;
    for (int at = 0; at < scene->layer_count; at++) {
        const zg_layer *layer = &scene->layers[at];
        all |= 1U << at;
        visible |= (uint32_t)layer->visible << at;
        if (layer->kind == ZG_LAYER_IMAGE ||
            (layer->kind == ZG_LAYER_LABELS && !zg_scene_parent(scene, at)))
            grids |= 1U << at;
    }
    uint32_t framed = grids ? grids : all;
    return framed & visible ? framed & visible : framed;
}

zg_box zg_scene_bounds(const zg_scene *scene) {
    zg_box bounds = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    uint32_t framed = framed_layers(scene);
    bool any_deep = false;
    for (int at = 0; at < scene->layer_count; at++)
        any_deep |= framed >> at & 1 && !scene->layers[at].flat;
    for (int at = 0; at < scene->layer_count; at++) {
        const zg_layer *layer = &scene->layers[at];
        zg_box box = zg_affine_box(&layer->to_world, &layer->box);
        for (int axis = 0; framed >> at & 1 && axis < (layer->flat && any_deep ? 2 : 3); axis++) {
            bounds.low[axis] = fmin(bounds.low[axis], box.low[axis]);
            bounds.high[axis] = fmax(bounds.high[axis], box.high[axis]);
        }
    }
    return bounds;
}

static void middle_of(const zg_scene *scene, double middle[3]) {
    zg_box bounds = zg_scene_bounds(scene);
    for (int axis = 0; axis < 3; axis++)
        middle[axis] = bounds.low[axis] / 2 + bounds.high[axis] / 2;
}

/* The least pixel size that shows a point, given as (right, down, forward) from the centre. Under
 * perspective the eye backs away as the pixel size grows. */
static double size_to_show(const zg_view *view, const double point[3]) {
    double size = 2 * fmax(fabs(point[0]) / view->width, fabs(point[1]) / view->height);
    return view->eye_distance > 0 ? size - point[2] / view->eye_distance : size;
}

/* For where the slice cuts the box's edges; 0 if it misses. */
static double size_to_show_cut(const zg_view *view, double corners[8][3]) {
    double size = 0;
    for (int corner = 0; corner < 8; corner++) {
        for (int bit = 1; bit < 8; bit <<= 1) {
            const double *a = corners[corner], *b = corners[corner ^ bit];
            if (a[2] > 0 || b[2] < 0 || a[2] == b[2])
                continue;
            double along = a[2] / (a[2] - b[2]);
            double cut[3] = {a[0] + along * (b[0] - a[0]), a[1] + along * (b[1] - a[1]), 0};
            size = fmax(size, size_to_show(view, cut));
        }
    }
    return size;
}

static double size_to_show_layer(const zg_scene *scene, const zg_layer *layer, const zg_view *view,
                                 const double middle[3]) {
    double corners[8][3], size = 0;
    for (int corner = 0; corner < 8; corner++) {
        double point[3];
        zg_box_corner(&layer->box, corner, point);
        zg_affine_point(&layer->to_world, point, point);
        for (int axis = 0; axis < 3; axis++)
            point[axis] = layer->flat && axis == ZG_Z ? 0 : point[axis] - middle[axis];
        corners[corner][0] = zg_dot(point, view->right);
        corners[corner][1] = zg_dot(point, view->down);
        corners[corner][2] = zg_dot(point, view->forward);
    }
    bool is_slice = scene->mode == ZG_MODE_SLICE;
    if (is_slice && !layer->flat && layer->kind != ZG_LAYER_MARKS)
        size = size_to_show_cut(view, corners);
    if (size > 0)
        return size;
    for (int corner = 0; corner < 8; corner++) {
        corners[corner][2] *= !is_slice;
        size = fmax(size, size_to_show(view, corners[corner]));
    }
    /* A mark on the edge of its set's box is wider than a point. */
    return layer->kind == ZG_LAYER_MARKS ? 1.05 * size : size;
}

double zg_scene_fit(const zg_scene *scene) {
    zg_camera camera = scene->camera;
    camera.pixel_size = 1;
    memset(camera.center, 0, sizeof camera.center);
    zg_view view = zg_view_of(&camera);
    double middle[3], size = 0;
    middle_of(scene, middle);
    uint32_t framed = framed_layers(scene);
    for (int at = 0; at < scene->layer_count; at++)
        if (framed >> at & 1)
            size = fmax(size, size_to_show_layer(scene, &scene->layers[at], &view, middle));
    return size > 0 && isfinite(size) ? size : 1;
}

/* Moves the centre to `position` on one of the layer's level-0 axes, and along no other. */
static void move_center(zg_camera *camera, const zg_layer *layer, int axis, double position) {
    const double (*m)[4] = layer->to_world.m;
    int next = (axis + 1) % 3, last = (axis + 2) % 3;
    zg_affine to_voxels;
    double voxel[3];
    if (m[axis][next] == 0 && m[axis][last] == 0 && m[next][axis] == 0 && m[last][axis] == 0) {
        camera->center[axis] = m[axis][axis] * position + m[axis][3];
    } else if (zg_affine_invert(&layer->to_world, &to_voxels)) {
        zg_affine_point(&to_voxels, camera->center, voxel);
        voxel[axis] = position;
        zg_affine_point(&layer->to_world, voxel, camera->center);
    }
}

/* Indexes on space axes move the centre. They and a channel's index are then used up. */
static void spend_indexes(zg_scene *scene) {
    zg_indexes *at = &scene->at;
    int kept = 0;
    for (int i = 0; i < at->count; i++) {
        const zg_layer *layer = scene->layers, *end = layer + scene->layer_count;
        int axis = -1;
        while (layer < end && (!layer->stored || (axis = zg_image_axis_named(
                                                      layer->stored, at->entries[i].axis)) < 0))
            layer++;
        bool spent =
            axis < 0 ? !zg_is_word(at->entries[i].axis, "t") : axis == layer->stored->channel_axis;
        for (int space = 0; space < 3 && axis >= 0; space++) {
            if (layer->stored->space_axis[space] == axis) {
                move_center(&scene->camera, layer, space, (double)at->entries[i].index);
                spent = true;
            }
        }
        if (!spent)
            memmove(&at->entries[kept++], &at->entries[i], sizeof at->entries[i]);
    }
    at->count = kept;
}

/* A plane of level 0 that the level does not reach would be drawn from a finer one. */
static void keep_within_level(zg_camera *camera, const zg_layer *layer, const zg_level *level) {
    int axis = layer->image->space_axis[ZG_Z];
    const double *row = layer->to_world.m[ZG_Z];
    double position = (camera->center[ZG_Z] - row[3]) / row[ZG_Z];
    double plane = zg_level_from_base(level, axis, position);
    bool in_volume = position >= layer->box.low[ZG_Z] && position < layer->box.high[ZG_Z];
    if (in_volume && (plane < -0.5 || plane >= (double)level->shape[axis] - 0.5))
        move_center(camera, layer, ZG_Z,
                    zg_level_to_base(level, axis, (double)zg_level_nearest(level, axis, position)));
}

static zg_status frame_native(zg_scene *scene, zg_error *err) {
    const zg_layer *layer = zg_scene_first_grid(scene);
    const zg_level *level = &layer->image->levels[scene->level];
    const int *axes = layer->image->space_axis;
    zg_camera *camera = &scene->camera;
    int64_t size[2] = {1, 1};
    for (int side = 0; side < 2; side++)
        if (axes[side] >= 0)
            size[side] = level->shape[axes[side]];
    if (size[0] > ZG_MAX_SIDE || size[1] > ZG_MAX_SIDE)
        return zg_fail(err, ZG_ERR_LIMIT,
                       "--native: level %d is %lldx%lld, past the limit of %d pixels a side; "
                       "choose a coarser --level",
                       scene->level, (long long)size[0], (long long)size[1], ZG_MAX_SIDE);
    *camera = (zg_camera){.width = (int)size[0],
                          .height = (int)size[1],
                          .center = {0, 0, camera->center[ZG_Z]},
                          .pixel_size = layer->to_world.m[0][0]};
    if (axes[ZG_X] >= 0)
        camera->pixel_size *= level->scale[axes[ZG_X]];
    for (int side = 0; side < 2; side++) {
        double middle = (double)(size[side] - 1) / 2;
        move_center(camera, layer, side,
                    axes[side] < 0 ? 0 : zg_level_to_base(level, axes[side], middle));
    }
    if (axes[ZG_Z] >= 0 && scene->mode == ZG_MODE_SLICE)
        keep_within_level(camera, layer, level);
    scene->nearest = true;
    scene->supersample = 1;
    return ZG_OK;
}

zg_status zg_resolve_camera(zg_scene *scene, zg_error *err) {
    zg_camera *camera = &scene->camera;
    double middle[3];
    middle_of(scene, middle);
    for (int axis = 0; axis < 3; axis++)
        if (isnan(camera->center[axis]))
            camera->center[axis] = isfinite(middle[axis]) ? middle[axis] : 0;
    spend_indexes(scene);
    if (scene->native && (scene->cursor.reframe || isnan(camera->pixel_size)))
        ZG_TRY(frame_native(scene, err));
    scene->cursor.reframe = false;
    if (isnan(camera->pixel_size))
        camera->pixel_size = zg_scene_fit(scene);
    return ZG_OK;
}

/* Where each image and label layer lies in the world. */
#include <stdio.h>
#include <string.h>

#include "base/numbers.h"
#include "ome/units.h"
#include "scene/resolve.h"

static const char *stored_unit(const zg_image *image) {
    return image->space_axis[ZG_X] < 0 ? "" : image->axes[image->space_axis[ZG_X]].unit;
}

static const char *layer_unit(const zg_layer *layer) {
    return *layer->unit ? layer->unit : stored_unit(layer->stored);
}

static bool is_calibrated(const zg_image *image) {
    zg_affine identity = zg_affine_identity();
    return *stored_unit(image) || !zg_affine_equal(&image->to_world, &identity);
}

/* Labels of their image's shape are a segmentation of it, unless both say otherwise. */
static bool on_same_grid(const zg_image *labels, const zg_image *image) {
    for (int axis = 0; axis < 3; axis++)
        if (zg_image_size(labels, labels->space_axis[axis]) !=
            zg_image_size(image, image->space_axis[axis]))
            return false;
    return !is_calibrated(labels) || !is_calibrated(image) ||
           (zg_affine_equal(&labels->to_world, &image->to_world) &&
            zg_unit_ratio(stored_unit(labels), stored_unit(image)) == 1);
}

/* The image that a label layer moves with; nullptr if it stands on its own. */
static const zg_layer *leader_of(const zg_scene *scene, int at) {
    const zg_layer *layer = &scene->layers[at], *parent = zg_scene_parent(scene, at);
    if (layer->kind != ZG_LAYER_LABELS || !parent || zg_layer_has_own_grid(layer))
        return nullptr;
    size_t length = strlen(parent->source);
    bool inside = !strncmp(layer->source, parent->source, length) && layer->source[length] == '/';
    return inside || zg_layer_owns_labels(parent, layer->source) ||
                   on_same_grid(layer->stored, parent->stored)
               ? parent
               : nullptr;
}

static zg_affine in_unit(zg_affine map, const char *from, const char *to) {
    double ratio = zg_unit_ratio(from, to);
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            map.m[row][column] *= ratio;
    return map;
}

static zg_affine own_map(const zg_layer *layer, const char *unit) {
    zg_affine map = layer->stored->to_world;
    for (int axis = 0; axis < 3; axis++) {
        double edge = zg_affine_edge(&map, axis);
        for (int row = 0; row < 3 && !isnan(layer->voxel_size[axis]); row++)
            map.m[row][axis] = map.m[row][axis] / edge * layer->voxel_size[axis];
    }
    map = in_unit(map, layer_unit(layer), unit);
    if (isnan(layer->affine[0]))
        return map;
    zg_affine moved;
    memcpy(moved.m, layer->affine, sizeof moved.m);
    return zg_affine_then(&map, &moved);
}

/* Through the leader's voxels, so that whatever moved the leader moves the labels. */
static zg_affine following_map(const zg_layer *labels, const zg_layer *leader) {
    const zg_image *image = leader->stored;
    if (on_same_grid(labels->stored, image))
        return leader->to_world;
    zg_affine map =
        in_unit(labels->stored->to_world, stored_unit(labels->stored), stored_unit(image));
    zg_affine to_voxels;
    if (zg_affine_equal(&leader->to_world, &image->to_world) ||
        !zg_affine_invert(&image->to_world, &to_voxels))
        return map;
    map = zg_affine_then(&map, &to_voxels);
    return zg_affine_then(&map, &leader->to_world);
}

static zg_status place_levels(zg_scene *scene, zg_layer *layer, zg_placement placement,
                              const zg_cancel *cancel, zg_error *err) {
    zg_memo_key key = {.kind = "placed", .owner = layer->stored, .number = placement};
    const zg_image *image = layer->stored;
    if (placement != ZG_PLACEMENT_METADATA && !(image = zg_sources_recall(scene->sources, &key))) {
        zg_io io = zg_sources_io(scene->sources, cancel);
        zg_image *placed = nullptr;
        ZG_TRY(zg_align_place(layer->stored, placement, &io, &placed, err));
        ZG_TRY(zg_sources_keep_image(scene->sources, &key, placed, &image, err));
    }
    layer->image = image;
    return ZG_OK;
}

/* Whether every voxel of the level has its centre well inside level 0's box, along one axis. */
static bool fits_box(const zg_image *image, const zg_level *level, int axis) {
    return axis < 0 || (level->shift[axis] > -0.49 &&
                        zg_level_to_base(level, axis, (double)level->shape[axis] - 1) <
                            (double)zg_image_size(image, axis) - 0.51);
}

/* A copy of the image whose levels all span level 0's box in x and y. */
static zg_status span_box(zg_scene *scene, const zg_image *image, const zg_image **spanning,
                          zg_error *err) {
    zg_memo_key key = {.kind = "spanning", .owner = image};
    if ((*spanning = zg_sources_recall(scene->sources, &key)))
        return ZG_OK;
    zg_io io = zg_sources_io(scene->sources, nullptr);
    zg_image *copy = nullptr;
    ZG_TRY(zg_align_place(image, ZG_PLACEMENT_METADATA, &io, &copy, err));
    for (zg_level *level = copy->levels; level < copy->levels + copy->level_count; level++) {
        for (int side = 0; side < 2; side++) {
            int axis = copy->space_axis[side];
            if (axis < 0)
                continue;
            level->scale[axis] = (double)zg_image_size(copy, axis) / (double)level->shape[axis];
            level->shift[axis] = (level->scale[axis] - 1) / 2;
        }
    }
    return zg_sources_keep_image(scene->sources, &key, copy, spanning, err);
}

/* `native` shows every stored voxel, but nothing is drawn outside level 0's box, where a level's
 * last voxel may be centred. So the box is stretched over the level, which stays where it is. */
static zg_status cover_level(zg_scene *scene, zg_layer *layer, zg_error *err) {
    const zg_image *image = layer->image;
    int index = ZG_MIN(scene->level, image->level_count - 1);
    const zg_level *level = &image->levels[index];
    if (fits_box(image, level, image->space_axis[ZG_X]) &&
        fits_box(image, level, image->space_axis[ZG_Y]))
        return ZG_OK;
    ZG_TRY(span_box(scene, image, &layer->image, err));
    const zg_level *spanning = &layer->image->levels[index];
    zg_affine stretch = zg_affine_identity();
    for (int side = 0; side < 2; side++) {
        int axis = image->space_axis[side];
        if (axis < 0)
            continue;
        stretch.m[side][side] = level->scale[axis] / spanning->scale[axis];
        stretch.m[side][3] = zg_level_to_base(level, axis, zg_level_from_base(spanning, axis, 0));
    }
    layer->to_world = zg_affine_then(&stretch, &layer->to_world);
    return ZG_OK;
}

/* Pixels are square and upright, so `native` bends the world until the level's voxels are too. */
static void native_warp(zg_scene *scene, const zg_layer *layer) {
    const zg_image *image = layer->image;
    const zg_level *level = &image->levels[scene->level];
    int x = image->space_axis[ZG_X], y = image->space_axis[ZG_Y];
    zg_affine square = zg_affine_identity(), to_voxels;
    square.m[0][0] = zg_affine_edge(&layer->to_world, ZG_X);
    square.m[1][1] = square.m[0][0];
    if (x >= 0 && y >= 0 && level->scale[x] != level->scale[y])
        square.m[1][1] *= level->scale[x] / level->scale[y];
    square.m[2][2] = copysign(zg_affine_edge(&layer->to_world, ZG_Z), layer->to_world.m[2][2]);
    for (int row = 0; row < 3; row++)
        square.m[row][3] = layer->to_world.m[row][3];
    if (zg_affine_equal(&square, &layer->to_world) ||
        !zg_affine_invert(&layer->to_world, &to_voxels))
        return;
    zg_affine original = layer->to_world;
    scene->warp = zg_affine_then(&to_voxels, &square);
    for (zg_layer *each = scene->layers; each < scene->layers + scene->layer_count; each++)
        if (each->kind != ZG_LAYER_MARKS)
            each->to_world = zg_affine_equal(&each->to_world, &original)
                                 ? square
                                 : zg_affine_then(&each->to_world, &scene->warp);
}

static zg_status resolve_grid(zg_scene *scene, int at, const zg_cancel *cancel, zg_error *err) {
    zg_layer *layer = &scene->layers[at];
    const zg_layer *leader = leader_of(scene, at);
    if (!leader && !*scene->unit)
        snprintf(scene->unit, sizeof scene->unit, "%s", layer_unit(layer));
    layer->to_world = leader ? following_map(layer, leader) : own_map(layer, scene->unit);
    layer->box = zg_image_box(layer->stored);
    layer->flat = layer->stored->space_axis[ZG_Z] < 0;
    zg_affine inverse;
    if (!zg_affine_invert(&layer->to_world, &inverse))
        return zg_fail(err, ZG_ERR_USAGE, "%s: its voxel size and affine leave it no volume",
                       layer->name);
    bool inherits = leader && layer->placement == ZG_PLACEMENT_METADATA;
    return place_levels(scene, layer, inherits ? leader->placement : layer->placement, cancel, err);
}

zg_status zg_resolve_grids(zg_scene *scene, const zg_cancel *cancel, zg_error *err) {
    int levels = 0;
    *scene->unit = 0;
    scene->warp = zg_affine_identity();
    for (int at = 0; at < scene->layer_count; at++) {
        if (scene->layers[at].kind == ZG_LAYER_MARKS)
            continue;
        ZG_TRY(resolve_grid(scene, at, cancel, err));
        levels = ZG_MAX(levels, scene->layers[at].image->level_count);
    }
    const zg_layer *first = zg_scene_first_grid(scene);
    if (!first)
        return scene->native ? zg_fail(err, ZG_ERR_USAGE, "--native needs an image") : ZG_OK;
    if (scene->native)
        levels = first->image->level_count;
    if (scene->level >= levels)
        return zg_fail(err, ZG_ERR_USAGE, "--level: %s has no level %d; its last is %d",
                       first->name, scene->level, levels - 1);
    if (!scene->native)
        return ZG_OK;
    scene->level = ZG_MAX(scene->level, 0);
    native_warp(scene, first);
    for (zg_layer *layer = scene->layers; layer < scene->layers + scene->layer_count; layer++)
        if (layer->kind != ZG_LAYER_MARKS)
            ZG_TRY(cover_level(scene, layer, err));
    return ZG_OK;
}

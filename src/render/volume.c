#include "render/volume.h"

#include <string.h>

#include "base/numbers.h"

/* A blend takes the middle of the way from one level's voxel size to the next's, and never so
 * short a way that a zoom of 5% a frame would cross it in a few frames. */
static constexpr double BLEND_MARGIN = 0.1;
static constexpr double LEAST_BLEND_RATIO = 1.5;

/* The axis that a slice is perpendicular to, or -1. */
static int flat_axis_of(const zg_affine *to_voxels, const zg_view *view) {
    double right[3], down[3];
    zg_affine_vector(to_voxels, view->right, right);
    zg_affine_vector(to_voxels, view->down, down);
    for (int axis = ZG_Z; axis >= 0; axis--)
        if (fabs(right[axis]) <= 1e-12 * zg_length(right) &&
            fabs(down[axis]) <= 1e-12 * zg_length(down))
            return axis;
    return -1;
}

/* Voxels that a ray reads beyond its own sample: a gradient, and a step back to refine a hit. */
static int reach_of(const zg_scene *scene, const zg_layer *layer, zg_mode mode) {
    if (layer->kind == ZG_LAYER_LABELS)
        return layer->labels.surface == ZG_SURFACE_SMOOTH ? 2 : 0;
    if (mode == ZG_MODE_ISO)
        return scene->steps_per_voxel < 1 ? 3 : 2;
    return mode == ZG_MODE_COMPOSITE && scene->shading ? 1 : 0;
}

/* How long a level-0 voxel's edge along a grid axis looks; 0 for a flat axis. */
static double edge_on_screen(const zg_volume *volume, const zg_view *view, int axis) {
    int space = volume->grid->space[axis];
    if (space == volume->grid->flat_axis)
        return 0;
    const zg_affine *to_world = &volume->layer->to_world;
    double edge[3] = {to_world->m[0][space], to_world->m[1][space], to_world->m[2][space]};
    return hypot(zg_dot(edge, view->right), zg_dot(edge, view->down));
}

/* A level is judged by the axes that it coarsens, so one that is never reduced holds none back. */
static void set_thresholds(zg_volume *volume, const zg_view *view, bool blend, double bias) {
    double edges[3];
    for (int axis = 0; axis < 3; axis++)
        edges[axis] = edge_on_screen(volume, view, axis);
    double reached =
        fmax(fmin(edges[0], edges[1]), fmin(fmax(edges[0], edges[1]), edges[2])); /* the median */
    reached = fmin(reached, zg_volume_smallest_edge(volume));
    for (int level = 1; level <= volume->coarsest; level++) {
        const zg_grid_axis *fine = volume->grid->levels[level - 1].axes,
                           *coarse = volume->grid->levels[level].axes;
        double from = reached, to = 0;
        for (int axis = 0; axis < 3; axis++)
            if (coarse[axis].scale > 1.05 * fine[axis].scale) {
                from = fmax(from, edges[axis] * fine[axis].scale);
                to = fmax(to, edges[axis] * coarse[axis].scale);
            }
        reached = fmax(to, from * LEAST_BLEND_RATIO);
        double margin = blend ? BLEND_MARGIN : 0.5;
        volume->comes_in[level] = pow(from, 1 - margin) * pow(reached, margin) / bias;
        volume->takes_over[level] = pow(from, margin) * pow(reached, 1 - margin) / bias;
    }
}

static void choose_levels(zg_volume *volume, const zg_scene *scene, const zg_view *view,
                          int coarsen) {
    if (scene->level >= 0) {
        volume->finest = volume->coarsest =
            ZG_MIN(scene->level + coarsen, volume->grid->stored_levels - 1);
        return;
    }
    volume->coarsest = volume->grid->image->level_count - 1;
    double bias = ldexp(scene->lod_bias, coarsen);
    if (scene->lod_pixel_size > 0)
        bias *= scene->lod_pixel_size / scene->camera.pixel_size;
    set_thresholds(volume, view, scene->level_blend && !volume->labels, bias);
}

zg_status zg_volume_open(zg_cache *cache, const zg_scene *scene, const zg_layer *layer,
                         const zg_view *view, const zg_volume_wishes *wishes, zg_volume *volume,
                         zg_error *err) {
    memset(volume, 0, sizeof *volume);
    volume->layer = layer;
    zg_affine to_voxels;
    if (!zg_affine_invert(&layer->to_world, &to_voxels))
        return zg_fail(err, ZG_ERR_USAGE, "the transform of layer '%s' cannot be inverted",
                       layer->name);
    bool labels = volume->labels = layer->kind == ZG_LAYER_LABELS;
    int z_axis = layer->image->space_axis[ZG_Z];
    volume->sliced = z_axis < 0 || wishes->mode == ZG_MODE_SLICE;
    int flat_axis = z_axis < 0                             ? ZG_Z
                    : volume->sliced && !wishes->in_bricks ? flat_axis_of(&to_voxels, view)
                                                           : -1;
    int reach = volume->sliced ? 0 : reach_of(scene, layer, wishes->mode);
    ZG_TRY(zg_cache_grid(cache, layer->image, labels, flat_axis, reach, &volume->grid, err));
    for (int axis = 0; axis < 3; axis++)
        memcpy(volume->to_grid.m[axis], to_voxels.m[volume->grid->space[axis]],
               sizeof to_voxels.m[0]);

    /* One plane of labels serves every plane of its image. The nudge sends a tie upwards. */
    bool everywhere =
        z_axis < 0 || (labels && flat_axis == ZG_Z && zg_image_size(layer->image, z_axis) == 1);
    if (flat_axis >= 0 && !everywhere)
        volume->plane = zg_dot(volume->to_grid.m[2], view->forward) * view->depth +
                        volume->to_grid.m[2][3] + 1e-7;

    volume->channel_count = labels;
    for (int i = 0; !labels && i < layer->channel_count; i++)
        if (layer->channels[i].visible && volume->channel_count < ZG_MAX_SHOWN)
            volume->channels[volume->channel_count++] = &layer->channels[i];
    choose_levels(volume, scene, view, wishes->coarsen);
    return ZG_OK;
}

zg_level_mix zg_volume_mix(const zg_volume *volume, double pixel_size) {
    int level = volume->finest;
    while (level < volume->coarsest && pixel_size >= volume->takes_over[level + 1])
        level++;
    if (level == volume->coarsest || pixel_size <= volume->comes_in[level + 1])
        return (zg_level_mix){level, 0};
    double from = volume->comes_in[level + 1];
    return (zg_level_mix){level, (pixel_size - from) / (volume->takes_over[level + 1] - from)};
}

zg_box zg_volume_cover(const zg_volume *volume, int level) {
    const zg_box *in_space = &volume->grid->levels[level].cover;
    zg_box cover;
    for (int axis = 0; axis < 3; axis++) {
        cover.low[axis] = in_space->low[volume->grid->space[axis]];
        cover.high[axis] = in_space->high[volume->grid->space[axis]];
    }
    return cover;
}

zg_affine zg_volume_to_level(const zg_volume *volume, int level) {
    zg_affine map = volume->to_grid;
    for (int axis = 0; axis < 3; axis++) {
        for (int k = 0; k < 3; k++)
            map.m[axis][k] /= volume->grid->levels[level].axes[axis].scale;
        map.m[axis][3] = zg_grid_voxel_at(volume->grid, level, axis, map.m[axis][3]);
    }
    return map;
}

double zg_volume_entry_size(const zg_volume *volume, int level, int axis) {
    return (double)(volume->grid->levels[level].axes[axis].span << volume->grid->block_shift[axis]);
}

double zg_volume_smallest_edge(const zg_volume *volume) {
    double smallest = INFINITY;
    for (int axis = 0; axis < 3; axis++)
        if (volume->layer->image->space_axis[axis] >= 0)
            smallest = fmin(smallest, zg_affine_edge(&volume->layer->to_world, axis));
    return smallest;
}

zg_brick_key zg_volume_key(const zg_volume *volume, int level, int channel) {
    const zg_image *image = volume->grid->image;
    zg_brick_key key;
    memset(&key, 0, sizeof key);
    key.grid = volume->grid;
    key.level = level;
    for (int axis = 0; axis < image->rank; axis++) {
        double position = (double)volume->layer->index[axis];
        if (axis == image->channel_axis && !volume->labels)
            position = (double)volume->channels[channel]->index;
        bool collapsed = true;
        for (int space = 0; space < 3; space++)
            if (image->space_axis[space] == axis) {
                collapsed = space == volume->grid->flat_axis;
                position = volume->plane;
            }
        if (collapsed)
            key.plane[axis] = (int32_t)zg_level_nearest(&image->levels[level], axis, position);
    }
    return key;
}

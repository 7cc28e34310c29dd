#include "render/casts.h"

#include <stdlib.h>

#include "base/numbers.h"

/* Rays start this share of the way from the eye to the centre. */
static constexpr double NEAR_PLANE = 1e-3;

/* Rounding a step to fewer fixed-point units than this would shorten it by more than 0.1%. */
enum { LEAST_SHEET_UNITS = 1000 };

double zg_pixel_size_at(const zg_view *view, double behind) {
    return view->pixel_size * (view->eye_distance > 0 ? 1 + behind / view->eye_distance : 1);
}

void zg_volume_depths(const zg_volume *volume, const zg_view *view, double depths[2]) {
    zg_affine to_depth = {{{view->forward[0], view->forward[1], view->forward[2], -view->depth}}};
    to_depth = zg_affine_then(&volume->layer->to_world, &to_depth);
    zg_box box = zg_image_box(volume->layer->image);
    box = zg_affine_box(&to_depth, &box);
    depths[0] = box.low[0];
    depths[1] = box.high[0];
}

/* A level, and the finer ones that draw what it does not cover. */
static zg_status add_taps(zg_cast_plan *cast, zg_tap_plan tap, zg_error *err) {
    const zg_volume *volume = tap.volume;
    bool flat = volume->grid->flat_axis >= 0;
    zg_box whole = zg_volume_cover(volume, 0);
    for (bool covered = false; !covered && tap.level >= 0; tap.level--) {
        zg_box cover = zg_volume_cover(volume, tap.level);
        if (flat && !(cover.low[2] <= volume->plane && volume->plane < cover.high[2]))
            continue;
        if (cast->tap_count == ZG_MAX_TAPS)
            return zg_fail(err, ZG_ERR_LIMIT,
                           "more than %d levels of images would be drawn along one ray",
                           ZG_MAX_TAPS);
        cast->taps[cast->tap_count++] = tap;
        tap.fallback = covered = true;
        for (int axis = 0; axis < (flat ? 2 : 3); axis++)
            covered &= cover.low[axis] <= whole.low[axis] && cover.high[axis] >= whole.high[axis];
    }
    return ZG_OK;
}

static zg_status add_levels(zg_cast_plan *cast, const zg_view *view, const zg_volume *volume,
                            zg_level_part part, zg_error *err) {
    double behind = volume->sliced ? 0 : (cast->near + cast->far) / 2;
    zg_level_mix mix = zg_volume_mix(volume, zg_pixel_size_at(view, behind));
    zg_tap_plan tap = {.volume = volume,
                       .level = mix.level + (part == ZG_COARSER_LEVEL),
                       .first_channel = cast->channel_count};
    cast->channel_count += volume->channel_count;
    ZG_TRY(add_taps(cast, tap, err));
    if (part != ZG_BOTH_LEVELS || mix.coarse_weight == 0)
        return ZG_OK;
    tap.level++;
    if (view->eye_distance > 0)
        tap.weight_by_depth = view->pixel_size / view->eye_distance /
                              (volume->takes_over[tap.level] - volume->comes_in[tap.level]);
    tap.weight = mix.coarse_weight - tap.weight_by_depth * behind;
    return add_taps(cast, tap, err);
}

/* The step gives every ray at least the scene's samples per voxel of every tap. The rays that move
 * fastest through a grid are among the picture's corners. */
static void set_step(zg_cast_plan *cast, const zg_plan *plan) {
    const zg_view *view = &plan->view;
    double fastest = 0, fastest_on_axis = 0,
           spread = view->eye_distance > 0 ? view->pixel_size / view->eye_distance : 0;
    for (int t = 0; t < cast->tap_count; t++) {
        zg_affine to_level = zg_volume_to_level(cast->taps[t].volume, cast->taps[t].level);
        for (int corner = 0; corner < 4; corner++) {
            double x = (corner & 1 ? 0.5 : -0.5) * view->width,
                   y = (corner & 2 ? 0.5 : -0.5) * view->height, ray[3];
            for (int axis = 0; axis < 3; axis++)
                ray[axis] =
                    view->forward[axis] + spread * (x * view->right[axis] + y * view->down[axis]);
            zg_affine_vector(&to_level, ray, ray);
            fastest = fmax(fastest, zg_length(ray));
            fastest_on_axis =
                fmax(fastest_on_axis, fmax(fabs(ray[0]), fmax(fabs(ray[1]), fabs(ray[2]))));
        }
    }
    cast->step =
        1 / (fastest * (cast->kind == ZG_STEP_LABEL_RAYS ? 1 : plan->scene->steps_per_voxel));
    double gaps = 2 * (ZG_BLOCK_REACH - 0.02) / (fastest_on_axis * cast->step);
    cast->run = (int)fmin(gaps + 1, INT16_MAX);
}

/* Parallel rays are sampled on sheets across the axis that they move along fastest. The step along
 * it is rounded so that fixed point holds it exactly, for two coarser levels too. */
static void set_axis(zg_cast_plan *cast, const zg_view *view) {
    zg_affine to_level = zg_volume_to_level(cast->taps[0].volume, cast->taps[0].level);
    double ray[3], unit = ldexp(4, -ZG_FIXED_BITS);
    zg_affine_vector(&to_level, view->forward, ray);
    int axis = fabs(ray[ZG_Y]) > fabs(ray[ZG_Z]) ? ZG_Y : ZG_Z;
    cast->axis = fabs(ray[ZG_X]) > 1.0001 * fabs(ray[axis]) ? ZG_X : axis;
    double speed = fabs(ray[cast->axis]), units = floor(speed * cast->step / unit + 1e-6);
    if (units >= LEAST_SHEET_UNITS)
        cast->step = units * unit / speed;
    else
        cast->axis = ZG_NO_AXIS;
}

static zg_status add_band(zg_plan *plan, zg_cast_plan cast, const zg_volume *const *volumes,
                          int count, zg_level_part part, zg_error *err) {
    for (int i = 0; i < count; i++)
        ZG_TRY(add_levels(&cast, &plan->view, volumes[i], part, err));
    if (cast.tap_count == 0)
        return ZG_OK;
    cast.step = plan->view.pixel_size;
    if (ZG_STEP_CASTS_RAYS(cast.kind))
        set_step(&cast, plan);
    cast.axis = ZG_NO_AXIS;
    if (ZG_STEP_CASTS_RAYS(cast.kind) && cast.kind != ZG_STEP_LABEL_RAYS &&
        plan->view.eye_distance == 0)
        set_axis(&cast, &plan->view);
    cast.step_weight = 1;
    for (int i = plan->cast_count - 1; i >= 0 && plan->casts[i].plane == cast.plane; i--)
        cast.step_weight = cast.step / plan->casts[i].step;
    zg_cast_plan *casts = realloc(plan->casts, (size_t)(plan->cast_count + 1) * sizeof *casts);
    if (!casts)
        return zg_out_of_memory(err);
    plan->casts = casts;
    casts[plan->cast_count++] = cast;
    return ZG_OK;
}

/* The first depth beyond `near` at which a volume starts or ends a change of level. */
static double next_change(const zg_view *view, const zg_volume *const *volumes, int count,
                          double near) {
    double next = INFINITY;
    for (int i = 0; i < count && view->eye_distance > 0; i++)
        for (int level = volumes[i]->finest + 1; level <= volumes[i]->coarsest; level++) {
            const double sizes[2] = {volumes[i]->comes_in[level], volumes[i]->takes_over[level]};
            for (int end = 0; end < 2; end++) {
                double behind = (sizes[end] / view->pixel_size - 1) * view->eye_distance;
                if (behind > near)
                    next = fmin(next, behind);
            }
        }
    return next;
}

zg_status zg_plan_add_casts(zg_plan *plan, const zg_cast_plan *model,
                            const zg_volume *const *volumes, int count, zg_level_part part,
                            zg_error *err) {
    const zg_view *view = &plan->view;
    zg_cast_plan cast = *model;
    if (!ZG_STEP_CASTS_RAYS(cast.kind))
        return add_band(plan, cast, volumes, count, part, err);
    double near = INFINITY, far = -INFINITY;
    for (int i = 0; i < count; i++) {
        double depths[2];
        zg_volume_depths(volumes[i], view, depths);
        double spare = 0.01 * (depths[1] - depths[0]); /* so that only the box itself ends a ray */
        near = fmin(near, depths[0] - spare);
        far = fmax(far, depths[1] + spare);
    }
    near = fmax(near, -plan->scene->slab / 2);
    far = fmin(far, plan->scene->slab / 2);
    if (view->eye_distance > 0)
        near = fmax(near, (NEAR_PLANE - 1) * view->eye_distance);
    for (cast.far = near; cast.far < far;) {
        cast.near = cast.far;
        cast.far = fmin(far, next_change(view, volumes, count, cast.near));
        ZG_TRY(add_band(plan, cast, volumes, count, part, err));
    }
    return ZG_OK;
}

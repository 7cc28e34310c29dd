#include "render/plan.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "render/casts.h"

static const float VALUE_STARTS[ZG_VALUE_PLANES] = {NAN, NAN, 0, 0};
static const float ID_STARTS[ZG_ID_PLANES] = {0, 0, INFINITY, 1};
static const float SURFACE_STARTS[ZG_SURFACE_PLANES] = {0, 0, 0, 0, INFINITY};
static const float PICTURE_STARTS[ZG_PICTURE_PLANES] = {0, 0, 0, 1, INFINITY, 1, 0};

static int add_planes(zg_plan *plan, const float *starts, int count, int repeats) {
    int first = plan->plane_count;
    for (int i = 0; i < count * repeats; i++)
        plan->starts[plan->plane_count++] = starts[i % count];
    return first;
}

static zg_status add_label_result(zg_plan *plan, const zg_volume *volume, bool highlighted_only,
                                  bool dimmed, zg_error *err) {
    int kind = volume->sliced ? ZG_STEP_LABEL_SLICE : ZG_STEP_LABEL_RAYS;
    zg_cast_plan model = {.kind = kind,
                          .plane = add_planes(plan, ID_STARTS, planes_of_step(kind), 1),
                          .highlighted_only = highlighted_only};
    plan->paints[plan->paint_count++] = (zg_paint_plan){volume, model.plane, dimmed};
    return zg_plan_add_casts(plan, &model, &volume, 1, ZG_FINER_LEVEL, err);
}

/* Highlighted labels have a result of their own, so that they show through the dimmed ones. */
static zg_status add_labels(zg_plan *plan, const zg_volume *volume, zg_error *err) {
    const zg_label_style *style = &volume->layer->labels;
    bool highlights = style->highlight.count > 0;
    if (plan->purpose == ZG_FOR_PICTURE)
        plan->margin = ZG_MAX(plan->margin, style->outline);
    ZG_TRY(add_label_result(plan, volume, false, highlights, err));
    return highlights ? add_label_result(plan, volume, true, false, err) : ZG_OK;
}

/* Draws volumes into one result, or into two finished ones that the term blends: that is cheaper
 * than blending every sample, and serves wherever the weight is the same all along the rays. */
static zg_status add_result(zg_plan *plan, zg_cast_plan model, const zg_volume *const *volumes,
                            int count, const float *starts, zg_term *term, zg_error *err) {
    bool apart = count == 1 && (volumes[0]->sliced || plan->view.eye_distance == 0);
    double weight = apart ? zg_volume_mix(volumes[0], plan->view.pixel_size).coarse_weight : 0;
    int repeats = model.planes_per_channel ? volumes[0]->channel_count : 1;
    int planes = planes_of_step(model.kind);
    model.blended = weight > 0;
    model.plane = add_planes(plan, starts, planes, repeats);
    *term = (zg_term){.plane = model.plane,
                      .coarse_plane = ZG_NO_PLANE,
                      .coarse_weight = (float)weight,
                      .in_front = model.to_surface};
    ZG_TRY(zg_plan_add_casts(plan, &model, volumes, count, apart ? ZG_FINER_LEVEL : ZG_BOTH_LEVELS,
                             err));
    if (!model.blended)
        return ZG_OK;
    term->coarse_plane = model.plane = add_planes(plan, starts, planes, repeats);
    return zg_plan_add_casts(plan, &model, volumes, count, ZG_COARSER_LEVEL, err);
}

/* A slice or a projection: one value for each channel. */
static zg_status add_channels(zg_plan *plan, const zg_volume *volume, bool to_surface,
                              zg_error *err) {
    int kind = volume->sliced                         ? ZG_STEP_SLICE
               : plan->mode == ZG_MODE_ATTENUATED_MIP ? ZG_STEP_ATTENUATED
               : plan->mode == ZG_MODE_MEAN           ? ZG_STEP_MEAN
                                                      : ZG_STEP_EXTREME;
    zg_cast_plan model = {
        .kind = kind, .planes_per_channel = planes_of_step(kind), .to_surface = to_surface};
    zg_term term;
    ZG_TRY(add_result(plan, model, &volume, 1, VALUE_STARTS, &term, err));
    for (int channel = 0; channel < volume->channel_count; channel++) {
        plan->terms[plan->term_count++] = (zg_term_plan){volume, channel, term};
        term.plane += model.planes_per_channel;
        if (term.coarse_plane != ZG_NO_PLANE)
            term.coarse_plane += model.planes_per_channel;
    }
    return ZG_OK;
}

/* Iso and composite: all the channels of all the images on one ray. */
static zg_status add_picture(zg_plan *plan, const zg_volume *const *volumes, int count,
                             zg_error *err) {
    zg_cast_plan model = {.kind = plan->mode == ZG_MODE_ISO ? ZG_STEP_ISO : ZG_STEP_COMPOSITE};
    zg_term_plan *picture = &plan->terms[plan->term_count++];
    return add_result(plan, model, volumes, count, PICTURE_STARTS, &picture->term, err);
}

static zg_status add_images(zg_plan *plan, bool deep_labels, zg_error *err) {
    const zg_volume *together[ZG_MAX_LAYERS];
    int count = 0;
    bool brightest = plan->mode == ZG_MODE_MIP || plan->mode == ZG_MODE_ATTENUATED_MIP;
    for (int i = 0; i < plan->volume_count; i++) {
        const zg_volume *volume = &plan->volumes[i];
        if (volume->labels || volume->channel_count == 0)
            continue;
        if (!volume->sliced && (plan->mode == ZG_MODE_ISO || plan->mode == ZG_MODE_COMPOSITE)) {
            together[count++] = volume;
            continue;
        }
        ZG_TRY(add_channels(plan, volume, false, err));
        if (brightest && deep_labels && !volume->sliced && plan->purpose == ZG_FOR_PICTURE)
            ZG_TRY(add_channels(plan, volume, true, err));
    }
    return count > 0 ? add_picture(plan, together, count, err) : ZG_OK;
}

static zg_status open_volumes(zg_plan *plan, zg_cache *cache, const zg_volume_wishes *wishes,
                              zg_error *err) {
    int shown = 0;
    for (int i = 0; i < plan->scene->layer_count; i++) {
        const zg_layer *layer = &plan->scene->layers[i];
        if (!layer->visible || (layer->kind != ZG_LAYER_IMAGE && plan->purpose == ZG_FOR_VALUES))
            continue;
        if (layer->kind == ZG_LAYER_MARKS) {
            plan->marks = plan->purpose == ZG_FOR_PICTURE;
            continue;
        }
        zg_volume *volume = &plan->volumes[plan->volume_count++];
        ZG_TRY(zg_volume_open(cache, plan->scene, layer, &plan->view, wishes, volume, err));
        shown += volume->labels ? 0 : volume->channel_count;
    }
    if (shown > ZG_MAX_SHOWN)
        return zg_fail(err, ZG_ERR_LIMIT, "%d channels are shown, and the most is %d", shown,
                       ZG_MAX_SHOWN);
    return ZG_OK;
}

static zg_status fill_plan(zg_plan *plan, zg_cache *cache, const zg_volume_wishes *wishes,
                           zg_error *err) {
    ZG_TRY(open_volumes(plan, cache, wishes, err));
    bool deep_labels = false, deep_images = false;
    for (int i = 0; i < plan->volume_count; i++) {
        const zg_volume *volume = &plan->volumes[i];
        if (volume->labels)
            ZG_TRY(add_labels(plan, volume, err));
        *(volume->labels ? &deep_labels : &deep_images) |= !volume->sliced;
    }
    plan->label_cast_count = plan->cast_count;
    plan->label_plane_count = plan->plane_count;
    plan->deep_marks =
        plan->marks && (deep_labels || (deep_images && (plan->mode == ZG_MODE_ISO ||
                                                        plan->mode == ZG_MODE_COMPOSITE)));
    plan->surface_plane = plan->paint_count > 0 || plan->deep_marks
                              ? add_planes(plan, SURFACE_STARTS, ZG_SURFACE_PLANES, 1)
                              : ZG_NO_PLANE;
    return add_images(plan, deep_labels, err);
}

zg_status zg_plan_open(zg_cache *cache, const zg_scene *scene, const zg_view *view,
                       zg_purpose purpose, const zg_volume_wishes *wishes, zg_plan **plan,
                       zg_error *err) {
    zg_plan *made = *plan = calloc(1, sizeof *made);
    if (!made)
        return zg_out_of_memory(err);
    made->scene = scene;
    made->purpose = purpose;
    made->mode = wishes->mode;
    made->view = *view;
    zg_status status = fill_plan(made, cache, wishes, err);
    if (status != ZG_OK)
        zg_plan_close(plan);
    return status;
}

void zg_plan_close(zg_plan **plan) {
    if (*plan)
        free((*plan)->casts);
    free(*plan);
    *plan = nullptr;
}

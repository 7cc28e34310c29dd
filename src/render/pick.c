/* Picking draws one pixel with the frame's own plan and kernels, and reads the planes. */
#include <string.h>

#include "base/numbers.h"
#include "render/band.h"

/* Labels that pass less of their light than this cannot be seen. */
static constexpr float LEAST_SEEN = 1.0f / 512;

typedef struct {
    zg_plan *plan;
    float words[ZG_COUNT(((zg_plan *)0)->terms) + ZG_MAX_PLANES]; /* the terms, then the planes */
} probe;

static const float *planes_of(const probe *p, int plane) {
    return p->words + p->plan->term_count + plane;
}

static zg_status draw_pixel(zg_renderer *renderer, probe *p, int column, int row, zg_error *err) {
    zg_band band = {.renderer = renderer,
                    .plan = p->plan,
                    .view = zg_view_cropped(&p->plan->view, column, row, 1, 1),
                    .refinement = 1,
                    .io = zg_renderer_io(renderer, nullptr),
                    .job = {.values = p->words, .values_stride = 1}};
    zg_needs needs;
    ZG_TRY(zg_band_needs(&band, &needs, err));
    zg_status status = zg_band_draw(&band, &needs, err);
    zg_needs_close(&needs);
    return status;
}

static zg_layer_pick *entry_of(zg_pixel_pick *pick, const zg_plan *plan, const zg_volume *volume) {
    return &pick->layers[volume->layer - plan->scene->layers];
}

static void read_values(const probe *p, zg_pixel_pick *pick) {
    for (int i = 0; i < p->plan->term_count; i++) {
        const zg_term_plan *term = &p->plan->terms[i];
        if (!term->volume)
            continue;
        zg_layer_pick *layer = entry_of(pick, p->plan, term->volume);
        layer->value_count = term->channel + 1;
        layer->values[term->channel] = p->words[i];
        layer->hit |= !isnan(p->words[i]);
    }
}

/* The planes of the level that a term shows most of. */
static const float *main_result(const probe *p, const zg_term *term) {
    return planes_of(p, term->coarse_weight > 0.5f ? term->coarse_plane : term->plane);
}

/* The depth that the images show: a surface, the thickest fog, or the brightest channel's peak. */
static double image_depth(const probe *p, bool *hides_labels) {
    double depth = NAN, brightest = -INFINITY;
    for (int i = 0; i < p->plan->term_count; i++) {
        const zg_term_plan *term = &p->plan->terms[i];
        const float *result = main_result(p, &term->term);
        if (!term->volume) {
            *hides_labels = result[ZG_PICTURE_REVEAL] < LEAST_SEEN;
            return result[ZG_PICTURE_DEPTH];
        }
        const double *window = term->volume->channels[term->channel]->window;
        double level = p->plan->mode == ZG_MODE_ATTENUATED_MIP
                           ? p->words[i]
                           : (p->words[i] - window[0]) / (window[1] - window[0]);
        if (!term->volume->sliced && (level > brightest || isnan(depth))) {
            brightest = level;
            depth = result[ZG_VALUE_DEPTH];
        }
    }
    return depth;
}

/* Returns the depth of the nearest label surface. A highlighted label outranks a dimmed one. */
static double read_labels(const probe *p, bool hidden, zg_pixel_pick *pick,
                          double depths[ZG_MAX_LAYERS]) {
    double nearest = INFINITY;
    for (int i = 0; i < p->plan->paint_count; i++) {
        const zg_volume *volume = p->plan->paints[i].volume;
        const float *result = planes_of(p, p->plan->paints[i].plane);
        uint32_t words[2];
        memcpy(words, result + ZG_ID_LOW, sizeof words);
        if ((words[0] | words[1]) == 0 || hidden)
            continue;
        zg_layer_pick *layer = entry_of(pick, p->plan, volume);
        layer->hit = true;
        layer->id = words[0] | (uint64_t)words[1] << 32;
        depths[layer - pick->layers] = volume->sliced ? NAN : result[ZG_ID_DEPTH];
    }
    for (int i = 0; i < ZG_MAX_LAYERS; i++)
        nearest = fmin(nearest, depths[i]);
    return nearest;
}

static void locate(const zg_volume *volume, const zg_view *view, int column, int row, double behind,
                   zg_layer_pick *layer) {
    double point[3];
    zg_view_point(view, column, row, behind, point);
    zg_affine_point(&volume->to_grid, point, point);
    layer->mix = zg_volume_mix(volume, zg_pixel_size_at(view, behind));
    for (int axis = 0; axis < 3; axis++) {
        const zg_grid *grid = volume->grid;
        double cell = floor(ldexp(point[axis] + 0.5, -grid->block_shift[axis]));
        layer->position[grid->space[axis]] = point[axis];
        layer->brick[grid->space[axis]] =
            zg_grid_brick_of(&grid->levels[layer->mix.level].axes[axis],
                             (int64_t)ZG_CLAMP(cell, 0, (double)(grid->cells[axis] - 1)));
    }
}

/* Modes that keep no data value have theirs sampled where the pick fell, from the same levels. */
static zg_status sample_point(zg_renderer *renderer, const zg_scene *scene, double pixel_size,
                              zg_pixel_pick *pick, zg_error *err) {
    zg_camera camera = scene->camera;
    camera.width = camera.height = 1;
    camera.fov = 0;
    camera.pixel_size = pixel_size;
    memcpy(camera.center, pick->world, sizeof camera.center);
    zg_view view = zg_view_of(&camera);
    view.depth += 1e-3 * pixel_size; /* a hit on the image's own face is sampled just inside it */
    probe p;
    ZG_TRY(zg_plan_open(renderer->cache, scene, &view, ZG_FOR_VALUES,
                        &(zg_volume_wishes){ZG_MODE_SLICE, true, 0}, &p.plan, err));
    zg_status status = draw_pixel(renderer, &p, 0, 0, err);
    if (status == ZG_OK)
        read_values(&p, pick);
    zg_plan_close(&p.plan);
    return status;
}

static zg_status read_pick(zg_renderer *renderer, const probe *p, int column, int row,
                           zg_pixel_pick *pick, zg_error *err) {
    const zg_plan *plan = p->plan;
    double depths[ZG_MAX_LAYERS];
    for (int i = 0; i < ZG_MAX_LAYERS; i++)
        depths[i] = NAN;
    bool hidden = false;
    double image = image_depth(p, &hidden), labels = read_labels(p, hidden, pick, depths);
    double behind = isfinite(labels) ? labels : isfinite(image) ? image : 0;
    pick->behind = fmin(labels, plan->mode == ZG_MODE_ISO ? image : INFINITY);
    zg_view_point(&plan->view, column, row, behind, pick->world);
    for (int i = 0; i < plan->volume_count; i++) {
        const zg_volume *volume = &plan->volumes[i];
        zg_layer_pick *layer = entry_of(pick, plan, volume);
        double own = depths[layer - pick->layers];
        locate(volume, &plan->view, column, row,
               volume->sliced ? 0
               : isnan(own)   ? behind
                              : own,
               layer);
        layer->value_count = volume->labels ? 0 : volume->channel_count;
        for (int c = 0; c < layer->value_count; c++)
            layer->values[c] = NAN;
    }
    if (zg_mode_has_values(plan->mode))
        read_values(p, pick);
    else if (isfinite(labels) || isfinite(image))
        return sample_point(renderer, plan->scene, zg_pixel_size_at(&plan->view, behind), pick,
                            err);
    return ZG_OK;
}

zg_status zg_renderer_pick(zg_renderer *renderer, const zg_scene *scene, int column, int row,
                           zg_pixel_pick *pick, zg_error *err) {
    memset(pick, 0, sizeof *pick);
    probe p;
    ZG_TRY(zg_renderer_choose_device(renderer, scene, 1, err));
    ZG_TRY(zg_renderer_plan(renderer, scene, ZG_FOR_PICK, 0, &p.plan, err));
    zg_status status = draw_pixel(renderer, &p, column, row, err);
    if (status == ZG_OK)
        status = read_pick(renderer, &p, column, row, pick, err);
    zg_plan_close(&p.plan);
    return status;
}

/* A whole frame: cut into bands that fit the budget, with marks, margins and supersampling. */
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "render/absence.h"
#include "render/band.h"
#include "render/overlay.h"

typedef struct {
    zg_renderer *renderer;
    const zg_plan *plan;
    const zg_target *target;
    const zg_cancel *cancel;
    int refinement;
} frame;

typedef struct {
    const frame *frame;
    const uint8_t *fine;
    size_t fine_width;
    uint8_t *rgb;
} shrinking;

/* Crops the margin, and averages the rays of each pixel. */
static zg_status shrink_row(void *context, size_t row, [[maybe_unused]] int worker,
                            [[maybe_unused]] zg_error *err) {
    const shrinking *s = context;
    size_t factor = (size_t)s->frame->refinement, margin = (size_t)s->frame->plan->margin;
    size_t width = (size_t)s->frame->plan->view.width, rays = factor * factor;
    const uint8_t *fine = s->fine + 3 * factor * ((row + margin) * s->fine_width + margin);
    uint8_t *out = s->rgb + 3 * row * width;
    if (factor == 1) {
        memcpy(out, fine, 3 * width);
        return ZG_OK;
    }
    for (size_t x = 0; x < width; x++)
        for (size_t c = 0; c < 3; c++) {
            unsigned sum = (unsigned)rays / 2;
            for (size_t down = 0; down < factor; down++)
                for (size_t right = 0; right < factor; right++)
                    sum += fine[3 * (down * s->fine_width + x * factor + right) + c];
            out[3 * x + c] = (uint8_t)(sum / (unsigned)rays);
        }
    return ZG_OK;
}

static zg_status draw_with_marks(const frame *f, zg_band *band, zg_needs *needs, zg_error *err) {
    const zg_plan *plan = f->plan;
    zg_overlay overlay = {.rgb = band->job.rgb, .blank = plan->cast_count == 0};
    if (!plan->deep_marks) {
        if (!plan->marks || !overlay.blank)
            ZG_TRY(zg_band_draw(band, needs, err));
        return plan->marks ? zg_overlay_draw(f->renderer, plan->scene, &band->view, &overlay,
                                             f->cancel, err)
                           : ZG_OK;
    }
    size_t pixels = (size_t)band->view.width * (size_t)band->view.height;
    float *surface = nullptr;
    overlay = (zg_overlay){.rgba = malloc(4 * pixels), .behind = malloc(pixels * sizeof(float))};
    zg_status status = overlay.rgba && overlay.behind ? zg_overlay_surface(band, &surface, err)
                                                      : zg_out_of_memory(err);
    overlay.surface = surface;
    if (status == ZG_OK)
        status = zg_overlay_draw(f->renderer, plan->scene, &band->view, &overlay, f->cancel, err);
    free(surface);
    band->job.overlay_rgba = overlay.rgba;
    band->job.overlay_depth = overlay.behind;
    if (status == ZG_OK)
        status = zg_band_draw(band, needs, err);
    free(overlay.rgba);
    free(overlay.behind);
    return status;
}

static bool drawn_in_place(const frame *f) {
    return f->refinement == 1 && f->plan->margin == 0;
}

static zg_status deliver(const frame *f, zg_band *band, zg_needs *needs, int row, int rows,
                         zg_error *err) {
    size_t width = (size_t)f->plan->view.width, first = (size_t)row * width;
    if (!f->target->rgb) {
        band->job.values = f->target->values + first;
        band->job.values_stride = width * (size_t)f->plan->view.height;
        return zg_band_draw(band, needs, err);
    }
    uint8_t *rgb = f->target->rgb + 3 * first;
    band->job.rgb =
        drawn_in_place(f) ? rgb : malloc(3 * (size_t)band->view.width * (size_t)band->view.height);
    zg_status status = band->job.rgb ? draw_with_marks(f, band, needs, err) : zg_out_of_memory(err);
    if (drawn_in_place(f))
        return status;
    shrinking s = {f, band->job.rgb, (size_t)band->view.width, rgb};
    if (status == ZG_OK)
        status = zg_pool_run(band->io.pool, (size_t)rows, shrink_row, &s, err);
    free(band->job.rgb);
    return status;
}

static bool within_budget(const frame *f, const zg_band *band, const zg_needs *needs) {
    double pixels = (double)band->view.width * band->view.height;
    double per_pixel = 4.0 * zg_band_kept_planes(f->plan, needs) + (drawn_in_place(f) ? 0 : 3) +
                       (f->plan->deep_marks ? 12 : 0);
    return pixels * per_pixel <= (double)f->renderer->plane_bytes &&
           pixels * 4 * f->plan->plane_count <= (double)f->renderer->device->plane_bytes;
}

/* A band is a crop of the view, so how a frame is cut cannot show. */
static zg_status draw_rows(const frame *f, int row, int rows, zg_error *err) {
    const zg_plan *plan = f->plan;
    zg_view crop = zg_view_cropped(&plan->view, -plan->margin, row - plan->margin,
                                   plan->view.width + 2 * plan->margin, rows + 2 * plan->margin);
    zg_band band = {.renderer = f->renderer,
                    .plan = plan,
                    .view = zg_view_refined(&crop, f->refinement),
                    .refinement = f->refinement,
                    .io = zg_renderer_io(f->renderer, f->cancel),
                    .draft = f->target->draft};
    zg_needs needs;
    ZG_TRY(zg_band_needs(&band, &needs, err));
    band.io.last_read = f->target->only_frame && needs.fits && rows == plan->view.height;
    bool whole = rows <= ZG_ROW_MULTIPLE || within_budget(f, &band, &needs);
    zg_status status = whole ? deliver(f, &band, &needs, row, rows, err) : ZG_OK;
    zg_needs_close(&needs);
    if (whole)
        return status;
    ZG_TRY(draw_rows(f, row, rows / 2, err));
    return draw_rows(f, row + rows / 2, rows - rows / 2, err);
}

static zg_status check_values(const zg_scene *scene, zg_error *err) {
    int channels = 0;
    zg_scene_shape(scene, nullptr, nullptr, &channels);
    if (!zg_mode_has_values(scene->mode))
        return zg_fail(err, ZG_ERR_USAGE,
                       "data values (.npy) need --mode slice, mip, minip or mean");
    if (channels == 0)
        return zg_fail(err, ZG_ERR_USAGE,
                       "data values (.npy) need an image channel; labels and marks have none");
    return ZG_OK;
}

static zg_status open_plan(zg_renderer *renderer, const zg_scene *scene, const zg_target *target,
                           zg_plan **plan, zg_error *err) {
    zg_draft *draft = target->draft;
    ZG_TRY(zg_renderer_choose_device(renderer, scene, draft ? ZG_FRAMES_OF_A_VIEWER : 1, err));
    if (!target->rgb)
        ZG_TRY(check_values(scene, err));
    if (!draft)
        return zg_renderer_plan(renderer, scene, target->rgb ? ZG_FOR_PICTURE : ZG_FOR_VALUES, 0,
                                plan, err);
    *draft = (zg_draft){.coarsest_level = -1, .brick = draft->brick, .user = draft->user};
    ZG_TRY(zg_renderer_draft_plan(renderer, scene, plan, draft, err));
    draft->complete = !draft->too_large;
    draft->holes = !*plan;
    if (*plan && (*plan)->volume_count > 0) {
        zg_level_mix mix = zg_volume_mix(&(*plan)->volumes[0], scene->camera.pixel_size);
        draft->level = mix.level + mix.coarse_weight;
    }
    return ZG_OK;
}

static zg_status record_time(zg_renderer *renderer, double milliseconds, zg_error *err) {
    pthread_mutex_lock(&renderer->lock);
    size_t count = renderer->frame_count;
    bool full = (count & (count - 1)) == 0;
    double *times =
        full ? realloc(renderer->frame_ms, (2 * count + 1) * sizeof *times) : renderer->frame_ms;
    if (times) {
        renderer->frame_ms = times;
        times[renderer->frame_count++] = milliseconds;
    }
    pthread_mutex_unlock(&renderer->lock);
    return times ? ZG_OK : zg_out_of_memory(err);
}

zg_status zg_renderer_draw(zg_renderer *renderer, const zg_scene *scene, const zg_target *target,
                           const zg_cancel *cancel, zg_error *err) {
    static thread_local int drawing; /* marks draw their density inside a frame */
    zg_plan *plan = nullptr;
    ZG_TRY(open_plan(renderer, scene, target, &plan, err));
    double start = zg_now();
    const zg_camera *camera = &scene->camera;
    if (!plan) {
        memset(target->rgb, 0, 3 * (size_t)camera->width * (size_t)camera->height);
        return ZG_OK;
    }
    frame f = {renderer, plan, target, cancel, target->rgb ? ZG_MAX(scene->supersample, 1) : 1};
    zg_io io = zg_renderer_io(renderer, cancel);
    zg_presence before = zg_presence_now(io.counters);
    drawing++;
    zg_status status = draw_rows(&f, 0, camera->height, err);
    drawing--;
    bool only_grids = target->only_frame && plan->volume_count > 0 && !plan->marks;
    zg_plan_close(&plan);
    if (status != ZG_OK || (target->draft && !target->draft->complete) || drawing > 0)
        return status;
    ZG_TRY(zg_absence_check(scene, before, only_grids, &io, err));
    return target->draft ? ZG_OK : record_time(renderer, 1e3 * (zg_now() - start), err);
}

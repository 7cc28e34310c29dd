/* The depth of opaque surfaces, so that each mark is hidden by itself and not with the foremost. */
#include <stdlib.h>

#include "base/numbers.h"
#include "render/band.h"

enum { STRIP_PIXELS = 1 << 16 };

static bool is_opaque(const zg_paint_plan *paint) {
    return !paint->dimmed && !paint->volume->sliced && paint->volume->layer->labels.opacity >= 1;
}

/* The term of the isosurface; nullptr if there is none. */
static const zg_term *iso_term(const zg_plan *plan) {
    for (int i = 0; plan->mode == ZG_MODE_ISO && i < plan->term_count; i++)
        if (!plan->terms[i].volume)
            return &plan->terms[i].term;
    return nullptr;
}

static void read_depths(const zg_plan *plan, const float *planes, size_t pixels, float *depths) {
    const zg_term *iso = iso_term(plan);
    for (size_t i = 0; i < pixels; i++) {
        float nearest = INFINITY;
        /* Of two blended levels, a mark may show before either. */
        if (iso)
            nearest = planes[(iso->plane + ZG_PICTURE_DEPTH) * pixels + i];
        if (iso && iso->coarse_plane != ZG_NO_PLANE)
            nearest = fmaxf(nearest, planes[(iso->coarse_plane + ZG_PICTURE_DEPTH) * pixels + i]);
        for (const zg_paint_plan *at = plan->paints; at < plan->paints + plan->paint_count; at++)
            if (is_opaque(at))
                nearest = fminf(nearest, planes[(at->plane + ZG_ID_DEPTH) * pixels + i]);
        depths[i] = nearest;
    }
}

/* A plan for picking gives back every plane, so the band is drawn a few rows at a time. */
static zg_status draw_strip(const zg_band *whole, const zg_plan *plan, int row, int rows,
                            float *depths, zg_error *err) {
    size_t pixels = (size_t)whole->view.width * (size_t)rows;
    float *words = malloc(pixels * (size_t)(plan->term_count + plan->plane_count) * sizeof *words);
    if (!words)
        return zg_out_of_memory(err);
    zg_band band = {.renderer = whole->renderer,
                    .plan = plan,
                    .view = zg_view_cropped(&whole->view, 0, row, whole->view.width, rows),
                    .refinement = whole->refinement,
                    .io = whole->io,
                    .draft = whole->draft ? &(zg_draft){} : nullptr,
                    .job = {.values = words, .values_stride = pixels}};
    zg_needs needs;
    zg_status status = zg_band_needs(&band, &needs, err);
    if (status == ZG_OK) {
        status = zg_band_draw(&band, &needs, err);
        zg_needs_close(&needs);
    }
    if (status == ZG_OK)
        read_depths(plan, words + pixels * (size_t)plan->term_count, pixels, depths);
    free(words);
    return status;
}

zg_status zg_overlay_surface(const zg_band *band, float **surface, zg_error *err) {
    bool any = iso_term(band->plan);
    for (int i = 0; i < band->plan->paint_count; i++)
        any |= is_opaque(&band->plan->paints[i]);
    if (!any || (band->draft && !band->draft->complete))
        return ZG_OK;
    int width = band->view.width, height = band->view.height;
    int rows = (int)zg_ceil_div(STRIP_PIXELS / width + 1, ZG_ROW_MULTIPLE) * ZG_ROW_MULTIPLE;
    if (!(*surface = malloc((size_t)width * (size_t)height * sizeof **surface)))
        return zg_out_of_memory(err);
    zg_plan *plan = nullptr;
    zg_status status =
        zg_renderer_plan(band->renderer, band->plan->scene, ZG_FOR_PICK, 0, &plan, err);
    for (int row = 0; status == ZG_OK && row < height; row += rows)
        status = draw_strip(band, plan, row, ZG_MIN(rows, height - row),
                            *surface + (size_t)row * (size_t)width, err);
    zg_plan_close(&plan);
    return status;
}

#include "output/annotate.h"

#include "base/decimal.h"
#include "base/numbers.h"
#include "output/canvas.h"
#include "output/legend.h"
#include "output/quantity.h"
#include "scene/sources.h"

static const uint8_t BLACK[3] = {0, 0, 0}, WHITE[3] = {255, 255, 255};

/* Without a unit, the world is in voxels only while nothing has scaled it. */
static const char *length_unit(const zg_scene *scene) {
    if (*scene->unit)
        return scene->unit;
    const zg_layer *first = &scene->layers[0];
    return first->image && zg_affine_edge(&first->to_world, ZG_X) == 1 ? "px" : "units";
}

static zg_status draw_scale_bar(const zg_scene *scene, const zg_canvas *canvas, zg_error *err) {
    char text[ZG_QUANTITY_SIZE];
    double pixel = scene->camera.pixel_size;
    double world = zg_round_length(pixel * canvas->width / 4, length_unit(scene), text);
    if (!isfinite(world))
        return ZG_OK;
    int em = canvas->text_size, length = (int)lround(world / pixel), thickness = ZG_MAX(2, em / 4);
    int text_width = zg_canvas_text_width(canvas, text), rim = ZG_MAX(1, em / 16);
    int middle = canvas->width - em - ZG_MAX(length, text_width) / 2;
    int left = middle - length / 2, top = canvas->height - em - thickness;
    zg_canvas_box(canvas, left - rim, top - rim, length + 2 * rim, thickness + 2 * rim, BLACK, 0.7);
    zg_canvas_box(canvas, left, top, length, thickness, WHITE, 1);
    return zg_canvas_text(canvas, text, 64 * (middle - text_width / 2), 64 * (top - em / 2), 1,
                          err);
}

static zg_status draw_timestamp(const zg_scene *scene, const zg_canvas *canvas, zg_error *err) {
    const zg_layer *layer = zg_scene_clock(scene);
    double step = 0, last = scene->time;
    if (layer) {
        int64_t steps = zg_image_size(layer->image, layer->image->time_axis) - 1;
        double first = zg_layer_time(layer, 0);
        last = zg_layer_time(layer, steps);
        step = steps > 0 ? (last - first) / (double)steps : first;
        for (int64_t i = 0; layer->times && i < steps; i++)
            step = fmin(step, layer->times[i + 1] - layer->times[i]);
        last = fmax(fabs(first), fabs(last));
    }
    char text[ZG_QUANTITY_SIZE];
    zg_spell_time(scene->time, step, last, scene->time_unit, text);
    return zg_canvas_text(canvas, text, 64 * canvas->text_size, 64 * (canvas->text_size * 7 / 4), 1,
                          err);
}

/* Where a world point is drawn, in 64ths of a pixel from the picture's corner. A pan changes only
 * the whole pixels that are taken off last. False if it is behind the eye or absurdly far. */
static bool project(const zg_view *view, const double world[3], int64_t out[2]) {
    double behind = zg_dot(world, view->forward) - view->depth;
    for (int side = 0; side < 2; side++) {
        double at = zg_dot(world, side ? view->down : view->right) / view->pixel_size;
        at -= view->phase[side];
        if (view->eye_distance > 0) {
            double axis = (double)view->first[side] + view->middle[side];
            at = axis + (at - axis) / fmax(1 + behind / view->eye_distance, 0);
        }
        if (!(fabs(at) < 0x1p52))
            return false;
        out[side] = llround(64 * (at + 0.5)) - 64 * view->first[side];
    }
    return true;
}

/* Writes it in the top left corner of its box, fading out as the box becomes too small for it. */
static zg_status draw_caption(const zg_view *view, const zg_layer *layer, const zg_caption *caption,
                              const zg_canvas *canvas, zg_error *err) {
    int64_t low[2] = {INT64_MAX, INT64_MAX}, high[2] = {INT64_MIN, INT64_MIN};
    for (int corner = 0; corner < 8; corner++) {
        double point[3];
        int64_t at[2];
        zg_box_corner(&caption->box, corner, point);
        zg_affine_point(&layer->to_world, point, point);
        if (!project(view, point, at))
            return ZG_OK;
        for (int side = 0; side < 2; side++) {
            low[side] = ZG_MIN(low[side], at[side]);
            high[side] = ZG_MAX(high[side], at[side]);
        }
    }
    int64_t em = 64 * canvas->text_size;
    if (high[0] < -em || high[1] < -em || low[0] > 64 * (int64_t)view->width + em ||
        low[1] > 64 * (int64_t)view->height + em)
        return ZG_OK;
    double needed = 64.0 * zg_canvas_text_width(canvas, caption->text) + (double)em / 4;
    double room =
        fmin((double)(high[0] - low[0]) / needed, (double)(high[1] - low[1]) / (double)em);
    if (room <= 1)
        return ZG_OK;
    return zg_canvas_text(canvas, caption->text, low[0] + em / 4, low[1] + em, fmin(room - 1, 1),
                          err);
}

static size_t caption_count(const zg_scene *scene, const zg_layer *layer) {
    bool wanted = scene->captions && !scene->native;
    return wanted && layer->visible && layer->kind == ZG_LAYER_IMAGE ? layer->image->caption_count
                                                                     : 0;
}

static bool has_legend(const zg_layer *layer) {
    return layer->visible && layer->kind == ZG_LAYER_MARKS && layer->marks.legend;
}

static zg_status draw_all(const zg_scene *scene, const zg_canvas *canvas, zg_error *err) {
    zg_view view = zg_view_of(&scene->camera);
    for (const zg_layer *layer = scene->layers; layer < scene->layers + scene->layer_count; layer++)
        for (size_t i = 0; i < caption_count(scene, layer); i++)
            ZG_TRY(draw_caption(&view, layer, &layer->image->captions[i], canvas, err));
    for (int i = 0, top = canvas->text_size / 2; i < scene->layer_count; i++) {
        zg_legend legend;
        if (!has_legend(&scene->layers[i]))
            continue;
        ZG_TRY(zg_overlay_legend(scene, i, &legend, err));
        ZG_TRY(zg_legend_draw(&legend, canvas, &top, err));
    }
    if (scene->scale_bar)
        ZG_TRY(draw_scale_bar(scene, canvas, err));
    if (scene->timestamp && isnan(scene->time))
        zg_sources_notice(scene->sources, "there is no time axis, so no timestamp is drawn");
    else if (scene->timestamp)
        ZG_TRY(draw_timestamp(scene, canvas, err));
    return ZG_OK;
}

bool zg_has_annotations(const zg_scene *scene) {
    bool any = scene->scale_bar || scene->timestamp;
    for (int i = 0; i < scene->layer_count; i++)
        any |= caption_count(scene, &scene->layers[i]) > 0 || has_legend(&scene->layers[i]);
    return any;
}

zg_status zg_annotate(const zg_scene *scene, uint8_t *rgb, zg_error *err) {
    if (!zg_has_annotations(scene))
        return ZG_OK;
    zg_canvas canvas;
    locale_t before = zg_use_plain_locale();
    zg_status status = zg_canvas_open(&canvas, rgb, scene->camera.width, scene->camera.height, err);
    if (status == ZG_OK)
        status = draw_all(scene, &canvas, err);
    zg_canvas_close(&canvas);
    uselocale(before);
    return status;
}

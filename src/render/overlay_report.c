/* What a marks layer says about itself: its legend, and the state of its hand-off. */
#include <stdio.h>

#include "marks/density.h"
#include "render/overlay_pass.h"
#include "scene/marks_layer.h"

static void list_categories(const zg_categories *categories, zg_legend *legend) {
    for (const zg_category *at = categories->items; at < categories->items + categories->count;
         at++) {
        if (!at->paint.shown || legend->count == ZG_LEGEND_ENTRIES) {
            legend->others += at->paint.shown;
            continue;
        }
        snprintf(legend->entries[legend->count].name, ZG_NAME_SIZE, "%s",
                 *at->name ? at->name : "(none)");
        memcpy(legend->entries[legend->count++].color, &at->paint, 3);
    }
}

zg_status zg_overlay_legend(const zg_scene *scene, int layer, zg_legend *legend, zg_error *err) {
    const zg_layer *shown = &scene->layers[layer];
    zg_color_map map;
    const zg_look *look = nullptr;
    ZG_TRY(zg_layer_look(scene, shown, &map, &look, err));
    *legend = (zg_legend){.range = {look->range[0], look->range[1]}};
    for (int step = 0; step < ZG_COLOR_STEPS; step++)
        for (int c = 0; c < 3; c++)
            legend->map[step][c] = (uint8_t)lroundf(255 * map.steps[step][c]);
    if (look->field >= 0)
        snprintf(legend->title, ZG_NAME_SIZE, "%s", look->marks->info.fields[look->field].name);
    if (look->coloring == ZG_COLOR_BY_CATEGORY) {
        list_categories(&look->colors, legend);
    } else if (look->coloring == ZG_COLOR_BY_DENSITY) {
        snprintf(legend->title, ZG_NAME_SIZE, "log density");
        legend->range[1] = 1;
    }
    if (look->coloring == ZG_COLOR_PLAIN ||
        (look->coloring == ZG_COLOR_BY_CATEGORY && legend->count == 0)) {
        memcpy(legend->entries[0].name, shown->name, ZG_NAME_SIZE);
        memcpy(legend->entries[legend->count++].color, legend->map[ZG_COLOR_STEPS - 1], 3);
    }
    zg_look_put_back(look);
    return ZG_OK;
}

static void count_splat(zg_painter *painter, const zg_splat *splat) {
    const zg_canvas *canvas = painter->canvas;
    float x = splat->x[0] + 0.5F, y = splat->y[0] + 0.5F;
    ((zg_overlay_internals *)painter->observer)->drawn +=
        x >= (float)canvas->low[0] && x < (float)canvas->high[0] && y >= (float)canvas->low[1] &&
        y < (float)canvas->high[1];
    zg_canvas_draw(painter->canvas, splat, 1);
}

/* Adds the tile's pixels that marks cover, and those that tone would alone. */
static bool measure_tile(zg_painter *painter, zg_overlay_internals *sums) {
    zg_canvas *canvas = painter->canvas;
    const zg_mark_pass *pass = painter->pass;
    const float *cover = pass->blend == ZG_BLEND_OVER ? canvas->alpha : canvas->count;
    if (!zg_painter_draw(painter) || !zg_painter_add_tone(painter))
        return false;
    for (int row = canvas->low[1]; row < canvas->high[1]; row++)
        for (int column = canvas->low[0]; column < canvas->high[0]; column++)
            sums->covered += fminf(cover[row * ZG_TILE_STRIDE + column], 1);
    zg_canvas_clear(canvas);
    for (int row = canvas->low[1]; pass->keep.values && row < canvas->high[1]; row++) {
        zg_tile_row tone;
        zg_painter_row(painter, row, &tone);
        for (int column = canvas->low[0]; column < canvas->high[0]; column++)
            sums->tone += tone.planes[3][column];
    }
    return true;
}

static void measure_fields(const zg_mark_pass *pass, zg_overlay_internals *internals) {
    const zg_field *tone = &pass->tone;
    size_t plane = (size_t)tone->size[0] * (size_t)tone->size[1];
    internals->keep = zg_keep_fraction(pass->threshold);
    if (!pass->keep.values) {
        float dropped = pass->tone_scale * (1 - (float)internals->keep);
        for (size_t i = 0; i < plane; i++)
            internals->tone +=
                zg_coverage(tone->values[ZG_TONE_RATE * plane + i] * dropped) / (double)plane;
        return;
    }
    double ink = 0, kept = 0;
    for (size_t i = 0; i < plane; i++) {
        int64_t pixel[2] = {(int64_t)i % tone->size[0], (int64_t)i / tone->size[0]}, knot[2];
        for (int side = 0; side < 2; side++) {
            pixel[side] = (pixel[side] + tone->first[side]) * ZG_TONE_STEP;
            knot[side] = pixel[side] & -(int64_t)ZG_KEEP_STEP;
        }
        float threshold = zg_pass_threshold(pass, knot, (float)(pixel[0] - knot[0]) + 0.5F,
                                            (float)(pixel[1] - knot[1]) + 0.5F);
        ink += tone->values[i];
        kept += tone->values[i] * (1 - pass->smallness * (1 - zg_keep_fraction(threshold)));
    }
    internals->keep = ink > 0 ? kept / ink : 1;
}

zg_status zg_overlay_inspect(zg_renderer *renderer, const zg_scene *scene, int layer,
                             zg_overlay_internals *internals, zg_error *err) {
    zg_view view = zg_view_of(&scene->camera);
    zg_overlay_frame frame = {.renderer = renderer, .scene = scene, .view = &view};
    zg_painter painter = {.observe = count_splat, .observer = internals};
    zg_mark_pass pass;
    *internals = (zg_overlay_internals){.levels.level = -1};
    zg_status status = zg_pass_open(&frame, &scene->layers[layer], &pass, &internals->levels, err);
    for (size_t tile = 0; status == ZG_OK && tile < zg_view_tile_count(&view); tile++) {
        int64_t low[2], high[2];
        zg_view_tile(&view, tile, low, high);
        if (!zg_painter_start(&painter, &pass, low, high) || !measure_tile(&painter, internals))
            status = zg_out_of_memory(err);
    }
    internals->covered /= (double)view.width * view.height;
    internals->tone /= (double)view.width * view.height;
    if (status == ZG_OK)
        measure_fields(&pass, internals);
    zg_painter_clear(&painter);
    zg_pass_close(&pass);
    return status;
}

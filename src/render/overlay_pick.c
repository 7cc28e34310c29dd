/* Which marks wrote a pixel: they are found and drawn as in a frame, one at a time. */
#include <inttypes.h>
#include <stdio.h>

#include "base/json_write.h"
#include "render/overlay_pass.h"

enum { MOST_PICKED = 16 };

typedef struct {
    const zg_layer *layer;
    uint64_t id;
    float behind, cover, distance;
} hit;

typedef struct {
    const zg_layer *layer; /* that is being searched */
    bool by_depth;
    hit hits[MOST_PICKED + 1];
    int count;
} picker;

static bool is_before(const hit *a, const hit *b) {
    if (a->behind != b->behind)
        return a->behind < b->behind;
    if (a->layer != b->layer)
        return a->layer > b->layer;
    if (a->layer->mark_set->generator.generate)
        return a->id > b->id;
    return a->cover != b->cover ? a->cover > b->cover : a->distance < b->distance;
}

/* A mark of several splats is listed once, where the foremost puts it. */
static void add_hit(picker *p, const hit *found) {
    int at = 0;
    while (at < p->count && (p->hits[at].layer != found->layer || p->hits[at].id != found->id))
        at++;
    if (at < p->count && !is_before(found, &p->hits[at]))
        return;
    p->count += at == p->count && p->count < MOST_PICKED;
    for (; at > 0 && is_before(found, &p->hits[at - 1]); at--)
        p->hits[at] = p->hits[at - 1];
    p->hits[at] = *found;
}

static void try_splat(zg_painter *painter, const zg_splat *splat) {
    picker *p = painter->observer;
    zg_canvas *canvas = painter->canvas;
    int at = canvas->low[1] * ZG_TILE_STRIDE + canvas->low[0];
    canvas->count[at] = 0;
    canvas->front[at] = INFINITY;
    zg_canvas_draw(canvas, splat, 1);
    if (canvas->count[at] > 0)
        add_hit(p,
                &(hit){p->layer, splat->id, p->by_depth ? canvas->front[at] : 0, canvas->count[at],
                       hypotf(splat->x[0] - (float)canvas->low[0],
                              splat->y[0] - (float)canvas->low[1])});
}

static bool search_pass(const zg_mark_pass *pass, const zg_view *view, double surface, picker *p) {
    zg_painter painter = {.observe = try_splat, .observer = p};
    int64_t low[2], high[2];
    zg_view_tile(view, 0, low, high);
    bool ok = zg_painter_start(&painter, pass, low, high);
    if (ok) {
        zg_canvas *canvas = painter.canvas;
        canvas->surface[canvas->low[1] * ZG_TILE_STRIDE + canvas->low[0]] = (float)surface;
        ok = zg_painter_draw(&painter);
    }
    zg_painter_clear(&painter);
    return ok;
}

static zg_status search_layer(const zg_overlay_frame *frame, double surface, picker *p,
                              zg_error *err) {
    zg_mark_pass pass;
    zg_status status = zg_pass_open(frame, p->layer, &pass, nullptr, err);
    /* The tone is made of the dropped marks, so a table's count too. */
    zg_mark_pass whole = pass;
    whole.keep.values = nullptr;
    if (status == ZG_OK && !search_pass(&whole, frame->view, surface, p))
        status = zg_out_of_memory(err);
    zg_pass_close(&pass);
    return status;
}

static void put_row(zg_json_writer *out, json_object *entry, const zg_scene *scene,
                    const zg_layer *layer, size_t mark) {
    const zg_marks *marks = layer->mark_set;
    double world[3];
    zg_mark_position(marks, mark, world);
    zg_affine_point(&layer->to_world, world, world);
    zg_affine unwarp;
    if (zg_affine_invert(&scene->warp, &unwarp))
        zg_affine_point(&unwarp, world, world);
    zg_json_put(out, entry, "row", json_object_new_int64(marks->index.rows[mark]));
    zg_json_put_point(out, entry, "world", world);
    json_object *fields = zg_json_put(out, entry, "fields", json_object_new_object());
    for (size_t i = 0; i < marks->table.column_count; i++) {
        const zg_column *column = &marks->table.columns[i];
        double value = column->values[mark];
        if (!*column->name)
            continue;
        if (column->is_text && !isnan(value))
            zg_json_put_text(out, fields, column->name, zg_words_at(&column->words, (size_t)value));
        else
            zg_json_put_number(out, fields, column->name, value);
    }
}

zg_status zg_overlay_pick(zg_renderer *renderer, const zg_scene *scene, int column, int row,
                          double surface, json_object **list, zg_error *err) {
    zg_view whole = zg_view_of(&scene->camera), view = zg_view_cropped(&whole, column, row, 1, 1);
    zg_overlay_frame frame = {renderer, scene, &view, .has_depth = true};
    picker p = {.by_depth = scene->mode != ZG_MODE_SLICE};
    for (p.layer = scene->layers; p.layer < scene->layers + scene->layer_count; p.layer++)
        if (p.layer->kind == ZG_LAYER_MARKS && p.layer->visible)
            ZG_TRY(
                search_layer(&frame, p.by_depth && !isnan(surface) ? surface : INFINITY, &p, err));
    zg_json_writer out = {json_object_new_array(), false};
    for (const hit *found = p.hits; found < p.hits + p.count; found++) {
        json_object *entry = zg_json_put(&out, out.root, nullptr, json_object_new_object());
        char id[24];
        snprintf(id, sizeof id, "%" PRIu64, found->id);
        zg_json_put_text(&out, entry, "layer", found->layer->name);
        if (found->layer->mark_set->generator.generate)
            zg_json_put_text(&out, entry, "id", id);
        else
            put_row(&out, entry, scene, found->layer, found->id);
    }
    if (out.failed || !out.root) {
        json_object_put(out.root);
        return zg_out_of_memory(err);
    }
    *list = out.root;
    return ZG_OK;
}

/* Drawing every marks layer, tile by tile, and merging the layers row by row. */
#include "render/overlay.h"

#include <assert.h>
#include <stdlib.h>

#include "image/convert.h"
#include "marks/density.h"
#include "render/overlay_pass.h"

#define INLINE [[gnu::always_inline]] static inline

enum { MOST_TONE_BYTES = 24 << 20 };

typedef struct {
    const zg_view *view;
    zg_view band; /* the rows whose tone is in memory */
    const zg_overlay *overlay;
    const zg_cancel *cancel;
    int count;
    zg_mark_pass passes[ZG_MAX_LAYERS];
    zg_painter painters[]; /* `count` for each worker */
} drawing;

/* Where a pixel of a tile is in the view's arrays. */
static size_t place_of(const drawing *d, const zg_painter *painter, int column, int row) {
    return (size_t)(painter->origin[1] + row - d->view->first[1]) * (size_t)d->view->width +
           (size_t)(painter->origin[0] + column - d->view->first[0]);
}

static void copy_surface(const drawing *d, zg_painter *painter) {
    zg_canvas *canvas = painter->canvas;
    for (int row = canvas->low[1]; row < canvas->high[1]; row++) {
        size_t first = place_of(d, painter, canvas->low[0], row);
        float *out = canvas->surface + row * ZG_TILE_STRIDE + canvas->low[0];
        for (int i = 0; i < canvas->high[0] - canvas->low[0]; i++)
            out[i] = d->overlay->surface ? d->overlay->surface[first + i] : INFINITY;
    }
}

/* At each pixel the layer with the nearer mark is on top, or else the later layer. */
INLINE void merge(zg_tile_row *restrict sum, float *restrict front, const zg_tile_row *layer,
                  const float *layer_front) {
    float own[ZG_TILE], other[ZG_TILE];
    for (int i = 0; i < ZG_TILE; i++) {
        bool under = layer_front[i] > front[i];
        float through_sum = 1 - sum->planes[3][i], through_layer = 1 - layer->planes[3][i];
        own[i] = under ? 1 : through_layer;
        other[i] = under ? through_sum : 1;
        front[i] = ZG_MIN(front[i], layer_front[i]);
    }
    for (int c = 0; c < 4; c++)
        for (int i = 0; i < ZG_TILE; i++)
            sum->planes[c][i] = sum->planes[c][i] * own[i] + layer->planes[c][i] * other[i];
}

INLINE uint8_t to_byte(float value) {
    return (uint8_t)(int)ZG_CLAMP(value + 0.5F, 0.0F, 255.0F);
}

INLINE void write_row(const zg_overlay *overlay, size_t first, const zg_tile_row *row, int from,
                      int count) {
    const float *red = row->planes[0] + from, *green = row->planes[1] + from;
    const float *blue = row->planes[2] + from, *alpha = row->planes[3] + from;
    uint8_t *restrict out = overlay->rgb ? overlay->rgb + 3 * first : overlay->rgba + 4 * first;
    if (!overlay->rgb)
        for (int i = 0; i < count; i++) {
            out[4 * i] = to_byte(255 * red[i]);
            out[4 * i + 1] = to_byte(255 * green[i]);
            out[4 * i + 2] = to_byte(255 * blue[i]);
            out[4 * i + 3] = to_byte(255 * alpha[i]);
        }
    else if (overlay->blank)
        for (int i = 0; i < count; i++) {
            out[3 * i] = to_byte(255 * red[i]);
            out[3 * i + 1] = to_byte(255 * green[i]);
            out[3 * i + 2] = to_byte(255 * blue[i]);
        }
    else
        for (int i = 0; i < count; i++) {
            out[3 * i] = to_byte(255 * red[i] + (1 - alpha[i]) * (float)out[3 * i]);
            out[3 * i + 1] = to_byte(255 * green[i] + (1 - alpha[i]) * (float)out[3 * i + 1]);
            out[3 * i + 2] = to_byte(255 * blue[i] + (1 - alpha[i]) * (float)out[3 * i + 2]);
        }
}

ZG_VECTORISED static void finish_row(const drawing *d, const zg_painter *painters, int row) {
    static const float level[ZG_TILE] = {};
    const zg_overlay *overlay = d->overlay;
    const zg_canvas *canvas = painters->canvas;
    int from = canvas->low[0], count = canvas->high[0] - from, merged = 0;
    size_t first = place_of(d, painters, from, row);
    zg_tile_row sum, layer;
    float front[ZG_TILE];
    for (const zg_painter *painter = painters; painter < painters + d->count; painter++) {
        const float *own =
            canvas->has_depth ? painter->canvas->front + row * ZG_TILE_STRIDE : level;
        if (painter->is_blank)
            continue;
        zg_painter_row(painter, row, merged ? &layer : &sum);
        if (merged++)
            merge(&sum, front, &layer, own);
        else
            memcpy(front, own, sizeof front);
    }
    if (merged)
        write_row(overlay, first, &sum, from, count);
    else if (!overlay->rgb)
        memset(overlay->rgba + 4 * first, 0, 4 * (size_t)count);
    else if (overlay->blank)
        memset(overlay->rgb + 3 * first, 0, 3 * (size_t)count);
    /* Tone has no depth of its own, and lies in the centre's plane. */
    for (int i = 0; overlay->behind && i < count; i++)
        overlay->behind[first + i] = !merged                       ? INFINITY
                                     : !isinf(front[from + i])     ? front[from + i]
                                     : sum.planes[3][from + i] > 0 ? 0
                                                                   : INFINITY;
}

static zg_status draw_tile(void *context, size_t index, int worker, zg_error *err) {
    drawing *d = context;
    zg_painter *painters = d->painters + (size_t)worker * d->count;
    int64_t low[2], high[2];
    zg_view_tile(&d->band, index, low, high);
    for (int i = 0; i < d->count; i++) {
        zg_painter *painter = &painters[i];
        painter->cancel = d->cancel;
        if (!zg_painter_start(painter, &d->passes[i], low, high))
            return zg_out_of_memory(err);
        if (d->passes[i].has_depth)
            copy_surface(d, painter);
        bool drawn = zg_painter_draw(painter) && zg_painter_add_tone(painter);
        ZG_TRY(zg_check_cancel(d->cancel, err));
        if (!drawn)
            return zg_out_of_memory(err);
    }
    for (int row = painters->canvas->low[1]; row < painters->canvas->high[1]; row++)
        finish_row(d, painters, row);
    return ZG_OK;
}

static zg_status draw_band(const zg_overlay_frame *frame, const zg_layer *const *layers, drawing *d,
                           zg_pool *pool, zg_error *err) {
    zg_status status = ZG_OK;
    int opened = 0;
    for (; status == ZG_OK && opened < d->count; opened++)
        status = zg_pass_open(frame, layers[opened], &d->passes[opened], nullptr, err);
    if (status == ZG_OK)
        status = zg_pool_run(pool, zg_view_tile_count(&d->band), draw_tile, d, err);
    for (int i = 0; i < opened; i++)
        zg_pass_close(&d->passes[i]);
    return status;
}

zg_status zg_overlay_draw(zg_renderer *renderer, const zg_scene *scene, const zg_view *view,
                          const zg_overlay *overlay, const zg_cancel *cancel, zg_error *err) {
    const zg_layer *layers[ZG_MAX_LAYERS] = {};
    int count = 0;
    size_t row_bytes = 0; /* of base tone, at most */
    for (const zg_layer *layer = scene->layers; layer < scene->layers + scene->layer_count; layer++)
        if (layer->kind == ZG_LAYER_MARKS && layer->visible) {
            layers[count++] = layer;
            row_bytes += sizeof(float) * (size_t)view->width *
                         (layer->mark_set->generator.tone ? ZG_TONE_CHANNELS : 1);
        }
    assert(row_bytes > 0);
    zg_io io = zg_renderer_io(renderer, cancel);
    size_t painters = (size_t)count * (size_t)zg_pool_size(io.pool);
    drawing *d = calloc(1, sizeof *d + painters * sizeof *d->painters);
    if (!d)
        return zg_out_of_memory(err);
    d->view = view;
    d->overlay = overlay;
    d->cancel = cancel;
    d->count = count;
    bool has_depth =
        overlay->behind || overlay->surface || (count > 1 && scene->mode != ZG_MODE_SLICE);
    zg_overlay_frame frame = {renderer, scene, &d->band, has_depth, cancel};
    int rows = (int)ZG_CLAMP(ZG_MIN(io.buffer_bytes, MOST_TONE_BYTES) / row_bytes, 16,
                             (size_t)view->height + 16);
    zg_status status = ZG_OK;
    for (int row = 0; status == ZG_OK && row < view->height; row += rows) {
        d->band = zg_view_cropped(view, 0, row, view->width, ZG_MIN(rows, view->height - row));
        status = draw_band(&frame, layers, d, io.pool, err);
    }
    for (size_t i = 0; i < painters; i++)
        zg_painter_clear(&d->painters[i]);
    free(d);
    return status;
}

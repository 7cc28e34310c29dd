/* One marks layer in one frame: its settings, and how a tile of it is made. */
#ifndef ZG_MARKS_PASS_H
#define ZG_MARKS_PASS_H

#include "marks/canvas.h"
#include "marks/handoff.h"
#include "marks/lens.h"
#include "marks/look.h"

/* Pixels from one sample to the next: of a table's base tone, and of its keep threshold. */
enum { ZG_TONE_STEP = 2, ZG_KEEP_STEP = 8 };

/* With a keep threshold that varies, strokes fade in pieces of at most this many pixels. */
enum { ZG_STROKE_PIECE = 16 };

/* Samples about the view. Sample j is centred on lattice pixel step * j + (step - 1) / 2. */
typedef struct {
    float *values; /* channel by channel; nullptr if there are none */
    int64_t first[2];
    int size[2], channels;
} zg_field;

typedef struct {
    const zg_marks *marks;
    const zg_look *look;
    zg_lens lens;
    double pixel_size, phase[2];
    zg_blend blend;
    bool has_depth, has_relief;
    zg_color_map map; /* the colour, if the look has none */
    float opacity;

    zg_field tone; /* from the density pyramid */
    zg_field keep; /* a table's thresholds; without them, `threshold` holds everywhere */
    float threshold;
    float tone_scale; /* from a table's `tone` to marks over a pixel; 0 without the tone lock */
    float smallness;  /* 0 if a table's marks are too large to hand off, 1 if they do so fully */
    zg_tone_curve curve;
} zg_mark_pass;

/* What one thread needs to draw tiles of a pass. Start from `zg_painter painter = {}`. */
typedef struct zg_painter {
    const zg_mark_pass *pass;
    int64_t origin[2]; /* the tile's first pixel on the lattice */
    zg_canvas *canvas;
    struct zg_base *base;
    bool has_base;
    bool is_blank; /* the tile has neither marks nor tone */

    /* If set, it is given each splat in place of the canvas. */
    void (*observe)(struct zg_painter *painter, const zg_splat *splat);
    void *observer;

    zg_splat *splats; /* that wait to be drawn */
    size_t count, capacity;
    bool failed;
    const zg_cancel *cancel;
} zg_painter;

/* Starts the tile that holds a rectangle of the lattice; `high` is past its end. If the pass has
 * depth, fill the canvas's `surface` next. False if out of memory. */
bool zg_painter_start(zg_painter *painter, const zg_mark_pass *pass, const int64_t low[2],
                      const int64_t high[2]);

/* Draws the kept marks. False if out of memory or cancelled. */
bool zg_painter_draw(zg_painter *painter);

/* Readies the base tone under them. False if out of memory. */
bool zg_painter_add_tone(zg_painter *painter);

/* Premultiplied colour and opacity, from 0 to 1. */
typedef struct {
    float planes[4][ZG_TILE];
} zg_tile_row;

/* Marks and tone together, for one wanted row of the tile. */
void zg_painter_row(const zg_painter *painter, int row, zg_tile_row *out);

void zg_painter_clear(zg_painter *painter);

/* A table's keep threshold at a place on the lattice. */
static inline float zg_pass_threshold(const zg_mark_pass *pass, const int64_t origin[2], float x,
                                      float y) {
    const zg_field *keep = &pass->keep;
    float at[2] = {x, y};
    int64_t cell[2];
    for (int side = 0; side < 2; side++) {
        float place = (at[side] - (ZG_KEEP_STEP - 1) / 2.0F) / ZG_KEEP_STEP, whole = floorf(place);
        cell[side] = origin[side] / ZG_KEEP_STEP + (int64_t)whole - keep->first[side];
        cell[side] = ZG_CLAMP(cell[side], 0, keep->size[side] - 2);
        at[side] = place - whole;
    }
    const float *above = keep->values + cell[1] * keep->size[0] + cell[0];
    const float *below = above + keep->size[0];
    float top = above[0] + (above[1] - above[0]) * at[0];
    return top + (below[0] + (below[1] - below[0]) * at[0] - top) * at[1];
}

#endif

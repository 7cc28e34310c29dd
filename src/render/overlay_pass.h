/* Readying a marks layer for one frame. */
#ifndef ZG_RENDER_OVERLAY_PASS_H
#define ZG_RENDER_OVERLAY_PASS_H

#include "marks/pass.h"
#include "render/overlay.h"

typedef struct {
    zg_renderer *renderer;
    const zg_scene *scene;
    const zg_view *view;
    bool has_depth;
    const zg_cancel *cancel;
} zg_overlay_frame;

/* Draws the layer's density for the view, if it hands off. `levels` may be nullptr. Close the pass
 * whatever the result. */
zg_status zg_pass_open(const zg_overlay_frame *frame, const zg_layer *layer, zg_mark_pass *pass,
                       zg_level_mix *levels, zg_error *err);
void zg_pass_close(zg_mark_pass *pass);

/* The tiles that a view touches, row by row; `high` is past a tile's part of the view. */
size_t zg_view_tile_count(const zg_view *view);
void zg_view_tile(const zg_view *view, size_t index, int64_t low[2], int64_t high[2]);

#endif

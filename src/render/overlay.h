/* A scene's marks, drawn into a picture that the renderer merges with images and labels. */
#ifndef ZG_RENDER_OVERLAY_H
#define ZG_RENDER_OVERLAY_H

#include "render/renderer.h"

/* One entry for each pixel of the view, row by row. */
typedef struct {
    uint8_t *rgba; /* premultiplied */
    float *behind; /* world distance behind the centre's plane, along forward; NULL for slices */
} zg_overlay;

/* Writes every pixel. `view` is the scene's, or a cropped or refined one. It is called outside the
 * renderer's frame lock, so it may draw density images with zg_renderer_draw. */
zg_status zg_overlay_draw(zg_renderer *renderer, const zg_scene *scene, const zg_view *view,
                          const zg_overlay *overlay, const zg_cancel *cancel, zg_error *err);

#endif

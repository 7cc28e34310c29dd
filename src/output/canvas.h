/* Text and boxes over a picture, in the embedded font. */
#ifndef ZG_OUTPUT_CANVAS_H
#define ZG_OUTPUT_CANVAS_H

#include <stdint.h>

#include "base/error.h"

typedef struct {
    uint8_t *rgb;
    int width, height;
    int text_size; /* pixels to the em */
    struct FT_LibraryRec_ *library;
    struct FT_FaceRec_ *face;
} zg_canvas;

/* Text is sized to suit the picture. Close the canvas even after a failure. */
zg_status zg_canvas_open(zg_canvas *canvas, uint8_t *rgb, int width, int height, zg_error *err);
void zg_canvas_close(zg_canvas *canvas);

/* Both draw only what lies inside the picture. */
void zg_canvas_box(const zg_canvas *canvas, int left, int top, int width, int height,
                   const uint8_t color[3], double opacity);

/* White UTF-8 text with a dark rim, so that it reads on any ground. `left` and `baseline` are in
 * 64ths of a pixel, from the picture's corner. */
zg_status zg_canvas_text(const zg_canvas *canvas, const char *text, int64_t left, int64_t baseline,
                         double opacity, zg_error *err);

/* In whole pixels. */
int zg_canvas_text_width(const zg_canvas *canvas, const char *text);

#endif

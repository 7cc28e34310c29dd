/* Antialiased points and strokes, drawn into one square tile of the picture. Tiles lie on the
 * view's world lattice, so a pan by whole pixels changes no number in them. */
#ifndef ZG_MARKS_CANVAS_H
#define ZG_MARKS_CANVAS_H

#include <stddef.h>
#include <stdint.h>

enum {
    ZG_TILE = 128,
    ZG_TILE_STRIDE = ZG_TILE + 16, /* a run of pixels may spill past a row's end */
    ZG_TILE_PLANE = ZG_TILE * ZG_TILE_STRIDE + 16
};

/* In the tile's pixels. A point has only its first end. */
typedef struct {
    float x[2], y[2], radius[2], weight[2];
    float behind[2]; /* in world units */
    float color[2][3];
    float bend; /* in pixels */
    bool is_stroke;
    uint64_t id;
} zg_splat;

typedef enum {
    ZG_BLEND_COUNT, /* only `count` */
    ZG_BLEND_SUM,   /* `color` is summed too */
    ZG_BLEND_OVER   /* each splat covers the ones before, in `color` and `alpha` */
} zg_blend;

typedef struct {
    zg_blend blend;
    bool has_depth; /* `front` is kept, and whatever lies behind `surface` is hidden */
    /* If above 0, splats are lit balls and tubes, and this is a pixel in world units. */
    float relief;
    int low[2], high[2]; /* the pixels that are wanted; `high` is past the last */
    float count[ZG_TILE_PLANE], color[3][ZG_TILE_PLANE], alpha[ZG_TILE_PLANE];
    float front[ZG_TILE_PLANE], surface[ZG_TILE_PLANE], solid[ZG_TILE_PLANE];
} zg_canvas;

/* Empties the planes that the settings use, but for `surface`. */
void zg_canvas_clear(zg_canvas *canvas);

void zg_canvas_draw(zg_canvas *canvas, const zg_splat *splats, size_t count);

#endif

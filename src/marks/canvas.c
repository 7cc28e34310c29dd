#include "marks/canvas.h"

#include <string.h>

#include "image/convert.h"
#include "marks/lens.h"

enum { RUN = 8 }; /* pixels at a time; each loop over them becomes vector instructions */

#define INLINE [[gnu::always_inline]] static inline
#define EACH_PIXEL _Pragma("GCC unroll 1") for (int i = 0; i < RUN; i++)

/* What a splat does to a run of pixels. */
typedef struct {
    float cover[RUN];
    float along[RUN]; /* 0 to 1, from its first end */
    float behind[RUN];
    float hiding[RUN]; /* the share of what is there that it replaces */
    float light[RUN];
} run;

INLINE float unit(float x) {
    return ZG_CLAMP(x, 0.0F, 1.0F);
}

void zg_canvas_clear(zg_canvas *canvas) {
    size_t first = (size_t)canvas->low[1] * ZG_TILE_STRIDE;
    size_t count = (size_t)canvas->high[1] * ZG_TILE_STRIDE - first;
    memset(canvas->count + first, 0, count * sizeof(float));
    for (int c = 0; canvas->blend != ZG_BLEND_COUNT && c < 3; c++)
        memset(canvas->color[c] + first, 0, count * sizeof(float));
    if (canvas->blend == ZG_BLEND_OVER)
        memset(canvas->alpha + first, 0, count * sizeof(float));
    for (size_t i = 0; canvas->has_depth && i < count; i++)
        canvas->front[first + i] = INFINITY;
    for (size_t i = 0; canvas->relief > 0 && i < count; i++)
        canvas->solid[first + i] = INFINITY;
}

/* The pixels from `from` to `to` that are wanted; `*end` is past the last. */
INLINE int span(const zg_canvas *canvas, int side, float from, float to, int *end) {
    float low = (float)canvas->low[side], high = (float)canvas->high[side];
    *end = (int)ZG_CLAMP(to + 1, low, high);
    return (int)ZG_CLAMP(from + 1, low, high);
}

INLINE void test_depth(zg_canvas *restrict canvas, size_t at, run *restrict r) {
    EACH_PIXEL {
        float cover = r->behind[i] <= canvas->surface[at + i] ? r->cover[i] : 0;
        float front = canvas->front[at + i], nearer = ZG_MIN(r->behind[i], front);
        canvas->front[at + i] = cover > 0 ? nearer : front;
        r->cover[i] = cover;
    }
}

/* Balls and tubes run through each other, so order alone cannot say which is seen. What lies behind
 * one that mostly covers a pixel goes under it. */
INLINE void pass_behind(zg_canvas *restrict canvas, size_t at, run *restrict r) {
    EACH_PIXEL {
        float solid = canvas->solid[at + i], cover = r->cover[i];
        float under = cover * (1 - canvas->alpha[at + i]), nearer = ZG_MIN(r->behind[i], solid);
        r->hiding[i] = r->behind[i] > solid ? 0 : cover;
        r->cover[i] = r->behind[i] > solid ? under : cover;
        canvas->solid[at + i] = cover > 0.5F ? nearer : solid;
    }
}

INLINE void deposit(zg_canvas *restrict canvas, size_t at, const zg_splat *splat, run *restrict r) {
    if (canvas->has_depth)
        test_depth(canvas, at, r);
    EACH_PIXEL canvas->count[at + i] += r->cover[i];
    if (canvas->blend == ZG_BLEND_SUM)
        for (int c = 0; c < 3; c++) {
            float color = splat->color[0][c];
            EACH_PIXEL canvas->color[c][at + i] += r->cover[i] * color;
        }
    if (canvas->blend != ZG_BLEND_OVER)
        return;
    if (canvas->relief > 0)
        pass_behind(canvas, at, r);
    else
        EACH_PIXEL r->hiding[i] = r->cover[i];
    EACH_PIXEL canvas->alpha[at + i] += r->cover[i] - r->hiding[i] * canvas->alpha[at + i];
    for (int c = 0; c < 3; c++) {
        float first = splat->color[0][c];
        float change = splat->is_stroke ? splat->color[1][c] - first : 0;
        EACH_PIXEL canvas->color[c][at + i] +=
            r->cover[i] * (first + change * r->along[i]) * r->light[i] -
            r->hiding[i] * canvas->color[c][at + i];
    }
}

/* A ball about depth `behind`, lit from the eye once it is large enough to show it. */
INLINE void shade(run *r, int i, float behind, float radius, float distance_squared, float relief) {
    float height = sqrtf(ZG_MAX(radius * radius - distance_squared, 0.0F));
    float strength = relief > 0 ? 0.65F : 0;
    r->behind[i] = behind - relief * height;
    r->light[i] = 1 - strength * unit((radius - 1.5F) * 0.4F) * (1 - height / ZG_MAX(radius, 1.0F));
}

INLINE void draw_point(zg_canvas *restrict canvas, const zg_splat *splat, bool rich) {
    float x = splat->x[0], y = splat->y[0], radius = splat->radius[0], edge = radius + 0.5F;
    float weight = splat->weight[0], behind = splat->behind[0], relief = canvas->relief;
    int right = 0, bottom = 0, left = span(canvas, 0, x - edge, x + edge, &right);
    for (int row = span(canvas, 1, y - edge, y + edge, &bottom); row < bottom; row++)
        for (int column = left; column < right; column += RUN) {
            run r;
            float dy = (float)row - y;
            EACH_PIXEL {
                float dx = (float)(column + i) - x, squared = dx * dx + dy * dy;
                r.cover[i] = weight * unit(edge - sqrtf(squared));
                r.along[i] = 0;
                if (rich)
                    shade(&r, i, behind, radius, squared, relief);
            }
            deposit(canvas, (size_t)row * ZG_TILE_STRIDE + column, splat, &r);
        }
}

typedef struct {
    float ux, uy, length, per_length; /* its direction */
    float roundness, relief;
    float tilt; /* the sine of its slope away from the eye, less that of its widening */
} stroke;

/* A thin stroke covers what a pixel's square, turned its way, overlaps. Below a pixel's width it
 * pales instead of narrowing, or it would shimmer. A wide one is the path of a ball. */
INLINE void cover_stroke(const zg_splat *splat, const stroke *s, int column, int row, run *r,
                         bool wide) {
    float x = splat->x[0], dy = (float)row - splat->y[0], bend = 4 * splat->bend;
    float radius0 = splat->radius[0], widening = splat->radius[1] - radius0;
    float weight = splat->weight[0], gain = splat->weight[1] - weight;
    float behind = splat->behind[0], deepening = splat->behind[1] - behind;
    EACH_PIXEL {
        float dx = (float)(column + i) - x, t = dx * s->ux + dy * s->uy;
        float from = ZG_MAX(t - 0.5F, 0.0F), to = ZG_MIN(t + 0.5F, s->length);
        /* At the middle of the pixel's part, a short taper has the same ink wherever it falls. */
        float along = unit((wide ? t : (from + to) / 2) * s->per_length);
        float radius = radius0 + widening * along;
        float aside = fabsf(dy * s->ux - dx * s->uy - bend * along * (1 - along));
        float across = unit(ZG_MAX(radius, 0.5F) + 0.5F - aside) * ZG_MIN(2 * radius, 1.0F);
        float cover = across * unit(to - from);
        r->behind[i] = behind + deepening * along;
        r->light[i] = 1;
        if (wide) {
            float height = sqrtf(ZG_MAX(radius * radius - aside * aside, 0.0F));
            float seen =
                unit((t - height * s->tilt) * s->per_length); /* the ball that is in front */
            float past = t - along * s->length, from_seen = t - seen * s->length;
            cover +=
                s->roundness * (unit(radius + 0.5F - sqrtf(aside * aside + past * past)) - cover);
            shade(r, i, behind + deepening * seen, radius0 + widening * seen,
                  aside * aside + from_seen * from_seen, s->relief);
        }
        r->cover[i] = cover * (weight + gain * along);
        r->along[i] = along;
    }
}

INLINE void draw_stroke(zg_canvas *restrict canvas, const zg_splat *splat) {
    const float *x = splat->x, *y = splat->y;
    float dx = x[1] - x[0], dy = y[1] - y[0], length = sqrtf(dx * dx + dy * dy);
    float radius = ZG_MAX(splat->radius[0], splat->radius[1]);
    stroke s = {.ux = 1, .length = length, .roundness = zg_stroke_roundness(radius)};
    if (length > 1e-12F) {
        s.per_length = 1 / length;
        s.ux = dx * s.per_length;
        s.uy = dy * s.per_length;
    }
    if ((s.relief = canvas->relief) > 0) {
        float rise = (splat->behind[1] - splat->behind[0]) / s.relief -
                     (splat->radius[1] - splat->radius[0]);
        s.tilt = rise / sqrtf(rise * rise + length * length + 1e-12F);
    }
    float edge = ZG_MAX(radius, 0.5F) + 0.65F + fabsf(splat->bend);
    float least = ZG_MIN(x[0], x[1]) - edge, most = ZG_MAX(x[0], x[1]) + edge;
    bool sloped = most - least > RUN && fabsf(s.uy) > 1e-3F;
    float slope = sloped ? s.ux / s.uy : 0, band = sloped ? edge / fabsf(s.uy) : INFINITY;
    int right = 0, bottom = 0;
    int top = span(canvas, 1, ZG_MIN(y[0], y[1]) - edge, ZG_MAX(y[0], y[1]) + edge, &bottom);
    for (int row = top; row < bottom; row++) {
        float middle = x[0] + ((float)row - y[0]) * slope;
        int left =
            span(canvas, 0, ZG_MAX(least, middle - band), ZG_MIN(most, middle + band), &right);
        for (int column = left; column < right; column += RUN) {
            run r;
            if (s.roundness > 0)
                cover_stroke(splat, &s, column, row, &r, true);
            else
                cover_stroke(splat, &s, column, row, &r, false);
            deposit(canvas, (size_t)row * ZG_TILE_STRIDE + column, splat, &r);
        }
    }
}

ZG_VECTORISED static void draw(zg_canvas *restrict canvas, const zg_splat *restrict splats,
                               size_t count) {
    for (size_t i = 0; i < count; i++)
        if (splats[i].is_stroke)
            draw_stroke(canvas, &splats[i]);
        else if (canvas->has_depth || canvas->blend == ZG_BLEND_OVER)
            draw_point(canvas, &splats[i], true);
        else
            draw_point(canvas, &splats[i], false);
}

void zg_canvas_draw(zg_canvas *canvas, const zg_splat *splats, size_t count) {
    draw(canvas, splats, count);
}

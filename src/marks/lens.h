/* How marks fall on the picture's plane, whatever the scale and wherever the view is panned. */
#ifndef ZG_MARKS_LENS_H
#define ZG_MARKS_LENS_H

#include "base/numbers.h"
#include "marks/set.h"

enum { ZG_LENS_PLANES = 16 };

/* Below these radii, in pixels, a mark of a table is drawn no smaller: a lone one stays visible. */
#define ZG_LEAST_POINT 0.75F
#define ZG_LEAST_STROKE 0.5F

/* A radius is the sum of these: pixels, world units, and world units for one in the radius column.
 */
typedef struct {
    double pixels, world, per_column;
} zg_radius_rule;

/* Rows of four act on a mark's own (x, y, z, 1). It has no padding, so memcmp compares two. */
typedef struct {
    double across[2][4];          /* world units along right and down */
    double behind[4];             /* and behind the centre's plane */
    double eye_distance, axis[2]; /* under perspective: the eye, and where it looks */
    /* World distances outside what is shown. A mark's radius may reach past the first
     * `slice_planes`, which are the faces of a slice. */
    double planes[ZG_LENS_PLANES][4];
    int32_t plane_count, slice_planes;
    /* Points show from `points_from` to `now[1]`, and strokes likewise. While time is limited,
     * tracks also show a point within `now`. */
    double now[2], points_from, strokes_from;
    zg_radius_rule point, stroke;
} zg_lens;

/* A stroke, or a point at its first end, in the picture's plane. */
typedef struct {
    double at[2][2];
    float behind[2], radius[2]; /* the second in pixels */
    bool is_stroke;
} zg_shape;

typedef struct {
    double low[2], high[2];
} zg_rect;

static inline double zg_lens_row(const double row[4], const double at[3]) {
    return zg_dot(row, at) + row[3];
}

/* Whether every mark is a whole point of one size, so that `across` says all there is to say. */
bool zg_lens_is_plain(const zg_lens *lens, const zg_marks *marks);

/* Of a mark with `value` in the radius column, at the centre's depth. */
float zg_lens_radius(const zg_radius_rule *rule, double value, double pixel_size, bool is_stroke);

/* Clips and projects a stroke between two places with these world radii. False if none is left. */
bool zg_lens_project(const zg_lens *lens, const double from[3], const double to[3],
                     const double radii[2], double pixel_size, zg_shape *shape);

/* The x and y at this z that fall on `place`, without perspective. False if z is seen edge on. */
bool zg_lens_unproject(const zg_lens *lens, const double place[2], double z, double at[2]);

/* The area in the picture's plane of a unit square in x and y; negative if it is mirrored. */
static inline double zg_lens_area(const zg_lens *lens) {
    return lens->across[0][ZG_X] * lens->across[1][ZG_Y] -
           lens->across[0][ZG_Y] * lens->across[1][ZG_X];
}

/* What a mark of a table draws: up to a stroke and a point. Returns how many. */
int zg_lens_shapes(const zg_lens *lens, const zg_marks *marks, size_t mark, double pixel_size,
                   zg_shape shapes[2]);

/* Cuts a stroke to a rectangle. False if it misses. */
bool zg_shape_clip(zg_shape *shape, const zg_rect *rect);

/* How far a stroke's ends are round. Thin ones end flat, so that a chain's ink adds up exactly. */
static inline float zg_stroke_roundness(float radius) {
    return ZG_CLAMP(radius - 1, 0.0F, 1.0F);
}

/* The pixels that a shape covers; `length` is in pixels. */
static inline float zg_shape_ink(bool is_stroke, float radius, float length) {
    float disc = (float)M_PI * (radius * radius + 1.0F / 12);
    return is_stroke ? 2 * radius * length + zg_stroke_roundness(radius) * disc : disc;
}

/* The ink of the mean mark, and its radius. */
float zg_lens_mean_ink(const zg_lens *lens, const zg_marks *marks, double pixel_size,
                       float *radius);

typedef struct {
    zg_rect rect;
    double pixel_size; /* marks count if they reach the rectangle at this scale */
    /* The first rank that is not wanted in a part of the plane. nullptr wants all. */
    int (*rank_limit)(void *context, const zg_rect *part);
    /* A run of marks, in the order of the index. False stops the search. */
    bool (*take)(void *context, size_t first, size_t end);
    void *context;
} zg_mark_query;

/* Offers every wanted mark in the rectangle, and some others. False if it was stopped. */
bool zg_lens_search(const zg_lens *lens, const zg_marks *marks, const zg_mark_query *query);

#endif

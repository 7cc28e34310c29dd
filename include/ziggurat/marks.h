/* Points and strokes that the caller supplies. Once added, `name` serves as a SOURCE or as the
 * value of the "marks" option. */
#ifndef ZIGGURAT_MARKS_H
#define ZIGGURAT_MARKS_H

#include <stddef.h>
#include <stdint.h>

#include "scene.h"
#include "source.h"

/* One column of a table. Names mean what they do in a CSV header: "x", "y", and optionally "z",
 * "t", "radius", "track" (rows of one track are joined in order of t, or else in row order) and
 * "parent" (the row that a stroke joins this one to, or -1). Any other column is a field. */
typedef struct {
    const char *name;
    zg_dtype dtype; /* any but ZG_FLOAT16 */
    const void *data;
    ptrdiff_t stride; /* bytes from one row to the next; 0 if they are packed */
    /* If set, the column holds integers that index these names. */
    const char *const *categories;
    size_t category_count;
} zg_mark_column;

/* Copies and indexes the table. */
ZG_API zg_status zg_engine_add_marks(zg_engine *engine, const char *name,
                                     const zg_mark_column *columns, size_t column_count,
                                     size_t row_count, zg_error *err);

/* A generated stroke, or a point if its ends are equal. Marks cover each other in depth order. */
typedef struct {
    double from[3], to[3]; /* x, y, z */
    float radius[2];       /* at each end, in world units */
    float color[2][3];     /* at each end, from 0 to 1 */
    float bend;            /* how far its middle bows to its right, as a share of its length */
    float rank;            /* uniform from 0 to 1, and the same whenever this mark is generated */
    uint64_t id;           /* reported by zg_pick; it also breaks ties in depth */
} zg_mark;

/* What a patch of the plane z = 0 looks like from afar. */
typedef struct {
    float ground[3]; /* the colour under the marks */
    float ink[3];    /* the marks' mean colour */
    float rate;      /* their summed area over the patch's; they cover 1 - exp(-rate) of it */
} zg_mark_tone;

typedef void zg_mark_emit(void *sink, const zg_mark *mark);

/* Marks made on demand. The callbacks run on several threads at once, and must give the same
 * answer to the same question. */
typedef struct {
    double low[3], high[3]; /* holds every mark's `from`; x and y may be infinite */
    double reach;           /* no part of a mark is farther than this from its `from`, in x or y */
    /* Emits, once each, the marks of rank below `rank_limit` whose `from` has its x and y in the
     * rectangle. It may emit others too. */
    void (*generate)(void *user, const double low[2], const double high[2], double rank_limit,
                     zg_mark_emit *emit, void *sink);
    /* Averaged over a square of side `size`. If NULL, every mark is drawn at every scale. */
    void (*tone)(void *user, double x, double y, double size, zg_mark_tone *tone);
    double full_pixel_size; /* with `tone`: marks hand off to it at pixel sizes above this */
    double home[2];         /* if x or y is endless: the size of the default view about 0, 0 */
    const char *unit;       /* of the world, such as "meter"; may be NULL */
    void *user;
    void (*close)(void *user); /* may be NULL; called when the engine closes, or if adding fails */
} zg_mark_generator;

ZG_API zg_status zg_engine_add_mark_generator(zg_engine *engine, const char *name,
                                              const zg_mark_generator *generator, zg_error *err);

#endif

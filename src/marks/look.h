/* Which marks a style shows, and in which colours. */
#ifndef ZG_MARKS_LOOK_H
#define ZG_MARKS_LOOK_H

#include "marks/marks.h"
#include "marks/shelf.h"
#include "marks/words.h"

enum { ZG_MAP_STEPS = 256 };

typedef enum {
    ZG_COLOR_PLAIN,
    ZG_COLOR_BY_DENSITY,
    ZG_COLOR_BY_VALUE,
    ZG_COLOR_BY_CATEGORY
} zg_coloring;

typedef struct {
    uint8_t r, g, b;
    bool shown;
} zg_paint;

typedef struct {
    const char *name;
    int64_t size;
    zg_paint paint;
    uint32_t word;
} zg_category;

/* The distinct values of a field, most frequent first. */
typedef struct {
    int field;
    zg_category *items;
    size_t count;
    zg_words names;
} zg_categories;

typedef struct {
    const zg_marks *marks;
    zg_coloring coloring;
    int field;                    /* that it colours by */
    double range[2];              /* by value */
    zg_categories colors, filter; /* the second only if it filters by another field */
    zg_paint *paints;             /* for each mark; nullptr if all are shown, and alike */
    int64_t shown;
    zg_shelf *crowds, *densities; /* what is derived from it in turn */
} zg_look;

/* A style's colour or colour map, from 0 to 1. */
typedef struct {
    float steps[ZG_MAP_STEPS][3];
    bool is_plain; /* one colour: the last step */
} zg_color_map;

zg_shelf *zg_looks_new(void);

/* Fails if the style names a field or category that the marks lack. Put it back when done. */
zg_status zg_look_take(const zg_marks *marks, const zg_mark_style *style, const zg_color_map *map,
                       const zg_look **look, zg_error *err);
void zg_look_put_back(const zg_look *look);

static inline bool zg_look_has_colors(const zg_look *look) {
    return look->coloring >= ZG_COLOR_BY_VALUE;
}

/* Colours that are easy to tell apart on black, the first ones most. Each has a full component. */
zg_paint zg_palette(size_t place);

/* Lists a field's categories, and gives each mark's word in `words`. Missing values are "". */
zg_status zg_categories_list(const zg_marks *marks, int field, zg_categories *categories,
                             uint32_t *words, zg_error *err);

/* Hides the categories that `hide` lists and, unless it is "", those that `only` does not. */
zg_status zg_categories_filter(zg_categories *categories, const char *only, const char *hide,
                               zg_error *err);
void zg_categories_clear(zg_categories *categories);

#endif

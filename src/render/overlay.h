/* A scene's marks, drawn into a picture that the renderer merges with images and labels. */
#ifndef ZG_RENDER_OVERLAY_H
#define ZG_RENDER_OVERLAY_H

#include "render/renderer.h"

/* One entry for each pixel of the view, row by row. */
typedef struct {
    uint8_t *rgba; /* premultiplied */
    float *behind; /* world distance behind the centre's plane, along forward; nullptr for slices */
    uint8_t *rgb;  /* if set, in place of `rgba`: the marks are painted over this picture */
    bool blank;    /* `rgb` holds nothing yet, and stands for black */
    const float *surface; /* if set, marks farther behind than this are hidden */
} zg_overlay;

/* Writes every pixel. `view` is the scene's, or a cropped or refined one. It is called outside the
 * renderer's frame lock, so it may draw density images with zg_renderer_draw. */
zg_status zg_overlay_draw(zg_renderer *renderer, const zg_scene *scene, const zg_view *view,
                          const zg_overlay *overlay, const zg_cancel *cancel, zg_error *err);

/* The hand-off of one marks layer in the scene's view. */
typedef struct {
    double keep;         /* the mean keep fraction, weighted by ink */
    double covered;      /* the share of the picture that kept marks cover */
    double tone;         /* the share that the base tone would cover alone */
    int64_t drawn;       /* marks with their first end in view */
    zg_level_mix levels; /* of the density pyramid; level -1 if it is not used */
} zg_overlay_internals;

zg_status zg_overlay_inspect(zg_renderer *renderer, const zg_scene *scene, int layer,
                             zg_overlay_internals *internals, zg_error *err);

/* The marks that wrote a pixel, foremost first, as the JSON list that zg_pick gives. Marks farther
 * behind than `surface` are hidden. The caller owns `*list`. */
struct json_object;
zg_status zg_overlay_pick(zg_renderer *renderer, const zg_scene *scene, int column, int row,
                          double surface, struct json_object **list, zg_error *err);

enum { ZG_LEGEND_ENTRIES = 16 };

/* What a marks layer's colours mean: a list of entries, or a colour map over a range. */
typedef struct {
    char title[ZG_NAME_SIZE];
    int count;     /* the most frequent of the shown categories; 0 for a colour map */
    size_t others; /* shown categories that are not listed */
    struct {
        char name[ZG_NAME_SIZE];
        uint8_t color[3];
    } entries[ZG_LEGEND_ENTRIES];
    double range[2];
    uint8_t map[ZG_COLOR_STEPS][3];
} zg_legend;

/* It is drawn for the visible marks layers whose style has `legend` set. */
zg_status zg_overlay_legend(const zg_scene *scene, int layer, zg_legend *legend, zg_error *err);

#endif

/* A plan says how a view is drawn: which casts read which levels into which planes, and how the
 * planes make a picture. It depends on the scene alone, never on the budget or the cache. */
#ifndef ZG_RENDER_PLAN_H
#define ZG_RENDER_PLAN_H

#include "kernel/program.h"
#include "render/volume.h"

/* A channel may have two levels of a whole projection and two of its front, and labels two results.
 */
enum {
    ZG_MAX_PLANES = 4 * ZG_MAX_SHOWN * ZG_VALUE_PLANES + 2 * ZG_MAX_LAYERS * ZG_ID_PLANES +
                    ZG_SURFACE_PLANES + 2 * ZG_PICTURE_PLANES
};

typedef struct {
    const zg_volume *volume;
    int level;
    bool fallback;                  /* a finer level, for what the taps before it do not cover */
    double weight, weight_by_depth; /* of a coarser level that is blended in along the ray */
    int first_channel;
} zg_tap_plan;

typedef struct {
    int kind;
    zg_tap_plan taps[ZG_MAX_TAPS];
    int tap_count, channel_count;
    double near, far; /* world distances behind the centre */
    double step;      /* in depth, from one sample to the next */
    int run;
    int axis;                      /* that the sheets of parallel rays lie across, or ZG_NO_AXIS */
    int plane, planes_per_channel; /* 0 if the channels share one result */
    double step_weight;
    bool to_surface;       /* its rays end at the surface, and there is none elsewhere */
    bool blended;          /* with another level's result */
    bool highlighted_only; /* labels */
} zg_cast_plan;

typedef struct {
    const zg_volume *volume; /* nullptr for a whole picture */
    int channel;
    zg_term term;
} zg_term_plan;

/* A label result, and its share of the layer's opacity. */
typedef struct {
    const zg_volume *volume;
    int plane;
    bool dimmed;
} zg_paint_plan;

typedef enum { ZG_FOR_PICTURE, ZG_FOR_VALUES, ZG_FOR_PICK } zg_purpose;

typedef struct {
    const zg_scene *scene;
    zg_view view; /* unrefined: supersampling changes no level, so a pick sees the same one */
    zg_purpose purpose;
    zg_mode mode;

    zg_volume volumes[ZG_MAX_LAYERS];
    int volume_count;

    zg_cast_plan *casts; /* in the order that they run, labels first */
    int cast_count, label_cast_count;
    zg_paint_plan paints[2 * ZG_MAX_LAYERS];
    int paint_count;
    zg_term_plan terms[2 * ZG_MAX_SHOWN + 1];
    int term_count;

    float starts[ZG_MAX_PLANES]; /* what each plane holds before the first cast */
    int plane_count, label_plane_count;
    int surface_plane;

    int margin;             /* pixels around a picture that its outlines depend on */
    bool marks, deep_marks; /* deep ones lie among surfaces or fog; others go on top */
} zg_plan;

zg_status zg_plan_open(zg_cache *cache, const zg_scene *scene, const zg_view *view,
                       zg_purpose purpose, const zg_volume_wishes *wishes, zg_plan **plan,
                       zg_error *err);
void zg_plan_close(zg_plan **plan);

/* The world size of a pixel at a distance behind the centre. */
double zg_pixel_size_at(const zg_view *view, double behind);

/* The least and greatest distance behind the centre of a volume's box. */
void zg_volume_depths(const zg_volume *volume, const zg_view *view, double depths[2]);

#endif

/* Resolved scenes to frames. A renderer is safe from several threads; it draws one frame at a time.
 */
#ifndef ZG_RENDER_RENDERER_H
#define ZG_RENDER_RENDERER_H

#include <ziggurat/render.h>

#include "scene/scene.h"

typedef struct zg_renderer zg_renderer;

typedef struct {
    /* auto, cpu, cpu:avx512, cpu:avx2, cpu:portable, gpu or opencl:N */
    const char *device;
    int threads;
    size_t memory; /* bytes for all caches and buffers together */
} zg_renderer_settings;

zg_status zg_renderer_open(const zg_renderer_settings *settings, zg_renderer **renderer,
                           zg_error *err);
void zg_renderer_close(zg_renderer **renderer);

/* As zg_engine_reserve. */
void zg_renderer_reserve(zg_renderer *renderer, size_t bytes);

/* The renderer's pool, counters and chunk cache, for any other read or parallel loop. */
zg_io zg_renderer_io(zg_renderer *renderer, const zg_cancel *cancel);

/* Settles `auto` for good, from this scene and how many like it will follow; all parts of a movie
 * pass the same. Without it, the first frame settles it as a still. */
zg_status zg_renderer_choose_device(zg_renderer *renderer, const zg_scene *scene, int64_t frames,
                                    zg_error *err);

/* Says whether the frames that follow move along an axis and never return, so that their bricks
 * need not be kept for long. */
void zg_renderer_set_streaming(zg_renderer *renderer, bool streaming);

/* Such as "cpu (avx512)". */
const char *zg_renderer_device_name(const zg_renderer *renderer);

/* The time that each finished frame took. The caller frees `*milliseconds`. */
zg_status zg_renderer_frame_times(zg_renderer *renderer, double **milliseconds, size_t *count,
                                  zg_error *err);

/* Where a frame goes: `rgb` or `values`, as in the public calls. Annotations are not drawn. */
typedef struct {
    uint8_t *rgb;
    float *values;
    zg_draft *draft; /* if set, nothing is loaded, and this says how complete the frame is */
    bool only_frame; /* no frame follows, so chunks need not be kept */
} zg_target;

zg_status zg_renderer_draw(zg_renderer *renderer, const zg_scene *scene, const zg_target *target,
                           const zg_cancel *cancel, zg_error *err);

/* As zg_load. It may run beside a draw. */
zg_status zg_renderer_load(zg_renderer *renderer, const zg_scene *scene, void (*arrived)(void *),
                           void *user, const zg_cancel *cancel, zg_error *err);

/* The levels that draw a layer at the depth of the camera's centre. A level at or past the image's
 * level_count is averaged on demand. */
typedef struct {
    int level;            /* the finer one */
    double coarse_weight; /* the share of level + 1; 0 if it is not used */
} zg_level_mix;

zg_status zg_renderer_levels(zg_renderer *renderer, const zg_scene *scene, int layer,
                             zg_level_mix *mix, zg_error *err);

/* What one image or label layer drew at a pixel, stage by stage. */
typedef struct {
    bool hit;
    double position[3]; /* in level-0 voxels */
    zg_level_mix mix;
    int64_t brick[3]; /* of the finer level, as x, y, z */
    int value_count;
    float values[ZG_MAX_SHOWN]; /* of its visible channels */
    uint64_t id;                /* labels; sign-extended */
} zg_layer_pick;

typedef struct {
    double world[3];
    double behind; /* of the nearest opaque surface, from the centre's plane; else infinite */
    zg_layer_pick layers[ZG_MAX_LAYERS];
} zg_pixel_pick;

zg_status zg_renderer_pick(zg_renderer *renderer, const zg_scene *scene, int column, int row,
                           zg_pixel_pick *pick, zg_error *err);

#endif

/* Drawing scenes. Each call resolves its scene first. */
#ifndef ZIGGURAT_RENDER_H
#define ZIGGURAT_RENDER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "scene.h"

/* Draws the finished picture, annotations included, into height x width x 3 bytes. */
ZG_API zg_status zg_render(zg_scene *scene, uint8_t *rgb, zg_cancel *cancel, zg_error *err);

/* Writes data values before any window into channels x height x width floats, NaN where there is
 * no data. Serves slice, mip, minip and mean. */
ZG_API zg_status zg_render_values(zg_scene *scene, float *values, zg_cancel *cancel, zg_error *err);

/* Writes a .png, .jpg or .npy file, whole or not at all. */
ZG_API zg_status zg_render_file(zg_scene *scene, const char *path, zg_cancel *cancel,
                                zg_error *err);

/* The same when no frame will follow. Nothing is kept for one, which is faster and smaller. */
ZG_API zg_status zg_render_last_file(zg_scene *scene, const char *path, zg_cancel *cancel,
                                     zg_error *err);

/* Writes what zg_render gave for the scene as a .png or .jpg file, whole or not at all. */
ZG_API zg_status zg_save_picture(const zg_scene *scene, const uint8_t *rgb, const char *path,
                                 zg_error *err);

/* What was drawn at a pixel, as JSON: "world", "values", "labels" and "marks". */
ZG_API zg_status zg_pick(zg_scene *scene, int column, int row, char **json, zg_error *err);

/* Progressive frames: call zg_load on one thread, and zg_render_draft on a copy of the scene on
 * another whenever there is something new to show. */

typedef struct {
    bool complete;       /* the draft is the picture that zg_render gives */
    bool too_large;      /* the view exceeds the memory budget: only zg_render can finish it */
    double budget_share; /* how much of the memory for bricks the view takes, from 0 to 1 */
    int64_t bricks_wanted, bricks_resident;
    int coarsest_level; /* the coarsest level drawn anywhere in the first layer; -1 if none */
    double level;       /* the first layer's wanted level, plus the share of the next */
    bool holes;         /* somewhere nothing could stand in */

    /* Set these or zero them. The call names each brick of the first layer that was wanted and
     * drawn: the level drawn there, a corner in the world, and its three edges in turn. */
    void (*brick)(void *user, int level, const double corner[3], const double edges[9]);
    void *user;
} zg_draft;

/* Keeps up to `bytes` of the memory budget, and at most half of the bricks' part, for the caller's
 * pictures and for loads that run side by side. It acts only before anything is drawn or loaded. */
ZG_API zg_status zg_engine_reserve(zg_engine *engine, size_t bytes, zg_error *err);

/* Draws at once from what is in memory, with coarser levels standing in for what is not. */
ZG_API zg_status zg_render_draft(zg_scene *scene, uint8_t *rgb, zg_draft *draft, zg_cancel *cancel,
                                 zg_error *err);

/* Loads what the scene needs, as far as the budget allows. With `arrived`, it loads coarse to fine
 * and centre first, and calls it after each batch; without, it is a plain prefetch. */
ZG_API zg_status zg_load(zg_scene *scene, void (*arrived)(void *user), void *user,
                         zg_cancel *cancel, zg_error *err);

/* Encodes a picture in memory: as PNG when `quality` is 0, else as JPEG of quality 1 to 100.
 * Free `*bytes` with zg_free. */
ZG_API zg_status zg_encode(zg_engine *engine, const uint8_t *rgb, int width, int height,
                           int quality, void **bytes, size_t *size, zg_error *err);

/* The devices that were found, as a JSON list. */
ZG_API zg_status zg_devices(char **json, zg_error *err);

#endif

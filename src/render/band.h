/* Drawing one rectangle of a frame on the device, in one job or in passes. */
#ifndef ZG_RENDER_BAND_H
#define ZG_RENDER_BAND_H

#include "render/state.h"
#include "render/writer.h"

typedef struct {
    zg_renderer *renderer;
    const zg_plan *plan;
    zg_view view;
    int refinement;
    zg_io io;
    zg_draft *draft;
    zg_job job; /* the caller sets the overlay and the output */
    zg_writer writer;
} zg_band;

/* What the whole plan needs in the band's view. */
zg_status zg_band_needs(const zg_band *band, zg_needs *needs, zg_error *err);

/* The planes that have to cover the whole band. */
int zg_band_kept_planes(const zg_plan *plan, const zg_needs *needs);

zg_status zg_band_draw(zg_band *band, zg_needs *needs, zg_error *err);

/* For passes.c: runs what the writer holds, and clears it. `waiting` may be nullptr if no ray
 * should have to wait. */
zg_status zg_band_run(zg_band *band, const zg_needs *needs, bool finishes, bool *waiting,
                      zg_error *err);

/* Draws one cast, part by part. */
zg_status zg_band_cast_in_passes(zg_band *band, int cast, zg_error *err);

/* overlay_surface.c: the depth of the nearest opaque surface at each pixel, for the caller to free.
 * It is left nullptr if the scene has none. */
zg_status zg_overlay_surface(const zg_band *band, float **surface, zg_error *err);

/* draft.c: adds what the band shows to its draft's report. */
zg_status zg_band_report(const zg_band *band, const zg_needs *needs, zg_error *err);

#endif

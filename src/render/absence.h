/* A frame of nothing but fill values looks like a fault, and may be one. */
#ifndef ZG_RENDER_ABSENCE_H
#define ZG_RENDER_ABSENCE_H

#include "scene/scene.h"

/* Chunks asked for so far, from their source or from a cache. */
typedef struct {
    int64_t present, absent;
} zg_presence;

zg_presence zg_presence_now(const zg_counters *counters);

/* After a frame that began at `before`: tells the user if every chunk in view was absent, or if a
 * still of `only_grids` met none, and fails if that may be because a server denies them all. */
zg_status zg_absence_check(const zg_scene *scene, zg_presence before, bool only_grids,
                           const zg_io *io, zg_error *err);

#endif

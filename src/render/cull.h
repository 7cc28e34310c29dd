/* Which bricks of a tap a view can read. It errs on the side of too many. */
#ifndef ZG_RENDER_CULL_H
#define ZG_RENDER_CULL_H

#include "render/plan.h"

/* Takes a row of bricks along the first axis. Returns false to stop the search. */
typedef bool zg_brick_visitor(void *context, const int32_t first[3], int32_t count);

/* `part`, if not nullptr, limits it to a box in level-0 voxels of the cast's first tap. `level` is
 * the tap's own, or a coarser one that stands in for it. False if the visitor stopped it. */
bool zg_cull(const zg_plan *plan, const zg_cast_plan *cast, int tap, int level, const zg_view *view,
             const zg_box *part, zg_brick_visitor *visit, void *context);

/* The scene's clipping planes and the sides of its box. Returns how many. */
int zg_scene_cuts(const zg_scene *scene, zg_clip_plane cuts[ZG_MAX_CUTS]);

/* The level-0 positions of the cells that bricks `first` to `end` own, along the grid's axes. */
zg_box zg_bricks_box(const zg_volume *volume, int level, const int32_t first[3],
                     const int32_t end[3]);

#endif

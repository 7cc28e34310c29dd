/* An image or label layer as one view sees it: its grid, its place, and which level draws it. */
#ifndef ZG_RENDER_VOLUME_H
#define ZG_RENDER_VOLUME_H

#include "brick/cache.h"
#include "render/renderer.h"

typedef struct {
    const zg_layer *layer;
    const zg_grid *grid;
    bool labels;
    bool sliced;       /* one sample for each pixel: the mode is slice, or the source has no z */
    zg_affine to_grid; /* from the world to level-0 voxels along the grid's axes */
    double plane;      /* of tiles: the level-0 position on the flat axis */

    int channel_count; /* the visible ones; 1 for labels */
    const zg_channel_style *channels[ZG_MAX_SHOWN];

    /* Level k comes in between these pixel sizes, and takes over at once where they are equal. */
    int finest, coarsest;
    double comes_in[ZG_MAX_LEVELS], takes_over[ZG_MAX_LEVELS];
} zg_volume;

typedef struct {
    zg_mode mode;
    bool in_bricks; /* even a slice along the axes is interpolated between planes */
    int coarsen;    /* draw this many halvings coarser than the scene asks */
} zg_volume_wishes;

zg_status zg_volume_open(zg_cache *cache, const zg_scene *scene, const zg_layer *layer,
                         const zg_view *view, const zg_volume_wishes *wishes, zg_volume *volume,
                         zg_error *err);

/* The levels for a pixel of this world size. */
zg_level_mix zg_volume_mix(const zg_volume *volume, double pixel_size);

/* The part of level 0's box that a level draws, along the grid's axes. */
zg_box zg_volume_cover(const zg_volume *volume, int level);

/* From the world to a level's voxels along the grid's axes. */
zg_affine zg_volume_to_level(const zg_volume *volume, int level);

/* Level-0 voxels in one table entry of a level. */
double zg_volume_entry_size(const zg_volume *volume, int level, int axis);

/* The shortest world edge of a level-0 voxel. */
double zg_volume_smallest_edge(const zg_volume *volume);

/* The key of brick (0, 0, 0). */
zg_brick_key zg_volume_key(const zg_volume *volume, int level, int channel);

#endif

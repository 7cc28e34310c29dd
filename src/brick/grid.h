/* The cell rule: how an image's levels are cut into bricks. It depends on metadata alone. */
#ifndef ZG_BRICK_GRID_H
#define ZG_BRICK_GRID_H

#include "image/image.h"

/* One level along one axis. Cell c holds level-0 positions from c * block - 0.5 up to
 * (c + 1) * block - 0.5. */
typedef struct {
    int64_t size; /* the level's voxels */
    double scale, shift;
    int64_t span;   /* cells per brick; a multiple of the span of the level before */
    int64_t bricks; /* the last one owns the tail */
    int slot;       /* voxels in a slot */
} zg_grid_axis;

typedef struct {
    zg_grid_axis axes[3];
    /* The part of level 0's box that the level may draw, in level-0 voxels. A side that keeps the
     * level contract reaches the box's face; any other ends at the level's outer voxel face. */
    zg_box cover;
    size_t slot_bytes; /* the most that one brick takes from the budget */
} zg_grid_level;

/* The grid's axes are x, y, z for bricks. For tiles they are the two axes in the plane, in x, y, z
 * order, and then the flat one, which has one cell, one brick and slots one voxel deep. */
typedef struct {
    /* For an image that is not labels, this continues the stored pyramid with levels averaged on
     * demand (never along the flat axis), down to a few voxels. They are the minification filter.
     */
    const zg_image *image;
    const zg_image *stored; /* the image that the grid was opened on */
    zg_image *averaged;     /* `image`, if the grid owns it */
    int stored_levels;
    bool labels;
    int flat_axis;      /* ZG_X, ZG_Y or ZG_Z for tiles; -1 for bricks */
    int reach;          /* level voxels that a sampler reads beyond linear filtering */
    int space[3];       /* which of x, y, z each grid axis is */
    int block_shift[3]; /* block = 1 << block_shift: 32 for bricks, 256 for tiles, 1 when flat */
    int64_t cells[3];
    zg_grid_level levels[ZG_MAX_LEVELS];
} zg_grid;

/* A brick holds voxels floor(u) and floor(u) + 1 for every u within reach + ZG_GRID_SLACK level
 * voxels of its cells. The slack absorbs the kernels' rounding. */
#define ZG_GRID_SLACK 0.125

/* The one place that says which brick owns a cell. */
static inline int64_t zg_grid_brick_of(const zg_grid_axis *axis, int64_t cell) {
    int64_t brick = cell / axis->span;
    return brick < axis->bricks ? brick : axis->bricks - 1;
}

/* A 3D slot is never longer than this on any axis, which leaves room for a reach of 12. */
enum { ZG_MAX_BRICK_SLOT = 64 };

/* `image` must outlive the grid. */
zg_status zg_grid_open(const zg_image *image, bool labels, int flat_axis, int reach, zg_grid **grid,
                       zg_error *err);
void zg_grid_close(zg_grid **grid);

/* The level's voxel coordinate of level-0 position p, along a grid axis. */
static inline double zg_grid_voxel_at(const zg_grid *grid, int level, int axis, double p) {
    int image_axis = grid->image->space_axis[grid->space[axis]];
    return image_axis < 0 ? p : zg_level_from_base(&grid->image->levels[level], image_axis, p);
}

/* The level's index of the first voxel in the slot of `brick`, along a grid axis. */
int64_t zg_grid_corner(const zg_grid *grid, int level, int axis, int64_t brick);

#endif

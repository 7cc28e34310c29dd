/* What a level's slots hold, and where. */
#ifndef ZG_BRICK_LAYOUT_H
#define ZG_BRICK_LAYOUT_H

#include "brick/grid.h"
#include "kernel/slot.h"

/* A brick is charged at least this, which bounds the size of the cache's index. */
enum { ZG_LEAST_SLOT_BYTES = 8192 };

typedef struct {
    int stored;
    size_t element;       /* bytes in a stored voxel */
    bool converted;       /* to float; otherwise the bits are copied */
    zg_dtype copied_type; /* of the voxels once they are copied in */
    bool flipped;         /* the top bit is flipped afterwards */
    bool labels;
    int size[3];
    size_t voxels;    /* in a slot */
    size_t bounds_at; /* 0 for tiles */
    size_t bytes;     /* a multiple of ZG_SLOT_UNIT */
} zg_slot_layout;

zg_slot_layout zg_slot_layout_of(const zg_grid *grid, int level);

/* The header of a brick, but for what depends on its voxels. `plane` is a tile's index on its flat
 * axis. */
zg_slot zg_slot_header(const zg_grid *grid, int level, const int32_t brick[3], int32_t plane);

#endif

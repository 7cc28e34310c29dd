/* Writing one slot: voxels from chunks, then the edges, the range and the bounds. */
#ifndef ZG_BRICK_FILL_H
#define ZG_BRICK_FILL_H

#include "brick/layout.h"

/* A box of a slot's voxels, by grid axis. */
typedef struct {
    int at[3], size[3];
} zg_slot_box;

/* Copies voxels of `type` into `box`. `strides` count elements. Threads may fill boxes of one slot
 * that do not overlap. */
void zg_slot_copy(const zg_slot_layout *layout, void *slot, const zg_slot_box *box, zg_dtype type,
                  const void *data, const int64_t strides[3]);

/* Completes a slot that has its header, and the voxels in `filled`. If they are all the same, it
 * becomes ZG_STORED_UNIFORM, and only the header matters. */
void zg_slot_finish(const zg_slot_layout *layout, zg_slot *slot, const zg_slot_box *filled);

/* Makes a header that of a brick whose voxels are all `value`, of `type`. */
void zg_slot_make_uniform(const zg_slot_layout *layout, zg_slot *header, zg_dtype type,
                          const void *value);

#endif

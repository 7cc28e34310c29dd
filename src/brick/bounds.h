/* What kernels skip empty space with: a brick's range, and the bounds of its blocks. */
#ifndef ZG_BRICK_BOUNDS_H
#define ZG_BRICK_BOUNDS_H

#include "kernel/slot.h"

/* Both read the header and voxels of a 3D slot, and write its bounds. */
void zg_bound_image(zg_slot *slot);
void zg_bound_labels(zg_slot *slot, int element_size);

#endif

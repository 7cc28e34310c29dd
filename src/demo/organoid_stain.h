/* What a microscope would record of the tissue. Each stain adds to a block that starts at zero. */
#ifndef ZG_DEMO_ORGANOID_STAIN_H
#define ZG_DEMO_ORGANOID_STAIN_H

#include "demo/organoid_tissue.h"

enum { ZG_STAIN_TILE = 8 };

/* Voxel (i, j, k) is centred on origin + (i, j, k) * step, and x varies fastest. Features are
 * blurred by the step, so a coarse block resembles the averages of a fine one. */
typedef struct {
    uint16_t *voxels;
    int size[3]; /* x and y are multiples of ZG_STAIN_TILE */
    float origin[3], step[3];
} zg_stain_block;

void zg_stain_nuclei(const zg_tissue *tissue, const zg_stain_block *block);
void zg_stain_membranes(const zg_tissue *tissue, const zg_stain_block *block);

/* Each nucleus gets its cell's index plus one. */
void zg_stain_labels(const zg_tissue *tissue, const zg_stain_block *block);

#endif

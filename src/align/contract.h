/* The level contract: what a well-formed pyramid promises about each coarse level. */
#ifndef ZG_ALIGN_CONTRACT_H
#define ZG_ALIGN_CONTRACT_H

#include "image/image.h"

typedef enum {
    ZG_BREACH_SCALE, /* below 1, or below the scale of the level before */
    ZG_BREACH_SHIFT, /* the first voxel is not centred within the level-0 voxels that it covers */
    ZG_BREACH_END    /* the level ends more than one of its voxels from level 0's end */
} zg_breach_kind;

/* All in level-0 voxels. */
typedef struct {
    zg_breach_kind kind;
    double value, low, high;
} zg_breach;

enum { ZG_MAX_BREACHES = 3 };

/* Lists how one level breaks the contract along one of the array's axes; returns how many ways. */
int zg_contract_breaches(const zg_image *image, int level, int axis,
                         zg_breach breaches[ZG_MAX_BREACHES]);

#endif

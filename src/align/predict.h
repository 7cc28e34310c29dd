/* What a coarse level would hold, had it been made from a finer patch in a given way. */
#ifndef ZG_ALIGN_PREDICT_H
#define ZG_ALIGN_PREDICT_H

#include "align/patch.h"

typedef enum {
    ZG_FILTER_NEAREST,   /* one voxel */
    ZG_FILTER_LINEAR,    /* interpolated at a point */
    ZG_FILTER_BOX,       /* the mean of a block */
    ZG_FILTER_PLANE_BOX, /* that mean within one plane */
    ZG_FILTER_GAUSSIAN,  /* blurred about as much as a block's mean */
    ZG_FILTER_SOFT,      /* a block's mean of blurred data */
    ZG_FILTER_VERY_SOFT,
    ZG_FILTER_SHARP, /* with negative lobes, as bicubic and Lanczos filters have */
    ZG_FILTER_COUNT
} zg_filter;

/* Coarse voxel u is centred on the fine level's position ratio * u + offset. */
typedef struct {
    zg_filter filter;
    double ratio[3], offset[3];
} zg_reduction;

/* Fills `out`, whose extent is in coarse voxels. The fine patch's edges repeat beyond it. */
zg_status zg_predict(const zg_patch *fine, const zg_reduction *reduction, zg_patch *out,
                     zg_error *err);

#endif

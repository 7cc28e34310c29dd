/* Where each coarse level really sits, measured from a bounded sample of the pixels. The result
 * depends on the data alone. */
#ifndef ZG_ALIGN_MEASURE_H
#define ZG_ALIGN_MEASURE_H

#include "image/image.h"

/* The least offset that counts as a fault, in level-0 voxels. */
#define ZG_OFFSET_TOLERANCE 0.15

typedef enum {
    ZG_LEVEL_UNTOLD,    /* too little texture on every axis */
    ZG_LEVEL_AGREES,    /* on the axes that could be measured */
    ZG_LEVEL_MISPLACED, /* its metadata is wrong */
    ZG_LEVEL_UNRELATED  /* it does not show what the finer levels do: empty, stale or far off */
} zg_level_verdict;

typedef enum {
    ZG_METHOD_UNKNOWN,
    ZG_METHOD_AVERAGED, /* block means, or another filter */
    ZG_METHOD_STRIDED,  /* single voxels, picked */
    ZG_METHOD_INTERPOLATED
} zg_level_method;

/* By (x, y, z), in level-0 voxels. */
typedef struct {
    zg_level_verdict verdict;
    zg_level_method method;
    int reference;   /* the finer level that it was compared with */
    double match;    /* the share of its variance which that level explains */
    bool told[3];    /* measured, or with nothing to measure */
    double error[3]; /* the standard error of `offset` */
    double
        offset[3]; /* to add to the stated translation; if the scale is wrong too, at the middle */
    bool rescaled; /* another scale than the stated one fits far better */
    zg_level placed; /* the level, moved to where it was measured */
} zg_level_measurement;

/* Fills in `levels` from 1 to the image's last. */
zg_status zg_measure_levels(const zg_image *image, const zg_io *io,
                            zg_level_measurement levels[ZG_MAX_LEVELS], zg_error *err);

#endif

/* An encoded picture as the pieces that were made in parallel. */
#ifndef ZG_OUTPUT_STRIPS_H
#define ZG_OUTPUT_STRIPS_H

#include <sys/uio.h>

#include "output/picture.h"

/* The list and each piece come from malloc, and are the caller's to free even after a failure. */
typedef struct {
    struct iovec *pieces;
    size_t count;
} zg_strips;

zg_status zg_png_strips(const zg_picture *picture, zg_pool *pool, zg_strips *strips, zg_error *err);
zg_status zg_jpeg_strips(const zg_picture *picture, int quality, zg_pool *pool, zg_strips *strips,
                         zg_error *err);

#endif

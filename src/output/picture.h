/* Pictures and values to PNG, JPEG and npy. The bytes never depend on the thread count. */
#ifndef ZG_OUTPUT_PICTURE_H
#define ZG_OUTPUT_PICTURE_H

#include <stdint.h>

#include "base/pool.h"

typedef enum { ZG_FORMAT_PNG, ZG_FORMAT_JPEG, ZG_FORMAT_NPY, ZG_FORMAT_MP4 } zg_format;

enum { ZG_JPEG_QUALITY = 90 };

/* By the name's ending, in any letter case. Any other ending is ZG_ERR_USAGE. */
zg_status zg_format_of(const char *path, zg_format *format, zg_error *err);

/* Three bytes a pixel, row by row, without padding. */
typedef struct {
    const uint8_t *rgb;
    int width, height;
} zg_picture;

typedef struct {
    uint8_t *data;
    size_t size;
} zg_encoded;

/* Both work in parallel strips. `pool` may be nullptr. `quality` is 1 to 100; from 90 up, colour
 * keeps its full resolution. The caller frees `out->data`. */
zg_status zg_png_encode(const zg_picture *picture, zg_pool *pool, zg_encoded *out, zg_error *err);
zg_status zg_jpeg_encode(const zg_picture *picture, int quality, zg_pool *pool, zg_encoded *out,
                         zg_error *err);

/* Encodes by the name's ending (PNG or JPEG) and writes the file, whole or not at all. */
zg_status zg_picture_write(const char *path, const zg_picture *picture, int quality, zg_pool *pool,
                           zg_error *err);

/* Writes float32 of shape (channels, height, width), whole or not at all. */
zg_status zg_npy_write(const char *path, const float *values, int channels, int height, int width,
                       zg_error *err);

#endif

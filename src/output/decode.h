/* Reading a picture back, to measure it. */
#ifndef ZG_OUTPUT_DECODE_H
#define ZG_OUTPUT_DECODE_H

#include <stdint.h>

#include "base/error.h"

enum { ZG_MAX_DECODED_PIXELS = 1 << 27 };

/* Reads a PNG or JPEG file as its stored levels, three bytes a pixel, with no colour management
 * and no alpha. If `rgb` is nullptr it only writes `size` (width, height); else the picture must be
 * of that size. */
zg_status zg_picture_read(const char *path, int size[2], uint8_t *rgb, zg_error *err);

#endif

/* The pixels of a plain PNG, several times as fast as through libpng and zlib. */
#ifndef ZG_OUTPUT_PNG_ROWS_H
#define ZG_OUTPUT_PNG_ROWS_H

#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

/* For a picture of 8-bit RGB (3 channels) or RGBA (4) that is not interlaced. `file` stands at the
 * start of its first IDAT chunk. */
zg_status zg_png_read_rows(FILE *file, int width, int height, int channels, uint8_t *rgb,
                           zg_error *err);

#endif

#include "output/png_rows.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/numbers.h"

enum { FILTER_NONE, FILTER_SUB, FILTER_UP, FILTER_AVERAGE, FILTER_PAETH };

/* The Paeth predictor without branches, arranged so that little of it waits for `left`. */
static inline int paeth(int left, int above, int corner) {
    int threshold = corner * 3 - above - left;
    int low = ZG_MIN(left, above), high = ZG_MAX(left, above);
    int nearer = high <= threshold ? low : corner;
    return threshold <= low ? high : nearer;
}

/* Only the colours: no channel depends on another, so alpha can be left as it is. */
static inline void unfilter(int filter, const uint8_t *in, const uint8_t *before, size_t width,
                            size_t channels, uint8_t *restrict out) {
    int left[3] = {}, corner[3] = {};
    for (size_t x = 0; x < width; x++, in += channels, before += 3, out += 3) {
#pragma GCC unroll 3
        for (int c = 0; c < 3; c++) {
            int above = before[c];
            int guess = filter == FILTER_NONE      ? 0
                        : filter == FILTER_SUB     ? left[c]
                        : filter == FILTER_UP      ? above
                        : filter == FILTER_AVERAGE ? (left[c] + above) >> 1
                                                   : paeth(left[c], above, corner[c]);
            left[c] = out[c] = (uint8_t)(in[c] + guess);
            corner[c] = above;
        }
    }
}

/* Each call has a constant filter, and so a loop of its own. */
static bool unfilter_row(const uint8_t *in, const uint8_t *before, size_t width, size_t channels,
                         uint8_t *out) {
    int filter = *in++;
    if (filter == FILTER_NONE)
        unfilter(FILTER_NONE, in, before, width, channels, out);
    else if (filter == FILTER_SUB)
        unfilter(FILTER_SUB, in, before, width, channels, out);
    else if (filter == FILTER_UP && channels == 3)
        unfilter(FILTER_UP, in, before, width, 3, out);
    else if (filter == FILTER_UP)
        unfilter(FILTER_UP, in, before, width, 4, out);
    else if (filter == FILTER_AVERAGE)
        unfilter(FILTER_AVERAGE, in, before, width, channels, out);
    else
        unfilter(FILTER_PAETH, in, before, width, channels, out);
    return filter <= FILTER_PAETH;
}

/* Joins the data of the IDAT chunks. The stream's own checksum covers it. */
static size_t gather(FILE *file, uint8_t *out, size_t capacity) {
    size_t used = 0;
    for (uint8_t head[8]; fread(head, sizeof head, 1, file) == 1 && !memcmp(head + 4, "IDAT", 4);) {
        size_t size =
            (size_t)head[0] << 24 | (size_t)head[1] << 16 | (size_t)head[2] << 8 | head[3];
        if (size + 4 > capacity - used || fread(out + used, size + 4, 1, file) != 1)
            break;
        used += size;
    }
    return used;
}

static bool unfilter_all(const uint8_t *filtered, size_t width, size_t height, size_t channels,
                         const uint8_t *before, uint8_t *rgb) {
    for (size_t y = 0; y < height; y++, before = rgb, rgb += width * 3)
        if (!unfilter_row(filtered + y * (width * channels + 1), before, width, channels, rgb))
            return false;
    return true;
}

zg_status zg_png_read_rows(FILE *file, int width, int height, int channels, uint8_t *rgb,
                           zg_error *err) {
    struct stat about = {};
    size_t row_size = (size_t)width * (size_t)channels, size = (row_size + 1) * (size_t)height;
    size_t capacity = fstat(fileno(file), &about) == 0 ? (size_t)about.st_size : 0;
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    uint8_t *packed = malloc(capacity + 1), *filtered = malloc(size);
    uint8_t *zeros = calloc(1, row_size);
    zg_status status = inflater && packed && filtered && zeros ? ZG_OK : zg_out_of_memory(err);
    if (status == ZG_OK &&
        (libdeflate_zlib_decompress(inflater, packed, gather(file, packed, capacity), filtered,
                                    size, nullptr) != LIBDEFLATE_SUCCESS ||
         !unfilter_all(filtered, (size_t)width, (size_t)height, (size_t)channels, zeros, rgb)))
        status = zg_fail(err, ZG_ERR_FORMAT, "a damaged PNG (its pixels are cut short or corrupt)");
    libdeflate_free_decompressor(inflater);
    free(packed);
    free(filtered);
    free(zeros);
    return status;
}

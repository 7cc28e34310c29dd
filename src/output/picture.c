#include "output/picture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/numbers.h"
#include "output/file.h"
#include "output/strips.h"

zg_status zg_format_of(const char *path, zg_format *format, zg_error *err) {
    static const struct {
        const char *ending;
        zg_format format;
    } known[] = {{".png", ZG_FORMAT_PNG},
                 {".jpg", ZG_FORMAT_JPEG},
                 {".jpeg", ZG_FORMAT_JPEG},
                 {".npy", ZG_FORMAT_NPY},
                 {".mp4", ZG_FORMAT_MP4}};
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < ZG_COUNT(known); i++)
        if (strcasecmp(ending, known[i].ending) == 0) {
            *format = known[i].format;
            return ZG_OK;
        }
    return zg_fail(err, ZG_ERR_USAGE, "%s must end in .png, .jpg or .npy, or for a movie .mp4",
                   path);
}

static void free_strips(zg_strips *strips) {
    for (size_t i = 0; i < strips->count; i++)
        free(strips->pieces[i].iov_base);
    free(strips->pieces);
}

/* Frees the strips, whatever `status` their encoder gave. */
static zg_status join(zg_status status, zg_strips *strips, zg_encoded *out, zg_error *err) {
    size_t size = 0;
    for (size_t i = 0; i < strips->count; i++)
        size += strips->pieces[i].iov_len;
    *out = (zg_encoded){};
    if (status == ZG_OK && !(out->data = malloc(size + 1)))
        status = zg_out_of_memory(err);
    for (size_t i = 0; status == ZG_OK && i < strips->count; i++) {
        memcpy(out->data + out->size, strips->pieces[i].iov_base, strips->pieces[i].iov_len);
        out->size += strips->pieces[i].iov_len;
    }
    free_strips(strips);
    return status;
}

zg_status zg_png_encode(const zg_picture *picture, zg_pool *pool, zg_encoded *out, zg_error *err) {
    zg_strips strips = {};
    return join(zg_png_strips(picture, pool, &strips, err), &strips, out, err);
}

zg_status zg_jpeg_encode(const zg_picture *picture, int quality, zg_pool *pool, zg_encoded *out,
                         zg_error *err) {
    zg_strips strips = {};
    return join(zg_jpeg_strips(picture, quality, pool, &strips, err), &strips, out, err);
}

zg_status zg_picture_write(const char *path, const zg_picture *picture, int quality, zg_pool *pool,
                           zg_error *err) {
    zg_format format = ZG_FORMAT_PNG;
    ZG_TRY(zg_format_of(path, &format, err));
    if (format != ZG_FORMAT_PNG && format != ZG_FORMAT_JPEG)
        return zg_fail(err, ZG_ERR_USAGE, "%s must end in .png or .jpg to hold a picture", path);
    zg_strips strips = {};
    zg_status status = format == ZG_FORMAT_PNG
                           ? zg_png_strips(picture, pool, &strips, err)
                           : zg_jpeg_strips(picture, quality, pool, &strips, err);
    if (status == ZG_OK)
        status = zg_file_write_pieces(path, strips.pieces, strips.count, err);
    free_strips(&strips);
    return status;
}

zg_status zg_npy_write(const char *path, const float *values, int channels, int height, int width,
                       zg_error *err) {
    enum { HEADER = 128, PREAMBLE = 10 };
    char header[HEADER] = {'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, HEADER - PREAMBLE, 0};
    int used = PREAMBLE + snprintf(header + PREAMBLE, HEADER - PREAMBLE,
                                   "{'descr': '%cf4', 'fortran_order': False, "
                                   "'shape': (%d, %d, %d), }",
                                   __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>', channels,
                                   height, width);
    memset(header + used, ' ', (size_t)(HEADER - used));
    header[HEADER - 1] = '\n';
    size_t size = (size_t)channels * (size_t)height * (size_t)width * sizeof *values;
    const struct iovec pieces[] = {{header, HEADER}, {(void *)values, size}};
    return zg_file_write_pieces(path, pieces, ZG_COUNT(pieces), err);
}

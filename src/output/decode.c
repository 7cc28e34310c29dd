#include "output/decode.h"

#include <errno.h>
#include <png.h>
#include <string.h>

#include "base/dynamic.h"
#include "output/jpeg_errors.h"
#include "output/png_rows.h"

#define FUNCTIONS(X)                                                                               \
    X(png_create_read_struct)                                                                      \
    X(png_create_info_struct)                                                                      \
    X(png_destroy_read_struct)                                                                     \
    X(png_get_error_ptr)                                                                           \
    X(png_init_io)                                                                                 \
    X(png_read_info)                                                                               \
    X(png_get_IHDR)                                                                                \
    X(png_set_expand)                                                                              \
    X(png_set_scale_16)                                                                            \
    X(png_set_gray_to_rgb)                                                                         \
    X(png_set_strip_alpha)                                                                         \
    X(png_set_interlace_handling)                                                                  \
    X(png_read_update_info)                                                                        \
    X(png_read_row)
ZG_DYNAMIC_LIBRARY(libpng, "libpng16.so.16", FUNCTIONS);

typedef struct {
    FILE *file;
    int *size;
    uint8_t *rgb;
    zg_error *err;
    jmp_buf escape;
    png_structp png;
    png_infop info;
} reader;

static zg_status take_size(const reader *self, uint32_t width, uint32_t height) {
    if ((uint64_t)width * height > ZG_MAX_DECODED_PIXELS)
        return zg_fail(self->err, ZG_ERR_LIMIT, "%ux%u is more than the limit of %d pixels", width,
                       height, ZG_MAX_DECODED_PIXELS);
    if (self->rgb && ((int)width != self->size[0] || (int)height != self->size[1]))
        return zg_fail(self->err, ZG_ERR_FORMAT, "it is %ux%u pixels, but the frames are %dx%d",
                       width, height, self->size[0], self->size[1]);
    self->size[0] = (int)width;
    self->size[1] = (int)height;
    return ZG_OK;
}

static uint8_t *row_at(const reader *self, size_t row) {
    return self->rgb + row * (size_t)self->size[0] * 3;
}

static void png_failed(png_structp png, const char *message) {
    reader *self = libpng.png_get_error_ptr(png);
    zg_error_set(self->err, ZG_ERR_FORMAT, "a damaged PNG (%s)", message);
    longjmp(self->escape, 1);
}

static void png_warned([[maybe_unused]] png_structp png, [[maybe_unused]] const char *message) {}

static zg_status decode_png(reader *self) {
    if (setjmp(self->escape))
        return ZG_ERR_FORMAT;
    png_structp png = self->png =
        libpng.png_create_read_struct(PNG_LIBPNG_VER_STRING, self, png_failed, png_warned);
    if (!png || !(self->info = libpng.png_create_info_struct(png)))
        return zg_out_of_memory(self->err);
    libpng.png_init_io(png, self->file);
    libpng.png_read_info(png, self->info);
    png_uint_32 width = 0, height = 0;
    int bits = 0, colors = 0, interlace = 0;
    libpng.png_get_IHDR(png, self->info, &width, &height, &bits, &colors, &interlace, nullptr,
                        nullptr);
    ZG_TRY(take_size(self, width, height));
    if (!self->rgb)
        return ZG_OK;
    /* libpng has read as far as the name of the first IDAT chunk. */
    if (bits == 8 && (colors & ~PNG_COLOR_MASK_ALPHA) == PNG_COLOR_TYPE_RGB && !interlace &&
        fseek(self->file, -8, SEEK_CUR) == 0)
        return zg_png_read_rows(self->file, (int)width, (int)height,
                                colors == PNG_COLOR_TYPE_RGB ? 3 : 4, self->rgb, self->err);
    libpng.png_set_expand(png);
    libpng.png_set_scale_16(png);
    libpng.png_set_gray_to_rgb(png);
    libpng.png_set_strip_alpha(png);
    int passes = libpng.png_set_interlace_handling(png);
    libpng.png_read_update_info(png, self->info);
    for (int pass = 0; pass < passes; pass++)
        for (size_t row = 0; row < (size_t)self->size[1]; row++)
            libpng.png_read_row(png, row_at(self, row), nullptr);
    return ZG_OK;
}

static zg_status read_png(reader *self) {
    ZG_TRY(zg_dynamic_load(&libpng_library, self->err));
    zg_status status = decode_png(self);
    libpng.png_destroy_read_struct(&self->png, &self->info, nullptr);
    return status;
}

static zg_status decode_jpeg(const reader *self, j_decompress_ptr codec, zg_jpeg_errors *errors) {
    if (setjmp(errors->escape))
        return zg_fail(self->err, ZG_ERR_FORMAT, "a damaged JPEG (%s)", errors->message);
    jpeg_create_decompress(codec);
    jpeg_stdio_src(codec, self->file);
    jpeg_read_header(codec, TRUE);
    ZG_TRY(take_size(self, codec->image_width, codec->image_height));
    if (!self->rgb)
        return ZG_OK;
    codec->out_color_space = JCS_RGB;
    jpeg_start_decompress(codec);
    while (codec->output_scanline < codec->output_height)
        jpeg_read_scanlines(codec, &(JSAMPROW){row_at(self, codec->output_scanline)}, 1);
    return ZG_OK;
}

static zg_status read_jpeg(const reader *self) {
    zg_jpeg_errors errors;
    struct jpeg_decompress_struct codec = {.err = zg_jpeg_catch(&errors)};
    zg_status status = decode_jpeg(self, &codec, &errors);
    jpeg_destroy_decompress(&codec);
    return status;
}

zg_status zg_picture_read(const char *path, int size[2], uint8_t *rgb, zg_error *err) {
    int own_size[2] = {size[0], size[1]};
    reader self = {fopen(path, "rbe"), rgb ? own_size : size, rgb, .err = err};
    if (!self.file)
        return zg_fail(err, errno == ENOENT ? ZG_ERR_NOT_FOUND : ZG_ERR_IO, "cannot read %s: %s",
                       path, strerror(errno));
    int first = fgetc(self.file);
    if (first != EOF)
        ungetc(first, self.file);
    zg_status status = first == 0x89   ? read_png(&self)
                       : first == 0xff ? read_jpeg(&self)
                                       : zg_fail(err, ZG_ERR_FORMAT, "it is neither PNG nor JPEG");
    fclose(self.file);
    if (status != ZG_OK)
        zg_error_prefix(err, "%s", path);
    return status;
}

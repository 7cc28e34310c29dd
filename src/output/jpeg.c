/* Each strip is encoded as a JPEG of its own, with the standard tables. Their scans, joined by
 * restart markers under the first one's header, are one baseline JPEG. */
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "output/jpeg_errors.h"
#include "output/strips.h"

#include <jerror.h>

enum {
    STRIP_ROWS = 64,
    FULL_COLOR_QUALITY = 90, /* below it, colour has half the resolution */
    MARKER_FRAME = 0xc0,
    MARKER_SCAN = 0xda
};

typedef struct {
    const zg_picture *picture;
    int quality;
    zg_strips *strips;
} jpeg_job;

typedef struct {
    struct jpeg_destination_mgr manager;
    struct iovec *piece; /* its length is the capacity until the strip is finished */
} destination;

static void escape(j_common_ptr codec) {
    zg_jpeg_errors *errors = (zg_jpeg_errors *)codec->err;
    codec->err->format_message(codec, errors->message);
    longjmp(errors->escape, 1);
}

static void escape_on_warning(j_common_ptr codec, int level) {
    if (level < 0)
        escape(codec);
}

struct jpeg_error_mgr *zg_jpeg_catch(zg_jpeg_errors *errors) {
    jpeg_std_error(&errors->manager);
    errors->manager.error_exit = escape;
    errors->manager.emit_message = escape_on_warning;
    return &errors->manager;
}

static boolean grow(j_compress_ptr codec) {
    struct iovec *piece = ((destination *)codec->dest)->piece;
    size_t used = piece->iov_len, capacity = ZG_MAX(2 * used, (size_t)64 << 10);
    uint8_t *larger = realloc(piece->iov_base, capacity);
    if (!larger) {
        ERREXIT1(codec, JERR_OUT_OF_MEMORY, 0);
        return FALSE;
    }
    *piece = (struct iovec){larger, capacity};
    codec->dest->next_output_byte = larger + used;
    codec->dest->free_in_buffer = capacity - used;
    return TRUE;
}

static void start_output(j_compress_ptr codec) {
    grow(codec);
}

static void end_output(j_compress_ptr codec) {
    ((destination *)codec->dest)->piece->iov_len -= codec->dest->free_in_buffer;
}

static void compress(j_compress_ptr codec, const jpeg_job *job, int first_row) {
    const zg_picture *picture = job->picture;
    codec->image_width = (JDIMENSION)picture->width;
    codec->image_height = (JDIMENSION)ZG_MIN(STRIP_ROWS, picture->height - first_row);
    codec->input_components = 3;
    codec->in_color_space = JCS_RGB;
    jpeg_set_defaults(codec);
    jpeg_set_quality(codec, job->quality, TRUE);
    int sampling = job->quality >= FULL_COLOR_QUALITY ? 1 : 2, unit = DCTSIZE * sampling;
    codec->comp_info[0].h_samp_factor = codec->comp_info[0].v_samp_factor = sampling;
    codec->restart_interval = (unsigned)(zg_ceil_div(picture->width, unit) * (STRIP_ROWS / unit));
    JSAMPROW rows[STRIP_ROWS];
    for (size_t row = 0; row < codec->image_height; row++)
        rows[row] = (JSAMPROW)picture->rgb + ((size_t)first_row + row) * codec->image_width * 3;
    jpeg_start_compress(codec, TRUE);
    jpeg_write_scanlines(codec, rows, codec->image_height);
    jpeg_finish_compress(codec);
}

static uint8_t *next_segment(uint8_t *segment) {
    return segment + 2 + (segment[2] << 8 | segment[3]);
}

static uint8_t *find_segment(uint8_t *file, int marker) {
    uint8_t *segment = file + 2;
    while (segment[1] != marker)
        segment = next_segment(segment);
    return segment;
}

static void fit_into_file(const jpeg_job *job, size_t strip) {
    struct iovec *piece = &job->strips->pieces[strip];
    uint8_t *file = piece->iov_base;
    if (strip + 1 < job->strips->count)
        file[piece->iov_len - 1] = (uint8_t)(JPEG_RST0 + strip % 8);
    if (strip == 0) {
        uint8_t *height = find_segment(file, MARKER_FRAME) + 5;
        height[0] = (uint8_t)(job->picture->height >> 8);
        height[1] = (uint8_t)job->picture->height;
    } else {
        uint8_t *scan = next_segment(find_segment(file, MARKER_SCAN));
        piece->iov_len -= (size_t)(scan - file);
        memmove(file, scan, piece->iov_len);
    }
}

static zg_status encode_strip(void *context, size_t strip, [[maybe_unused]] int worker,
                              zg_error *err) {
    const jpeg_job *job = context;
    zg_jpeg_errors errors;
    struct jpeg_compress_struct codec = {.err = zg_jpeg_catch(&errors)};
    destination output = {{nullptr, 0, start_output, grow, end_output},
                          &job->strips->pieces[strip]};
    if (setjmp(errors.escape)) {
        jpeg_destroy_compress(&codec);
        return zg_fail(err, ZG_ERR_MEMORY, "cannot encode a JPEG: %s", errors.message);
    }
    jpeg_create_compress(&codec);
    codec.dest = &output.manager;
    compress(&codec, job, (int)strip * STRIP_ROWS);
    jpeg_destroy_compress(&codec);
    fit_into_file(job, strip);
    return ZG_OK;
}

zg_status zg_jpeg_strips(const zg_picture *picture, int quality, zg_pool *pool, zg_strips *strips,
                         zg_error *err) {
    if (ZG_MAX(picture->width, picture->height) > JPEG_MAX_DIMENSION)
        return zg_fail(err, ZG_ERR_LIMIT, "a JPEG has at most %ld pixels a side; use PNG",
                       JPEG_MAX_DIMENSION);
    size_t count = (size_t)zg_ceil_div(picture->height, STRIP_ROWS);
    if (!(strips->pieces = calloc(count, sizeof *strips->pieces)))
        return zg_out_of_memory(err);
    strips->count = count;
    return zg_pool_run(pool, count, encode_strip, &(jpeg_job){picture, quality, strips}, err);
}

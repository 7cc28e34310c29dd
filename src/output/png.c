/* Each strip of rows is deflated by itself, ends on a byte boundary and is one IDAT chunk. */
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "output/strips.h"

enum {
    STRIP_BYTES = 192 << 10, /* with its output, this stays in a core's own cache */
    CHUNK_HEAD = 8,
    CHUNK_TAIL = 4,
    FILTER_SUB = 1,
    FILTER_UP = 2,
    ADLER_MODULUS = 65521
};

typedef struct {
    struct isal_zstream stream;
    uint8_t matches[ISAL_DEF_LVL1_LARGE];
    uint8_t filtered[];
} workspace;

typedef struct {
    const zg_picture *picture;
    size_t row_bytes; /* with the filter's byte */
    int strip_rows;
    size_t strip_count;
    struct iovec *chunks;
    uint32_t *adlers;
    workspace **workspaces;
} png_job;

static void put32(uint8_t *at, uint32_t value) {
    for (int i = 0; i < 4; i++)
        at[i] = (uint8_t)(value >> (24 - 8 * i));
}

/* Frames the `size` bytes that lie CHUNK_HEAD into `chunk`, and returns the whole length. */
static size_t seal_chunk(uint8_t *chunk, const char type[4], size_t size) {
    put32(chunk, (uint32_t)size);
    memcpy(chunk + 4, type, 4);
    put32(chunk + CHUNK_HEAD + size, crc32_gzip_refl(0, chunk + 4, size + 4));
    return CHUNK_HEAD + size + CHUNK_TAIL;
}

static void subtract(uint8_t *restrict out, const uint8_t *row, const uint8_t *other, size_t size) {
    for (size_t i = 0; i < size; i++)
        out[i] = (uint8_t)(row[i] - other[i]);
}

static void filter_row(const png_job *job, int row, uint8_t *out) {
    size_t size = job->row_bytes - 1;
    const uint8_t *pixels = job->picture->rgb + (size_t)row * size;
    out[0] = row > 0 ? FILTER_UP : FILTER_SUB;
    if (row > 0) {
        subtract(out + 1, pixels, pixels - size, size);
    } else {
        memcpy(out + 1, pixels, 3);
        subtract(out + 4, pixels + 3, pixels, size - 3);
    }
}

static size_t strip_size(const png_job *job, size_t strip) {
    int rows_left = job->picture->height - (int)strip * job->strip_rows;
    return (size_t)ZG_MIN(job->strip_rows, rows_left) * job->row_bytes;
}

/* Starting from nothing, ISA-L hashes the address of its own state, and now and then picks another
 * match for it. So the first pixel goes in a stored block, and is the history that it starts from.
 * Returns the length, or 0 on failure. */
static size_t deflate_strip(workspace *space, size_t size, bool last, uint8_t *out, size_t room) {
    enum { LEAD = 4 };
    static const uint8_t stored_block[] = {0, LEAD, 0, 0xff - LEAD, 0xff};
    struct isal_zstream *stream = &space->stream;
    isal_deflate_init(stream);
    stream->level = 1;
    stream->level_buf = space->matches;
    stream->level_buf_size = sizeof space->matches;
    stream->end_of_stream = last;
    stream->flush = last ? NO_FLUSH : SYNC_FLUSH;
    stream->next_in = space->filtered + LEAD;
    stream->avail_in = (uint32_t)(size - LEAD);
    stream->next_out =
        mempcpy(mempcpy(out, stored_block, sizeof stored_block), space->filtered, LEAD);
    stream->avail_out = (uint32_t)(room - sizeof stored_block - LEAD);
    bool done = isal_deflate_set_dict(stream, space->filtered, LEAD) == COMP_OK &&
                isal_deflate(stream) == COMP_OK && stream->avail_in == 0 && stream->avail_out > 0;
    return done ? (size_t)(stream->next_out - out) : 0;
}

static zg_status encode_strip(void *context, size_t strip, int worker, zg_error *err) {
    png_job *job = context;
    if (!job->workspaces[worker])
        job->workspaces[worker] = malloc(sizeof(workspace) + strip_size(job, 0));
    workspace *space = job->workspaces[worker];
    size_t size = strip_size(job, strip), room = size + size / 8 + 1024;
    uint8_t *chunk = job->chunks[strip].iov_base = malloc(CHUNK_HEAD + room + CHUNK_TAIL);
    if (!space || !chunk)
        return zg_out_of_memory(err);
    for (size_t row = 0; row < size / job->row_bytes; row++)
        filter_row(job, (int)strip * job->strip_rows + (int)row,
                   space->filtered + row * job->row_bytes);
    job->adlers[strip] = isal_adler32(1, space->filtered, size);

    size_t packed =
        deflate_strip(space, size, strip + 1 == job->strip_count, chunk + CHUNK_HEAD, room);
    if (packed == 0)
        return zg_fail(err, ZG_ERR_IO, "cannot compress a PNG");
    job->chunks[strip].iov_len = seal_chunk(chunk, "IDAT", packed);
    return ZG_OK;
}

/* The Adler-32 of all strips in a row, from that of each. */
static uint32_t joined_adler(const png_job *job) {
    uint64_t sum = 1, sum_of_sums = 0;
    for (size_t strip = 0; strip < job->strip_count; strip++) {
        uint64_t before = sum + ADLER_MODULUS - 1;
        sum_of_sums += (job->adlers[strip] >> 16) + strip_size(job, strip) * before;
        sum_of_sums %= ADLER_MODULUS;
        sum = (before + (job->adlers[strip] & 0xffff)) % ADLER_MODULUS;
    }
    return (uint32_t)(sum_of_sums << 16 | sum);
}

static size_t write_opening(const zg_picture *picture, uint8_t *out) {
    static const uint8_t signature[] = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n'};
    static const uint8_t rgb_of_8_bits[] = {8, 2, 0, 0, 0}, zlib_header[] = {0x78, 0x01};
    memcpy(out, signature, sizeof signature);
    uint8_t *at = out + sizeof signature;
    put32(at + CHUNK_HEAD, (uint32_t)picture->width);
    put32(at + CHUNK_HEAD + 4, (uint32_t)picture->height);
    memcpy(at + CHUNK_HEAD + 8, rgb_of_8_bits, sizeof rgb_of_8_bits);
    at += seal_chunk(at, "IHDR", 8 + sizeof rgb_of_8_bits);
    memcpy(at + CHUNK_HEAD, zlib_header, sizeof zlib_header);
    return (size_t)(at - out) + seal_chunk(at, "IDAT", sizeof zlib_header);
}

static size_t write_closing(uint32_t adler, uint8_t *out) {
    put32(out + CHUNK_HEAD, adler);
    size_t size = seal_chunk(out, "IDAT", 4);
    return size + seal_chunk(out + size, "IEND", 0);
}

zg_status zg_png_strips(const zg_picture *picture, zg_pool *pool, zg_strips *strips,
                        zg_error *err) {
    png_job job = {.picture = picture, .row_bytes = (size_t)picture->width * 3 + 1};
    job.strip_rows = (int)zg_ceil_div(STRIP_BYTES, (int64_t)job.row_bytes);
    job.strip_count = (size_t)zg_ceil_div(picture->height, job.strip_rows);
    if (!(strips->pieces = calloc(job.strip_count + 2, sizeof *strips->pieces)))
        return zg_out_of_memory(err);
    strips->count = job.strip_count + 2;
    struct iovec *opening = strips->pieces, *closing = opening + strips->count - 1;
    job.chunks = opening + 1;
    job.adlers = calloc(job.strip_count, sizeof *job.adlers);
    job.workspaces = calloc((size_t)zg_pool_size(pool), sizeof(workspace *));
    opening->iov_base = malloc(64);
    closing->iov_base = malloc(64);
    zg_status status = job.adlers && job.workspaces && opening->iov_base && closing->iov_base
                           ? zg_pool_run(pool, job.strip_count, encode_strip, &job, err)
                           : zg_out_of_memory(err);
    if (status == ZG_OK) {
        opening->iov_len = write_opening(picture, opening->iov_base);
        closing->iov_len = write_closing(joined_adler(&job), closing->iov_base);
    }
    for (int worker = 0; job.workspaces && worker < zg_pool_size(pool); worker++)
        free(job.workspaces[worker]);
    free(job.workspaces);
    free(job.adlers);
    return status;
}

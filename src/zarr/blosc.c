/* Blosc 1 frames.
 *
 * c-blosc makes a zstd context for every block and new buffers for every frame. The usual frames,
 * zstd or lz4 with or without a byte shuffle, are therefore taken apart here, and c-blosc (which
 * brings the C++ runtime with it) is loaded only for the rest. */
#include <blosc.h>
#include <string.h>

#include "base/dynamic.h"
#include "base/numbers.h"
#include "store/bytes.h"
#include "zarr/decode.h"
#include "zarr/filters.h"

#define FUNCTIONS(X) X(blosc_cbuffer_validate) X(blosc_decompress_ctx)
ZG_DYNAMIC_LIBRARY(blosc, "libblosc.so.1", FUNCTIONS);

enum { HEADER_SIZE = 16, NOT_SPLIT = 0x10, MOST_STREAMS = 16, SMALLEST_STREAM = 128 };

typedef struct {
    zg_slice bytes;
    int flags, format;
    size_t width, size, block_size;
} frame;

static zg_status damaged(zg_error *err) {
    return zg_fail(err, ZG_ERR_FORMAT, "the data is damaged");
}

/* Decodes the stream at `*at` to `out`, unless it is stored as it is. `*plain` is where it lies. */
static zg_status read_stream(zg_decoder *decoder, const frame *in, size_t *at, uint8_t *out,
                             size_t size, const uint8_t **plain, zg_error *err) {
    if (*at > in->bytes.size - 4)
        return damaged(err);
    zg_slice stream = {in->bytes.data + *at + 4, zg_load32(in->bytes.data + *at)};
    if (stream.size > in->bytes.size - 4 - *at)
        return damaged(err);
    *at += 4 + stream.size;
    *plain = stream.size == size ? stream.data : out;
    size_t made = size;
    if (stream.size != size)
        ZG_TRY(in->format == BLOSC_ZSTD_FORMAT ? zg_undo_zstd(decoder, stream, out, &made, err)
                                               : zg_undo_lz4_block(stream, out, &made, err));
    return made == size ? ZG_OK : damaged(err);
}

/* A full block may be split into one stream for each byte of an element. */
static zg_status read_block(zg_decoder *decoder, const frame *in, size_t at, uint8_t *out,
                            size_t size, zg_error *err) {
    bool shuffled = in->flags & BLOSC_DOSHUFFLE && in->width > 1;
    bool split = !(in->flags & NOT_SPLIT) && size == in->block_size && in->width <= MOST_STREAMS &&
                 size / in->width >= SMALLEST_STREAM;
    size_t streams = split ? in->width : 1, each = size / streams;
    if (each * streams != size)
        return damaged(err);
    uint8_t *target = shuffled ? decoder->block.data : out;
    bool in_halves = shuffled && streams == 2;
    const uint8_t *plain[MOST_STREAMS] = {};
    for (size_t i = 0; i < streams; i++) {
        ZG_TRY(read_stream(decoder, in, &at, target + i * each, each, &plain[i], err));
        if (!in_halves && plain[i] != target + i * each)
            memcpy(target + i * each, plain[i], each);
    }
    if (in_halves)
        zg_interleave(plain[0], plain[1], out, each);
    else if (shuffled)
        zg_unshuffle(target, out, size, in->width);
    return ZG_OK;
}

static zg_status read_blocks(zg_decoder *decoder, const frame *in, uint8_t *out, zg_error *err) {
    if (!in->block_size || !in->width)
        return damaged(err);
    size_t blocks = (in->size + in->block_size - 1) / in->block_size;
    if (blocks > (in->bytes.size - HEADER_SIZE) / 4)
        return damaged(err);
    ZG_TRY(zg_buffer_reserve(&decoder->block, ZG_MIN(in->block_size, in->size), err));
    for (size_t i = 0; i < blocks; i++) {
        size_t done = i * in->block_size;
        ZG_TRY(read_block(decoder, in, zg_load32(in->bytes.data + HEADER_SIZE + 4 * i), out + done,
                          ZG_MIN(in->block_size, in->size - done), err));
    }
    return ZG_OK;
}

static zg_status read_with_library(const frame *in, uint8_t *out, zg_error *err) {
    ZG_TRY(zg_dynamic_load(&blosc_library, err));
    size_t size;
    if (blosc.blosc_cbuffer_validate(in->bytes.data, in->bytes.size, &size) != 0 ||
        blosc.blosc_decompress_ctx(in->bytes.data, out, in->size, 1) != (int)in->size)
        return damaged(err);
    return ZG_OK;
}

zg_status zg_undo_blosc(zg_decoder *decoder, zg_slice in, uint8_t *out, size_t *size,
                        zg_error *err) {
    if (in.size < HEADER_SIZE)
        return zg_fail(err, ZG_ERR_FORMAT, "cut short: it has only %zu bytes", in.size);
    if (in.data[0] != BLOSC_VERSION_FORMAT)
        return zg_fail(err, ZG_ERR_FORMAT, "the data is damaged, or is not Blosc 1");
    frame header = {.bytes = {in.data, zg_load32(in.data + 12)},
                    .flags = in.data[2],
                    .format = in.data[2] >> 5,
                    .width = in.data[3],
                    .size = zg_load32(in.data + 4),
                    .block_size = zg_load32(in.data + 8)};
    if (header.bytes.size > in.size)
        return zg_fail(err, ZG_ERR_FORMAT, "cut short: it has %zu of its %zu bytes", in.size,
                       header.bytes.size);
    if (header.size > *size)
        return zg_fail(err, ZG_ERR_FORMAT, "it holds %zu bytes, but its chunk has room for %zu",
                       header.size, *size);
    *size = header.size;
    if (header.bytes.size < HEADER_SIZE + (header.flags & BLOSC_MEMCPYED ? header.size : 0))
        return damaged(err);
    if (header.flags & BLOSC_MEMCPYED) {
        memcpy(out, in.data + HEADER_SIZE, header.size);
        return ZG_OK;
    }
    bool usual = (header.format == BLOSC_ZSTD_FORMAT || header.format == BLOSC_LZ4_FORMAT) &&
                 !(header.flags & BLOSC_DOBITSHUFFLE);
    return usual ? read_blocks(decoder, &header, out, err) : read_with_library(&header, out, err);
}

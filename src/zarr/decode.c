#include "zarr/decode.h"

#include <inttypes.h>
#include <isa-l/crc.h>
#include <libdeflate.h>
#include <limits.h>
#include <lz4.h>
#include <string.h>
#include <zstd.h>

#include "base/numbers.h"
#include "store/bytes.h"
#include "zarr/filters.h"
#include "zarr/region.h"

void zg_decoder_clear(zg_decoder *decoder) {
    if (decoder->inner)
        zg_decoder_clear(decoder->inner);
    free(decoder->inner);
    zg_buffer_free(&decoder->buffers[0]);
    zg_buffer_free(&decoder->buffers[1]);
    zg_buffer_free(&decoder->block);
    ZSTD_freeDCtx(decoder->zstd);
    libdeflate_free_decompressor(decoder->inflater);
    *decoder = (zg_decoder){};
}

static zg_status damaged(zg_error *err) {
    return zg_fail(err, ZG_ERR_FORMAT, "the data is damaged, cut short or larger than its chunk");
}

zg_status zg_undo_zstd(zg_decoder *decoder, zg_slice in, uint8_t *out, size_t *size,
                       zg_error *err) {
    if (!decoder->zstd && !(decoder->zstd = ZSTD_createDCtx()))
        return zg_out_of_memory(err);
    *size = ZSTD_decompressDCtx(decoder->zstd, out, *size, in.data, in.size);
    if (ZSTD_isError(*size))
        return zg_fail(err, ZG_ERR_FORMAT, "the data is damaged (%s)", ZSTD_getErrorName(*size));
    return ZG_OK;
}

zg_status zg_undo_lz4_block(zg_slice in, uint8_t *out, size_t *size, zg_error *err) {
    int made = LZ4_decompress_safe((const char *)in.data, (char *)out,
                                   (int)ZG_MIN(in.size, INT_MAX), (int)ZG_MIN(*size, INT_MAX));
    *size = (size_t)made;
    return made < 0 ? damaged(err) : ZG_OK;
}

/* numcodecs puts the decoded size before the block. */
static zg_status undo_lz4(zg_slice in, uint8_t *out, size_t *size, zg_error *err) {
    if (in.size < 4)
        return damaged(err);
    ZG_TRY(zg_undo_lz4_block((zg_slice){in.data + 4, in.size - 4}, out, size, err));
    return *size == zg_load32(in.data) ? ZG_OK : damaged(err);
}

/* Writers mix up gzip and zlib, but the first byte tells them apart. gzip may have several members.
 */
static zg_status undo_deflate(zg_decoder *decoder, zg_slice in, uint8_t *out, size_t *size,
                              zg_error *err) {
    enum { GZIP_MAGIC = 0x1f };
    if (!decoder->inflater && !(decoder->inflater = libdeflate_alloc_decompressor()))
        return zg_out_of_memory(err);
    size_t done = 0;
    do {
        size_t taken, made;
        if ((in.size && *in.data == GZIP_MAGIC ? libdeflate_gzip_decompress_ex
                                               : libdeflate_zlib_decompress_ex)(
                decoder->inflater, in.data, in.size, out + done, *size - done, &taken, &made) !=
            LIBDEFLATE_SUCCESS)
            return damaged(err);
        in = (zg_slice){in.data + taken, in.size - taken};
        done += made;
    } while (in.size && *in.data == GZIP_MAGIC);
    *size = done;
    return ZG_OK;
}

static zg_status check_crc32c(zg_slice *bytes, zg_error *err) {
    enum { PIECE = 1 << 30 };
    if (bytes->size < sizeof(uint32_t))
        return damaged(err);
    bytes->size -= sizeof(uint32_t);
    uint32_t crc = UINT32_MAX;
    for (size_t at = 0; at < bytes->size; at += PIECE)
        crc = crc32_iscsi((uint8_t *)bytes->data + at, (int)ZG_MIN(bytes->size - at, PIECE), crc);
    if (~crc != zg_load32(bytes->data + bytes->size))
        return zg_fail(err, ZG_ERR_FORMAT, "the checksum does not match: the data is damaged");
    return ZG_OK;
}

static zg_status undo_filter(const zg_step *step, zg_slice in, uint8_t *out, size_t *size,
                             zg_error *err) {
    size_t count = in.size / zg_dtype_size(step->kind == ZG_STEP_CAST ? step->stored : step->dtype);
    size_t made = count * zg_dtype_size(step->dtype);
    if (made > *size)
        return damaged(err);
    *size = made;
    if (step->kind == ZG_STEP_SWAP)
        zg_swap_bytes(in.data, out, made, step->width);
    else if (step->kind == ZG_STEP_SHUFFLE)
        zg_unshuffle(in.data, out, made, step->width);
    else if (step->kind == ZG_STEP_DELTA)
        zg_undo_delta(in.data, out, count, step->dtype);
    else
        zg_undo_cast(in.data, out, count, step);
    return ZG_OK;
}

/* The buffer that `bytes` is not in, with room for `size`. */
static zg_status other_buffer(zg_decoder *decoder, zg_slice bytes, size_t size, uint8_t **out,
                              zg_error *err) {
    zg_buffer *buffer = &decoder->buffers[bytes.data == decoder->buffers[0].data];
    ZG_TRY(zg_buffer_reserve(buffer, size, err));
    *out = buffer->data;
    return ZG_OK;
}

static zg_status undo_step(zg_decoder *decoder, const zg_step *step, zg_slice *bytes,
                           zg_error *err) {
    if (step->kind == ZG_STEP_CRC32C)
        return check_crc32c(bytes, err);
    zg_slice in = *bytes;
    uint8_t *out;
    ZG_TRY(other_buffer(decoder, in, step->most_decoded, &out, err));
    *bytes = (zg_slice){out, step->most_decoded};
    switch (step->kind) {
    case ZG_STEP_BLOSC:
        return zg_undo_blosc(decoder, in, out, &bytes->size, err);
    case ZG_STEP_ZSTD:
        return zg_undo_zstd(decoder, in, out, &bytes->size, err);
    case ZG_STEP_GZIP:
    case ZG_STEP_ZLIB:
        return undo_deflate(decoder, in, out, &bytes->size, err);
    case ZG_STEP_LZ4:
        return undo_lz4(in, out, &bytes->size, err);
    default:
        return undo_filter(step, in, out, &bytes->size, err);
    }
}

zg_status zg_index_decode(zg_decoder *decoder, const zg_sharding *sharding, zg_slice bytes,
                          const uint64_t **index, zg_error *err) {
    size_t size = sharding->index.most_encoded;
    if (bytes.size < size)
        return zg_fail(err, ZG_ERR_FORMAT, "cut short: the shard's index alone needs %zu bytes",
                       size);
    zg_slice encoded = {bytes.data + (sharding->index_at_start ? 0 : bytes.size - size), size};
    const void *elements = nullptr;
    zg_status status = zg_decode(decoder, &sharding->index, encoded, nullptr, &elements, err);
    if (status != ZG_OK)
        zg_error_prefix(err, "the shard's index");
    *index = elements;
    return status;
}

zg_status zg_index_find(const zg_sharding *sharding, const uint64_t *index, const int64_t *cell,
                        uint64_t shard_size, zg_extent *extent, zg_error *err) {
    int rank = sharding->inner.rank;
    for (int axis = 0; axis < rank; axis++)
        index += cell[axis] * sharding->index.stride[axis];
    uint64_t offset = index[0], size = index[sharding->index.stride[rank]];
    *extent = (zg_extent){offset, size, offset == UINT64_MAX && size == UINT64_MAX};
    bool fits = size && offset <= shard_size && size <= shard_size - offset &&
                (zg_codecs_are_ranged(&sharding->inner) || size <= sharding->inner.most_encoded);
    if (!extent->absent && !fits)
        return zg_fail(err, ZG_ERR_FORMAT,
                       "the shard's index is broken: it has a chunk of %" PRIu64
                       " bytes at byte %" PRIu64,
                       size, offset);
    return ZG_OK;
}

static zg_status decode_shard(zg_decoder *decoder, const zg_codecs *codecs, zg_slice shard,
                              const void *fill, uint8_t *out, zg_error *err) {
    const zg_sharding *sharding = codecs->sharding;
    const zg_codecs *inner = &sharding->inner;
    if (!decoder->inner && !(decoder->inner = calloc(1, sizeof *decoder->inner)))
        return zg_out_of_memory(err);
    const uint64_t *index;
    ZG_TRY(zg_index_decode(decoder->inner, sharding, shard, &index, err));
    ZG_TRY(zg_buffer_reserve(&decoder->block, sharding->index.decoded_size, err));
    index = memcpy(decoder->block.data, index, sharding->index.decoded_size);
    int64_t cell[ZG_MAX_RANK] = {};
    do {
        zg_extent extent;
        zg_chunk chunk = {.data = fill};
        ZG_TRY(zg_index_find(sharding, index, cell, shard.size, &extent, err));
        if (!extent.absent) {
            zg_slice encoded = {shard.data + extent.offset, extent.size};
            ZG_TRY(zg_decode(decoder->inner, inner, encoded, fill, &chunk.data, err));
            memcpy(chunk.stride, inner->stride, sizeof chunk.stride);
        }
        zg_region whole = {out, codecs->rank, codecs->element_size, codecs->shape, codecs->stride};
        zg_region_place(&whole, cell, inner->shape, &chunk);
    } while (zg_cell_next(cell, sharding->index.shape, codecs->rank));
    return ZG_OK;
}

zg_status zg_decode(zg_decoder *decoder, const zg_codecs *codecs, zg_slice encoded,
                    const void *fill, const void **elements, zg_error *err) {
    if (!encoded.size)
        return zg_fail(err, ZG_ERR_FORMAT, "the chunk is empty: it has 0 bytes");
    for (int i = codecs->step_count - 1; i >= 0; i--) {
        zg_status status = undo_step(decoder, &codecs->steps[i], &encoded, err);
        if (status != ZG_OK) {
            zg_error_prefix(err, "%s", codecs->steps[i].name);
            return status;
        }
    }
    if (!codecs->sharding && encoded.size != codecs->decoded_size)
        return zg_fail(err, ZG_ERR_FORMAT, "the chunk holds %zu bytes, but its shape needs %zu",
                       encoded.size, codecs->decoded_size);
    *elements = encoded.data;
    if (!codecs->sharding && (uintptr_t)encoded.data % codecs->element_size == 0)
        return ZG_OK;
    uint8_t *out;
    ZG_TRY(other_buffer(decoder, encoded, codecs->decoded_size, &out, err));
    *elements = out;
    if (codecs->sharding)
        return decode_shard(decoder, codecs, encoded, fill, out, err);
    memcpy(out, encoded.data, encoded.size);
    return ZG_OK;
}

/* Encoded bytes to a chunk's elements. */
#ifndef ZG_ZARR_DECODE_H
#define ZG_ZARR_DECODE_H

#include "store/buffer.h"
#include "zarr/codecs.h"

typedef struct {
    const uint8_t *data;
    size_t size;
} zg_slice;

/* One thread's buffers and library contexts, reused from chunk to chunk. Start from {0}. */
typedef struct zg_decoder {
    zg_buffer buffers[2], block;
    struct ZSTD_DCtx_s *zstd;
    struct libdeflate_decompressor *inflater;
    struct zg_decoder *inner; /* for the chunks of a shard that is decoded whole */
} zg_decoder;

void zg_decoder_clear(zg_decoder *decoder);

/* `*elements` is aligned, has codecs->stride, and lasts as long as `encoded` and until the
 * decoder's next use. `fill` is one element, for the gaps of a shard. */
zg_status zg_decode(zg_decoder *decoder, const zg_codecs *codecs, zg_slice encoded,
                    const void *fill, const void **elements, zg_error *err);

/* Where an inner chunk lies in its shard. */
typedef struct {
    uint64_t offset, size;
    bool absent;
} zg_extent;

/* Looks up the inner chunk at `cell` in a decoded index, and checks it against the shard's size. */
zg_status zg_index_find(const zg_sharding *sharding, const uint64_t *index, const int64_t *cell,
                        uint64_t shard_size, zg_extent *extent, zg_error *err);

/* Decodes the index from a shard's first or last bytes. */
zg_status zg_index_decode(zg_decoder *decoder, const zg_sharding *sharding, zg_slice bytes,
                          const uint64_t **index, zg_error *err);

/* The compressors. Each writes at most `*size` bytes, and sets `*size` to what it wrote. */
zg_status zg_undo_zstd(zg_decoder *decoder, zg_slice in, uint8_t *out, size_t *size, zg_error *err);
zg_status zg_undo_lz4_block(zg_slice in, uint8_t *out, size_t *size, zg_error *err);
zg_status zg_undo_blosc(zg_decoder *decoder, zg_slice in, uint8_t *out, size_t *size,
                        zg_error *err);

#endif

/* What every read is given, and what it hands back. */
#ifndef ZG_BASE_IO_H
#define ZG_BASE_IO_H

#include <stdatomic.h>
#include <stdint.h>

#include <ziggurat/source.h>

#include "base/pool.h"

typedef struct {
    _Atomic int64_t chunks_read, chunks_absent, bytes_read, brick_hits, brick_misses;
    _Atomic int64_t present_hits, absent_hits; /* of the chunk cache */
    _Atomic int64_t chunks_forbidden;          /* chunks or shards taken as absent on a 403 */
} zg_counters;

typedef struct {
    zg_pool *pool;                 /* may be nullptr */
    const zg_cancel *cancel;       /* may be nullptr */
    zg_counters *counters;         /* may be nullptr */
    struct zg_chunk_cache *chunks; /* may be nullptr; used by zg_image_read alone */
    size_t buffer_bytes; /* for a read's encoded and decoded buffers; one chunk always fits */
    bool last_read;      /* nothing will be drawn afterwards, so no chunk is kept for later */
} zg_io;

/* A chunk's place in its array's chunk grid. */
typedef struct {
    int64_t at[ZG_MAX_RANK];
} zg_chunk_index;

/* Decoded voxels in native byte order, valid during the sink's call. Only the part inside the array
 * may be read. Strides count elements, so transposed chunks need no copy. An absent chunk points at
 * its fill value, with all strides 0. */
typedef struct {
    const void *data;
    int64_t stride[ZG_MAX_RANK];
    bool absent;
} zg_chunk;

/* Called once for each chunk of a batch, in any order and from several threads at once. */
typedef zg_status zg_chunk_sink(void *context, size_t position, const zg_chunk *chunk,
                                zg_error *err);

/* Distinct chunks of one array. Asking for many at once lets a remote store overlap its reads. */
typedef struct {
    const zg_chunk_index *chunks;
    size_t count;
    zg_chunk_sink *sink;
    void *context;
} zg_chunk_batch;

#endif

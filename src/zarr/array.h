/* A Zarr array: its description, and its chunks decoded. */
#ifndef ZG_ZARR_ARRAY_H
#define ZG_ZARR_ARRAY_H

#include "base/dtype.h"
#include "zarr/zarr.h"

#define ZG_MAX_CHUNK_BYTES ((size_t)2047 << 20) /* decoded; blosc ends here too */
#define ZG_MAX_ARRAY_LENGTH ((int64_t)1 << 48)  /* along one axis */

typedef struct zg_array zg_array;

typedef struct {
    int format;                 /* 2 or 3 */
    int rank;                   /* may be 0 */
    zg_dtype dtype;             /* bool is read as uint8 */
    int64_t shape[ZG_MAX_RANK]; /* a length may be 0 */
    int64_t chunk[ZG_MAX_RANK]; /* what a batch counts in: the innermost chunk of a shard */
    int64_t shard[ZG_MAX_RANK]; /* what one key holds; `chunk` if there are no shards */
    bool sharded;
    double fill;
    const char *dimension_names[ZG_MAX_RANK]; /* or from _ARRAY_DIMENSIONS; nullptr where unnamed */
    json_object *attributes;                  /* may be nullptr */
    const char *path;
    char codecs[256]; /* for people, in encoding order: "shards of (transpose, zstd)" */
} zg_array_info;

/* Reads nothing if the node was prefetched. An absent node is ZG_ERR_NOT_FOUND; a type or codec
 * that Ziggurat lacks is ZG_ERR_UNSUPPORTED, by name. The array keeps its hierarchy open. */
zg_status zg_array_open(zg_zarr *zarr, const char *path, const zg_io *io, zg_array **array,
                        zg_error *err);
void zg_array_close(zg_array **array);

/* Valid until the array closes. */
const zg_array_info *zg_array_describe(const zg_array *array);

/* Safe from several threads at once. Counts chunks and bytes in io->counters. */
zg_status zg_array_read(zg_array *array, const zg_chunk_batch *batch, const zg_io *io,
                        zg_error *err);

typedef struct {
    zg_array *array;
    zg_chunk_batch batch;
} zg_array_batch;

/* Reads from several arrays of one hierarchy, such as a plate's wells, in the round trips of one.
 */
zg_status zg_arrays_read(const zg_array_batch *batches, size_t count, const zg_io *io,
                         zg_error *err);

/* Reads the whole array in C order and its own type. `size` must be exactly its size in bytes. */
zg_status zg_array_read_all(zg_array *array, void *out, size_t size, const zg_io *io,
                            zg_error *err);

#endif

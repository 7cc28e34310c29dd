/* Key and byte range to bytes, from a folder, a zip, HTTP(S) or S3. */
#ifndef ZG_STORE_STORE_H
#define ZG_STORE_STORE_H

#include "base/io.h"
#include "base/names.h"

enum { ZG_KEY_SIZE = 1024 }; /* the longest path inside a store, with its terminator */

typedef struct zg_store zg_store;

/* `address` is a folder, a zip, a path that goes on inside a zip ("a.zip/labels/0"), or a file://,
 * http(s):// or s3:// address of any of these. It becomes the root, which no key can leave.
 * Every call is safe from several threads at once, and in the child of a fork. */
zg_status zg_store_open(const char *address, const zg_io *io, zg_store **store, zg_error *err);
void zg_store_close(zg_store **store);

/* The address, fit for messages: it has no password and no query. */
const char *zg_store_name(const zg_store *store);
bool zg_store_is_remote(const zg_store *store);

/* Whether `address` starts with http://, https:// or s3://. */
bool zg_address_is_remote(const char *address);

/* A copy to free, without the login and the query but with any "#" part: for saved scenes. nullptr
 * if out of memory. */
char *zg_address_without_secrets(const char *address);

/* Joins a path from metadata to `base`, a path of the store ("" is the root), resolving "." and
 * "..". Fails if the result would be outside the store. `out` may be `base`. */
zg_status zg_path_join(const char *base, const char *relative, char out[ZG_KEY_SIZE],
                       zg_error *err);

typedef enum { ZG_READ_WHOLE, ZG_READ_RANGE, ZG_READ_TAIL } zg_read_kind;

typedef struct {
    const char *key;
    zg_read_kind kind;
    uint64_t offset; /* of a range */
    size_t size;     /* of a range, exactly; of a tail or a whole value, at most */
    size_t expected; /* the likely size of a chunk or index, for budgeting; 0 for metadata */
} zg_read;

#define ZG_UNKNOWN_OFFSET UINT64_MAX

/* Valid during the sink's call. */
typedef struct {
    const uint8_t *data;
    size_t size;
    uint64_t offset; /* where a tail starts, or ZG_UNKNOWN_OFFSET if a server does not say */
    bool absent;
    const zg_error *failure; /* why the read failed, or nullptr */
} zg_bytes;

/* Called once for each read, in any order and from several threads at once. `worker` is below the
 * batch's `workers`, and no two calls hold the same one at once. */
typedef zg_status zg_bytes_sink(void *context, size_t position, const zg_bytes *bytes, int worker,
                                zg_error *err);

typedef struct {
    const zg_read *reads;
    size_t count;
    int workers;     /* the most threads to use */
    bool keep_going; /* hand failed reads to the sink, instead of failing the batch */
    zg_bytes_sink *sink;
    void *context;
} zg_read_batch;

/* A remote store keeps many reads in flight, within io->buffer_bytes, while the sink runs. A failed
 * read's message names its key. Counts io->counters->bytes_read. */
zg_status zg_store_read(zg_store *store, const zg_read_batch *batch, const zg_io *io,
                        zg_error *err);

/* Adds the names of the folders directly under `path`. Plain HTTP has none. */
zg_status zg_store_list(zg_store *store, const char *path, const zg_io *io, zg_names *names,
                        zg_error *err);

#endif

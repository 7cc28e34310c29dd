/* What each kind of store provides, and what they share. */
#ifndef ZG_STORE_BACKEND_H
#define ZG_STORE_BACKEND_H

#include "store/store.h"

typedef struct {
    zg_status (*read)(zg_store *store, const zg_read_batch *batch, const zg_io *io, zg_error *err);
    zg_status (*list)(zg_store *store, const char *path, const zg_io *io, zg_names *names,
                      zg_error *err);
    void (*close)(zg_store *store); /* frees it, but for `name` */
} zg_store_kind;

/* The first member of each kind's own struct. */
struct zg_store {
    const zg_store_kind *kind;
    char *name;
    bool remote;
};

/* The key "" is `path` itself, which may be a file. */
zg_status zg_folder_open(const char *path, zg_store **store, zg_error *err);

/* The key "" is `address` itself. */
zg_status zg_remote_open(const char *address, zg_store **store, zg_error *err);

/* The folder `inside` of the archive that is the key "" of `file`. Takes `file`, even on failure.
 */
zg_status zg_zip_open(zg_store *file, const char *inside, const zg_io *io, zg_store **store,
                      zg_error *err);

/* Hands read `position` to the sink, or else `failure`, whose message gains the key. */
zg_status zg_deliver(const zg_read_batch *batch, size_t position, const zg_bytes *bytes, int worker,
                     zg_error *err);
zg_status zg_deliver_failure(const zg_read_batch *batch, size_t position, const zg_error *failure,
                             int worker, zg_error *err);

/* Which bytes `read` wants of a value of `total` bytes. Fails if it cannot have them. */
zg_status zg_read_extent(const zg_read *read, uint64_t total, uint64_t *offset, size_t *size,
                         zg_error *err);

static inline void zg_count_bytes(const zg_io *io, size_t size) {
    if (io->counters)
        io->counters->bytes_read += (int64_t)size;
}

#endif

/* Choosing a kind of store for an address, and the rules that all kinds share. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/numbers.h"
#include "store/address.h"
#include "store/backend.h"

/* `path` is cut at the file that it names or goes through. `*inside` is then the rest, else
 * nullptr.
 */
static zg_status find_local_file(char *path, const char **inside, zg_error *err) {
    struct stat status;
    size_t length = strlen(path);
    char *cut = nullptr;
    while (stat(path, &status) != 0) {
        char *slash = errno == ENOTDIR ? strrchr(path, '/') : nullptr;
        if (!slash)
            return errno == ENOENT ? zg_fail(err, ZG_ERR_NOT_FOUND, "no such file or folder")
                                   : zg_fail(err, ZG_ERR_IO, "%s", strerror(errno));
        if (cut)
            *cut = '/';
        *(cut = slash) = 0;
    }
    *inside = S_ISDIR(status.st_mode) ? nullptr : cut ? cut + 1 : path + length;
    return ZG_OK;
}

static zg_status open_local(const char *address, const zg_io *io, zg_store **store, zg_error *err) {
    bool is_url = !strncasecmp(address, "file://", 7);
    char *path = strdup(is_url ? address + 7 : address);
    if (!path)
        return zg_out_of_memory(err);
    if (is_url)
        zg_percent_decode(path);
    const char *inside = nullptr;
    zg_status status = find_local_file(path, &inside, err);
    if (status == ZG_OK)
        status = zg_folder_open(path, store, err);
    if (status == ZG_OK && inside)
        status = zg_zip_open(*store, inside, io, store, err);
    free(path);
    return status;
}

/* A server cannot be asked what is a file, so the name decides. nullptr if no part names a zip. */
static const char *find_zip_end(zg_span path) {
    for (int end = 4; end <= path.length; end++) {
        zg_span suffix = {4, path.text + end - 4};
        if ((end == path.length || path.text[end] == '/') &&
            (zg_span_is(suffix, ".zip") || zg_span_is(suffix, ".ozx")))
            return path.text + end;
    }
    return nullptr;
}

static zg_status open_remote(const char *address, const zg_io *io, zg_store **store,
                             zg_error *err) {
    zg_address parts = zg_address_split(address);
    const char *zip_end = find_zip_end(parts.path), *end = parts.path.text + parts.path.length;
    if (!zip_end)
        return zg_remote_open(address, store, err);
    char *file = zg_format_new("%.*s%s", (int)(zip_end - address), address, end);
    char *inside = strndup(zip_end, (size_t)(end - zip_end));
    zg_status status = file && inside ? zg_remote_open(file, store, err) : zg_out_of_memory(err);
    if (status == ZG_OK) {
        if (!zg_span_is(parts.scheme, "s3"))
            zg_percent_decode(inside);
        status = zg_zip_open(*store, inside, io, store, err);
    }
    free(file);
    free(inside);
    return status;
}

zg_status zg_store_open(const char *address, const zg_io *io, zg_store **store, zg_error *err) {
    *store = nullptr;
    int scheme = (int)strspn(address, "abcdefghijklmnopqrstuvwxyz0123456789+");
    bool remote = zg_address_is_remote(address);
    if (!remote && !strncmp(address + scheme, "://", 3) && strncmp(address, "file:", 5) != 0)
        return zg_fail(err, ZG_ERR_UNSUPPORTED,
                       "%.*s:// addresses are not supported: use http://, https:// or s3://",
                       scheme, address);
    char *name = zg_address_without_secrets(address);
    if (!name)
        return zg_out_of_memory(err);
    zg_status status = (remote ? open_remote : open_local)(address, io, store, err);
    if (status != ZG_OK) {
        zg_error_prefix(err, "%s", name);
        free(name);
        return status;
    }
    (*store)->name = name;
    return ZG_OK;
}

void zg_store_close(zg_store **store) {
    if (!*store)
        return;
    free((*store)->name);
    (*store)->kind->close(*store);
    *store = nullptr;
}

const char *zg_store_name(const zg_store *store) {
    return store->name;
}

bool zg_store_is_remote(const zg_store *store) {
    return store->remote;
}

zg_status zg_store_read(zg_store *store, const zg_read_batch *batch, const zg_io *io,
                        zg_error *err) {
    zg_read_batch bounded = *batch;
    bounded.workers = ZG_CLAMP(batch->workers, 1, zg_pool_size(io->pool));
    return batch->count ? store->kind->read(store, &bounded, io, err) : ZG_OK;
}

zg_status zg_store_list(zg_store *store, const char *path, const zg_io *io, zg_names *names,
                        zg_error *err) {
    return store->kind->list(store, path, io, names, err);
}

zg_status zg_path_join(const char *base, const char *relative, char out[ZG_KEY_SIZE],
                       zg_error *err) {
    size_t used = strnlen(base, ZG_KEY_SIZE - 1);
    memmove(out, base, used);
    /* Some servers take a backslash for a slash, and Windows writers mean one. */
    for (const char *part = relative; *part; part += *part != 0) {
        size_t length = strcspn(part, "/\\");
        if (length == 2 && !strncmp(part, "..", 2)) {
            if (!used)
                return zg_fail(err, ZG_ERR_FORMAT, "the path \"%s\" leaves the store", relative);
            const char *slash = memrchr(out, '/', used);
            used = slash ? (size_t)(slash - out) : 0;
        } else if (length > 1 || (length == 1 && *part != '.')) {
            if (used + 1 + length >= ZG_KEY_SIZE)
                return zg_fail(err, ZG_ERR_LIMIT, "a path is longer than the limit of %d bytes",
                               ZG_KEY_SIZE - 1);
            if (used)
                out[used++] = '/';
            memcpy(out + used, part, length);
            used += length;
        }
        part += length;
    }
    out[used] = 0;
    return ZG_OK;
}

zg_status zg_deliver(const zg_read_batch *batch, size_t position, const zg_bytes *bytes, int worker,
                     zg_error *err) {
    if (bytes->failure)
        return zg_deliver_failure(batch, position, bytes->failure, worker, err);
    return batch->sink(batch->context, position, bytes, worker, err);
}

zg_status zg_deliver_failure(const zg_read_batch *batch, size_t position, const zg_error *failure,
                             int worker, zg_error *err) {
    zg_error named = *failure;
    if (*batch->reads[position].key)
        zg_error_prefix(&named, "%s", batch->reads[position].key);
    if (batch->keep_going && named.status != ZG_ERR_MEMORY)
        return batch->sink(batch->context, position, &(zg_bytes){.failure = &named}, worker, err);
    return zg_fail(err, named.status, "%s", named.message);
}

zg_status zg_read_extent(const zg_read *read, uint64_t total, uint64_t *offset, size_t *size,
                         zg_error *err) {
    if (read->kind == ZG_READ_WHOLE && total > read->size)
        return zg_fail(err, ZG_ERR_LIMIT, "its %" PRIu64 " bytes are past the limit of %zu", total,
                       read->size);
    if (read->kind == ZG_READ_RANGE && (read->offset > total || read->size > total - read->offset))
        return zg_fail(err, ZG_ERR_FORMAT,
                       "cut short: it has %" PRIu64 " bytes, but %zu are needed from byte %" PRIu64,
                       total, read->size, read->offset);
    *size = (size_t)ZG_MIN(read->size, total);
    *offset = read->kind == ZG_READ_RANGE ? read->offset : total - *size;
    return ZG_OK;
}

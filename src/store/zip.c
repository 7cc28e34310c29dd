/* A store that is a folder of a zip archive, which is itself read from another store. */
#include <libdeflate.h>
#include <stdio.h>
#include <string.h>

#include "base/numbers.h"
#include "store/backend.h"
#include "store/buffer.h"
#include "store/bytes.h"
#include "store/zip_directory.h"

enum { NAME_SIZE = 3 * ZG_KEY_SIZE, LONGEST_HEADER = ZG_ZIP_HEADER_SIZE + 2 * 0xffff };
enum { BEST_DEFLATE_RATIO = 1032, MAX_INFLATED_BYTES = INT32_MAX };

typedef struct {
    zg_store base;
    zg_store *file;
    zg_zip_directory directory;
    char root[ZG_KEY_SIZE]; /* "" or ends with a slash */
} zip;

/* One read of the archive, which serves `count` reads of the batch from `first` on. */
typedef struct {
    zg_zip_entry *entry;
    size_t first, count;
} piece;

typedef struct {
    zg_buffer buffer;
    struct libdeflate_decompressor *inflater;
} unpacker;

typedef struct {
    const zip *store;
    const zg_read_batch *batch;
    zg_read *reads;
    piece *pieces;
    size_t count;
    unpacker *unpackers;
} job;

static zg_zip_entry *find_entry(const zip *store, const char *key) {
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "%s%s", store->root, key);
    const zg_zip_directory *directory = &store->directory;
    size_t at = zg_zip_seek(directory, name);
    return at < directory->count && !strcmp(directory->entries[at].name, name)
               ? &directory->entries[at]
               : nullptr;
}

static bool is_read_in_part(const zg_zip_entry *entry, const zg_read *read) {
    return read->kind != ZG_READ_WHOLE && entry->method == ZG_ZIP_STORED;
}

static zg_status broken_entry(zg_error *err) {
    return zg_fail(err, ZG_ERR_FORMAT, "its entry in the zip is broken");
}

static zg_status check_entry(const zg_zip_entry *entry, zg_error *err) {
    if (entry->encrypted)
        return zg_fail(err, ZG_ERR_UNSUPPORTED, "an encrypted zip is not supported");
    if (entry->method != ZG_ZIP_STORED && entry->method != ZG_ZIP_DEFLATED)
        return zg_fail(err, ZG_ERR_UNSUPPORTED,
                       "zip compression method %d is not supported: use stored or deflate",
                       entry->method);
    uint64_t room = entry->end - entry->header;
    if (room < ZG_ZIP_HEADER_SIZE || entry->packed_size > room - ZG_ZIP_HEADER_SIZE ||
        (entry->method == ZG_ZIP_STORED ? entry->size != entry->packed_size
                                        : entry->size / BEST_DEFLATE_RATIO > entry->packed_size))
        return broken_entry(err);
    if (entry->method == ZG_ZIP_DEFLATED &&
        ZG_MAX(entry->size, entry->packed_size) > MAX_INFLATED_BYTES)
        return zg_fail(err, ZG_ERR_LIMIT, "a deflated zip entry is past the limit of 2 GiB");
    return ZG_OK;
}

/* How far the data is from the start of the local header, or 0 if that is broken. */
static size_t header_size(const zg_zip_entry *entry, const zg_bytes *header) {
    if (header->absent || memcmp(header->data, "PK\3\4", 4) != 0)
        return 0;
    size_t size = ZG_ZIP_HEADER_SIZE + zg_load16(header->data + 26) + zg_load16(header->data + 28);
    return size <= entry->end - entry->header - entry->packed_size ? size : 0;
}

static void add_piece(job *work, zg_zip_entry *entry, size_t first, uint64_t offset, size_t size) {
    work->reads[work->count] =
        (zg_read){.key = "", .kind = ZG_READ_RANGE, .offset = offset, .size = size};
    work->pieces[work->count++] = (piece){entry, first, 1};
}

static zg_status read_pieces(job *work, zg_bytes_sink *sink, const zg_io *io, zg_error *err) {
    zg_read_batch batch = {work->reads, work->count, work->batch->workers, true, sink, work};
    zg_status status = zg_store_read(work->store->file, &batch, io, err);
    work->count = 0;
    return status;
}

static zg_status take_header(void *context, size_t position, const zg_bytes *bytes,
                             [[maybe_unused]] int worker, zg_error *err) {
    zg_zip_entry *entry = ((job *)context)->pieces[position].entry;
    if (bytes->failure)
        return zg_fail(err, bytes->failure->status, "%s: %s", entry->name, bytes->failure->message);
    size_t size = header_size(entry, bytes);
    if (size)
        entry->data = entry->header + size;
    return ZG_OK;
}

/* Only an entry's local header says where its data starts. */
static zg_status locate_data(job *work, const zg_io *io, zg_error *err) {
    for (size_t i = 0; i < work->batch->count; i++) {
        const zg_read *read = &work->batch->reads[i];
        zg_zip_entry *entry =
            read->kind == ZG_READ_WHOLE ? nullptr : find_entry(work->store, read->key);
        if (entry && is_read_in_part(entry, read) && !entry->data &&
            check_entry(entry, nullptr) == ZG_OK &&
            !(work->count && work->pieces[work->count - 1].entry == entry))
            add_piece(work, entry, i, entry->header, ZG_ZIP_HEADER_SIZE);
    }
    return read_pieces(work, take_header, io, err);
}

static zg_status plan_read(job *work, size_t position, zg_zip_entry *entry, zg_error *err) {
    const zg_read *read = &work->batch->reads[position];
    uint64_t offset;
    size_t size;
    ZG_TRY(check_entry(entry, err));
    ZG_TRY(zg_read_extent(read, entry->size, &offset, &size, err));
    piece *last = work->count ? &work->pieces[work->count - 1] : nullptr;
    if (is_read_in_part(entry, read)) {
        if (!entry->data)
            return broken_entry(err);
        add_piece(work, entry, position, entry->data + offset, size);
    } else if (last && last->entry == entry && last->first + last->count == position &&
               entry->method == ZG_ZIP_DEFLATED) {
        last->count++; /* the ranges of one shard share one inflation */
    } else {
        add_piece(work, entry, position, entry->header,
                  ZG_MIN(entry->end - entry->header, LONGEST_HEADER + entry->packed_size));
    }
    return ZG_OK;
}

static zg_status unpack(const zg_zip_entry *entry, const zg_bytes *bytes, unpacker *state,
                        const uint8_t **value, zg_error *err) {
    size_t skip = header_size(entry, bytes);
    if (!skip)
        return broken_entry(err);
    *value = bytes->data + skip;
    if (entry->method == ZG_ZIP_DEFLATED) {
        if (!state->inflater && !(state->inflater = libdeflate_alloc_decompressor()))
            return zg_out_of_memory(err);
        ZG_TRY(zg_buffer_reserve(&state->buffer, entry->size, err));
        if (libdeflate_deflate_decompress(state->inflater, *value, entry->packed_size,
                                          state->buffer.data, entry->size,
                                          nullptr) != LIBDEFLATE_SUCCESS)
            return broken_entry(err);
        *value = state->buffer.data;
    }
    if (libdeflate_crc32(0, *value, entry->size) != entry->crc)
        return zg_fail(err, ZG_ERR_FORMAT, "its entry in the zip fails its checksum");
    return ZG_OK;
}

static zg_status take_piece(void *context, size_t position, const zg_bytes *bytes, int worker,
                            zg_error *err) {
    const job *work = context;
    const piece *part = &work->pieces[position];
    const zg_read *reads = work->batch->reads;
    bool in_part = is_read_in_part(part->entry, &reads[part->first]);
    const uint8_t *value = bytes->data;
    zg_error cause;
    const zg_error *failure = bytes->failure;
    if (!failure &&
        (bytes->absent ? zg_fail(&cause, ZG_ERR_IO, "the zip has gone")
         : in_part ? ZG_OK
                   : unpack(part->entry, bytes, &work->unpackers[worker], &value, &cause)) != ZG_OK)
        failure = &cause;
    for (size_t i = part->first; i < part->first + part->count; i++) {
        zg_bytes result = {.failure = failure};
        if (!failure) {
            ZG_TRY(zg_read_extent(&reads[i], part->entry->size, &result.offset, &result.size, err));
            result.data = in_part ? value : value + result.offset;
        }
        ZG_TRY(zg_deliver(work->batch, i, &result, worker, err));
    }
    return ZG_OK;
}

static zg_status run(job *work, const zg_io *io, zg_error *err) {
    ZG_TRY(locate_data(work, io, err));
    for (size_t i = 0; i < work->batch->count; i++) {
        zg_zip_entry *entry = find_entry(work->store, work->batch->reads[i].key);
        zg_error failure;
        if (!entry)
            ZG_TRY(zg_deliver(work->batch, i, &(zg_bytes){.absent = true}, 0, err));
        else if (plan_read(work, i, entry, &failure) != ZG_OK)
            ZG_TRY(zg_deliver_failure(work->batch, i, &failure, 0, err));
    }
    return read_pieces(work, take_piece, io, err);
}

static zg_status read_zip(zg_store *store, const zg_read_batch *batch, const zg_io *io,
                          zg_error *err) {
    job work = {.store = (zip *)store,
                .batch = batch,
                .reads = calloc(batch->count, sizeof *work.reads),
                .pieces = calloc(batch->count, sizeof *work.pieces),
                .unpackers = calloc((size_t)batch->workers, sizeof *work.unpackers)};
    zg_status status =
        work.reads && work.pieces && work.unpackers ? run(&work, io, err) : zg_out_of_memory(err);
    for (int i = 0; work.unpackers && i < batch->workers; i++) {
        zg_buffer_free(&work.unpackers[i].buffer);
        libdeflate_free_decompressor(work.unpackers[i].inflater);
    }
    free(work.reads);
    free(work.pieces);
    free(work.unpackers);
    return status;
}

static zg_status list_zip(zg_store *store, const char *path, [[maybe_unused]] const zg_io *io,
                          zg_names *names, zg_error *err) {
    const zg_zip_directory *directory = &((zip *)store)->directory;
    char prefix[NAME_SIZE];
    size_t skip = (size_t)snprintf(prefix, sizeof prefix, "%s%s%s", ((zip *)store)->root, path,
                                   *path ? "/" : "");
    const char *last = "";
    for (size_t i = zg_zip_seek(directory, prefix);
         i < directory->count && !strncmp(directory->entries[i].name, prefix, skip); i++) {
        const char *name = directory->entries[i].name + skip;
        size_t length = strcspn(name, "/");
        if (name[length] && strncmp(name, last, length + 1) != 0)
            ZG_TRY(zg_names_add(names, last = name, length, err));
    }
    return ZG_OK;
}

static void close_zip(zg_store *store) {
    zg_store_close(&((zip *)store)->file);
    zg_zip_directory_clear(&((zip *)store)->directory);
    free(store);
}

/* The length of the folders, last slash included, that hold everything else in the archive. */
static int wrapper_length(const zg_zip_directory *directory) {
    const char *first = directory->entries[0].name;
    const char *last = directory->entries[directory->count - 1].name;
    int length = 0;
    for (int i = 0; first[i] && first[i] == last[i]; i++)
        if (first[i] == '/')
            length = i + 1;
    return length;
}

static bool try_root(zip *store, int wrapper, const char *path) {
    const zg_zip_directory *directory = &store->directory;
    size_t length = (size_t)snprintf(store->root, sizeof store->root, "%.*s%s%s", wrapper,
                                     directory->entries[0].name, path, *path ? "/" : "");
    size_t at = zg_zip_seek(directory, store->root);
    return length < sizeof store->root && at < directory->count &&
           !strncmp(directory->entries[at].name, store->root, length);
}

static zg_status choose_root(zip *store, const char *inside, zg_error *err) {
    char path[ZG_KEY_SIZE];
    ZG_TRY(zg_path_join("", inside, path, err));
    if (!store->directory.count)
        return zg_fail(err, ZG_ERR_NOT_FOUND, "the zip is empty");
    if (try_root(store, wrapper_length(&store->directory), path) || try_root(store, 0, path))
        return ZG_OK;
    return zg_fail(err, ZG_ERR_NOT_FOUND, "the zip has no folder \"%s\"", path);
}

zg_status zg_zip_open(zg_store *file, const char *inside, const zg_io *io, zg_store **store,
                      zg_error *err) {
    static const zg_store_kind kind = {read_zip, list_zip, close_zip};
    *store = nullptr;
    zip *made = calloc(1, sizeof *made);
    if (!made) {
        zg_store_close(&file);
        return zg_out_of_memory(err);
    }
    made->base = (zg_store){.kind = &kind, .remote = file->remote};
    made->file = file;
    zg_status status = zg_zip_directory_read(file, io, &made->directory, err);
    if (status == ZG_OK)
        status = choose_root(made, inside, err);
    if (status == ZG_OK)
        *store = &made->base;
    else
        close_zip(&made->base);
    return status;
}

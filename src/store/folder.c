/* A store that is a folder of files. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/backend.h"
#include "store/buffer.h"

typedef struct {
    zg_store base;
    int root;     /* a descriptor, so that the process may change its directory */
    bool is_file; /* `root` is then the only value */
} folder;

/* One worker's open file, kept while reads name the same key. */
typedef struct {
    const char *key;
    int file; /* -1 if the key is absent */
    uint64_t size;
    zg_buffer buffer;
} reader;

typedef struct {
    const folder *store;
    const zg_read_batch *batch;
    const zg_io *io;
    reader *readers;
} job;

static zg_status system_error(zg_error *err) {
    return zg_fail(err, errno == ENOMEM ? ZG_ERR_MEMORY : ZG_ERR_IO, "%s", strerror(errno));
}

static void close_file(reader *state) {
    if (state->key && state->file >= 0)
        close(state->file);
    state->key = nullptr;
}

/* O_NONBLOCK, so that a pipe in place of a file cannot hang us. */
enum { OPEN_FLAGS = O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY };

static zg_status open_file(const folder *store, const char *key, reader *state, zg_error *err) {
    if (state->key && !strcmp(state->key, key))
        return ZG_OK;
    close_file(state);
    struct stat status = {};
    int file = store->is_file ? fcntl(store->root, F_DUPFD_CLOEXEC, 0)
                              : openat(store->root, key, OPEN_FLAGS);
    if (file < 0) {
        if (errno != ENOENT && errno != ENOTDIR)
            return system_error(err);
        /* Data that git-annex has not fetched, for one, is not fill. */
        if (fstatat(store->root, key, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISLNK(status.st_mode))
            return zg_fail(err, ZG_ERR_IO, "a link to a file that is missing");
    } else if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode)) {
        close(file);
        return zg_fail(err, ZG_ERR_IO, "not a regular file");
    }
    *state = (reader){key, file, (uint64_t)status.st_size, state->buffer};
    return ZG_OK;
}

static zg_status read_value(const folder *store, const zg_read *read, reader *state,
                            zg_bytes *bytes, zg_error *err) {
    ZG_TRY(open_file(store, read->key, state, err));
    bytes->absent = state->file < 0;
    if (bytes->absent)
        return ZG_OK;
    ZG_TRY(zg_read_extent(read, state->size, &bytes->offset, &bytes->size, err));
    ZG_TRY(zg_buffer_reserve(&state->buffer, bytes->size, err));
    bytes->data = state->buffer.data;
    for (size_t done = 0; done < bytes->size;) {
        ssize_t got = pread(state->file, state->buffer.data + done, bytes->size - done,
                            (off_t)(bytes->offset + done));
        if (got == 0)
            return zg_fail(err, ZG_ERR_IO, "the file shrank while it was read");
        if (got < 0 && errno != EINTR)
            return system_error(err);
        done += got > 0 ? (size_t)got : 0;
    }
    return ZG_OK;
}

static zg_status read_task(void *context, size_t index, int worker, zg_error *err) {
    const job *work = context;
    ZG_TRY(zg_check_cancel(work->io->cancel, err));
    zg_bytes bytes = {};
    zg_error failure;
    if (read_value(work->store, &work->batch->reads[index], &work->readers[worker], &bytes,
                   &failure) != ZG_OK)
        return zg_deliver_failure(work->batch, index, &failure, worker, err);
    zg_count_bytes(work->io, bytes.size);
    return zg_deliver(work->batch, index, &bytes, worker, err);
}

static zg_status read_folder(zg_store *store, const zg_read_batch *batch, const zg_io *io,
                             zg_error *err) {
    job work = {(folder *)store, batch, io, calloc((size_t)batch->workers, sizeof(reader))};
    if (!work.readers)
        return zg_out_of_memory(err);
    zg_status status =
        zg_pool_run_on(io->pool, batch->workers, batch->count, read_task, &work, err);
    for (int i = 0; i < batch->workers; i++) {
        close_file(&work.readers[i]);
        zg_buffer_free(&work.readers[i].buffer);
    }
    free(work.readers);
    return status;
}

static bool is_subfolder(int parent, const struct dirent *entry) {
    struct stat status;
    if (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..") || entry->d_type == DT_REG)
        return false;
    return entry->d_type == DT_DIR ||
           (fstatat(parent, entry->d_name, &status, 0) == 0 && S_ISDIR(status.st_mode));
}

static zg_status list_folder(zg_store *store, const char *path, [[maybe_unused]] const zg_io *io,
                             zg_names *names, zg_error *err) {
    int file = openat(((folder *)store)->root, *path ? path : ".", OPEN_FLAGS | O_DIRECTORY);
    if (file < 0)
        return errno == ENOENT || errno == ENOTDIR || errno == EACCES ? ZG_OK : system_error(err);
    DIR *listing = fdopendir(file);
    if (!listing) {
        close(file);
        return zg_out_of_memory(err);
    }
    zg_status status = ZG_OK;
    for (const struct dirent *entry; status == ZG_OK && (entry = readdir(listing));)
        if (is_subfolder(file, entry))
            status = zg_names_add(names, entry->d_name, strlen(entry->d_name), err);
    closedir(listing);
    return status;
}

static void close_folder(zg_store *store) {
    close(((folder *)store)->root);
    free(store);
}

zg_status zg_folder_open(const char *path, zg_store **store, zg_error *err) {
    static const zg_store_kind kind = {read_folder, list_folder, close_folder};
    /* O_PATH needs no right to list the folder. */
    int root = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    bool is_file = root < 0;
    if (is_file && (root = open(path, OPEN_FLAGS)) < 0)
        return system_error(err);
    folder *made = malloc(sizeof *made);
    if (!made) {
        close(root);
        return zg_out_of_memory(err);
    }
    *made = (folder){{.kind = &kind}, root, is_file};
    *store = &made->base;
    return ZG_OK;
}

#include "output/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/numbers.h"

static zg_status cannot_write(const char *path, zg_error *err) {
    return zg_fail(err, ZG_ERR_IO, "cannot write %s: %s", path, strerror(errno));
}

/* The clock keeps apart equal process ids on the hosts that share a cluster's file system. */
static char *hidden_path_beside(const char *path) {
    static atomic_uint serial;
    uint64_t tag = zg_mix64((uint64_t)(zg_now() * 1e9)) ^ ((uint64_t)getpid() << 32 | serial++);
    const char *slash = strrchr(path, '/');
    int folder = slash ? (int)(slash - path) + 1 : 0;
    char *hidden = nullptr;
    return asprintf(&hidden, "%.*s.ziggurat-%016" PRIx64, folder, path, tag) < 0 ? nullptr : hidden;
}

static void release(zg_file *file) {
    free(file->path);
    free(file->hidden_path);
    *file = (zg_file){.descriptor = -1};
}

zg_status zg_file_begin(const char *path, zg_file *file, zg_error *err) {
    struct stat earlier;
    bool exists = stat(path, &earlier) == 0, streams = exists && !S_ISREG(earlier.st_mode);
    /* A link stays a link: the file that it names is replaced. */
    *file = (zg_file){.path = exists && !streams ? realpath(path, nullptr) : strdup(path)};
    if (file->path && streams)
        file->descriptor = open(path, O_WRONLY | O_CLOEXEC);
    else if (file->path && (file->hidden_path = hidden_path_beside(file->path)))
        file->descriptor = open(file->hidden_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    else
        file->descriptor = -1;
    if (file->descriptor < 0) {
        zg_status status = cannot_write(path, err);
        release(file);
        return status;
    }
    if (exists && !streams)
        (void)fchmod(file->descriptor, earlier.st_mode & 0777);
    return ZG_OK;
}

zg_status zg_file_end(zg_file *file, zg_status status, zg_error *err) {
    /* Network file systems report a full disk only here. */
    if (close(file->descriptor) != 0 && status == ZG_OK)
        status = cannot_write(file->path, err);
    if (file->hidden_path && status == ZG_OK && rename(file->hidden_path, file->path) != 0)
        status = cannot_write(file->path, err);
    if (file->hidden_path && status != ZG_OK)
        unlink(file->hidden_path);
    release(file);
    return status;
}

bool zg_write_all(int descriptor, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(descriptor, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += (size_t)ZG_MAX(written, 0);
    }
    return true;
}

zg_status zg_file_write_pieces(const char *path, const struct iovec *pieces, size_t count,
                               zg_error *err) {
    zg_file file;
    ZG_TRY(zg_file_begin(path, &file, err));
    zg_status status = ZG_OK;
    for (size_t i = 0; i < count && status == ZG_OK; i++)
        if (!zg_write_all(file.descriptor, pieces[i].iov_base, pieces[i].iov_len))
            status = cannot_write(path, err);
    return zg_file_end(&file, status, err);
}

zg_status zg_file_write(const char *path, const void *bytes, size_t size, zg_error *err) {
    return zg_file_write_pieces(path, &(struct iovec){(void *)bytes, size}, 1, err);
}

zg_status zg_file_check(const char *path, zg_error *err) {
    struct stat earlier;
    /* Opening a pipe and closing it again would end its reader's input. */
    if (stat(path, &earlier) == 0 && S_ISFIFO(earlier.st_mode))
        return ZG_OK;
    zg_file file;
    ZG_TRY(zg_file_begin(path, &file, err));
    (void)zg_file_end(&file, ZG_ERR_CANCELLED, nullptr);
    return ZG_OK;
}

zg_status zg_file_make_parents(const char *path, zg_error *err) {
    char *folder = strdup(path);
    if (!folder)
        return zg_out_of_memory(err);
    zg_status status = ZG_OK;
    for (char *at = folder; status == ZG_OK && *at && (at = strchr(at + 1, '/'));) {
        *at = '\0';
        if (access(folder, F_OK) != 0 && mkdir(folder, 0777) != 0 && errno != EEXIST)
            status = zg_fail(err, ZG_ERR_IO, "cannot make folder %s: %s", folder, strerror(errno));
        *at = '/';
    }
    free(folder);
    return status;
}

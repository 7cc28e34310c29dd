/* Files that appear whole or not at all. */
#ifndef ZG_OUTPUT_FILE_H
#define ZG_OUTPUT_FILE_H

#include <stddef.h>
#include <sys/uio.h>

#include "base/error.h"

/* Writes the pieces one after another, and replaces a file of the same name. On failure nothing is
 * left behind and an earlier file is untouched. A pipe or a device is written as it is. */
zg_status zg_file_write_pieces(const char *path, const struct iovec *pieces, size_t count,
                               zg_error *err);
zg_status zg_file_write(const char *path, const void *bytes, size_t size, zg_error *err);

/* Fails if `path` could not be written, so that a long render is not spent first. */
zg_status zg_file_check(const char *path, zg_error *err);

/* Makes the folder that `path` lies in, and those above it. */
zg_status zg_file_make_parents(const char *path, zg_error *err);

/* A hidden file beside the final one, for output that is streamed. */
typedef struct {
    int descriptor;
    char *path, *hidden_path; /* `hidden_path` is nullptr for a pipe or a device */
} zg_file;

zg_status zg_file_begin(const char *path, zg_file *file, zg_error *err);

/* Gives the file its name if `status` is ZG_OK, else removes it. Returns the first failure. */
zg_status zg_file_end(zg_file *file, zg_status status, zg_error *err);

/* False, with errno set, if not all could be written. */
bool zg_write_all(int descriptor, const void *bytes, size_t size);

#endif

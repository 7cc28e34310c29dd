#include "base/whole_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

static zg_status read_stream(FILE *file, size_t limit, char **text, size_t *size, zg_error *err) {
    size_t capacity = 0;
    do {
        capacity = ZG_MIN(2 * capacity + (64 << 10), limit + 1);
        char *grown = realloc(*text, capacity + 1);
        if (!grown)
            return zg_out_of_memory(err);
        *text = grown;
        *size += fread(*text + *size, 1, capacity - *size, file);
    } while (!feof(file) && !ferror(file) && *size <= limit);
    (*text)[*size] = 0;
    if (ferror(file))
        return zg_fail(err, ZG_ERR_IO, "%s", strerror(errno));
    if (*size > limit)
        return zg_fail(err, ZG_ERR_LIMIT, "it is larger than the limit of %zu MiB", limit >> 20);
    return ZG_OK;
}

zg_status zg_read_whole_file(const char *path, size_t limit, char **text, size_t *size,
                             zg_error *err) {
    *text = nullptr;
    *size = 0;
    FILE *file = fopen(path, "rbe");
    if (!file) {
        zg_status status = errno == ENOENT ? ZG_ERR_NOT_FOUND : ZG_ERR_IO;
        return zg_fail(err, status, "%s: %s", path, strerror(errno));
    }
    zg_status status = read_stream(file, limit, text, size, err);
    fclose(file);
    if (status != ZG_OK) {
        zg_error_prefix(err, "%s", path);
        free(*text);
        *text = nullptr;
    }
    return status;
}

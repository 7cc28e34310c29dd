#include "marks/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "image/convert.h"

zg_status zg_lines_open(int file, zg_lines *lines, zg_error *err) {
    int copy = fcntl(file, F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        return zg_fail(err, ZG_ERR_IO, "%s", strerror(errno));
    *lines = (zg_lines){.file = gzdopen(copy, "rb"), .rest = malloc(ZG_BLOCK_SIZE)};
    if (!lines->file)
        close(copy);
    if (!lines->file || !lines->rest) {
        zg_lines_close(lines);
        return zg_out_of_memory(err);
    }
    gzbuffer(lines->file, 1 << 17);
    return ZG_OK;
}

void zg_lines_close(zg_lines *lines) {
    if (lines->file)
        gzclose(lines->file);
    free(lines->rest);
    *lines = (zg_lines){};
}

ZG_VECTORISED static bool ends_in_quotes(const char *text, size_t size) {
    unsigned char odd = 0;
    for (size_t i = 0; i < size; i++)
        odd ^= text[i] == '"';
    return odd;
}

/* The length up to the last line end outside quotes; if a stray quote hides them all, any. */
static size_t whole_lines(const char *text, size_t size) {
    bool quoted = ends_in_quotes(text, size);
    size_t any = 0;
    for (size_t end = size; end > 0; end--) {
        char c = text[end - 1];
        quoted ^= c == '"';
        if (c != '\n' && (c != '\r' || end == size || text[end] == '\n'))
            continue;
        if (!quoted)
            return end;
        any = any ? any : end;
    }
    return any;
}

static zg_status check_start(char *block, size_t *size, zg_error *err) {
    if (*size >= 3 && !memcmp(block, "\xef\xbb\xbf", 3))
        memmove(block, block + 3, *size -= 3);
    if (memchr(block, 0, *size < 8 ? *size : 8))
        return zg_fail(err, ZG_ERR_FORMAT, "line 1: this is not UTF-8 text; save it as CSV UTF-8");
    return ZG_OK;
}

zg_status zg_lines_read(zg_lines *lines, char *block, size_t *size, zg_error *err) {
    *size = 0;
    if (lines->finished)
        return ZG_OK;
    memcpy(block, lines->rest, lines->rest_size);
    int got = gzread(lines->file, block + lines->rest_size, ZG_BLOCK_SIZE - lines->rest_size);
    int code = Z_OK;
    gzerror(lines->file, &code);
    lines->finished = true;
    if (code == Z_ERRNO)
        return zg_fail(err, ZG_ERR_IO, "%s", strerror(errno));
    if (code == Z_MEM_ERROR)
        return zg_out_of_memory(err);
    if (got < 0 || code != Z_OK)
        return zg_fail(err, ZG_ERR_FORMAT, "the gzip data is %s",
                       code == Z_BUF_ERROR ? "cut short" : "damaged");
    size_t filled = lines->rest_size + (size_t)got;
    bool last = filled < ZG_BLOCK_SIZE;
    if (!lines->started)
        ZG_TRY(check_start(block, &filled, err));
    *size = last ? filled : whole_lines(block, filled);
    if (!last && *size == 0)
        return zg_fail(err, ZG_ERR_LIMIT, "a line is longer than the limit of 1 MiB");
    lines->rest_size = filled - *size;
    memcpy(lines->rest, block + *size, lines->rest_size);
    lines->started = true;
    lines->finished = last;
    return ZG_OK;
}

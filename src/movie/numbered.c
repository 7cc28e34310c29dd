#include "movie/numbered.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 20 };

zg_status zg_numbered_parse(const char *pattern, zg_numbered *names, zg_error *err) {
    *names = (zg_numbered){.digits = 0};
    char *out = names->before, *end = out + sizeof names->before - 1;
    int numbers = 0;
    for (const char *at = pattern; *at; at++) {
        size_t figures = *at == '%' ? strspn(at + 1, "0123456789") : 0;
        if (*at == '%' && figures <= 3 && at[1 + figures] == 'd' && !strchr(at, '/')) {
            names->digits = (int)strtol(at + 1, nullptr, 10);
            numbers++;
            at += 1 + figures;
            out = names->after;
            end = out + sizeof names->after - 1;
        } else if (out == end) {
            return zg_fail(err, ZG_ERR_USAGE, "this name is too long: %s", pattern);
        } else {
            *out++ = *at;
            at += at[0] == '%' && at[1] == '%';
        }
    }
    if (numbers != 1 || names->digits > MOST_DIGITS)
        return zg_fail(err, ZG_ERR_USAGE,
                       "%s needs one place for the frame's number, as in 'frames/%%04d.png'",
                       pattern);
    return ZG_OK;
}

void zg_numbered_path(const zg_numbered *names, int64_t number, char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s%0*" PRId64 "%s", names->before, names->digits & 31, number,
             names->after);
}

int zg_numbered_folder_length(const zg_numbered *names) {
    const char *slash = strrchr(names->before, '/');
    return slash ? (int)(slash - names->before) + 1 : 0;
}

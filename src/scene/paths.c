#include "scene/paths.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "store/store.h"

bool zg_path_is_demo(const char *source) {
    return !strncmp(source, "demo:", strlen("demo:"));
}

bool zg_path_is_local(const char *source) {
    return !strstr(source, "://") && !zg_path_is_demo(source);
}

static mode_t mode_of(const char *path) {
    struct stat facts;
    return stat(path, &facts) ? 0 : facts.st_mode;
}

bool zg_path_is_file(const char *path) {
    return S_ISREG(mode_of(path));
}

bool zg_path_is_folder(const char *path) {
    return S_ISDIR(mode_of(path));
}

bool zg_path_is_stream(const char *path) {
    mode_t mode = mode_of(path);
    return mode && !S_ISREG(mode) && !S_ISDIR(mode);
}

static zg_status join(const char *folder, const char *rest, char **path, zg_error *err) {
    const char *slash = !*rest || folder[strlen(folder) - 1] == '/' ? "" : "/";
    if (asprintf(path, "%s%s%s", folder, slash, rest) >= 0)
        return ZG_OK;
    *path = nullptr;
    return zg_out_of_memory(err);
}

/* Follows links in the longest existing start of `path` that ends by `length`. */
static zg_status follow_links(const char *path, size_t length, char **out, zg_error *err) {
    char start[PATH_MAX], real[PATH_MAX];
    *out = nullptr;
    if (strlen(path) >= PATH_MAX)
        return zg_fail(err, ZG_ERR_LIMIT, "a path is longer than the limit of %d bytes", PATH_MAX);
    for (;;) {
        *(char *)mempcpy(start, path, length) = 0;
        if (realpath(length ? start : *path == '/' ? "/" : ".", real))
            return join(real, path + length + strspn(path + length, "/"), out, err);
        if (length == 0)
            return zg_fail(err, ZG_ERR_IO, "the working folder: %s", strerror(errno));
        const char *slash = strrchr(start, '/');
        length = slash ? (size_t)(slash - start) : 0;
    }
}

zg_status zg_path_real(const char *path, char **real, zg_error *err) {
    return follow_links(path, strlen(path), real, err);
}

zg_status zg_path_absolute(const char *folder, const char *path, char **absolute, zg_error *err) {
    char *whole = nullptr;
    *absolute = nullptr;
    if (!*path)
        return zg_fail(err, ZG_ERR_USAGE, "the path is empty");
    ZG_TRY(*path == '/' ? join(path, "", &whole, err)
                        : join(folder ? folder : ".", path, &whole, err));
    for (size_t end = strlen(whole); end > 1 && whole[end - 1] == '/'; end--)
        whole[end - 1] = 0;
    if (*path == '/') {
        *absolute = whole;
        return ZG_OK;
    }
    const char *last = strrchr(whole, '/');
    bool dots = !strcmp(last, "/.") || !strcmp(last, "/..");
    zg_status status =
        follow_links(whole, dots ? strlen(whole) : (size_t)(last - whole), absolute, err);
    free(whole);
    return status;
}

zg_status zg_path_folder(const char *path, char **folder, zg_error *err) {
    char *real = nullptr;
    *folder = nullptr;
    ZG_TRY(zg_path_real(path, &real, err));
    zg_status status = join(dirname(real), "", folder, err);
    free(real);
    return status;
}

bool zg_path_within(const char *path, const char *outer) {
    size_t length = strlen(outer);
    return !strncmp(path, outer, length) && (!path[length] || path[length] == '/');
}

zg_status zg_path_relative(const char *folder, const char *path, char **relative, zg_error *err) {
    size_t shared = 0;
    for (size_t i = 1; folder[i - 1] && folder[i - 1] == path[i - 1]; i++)
        if ((!folder[i] || folder[i] == '/') && path[i] == '/')
            shared = i;
    if (shared == 0)
        return join(path, "", relative, err);
    size_t steps = 0;
    for (const char *c = folder + shared; *c; c++)
        steps += *c == '/';
    const char *rest = path + shared + 1;
    char *end = *relative = malloc(3 * steps + strlen(rest) + 1);
    if (!end)
        return zg_out_of_memory(err);
    while (steps--)
        end = stpcpy(end, "../");
    stpcpy(end, rest);
    return ZG_OK;
}

char *zg_source_without_secrets(const char *source) {
    char *address = zg_address_without_secrets(source), *whole = nullptr;
    const char *choice = strrchr(source, '#');
    if (!address || !choice || strchr(choice, '@') || strchr(address, '#'))
        return address;
    int length = asprintf(&whole, "%s%s", address, choice);
    free(address);
    return length < 0 ? nullptr : whole;
}

const char *zg_path_without_choice(const char *path, char out[PATH_MAX]) {
    const char *mark = strrchr(path, '#');
    if (!mark || mode_of(path))
        return path;
    snprintf(out, PATH_MAX, "%.*s", (int)(mark - path), path);
    return out;
}

bool zg_path_leads_somewhere(const char *path) {
    char store[PATH_MAX];
    return mode_of(zg_path_without_choice(path, store)) || errno == ENOTDIR;
}

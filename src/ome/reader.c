#include "ome/reader.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/numbers.h"

json_object *zg_ome_get(const zg_node *node, const char *key) {
    json_object *value = zg_json_get(zg_json_get(node->attributes, "ome"), key);
    return value ? value : zg_json_get(node->attributes, key);
}

void zg_ome_copy_text(char *out, size_t capacity, const char *text) {
    size_t length = strnlen(text, capacity - 1);
    while (length > 0 && (text[length] & 0xc0) == 0x80)
        length--;
    memcpy(out, text, length);
    out[length] = 0;
}

bool zg_ome_word(json_object *value, char *out, size_t capacity) {
    int64_t number = 0;
    const char *text = zg_json_text(value);
    if (text)
        zg_ome_copy_text(out, capacity, text);
    else if (zg_json_integer(value, &number))
        snprintf(out, capacity, "%" PRId64, number);
    else
        return false;
    return true;
}

zg_status zg_ome_path(const char *base, json_object *value, const char *what, char out[ZG_KEY_SIZE],
                      zg_error *err) {
    char relative[2 * ZG_KEY_SIZE]; /* so that a path that is too long stays too long */
    if (!zg_ome_word(value, relative, sizeof relative))
        return zg_fail(err, ZG_ERR_FORMAT, "%s has no \"path\"", what);
    return zg_path_join(base, relative, out, err);
}

zg_status zg_ome_add_path(zg_names *paths, const char *base, const char *relative, zg_error *err) {
    char path[ZG_KEY_SIZE];
    if (zg_path_join(base, relative, path, nullptr) != ZG_OK)
        return ZG_OK;
    return zg_names_add(paths, path, strlen(path), err);
}

zg_status zg_ome_prefetch(const zg_ome_reader *reader, const zg_names *paths, zg_error *err) {
    return zg_zarr_prefetch(reader->zarr, (const char *const *)paths->items, paths->count,
                            reader->io, err);
}

void zg_ome_node_name(const zg_ome_reader *reader, const zg_node *node, char out[ZG_NAME_SIZE]) {
    static const char *const suffixes[] = {".zip", ".ozx", ".zarr", ".ome"};
    const char *path = *node->path ? node->path : zg_store_name(zg_zarr_store(reader->zarr));
    const char *end = path + strlen(path);
    while (end > path && end[-1] == '/')
        end--;
    const char *start = end;
    while (start > path && start[-1] != '/')
        start--;
    for (size_t i = 0; i < ZG_COUNT(suffixes); i++) {
        size_t length = strlen(suffixes[i]);
        if ((size_t)(end - start) > length && !strncmp(end - length, suffixes[i], length))
            end -= length;
    }
    zg_ome_copy_text(out, ZG_MIN((size_t)(end - start) + 1, ZG_NAME_SIZE), start);
}

void zg_ome_blame(const zg_node *node, zg_error *err) {
    zg_error_prefix(err, "%s%s%s", node->path, *node->path ? "/" : "",
                    node->format == 2 ? ".zattrs" : "zarr.json");
}

bool zg_ome_chosen(const zg_ome_reader *reader, const char *word) {
    for (int i = 0; reader->choices && i < reader->choices->count; i++)
        if (!strcmp(reader->choices->words[i], word))
            return reader->choices->used[i] = true;
    return false;
}

void zg_ome_notice(const zg_ome_reader *reader, const char *format, ...) {
    if (!reader->notice)
        return;
    char text[ZG_OME_NOTICE_SIZE], escaped[ZG_OME_NOTICE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    zg_escape_controls(escaped, sizeof escaped, text);
    size_t used = strlen(reader->notice);
    if (strstr(reader->notice, escaped) || used + sizeof "; " >= ZG_OME_NOTICE_SIZE)
        return;
    char *end = used ? stpcpy(reader->notice + used, "; ") : reader->notice;
    zg_ome_copy_text(end, ZG_OME_NOTICE_SIZE - (size_t)(end - reader->notice), escaped);
}

void zg_ome_list(const zg_names *names, char out[ZG_OME_LIST_SIZE]) {
    enum { ROOM = ZG_OME_LIST_SIZE - sizeof " and 18446744073709551615 more" };
    size_t used = 0;
    out[0] = 0;
    for (size_t i = 0; i < names->count; i++) {
        char name[ZG_NAME_SIZE];
        zg_ome_copy_text(name, sizeof name, names->items[i]);
        if (used + strlen(name) + sizeof ", " > ROOM) {
            snprintf(out + used, ZG_OME_LIST_SIZE - used, " and %zu more", names->count - i);
            return;
        }
        used += (size_t)snprintf(out + used, ZG_OME_LIST_SIZE - used, "%s%s", i ? ", " : "", name);
    }
}

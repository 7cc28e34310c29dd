/* Reading JSON: every document in the library is parsed here, within stated limits. */
#ifndef ZG_BASE_JSON_H
#define ZG_BASE_JSON_H

#include <json-c/json.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum { ZG_JSON_MAX_BYTES = 64 << 20, ZG_JSON_MAX_DEPTH = 64, ZG_JSON_MAX_VALUES = 2000000 };

/* Accepts a byte order mark, bare NaN and Infinity, comments and trailing commas. An error names
 * the line. Release the result with json_object_put; it is never nullptr on success. */
zg_status zg_json_parse(const void *text, size_t size, json_object **json, zg_error *err);

/* The same for a file or pipe, whose name starts any message. */
zg_status zg_json_read_file(const char *path, json_object **json, zg_error *err);

/* The accessors take nullptr and values of the wrong type, so that they chain. They change nothing,
 * and are safe from several threads at once. */

/* nullptr if the member is absent or null. */
static inline json_object *zg_json_get(const json_object *object, const char *key) {
    return json_object_is_type(object, json_type_object) ? json_object_object_get(object, key)
                                                         : nullptr;
}

/* 0 for anything but a list. */
static inline size_t zg_json_count(const json_object *list) {
    return json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;
}

static inline json_object *zg_json_at(const json_object *list, size_t index) {
    return index < zg_json_count(list) ? json_object_array_get_idx(list, index) : nullptr;
}

/* nullptr for anything but a string. */
static inline const char *zg_json_text(json_object *value) {
    return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : nullptr;
}

/* Whether `value` is the string `text`. */
bool zg_json_is(json_object *value, const char *text);

/* False, leaving `*out` alone, for anything but a number. It may be NaN or infinite. */
bool zg_json_number(const json_object *value, double *out);

/* Likewise for a whole number that fits; 3.0 is one. */
bool zg_json_integer(const json_object *value, int64_t *out);

#endif

/* Building JSON. A failed allocation is remembered, so that it is checked once, at the end.
 *
 *     zg_json_writer out = {json_object_new_object(), false};
 *     json_object *list = zg_json_put(&out, out.root, "levels", json_object_new_array());
 *     zg_json_put_number(&out, list, nullptr, 0.5);
 *     return zg_json_finish(&out, text, err);
 */
#ifndef ZG_BASE_JSON_WRITE_H
#define ZG_BASE_JSON_WRITE_H

#include "base/json.h"

typedef struct {
    json_object *root;
    bool failed;
} zg_json_writer;

/* Adds a new value to an object, or to a list when `key` is nullptr. Returns it, or nullptr on
 * failure; `parent` and `value` may be such a nullptr. */
json_object *zg_json_put(zg_json_writer *out, json_object *parent, const char *key,
                         json_object *value);

static inline json_object *zg_json_put_list(zg_json_writer *out, json_object *parent,
                                            const char *key) {
    return zg_json_put(out, parent, key, json_object_new_array());
}

static inline json_object *zg_json_put_object(zg_json_writer *out, json_object *parent,
                                              const char *key) {
    return zg_json_put(out, parent, key, json_object_new_object());
}

/* These write null for nullptr text, and for a number that is not finite. */
void zg_json_put_text(zg_json_writer *out, json_object *parent, const char *key, const char *text);
void zg_json_put_number(zg_json_writer *out, json_object *parent, const char *key, double value);
void zg_json_put_numbers(zg_json_writer *out, json_object *parent, const char *key,
                         const double *values, size_t count);

/* {"x": .., "y": .., "z": ..} */
void zg_json_put_point(zg_json_writer *out, json_object *parent, const char *key,
                       const double point[3]);

/* A finite number, in short text that parses back exactly. */
json_object *zg_json_new_number(double value);

/* Releases the root, and gives its text for the caller to free. It is indented, but a list or
 * small object that has no objects in it stays on one line. */
zg_status zg_json_finish(zg_json_writer *out, char **text, zg_error *err);

#endif

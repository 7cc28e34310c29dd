#include "base/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/whole_file.h"

static zg_status too_large(zg_error *err) {
    return zg_fail(err, ZG_ERR_LIMIT, "the JSON is larger than the limit of %d MiB",
                   ZG_JSON_MAX_BYTES >> 20);
}

static size_t count_byte(const char *text, size_t size, char byte) {
    size_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += text[i] == byte;
    return count;
}

/* A parsed value takes hundreds of bytes, so the size of the text is no bound on memory. And json-c
 * before 0.17 crashes or drops members if memory runs out, so see first that there is enough. */
static zg_status check_size(const char *text, size_t size, zg_error *err) {
    enum { BYTES_PER_VALUE = 256, BYTES_PER_OBJECT = 1024 };
    if (size > ZG_JSON_MAX_BYTES)
        return too_large(err);
    size_t objects = count_byte(text, size, '{');
    size_t values = objects + count_byte(text, size, ',') + count_byte(text, size, '[');
    if (values > ZG_JSON_MAX_VALUES)
        return zg_fail(err, ZG_ERR_LIMIT, "the JSON has more than the limit of %d values",
                       ZG_JSON_MAX_VALUES);
    void *volatile room =
        malloc(4 * size + (values + 1) * BYTES_PER_VALUE + objects * BYTES_PER_OBJECT);
    if (!room)
        return zg_out_of_memory(err);
    free(room);
    return ZG_OK;
}

static zg_status syntax_error(enum json_tokener_error cause, const char *text, size_t at,
                              zg_error *err) {
    size_t line = 1 + count_byte(text, at, '\n');
    if (cause == json_tokener_error_depth)
        return zg_fail(err, ZG_ERR_LIMIT, "line %zu: JSON nested deeper than the limit of %d", line,
                       ZG_JSON_MAX_DEPTH);
    return zg_fail(err, ZG_ERR_FORMAT, "line %zu: not valid JSON: %s", line,
                   cause == json_tokener_success ? "expected one object or list, and no more"
                                                 : json_tokener_error_desc(cause));
}

zg_status zg_json_parse(const void *text, size_t size, json_object **json, zg_error *err) {
    const char *start = size ? text : "";
    *json = nullptr;
    if (size >= 3 && !memcmp(start, "\xef\xbb\xbf", 3)) {
        start += 3;
        size -= 3;
    }
    ZG_TRY(check_size(start, size, err));
    if (memchr(start, 0, size))
        return zg_fail(err, ZG_ERR_FORMAT, "not valid JSON: it is binary or UTF-16, not UTF-8");
    json_tokener *tokener = json_tokener_new_ex(ZG_JSON_MAX_DEPTH);
    if (!tokener)
        return zg_out_of_memory(err);
    json_object *parsed = json_tokener_parse_ex(tokener, start, (int)size);
    size_t end = json_tokener_get_parse_end(tokener);
    if (json_tokener_get_error(tokener) == json_tokener_continue)
        parsed = json_tokener_parse_ex(tokener, "\n", sizeof "\n"); /* the zero ends the text */
    enum json_tokener_error cause = json_tokener_get_error(tokener);
    json_tokener_free(tokener);
    if (!parsed || end < size) {
        json_object_put(parsed);
        return syntax_error(cause, start, end, err);
    }
    *json = parsed;
    return ZG_OK;
}

zg_status zg_json_read_file(const char *path, json_object **json, zg_error *err) {
    char *text = nullptr;
    size_t size = 0;
    *json = nullptr;
    ZG_TRY(zg_read_whole_file(path, ZG_JSON_MAX_BYTES, &text, &size, err));
    zg_status status = zg_json_parse(text, size, json, err);
    free(text);
    if (status != ZG_OK)
        zg_error_prefix(err, "%s", path);
    return status;
}

bool zg_json_is(json_object *value, const char *text) {
    const char *found = zg_json_text(value);
    return found && !strcmp(found, text);
}

bool zg_json_number(const json_object *value, double *out) {
    if (!json_object_is_type(value, json_type_double) && !json_object_is_type(value, json_type_int))
        return false;
    *out = json_object_get_double(value);
    return true;
}

bool zg_json_integer(const json_object *value, int64_t *out) {
    double number;
    if (!zg_json_number(value, &number))
        return false;
    bool fits = json_object_is_type(value, json_type_int)
                    ? number < 0 || json_object_get_uint64(value) <= INT64_MAX
                    : number == floor(number) && fabs(number) <= 0x1p53;
    if (fits)
        *out = json_object_get_int64(value);
    return fits;
}

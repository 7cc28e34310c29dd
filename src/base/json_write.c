#include "base/json_write.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/decimal.h"
#include "base/text_stream.h"

static bool attach(json_object *parent, const char *key, json_object *value) {
    return parent && !(key ? json_object_object_add(parent, key, value)
                           : json_object_array_add(parent, value));
}

json_object *zg_json_put(zg_json_writer *out, json_object *parent, const char *key,
                         json_object *value) {
    if (value && attach(parent, key, value))
        return value;
    json_object_put(value);
    out->failed = true;
    return nullptr;
}

void zg_json_put_text(zg_json_writer *out, json_object *parent, const char *key, const char *text) {
    if (text)
        zg_json_put(out, parent, key, json_object_new_string(text));
    else
        out->failed |= !attach(parent, key, nullptr);
}

json_object *zg_json_new_number(double value) {
    char text[ZG_DECIMAL_SIZE];
    return json_object_new_double_s(value, zg_decimal_format(value, text));
}

void zg_json_put_number(zg_json_writer *out, json_object *parent, const char *key, double value) {
    if (isfinite(value))
        zg_json_put(out, parent, key, zg_json_new_number(value));
    else
        zg_json_put_text(out, parent, key, nullptr);
}

void zg_json_put_numbers(zg_json_writer *out, json_object *parent, const char *key,
                         const double *values, size_t count) {
    json_object *list = zg_json_put(out, parent, key, json_object_new_array());
    for (size_t i = 0; i < count; i++)
        zg_json_put_number(out, list, nullptr, values[i]);
}

void zg_json_put_point(zg_json_writer *out, json_object *parent, const char *key,
                       const double point[3]) {
    static const char *const names[] = {"x", "y", "z"};
    json_object *object = zg_json_put(out, parent, key, json_object_new_object());
    for (int axis = 0; axis < 3; axis++)
        zg_json_put_number(out, object, names[axis], point[axis]);
}

static bool fits_one_line(json_object *value, bool nested) {
    enum { SMALL = 3 };
    if (!json_object_is_type(value, json_type_object)) {
        for (size_t i = 0; i < zg_json_count(value); i++)
            if (!fits_one_line(zg_json_at(value, i), true))
                return false;
        return true;
    }
    bool fits = !nested && json_object_object_length(value) <= SMALL;
    json_object_iter member;
    json_object_object_foreachC(value, member) {
        fits = fits && fits_one_line(member.val, true);
    }
    return fits;
}

static bool print_scalar(FILE *stream, json_object *value) {
    errno = 0; /* json-c leaves out what it has no memory for */
    const char *text = json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE);
    if (errno == ENOMEM)
        return false;
    /* JSON allows C1 controls and DEL as they are, but a terminal may act on them. */
    for (const unsigned char *c = (const unsigned char *)text; c && *c; c++) {
        bool c1_control = c[0] == 0xc2 && c[1] >= 0x80 && c[1] <= 0x9f;
        c += c1_control;
        if ((c1_control || *c == 0x7f ? fprintf(stream, "\\u%04x", *c) : fputc(*c, stream)) < 0)
            return false;
    }
    return text != nullptr;
}

static bool print_key(FILE *stream, const char *key) {
    json_object *text = json_object_new_string(key);
    bool printed = text && print_scalar(stream, text) && fputs(": ", stream) >= 0;
    json_object_put(text);
    return printed;
}

static void print_gap(FILE *stream, bool first, bool one_line, int depth) {
    if (one_line)
        fputs(first ? "" : ", ", stream);
    else
        fprintf(stream, "%s\n%*s", first ? "" : ",", 2 * depth, "");
}

static bool print_value(FILE *stream, json_object *value, int depth) {
    bool is_object = json_object_is_type(value, json_type_object);
    if (!is_object && !json_object_is_type(value, json_type_array))
        return print_scalar(stream, value);
    bool one_line = fits_one_line(value, false), printed = true;
    fputc(is_object ? '{' : '[', stream);
    if (is_object) {
        int count = 0;
        json_object_iter member;
        json_object_object_foreachC(value, member) {
            print_gap(stream, count++ == 0, one_line, depth + 1);
            printed &= print_key(stream, member.key) && print_value(stream, member.val, depth + 1);
        }
    }
    for (size_t i = 0; i < zg_json_count(value); i++) {
        print_gap(stream, i == 0, one_line, depth + 1);
        printed &= print_value(stream, zg_json_at(value, i), depth + 1);
    }
    print_gap(stream, true, one_line, depth);
    return fputc(is_object ? '}' : ']', stream) >= 0 && printed;
}

zg_status zg_json_finish(zg_json_writer *out, char **text, zg_error *err) {
    size_t size = 0;
    *text = nullptr;
    FILE *stream = out->root && !out->failed ? zg_text_stream(text, &size) : nullptr;
    bool printed = stream && print_value(stream, out->root, 0) && !ferror(stream);
    printed &= stream && !fclose(stream);
    json_object_put(out->root);
    out->root = nullptr;
    if (printed)
        return ZG_OK;
    free(*text);
    *text = nullptr;
    return zg_out_of_memory(err);
}

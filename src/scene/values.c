/* The general option types. */
#include "scene/values.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/decimal.h"
#include "scene/color.h"

#define SPACES " \t\r\n"

enum { MAX_NUMBERS = 16 };

const char *const zg_space_axis_names[3] = {"x", "y", "z"};

bool zg_is_word(const char *text, const char *word) {
    size_t length = strlen(word);
    text += strspn(text, SPACES);
    return !strncasecmp(text, word, length) && !text[length + strspn(text + length, SPACES)];
}

bool zg_option_unsets(const zg_option *option, const char *text) {
    return (zg_is_word(option->initial, "auto") || zg_is_word(option->initial, "none")) &&
           zg_is_word(text, option->initial);
}

zg_status zg_option_malformed(const zg_option *option, const char *text, zg_error *err) {
    return zg_fail(err, ZG_ERR_USAGE, "'%s' does not have the form %s", text, option->argument);
}

int zg_parse_numbers(const char *text, double *numbers, int capacity) {
    for (int count = 0; count < capacity;) {
        char *end = nullptr;
        numbers[count] = zg_decimal_parse(text, &end) + 0.0; /* no negative zero */
        if (end == text || !isfinite(numbers[count++]))
            return -1;
        text = end + strspn(end, SPACES);
        if (!*text)
            return count;
        text += strchr(",:;", *text) != nullptr;
        if (text == end)
            return -1;
    }
    return -1;
}

bool zg_parse_integer(const char *text, int64_t *value) {
    double number = 0;
    if (zg_parse_numbers(text, &number, 1) != 1 || number != floor(number) || fabs(number) > 0x1p53)
        return false;
    *value = (int64_t)number;
    return true;
}

static bool copy_trimmed(char out[ZG_NAME_SIZE], const char *start, const char *end) {
    while (start < end && strchr(SPACES, *start))
        start++;
    while (end > start && strchr(SPACES, end[-1]))
        end--;
    if (start == end || end - start >= ZG_NAME_SIZE)
        return false;
    *(char *)mempcpy(out, start, (size_t)(end - start)) = 0;
    return true;
}

int zg_parse_pairs(const char *text, zg_pair *pairs, int capacity) {
    for (int count = 0; count < capacity; text++) {
        const char *end = strchrnul(text, ','), *equals = strchrnul(text, '=');
        zg_pair *pair = &pairs[count++];
        if (equals >= end || !copy_trimmed(pair->key, text, equals) ||
            !copy_trimmed(pair->value, equals + 1, end))
            return -1;
        for (const zg_pair *earlier = pairs; earlier < pair; earlier++)
            if (!strcmp(earlier->key, pair->key))
                return -1;
        text = end;
        if (!*text)
            return count;
    }
    return -1;
}

int zg_space_axis_named(const char *name) {
    for (int axis = 0; axis < 3; axis++)
        if (zg_is_word(name, zg_space_axis_names[axis]))
            return axis;
    return -1;
}

json_object *zg_json_written(zg_json_writer *out) {
    if (!out->failed)
        return out->root;
    json_object_put(out->root);
    return nullptr;
}

json_object *zg_json_unset(const zg_option *option) {
    return json_object_new_string(option->initial);
}

static zg_status check_range(const zg_option *option, double value, zg_error *err) {
    bool above = option->flags & ZG_OPTION_ABOVE_LOW;
    if ((option->low == 0 && option->high == 0) ||
        ((above ? value > option->low : value >= option->low) && value <= option->high))
        return ZG_OK;
    char text[ZG_DECIMAL_SIZE];
    return zg_fail(err, ZG_ERR_USAGE, "%s is out of range: it must be %s %g and at most %g",
                   zg_decimal_format(value, text), above ? "above" : "at least", option->low,
                   option->high);
}

static zg_status parse_flag([[maybe_unused]] const zg_option *option, const char *text, void *field,
                            zg_error *err) {
    static const char *const words[] = {"off", "on", "false", "true", "no", "yes", "0", "1"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (zg_is_word(text, words[i])) {
            *(bool *)field = i % 2;
            return ZG_OK;
        }
    }
    return zg_fail(err, ZG_ERR_USAGE, "'%s' is neither on nor off", text);
}

static json_object *flag_to_json([[maybe_unused]] const zg_option *option, const void *field) {
    return json_object_new_boolean(*(const bool *)field);
}

const zg_option_type zg_type_flag = {parse_flag, flag_to_json, 0};

static zg_status parse_integer(const zg_option *option, const char *text, void *field,
                               zg_error *err) {
    int64_t value = -1;
    if (!zg_option_unsets(option, text)) {
        if (!zg_parse_integer(text, &value))
            return zg_fail(err, ZG_ERR_USAGE, "'%s' is not a whole number", text);
        ZG_TRY(check_range(option, (double)value, err));
    }
    *(int *)field = (int)value;
    return ZG_OK;
}

static json_object *integer_to_json(const zg_option *option, const void *field) {
    int value = *(const int *)field;
    return value == -1 && zg_option_unsets(option, option->initial) ? zg_json_unset(option)
                                                                    : json_object_new_int(value);
}

const zg_option_type zg_type_integer = {parse_integer, integer_to_json, 0};

static zg_status parse_number(const zg_option *option, const char *text, void *field,
                              zg_error *err) {
    double value = zg_is_word(text, "none") ? INFINITY : NAN;
    if (!zg_option_unsets(option, text)) {
        if (zg_parse_numbers(text, &value, 1) != 1)
            return zg_fail(err, ZG_ERR_USAGE, "'%s' is not a finite number", text);
        ZG_TRY(check_range(option, value, err));
    }
    *(double *)field = value;
    return ZG_OK;
}

static json_object *number_to_json(const zg_option *option, const void *field) {
    double value = *(const double *)field;
    return isfinite(value) ? zg_json_new_number(value) : zg_json_unset(option);
}

const zg_option_type zg_type_number = {parse_number, number_to_json, 0};

static zg_status parse_numbers(const zg_option *option, const char *text, void *field,
                               zg_error *err) {
    int count = (int)(option->size / sizeof(double));
    double values[MAX_NUMBERS];
    for (int i = 0; i < MAX_NUMBERS; i++)
        values[i] = NAN;
    if (!zg_option_unsets(option, text)) {
        if (zg_parse_numbers(text, values, MAX_NUMBERS) != count)
            return zg_fail(err, ZG_ERR_USAGE, "'%s' is not %d numbers, as in %s", text, count,
                           option->argument);
        for (int i = 0; i < count; i++)
            ZG_TRY(check_range(option, values[i], err));
    }
    memcpy(field, values, option->size);
    return ZG_OK;
}

static json_object *numbers_to_json(const zg_option *option, const void *field) {
    const double *values = field;
    if (isnan(values[0]))
        return zg_json_unset(option);
    zg_json_writer out = {json_object_new_array(), false};
    for (size_t i = 0; i < option->size / sizeof *values; i++)
        zg_json_put_number(&out, out.root, nullptr, values[i]);
    return zg_json_written(&out);
}

const zg_option_type zg_type_numbers = {parse_numbers, numbers_to_json, 0};

static zg_status parse_range(const zg_option *option, const char *text, void *field,
                             zg_error *err) {
    double ends[2];
    ZG_TRY(parse_numbers(option, text, ends, err));
    if (ends[0] == ends[1])
        return zg_fail(err, ZG_ERR_USAGE, "the two ends of '%s' must differ", text);
    memcpy(field, ends, sizeof ends);
    return ZG_OK;
}

const zg_option_type zg_type_range = {parse_range, numbers_to_json, ':'};

static zg_status parse_point(const zg_option *option, const char *text, void *field,
                             zg_error *err) {
    double point[3] = {NAN, NAN, NAN};
    zg_pair pairs[3];
    int count = zg_option_unsets(option, text) ? 0 : zg_parse_pairs(text, pairs, 3);
    if (count < 0)
        return zg_option_malformed(option, text, err);
    if (count > 0)
        memcpy(point, field, sizeof point);
    for (int i = 0; i < count; i++) {
        int axis = zg_space_axis_named(pairs[i].key);
        if (axis < 0)
            return zg_fail(err, ZG_ERR_USAGE, "'%s' is not x, y or z", pairs[i].key);
        ZG_TRY(parse_number(option, pairs[i].value, &point[axis], err));
    }
    memcpy(field, point, sizeof point);
    return ZG_OK;
}

static json_object *point_to_json(const zg_option *option, const void *field) {
    const double *point = field;
    if (isnan(point[0]) && isnan(point[1]) && isnan(point[2]))
        return zg_json_unset(option);
    zg_json_writer out = {json_object_new_object(), false};
    for (int axis = 0; axis < 3; axis++)
        if (!isnan(point[axis]))
            zg_json_put_number(&out, out.root, zg_space_axis_names[axis], point[axis]);
    return zg_json_written(&out);
}

const zg_option_type zg_type_point = {parse_point, point_to_json, 0};

static zg_status unknown_choice(const zg_option *option, const char *text, zg_error *err) {
    char list[256] = "";
    size_t used = 0;
    for (const char *const *choice = option->choices; *choice && used < sizeof list; choice++)
        used += (size_t)snprintf(list + used, sizeof list - used, used ? ", %s" : "%s", *choice);
    return zg_fail(err, ZG_ERR_USAGE, "'%s' is not one of %s", text, list);
}

/* A choice between two may be kept in a bool. */
static zg_status parse_choice(const zg_option *option, const char *text, void *field,
                              zg_error *err) {
    int place = 0;
    while (option->choices[place] && !zg_is_word(text, option->choices[place]))
        place++;
    if (!option->choices[place]) {
        if (!zg_option_unsets(option, text))
            return unknown_choice(option, text, err);
        place = -1;
    }
    if (option->size == sizeof(bool))
        *(bool *)field = place;
    else
        memcpy(field, &place, sizeof place);
    return ZG_OK;
}

static json_object *choice_to_json(const zg_option *option, const void *field) {
    int place = 0;
    if (option->size == sizeof(bool))
        place = *(const bool *)field;
    else
        memcpy(&place, field, sizeof place);
    return place < 0 ? zg_json_unset(option) : json_object_new_string(option->choices[place]);
}

const zg_option_type zg_type_choice = {parse_choice, choice_to_json, 0};

static zg_status parse_text(const zg_option *option, const char *text, void *field, zg_error *err) {
    if (strlen(text) >= option->size)
        return zg_fail(err, ZG_ERR_USAGE, "the text is longer than the limit of %zu bytes",
                       option->size - 1);
    /* The padding matters: styles are compared as bytes. */
    strncpy(field, zg_option_unsets(option, text) ? "" : text, option->size);
    return ZG_OK;
}

static json_object *text_to_json(const zg_option *option, const void *field) {
    return *(const char *)field ? json_object_new_string(field) : zg_json_unset(option);
}

const zg_option_type zg_type_text = {parse_text, text_to_json, 0};

static zg_status parse_color(const zg_option *option, const char *text, void *field,
                             zg_error *err) {
    bool is_ramp = false;
    if (!zg_option_unsets(option, text))
        ZG_TRY(zg_color_table(text, nullptr, &is_ramp, err));
    return parse_text(option, text, field, err);
}

const zg_option_type zg_type_color = {parse_color, text_to_json, 0};

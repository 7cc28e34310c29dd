/* Looking options up, and moving their values between text, JSON and fields. */
#include "scene/options.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/text_stream.h"
#include "scene/color.h"
#include "scene/values.h"

const char *zg_option_key(const zg_option *option, char key[ZG_NAME_SIZE]) {
    size_t i = 0;
    do
        key[i] = option->name[i] == '-' ? '_' : option->name[i];
    while (key[i++]);
    return key;
}

static bool same_letter(char ours, char given) {
    return ours == given || (ours == '-' && given == '_');
}

static bool is_named(const zg_option *option, const char *name) {
    size_t i = 0;
    while (name[i] && same_letter(option->name[i], name[i]))
        i++;
    return !name[i] && !option->name[i];
}

const zg_option *zg_option_named(const char *name) {
    const zg_option *option = nullptr;
    for (size_t row = 0; (option = zg_option_at(row)) && !is_named(option, name);)
        row++;
    return option;
}

zg_status zg_option_rows_set(const zg_option *rows, const char *name, const char *text, void *owner,
                             const zg_option **found, zg_error *err) {
    while (rows->name && !is_named(rows, name))
        rows++;
    if (!rows->name)
        return zg_fail(err, ZG_ERR_USAGE, "unknown option '%s'", name);
    if (!text)
        return zg_fail(err, ZG_ERR_USAGE, "--%s needs a value", rows->name);
    if (found)
        *found = rows;
    return zg_option_parse(rows, text, owner, err);
}

/* How many letters must be added, dropped or changed. */
static size_t edit_distance(const char *ours, const char *given) {
    size_t length = strlen(ours), row[ZG_NAME_SIZE];
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (size_t j = 0; given[j] && j < ZG_NAME_SIZE; j++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t changed = diagonal + !same_letter(ours[i - 1], given[j]);
            diagonal = row[i];
            row[i] = ZG_MIN(changed, ZG_MIN(row[i], row[i - 1]) + 1);
        }
    }
    return row[length];
}

zg_status zg_option_unknown(const char *name, zg_error *err) {
    const zg_option *option = nullptr, *nearest = nullptr;
    size_t least = 1 + ZG_MIN(strlen(name) / 2, 2);
    for (size_t row = 0; (option = zg_option_at(row)); row++) {
        size_t distance = edit_distance(option->name, name);
        if (distance < least) {
            least = distance;
            nearest = option;
        }
    }
    if (nearest)
        return zg_fail(err, ZG_ERR_USAGE, "unknown option '%s'; did you mean '%s'?", name,
                       nearest->name);
    return zg_fail(err, ZG_ERR_USAGE, "unknown option '%s'", name);
}

void *zg_scene_owner(const zg_scene *scene, zg_option_scope scope, int index) {
    if (scope == ZG_IN_SCENE)
        return index == 0 ? (void *)scene : nullptr;
    for (const zg_layer *layer = scene->layers; layer < scene->layers + scene->layer_count;
         layer++) {
        if (scope == ZG_IN_CHANNEL) {
            if (index < layer->channel_count)
                return &layer->channels[index];
            index -= layer->channel_count;
        } else if (zg_layer_has_scope(layer, scope) && index-- == 0) {
            return (void *)layer;
        }
    }
    return nullptr;
}

bool zg_layer_has_scope(const zg_layer *layer, zg_option_scope scope) {
    return scope == ZG_IN_LAYER || (scope == ZG_IN_GRID && layer->kind != ZG_LAYER_MARKS) ||
           (scope == ZG_IN_LABELS && layer->kind == ZG_LAYER_LABELS) ||
           (scope == ZG_IN_MARKS && layer->kind == ZG_LAYER_MARKS);
}

zg_status zg_option_parse(const zg_option *option, const char *text, void *owner, zg_error *err) {
    if (zg_is_word(text, "auto"))
        text = option->initial;
    zg_status status = option->act
                           ? option->act(owner, option, text, err)
                           : option->type->parse(option, text, zg_option_field(option, owner), err);
    if (status != ZG_OK)
        zg_error_prefix(err, "--%s", option->name);
    return status;
}

void zg_option_reset(const zg_option *option, void *owner) {
    zg_status status = zg_option_parse(option, option->initial, owner, nullptr);
    assert(status == ZG_OK);
    (void)status;
}

void zg_options_reset(zg_option_scope scope, void *owner) {
    const zg_option *option = nullptr;
    for (size_t row = 0; (option = zg_option_at(row)); row++)
        if (option->scope == scope && option->type)
            zg_option_reset(option, owner);
}

/* False for text with a zero byte in it, which would be cut short. */
static bool spell(FILE *out, json_object *value, char joiner) {
    bool clean = true;
    if (json_object_is_type(value, json_type_array)) {
        for (size_t i = 0; i < zg_json_count(value); i++) {
            if (i > 0)
                fputc(joiner, out);
            clean &= spell(out, zg_json_at(value, i), ':');
        }
    } else if (json_object_is_type(value, json_type_object)) {
        int count = 0;
        json_object_iter member;
        json_object_object_foreachC(value, member) {
            fprintf(out, count++ ? ",%s=" : "%s=", member.key);
            clean &= spell(out, member.val, ':');
        }
    } else if (json_object_is_type(value, json_type_boolean)) {
        fputs(json_object_get_boolean(value) ? "on" : "off", out);
    } else {
        const char *text = value ? json_object_get_string(value) : "auto";
        clean = text && strlen(text) >= (size_t)json_object_get_string_len(value);
        fputs(clean ? text : "", out);
    }
    return clean;
}

zg_status zg_option_spell(const zg_option *option, json_object *value, char **text, zg_error *err) {
    size_t size = 0;
    *text = nullptr;
    FILE *out = zg_text_stream(text, &size);
    if (!out)
        return zg_out_of_memory(err);
    bool clean = !value || spell(out, value,
                                 option->type && option->type->joiner ? option->type->joiner : ',');
    if (fflush(out) == 0 && size == 0 && !zg_json_text(value))
        fputs(option->initial, out);
    bool failed = ferror(out);
    if (!fclose(out) && !failed && clean)
        return ZG_OK;
    free(*text);
    *text = nullptr;
    return clean ? zg_out_of_memory(err)
                 : zg_fail(err, ZG_ERR_USAGE, "--%s: the text has a zero byte", option->name);
}

static void describe_option(zg_json_writer *out, const zg_option *option) {
    static const char *const scopes[] = {"scene",  "layer", "image", "channel",
                                         "labels", "marks", "engine"};
    bool ranged = option->low != 0 || option->high != 0;
    json_object *row = zg_json_put(out, out->root, nullptr, json_object_new_object());
    zg_json_put_text(out, row, "name", option->name);
    zg_json_put_text(out, row, "group", option->group);
    zg_json_put_text(out, row, "argument", option->argument);
    zg_json_put_text(out, row, "help", option->help);
    zg_json_put_text(out, row, "default", option->initial);
    zg_json_put_text(out, row, "scope", scopes[option->scope]);
    zg_json_put_number(out, row, "low", ranged ? option->low : NAN);
    zg_json_put_number(out, row, "high", ranged ? option->high : NAN);
    json_object *choices = zg_json_put(out, row, "choices", json_object_new_array());
    for (const char *const *choice = option->choices; choice && *choice; choice++)
        zg_json_put_text(out, choices, nullptr, *choice);
    json_object *examples = zg_json_put(out, row, "examples", json_object_new_array());
    bool is_map = false;
    for (size_t i = 0; option->type == &zg_type_color && zg_color_name(i, &is_map); i++)
        zg_json_put_text(out, examples, nullptr, zg_color_name(i, &is_map));
    zg_json_put(out, row, "repeats", json_object_new_boolean(option->flags & ZG_OPTION_REPEATS));
    zg_json_put(out, row, "path", json_object_new_boolean(option->flags & ZG_OPTION_PATH));
}

zg_status zg_option_rows_json(const zg_option *rows, char **json, zg_error *err) {
    zg_json_writer out = {json_object_new_array(), false};
    for (; rows->name; rows++)
        describe_option(&out, rows);
    return zg_json_finish(&out, json, err);
}

zg_status zg_options(char **json, zg_error *err) {
    zg_json_writer out = {json_object_new_array(), false};
    for (size_t row = 0; zg_option_at(row); row++)
        describe_option(&out, zg_option_at(row));
    return zg_json_finish(&out, json, err);
}

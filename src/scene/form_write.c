/* A scene as JSON, and as a command line. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scene/form.h"
#include "scene/layers.h"
#include "scene/paths.h"
#include "scene/values.h"
#include "store/store.h"

/* Without secrets, and relative to `folder` if that is set. "./" keeps a path from being taken for
 * the name of a label image. */
static void put_source(zg_json_writer *out, json_object *parent, const char *key,
                       const char *source, const char *folder) {
    char *text = nullptr, *relative = nullptr;
    if (zg_address_is_remote(source))
        text = zg_source_without_secrets(source);
    else if (!folder || *source != '/')
        text = strdup(source);
    else if (zg_path_relative(folder, source, &relative, nullptr) == ZG_OK &&
             asprintf(&text, *relative == '/' || !strncmp(relative, "../", 3) ? "%s" : "./%s",
                      relative) < 0)
        text = nullptr;
    zg_json_put(out, parent, key, text ? json_object_new_string(text) : nullptr);
    free(text);
    free(relative);
}

static bool is_stored_in(const zg_option *option, zg_option_scope scope, const void *owner) {
    return option->type && (scope == ZG_IN_LAYER ? zg_layer_has_scope(owner, option->scope)
                                                 : option->scope == scope);
}

/* Defaults are written too, so that a later release may change them. */
static void put_options(zg_json_writer *out, json_object *object, zg_option_scope scope,
                        const void *owner, const char *folder) {
    const zg_option *option = nullptr;
    for (size_t row = 0; (option = zg_option_at(row)); row++) {
        if (!is_stored_in(option, scope, owner))
            continue;
        char key[ZG_NAME_SIZE];
        const void *field = zg_option_field(option, owner);
        zg_option_key(option, key);
        if (option->type == &zg_type_path && *(char *const *)field)
            put_source(out, object, key, *(char *const *)field, folder);
        else
            zg_json_put(out, object, key, option->type->to_json(option, field));
    }
}

static void put_layer(zg_json_writer *out, json_object *list, const zg_layer *layer,
                      const char *folder) {
    json_object *object = zg_json_put(out, list, nullptr, json_object_new_object());
    zg_json_put_text(out, object, "kind", zg_layer_kind_names[layer->kind]);
    put_source(out, object, "source", layer->source, folder);
    if (layer->part > 0)
        zg_json_put_number(out, object, "part", layer->part);
    put_options(out, object, ZG_IN_LAYER, layer, folder);
    if (layer->kind != ZG_LAYER_IMAGE)
        return;
    json_object *channels = zg_json_put(out, object, "channels", json_object_new_array());
    for (int i = 0; i < layer->channel_count; i++) {
        const zg_channel_style *style = &layer->channels[i];
        json_object *entry = zg_json_put(out, channels, nullptr, json_object_new_object());
        zg_json_put_number(out, entry, "channel", (double)style->index);
        zg_json_put(out, entry, "visible", json_object_new_boolean(style->visible));
        put_options(out, entry, ZG_IN_CHANNEL, style, folder);
    }
}

zg_status zg_scene_write(const zg_scene *scene, const char *folder, char **json, zg_error *err) {
    zg_json_writer out = {json_object_new_object(), false};
    zg_json_put_number(&out, out.root, ZG_SCENE_VERSION_KEY, ZG_SCENE_VERSION);
    if (folder)
        zg_json_put_text(&out, out.root, ZG_SCENE_FOLDER_KEY, folder);
    put_options(&out, out.root, ZG_IN_SCENE, scene, folder);
    json_object *layers = zg_json_put(&out, out.root, "layers", json_object_new_array());
    for (int i = 0; i < scene->layer_count; i++)
        put_layer(&out, layers, &scene->layers[i], folder);
    return zg_json_finish(&out, json, err);
}

zg_status zg_scene_to_json(const zg_scene *scene, char **json, zg_error *err) {
    return zg_scene_write(scene, nullptr, json, err);
}

static void put_argument(zg_json_writer *out, const char *name, const char *value) {
    char flag[ZG_NAME_SIZE + 2];
    snprintf(flag, sizeof flag, "--%s", name);
    zg_json_put_text(out, out->root, nullptr, flag);
    if (value)
        zg_json_put_text(out, out->root, nullptr, value);
}

static void put_value(zg_json_writer *out, const zg_option *option, json_object *value) {
    char *text = nullptr, off[ZG_NAME_SIZE];
    if (zg_option_spell(option, value, &text, nullptr) != ZG_OK) {
        out->failed = true;
    } else if (strcmp(text, option->initial) != 0) {
        snprintf(off, sizeof off, "%s=off", option->name);
        bool turned_off = !option->argument && !strcmp(text, "off");
        put_argument(out, turned_off ? off : option->name, option->argument ? text : nullptr);
    }
    free(text);
}

static void put_changed_options(zg_json_writer *out, zg_option_scope scope, const void *owner) {
    const zg_option *option = nullptr;
    for (size_t row = 0; (option = zg_option_at(row)); row++) {
        if (!is_stored_in(option, scope, owner) || !strcmp(option->name, "name"))
            continue;
        json_object *value = option->type->to_json(option, zg_option_field(option, owner));
        out->failed |= !value;
        if (option->flags & ZG_OPTION_REPEATS)
            for (size_t i = 0; i < zg_json_count(value); i++)
                put_value(out, option, zg_json_at(value, i));
        else
            put_value(out, option, value);
        json_object_put(value);
    }
}

static void put_layer_source(zg_json_writer *out, const zg_scene *scene, int at) {
    const zg_layer *layer = &scene->layers[at];
    char place[ZG_DECIMAL_SIZE];
    bool as_image = layer->kind == ZG_LAYER_IMAGE ||
                    (layer->kind == ZG_LAYER_LABELS && zg_layer_has_own_grid(layer));
    if (layer->part == 0) {
        if (at > 0)
            put_argument(out, as_image ? "image" : zg_layer_kind_names[layer->kind], nullptr);
        put_source(out, out->root, nullptr, layer->source, nullptr);
    }
    /* A source of several images names them all, and SOURCE's options would reach later layers. */
    bool singled_out = layer->part > 0 || (at == 0 && !as_image && scene->layer_count > 1);
    for (int i = at + 1; i < scene->layer_count; i++)
        singled_out |= scene->layers[i].part > 0;
    if (singled_out)
        put_argument(out, "layer", zg_decimal_format(at, place));
}

zg_status zg_scene_to_arguments(const zg_scene *scene, char **json, zg_error *err) {
    zg_json_writer out = {json_object_new_array(), false};
    for (int at = 0; at < scene->layer_count; at++) {
        const zg_layer *layer = &scene->layers[at];
        put_layer_source(&out, scene, at);
        if (at == 0)
            put_changed_options(&out, ZG_IN_SCENE, scene);
        put_changed_options(&out, ZG_IN_LAYER, layer);
        int shown = 0;
        for (int i = 0; i < layer->channel_count; i++) {
            char index[ZG_DECIMAL_SIZE];
            if (!layer->channels[i].visible)
                continue;
            put_argument(&out, "channel",
                         zg_decimal_format((double)layer->channels[i].index, index));
            put_changed_options(&out, ZG_IN_CHANNEL, &layer->channels[i]);
            shown++;
        }
        if (layer->kind == ZG_LAYER_IMAGE && shown == 0)
            put_argument(&out, "channel", "none");
    }
    return zg_json_finish(&out, json, err);
}

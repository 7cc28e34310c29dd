/* Applying options one by one, as a command line does. */
#include "scene/edit.h"

#include <stdio.h>
#include <string.h>

#include "scene/layers.h"
#include "scene/values.h"

static bool has_layer(uint32_t layers, int place) {
    return layers >> place & 1;
}

int zg_image_axis_named(const zg_image *image, const char *name) {
    for (int axis = 0; axis < image->rank; axis++)
        if (!strcmp(image->axes[axis].name, name))
            return axis;
    for (int axis = 0; axis < image->rank; axis++)
        if (zg_is_word(image->axes[axis].name, name))
            return axis;
    if (zg_is_word(name, "t") || zg_is_word(name, "time"))
        return image->time_axis;
    if (zg_is_word(name, "c") || zg_is_word(name, "channel"))
        return image->channel_axis;
    int space = zg_space_axis_named(name);
    return space < 0 ? -1 : image->space_axis[space];
}

zg_status zg_scene_set_index(zg_scene *scene, const char *axis, int64_t index, zg_error *err) {
    /* Each axis gets one entry, under the name that the first image with it has for it. */
    bool is_time = zg_is_word(axis, "t");
    for (int i = 0; i < scene->layer_count; i++) {
        const zg_image *image = scene->layers[i].stored;
        int found = image ? zg_image_axis_named(image, axis) : -1;
        if (found >= 0) {
            axis = image->axes[found].name;
            is_time = found == image->time_axis;
            break;
        }
    }
    zg_indexes *at = &scene->at;
    int place = 0;
    while (place < at->count && strcmp(at->entries[place].axis, axis) != 0)
        place++;
    if (place == ZG_MAX_RANK)
        return zg_fail(err, ZG_ERR_USAGE, "at most %d axes can be given", ZG_MAX_RANK);
    if (place == at->count)
        snprintf(at->entries[at->count++].axis, ZG_NAME_SIZE, "%s", axis);
    at->entries[place].index = index;
    if (is_time)
        scene->wanted_time = NAN;
    return ZG_OK;
}

zg_status zg_act_at(zg_scene *scene, const zg_option *option, const char *text, zg_error *err) {
    if (zg_option_unsets(option, text)) {
        scene->at.count = 0;
        return ZG_OK;
    }
    zg_pair pairs[ZG_MAX_RANK];
    int count = zg_parse_pairs(text, pairs, ZG_MAX_RANK);
    if (count < 0)
        return zg_option_malformed(option, text, err);
    for (int i = 0; i < count; i++) {
        int64_t index = 0;
        if (!zg_parse_integer(pairs[i].value, &index) || index < 0)
            return zg_fail(err, ZG_ERR_USAGE, "%s=%s is no index: a whole number from 0",
                           pairs[i].key, pairs[i].value);
        ZG_TRY(zg_scene_set_index(scene, pairs[i].key, index, err));
    }
    return ZG_OK;
}

zg_status zg_act_plane(zg_scene *scene, const zg_option *option, const char *text, zg_error *err) {
    static const double angles[3][2] = {{0, 0}, {0, -90}, {-90, 0}};
    int plane = 0;
    ZG_TRY(zg_type_choice.parse(option, text, &plane, err));
    scene->camera.azimuth = angles[plane][0];
    scene->camera.elevation = angles[plane][1];
    return ZG_OK;
}

zg_status zg_act_channel(zg_scene *scene, const zg_option *option, const char *text,
                         zg_error *err) {
    zg_cursor *cursor = &scene->cursor;
    bool any_image = false;
    for (int i = 0; i < scene->layer_count; i++) {
        zg_layer *layer = &scene->layers[i];
        if (!has_layer(cursor->grids, i) || layer->kind != ZG_LAYER_IMAGE)
            continue;
        any_image = true;
        int64_t index = ZG_EVERY_CHANNEL;
        if (zg_option_unsets(option, text)) {
            ZG_TRY(zg_layer_show_active(scene, layer, err));
            cursor->chosen &= ~(1U << i);
        } else if (!strcmp(text, "none")) {
            zg_layer_hide_channels(layer);
        } else {
            ZG_TRY(zg_layer_find_channel(layer, text, &index, err));
            if (!has_layer(cursor->chosen, i))
                zg_layer_hide_channels(layer);
            cursor->chosen |= 1U << i;
            ZG_TRY(zg_layer_show_channel(layer, index, &cursor->next_channel, err));
        }
        cursor->channel = index;
    }
    if (!any_image && !zg_option_unsets(option, text) && strcmp(text, "0") != 0)
        return zg_fail(err, ZG_ERR_USAGE, "labels and marks have no channels to choose from");
    return ZG_OK;
}

zg_status zg_act_image(zg_scene *scene, [[maybe_unused]] const zg_option *option, const char *text,
                       zg_error *err) {
    return zg_scene_add_source(scene, text, err);
}

/* Where the layers that belong to the image named last end. */
static int end_of_image(const zg_scene *scene) {
    int at = scene->cursor.grids ? __builtin_ctz(scene->cursor.grids) + 1 : scene->layer_count;
    while (at < scene->layer_count && scene->layers[at].kind != ZG_LAYER_IMAGE)
        at++;
    return at;
}

/* Naming an overlay that the scene had before this command line picks it rather than doubles it. */
static int earlier_twin(const zg_scene *scene, int at) {
    const zg_layer *added = &scene->layers[at];
    for (int i = 0; i < at; i++) {
        const zg_layer *layer = &scene->layers[i];
        bool same_image = added->kind == ZG_LAYER_MARKS ||
                          zg_scene_parent(scene, i) == zg_scene_parent(scene, at);
        if (!has_layer(scene->cursor.named, i) && layer->kind == added->kind && same_image &&
            !strcmp(layer->source, added->source))
            return i;
    }
    return -1;
}

static zg_status add_overlay(zg_scene *scene, zg_layer_kind kind, int at, const char *source,
                             zg_error *err) {
    if (!strcmp(source, "none")) {
        for (int i = scene->layer_count - 1; i > 0; i--)
            if (scene->layers[i].kind == kind)
                zg_scene_remove_layer(scene, i);
        return ZG_OK;
    }
    ZG_TRY(zg_scene_add_layer(scene, at, kind, nullptr, source, 0, err));
    int twin = earlier_twin(scene, at);
    if (twin >= 0) {
        zg_scene_remove_layer(scene, at);
        at = twin;
    }
    scene->layers[at].visible = true;
    zg_scene_name_layers(scene, 1U << at, false);
    return ZG_OK;
}

zg_status zg_act_labels(zg_scene *scene, [[maybe_unused]] const zg_option *option, const char *text,
                        zg_error *err) {
    return add_overlay(scene, ZG_LAYER_LABELS, end_of_image(scene), text, err);
}

zg_status zg_act_marks(zg_scene *scene, [[maybe_unused]] const zg_option *option, const char *text,
                       zg_error *err) {
    return add_overlay(scene, ZG_LAYER_MARKS, scene->layer_count, text, err);
}

zg_status zg_act_layer(zg_scene *scene, [[maybe_unused]] const zg_option *option, const char *text,
                       zg_error *err) {
    int64_t place = -1;
    zg_parse_integer(text, &place);
    for (int i = 0; i < scene->layer_count; i++)
        if (!strcmp(scene->layers[i].name, text))
            place = i;
    if (place < 0 || place >= scene->layer_count)
        return zg_fail(err, ZG_ERR_USAGE, "the scene has no layer '%s'", text);
    bool stands_alone = !zg_scene_parent(scene, (int)place);
    zg_scene_name_layers(scene, 1U << place,
                         scene->layers[place].kind == ZG_LAYER_IMAGE || stands_alone);
    return ZG_OK;
}

static zg_status apply_to_channels(const zg_cursor *cursor, zg_layer *layer,
                                   const zg_option *option, const char *text, zg_error *err) {
    for (int i = 0; i < layer->channel_count; i++) {
        zg_channel_style *style = &layer->channels[i];
        if (cursor->channel == ZG_EVERY_CHANNEL || cursor->channel == style->index ||
            (cursor->channel == ZG_SHOWN_CHANNELS && style->visible))
            ZG_TRY(zg_option_parse(option, text, style, err));
    }
    return ZG_OK;
}

static bool reaches(const zg_scene *scene, zg_option_scope scope, int place) {
    const zg_cursor *cursor = &scene->cursor;
    zg_layer_kind kind = scene->layers[place].kind;
    if (scope == ZG_IN_LABELS)
        return kind == ZG_LAYER_LABELS && (!cursor->labels || has_layer(cursor->labels, place));
    if (scope == ZG_IN_MARKS)
        return kind == ZG_LAYER_MARKS && (!cursor->marks || has_layer(cursor->marks, place));
    return has_layer(scope == ZG_IN_LAYER ? cursor->last : cursor->grids, place);
}

zg_status zg_scene_apply(zg_scene *scene, const zg_option *option, const char *text,
                         zg_error *err) {
    zg_cursor *cursor = &scene->cursor;
    if (option->scope == ZG_IN_ENGINE)
        return zg_fail(err, ZG_ERR_USAGE, "--%s belongs to the engine, not a scene", option->name);
    if (option->act) {
        zg_status status =
            option->act(scene, option, zg_is_word(text, "auto") ? option->initial : text, err);
        if (status != ZG_OK)
            zg_error_prefix(err, "--%s", option->name);
        return status;
    }
    if (option->scope == ZG_IN_SCENE) {
        const void *field = zg_option_field(option, scene);
        cursor->reframe |= field == &scene->native || field == &scene->level;
        return zg_option_parse(option, text, scene, err);
    }
    if (option->scope == ZG_IN_GRID && !cursor->grids)
        return zg_fail(err, ZG_ERR_USAGE, "--%s needs an image before it", option->name);
    if (option->scope == ZG_IN_CHANNEL && cursor->channel == ZG_EVERY_CHANNEL)
        ZG_TRY(zg_option_parse(option, text, &cursor->next_channel, err));
    if ((option->scope == ZG_IN_LABELS && !cursor->labels) ||
        (option->scope == ZG_IN_MARKS && !cursor->marks))
        ZG_TRY(zg_option_parse(option, text, &cursor->next_layer, err));
    for (int i = 0; i < scene->layer_count; i++) {
        zg_layer *layer = &scene->layers[i];
        if (reaches(scene, option->scope, i))
            ZG_TRY(option->scope == ZG_IN_CHANNEL
                       ? apply_to_channels(cursor, layer, option, text, err)
                       : zg_option_parse(option, text, layer, err));
    }
    return ZG_OK;
}

zg_status zg_scene_set(zg_scene *scene, const char *option, const char *value, zg_error *err) {
    const zg_option *row = zg_option_named(option);
    if (!row)
        return zg_option_unknown(option, err);
    if (!value && row->type != &zg_type_flag)
        return zg_fail(err, ZG_ERR_USAGE, "--%s needs a value: %s", row->name, row->argument);
    return zg_scene_apply(scene, row, value ? value : "on", err);
}

zg_status zg_option_check(const char *option, const char *value, zg_error *err) {
    const zg_option *row = zg_option_named(option);
    if (row && !row->type && !row->choices)
        return ZG_OK;
    zg_scene *scratch = nullptr;
    ZG_TRY(zg_scene_new(nullptr, nullptr, &scratch, err));
    bool of_layer = row && value && (row->scope == ZG_IN_LAYER || row->scope == ZG_IN_GRID);
    zg_status status = of_layer ? zg_option_parse(row, value, &scratch->cursor.next_layer, err)
                                : zg_scene_set(scratch, option, value, err);
    zg_scene_close(&scratch);
    return status;
}

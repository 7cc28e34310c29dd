/* Applying a JSON object of options, which is how Python's keywords arrive. */
#include <stdlib.h>
#include <string.h>

#include "scene/edit.h"
#include "scene/layers.h"
#include "scene/values.h"

/* Applies to one owner's field, or through the cursor if `owner` is nullptr. */
static zg_status apply_value(zg_scene *scene, const zg_option *option, json_object *value,
                             void *owner, zg_error *err) {
    char *text = nullptr;
    ZG_TRY(zg_option_spell(option, value, &text, err));
    zg_status status = owner ? zg_option_parse(option, text, owner, err)
                             : zg_scene_apply(scene, option, text, err);
    free(text);
    return status;
}

/* Whether a channel option is given a list with one value for each shown channel. */
static bool is_per_channel(const zg_option *option, json_object *value) {
    if (option->scope != ZG_IN_CHANNEL || zg_json_count(value) == 0)
        return false;
    int own_depth = option->type == &zg_type_curve ? 2 : option->type != &zg_type_number;
    json_object *first = zg_json_at(value, 0);
    if (!first || zg_json_text(first))
        return true;
    int depth = 1;
    for (; zg_json_count(first); first = zg_json_at(first, 0))
        depth++;
    return depth > own_depth;
}

static zg_status apply_per_channel(zg_scene *scene, const zg_option *option, json_object *values,
                                   zg_error *err) {
    size_t shown = 0;
    for (int i = 0; i < scene->layer_count; i++) {
        zg_layer *layer = &scene->layers[i];
        for (int c = 0; scene->cursor.grids >> i & 1 && c < layer->channel_count; c++)
            if (layer->channels[c].visible && shown++ < zg_json_count(values))
                ZG_TRY(apply_value(scene, option, zg_json_at(values, shown - 1),
                                   &layer->channels[c], err));
    }
    if (shown != zg_json_count(values))
        return zg_fail(err, ZG_ERR_USAGE, "--%s has %zu values, but the shown channels number %zu",
                       option->name, zg_json_count(values), shown);
    return ZG_OK;
}

static zg_status apply_members(zg_scene *scene, json_object *options, const zg_option *skipped,
                               zg_error *err);

/* A name, or an object that holds the name and its own options. */
static zg_status apply_named(zg_scene *scene, const zg_option *option, json_object *item,
                             zg_error *err) {
    if (!json_object_is_type(item, json_type_object))
        return apply_value(scene, option, item, nullptr, err);
    json_object *name = zg_json_get(item, option->name);
    if (!name)
        return zg_fail(err, ZG_ERR_USAGE, "an object under '%s' needs a '%s' of its own",
                       option->name, option->name);
    ZG_TRY(apply_value(scene, option, name, nullptr, err));
    return apply_members(scene, item, option, err);
}

/* What follows a list applies to everything in it. */
static zg_status apply_list(zg_scene *scene, const zg_option *option, json_object *list,
                            zg_error *err) {
    zg_cursor *cursor = &scene->cursor;
    if (zg_json_count(list) == 0 && option->act != zg_act_image)
        return zg_scene_apply(scene, option, "none", err);
    for (size_t i = 0; i < zg_json_count(list); i++)
        ZG_TRY(apply_named(scene, option, zg_json_at(list, i), err));
    if (option->act == zg_act_labels)
        cursor->labels = cursor->named;
    if (option->act == zg_act_marks)
        cursor->marks = cursor->named;
    if (option->act == zg_act_channel)
        cursor->channel = ZG_SHOWN_CHANNELS;
    return ZG_OK;
}

static zg_status apply_member(zg_scene *scene, const zg_option *option, json_object *value,
                              zg_error *err) {
    bool repeats = option->flags & ZG_OPTION_REPEATS;
    if (!value && !option->type && (option->act == zg_act_image || option->act == zg_act_layer))
        return ZG_OK;
    if (repeats && option->act)
        return json_object_is_type(value, json_type_array) ? apply_list(scene, option, value, err)
                                                           : apply_named(scene, option, value, err);
    if (repeats)
        ZG_TRY(zg_scene_apply(scene, option, option->initial, err));
    return apply_value(scene, option, value, nullptr, err);
}

static zg_status apply_members(zg_scene *scene, json_object *options, const zg_option *skipped,
                               zg_error *err) {
    /* Lists for each channel go last, when it is known which are shown. */
    for (int last = 0; last < 2; last++) {
        json_object_iter member;
        json_object_object_foreachC(options, member) {
            const zg_option *option = zg_option_named(member.key);
            if (!option)
                return zg_option_unknown(member.key, err);
            if (option != skipped && is_per_channel(option, member.val) == last)
                ZG_TRY(last ? apply_per_channel(scene, option, member.val, err)
                            : apply_member(scene, option, member.val, err));
        }
    }
    return ZG_OK;
}

zg_status zg_scene_apply_object(zg_scene *scene, json_object *options, zg_error *err) {
    if (!json_object_is_type(options, json_type_object))
        return zg_fail(err, ZG_ERR_USAGE, "options must be a JSON object");
    zg_scene_rewind(scene);
    return apply_members(scene, options, nullptr, err);
}

zg_status zg_scene_update(zg_scene *scene, const char *json, zg_error *err) {
    json_object *options = nullptr;
    zg_scene *before = nullptr;
    zg_status status = zg_json_parse(json, strlen(json), &options, err);
    if (status == ZG_OK)
        status = zg_scene_copy(scene, &before, err);
    if (status == ZG_OK)
        status = zg_scene_apply_object(scene, options, err);
    if (status != ZG_OK && before)
        zg_scene_restore(scene, &before);
    zg_scene_close(&before);
    json_object_put(options);
    return status;
}

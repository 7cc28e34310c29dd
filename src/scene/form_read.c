#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "scene/form.h"
#include "scene/layers.h"
#include "scene/paths.h"
#include "scene/values.h"

const char *const zg_layer_kind_names[3] = {"image", "labels", "marks"};

typedef struct {
    zg_scene *scene;
    const char *folder, *saved_in; /* either may be nullptr */
} reader;

/* The folder that a relative path counts from: the file's own, else the one it was saved in. */
static const char *folder_for(const reader *in, const char *path) {
    const char *folders[] = {in->folder, in->saved_in};
    for (int i = 0; i < 2 && in->saved_in && zg_path_is_local(path); i++) {
        char *whole = nullptr;
        bool found = zg_path_absolute(folders[i], path, &whole, nullptr) == ZG_OK &&
                     zg_path_leads_somewhere(whole);
        free(whole);
        if (found)
            return folders[i];
    }
    return in->folder;
}

static zg_status read_value(const reader *in, const zg_option *option, json_object *value,
                            void *owner, zg_error *err) {
    char *text = nullptr, *path = nullptr;
    zg_status status = zg_option_spell(option, value, &text, err);
    if (status == ZG_OK && option->type == &zg_type_path && !zg_option_unsets(option, text) &&
        !zg_is_word(text, "auto"))
        status = zg_path_absolute(folder_for(in, text), text, &path, err);
    if (status == ZG_OK)
        status = zg_option_parse(option, path ? path : text, owner, err);
    free(text);
    free(path);
    return status;
}

static bool is_one_of(const char *key, const char *const *keys) {
    while (*keys && strcmp(*keys, key) != 0)
        keys++;
    return *keys;
}

static zg_status misplaced(const char *key, const zg_option *option, zg_error *err) {
    static const char *const homes[] = {"at the top of the scene",     "in a layer",
                                        "in an image or labels layer", "in an entry of channels",
                                        "in a labels layer",           "in a marks layer",
                                        "on the command line"};
    if (option->flags & ZG_OPTION_REPEATS && !option->type)
        return zg_fail(err, ZG_ERR_FORMAT, "'%s' is written as an entry of layers or channels",
                       key);
    return zg_fail(err, ZG_ERR_FORMAT, "'%s' belongs %s", key, homes[option->scope]);
}

/* `scope` is the scene, a channel or, for every scope that the owner has, a layer. */
static zg_status read_options(const reader *in, json_object *object, zg_option_scope scope,
                              void *owner, const char *const *own_keys, zg_error *err) {
    json_object_iter member;
    json_object_object_foreachC(object, member) {
        if (is_one_of(member.key, own_keys))
            continue;
        const zg_option *option = zg_option_named(member.key);
        if (!option)
            return zg_option_unknown(member.key, err);
        bool belongs = scope == ZG_IN_LAYER ? zg_layer_has_scope(owner, option->scope)
                                            : option->scope == scope;
        if (!belongs || (!option->type && !option->choices))
            return misplaced(member.key, option, err);
        ZG_TRY(read_value(in, option, member.val, owner, err));
    }
    return ZG_OK;
}

/* An index, a name, or an object with the channel's options; it goes to place `at`. */
static zg_status read_channel(const reader *in, zg_layer *layer, json_object *entry, int at,
                              zg_error *err) {
    static const char *const own_keys[] = {"channel", "visible", nullptr};
    bool is_object = json_object_is_type(entry, json_type_object);
    json_object *name = is_object ? zg_json_get(entry, "channel") : entry;
    json_object *visible = zg_json_get(entry, "visible");
    char position[ZG_DECIMAL_SIZE];
    const char *text = name ? json_object_get_string(name) : zg_decimal_format(at, position);
    int64_t index = 0;
    int place = 0;
    ZG_TRY(text ? zg_layer_find_channel(layer, text, &index, err) : zg_out_of_memory(err));
    ZG_TRY(zg_layer_channel(layer, index, &in->scene->cursor.next_channel, &place, err));
    if (place < at)
        return zg_fail(err, ZG_ERR_FORMAT, "channel %lld is listed twice", (long long)index);
    zg_layer_move_channel(layer, place, at);
    zg_channel_style *style = &layer->channels[at];
    const char *shown = visible ? json_object_get_string(visible) : "on";
    ZG_TRY(shown ? zg_type_flag.parse(nullptr, shown, &style->visible, err)
                 : zg_out_of_memory(err));
    return is_object ? read_options(in, entry, ZG_IN_CHANNEL, style, own_keys, err) : ZG_OK;
}

static zg_status read_channels(const reader *in, zg_layer *layer, json_object *list,
                               zg_error *err) {
    if (!list || zg_json_is(list, "auto"))
        return ZG_OK;
    if (!json_object_is_type(list, json_type_array))
        return zg_fail(err, ZG_ERR_FORMAT, "'channels' must be a list");
    if (layer->kind != ZG_LAYER_IMAGE && zg_json_count(list) > 0)
        return zg_fail(err, ZG_ERR_FORMAT, "only an image has channels");
    zg_layer_hide_channels(layer);
    for (size_t i = 0; i < zg_json_count(list); i++) {
        zg_status status = read_channel(in, layer, zg_json_at(list, i), (int)i, err);
        if (status != ZG_OK) {
            zg_error_prefix(err, "channels[%zu]", i);
            return status;
        }
    }
    return ZG_OK;
}

static zg_status read_layer(const reader *in, json_object *entry, zg_error *err) {
    static const char *const own_keys[] = {"kind", "source", "part", "channels", nullptr};
    zg_scene *scene = in->scene;
    json_object *kind_name = zg_json_get(entry, "kind"), *part_number = zg_json_get(entry, "part");
    const char *source = zg_json_text(zg_json_get(entry, "source"));
    if (!source || !*source)
        return zg_fail(err, ZG_ERR_FORMAT, "a layer is an object with a 'source'");
    size_t kind = 0;
    while (kind_name && !zg_json_is(kind_name, zg_layer_kind_names[kind]))
        if (++kind == ZG_COUNT(zg_layer_kind_names))
            return zg_fail(err, ZG_ERR_FORMAT, "'kind' must be image, labels or marks");
    int64_t part = 0;
    if (part_number && (!zg_json_integer(part_number, &part) || part != (int)part))
        return zg_fail(err, ZG_ERR_FORMAT, "'part' must be a whole number");
    ZG_TRY(zg_scene_add_layer(scene, scene->layer_count, (zg_layer_kind)kind,
                              folder_for(in, source), source, (int)part, err));
    zg_layer *layer = &scene->layers[scene->layer_count - 1];
    ZG_TRY(read_options(in, entry, ZG_IN_LAYER, layer, own_keys, err));
    return read_channels(in, layer, zg_json_get(entry, "channels"), err);
}

static zg_status check_version(json_object *form, zg_error *err) {
    int64_t version = 0;
    if (!zg_json_integer(zg_json_get(form, ZG_SCENE_VERSION_KEY), &version) || version < 1)
        return zg_fail(err, ZG_ERR_FORMAT, "not a Ziggurat scene: it has no \"%s\": %d",
                       ZG_SCENE_VERSION_KEY, ZG_SCENE_VERSION);
    if (version > ZG_SCENE_VERSION)
        return zg_fail(err, ZG_ERR_UNSUPPORTED,
                       "the scene has version %lld, but this release reads up to version %d",
                       (long long)version, ZG_SCENE_VERSION);
    return ZG_OK;
}

static zg_status read_scene(const reader *in, json_object *form, zg_error *err) {
    static const char *const own_keys[] = {ZG_SCENE_VERSION_KEY, ZG_SCENE_FOLDER_KEY, "layers",
                                           nullptr};
    ZG_TRY(check_version(form, err));
    ZG_TRY(read_options(in, form, ZG_IN_SCENE, in->scene, own_keys, err));
    /* Wherever it stands in the file, a time overrides an index. */
    if (zg_json_get(form, "time"))
        ZG_TRY(read_value(in, zg_option_named("time"), zg_json_get(form, "time"), in->scene, err));
    json_object *layers = zg_json_get(form, "layers");
    if (zg_json_count(layers) == 0)
        return zg_fail(err, ZG_ERR_FORMAT, "'layers' must be a list with at least one layer");
    for (size_t i = 0; i < zg_json_count(layers); i++) {
        zg_status status = read_layer(in, zg_json_at(layers, i), err);
        if (status != ZG_OK) {
            zg_error_prefix(err, "layers[%zu]", i);
            return status;
        }
    }
    zg_scene_rewind(in->scene);
    return ZG_OK;
}

zg_status zg_scene_read(zg_scene *scene, json_object *form, const char *folder, zg_error *err) {
    const char *saved_in = zg_json_text(zg_json_get(form, ZG_SCENE_FOLDER_KEY));
    reader in = {scene, folder, folder && saved_in && *saved_in == '/' ? saved_in : nullptr};
    zg_status status = read_scene(&in, form, err);
    /* A wrong value here is a fault of the file, not of the command line. */
    if (status == ZG_ERR_USAGE && err)
        err->status = ZG_ERR_FORMAT;
    return status == ZG_ERR_USAGE ? ZG_ERR_FORMAT : status;
}

/* Opening and saving scenes. The rest of ziggurat/scene.h is in src/scene. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "api/engine.h"
#include "scene/form.h"
#include "scene/layers.h"
#include "scene/paths.h"
#include "store/store.h"

/* A Zarr node's own zarr.json stands for its store. */
static bool is_scene_file(const char *address) {
    const char *name = strrchr(address, '/'), *ending = strrchr(address, '.');
    return *address == '/' && ending && !strcasecmp(ending, ".json") &&
           strcmp(name, "/zarr.json") != 0 && !zg_path_is_folder(address);
}

static zg_status read_file(zg_scene *scene, const char *path, zg_error *err) {
    json_object *form = nullptr;
    char *folder = nullptr;
    ZG_TRY(zg_json_read_file(path, &form, err));
    zg_status status = zg_path_folder(path, &folder, err);
    if (status == ZG_OK)
        status = zg_scene_read(scene, form, folder, err);
    if (status != ZG_OK)
        zg_error_prefix(err, "%s", path);
    free(folder);
    json_object_put(form);
    return status;
}

static zg_status read_source(zg_scene *scene, const char *source, zg_error *err) {
    ZG_TRY(zg_sources_admit(scene->sources, nullptr, source, &source, err));
    return is_scene_file(source) ? read_file(scene, source, err)
                                 : zg_scene_add_source(scene, source, err);
}

static zg_status read_text(zg_scene *scene, const char *json, zg_error *err) {
    json_object *form = nullptr;
    ZG_TRY(zg_json_parse(json, strlen(json), &form, err));
    zg_status status = zg_scene_read(scene, form, nullptr, err);
    json_object_put(form);
    return status;
}

static zg_status make_scene(zg_engine *engine,
                            zg_status (*fill)(zg_scene *, const char *, zg_error *),
                            const char *text, zg_scene **scene, zg_error *err) {
    zg_sources *sources = nullptr;
    *scene = nullptr;
    ZG_TRY(zg_engine_sources(engine, &sources, err));
    ZG_TRY(zg_scene_new(engine, sources, scene, err));
    zg_status status = fill(*scene, text, err);
    if (status != ZG_OK)
        zg_scene_close(scene);
    return status;
}

zg_status zg_scene_open(zg_engine *engine, const char *source, zg_scene **scene, zg_error *err) {
    return make_scene(engine, read_source, source, scene, err);
}

zg_status zg_scene_from_json(zg_engine *engine, const char *json, zg_scene **scene, zg_error *err) {
    return make_scene(engine, read_text, json, scene, err);
}

/* Says what the file will lack. */
static zg_status check_savable(const zg_scene *scene, const zg_layer *layer, zg_error *err) {
    bool own =
        layer->kind == ZG_LAYER_LABELS &&
        zg_layer_owns_labels(zg_scene_parent(scene, (int)(layer - scene->layers)), layer->source);
    if (!own && zg_sources_is_added(scene->sources, layer->source))
        zg_sources_notice(scene->sources,
                          "the saved scene names '%s', which is in memory and is not saved with it",
                          layer->source);
    if (!zg_address_is_remote(layer->source))
        return ZG_OK;
    char *saved = zg_source_without_secrets(layer->source);
    if (!saved)
        return zg_out_of_memory(err);
    if (strpbrk(layer->source, "?@") && strcmp(saved, layer->source) != 0)
        zg_sources_notice(scene->sources, "the scene is saved without the password or query of %s",
                          saved);
    free(saved);
    return ZG_OK;
}

zg_status zg_scene_save(const zg_scene *scene, const char *path, zg_error *err) {
    char *folder = nullptr, *json = nullptr;
    for (int i = 0; i < scene->layer_count; i++)
        ZG_TRY(check_savable(scene, &scene->layers[i], err));
    /* A pipe or a terminal is in no folder that paths could count from. */
    zg_status status = zg_path_is_stream(path) ? ZG_OK : zg_path_folder(path, &folder, err);
    if (status == ZG_OK)
        status = zg_scene_write(scene, folder, &json, err);
    if (status == ZG_OK)
        status = zg_engine_write_text(scene->engine, path, json, err);
    free(folder);
    free(json);
    return status;
}

/* The keyframe file. */
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "scene/form.h"
#include "scene/keyframes.h"
#include "scene/layers.h"
#include "scene/paths.h"
#include "scene/values.h"

enum { VERSION = 1, DEFAULT_SECONDS = 2 };

typedef struct {
    double seconds, frame;
    zg_easing easing;
} timing;

static const char *const easings[] = {"smooth", "linear", "in", "out", "hold", nullptr};

static const zg_option timing_members[] = {
    {"seconds", .initial = "auto", .type = &zg_type_number, ZG_FIELD(timing, seconds), .high = 1e7},
    {"frame", .initial = "auto", .type = &zg_type_number, ZG_FIELD(timing, frame), .high = 1e9},
    {"easing", .initial = "smooth", .type = &zg_type_choice, ZG_FIELD(timing, easing),
     .choices = easings}};

static zg_status read_timing_member(const char *name, json_object *value, timing *when,
                                    zg_error *err) {
    for (const zg_option *row = timing_members; row < timing_members + ZG_COUNT(timing_members);
         row++) {
        if (!zg_is_word(name, row->name))
            continue;
        char *text = nullptr;
        ZG_TRY(zg_option_spell(row, value, &text, err));
        zg_status status = row->type->parse(row, text, zg_option_field(row, when), err);
        if (status != ZG_OK)
            zg_error_prefix(err, "%s", row->name);
        free(text);
        return status;
    }
    return zg_fail(err, ZG_ERR_FORMAT,
                   "\"%s\" is not seconds, frame, easing, scene or view; view options go inside "
                   "\"view\"",
                   name);
}

static zg_status read_timing(json_object *json, double fps, const zg_keyframe *before,
                             zg_keyframe *key, zg_error *err) {
    if (!json_object_is_type(json, json_type_object))
        return zg_fail(err, ZG_ERR_FORMAT, "it is not an object");
    timing when = {NAN, NAN, ZG_EASE_SMOOTH};
    json_object_object_foreach(json, name, value) {
        if (strcmp(name, "view") != 0 && strcmp(name, "scene") != 0)
            ZG_TRY(read_timing_member(name, value, &when, err));
    }
    if (!isnan(when.seconds) && !isnan(when.frame))
        return zg_fail(err, ZG_ERR_FORMAT, "give \"seconds\" or \"frame\", not both");
    /* 0.1 s at 30 frames a second is frame 3, though not quite in binary. */
    key->frame = isnan(when.seconds) ? when.frame : round(when.seconds * fps * 1e6) / 1e6;
    if (isnan(key->frame))
        key->frame = before ? before->frame + DEFAULT_SECONDS * fps : 0;
    if (before && key->frame <= before->frame)
        return zg_fail(err, ZG_ERR_FORMAT, "it is not later than the keyframe before it");
    key->easing = when.easing;
    return ZG_OK;
}

static zg_status open_saved_scene(json_object *saved, const char *folder, const zg_scene *base,
                                  zg_scene **scene, zg_error *err) {
    if (json_object_is_type(saved, json_type_object)) {
        ZG_TRY(zg_scene_new(base->engine, base->sources, scene, err));
        return zg_scene_read(*scene, saved, folder, err);
    }
    if (!zg_json_text(saved))
        return zg_fail(err, ZG_ERR_FORMAT, "\"scene\" is neither a scene nor a file's name");
    char *path = nullptr;
    ZG_TRY(zg_path_absolute(folder, zg_json_text(saved), &path, err));
    zg_status status = zg_scene_open(base->engine, path, scene, err);
    free(path);
    return status;
}

static bool same_file(const char *one, const char *other) {
    char *real[2] = {nullptr, nullptr};
    bool same = !strcmp(one, other) ||
                (zg_path_real(one, &real[0], nullptr) == ZG_OK &&
                 zg_path_real(other, &real[1], nullptr) == ZG_OK && !strcmp(real[0], real[1]));
    free(real[0]);
    free(real[1]);
    return same;
}

/* A saved scene shows all that it showed, whatever the size of the movie. */
static zg_status fit_saved_scene(zg_scene *scene, const zg_scene *base, zg_cancel *cancel,
                                 zg_error *err) {
    if (!same_file(scene->layers[0].source, base->layers[0].source))
        return zg_fail(err, ZG_ERR_FORMAT, "its scene shows another source than the movie does");
    ZG_TRY(zg_scene_resolve(scene, cancel, err));
    zg_camera *camera = &scene->camera;
    camera->pixel_size *= fmax((double)camera->width / base->camera.width,
                               (double)camera->height / base->camera.height);
    camera->width = base->camera.width;
    camera->height = base->camera.height;
    scene->scale_bar |= base->scale_bar;
    scene->timestamp |= base->timestamp;
    scene->captions &= base->captions;
    scene->quality = base->quality;
    return ZG_OK;
}

static zg_status read_scene(json_object *json, const char *folder, const zg_scene *before,
                            const zg_scene *base, zg_cancel *cancel, zg_scene **scene,
                            zg_error *err) {
    json_object *saved = zg_json_get(json, "scene"), *view = zg_json_get(json, "view");
    if (saved) {
        ZG_TRY(open_saved_scene(saved, folder, base, scene, err));
        ZG_TRY(fit_saved_scene(*scene, base, cancel, err));
    } else {
        ZG_TRY(zg_scene_copy(before, scene, err));
    }
    if (view)
        ZG_TRY(zg_scene_update(*scene, json_object_to_json_string(view), err));
    return zg_scene_resolve(*scene, cancel, err);
}

static zg_status read_keys(json_object *list, const char *folder, const zg_scene *base,
                           const zg_scene *resolved, double fps, zg_cancel *cancel,
                           zg_keyframes *keyframes, zg_error *err) {
    for (size_t i = 0; i < zg_json_count(list); i++) {
        zg_keyframe *key = &keyframes->keys[keyframes->count++], *before = i ? key - 1 : nullptr;
        json_object *json = zg_json_at(list, i);
        zg_status status = read_timing(json, fps, before, key, err);
        if (status == ZG_OK)
            status = read_scene(json, folder, before ? before->scene : base,
                                before ? before->scene : resolved, cancel, &key->scene, err);
        if (status == ZG_OK && before &&
            (key->scene->camera.width != before->scene->camera.width ||
             key->scene->camera.height != before->scene->camera.height))
            status = zg_fail(err, ZG_ERR_FORMAT, "the size of a movie cannot change");
        if (status == ZG_OK)
            continue;
        zg_error_prefix(err, "keyframe %zu of %zu", i + 1, zg_json_count(list));
        /* A wrong option here is a fault of the file, not of the command line. */
        status = status == ZG_ERR_USAGE ? ZG_ERR_FORMAT : status;
        if (err)
            err->status = status;
        return status;
    }
    return ZG_OK;
}

static zg_status check_form(json_object *json, zg_error *err) {
    int64_t version = 0;
    const char *spelled = json_object_get_string(zg_json_get(json, "ziggurat_keyframes"));
    if (!spelled || !zg_parse_integer(spelled, &version) || version < 1)
        return zg_fail(err, ZG_ERR_FORMAT, "a keyframe file needs \"ziggurat_keyframes\": 1");
    if (version > VERSION)
        return zg_fail(err, ZG_ERR_UNSUPPORTED,
                       "keyframes of version %s need a later release of Ziggurat", spelled);
    json_object_object_foreach(json, name, value) {
        (void)value;
        if (strcmp(name, "ziggurat_keyframes") != 0 && strcmp(name, "keyframes") != 0)
            return zg_fail(err, ZG_ERR_FORMAT, "\"%s\" is no part of a keyframe file", name);
    }
    size_t count = zg_json_count(zg_json_get(json, "keyframes"));
    if (count == 0)
        return zg_fail(err, ZG_ERR_FORMAT, "\"keyframes\" must be a list of one or more");
    if (count > ZG_MAX_KEYFRAMES)
        return zg_fail(err, ZG_ERR_LIMIT, "%zu keyframes are more than the limit of %d", count,
                       ZG_MAX_KEYFRAMES);
    return ZG_OK;
}

zg_status zg_keyframes_read(json_object *json, const char *folder, const zg_scene *base, double fps,
                            zg_cancel *cancel, zg_keyframes *keyframes, zg_error *err) {
    *keyframes = (zg_keyframes){nullptr, 0};
    ZG_TRY(check_form(json, err));
    json_object *list = zg_json_get(json, "keyframes");
    if (!(keyframes->keys = calloc(zg_json_count(list) + 1, sizeof *keyframes->keys)))
        return zg_out_of_memory(err);
    zg_scene *resolved = nullptr;
    ZG_TRY(zg_scene_copy(base, &resolved, err));
    zg_status status = zg_scene_resolve(resolved, cancel, err);
    if (status == ZG_OK)
        status = read_keys(list, folder, base, resolved, fps, cancel, keyframes, err);
    zg_scene_close(&resolved);
    return status;
}

void zg_keyframes_close(zg_keyframes *keyframes) {
    for (size_t i = 0; i < keyframes->count; i++)
        zg_scene_close(&keyframes->keys[i].scene);
    free(keyframes->keys);
    *keyframes = (zg_keyframes){nullptr, 0};
}

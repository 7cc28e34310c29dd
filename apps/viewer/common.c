#include "common.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

zg_status viewer_fail(zg_error *err, zg_status status, const char *format, ...) {
    if (!err)
        return status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    return err->status = status;
}

double viewer_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

bool run_on_full_stack(void *(*task)(void *), void *argument) {
    pthread_t thread;
    return pthread_create(&thread, nullptr, task, argument) == 0 &&
           pthread_join(thread, nullptr) == 0;
}

zg_status parse_object(const char *text, json_object **object, zg_error *err) {
    *object = json_tokener_parse(text);
    if (json_object_is_type(*object, json_type_object))
        return ZG_OK;
    json_object_put(*object);
    *object = nullptr;
    return viewer_fail(err, ZG_ERR_USAGE, "the message is not a JSON object");
}

json_object *member(json_object *object, const char *key) {
    json_object *value = nullptr;
    json_object_object_get_ex(object, key, &value);
    return value;
}

const char *spell(json_object *value) {
    return json_object_to_json_string_ext(value, JSON_C_TO_STRING_PLAIN);
}

bool put(json_object *object, const char *key, json_object *value) {
    if (object && value && json_object_object_add(object, key, value) == 0)
        return true;
    json_object_put(value);
    return false;
}

zg_status scene_of_message(zg_engine *engine, json_object *message, zg_scene **scene,
                           zg_error *err) {
    const char *text = spell(member(message, "scene"));
    return text ? zg_scene_from_json(engine, text, scene, err) : viewer_no_memory(err);
}

zg_status resolve_within(zg_scene *scene, double limit, zg_cancel *cancel, zg_error *err) {
    zg_status status = zg_scene_resolve(scene, cancel, err);
    if (status)
        return status;
    int width = 0, height = 0, channels = 0;
    zg_scene_shape(scene, &width, &height, &channels);
    if ((double)width * height <= limit)
        return ZG_OK;
    return viewer_fail(err, ZG_ERR_LIMIT, "%d x %d is past the viewer's limit of %.0f pixels",
                       width, height, limit);
}

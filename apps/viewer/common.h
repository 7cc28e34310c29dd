/* Errors, the clock and JSON, as every part of the viewer uses them. */
#ifndef VIEWER_COMMON_H
#define VIEWER_COMMON_H

#include <json.h>

#include <ziggurat/ziggurat.h>

enum { MAX_MESSAGE_BYTES = 1 << 20 };

/* Fills in `err`, which may be nullptr, and returns `status`. */
zg_status viewer_fail(zg_error *err, zg_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

static inline zg_status viewer_no_memory(zg_error *err) {
    viewer_fail(err, ZG_ERR_MEMORY, "out of memory");
    return ZG_ERR_MEMORY;
}

/* Monotonic seconds. */
double viewer_now(void);

/* Runs a task on a thread of its own, and waits for it. CivetWeb's threads have stacks of 100 KB,
 * too small to call the library on. False if no thread could start. */
bool run_on_full_stack(void *(*task)(void *), void *argument);

/* `text` ends with a NUL. */
zg_status parse_object(const char *text, json_object **object, zg_error *err);

/* nullptr if `object` is no object or lacks the key. */
json_object *member(json_object *object, const char *key);

/* Compact text that `value` owns; nullptr if out of memory. */
const char *spell(json_object *value);

/* Adds `value`, or frees it. False if it is nullptr or cannot be added. */
bool put(json_object *object, const char *key, json_object *value);

/* The scene under "scene" in a client's message. */
zg_status scene_of_message(zg_engine *engine, json_object *message, zg_scene **scene,
                           zg_error *err);

/* Resolves a scene, and refuses it if its picture has more than `limit` pixels. */
zg_status resolve_within(zg_scene *scene, double limit, zg_cancel *cancel, zg_error *err);

#endif

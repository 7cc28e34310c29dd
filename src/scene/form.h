/* The JSON form of a scene. */
#ifndef ZG_SCENE_FORM_H
#define ZG_SCENE_FORM_H

#include "base/json.h"
#include "scene/scene.h"

#define ZG_SCENE_VERSION_KEY "ziggurat_scene"
#define ZG_SCENE_FOLDER_KEY "saved_in"

enum { ZG_SCENE_VERSION = 1 };

/* By zg_layer_kind. */
extern const char *const zg_layer_kind_names[3];

/* Fills in a scene that has no layers yet. Relative paths count from `folder`, or from the working
 * folder if that is nullptr. */
zg_status zg_scene_read(zg_scene *scene, json_object *form, const char *folder, zg_error *err);

/* With `folder`, which is real, paths are written relative to it. */
zg_status zg_scene_write(const zg_scene *scene, const char *folder, char **json, zg_error *err);

#endif

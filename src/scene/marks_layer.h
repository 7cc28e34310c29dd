/* What a marks layer's options mean in its scene. */
#ifndef ZG_SCENE_MARKS_LAYER_H
#define ZG_SCENE_MARKS_LAYER_H

#include "base/json_write.h"
#include "marks/crowd.h"
#include "marks/lens.h"
#include "marks/look.h"
#include "scene/scene.h"

/* Makes `name` a SOURCE. It takes the marks, also on failure. */
zg_status zg_sources_add_marks(struct zg_sources *sources, const char *name, zg_marks *marks,
                               zg_error *err);

/* Each marks layer's `mark_set`, `to_world` and box. Image layers are resolved first. */
zg_status zg_resolve_marks(zg_scene *scene, const zg_cancel *cancel, zg_error *err);

/* The rest are for resolved layers. */

/* The layer's look, to put back when done, and its colour or colour map. */
zg_status zg_layer_look(const zg_scene *scene, const zg_layer *layer, zg_color_map *map,
                        const zg_look **look, zg_error *err);

/* How the layer's marks fall in a view of the scene, and which of them are seen together. */
void zg_layer_lens(const zg_scene *scene, const zg_layer *layer, const zg_view *view, zg_lens *lens,
                   zg_crowd_key *crowd);

/* Adds the layer's fields, categories and time points to its entry in zg_scene_describe. */
zg_status zg_describe_marks(zg_json_writer *out, json_object *entry, const zg_scene *scene,
                            const zg_layer *layer, zg_error *err);

#endif

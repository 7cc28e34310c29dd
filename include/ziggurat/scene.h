/* A scene is the one description of a picture: sources, camera and appearance. */
#ifndef ZIGGURAT_SCENE_H
#define ZIGGURAT_SCENE_H

#include "engine.h"

/* Use one scene from one thread at a time; a copy is independent. */
typedef struct zg_scene zg_scene;

/* `source` is a store, a marks file, a saved scene, a demo or a name added to the engine. */
ZG_API zg_status zg_scene_open(zg_engine *engine, const char *source, zg_scene **scene,
                               zg_error *err);

/* From the text that zg_scene_to_json gives. */
ZG_API zg_status zg_scene_from_json(zg_engine *engine, const char *json, zg_scene **scene,
                                    zg_error *err);

ZG_API zg_status zg_scene_copy(const zg_scene *scene, zg_scene **copy, zg_error *err);

/* `*scene` may be NULL, and is NULL afterwards. */
ZG_API void zg_scene_close(zg_scene **scene);

/* Applies a view option as the command line does: zg_scene_set(scene, "mode", "mip", &err).
 * Order matters in the same way: "window" applies to the "channel" set last. A flag takes NULL,
 * "on" or "off". "auto" hands a resolved value back to its automatic choice. */
ZG_API zg_status zg_scene_set(zg_scene *scene, const char *option, const char *value,
                              zg_error *err);

/* Checks a view option's name and value, as far as that needs no source. */
ZG_API zg_status zg_option_check(const char *option, const char *value, zg_error *err);

/* Applies a JSON object of options, in order, as one command line: {"mode": "mip", "size": [640,
 * 480]}. It starts with no channel or layer named. A list under "channel", "image", "labels" or
 * "marks" repeats the option, and an object in that list names one and gives its own options:
 * {"channel": [{"channel": 0, "color": "red"}, 1]}. After a failure the scene is unchanged. */
ZG_API zg_status zg_scene_update(zg_scene *scene, const char *json, zg_error *err);

/* Opens the sources and fixes every automatic choice (channels, windows, centre, pixel size).
 * Drawing does this first, so call it only to read or copy the result. */
ZG_API zg_status zg_scene_resolve(zg_scene *scene, zg_cancel *cancel, zg_error *err);

/* Of a resolved scene: the picture's size in pixels, and how many channels it shows. */
ZG_API void zg_scene_shape(const zg_scene *scene, int *width, int *height, int *channels);

/* The versioned JSON form. It never holds credentials. */
ZG_API zg_status zg_scene_to_json(const zg_scene *scene, char **json, zg_error *err);
ZG_API zg_status zg_scene_save(const zg_scene *scene, const char *path, zg_error *err);

/* The view options that rebuild the scene, SOURCE first, as a JSON list of arguments. */
ZG_API zg_status zg_scene_to_arguments(const zg_scene *scene, char **json, zg_error *err);

/* What an interface needs to know about a resolved scene, as JSON: world bounds and unit, and for
 * each layer its axes, time points, channels with histograms, label images and categories. */
ZG_API zg_status zg_scene_describe(zg_scene *scene, char **json, zg_error *err);

/* Every option as a JSON list, with its name, group, argument, range, default and help text. */
ZG_API zg_status zg_options(char **json, zg_error *err);

#endif

/* The steps of zg_scene_resolve, in order. Each is cheap once the engine has what it reads. */
#ifndef ZG_SCENE_RESOLVE_H
#define ZG_SCENE_RESOLVE_H

#include "image/sample.h"
#include "scene/layers.h"

/* Each image and label layer's `image`, `to_world` and box, and the scene's unit. */
zg_status zg_resolve_grids(zg_scene *scene, const zg_cancel *cancel, zg_error *err);

/* `at` and `wanted_time` to each layer's `index`, and the scene's time. */
zg_status zg_resolve_indexes(zg_scene *scene, zg_error *err);

/* The centre and pixel size, and what `native` and `at` say of them. */
zg_status zg_resolve_camera(zg_scene *scene, zg_error *err);

/* Windows, colours, opacities and thresholds of what is shown. */
zg_status zg_resolve_styles(zg_scene *scene, const zg_cancel *cancel, zg_error *err);

/* The level-0 index that `at` gives for one of an image's axes; -1 if none. */
int64_t zg_scene_index_on(const zg_scene *scene, const zg_image *image, int axis);

/* The engine's sample of each of up to ZG_MAX_SHOWN channels, read in one batch if need be. */
zg_status zg_channel_samples(zg_sources *sources, const zg_image *image, const int64_t *channels,
                             size_t count, const zg_sample **samples, const zg_cancel *cancel,
                             zg_error *err);

#endif

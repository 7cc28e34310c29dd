/* Making scenes, and adding layers and channels to them. */
#ifndef ZG_SCENE_LAYERS_H
#define ZG_SCENE_LAYERS_H

#include "scene/scene.h"
#include "scene/sources.h"

/* Every option at its default, and no layers. */
zg_status zg_scene_new(zg_engine *engine, zg_sources *sources, zg_scene **scene, zg_error *err);

/* Makes a scene what its copy is, and uses the copy up. */
void zg_scene_restore(zg_scene *scene, zg_scene **copy);

/* Starts a command line: only the first image is named, and no channel. */
void zg_scene_rewind(zg_scene *scene);

/* Opens a source, adds a layer for each image in it or one for its marks, and names them. */
zg_status zg_scene_add_source(zg_scene *scene, const char *source, zg_error *err);

/* Opens and adds one layer at place `at`. A relative path counts from `folder`, if that is set. An
 * image that turns out to hold labels or marks becomes a layer of that kind. */
zg_status zg_scene_add_layer(zg_scene *scene, int at, zg_layer_kind kind, const char *folder,
                             const char *source, int part, zg_error *err);

void zg_scene_remove_layer(zg_scene *scene, int at);

/* Makes a set of layers of one kind the ones named last. */
void zg_scene_name_layers(zg_scene *scene, uint32_t layers, bool as_grids);

/* The image that labels at place `at` belong to; nullptr if there is none. */
const zg_layer *zg_scene_parent(const zg_scene *scene, int at);

/* Whether `name` is one of the label images in an image layer's store. `parent` may be nullptr. */
bool zg_layer_owns_labels(const zg_layer *parent, const char *name);

/* Whether a layer has a voxel size, unit or affine of its own. */
bool zg_layer_has_own_grid(const zg_layer *layer);

/* Shows the store's active channels, in the store's order. */
zg_status zg_layer_show_active(zg_scene *scene, zg_layer *layer, zg_error *err);
void zg_layer_hide_channels(zg_layer *layer);

/* The index of a channel, given as an index or a name. */
zg_status zg_layer_find_channel(const zg_layer *layer, const char *text, int64_t *index,
                                zg_error *err);

/* Where a channel's style is. If the layer has none for it yet, it gets a hidden copy of `fresh`.
 */
zg_status zg_layer_channel(zg_layer *layer, int64_t index, const zg_channel_style *fresh,
                           int *place, zg_error *err);

/* Moves a channel's style to another place in the layer's order. */
void zg_layer_move_channel(zg_layer *layer, int from, int to);

/* Shows a channel after those that are shown already. */
zg_status zg_layer_show_channel(zg_layer *layer, int64_t index, const zg_channel_style *fresh,
                                zg_error *err);

#endif

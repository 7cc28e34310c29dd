/* The options that act on a scene, rather than set one field. */
#ifndef ZG_SCENE_EDIT_H
#define ZG_SCENE_EDIT_H

#include "scene/options.h"

typedef zg_status zg_action(zg_scene *scene, const zg_option *option, const char *text,
                            zg_error *err);

zg_action zg_act_at, zg_act_plane, zg_act_channel, zg_act_image, zg_act_labels, zg_act_marks,
    zg_act_layer;

/* As zg_scene_set, for an option that has been looked up. */
zg_status zg_scene_apply(zg_scene *scene, const zg_option *option, const char *text, zg_error *err);

/* As zg_scene_update, but a failure leaves the scene partly changed. */
zg_status zg_scene_apply_object(zg_scene *scene, json_object *options, zg_error *err);

/* Which of an image's axes a name in --at means; -1 if none. */
int zg_image_axis_named(const zg_image *image, const char *name);

#endif

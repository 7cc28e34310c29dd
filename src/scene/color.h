/* Colours and colour maps. */
#ifndef ZG_SCENE_COLOR_H
#define ZG_SCENE_COLOR_H

#include "scene/scene.h"

/* What a colour's or colour map's name means, from windowed value 0 to 1, with components from 0
 * to 1. `*is_ramp` says that it is a plain colour: entry i is i / 255 of the last entry.
 * `table` may be nullptr, to check the name. */
zg_status zg_color_table(const char *name, float table[ZG_COLOR_STEPS][3], bool *is_ramp,
                         zg_error *err);

/* The known names, one by one from 0; nullptr past the last. */
const char *zg_color_name(size_t index, bool *is_map);

/* For the channel at `place` among `shown` ones, when its store suggests no colour. */
const char *zg_color_default(int place, int shown);

#endif

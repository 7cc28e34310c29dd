/* What is written over a finished picture: scale bar, timestamp, captions and legend. */
#ifndef ZG_OUTPUT_ANNOTATE_H
#define ZG_OUTPUT_ANNOTATE_H

#include "scene/scene.h"

/* `scene` is resolved, and `rgb` is its picture. Costs nothing if there is nothing to write. Safe
 * from several threads at once. */
zg_status zg_annotate(const zg_scene *scene, uint8_t *rgb, zg_error *err);

bool zg_has_annotations(const zg_scene *scene);

#endif

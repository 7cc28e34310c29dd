/* The flat patch of a scene's tone ladder, drawn with that scene's settings. */
#ifndef ZG_ZOOMTEST_PATCH_H
#define ZG_ZOOMTEST_PATCH_H

#include "zoomtest/subject.h"

/* Sets the subject's `ladder` and `mark_size`. */
void zg_patch_sizes(const zg_scene *scene, zg_subject *subject);

/* The caller closes the patch, even after a failure. It is resolved. */
zg_status zg_patch_open(const zg_scene *scene, zg_cancel *cancel, zg_scene **patch, zg_error *err);

#endif

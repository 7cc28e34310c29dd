/* The sources that an engine has open. Each is opened once, is shared by every scene, and stays
 * until the engine closes. Safe from several threads at once. */
#ifndef ZG_SCENE_SOURCES_H
#define ZG_SCENE_SOURCES_H

#include "image/image.h"

typedef struct zg_sources zg_sources;

struct zg_marks;

/* A built-in source: an image or a set of marks. */
typedef struct {
    const char *name; /* "demo:organoid" */
    zg_status (*open_image)(zg_image **image, zg_error *err);
    zg_status (*open_marks)(struct zg_marks **marks, zg_error *err);
} zg_demo;

zg_status zg_sources_open(const zg_io *io, const zg_demo *demos, zg_sources **sources,
                          zg_error *err);
void zg_sources_close(zg_sources **sources);

/* The engine's pool, counters and chunk cache. */
zg_io zg_sources_io(const zg_sources *sources, const zg_cancel *cancel);

/* The image that a SOURCE names: the first, if it holds several. */
zg_status zg_sources_image(zg_sources *sources, const char *source, const zg_cancel *cancel,
                           const zg_image **image, zg_error *err);

/* Makes `name` a SOURCE. They take what they are given, also on failure. */
zg_status zg_sources_add_image(zg_sources *sources, const char *name, zg_image *image,
                               zg_error *err);
zg_status zg_sources_add_marks(zg_sources *sources, const char *name, struct zg_marks *marks,
                               zg_error *err);

/* Fails if writing to `path` would replace, or add a file to, any open source. */
zg_status zg_sources_guard_output(zg_sources *sources, const char *path, zg_error *err);

/* Leaves a message for zg_engine_notice; the same one is given only once. */
void zg_sources_notice(zg_sources *sources, const char *format, ...) ZG_PRINTF(2);

#endif

/* What is under test: a scene, another renderer, or finished frames. */
#ifndef ZG_ZOOMTEST_SUBJECT_H
#define ZG_ZOOMTEST_SUBJECT_H

#include <ziggurat/zoomtest.h>

#include "render/renderer.h"

enum { ZG_MAX_ZOOM_FRAMES = 100000 };

/* How a scene's internals name the level of a label layer. */
#define ZG_LABEL_LEVEL "label level"

typedef struct {
    zg_frame_source source;
    const char *name, *unit; /* of the pixel size; nullptr if it is only relative */
    const char *cannot_pan;  /* the reason, or nullptr */
    bool nearest;            /* it draws pixels with hard edges */

    /* Finished frames: `draw` goes by the index alone, and gives ZG_ERR_NOT_FOUND past the last. */
    bool finished;
    int frame_count;      /* 0 if it is not known */
    int64_t first_number; /* in the name of frame 0's file */
    bool parallel;        /* `draw` may run on several threads at once */

    /* The patch's own first and last pixel size, and the size of its marks; else all 0. */
    double ladder[2], mark_size;

    const zg_scene *scene; /* if it is one */
    zg_renderer *renderer;
    void (*close)(void *user); /* may be nullptr */
} zg_subject;

/* Close the subject even after a failure. `scene` is resolved, and outlasts it. */
zg_status zg_subject_of_scene(const zg_scene *scene, zg_renderer *renderer, zg_cancel *cancel,
                              zg_subject *subject, zg_error *err);
zg_status zg_subject_of_images(const char *images, zg_subject *subject, zg_error *err);

#endif

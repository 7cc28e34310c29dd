/* Keyframes: whole scenes at points in time, and the scenes between them. */
#ifndef ZG_SCENE_KEYFRAMES_H
#define ZG_SCENE_KEYFRAMES_H

#include "base/json.h"
#include "scene/scene.h"

enum { ZG_MAX_KEYFRAMES = 5000 };

typedef enum { ZG_EASE_SMOOTH, ZG_EASE_LINEAR, ZG_EASE_IN, ZG_EASE_OUT, ZG_EASE_HOLD } zg_easing;

typedef struct {
    double frame;     /* where it falls at the movie's frame rate; ascending */
    zg_easing easing; /* of the way here from the keyframe before */
    zg_scene *scene;  /* resolved */
} zg_keyframe;

typedef struct {
    zg_keyframe *keys;
    size_t count;
} zg_keyframes;

/* Reads a parsed keyframe file. The first key changes `base`, which is left unresolved, and every
 * key gets its size. Scene files count from `folder`, if it is set. Close them even after a
 * failure. */
zg_status zg_keyframes_read(json_object *json, const char *folder, const zg_scene *base, double fps,
                            zg_cancel *cancel, zg_keyframes *keyframes, zg_error *err);
void zg_keyframes_close(zg_keyframes *keyframes);

/* A new scene, still to be resolved. Before the first key and after the last, nothing moves. With
 * `true_time`, uneven time points pass at their true speed. */
zg_status zg_keyframes_at(const zg_keyframes *keyframes, double frame, bool true_time,
                          zg_scene **scene, zg_error *err);

static inline double zg_lerp(double a, double b, double share) {
    return a == b ? a : share == 1 ? b : a + (b - a) * share;
}

/* The value `share` of the way from a to b, both above 0, by equal ratios. Exact at both ends. */
double zg_geometric(double a, double b, double share);

#endif

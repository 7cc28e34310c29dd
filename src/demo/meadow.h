/* demo:meadow, an endless meadow in metres, and demo:patch, the same grass with nothing varied.
 * Both are made with the public API alone. */
#ifndef ZG_DEMO_MEADOW_H
#define ZG_DEMO_MEADOW_H

#include <ziggurat/marks.h>

zg_mark_generator zg_meadow(void);
zg_mark_generator zg_meadow_patch(void);

/* The view looks down at 30 degrees, which is built into the marks: the ground is foreshortened
 * to half along y, and what stands on it rises towards -y. */
#define ZG_MEADOW_FORESHORTENING 0.5
#define ZG_MEADOW_RISE 0.866

/* What grows at a place, and in what light. */
typedef struct {
    float soil[3], root[3], tip[3], petal[3];
    float density; /* of the grass, from 0 to 1 */
    float height;  /* of a blade, in metres */
    float bloom;   /* the share of tufts with a flower */
    float lean;    /* in the wind, to the right, over a blade's height */
} zg_meadow_site;

/* At a place in the picture, without the detail that is finer than `size`. */
void zg_meadow_survey(double x, double y, double size, zg_meadow_site *site);

static inline uint64_t zg_meadow_hash(int64_t a, int64_t b, uint64_t seed) {
    uint64_t hash = (uint64_t)a * 0x9e3779b97f4a7c15U + (uint64_t)b * 0xc2b2ae3d27d4eb4fU + seed;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93U;
    return hash ^ hash >> 29;
}

#endif

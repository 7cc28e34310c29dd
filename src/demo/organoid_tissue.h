/* The organoid itself: one layer of cells around a lumen, growing buds as its age goes from 0 to 1.
 * Lengths are micrometres from its middle. */
#ifndef ZG_DEMO_ORGANOID_TISSUE_H
#define ZG_DEMO_ORGANOID_TISSUE_H

#include <math.h>
#include <stdint.h>

#include "base/numbers.h"

enum { ZG_TISSUE_BALLS = 20, ZG_TISSUE_MAX_CELLS = 1000 };

#define ZG_TISSUE_THICKNESS 12.5f
#define ZG_TISSUE_FILLET 9.0f

/* The outer surface is a smooth union of balls. */
typedef struct {
    float center[ZG_TISSUE_BALLS][3], radius[ZG_TISSUE_BALLS];
} zg_tissue_shape;

typedef struct {
    float center[3];
    float spindle[3]; /* roughly the direction in which it divides */
    float mitosis;    /* 0 at rest, 1 with fully condensed chromosomes */
} zg_tissue_cell;

/* A cell keeps its index for life. */
typedef struct {
    zg_tissue_shape shape;
    zg_tissue_cell cells[ZG_TISSUE_MAX_CELLS];
    int cell_count;
} zg_tissue;

/* Safe from any thread. The first call grows the whole lineage. */
void zg_tissue_at(float age, zg_tissue *tissue);

/* The signed distance to the outer surface, negative inside, and the direction in which it grows.
 */
float zg_tissue_distance(const zg_tissue_shape *shape, const float point[3], float outward[3]);

/* The unit vector nearest to the cell's spindle that lies in the surface. */
void zg_tissue_tangent(const zg_tissue_cell *cell, const float outward[3], float tangent[3]);

/* The smaller of two distances, rounded where they are close. */
static inline float zg_tissue_union(float a, float b) {
    float excess = ZG_TISSUE_FILLET - fabsf(a - b), overlap = (excess + fabsf(excess)) / 2;
    return (a + b - fabsf(a - b)) / 2 - overlap * overlap * (0.25f / ZG_TISSUE_FILLET);
}

static inline float zg_tissue_dot(const float a[3], const float b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline float zg_tissue_squared_gap(const float a[3], const float b[3]) {
    const float gap[3] = {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
    return zg_tissue_dot(gap, gap);
}

/* 0 below 0, 1 above 1, and smooth between. */
static inline float zg_tissue_ease(float x) {
    x = ZG_CLAMP(x, 0.0f, 1.0f);
    return x * x * (3 - 2 * x);
}

/* From -1 to 1, fixed by its arguments. */
static inline float zg_tissue_random(int owner, int trait) {
    uint64_t bits = zg_mix64(((uint64_t)owner << 32 | (uint32_t)trait) + 0x9e3779b97f4a7c15U);
    return (float)(int32_t)(bits >> 40) * 0x1p-23f - 1;
}

#endif

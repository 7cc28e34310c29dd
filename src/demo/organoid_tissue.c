#include "demo/organoid_tissue.h"

#include <pthread.h>
#include <string.h>

/* Cells push each other along the surface, and divide where its growth leaves them room. The
 * lineage starts some steps before age 0 and ends after age 1, so that both ends have mitoses. */
enum { LEAD_IN = 12, LIFETIME = 100, STEPS = LEAD_IN + LIFETIME + 2, FOUNDERS = 60 };
enum { MITOSIS_STEPS = 2, REST_STEPS = 6 };

#define CELL_DEPTH (0.45f * ZG_TISSUE_THICKNESS)
#define PUSH_RANGE 12.0f
#define ROOMY 1.45f /* a cell under less pressure than this may divide */

typedef struct {
    float tip[3], radius, sprouts_at;
} bud;

static const bud buds[] = {
    {{-90, -24, 4}, 25, 0.10f}, {{91, 20, -2}, 24, 0.20f},    {{54, -50, 3}, 22, 0.35f},
    {{-52, 50, -9}, 22, 0.30f}, {{-15, -48, -28}, 19, 0.55f}, {{24, 48, 28}, 19, 0.50f},
};

static struct {
    zg_tissue_cell cells[STEPS][ZG_TISSUE_MAX_CELLS];
    int counts[STEPS];
} lineage;

static void normalize(float vector[3]) {
    float scale = 1 / sqrtf(zg_tissue_dot(vector, vector) + 1e-12f);
    for (int axis = 0; axis < 3; axis++)
        vector[axis] *= scale;
}

static void place_ball(zg_tissue_shape *shape, int ball, const float toward[3], float share,
                       float radius) {
    for (int axis = 0; axis < 3; axis++)
        shape->center[ball][axis] = toward[axis] * share;
    shape->radius[ball] = radius;
}

static zg_tissue_shape shape_at(float age) {
    static const float long_axis[3] = {14, 3, -1};
    zg_tissue_shape shape;
    age = ZG_MAX(age, 0.0f);
    float size = 0.56f + 0.44f * zg_tissue_ease(0.25f + 0.7f * age);
    place_ball(&shape, 0, long_axis, age, 45 * size);
    place_ball(&shape, 1, long_axis, -age, 43 * size);
    for (int i = 0; i < (int)ZG_COUNT(buds); i++) {
        float grown = ZG_MAX(age - buds[i].sprouts_at, 0.0f) / (1 - buds[i].sprouts_at);
        float reach = (0.25f + 0.75f * sqrtf(grown)) * size;
        float radius = buds[i].radius * (0.65f + 0.35f * grown);
        place_ball(&shape, 2 + 3 * i, buds[i].tip, reach, radius);
        place_ball(&shape, 3 + 3 * i, buds[i].tip, 0.77f * reach, 0.84f * radius);
        place_ball(&shape, 4 + 3 * i, buds[i].tip, 0.55f * reach, 0.9f * radius);
    }
    return shape;
}

float zg_tissue_distance(const zg_tissue_shape *shape, const float point[3], float outward[3]) {
    float distance = 1e3f;
    outward[0] = outward[1] = outward[2] = 0;
    for (int ball = 0; ball < ZG_TISSUE_BALLS; ball++) {
        float length = sqrtf(zg_tissue_squared_gap(point, shape->center[ball])) + 1e-6f;
        float to_ball = length - shape->radius[ball];
        if (to_ball > distance + ZG_TISSUE_FILLET)
            continue;
        float share = ZG_MIN(0.5f + (distance - to_ball) * (0.5f / ZG_TISSUE_FILLET), 1.0f);
        for (int axis = 0; axis < 3; axis++)
            outward[axis] +=
                share * ((point[axis] - shape->center[ball][axis]) / length - outward[axis]);
        distance = zg_tissue_union(distance, to_ball);
    }
    normalize(outward);
    return distance;
}

void zg_tissue_tangent(const zg_tissue_cell *cell, const float outward[3], float tangent[3]) {
    float upright = zg_tissue_dot(cell->spindle, outward);
    for (int axis = 0; axis < 3; axis++)
        tangent[axis] = cell->spindle[axis] - upright * outward[axis];
    normalize(tangent);
}

static void settle(const zg_tissue_shape *shape, zg_tissue_cell *cell) {
    float outward[3];
    float height = zg_tissue_distance(shape, cell->center, outward) + CELL_DEPTH;
    for (int axis = 0; axis < 3; axis++)
        cell->center[axis] -= height * outward[axis];
}

/* A cell rides on the balls beneath it. */
static void carry(const zg_tissue_shape *from, const zg_tissue_shape *to, zg_tissue_cell *cell) {
    float drift[3] = {}, total = 0;
    for (int ball = 0; ball < ZG_TISSUE_BALLS; ball++) {
        float squared = zg_tissue_squared_gap(cell->center, from->center[ball]);
        float height = ZG_MAX(sqrtf(squared) - from->radius[ball] + CELL_DEPTH, 0.0f);
        float weight = 1 / (100 + height * height * height * height);
        total += weight;
        for (int axis = 0; axis < 3; axis++)
            drift[axis] += weight * (to->center[ball][axis] - from->center[ball][axis]);
    }
    for (int axis = 0; axis < 3; axis++)
        cell->center[axis] += drift[axis] / total;
}

static void push_apart(const zg_tissue_cell *before, zg_tissue_cell *after, int count,
                       float *pressure) {
    memset(pressure, 0, count * sizeof *pressure);
    for (int a = 0; a < count; a++) {
        for (int b = 0; b < a; b++) {
            float squared = zg_tissue_squared_gap(before[a].center, before[b].center);
            if (squared >= PUSH_RANGE * PUSH_RANGE)
                continue;
            float gap = sqrtf(squared) + 1e-3f, overlap = 1 - gap / PUSH_RANGE;
            pressure[a] += overlap;
            pressure[b] += overlap;
            for (int axis = 0; axis < 3; axis++) {
                float along = (before[a].center[axis] - before[b].center[axis]) / gap;
                after[a].center[axis] += 4.5f * overlap * overlap * along;
                after[b].center[axis] -= 4.5f * overlap * overlap * along;
            }
        }
    }
}

static void divide(const zg_tissue_shape *shape, zg_tissue_cell *mother, zg_tissue_cell *daughter) {
    float outward[3], tangent[3];
    zg_tissue_distance(shape, mother->center, outward);
    zg_tissue_tangent(mother, outward, tangent);
    *daughter = *mother;
    for (int axis = 0; axis < 3; axis++) {
        mother->center[axis] += 0.2f * tangent[axis];
        daughter->center[axis] -= 0.2f * tangent[axis];
    }
}

static void found(const zg_tissue_shape *shape, zg_tissue_cell *cells) {
    for (int i = 0; i < FOUNDERS; i++) {
        for (int axis = 0; axis < 3; axis++) {
            cells[i].center[axis] = 20 * zg_tissue_random(i, axis);
            cells[i].spindle[axis] = zg_tissue_random(i, 3 + axis);
        }
        settle(shape, &cells[i]);
    }
}

static void grow_lineage(void) {
    int divides_at[ZG_TISSUE_MAX_CELLS] = {}, count = FOUNDERS;
    float pressure[ZG_TISSUE_MAX_CELLS];
    zg_tissue_shape shape = shape_at(0);
    found(&shape, lineage.cells[0]);
    for (int step = 1; step < STEPS; step++) {
        zg_tissue_cell *before = lineage.cells[step - 1], *cells = lineage.cells[step];
        for (int i = count - 1; i >= 0 && step > 1; i--) {
            if (divides_at[i] == step - 1 && count < ZG_TISSUE_MAX_CELLS) {
                divide(&shape, &before[i], &before[count]);
                divides_at[count++] = divides_at[i];
            }
        }
        lineage.counts[step - 1] = count;
        zg_tissue_shape earlier = shape;
        shape = shape_at((float)(step - LEAD_IN) / LIFETIME);
        memcpy(cells, before, count * sizeof *cells);
        push_apart(before, cells, count, pressure);
        for (int i = 0; i < count; i++) {
            carry(&earlier, &shape, &cells[i]);
            settle(&shape, &cells[i]);
            int since = step - divides_at[i];
            float chance = 0.3f * (ROOMY - pressure[i]);
            if (since >= REST_STEPS && fabsf(zg_tissue_random(i, -step)) < chance) {
                divides_at[i] = step + MITOSIS_STEPS;
                for (int axis = 0; axis < 3; axis++)
                    cells[i].spindle[axis] += zg_tissue_random(i, 16 * step + axis);
            }
            since = step - divides_at[i];
            cells[i].mitosis = since == 0 ? 1 : since == 1 ? 0.7f : since == -1 ? 0.3f : 0;
        }
    }
}

void zg_tissue_at(float age, zg_tissue *tissue) {
    static pthread_once_t grown = PTHREAD_ONCE_INIT;
    pthread_once(&grown, grow_lineage);
    float position = LEAD_IN + age * LIFETIME;
    int step = (int)position;
    float share = position - (float)step;
    tissue->shape = shape_at(age);
    tissue->cell_count = lineage.counts[step];
    for (int i = 0; i < tissue->cell_count; i++) {
        const zg_tissue_cell *next = &lineage.cells[step + 1][i];
        zg_tissue_cell cell = lineage.cells[step][i];
        for (int axis = 0; axis < 3; axis++) {
            cell.center[axis] += share * (next->center[axis] - cell.center[axis]);
            cell.spindle[axis] += share * (next->spindle[axis] - cell.spindle[axis]);
        }
        cell.mitosis += share * (next->mitosis - cell.mitosis);
        tissue->cells[i] = cell;
    }
}

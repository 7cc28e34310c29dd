#include "demo/organoid_stain.h"

enum { TILE_AREA = ZG_STAIN_TILE * ZG_STAIN_TILE };
enum { SIZE = 8, GIRTH, BRIGHTNESS, MEMBRANE, NUCLEOLUS }; /* a cell's random traits */

#define MEMBRANE_WIDTH 0.65f

static float coordinate(const zg_stain_block *block, int axis, float index) {
    return block->origin[axis] + index * block->step[axis];
}

static uint16_t *row_of(const zg_stain_block *block, int y, int z) {
    return block->voxels + ((size_t)z * block->size[1] + y) * block->size[0];
}

/* The voxels within `reach` of a point. False if there are none. */
static bool voxels_near(const zg_stain_block *block, const float point[3], float reach, int low[3],
                        int high[3]) {
    for (int axis = 0; axis < 3; axis++) {
        float index = (point[axis] - block->origin[axis]) / block->step[axis];
        float span = reach / block->step[axis] + 1;
        if (index + span < 0 || index - span > (float)block->size[axis])
            return false;
        low[axis] = ZG_MAX((int)(index - span), 0);
        high[axis] = ZG_MIN((int)(index + span) + 1, block->size[axis]);
    }
    return true;
}

/* The square of a voxel's width along a unit direction. */
static float squared_width(const zg_stain_block *block, const float direction[3]) {
    const float part[3] = {direction[0] * block->step[0], direction[1] * block->step[1],
                           direction[2] * block->step[2]};
    return zg_tissue_dot(part, part);
}

static float mix(float a, float b, float share) {
    return a + (b - a) * share;
}

/* Smooth noise from -1 to 1 with features one unit apart, within 32 units of the origin. */
static float chromatin(int cell, const float point[3]) {
    int corner = 0;
    float share[3];
    for (int axis = 0; axis < 3; axis++) {
        int whole = (int)(point[axis] + 32);
        corner = corner * 64 + whole;
        share[axis] = zg_tissue_ease(point[axis] + 32 - (float)whole);
    }
    float edge[4];
    for (int i = 0; i < 4; i++) {
        int start = corner + (i & 1) * 64 + (i >> 1) * 64 * 64;
        edge[i] = mix(zg_tissue_random(cell, start), zg_tissue_random(cell, start + 1), share[2]);
    }
    return mix(mix(edge[0], edge[1], share[1]), mix(edge[2], edge[3], share[1]), share[0]);
}

typedef struct {
    int cell;
    float center[3], to_ball[3][3]; /* maps it to the unit ball */
    float reach, brightness, mitosis, nucleolus[3];
    float blur, contrast; /* of its edge, in radii, and of its texture */
} nucleus;

/* Upright in its cell; in mitosis, a bright plate across the spindle. */
static nucleus nucleus_of(const zg_tissue *tissue, int index, const zg_stain_block *block) {
    const zg_tissue_cell *cell = &tissue->cells[index];
    float up[3], along[3], mitosis = zg_tissue_ease(cell->mitosis);
    zg_tissue_distance(&tissue->shape, cell->center, up);
    zg_tissue_tangent(cell, up, along);
    float size = 1 + 0.08f * zg_tissue_random(index, SIZE);
    float girth = 0.3f * zg_tissue_random(index, GIRTH);
    const float radius[3] = {size * mix(3.0f + girth, 1.2f, mitosis),
                             size * mix(3.0f - girth, 3.9f, mitosis),
                             size * mix(4.1f, 3.6f, mitosis)};
    float coarseness = block->step[0] * block->step[0];
    nucleus n = {.cell = index,
                 .mitosis = mitosis,
                 .brightness = mix(1900 + 600 * zg_tissue_random(index, BRIGHTNESS), 3900, mitosis),
                 .blur = sqrtf(0.09f + 0.05f * coarseness),
                 .contrast = 1 / (1 + 0.35f * coarseness)};
    n.brightness /= 0.94f + 0.6f * n.blur * n.blur; /* a softer edge gains no light */
    n.reach = ZG_MAX(radius[1], radius[2]) * (1 + n.blur);
    for (int axis = 0; axis < 3; axis++) {
        int next = (axis + 1) % 3, last = (axis + 2) % 3;
        n.center[axis] = cell->center[axis] + 0.5f * up[axis];
        n.to_ball[0][axis] = along[axis] / radius[0];
        n.to_ball[1][axis] = (up[next] * along[last] - up[last] * along[next]) / radius[1];
        n.to_ball[2][axis] = up[axis] / radius[2];
        n.nucleolus[axis] = 0.3f * zg_tissue_random(index, NUCLEOLUS + axis);
    }
    return n;
}

/* At a point of its unit ball. */
static float glow_of(const nucleus *n, const float point[3], float radius) {
    const float grain[3] = {point[0] * mix(2.6f, 1, n->mitosis), point[1] * 2.6f, point[2] * 3.2f};
    float texture = mix(0.36f, 0.5f, n->mitosis) * chromatin(n->cell, grain);
    float hollow = zg_tissue_ease(1.2f - 7 * zg_tissue_squared_gap(point, n->nucleolus));
    texture -= 0.6f * hollow * (1 - n->mitosis);
    float inside = zg_tissue_ease(0.5f + (1 - radius) / (2 * n->blur));
    return n->brightness * inside * (1 + n->contrast * texture);
}

static void paint_nucleus(const nucleus *n, const zg_stain_block *block, bool as_label) {
    int low[3], high[3];
    if (!voxels_near(block, n->center, n->reach, low, high))
        return;
    float limit = as_label ? 1 : (1 + n->blur) * (1 + n->blur);
    for (int z = low[2]; z < high[2]; z++) {
        for (int y = low[1]; y < high[1]; y++) {
            uint16_t *row = row_of(block, y, z);
            for (int x = low[0]; x < high[0]; x++) {
                const float offset[3] = {coordinate(block, 0, (float)x) - n->center[0],
                                         coordinate(block, 1, (float)y) - n->center[1],
                                         coordinate(block, 2, (float)z) - n->center[2]};
                const float point[3] = {zg_tissue_dot(n->to_ball[0], offset),
                                        zg_tissue_dot(n->to_ball[1], offset),
                                        zg_tissue_dot(n->to_ball[2], offset)};
                float squared = zg_tissue_dot(point, point);
                if (squared >= limit)
                    continue;
                int value = as_label ? n->cell + 1 : (int)glow_of(n, point, sqrtf(squared));
                row[x] = (uint16_t)ZG_MAX(row[x], value);
            }
        }
    }
}

static void paint_nuclei(const zg_tissue *tissue, const zg_stain_block *block, bool as_labels) {
    for (int i = 0; i < tissue->cell_count; i++) {
        int low[3], high[3];
        if (voxels_near(block, tissue->cells[i].center, 8 + block->step[0], low, high)) {
            nucleus n = nucleus_of(tissue, i, block);
            paint_nucleus(&n, block, as_labels);
        }
    }
}

void zg_stain_nuclei(const zg_tissue *tissue, const zg_stain_block *block) {
    paint_nuclei(tissue, block, false);
}

void zg_stain_labels(const zg_tissue *tissue, const zg_stain_block *block) {
    paint_nuclei(tissue, block, true);
}

/* A square of voxels in one plane, laid out so that the loops over it vectorize. */
typedef struct {
    float middle[3], radius;
    float x[TILE_AREA], y[TILE_AREA], height[TILE_AREA]; /* above the outer surface */
    float nearest[TILE_AREA], second[TILE_AREA];         /* squared distances to two cells */
    int nearest_cell[TILE_AREA], second_cell[TILE_AREA];
} tile;

static void measure_heights(tile *t, const zg_tissue_shape *shape, float middle_height) {
    for (int i = 0; i < TILE_AREA; i++)
        t->height[i] = 1e3f;
    for (int ball = 0; ball < ZG_TISSUE_BALLS; ball++) {
        const float *center = shape->center[ball], radius = shape->radius[ball];
        float to_ball = sqrtf(zg_tissue_squared_gap(t->middle, center)) - radius;
        if (to_ball > middle_height + 2 * (ZG_TISSUE_FILLET + t->radius))
            continue;
        float cx = center[0], cy = center[1], dz = t->middle[2] - center[2];
        for (int i = 0; i < TILE_AREA; i++) {
            float dx = t->x[i] - cx, dy = t->y[i] - cy;
            t->height[i] =
                zg_tissue_union(t->height[i], sqrtf(dx * dx + dy * dy + dz * dz) - radius);
        }
    }
}

static void offer_cell(tile *t, int cell, const float center[3]) {
    float cx = center[0], cy = center[1], dz = t->middle[2] - center[2];
    for (int i = 0; i < TILE_AREA; i++) {
        float dx = t->x[i] - cx, dy = t->y[i] - cy, squared = dx * dx + dy * dy + dz * dz;
        int wins = -(squared < t->nearest[i]), places = -(squared < t->second[i]);
        int displaced = (t->nearest_cell[i] & wins) | (cell & ~wins);
        float farther = ZG_MAX(squared, t->nearest[i]);
        t->second_cell[i] = (displaced & places) | (t->second_cell[i] & ~places);
        t->second[i] = ZG_MIN(farther, t->second[i]);
        t->nearest_cell[i] = (cell & wins) | (t->nearest_cell[i] & ~wins);
        t->nearest[i] = ZG_MIN(squared, t->nearest[i]);
    }
}

static void find_cells(tile *t, const zg_tissue *tissue, const int *cells, int count) {
    float gaps[ZG_TISSUE_MAX_CELLS], nearest = 1e6f;
    for (int i = 0; i < count; i++) {
        gaps[i] = zg_tissue_squared_gap(t->middle, tissue->cells[cells[i]].center);
        nearest = ZG_MIN(nearest, gaps[i]);
    }
    for (int i = 0; i < TILE_AREA; i++) {
        t->nearest[i] = t->second[i] = 1e6f;
        t->nearest_cell[i] = t->second_cell[i] = 0;
    }
    float limit = sqrtf(nearest) + 2 * t->radius + 3;
    for (int i = 0; i < count; i++)
        if (gaps[i] < limit * limit)
            offer_cell(t, cells[i], tissue->cells[cells[i]].center);
}

/* A sheet at `distance`, widened by the voxel without gaining light. */
static float sheet(float distance, float squared_voxel) {
    float sharpness = 1 / (MEMBRANE_WIDTH * MEMBRANE_WIDTH + 1.2f * squared_voxel);
    float bump = 1 - distance * distance * sharpness;
    return bump > 0 ? bump * bump * MEMBRANE_WIDTH * sqrtf(sharpness) : 0;
}

/* Cells meet halfway between their centres. */
static float wall_glow(const tile *t, int i, const zg_tissue *tissue, const zg_stain_block *block) {
    int own = t->nearest_cell[i], other = t->second_cell[i];
    const float *a = tissue->cells[own].center, *b = tissue->cells[other].center;
    const float across[3] = {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
    float inverse = 1 / (zg_tissue_dot(across, across) + 1e-3f);
    float glow = sheet((t->second[i] - t->nearest[i]) * sqrtf(inverse) / 2,
                       squared_width(block, across) * inverse);
    if (glow == 0)
        return 0;
    return glow *
           (1700 + 400 * (zg_tissue_random(own, MEMBRANE) + zg_tissue_random(other, MEMBRANE)));
}

static void paint_tile(const tile *t, const zg_tissue *tissue, const zg_stain_block *block,
                       const int corner[3], float squared_voxel) {
    float sharpness = 0.5f / sqrtf(0.6f + squared_voxel);
    for (int i = 0; i < TILE_AREA; i++) {
        float depth = -t->height[i], to_lumen = ZG_TISSUE_THICKNESS - depth;
        float inside = zg_tissue_ease(0.5f + ZG_MIN(depth, to_lumen) * sharpness);
        float glow = 1400 * sheet(to_lumen, squared_voxel) + 330 * sheet(depth, squared_voxel);
        float outer_belt = zg_tissue_ease(1.2f - 0.3f * depth);
        if (inside > 0)
            glow += inside * (40 + (0.5f + outer_belt) * wall_glow(t, i, tissue, block));
        uint16_t *row = row_of(block, corner[1] + i / ZG_STAIN_TILE, corner[2]);
        row[corner[0] + i % ZG_STAIN_TILE] = (uint16_t)glow;
    }
}

static void stain_tile(const zg_tissue *tissue, const zg_stain_block *block, const int corner[3],
                       const int *cells, int count) {
    const float half = (ZG_STAIN_TILE - 1) / 2.0f;
    tile t;
    t.radius = half * sqrtf(block->step[0] * block->step[0] + block->step[1] * block->step[1]);
    for (int axis = 0; axis < 3; axis++)
        t.middle[axis] = coordinate(block, axis, (float)corner[axis] + (axis < 2 ? half : 0));
    float outward[3], height = zg_tissue_distance(&tissue->shape, t.middle, outward);
    float margin = t.radius + block->step[0] + block->step[2];
    if (height > margin || height < -ZG_TISSUE_THICKNESS - margin)
        return;
    for (int i = 0; i < TILE_AREA; i++) {
        int x = corner[0] + i % ZG_STAIN_TILE, y = corner[1] + i / ZG_STAIN_TILE;
        t.x[i] = coordinate(block, 0, (float)x);
        t.y[i] = coordinate(block, 1, (float)y);
    }
    measure_heights(&t, &tissue->shape, height);
    find_cells(&t, tissue, cells, count);
    paint_tile(&t, tissue, block, corner, squared_width(block, outward));
}

void zg_stain_membranes(const zg_tissue *tissue, const zg_stain_block *block) {
    int cells[ZG_TISSUE_MAX_CELLS], count = 0, low[3], high[3];
    for (int i = 0; i < tissue->cell_count; i++)
        if (voxels_near(block, tissue->cells[i].center, 14 + block->step[0], low, high))
            cells[count++] = i;
    for (int z = 0; z < block->size[2] && count > 0; z++)
        for (int y = 0; y < block->size[1]; y += ZG_STAIN_TILE)
            for (int x = 0; x < block->size[0]; x += ZG_STAIN_TILE)
                stain_tile(tissue, block, (const int[]){x, y, z}, cells, count);
}

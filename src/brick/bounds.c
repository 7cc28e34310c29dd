/* A block's extremes are taken one axis at a time: across planes, then rows, then columns. Every
 * step is the same element-wise loop over nine shifted copies of an array, which vectorises. */
#include "brick/bounds.h"

#include <float.h>
#include <string.h>

#include "base/numbers.h"
#include "brick/grid.h"
#include "image/convert.h"

enum {
    BLOCK = 1 << ZG_BLOCK_SHIFT,
    TAPS = BLOCK + 2 * ZG_BLOCK_REACH + 1,
    MOST_BLOCKS = ZG_MAX_BRICK_SLOT / BLOCK,
    MOST_PLANE = ZG_MAX_BRICK_SLOT * ZG_MAX_BRICK_SLOT,
    VECTOR = 64, /* bytes; loops are rounded up to it, so that they have no tails */
    MOST_ROWS = MOST_BLOCKS * (ZG_MAX_BRICK_SLOT + TAPS),
    GREATEST_CODE = UINT16_MAX
};

static inline uint32_t *bounds_of(zg_slot *slot) {
    return (uint32_t *)((char *)slot + slot->bounds_at);
}

static inline int block_count(const zg_slot *slot) {
    return slot->blocks[0] * slot->blocks[1] * slot->blocks[2];
}

/* Where the lines that a block covers start, among `length` lines `pitch` apart. */
static inline void list_taps(int block, int length, int pitch, int taps[TAPS]) {
    for (int tap = 0; tap < TAPS; tap++)
        taps[tap] = ZG_CLAMP(block * BLOCK - ZG_BLOCK_REACH + tap, 0, length - 1) * pitch;
}

#define VOXEL uint8_t
#define NAMED(name) name##_u8
#define NO_LEAST UINT8_MAX
#define NO_GREATEST 0
#include "brick/bounds_typed.h"

#define VOXEL uint16_t
#define NAMED(name) name##_u16
#define NO_LEAST UINT16_MAX
#define NO_GREATEST 0
#include "brick/bounds_typed.h"

#define VOXEL float
#define NAMED(name) name##_f32
#define NO_LEAST INFINITY
#define NO_GREATEST (-INFINITY)
#include "brick/bounds_typed.h"

// NOLINTBEGIN(clang-analyzer-core.UndefinedBinaryOperatorResult): every block has been written
/* Codes are rounded outwards with a whole step to spare, and a step is several ulps at least, so
 * the kernels' own rounding cannot make a bound unsafe. */
ZG_VECTORISED static void encode_floats(zg_slot *slot, const float *restrict least,
                                        const float *restrict greatest) {
    double magnitude = fmax(fabs((double)slot->low), fabs((double)slot->high));
    double range = (double)slot->high - slot->low;
    double step = fmax(fmax(range / (GREATEST_CODE - 4), magnitude * 0x1p-22), FLT_MIN);
    bool finite = magnitude <= FLT_MAX;
    slot->bound_base = finite ? slot->low : -FLT_MAX;
    slot->bound_step = finite ? (float)step : FLT_MAX;
    double base = slot->bound_base, inverse = 1 / (double)slot->bound_step;
    uint32_t *restrict words = bounds_of(slot);
    for (int i = 0, count = block_count(slot); i < count; i++) {
        double below = (least[i] - base) * inverse - 1, above = (greatest[i] - base) * inverse + 2;
        int low = (int)ZG_CLAMP(below, 0, GREATEST_CODE);
        int high = greatest[i] == base ? 0 : (int)ZG_CLAMP(above, 0, GREATEST_CODE);
        words[i] = finite ? (uint32_t)low | (uint32_t)high << 16 : (uint32_t)GREATEST_CODE << 16;
    }
}

void zg_bound_image(zg_slot *slot) {
    float least[MOST_BLOCKS * MOST_BLOCKS * MOST_BLOCKS], greatest[ZG_COUNT(least)];
    if (slot->stored == ZG_STORED_F32) {
        find_extremes_f32(slot, least, greatest);
        encode_floats(slot, least, greatest);
        return;
    }
    (slot->stored == ZG_STORED_U8 ? find_extremes_u8 : find_extremes_u16)(slot, least, greatest);
    uint32_t *words = bounds_of(slot);
    for (int i = 0, count = block_count(slot); i < count; i++)
        words[i] = (uint32_t)(int)least[i] | (uint32_t)(int)greatest[i] << 16;
}

// NOLINTEND(clang-analyzer-core.UndefinedBinaryOperatorResult)

/* The bitwise or of the lines of `bytes` that make up a block. */
ZG_VECTORISED static void merge_lines(const uint8_t *restrict lines, int length, int block,
                                      int bytes, uint8_t *restrict out) {
    const uint8_t *line[BLOCK];
    for (int i = 0; i < BLOCK; i++)
        line[i] = lines + ZG_MIN(block * BLOCK + i, length - 1) * bytes;
    for (int i = 0; i < bytes; i++)
        out[i] = line[0][i] | line[1][i] | line[2][i] | line[3][i];
}

void zg_bound_labels(zg_slot *slot, int element_size) {
    uint8_t plane[MOST_PLANE * sizeof(uint64_t)];
    uint32_t row[ZG_MAX_BRICK_SLOT * 2] = {0}, *word = bounds_of(slot);
    int row_bytes = slot->size[0] * element_size;
    for (int z = 0; z < slot->blocks[2]; z++) {
        merge_lines((const uint8_t *)(slot + 1), slot->size[2], z, row_bytes * slot->size[1],
                    plane);
        for (int y = 0; y < slot->blocks[1]; y++) {
            merge_lines(plane, slot->size[1], y, row_bytes, (uint8_t *)row);
            for (int x = 0; x < slot->blocks[0]; x++) {
                uint32_t any = 0; /* four voxels are `element_size` words */
                for (int i = 0; i < element_size; i++)
                    any |= row[x * element_size + i];
                *word++ = any != 0;
            }
        }
    }
}

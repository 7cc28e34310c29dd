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

/* From the block in the middle of each octant. It only guides the choice of what to test. */
static int usual_bounds(zg_slot *slot) {
    uint32_t least = 0, greatest = GREATEST_CODE;
    for (int octant = 0; octant < 8; octant++) {
        int index = 0;
        for (int axis = 2; axis >= 0; axis--)
            index =
                index * slot->blocks[axis] + slot->blocks[axis] * (octant >> axis & 1 ? 3 : 1) / 4;
        least = ZG_MAX(least, bounds_of(slot)[index] & GREATEST_CODE);
        greatest = ZG_MIN(greatest, bounds_of(slot)[index] >> 16);
    }
    return (int)(least | greatest << 16);
}

void zg_bound_image(zg_slot *slot) {
    float least[MOST_BLOCKS * MOST_BLOCKS * MOST_BLOCKS], greatest[ZG_COUNT(least)];
    if (slot->stored == ZG_STORED_F32) {
        find_extremes_f32(slot, least, greatest);
        encode_floats(slot, least, greatest);
    } else {
        (slot->stored == ZG_STORED_U8 ? find_extremes_u8 : find_extremes_u16)(slot, least,
                                                                              greatest);
        uint32_t *words = bounds_of(slot);
        for (int i = 0, count = block_count(slot); i < count; i++)
            words[i] = (uint32_t)(int)least[i] | (uint32_t)(int)greatest[i] << 16;
    }
    slot->usual_bounds = usual_bounds(slot);
}

// NOLINTEND(clang-analyzer-core.UndefinedBinaryOperatorResult)

/* Bit i says whether voxel 2i or 2i + 1 of a row is not 0. */
[[gnu::always_inline]] static inline uint32_t occupied_pairs(const uint8_t *row, int count,
                                                             size_t element_size) {
    uint32_t bits = 0;
    for (int i = 0; i < count; i += 2) {
        uint64_t pair[2] = {};
        memcpy(&pair[0], row + i * element_size, element_size);
        memcpy(&pair[1], row + ZG_MIN(i + 1, count - 1) * element_size, element_size);
        bits |= (uint32_t)((pair[0] | pair[1]) != 0) << i / 2;
    }
    return bits;
}

static uint32_t label_pairs(const uint8_t *row, int count, int element_size) {
    static const uint8_t empty[ZG_MAX_BRICK_SLOT * sizeof(uint64_t)];
    if (memcmp(row, empty, (size_t)count * element_size) == 0)
        return 0;
    switch (element_size) {
    case 1:
        return occupied_pairs(row, count, 1);
    case 2:
        return occupied_pairs(row, count, 2);
    case 4:
        return occupied_pairs(row, count, 4);
    default:
        return occupied_pairs(row, count, 8);
    }
}

static void find_labelled(zg_slot *slot) {
    const uint32_t *word = bounds_of(slot);
    int first[3] = {MOST_BLOCKS, MOST_BLOCKS, MOST_BLOCKS}, end[3] = {}, at[3];
    for (at[2] = 0; at[2] < slot->blocks[2]; at[2]++)
        for (at[1] = 0; at[1] < slot->blocks[1]; at[1]++)
            for (at[0] = 0; at[0] < slot->blocks[0]; at[0]++, word++)
                for (int axis = 0; axis < 3 && *word; axis++) {
                    first[axis] = ZG_MIN(first[axis], at[axis]);
                    end[axis] = ZG_MAX(end[axis], at[axis] + 1);
                }
    for (int axis = 0; axis < 3; axis++)
        slot->labelled[axis] = first[axis] | end[axis] << 8;
}

void zg_bound_labels(zg_slot *slot, int element_size) {
    uint32_t *words = bounds_of(slot);
    const uint8_t *row = (const uint8_t *)(slot + 1);
    memset(words, 0, (size_t)block_count(slot) * sizeof *words);
    for (int z = 0; z < slot->size[2]; z++)
        for (int y = 0; y < slot->size[1]; y++, row += (ptrdiff_t)slot->size[0] * element_size) {
            uint32_t *word =
                words + (ptrdiff_t)(z / BLOCK * slot->blocks[1] + y / BLOCK) * slot->blocks[0];
            for (uint32_t bits = label_pairs(row, slot->size[0], element_size); bits; bits >>= 2)
                *word++ |= (bits & 3) << (y % BLOCK * 2 + z % BLOCK * 8);
        }
    find_labelled(slot);
}

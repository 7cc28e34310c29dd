/* Samples on sheets without gathers. A packet reads a small window of two planes of voxels, which
 * is loaded by rows and dealt out to the lanes (lanes_window_*.h). The values are
 * gather_on_sheet's. */
#ifndef ZG_KERNEL_WINDOW_H
#define ZG_KERNEL_WINDOW_H

#include "kernel/rigid.h"
#include "kernel/turn.h"

/* Pairs are multiplied as signed numbers, so voxels that use their top bit take more work. */
enum { AS_BYTES, AS_15_BITS, AS_16_BITS, WINDOW_TYPES, NO_WINDOW = -1 };

/* A packet's way through a slot's voxels, with its axes in the order along, across, deep. */
typedef struct {
    const uint8_t *voxels;
    size_t row, plane; /* strides in bytes */
    int low[3], step[3], size[3];
    const vi *spread[2];
    float bias;
} zg_windows;

/* One window, and where its corner puts the packet's. */
typedef struct {
    const uint8_t *first;
    int low[3];
} zg_window;

/* A window stays inside the slot, as the lanes that count do. It may stick out at the ends of its
 * rows. */
ZG_INLINE zg_window place_window(const zg_windows *windows, int sheet, int stored, int rows,
                                 int planes) {
    zg_window window;
    int at[3];
    ZG_EACH_AXIS (axis) {
        int low = windows->low[axis] + sheet * windows->step[axis];
        int last = windows->size[axis] - (axis == 0 ? 1 : axis == 1 ? rows : planes);
        at[axis] = held(low >> ZG_FIXED_BITS, last);
        window.low[axis] = low - at[axis] * ZG_FIXED_ONE;
    }
    window.first =
        windows->voxels + (at[0] << stored) + at[1] * windows->row + at[2] * windows->plane;
    return window;
}

typedef struct {
    zg_deal deal;
    vi along;
    vf across;
} zg_weights;

ZG_INLINE zg_weights weigh_window(const zg_windows *windows, const zg_window *window, int width) {
    vi along = *windows->spread[0] + window->low[0], across = *windows->spread[1] + window->low[1];
    return (zg_weights){deal_of(along, across, width), pair_weights(along), fixed_weight(across)};
}

/* The value in one plane, times PAIR_SCALE. */
ZG_INLINE vf mix_window(const uint8_t *first, size_t row, const zg_weights *weights, int type,
                        int width, int rows) {
    vi pairs[2];
    vf mixed[2];
    deal_pairs(first, row, width, rows, type == AS_BYTES ? ZG_STORED_U8 : ZG_STORED_U16,
               weights->deal, pairs);
    ZG_UNROLLED (i, 2)
        mixed[i] =
            to_float(type == AS_16_BITS ? mix_pairs(pairs[i] ^ (int)0x80008000, weights->along) +
                                              0x8000 * PAIR_SCALE
                                        : mix_pairs(pairs[i], weights->along));
    return vlerp(mixed[0], mixed[1], weights->across);
}

ZG_INLINE vf unscaled(const zg_windows *windows, vf mixed) {
    return vfma(mixed, splat(1.0f / PAIR_SCALE), splat(windows->bias));
}

typedef void zg_window_sampler(const zg_windows *restrict windows, int sheet, int count,
                               vf *restrict values);

ZG_INLINE void sample_slanted(const zg_windows *restrict windows, int sheet, int count,
                              vf *restrict values, int type, int width, int rows) {
    for (int i = 0; i < count; i++) {
        zg_window window = place_window(windows, sheet + i, type != AS_BYTES, rows, 2);
        zg_weights weights = weigh_window(windows, &window, width);
        vf mixed[2];
        ZG_UNROLLED (side, 2)
            mixed[side] = mix_window(window.first + side * windows->plane, windows->row, &weights,
                                     type, width, rows);
        values[i] =
            unscaled(windows, vlerp(mixed[0], mixed[1], fixed_weight(splat_int(window.low[2]))));
    }
}

/* Rays that go from one plane of voxels to the same place in the next keep their weights. */
ZG_INLINE void sample_straight(const zg_windows *restrict windows, int sheet, int count,
                               vf *restrict values, int type, int width, int rows) {
    zg_window window = place_window(windows, sheet, type != AS_BYTES, rows, 1);
    zg_weights weights = weigh_window(windows, &window, width);
    int sense = windows->step[2] >> ZG_FIXED_BITS;
    int start = (windows->low[2] + sheet * windows->step[2]) >> ZG_FIXED_BITS;
    const uint8_t *first = window.first - held(start, windows->size[2] - 1) * windows->plane;
    for (int i = 0; i < count; i++)
        values[i] =
            unscaled(windows, mix_window(first + held(start + i * sense, windows->size[2] - 1) *
                                                     windows->plane,
                                         windows->row, &weights, type, width, rows));
}

/* One small function for each way, type and shape of window. */
#define ZG_SAMPLER(how, type, width, rows)                                                         \
    static void how##_##type##_##width##_##rows(const zg_windows *restrict windows, int sheet,     \
                                                int count, vf *restrict values) {                  \
        sample_##how(windows, sheet, count, values, type, width, rows);                            \
    }
#define ZG_SAMPLER_NAME(how, type, width, rows) how##_##type##_##width##_##rows,
#define ZG_EACH_TYPE(EACH, how, width, rows)                                                       \
    EACH(how, AS_BYTES, width, rows)                                                               \
    EACH(how, AS_15_BITS, width, rows) EACH(how, AS_16_BITS, width, rows)
#define ZG_EACH_WAY(EACH, width, rows)                                                             \
    ZG_EACH_TYPE(EACH, slanted, width, rows) ZG_EACH_TYPE(EACH, straight, width, rows)
#define ZG_SHAPE(unused, width, rows) {width, rows},

ZG_EACH_WINDOW(ZG_EACH_WAY, ZG_SAMPLER)

static zg_window_sampler *const WINDOW_SAMPLERS[] = {ZG_EACH_WINDOW(ZG_EACH_WAY, ZG_SAMPLER_NAME)};
static const struct { int width, rows; } WINDOW_SHAPES[] = {ZG_EACH_WINDOW(ZG_SHAPE, 0)};

/* The first shape that holds all the voxels that a packet can touch. */
ZG_INLINE int choose_window(const zg_track *track, int axis) {
    if (axis == ZG_NO_AXIS || !track->close)
        return NO_WINDOW;
    int width = (track->width[along_of(axis)] >> ZG_FIXED_BITS) + 3;
    int rows = (track->width[across_of(axis)] >> ZG_FIXED_BITS) + 3;
    for (int i = 0; i < (int)(sizeof WINDOW_SHAPES / sizeof *WINDOW_SHAPES); i++)
        if (width <= WINDOW_SHAPES[i].width && rows <= WINDOW_SHAPES[i].rows)
            return i;
    return NO_WINDOW;
}

ZG_INLINE bool is_straight(const zg_tap *tap) {
    return __builtin_abs(tap->sheet_step[tap->axis]) == ZG_FIXED_ONE &&
           (tap->sheet_step[along_of(tap->axis)] | tap->sheet_step[across_of(tap->axis)]) == 0 &&
           ((tap->sheet_start + ZG_WEIGHT_UNIT / 2) & (ZG_FIXED_ONE - 1)) < ZG_WEIGHT_UNIT;
}

/* Returns the sampler for a segment on sheets, or NULL if it has to be gathered. */
ZG_FUNCTION zg_window_sampler *open_windows(const zg_cursor *cursor, zg_turned *turned,
                                            zg_windows *windows) {
    const zg_slot *slot = cursor->slot;
    int shape = cursor->track->window, axis = cursor->tap->axis;
    const int axes[3] = {along_of(axis), across_of(axis), axis};
    if (shape == NO_WINDOW || slot->stored > ZG_STORED_U16 ||
        slot->size[axes[1]] < WINDOW_SHAPES[shape].rows ||
        !(windows->voxels = axis == 0 ? turned_voxels(turned, slot) : slot_voxels(slot)))
        return NULL;
    ZG_EACH_AXIS (i) {
        windows->low[i] = cursor->low[axes[i]];
        windows->step[i] = cursor->tap->sheet_step[axes[i]];
        windows->size[i] = slot->size[axes[i]];
    }
    ZG_UNROLLED (i, 2)
        windows->spread[i] = &cursor->track->spread[axes[i]];
    bool bytes = slot->stored == ZG_STORED_U8 && axis != 0; /* turned voxels are 16 bits wide */
    size_t line = (size_t)slot->size[axes[0]] << !bytes, area = line * slot->size[1 + (axis == 0)];
    windows->row = axis == 1 ? area : line;
    windows->plane = axis == 1 ? line : area;
    windows->bias = slot->bias;
    int type = bytes ? AS_BYTES : slot->high <= INT16_MAX ? AS_15_BITS : AS_16_BITS;
    return WINDOW_SAMPLERS[(2 * shape + is_straight(cursor->tap)) * WINDOW_TYPES + type];
}

#endif

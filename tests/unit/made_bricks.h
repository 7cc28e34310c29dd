/* Checks of loaded bricks against the made-up image that they came from. */
#ifndef ZG_TESTS_MADE_BRICKS_H
#define ZG_TESTS_MADE_BRICKS_H

#include "brick/cache.h"
#include "kernel/slot.h"
#include "made_image.h"

static inline const zg_slot *slot_at(const zg_cache *cache, int32_t slot) {
    size_t bytes = 0;
    return (const zg_slot *)(zg_cache_atlas(cache, &bytes) + (size_t)slot * ZG_SLOT_UNIT);
}

/* In stored units, as a kernel reads it. */
static inline double stored_voxel(const zg_slot *slot, const int64_t at[3]) {
    int64_t index = (at[2] * slot->size[1] + at[1]) * slot->size[0] + at[0];
    const void *voxels = (const char *)slot + ZG_SLOT_VOXELS_AT;
    switch (slot->stored) {
    case ZG_STORED_U8:
        return ((const uint8_t *)voxels)[index];
    case ZG_STORED_U16:
        return ((const uint16_t *)voxels)[index];
    case ZG_STORED_U32:
        return ((const uint32_t *)voxels)[index];
    case ZG_STORED_U64:
        return (double)((const uint64_t *)voxels)[index];
    case ZG_STORED_F32:
        return ((const float *)voxels)[index];
    default:
        return slot->id[0] ? (double)slot->id[0] : slot->low;
    }
}

/* The source's value for voxel `u` of a key's level, by grid axis, with the edges repeated. */
static inline double source_voxel(const made_image *made, const zg_brick_key *key,
                                  const int64_t u[3]) {
    const zg_grid *grid = key->grid;
    int64_t at[ZG_MAX_RANK];
    for (int axis = 0; axis < ZG_MAX_RANK; axis++)
        at[axis] = key->plane[axis];
    for (int i = 0; i < 3; i++) {
        int axis = made->image->space_axis[grid->space[i]];
        if (axis >= 0 && grid->space[i] != grid->flat_axis)
            at[axis] = ZG_CLAMP(u[i], 0, made->image->levels[key->level].shape[axis] - 1);
    }
    return voxel_of(made, key->level, at);
}

static inline bool same_value(double a, double b) {
    return a == b || (isnan(a) && isnan(b));
}

/* Compares every `step`th voxel. Safe off the main thread, where cmocka's assertions are not. */
static inline bool holds_source(const made_image *made, const zg_brick_key *key,
                                const zg_slot *slot, int step) {
    int64_t row = slot->size[0], plane = row * slot->size[1];
    for (int64_t i = 0; i < plane * slot->size[2]; i += step) {
        int64_t at[3] = {i % row, i % plane / row, i / plane};
        int64_t u[3] = {slot->corner[0] + at[0], slot->corner[1] + at[1], slot->corner[2] + at[2]};
        if (!same_value(stored_voxel(slot, at) + slot->bias, (float)source_voxel(made, key, u)))
            return false;
    }
    return slot->level == key->level;
}

/* Appends a key for every brick of the level that `like` names, and returns the new count. */
static inline size_t list_level(zg_brick_key like, zg_brick_key *keys, size_t count, size_t room) {
    const zg_grid_axis *axes = like.grid->levels[like.level].axes;
    for (like.brick[2] = 0; like.brick[2] < axes[2].bricks; like.brick[2]++)
        for (like.brick[1] = 0; like.brick[1] < axes[1].bricks; like.brick[1]++)
            for (like.brick[0] = 0; like.brick[0] < axes[0].bricks; like.brick[0]++) {
                if (count == room)
                    abort();
                keys[count++] = like;
            }
    return count;
}

#endif

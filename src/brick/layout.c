#include "brick/layout.h"

#include <limits.h>

#include "base/numbers.h"

static_assert(sizeof(zg_slot) == ZG_SLOT_VOXELS_AT, "voxels follow the header");

static size_t whole_units(size_t bytes) {
    return (bytes + ZG_SLOT_UNIT - 1) / ZG_SLOT_UNIT * ZG_SLOT_UNIT;
}

static int blocks_along(int voxels) {
    return (int)zg_ceil_div(voxels, 1 << ZG_BLOCK_SHIFT);
}

zg_slot_layout zg_slot_layout_of(const zg_grid *grid, int level) {
    static const int by_size[] = {
        [1] = ZG_STORED_U8, [2] = ZG_STORED_U16, [4] = ZG_STORED_U32, [8] = ZG_STORED_U64};
    zg_dtype type = grid->image->levels[level].dtype;
    zg_slot_layout layout = {.element = zg_dtype_size(type), .labels = grid->labels, .voxels = 1};
    if (grid->labels || (layout.element <= 2 && !zg_dtype_is_float(type))) {
        layout.stored = by_size[layout.element];
        layout.flipped = !grid->labels && zg_dtype_is_signed_integer(type);
    } else {
        layout.stored = ZG_STORED_F32;
        layout.element = sizeof(float);
        layout.converted = type != ZG_FLOAT32;
    }
    layout.copied_type = layout.converted ? ZG_FLOAT32 : type;
    size_t bounds_bytes = sizeof(uint32_t);
    for (int axis = 0; axis < 3; axis++) {
        layout.size[axis] = grid->levels[level].axes[axis].slot;
        layout.voxels *= (size_t)layout.size[axis];
        bounds_bytes *= (size_t)blocks_along(layout.size[axis]);
    }
    size_t end = whole_units(ZG_SLOT_VOXELS_AT + layout.voxels * layout.element);
    layout.bounds_at = grid->flat_axis < 0 ? end : 0;
    layout.bytes = end + (layout.bounds_at ? whole_units(bounds_bytes) : ZG_SLOT_UNIT);
    return layout;
}

zg_slot zg_slot_header(const zg_grid *grid, int level, const int32_t brick[3], int32_t plane) {
    zg_slot_layout layout = zg_slot_layout_of(grid, level);
    zg_slot slot = {.stored = layout.stored, .bounds_at = (int)layout.bounds_at, .level = level};
    slot.bound_step = 1;
    if (layout.flipped)
        slot.bias = layout.element == 1 ? INT8_MIN : INT16_MIN;
    for (int i = 0; i < 3; i++) {
        const zg_grid_axis *axis = &grid->levels[level].axes[i];
        slot.size[i] = axis->slot;
        slot.blocks[i] = blocks_along(axis->slot);
        if (grid->space[i] == grid->flat_axis) {
            slot.corner[i] = plane;
            continue;
        }
        int64_t corner = zg_grid_corner(grid, level, i, brick[i]);
        slot.corner[i] = (int)ZG_CLAMP(corner, INT_MIN, INT_MAX);
        slot.anchor[i] = (int)((brick[i] * axis->span) << grid->block_shift[i]);
        slot.inverse_scale[i] = (float)(1 / axis->scale);
        slot.offset[i] = (float)(zg_grid_voxel_at(grid, level, i, slot.anchor[i]) - (double)corner);
    }
    return slot;
}

/* From a position to a slot, through the lookup table. The answer may be off by a rounding error
 * at a cell's face: bricks overlap by more than that, and each gives the same sample there. */
#ifndef ZG_KERNEL_TABLE_H
#define ZG_KERNEL_TABLE_H

#include "kernel/packet.h"

#define ZG_NO_ENTRY (-1)

/* In voxels, and within the slack that bricks are fitted with. */
#define ZG_TABLE_TOLERANCE 0.0625f

ZG_INLINE vf entry_coordinate(ZG_PLAN const zg_tap *tap, int axis, vi whole, vf part) {
    return vfma(to_float(whole - tap->origin[axis]) + part, splat(tap->entry_scale[axis]),
                splat(tap->entry_offset[axis]));
}

/* The entry along one axis. Lanes outside the table leave `inside`. */
ZG_INLINE vf entry_along(ZG_PLAN const zg_tap *tap, int axis, vf coordinate, vm *inside) {
    float count = (float)tap->entries[axis],
          tolerance = ZG_TABLE_TOLERANCE * tap->entry_scale[axis];
    *inside &= le(splat(-tolerance), coordinate) & le(coordinate, splat(count + tolerance));
    return vclamp(vfloor(coordinate), splat(0), splat(count - 1));
}

ZG_INLINE vi entry_index(ZG_PLAN const zg_tap *tap, const vf entry[3], vm inside) {
    vf row = vfma(entry[2], splat((float)tap->entries[1]), entry[1]);
    return to_int(
        choose(inside, vfma(row, splat((float)tap->entries[0]), entry[0]), splat(ZG_NO_ENTRY)));
}

/* `channel` counts from the tap's first. */
ZG_INLINE int slot_number(zg_packet packet, ZG_PLAN const zg_tap *tap, int channel, int entry) {
    if (entry == ZG_NO_ENTRY || tap->table_size == 0)
        return ZG_NO_SLOT;
    return packet.memory->words[tap->table_at + channel * tap->table_size + entry];
}

ZG_INLINE ZG_GLOBAL const zg_slot *slot_at(zg_packet packet, int number) {
    return (ZG_GLOBAL const zg_slot *)(packet.memory->atlas + (size_t)number * ZG_SLOT_UNIT);
}

/* Rays as one slot sees them: sample k is at slot coordinate whole + (part + k * step). */
typedef struct {
    ZG_GLOBAL const zg_slot *slot;
    vi whole[3];
    vf part[3], step[3];
} zg_cursor;

ZG_INLINE bool is_own_level(ZG_GLOBAL const zg_slot *slot, ZG_PLAN const zg_tap *tap) {
    return !ZG_MAY(ZG_WITH_STAND_INS) || slot->level == tap->level;
}

ZG_INLINE void aim_cursor(zg_cursor *cursor, ZG_PLAN const zg_tap *tap,
                          ZG_GLOBAL const zg_slot *slot, const vi whole[3], const vf part[3],
                          const vf step[3]) {
    cursor->slot = slot;
    if (is_own_level(slot, tap)) {
        ZG_EACH_AXIS (axis) {
            cursor->whole[axis] = whole[axis] - slot->corner[axis];
            cursor->part[axis] = part[axis];
            cursor->step[axis] = step[axis];
        }
        return;
    }
    ZG_EACH_AXIS (axis) {
        float base = (float)(tap->base[axis].whole - slot->anchor[axis]) + tap->base[axis].part;
        vf from_anchor =
            (to_float(whole[axis] - tap->origin[axis]) + part[axis]) * tap->scale[axis] + base;
        cursor->whole[axis] = splat_int(0);
        cursor->part[axis] = from_anchor * slot->inverse_scale[axis] + slot->offset[axis];
        cursor->step[axis] = step[axis] * (tap->scale[axis] * slot->inverse_scale[axis]);
    }
}

ZG_INLINE void cursor_position(const zg_cursor *cursor, vf k, vf position[3]) {
    ZG_EACH_AXIS (axis)
        position[axis] = vfma(k, cursor->step[axis], cursor->part[axis]);
}

#endif

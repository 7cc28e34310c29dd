/* Runs one step of a program on one packet, from start to end. */
#ifndef ZG_KERNEL_STEP_H
#define ZG_KERNEL_STEP_H

#include "kernel/finish.h"
#include "kernel/march.h"
#include "kernel/slice.h"

ZG_INLINE void march(zg_packet packet, int kind, int step_at, bool simple) {
    zg_bundle bundle;
    zg_walk walk = walk_of(packet, step_at, &bundle);
    if (!start_march(&walk, kind, simple))
        return;
    while (find_segment(&walk, kind, simple))
        draw_segment(&walk, kind, simple);
    finish_march(&walk, kind);
}

/* `kind` and `simple` are constants. */
ZG_INLINE void run_step(const zg_memory *memory, int kind, int step_at, int column, int row,
                        bool simple) {
    zg_packet packet = {memory, column, row, ZG_STEP_CASTS_RAYS(kind)};
    switch (kind) {
    case ZG_STEP_SLICE:
    case ZG_STEP_LABEL_SLICE:
        cast_slice(packet, ZG_CAST_AT(packet, step_at), kind == ZG_STEP_LABEL_SLICE);
        break;
    case ZG_STEP_FILL:
        fill_planes(packet, ZG_AT(zg_fill, packet, step_at));
        break;
    case ZG_STEP_PAINT_LABELS:
        paint_labels(packet, ZG_AT(zg_paint, packet, step_at));
        break;
    case ZG_STEP_PAINT_OVERLAY:
        paint_overlay(packet, ZG_AT(zg_paint, packet, step_at));
        break;
    case ZG_STEP_FINISH:
        finish_picture(packet, ZG_AT(zg_finish, packet, step_at));
        break;
    case ZG_STEP_EXPORT:
        export_values(packet, ZG_AT(zg_finish, packet, step_at));
        break;
    default:
        march(packet, kind, step_at, simple);
    }
}

#endif

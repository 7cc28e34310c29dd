/* Runs one step of a program on one packet: the entry point of every target. */
#ifndef ZG_KERNEL_STEP_H
#define ZG_KERNEL_STEP_H

#include "kernel/finish.h"
#include "kernel/iso.h"
#include "kernel/label_rays.h"
#include "kernel/project.h"
#include "kernel/slice.h"

ZG_INLINE bool is_simple(const zg_memory *memory, int kind, int step_at) {
    ZG_GLOBAL const zg_cast *cast = (ZG_GLOBAL const zg_cast *)(memory->words + step_at);
    int inputs = ZG_STEP_CASTS_RAYS(kind) ? ZG_TAPS(cast) * ZG_CHANNELS(cast) : 0;
    return inputs == 1;
}

/* `kind` and `simple` are constants. `hint` passes from one packet to its neighbour: it starts out
 * infinite, and only ever affects speed. */
ZG_INLINE void run_step(const zg_memory *memory, int kind, int step_at, int column, int row,
                        vf *hint, bool simple) {
    zg_packet packet = {memory, column, row, ZG_STEP_CASTS_RAYS(kind)};
    ZG_GLOBAL const zg_cast *cast = ZG_AT(zg_cast, packet, step_at);
    switch (kind) {
    case ZG_STEP_SLICE:
    case ZG_STEP_LABEL_SLICE:
        cast_slice(packet, cast, kind == ZG_STEP_LABEL_SLICE);
        break;
    case ZG_STEP_EXTREME:
        cast_extreme(packet, cast, hint, simple);
        break;
    case ZG_STEP_ATTENUATED:
        cast_attenuated(packet, cast, simple);
        break;
    case ZG_STEP_MEAN:
        cast_mean(packet, cast, simple);
        break;
    case ZG_STEP_ISO:
        cast_iso(packet, cast, simple);
        break;
    case ZG_STEP_COMPOSITE:
        cast_composite(packet, cast, simple);
        break;
    case ZG_STEP_LABEL_RAYS:
        cast_label_rays(packet, cast, simple);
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
    default:
        export_values(packet, ZG_AT(zg_finish, packet, step_at));
    }
}

#endif

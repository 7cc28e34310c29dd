/* Label surfaces. A ray visits every voxel that it crosses, and empty blocks in one stride. Which
 * voxel it is in follows from the same sums that give the crossings, so no start or stride can
 * change what it meets. */
#ifndef ZG_KERNEL_LABEL_RAYS_H
#define ZG_KERNEL_LABEL_RAYS_H

#include "kernel/gradient.h"
#include "kernel/ids.h"
#include "kernel/look.h"

#define ZG_SMOOTH_REACH 2

typedef struct {
    vf start[3]; /* the coordinate at 0, counted from voxel faces */
    vf per_step[3];
    vf rising[3]; /* 1 where the coordinate grows, else 0 */
} zg_crossings;

ZG_INLINE vf crossing(const zg_crossings *crossings, int axis, vf face) {
    return (face - crossings->start[axis]) * crossings->per_step[axis];
}

ZG_INLINE vm moves(const zg_crossings *crossings, int axis) {
    return lt(splat(0), vabs(crossings->per_step[axis]));
}

ZG_INLINE vf entering(const zg_crossings *crossings, int axis, vf voxel) {
    vf at = crossing(crossings, axis, voxel + (1.0f - crossings->rising[axis]));
    return choose(moves(crossings, axis), at, splat(-INFINITY));
}

/* Guesses a little ahead, then steps back if that face has not been crossed yet. */
ZG_INLINE void voxel_at(const zg_cursor *cursor, const zg_crossings *crossings, vf t, vf voxel[3]) {
    ZG_EACH_AXIS (axis) {
        vf sense = choose(moves(crossings, axis),
                          vfma(crossings->rising[axis], splat(2), splat(-1)), splat(0));
        vf guess =
            vfloor(vfma(t, cursor->step[axis], vfma(sense, splat(0.25f), crossings->start[axis])));
        voxel[axis] = choose(lt(t, entering(crossings, axis, guess)), guess - sense, guess);
    }
}

/* When the ray leaves its voxel, or for `empty` lanes its block. */
ZG_INLINE vf leaving(const zg_crossings *crossings, const vf voxel[3], const vi within[3],
                     vm empty) {
    const int block = 1 << ZG_BLOCK_SHIFT;
    vf soonest = splat(INFINITY);
    ZG_EACH_AXIS (axis) {
        vf into_block = to_float(within[axis]);
        vf rising = crossings->rising[axis];
        vf face =
            voxel[axis] + choose(empty, vfma(rising, splat((float)block), -into_block), rising);
        soonest =
            choose(moves(crossings, axis), vmin(crossing(crossings, axis, face), soonest), soonest);
    }
    return soonest;
}

/* The slope of the label's own mask, blurred over five voxels each way. */
ZG_FUNCTION void smooth_normal(const zg_cursor *cursor, const vf voxel[3], vf t, vm lanes,
                               vf gradient[3]) {
    enum { WIDTH = 2 * ZG_SMOOTH_REACH + 1 };
    vf position[3], weight[3][WIDTH], slope[3][WIDTH];
    cursor_position(cursor, t, position);
    for (int axis = 0; axis < 3; axis++) {
        gradient[axis] = splat(0);
        vf weights = splat(0), slopes = splat(0);
        for (int i = 0; i < WIDTH; i++) {
            vf away =
                (voxel[axis] - position[axis] + (float)(i - ZG_SMOOTH_REACH)) * (2.0f / WIDTH);
            vf bell = vmax(1.0f - away * away, splat(0));
            weights += weight[axis][i] = bell * bell;
            slopes += slope[axis][i] = bell * away;
        }
        for (int i = 0; i < WIDTH; i++) /* so that a flat mask has no slope */
            slope[axis][i] -= weight[axis][i] * (slopes / weights);
    }
    zg_ids own = sample_ids(cursor, voxel, 3, lanes);
    for (int n = 0; n < WIDTH * WIDTH; n++) {
        int y = n % WIDTH, z = n / WIDTH;
        vf weights = splat(0), slopes = splat(0);
        for (int x = 0; x < WIDTH; x++) {
            vf other[3] = {voxel[0] + (float)(x - ZG_SMOOTH_REACH),
                           voxel[1] + (float)(y - ZG_SMOOTH_REACH),
                           voxel[2] + (float)(z - ZG_SMOOTH_REACH)};
            vm alike = same_ids(sample_ids(cursor, other, 3, lanes), own);
            weights += choose(alike, weight[0][x], splat(0));
            slopes += choose(alike, slope[0][x], splat(0));
        }
        gradient[0] += slopes * weight[1][y] * weight[2][z];
        gradient[1] += weights * slope[1][y] * weight[2][z];
        gradient[2] += weights * weight[1][y] * slope[2][z];
    }
}

/* Each axis has a brightness of its own, so that faces differ from every angle. A ray entered last
 * through the face with the greatest of `enters`. */
ZG_INLINE vf face_light(const vf enters[3]) {
    vm by_z = le(vmax(enters[0], enters[1]), enters[2]);
    return choose(by_z, splat(0.82f), choose(le(enters[0], enters[1]), splat(1), splat(0.62f)));
}

/* A label that is cut open shows the image's own face, or else an even light. */
ZG_INLINE vf cut_light(const zg_ray *ray, ZG_PLAN const zg_tap *tap,
                       const zg_crossings *crossings) {
    vf enters[3], last = splat(-INFINITY);
    ZG_EACH_AXIS (axis) {
        vf low = distance_to(&tap->box[0][axis], ray->whole[axis], ray->part[axis]) *
                 crossings->per_step[axis];
        vf high = distance_to(&tap->box[1][axis], ray->whole[axis], ray->part[axis]) *
                  crossings->per_step[axis];
        enters[axis] = choose(moves(crossings, axis), vmin(low, high), splat(-INFINITY));
        last = vmax(enters[axis], last);
    }
    return choose(lt(ray->near, last + 0x1p-8f), face_light(enters), splat(0.9f));
}

/* Records the label that `lanes` found in `voxel`. */
ZG_INLINE void record_hits(const zg_walk *walk, const zg_ray *ray, ZG_PLAN const zg_tap *tap,
                           const zg_cursor *cursor, const zg_crossings *crossings,
                           const vf voxel[3], vm lanes) {
    ZG_PLAN const zg_cast *cast = walk->cast;
    vf enters[3], t = splat(-INFINITY);
    ZG_EACH_AXIS (axis)
        t = vmax(enters[axis] = entering(crossings, axis, voxel[axis]), t);
    vf light = cast->shaded ? face_light(enters) : splat(1);
    if (ZG_MAY(ZG_WITH_SHADING) && cast->shaded == 2) {
        vf gradient[3], normal[3], gloss;
        smooth_normal(cursor, voxel, t, lanes, gradient);
        turn_to_view(tap, gradient, normal);
        light = light_on(normal, &gloss);
        light += gloss;
    }
    vm cut = lanes & lt(t, ray->near + 0x1p-8f);
    if (cast->shaded && any_lane(cut))
        light = choose(cut, cut_light(ray, tap, crossings), light);
    zg_ids ids = sign_extended(sample_ids(cursor, voxel, 3, lanes), cast->id_sign_bit);
    vf found[ZG_ID_PLANES] = {from_bits(ids.low), from_bits(ids.high),
                              depth_of(walk, vmax(t, ray->begin)), light};
    ZG_UNROLLED (i, ZG_ID_PLANES)
        walk->bundle->sums[i] = choose(lanes, found[i], walk->bundle->sums[i]);
    end_rays(walk, lanes);
}

/* Narrows a stretch of the rays to the blocks of the slot that have labels. */
ZG_INLINE void narrow_to_labels(const zg_cursor *cursor, const zg_crossings *crossings, vf *first,
                                vf *stop) {
    ZG_EACH_AXIS (axis) {
        int blocks = cursor->slot->labelled[axis];
        vf low = to_float(((blocks & 0xff) << ZG_BLOCK_SHIFT) - cursor->whole[axis]);
        vf high = to_float((blocks >> 8 << ZG_BLOCK_SHIFT) - cursor->whole[axis]);
        narrow(low - crossings->start[axis], high - crossings->start[axis],
               crossings->per_step[axis], first, stop);
    }
}

ZG_INLINE void search_brick(const zg_walk *walk, const zg_ray *ray, ZG_PLAN const zg_tap *tap,
                            const zg_cursor *cursor) {
    ZG_GLOBAL const zg_slot *slot = cursor->slot;
    vm lanes = walk->bundle->lanes, hits = no_lanes();
    zg_crossings crossings;
    ZG_EACH_AXIS (axis) {
        crossings.start[axis] = cursor->part[axis] + ZG_HALF_UP;
        crossings.per_step[axis] = reciprocal(cursor->step[axis]);
        crossings.rising[axis] = choose(lt(splat(0), crossings.per_step[axis]), splat(1), splat(0));
    }
    vf t = walk->bundle->first, stop = walk->bundle->stop, voxel[3];
    if (slot->bounds_at)
        narrow_to_labels(cursor, &crossings, &t, &stop);
    lanes &= lt(t, stop);
    if (!any_lane(lanes))
        return;
    do {
        voxel_at(cursor, &crossings, t, voxel);
        vi word = slot->bounds_at ? block_word(cursor, voxel) : splat_int(-1), within[3];
        ZG_EACH_AXIS (axis)
            within[axis] =
                (to_int(voxel[axis]) + cursor->whole[axis]) & ((1 << ZG_BLOCK_SHIFT) - 1);
        vi occupied = word >> ((within[0] >> 1) + within[1] * 2 + within[2] * 8) & 1;
        vm empty = same(word, splat_int(0)), filled = lanes & same(occupied, splat_int(1));
        if (any_lane(filled)) {
            zg_ids ids =
                sign_extended(sample_ids(cursor, voxel, 3, filled), walk->cast->id_sign_bit);
            hits |= shown_ids(walk->packet, walk->cast, ids, filled);
            lanes = without(lanes, hits);
        }
        /* With a branch, the next stride through empty space need not wait for this gather. */
        vf next = any_lane(without(lanes, empty)) ? leaving(&crossings, voxel, within, empty)
                                                  : leaving(&crossings, voxel, within, lanes);
        lanes &= lt(t, next) & lt(next, stop);
        t = choose(lanes, next, t);
    } while (any_lane(lanes));
    if (any_lane(hits))
        record_hits(walk, ray, tap, cursor, &crossings, voxel, hits);
}

ZG_INLINE bool segment_has_labels(const zg_walk *walk, bool simple) {
    ZG_EACH_TAP (t, walk, 0, simple) {
        ZG_GLOBAL const zg_slot *slot = tap_slot(walk, t, 0, simple);
        return slot->stored != ZG_STORED_UNIFORM || (slot->id[0] | slot->id[1]) != 0;
    }
    return false;
}

ZG_INLINE void search_labels(const zg_walk *walk, bool simple) {
    ZG_EACH_TAP (t, walk, 0, simple) {
        zg_cursor cursor = cursor_of(walk, t, 0, simple);
        search_brick(walk, &walk->bundle->rays[t], walk->taps + t, &cursor);
    }
}

#endif

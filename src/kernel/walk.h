/* Walking a packet's rays through the bricks, one segment at a time. In a segment, `lanes` are in
 * the same brick of every tap, so whatever depends on the brick is set up once. A ray's samples
 * never depend on how it was cut into segments, or on its neighbours.
 *
 * `simple` says that the cast has one tap and one channel. It is a constant wherever it is passed,
 * so that case compiles to code with no loops over either. */
#ifndef ZG_KERNEL_WALK_H
#define ZG_KERNEL_WALK_H

#include "kernel/ray.h"

/* The tap draws nothing in this segment. */
#define ZG_IDLE (-2)

typedef struct {
    zg_packet packet;
    ZG_GLOBAL const zg_cast *cast;
    ZG_GLOBAL const zg_tap *taps;
    vf next, end; /* what is left of each ray */
    vm waiting;   /* for a brick that is not in the table */

    vm lanes;
    vf first, stop;   /* the segment's samples; `stop` is not one of them */
    zg_cursor cursor; /* if simple */
} zg_walk;

/* Apart from the walk, so that it can stay in registers while these are indexed. */
typedef struct {
    zg_ray rays[ZG_TAP_ROOM];
    int entries[ZG_TAP_ROOM];
} zg_tap_states;

#define ZG_WALK_TAPS(walk, simple) ((simple) ? 1 : ZG_TAPS((walk)->cast))
#define ZG_WALK_CHANNELS(walk, simple) ((simple) ? 1 : ZG_CHANNELS((walk)->cast))

/* False if no ray has anything left to do. Rays end at `limit` or sooner. */
ZG_INLINE bool start_walk(zg_walk *walk, zg_tap_states *states, zg_packet packet,
                          ZG_GLOBAL const zg_cast *cast, vf limit, bool every_voxel, bool simple) {
    walk->packet = packet;
    walk->cast = cast;
    walk->taps = ZG_AT(zg_tap, packet, cast->taps_at);
    walk->next = splat(INFINITY);
    walk->end = splat(-INFINITY);
    walk->waiting = no_lanes();
    vf near, far;
    cast_chord(packet, cast, &near, &far);
    for (int t = 0; t < ZG_WALK_TAPS(walk, simple); t++) {
        aim_ray(&states->rays[t], packet, cast, walk->taps + t, near, vmin(far, limit),
                every_voxel);
        walk->next = vmin(states->rays[t].begin, walk->next);
        walk->end = vmax(states->rays[t].end, walk->end);
    }
    if (cast->resume_plane != ZG_NO_PLANE)
        walk->next = vmax(read_plane(packet, cast->resume_plane), walk->next);
    return any_lane(lt(walk->next, walk->end));
}

ZG_INLINE void end_rays(zg_walk *walk, vm lanes) {
    walk->next = choose(lanes, splat(INFINITY), walk->next);
}

ZG_INLINE void finish_walk(const zg_walk *walk) {
    if (walk->cast->resume_plane != ZG_NO_PLANE)
        write_plane(walk->packet, walk->cast->resume_plane,
                    choose(walk->waiting, walk->next, splat(INFINITY)));
    if (any_lane(walk->waiting))
        raise_flag(walk->packet.memory->waiting);
}

/* Keeps the lanes that are on the same side of a tap's ends as the leader. True if that is inside.
 */
ZG_INLINE bool follow_tap(zg_walk *walk, const zg_ray *ray, int leader) {
    vm before = lt(walk->first, ray->begin);
    vm inside = without(lt(walk->first, ray->end), before);
    walk->stop = vmin(choose(before, ray->begin, choose(inside, ray->end, walk->stop)), walk->stop);
    bool draws = in_lane(inside, leader);
    walk->lanes = draws ? walk->lanes & inside : without(walk->lanes, inside);
    return draws;
}

/* Keeps the lanes that are in the leader's entry, and returns it. */
ZG_INLINE int follow_entry(zg_walk *walk, const zg_ray *ray, ZG_GLOBAL const zg_tap *tap,
                           int leader, bool every_voxel) {
    /* Without samples, look a little ahead, so that a ray on a cell's face gets past it. */
    vf ahead =
        walk->first + (every_voxel ? vmax(vabs(walk->first) * 0x1p-21f, splat(0x1p-5f)) : splat(1));
    vf leaves;
    vi entries = locate(ray, tap, vclamp(every_voxel ? ahead : walk->first, ray->near, ray->far),
                        walk->lanes, &leaves);
    walk->stop = vmin(vmax(every_voxel ? leaves : vceil(leaves), ahead), walk->stop);
    int entry = lane_of(entries, leader);
    walk->lanes &= same(entries, splat_int(entry));
    return entry;
}

/* Finds each tap's entry for the ray that is furthest behind. False if a brick is missing. */
ZG_INLINE bool enter_bricks(zg_walk *walk, zg_tap_states *states, bool every_voxel, bool simple) {
    int leader = least_lane(walk->first, walk->lanes);
    bool drawn = false, resident = true;
    for (int t = 0; t < ZG_WALK_TAPS(walk, simple); t++) {
        ZG_GLOBAL const zg_tap *tap = walk->taps + t;
        const zg_ray *ray = &states->rays[t];
        drawn = drawn && tap->fallback;
        states->entries[t] = ZG_IDLE;
        if (drawn || !(simple || follow_tap(walk, ray, leader)))
            continue;
        drawn = true;
        int entry = states->entries[t] = follow_entry(walk, ray, tap, leader, every_voxel);
        for (int channel = 0; channel < (simple ? 1 : tap->channel_count); channel++) {
            int number = slot_number(walk->packet, tap, channel, entry);
            resident = resident && number != ZG_NO_SLOT;
            if (simple && resident)
                aim_cursor(&walk->cursor, tap, slot_at(walk->packet, number), ray->whole, ray->part,
                           ray->step);
        }
    }
    return resident;
}

/* Moves on to the next segment. False when every ray has ended or is waiting. */
ZG_INLINE bool next_segment(zg_walk *walk, zg_tap_states *states, bool every_voxel, bool simple) {
    for (;;) {
        walk->lanes = without(lt(walk->next, walk->end), walk->waiting);
        if (!any_lane(walk->lanes))
            return false;
        walk->first = walk->next;
        walk->stop = walk->end;
        bool resident = enter_bricks(walk, states, every_voxel, simple);
        if (resident || walk->cast->skip_missing)
            walk->next = choose(walk->lanes, walk->stop, walk->next);
        else
            walk->waiting |= walk->lanes;
        if (resident)
            return true;
    }
}

/* Aims `cursor` at what tap t gives a channel in this segment. False if it gives nothing. */
ZG_INLINE bool tap_cursor(const zg_walk *walk, const zg_tap_states *states, int t, int channel,
                          zg_cursor *cursor, bool simple) {
    if (simple) {
        *cursor = walk->cursor;
        return true;
    }
    ZG_GLOBAL const zg_tap *tap = walk->taps + t;
    channel -= tap->first_channel;
    if (states->entries[t] == ZG_IDLE || channel < 0 || channel >= tap->channel_count)
        return false;
    const zg_ray *ray = &states->rays[t];
    int number = slot_number(walk->packet, tap, channel, states->entries[t]);
    aim_cursor(cursor, tap, slot_at(walk->packet, number), ray->whole, ray->part, ray->step);
    return true;
}

#endif

/* The entries that some beams meet, in an order that is front to back for every ray. */
#ifndef ZG_KERNEL_ROUTE_H
#define ZG_KERNEL_ROUTE_H

#include "kernel/beam.h"

typedef struct {
    const zg_course *course;
    const zg_beams *beams;
    int axes[3], range[3][2]; /* outermost first; each loop's entry, and its last */
    int depth;
    zg_cell cell;
} zg_route;

/* Sets the innermost loop's range to the entries that the beams meet within the cell. */
ZG_FUNCTION void find_entries(zg_route *route) {
    const zg_course *course = route->course;
    int axis = route->axes[route->depth], *range = route->range[route->depth];
    range[0] = course->first[axis];
    range[1] = course->last[axis];
    for (int end = 0; end < 2; end++)
        for (; range[0] <= range[1]; range[end] += 1 - 2 * end) {
            set_faces(&route->cell, course, axis, range[end], range[end]);
            if (any_lane(beams_meet(course, &route->cell, route->beams)))
                break;
        }
}

/* Nested loops over rising coordinates meet every ray's bricks front to back. The fastest axis is
 * innermost, so that a brick finds the packets of the one before it in the cache. */
ZG_INLINE void order_axes(const zg_course *course, int axes[3]) {
    ZG_EACH_AXIS (axis) {
        int slower = 0;
        ZG_EACH_AXIS (other)
            slower += other < axis ? course->per_step[other] >= course->per_step[axis]
                                   : course->per_step[other] > course->per_step[axis];
        axes[slower] = axis;
    }
}

ZG_INLINE zg_route route_of(const zg_course *course, const zg_beams *beams) {
    zg_route route = {course, beams, .cell = whole_table(course)};
    order_axes(course, route.axes);
    find_entries(&route);
    return route;
}

/* Moves the cell on to the next entry. False after the last. */
ZG_FUNCTION bool next_entry(zg_route *route, const zg_tap *tap, int *index) {
    const zg_course *course = route->course;
    for (;;) {
        int axis = route->axes[route->depth], *range = route->range[route->depth];
        if (range[0] > range[1]) {
            set_faces(&route->cell, course, axis, course->first[axis], course->last[axis]);
            if (route->depth-- == 0)
                return false;
            continue;
        }
        set_faces(&route->cell, course, axis, range[0], range[0]);
        range[0]++;
        if (route->depth == 2)
            break;
        route->depth++;
        find_entries(route);
    }
    int entry[3];
    ZG_EACH_AXIS (i) {
        int after = route->range[i][0], axis = route->axes[i];
        entry[axis] = course->sense[axis] < 0 ? -after : after - 1;
    }
    *index = (entry[2] * tap->entries[1] + entry[1]) * tap->entries[0] + entry[0];
    return true;
}

#endif

/* Beams, which are boxes around parallel rays, and the entries of a table that they meet. */
#ifndef ZG_KERNEL_BEAM_H
#define ZG_KERNEL_BEAM_H

#include "kernel/table.h"

/* The table as the rays cross it. Its coordinates are mirrored, so that they all rise. */
typedef struct {
    float sense[3], per_step[3];
    int first[3], last[3]; /* entries */
    float tolerance[3];
} zg_course;

/* One in each lane: the coordinates of its rays at sample 0, and where they still have work. */
typedef struct {
    vf least[3], greatest[3];
    vf near, far;
    vf best; /* the least of an extreme */
} zg_beams;

/* The faces of an entry, or of several. */
typedef struct {
    float front[3], back[3];
} zg_cell;

ZG_INLINE zg_course course_of(const zg_tap *tap) {
    zg_course course;
    ZG_EACH_AXIS (axis) {
        float step = tap->lattice[axis].step * tap->entry_scale[axis];
        course.sense[axis] = step < 0 ? -1 : 1;
        course.per_step[axis] = fabsf(step) > 0x1p-60f ? 1 / fabsf(step) : 0x1p60f;
        course.first[axis] = step < 0 ? -tap->entries[axis] : 0;
        course.last[axis] = course.first[axis] + tap->entries[axis] - 1;
        course.tolerance[axis] = ZG_TABLE_TOLERANCE * tap->entry_scale[axis];
    }
    return course;
}

ZG_INLINE void set_faces(zg_cell *cell, const zg_course *course, int axis, int first, int last) {
    cell->front[axis] = (float)first - (first == course->first[axis] ? course->tolerance[axis] : 0);
    cell->back[axis] =
        (float)(last + 1) + (last == course->last[axis] ? course->tolerance[axis] : 0);
}

/* Neighbours compute their common face alike, so every point of a ray is in one cell. Rounding
 * keeps the order of the coordinates, so a beam's stretch holds those of its rays. */
ZG_INLINE vf passing(const zg_course *course, const float faces[3], const vf starts[3], int axis) {
    return (faces[axis] - starts[axis]) * course->per_step[axis];
}

ZG_INLINE void cross_cell(const zg_course *course, const zg_cell *cell, const vf least[3],
                          const vf greatest[3], vf *enters, vf *leaves) {
    *enters = passing(course, cell->front, greatest, 0);
    *leaves = passing(course, cell->back, least, 0);
    ZG_UNROLLED (i, 2) {
        *enters = vmax(passing(course, cell->front, greatest, i + 1), *enters);
        *leaves = vmin(passing(course, cell->back, least, i + 1), *leaves);
    }
}

ZG_INLINE vm beams_meet(const zg_course *course, const zg_cell *cell, const zg_beams *beams) {
    vf enters, leaves;
    cross_cell(course, cell, beams->least, beams->greatest, &enters, &leaves);
    return le(vmax(enters, beams->near), vmin(leaves, beams->far));
}

/* Makes beam `index` hold the `lanes` of `parts`. */
ZG_INLINE void enclose(zg_beams *beams, int index, const zg_beams *parts, vm lanes) {
    beams += index / ZG_LANES;
    int lane = index % ZG_LANES;
    if (lane == 0)
        *beams = (zg_beams){.near = splat(INFINITY), .far = splat(-INFINITY)};
    ZG_EACH_AXIS (axis) {
        beams->least[axis][lane] = least_of(parts->least[axis], lanes);
        beams->greatest[axis][lane] = greatest_of(parts->greatest[axis], lanes);
    }
    beams->near[lane] = least_of(parts->near, lanes);
    beams->far[lane] = greatest_of(parts->far, lanes);
    beams->best[lane] = least_of(parts->best, lanes);
}

/* Returns how many beams hold the `count` parts. */
ZG_FUNCTION int enclose_all(zg_beams *beams, const zg_beams *parts, int count) {
    int made = 0;
    for (; made * ZG_LANES < count; made++)
        enclose(beams, made, parts + made, le(parts[made].near, parts[made].far));
    return made;
}

ZG_INLINE zg_cell whole_table(const zg_course *course) {
    zg_cell table;
    ZG_EACH_AXIS (axis)
        set_faces(&table, course, axis, course->first[axis], course->last[axis]);
    return table;
}

#endif

/* How crowded a set of marks is at each scale: what fixes the tone curve. It comes from a bounded
 * sample of the whole set, so it never depends on what is on screen. */
#ifndef ZG_MARKS_CROWD_H
#define ZG_MARKS_CROWD_H

#include "marks/look.h"

/* Which marks are seen together, in their own coordinates. */
typedef struct {
    double thickness, duration; /* along the depth axis, and in time; infinite for all */
    int64_t depth_axis;
} zg_crowd_key;

zg_shelf *zg_crowds_new(void);

/* The mean number of other marks in a mark's square of this side. It is smooth in `side`. */
zg_status zg_crowd_neighbours(const zg_look *look, const zg_crowd_key *key, double side,
                              double *neighbours, zg_error *err);

#endif

/* The stable-stroke floor: what fixed, antialiased strokes score when they are only rasterised
 * again at the next scale. */
#ifndef ZG_ZOOMTEST_STROKES_H
#define ZG_ZOOMTEST_STROKES_H

#include "zoomtest/gauge.h"

enum { ZG_STROKE_FIELDS = 16 };

/* Fields of strokes one pixel wide, of several lengths and densities, each measured once. */
typedef struct {
    struct {
        double fullness;   /* tells density */
        double coarseness; /* the resampled floor over the grain, which tells length */
        double churn;      /* over the grain, so it holds at any contrast */
    } fields[ZG_STROKE_FIELDS];
} zg_stroke_floors;

zg_status zg_stroke_floors_measure(double ratio, zg_filter filter, zg_pool *pool,
                                   zg_stroke_floors *floors, zg_error *err);

/* For a region of the farther frame: the churn of the fields most like it, at its own contrast. */
double zg_stroke_floor(const zg_stroke_floors *floors, const zg_frame_score *region,
                       double resampled_floor);

#endif

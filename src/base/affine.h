/* Points, boxes and affine maps in three dimensions, always in (x, y, z) order. */
#ifndef ZG_BASE_AFFINE_H
#define ZG_BASE_AFFINE_H

#include <math.h>

enum { ZG_X, ZG_Y, ZG_Z };

/* out[row] = m[row][0..2] . in + m[row][3] */
typedef struct {
    double m[3][4];
} zg_affine;

typedef struct {
    double low[3], high[3];
} zg_box;

static inline double zg_dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline double zg_length(const double a[3]) {
    return sqrt(zg_dot(a, a));
}

static inline bool zg_affine_equal(const zg_affine *a, const zg_affine *b) {
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            if (a->m[row][column] != b->m[row][column])
                return false;
    return true;
}

zg_affine zg_affine_identity(void);

/* `first`, then `second`. */
zg_affine zg_affine_then(const zg_affine *first, const zg_affine *second);

/* False if the map is singular or not finite. */
bool zg_affine_invert(const zg_affine *map, zg_affine *inverse);

/* `in` and `out` may be the same. */
void zg_affine_point(const zg_affine *map, const double in[3], double out[3]);
void zg_affine_vector(const zg_affine *map, const double in[3], double out[3]);

/* The length of the image of a unit step along `axis`. */
double zg_affine_edge(const zg_affine *map, int axis);

/* Corner 0 to 7: bit `axis` picks the high side. */
void zg_box_corner(const zg_box *box, int corner, double out[3]);

/* The smallest box around the image of `box`. */
zg_box zg_affine_box(const zg_affine *map, const zg_box *box);

#endif

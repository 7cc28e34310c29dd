/* Affine maps between coordinate systems of any rank, in the order of their axes. */
#ifndef ZG_OME_MATRIX_H
#define ZG_OME_MATRIX_H

#include <ziggurat/source.h>

/* out[row] = linear[row] . in + offset[row] */
typedef struct {
    int rows, columns;
    double linear[ZG_MAX_RANK][ZG_MAX_RANK], offset[ZG_MAX_RANK];
} zg_matrix;

zg_matrix zg_matrix_identity(int rank);

/* `first`, then `second`, which takes as many axes as `first` gives. */
zg_matrix zg_matrix_then(const zg_matrix *first, const zg_matrix *second);

/* False if the map is not square, or is singular. */
bool zg_matrix_invert(const zg_matrix *map, zg_matrix *inverse);

/* `in` and `out` must differ. */
void zg_matrix_point(const zg_matrix *map, const double *in, double *out);

/* The one row that a column feeds; -1 if it feeds none or several. */
int zg_matrix_sole_row(const zg_matrix *map, int column);

/* The dot product of a column of `a` and a column of `b`. */
double zg_matrix_columns_dot(const zg_matrix *a, int a_column, const zg_matrix *b, int b_column);

#endif

#include "base/affine.h"

zg_affine zg_affine_identity(void) {
    return (zg_affine){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
}

zg_affine zg_affine_then(const zg_affine *first, const zg_affine *second) {
    zg_affine both;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++) {
            double sum = column == 3 ? second->m[row][3] : 0;
            for (int k = 0; k < 3; k++)
                sum += second->m[row][k] * first->m[k][column];
            both.m[row][column] = sum;
        }
    return both;
}

static double cofactor(const zg_affine *map, int row, int column) {
    const double *a = map->m[(row + 1) % 3], *b = map->m[(row + 2) % 3];
    return a[(column + 1) % 3] * b[(column + 2) % 3] - a[(column + 2) % 3] * b[(column + 1) % 3];
}

bool zg_affine_invert(const zg_affine *map, zg_affine *inverse) {
    double determinant = 0, volume = 1;
    for (int k = 0; k < 3; k++) {
        determinant += map->m[0][k] * cofactor(map, 0, k);
        volume *= zg_affine_edge(map, k);
    }
    if (!isfinite(determinant) || !(fabs(determinant) > 1e-12 * volume))
        return false;
    zg_affine out;
    double shift[3] = {map->m[0][3], map->m[1][3], map->m[2][3]};
    for (int row = 0; row < 3; row++) {
        for (int k = 0; k < 3; k++)
            out.m[row][k] = cofactor(map, k, row) / determinant;
        out.m[row][3] = -zg_dot(out.m[row], shift);
        if (!isfinite(out.m[row][3]))
            return false;
    }
    *inverse = out;
    return true;
}

void zg_affine_vector(const zg_affine *map, const double in[3], double out[3]) {
    double copy[3] = {in[0], in[1], in[2]};
    for (int row = 0; row < 3; row++)
        out[row] = zg_dot(map->m[row], copy);
}

void zg_affine_point(const zg_affine *map, const double in[3], double out[3]) {
    zg_affine_vector(map, in, out);
    for (int row = 0; row < 3; row++)
        out[row] += map->m[row][3];
}

double zg_affine_edge(const zg_affine *map, int axis) {
    return zg_length((double[3]){map->m[0][axis], map->m[1][axis], map->m[2][axis]});
}

void zg_box_corner(const zg_box *box, int corner, double out[3]) {
    for (int axis = 0; axis < 3; axis++)
        out[axis] = corner >> axis & 1 ? box->high[axis] : box->low[axis];
}

zg_box zg_affine_box(const zg_affine *map, const zg_box *box) {
    zg_box out = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (int corner = 0; corner < 8; corner++) {
        double point[3];
        zg_box_corner(box, corner, point);
        zg_affine_point(map, point, point);
        for (int axis = 0; axis < 3; axis++) {
            out.low[axis] = fmin(out.low[axis], point[axis]);
            out.high[axis] = fmax(out.high[axis], point[axis]);
        }
    }
    return out;
}

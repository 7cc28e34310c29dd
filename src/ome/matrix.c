#include "ome/matrix.h"

#include <assert.h>
#include <math.h>

zg_matrix zg_matrix_identity(int rank) {
    zg_matrix map = {.rows = rank, .columns = rank};
    for (int i = 0; i < rank; i++)
        map.linear[i][i] = 1;
    return map;
}

void zg_matrix_point(const zg_matrix *map, const double *in, double *out) {
    for (int row = 0; row < map->rows; row++) {
        out[row] = map->offset[row];
        for (int column = 0; column < map->columns; column++)
            out[row] += map->linear[row][column] * in[column];
    }
}

zg_matrix zg_matrix_then(const zg_matrix *first, const zg_matrix *second) {
    assert(first->rows == second->columns);
    zg_matrix map = {.rows = second->rows, .columns = first->columns};
    zg_matrix_point(second, first->offset, map.offset);
    for (int row = 0; row < map.rows; row++)
        for (int column = 0; column < map.columns; column++)
            for (int i = 0; i < first->rows; i++)
                map.linear[row][column] += second->linear[row][i] * first->linear[i][column];
    return map;
}

/* row[to] += factor * row[from] */
static void add_row(zg_matrix *map, int to, int from, double factor) {
    for (int column = 0; column < map->columns; column++)
        map->linear[to][column] += factor * map->linear[from][column];
    map->offset[to] += factor * map->offset[from];
}

bool zg_matrix_invert(const zg_matrix *map, zg_matrix *inverse) {
    if (map->rows != map->columns)
        return false;
    /* Gauss-Jordan on left(in) = right(out), until each row of `left` has one entry. */
    zg_matrix left = *map, right = zg_matrix_identity(map->rows);
    int pivot_of[ZG_MAX_RANK] = {};
    bool taken[ZG_MAX_RANK] = {};
    for (int column = 0; column < map->columns; column++) {
        int pivot = -1;
        for (int row = 0; row < map->rows; row++)
            if (!taken[row] &&
                (pivot < 0 || fabs(left.linear[row][column]) > fabs(left.linear[pivot][column])))
                pivot = row;
        if (pivot < 0 || !(fabs(left.linear[pivot][column]) >
                           1e-12 * sqrt(zg_matrix_columns_dot(map, column, map, column))))
            return false;
        taken[pivot] = true;
        pivot_of[column] = pivot;
        for (int row = 0; row < map->rows; row++) {
            double factor = -left.linear[row][column] / left.linear[pivot][column];
            if (row != pivot) {
                add_row(&left, row, pivot, factor);
                add_row(&right, row, pivot, factor);
            }
        }
    }
    *inverse = (zg_matrix){.rows = map->rows, .columns = map->columns};
    for (int row = 0; row < inverse->rows; row++) {
        int pivot = pivot_of[row];
        for (int column = 0; column < inverse->columns; column++)
            inverse->linear[row][column] = right.linear[pivot][column] / left.linear[pivot][row];
        inverse->offset[row] = -left.offset[pivot] / left.linear[pivot][row];
    }
    return true;
}

int zg_matrix_sole_row(const zg_matrix *map, int column) {
    int found = -1;
    for (int row = 0; row < map->rows; row++) {
        if (map->linear[row][column] == 0)
            continue;
        if (found >= 0)
            return -1;
        found = row;
    }
    return found;
}

double zg_matrix_columns_dot(const zg_matrix *a, int a_column, const zg_matrix *b, int b_column) {
    double sum = 0;
    for (int row = 0; row < a->rows; row++)
        sum += a->linear[row][a_column] * b->linear[row][b_column];
    return sum;
}

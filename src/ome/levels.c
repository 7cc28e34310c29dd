#include "ome/levels.h"

#include <stdio.h>
#include <string.h>

#include "base/numbers.h"
#include "ome/units.h"

/* Beyond these, positions no longer fit the renderer's integers. */
#define MAX_SCALE 1e12
#define MAX_SHIFT 1e15

/* What single precision, or arithmetic on decimals, does to a ratio. */
#define NOISE 2.5e-7

/* The most that writing a voxel size with few digits is taken to change a ratio. */
#define ROUNDING 0.02

static double shape_ratio(const zg_image *image, int level, int axis) {
    return (double)image->levels[0].shape[axis] / (double)image->levels[level].shape[axis];
}

/* Half a unit in the last decimal place that `size` was written with, as a fraction of it. */
static double written_error(double size) {
    double step = 1;
    while (step > 1e-7 * size && fabs(remainder(size, step)) > 1e-9 * size)
        step /= 10;
    return 0.5 * step / size;
}

/* Voxel sizes 0.108 and 0.217 give 2.009, which stretches a halved slide by hundreds of pixels.
 * A ratio is corrected only if it contradicts the shapes, and rounding explains the difference. */
static double unround(double scale, double finest_size, int64_t finest_length, int64_t length) {
    double whole = round(scale), ratio = (double)finest_length / (double)length;
    if (fabs(scale - whole) <= NOISE * scale)
        return whole;
    if (fabs((double)finest_length / scale - (double)length) <= 1)
        return scale;
    double slack =
        scale * fmin(written_error(finest_size) + written_error(scale * finest_size), ROUNDING);
    if (fabs(scale - whole) <= slack && fabs((double)finest_length / whole - (double)length) < 1)
        return whole;
    return fabs(scale - ratio) <= slack ? ratio : scale;
}

/* The ratio of two columns, which must point the same way. */
static zg_status column_scale(const zg_image *image, int level, int axis, const zg_matrix *finest,
                              const zg_matrix *own, double *scale, zg_error *err) {
    double finest_square = zg_matrix_columns_dot(finest, axis, finest, axis);
    double own_square = zg_matrix_columns_dot(own, axis, own, axis);
    double across = zg_matrix_columns_dot(finest, axis, own, axis);
    int64_t finest_length = image->levels[0].shape[axis], length = image->levels[level].shape[axis];
    if (finest_square == 0 || (own_square == 0 && finest_length == 1)) {
        *scale = shape_ratio(image, level, axis);
        return ZG_OK;
    }
    if (own_square == 0)
        return zg_fail(err, ZG_ERR_FORMAT, "level %d has a scale of 0 on axis \"%s\"", level,
                       image->axes[axis].name);
    if (!(across >= (1 - 1e-8) * sqrt(finest_square) * sqrt(own_square)))
        return zg_fail(err, ZG_ERR_UNSUPPORTED,
                       "level %d is rotated, sheared or mirrored against level 0, on axis \"%s\"",
                       level, image->axes[axis].name);
    int row = zg_matrix_sole_row(finest, axis);
    *scale = row < 0 ? across / finest_square : own->linear[row][axis] / finest->linear[row][axis];
    *scale = unround(*scale, sqrt(finest_square), finest_length, length);
    return ZG_OK;
}

/* Where the level's origin lies in level-0 voxels, by least squares: `finest` need not be square.
 */
static zg_status solve_shift(const zg_matrix *finest, const zg_matrix *own, double *shift,
                             zg_error *err) {
    zg_matrix gram = zg_matrix_identity(finest->columns), inverse;
    double projected[ZG_MAX_RANK] = {};
    for (int i = 0; i < finest->columns; i++) {
        if (zg_matrix_columns_dot(finest, i, finest, i) == 0)
            continue;
        for (int j = 0; j < finest->columns; j++)
            gram.linear[i][j] = zg_matrix_columns_dot(finest, i, finest, j);
        for (int row = 0; row < finest->rows; row++)
            projected[i] += finest->linear[row][i] * (own->offset[row] - finest->offset[row]);
    }
    if (!zg_matrix_invert(&gram, &inverse))
        return zg_fail(err, ZG_ERR_FORMAT, "the transformation of level 0 has no inverse");
    zg_matrix_point(&inverse, projected, shift);
    for (int i = 0; i < finest->columns; i++)
        if (fabs(remainder(shift[i], 0.5)) <= 4 * NOISE)
            shift[i] = round(2 * shift[i]) / 2 + 0.0; /* adding 0 turns -0 into 0 */
    return ZG_OK;
}

static zg_status place_by_metadata(zg_image *image, int level, const zg_matrix *finest,
                                   const zg_matrix *own, zg_error *err) {
    zg_level *placed = &image->levels[level];
    ZG_TRY(solve_shift(finest, own, placed->shift, err));
    for (int axis = 0; axis < image->rank; axis++) {
        /* Writers that double every number do not mean that channels or time points moved. */
        if (!zg_image_is_space(image, axis) &&
            placed->shape[axis] == image->levels[0].shape[axis]) {
            placed->scale[axis] = 1;
            placed->shift[axis] = 0;
        } else {
            ZG_TRY(column_scale(image, level, axis, finest, own, &placed->scale[axis], err));
        }
    }
    return ZG_OK;
}

/* Whether a smaller array was given level 0's own transformation. */
static bool repeats_level_0(const zg_image *image, int level) {
    const zg_level *placed = &image->levels[level];
    bool smaller = false;
    for (int axis = 0; axis < image->rank; axis++) {
        if (placed->scale[axis] != 1 || placed->shift[axis] != 0)
            return false;
        smaller |= placed->shape[axis] < image->levels[0].shape[axis];
    }
    return smaller;
}

static zg_status check_coarser(zg_image *image, int level, int axis, zg_error *err) {
    zg_level *placed = &image->levels[level];
    double scale = placed->scale[axis], before = image->levels[level - 1].scale[axis];
    if (!(scale <= MAX_SCALE && fabs(placed->shift[axis]) <= MAX_SHIFT))
        return zg_fail(err, ZG_ERR_LIMIT,
                       "level %d has a scale of %g and a translation of %g level-0 voxels on axis "
                       "\"%s\"; the limits are %g and %g",
                       level, scale, placed->shift[axis], image->axes[axis].name, MAX_SCALE,
                       MAX_SHIFT);
    /* An axis one voxel long has no resolution to speak of. */
    if (scale < before * (1 - ROUNDING) && image->levels[0].shape[axis] > 1)
        return zg_fail(err, ZG_ERR_FORMAT,
                       "level %d is finer than level %d on axis \"%s\" (scale %g after %g): "
                       "datasets must run from finest to coarsest",
                       level, level - 1, image->axes[axis].name, scale, before);
    if (scale < before && placed->shape[axis] == image->levels[level - 1].shape[axis])
        placed->scale[axis] = before;
    return ZG_OK;
}

zg_status zg_ome_level_place(const zg_ome_reader *reader, zg_image *image, int level,
                             const zg_matrix *finest, const zg_matrix *own, zg_error *err) {
    if (own)
        ZG_TRY(place_by_metadata(image, level, finest, own, err));
    bool repeats = own && repeats_level_0(image, level);
    if (repeats)
        zg_ome_notice(reader, "smaller levels repeat the scale of level 0, so their shapes give "
                              "their scales");
    for (int axis = 0; axis < image->rank; axis++) {
        if (!own || repeats)
            image->levels[level].scale[axis] = shape_ratio(image, level, axis);
        ZG_TRY(check_coarser(image, level, axis, err));
    }
    return ZG_OK;
}

/* Gives an axis that the data lacks a direction. A plane in z = 0 keeps z as it is. */
static void complete_column(zg_affine *map, int column) {
    int a = (column + 1) % 3, b = (column + 2) % 3;
    if (map->m[column][a] == 0 && map->m[column][b] == 0) {
        map->m[column][column] = 1;
        return;
    }
    double normal[3];
    for (int row = 0; row < 3; row++) {
        int p = (row + 1) % 3, q = (row + 2) % 3;
        normal[row] = map->m[p][a] * map->m[q][b] - map->m[q][a] * map->m[p][b];
    }
    double edge = fmin(zg_affine_edge(map, a), zg_affine_edge(map, b));
    for (int row = 0; row < 3; row++)
        map->m[row][column] = normal[row] * edge / zg_length(normal);
}

zg_affine zg_ome_space_map(const zg_matrix *map, const zg_ome_axes *input,
                           const zg_ome_axes *output) {
    zg_affine space = {};
    for (int row = 0; row < map->rows; row++) {
        const zg_ome_axis *to = &output->axis[row];
        if (!zg_role_is_space(to->role))
            continue;
        double factor = zg_unit_ratio(to->unit, zg_ome_world_unit(output));
        space.m[to->role][3] = factor * map->offset[row];
        for (int column = 0; column < map->columns; column++) {
            const zg_ome_axis *from = &input->axis[column];
            if (zg_role_is_space(from->role))
                space.m[to->role][from->role] = factor * map->linear[row][column] *
                                                zg_unit_ratio(zg_ome_world_unit(input), from->unit);
        }
    }
    for (zg_axis_role role = ZG_ROLE_X; role <= ZG_ROLE_Z; role++)
        if (zg_ome_axis_with_role(input, role) < 0)
            complete_column(&space, (int)role);
    return space;
}

/* Axes other than space keep to themselves. */
static zg_status place_other_axis(zg_image *image, int axis, const zg_matrix *map,
                                  const zg_ome_axes *world, zg_error *err) {
    for (int row = 0; row < map->rows; row++)
        if (zg_role_is_space(world->axis[row].role) && map->linear[row][axis] != 0 &&
            zg_image_size(image, axis) > 1)
            return zg_fail(err, ZG_ERR_UNSUPPORTED,
                           "a transformation moves axis \"%s\" with axis \"%s\"",
                           world->axis[row].name, image->axes[axis].name);
    int row = zg_matrix_sole_row(map, axis);
    if (row >= 0 && !zg_role_is_space(world->axis[row].role)) {
        image->axes[axis].step = map->linear[row][axis];
        image->axes[axis].origin = map->offset[row];
        zg_ome_copy_text(image->axes[axis].unit, ZG_NAME_SIZE, world->axis[row].unit);
    }
    return ZG_OK;
}

zg_status zg_ome_world_place(zg_image *image, const zg_matrix *map, const zg_ome_axes *world,
                             zg_error *err) {
    zg_ome_axes voxels = {.rank = image->rank};
    for (int axis = 0; axis < image->rank; axis++) {
        voxels.axis[axis].role = ZG_ROLE_OTHER;
        if (!zg_image_is_space(image, axis))
            ZG_TRY(place_other_axis(image, axis, map, world, err));
    }
    for (zg_axis_role role = ZG_ROLE_X; role <= ZG_ROLE_Z; role++) {
        int axis = image->space_axis[role];
        if (axis < 0)
            continue;
        zg_ome_copy_text(image->axes[axis].unit, ZG_NAME_SIZE, zg_ome_world_unit(world));
        if (zg_matrix_columns_dot(map, axis, map, axis) > 0)
            voxels.axis[axis].role = role;
        else if (zg_image_size(image, axis) > 1)
            return zg_fail(err, ZG_ERR_FORMAT, "the scale of axis \"%s\" is 0 or missing",
                           image->axes[axis].name);
    }
    image->to_world = zg_ome_space_map(map, &voxels, world);
    return zg_ome_check_world(image, err);
}

zg_status zg_ome_check_world(const zg_image *image, zg_error *err) {
    zg_affine inverse;
    if (!zg_affine_invert(&image->to_world, &inverse))
        return zg_fail(err, ZG_ERR_FORMAT,
                       "the transformation of \"%s\" has no inverse: it flattens the image, or "
                       "overflows",
                       image->name);
    return ZG_OK;
}

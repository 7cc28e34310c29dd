#include "align/predict.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "image/convert.h"

/* Along one axis, in fine voxels: a box, blurred by a Gaussian, then sharpened. */
typedef struct {
    double width, sigma, sharpening;
} footprint;

static footprint footprint_of(const zg_reduction *reduction, int axis) {
    static const struct {
        bool block;
        double blur, sharpening;
    } shapes[ZG_FILTER_COUNT] = {
        [ZG_FILTER_BOX] = {true, 0, 0},          [ZG_FILTER_PLANE_BOX] = {true, 0, 0},
        [ZG_FILTER_GAUSSIAN] = {false, 0.33, 0}, [ZG_FILTER_SOFT] = {true, 0.3, 0},
        [ZG_FILTER_VERY_SOFT] = {true, 0.55, 0}, [ZG_FILTER_SHARP] = {true, 0.45, 2}};
    double ratio = fmax(reduction->ratio[axis], 1);
    if (reduction->filter == ZG_FILTER_PLANE_BOX && axis == ZG_Z)
        return (footprint){1, 0, 0};
    return (footprint){shapes[reduction->filter].block ? ratio : 1,
                       shapes[reduction->filter].blur * sqrt(ratio * ratio - 1),
                       shapes[reduction->filter].sharpening};
}

/* max(x, 0), blurred: the second integral of the Gaussian. */
static double soft_ramp(double x, double sigma) {
    if (sigma < 1e-3)
        return fmax(x, 0);
    double z = x / sigma;
    return x * 0.5 * erfc(-z * M_SQRT1_2) + sigma * exp(-0.5 * z * z) / sqrt(2 * M_PI);
}

static double soft_step(double x, double width, double sigma) {
    return (soft_ramp(x + width / 2, sigma) - soft_ramp(x - width / 2, sigma)) / width;
}

/* The share of the footprint that lies before `x`, measured from its centre. */
static double share_before(footprint shape, double x) {
    double share = soft_step(x, shape.width, shape.sigma);
    if (shape.sharpening == 0)
        return share;
    return share + shape.sharpening * (share - soft_step(x, shape.width, 1.5 * shape.sigma));
}

static int64_t clamped_voxel(double position, int64_t size) {
    return (int64_t)fmin(fmax(floor(position + 0.5), 0), (double)(size - 1));
}

ZG_VECTORISED static void add_scaled(float *restrict out, const float *restrict in, float weight,
                                     int64_t count) {
    for (int64_t i = 0; i < count; i++)
        out[i] += weight * in[i];
}

/* Reduces one axis of `in`; `out` starts as zeros, and has the coarse extent on that axis. */
static void reduce_axis(const zg_patch *in, const zg_reduction *reduction, int axis,
                        zg_patch *out) {
    footprint shape = footprint_of(reduction, axis);
    int64_t from = in->extent.size[axis], to = out->extent.size[axis], inner = 1;
    for (int lower = 0; lower < axis; lower++)
        inner *= in->extent.size[lower];
    int64_t outer = zg_extent_count(&in->extent) / (inner * from);
    double reach = shape.width / 2 + (3.5 + shape.sharpening / 2) * shape.sigma - 1e-9;
    for (int64_t u = 0; u < to; u++) {
        double centre = reduction->ratio[axis] * (double)(out->extent.start[axis] + u) +
                        reduction->offset[axis] - (double)in->extent.start[axis];
        int64_t last = clamped_voxel(centre + reach, from);
        double before = 0;
        for (int64_t j = clamped_voxel(centre - reach, from); j <= last; j++) {
            double upto = j == last ? 1 : share_before(shape, (double)j + 0.5 - centre);
            float weight = (float)(upto - before);
            before = upto;
            for (int64_t k = 0; inner == 1 && k < outer; k++)
                out->values[k * to + u] += weight * in->values[k * from + j];
            for (int64_t k = 0; inner > 1 && k < outer; k++)
                add_scaled(out->values + (k * to + u) * inner, in->values + (k * from + j) * inner,
                           weight, inner);
        }
    }
}

static void pick_nearest(const zg_patch *fine, const zg_reduction *reduction, zg_patch *out,
                         int64_t *picked) {
    const int64_t *along[3];
    for (int axis = 0; axis < 3; axis++) {
        along[axis] = picked;
        for (int64_t u = 0; u < out->extent.size[axis]; u++)
            *picked++ =
                fine->extent.start[axis] +
                clamped_voxel(reduction->ratio[axis] * (double)(out->extent.start[axis] + u) +
                                  reduction->offset[axis] - (double)fine->extent.start[axis],
                              fine->extent.size[axis]);
    }
    float *next = out->values;
    for (int64_t z = 0; z < out->extent.size[ZG_Z]; z++)
        for (int64_t y = 0; y < out->extent.size[ZG_Y]; y++)
            for (int64_t x = 0; x < out->extent.size[ZG_X]; x++)
                *next++ = *zg_patch_at(fine, along[ZG_X][x], along[ZG_Y][y], along[ZG_Z][z]);
}

static zg_status predict_nearest(const zg_patch *fine, const zg_reduction *reduction, zg_patch *out,
                                 zg_error *err) {
    const int64_t *size = out->extent.size;
    int64_t *picked = calloc((size_t)(size[ZG_X] + size[ZG_Y] + size[ZG_Z]), sizeof *picked);
    if (!picked)
        return zg_out_of_memory(err);
    pick_nearest(fine, reduction, out, picked);
    free(picked);
    return ZG_OK;
}

zg_status zg_predict(const zg_patch *fine, const zg_reduction *reduction, zg_patch *out,
                     zg_error *err) {
    if (reduction->filter == ZG_FILTER_NEAREST)
        return predict_nearest(fine, reduction, out, err);
    zg_patch planes = {fine->extent, nullptr};
    planes.extent.start[ZG_Z] = out->extent.start[ZG_Z];
    planes.extent.size[ZG_Z] = out->extent.size[ZG_Z];
    zg_patch rows = planes;
    rows.extent.start[ZG_Y] = out->extent.start[ZG_Y];
    rows.extent.size[ZG_Y] = out->extent.size[ZG_Y];
    size_t plane_values = (size_t)zg_extent_count(&planes.extent);
    planes.values = calloc(plane_values + (size_t)zg_extent_count(&rows.extent), sizeof(float));
    if (!planes.values)
        return zg_out_of_memory(err);
    rows.values = planes.values + plane_values;
    for (int64_t i = zg_extent_count(&out->extent); i-- > 0;)
        out->values[i] = 0;
    reduce_axis(fine, reduction, ZG_Z, &planes);
    reduce_axis(&planes, reduction, ZG_Y, &rows);
    reduce_axis(&rows, reduction, ZG_X, out);
    free(planes.values);
    return ZG_OK;
}

/* Pictures of one float a pixel, and the row filters that the instruments are made of. Each gives
 * the same bits at every vector width. */
#ifndef ZG_ZOOMTEST_PLANE_H
#define ZG_ZOOMTEST_PLANE_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef struct {
    int left, top, width, height;
} zg_rect;

typedef struct {
    float *data;
    int width, height;
    size_t stride;
} zg_plane;

/* Zeroed. Free `data`. */
zg_status zg_plane_new(int width, int height, zg_plane *plane, zg_error *err);

static inline float *zg_plane_row(const zg_plane *plane, int row) {
    return plane->data + (size_t)row * plane->stride;
}

static inline zg_plane zg_plane_part(const zg_plane *plane, zg_rect part) {
    return (zg_plane){zg_plane_row(plane, part.top) + part.left, part.width, part.height,
                      plane->stride};
}

void zg_luminance_row(const uint8_t *rgb, int count, float *out);

/* A `scratch` row starts zeroed, and is longer than the input's by ZG_SCRATCH_EXTRA. */
enum { ZG_BLUR_REACH = 8, ZG_SCRATCH_EXTRA = 2 * ZG_BLUR_REACH };

/* A Gaussian of sigma 2 or less, cut at four sigma. */
typedef struct {
    float weights[ZG_BLUR_REACH + 1];
} zg_blur;

zg_blur zg_blur_of(double sigma);

/* One row of the blurred plane, mirrored at its edges. Both sides are at least ZG_BLUR_REACH long.
 */
void zg_blur_row(const zg_plane *plane, const zg_blur *blur, int row, float *scratch, float *out);

typedef enum { ZG_FILTER_LINEAR, ZG_FILTER_NEAREST, ZG_FILTER_AREA } zg_filter;

/* Resampling along one axis: output i is the sum of weights[t * count + i] * in[first[i] + t]. */
typedef struct {
    int count, taps;
    int *first;
    float *weights;
    uint8_t
        *run; /* from each output on, how many have consecutive `first`, up to a vector's worth */
} zg_taps;

/* Output i is centred on input position start + i * step, and is `step` wide. Free the taps even
 * after a failure. */
zg_status zg_taps_new(zg_filter filter, int in_count, double start, double step, int count,
                      zg_taps *taps, zg_error *err);
void zg_taps_free(zg_taps *taps);

/* One output row; taps[0] runs along rows and taps[1] down columns. */
void zg_resample_row(const zg_plane *in, const zg_taps taps[2], int row, float *scratch,
                     float *out);

typedef struct {
    double plain, size, square;
} zg_sums;

/* Adds up `plain`, and the size and square of `values`, each times `weights` if it is given. */
zg_sums zg_sum_row(const float *plain, const float *values, const uint8_t *weights, int count);

#endif

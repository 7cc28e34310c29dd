#include "zoomtest/plane.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "image/convert.h"

enum { LANES = 16 };

zg_status zg_plane_new(int width, int height, zg_plane *plane, zg_error *err) {
    /* Rows a power of two apart would all fall into the same sets of the cache. */
    size_t stride = ((size_t)zg_ceil_div(width, LANES) | 1) * LANES;
    size_t size = stride * (size_t)height * sizeof(float);
    *plane = (zg_plane){aligned_alloc(LANES * sizeof(float), size), width, height, stride};
    if (!plane->data)
        return zg_out_of_memory(err);
    memset(plane->data, 0, size);
    return ZG_OK;
}

ZG_VECTORISED static void luminance(const uint8_t *restrict rgb, size_t count,
                                    float *restrict out) {
    for (size_t i = 0; i < count; i++)
        out[i] = 0.2126F * rgb[3 * i] + 0.7152F * rgb[3 * i + 1] + 0.0722F * rgb[3 * i + 2];
}

void zg_luminance_row(const uint8_t *rgb, int count, float *out) {
    luminance(rgb, (size_t)count, out);
}

zg_blur zg_blur_of(double sigma) {
    double weights[ZG_BLUR_REACH + 1] = {}, total = -1;
    for (int i = 0; i <= ZG_BLUR_REACH && i <= 4 * sigma; i++) {
        weights[i] = exp(-0.5 * i * i / (sigma * sigma));
        total += 2 * weights[i];
    }
    zg_blur blur;
    for (int i = 0; i <= ZG_BLUR_REACH; i++)
        blur.weights[i] = (float)(weights[i] / total);
    return blur;
}

static int mirrored(int index, int count) {
    return index < 0 ? -1 - index : index < count ? index : 2 * count - 1 - index;
}

/* `lines` is centred: lines[-i] and lines[i] share a weight. */
ZG_VECTORISED static void convolve(const float *const *lines, zg_blur blur, size_t count,
                                   float *restrict out) {
    for (size_t x = 0; x < count; x++) {
        float sum = blur.weights[0] * lines[0][x];
#pragma GCC unroll 8
        for (int i = 1; i <= ZG_BLUR_REACH; i++)
            sum += blur.weights[i] * (lines[-i][x] + lines[i][x]);
        out[x] = sum;
    }
}

void zg_blur_row(const zg_plane *plane, const zg_blur *blur, int row, float *scratch, float *out) {
    const float *all[2 * ZG_BLUR_REACH + 1], **lines = all + ZG_BLUR_REACH;
    float *line = scratch + ZG_BLUR_REACH;
    for (int i = -ZG_BLUR_REACH; i <= ZG_BLUR_REACH; i++)
        lines[i] = zg_plane_row(plane, mirrored(row + i, plane->height));
    convolve(lines, *blur, (size_t)plane->width, line);
    for (int i = 0; i < ZG_BLUR_REACH; i++) {
        line[-1 - i] = line[i];
        line[plane->width + i] = line[plane->width - 1 - i];
    }
    for (int i = -ZG_BLUR_REACH; i <= ZG_BLUR_REACH; i++)
        lines[i] = line + i;
    convolve(lines, *blur, (size_t)plane->width, out);
}

zg_status zg_taps_new(zg_filter filter, int in_count, double start, double step, int count,
                      zg_taps *taps, zg_error *err) {
    /* Linear sampling is the mean over one input pixel's width. */
    double width = filter == ZG_FILTER_AREA ? step : 1;
    *taps = (zg_taps){.count = count, .taps = (int)fmin(ceil(width) + 1, in_count)};
    taps->first = malloc((size_t)count * sizeof *taps->first);
    taps->weights = calloc((size_t)count * (size_t)taps->taps + LANES, sizeof *taps->weights);
    taps->run = malloc((size_t)count);
    if (!taps->first || !taps->weights || !taps->run)
        return zg_out_of_memory(err);
    for (int i = 0; i < count; i++) {
        double middle = start + i * step;
        middle = filter == ZG_FILTER_NEAREST ? floor(middle + 0.5) : middle;
        double low = fmax(fmin(middle + 0.5 - width / 2, in_count - width), 0);
        taps->first[i] = ZG_MIN((int)low, in_count - taps->taps);
        for (int tap = 0; tap < taps->taps; tap++) {
            double at = taps->first[i] + tap, shared = fmin(at + 1, low + width) - fmax(at, low);
            taps->weights[(size_t)tap * (size_t)count + (size_t)i] =
                (float)(fmax(shared, 0) / width);
        }
    }
    for (int i = count - 1; i >= 0; i--) {
        bool joins = i + 1 < count && taps->first[i + 1] == taps->first[i] + 1;
        taps->run[i] = (uint8_t)(joins ? ZG_MIN(taps->run[i + 1] + 1, LANES) : 1);
    }
    return ZG_OK;
}

void zg_taps_free(zg_taps *taps) {
    free(taps->first);
    free(taps->weights);
    free(taps->run);
    *taps = (zg_taps){};
}

ZG_VECTORISED static void resample_down(const zg_plane *in, const zg_taps *taps, int row,
                                        float *restrict out) {
    size_t width = (size_t)in->width;
    for (size_t x = 0; x < width; x++)
        out[x] = 0;
    for (int tap = 0; tap < taps->taps; tap++) {
        const float *line = zg_plane_row(in, taps->first[row] + tap);
        float weight = taps->weights[(size_t)tap * (size_t)taps->count + (size_t)row];
        for (size_t x = 0; x < width; x++)
            out[x] += weight * line[x];
    }
}

/* At a ratio near 1, long runs of outputs read neighbouring inputs, and need no gather. Each run is
 * done in whole vectors, and the next one writes over what spills. */
ZG_VECTORISED static void resample_along(const float *restrict in, const zg_taps *taps,
                                         float *restrict out) {
    for (size_t at = 0, count = (size_t)taps->count; at < count; at += taps->run[at]) {
        const float *source = in + taps->first[at], *weights = taps->weights + at;
        float sums[LANES] = {};
        for (int tap = 0; tap < taps->taps; tap++, source++, weights += count) {
#pragma GCC unroll 1
            for (int i = 0; i < LANES; i++)
                sums[i] += weights[i] * source[i];
        }
        if (at + LANES <= count)
            memcpy(out + at, sums, sizeof sums);
        else
            memcpy(out + at, sums, (count - at) * sizeof *sums);
    }
}

void zg_resample_row(const zg_plane *in, const zg_taps taps[2], int row, float *scratch,
                     float *out) {
    resample_down(in, &taps[1], row, scratch);
    resample_along(scratch, &taps[0], out);
}

static inline void add_lanes(float sums[3][LANES], const float *plain, const float *values,
                             const uint8_t *weights, size_t at, size_t count) {
#pragma GCC unroll 1
    for (size_t i = 0; i < count; i++) {
        float weight = weights ? weights[at + i] : 1.0F, value = values[at + i];
        sums[0][i] += weight * plain[at + i];
        sums[1][i] += weight * fabsf(value);
        sums[2][i] += weight * value * value;
    }
}

ZG_VECTORISED static zg_sums sum_row(const float *plain, const float *values,
                                     const uint8_t *weights, size_t count) {
    float sums[3][LANES] = {{0}};
    size_t at = 0;
    for (; !weights && at + LANES <= count; at += LANES)
        add_lanes(sums, plain, values, nullptr, at, LANES);
    for (; at < count; at += LANES)
        add_lanes(sums, plain, values, weights, at, ZG_MIN(LANES, count - at));
    zg_sums total = {0, 0, 0};
    for (int i = 0; i < LANES; i++)
        total =
            (zg_sums){total.plain + sums[0][i], total.size + sums[1][i], total.square + sums[2][i]};
    return total;
}

zg_sums zg_sum_row(const float *plain, const float *values, const uint8_t *weights, int count) {
    return sum_row(plain, values, weights, (size_t)ZG_MAX(count, 0));
}

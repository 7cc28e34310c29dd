/* The rules of the hand-off from marks to tone. Each is continuous in every argument. */
#ifndef ZG_MARKS_HANDOFF_H
#define ZG_MARKS_HANDOFF_H

#include <string.h>

#include "base/numbers.h"

/* The threshold at which every mark is whole. */
#define ZG_KEEP_ALL 2.0F

/* The rank about which marks fade. `crowding` is their density on screen over the greatest at which
 * all are drawn; at `last`, none are. In between, about as many are drawn as at 1. */
static inline float zg_keep_threshold(float crowding, float last) {
    float threshold = ZG_KEEP_ALL * (last / ZG_MAX(crowding, 1.0F) - 1) / (last - 1);
    return ZG_MAX(threshold, 0.0F);
}

/* No mark of this rank, from 0 to 1, or above shows. */
static inline float zg_rank_limit(float threshold) {
    return 1.5F * threshold;
}

/* A mark's weight. It fades while the threshold falls from twice its rank to two thirds of it, so
 * each has a range of scales to itself. */
static inline float zg_fade(float rank, float threshold) {
    float weight = 1.5F - rank / ZG_MAX(threshold, 1e-20F);
    return ZG_CLAMP(weight, 0.0F, 1.0F);
}

/* The keep fraction: the mean of zg_fade over all ranks. */
static inline float zg_keep_fraction(float threshold) {
    float rest = 1 - threshold / 2, many = 1 - rest * rest / (2 * ZG_MAX(threshold, 0.5F));
    return threshold <= 2.0F / 3 ? threshold : many;
}

/* The tone lock of a table. Scattered marks overlap, and so look paler than their ink spread
 * evenly. This share of it, spread evenly, looks like a scatter with `mean` marks over a pixel. */
static inline float zg_even_share(float mean) {
    return 1 - 0.5F * mean / (1 + mean * mean);
}

/* 1 - exp(-rate), within 0.0001: what marks cover whose areas sum to `rate` of a patch's. */
static inline float zg_coverage(float rate) {
    float t = ZG_CLAMP(rate, 0.0F, 16.0F) / 8;
    float grown = 1 + t * (1 + t * (0.5F + t * (1.0F / 6 + t / 24)));
    grown *= grown;
    grown *= grown;
    return 1 - 1 / (grown * grown);
}

/* Within 0.0002, exact at powers of two, and the same on every machine. For x of at least 1. */
static inline float zg_log2(float x) {
    int32_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    float whole = (float)((bits >> 23) - 127), t = (float)(bits & 0x7fffff) * 0x1p-23F;
    return whole + t + t * (1 - t) * (0.43807F + t * (-0.23669F + t * 0.08031F));
}

/* From the number of marks over a pixel to its opacity: linear up to one, then logarithmic. */
typedef struct {
    float lone;     /* the opacity of one mark */
    float doubling; /* what each doubling adds */
} zg_tone_curve;

/* `overlap` is the mean number of other marks over a mark, in the whole set. */
static inline zg_tone_curve zg_tone_curve_for(float overlap) {
    float excess = ZG_MAX(overlap - 0.25F, 0.0F); /* marks that seldom touch are solid */
    float doublings = zg_log2(1 + 8 * excess * excess / (excess + 2));
    float share = 0.8F / (1 + 0.6F * doublings);
    return (zg_tone_curve){0.2F + share, 0.6F * share};
}

static inline float zg_tone(zg_tone_curve curve, float count) {
    float tone = curve.lone * ZG_MIN(count, 1.0F) + curve.doubling * zg_log2(ZG_MAX(count, 1.0F));
    return ZG_MIN(tone, 1.0F);
}

#endif

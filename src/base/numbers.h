/* Small arithmetic, checked where sizes come from outside. */
#ifndef ZG_BASE_NUMBERS_H
#define ZG_BASE_NUMBERS_H

#include <stdckdint.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#define ZG_COUNT(array) (sizeof(array) / sizeof *(array))
#define ZG_MIN(a, b) ((a) < (b) ? (a) : (b))
#define ZG_MAX(a, b) ((a) > (b) ? (a) : (b))
#define ZG_CLAMP(x, low, high) ZG_MIN(ZG_MAX(x, low), high)

/* False on overflow, for any integer types. */
#define zg_checked_mul(a, b, out) (!ckd_mul(out, a, b))
#define zg_checked_add(a, b, out) (!ckd_add(out, a, b))

/* For a >= 0 and b > 0. */
static inline int64_t zg_ceil_div(int64_t a, int64_t b) {
    return a / b + (a % b != 0);
}

/* Scrambles 64 bits, one to one. */
static inline uint64_t zg_mix64(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31);
}

/* Seconds on a clock that never jumps. */
static inline double zg_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif

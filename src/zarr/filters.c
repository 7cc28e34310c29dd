#include "zarr/filters.h"

#include <string.h>

#define ALWAYS_INLINE [[gnu::always_inline]] static inline

/* Calls `function` with a constant for the usual widths, so that its loop becomes vector code. */
#define FOR_WIDTH(width, function, ...)                                                            \
    ((width) == 2   ? function(__VA_ARGS__, 2)                                                     \
     : (width) == 4 ? function(__VA_ARGS__, 4)                                                     \
     : (width) == 8 ? function(__VA_ARGS__, 8)                                                     \
                    : function(__VA_ARGS__, width))

ALWAYS_INLINE void swap(const uint8_t *restrict in, uint8_t *restrict out, size_t count,
                        size_t width) {
    for (size_t i = 0; i < count; i++)
        for (size_t byte = 0; byte < width; byte++)
            out[i * width + byte] = in[i * width + width - 1 - byte];
}

ALWAYS_INLINE void unshuffle(const uint8_t *restrict in, uint8_t *restrict out, size_t count,
                             size_t width) {
    for (size_t i = 0; i < count; i++)
        for (size_t byte = 0; byte < width; byte++)
            out[i * width + byte] = in[byte * count + i];
}

static void copy_remainder(const uint8_t *in, uint8_t *out, size_t size, size_t width) {
    size_t whole = size - size % width;
    memcpy(out + whole, in + whole, size - whole);
}

void zg_swap_bytes(const uint8_t *in, uint8_t *out, size_t size, size_t width) {
    FOR_WIDTH(width, swap, in, out, size / width);
    copy_remainder(in, out, size, width);
}

void zg_unshuffle(const uint8_t *in, uint8_t *out, size_t size, size_t width) {
    FOR_WIDTH(width, unshuffle, in, out, size / width);
    copy_remainder(in, out, size, width);
}

void zg_interleave(const uint8_t *restrict first, const uint8_t *restrict second,
                   uint8_t *restrict out, size_t count) {
    for (size_t i = 0; i < count; i++) {
        out[2 * i] = first[i];
        out[2 * i + 1] = second[i];
    }
}

ALWAYS_INLINE void sum_integers(const uint8_t *in, uint8_t *out, size_t count, size_t width) {
    size_t low = ZG_NATIVE_IS_BIG ? sizeof(uint64_t) - width : 0;
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t step = 0;
        memcpy((char *)&step + low, in + i * width, width);
        sum += step;
        memcpy(out + i * width, (char *)&sum + low, width);
    }
}

void zg_undo_delta(const uint8_t *in, uint8_t *out, size_t count, zg_dtype dtype) {
    size_t width = zg_dtype_size(dtype);
    if (width == 1) {
        sum_integers(in, out, count, 1);
    } else if (!zg_dtype_is_float(dtype)) {
        FOR_WIDTH(width, sum_integers, in, out, count);
    } else {
        /* Each sum is rounded to the type before the next, as NumPy does. */
        for (size_t at = 0; at < count * width; at += width) {
            double before = at ? zg_number_load(dtype, out + at - width) : -0.0;
            zg_number_store(dtype, before + zg_number_load(dtype, in + at), out + at);
        }
    }
}

void zg_undo_cast(const uint8_t *in, uint8_t *out, size_t count, const zg_step *cast) {
    bool exact = !zg_dtype_is_float(cast->dtype) && !zg_dtype_is_float(cast->stored) &&
                 cast->scale == 1 && cast->offset == 0;
    double offset = cast->offset != 0 ? cast->offset : -0.0; /* keeps the sign of a zero */
    for (size_t i = 0; i < count; i++) {
        const uint8_t *from = in + i * zg_dtype_size(cast->stored);
        uint8_t *to = out + i * zg_dtype_size(cast->dtype);
        if (exact)
            zg_integer_store(cast->dtype, zg_integer_load(cast->stored, from), to);
        else
            zg_number_store(cast->dtype, zg_number_load(cast->stored, from) / cast->scale + offset,
                            to);
    }
}

#include "image/convert.h"

#include <string.h>

static inline float half_to_float(uint16_t half) {
    /* Moved into a float's fields, a half is too small by 2^112, subnormals included. */
    uint32_t bits = (uint32_t)(half & 0x7fffU) << 13;
    float value;
    memcpy(&value, &bits, sizeof value);
    value *= 0x1p112F;
    memcpy(&bits, &value, sizeof bits);
    bits |= (half & 0x7c00U) == 0x7c00U ? 0x7f800000U : 0;
    bits |= (uint32_t)(half & 0x8000U) << 16;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#define EACH(from, to, convert, step)                                                              \
    for (int64_t i = 0; i < count; i++) {                                                          \
        from value;                                                                                \
        memcpy(&value, (const char *)in + i * (step) * (int64_t)sizeof value, sizeof value);       \
        ((to *)out)[i] = convert(value);                                                           \
    }

/* The contiguous case has a loop of its own, which the compiler vectorises. */
#define ROW(from, to, convert)                                                                     \
    if (stride == 1)                                                                               \
        EACH(from, to, convert, 1)                                                                 \
    else                                                                                           \
        EACH(from, to, convert, stride)                                                            \
    return

ZG_VECTORISED static void to_floats(zg_dtype type, const void *restrict in, int64_t stride,
                                    int64_t count, float *restrict out) {
    switch (type) {
    case ZG_UINT8:
        ROW(uint8_t, float, (float));
    case ZG_INT8:
        ROW(int8_t, float, (float));
    case ZG_UINT16:
        ROW(uint16_t, float, (float));
    case ZG_INT16:
        ROW(int16_t, float, (float));
    case ZG_UINT32:
        ROW(uint32_t, float, (float));
    case ZG_INT32:
        ROW(int32_t, float, (float));
    case ZG_UINT64:
        ROW(uint64_t, float, (float));
    case ZG_INT64:
        ROW(int64_t, float, (float));
    case ZG_FLOAT16:
        ROW(uint16_t, float, half_to_float);
    case ZG_FLOAT32:
        ROW(float, float, (float));
    case ZG_FLOAT64:
        ROW(double, float, (float));
    }
}

void zg_row_to_floats(zg_dtype type, const void *in, int64_t stride, int64_t count, float *out) {
    to_floats(type, in, stride, count, out);
}

void zg_row_copy(size_t element_size, const void *in, int64_t stride, int64_t count, void *out) {
    if (stride == 1)
        memcpy(out, in, (size_t)count * element_size);
    else if (element_size == 1)
        EACH(uint8_t, uint8_t, (uint8_t), stride)
    else if (element_size == 2)
        EACH(uint16_t, uint16_t, (uint16_t), stride)
    else if (element_size == 4)
        EACH(uint32_t, uint32_t, (uint32_t), stride)
    else
        EACH(uint64_t, uint64_t, (uint64_t), stride)
}

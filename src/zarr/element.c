#include "zarr/element.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/decimal.h"

static const char *const numpy_codes[] = {"u1", "i1", "u2", "i2", "u4", "i4",
                                          "u8", "i8", "f2", "f4", "f8"};

zg_status zg_element_type_parse(json_object *name, zg_element_type *type, zg_error *err) {
    const char *text = zg_json_text(name);
    if (!text && !(text = zg_json_text(zg_json_get(name, "name"))))
        return zg_json_count(name)
                   ? zg_fail(err, ZG_ERR_UNSUPPORTED, "a structured data type is not supported")
                   : zg_fail(err, ZG_ERR_FORMAT, "the data type is missing");
    const char *code = text + (*text && strchr("<>|=", *text));
    if (!strcmp(code, "b1") || !strcmp(code, "bool"))
        code = "u1";
    for (zg_dtype dtype = ZG_UINT8; dtype <= ZG_FLOAT64; dtype++) {
        if (!strcmp(code, numpy_codes[dtype]) || !strcmp(code, zg_dtype_name(dtype))) {
            *type = (zg_element_type){dtype, *text == (ZG_NATIVE_IS_BIG ? '<' : '>')};
            return ZG_OK;
        }
    }
    return zg_fail(err, ZG_ERR_UNSUPPORTED,
                   "the data type \"%s\" is not supported: only integers and real numbers are",
                   text);
}

/* Where the low bytes of a 64-bit integer lie. */
static size_t low_bytes(zg_dtype dtype) {
    return ZG_NATIVE_IS_BIG ? sizeof(uint64_t) - zg_dtype_size(dtype) : 0;
}

uint64_t zg_integer_load(zg_dtype dtype, const void *element) {
    uint64_t bits = 0, sign = (uint64_t)1 << (8 * zg_dtype_size(dtype) - 1);
    memcpy((char *)&bits + low_bytes(dtype), element, zg_dtype_size(dtype));
    return zg_dtype_is_signed_integer(dtype) ? (bits ^ sign) - sign : bits;
}

void zg_integer_store(zg_dtype dtype, uint64_t bits, void *element) {
    memcpy(element, (char *)&bits + low_bytes(dtype), zg_dtype_size(dtype));
}

static double from_half(uint64_t bits) {
    int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                  : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                 : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}

static uint64_t to_half(double value) {
    uint64_t sign = signbit(value) ? 0x8000 : 0;
    double size = fabs(value);
    if (!(size < 65520))
        return sign | (isnan(value) ? 0x7e00 : 0x7c00);
    int exponent = size < 0x1p-14 ? -14 : ilogb(size);
    return sign | (((uint64_t)(exponent + 14) << 10) + (uint64_t)rint(ldexp(size, 10 - exponent)));
}

double zg_number_load(zg_dtype dtype, const void *element) {
    union {
        float single;
        double twice;
    } number;
    if (dtype == ZG_FLOAT32 || dtype == ZG_FLOAT64) {
        memcpy(&number, element, zg_dtype_size(dtype));
        return dtype == ZG_FLOAT32 ? number.single : number.twice;
    }
    uint64_t bits = zg_integer_load(dtype, element);
    if (dtype == ZG_FLOAT16)
        return from_half(bits);
    return zg_dtype_is_signed_integer(dtype) ? (double)(int64_t)bits : (double)bits;
}

void zg_number_store(zg_dtype dtype, double value, void *element) {
    if (dtype == ZG_FLOAT64)
        memcpy(element, &value, sizeof value);
    else if (dtype == ZG_FLOAT32)
        memcpy(element, &(float){(float)value}, sizeof(float));
    else if (dtype == ZG_FLOAT16)
        zg_integer_store(dtype, to_half(value), element);
    else if (value >= 0 && value < 0x1p64)
        zg_integer_store(dtype, (uint64_t)value, element);
    else
        zg_integer_store(dtype, value < 0 && value >= -0x1p63 ? (uint64_t)(int64_t)value : 0,
                         element);
}

/* Whole numbers must fit the type: wrapping one would paint absent chunks with a guess. */
static bool store_fill_number(double value, zg_dtype dtype, void *element) {
    zg_number_store(dtype, value, element);
    return zg_dtype_is_float(dtype) || zg_number_load(dtype, element) == value;
}

static bool store_fill_text(const char *text, zg_dtype dtype, void *element) {
    char *end;
    if (!strncasecmp(text, "0x", 2)) {
        zg_integer_store(dtype, strtoull(text, &end, 16), element);
        return !*end && strlen(text) <= 2 + 2 * zg_dtype_size(dtype);
    }
    /* "NaN" and "Infinity", and the numbers that N5 writers put in quotes. */
    double value = zg_decimal_parse(text, &end);
    return end != text && !*end && store_fill_number(value, dtype, element);
}

static bool store_fill(json_object *fill, zg_dtype dtype, void *element) {
    double value = 0;
    if (zg_json_text(fill))
        return store_fill_text(zg_json_text(fill), dtype, element);
    if (json_object_is_type(fill, json_type_boolean))
        value = json_object_get_boolean(fill);
    else if (fill && !zg_json_number(fill, &value))
        return false;
    if (!json_object_is_type(fill, json_type_int) || zg_dtype_is_float(dtype))
        return store_fill_number(value, dtype, element);
    uint64_t bits =
        value < 0 ? (uint64_t)json_object_get_int64(fill) : json_object_get_uint64(fill);
    zg_integer_store(dtype, bits, element);
    return zg_number_load(dtype, element) == value;
}

zg_status zg_fill_parse(json_object *fill, zg_dtype dtype, void *element, double *value,
                        zg_error *err) {
    if (!store_fill(fill, dtype, element))
        return zg_fail(err, ZG_ERR_FORMAT, "fill_value is not a value of the type %s",
                       zg_dtype_name(dtype));
    *value = zg_number_load(dtype, element);
    return ZG_OK;
}

/* Facts about element types. */
#ifndef ZG_BASE_DTYPE_H
#define ZG_BASE_DTYPE_H

#include <stddef.h>

#include <ziggurat/source.h>

static inline size_t zg_dtype_size(zg_dtype type) {
    static const unsigned char sizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8};
    return sizes[type];
}

static inline const char *zg_dtype_name(zg_dtype type) {
    static const char *const names[] = {"uint8",  "int8",  "uint16",  "int16",   "uint32", "int32",
                                        "uint64", "int64", "float16", "float32", "float64"};
    return names[type];
}

static inline bool zg_dtype_is_float(zg_dtype type) {
    return type >= ZG_FLOAT16;
}

static inline bool zg_dtype_is_signed_integer(zg_dtype type) {
    return type == ZG_INT8 || type == ZG_INT16 || type == ZG_INT32 || type == ZG_INT64;
}

#endif

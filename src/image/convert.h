/* Rows of voxels of any type and stride, made contiguous. Strides count elements. */
#ifndef ZG_IMAGE_CONVERT_H
#define ZG_IMAGE_CONVERT_H

#include <stdint.h>

#include "base/dtype.h"

/* Compiles a function's loops for each vector width, and picks one when the program loads. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) &&                            \
    !defined(__SANITIZE_THREAD__)
#define ZG_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define ZG_VECTORISED
#endif

/* `in` need not be aligned. */
void zg_row_to_floats(zg_dtype type, const void *in, int64_t stride, int64_t count, float *out);
void zg_row_copy(size_t element_size, const void *in, int64_t stride, int64_t count, void *out);

#endif

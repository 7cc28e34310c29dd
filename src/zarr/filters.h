/* Undoing the codecs that rearrange or convert elements. `in` and `out` never overlap. */
#ifndef ZG_ZARR_FILTERS_H
#define ZG_ZARR_FILTERS_H

#include "zarr/codecs.h"

void zg_swap_bytes(const uint8_t *in, uint8_t *out, size_t size, size_t width);

/* `in` holds every element's first byte, then every second byte, and so on. */
void zg_unshuffle(const uint8_t *in, uint8_t *out, size_t size, size_t width);

/* The same for two-byte elements whose halves lie apart. */
void zg_interleave(const uint8_t *first, const uint8_t *second, uint8_t *out, size_t count);

void zg_undo_delta(const uint8_t *in, uint8_t *out, size_t count, zg_dtype dtype);
void zg_undo_cast(const uint8_t *in, uint8_t *out, size_t count, const zg_step *cast);

#endif

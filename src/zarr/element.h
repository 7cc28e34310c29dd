/* Element types and fill values, as Zarr metadata spells them. */
#ifndef ZG_ZARR_ELEMENT_H
#define ZG_ZARR_ELEMENT_H

#include "base/dtype.h"
#include "base/json.h"

typedef struct {
    zg_dtype dtype;
    bool swapped; /* stored in the other byte order than the machine's */
} zg_element_type;

enum { ZG_NATIVE_IS_BIG = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ };

/* A name ("uint16") or a NumPy code ("<u2"). */
zg_status zg_element_type_parse(json_object *name, zg_element_type *type, zg_error *err);

/* Writes one element to `element`, and its value to `value`. */
zg_status zg_fill_parse(json_object *fill, zg_dtype dtype, void *element, double *value,
                        zg_error *err);

/* One element, at any alignment. The integer is sign-extended, and wraps when it is stored. */
uint64_t zg_integer_load(zg_dtype dtype, const void *element);
void zg_integer_store(zg_dtype dtype, uint64_t bits, void *element);
double zg_number_load(zg_dtype dtype, const void *element);
void zg_number_store(zg_dtype dtype, double value, void *element);

#endif

/* For the targets that read one small array. */
#ifndef ZG_FUZZ_WHOLE_ARRAY_H
#define ZG_FUZZ_WHOLE_ARRAY_H

#include <stdlib.h>

#include "zarr/array.h"

/* Reads it, if it has 16 x 16 two-byte elements. A failure must come with a message. */
static inline void read_whole_array(const char *address) {
    zg_io io = {.buffer_bytes = 1 << 20};
    zg_zarr *zarr = nullptr;
    zg_array *array = nullptr;
    zg_error err = {};
    uint16_t elements[16 * 16];
    bool done = zg_zarr_open(address, &io, &zarr, &err) == ZG_OK &&
                zg_array_open(zarr, "", &io, &array, &err) == ZG_OK &&
                zg_array_read_all(array, elements, sizeof elements, &io, &err) == ZG_OK;
    if (!done && !*err.message)
        abort();
    zg_array_close(&array);
    zg_zarr_close(&zarr);
}

#endif

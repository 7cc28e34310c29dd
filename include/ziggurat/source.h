/* Images that the caller supplies, chunk by chunk. */
#ifndef ZIGGURAT_SOURCE_H
#define ZIGGURAT_SOURCE_H

#include "engine.h"

enum { ZG_MAX_RANK = 8 };

typedef enum {
    ZG_UINT8,
    ZG_INT8,
    ZG_UINT16,
    ZG_INT16,
    ZG_UINT32,
    ZG_INT32,
    ZG_UINT64,
    ZG_INT64,
    ZG_FLOAT16,
    ZG_FLOAT32,
    ZG_FLOAT64
} zg_dtype;

#endif

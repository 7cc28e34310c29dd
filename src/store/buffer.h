/* Scratch memory that is reused from one chunk to the next. Start from `zg_buffer buffer = {}`. */
#ifndef ZG_STORE_BUFFER_H
#define ZG_STORE_BUFFER_H

#include <stdint.h>
#include <stdlib.h>

#include "base/error.h"

typedef struct {
    uint8_t *data;
    size_t capacity;
} zg_buffer;

/* Makes room for `size` bytes. The old contents may be lost. */
zg_status zg_buffer_reserve(zg_buffer *buffer, size_t size, zg_error *err);

static inline void zg_buffer_free(zg_buffer *buffer) {
    free(buffer->data);
    *buffer = (zg_buffer){};
}

#endif

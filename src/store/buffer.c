#include "store/buffer.h"

#include <sys/mman.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

zg_status zg_buffer_reserve(zg_buffer *buffer, size_t size, zg_error *err) {
    if (buffer->data && size <= buffer->capacity)
        return ZG_OK;
    /* Encoded sizes creep upwards, so a buffer that grows once takes some slack. */
    size_t capacity = size + (buffer->data ? size / 4 : 0) + 1;
    zg_buffer_free(buffer);
    void *data;
    if (capacity <= size ||
        posix_memalign(&data, capacity > HUGE_PAGE ? HUGE_PAGE : CACHE_LINE, capacity) != 0)
        return zg_out_of_memory(err);
    if (capacity > HUGE_PAGE)
        madvise(data, capacity, MADV_HUGEPAGE);
    *buffer = (zg_buffer){data, capacity};
    return ZG_OK;
}

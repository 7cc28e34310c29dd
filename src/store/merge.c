#include "store/merge.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

enum {
    LONGEST_REQUEST = 4 << 20, /* longer ones would leave connections and decoders idle */
    FREE_GAP = 64,             /* alignment padding, or the data descriptor of a zip entry */
    WIDEST_GAP = 256 << 10
};

/* Ranges come last, by key and offset. The others stay in the caller's order. */
static int by_place(const void *a, const void *b) {
    const zg_read *one = *(const zg_read *const *)a, *other = *(const zg_read *const *)b;
    int order = (one->kind == ZG_READ_RANGE) - (other->kind == ZG_READ_RANGE);
    if (!order && one->kind == ZG_READ_RANGE && !(order = strcmp(one->key, other->key)))
        order = (one->offset > other->offset) - (one->offset < other->offset);
    return order ? order : (one > other) - (one < other);
}

static bool extend(zg_read *request, const zg_read *read, uint64_t gap, size_t longest) {
    if (request->kind != ZG_READ_RANGE || read->kind != ZG_READ_RANGE ||
        strcmp(request->key, read->key) != 0)
        return false;
    uint64_t start = read->offset - request->offset;
    if (start > request->size + gap || start > longest || read->size > longest - start)
        return false;
    request->size = ZG_MAX(request->size, (size_t)start + read->size);
    return true;
}

static size_t merge(const zg_read **order, size_t count, uint64_t gap, size_t longest,
                    zg_fetch *fetches) {
    size_t made = 0;
    for (size_t i = 0; i < count; i++) {
        if (made && extend(&fetches[made - 1].read, order[i], gap, longest))
            fetches[made - 1].count++;
        else
            fetches[made++] = (zg_fetch){.read = *order[i], .first = i, .count = 1};
    }
    return made;
}

size_t zg_merge_reads(const zg_read_batch *batch, size_t budget, bool ignores_ranges,
                      const zg_read **order, zg_fetch *fetches) {
    for (size_t i = 0; i < batch->count; i++)
        order[i] = &batch->reads[i];
    qsort((void *)order, batch->count, sizeof(const zg_read *), by_place);
    /* Every request then costs the bytes from the value's start. */
    if (ignores_ranges)
        return merge(order, batch->count, budget, budget, fetches);
    /* Unwanted bytes are worth reading only to save round trips. */
    size_t longest = ZG_MIN(LONGEST_REQUEST, budget / 4);
    size_t made = merge(order, batch->count, FREE_GAP, longest, fetches);
    for (uint64_t gap = 1024; made > ZG_MOST_IN_FLIGHT && gap <= WIDEST_GAP; gap *= 4)
        made = merge(order, batch->count, gap, longest, fetches);
    return made;
}

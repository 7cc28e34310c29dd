/* What the benchmark programs share. They stop at the first failure. */
#ifndef ZG_BENCH_TOOL_H
#define ZG_BENCH_TOOL_H

#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"

static zg_error error;

static inline void check(zg_status status) {
    if (status != ZG_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

static inline void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    check(memory ? ZG_OK : zg_out_of_memory(&error));
    return memory;
}

#endif

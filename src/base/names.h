/* A growing list of strings. Start from `zg_names names = {}`. */
#ifndef ZG_BASE_NAMES_H
#define ZG_BASE_NAMES_H

#include <stddef.h>

#include "base/error.h"

typedef struct {
    char **items; /* the list and each item come from malloc */
    size_t count, capacity;
} zg_names;

/* Adds a copy of the first `length` bytes of `text`. */
zg_status zg_names_add(zg_names *names, const char *text, size_t length, zg_error *err);

/* Sorts with numbers in their natural order, and drops repeats. */
void zg_names_sort(zg_names *names);

void zg_names_clear(zg_names *names);

#endif

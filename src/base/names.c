#include "base/names.h"

#include <stdlib.h>
#include <string.h>

zg_status zg_names_add(zg_names *names, const char *text, size_t length, zg_error *err) {
    if (names->count == names->capacity) {
        size_t capacity = 2 * names->capacity + 8;
        char **grown = reallocarray(names->items, capacity, sizeof *grown);
        if (!grown)
            return zg_out_of_memory(err);
        names->items = grown;
        names->capacity = capacity;
    }
    char *copy = strndup(text, length);
    if (!copy)
        return zg_out_of_memory(err);
    names->items[names->count++] = copy;
    return ZG_OK;
}

static int compare(const void *a, const void *b) {
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

void zg_names_sort(zg_names *names) {
    if (!names->count)
        return;
    qsort(names->items, names->count, sizeof *names->items, compare);
    size_t kept = 1;
    for (size_t i = 1; i < names->count; i++) {
        if (strcmp(names->items[i], names->items[kept - 1]) != 0)
            names->items[kept++] = names->items[i];
        else
            free(names->items[i]);
    }
    names->count = kept;
}

void zg_names_clear(zg_names *names) {
    for (size_t i = 0; i < names->count; i++)
        free(names->items[i]);
    free(names->items);
    *names = (zg_names){};
}

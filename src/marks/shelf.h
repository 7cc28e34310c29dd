/* The few things that were last derived from a set of marks, kept for the frames that follow. */
#ifndef ZG_MARKS_SHELF_H
#define ZG_MARKS_SHELF_H

#include <stddef.h>

#include "base/error.h"

typedef struct zg_shelf zg_shelf;

typedef struct {
    size_t key_size; /* keys are compared byte by byte, padding included */
    int kept;        /* items that stay while nobody holds them */
    zg_status (*make)(const void *key, void *context, void **item, zg_error *err);
    void (*discard)(void *item);
} zg_shelf_kind;

/* nullptr if out of memory. */
zg_shelf *zg_shelf_new(const zg_shelf_kind *kind);
void zg_shelf_close(zg_shelf *shelf);

/* Finds or makes the item for a key, and holds it until it is put back. Safe from any thread. */
zg_status zg_shelf_take(zg_shelf *shelf, const void *key, void *context, void **item,
                        zg_error *err);
void zg_shelf_put_back(zg_shelf *shelf, const void *item);

#endif

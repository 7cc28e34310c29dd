#include "marks/shelf.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct entry {
    struct entry *next; /* used less recently */
    void *item;
    int holders;
    char key[];
} entry;

struct zg_shelf {
    const zg_shelf_kind *kind;
    pthread_mutex_t lock;
    entry *first;
};

zg_shelf *zg_shelf_new(const zg_shelf_kind *kind) {
    zg_shelf *shelf = calloc(1, sizeof *shelf);
    if (shelf) {
        shelf->kind = kind;
        pthread_mutex_init(&shelf->lock, nullptr);
    }
    return shelf;
}

static void trim(zg_shelf *shelf, int kept) {
    for (entry **link = &shelf->first; *link;) {
        entry *at = *link;
        if (kept-- > 0 || at->holders > 0) {
            link = &at->next;
            continue;
        }
        *link = at->next;
        shelf->kind->discard(at->item);
        free(at);
    }
}

void zg_shelf_close(zg_shelf *shelf) {
    if (!shelf)
        return;
    trim(shelf, 0);
    pthread_mutex_destroy(&shelf->lock);
    free(shelf);
}

/* Leaves the entry first. */
static zg_status find_or_make(zg_shelf *shelf, const void *key, void *context, zg_error *err) {
    const zg_shelf_kind *kind = shelf->kind;
    entry **link = &shelf->first;
    while (*link && memcmp((*link)->key, key, kind->key_size) != 0)
        link = &(*link)->next;
    entry *found = *link;
    if (found) {
        *link = found->next;
    } else {
        trim(shelf, kind->kept - 1);
        if (!(found = calloc(1, sizeof *found + kind->key_size)))
            return zg_out_of_memory(err);
        memcpy(found->key, key, kind->key_size);
        zg_status status = kind->make(key, context, &found->item, err);
        if (status != ZG_OK) {
            if (found->item)
                kind->discard(found->item);
            free(found);
            return status;
        }
    }
    found->next = shelf->first;
    shelf->first = found;
    return ZG_OK;
}

zg_status zg_shelf_take(zg_shelf *shelf, const void *key, void *context, void **item,
                        zg_error *err) {
    pthread_mutex_lock(&shelf->lock);
    zg_status status = find_or_make(shelf, key, context, err);
    if (status == ZG_OK) {
        shelf->first->holders++;
        *item = shelf->first->item;
    }
    pthread_mutex_unlock(&shelf->lock);
    return status;
}

void zg_shelf_put_back(zg_shelf *shelf, const void *item) {
    pthread_mutex_lock(&shelf->lock);
    for (entry *at = shelf->first; at; at = at->next)
        at->holders -= at->item == item;
    pthread_mutex_unlock(&shelf->lock);
}

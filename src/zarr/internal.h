/* The hierarchy and the array from the inside. */
#ifndef ZG_ZARR_INTERNAL_H
#define ZG_ZARR_INTERNAL_H

#include "zarr/array.h"
#include "zarr/codecs.h"
#include "zarr/index_cache.h"

struct zg_zarr {
    zg_store *store;
    atomic_int references;
    int format; /* the root's */

    pthread_mutex_t lock; /* for the next three */
    void *nodes;          /* a search tree, by path */
    struct zg_known_node *replaced;
    json_object
        *consolidated; /* from a node's path (v3) or a document's key (v2) to the document */

    zg_index_cache indexes;
    _Atomic char likely_separator; /* the last one found by trying */
};

struct zg_array {
    zg_array_info info;
    zg_zarr *zarr;
    zg_codecs codecs;
    const zg_codecs *leaf; /* the codecs of one chunk of a batch */
    uint64_t fill;         /* one element, in the first bytes */
    bool keys_start_with_c;
    _Atomic char separator; /* 0 while it is undeclared and no chunk has been found */
};

#endif

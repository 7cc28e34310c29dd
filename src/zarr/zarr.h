/* A Zarr hierarchy, v2 or v3: its groups and arrays as metadata. */
#ifndef ZG_ZARR_ZARR_H
#define ZG_ZARR_ZARR_H

#include "base/json.h"
#include "store/store.h"

typedef struct zg_zarr zg_zarr;

typedef enum { ZG_NODE_ABSENT, ZG_NODE_GROUP, ZG_NODE_ARRAY } zg_node_kind;

/* Owned by the hierarchy and valid until it closes. Only read it: threads share it. */
typedef struct {
    zg_node_kind kind;
    int format;              /* 2 or 3 */
    const char *path;        /* from the root, which is "" */
    json_object *attributes; /* an object, or nullptr if there are none */
    json_object *metadata;   /* an array's .zarray or zarr.json */
} zg_node;

/* Opens an address as zg_store_open does, and reads the root in one round trip. Fails with
 * ZG_ERR_NOT_FOUND if there is no Zarr there. Every call is safe from several threads at once. */
zg_status zg_zarr_open(const char *address, const zg_io *io, zg_zarr **zarr, zg_error *err);

/* Takes one more reference, which needs its own zg_zarr_close. */
zg_zarr *zg_zarr_share(zg_zarr *zarr);
void zg_zarr_close(zg_zarr **zarr);

zg_store *zg_zarr_store(const zg_zarr *zarr);

/* Reads the metadata of many nodes in one round trip, and keeps it for zg_zarr_node and
 * zg_array_open. A node that is broken or outside the store fails there, not here. Paths start at
 * the root: build them with zg_path_join. */
zg_status zg_zarr_prefetch(zg_zarr *zarr, const char *const *paths, size_t count, const zg_io *io,
                           zg_error *err);

/* Reads the node unless it is already known. An absent one is no error: see its `kind`. */
zg_status zg_zarr_node(zg_zarr *zarr, const char *path, const zg_io *io, const zg_node **node,
                       zg_error *err);

/* The sorted names of what may be nodes directly under `path`, from consolidated metadata and from
 * listing the store. Plain HTTP without consolidated metadata has none. Clear `names` afterwards.
 */
zg_status zg_zarr_children(zg_zarr *zarr, const char *path, const zg_io *io, zg_names *names,
                           zg_error *err);

#endif

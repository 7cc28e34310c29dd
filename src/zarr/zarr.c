/* A hierarchy's nodes.
 *
 * Consolidated metadata may be stale, and a batch of a node's own documents costs one round trip.
 * So those always win, and the consolidated copy serves for listing and where they are absent. */
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "store/address.h"
#include "zarr/internal.h"

typedef enum { ZARR_JSON, ZARRAY, ZATTRS, ZGROUP, ZMETADATA, PLAIN_ZMETADATA, DOCUMENTS } document;

static const char *const document_names[DOCUMENTS] = {"zarr.json", ".zarray",    ".zattrs",
                                                      ".zgroup",   ".zmetadata", "zmetadata"};

enum { FAILURE_SECONDS = 30 }; /* after which a node that could not be read is tried again */

typedef struct zg_known_node {
    zg_node node;
    json_object *documents[DOCUMENTS];
    zg_error *failures[DOCUMENTS];
    const zg_error *failure; /* the one that matters, or nullptr */
    double read_at;
    struct zg_known_node *next; /* in the hierarchy's `replaced` */
    char path[];
} known_node;

typedef struct {
    known_node *node;
    document which;
} document_read;

static void free_node(void *pointer) {
    known_node *known = pointer;
    for (int i = 0; known && i < DOCUMENTS; i++) {
        json_object_put(known->documents[i]);
        free(known->failures[i]);
    }
    free(known);
}

static int by_path(const void *a, const void *b) {
    return strcmp(((const zg_node *)a)->path, ((const zg_node *)b)->path);
}

static const known_node *find_node(zg_zarr *zarr, const char *path) {
    pthread_mutex_lock(&zarr->lock);
    known_node **slot = tfind(&(zg_node){.path = path}, &zarr->nodes, by_path);
    const known_node *known = slot ? *slot : nullptr;
    pthread_mutex_unlock(&zarr->lock);
    return known;
}

static bool is_settled(const known_node *known) {
    return known && !(known->failure && known->failure->status == ZG_ERR_IO &&
                      zg_now() > known->read_at + FAILURE_SECONDS);
}

/* Takes `*known`, unless another thread has read the same node meanwhile. */
static zg_status keep_node(zg_zarr *zarr, known_node **known, zg_error *err) {
    pthread_mutex_lock(&zarr->lock);
    known_node **slot = tsearch(*known, &zarr->nodes, by_path);
    if (slot && *slot != *known && (*slot)->failure) {
        (*slot)->next = zarr->replaced;
        zarr->replaced = *slot;
        *slot = *known;
    }
    if (slot && *slot == *known)
        *known = nullptr;
    pthread_mutex_unlock(&zarr->lock);
    return slot ? ZG_OK : zg_out_of_memory(err);
}

static char *document_key(const char *path, document which) {
    return zg_format_new("%s%s%s", path, *path ? "/" : "", document_names[which]);
}

static zg_status keep_failure(known_node *known, document which, const zg_error *failure,
                              zg_error *err) {
    if (failure->status == ZG_ERR_MEMORY || !(known->failures[which] = malloc(sizeof *failure)))
        return zg_out_of_memory(err);
    *known->failures[which] = *failure;
    return ZG_OK;
}

static zg_status check_document(json_object *json, document which, zg_error *err) {
    if (!json_object_is_type(json, json_type_object))
        return zg_fail(err, ZG_ERR_FORMAT, "it must hold a JSON object");
    int64_t format = which == ZARR_JSON ? 3 : 2, stated = format;
    if (which != ZATTRS)
        zg_json_integer(zg_json_get(json, "zarr_format"), &stated);
    if (stated != format)
        return zg_fail(err, ZG_ERR_UNSUPPORTED, "zarr_format is %lld, where %d belongs",
                       (long long)stated, (int)format);
    json_object *type = which == ZARR_JSON ? zg_json_get(json, "node_type") : nullptr;
    if (type && !zg_json_is(type, "group") && !zg_json_is(type, "array"))
        return zg_fail(err, ZG_ERR_FORMAT, "node_type must be \"group\" or \"array\"");
    return ZG_OK;
}

static zg_status take_document(void *context, size_t position, const zg_bytes *bytes,
                               [[maybe_unused]] int worker, zg_error *err) {
    const document_read *read = (const document_read *)context + position;
    known_node *known = read->node;
    if (bytes->failure)
        return keep_failure(known, read->which, bytes->failure, err);
    if (bytes->absent)
        return ZG_OK;
    zg_error failure;
    json_object *json;
    if (zg_json_parse(bytes->data, bytes->size, &json, &failure) == ZG_OK &&
        check_document(json, read->which, &failure) == ZG_OK) {
        known->documents[read->which] = json;
        return ZG_OK;
    }
    json_object_put(json);
    zg_error_prefix(&failure, "%s%s%s", known->path, *known->path ? "/" : "",
                    document_names[read->which]);
    return keep_failure(known, read->which, &failure, err);
}

/* A local store may mix versions, as looking costs nothing there. */
static bool is_worth_reading(const zg_zarr *zarr, document which) {
    if (!zarr->format)
        return true;
    return which < ZMETADATA &&
           (!zg_store_is_remote(zarr->store) || (which == ZARR_JSON) == (zarr->format == 3));
}

static zg_status read_documents(zg_zarr *zarr, known_node **nodes, size_t count, const zg_io *io,
                                zg_error *err) {
    zg_read *reads = calloc(count * DOCUMENTS, sizeof *reads);
    document_read *targets = calloc(count * DOCUMENTS, sizeof *targets);
    zg_read_batch batch = {reads, 0, 1, true, take_document, targets};
    zg_status status = reads && targets ? ZG_OK : zg_out_of_memory(err);
    for (size_t i = 0; status == ZG_OK && i < count * DOCUMENTS; i++) {
        document_read target = {nodes[i / DOCUMENTS], (document)(i % DOCUMENTS)};
        if (!is_worth_reading(zarr, target.which))
            continue;
        char *key = document_key(target.node->path, target.which);
        targets[batch.count] = target;
        reads[batch.count++] = (zg_read){.key = key, .size = ZG_JSON_MAX_BYTES};
        status = key ? ZG_OK : zg_out_of_memory(err);
    }
    /* Threads help only where a network file system makes each open slow. */
    batch.workers = (int)ZG_MIN(count / 16, INT32_MAX);
    if (status == ZG_OK)
        status = zg_store_read(zarr->store, &batch, io, err);
    for (size_t i = 0; i < batch.count; i++)
        free((char *)reads[i].key);
    free(reads);
    free(targets);
    return status;
}

static void describe_node(zg_node *node, json_object *const documents[DOCUMENTS]) {
    json_object *v3 = documents[ZARR_JSON];
    json_object *attributes = v3 ? zg_json_get(v3, "attributes") : documents[ZATTRS];
    if (!v3 && !documents[ZARRAY] && !documents[ZATTRS] && !documents[ZGROUP])
        return;
    json_object *type = zg_json_get(v3, "node_type");
    bool is_array = !v3    ? documents[ZARRAY] != nullptr
                    : type ? zg_json_is(type, "array")
                           : zg_json_get(v3, "shape") != nullptr;
    node->kind = is_array ? ZG_NODE_ARRAY : ZG_NODE_GROUP;
    node->format = v3 ? 3 : 2;
    node->attributes = json_object_is_type(attributes, json_type_object) ? attributes : nullptr;
    node->metadata = !is_array ? nullptr : v3 ? v3 : documents[ZARRAY];
}

static void describe_from_consolidated(const zg_zarr *zarr, zg_node *node) {
    json_object *documents[DOCUMENTS] = {};
    for (document which = ZARR_JSON; which < ZMETADATA; which++) {
        char key[ZG_KEY_SIZE + sizeof "/.zarray"];
        snprintf(key, sizeof key, "%s%s%s", node->path,
                 *node->path && which != ZARR_JSON ? "/" : "",
                 which == ZARR_JSON ? "" : document_names[which]);
        json_object *json = zg_json_get(zarr->consolidated, key);
        documents[which] = json && check_document(json, which, nullptr) == ZG_OK ? json : nullptr;
    }
    describe_node(node, documents);
}

static void find_consolidated(zg_zarr *zarr, json_object *const documents[DOCUMENTS]) {
    json_object *holder = documents[ZARR_JSON]
                              ? zg_json_get(documents[ZARR_JSON], "consolidated_metadata")
                              : documents[documents[ZMETADATA] ? ZMETADATA : PLAIN_ZMETADATA];
    json_object *metadata = zg_json_get(holder, "metadata");
    zarr->consolidated = json_object_is_type(metadata, json_type_object) ? metadata : nullptr;
}

/* A folder that was deleted after consolidating must not come back as an array of fill. */
static zg_status forget_if_deleted(const zg_zarr *zarr, zg_node *node, const zg_io *io,
                                   zg_error *err) {
    if (node->kind == ZG_NODE_ABSENT || !*node->path || zg_store_is_remote(zarr->store))
        return ZG_OK;
    char parent[ZG_KEY_SIZE];
    ZG_TRY(zg_path_join(node->path, "..", parent, err));
    const char *name = node->path + strlen(parent) + (*parent != 0);
    zg_names siblings = {};
    zg_status status = zg_store_list(zarr->store, parent, io, &siblings, err);
    bool exists = false;
    for (size_t i = 0; i < siblings.count; i++)
        exists |= !strcmp(siblings.items[i], name);
    zg_names_clear(&siblings);
    if (!exists)
        *node = (zg_node){.format = zarr->format, .path = node->path};
    return status;
}

static zg_status interpret(zg_zarr *zarr, known_node *known, const zg_io *io, zg_error *err) {
    known->read_at = zg_now();
    for (document which = ZARR_JSON; which < ZMETADATA; which++)
        if (!known->failure && !known->documents[ZARR_JSON])
            known->failure = known->failures[which];
    if (!zarr->format)
        find_consolidated(zarr, known->documents);
    describe_node(&known->node, known->documents);
    if (known->node.kind != ZG_NODE_ABSENT)
        return ZG_OK;
    describe_from_consolidated(zarr, &known->node);
    return forget_if_deleted(zarr, &known->node, io, err);
}

static zg_status add_if_unknown(zg_zarr *zarr, const char *given, known_node **nodes, size_t *count,
                                zg_error *err) {
    char path[ZG_KEY_SIZE];
    if (zg_path_join("", given, path, nullptr) != ZG_OK || is_settled(find_node(zarr, path)))
        return ZG_OK;
    known_node *known = calloc(1, sizeof *known + strlen(path) + 1);
    if (!known)
        return zg_out_of_memory(err);
    known->node =
        (zg_node){.format = zarr->format, .path = memcpy(known->path, path, strlen(path) + 1)};
    nodes[(*count)++] = known;
    return ZG_OK;
}

zg_status zg_zarr_prefetch(zg_zarr *zarr, const char *const *paths, size_t count, const zg_io *io,
                           zg_error *err) {
    known_node **nodes = calloc(count + 1, sizeof(known_node *));
    zg_status status = nodes ? ZG_OK : zg_out_of_memory(err);
    size_t unknown = 0;
    for (size_t i = 0; status == ZG_OK && i < count; i++)
        status = add_if_unknown(zarr, paths[i], nodes, &unknown, err);
    if (status == ZG_OK && unknown)
        status = read_documents(zarr, nodes, unknown, io, err);
    for (size_t i = 0; i < unknown; i++) {
        if (status == ZG_OK)
            status = interpret(zarr, nodes[i], io, err);
        if (status == ZG_OK)
            status = keep_node(zarr, &nodes[i], err);
        free_node(nodes[i]);
    }
    free(nodes);
    return status;
}

zg_status zg_zarr_node(zg_zarr *zarr, const char *path, const zg_io *io, const zg_node **node,
                       zg_error *err) {
    char clean[ZG_KEY_SIZE];
    ZG_TRY(zg_path_join("", path, clean, err));
    ZG_TRY(zg_zarr_prefetch(zarr, &path, 1, io, err));
    const known_node *known = find_node(zarr, clean);
    *node = &known->node;
    return known->failure ? zg_fail(err, known->failure->status, "%s", known->failure->message)
                          : ZG_OK;
}

zg_status zg_zarr_children(zg_zarr *zarr, const char *path, const zg_io *io, zg_names *names,
                           zg_error *err) {
    char clean[ZG_KEY_SIZE];
    ZG_TRY(zg_path_join("", path, clean, err));
    ZG_TRY(zg_store_list(zarr->store, clean, io, names, err));
    size_t skip = strlen(clean);
    if (zarr->consolidated && !names->count) {
        json_object_object_foreach(zarr->consolidated, key, value) {
            (void)value;
            if (strncmp(key, clean, skip) != 0 || (skip && key[skip] != '/'))
                continue;
            const char *name = key + skip + (skip > 0);
            size_t length = strcspn(name, "/");
            if (length && (name[length] || zarr->format == 3))
                ZG_TRY(zg_names_add(names, name, length, err));
        }
    }
    zg_names_sort(names);
    return ZG_OK;
}

static zg_status read_root(zg_zarr *zarr, const zg_io *io, zg_error *err) {
    const zg_node *root;
    ZG_TRY(zg_zarr_node(zarr, "", io, &root, err));
    if (root->kind == ZG_NODE_ABSENT)
        return zg_fail(err, ZG_ERR_NOT_FOUND,
                       "no Zarr here: there is no zarr.json, .zattrs, .zgroup or .zarray");
    zarr->format = root->format;
    return ZG_OK;
}

zg_status zg_zarr_open(const char *address, const zg_io *io, zg_zarr **zarr, zg_error *err) {
    zg_zarr *made = *zarr = malloc(sizeof *made);
    if (!made)
        return zg_out_of_memory(err);
    *made = (zg_zarr){.references = 1, .lock = PTHREAD_MUTEX_INITIALIZER, .likely_separator = '.'};
    zg_index_cache_init(&made->indexes);
    zg_status status = zg_store_open(address, io, &made->store, err);
    if (status == ZG_OK && (status = read_root(made, io, err)) != ZG_OK)
        zg_error_prefix(err, "%s", zg_store_name(made->store));
    if (status != ZG_OK)
        zg_zarr_close(zarr);
    return status;
}

zg_zarr *zg_zarr_share(zg_zarr *zarr) {
    zarr->references++;
    return zarr;
}

void zg_zarr_close(zg_zarr **zarr) {
    zg_zarr *closing = *zarr;
    *zarr = nullptr;
    if (!closing || --closing->references > 0)
        return;
    tdestroy(closing->nodes, free_node);
    for (known_node *known = closing->replaced, *next; known; known = next) {
        next = known->next;
        free_node(known);
    }
    zg_index_cache_clear(&closing->indexes);
    zg_store_close(&closing->store);
    free(closing);
}

zg_store *zg_zarr_store(const zg_zarr *zarr) {
    return zarr->store;
}

#include "ome/ome.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "ome/container.h"
#include "ome/fused.h"
#include "ome/labels.h"
#include "ome/mosaic.h"
#include "ome/systems.h"

static zg_status parse_choices(const char *text, zg_ome_choices *choices, zg_error *err) {
    while (*text) {
        size_t length = strcspn(text, ",");
        if (choices->count == ZG_OME_MAX_CHOICES || length >= ZG_KEY_SIZE)
            return zg_fail(err, ZG_ERR_LIMIT, "more than %d words, or too long a one, follow \"#\"",
                           ZG_OME_MAX_CHOICES);
        memcpy(choices->words[choices->count++], text, length);
        text += length + (text[length] == ',');
    }
    return ZG_OK;
}

static zg_status check_choices(const zg_ome_reader *reader, zg_error *err) {
    for (int i = 0; i < reader->choices->count; i++)
        if (!reader->choices->used[i])
            return zg_fail(err, ZG_ERR_NOT_FOUND, "it has nothing named \"%s\" to choose%s%s",
                           reader->choices->words[i], *reader->notice ? ": " : "", reader->notice);
    return ZG_OK;
}

static void read_version(const zg_node *node, json_object *owner, zg_ome_source *source) {
    const char *version =
        zg_json_text(zg_json_get(zg_json_get(node->attributes, "ome"), "version"));
    if (!version)
        version = zg_json_text(zg_json_get(owner, "version"));
    zg_ome_copy_text(source->version, sizeof source->version, version ? version : "");
}

/* Names the other entries of "multiscales", unless the address picked one. */
static zg_status notice_entries(const zg_ome_reader *reader, const zg_node *node, zg_error *err) {
    json_object *entries = zg_ome_get(node, "multiscales");
    size_t count = zg_json_count(entries);
    if (count < 2 || zg_multiscale_entry(reader, node) != zg_json_at(entries, 0))
        return ZG_OK;
    zg_names names = {};
    zg_status status = ZG_OK;
    for (size_t i = 1; status == ZG_OK && i < count; i++) {
        const char *name = zg_json_text(zg_json_get(zg_json_at(entries, i), "name"));
        if (name)
            status = zg_names_add(&names, name, strlen(name), err);
    }
    char list[ZG_OME_LIST_SIZE];
    zg_ome_list(&names, list);
    zg_ome_notice(reader, "showing the first of %zu multiscales%s%s", count,
                  *list ? "; add #NAME to the address for: " : "", list);
    zg_names_clear(&names);
    return status;
}

/* The arrays and the list of label images come in one round trip. */
static zg_status prefetch_image(const zg_ome_reader *reader, const zg_node *node,
                                const char *labels_path, zg_error *err) {
    zg_names paths = {};
    zg_status status = zg_ome_add_path(&paths, "", labels_path, err);
    if (status == ZG_OK)
        status = zg_multiscale_add_paths(zg_multiscale_entry(reader, node), node->path,
                                         ZG_EVERY_DATASET, &paths, err);
    if (status == ZG_OK)
        status = zg_ome_prefetch(reader, &paths, err);
    zg_names_clear(&paths);
    return status;
}

static zg_status open_image(const zg_ome_reader *reader, const zg_node *node,
                            const zg_ome_member *member, zg_ome_source *source, zg_error *err) {
    char labels_path[ZG_KEY_SIZE];
    bool is_group = node->kind == ZG_NODE_GROUP;
    ZG_TRY(zg_path_join(*member->labels_path ? member->labels_path : node->path,
                        *member->labels_path ? "" : "labels", labels_path, err));
    if (is_group)
        ZG_TRY(prefetch_image(reader, node, labels_path, err));
    ZG_TRY(zg_multiscale_open(reader, node, ZG_EVERY_DATASET, &source->images[0], err));
    source->count = 1;
    zg_multiscale *multiscale = zg_multiscale_of(source->images[0]);
    read_version(node, multiscale->entry, source);
    ZG_TRY(notice_entries(reader, node, err));
    ZG_TRY(zg_ome_choose_system(reader, multiscale, err));
    if (member->is_labels && !zg_dtype_is_float(multiscale->image->levels[0].dtype))
        ZG_TRY(zg_ome_labels_mark(multiscale, err));
    source->kind = multiscale->image->is_labels ? "label image" : is_group ? "image" : "array";
    if (!is_group || multiscale->image->is_labels)
        return ZG_OK;
    return zg_ome_labels_attach(reader, multiscale, labels_path, err);
}

static bool is_drawable(const zg_node *node) {
    return node->kind == ZG_NODE_ARRAY || zg_ome_get(node, "multiscales") ||
           zg_ome_get(node, "plate") || zg_ome_get(node, "well") || zg_ome_scene_of(node);
}

static zg_status open_node(const zg_ome_reader *reader, const zg_node *node,
                           const zg_ome_member *member, zg_ome_source *source, zg_error *err) {
    if (node->kind == ZG_NODE_ABSENT)
        return zg_fail(err, ZG_ERR_FORMAT, "the image \"%s\" is listed, but does not exist",
                       member->path);
    json_object *plate = zg_ome_get(node, "plate"), *well = zg_ome_get(node, "well");
    if (plate || (well && !zg_ome_get(node, "multiscales"))) {
        source->kind = plate ? "plate" : "well";
        read_version(node, plate ? plate : well, source);
        ZG_TRY(zg_mosaic_open(reader, node, &source->images[0], err));
        source->count = 1;
        return ZG_OK;
    }
    if (zg_ome_get(node, "multiscales") || !zg_ome_scene_of(node))
        return open_image(reader, node, member, source, err);
    source->kind = "scene";
    read_version(node, nullptr, source);
    return zg_ome_scene_open(reader, node, source, err);
}

static zg_status open_root(const zg_ome_reader *reader, const char *address, zg_ome_source *source,
                           zg_error *err) {
    const zg_node *node = nullptr;
    zg_ome_member member = {};
    ZG_TRY(zg_zarr_node(reader->zarr, "", reader->io, &node, err));
    const zg_node *root = node;
    if (!is_drawable(node)) {
        ZG_TRY(zg_ome_container_pick(reader, node, &member, err));
        ZG_TRY(zg_zarr_node(reader->zarr, member.path, reader->io, &node, err));
    } else if (!zg_ome_get(node, "image-label") && !zg_ome_get(node, "omero")) {
        member.is_labels = zg_ome_labels_hold(address, reader->io);
    }
    ZG_TRY(open_node(reader, node, &member, source, err));
    if (member.kind) {
        char store[ZG_NAME_SIZE], name[ZG_NAME_SIZE + ZG_KEY_SIZE];
        zg_ome_node_name(reader, root, store);
        snprintf(name, sizeof name, "%s/%s", store, member.path);
        zg_ome_copy_text(source->images[0]->name, ZG_NAME_SIZE, name);
        source->kind = member.kind;
    }
    return check_choices(reader, err);
}

/* Early bioformats2raw wrote a plain folder, with the Zarr beside its XML. */
static zg_status open_zarr(const char *address, zg_ome_reader *reader, zg_error *err) {
    char inner[PATH_MAX];
    zg_status status = zg_zarr_open(address, reader->io, &reader->zarr, err);
    if (status != ZG_ERR_NOT_FOUND || zg_address_is_remote(address) ||
        snprintf(inner, sizeof inner, "%s/data.zarr", address) >= (int)sizeof inner)
        return status;
    return zg_zarr_open(inner, reader->io, &reader->zarr, nullptr) == ZG_OK ? ZG_OK : status;
}

/* Choices follow the last "#", unless it is in a password or in the name of a store that exists.
 * `*store` is the address without them. */
static zg_status open_store(const char *address, zg_ome_reader *reader, char **store,
                            zg_error *err) {
    *store = strdup(address);
    if (!*store)
        return zg_out_of_memory(err);
    char *mark = strrchr(*store, '#');
    bool is_web = zg_address_is_remote(address) && strncasecmp(address, "s3:", strlen("s3:")) != 0;
    if (mark && zg_address_is_remote(address) && strchr(mark, '@'))
        mark = nullptr;
    if (!mark || !is_web) {
        zg_status status = open_zarr(address, reader, err);
        if (!mark || status != ZG_ERR_NOT_FOUND)
            return status;
    }
    *mark = 0;
    ZG_TRY(parse_choices(mark + 1, reader->choices, err));
    return open_zarr(*store, reader, err);
}

zg_status zg_ome_open(const char *address, const zg_io *io, zg_ome_source *source, zg_error *err) {
    *source = (zg_ome_source){};
    zg_ome_choices choices = {};
    zg_ome_reader reader = {.io = io, .choices = &choices, .notice = source->notice};
    char *store = nullptr;
    zg_status status = open_store(address, &reader, &store, err);
    if (status == ZG_OK && (status = open_root(&reader, store, source, err)) != ZG_OK) {
        zg_error_prefix(err, "%s", zg_store_name(zg_zarr_store(reader.zarr)));
        zg_ome_close(source);
    }
    zg_zarr_close(&reader.zarr);
    free(store);
    return status;
}

void zg_ome_close(zg_ome_source *source) {
    for (int i = 0; i < ZG_OME_MAX_IMAGES; i++)
        zg_image_close(&source->images[i]);
    source->count = 0;
}

const zg_image *zg_ome_stored_image(const zg_image *image) {
    const zg_mosaic *mosaic = zg_mosaic_of(image);
    if (mosaic)
        return mosaic->typical_labels ? mosaic->typical_labels : mosaic->plate->typical;
    return zg_multiscale_of(image) ? image : zg_fused_first_tile(image);
}

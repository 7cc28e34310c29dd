#include "ome/container.h"

#include <stdio.h>
#include <string.h>

#include "ome/labels.h"

enum {
    SERIES_AT_ONCE = 4, /* asked for in one round trip; it doubles after each */
    MAX_SERIES = 4096,
    MAX_SEARCHED = 1024, /* nodes of a plain group */
    MAX_DEPTH = 3
};

static zg_status node_at(const zg_ome_reader *reader, const zg_node *parent, const char *relative,
                         const zg_node **node, zg_error *err) {
    char path[ZG_KEY_SIZE];
    ZG_TRY(zg_path_join(parent->path, relative, path, err));
    return zg_zarr_node(reader->zarr, path, reader->io, node, err);
}

static zg_status prefetch_series(const zg_ome_reader *reader, const zg_node *node, size_t first,
                                 size_t end, zg_error *err) {
    zg_names paths = {};
    zg_status status = zg_ome_add_path(&paths, node->path, "OME", err);
    for (size_t i = first; status == ZG_OK && i < end; i++) {
        char name[ZG_NAME_SIZE];
        snprintf(name, sizeof name, "%zu", i);
        status = zg_ome_add_path(&paths, node->path, name, err);
    }
    if (status == ZG_OK)
        status = zg_ome_prefetch(reader, &paths, err);
    zg_names_clear(&paths);
    return status;
}

/* Those that the group "OME" lists, or else 0, 1 and so on until one is absent. */
static zg_status list_series(const zg_ome_reader *reader, const zg_node *node, zg_names *names,
                             zg_error *err) {
    const zg_node *child = nullptr;
    char name[ZG_KEY_SIZE];
    ZG_TRY(prefetch_series(reader, node, 0, SERIES_AT_ONCE, err));
    ZG_TRY(node_at(reader, node, "OME", &child, err));
    json_object *series = zg_ome_get(child, "series");
    for (size_t i = 0; zg_ome_word(zg_json_at(series, i), name, sizeof name); i++)
        ZG_TRY(zg_names_add(names, name, strlen(name), err));
    if (names->count > 0)
        return ZG_OK;
    for (size_t i = 0, fetched = SERIES_AT_ONCE; i < MAX_SERIES; i++) {
        if (i == fetched)
            ZG_TRY(prefetch_series(reader, node, i, fetched *= 2, err));
        snprintf(name, sizeof name, "%zu", i);
        ZG_TRY(node_at(reader, node, name, &child, err));
        if (child->kind == ZG_NODE_ABSENT)
            break;
        ZG_TRY(zg_names_add(names, name, strlen(name), err));
    }
    return ZG_OK;
}

/* Adds "folder/NAME" for each element of one kind. */
static zg_status list_elements(const zg_ome_reader *reader, const zg_node *node, const char *folder,
                               zg_names *names, zg_error *err) {
    char path[ZG_KEY_SIZE];
    zg_names elements = {};
    ZG_TRY(zg_path_join(node->path, folder, path, err));
    zg_status status = zg_ome_labels_list(reader, path, &elements, err);
    for (size_t i = 0; status == ZG_OK && i < elements.count; i++)
        status = zg_ome_add_path(names, folder, elements.items[i], err);
    zg_names_clear(&elements);
    return status;
}

static zg_status list_spatial_data(const zg_ome_reader *reader, const zg_node *node,
                                   zg_names *names, zg_error *err) {
    ZG_TRY(list_elements(reader, node, "images", names, err));
    return list_elements(reader, node, "labels", names, err);
}

static bool is_image(const zg_node *node) {
    return (node->kind == ZG_NODE_ARRAY &&
            zg_json_count(zg_json_get(node->metadata, "shape")) > 1) ||
           zg_ome_get(node, "multiscales") || zg_ome_get(node, "plate") || zg_ome_get(node, "well");
}

/* Sorts the children of `group` into images and further groups. Broken ones are passed over. */
static zg_status sort_children(const zg_ome_reader *reader, const char *group, zg_names *images,
                               zg_names *groups, size_t *searched, zg_error *err) {
    zg_names children = {}, paths = {};
    zg_status status = zg_zarr_children(reader->zarr, group, reader->io, &children, err);
    for (size_t i = 0; status == ZG_OK && i < children.count && *searched < MAX_SEARCHED;
         i++, ++*searched)
        status = zg_ome_add_path(&paths, group, children.items[i], err);
    if (status == ZG_OK)
        status = zg_ome_prefetch(reader, &paths, err);
    for (size_t i = 0; status == ZG_OK && i < paths.count; i++) {
        const zg_node *child = nullptr;
        const char *path = paths.items[i];
        if (zg_zarr_node(reader->zarr, path, reader->io, &child, nullptr) != ZG_OK)
            continue;
        if (is_image(child) || child->kind == ZG_NODE_GROUP)
            status = zg_names_add(is_image(child) ? images : groups, path, strlen(path), err);
    }
    zg_names_clear(&paths);
    zg_names_clear(&children);
    return status;
}

/* The images at the least depth that has any. */
static zg_status search_group(const zg_ome_reader *reader, zg_names *names, zg_error *err) {
    zg_names groups = {};
    size_t searched = 0, next = 0;
    zg_status status = zg_names_add(&groups, "", 0, err);
    for (int depth = 0; depth < MAX_DEPTH && names->count == 0; depth++)
        for (size_t end = groups.count; status == ZG_OK && next < end; next++)
            status = sort_children(reader, groups.items[next], names, &groups, &searched, err);
    zg_names_clear(&groups);
    return status;
}

/* Early SpatialData stores have no attribute that says so. */
static zg_status is_spatial_data(const zg_ome_reader *reader, const zg_node *node, bool *is,
                                 zg_error *err) {
    const zg_node *images = nullptr;
    *is = zg_ome_get(node, "spatialdata_attrs") != nullptr;
    if (*is)
        return ZG_OK;
    ZG_TRY(node_at(reader, node, "images", &images, err));
    *is = images->kind == ZG_NODE_GROUP && !is_image(images);
    return ZG_OK;
}

static zg_status list_members(const zg_ome_reader *reader, const zg_node *node, zg_names *names,
                              zg_ome_member *member, bool *ordered, zg_error *err) {
    bool spatial_data = false;
    *ordered = true;
    if (zg_ome_get(node, "bioformats2raw.layout")) {
        member->kind = "bioformats2raw container";
        return list_series(reader, node, names, err);
    }
    if (zg_json_count(zg_ome_get(node, "labels")) > 0) {
        member->kind = "group of label images";
        member->is_labels = true;
        return zg_ome_labels_list(reader, node->path, names, err);
    }
    ZG_TRY(is_spatial_data(reader, node, &spatial_data, err));
    if (spatial_data) {
        member->kind = "SpatialData container";
        ZG_TRY(zg_path_join(node->path, "labels", member->labels_path, err));
        return list_spatial_data(reader, node, names, err);
    }
    member->kind = "group";
    *ordered = false;
    return search_group(reader, names, err);
}

/* By its path or the last part of it. nullptr if the address picks none. */
static const char *find_chosen(const zg_ome_reader *reader, const zg_names *names) {
    for (size_t i = 0; i < 2 * names->count; i++) {
        const char *name = names->items[i % names->count], *slash = strrchr(name, '/');
        if (zg_ome_chosen(reader, i >= names->count && slash ? slash + 1 : name))
            return name;
    }
    return nullptr;
}

static zg_status pick(const zg_ome_reader *reader, const zg_node *node, const zg_names *names,
                      bool ordered, zg_ome_member *member, zg_error *err) {
    if (names->count == 0)
        return zg_fail(err, ZG_ERR_FORMAT,
                       "this %s has no \"multiscales\", \"plate\" or \"scene\", and no image was "
                       "found under it",
                       member->kind);
    const char *chosen = find_chosen(reader, names);
    if (!chosen && names->count > 1) {
        char list[ZG_OME_LIST_SIZE];
        zg_ome_list(names, list);
        if (!ordered)
            return zg_fail(err, ZG_ERR_FORMAT,
                           "this group has no \"multiscales\"; add /NAME to the address to open "
                           "one of: %s",
                           list);
        zg_ome_notice(reader,
                      "showing the first of %zu images; add #NAME to the address for any of: %s",
                      names->count, list);
    }
    ZG_TRY(zg_path_join(node->path, chosen ? chosen : names->items[0], member->path, err));
    size_t length = strlen(member->labels_path);
    member->is_labels |= length > 0 && !strncmp(member->path, member->labels_path, length);
    return ZG_OK;
}

zg_status zg_ome_container_pick(const zg_ome_reader *reader, const zg_node *node,
                                zg_ome_member *member, zg_error *err) {
    zg_names names = {};
    bool ordered = false;
    *member = (zg_ome_member){};
    zg_status status = list_members(reader, node, &names, member, &ordered, err);
    if (status == ZG_OK)
        status = pick(reader, node, &names, ordered, member, err);
    zg_names_clear(&names);
    return status;
}

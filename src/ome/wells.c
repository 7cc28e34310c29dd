#include "ome/wells.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

static const char *const list_keys[2] = {"columns", "rows"};
static const char *const index_keys[2] = {"columnIndex", "rowIndex"};

/* The column or row that a path such as "E/07" names. Its length is 0 if it names none. */
static const char *path_part(const char *path, int side, size_t *length) {
    const char *last = strrchr(path, '/'), *start = last;
    while (side == ZG_Y && start && start > path && start[-1] != '/')
        start--;
    *length = !last ? 0 : side == ZG_X ? strlen(last + 1) : (size_t)(last - start);
    return !last ? path : side == ZG_X ? last + 1 : start;
}

static int find_name(const zg_names *names, const char *path, int side) {
    size_t length = 0;
    const char *part = path_part(path, side, &length);
    for (size_t i = 0; length > 0 && i < names->count; i++)
        if (!strncmp(names->items[i], part, length) && !names->items[i][length])
            return (int)i;
    return -1;
}

static zg_status listed_names(json_object *plate, int side, zg_names *names, zg_error *err) {
    json_object *list = zg_json_get(plate, list_keys[side]);
    for (size_t i = 0; i < zg_json_count(list); i++) {
        char name[ZG_NAME_SIZE] = "";
        zg_ome_word(zg_json_get(zg_json_at(list, i), "name"), name, sizeof name);
        ZG_TRY(zg_names_add(names, name, strlen(name), err));
    }
    return ZG_OK;
}

static zg_status names_in_paths(const zg_wells *wells, int side, zg_names *names, zg_error *err) {
    for (size_t i = 0; i < wells->count; i++) {
        size_t length = 0;
        const char *part = path_part(wells->wells[i].path, side, &length);
        ZG_TRY(zg_names_add(names, part, length, err));
    }
    zg_names_sort(names);
    return ZG_OK;
}

static bool place_by_names(zg_wells *wells, int side, const zg_names *names) {
    for (size_t i = 0; names->count <= ZG_MAX_PLATE_SIDE && i < wells->count; i++)
        if ((wells->wells[i].at[side] = find_name(names, wells->wells[i].path, side)) < 0)
            return false;
    return names->count <= ZG_MAX_PLATE_SIDE;
}

static bool place_by_indices(zg_wells *wells, int side, json_object *entries) {
    for (size_t i = 0; i < wells->count; i++) {
        int64_t index = -1;
        zg_json_integer(zg_json_get(zg_json_at(entries, i), index_keys[side]), &index);
        if (index < 0 || index >= ZG_MAX_PLATE_SIDE)
            return false;
        wells->wells[i].at[side] = (int)index;
    }
    return true;
}

/* By the names in the wells' paths, else by their indices, else by the order of those names. */
static zg_status place_wells(json_object *plate, int side, zg_wells *wells, zg_error *err) {
    zg_names names = {};
    zg_status status = listed_names(plate, side, &names, err);
    if (status == ZG_OK && !place_by_names(wells, side, &names) &&
        !place_by_indices(wells, side, zg_json_get(plate, "wells"))) {
        zg_names_clear(&names);
        status = names_in_paths(wells, side, &names, err);
        if (status == ZG_OK && !place_by_names(wells, side, &names))
            status = zg_fail(err, ZG_ERR_FORMAT,
                             "a well has neither a \"%s\" below %d nor a path such as \"A/1\"",
                             index_keys[side], ZG_MAX_PLATE_SIDE);
    }
    zg_names_clear(&names);
    ZG_TRY(status);
    int first = ZG_MAX_PLATE_SIDE;
    for (size_t i = 0; i < wells->count; i++)
        first = ZG_MIN(first, wells->wells[i].at[side]);
    for (size_t i = 0; i < wells->count; i++) {
        wells->wells[i].at[side] -= first;
        wells->side[side] = ZG_MAX(wells->side[side], wells->wells[i].at[side] + 1);
    }
    return ZG_OK;
}

static int by_position(const void *left, const void *right) {
    const zg_well *a = left, *b = right;
    return a->at[ZG_Y] != b->at[ZG_Y] ? a->at[ZG_Y] - b->at[ZG_Y] : a->at[ZG_X] - b->at[ZG_X];
}

static zg_status sort_wells(zg_wells *wells, zg_error *err) {
    zg_well *list = wells->wells;
    qsort(list, wells->count, sizeof *list, by_position);
    for (size_t i = 1; i < wells->count; i++)
        if (by_position(&list[i - 1], &list[i]) == 0 && strcmp(list[i - 1].path, list[i].path) != 0)
            return zg_fail(err, ZG_ERR_FORMAT,
                           "the wells \"%s\" and \"%s\" have one row and column", list[i - 1].path,
                           list[i].path);
    return ZG_OK;
}

/* "#acquisition=ID" shows one of those that the plate lists. */
static zg_status pick_acquisition(const zg_ome_reader *reader, json_object *plate, zg_wells *wells,
                                  zg_error *err) {
    json_object *list = zg_json_get(plate, "acquisitions");
    zg_names ids = {};
    zg_status status = ZG_OK;
    for (size_t i = 0; status == ZG_OK && i < zg_json_count(list); i++) {
        char id[ZG_NAME_SIZE], word[2 * ZG_NAME_SIZE];
        if (!zg_ome_word(zg_json_get(zg_json_at(list, i), "id"), id, sizeof id))
            continue;
        snprintf(word, sizeof word, "acquisition=%s", id);
        if (zg_ome_chosen(reader, word))
            zg_ome_copy_text(wells->acquisition, sizeof wells->acquisition, id);
        status = zg_names_add(&ids, id, strlen(id), err);
    }
    char text[ZG_OME_LIST_SIZE];
    zg_ome_list(&ids, text);
    if (ids.count > 1 && !*wells->acquisition)
        zg_ome_notice(reader,
                      "showing every acquisition side by side; add #acquisition=ID to the address "
                      "for one of: %s",
                      text);
    zg_names_clear(&ids);
    return status;
}

static zg_status add_well(zg_wells *wells, const char *path, zg_error *err) {
    wells->wells[wells->count].path = strdup(path);
    return wells->wells[wells->count++].path ? ZG_OK : zg_out_of_memory(err);
}

zg_status zg_wells_read(const zg_ome_reader *reader, const zg_node *node, zg_wells *wells,
                        zg_error *err) {
    json_object *plate = zg_ome_get(node, "plate"), *entries = zg_json_get(plate, "wells");
    size_t count = plate ? zg_json_count(entries) : 1;
    *wells = (zg_wells){.side = {1, 1}};
    if (count == 0)
        return zg_fail(err, ZG_ERR_FORMAT, "the plate lists no \"wells\"");
    if (count > ZG_MAX_WELLS)
        return zg_fail(err, ZG_ERR_LIMIT, "the plate has %zu wells; the limit is %d", count,
                       ZG_MAX_WELLS);
    wells->wells = calloc(count, sizeof *wells->wells);
    if (!wells->wells)
        return zg_out_of_memory(err);
    if (!plate)
        return add_well(wells, node->path, err);
    for (size_t i = 0; i < count; i++) {
        char path[ZG_KEY_SIZE];
        json_object *entry = zg_json_at(entries, i);
        ZG_TRY(zg_ome_path(node->path, zg_json_text(entry) ? entry : zg_json_get(entry, "path"),
                           "a well", path, err));
        ZG_TRY(add_well(wells, path, err));
    }
    ZG_TRY(place_wells(plate, ZG_X, wells, err));
    ZG_TRY(place_wells(plate, ZG_Y, wells, err));
    ZG_TRY(sort_wells(wells, err));
    return pick_acquisition(reader, plate, wells, err);
}

void zg_wells_clear(zg_wells *wells) {
    for (size_t i = 0; i < wells->count; i++)
        free(wells->wells[i].path);
    free(wells->wells);
    *wells = (zg_wells){};
}

const zg_well *zg_wells_at(const zg_wells *wells, int column, int row) {
    zg_well key = {.at = {column, row}};
    return bsearch(&key, wells->wells, wells->count, sizeof key, by_position);
}

static zg_status list_fields(const zg_node *node, const char *acquisition, zg_names *paths,
                             zg_error *err) {
    json_object *well = zg_ome_get(node, "well"), *images = zg_json_get(well, "images");
    if (!well && zg_ome_get(node, "multiscales"))
        return zg_ome_add_path(paths, node->path, "", err);
    if (!json_object_is_type(images, json_type_array))
        return zg_fail(err, ZG_ERR_FORMAT, "the well lists no \"images\"");
    if (zg_json_count(images) > ZG_MAX_FIELDS)
        return zg_fail(err, ZG_ERR_LIMIT, "the well has %zu fields; the limit is %d",
                       zg_json_count(images), ZG_MAX_FIELDS);
    for (size_t i = 0; i < zg_json_count(images); i++) {
        char id[ZG_NAME_SIZE], path[ZG_KEY_SIZE];
        json_object *image = zg_json_at(images, i);
        if (*acquisition && zg_ome_word(zg_json_get(image, "acquisition"), id, sizeof id) &&
            strcmp(id, acquisition) != 0)
            continue;
        ZG_TRY(zg_ome_path(node->path, zg_json_get(image, "path"), "a field", path, err));
        ZG_TRY(zg_names_add(paths, path, strlen(path), err));
    }
    return ZG_OK;
}

zg_status zg_well_fields(const zg_ome_reader *reader, const zg_wells *wells, const zg_well *well,
                         zg_names *paths, zg_error *err) {
    const zg_node *node = nullptr;
    ZG_TRY(zg_zarr_node(reader->zarr, well->path, reader->io, &node, err));
    if (node->kind == ZG_NODE_ABSENT)
        return zg_fail(err, ZG_ERR_FORMAT, "the well \"%s\" is listed, but does not exist",
                       well->path);
    zg_status status = list_fields(node, wells->acquisition, paths, err);
    if (status != ZG_OK)
        zg_ome_blame(node, err);
    return status;
}

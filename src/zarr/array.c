/* An array's metadata. */
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "zarr/internal.h"

static zg_status parse_shape(json_object *metadata, json_object *chunks, const char *what,
                             zg_array *array, zg_error *err) {
    json_object *shape = zg_json_get(metadata, "shape");
    if (!json_object_is_type(shape, json_type_array))
        return zg_fail(err, ZG_ERR_FORMAT, "shape is missing, or is not a list");
    if (zg_json_count(shape) > ZG_MAX_RANK)
        return zg_fail(err, ZG_ERR_LIMIT, "the array has %zu axes, past the limit of %d",
                       zg_json_count(shape), ZG_MAX_RANK);
    int rank = array->info.rank = array->codecs.rank = (int)zg_json_count(shape);
    ZG_TRY(zg_lengths_parse(shape, "shape", rank, 0, array->info.shape, err));
    return zg_lengths_parse(chunks, what, rank, 1, array->codecs.shape, err);
}

static zg_status parse_separator(json_object *separator, zg_array *array, zg_error *err) {
    if (!separator)
        return ZG_OK;
    if (!zg_json_is(separator, "/") && !zg_json_is(separator, "."))
        return zg_fail(err, ZG_ERR_FORMAT, "the separator of chunk keys must be \"/\" or \".\"");
    array->separator = *zg_json_text(separator);
    return ZG_OK;
}

static zg_status parse_v2(json_object *metadata, zg_array *array, zg_error *err) {
    zg_element_type type;
    ZG_TRY(zg_element_type_parse(zg_json_get(metadata, "dtype"), &type, err));
    array->info.dtype = type.dtype;
    ZG_TRY(parse_shape(metadata, zg_json_get(metadata, "chunks"), "chunks", array, err));
    array->separator = array->info.rank < 2 ? '.' : 0;
    ZG_TRY(parse_separator(zg_json_get(metadata, "dimension_separator"), array, err));
    return zg_codecs_parse_v2(metadata, type, &array->codecs, err);
}

static bool may_be_ignored(json_object *extension) {
    json_object *flag = zg_json_get(extension, "must_understand");
    return json_object_is_type(flag, json_type_boolean) && !json_object_get_boolean(flag);
}

/* An unknown field may change what the bytes mean. */
static zg_status check_fields(json_object *metadata, zg_error *err) {
    static const char *const known[] = {
        "zarr_format",         "node_type",  "shape",  "data_type",  "chunk_grid",
        "chunk_key_encoding",  "fill_value", "codecs", "attributes", "dimension_names",
        "storage_transformers"};
    json_object_object_foreach(metadata, field, value) {
        size_t i = 0;
        while (i < ZG_COUNT(known) && strcmp(field, known[i]) != 0)
            i++;
        if (i == ZG_COUNT(known) && value && !may_be_ignored(value))
            return zg_fail(err, ZG_ERR_UNSUPPORTED, "the field \"%s\" is not supported", field);
    }
    json_object *transformers = zg_json_get(metadata, "storage_transformers");
    for (size_t i = 0; i < zg_json_count(transformers); i++)
        if (!may_be_ignored(zg_json_at(transformers, i)))
            return zg_fail(err, ZG_ERR_UNSUPPORTED,
                           "the storage transformer \"%s\" is not supported",
                           zg_extension_name(zg_json_at(transformers, i)));
    return ZG_OK;
}

static zg_status parse_v3(json_object *metadata, zg_array *array, zg_error *err) {
    ZG_TRY(check_fields(metadata, err));
    zg_element_type type;
    ZG_TRY(zg_element_type_parse(zg_json_get(metadata, "data_type"), &type, err));
    array->info.dtype = type.dtype;
    json_object *grid = zg_json_get(metadata, "chunk_grid");
    if (!grid)
        return zg_fail(err, ZG_ERR_FORMAT, "chunk_grid is missing");
    if (strcmp(zg_extension_name(grid), "regular") != 0)
        return zg_fail(err, ZG_ERR_UNSUPPORTED, "the chunk grid \"%s\" is not supported",
                       zg_extension_name(grid));
    ZG_TRY(parse_shape(metadata, zg_extension_setting(grid, "chunk_shape"), "chunk_shape", array,
                       err));
    json_object *keys = zg_json_get(metadata, "chunk_key_encoding");
    array->keys_start_with_c = !keys || !strcmp(zg_extension_name(keys), "default");
    if (!array->keys_start_with_c && strcmp(zg_extension_name(keys), "v2") != 0)
        return zg_fail(err, ZG_ERR_UNSUPPORTED, "the chunk key encoding \"%s\" is not supported",
                       zg_extension_name(keys));
    array->separator = array->keys_start_with_c ? '/' : '.';
    ZG_TRY(parse_separator(zg_extension_setting(keys, "separator"), array, err));
    return zg_codecs_parse_v3(zg_json_get(metadata, "codecs"), type.dtype, &array->codecs, err);
}

static zg_status parse(const zg_node *node, zg_array *array, zg_error *err) {
    zg_array_info *info = &array->info;
    *info =
        (zg_array_info){.format = node->format, .attributes = node->attributes, .path = node->path};
    ZG_TRY((node->format == 2 ? parse_v2 : parse_v3)(node->metadata, array, err));
    ZG_TRY(zg_fill_parse(zg_json_get(node->metadata, "fill_value"), info->dtype, &array->fill,
                         &info->fill, err));
    array->leaf = &array->codecs;
    while (zg_codecs_are_ranged(array->leaf))
        array->leaf = &array->leaf->sharding->inner;
    info->sharded = array->leaf != &array->codecs;
    json_object *names = zg_json_get(node->metadata, "dimension_names");
    if (!names)
        names = zg_json_get(node->attributes, "_ARRAY_DIMENSIONS");
    for (int axis = 0; axis < info->rank; axis++) {
        info->chunk[axis] = array->leaf->shape[axis];
        info->shard[axis] = array->codecs.shape[axis];
        if (zg_json_count(names) == (size_t)info->rank)
            info->dimension_names[axis] = zg_json_text(zg_json_at(names, (size_t)axis));
    }
    zg_codecs_describe(node->metadata, node->format, info->codecs, sizeof info->codecs);
    return ZG_OK;
}

zg_status zg_array_open(zg_zarr *zarr, const char *path, const zg_io *io, zg_array **array,
                        zg_error *err) {
    *array = nullptr;
    const zg_node *node;
    ZG_TRY(zg_zarr_node(zarr, path, io, &node, err));
    const char *slash = *node->path ? "/" : "";
    const char *document = node->format == 2 ? ".zarray" : "zarr.json";
    if (node->kind == ZG_NODE_ABSENT)
        return zg_fail(err, ZG_ERR_NOT_FOUND, "%s%s%s: the array is missing", node->path, slash,
                       document);
    if (node->kind == ZG_NODE_GROUP)
        return zg_fail(err, ZG_ERR_FORMAT, "\"%s\" is a group, not an array", node->path);
    zg_array *made = calloc(1, sizeof *made);
    if (!made)
        return zg_out_of_memory(err);
    made->zarr = zg_zarr_share(zarr);
    zg_status status = parse(node, made, err);
    if (status != ZG_OK) {
        zg_error_prefix(err, "%s%s%s", node->path, slash, document);
        zg_array_close(&made);
    }
    *array = made;
    return status;
}

void zg_array_close(zg_array **array) {
    if (!*array)
        return;
    zg_codecs_clear(&(*array)->codecs);
    zg_zarr_close(&(*array)->zarr);
    free(*array);
    *array = nullptr;
}

const zg_array_info *zg_array_describe(const zg_array *array) {
    return &array->info;
}

#include "ome/multiscale.h"

#include <stdlib.h>
#include <string.h>

#include "ome/display.h"
#include "ome/labels.h"
#include "ome/levels.h"
#include "ome/transform.h"

static zg_status read_chunks(void *state, int level, const zg_chunk_batch *batch, const zg_io *io,
                             zg_error *err) {
    const zg_multiscale *multiscale = state;
    return zg_array_read(multiscale->arrays[level], batch, io, err);
}

static zg_status open_labels(void *state, const char *name, const zg_io *io, zg_image **labels,
                             zg_error *err) {
    return zg_ome_labels_open(state, name, io, labels, err);
}

static void close_multiscale(void *state) {
    zg_multiscale *multiscale = state;
    for (int level = 0; level < ZG_MAX_LEVELS; level++)
        zg_array_close(&multiscale->arrays[level]);
    zg_zarr_close(&multiscale->zarr);
    free(multiscale);
}

static const zg_chunk_source multiscale_source = {read_chunks, open_labels, close_multiscale};

zg_multiscale *zg_multiscale_of(const zg_image *image) {
    return image->source == &multiscale_source ? image->state : nullptr;
}

bool zg_ome_same_axes(const zg_image *a, const zg_image *b) {
    return a->rank == b->rank && a->channel_axis == b->channel_axis &&
           a->time_axis == b->time_axis &&
           memcmp(a->space_axis, b->space_axis, sizeof a->space_axis) == 0;
}

void zg_ome_copy_axes(const zg_image *from, zg_image *image) {
    image->rank = from->rank;
    memcpy(image->axes, from->axes, sizeof image->axes);
    memcpy(image->space_axis, from->space_axis, sizeof image->space_axis);
    image->channel_axis = from->channel_axis;
    image->time_axis = from->time_axis;
    image->level_count = from->level_count;
    image->remote = from->remote;
}

json_object *zg_multiscale_entry(const zg_ome_reader *reader, const zg_node *node) {
    json_object *list = zg_ome_get(node, "multiscales");
    if (json_object_is_type(list, json_type_object))
        return list;
    for (size_t i = 0; zg_json_count(list) > 1 && i < zg_json_count(list); i++) {
        const char *name = zg_json_text(zg_json_get(zg_json_at(list, i), "name"));
        if (name && zg_ome_chosen(reader, name))
            return zg_json_at(list, i);
    }
    return zg_json_at(list, 0);
}

/* Early stores list plain paths. */
static json_object *dataset_path(json_object *entry, size_t level) {
    json_object *dataset = zg_json_at(zg_json_get(entry, "datasets"), level);
    return zg_json_text(dataset) ? dataset : zg_json_get(dataset, "path");
}

static json_object *dataset_transforms(json_object *entry, size_t level) {
    json_object *dataset = zg_json_at(zg_json_get(entry, "datasets"), level);
    json_object *list = zg_json_get(dataset, "coordinateTransformations");
    return json_object_is_type(list, json_type_array) && zg_json_count(list) == 0 ? nullptr : list;
}

zg_status zg_multiscale_add_paths(json_object *entry, const char *base, int wanted, zg_names *paths,
                                  zg_error *err) {
    char relative[ZG_KEY_SIZE];
    for (int i = 0;
         i < ZG_MAX_LEVELS && zg_ome_word(dataset_path(entry, (size_t)i), relative, ZG_KEY_SIZE);
         i++)
        if (i == 0 || i == wanted || wanted == ZG_EVERY_DATASET)
            ZG_TRY(zg_ome_add_path(paths, base, relative, err));
    return ZG_OK;
}

const char *zg_transform_end_name(json_object *transform, const char *end) {
    json_object *value = zg_json_get(transform, end);
    return zg_json_text(zg_json_text(value) ? value : zg_json_get(value, "name"));
}

json_object *zg_multiscale_intrinsic(json_object *entry) {
    json_object *systems = zg_json_get(entry, "coordinateSystems");
    const char *name = zg_transform_end_name(zg_json_at(dataset_transforms(entry, 0), 0), "output");
    size_t count = zg_json_count(systems);
    for (size_t i = 0; name && i < count; i++)
        if (zg_json_is(zg_json_get(zg_json_at(systems, i), "name"), name))
            return zg_json_at(systems, i);
    return count == 1 ? zg_json_at(systems, 0) : nullptr;
}

static size_t dataset_of(const zg_multiscale *multiscale, int level) {
    return (size_t)(level > 0 && multiscale->wanted > 0 ? multiscale->wanted : level);
}

static zg_status open_array(const zg_ome_reader *reader, zg_multiscale *multiscale, int level,
                            const char *path, zg_error *err) {
    ZG_TRY(zg_array_open(reader->zarr, path, reader->io, &multiscale->arrays[level], err));
    const zg_array_info *info = zg_array_describe(multiscale->arrays[level]);
    zg_image *image = multiscale->image;
    if (level == 0)
        image->rank = info->rank;
    if (info->rank != image->rank)
        return zg_fail(err, ZG_ERR_FORMAT, "level %d (\"%s\") has %d axes, but level 0 has %d",
                       level, path, info->rank, image->rank);
    zg_level *added = &image->levels[level];
    *added = (zg_level){.dtype = info->dtype, .fill = info->fill};
    for (int axis = 0; axis < info->rank; axis++) {
        added->shape[axis] = info->shape[axis];
        added->chunk[axis] = info->chunk[axis];
        added->scale[axis] = 1;
    }
    return ZG_OK;
}

static bool is_empty(const zg_image *image, int level) {
    for (int axis = 0; axis < image->rank; axis++)
        if (image->levels[level].shape[axis] == 0)
            return true;
    return image->rank == 0;
}

static zg_status open_datasets(const zg_ome_reader *reader, zg_multiscale *multiscale,
                               zg_error *err) {
    size_t count = zg_json_count(zg_json_get(multiscale->entry, "datasets"));
    if (count == 0)
        return zg_fail(err, ZG_ERR_FORMAT, "\"multiscales\" lists no \"datasets\"");
    if (count > ZG_MAX_LEVELS)
        return zg_fail(err, ZG_ERR_LIMIT, "there are %zu levels; the limit is %d", count,
                       ZG_MAX_LEVELS);
    zg_names paths = {};
    zg_status status = zg_multiscale_add_paths(multiscale->entry, multiscale->node->path,
                                               multiscale->wanted, &paths, err);
    if (status == ZG_OK)
        status = zg_ome_prefetch(reader, &paths, err);
    zg_names_clear(&paths);
    ZG_TRY(status);
    if (multiscale->wanted != ZG_EVERY_DATASET)
        count = multiscale->wanted > 0 ? 2 : 1;
    for (int level = 0; level < (int)count; level++) {
        char path[ZG_KEY_SIZE];
        ZG_TRY(zg_ome_path(multiscale->node->path,
                           dataset_path(multiscale->entry, dataset_of(multiscale, level)),
                           "a dataset", path, err));
        ZG_TRY(open_array(reader, multiscale, level, path, err));
        if (level > 0 && is_empty(multiscale->image, level))
            break; /* the writer halved once too often */
        multiscale->image->level_count++;
    }
    return ZG_OK;
}

/* The axes that the metadata declares, or else the array's own. */
static zg_status read_system(zg_multiscale *multiscale, const zg_array_info *array, zg_error *err) {
    json_object *intrinsic = zg_multiscale_intrinsic(multiscale->entry);
    json_object *axes = zg_json_get(intrinsic ? intrinsic : multiscale->entry, "axes");
    if (axes && !(json_object_is_type(axes, json_type_array) && zg_json_count(axes) == 0))
        return zg_ome_axes_parse(axes, &multiscale->system, err);
    if (!intrinsic && zg_json_count(zg_json_get(multiscale->entry, "coordinateSystems")) > 1)
        return zg_fail(err, ZG_ERR_FORMAT,
                       "the datasets' \"output\" names none of the \"coordinateSystems\"");
    zg_ome_axes_of_array(array, &multiscale->system);
    return ZG_OK;
}

/* How the array's axes feed those that the datasets' transformations take. */
typedef struct {
    zg_ome_axes array, input;
    zg_matrix to_input;
} axis_binding;

/* By name, where the array names every declared axis: WEBKNOSSOS declares four axes for five. */
static bool bind_by_name(const zg_array_info *array, const zg_ome_axes *declared,
                         axis_binding *binding) {
    zg_ome_axes_of_array(array, &binding->array);
    binding->input = *declared;
    binding->to_input = (zg_matrix){.rows = declared->rank, .columns = array->rank};
    for (int row = 0; row < declared->rank; row++) {
        int axis = zg_ome_axis_named(&binding->array, declared->axis[row].name);
        if (axis < 0 || !array->dimension_names[axis])
            return false;
        int holder = zg_ome_axis_with_role(&binding->array, declared->axis[row].role);
        if (holder >= 0)
            binding->array.axis[holder].role = ZG_ROLE_OTHER;
        binding->array.axis[axis] = declared->axis[row];
        binding->to_input.linear[row][axis] = 1;
    }
    return true;
}

static zg_status bind_axes(const zg_multiscale *multiscale, const zg_array_info *array,
                           axis_binding *binding, zg_error *err) {
    const zg_ome_axes *declared = &multiscale->system;
    bool has_systems = zg_multiscale_intrinsic(multiscale->entry) != nullptr;
    if (!has_systems && bind_by_name(array, declared, binding))
        return ZG_OK;
    if (declared->rank == array->rank)
        binding->array = *declared;
    else if (has_systems) /* its transformation may add axes */
        zg_ome_axes_of_array(array, &binding->array);
    else
        return zg_fail(err, ZG_ERR_FORMAT, "\"axes\" lists %d axes, but the array \"%s\" has %d",
                       declared->rank, array->path, array->rank);
    binding->input = binding->array;
    binding->to_input = zg_matrix_identity(array->rank);
    return ZG_OK;
}

static zg_status read_dataset_map(const zg_ome_reader *reader, const zg_multiscale *multiscale,
                                  const axis_binding *binding, int level, zg_matrix *map,
                                  zg_error *err) {
    json_object *transforms = dataset_transforms(multiscale->entry, dataset_of(multiscale, level));
    zg_transform_ends ends = {reader, multiscale->node->path, &binding->input, &multiscale->system};
    zg_matrix own = zg_matrix_identity(binding->input.rank);
    zg_status status = ZG_OK;
    if (transforms)
        status = zg_transform_parse(transforms, &ends, &own, err);
    else if (own.rows != multiscale->system.rank)
        status = zg_fail(err, ZG_ERR_FORMAT, "it has %d axes, and its coordinate system %d",
                         own.rows, multiscale->system.rank);
    if (status != ZG_OK) {
        zg_error_prefix(err, "level %d", level);
        return status;
    }
    *map = zg_matrix_then(&binding->to_input, &own);
    return ZG_OK;
}

/* Where the transformation only reorders and scales, each array axis is the one that it feeds. */
static void follow_permutation(const zg_multiscale *multiscale, zg_ome_axes *axes) {
    zg_ome_axes followed = *axes;
    bool taken[ZG_MAX_RANK] = {};
    for (int axis = 0; axis < axes->rank; axis++) {
        int row = zg_matrix_sole_row(&multiscale->to_system, axis);
        if (row < 0 || taken[row])
            return;
        taken[row] = true;
        followed.axis[axis] = multiscale->system.axis[row];
    }
    *axes = followed;
}

static zg_status set_axes(zg_image *image, const zg_ome_axes *axes, zg_error *err) {
    for (int axis = 0; axis < image->rank; axis++) {
        memcpy(image->axes[axis].name, axes->axis[axis].name, ZG_NAME_SIZE);
        memcpy(image->axes[axis].unit, axes->axis[axis].unit, ZG_NAME_SIZE);
    }
    for (zg_axis_role role = ZG_ROLE_X; role <= ZG_ROLE_Z; role++)
        image->space_axis[role] = zg_ome_axis_with_role(axes, role);
    image->channel_axis = zg_ome_axis_with_role(axes, ZG_ROLE_CHANNEL);
    image->time_axis = zg_ome_axis_with_role(axes, ZG_ROLE_TIME);
    if (image->space_axis[ZG_X] < 0 && image->space_axis[ZG_Y] < 0)
        return zg_fail(err, ZG_ERR_FORMAT, "none of the \"axes\" is x or y in space");
    return ZG_OK;
}

static zg_status place_levels(const zg_ome_reader *reader, zg_multiscale *multiscale,
                              const axis_binding *binding, zg_error *err) {
    zg_image *image = multiscale->image;
    for (int level = 1; level < image->level_count; level++) {
        int channels = image->channel_axis;
        if (channels >= 0 &&
            image->levels[level].shape[channels] != zg_image_size(image, channels)) {
            zg_ome_notice(reader,
                          "levels from %d on are not used: they do not keep the channels apart",
                          level);
            image->level_count = level;
            break;
        }
        zg_matrix own;
        bool stated = multiscale->has_transforms &&
                      dataset_transforms(multiscale->entry, dataset_of(multiscale, level));
        if (stated)
            ZG_TRY(read_dataset_map(reader, multiscale, binding, level, &own, err));
        ZG_TRY(zg_ome_level_place(reader, image, level, &multiscale->to_system,
                                  stated ? &own : nullptr, err));
    }
    return ZG_OK;
}

/* SpatialData lists alternatives, each into a coordinate system that it spells out. */
static json_object *choose_frame(const zg_ome_reader *reader, json_object *list) {
    json_object *chosen = nullptr;
    for (size_t i = 0; i < zg_json_count(list); i++) {
        json_object *transform = zg_json_at(list, i);
        const char *name = zg_transform_end_name(transform, "output");
        if (!name || !zg_json_get(zg_json_get(transform, "output"), "axes"))
            continue;
        if (zg_ome_chosen(reader, name))
            return transform;
        if (!chosen || !strcmp(name, "global"))
            chosen = transform;
    }
    return chosen;
}

/* Before 0.6, the entry's own transformations come after those of the datasets. */
static zg_status place_in_world(const zg_ome_reader *reader, zg_multiscale *multiscale,
                                zg_error *err) {
    json_object *after = zg_json_get(multiscale->entry, "coordinateTransformations");
    if (!after || zg_multiscale_intrinsic(multiscale->entry))
        return zg_ome_world_place(multiscale->image, &multiscale->to_system, &multiscale->system,
                                  err);
    zg_ome_axes world = multiscale->system;
    json_object *frame = choose_frame(reader, after);
    if (frame) {
        ZG_TRY(zg_ome_axes_parse(zg_json_get(zg_json_get(frame, "output"), "axes"), &world, err));
        zg_ome_copy_text(multiscale->frame, ZG_NAME_SIZE, zg_transform_end_name(frame, "output"));
    }
    zg_transform_ends ends = {reader, multiscale->node->path, &multiscale->system, &world};
    zg_matrix map;
    ZG_TRY(zg_transform_parse(frame ? frame : after, &ends, &map, err));
    map = zg_matrix_then(&multiscale->to_system, &map);
    return zg_ome_world_place(multiscale->image, &map, &world, err);
}

static zg_status read_geometry(const zg_ome_reader *reader, zg_multiscale *multiscale,
                               zg_error *err) {
    const zg_array_info *array = zg_array_describe(multiscale->arrays[0]);
    if (is_empty(multiscale->image, 0))
        return zg_fail(err, ZG_ERR_FORMAT, "the array has %s, so there is nothing to draw",
                       array->rank ? "an axis of length 0" : "no axes");
    axis_binding binding;
    ZG_TRY(read_system(multiscale, array, err));
    ZG_TRY(bind_axes(multiscale, array, &binding, err));
    multiscale->has_transforms = dataset_transforms(multiscale->entry, 0) != nullptr;
    ZG_TRY(read_dataset_map(reader, multiscale, &binding, 0, &multiscale->to_system, err));
    follow_permutation(multiscale, &binding.array);
    ZG_TRY(set_axes(multiscale->image, &binding.array, err));
    ZG_TRY(place_in_world(reader, multiscale, err));
    multiscale->own_world = multiscale->image->to_world;
    return place_levels(reader, multiscale, &binding, err);
}

static zg_status read_appearance(const zg_ome_reader *reader, zg_multiscale *multiscale,
                                 zg_error *err) {
    zg_image *image = multiscale->image;
    if (zg_ome_get(multiscale->node, "image-label")) {
        if (!zg_dtype_is_float(image->levels[0].dtype))
            return zg_ome_labels_mark(multiscale, err);
        zg_ome_notice(reader, "the label image holds floats, so it is drawn as an image");
    }
    multiscale->omero = zg_ome_get(multiscale->node, "omero");
    if (!multiscale->omero)
        multiscale->omero = zg_json_get(zg_json_get(multiscale->entry, "metadata"), "omero");
    return zg_ome_read_channels(multiscale->omero, image->levels[0].dtype, image, err);
}

static zg_status read_image(const zg_ome_reader *reader, zg_multiscale *multiscale, zg_error *err) {
    const zg_node *node = multiscale->node;
    zg_status status = ZG_OK;
    if (node->kind == ZG_NODE_ARRAY) {
        ZG_TRY(open_array(reader, multiscale, 0, node->path, err));
        multiscale->image->level_count = 1;
    } else {
        multiscale->entry = zg_multiscale_entry(reader, node);
        status = open_datasets(reader, multiscale, err);
    }
    if (status == ZG_OK)
        status = read_geometry(reader, multiscale, err);
    if (status == ZG_OK)
        return read_appearance(reader, multiscale, err);
    if (node->kind != ZG_NODE_ARRAY && status != ZG_ERR_CANCELLED)
        zg_ome_blame(node, err);
    if (status == ZG_ERR_NOT_FOUND) /* the image is there, so a part that is not makes it broken */
        status = ZG_ERR_FORMAT;
    if (err)
        err->status = status;
    return status;
}

zg_status zg_multiscale_open(const zg_ome_reader *reader, const zg_node *node, int wanted,
                             zg_image **image, zg_error *err) {
    zg_multiscale *multiscale = calloc(1, sizeof *multiscale);
    *image = multiscale ? zg_image_new() : nullptr;
    if (!*image) {
        free(multiscale);
        return zg_out_of_memory(err);
    }
    multiscale->image = *image;
    multiscale->zarr = zg_zarr_share(reader->zarr);
    multiscale->node = node;
    multiscale->wanted = wanted;
    (*image)->source = &multiscale_source;
    (*image)->state = multiscale;
    (*image)->remote = zg_store_is_remote(zg_zarr_store(reader->zarr));
    zg_ome_node_name(reader, node, (*image)->name);
    zg_status status = read_image(reader, multiscale, err);
    if (status != ZG_OK)
        zg_image_close(image);
    return status;
}

const zg_array_info *zg_ome_array(const zg_image *stored, int level) {
    return zg_array_describe(zg_multiscale_of(stored)->arrays[level]);
}

int zg_ome_dataset_transform(const zg_image *stored, const zg_level *level,
                             double scale[ZG_MAX_RANK], double translation[ZG_MAX_RANK]) {
    const zg_matrix *map = &zg_multiscale_of(stored)->to_system;
    zg_matrix_point(map, level->shift, translation);
    for (int row = 0; row < map->rows; row++)
        scale[row] = 1;
    for (int axis = 0; axis < map->columns; axis++) {
        int row = zg_matrix_sole_row(map, axis);
        if (row >= 0)
            scale[row] = map->linear[row][axis] * level->scale[axis];
        else if (zg_matrix_columns_dot(map, axis, map, axis) > 0)
            return 0;
    }
    return map->rows;
}

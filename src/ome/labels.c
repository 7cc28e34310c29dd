#include "ome/labels.h"

#include <stdlib.h>
#include <string.h>

#include "ome/display.h"
#include "ome/levels.h"
#include "ome/systems.h"
#include "ome/units.h"

zg_status zg_ome_labels_list(const zg_ome_reader *reader, const char *path, zg_names *names,
                             zg_error *err) {
    const zg_node *group = nullptr;
    ZG_TRY(zg_zarr_node(reader->zarr, path, reader->io, &group, err));
    json_object *listed = zg_ome_get(group, "labels");
    if (group->kind == ZG_NODE_GROUP && zg_json_count(listed) == 0)
        return zg_zarr_children(reader->zarr, path, reader->io, names, err);
    char name[ZG_KEY_SIZE];
    for (size_t i = 0; i < zg_json_count(listed); i++)
        if (zg_ome_word(zg_json_at(listed, i), name, sizeof name))
            ZG_TRY(zg_names_add(names, name, strlen(name), err));
    return ZG_OK;
}

zg_status zg_ome_labels_name(const zg_ome_reader *reader, const char *path, zg_image *image,
                             zg_error *err) {
    zg_names names = {};
    zg_error cause;
    zg_status status = zg_ome_labels_list(reader, path, &names, &cause);
    image->label_names = names.items;
    image->label_name_count = names.count;
    if (status == ZG_ERR_MEMORY || status == ZG_ERR_CANCELLED)
        return zg_fail(err, status, "%s", cause.message);
    if (status != ZG_OK)
        zg_ome_notice(reader, "its label images cannot be listed: %s", cause.message);
    return ZG_OK;
}

zg_status zg_ome_labels_attach(const zg_ome_reader *reader, zg_multiscale *owner, const char *path,
                               zg_error *err) {
    zg_ome_copy_text(owner->labels_path, sizeof owner->labels_path, path);
    return zg_ome_labels_name(reader, path, owner->image, err);
}

zg_status zg_ome_labels_mark(zg_multiscale *multiscale, zg_error *err) {
    zg_image *image = multiscale->image;
    if (image->is_labels)
        return ZG_OK;
    for (int level = 0; level < image->level_count; level++)
        if (zg_dtype_is_float(image->levels[level].dtype))
            return zg_fail(err, ZG_ERR_FORMAT, "level %d of \"%s\" holds %s, but ids are integers",
                           level, image->name, zg_dtype_name(image->levels[level].dtype));
    image->is_labels = true;
    return zg_ome_read_label_colors(zg_ome_get(multiscale->node, "image-label"), image, err);
}

static const char *space_unit(const zg_image *image) {
    return image->axes[image->space_axis[image->space_axis[ZG_X] >= 0 ? ZG_X : ZG_Y]].unit;
}

/* Whether the label image says nothing of its place. Some writers then put in a scale of 1. */
static bool is_unplaced(const zg_multiscale *labels, const zg_image *image) {
    if (zg_json_get(labels->entry, "coordinateTransformations"))
        return false;
    if (!labels->has_transforms)
        return true;
    for (int row = 0; row < 3; row++) {
        int own = labels->image->space_axis[row];
        if (own >= 0 &&
            zg_image_size(labels->image, own) != zg_image_size(image, image->space_axis[row]))
            return false;
        for (int column = 0; column < 4; column++)
            if (labels->own_world.m[row][column] != (row == column))
                return false;
    }
    return true;
}

/* Along `axis`, makes the label's voxels span those of the image. */
static void span_image(const zg_image *labels, const zg_image *image, int axis,
                       zg_affine *to_voxels) {
    double scale = (double)zg_image_size(image, image->space_axis[axis]) /
                   (double)zg_image_size(labels, labels->space_axis[axis]);
    to_voxels->m[axis][axis] = scale;
    to_voxels->m[axis][3] = (scale - 1) / 2;
}

/* An axis of length 1 that starts with the image's applies along all of it. */
static bool broadcast(const zg_image *labels, const zg_image *image, zg_affine *to_voxels) {
    bool changed = false;
    for (int axis = 0; axis < 3; axis++) {
        if (labels->space_axis[axis] < 0 || zg_image_size(labels, labels->space_axis[axis]) > 1 ||
            zg_image_size(image, image->space_axis[axis]) == 1 ||
            fabs(to_voxels->m[axis][3]) > 1e-6)
            continue;
        span_image(labels, image, axis, to_voxels);
        changed = true;
    }
    return changed;
}

static zg_status place_over(const zg_ome_reader *reader, const zg_multiscale *owner,
                            zg_multiscale *placed, zg_error *err) {
    const zg_image *image = owner->image;
    zg_image *labels = placed->image;
    bool linked = false;
    ZG_TRY(zg_ome_follow_link(reader, owner, placed, &linked, err));
    zg_affine change_unit = zg_affine_identity(), from_world, to_voxels = zg_affine_identity();
    bool moved = !zg_affine_equal(&owner->own_world, &image->to_world);
    const char *unit = moved ? zg_ome_world_unit(&owner->system) : space_unit(image);
    for (int axis = 0; axis < 3; axis++)
        if (labels->space_axis[axis] >= 0)
            change_unit.m[axis][axis] = zg_unit_ratio(space_unit(labels), unit);
    labels->to_world = zg_affine_then(&labels->to_world, &change_unit);

    bool unplaced = !linked && is_unplaced(placed, image);
    if (!unplaced && zg_affine_invert(&owner->own_world, &from_world))
        to_voxels = zg_affine_then(&labels->to_world, &from_world);
    for (int axis = 0; axis < 3; axis++) {
        if (labels->space_axis[axis] < 0)
            continue;
        if (unplaced)
            span_image(labels, image, axis, &to_voxels);
        memcpy(labels->axes[labels->space_axis[axis]].unit, space_unit(image), ZG_NAME_SIZE);
    }
    if (broadcast(labels, image, &to_voxels) || unplaced || moved)
        labels->to_world = zg_affine_then(&to_voxels, &image->to_world);
    return zg_ome_check_world(labels, err);
}

/* Label images mostly name their levels as their image does: guessing so saves a round trip. */
static zg_status prefetch_guess(const zg_ome_reader *reader, const zg_multiscale *owner,
                                const char *path, zg_error *err) {
    if (!owner->image->remote)
        return ZG_OK;
    zg_names paths = {};
    zg_status status = zg_ome_add_path(&paths, "", path, err);
    if (status == ZG_OK)
        status = zg_multiscale_add_paths(owner->entry, path, ZG_EVERY_DATASET, &paths, err);
    if (status == ZG_OK)
        status = zg_ome_prefetch(reader, &paths, err);
    zg_names_clear(&paths);
    return status;
}

zg_status zg_ome_labels_open(const zg_multiscale *owner, const char *name, const zg_io *io,
                             zg_image **labels, zg_error *err) {
    zg_ome_choices same_frame = {.count = *owner->frame != 0};
    zg_ome_copy_text(same_frame.words[0], ZG_KEY_SIZE, owner->frame);
    zg_ome_reader reader = {.zarr = owner->zarr, .io = io, .choices = &same_frame};
    char path[ZG_KEY_SIZE];
    const zg_node *node = nullptr;
    *labels = nullptr;
    ZG_TRY(zg_path_join(owner->labels_path, name, path, err));
    ZG_TRY(prefetch_guess(&reader, owner, path, err));
    ZG_TRY(zg_zarr_node(reader.zarr, path, io, &node, err));
    if (node->kind == ZG_NODE_ABSENT)
        return zg_fail(err, ZG_ERR_NOT_FOUND, "the label image \"%s\" does not exist", path);
    ZG_TRY(zg_multiscale_open(&reader, node, ZG_EVERY_DATASET, labels, err));
    zg_ome_copy_text((*labels)->name, ZG_NAME_SIZE, name);
    zg_multiscale *opened = zg_multiscale_of(*labels);
    zg_status status = zg_ome_labels_mark(opened, err);
    if (status == ZG_OK && *owner->frame && *opened->frame && !same_frame.used[0])
        status = zg_fail(err, ZG_ERR_FORMAT, "\"%s\" is not in the coordinate system \"%s\"", path,
                         owner->frame);
    if (status == ZG_OK)
        status = place_over(&reader, owner, opened, err);
    if (status != ZG_OK)
        zg_image_close(labels);
    return status;
}

bool zg_ome_labels_hold(const char *address, const zg_io *io) {
    static const char folder[] = "/labels/";
    char *real = zg_address_is_remote(address) ? nullptr : realpath(address, nullptr);
    char *group = real ? real : strdup(address), *found = nullptr;
    if (!group)
        return false;
    const char *query = zg_address_is_remote(group) ? strchrnul(group, '?') : strchr(group, 0);
    for (char *next = strstr(group, folder); next && next < query; next = strstr(next + 1, folder))
        found = next;
    zg_zarr *zarr = nullptr;
    if (found) {
        memmove(found + strlen(folder) - 1, query, strlen(query) + 1);
        if (zg_zarr_open(group, io, &zarr, nullptr) != ZG_OK)
            found = nullptr;
    }
    zg_zarr_close(&zarr);
    free(group);
    return found != nullptr;
}

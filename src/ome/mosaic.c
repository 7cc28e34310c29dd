#include "ome/mosaic.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "ome/display.h"
#include "ome/labels.h"
#include "ome/levels.h"

enum { MAX_LABEL_SEARCH = 64 }; /* wells tried for a label image that the first one lacks */

static zg_status open_label_mosaic(void *state, const char *name, const zg_io *io,
                                   zg_image **labels, zg_error *err);

static void close_mosaic(void *state) {
    zg_mosaic *mosaic = state;
    zg_image_close(&mosaic->typical_labels);
    zg_plate_close(&mosaic->plate);
    free(mosaic);
}

static const zg_chunk_source mosaic_source = {zg_mosaic_read, open_label_mosaic, close_mosaic};

const zg_mosaic *zg_mosaic_of(const zg_image *image) {
    return image->source == &mosaic_source ? image->state : nullptr;
}

/* Fields of any voxel size start at one corner. Their label images lie where the field puts them.
 */
static zg_status map_to_plate(const zg_plate *plate, const zg_image *field, const zg_image *tile,
                              zg_axis_maps *to_plate, zg_error *err) {
    zg_affine from_world, to_field = zg_affine_identity();
    if (tile != field && zg_affine_invert(&field->to_world, &from_world))
        to_field = zg_affine_then(&tile->to_world, &from_world);
    for (int axis = 0; axis < tile->rank; axis++) {
        to_plate->scale[axis] = 1;
        to_plate->shift[axis] = 0;
    }
    for (int space = 0; space < 3; space++) {
        int axis = tile->space_axis[space];
        double own = to_field.m[space][space];
        if (axis < 0 && space == ZG_Z)
            continue;
        double scale = field->space_axis[space] < 0
                           ? 1
                           : zg_plate_field_scale(plate, field, field->space_axis[space]);
        if (axis < 0 || !(own >= (1 - 1e-9) * zg_affine_edge(&to_field, space)) ||
            !(own * scale > 1e-3 && own * scale < 1e9 && fabs(to_field.m[space][3]) < 1e9))
            return zg_fail(err, ZG_ERR_UNSUPPORTED,
                           "\"%s\" is rotated against the plate, or far from its size",
                           zg_multiscale_of(tile)->node->path);
        to_plate->scale[axis] = scale * own;
        to_plate->shift[axis] = scale * to_field.m[space][3] + (scale - 1) / 2;
    }
    return ZG_OK;
}

zg_status zg_mosaic_open_tile(const zg_mosaic *mosaic, const char *path, size_t fields_in_well,
                              int level, const zg_io *io, zg_image **tile, zg_axis_maps *to_plate,
                              zg_error *err) {
    zg_image *field = nullptr;
    *tile = nullptr;
    ZG_TRY(zg_plate_open_field(mosaic->plate, path, *mosaic->labels ? 0 : level, io, &field, err));
    zg_status status = zg_plate_check_fit(mosaic->plate, field, fields_in_well, err);
    if (status == ZG_OK && *mosaic->labels)
        status = zg_ome_labels_open(zg_multiscale_of(field), mosaic->labels, io, tile, err);
    else if (status == ZG_OK)
        *tile = field;
    if (*tile && mosaic->typical_labels && !zg_ome_same_axes(*tile, mosaic->typical_labels))
        status =
            zg_fail(err, ZG_ERR_UNSUPPORTED,
                    "the labels of \"%s\" have other axes than those of the first field", path);
    if (*tile && status == ZG_OK)
        status = map_to_plate(mosaic->plate, field, *tile, to_plate, err);
    if (*tile != field)
        zg_image_close(&field);
    if (status != ZG_OK)
        zg_image_close(tile);
    return status == ZG_ERR_NOT_FOUND ? ZG_OK : status;
}

/* The plate's length along one of the axes of `tile`. */
static int64_t plate_length(const zg_plate *plate, const zg_image *tile, int axis) {
    const zg_image *typical = plate->typical;
    for (int side = 0; side < 2; side++)
        if (axis == tile->space_axis[side]) {
            int64_t cells = (int64_t)plate->wells.side[side] * plate->field_side[side];
            return (cells - 1) * plate->pitch[side] + plate->size[typical->space_axis[side]];
        }
    int same = tile == typical                  ? axis
               : axis == tile->space_axis[ZG_Z] ? typical->space_axis[ZG_Z]
               : axis == tile->time_axis && zg_image_size(tile, axis) > 1 ? typical->time_axis
                                                                          : -1;
    return same < 0 ? 1 : plate->size[same];
}

/* Stretches a level of non-integer scale by under half a voxel for each cell, so that every cell
 * starts on a whole voxel. Small fields are a chunk each; larger ones keep the size of theirs. */
static void fit_to_cells(zg_mosaic *mosaic, int level, int side, int axis, zg_level *fitted) {
    double pitch = (double)mosaic->plate->pitch[side];
    int64_t cell = (int64_t)fmax(1, round(pitch / fitted->scale[axis]));
    mosaic->cell[level][side] = cell;
    fitted->scale[axis] = pitch / (double)cell;
    if (2 * cell <= 5 * fitted->chunk[axis])
        fitted->chunk[axis] = cell;
}

/* The level in the plate's lengths, on the lattice of the typical tile's level. */
static zg_level lay_out_level(zg_mosaic *mosaic, const zg_image *tile, const zg_axis_maps *to_plate,
                              int level) {
    const zg_level *own = &tile->levels[level];
    zg_axis_maps *lattice = &mosaic->lattice[level];
    zg_level laid = *own;
    for (int axis = 0; axis < tile->rank; axis++) {
        // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): set for each axis
        double scale = to_plate->scale[axis] * own->scale[axis];
        double shift = to_plate->scale[axis] * own->shift[axis] + to_plate->shift[axis];
        shift -= scale * floor((shift + 0.5) / scale + 1e-9);
        laid.scale[axis] = lattice->scale[axis] = scale;
        laid.shift[axis] = lattice->shift[axis] = shift;
        laid.chunk[axis] = ZG_MIN(own->chunk[axis], own->shape[axis]);
        double length = (double)plate_length(mosaic->plate, tile, axis);
        for (int side = 0; side < 2; side++)
            if (axis == tile->space_axis[side]) {
                fit_to_cells(mosaic, level, side, axis, &laid);
                length += laid.scale[axis] * (1 - 2e-6); /* rounds up */
            }
        laid.shape[axis] = ZG_MAX(own->shape[axis], (int64_t)(length / laid.scale[axis] + 1e-6));
    }
    return laid;
}

static void lay_out_image(zg_mosaic *mosaic, const zg_image *tile, const zg_axis_maps *to_plate,
                          zg_image *image) {
    zg_ome_copy_axes(tile, image);
    zg_level finest = lay_out_level(mosaic, tile, to_plate, 0);
    for (int level = 0; level < image->level_count; level++) {
        zg_level *laid = &image->levels[level];
        *laid = lay_out_level(mosaic, tile, to_plate, level);
        for (int axis = 0; axis < image->rank; axis++) {
            laid->scale[axis] /= finest.scale[axis];
            laid->shift[axis] = (laid->shift[axis] - finest.shift[axis]) / finest.scale[axis];
        }
        /* Exporters pick the narrowest type for each field's ids. */
        if (*mosaic->labels)
            laid->dtype = zg_dtype_is_signed_integer(tile->levels[0].dtype) ? ZG_INT64 : ZG_UINT64;
        else if (mosaic->plate->mixed_types || laid->dtype != finest.dtype)
            laid->dtype = ZG_FLOAT32;
    }
    zg_affine to_typical = zg_affine_identity();
    for (int space = 0; space < 3; space++)
        if (image->space_axis[space] >= 0) {
            to_typical.m[space][space] = finest.scale[image->space_axis[space]];
            to_typical.m[space][3] = finest.shift[image->space_axis[space]];
        }
    image->to_world = zg_affine_then(&to_typical, &mosaic->plate->typical->to_world);
}

/* It takes `plate`, also on failure. */
static zg_status new_mosaic(zg_plate *plate, zg_image **image, zg_mosaic **mosaic, zg_error *err) {
    *mosaic = calloc(1, sizeof **mosaic);
    *image = *mosaic ? zg_image_new() : nullptr;
    if (!*image) {
        free(*mosaic);
        zg_plate_close(&plate);
        return zg_out_of_memory(err);
    }
    (*mosaic)->image = *image;
    (*mosaic)->plate = plate;
    (*image)->source = &mosaic_source;
    (*image)->state = *mosaic;
    return ZG_OK;
}

static zg_status find_typical_labels(zg_mosaic *mosaic, const zg_io *io, zg_axis_maps *to_plate,
                                     zg_error *err) {
    const zg_plate *plate = mosaic->plate;
    zg_ome_reader reader = {.zarr = plate->zarr, .io = io};
    zg_image *found = nullptr;
    zg_status status = zg_mosaic_open_tile(mosaic, zg_multiscale_of(plate->typical)->node->path, 1,
                                           0, io, &found, to_plate, err);
    for (size_t i = 0;
         status == ZG_OK && !found && i < ZG_MIN(plate->wells.count, MAX_LABEL_SEARCH); i++) {
        zg_names fields = {};
        status = zg_well_fields(&reader, &plate->wells, &plate->wells.wells[i], &fields, err);
        if (status == ZG_OK && fields.count > 0)
            status = zg_mosaic_open_tile(mosaic, fields.items[0], 1, 0, io, &found, to_plate, err);
        zg_names_clear(&fields);
    }
    mosaic->typical_labels = found;
    if (status == ZG_OK && !found)
        return zg_fail(err, ZG_ERR_NOT_FOUND, "the plate's wells have no label image \"%s\"",
                       mosaic->labels);
    return status;
}

static zg_status open_label_mosaic(void *state, const char *name, const zg_io *io,
                                   zg_image **labels, zg_error *err) {
    const zg_mosaic *owner = state;
    zg_mosaic *mosaic = nullptr;
    zg_axis_maps to_plate;
    if (!*name)
        return zg_fail(err, ZG_ERR_NOT_FOUND, "a label image needs a name");
    ZG_TRY(new_mosaic(zg_plate_share(owner->plate), labels, &mosaic, err));
    zg_ome_copy_text(mosaic->labels, sizeof mosaic->labels, name);
    zg_ome_copy_text((*labels)->name, ZG_NAME_SIZE, name);
    (*labels)->is_labels = true;
    zg_status status = find_typical_labels(mosaic, io, &to_plate, err);
    if (status == ZG_OK) {
        lay_out_image(mosaic, mosaic->typical_labels, &to_plate, *labels);
        const zg_node *node = zg_multiscale_of(mosaic->typical_labels)->node;
        status = zg_ome_read_label_colors(zg_ome_get(node, "image-label"), *labels, err);
    }
    if (status == ZG_OK)
        status = zg_ome_check_world(*labels, err);
    if (status != ZG_OK)
        zg_image_close(labels);
    return status;
}

/* "E/07" under the plate becomes "E07". */
static void name_well(const char *plate_path, const zg_well *well, char name[ZG_NAME_SIZE]) {
    size_t skipped = strlen(plate_path);
    const char *path = well->path + (strncmp(well->path, plate_path, skipped) ? 0 : skipped);
    zg_ome_copy_text(name, ZG_NAME_SIZE, path + (*path == '/'));
    char *slash = strchr(name, '/');
    if (slash && slash > name && !strchr("0123456789", slash[-1]))
        memmove(slash, slash + 1, strlen(slash));
}

static zg_status add_captions(const zg_plate *plate, const zg_node *node, zg_image *image,
                              zg_error *err) {
    image->captions = calloc(plate->wells.count, sizeof *image->captions);
    if (!image->captions)
        return zg_out_of_memory(err);
    for (size_t i = 0; i < plate->wells.count; i++) {
        const zg_well *well = &plate->wells.wells[i];
        if (i > 0 && !strcmp(well->path, well[-1].path))
            continue;
        zg_caption *caption = &image->captions[image->caption_count++];
        name_well(node->path, well, caption->text);
        caption->box = zg_image_box(image);
        for (int side = 0; side < 2; side++) {
            int64_t first = (int64_t)well->at[side] * plate->field_side[side];
            int64_t last = first + plate->field_side[side] - 1;
            caption->box.low[side] =
                (double)(first * plate->pitch[side] + zg_plate_inset(plate, side, first)) - 0.5;
            caption->box.high[side] =
                (double)(last * plate->pitch[side] + plate->size[image->space_axis[side]]) - 0.5;
        }
    }
    return ZG_OK;
}

static zg_status describe_plate(const zg_ome_reader *reader, const zg_node *node, zg_mosaic *mosaic,
                                zg_image *image, zg_error *err) {
    const zg_plate *plate = mosaic->plate;
    const zg_multiscale *typical = zg_multiscale_of(plate->typical);
    zg_axis_maps to_plate;
    ZG_TRY(map_to_plate(plate, plate->typical, plate->typical, &to_plate, err));
    lay_out_image(mosaic, plate->typical, &to_plate, image);
    zg_ome_node_name(reader, node, image->name);
    ZG_TRY(zg_ome_check_world(image, err));
    ZG_TRY(zg_ome_read_channels(typical->omero, plate->typical->levels[0].dtype, image, err));
    ZG_TRY(zg_ome_labels_name(reader, typical->labels_path, image, err));
    return zg_ome_get(node, "plate") ? add_captions(plate, node, image, err) : ZG_OK;
}

zg_status zg_mosaic_open(const zg_ome_reader *reader, const zg_node *node, zg_image **image,
                         zg_error *err) {
    zg_plate *plate = nullptr;
    zg_mosaic *mosaic = nullptr;
    ZG_TRY(zg_plate_open(reader, node, &plate, err));
    ZG_TRY(new_mosaic(plate, image, &mosaic, err));
    zg_status status = describe_plate(reader, node, mosaic, *image, err);
    if (status != ZG_OK)
        zg_image_close(image);
    return status;
}

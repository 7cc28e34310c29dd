#include "ome/plate.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "ome/labels.h"
#include "ome/units.h"

enum {
    SAMPLED_WELLS = 3,
    QUICK_SURVEY_FIELDS = 4096, /* on a disk, this many are all looked at */
    LONGEST_SEARCH = 1 << 16    /* pitches tried */
};

#define MAX_FIELD_SIDE ((int64_t)1 << 31)

zg_plate *zg_plate_share(zg_plate *plate) {
    plate->references++;
    return plate;
}

void zg_plate_close(zg_plate **plate) {
    zg_plate *closing = *plate;
    *plate = nullptr;
    if (!closing || --closing->references > 0)
        return;
    zg_image_close(&closing->typical);
    zg_wells_clear(&closing->wells);
    zg_zarr_close(&closing->zarr);
    free(closing);
}

static zg_status add_group(json_object *entry, const char *path, int wanted, zg_names *paths,
                           zg_error *err) {
    ZG_TRY(zg_ome_add_path(paths, path, "", err));
    return zg_multiscale_add_paths(entry, path, wanted, paths, err);
}

zg_status zg_plate_prefetch(const zg_plate *plate, const zg_names *fields, int level,
                            const char *labels, const zg_io *io, zg_error *err) {
    zg_ome_reader reader = {.zarr = plate->zarr, .io = io};
    json_object *entry = zg_multiscale_of(plate->typical)->entry;
    zg_names paths = {};
    zg_status status = ZG_OK;
    for (size_t i = 0; status == ZG_OK && i < fields->count; i++) {
        char path[ZG_KEY_SIZE];
        status = add_group(entry, fields->items[i], level, &paths, err);
        if (status == ZG_OK && labels &&
            zg_path_join(fields->items[i], "labels", path, nullptr) == ZG_OK &&
            zg_path_join(path, labels, path, nullptr) == ZG_OK)
            status = add_group(entry, path, ZG_EVERY_DATASET, &paths, err);
    }
    if (status == ZG_OK)
        status = zg_ome_prefetch(&reader, &paths, err);
    zg_names_clear(&paths);
    return status;
}

zg_status zg_plate_open_field(const zg_plate *plate, const char *path, int level, const zg_io *io,
                              zg_image **field, zg_error *err) {
    zg_ome_reader reader = {.zarr = plate->zarr, .io = io};
    const zg_node *node = nullptr;
    ZG_TRY(zg_zarr_node(plate->zarr, path, io, &node, err));
    if (node->kind == ZG_NODE_ABSENT)
        return zg_fail(err, ZG_ERR_FORMAT, "the field \"%s\" is listed, but does not exist", path);
    json_object *datasets = zg_json_get(zg_multiscale_entry(&reader, node), "datasets");
    bool usual = plate->typical &&
                 json_object_equal(
                     datasets, zg_json_get(zg_multiscale_of(plate->typical)->entry, "datasets"));
    ZG_TRY(zg_multiscale_open(&reader, node, usual ? level : ZG_EVERY_DATASET, field, err));
    zg_status status = zg_path_join(path, "labels", zg_multiscale_of(*field)->labels_path, err);
    if (status == ZG_OK && plate->typical && !zg_ome_same_axes(*field, plate->typical))
        status =
            zg_fail(err, ZG_ERR_UNSUPPORTED, "the fields \"%s\" and \"%s\" have different axes",
                    path, zg_multiscale_of(plate->typical)->node->path);
    if (status != ZG_OK)
        zg_image_close(field);
    return status;
}

double zg_plate_field_scale(const zg_plate *plate, const zg_image *field, int axis) {
    const zg_image *typical = plate->typical;
    for (int space = 0; space < 3; space++)
        if (axis == field->space_axis[space] && (space != ZG_Z || zg_image_size(field, axis) > 1))
            return zg_affine_edge(&field->to_world, space) *
                   zg_unit_ratio(field->axes[axis].unit, typical->axes[axis].unit) /
                   zg_affine_edge(&typical->to_world, space);
    return 1;
}

static double field_size(const zg_plate *plate, const zg_image *field, int axis) {
    return fmax(
        1, round((double)zg_image_size(field, axis) * zg_plate_field_scale(plate, field, axis)));
}

zg_status zg_plate_check_fit(const zg_plate *plate, const zg_image *field, size_t fields_in_well,
                             zg_error *err) {
    bool fits =
        fields_in_well <= (size_t)plate->field_side[ZG_X] * (size_t)plate->field_side[ZG_Y] &&
        (plate->mixed_types || field->levels[0].dtype == plate->typical->levels[0].dtype);
    for (int axis = 0; axis < field->rank; axis++)
        fits &= field_size(plate, field, axis) <= (double)plate->size[axis];
    if (fits)
        return ZG_OK;
    return zg_fail(err, ZG_ERR_UNSUPPORTED,
                   "the well of \"%s\" differs from those that the plate was laid out for; add "
                   "#survey to the address to look at every well first",
                   zg_multiscale_of(field)->node->path);
}

typedef struct {
    zg_plate *plate;
    const zg_ome_reader *reader;
    bool varies;
    zg_error failure; /* the first well or field that would not open; it fails again once in view */
} survey;

static zg_status pass_over(survey *state, zg_status status, const zg_error *cause, zg_error *err) {
    if (status == ZG_ERR_MEMORY || status == ZG_ERR_CANCELLED || status == ZG_ERR_IO)
        return zg_fail(err, status, "%s", cause->message);
    if (status != ZG_OK && state->failure.status == ZG_OK)
        state->failure = *cause;
    return ZG_OK;
}

static zg_status survey_field(survey *state, const char *path, zg_error *err) {
    zg_plate *plate = state->plate;
    zg_image *field = nullptr;
    zg_error cause;
    zg_status status = zg_plate_open_field(plate, path, 0, state->reader->io, &field, &cause);
    if (status != ZG_OK)
        return pass_over(state, status, &cause, err);
    if (!plate->typical)
        plate->typical = field;
    plate->mixed_types |= field->levels[0].dtype != plate->typical->levels[0].dtype;
    state->varies |= plate->mixed_types;
    for (int axis = 0; axis < field->rank; axis++) {
        int64_t size = (int64_t)fmin(field_size(plate, field, axis), (double)MAX_FIELD_SIDE + 1);
        state->varies |= size != zg_image_size(plate->typical, axis);
        plate->size[axis] = ZG_MAX(plate->size[axis], size);
        if (size > MAX_FIELD_SIDE)
            status = zg_fail(err, ZG_ERR_LIMIT,
                             "the field \"%s\" is over 2^31 voxels long, the limit", path);
    }
    if (field != plate->typical)
        zg_image_close(&field);
    return status;
}

static zg_status survey_fields(survey *state, const zg_names *fields, zg_error *err) {
    size_t next = 0;
    if (!state->plate->typical)
        ZG_TRY(zg_ome_prefetch(state->reader, fields, err));
    for (; !state->plate->typical && next < fields->count; next++)
        ZG_TRY(survey_field(state, fields->items[next], err));
    if (state->plate->typical)
        ZG_TRY(zg_plate_prefetch(state->plate, fields, 0, nullptr, state->reader->io, err));
    for (; next < fields->count; next++)
        ZG_TRY(survey_field(state, fields->items[next], err));
    return ZG_OK;
}

/* `count` wells, spread evenly from the first to the last. */
static const zg_well *sampled_well(const zg_wells *wells, size_t index, size_t count) {
    return &wells->wells[count > 1 ? index * (wells->count - 1) / (count - 1) : 0];
}

static zg_status survey_wells(survey *state, size_t count, zg_error *err) {
    zg_plate *plate = state->plate;
    zg_names paths = {}, fields = {};
    zg_status status = ZG_OK;
    for (size_t i = 0; status == ZG_OK && i < count; i++)
        status = zg_ome_add_path(&paths, sampled_well(&plate->wells, i, count)->path, "", err);
    if (status == ZG_OK)
        status = zg_ome_prefetch(state->reader, &paths, err);
    for (size_t i = 0; status == ZG_OK && i < count; i++) {
        size_t before = fields.count;
        zg_error cause;
        zg_status listed = zg_well_fields(state->reader, &plate->wells,
                                          sampled_well(&plate->wells, i, count), &fields, &cause);
        status = pass_over(state, listed, &cause, err);
        state->varies |= listed != ZG_OK || (i > 0 && fields.count - before != plate->fields);
        plate->fields = ZG_MAX(plate->fields, fields.count - before);
    }
    if (status == ZG_OK)
        status = survey_fields(state, &fields, err);
    zg_names_clear(&fields);
    zg_names_clear(&paths);
    return status;
}

static zg_status survey_plate(const zg_ome_reader *reader, zg_plate *plate, zg_error *err) {
    survey state = {.plate = plate, .reader = reader};
    size_t count = plate->wells.count;
    bool asked = zg_ome_chosen(reader, "survey");
    ZG_TRY(survey_wells(&state, ZG_MIN(count, SAMPLED_WELLS), err));
    bool quick = !zg_store_is_remote(zg_zarr_store(plate->zarr)) &&
                 count * plate->fields <= QUICK_SURVEY_FIELDS;
    if (count > SAMPLED_WELLS && (asked || quick || state.varies || !plate->typical))
        ZG_TRY(survey_wells(&state, count, err));
    if (plate->typical)
        return ZG_OK;
    if (state.failure.status == ZG_OK)
        return zg_fail(err, ZG_ERR_FORMAT, "no well lists any \"images\"");
    return zg_fail(err, state.failure.status, "%s", state.failure.message);
}

/* How far `length` is from a whole number of voxels, summed over the levels. */
static double misfit(const zg_image *image, int axis, int64_t length) {
    double sum = 0;
    for (int level = 1; level < image->level_count; level++)
        sum += fabs(remainder((double)length / image->levels[level].scale[axis], 1));
    return sum;
}

static int64_t best_length(const zg_image *image, int axis, int64_t least, int64_t most) {
    int64_t best = least;
    double best_misfit = INFINITY;
    for (int64_t length = least; length <= ZG_MIN(most, least + LONGEST_SEARCH); length++) {
        double own = misfit(image, axis, length);
        if (own < best_misfit - 1e-9) {
            best = length;
            best_misfit = own;
        }
    }
    return best;
}

/* Each field should start on a whole voxel of every level, so that it is copied and not resampled.
 */
static void choose_pitch(zg_plate *plate, int side) {
    const zg_image *typical = plate->typical;
    int axis = typical->space_axis[side], cells = plate->field_side[side];
    int64_t size = plate->size[axis];
    double coarsest = ceil(typical->levels[typical->level_count - 1].scale[axis]);
    int64_t least = size + zg_ceil_div(size, 24);
    int64_t leeway = ZG_MAX((int64_t)fmin(coarsest, (double)size), size / 16);
    plate->pitch[side] = best_length(typical, axis, least, least + leeway);

    /* The wider gaps that this leaves between wells show which fields belong together. */
    int64_t room = cells > 1 ? (plate->pitch[side] - size) / ZG_MAX(cells - 1, 2) : 0;
    int64_t huddle = best_length(typical, axis, (room + 1) / 2, room);
    plate->huddle[side] = misfit(typical, axis, huddle) < 1e-9 ? huddle : 0;
}

int64_t zg_plate_inset(const zg_plate *plate, int side, int64_t cell) {
    int cells = plate->field_side[side];
    return (cells - 1 - cell % cells) * plate->huddle[side];
}

static zg_status lay_out(const zg_ome_reader *reader, const zg_node *node, zg_plate *plate,
                         zg_error *err) {
    zg_status status = zg_wells_read(reader, node, &plate->wells, err);
    if (status != ZG_OK) {
        zg_ome_blame(node, err);
        return status;
    }
    ZG_TRY(survey_plate(reader, plate, err));
    zg_multiscale *typical = zg_multiscale_of(plate->typical);
    if (plate->typical->space_axis[ZG_X] < 0 || plate->typical->space_axis[ZG_Y] < 0)
        return zg_fail(err, ZG_ERR_FORMAT, "the field \"%s\" lacks an x or a y axis",
                       typical->node->path);
    plate->field_side[ZG_X] = (int)ceil(sqrt((double)plate->fields));
    plate->field_side[ZG_Y] = (int)zg_ceil_div((int64_t)plate->fields, plate->field_side[ZG_X]);
    choose_pitch(plate, ZG_X);
    choose_pitch(plate, ZG_Y);
    return ZG_OK;
}

zg_status zg_plate_open(const zg_ome_reader *reader, const zg_node *node, zg_plate **plate,
                        zg_error *err) {
    *plate = calloc(1, sizeof **plate);
    if (!*plate)
        return zg_out_of_memory(err);
    (*plate)->references = 1;
    (*plate)->zarr = zg_zarr_share(reader->zarr);
    zg_status status = lay_out(reader, node, *plate, err);
    if (status != ZG_OK)
        zg_plate_close(plate);
    return status;
}

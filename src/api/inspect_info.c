/* What `info` says about an image or a set of marks, as JSON. */
#include "align/contract.h"
#include "api/inspect.h"
#include "base/numbers.h"
#include "brick/grid.h"

enum { MAX_OPENED_LABELS = 32, MAX_LISTED_CHANNELS = 1024 };

static void put_integer(zg_json_writer *out, json_object *parent, const char *key, int64_t value) {
    zg_json_put(out, parent, key, json_object_new_int64(value));
}

static void put_integers(zg_json_writer *out, json_object *parent, const char *key,
                         const int64_t *values, int count) {
    json_object *list = zg_json_put_list(out, parent, key);
    for (int i = 0; i < count; i++)
        put_integer(out, list, nullptr, values[i]);
}

static void put_bounds(zg_json_writer *out, json_object *into, const zg_box *box) {
    json_object *bounds = zg_json_put_object(out, into, "bounds");
    zg_json_put_point(out, bounds, "low", box->low);
    zg_json_put_point(out, bounds, "high", box->high);
}

static void put_axes(const zg_image *image, zg_json_writer *out, json_object *into) {
    static const char *const space_names[] = {"x", "y", "z"};
    json_object *list = zg_json_put_list(out, into, "axes");
    for (int axis = 0; axis < image->rank; axis++) {
        const zg_axis *own = &image->axes[axis];
        const char *role = axis == image->channel_axis ? "channel"
                           : axis == image->time_axis  ? "time"
                                                       : "other";
        double step = axis == image->time_axis && image->times ? NAN : own->step;
        for (int space = 0; space < 3; space++)
            if (axis == image->space_axis[space]) {
                role = space_names[space];
                step = zg_affine_edge(&image->to_world, space);
            }
        json_object *entry = zg_json_put_object(out, list, nullptr);
        zg_json_put_text(out, entry, "name", own->name);
        zg_json_put_text(out, entry, "role", role);
        put_integer(out, entry, "size", zg_image_size(image, axis));
        zg_json_put_number(out, entry, "step", axis == image->channel_axis ? NAN : step);
        zg_json_put_text(out, entry, "unit", *own->unit ? own->unit : nullptr);
    }
}

static void put_world(const zg_image *image, zg_json_writer *out, json_object *into) {
    json_object *rows = zg_json_put_list(out, into, "to_world");
    for (int row = 0; row < 3; row++)
        zg_json_put_numbers(out, rows, nullptr, image->to_world.m[row], 4);
    zg_box voxels = zg_image_box(image), world = zg_affine_box(&image->to_world, &voxels);
    put_bounds(out, into, &world);
}

static void put_channels(const zg_image *image, zg_json_writer *out, json_object *into) {
    json_object *list = zg_json_put_list(out, into, "channels");
    int64_t count = image->is_labels ? 0 : zg_image_size(image, image->channel_axis);
    for (int64_t i = 0; i < ZG_MIN(count, MAX_LISTED_CHANNELS); i++) {
        json_object *entry = zg_json_put_object(out, list, nullptr);
        put_integer(out, entry, "index", i);
        if ((size_t)i >= image->channel_count)
            continue;
        const zg_channel *channel = &image->channels[i];
        char color[sizeof "#RRGGBB"];
        snprintf(color, sizeof color, "#%02X%02X%02X", channel->color[0], channel->color[1],
                 channel->color[2]);
        zg_json_put_text(out, entry, "name", channel->name);
        zg_json_put(out, entry, "active", json_object_new_boolean(channel->active));
        if (channel->has_color)
            zg_json_put_text(out, entry, "color", color);
        if (channel->has_window)
            zg_json_put_numbers(out, entry, "window", channel->window, 2);
    }
}

static void put_outline(const zg_image *image, zg_json_writer *out, json_object *into) {
    zg_json_put_text(out, into, "dtype", zg_dtype_name(image->levels[0].dtype));
    put_integers(out, into, "shape", image->levels[0].shape, image->rank);
    put_integer(out, into, "level_count", image->level_count);
    if (image->is_labels)
        put_integer(out, into, "color_count", (int64_t)image->label_color_count);
}

/* One that will not open is listed with the cause. */
static zg_status put_labels(const zg_image *image, const zg_io *io, zg_json_writer *out,
                            json_object *into, zg_error *err) {
    json_object *list = zg_json_put_list(out, into, "labels");
    for (size_t i = 0; i < image->label_name_count; i++) {
        json_object *entry = zg_json_put_object(out, list, nullptr);
        zg_json_put_text(out, entry, "name", image->label_names[i]);
        zg_image *labels = nullptr;
        zg_error cause = {};
        if (i >= MAX_OPENED_LABELS)
            continue;
        if (image->source->open_labels(image->state, image->label_names[i], io, &labels, &cause) ==
            ZG_OK)
            put_outline(labels, out, entry);
        else
            zg_json_put_text(out, entry, "error", cause.message);
        zg_image_close(&labels);
        if (cause.status == ZG_ERR_MEMORY || cause.status == ZG_ERR_CANCELLED)
            return zg_fail(err, cause.status, "%s", cause.message);
    }
    return ZG_OK;
}

/* How many voxels a brick's cells would reach beyond it, if brick g began at voxel g * block. The
 * drift is linear, so the bricks at the ends decide. */
static double overshoot(const zg_grid *grid, int level, int axis) {
    const zg_grid_axis *own = &grid->levels[level].axes[axis];
    double block = ldexp(1, grid->block_shift[axis]), length = block * (double)own->span;
    double end = (double)grid->levels[0].axes[axis].size, most = 0;
    const int64_t ends[] = {0, 1, own->bricks - 2, own->bricks - 1};
    for (size_t i = 0; i < ZG_COUNT(ends); i++) {
        double brick = (double)ZG_CLAMP(ends[i], 0, own->bricks - 1);
        double high = brick == (double)(own->bricks - 1) ? end : (brick + 1) * length;
        double first = zg_grid_voxel_at(grid, level, axis, brick * length - 0.5) + 0.5;
        double last = zg_grid_voxel_at(grid, level, axis, high - 0.5) + 0.5;
        most = fmax(most, fmax(brick * block - fmax(first, 0),
                               fmin(last, (double)own->size) - (brick + 1) * block));
    }
    return round(100 * most) / 100;
}

static void put_bricks(const zg_grid *grid, int level, zg_json_writer *out, json_object *entry) {
    double ratio[3], shift[3], span[3], bricks[3], beyond[3];
    for (int axis = 0; axis < 3; axis++) {
        const zg_grid_axis *own = &grid->levels[level].axes[axis];
        int space = grid->space[axis], image_axis = grid->stored->space_axis[space];
        ratio[space] = image_axis < 0 ? 1 : grid->stored->levels[level].scale[image_axis];
        shift[space] = image_axis < 0 ? 0 : grid->stored->levels[level].shift[image_axis];
        span[space] = (double)own->span;
        bricks[space] = (double)own->bricks;
        beyond[space] = space == grid->flat_axis ? 0 : overshoot(grid, level, axis);
    }
    zg_json_put_point(out, entry, "ratio", ratio);
    zg_json_put_point(out, entry, "translation", shift);
    zg_json_put_point(out, entry, "span", span);
    zg_json_put_point(out, entry, "bricks", bricks);
    zg_json_put_number(out, entry, "brick_count", bricks[ZG_X] * bricks[ZG_Y] * bricks[ZG_Z]);
    zg_json_put_point(out, entry, "overshoot", beyond);
}

static void put_storage(const zg_image *image, int level, zg_json_writer *out, json_object *entry) {
    const zg_image *stored = zg_ome_stored_image(image);
    const zg_array_info *array = stored ? zg_ome_array(stored, level) : nullptr;
    put_integers(out, entry, "shape", image->levels[level].shape, image->rank);
    put_integers(out, entry, "chunks", array ? array->chunk : image->levels[level].chunk,
                 image->rank);
    zg_json_put_text(out, entry, "dtype", zg_dtype_name(image->levels[level].dtype));
    zg_json_put_number(out, entry, "fill", image->levels[level].fill);
    if (!array)
        return;
    zg_json_put_text(out, entry, "path", array->path);
    zg_json_put_text(out, entry, "codecs", array->codecs);
    if (array->sharded)
        put_integers(out, entry, "shards", array->shard, array->rank);
}

static zg_status put_levels(const zg_image *image, zg_json_writer *out, json_object *into,
                            zg_error *err) {
    bool flat = zg_image_size(image, image->space_axis[ZG_Z]) == 1;
    zg_grid *grid = nullptr;
    ZG_TRY(zg_grid_open(image, image->is_labels, flat ? ZG_Z : -1, 0, &grid, err));
    double block[3];
    for (int axis = 0; axis < 3; axis++)
        block[grid->space[axis]] = ldexp(1, grid->block_shift[axis]);
    zg_json_put_point(out, into, "brick", block);
    json_object *list = zg_json_put_list(out, into, "levels");
    for (int level = 0; level < image->level_count; level++) {
        json_object *entry = zg_json_put_object(out, list, nullptr);
        put_integer(out, entry, "level", level);
        put_storage(image, level, out, entry);
        put_bricks(grid, level, out, entry);
    }
    zg_grid_close(&grid);
    return ZG_OK;
}

static void put_breaches(const zg_image *image, zg_json_writer *out, json_object *into) {
    static const char *const rules[] = {
        [ZG_BREACH_SCALE] = "scale", [ZG_BREACH_SHIFT] = "translation", [ZG_BREACH_END] = "end"};
    json_object *list = zg_json_put_list(out, into, "breaches");
    for (int level = 1; level < image->level_count; level++)
        for (int axis = 0; axis < image->rank; axis++) {
            zg_breach breaches[ZG_MAX_BREACHES];
            int count = zg_contract_breaches(image, level, axis, breaches);
            for (const zg_breach *breach = breaches; breach < breaches + count; breach++) {
                json_object *entry = zg_json_put_object(out, list, nullptr);
                put_integer(out, entry, "level", level);
                zg_json_put_text(out, entry, "axis", image->axes[axis].name);
                zg_json_put_text(out, entry, "rule", rules[breach->kind]);
                zg_json_put_number(out, entry, "value", breach->value);
                zg_json_put_numbers(out, entry, "allowed", (double[]){breach->low, breach->high},
                                    2);
            }
        }
}

zg_status zg_inspect_image(const zg_image *image, const zg_io *io, zg_json_writer *out,
                           json_object *into, zg_error *err) {
    const zg_image *stored = zg_ome_stored_image(image);
    zg_json_put_text(out, into, "name", image->name);
    if (stored)
        put_integer(out, into, "zarr_format", zg_ome_array(stored, 0)->format);
    put_outline(image, out, into);
    put_axes(image, out, into);
    put_world(image, out, into);
    put_channels(image, out, into);
    ZG_TRY(put_labels(image, io, out, into, err));
    json_object *wells = image->caption_count > 0 ? zg_json_put_list(out, into, "wells") : nullptr;
    for (size_t i = 0; i < image->caption_count; i++) {
        json_object *entry = zg_json_put_object(out, wells, nullptr);
        zg_box box = zg_affine_box(&image->to_world, &image->captions[i].box);
        zg_json_put_text(out, entry, "name", image->captions[i].text);
        put_bounds(out, entry, &box);
    }
    ZG_TRY(put_levels(image, out, into, err));
    put_breaches(stored ? stored : image, out, into);
    json_object *advice = zg_json_put_list(out, into, "advice");
    if (stored)
        zg_inspect_advise(stored, out, advice);
    return ZG_OK;
}

void zg_inspect_marks(const zg_marks_info *marks, zg_json_writer *out, json_object *into) {
    if (marks->count >= 0)
        put_integer(out, into, "count", marks->count);
    put_integer(out, into, "time_points", marks->time_count);
    zg_json_put(out, into, "strokes", json_object_new_boolean(marks->has_strokes));
    put_bounds(out, into, &marks->bounds);
    json_object *list = zg_json_put_list(out, into, "columns");
    for (size_t i = 0; i < marks->field_count; i++) {
        const zg_mark_field *field = &marks->fields[i];
        json_object *entry = zg_json_put_object(out, list, nullptr);
        zg_json_put_text(out, entry, "name", field->name);
        if (field->is_text)
            put_integer(out, entry, "categories", (int64_t)field->category_count);
        else
            zg_json_put_numbers(out, entry, "range", field->range, 2);
    }
}

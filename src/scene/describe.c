/* What an interface needs to know about a scene's sources. */
#include <stdio.h>

#include "base/numbers.h"
#include "scene/color.h"
#include "scene/form.h"
#include "scene/marks_layer.h"
#include "scene/resolve.h"
#include "scene/values.h"

enum { MAX_LISTED_TIMES = 100000, MAX_LISTED_CHANNELS = 4096, COLOR_STOPS = 9 };

static void put_colors(zg_json_writer *out) {
    json_object *colors = zg_json_put(out, out->root, "colors", json_object_new_object());
    const char *name = nullptr;
    bool is_map = false, is_ramp = false;
    for (size_t i = 0; (name = zg_color_name(i, &is_map)); i++) {
        float table[ZG_COLOR_STEPS][3];
        zg_color_table(name, table, &is_ramp, nullptr);
        json_object *stops = zg_json_put(out, colors, name, json_object_new_array());
        for (int stop = 0; stop < COLOR_STOPS; stop++) {
            const float *rgb = table[stop * (ZG_COLOR_STEPS - 1) / (COLOR_STOPS - 1)];
            char text[32];
            snprintf(text, sizeof text, "#%02x%02x%02x", (unsigned)lroundf(255 * rgb[0]),
                     (unsigned)lroundf(255 * rgb[1]), (unsigned)lroundf(255 * rgb[2]));
            zg_json_put_text(out, stops, nullptr, text);
        }
    }
}

static const char *axis_type(const zg_image *image, int axis) {
    for (int space = 0; space < 3; space++)
        if (image->space_axis[space] == axis)
            return "space";
    return axis == image->time_axis ? "time" : axis == image->channel_axis ? "channel" : "other";
}

static void put_axes(zg_json_writer *out, json_object *object, const zg_layer *layer) {
    const zg_image *image = layer->image;
    json_object *axes = zg_json_put(out, object, "axes", json_object_new_array());
    for (int axis = 0; axis < image->rank; axis++) {
        json_object *entry = zg_json_put(out, axes, nullptr, json_object_new_object());
        zg_json_put_text(out, entry, "name", image->axes[axis].name);
        zg_json_put_text(out, entry, "type", axis_type(image, axis));
        zg_json_put_number(out, entry, "size", (double)zg_image_size(image, axis));
        zg_json_put_text(out, entry, "unit", image->axes[axis].unit);
    }
    int64_t count = zg_image_size(image, image->time_axis);
    if (image->time_axis < 0 || count > MAX_LISTED_TIMES) {
        zg_json_put_text(out, object, "times", nullptr);
        return;
    }
    json_object *times = zg_json_put(out, object, "times", json_object_new_array());
    for (int64_t i = 0; i < count; i++)
        zg_json_put_number(out, times, nullptr, zg_layer_time(layer, i));
}

static void put_levels(zg_json_writer *out, json_object *object, const zg_image *image) {
    json_object *levels = zg_json_put(out, object, "levels", json_object_new_array());
    for (const zg_level *level = image->levels; level < image->levels + image->level_count;
         level++) {
        double shape[3], scale[3];
        for (int space = 0; space < 3; space++) {
            int axis = image->space_axis[space];
            shape[space] = axis < 0 ? 1 : (double)level->shape[axis];
            scale[space] = axis < 0 ? 1 : level->scale[axis];
        }
        json_object *entry = zg_json_put(out, levels, nullptr, json_object_new_object());
        zg_json_put_point(out, entry, "shape", shape);
        zg_json_put_point(out, entry, "scale", scale);
    }
}

static void put_histogram(zg_json_writer *out, json_object *channel, const zg_sample *sample) {
    json_object *histogram = zg_json_put(out, channel, "histogram", json_object_new_object());
    zg_json_put_number(out, histogram, "min", sample->least);
    zg_json_put_number(out, histogram, "max", sample->greatest);
    json_object *counts = zg_json_put(out, histogram, "counts", json_object_new_array());
    for (int bin = 0; bin < ZG_HISTOGRAM_BINS; bin++)
        zg_json_put(out, counts, nullptr, json_object_new_int64(sample->bins[bin]));
    zg_json_put_numbers(out, channel, "window", sample->window, 2);
}

/* Only the first ZG_MAX_SHOWN have a histogram, which bounds what is read. */
static zg_status put_channels(zg_json_writer *out, json_object *object, zg_sources *sources,
                              const zg_image *image, zg_error *err) {
    size_t count = (size_t)ZG_MIN(zg_image_size(image, image->channel_axis), MAX_LISTED_CHANNELS);
    size_t sampled = ZG_MIN(count, ZG_MAX_SHOWN);
    int64_t indexes[ZG_MAX_SHOWN];
    const zg_sample *samples[ZG_MAX_SHOWN];
    for (size_t i = 0; i < ZG_MAX_SHOWN; i++)
        indexes[i] = (int64_t)i;
    ZG_TRY(zg_channel_samples(sources, image, indexes, sampled, samples, nullptr, err));
    json_object *channels = zg_json_put(out, object, "channels", json_object_new_array());
    for (size_t i = 0; i < count; i++) {
        json_object *channel = zg_json_put(out, channels, nullptr, json_object_new_object());
        zg_json_put_text(out, channel, "name",
                         i < image->channel_count ? image->channels[i].name : "");
        if (i < sampled)
            put_histogram(out, channel, samples[i]);
    }
    return ZG_OK;
}

static zg_status put_layer(zg_json_writer *out, json_object *list, const zg_scene *scene,
                           const zg_layer *layer, zg_error *err) {
    json_object *object = zg_json_put(out, list, nullptr, json_object_new_object());
    zg_json_put_text(out, object, "name", layer->name);
    zg_json_put_text(out, object, "kind", zg_layer_kind_names[layer->kind]);
    zg_json_put_numbers(out, object, "to_world", (const double *)layer->to_world.m, 12);
    if (layer->kind == ZG_LAYER_MARKS)
        return zg_describe_marks(out, object, scene, layer, err);
    const zg_image *image = layer->stored;
    double edges[3];
    for (int axis = 0; axis < 3; axis++)
        edges[axis] = zg_affine_edge(&layer->to_world, axis);
    zg_json_put_point(out, object, "voxel_size", edges);
    zg_json_put_text(out, object, "dtype", zg_dtype_name(image->levels[0].dtype));
    put_axes(out, object, layer);
    put_levels(out, object, image);
    json_object *labels = zg_json_put(out, object, "label_images", json_object_new_array());
    for (size_t i = 0; i < image->label_name_count; i++) {
        json_object *entry = zg_json_put(out, labels, nullptr, json_object_new_object());
        zg_json_put_text(out, entry, "name", image->label_names[i]);
        zg_json_put_text(out, entry, "source", image->label_names[i]);
    }
    return layer->kind == ZG_LAYER_IMAGE ? put_channels(out, object, scene->sources, image, err)
                                         : ZG_OK;
}

zg_status zg_scene_describe(zg_scene *scene, char **json, zg_error *err) {
    ZG_TRY(zg_scene_resolve(scene, nullptr, err));
    zg_json_writer out = {json_object_new_object(), false};
    zg_json_put_text(&out, out.root, "unit", scene->unit);
    zg_json_put_text(&out, out.root, "time_unit", scene->time_unit);
    zg_json_put_number(&out, out.root, "time", scene->time);
    zg_box box = zg_scene_bounds(scene);
    json_object *bounds = zg_json_put(&out, out.root, "bounds", json_object_new_object());
    for (int axis = 0; axis < 3; axis++)
        zg_json_put_numbers(&out, bounds, zg_space_axis_names[axis],
                            (double[]){box.low[axis], box.high[axis]}, 2);
    put_colors(&out);
    json_object *layers = zg_json_put(&out, out.root, "layers", json_object_new_array());
    for (int i = 0; i < scene->layer_count; i++) {
        zg_status status = put_layer(&out, layers, scene, &scene->layers[i], err);
        if (status != ZG_OK) {
            json_object_put(out.root);
            return status;
        }
    }
    return zg_json_finish(&out, json, err);
}

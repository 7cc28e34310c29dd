/* Automatic windows, colours, opacity curves and thresholds. None depends on the camera or time. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "scene/color.h"
#include "scene/resolve.h"

static zg_memo_key sample_key(const zg_image *image, int64_t channel) {
    return (zg_memo_key){.kind = "sample", .owner = image, .number = channel};
}

static zg_status take_samples(zg_sources *sources, const zg_image *image, const int64_t *channels,
                              size_t count, const zg_cancel *cancel, zg_error *err) {
    zg_sample *samples = calloc(count, sizeof *samples);
    if (!samples)
        return zg_out_of_memory(err);
    zg_io io = zg_sources_io(sources, cancel);
    zg_status status = zg_image_sample(image, channels, count, samples, &io, err);
    for (size_t i = 0; i < count && status == ZG_OK; i++) {
        zg_memo_key key = sample_key(image, channels[i]);
        void *copy = malloc(sizeof *samples);
        if (copy)
            memcpy(copy, &samples[i], sizeof *samples);
        status = copy ? zg_sources_keep(sources, &key, &copy, free, err) : zg_out_of_memory(err);
    }
    free(samples);
    return status;
}

zg_status zg_channel_samples(zg_sources *sources, const zg_image *image, const int64_t *channels,
                             size_t count, const zg_sample **samples, const zg_cancel *cancel,
                             zg_error *err) {
    int64_t missing[ZG_MAX_SHOWN];
    size_t missing_count = 0;
    for (size_t i = 0; i < count; i++) {
        zg_memo_key key = sample_key(image, channels[i]);
        if (!zg_sources_recall(sources, &key))
            missing[missing_count++] = channels[i];
    }
    if (missing_count > 0)
        ZG_TRY(take_samples(sources, image, missing, missing_count, cancel, err));
    for (size_t i = 0; i < count; i++) {
        zg_memo_key key = sample_key(image, channels[i]);
        samples[i] = zg_sources_recall(sources, &key);
    }
    return ZG_OK;
}

static const zg_channel *suggestion(const zg_layer *layer, const zg_channel_style *style) {
    static const zg_channel none = {};
    const zg_image *image = layer->stored;
    return (size_t)style->index < image->channel_count ? &image->channels[style->index] : &none;
}

static bool has_usable_window(const zg_channel *channel) {
    return channel->has_window && isfinite(channel->window[1] - channel->window[0]) &&
           channel->window[0] != channel->window[1];
}

/* Writers that know nothing of the data give the whole range of its type. */
static bool spans_wide_type(const zg_channel *channel, zg_dtype type) {
    int bits = 8 * (int)zg_dtype_size(type) - zg_dtype_is_signed_integer(type);
    return !zg_dtype_is_float(type) && bits > 8 && channel->window[0] <= 0 &&
           channel->window[1] >= ldexp(1, bits) - 1;
}

static bool needs_sample(const zg_scene *scene, const zg_layer *layer,
                         const zg_channel_style *style) {
    const zg_channel *channel = suggestion(layer, style);
    return (scene->mode == ZG_MODE_ISO && isnan(style->threshold)) ||
           (isnan(style->window[0]) && (!has_usable_window(channel) ||
                                        spans_wide_type(channel, layer->stored->levels[0].dtype)));
}

static void choose_window(zg_scene *scene, const zg_layer *layer, zg_channel_style *style,
                          const zg_sample *sample) {
    const zg_channel *channel = suggestion(layer, style);
    const double *window = channel->window;
    if (sample && !has_usable_window(channel)) {
        window = sample->window;
    } else if (sample && sample->count > 0 &&
               spans_wide_type(channel, layer->stored->levels[0].dtype) &&
               sample->window[1] - sample->window[0] < (window[1] - window[0]) / 32) {
        zg_sources_notice(scene->sources,
                          "the window %g:%g that %s stores for channel %lld would show next to "
                          "nothing, so an automatic one is used",
                          window[0], window[1], layer->name, (long long)style->index);
        window = sample->window;
    }
    style->window[0] = window[channel->inverted];
    style->window[1] = window[!channel->inverted];
}

/* The side of a cube as large as the layer, in its smallest voxel edges. */
static double typical_path(const zg_layer *layer) {
    double volume = 1, smallest = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        double edge = zg_affine_edge(&layer->to_world, axis);
        volume *= edge * (layer->box.high[axis] - layer->box.low[axis]);
        smallest = fmin(smallest, edge);
    }
    return layer->flat ? 1 : cbrt(volume) / smallest;
}

/* Two significant digits, so that the saved scene reads well. */
static double rounded(double value) {
    double scale = pow(10, 1 - floor(log10(value)));
    return round(value * scale) / scale;
}

/* Clear in the background, then rising ever faster, until a few percent of the way through the
 * volume at full signal hides what lies behind. */
static zg_opacity_curve default_curve(const zg_layer *layer, const double window[2]) {
    static const double places[] = {0.15, 0.42, 0.8}, shares[] = {0, 0.12, 1};
    double peak = rounded(ZG_CLAMP(120 / typical_path(layer), 0.01, 0.9));
    zg_opacity_curve curve = {.count = ZG_COUNT(places)};
    for (int i = 0; i < curve.count; i++) {
        int at = window[0] < window[1] ? i : curve.count - 1 - i;
        curve.value[at] = window[0] + places[i] * (window[1] - window[0]);
        curve.opacity[at] = shares[i] * peak;
    }
    return curve;
}

static zg_status resolve_values(zg_scene *scene, zg_layer *layer, const zg_cancel *cancel,
                                zg_error *err) {
    int64_t sampled[ZG_MAX_SHOWN];
    const zg_sample *samples[ZG_MAX_SHOWN];
    size_t count = 0, next = 0;
    zg_channel_style *end = layer->channels + layer->channel_count;
    for (const zg_channel_style *style = layer->channels; style < end; style++)
        if (style->visible && needs_sample(scene, layer, style))
            sampled[count++] = style->index;
    ZG_TRY(zg_channel_samples(scene->sources, layer->stored, sampled, count, samples, cancel, err));
    for (zg_channel_style *style = layer->channels; style < end; style++) {
        if (!style->visible)
            continue;
        const zg_sample *sample =
            next < count && sampled[next] == style->index ? samples[next++] : nullptr;
        if (isnan(style->window[0]))
            choose_window(scene, layer, style, sample);
        if (sample && scene->mode == ZG_MODE_ISO && isnan(style->threshold))
            style->threshold = sample->threshold;
        if (scene->mode == ZG_MODE_COMPOSITE && style->opacity.count == 0)
            style->opacity = default_curve(layer, style->window);
    }
    if (scene->mode == ZG_MODE_ATTENUATED_MIP && isnan(scene->attenuation))
        scene->attenuation = rounded(ZG_CLAMP(12 / typical_path(layer), 1e-4, 0.5));
    return ZG_OK;
}

static bool color_is_shown(const zg_scene *scene, const char *color) {
    for (const zg_layer *layer = scene->layers; layer < scene->layers + scene->layer_count; layer++)
        for (int i = 0; layer->visible && i < layer->channel_count; i++)
            if (layer->channels[i].visible && !strcmp(layer->channels[i].color, color))
                return true;
    return false;
}

static void choose_color(const zg_scene *scene, const zg_layer *layer, zg_channel_style *style,
                         int place, int shown) {
    const zg_channel *channel = suggestion(layer, style);
    const uint8_t *rgb = channel->color;
    if (channel->has_color && (rgb[0] || rgb[1] || rgb[2])) {
        snprintf(style->color, sizeof style->color, "#%02x%02x%02x", rgb[0], rgb[1], rgb[2]);
        return;
    }
    const char *color = zg_color_default(place, shown);
    for (int other = 1; other < shown && color_is_shown(scene, color); other++)
        color = zg_color_default((place + other) % shown, shown);
    snprintf(style->color, sizeof style->color, "%s", color);
}

zg_status zg_resolve_styles(zg_scene *scene, const zg_cancel *cancel, zg_error *err) {
    int shown = 0, place = 0;
    zg_scene_shape(scene, nullptr, nullptr, &shown);
    if (shown > ZG_MAX_SHOWN)
        return zg_fail(err, ZG_ERR_LIMIT, "%d channels are shown, past the limit of %d", shown,
                       ZG_MAX_SHOWN);
    for (zg_layer *layer = scene->layers; layer < scene->layers + scene->layer_count; layer++) {
        if (layer->kind == ZG_LAYER_LABELS && isnan(layer->labels.opacity))
            layer->labels.opacity = shown > 0 ? 0.5 : 1;
        if (layer->kind != ZG_LAYER_IMAGE || !layer->visible)
            continue;
        ZG_TRY(resolve_values(scene, layer, cancel, err));
        for (int i = 0; i < layer->channel_count; i++) {
            zg_channel_style *style = &layer->channels[i];
            if (style->visible && !*style->color)
                choose_color(scene, layer, style, place, shown);
            place += style->visible;
        }
    }
    return ZG_OK;
}

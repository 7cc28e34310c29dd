/* Which time point, and which index on every other axis, each layer shows. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "ome/units.h"
#include "scene/edit.h"
#include "scene/resolve.h"
#include "scene/timestamps.h"
#include "scene/values.h"

/* A time axis, even or not. */
typedef struct {
    const double *times;
    double origin, step;
    int64_t count;
    const char *unit;
} timeline;

static timeline timeline_of(const zg_image *image, const double *times) {
    const zg_axis *axis = &image->axes[image->time_axis];
    return (timeline){times, axis->origin, axis->step, zg_image_size(image, image->time_axis),
                      axis->unit};
}

static timeline shown_timeline(const zg_layer *layer) {
    timeline line = timeline_of(layer->stored, layer->times);
    if (layer->timestamps && !*line.unit)
        line.unit = "second";
    return line;
}

static double time_at(const timeline *line, int64_t index) {
    return line->times ? line->times[index] : line->origin + line->step * (double)index;
}

double zg_layer_time(const zg_layer *layer, int64_t index) {
    timeline line = shown_timeline(layer);
    return time_at(&line, index);
}

/* Halfway between two, the later one, as for positions. */
static int64_t nearest_index(const timeline *line, double time) {
    int64_t low = 0, high = line->count - 1;
    double direction = time_at(line, high) < time_at(line, 0) ? -1 : 1;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        double boundary = time_at(line, middle) / 2 + time_at(line, middle + 1) / 2;
        if (direction * time < direction * boundary)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static bool is_timed(const timeline *line) {
    return line->times || *line->unit || line->step != 1 || line->origin != 0;
}

static bool has_time(const zg_layer *layer) {
    return layer->stored && layer->stored->time_axis >= 0;
}

const zg_layer *zg_scene_clock(const zg_scene *scene) {
    const zg_layer *still = nullptr;
    for (const zg_layer *layer = scene->layers; layer < scene->layers + scene->layer_count;
         layer++) {
        if (has_time(layer) && zg_image_size(layer->stored, layer->stored->time_axis) > 1)
            return layer;
        if (has_time(layer) && !still)
            still = layer;
    }
    return still;
}

/* The time point of `layer` that goes with the one that `guide` shows. A file of timestamps that
 * only the guide has says nothing about the other, so their metadata is compared instead. */
static int64_t matching_index(zg_scene *scene, const zg_layer *layer, const zg_layer *guide) {
    timeline own = shown_timeline(layer), other = shown_timeline(guide);
    int64_t index = guide->index[guide->stored->time_axis];
    if (guide->timestamps && !layer->timestamps)
        other = timeline_of(guide->stored, guide->stored->times);
    if (own.count == 1)
        return 0;
    /* Programs that write labels often leave their time step at 1. */
    bool is_segmentation = layer->kind == ZG_LAYER_LABELS && own.step == 1 && !own.times;
    if (own.count == other.count && (is_segmentation || !(is_timed(&own) && is_timed(&other))))
        return index;
    double from = zg_unit_seconds(other.unit), to = zg_unit_seconds(own.unit);
    double time = !is_timed(&own) ? (double)index
                                  : time_at(&other, index) * (from > 0 && to > 0 ? from / to : 1);
    int64_t nearest = nearest_index(&own, time);
    double gap = fabs(time_at(&own, nearest) - time_at(&own, nearest ? nearest - 1 : 1));
    if ((nearest == 0 || nearest == own.count - 1) && fabs(time - time_at(&own, nearest)) >= gap)
        zg_sources_notice(scene->sources,
                          "%s does not cover every time shown; its nearest time point is drawn",
                          layer->name);
    return nearest;
}

static zg_status load_times(zg_scene *scene, zg_layer *layer, zg_error *err) {
    const zg_image *image = layer->stored;
    layer->times = image->times;
    if (!layer->timestamps)
        return ZG_OK;
    if (image->time_axis < 0)
        return zg_fail(err, ZG_ERR_USAGE, "--timestamps: %s has no time axis", layer->name);
    zg_memo_key key = {.kind = "timestamps", .owner = image};
    ZG_TRY(zg_sources_admit(scene->sources, nullptr, layer->timestamps, &key.text, err));
    void *kept = zg_sources_recall(scene->sources, &key);
    if (!kept) {
        timeline line = shown_timeline(layer);
        double *times = nullptr;
        ZG_TRY(zg_timestamps_read(key.text, line.count, line.unit, &times, err));
        kept = times;
        ZG_TRY(zg_sources_keep(scene->sources, &key, &kept, free, err));
    }
    layer->times = kept;
    return ZG_OK;
}

int64_t zg_scene_index_on(const zg_scene *scene, const zg_image *image, int axis) {
    for (int i = scene->at.count - 1; i >= 0 && axis >= 0; i--)
        if (zg_image_axis_named(image, scene->at.entries[i].axis) == axis)
            return scene->at.entries[i].index;
    return -1;
}

static bool has_marks(const zg_scene *scene) {
    return zg_scene_owner(scene, ZG_IN_MARKS, 0);
}

static zg_status no_such_axis(const zg_scene *scene, const char *name, zg_error *err) {
    const zg_layer *first = zg_scene_first_grid(scene);
    char names[ZG_MAX_RANK * (ZG_NAME_SIZE + 2)] = "", *end = names;
    for (int axis = 0; first && axis < first->stored->rank; axis++)
        end = stpcpy(stpcpy(end, axis ? ", " : "; it has "), first->stored->axes[axis].name);
    return zg_fail(err, ZG_ERR_USAGE, "--at: %s has no axis '%s'%s",
                   first ? first->name : scene->layers[0].name, name, names);
}

/* An index counts on the first layer with that axis, or for time on the scene's clock. */
static zg_status check_entry(const zg_scene *scene, const char *name, int64_t index,
                             zg_error *err) {
    for (const zg_layer *layer = scene->layers; layer < scene->layers + scene->layer_count;
         layer++) {
        int axis = layer->stored ? zg_image_axis_named(layer->stored, name) : -1;
        if (axis < 0)
            continue;
        if (axis == layer->stored->time_axis) {
            layer = zg_scene_clock(scene);
            axis = layer->stored->time_axis;
        }
        int64_t size = zg_image_size(layer->stored, axis);
        if (index >= 0 && index < size)
            return ZG_OK;
        return zg_fail(err, ZG_ERR_USAGE, "--at: %s=%lld is out of range; %s has 0 to %lld", name,
                       (long long)index, layer->name, (long long)size - 1);
    }
    bool is_time = zg_is_word(name, "t");
    if ((zg_is_word(name, "z") && zg_scene_first_grid(scene)) || (is_time && has_marks(scene)) ||
        (index == 0 && (is_time || zg_is_word(name, "c"))))
        return ZG_OK;
    return no_such_axis(scene, name, err);
}

static int64_t index_or_default(const zg_scene *scene, const zg_image *image, int axis) {
    int64_t index = zg_scene_index_on(scene, image, axis);
    return ZG_CLAMP(index < 0 ? image->default_index[axis] : index, 0,
                    zg_image_size(image, axis) - 1);
}

static zg_status resolve_clock(zg_scene *scene, zg_layer *clock, zg_error *err) {
    timeline line = shown_timeline(clock);
    int axis = clock->stored->time_axis;
    /* Marks can run in time over an image that stands still. */
    bool for_marks = line.count == 1 && has_marks(scene) && !isnan(scene->wanted_time);
    clock->index[axis] = isnan(scene->wanted_time) ? index_or_default(scene, clock->stored, axis)
                                                   : nearest_index(&line, scene->wanted_time);
    scene->time = for_marks ? scene->wanted_time : time_at(&line, clock->index[axis]);
    snprintf(scene->time_unit, sizeof scene->time_unit, "%s", line.unit);
    return for_marks
               ? ZG_OK
               : zg_scene_set_index(scene, clock->stored->axes[axis].name, clock->index[axis], err);
}

static zg_status resolve_layer(zg_scene *scene, int at, const zg_layer *clock, zg_error *err) {
    zg_layer *layer = &scene->layers[at];
    const zg_image *image = layer->stored;
    for (int axis = 0; axis < image->rank; axis++) {
        if (axis == image->time_axis && layer != clock) {
            const zg_layer *parent = zg_scene_parent(scene, at);
            bool follows = layer->kind == ZG_LAYER_LABELS && parent && has_time(parent) &&
                           shown_timeline(parent).count > 1;
            layer->index[axis] = matching_index(scene, layer, follows ? parent : clock);
        } else if (axis != image->time_axis && axis != image->channel_axis &&
                   !zg_image_is_space(image, axis)) {
            layer->index[axis] = index_or_default(scene, image, axis);
            if (zg_scene_index_on(scene, image, axis) < 0 && scene->at.count < ZG_MAX_RANK)
                ZG_TRY(zg_scene_set_index(scene, image->axes[axis].name, layer->index[axis], err));
        }
    }
    int64_t channel = zg_scene_index_on(scene, image, image->channel_axis);
    if (layer->kind != ZG_LAYER_IMAGE || channel < 0 ||
        channel >= zg_image_size(image, image->channel_axis))
        return ZG_OK;
    zg_layer_hide_channels(layer);
    return zg_layer_show_channel(layer, channel, &scene->cursor.next_channel, err);
}

zg_status zg_resolve_indexes(zg_scene *scene, zg_error *err) {
    for (int i = 0; i < scene->at.count; i++)
        ZG_TRY(check_entry(scene, scene->at.entries[i].axis, scene->at.entries[i].index, err));
    for (int at = 0; at < scene->layer_count; at++)
        if (scene->layers[at].kind != ZG_LAYER_MARKS)
            ZG_TRY(load_times(scene, &scene->layers[at], err));
    zg_layer *clock = (zg_layer *)zg_scene_clock(scene);
    scene->time = scene->wanted_time;
    *scene->time_unit = 0;
    if (clock)
        ZG_TRY(resolve_clock(scene, clock, err));
    else if (!isnan(scene->wanted_time) && !has_marks(scene))
        return zg_fail(err, ZG_ERR_USAGE, "--time: %s has no time axis", scene->layers[0].name);
    for (int at = 0; at < scene->layer_count; at++)
        if (scene->layers[at].kind != ZG_LAYER_MARKS)
            ZG_TRY(resolve_layer(scene, at, clock, err));
    return ZG_OK;
}

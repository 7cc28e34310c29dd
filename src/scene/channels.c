/* Which channels of an image layer are shown, and in what order. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "scene/layers.h"
#include "scene/values.h"

enum { MAX_STYLES = 4096 };

zg_status zg_layer_channel(zg_layer *layer, int64_t index, const zg_channel_style *fresh,
                           int *place, zg_error *err) {
    for (*place = 0; *place < layer->channel_count; ++*place)
        if (layer->channels[*place].index == index)
            return ZG_OK;
    if (layer->channel_count == MAX_STYLES)
        return zg_fail(err, ZG_ERR_LIMIT, "a layer styles at most %d channels", MAX_STYLES);
    zg_channel_style *grown = realloc(layer->channels, (size_t)(*place + 1) * sizeof *grown);
    if (!grown)
        return zg_out_of_memory(err);
    grown[*place] = *fresh;
    grown[*place].index = index;
    grown[*place].visible = false;
    layer->channels = grown;
    layer->channel_count++;
    return ZG_OK;
}

void zg_layer_move_channel(zg_layer *layer, int from, int to) {
    zg_channel_style moved = layer->channels[from];
    for (int step = to > from ? 1 : -1; from != to; from += step)
        layer->channels[from] = layer->channels[from + step];
    layer->channels[to] = moved;
}

zg_status zg_layer_show_channel(zg_layer *layer, int64_t index, const zg_channel_style *fresh,
                                zg_error *err) {
    int place = 0;
    ZG_TRY(zg_layer_channel(layer, index, fresh, &place, err));
    if (layer->channels[place].visible)
        return ZG_OK;
    int last = layer->channel_count - 1;
    while (last > place && !layer->channels[last].visible)
        last--;
    layer->channels[place].visible = true;
    zg_layer_move_channel(layer, place, last);
    return ZG_OK;
}

void zg_layer_hide_channels(zg_layer *layer) {
    for (int i = 0; i < layer->channel_count; i++)
        layer->channels[i].visible = false;
}

zg_status zg_layer_show_active(zg_scene *scene, zg_layer *layer, zg_error *err) {
    const zg_image *image = layer->stored;
    const zg_channel_style *fresh = &scene->cursor.next_channel;
    int64_t count = zg_image_size(image, image->channel_axis);
    int64_t described = ZG_MIN(count, (int64_t)image->channel_count);
    bool any_active = false;
    for (int64_t i = 0; i < described; i++)
        any_active |= image->channels[i].active;
    zg_layer_hide_channels(layer);
    int shown = 0, place = 0;
    for (int64_t i = 0; i < count && shown < ZG_MAX_SHOWN; i++) {
        if (i >= described || !any_active || image->channels[i].active) {
            ZG_TRY(zg_layer_show_channel(layer, i, fresh, err));
            if (++shown == ZG_MAX_SHOWN && i + 1 < count)
                zg_sources_notice(scene->sources,
                                  "%s has %lld channels; without --channel, the first %d are shown",
                                  layer->name, (long long)count, shown);
        } else if (i < ZG_MAX_SHOWN) {
            ZG_TRY(zg_layer_channel(layer, i, fresh, &place, err));
        }
    }
    return ZG_OK;
}

static zg_status no_such_channel(const zg_layer *layer, const char *text, int64_t count,
                                 zg_error *err) {
    char names[512] = "";
    size_t used = 0;
    const zg_image *image = layer->stored;
    for (size_t i = 0; i < image->channel_count && used < sizeof names; i++)
        if (*image->channels[i].name)
            used += (size_t)snprintf(names + used, sizeof names - used, "%s %s", used ? "," : ":",
                                     image->channels[i].name);
    if (count == 1)
        return zg_fail(err, ZG_ERR_USAGE, "%s has no channel '%s', only channel 0%s", layer->name,
                       text, names);
    return zg_fail(err, ZG_ERR_USAGE, "%s has no channel '%s'; its channels are 0 to %lld%s",
                   layer->name, text, (long long)count - 1, names);
}

/* An index comes first, then a name, then a name in another letter case. */
zg_status zg_layer_find_channel(const zg_layer *layer, const char *text, int64_t *index,
                                zg_error *err) {
    const zg_image *image = layer->stored;
    int64_t count = zg_image_size(image, image->channel_axis);
    if (zg_parse_integer(text, index) && *index >= 0 && *index < count)
        return ZG_OK;
    for (int exact = 1; exact >= 0 && *text; exact--) {
        int matches = 0;
        for (int64_t i = 0; i < ZG_MIN(count, (int64_t)image->channel_count); i++) {
            const char *name = image->channels[i].name;
            if (exact ? !strcmp(name, text) : zg_is_word(name, text)) {
                *index = i;
                matches++;
            }
        }
        if (matches > 1)
            return zg_fail(err, ZG_ERR_USAGE, "%d channels of %s are named '%s'; give an index",
                           matches, layer->name, text);
        if (matches)
            return ZG_OK;
    }
    return no_such_channel(layer, text, count, err);
}

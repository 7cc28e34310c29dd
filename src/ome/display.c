#include "ome/display.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

static bool read_color(const char *text, uint8_t color[3]) {
    if (!text)
        return false;
    text += *text == '#';
    size_t length = strlen(text);
    if (strspn(text, "0123456789abcdefABCDEF") != length || (length != 6 && length != 8))
        return false;
    unsigned long rgb = strtoul(text, nullptr, 16) >> (length == 8 ? 8 : 0);
    for (int i = 0; i < 3; i++)
        color[i] = (uint8_t)(rgb >> (16 - 8 * i));
    return rgb != 0; /* black would hide the channel */
}

/* Writers with no window to give put in the range of another type. One that spans the data's own
 * type may be meant: the scene judges that against the pixels. */
static bool is_useful_window(const double window[2], zg_dtype type) {
    double low = fmin(window[0], window[1]), high = fmax(window[0], window[1]);
    if (!isfinite(window[0]) || !isfinite(window[1]) || low == high)
        return false;
    if (zg_dtype_is_float(type))
        return high - low < 1e30 && !(low == 0 && high == UINT16_MAX);
    double span = ldexp(1, 8 * (int)zg_dtype_size(type));
    double least = zg_dtype_is_signed_integer(type) ? -span / 2 : 0, greatest = least + span - 1;
    return high > least && low < greatest && high - low <= 4 * span;
}

/* Writers give flags as booleans, numbers and strings. */
static bool read_flag(json_object *value, bool otherwise) {
    double number = otherwise;
    if (json_object_is_type(value, json_type_boolean))
        return json_object_get_boolean(value);
    if (zg_json_is(value, "true") || zg_json_is(value, "false"))
        return zg_json_is(value, "true");
    zg_json_number(value, &number);
    return number != 0;
}

static void read_channel(json_object *entry, zg_dtype type, zg_channel *channel) {
    json_object *window = zg_json_get(entry, "window");
    if (!zg_ome_word(zg_json_get(entry, "label"), channel->name, sizeof channel->name))
        zg_ome_word(zg_json_get(entry, "name"), channel->name, sizeof channel->name);
    channel->active = read_flag(zg_json_get(entry, "active"), true);
    channel->inverted = read_flag(zg_json_get(entry, "inverted"), false);
    channel->has_color = read_color(zg_json_text(zg_json_get(entry, "color")), channel->color);
    channel->has_window = zg_json_number(zg_json_get(window, "start"), &channel->window[0]) &&
                          zg_json_number(zg_json_get(window, "end"), &channel->window[1]) &&
                          is_useful_window(channel->window, type);
}

/* Three or four bytes side by side for each pixel are a colour photograph. */
static bool is_photograph(const zg_image *image, zg_dtype type) {
    int64_t count = zg_image_size(image, image->channel_axis);
    return image->channel_axis == image->rank - 1 && (count == 3 || count == 4) && type == ZG_UINT8;
}

static void suggest_photograph(zg_image *image) {
    for (size_t i = 0; i < 3; i++) {
        zg_channel *channel = &image->channels[i];
        *channel = (zg_channel){.active = true, .has_color = true, .has_window = true};
        channel->color[i] = UINT8_MAX;
        channel->window[1] = UINT8_MAX;
    }
}

static void settle_active(zg_image *image, bool greyscale) {
    size_t active = 0;
    for (size_t i = 0; i < image->channel_count; i++)
        active += image->channels[i].active;
    for (size_t i = 0; i < image->channel_count; i++) {
        zg_channel *channel = &image->channels[i];
        channel->active |= active == 0;
        if (greyscale && active == 1 && channel->active) {
            channel->has_color = true;
            memset(channel->color, UINT8_MAX, sizeof channel->color);
        }
    }
}

static void read_default_index(json_object *value, int axis, zg_image *image) {
    int64_t index = -1;
    if (axis >= 0 && zg_json_integer(value, &index) && index >= 0 &&
        index < zg_image_size(image, axis))
        image->default_index[axis] = index;
}

zg_status zg_ome_read_channels(json_object *omero, zg_dtype stored_type, zg_image *image,
                               zg_error *err) {
    json_object *entries = zg_json_get(omero, "channels"), *defaults = zg_json_get(omero, "rdefs");
    read_default_index(zg_json_get(defaults, "defaultT"), image->time_axis, image);
    read_default_index(zg_json_get(defaults, "defaultZ"), image->space_axis[ZG_Z], image);

    size_t stored = (size_t)zg_image_size(image, image->channel_axis);
    bool photograph = zg_json_count(entries) == 0 && is_photograph(image, stored_type);
    size_t count = photograph ? stored : ZG_MIN(zg_json_count(entries), stored);
    if (count == 0)
        return ZG_OK;
    image->channels = calloc(count, sizeof *image->channels);
    if (!image->channels)
        return zg_out_of_memory(err);
    image->channel_count = count;
    for (size_t i = 0; !photograph && i < count; i++)
        read_channel(zg_json_at(entries, i), stored_type, &image->channels[i]);
    if (photograph)
        suggest_photograph(image);
    settle_active(image, zg_json_is(zg_json_get(defaults, "model"), "greyscale"));
    return ZG_OK;
}

typedef struct {
    zg_label_color color;
    size_t position;
} listed_color;

static bool read_label_color(json_object *entry, zg_label_color *color) {
    json_object *id = zg_json_get(entry, "label-value"), *rgba = zg_json_get(entry, "rgba");
    int64_t small = 0;
    if (zg_json_integer(id, &small))
        color->id = (uint64_t)small;
    else if (json_object_is_type(id, json_type_int))
        color->id = json_object_get_uint64(id);
    else
        return false;
    size_t count = zg_json_count(rgba);
    double values[4] = {0, 0, 0, NAN}, greatest = 0;
    bool fractions = false;
    for (size_t i = 0; i < count && i < 4; i++) {
        if (!zg_json_number(zg_json_at(rgba, i), &values[i]) || !(values[i] >= 0))
            return false;
        greatest = fmax(greatest, values[i]);
        fractions |= json_object_is_type(zg_json_at(rgba, i), json_type_double);
    }
    double unit = fractions && greatest <= 1 ? UINT8_MAX : 1; /* as matplotlib gives them */
    for (int i = 0; i < 4; i++)
        color->rgba[i] = (uint8_t)lround(fmin(unit * values[i], UINT8_MAX));
    return count == 3 || count == 4;
}

static int by_id_then_position(const void *left, const void *right) {
    const listed_color *a = left, *b = right;
    if (a->color.id != b->color.id)
        return a->color.id < b->color.id ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

/* OMERO exports give every mask the same grey, which would merge all the objects that touch. */
static bool is_placeholder_table(const listed_color *listed, size_t count) {
    enum { FEWEST = 8 };
    for (size_t i = 1; i < count; i++)
        if (memcmp(listed[i].color.rgba, listed[0].color.rgba, sizeof listed->color.rgba) != 0)
            return false;
    const uint8_t *rgba = listed->color.rgba;
    return count >= FEWEST && rgba[0] == rgba[1] && rgba[1] == rgba[2] && rgba[3] > 0;
}

zg_status zg_ome_read_label_colors(json_object *image_label, zg_image *image, zg_error *err) {
    json_object *entries = zg_json_get(image_label, "colors");
    size_t total = zg_json_count(entries), count = 0;
    if (total == 0)
        return ZG_OK;
    listed_color *listed = calloc(total, sizeof *listed);
    image->label_colors = calloc(total, sizeof *image->label_colors);
    if (!listed || !image->label_colors) {
        free(listed);
        return zg_out_of_memory(err);
    }
    for (size_t i = 0; i < total; i++) {
        listed[count].position = i;
        count += read_label_color(zg_json_at(entries, i), &listed[count].color);
    }
    if (is_placeholder_table(listed, count))
        count = 0;
    qsort(listed, count, sizeof *listed, by_id_then_position);
    for (size_t i = 0; i < count; i++)
        if (i + 1 == count || listed[i + 1].color.id != listed[i].color.id) /* the last one wins */
            image->label_colors[image->label_color_count++] = listed[i].color;
    free(listed);
    return ZG_OK;
}

#include "scene/color.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/numbers.h"
#include "scene/values.h"

enum { MAX_STOPS = 17 };

/* Evenly spaced colours, as 0xRRGGBB. One alone is a ramp from black. */
typedef struct {
    const char *name;
    int count;
    uint32_t stops[MAX_STOPS];
} palette;

static const palette palettes[] = {
    {"grey", 1, {0xffffff}},
    {"red", 1, {0xff0000}},
    {"green", 1, {0x00ff00}},
    {"blue", 1, {0x0000ff}},
    {"cyan", 1, {0x00ffff}},
    {"magenta", 1, {0xff00ff}},
    {"yellow", 1, {0xffff00}},
    {"orange", 1, {0xff8000}},
    {"azure", 1, {0x0080ff}},
    {"purple", 1, {0xa040ff}},
    {"gray", 1, {0xffffff}},
    {"white", 1, {0xffffff}},
    {"black", 1, {0x000000}},
    {"viridis",
     11,
     {0x440154, 0x482475, 0x414487, 0x355f8d, 0x2a788e, 0x21918c, 0x22a884, 0x44bf70, 0x7ad151,
      0xbddf26, 0xfde725}},
    {"magma",
     11,
     {0x000004, 0x140e36, 0x3b0f70, 0x641a80, 0x8c2981, 0xb73779, 0xde4968, 0xf7705c, 0xfe9f6d,
      0xfecf92, 0xfcfdbf}},
    {"inferno",
     11,
     {0x000004, 0x160b39, 0x420a68, 0x6a176e, 0x932667, 0xbc3754, 0xdd513a, 0xf37819, 0xfca50a,
      0xf6d746, 0xfcffa4}},
    {"plasma",
     11,
     {0x0d0887, 0x41049d, 0x6a00a8, 0x8f0da4, 0xb12a90, 0xcc4778, 0xe16462, 0xf2844b, 0xfca636,
      0xfcce25, 0xf0f921}},
    {"cividis", 6, {0x00224e, 0x35456c, 0x666970, 0x948e77, 0xc8b866, 0xfee838}},
    {"turbo",
     11,
     {0x30123b, 0x4559cb, 0x3e9bfe, 0x19d5cd, 0x46f884, 0xa4fc3c, 0xe1dd37, 0xfea431, 0xf05b12,
      0xc32503, 0x7a0403}},
    {"hot", 4, {0x000000, 0xff0000, 0xffff00, 0xffffff}},
    {"fire", 7, {0x000000, 0x3c00b4, 0xa8008c, 0xe64100, 0xff9b00, 0xffe600, 0xffffff}},
    {"ice", 5, {0x000000, 0x14286e, 0x2878be, 0x82d2e6, 0xffffff}},
    {"coolwarm", 5, {0x3b4cc0, 0x8db0fe, 0xdddddd, 0xf4987a, 0xb40426}},
};

const char *zg_color_name(size_t index, bool *is_map) {
    if (index >= ZG_COUNT(palettes))
        return nullptr;
    *is_map = palettes[index].count > 1;
    return palettes[index].name;
}

static bool parse_hex(const char *text, size_t length, uint32_t *rgb) {
    bool marked = length > 0 && text[0] == '#';
    text += marked;
    length -= marked;
    if (!(length == 6 || (length == 3 && marked)) ||
        strspn(text, "0123456789abcdefABCDEF") != length)
        return false;
    *rgb = (uint32_t)strtoul(text, nullptr, 16);
    if (length == 3)
        *rgb = ((*rgb & 0xf00) << 8 | (*rgb & 0xf0) << 4 | (*rgb & 0xf)) * 0x11;
    return true;
}

static bool parse_word(const char *text, size_t length, palette *found) {
    for (size_t i = 0; i < ZG_COUNT(palettes); i++) {
        if (strlen(palettes[i].name) == length && !strncasecmp(palettes[i].name, text, length)) {
            *found = palettes[i];
            return true;
        }
    }
    found->count = 1;
    return parse_hex(text, length, &found->stops[0]);
}

/* R,G,B from 0 to 255, or from 0 to 1 if none is greater. */
static bool parse_components(const char *text, palette *found) {
    double rgb[3];
    if (zg_parse_numbers(text, rgb, 3) != 3)
        return false;
    double greatest = fmax(rgb[0], fmax(rgb[1], rgb[2]));
    *found = (palette){.count = 1};
    for (int i = 0; i < 3; i++) {
        if (rgb[i] < 0 || rgb[i] > 255)
            return false;
        found->stops[0] =
            found->stops[0] << 8 | (uint32_t)lround(rgb[i] * (greatest > 1 ? 1 : 255));
    }
    return true;
}

/* Plain colours with commas between them. */
static bool parse_stops(const char *text, palette *found) {
    for (found->count = 0; found->count < MAX_STOPS; text++) {
        text += strspn(text, " ");
        size_t length = strcspn(text, ",");
        palette stop;
        if (!parse_word(text, length, &stop) || stop.count != 1)
            return false;
        found->stops[found->count++] = stop.stops[0];
        text += length;
        if (!*text)
            return true;
    }
    return false;
}

static float component(uint32_t rgb, int which) {
    return (float)(rgb >> (16 - 8 * which) & 0xff) / 255;
}

static void fill_table(const palette *map, bool reversed, float table[ZG_COLOR_STEPS][3]) {
    for (int step = 0; step < ZG_COLOR_STEPS; step++) {
        int from_start = reversed ? ZG_COLOR_STEPS - 1 - step : step;
        float position = (float)(from_start * (map->count - 1)) / (ZG_COLOR_STEPS - 1);
        int before = ZG_MIN((int)position, map->count - 2);
        for (int c = 0; c < 3; c++) {
            float low = component(map->stops[before], c);
            float high = component(map->stops[before + 1], c);
            table[step][c] = low + (position - (float)before) * (high - low);
        }
    }
}

zg_status zg_color_table(const char *name, float table[ZG_COLOR_STEPS][3], bool *is_ramp,
                         zg_error *err) {
    size_t length = strlen(name);
    bool reversed = length > 2 && !strcasecmp(name + length - 2, "_r");
    palette map;
    if (!parse_word(name, length - (reversed ? 2 : 0), &map) && !parse_stops(name, &map) &&
        !parse_components(name, &map))
        return zg_fail(err, ZG_ERR_USAGE,
                       "'%s' is no colour or colour map; try grey, green, magenta, '#ff8000', "
                       "viridis, inferno or a list such as black,red,white",
                       name);
    *is_ramp = map.count == 1 && !reversed;
    if (map.count == 1)
        map = (palette){.count = 2, .stops = {0, map.stops[0]}};
    if (table)
        fill_table(&map, reversed, table);
    return ZG_OK;
}

const char *zg_color_default(int place, int shown) {
    static const char *const few[3][3] = {{"grey"}, {"green", "magenta"}, {"red", "green", "blue"}};
    static const char *const many[] = {"cyan",   "magenta", "yellow", "green",
                                       "orange", "azure",   "red",    "purple"};
    return shown <= 3 ? few[shown - 1][place] : many[place % (int)ZG_COUNT(many)];
}

/* The options of marks layers. */
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/decimal.h"
#include "marks/table.h"
#include "ome/units.h"
#include "scene/values.h"

static const char *const decimals[] = {"point", "comma", nullptr};

/* zg_mark_size: world units, or pixels as in "2px". */
static zg_status parse_size(const zg_option *option, const char *text, void *field, zg_error *err) {
    zg_mark_size size = {NAN, false};
    if (!zg_option_unsets(option, text)) {
        char *end = nullptr;
        size.value = zg_decimal_parse(text, &end);
        end += strspn(end, " ");
        size.in_pixels = !strcasecmp(end, "px");
        if (!(size.value > 0 && size.value <= 1e30) || (*end && !size.in_pixels))
            return zg_option_malformed(option, text, err);
        if (size.in_pixels && size.value > 256)
            return zg_fail(err, ZG_ERR_USAGE, "%s is past the limit of 256px", text);
    }
    *(zg_mark_size *)field = size;
    return ZG_OK;
}

static json_object *size_to_json(const zg_option *option, const void *field) {
    const zg_mark_size *size = field;
    char number[ZG_DECIMAL_SIZE], text[ZG_DECIMAL_SIZE + 2];
    if (!size->in_pixels)
        return isnan(size->value) ? zg_json_unset(option) : zg_json_new_number(size->value);
    snprintf(text, sizeof text, "%spx", zg_decimal_format(size->value, number));
    return json_object_new_string(text);
}

static json_object *text_to_json(const zg_option *option, const void *field) {
    return zg_type_text.to_json(option, field);
}

static zg_status parse_columns(const zg_option *option, const char *text, void *field,
                               zg_error *err) {
    if (!zg_option_unsets(option, text))
        ZG_TRY(zg_check_role_choices(text, err));
    return zg_type_text.parse(option, text, field, err);
}

static zg_status parse_unit(const zg_option *option, const char *text, void *field, zg_error *err) {
    bool in_voxels = zg_is_word(text, "voxel") || zg_is_word(text, "pixel");
    if (!in_voxels && !zg_is_word(text, "world") && !zg_option_unsets(option, text) &&
        zg_unit_metres(text) == 0)
        return zg_fail(err, ZG_ERR_USAGE, "'%s' is not voxel, world or a length such as nm", text);
    return zg_type_text.parse(option, in_voxels ? "voxel" : text, field, err);
}

/* One number stands for every axis. */
static zg_status parse_scale(const zg_option *option, const char *text, void *field,
                             zg_error *err) {
    double scale = 0;
    if (zg_parse_numbers(text, &scale, 1) != 1)
        return zg_type_point.parse(option, text, field, err);
    if (fabs(scale) > option->high)
        return zg_option_malformed(option, text, err);
    memcpy(field, (double[]){scale, scale, scale}, sizeof(double[3]));
    return ZG_OK;
}

static json_object *scale_to_json(const zg_option *option, const void *field) {
    return zg_type_point.to_json(option, field);
}

/* A number, where "all" is infinite and "auto" is NaN. */
static zg_status parse_extent(const zg_option *option, const char *text, void *field,
                              zg_error *err) {
    if (!zg_is_word(text, "all"))
        return zg_type_number.parse(option, text, field, err);
    *(double *)field = INFINITY;
    return ZG_OK;
}

static json_object *extent_to_json(const zg_option *option, const void *field) {
    return isinf(*(const double *)field) ? json_object_new_string("all")
                                         : zg_type_number.to_json(option, field);
}

static const zg_option_type size_type = {.parse = parse_size, .to_json = size_to_json};
static const zg_option_type columns_type = {.parse = parse_columns, .to_json = text_to_json};
static const zg_option_type unit_type = {.parse = parse_unit, .to_json = text_to_json};
static const zg_option_type scale_type = {.parse = parse_scale, .to_json = scale_to_json};
static const zg_option_type extent_type = {.parse = parse_extent, .to_json = extent_to_json};

#define MARKS(type, member) ZG_IN_MARKS, &(type), ZG_FIELD(zg_layer, marks.member)

const zg_option zg_marks_options[] = {
    {"mark-columns", "ROLE=COLUMN,..",
     "Columns by name or number, for x, y, z, t, radius, track, order, id, parent and category",
     "Marks", "auto", MARKS(columns_type, reading.columns)},
    {"mark-decimal", "MARK", "The decimal mark of a table whose numbers are ambiguous", "Marks",
     "auto", MARKS(zg_type_choice, reading.decimal), .choices = decimals},
    {"mark-unit", "UNIT", "What coordinates count: world units, the image's voxels, or a length",
     "Marks", "auto", MARKS(unit_type, unit)},
    {"mark-scale", "S|x=X,y=Y,z=Z", "Multiply the coordinates", "Marks", "auto",
     MARKS(scale_type, scale), .low = -1e30, .high = 1e30, .motion = ZG_MOTION_LINEAR},
    {"mark-offset", "x=X,y=Y,z=Z", "Then move the marks, in world units", "Marks", "auto",
     MARKS(zg_type_point, offset), .low = -1e30, .high = 1e30, .motion = ZG_MOTION_LINEAR},
    {"mark-affine", "M00,..,M23", "Before both, apply the rows of a 3x4 map in x, y, z", "Marks",
     "none", MARKS(zg_type_affine, affine), .motion = ZG_MOTION_LINEAR},
    {"mark-radius", "R|Rpx", "Radius of points, in world units or pixels", "Marks", "auto",
     MARKS(size_type, radius)},
    {"mark-width", "W|Wpx", "Width of strokes, in world units or pixels", "Marks", "auto",
     MARKS(size_type, width)},
    {"mark-opacity", "A", "Opacity of the layer", "Marks", "1", MARKS(zg_type_number, opacity),
     .low = 0, .high = 1, .motion = ZG_MOTION_LINEAR},
    {"mark-color", "COLOR", "One colour, or the colour map of values or density", "Marks", "auto",
     MARKS(zg_type_color, color)},
    {"mark-color-by", "FIELD|density|none", "Colour by a field's categories or values", "Marks",
     "auto", MARKS(zg_type_text, color_by)},
    {"mark-range", "LO:HI", "The values at the ends of the colour map", "Marks", "auto",
     MARKS(zg_type_range, range), .motion = ZG_MOTION_LINEAR},
    {"mark-only", "NAME,..", "Draw only these categories", "Marks", "none",
     MARKS(zg_type_text, only)},
    {"mark-hide", "NAME,..", "Leave out these categories", "Marks", "none",
     MARKS(zg_type_text, hide)},
    {"mark-filter-by", "FIELD", "The field that those two name categories of", "Marks", "auto",
     MARKS(zg_type_text, filter_by)},
    {"mark-legend", nullptr, "Draw a legend of the colours", "Marks", "off",
     MARKS(zg_type_flag, legend)},
    {"mark-depth", "THICKNESS|all", "World thickness shown about a slice; auto is one voxel",
     "Marks", "auto", MARKS(extent_type, depth), .low = 1e-30, .high = 1e30},
    {"mark-tail", "N|all", "Earlier time points shown too; auto is all for tracks, 0 for points",
     "Marks", "auto", MARKS(extent_type, tail), .low = 0, .high = 1e9},
    {"mark-hand-off", "on|off", "Let crowded marks become tone; off draws every one", "Marks", "on",
     MARKS(zg_type_flag, hand_off)},
    {"mark-tone-lock", "on|off", "Put the ink of dropped marks in the tone; off is for diagnosis",
     "Marks", "on", MARKS(zg_type_flag, tone_lock)},
    {"mark-keep-at", "P", "For diagnosis: hold the keep fraction of this pixel size", "Marks",
     "auto", MARKS(zg_type_number, keep_pixel_size), .low = 1e-30, .high = 1e30},
    {0},
};

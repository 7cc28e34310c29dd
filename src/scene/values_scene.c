/* The option types with a form of their own. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/decimal.h"
#include "scene/paths.h"
#include "scene/values.h"

static zg_status parse_size(const zg_option *option, const char *text, void *field, zg_error *err) {
    char first[ZG_DECIMAL_SIZE];
    const char *times = strstr(text, "×"), *cross = times ? times : strpbrk(text, "xX");
    int64_t width = 0, height = 0;
    if (!cross ||
        snprintf(first, sizeof first, "%.*s", (int)(cross - text), text) >= ZG_DECIMAL_SIZE ||
        !zg_parse_integer(first, &width) ||
        !zg_parse_integer(cross + (times ? strlen("×") : 1), &height))
        return zg_option_malformed(option, text, err);
    if (width < 1 || width > ZG_MAX_SIDE || height < 1 || height > ZG_MAX_SIDE)
        return zg_fail(err, ZG_ERR_USAGE, "'%s' is out of range: each side must be 1 to %d pixels",
                       text, ZG_MAX_SIDE);
    memcpy(field, (int[]){(int)width, (int)height}, sizeof(int[2]));
    return ZG_OK;
}

static json_object *size_to_json([[maybe_unused]] const zg_option *option, const void *field) {
    int size[2];
    memcpy(size, field, sizeof size);
    zg_json_writer out = {json_object_new_array(), false};
    for (int side = 0; side < 2; side++)
        zg_json_put_number(&out, out.root, nullptr, size[side]);
    return zg_json_written(&out);
}

const zg_option_type zg_type_size = {parse_size, size_to_json, 'x'};

static json_object *indexes_to_json([[maybe_unused]] const zg_option *option, const void *field) {
    const zg_indexes *at = field;
    zg_json_writer out = {json_object_new_object(), false};
    for (int i = 0; i < at->count; i++)
        zg_json_put_number(&out, out.root, at->entries[i].axis, (double)at->entries[i].index);
    return zg_json_written(&out);
}

const zg_option_type zg_type_indexes = {nullptr, indexes_to_json, 0};

static zg_status parse_curve(const zg_option *option, const char *text, void *field,
                             zg_error *err) {
    double numbers[ZG_MAX_OPACITY_POINTS][2];
    int count = 0;
    if (!zg_option_unsets(option, text))
        count = zg_parse_numbers(text, (double *)numbers, 2 * ZG_MAX_OPACITY_POINTS);
    if (count < 0 || count % 2)
        return zg_fail(err, ZG_ERR_USAGE, "'%s' is not 1 to %d pairs of VALUE:OPACITY", text,
                       ZG_MAX_OPACITY_POINTS);
    zg_opacity_curve curve = {.count = count / 2};
    for (int i = 0; i < curve.count; i++) {
        curve.value[i] = numbers[i][0];
        curve.opacity[i] = numbers[i][1];
        if (curve.opacity[i] < 0 || curve.opacity[i] > 1)
            return zg_fail(err, ZG_ERR_USAGE, "opacity %g is not from 0 to 1", curve.opacity[i]);
        if (i > 0 && curve.value[i] < curve.value[i - 1])
            return zg_fail(err, ZG_ERR_USAGE, "the values must ascend, but %g follows %g",
                           curve.value[i], curve.value[i - 1]);
    }
    *(zg_opacity_curve *)field = curve;
    return ZG_OK;
}

static json_object *curve_to_json(const zg_option *option, const void *field) {
    const zg_opacity_curve *curve = field;
    if (curve->count == 0)
        return zg_json_unset(option);
    zg_json_writer out = {json_object_new_array(), false};
    for (int i = 0; i < curve->count; i++)
        zg_json_put_numbers(&out, out.root, nullptr, (double[]){curve->value[i], curve->opacity[i]},
                            2);
    return zg_json_written(&out);
}

const zg_option_type zg_type_curve = {parse_curve, curve_to_json, 0};

static int compare_ids(const void *a, const void *b) {
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

/* Returns what follows the id and its comma, or nullptr. */
static const char *read_id(const char *text, uint64_t *id) {
    char *end = nullptr;
    text += strspn(text, " ");
    errno = 0;
    *id = *text == '-' ? (uint64_t)strtoll(text, &end, 10) : strtoull(text, &end, 10);
    if (errno || end == text)
        return nullptr;
    end += strspn(end, " ");
    return *end == ',' ? end + 1 : *end ? nullptr : end;
}

static zg_status parse_ids(const zg_option *option, const char *text, void *field, zg_error *err) {
    const char *next = zg_option_unsets(option, text) ? "" : text;
    uint64_t *ids = *next ? malloc((strlen(next) / 2 + 1) * sizeof *ids) : nullptr;
    if (*next && !ids)
        return zg_out_of_memory(err);
    size_t count = 0, distinct = 0;
    while (next && *next)
        next = read_id(next, &ids[count++]);
    if (!next) {
        free(ids);
        return zg_fail(err, ZG_ERR_USAGE, "'%s' is not a list of 64-bit ids, such as 3,17", text);
    }
    if (count)
        qsort(ids, count, sizeof *ids, compare_ids);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || ids[i] != ids[distinct - 1])
            ids[distinct++] = ids[i];
    zg_id_set *set = field;
    free(set->ids);
    *set = (zg_id_set){ids, distinct};
    return ZG_OK;
}

/* The field's layer says whether its ids are signed. */
static json_object *ids_to_json(const zg_option *option, const void *field) {
    const zg_id_set *set = field;
    const zg_layer *layer = (const void *)((const char *)field - option->offset);
    zg_json_writer out = {json_object_new_array(), false};
    for (size_t i = 0; i < set->count; i++) {
        char text[ZG_DECIMAL_SIZE];
        zg_json_put_text(&out, out.root, nullptr, zg_label_id_text(layer, set->ids[i], text));
    }
    return zg_json_written(&out);
}

const zg_option_type zg_type_ids = {parse_ids, ids_to_json, 0};

/* An end that is left out, or null in JSON, is open. */
static bool read_end(const char *text, double open, double *end) {
    char *rest = nullptr;
    *end = zg_decimal_parse(text, &rest);
    if (*text && !zg_is_word(text, "auto"))
        return !*rest && (isfinite(*end) || *end == open);
    *end = open;
    return true;
}

static zg_status parse_box(const zg_option *option, const char *text, void *field, zg_error *err) {
    zg_box box = {{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}};
    zg_pair pairs[3];
    int count = zg_option_unsets(option, text) ? 0 : zg_parse_pairs(text, pairs, 3);
    if (count < 0)
        return zg_option_malformed(option, text, err);
    if (count > 0)
        box = *(zg_box *)field;
    for (int i = 0; i < count; i++) {
        int axis = zg_space_axis_named(pairs[i].key);
        char *high = pairs[i].value, *low = strsep(&high, ":");
        if (axis < 0 || !high || !read_end(low, -INFINITY, &box.low[axis]) ||
            !read_end(high, INFINITY, &box.high[axis]))
            return zg_option_malformed(option, text, err);
        if (box.low[axis] > box.high[axis])
            return zg_fail(err, ZG_ERR_USAGE, "on %s, %s is above %s", pairs[i].key, low, high);
    }
    *(zg_box *)field = box;
    return ZG_OK;
}

static json_object *box_to_json([[maybe_unused]] const zg_option *option, const void *field) {
    const zg_box *box = field;
    zg_json_writer out = {json_object_new_object(), false};
    for (int axis = 0; axis < 3; axis++)
        if (isfinite(box->low[axis]) || isfinite(box->high[axis]))
            zg_json_put_numbers(&out, out.root, zg_space_axis_names[axis],
                                (double[]){box->low[axis], box->high[axis]}, 2);
    return zg_json_written(&out);
}

const zg_option_type zg_type_box = {parse_box, box_to_json, 0};

static zg_scene *scene_of(const zg_option *option, const void *field) {
    return (void *)((const char *)field - option->offset);
}

/* Adds to the planes that are there. */
static zg_status parse_planes(const zg_option *option, const char *text, void *field,
                              zg_error *err) {
    zg_scene *scene = scene_of(option, field);
    if (zg_option_unsets(option, text)) {
        scene->clip_plane_count = 0;
        return ZG_OK;
    }
    double numbers[ZG_MAX_CLIP_PLANES + 1][4];
    int count = zg_parse_numbers(text, (double *)numbers, 4 * (ZG_MAX_CLIP_PLANES + 1));
    if (count < 0 || count % 4)
        return zg_option_malformed(option, text, err);
    if (scene->clip_plane_count + count / 4 > ZG_MAX_CLIP_PLANES)
        return zg_fail(err, ZG_ERR_USAGE, "a scene has at most %d planes", ZG_MAX_CLIP_PLANES);
    for (int i = 0; i < count / 4; i++)
        if (!isnormal(zg_length(numbers[i])))
            return zg_fail(err, ZG_ERR_USAGE, "the normal in '%s' has no direction", text);
    for (int i = 0; i < count / 4; i++) {
        const double *plane = numbers[i];
        scene->clip_planes[scene->clip_plane_count++] =
            (zg_clip_plane){{plane[0], plane[1], plane[2]}, plane[3]};
    }
    return ZG_OK;
}

static json_object *planes_to_json(const zg_option *option, const void *field) {
    const zg_scene *scene = scene_of(option, field);
    zg_json_writer out = {json_object_new_array(), false};
    for (int i = 0; i < scene->clip_plane_count; i++) {
        const zg_clip_plane *plane = &scene->clip_planes[i];
        double numbers[] = {plane->normal[0], plane->normal[1], plane->normal[2], plane->distance};
        zg_json_put_numbers(&out, out.root, nullptr, numbers, 4);
    }
    return zg_json_written(&out);
}

const zg_option_type zg_type_planes = {parse_planes, planes_to_json, 0};

/* A 4x4 matrix serves too, if its last row is 0, 0, 0, 1. */
static zg_status parse_affine(const zg_option *option, const char *text, void *field,
                              zg_error *err) {
    double n[16];
    if (zg_option_unsets(option, text))
        return zg_type_numbers.parse(option, text, field, err);
    int count = zg_parse_numbers(text, n, 16);
    if (count != 12 && !(count == 16 && n[12] == 0 && n[13] == 0 && n[14] == 0 && n[15] == 1))
        return zg_fail(err, ZG_ERR_USAGE, "'%s' is not 12 numbers, the rows of a 3x4 matrix", text);
    zg_affine map, inverse;
    memcpy(map.m, n, sizeof map.m);
    if (!zg_affine_invert(&map, &inverse))
        return zg_fail(err, ZG_ERR_USAGE, "the matrix cannot be inverted");
    memcpy(field, map.m, sizeof map.m);
    return ZG_OK;
}

static json_object *affine_to_json(const zg_option *option, const void *field) {
    return zg_type_numbers.to_json(option, field);
}

const zg_option_type zg_type_affine = {parse_affine, affine_to_json, 0};

static zg_status parse_path(const zg_option *option, const char *text, void *field, zg_error *err) {
    char *path = nullptr;
    if (!zg_option_unsets(option, text))
        ZG_TRY(zg_path_absolute(nullptr, text, &path, err));
    free(*(char **)field);
    *(char **)field = path;
    return ZG_OK;
}

static json_object *path_to_json(const zg_option *option, const void *field) {
    const char *path = *(char *const *)field;
    return path ? json_object_new_string(path) : zg_json_unset(option);
}

const zg_option_type zg_type_path = {parse_path, path_to_json, 0};

/* 512M, 1.5G, 2GiB or 2 gb: all in powers of 1024. */
static zg_status parse_bytes(const zg_option *option, const char *text, void *field,
                             zg_error *err) {
    static const char prefixes[] = "kKmMgGtT";
    double bytes = 0;
    if (!zg_option_unsets(option, text)) {
        char *unit = nullptr;
        bytes = zg_decimal_parse(text, &unit);
        unit += strspn(unit, " ");
        const char *prefix = *unit ? strchr(prefixes, *unit) : nullptr;
        if (prefix) {
            bytes = ldexp(bytes, 10 * (1 + (int)(prefix - prefixes) / 2));
            unit += 1 + (unit[1] == 'i');
        }
        if ((*unit && !zg_is_word(unit, "B")) || !(bytes >= 1 && bytes <= 0x1p50))
            return zg_fail(err, ZG_ERR_USAGE, "'%s' is not a size such as 512M or 8G", text);
    }
    *(size_t *)field = (size_t)bytes;
    return ZG_OK;
}

const zg_option_type zg_type_bytes = {parse_bytes, nullptr, 0};

static zg_status parse_device(const zg_option *option, const char *text, void *field,
                              zg_error *err) {
    static const char opencl[] = "opencl:";
    bool known = !strncmp(text, opencl, strlen(opencl));
    if (known) {
        const char *number = text + strlen(opencl);
        known = *number && !number[strspn(number, "0123456789")];
    }
    for (const char *const *choice = option->choices; *choice; choice++)
        known |= !strcmp(text, *choice);
    if (!known || strlen(text) >= option->size)
        return zg_option_malformed(option, text, err);
    snprintf(field, option->size, "%s", text);
    return ZG_OK;
}

const zg_option_type zg_type_device = {parse_device, nullptr, 0};

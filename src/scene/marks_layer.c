/* Opening, placing, colouring and describing marks layers. */
#include "scene/marks_layer.h"

#include <stdio.h>
#include <string.h>

#include "ome/units.h"
#include "scene/color.h"
#include "scene/paths.h"
#include "scene/sources.h"

enum { MOST_LISTED = 1000 };

static void close_marks(void *marks) {
    zg_marks *closing = marks;
    zg_marks_close(&closing);
}

zg_status zg_sources_add_marks(zg_sources *sources, const char *name, zg_marks *marks,
                               zg_error *err) {
    zg_status status = zg_sources_add_name(sources, name, true, err);
    if (status != ZG_OK) {
        zg_marks_close(&marks);
        return status;
    }
    void *value = marks;
    return zg_sources_keep(sources, &(zg_memo_key){.kind = "marks", .text = name}, &value,
                           close_marks, err);
}

static zg_status open_marks(zg_sources *sources, zg_layer *layer, const zg_cancel *cancel,
                            zg_error *err) {
    const zg_mark_reading *reading = &layer->marks.reading;
    const char *address = nullptr;
    ZG_TRY(zg_sources_admit(sources, nullptr, layer->source, &address, err));
    const zg_demo *demo = zg_sources_demo(sources, address);
    bool is_file = !demo && !zg_sources_is_added(sources, address);
    if (!is_file && !zg_sources_is_marks(sources, address))
        return zg_fail(err, ZG_ERR_USAGE, "%s holds an image, not marks", layer->source);
    /* A file is read again if the options for reading it change. */
    zg_memo_key key = {.kind = "marks", .text = address};
    if (is_file)
        key = (zg_memo_key){"marks", address, .text = reading->columns, .number = reading->decimal};
    void *kept = zg_sources_recall(sources, &key);
    if (!kept) {
        zg_io io = zg_sources_io(sources, cancel);
        zg_marks *marks = nullptr;
        ZG_TRY(demo ? demo->open_marks(&marks, err)
                    : zg_marks_open(address, reading, &io, &marks, err));
        if (marks->info.count == 0)
            zg_sources_notice(sources, "%s has no rows", layer->name);
        kept = marks;
        ZG_TRY(zg_sources_keep(sources, &key, &kept, close_marks, err));
    }
    layer->mark_set = kept;
    return ZG_OK;
}

static zg_status place_marks(zg_scene *scene, zg_layer *layer, zg_error *err) {
    const zg_mark_style *style = &layer->marks;
    const zg_marks_info *info = &layer->mark_set->info;
    const zg_layer *grid = zg_scene_first_grid(scene);
    zg_affine scale = zg_affine_identity(), inverse;
    bool has_affine = !isnan(style->affine[0]), is_placed = has_affine;
    for (int axis = 0; axis < 3; axis++) {
        is_placed |= !isnan(style->scale[axis]);
        scale.m[axis][axis] = isnan(style->scale[axis]) ? 1 : style->scale[axis];
    }
    /* Whoever gives a transform means it to lead to the world, whatever unit the file names. */
    const char *unit = *style->unit || is_placed ? style->unit : info->unit;
    bool in_voxels = !strcmp(unit, "voxel");
    if (!grid && !*scene->unit && zg_unit_metres(unit) > 0)
        snprintf(scene->unit, sizeof scene->unit, "%s", unit);
    zg_affine units = zg_affine_identity(), *map = &layer->to_world;
    if (in_voxels && grid && zg_affine_invert(&scene->warp, &inverse))
        units = zg_affine_then(&grid->to_world, &inverse);
    for (int axis = 0; !in_voxels && axis < 3; axis++)
        units.m[axis][axis] = zg_unit_ratio(unit, scene->unit);
    *map = zg_affine_identity();
    if (has_affine)
        memcpy(map->m, style->affine, sizeof map->m);
    *map = zg_affine_then(map, &scale);
    *map = zg_affine_then(map, &units);
    for (int axis = 0; axis < 3; axis++)
        map->m[axis][3] += isnan(style->offset[axis]) ? 0 : style->offset[axis];
    *map = zg_affine_then(map, &scene->warp);
    layer->box = info->bounds;
    layer->flat = info->flat;
    if (!zg_affine_invert(map, &inverse))
        return zg_fail(err, ZG_ERR_USAGE, "%s: its scale or affine flattens it", layer->name);
    return ZG_OK;
}

zg_status zg_layer_look(const zg_scene *scene, const zg_layer *layer, zg_color_map *map,
                        const zg_look **look, zg_error *err) {
    const zg_mark_style *style = &layer->marks;
    char name[ZG_NAME_SIZE] = "viridis";
    if (*style->color) {
        memcpy(name, style->color, sizeof name);
    } else if (!*style->color_by || !strcmp(style->color_by, "none")) {
        size_t earlier = 0;
        for (const zg_layer *other = scene->layers; other < layer; other++)
            earlier += other->kind == ZG_LAYER_MARKS;
        zg_paint paint = zg_palette(earlier);
        snprintf(name, sizeof name, "#%02x%02x%02x", paint.r, paint.g, paint.b);
    }
    ZG_TRY(zg_color_table(name, map->steps, &map->is_plain, err));
    zg_status status = zg_look_take(layer->mark_set, style, map, look, err);
    if (status != ZG_OK)
        zg_error_prefix(err, "%s", layer->name);
    return status;
}

zg_status zg_resolve_marks(zg_scene *scene, const zg_cancel *cancel, zg_error *err) {
    for (zg_layer *layer = scene->layers; layer < scene->layers + scene->layer_count; layer++) {
        if (layer->kind != ZG_LAYER_MARKS)
            continue;
        ZG_TRY(open_marks(scene->sources, layer, cancel, err));
        ZG_TRY(place_marks(scene, layer, err));
        zg_color_map map;
        const zg_look *look = nullptr;
        ZG_TRY(zg_layer_look(scene, layer, &map, &look, err));
        zg_look_put_back(look);
    }
    return ZG_OK;
}

static void put_categories(zg_json_writer *out, json_object *entry, const zg_look *look) {
    const zg_categories *categories = look->filter.count ? &look->filter : &look->colors;
    json_object *list = zg_json_put(out, entry, "categories", json_object_new_array());
    for (size_t i = 0; i < ZG_MIN(categories->count, MOST_LISTED); i++) {
        const zg_category *category = &categories->items[i];
        json_object *item = zg_json_put(out, list, nullptr, json_object_new_object());
        char color[8];
        snprintf(color, sizeof color, "#%02x%02x%02x", category->paint.r, category->paint.g,
                 category->paint.b);
        zg_json_put_text(out, item, "name", category->name);
        zg_json_put_number(out, item, "count", (double)category->size);
        zg_json_put_text(out, item, "color", categories == &look->colors ? color : nullptr);
        zg_json_put(out, item, "shown", json_object_new_boolean(category->paint.shown));
    }
}

zg_status zg_describe_marks(zg_json_writer *out, json_object *entry, const zg_scene *scene,
                            const zg_layer *layer, zg_error *err) {
    const zg_marks_info *info = &layer->mark_set->info;
    zg_color_map map;
    const zg_look *look = nullptr;
    ZG_TRY(zg_layer_look(scene, layer, &map, &look, err));
    zg_json_put_number(out, entry, "count", info->count < 0 ? NAN : (double)info->count);
    zg_json_put_number(out, entry, "time_points", (double)info->time_count);
    json_object *fields = zg_json_put(out, entry, "fields", json_object_new_array());
    for (const zg_mark_field *field = info->fields; field < info->fields + info->field_count;
         field++) {
        json_object *item = zg_json_put(out, fields, nullptr, json_object_new_object());
        zg_json_put_text(out, item, "name", field->name);
        zg_json_put(out, item, "text", json_object_new_boolean(field->is_text));
        zg_json_put_numbers(out, item, "range", field->range, 2);
    }
    zg_json_put_text(out, entry, "color_by",
                     look->field >= 0                        ? info->fields[look->field].name
                     : look->coloring == ZG_COLOR_BY_DENSITY ? "density"
                                                             : "none");
    put_categories(out, entry, look);
    zg_look_put_back(look);
    return ZG_OK;
}

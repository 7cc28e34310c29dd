#include "marks/look.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "marks/crowd.h"
#include "marks/density.h"
#include "marks/set.h"

typedef struct {
    zg_coloring coloring;
    int field, filter_field;
    double range[2];
    zg_color_map map; /* only by value */
    char only[ZG_MARK_TEXT_SIZE], hide[ZG_MARK_TEXT_SIZE];
} look_key;

static zg_status find_field(const zg_marks *marks, const char *name, int *field, zg_error *err) {
    if ((*field = zg_table_find(&marks->table, name)) >= 0)
        return ZG_OK;
    char names[600];
    zg_table_list_columns(&marks->table, names, sizeof names);
    return zg_fail(err, ZG_ERR_USAGE, "the marks have no field \"%s\"%s%s", name,
                   *names ? ", only " : "", names);
}

/* The field that colours and filters go by unless a style names another; -1 if there is none. */
static int usual_field(const zg_marks *marks) {
    const int *role = marks->table.role;
    if (marks->generator.generate)
        return -1;
    return role[ZG_ROLE_CATEGORY] >= 0 ? role[ZG_ROLE_CATEGORY] : role[ZG_ROLE_TRACK];
}

static zg_status choose_coloring(const zg_marks *marks, const zg_mark_style *style,
                                 const zg_color_map *map, look_key *key, zg_error *err) {
    const char *by = style->color_by;
    bool mapped = *style->color && !map->is_plain;
    key->field = *by || *style->color ? -1 : usual_field(marks);
    if (!strcmp(by, "density") || (!*by && mapped))
        key->coloring = ZG_COLOR_BY_DENSITY;
    else if (*by && strcmp(by, "none") != 0)
        ZG_TRY(find_field(marks, by, &key->field, err));
    if (key->field < 0)
        return ZG_OK;
    const zg_mark_field *field = &marks->info.fields[key->field];
    bool has_range = !isnan(style->range[0]);
    if (field->is_text ||
        (field->is_whole && !mapped && !has_range &&
         (key->field == usual_field(marks) || zg_name_suggests_category(field->name)))) {
        key->coloring = ZG_COLOR_BY_CATEGORY;
        return ZG_OK;
    }
    key->coloring = ZG_COLOR_BY_VALUE;
    memcpy(key->range, has_range ? style->range : field->range, sizeof key->range);
    memcpy(key->map.steps, map->steps, sizeof map->steps);
    return ZG_OK;
}

static zg_status choose_filter(const zg_marks *marks, const zg_mark_style *style, look_key *key,
                               zg_error *err) {
    key->filter_field = key->coloring == ZG_COLOR_BY_CATEGORY ? key->field : usual_field(marks);
    if (*style->filter_by)
        ZG_TRY(find_field(marks, style->filter_by, &key->filter_field, err));
    if (!*style->only && !*style->hide)
        key->filter_field = -1;
    else if (key->filter_field < 0)
        return zg_fail(err, ZG_ERR_USAGE, "name the field to filter by with --mark-filter-by");
    snprintf(key->only, sizeof key->only, "%s", style->only);
    snprintf(key->hide, sizeof key->hide, "%s", style->hide);
    return ZG_OK;
}

static void paint_by_value(zg_look *look, const look_key *key) {
    zg_paint steps[ZG_MAP_STEPS];
    for (int i = 0; i < ZG_MAP_STEPS; i++) {
        const float *color = key->map.steps[i];
        steps[i] = (zg_paint){(uint8_t)(color[0] * 255 + 0.5F), (uint8_t)(color[1] * 255 + 0.5F),
                              (uint8_t)(color[2] * 255 + 0.5F), true};
    }
    const double *values = look->marks->table.columns[key->field].values;
    double span = key->range[1] - key->range[0];
    for (size_t i = 0; i < look->marks->table.row_count; i++) {
        double share = span != 0 ? (values[i] - key->range[0]) / span : values[i] * 0 + 1;
        look->paints[i] = isnan(share)
                              ? (zg_paint){128, 128, 128, true}
                              : steps[(int)(ZG_CLAMP(share, 0, 1) * (ZG_MAP_STEPS - 1) + 0.5)];
    }
}

/* Gives marks their categories' colours, or only hides some, as `categories` is one or the other
 * of the look's lists. */
static zg_status paint_by_category(zg_look *look, const look_key *key, int field,
                                   zg_categories *categories, zg_error *err) {
    size_t rows = look->marks->table.row_count;
    uint32_t *words = malloc((rows + 1) * sizeof *words);
    zg_paint *paints = nullptr;
    zg_status status = words ? zg_categories_list(look->marks, field, categories, words, err)
                             : zg_out_of_memory(err);
    if (status == ZG_OK && field == key->filter_field)
        status = zg_categories_filter(categories, key->only, key->hide, err);
    if (status == ZG_OK && !(paints = calloc(categories->names.count + 1, sizeof *paints)))
        status = zg_out_of_memory(err);
    for (size_t i = 0; status == ZG_OK && i < categories->count; i++)
        paints[categories->items[i].word] = categories->items[i].paint;
    for (size_t i = 0; status == ZG_OK && i < rows; i++) {
        if (categories == &look->colors)
            look->paints[i] = paints[words[i]];
        look->paints[i].shown = paints[words[i]].shown;
        look->shown -= !look->paints[i].shown;
    }
    free(paints);
    free(words);
    return status;
}

static zg_status make_look(const void *key_bytes, void *marks, void **item, zg_error *err) {
    const look_key *key = key_bytes;
    zg_look *look = *item = malloc(sizeof *look);
    if (!look)
        return zg_out_of_memory(err);
    *look = (zg_look){.marks = marks,
                      .coloring = key->coloring,
                      .field = key->field,
                      .range = {key->range[0], key->range[1]},
                      .shown = zg_marks_about(marks)->count,
                      .crowds = zg_crowds_new(),
                      .densities = zg_densities_new()};
    if (!look->crowds || !look->densities)
        return zg_out_of_memory(err);
    if (key->field < 0 && key->filter_field < 0)
        return ZG_OK;
    if (!(look->paints = calloc((size_t)look->shown + 1, sizeof *look->paints)))
        return zg_out_of_memory(err);
    if (key->coloring == ZG_COLOR_BY_VALUE)
        paint_by_value(look, key);
    bool by_category = key->coloring == ZG_COLOR_BY_CATEGORY;
    if (by_category)
        ZG_TRY(paint_by_category(look, key, key->field, &look->colors, err));
    if (key->filter_field >= 0 && !(by_category && key->filter_field == key->field))
        ZG_TRY(paint_by_category(look, key, key->filter_field, &look->filter, err));
    return ZG_OK;
}

static void discard_look(void *item) {
    zg_look *look = item;
    zg_shelf_close(look->crowds);
    zg_shelf_close(look->densities);
    zg_categories_clear(&look->colors);
    zg_categories_clear(&look->filter);
    free(look->paints);
    free(look);
}

zg_shelf *zg_looks_new(void) {
    static const zg_shelf_kind kind = {sizeof(look_key), 3, make_look, discard_look};
    return zg_shelf_new(&kind);
}

zg_status zg_look_take(const zg_marks *marks, const zg_mark_style *style, const zg_color_map *map,
                       const zg_look **look, zg_error *err) {
    look_key key;
    memset(&key, 0, sizeof key);
    ZG_TRY(choose_coloring(marks, style, map, &key, err));
    ZG_TRY(choose_filter(marks, style, &key, err));
    void *item = nullptr;
    ZG_TRY(zg_shelf_take(marks->looks, &key, (void *)marks, &item, err));
    *look = item;
    return ZG_OK;
}

void zg_look_put_back(const zg_look *look) {
    if (look)
        zg_shelf_put_back(look->marks->looks, look);
}

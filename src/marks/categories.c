/* A field's distinct values: their order, colours and filters. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/decimal.h"
#include "base/numbers.h"
#include "marks/csv.h"
#include "marks/look.h"
#include "marks/set.h"

enum { DISTINCT = 12 }; /* colours that nobody confuses */

zg_paint zg_palette(size_t place) {
    static const uint32_t first[DISTINCT] = {0xffc233, 0x2fb8ff, 0xff4f81, 0x4bff7a,
                                             0xb083ff, 0xff7f2a, 0x3effee, 0xff5cff,
                                             0xd2ff39, 0x5c7cff, 0xffb3c7, 0xff3b30};
    if (place < DISTINCT)
        return (zg_paint){first[place] >> 16, first[place] >> 8 & 255, first[place] & 255, true};
    /* Hues a golden angle apart, at three strengths. */
    double hue = 6 * fmod((double)place * 0.6180339887498949, 1);
    double strength = 0.6 + 0.15 * (double)(place % 3);
    uint8_t rgb[3];
    for (int i = 0; i < 3; i++) {
        double pure = fabs(fmod(hue + 6 - 2 * i, 6) - 3) - 1;
        rgb[i] = (uint8_t)(255 * (1 - strength * (1 - ZG_CLAMP(pure, 0, 1))));
    }
    return (zg_paint){rgb[0], rgb[1], rgb[2], true};
}

static int compare_categories(const void *left, const void *right) {
    const zg_category *a = left, *b = right;
    return a->size != b->size ? (a->size < b->size) - (a->size > b->size)
                              : strverscmp(a->name, b->name);
}

static bool name_texts(const zg_column *column, size_t rows, zg_words *names, uint32_t *words) {
    uint32_t missing = 0;
    for (size_t i = 0; i < column->words.count; i++)
        if (!zg_words_add(names, zg_words_at(&column->words, i), zg_words_length(&column->words, i),
                          &missing))
            return false;
    if (!zg_words_add(names, "", 0, &missing))
        return false;
    for (size_t i = 0; i < rows; i++)
        words[i] = isnan(column->values[i]) ? missing : (uint32_t)column->values[i];
    return true;
}

static bool name_numbers(const zg_column *column, size_t rows, zg_words *names, uint32_t *words) {
    zg_words numbers = {};
    bool ok = true;
    for (size_t i = 0; ok && i < rows; i++) {
        double value = isnan(column->values[i]) ? NAN : column->values[i] + 0.0;
        char text[ZG_DECIMAL_SIZE] = "";
        ok = zg_words_add(&numbers, &value, sizeof value, &words[i]);
        if (!ok || words[i] < names->count)
            continue;
        if (!isnan(value))
            zg_decimal_format(value, text);
        ok = zg_words_add(names, text, strlen(text), &words[i]);
    }
    zg_words_clear(&numbers);
    return ok;
}

zg_status zg_categories_list(const zg_marks *marks, int field, zg_categories *categories,
                             uint32_t *words, zg_error *err) {
    const zg_column *column = &marks->table.columns[field];
    size_t rows = marks->table.row_count;
    zg_words *names = &categories->names;
    categories->field = field;
    if (!(column->is_text ? name_texts : name_numbers)(column, rows, names, words))
        return zg_out_of_memory(err);
    zg_category *items = categories->items = calloc(names->count + 1, sizeof *items);
    if (!items)
        return zg_out_of_memory(err);
    for (size_t i = 0; i < rows; i++)
        items[words[i]].size++;
    for (uint32_t word = 0; word < names->count; word++)
        if (items[word].size > 0)
            items[categories->count++] = (zg_category){
                .name = zg_words_at(names, word), .size = items[word].size, .word = word};
    qsort(items, categories->count, sizeof *items, compare_categories);
    for (size_t i = 0, named = 0; i < categories->count; i++)
        items[i].paint = *items[i].name ? zg_palette(named++) : (zg_paint){255, 255, 255, true};
    return ZG_OK;
}

static zg_category *find(const zg_categories *categories, const char *name) {
    zg_category *alike = nullptr;
    for (zg_category *at = categories->items; at < categories->items + categories->count; at++) {
        if (!strcmp(at->name, name))
            return at;
        if (!alike && !strcasecmp(at->name, name))
            alike = at;
    }
    return alike;
}

static zg_status set_shown(zg_categories *categories, const char *list, bool shown, zg_error *err) {
    zg_names names = {};
    size_t taken = 0;
    zg_status status = zg_csv_split_row(list, strlen(list), ',', &names, &taken, err);
    for (size_t i = 0; status == ZG_OK && i < names.count; i++) {
        zg_category *category = find(categories, names.items[i]);
        /* A few that are chosen from many could well look alike, and so take the best colours. */
        if (category && shown && categories->count > DISTINCT && names.count <= DISTINCT)
            category->paint = zg_palette(i);
        else if (category)
            category->paint.shown = shown;
        else if (*names.items[i])
            status = zg_fail(err, ZG_ERR_USAGE, "no mark is \"%s\"; the commonest is \"%s\"",
                             names.items[i], categories->count ? categories->items[0].name : "");
    }
    zg_names_clear(&names);
    return status;
}

zg_status zg_categories_filter(zg_categories *categories, const char *only, const char *hide,
                               zg_error *err) {
    for (size_t i = 0; *only && i < categories->count; i++)
        categories->items[i].paint.shown = false;
    ZG_TRY(set_shown(categories, only, true, err));
    return set_shown(categories, hide, false, err);
}

void zg_categories_clear(zg_categories *categories) {
    free(categories->items);
    zg_words_clear(&categories->names);
}

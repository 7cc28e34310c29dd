/* JSON values as aligned text. */
#include <inttypes.h>
#include <string.h>

#include "api/inspect.h"
#include "base/numbers.h"

static void append(char out[ZG_CELL_SIZE], const char *text) {
    size_t used = strlen(out);
    zg_escape_controls(out + used, ZG_CELL_SIZE - used, text);
}

static void append_value(json_object *value, const char *separator, char out[ZG_CELL_SIZE]) {
    char number[ZG_CELL_SIZE];
    const char *before = "";
    switch (json_object_get_type(value)) {
    case json_type_null:
        append(out, "?");
        break;
    case json_type_boolean:
        append(out, json_object_get_boolean(value) ? "yes" : "no");
        break;
    case json_type_double:
        snprintf(number, sizeof number, "%g", json_object_get_double(value));
        append(out, number);
        break;
    case json_type_int: /* json-c would allocate for its text */
        snprintf(number, sizeof number, "%" PRId64, json_object_get_int64(value));
        append(out, number);
        break;
    case json_type_array:
        for (size_t i = 0; i < zg_json_count(value); i++, before = separator) {
            append(out, before);
            append_value(zg_json_at(value, i), separator, out);
        }
        break;
    case json_type_object:
        for (struct lh_entry *entry = lh_table_head(json_object_get_object(value)); entry;
             entry = lh_entry_next(entry), before = separator) {
            append(out, before);
            append_value(lh_entry_v(entry), separator, out);
        }
        break;
    default:
        append(out, json_object_get_string(value));
    }
}

const char *zg_inspect_cell(json_object *value, const char *separator, char out[ZG_CELL_SIZE]) {
    out[0] = 0;
    append_value(value, separator, out);
    return out;
}

/* In characters, not bytes. */
static int width_of(const char *text) {
    int width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

/* The title for a nullptr row. */
static const char *cell_of(json_object *row, const zg_column *column, char out[ZG_CELL_SIZE]) {
    json_object *value = zg_json_get(row, column->key);
    return !row ? column->title : value ? zg_inspect_cell(value, column->separator, out) : "";
}

static void print_row(json_object *row, const zg_column *columns, const int *widths, FILE *text) {
    int owed = 0; /* spaces, which the end of a line does not need */
    for (int i = 0; columns[i].title; i++) {
        char room[ZG_CELL_SIZE];
        const char *cell = cell_of(row, &columns[i], room);
        if (widths[i] == 0)
            continue;
        if (*cell)
            fprintf(text, "%*s%s", owed, "", cell);
        owed = (*cell ? 0 : owed) + widths[i] - width_of(cell) + 2;
    }
    fputc('\n', text);
}

void zg_inspect_table(json_object *rows, const zg_column *columns, FILE *text) {
    int widths[ZG_MAX_COLUMNS] = {};
    size_t count = zg_json_count(rows);
    if (count == 0)
        return;
    for (int i = 0; columns[i].title; i++) {
        char room[ZG_CELL_SIZE];
        for (size_t row = 0; row < count; row++) {
            int width = width_of(cell_of(zg_json_at(rows, row), &columns[i], room));
            widths[i] = ZG_MAX(widths[i], width);
        }
        if (widths[i] > 0)
            widths[i] = ZG_MAX(widths[i], width_of(columns[i].title));
    }
    fputc('\n', text);
    print_row(nullptr, columns, widths, text);
    for (size_t row = 0; row < count; row++)
        print_row(zg_json_at(rows, row), columns, widths, text);
}

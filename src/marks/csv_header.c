/* Finding a table's separator and header under whatever a spreadsheet put above them. */
#include <csv.h>
#include <stdio.h>
#include <string.h>

#include "base/numbers.h"
#include "marks/csv.h"
#include "marks/number.h"

enum { SEARCHED_ROWS = 200, SUBHEADINGS = 4 };

static const char delimiters[] = {',', ';', '\t'};

typedef struct {
    zg_names *cells;
    bool ended;
    zg_status status;
} row_reader;

static void add_cell(void *text, size_t length, void *context) {
    row_reader *row = context;
    if (row->status == ZG_OK && row->cells->count <= ZG_MAX_MARK_COLUMNS)
        row->status = zg_names_add(row->cells, text, length, nullptr);
}

static void end_row([[maybe_unused]] int terminator, void *context) {
    ((row_reader *)context)->ended = true;
}

void zg_csv_start_parser(struct csv_parser *parser, char delimiter) {
    csv_init(parser, CSV_APPEND_NULL | CSV_REPALL_NL);
    csv_set_delim(parser, (unsigned char)delimiter);
    csv_set_blk_size(parser, 1 << 14);
}

zg_status zg_csv_split_row(const char *text, size_t size, char delimiter, zg_names *cells,
                           size_t *taken, zg_error *err) {
    struct csv_parser parser;
    row_reader row = {.cells = cells};
    zg_csv_start_parser(&parser, delimiter);
    for (*taken = 0; *taken < size && !row.ended && row.status == ZG_OK; ++*taken)
        if (csv_parse(&parser, text + *taken, 1, add_cell, end_row, &row) != 1)
            row.status = ZG_ERR_MEMORY;
    if (!row.ended)
        csv_fini(&parser, add_cell, end_row, &row);
    else if (*taken < size && text[*taken - 1] == '\r' && text[*taken] == '\n')
        ++*taken;
    csv_free(&parser);
    return row.status == ZG_OK ? ZG_OK : zg_out_of_memory(err);
}

size_t zg_count_lines(const char *text, size_t size) {
    size_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += text[i] == '\n' || (text[i] == '\r' && (i + 1 == size || text[i + 1] != '\n'));
    return count;
}

static size_t count_filled(const zg_names *cells, size_t *numbers) {
    size_t filled = 0;
    double value = 0;
    *numbers = 0;
    for (size_t i = 0; i < cells->count; i++) {
        filled += *cells->items[i] != 0;
        *numbers += zg_read_number(cells->items[i], strlen(cells->items[i]), 0, &value) != 0;
    }
    return filled;
}

typedef struct {
    const char *text, *choices;
    size_t size;
    zg_table *table;
    zg_csv_layout *layout;
    size_t widest;    /* filled cells of the likeliest row that is not the header */
    zg_error refusal; /* and why it is not */
} search;

/* Ends in ZG_ERR_NOT_FOUND if the row at `offset` is not the header. */
static zg_status try_cells(search *s, zg_names *cells, size_t offset, zg_error *err) {
    size_t numbers = 0, filled = count_filled(cells, &numbers);
    if (filled < 2)
        return ZG_ERR_NOT_FOUND;
    zg_error why = {};
    zg_table_clear(s->table);
    ZG_TRY(zg_table_start(s->table, (const char *const *)cells->items, cells->count, err));
    zg_status status = zg_table_assign_roles(s->table, s->choices, &why);
    size_t line = zg_count_lines(s->text, offset) + 1;
    if (status == ZG_ERR_NOT_FOUND && filled > s->widest) {
        char names[400];
        zg_table_list_columns(s->table, names, sizeof names);
        zg_error_set(&s->refusal, ZG_ERR_FORMAT,
                     "line %zu: %s among %s; choose columns by name or number, as in "
                     "--mark-columns x=1,y=2",
                     line, why.message, names);
        s->widest = filled;
    }
    if (status != ZG_OK && status != ZG_ERR_NOT_FOUND)
        return zg_fail(err, status, "line %zu: %s", line, why.message);
    return status;
}

/* Columns chosen by number may have no header: then the row is data, and numbers name them. */
static bool number_columns(zg_table *table, const zg_names *cells) {
    const char *x = cells->items[table->role[ZG_X]];
    double value = 0;
    if (!zg_read_number(x, strlen(x), 0, &value))
        return false;
    for (size_t i = 0; i < table->column_count; i++)
        snprintf(table->columns[i].name, ZG_NAME_SIZE, "%zu", i + 1);
    return true;
}

static zg_status try_row(search *s, size_t *offset, char delimiter, zg_error *err) {
    zg_names cells = {};
    size_t start = *offset, taken = 0;
    zg_status status =
        zg_csv_split_row(s->text + start, s->size - start, delimiter, &cells, &taken, err);
    *offset += taken;
    if (status == ZG_OK)
        status = try_cells(s, &cells, start, err);
    if (status == ZG_OK) {
        size_t named = cells.count;
        while (!*cells.items[named - 1])
            named--;
        for (int role = 0; role < ZG_ROLE_COUNT; role++)
            named = ZG_MAX(named, (size_t)(s->table->role[role] + 1));
        *s->layout =
            (zg_csv_layout){.delimiter = delimiter,
                            .data_offset = number_columns(s->table, &cells) ? start : *offset,
                            .named_columns = named};
    }
    zg_names_clear(&cells);
    return status;
}

static bool is_blank_or_dashes(const zg_names *cells) {
    for (size_t i = 0; i < cells->count; i++)
        if (cells->items[i][strspn(cells->items[i], "-")])
            return false;
    return true;
}

/* TrackMate repeats its names twice and then gives units. */
static zg_status skip_subheadings(const search *s, zg_error *err) {
    zg_csv_layout *layout = s->layout;
    bool more = true;
    for (int row = 0; more && row < 2 * SUBHEADINGS; row++) {
        zg_names cells = {};
        size_t taken = 0, numbers = 0;
        zg_status status =
            zg_csv_split_row(s->text + layout->data_offset, s->size - layout->data_offset,
                             layout->delimiter, &cells, &taken, err);
        count_filled(&cells, &numbers);
        bool empty = is_blank_or_dashes(&cells);
        more = numbers == 0;
        for (int axis = ZG_Y; more && !empty && axis >= ZG_X; axis--) {
            size_t column = (size_t)s->table->role[axis];
            more = column < cells.count &&
                   zg_table_read_subheading(s->table, axis, cells.items[column]);
        }
        zg_names_clear(&cells);
        ZG_TRY(status);
        layout->data_offset += more ? taken : 0;
    }
    layout->data_line = zg_count_lines(s->text, layout->data_offset) + 1;
    return ZG_OK;
}

zg_status zg_csv_read_header(const char *text, size_t size, const char *choices, zg_table *table,
                             zg_csv_layout *layout, zg_error *err) {
    search s = {.text = text, .size = size, .choices = choices, .table = table, .layout = layout};
    size_t offsets[ZG_COUNT(delimiters)] = {};
    for (int row = 0; row < SEARCHED_ROWS; row++)
        for (size_t i = ZG_COUNT(delimiters); i-- > 0;) {
            if (offsets[i] == size)
                continue;
            zg_status status = try_row(&s, &offsets[i], delimiters[i], err);
            if (status != ZG_ERR_NOT_FOUND)
                return status == ZG_OK ? skip_subheadings(&s, err) : status;
        }
    if (s.widest > 0)
        return zg_fail(err, ZG_ERR_FORMAT, "%s", s.refusal.message);
    return zg_fail(err, ZG_ERR_FORMAT, "%s",
                   size == 0
                       ? "the file is empty"
                       : "line 1: no header has columns separated by commas, semicolons or tabs");
}

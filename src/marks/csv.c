/* The rows of a CSV or TSV file. Threads take turns to read a block, and parse theirs at once. */
#include "marks/csv.h"

#include <csv.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/decimal.h"
#include "base/numbers.h"
#include "marks/lines.h"
#include "marks/number.h"

enum { MOST_WORKERS = 16, BLOCKS_EACH = 4, QUOTED_VALUE = 40 };

/* Until a column's type is known, a text cell is a NaN that carries its worker and its word. */
#define TEXT_TAG UINT64_C(0x7ffc000000000000)

typedef struct {
    size_t line; /* from 1; 0 if there is none */
    char text[QUOTED_VALUE];
} sighting;

typedef struct reader reader;

typedef struct {
    reader *reader;
    int worker;
    double *cells; /* row by row */
    size_t rows, capacity, first_row;
    size_t lines; /* that have ended */
    bool after_return;
    /* The row being read. */
    size_t column, inner_lines;
    bool filled, is_comment, is_wrong;
    /* The first coordinate that had each form; for the sure forms, any number. */
    sighting forms[ZG_NUMBER_FORMS];
    zg_error error; /* of the line after `lines` */
} block;

struct reader {
    zg_table *table;
    const zg_io *io;
    zg_csv_layout layout;
    char decimal;
    bool needs_number[ZG_MAX_MARK_COLUMNS];

    pthread_mutex_t turn;
    zg_lines lines;
    size_t opening_size; /* of the block that held the header, until its rows are taken */
    char *opening;
    size_t blocks_read; /* in this round */

    int workers;
    char *text[MOST_WORKERS];
    zg_words *words[MOST_WORKERS]; /* for each column */
    block blocks[MOST_WORKERS * BLOCKS_EACH];
    size_t line;
    sighting forms[ZG_NUMBER_FORMS];
};

/* A row's first fault stands only if the row turns out not to be empty. */
#define refuse_row(b, ...)                                                                         \
    do {                                                                                           \
        if (!(b)->is_wrong)                                                                        \
            zg_error_set(&(b)->error, __VA_ARGS__);                                                \
        (b)->is_wrong = true;                                                                      \
    } while (0)

static bool means_missing(const char *text, size_t length) {
    static const char *const words[] = {"na", "nan", "n/a", "#n/a", "null"};
    for (size_t i = 0; length >= 2 && length <= 4 && i < ZG_COUNT(words); i++)
        if (!strcasecmp(text, words[i]))
            return true;
    return length == 0;
}

static double read_text(block *b, size_t column, const char *text, size_t length) {
    const reader *r = b->reader;
    if (r->needs_number[column]) {
        refuse_row(b, ZG_ERR_FORMAT, "column \"%s\" has \"%.*s\" in place of a number",
                   r->table->columns[column].name, QUOTED_VALUE, text);
        return NAN;
    }
    if (means_missing(text, length))
        return NAN;
    if (strpbrk(text, "\r\n"))
        b->inner_lines += zg_count_lines(text, length);
    uint32_t word = 0;
    if (!zg_words_add(&r->words[b->worker][column], text, strlen(text), &word))
        refuse_row(b, ZG_ERR_MEMORY, "out of memory");
    uint64_t bits = TEXT_TAG | (uint64_t)b->worker << 32 | word;
    double tagged = 0;
    memcpy(&tagged, &bits, sizeof tagged);
    return tagged;
}

static double read_cell(block *b, size_t column, const char *text, size_t length) {
    const reader *r = b->reader;
    bool needed = r->needs_number[column];
    double value = 0;
    zg_number_form form = zg_read_number(text, length, r->decimal, &value);
    if (!form || (form == ZG_NUMBER_CODE && !needed))
        return read_text(b, column, text, length);
    if (needed && !(fabs(value) <= ZG_MAX_COORDINATE))
        refuse_row(b, ZG_ERR_LIMIT, "%s in column \"%s\" is past the limit of %g", text,
                   r->table->columns[column].name, ZG_MAX_COORDINATE);
    sighting *first = &b->forms[form];
    if (!first->line && needed) {
        first->line = b->lines + 1;
        snprintf(first->text, sizeof first->text, "%s", text);
    }
    return value;
}

static bool has_failed(const block *b) {
    return b->error.status != ZG_OK && !b->is_wrong;
}

static void take_cell(void *text, size_t length, void *context) {
    block *b = context;
    size_t width = b->reader->table->column_count, column = b->column++;
    if (has_failed(b))
        return;
    b->filled |= length > 0;
    b->is_comment = column == 0 && *(char *)text == '#';
    if (column < width)
        b->cells[b->rows * width + column] = read_cell(b, column, text, length);
    else if (length > 0)
        refuse_row(b, ZG_ERR_FORMAT, "the row has more values than the header's %zu%s", width,
                   b->reader->layout.delimiter == ',' ? "; is a decimal comma unquoted?" : "");
}

static bool make_room(block *b) {
    if (b->rows < b->capacity)
        return true;
    size_t capacity = 2 * b->capacity + 16;
    double *cells = realloc(b->cells, capacity * b->reader->table->column_count * sizeof *cells);
    if (!cells) {
        zg_error_set(&b->error, ZG_ERR_MEMORY, "out of memory");
        return false;
    }
    b->cells = cells;
    b->capacity = capacity;
    return true;
}

static void take_row(int terminator, void *context) {
    block *b = context;
    const reader *r = b->reader;
    if (has_failed(b))
        return;
    if (b->filled && !b->is_comment) {
        if (b->column < r->layout.named_columns)
            refuse_row(b, ZG_ERR_FORMAT, "the row has %zu of the header's %zu values", b->column,
                       r->layout.named_columns);
        if (b->is_wrong) {
            b->is_wrong = false;
            return;
        }
        size_t width = r->table->column_count;
        for (size_t column = b->column; column < width; column++)
            b->cells[b->rows * width + column] = NAN;
        b->rows++;
        if (!make_room(b))
            return;
    } else {
        b->error.status = ZG_OK;
    }
    b->lines += b->inner_lines + !(terminator == '\n' && b->after_return && b->column == 0);
    b->after_return = terminator == '\r';
    b->column = b->inner_lines = 0;
    b->filled = b->is_comment = b->is_wrong = false;
}

static void parse_block(block *b, const char *text, size_t size) {
    if (!make_room(b))
        return;
    struct csv_parser parser;
    zg_csv_start_parser(&parser, b->reader->layout.delimiter);
    if (csv_parse(&parser, text, size, take_cell, take_row, b) != size)
        zg_error_set(&b->error, ZG_ERR_MEMORY, "out of memory");
    csv_set_opts(&parser, (unsigned char)(csv_get_opts(&parser) | CSV_STRICT | CSV_STRICT_FINI));
    if (csv_fini(&parser, take_cell, take_row, b) != 0 && !has_failed(b))
        zg_error_set(&b->error, ZG_ERR_FORMAT, "a quotation mark is never closed");
    csv_free(&parser);
}

static zg_status read_block(void *context, size_t index, int worker, zg_error *err) {
    reader *r = context;
    (void)index;
    ZG_TRY(zg_check_cancel(r->io->cancel, err));
    pthread_mutex_lock(&r->turn);
    block *b = &r->blocks[r->blocks_read++];
    *b = (block){.reader = r, .worker = worker, .cells = b->cells, .capacity = b->capacity};
    const char *text = r->opening_size ? r->opening + r->layout.data_offset : r->text[worker];
    size_t size = r->opening_size;
    r->opening_size = 0;
    if (size == 0)
        zg_lines_read(&r->lines, r->text[worker], &size, &b->error);
    pthread_mutex_unlock(&r->turn);
    if (size > 0)
        parse_block(b, text, size);
    return ZG_OK;
}

static zg_status store_block(void *context, size_t index, int worker, zg_error *err) {
    const reader *r = context;
    const block *b = &r->blocks[index];
    size_t width = r->table->column_count;
    (void)worker, (void)err;
    for (size_t column = 0; column < width; column++) {
        double *values = r->table->columns[column].values + b->first_row;
        for (size_t row = 0; row < b->rows; row++)
            memcpy(&values[row], &b->cells[row * width + column], sizeof *values);
    }
    return ZG_OK;
}

static zg_status read_round(reader *r, zg_error *err) {
    size_t count = (size_t)r->workers * BLOCKS_EACH, rows = r->table->row_count;
    r->blocks_read = 0;
    ZG_TRY(zg_pool_run_on(r->io->pool, r->workers, count, read_block, r, err));
    for (block *b = r->blocks; b < r->blocks + count; b++) {
        if (b->error.status != ZG_OK)
            return zg_fail(err, b->error.status, "line %zu: %s", r->line + b->lines,
                           b->error.message);
        for (int form = 0; form < ZG_NUMBER_FORMS; form++)
            if (b->forms[form].line && !r->forms[form].line) {
                r->forms[form] = b->forms[form];
                r->forms[form].line += r->line - 1;
            }
        b->first_row = rows;
        rows += b->rows;
        r->line += b->lines;
    }
    ZG_TRY(zg_table_reserve(r->table, rows, err));
    r->table->row_count = rows;
    return zg_pool_run(r->io->pool, count, store_block, r, err);
}

/* 1,234 was read as a fraction. That stands unless the file's other numbers put it in doubt. */
static zg_status check_decimal_marks(const reader *r, zg_error *err) {
    const sighting *forms = r->forms, *doubt = nullptr;
    bool commas = forms[ZG_NUMBER_COMMA].line || r->layout.delimiter == ';';
    if (forms[ZG_NUMBER_MAYBE_COMMA].line &&
        (!commas || forms[ZG_NUMBER_POINT].line || forms[ZG_NUMBER_MAYBE_POINT].line))
        doubt = &forms[ZG_NUMBER_MAYBE_COMMA];
    if (forms[ZG_NUMBER_MAYBE_POINT].line && forms[ZG_NUMBER_COMMA].line)
        doubt = &forms[ZG_NUMBER_MAYBE_POINT];
    if (!doubt)
        return ZG_OK;
    return zg_fail(
        err, ZG_ERR_FORMAT,
        "line %zu: \"%s\" could be a fraction or thousands; give --mark-decimal point or "
        "comma",
        doubt->line, doubt->text);
}

/* The number in `column` of a cell's text. `known` remembers it for each worker's words. */
static bool settle_cell(const reader *r, size_t index, uint32_t *const *known, double *cell) {
    zg_column *column = &r->table->columns[index];
    uint64_t bits = 0;
    uint32_t word = 0;
    memcpy(&bits, cell, sizeof bits);
    if ((bits & TEXT_TAG) == TEXT_TAG) {
        word = known[bits >> 32 & 0xff][(uint32_t)bits];
    } else if (isnan(*cell)) {
        return true;
    } else {
        char text[ZG_DECIMAL_SIZE];
        zg_decimal_format(*cell, text);
        if (!zg_words_add(&column->words, text, strlen(text), &word))
            return false;
    }
    *cell = word;
    return true;
}

/* A column with any text is text throughout, with one list of words. */
static zg_status settle_column(void *context, size_t index, int worker, zg_error *err) {
    const reader *r = context;
    zg_column *column = &r->table->columns[index];
    uint32_t *known[MOST_WORKERS] = {};
    bool ok = true;
    for (worker = 0; ok && worker < r->workers; worker++) {
        const zg_words *words = &r->words[worker][index];
        column->is_text |= words->count > 0;
        ok = (known[worker] = malloc((words->count + 1) * sizeof(uint32_t))) != nullptr;
        for (size_t i = 0; ok && i < words->count; i++)
            ok = zg_words_add(&column->words, zg_words_at(words, i), zg_words_length(words, i),
                              &known[worker][i]);
    }
    for (size_t row = 0; ok && column->is_text && row < r->table->row_count; row++)
        ok = settle_cell(r, index, known, &column->values[row]);
    for (worker = 0; worker < r->workers; worker++)
        free(known[worker]);
    return ok ? ZG_OK : zg_out_of_memory(err);
}

static zg_status read_table(reader *r, const char *choices, zg_error *err) {
    size_t size = 0;
    if (!(r->opening = malloc(ZG_BLOCK_SIZE)))
        return zg_out_of_memory(err);
    ZG_TRY(zg_lines_read(&r->lines, r->opening, &size, err));
    ZG_TRY(zg_csv_read_header(r->opening, size, choices, r->table, &r->layout, err));
    r->opening_size = size - r->layout.data_offset;
    r->line = r->layout.data_line;
    for (int role = 0; role < ZG_ROLE_COUNT; role++)
        if (r->table->role[role] >= 0 && zg_role_needs_number(role))
            r->needs_number[r->table->role[role]] = true;
    r->workers = r->lines.finished ? 1 : ZG_MIN(zg_pool_size(r->io->pool), MOST_WORKERS);
    for (int worker = 0; worker < r->workers; worker++)
        if (!(r->text[worker] = malloc(ZG_BLOCK_SIZE)) ||
            !(r->words[worker] = calloc(r->table->column_count, sizeof(zg_words))))
            return zg_out_of_memory(err);
    do
        ZG_TRY(read_round(r, err));
    while (!r->lines.finished);
    ZG_TRY(check_decimal_marks(r, err));
    return zg_pool_run(r->io->pool, r->table->column_count, settle_column, r, err);
}

zg_status zg_table_read_csv(int file, const zg_mark_reading *reading, const zg_io *io,
                            zg_table *table, zg_error *err) {
    reader *r = calloc(1, sizeof *r);
    if (!r)
        return zg_out_of_memory(err);
    r->table = table;
    r->io = io;
    r->decimal = "\0.,"[reading->decimal + 1];
    pthread_mutex_init(&r->turn, nullptr);
    zg_status status = zg_lines_open(file, &r->lines, err);
    if (status == ZG_OK)
        status = read_table(r, reading->columns, err);
    for (int worker = 0; worker < r->workers; worker++) {
        for (size_t i = 0; r->words[worker] && i < table->column_count; i++)
            zg_words_clear(&r->words[worker][i]);
        free(r->words[worker]);
        free(r->text[worker]);
    }
    for (size_t i = 0; i < ZG_COUNT(r->blocks); i++)
        free(r->blocks[i].cells);
    zg_lines_close(&r->lines);
    pthread_mutex_destroy(&r->turn);
    free(r->opening);
    free(r);
    return status;
}

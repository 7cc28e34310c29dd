/* The stages of reading a CSV or TSV file. */
#ifndef ZG_MARKS_CSV_H
#define ZG_MARKS_CSV_H

#include "base/names.h"
#include "marks/table.h"

typedef struct {
    char delimiter;
    size_t data_offset, data_line; /* of the first row after the header */
    size_t named_columns;          /* every row has at least these */
} zg_csv_layout;

/* Finds the header in a file's first block, and starts the table from it. */
zg_status zg_csv_read_header(const char *text, size_t size, const char *choices, zg_table *table,
                             zg_csv_layout *layout, zg_error *err);

/* Adds the cells of the first row to `cells`, and says how many bytes it took. */
zg_status zg_csv_split_row(const char *text, size_t size, char delimiter, zg_names *cells,
                           size_t *taken, zg_error *err);

struct csv_parser;

/* A parser that trims spaces, ends cells with a 0, and reports every line end. */
void zg_csv_start_parser(struct csv_parser *parser, char delimiter);

/* Line ends of any system. */
size_t zg_count_lines(const char *text, size_t size);

#endif

/* The parts of `info` and `check`. Each report is built as JSON, and its text is made from that. */
#ifndef ZG_API_INSPECT_H
#define ZG_API_INSPECT_H

#include <stdio.h>

#include "base/json_write.h"
#include "marks/marks.h"
#include "ome/ome.h"

/* These add members to the object `into`. */
zg_status zg_inspect_image(const zg_image *image, const zg_io *io, zg_json_writer *out,
                           json_object *into, zg_error *err);
void zg_inspect_marks(const zg_marks_info *marks, zg_json_writer *out, json_object *into);
zg_status zg_inspect_pixels(const zg_image *image, const zg_io *io, zg_json_writer *out,
                            json_object *into, bool *fault, zg_error *err);

/* Adds sentences to a list, where the layout of a store will make drawing slow. */
void zg_inspect_advise(const zg_image *stored, zg_json_writer *out, json_object *list);

/* The text of one such object. */
void zg_inspect_print_info(json_object *report, FILE *text);
void zg_inspect_print_check(json_object *report, FILE *text);

enum { ZG_CELL_SIZE = 256, ZG_MAX_COLUMNS = 8 };

/* A value for people: numbers to six digits, null as "?", and the items of a list or object joined
 * by `separator`. Control characters are escaped. Returns `out`. */
const char *zg_inspect_cell(json_object *value, const char *separator, char out[ZG_CELL_SIZE]);

/* For one statement: the cell of a member. */
#define ZG_CELL(object, key, separator)                                                            \
    zg_inspect_cell(zg_json_get(object, key), separator, (char[ZG_CELL_SIZE]){})

typedef struct {
    const char *title, *key, *separator;
} zg_column;

/* A row for each object of the list, after a blank line. Columns that no row has are left out, and
 * `columns` ends with one that has no title. */
void zg_inspect_table(json_object *rows, const zg_column *columns, FILE *text);

#endif

/* The rows of a marks source, column by column: what every reader produces. */
#ifndef ZG_MARKS_TABLE_H
#define ZG_MARKS_TABLE_H

#include <ziggurat/marks.h>

#include "marks/style.h"
#include "marks/words.h"

enum { ZG_MAX_MARKS = 1000000000, ZG_MAX_MARK_COLUMNS = 4096 };

#define ZG_MAX_COORDINATE 1e15
#define ZG_NO_LINK UINT32_MAX

/* What a column is used for. The first three are ZG_X, ZG_Y and ZG_Z. */
typedef enum {
    ZG_ROLE_T = 3,
    ZG_ROLE_RADIUS,
    ZG_ROLE_TRACK,
    ZG_ROLE_ORDER, /* along a track, in place of time */
    ZG_ROLE_ID,
    ZG_ROLE_PARENT, /* an id, or a row if there are no ids */
    ZG_ROLE_SHAPE,  /* napari's: a polygon's track is closed */
    ZG_ROLE_CATEGORY,
    ZG_ROLE_COUNT
} zg_role;

typedef struct {
    char name[ZG_NAME_SIZE];
    double *values; /* NaN where one is missing; for text, numbers of `words` */
    bool is_text;
    zg_words words;
} zg_column;

typedef struct {
    zg_column *columns;
    size_t column_count, row_count, capacity;
    int role[ZG_ROLE_COUNT]; /* columns; -1 for none */
    char unit[ZG_NAME_SIZE];
    /* The row that a stroke joins each row to: itself at the root of strokes, and ZG_NO_LINK for a
     * point. nullptr if all are points. */
    uint32_t *links;
} zg_table;

/* Names the columns of a zeroed table, none of which has a role yet. */
zg_status zg_table_start(zg_table *table, const char *const *names, size_t count, zg_error *err);

/* Makes room for `rows` in all, within the limits. */
zg_status zg_table_reserve(zg_table *table, size_t rows, zg_error *err);

void zg_table_clear(zg_table *table);

/* nullptr if no column has the role. */
static inline double *zg_table_values(const zg_table *table, int role) {
    return table->role[role] < 0 ? nullptr : table->columns[table->role[role]].values;
}

/* Whether every row needs a number in this role's column. */
static inline bool zg_role_needs_number(int role) {
    return role <= ZG_ROLE_T || role == ZG_ROLE_ORDER;
}

/* Finds the columns that `choices` names ("x=East,z=none"), and the rest by their usual names.
 * Fails with ZG_ERR_NOT_FOUND if x or y is missing. */
zg_status zg_table_assign_roles(zg_table *table, const char *choices, zg_error *err);

/* Only checks the form of `choices`. */
zg_status zg_check_role_choices(const char *choices, zg_error *err);

/* The column with this name, in any letter case or punctuation; -1 if there is none. */
int zg_table_find(const zg_table *table, const char *name);

/* Whether text under a coordinate's name is more header: a name again, or a unit, which is kept. */
bool zg_table_read_subheading(zg_table *table, int role, const char *text);

/* Whether a column's name says that its numbers are names, as in "cell_id" or "cluster". */
bool zg_name_suggests_category(const char *name);

/* The column names, for a message. */
void zg_table_list_columns(const zg_table *table, char *out, size_t capacity);

/* Sets `links` from the track or parent column. */
zg_status zg_table_link(zg_table *table, zg_error *err);

void zg_column_to_doubles(const zg_mark_column *from, size_t rows, double *out);

/* The readers. Each fills a zeroed table, which the caller clears whatever the result. */
zg_status zg_table_from_columns(const zg_mark_column *columns, size_t column_count,
                                size_t row_count, zg_table *table, zg_error *err);
zg_status zg_table_read_npy(int file, const char *choices, zg_table *table, zg_error *err);
zg_status zg_table_read_swc(int file, const zg_io *io, zg_table *table, zg_error *err);
zg_status zg_table_read_csv(int file, const zg_mark_reading *reading, const zg_io *io,
                            zg_table *table, zg_error *err);

#endif

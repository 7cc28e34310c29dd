/* A set of marks: an indexed table of points and strokes, or a generator. It is safe from several
 * threads. */
#ifndef ZG_MARKS_MARKS_H
#define ZG_MARKS_MARKS_H

#include <ziggurat/marks.h>

#include "marks/style.h"

typedef struct zg_marks zg_marks;

typedef struct {
    char name[ZG_NAME_SIZE];
    bool is_text;
    double range[2];       /* numbers: the least and the greatest */
    size_t category_count; /* text: its distinct values, in byte order */
    const char **categories;
    const int64_t *category_sizes; /* how many marks each has */
} zg_mark_field;

typedef struct {
    int64_t count; /* rows; -1 for a generator */
    zg_box bounds; /* in the marks' own coordinates; an endless set gives its home view */
    bool flat;     /* it has no z, and shows in every slice */
    bool has_strokes;
    char unit[ZG_NAME_SIZE]; /* if the source names one */
    int64_t time_count;      /* 0 without a time column */
    const double *times;     /* of each time point; NULL if times are frame numbers */
    size_t field_count;
    const zg_mark_field *fields; /* every column, coordinates included */
} zg_marks_info;

/* Whether the address ends in .csv, .tsv, .txt, .swc (each also with .gz) or .npy. */
bool zg_marks_is_file(const char *address);

/* Reads and indexes a file. `reading` may be NULL. */
zg_status zg_marks_open(const char *path, const zg_mark_reading *reading, const zg_io *io,
                        zg_marks **marks, zg_error *err);

/* As zg_engine_add_marks and zg_engine_add_mark_generator. */
zg_status zg_marks_from_columns(const zg_mark_column *columns, size_t column_count,
                                size_t row_count, const zg_io *io, zg_marks **marks, zg_error *err);
zg_status zg_marks_from_generator(const zg_mark_generator *generator, zg_marks **marks,
                                  zg_error *err);

void zg_marks_close(zg_marks **marks);

/* Valid until the set closes. */
const zg_marks_info *zg_marks_about(const zg_marks *marks);

#endif

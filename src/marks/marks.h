/* A set of marks: an indexed table of points and strokes, or a generator. It is safe from several
 * threads. */
#ifndef ZG_MARKS_MARKS_H
#define ZG_MARKS_MARKS_H

#include <ziggurat/marks.h>

#include "marks/style.h"

typedef struct zg_marks zg_marks;

typedef struct {
    const char *name;
    bool is_text, is_whole;
    double range[2];       /* numbers: the least and the greatest; NaN if there are none */
    size_t category_count; /* text: its distinct values */
} zg_mark_field;

typedef struct {
    int64_t count; /* rows; -1 for a generator */
    zg_box bounds; /* in the marks' own coordinates; an endless set gives its home view */
    bool flat;     /* it has no z, and shows in every slice */
    bool has_strokes;
    char unit[ZG_NAME_SIZE]; /* if the source names one */
    int64_t time_count;      /* 0 without a time column */
    const double *times;     /* of each time point; nullptr if times are frame numbers */
    size_t field_count;
    const zg_mark_field *fields; /* every column, coordinates included */
} zg_marks_info;

typedef enum { ZG_MARKS_UNKNOWN, ZG_MARKS_CSV, ZG_MARKS_SWC, ZG_MARKS_NPY } zg_marks_format;

/* By the ending: .csv, .tsv, .txt, .swc (each also with .gz) or .npy. */
zg_marks_format zg_marks_format_of(const char *address);

static inline bool zg_marks_is_file(const char *address) {
    return zg_marks_format_of(address) != ZG_MARKS_UNKNOWN;
}

/* Reads and indexes a file; one of an unknown format is read as CSV. `reading` may be nullptr. */
zg_status zg_marks_open(const char *path, const zg_mark_reading *reading, const zg_io *io,
                        zg_marks **marks, zg_error *err);

/* The same from a descriptor, which stays open. */
zg_status zg_marks_read(int file, zg_marks_format format, const zg_mark_reading *reading,
                        const zg_io *io, zg_marks **marks, zg_error *err);

/* As zg_engine_add_marks and zg_engine_add_mark_generator. */
zg_status zg_marks_from_columns(const zg_mark_column *columns, size_t column_count,
                                size_t row_count, const zg_io *io, zg_marks **marks, zg_error *err);
zg_status zg_marks_from_generator(const zg_mark_generator *generator, zg_marks **marks,
                                  zg_error *err);

void zg_marks_close(zg_marks **marks);

/* Valid until the set closes. */
const zg_marks_info *zg_marks_about(const zg_marks *marks);

#endif

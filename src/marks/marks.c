/* Opening a set of marks: from a reader's table to a checked, described and indexed whole. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/numbers.h"
#include "marks/look.h"
#include "marks/set.h"
#include "store/store.h"

enum { MOST_FRAMES = 1 << 24 };

static bool strip_ending(const char *text, size_t *length, const char *ending) {
    size_t size = strlen(ending);
    if (*length <= size || strncasecmp(text + *length - size, ending, size) != 0)
        return false;
    *length -= size;
    return true;
}

zg_marks_format zg_marks_format_of(const char *address) {
    size_t length = strlen(address);
    if (strip_ending(address, &length, ".npy"))
        return ZG_MARKS_NPY;
    strip_ending(address, &length, ".gz");
    if (strip_ending(address, &length, ".swc"))
        return ZG_MARKS_SWC;
    bool table = strip_ending(address, &length, ".csv") || strip_ending(address, &length, ".tsv") ||
                 strip_ending(address, &length, ".txt");
    return table ? ZG_MARKS_CSV : ZG_MARKS_UNKNOWN;
}

static zg_status describe_field(void *context, size_t index, int worker, zg_error *err) {
    const zg_marks *marks = context;
    const zg_column *column = &marks->table.columns[index];
    double low = INFINITY, high = -INFINITY;
    bool whole = true;
    (void)worker, (void)err;
    for (size_t row = 0; !column->is_text && row < marks->table.row_count; row++) {
        double value = column->values[row];
        if (!isfinite(value))
            continue;
        low = ZG_MIN(value, low);
        high = ZG_MAX(value, high);
        whole = whole && value == floor(value);
    }
    ((zg_mark_field *)marks->info.fields)[index] =
        (zg_mark_field){.name = column->name,
                        .is_text = column->is_text,
                        .is_whole = whole,
                        .category_count = column->words.count,
                        .range = {low <= high ? low : NAN, low <= high ? high : NAN}};
    return ZG_OK;
}

static zg_status check_role(const zg_table *table, int role, zg_error *err) {
    const zg_column *column = &table->columns[table->role[role]];
    if (column->is_text && (role <= ZG_ROLE_RADIUS || role == ZG_ROLE_ORDER || role == ZG_ROLE_ID ||
                            role == ZG_ROLE_PARENT))
        return zg_fail(err, ZG_ERR_FORMAT,
                       "column \"%s\" holds text, such as \"%.40s\"; choose another with "
                       "--mark-columns",
                       column->name, column->words.count ? zg_words_at(&column->words, 0) : "");
    for (size_t row = 0; zg_role_needs_number(role) && row < table->row_count; row++)
        if (!(fabs(column->values[row]) <= ZG_MAX_COORDINATE))
            return zg_fail(err, ZG_ERR_FORMAT, "row %zu: %s is %g, not a number within %g of 0",
                           row, column->name, column->values[row], ZG_MAX_COORDINATE);
    return ZG_OK;
}

/* Summed in integers, which no order of the rows can change. A missing radius becomes 0. */
static double tidy_radii(const zg_table *table) {
    double *radii = zg_table_values(table, ZG_ROLE_RADIUS), most = 0;
    for (size_t row = 0; radii && row < table->row_count; row++) {
        radii[row] = radii[row] > 0 ? fmin(radii[row], ZG_MAX_COORDINATE) : 0;
        most = ZG_MAX(most, radii[row]);
    }
    uint64_t sum = 0;
    for (size_t row = 0; radii && most > 0 && row < table->row_count; row++)
        sum += (uint64_t)(radii[row] / most * 0x1p32);
    return most > 0 ? (double)sum * 0x1p-32 * most / (double)table->row_count : 0;
}

static void measure_strokes(zg_marks *marks) {
    size_t count = marks->table.row_count, strokes = 0;
    double length = 0;
    for (size_t mark = 0; marks->table.links && mark < count; mark++) {
        double from[3], to[3];
        zg_mark_position(marks, mark, from);
        zg_mark_position(marks, zg_mark_link(marks, mark), to);
        length += zg_length((double[]){to[0] - from[0], to[1] - from[1], to[2] - from[2]});
        strokes += zg_mark_link(marks, mark) != mark;
    }
    marks->info.has_strokes = strokes > 0;
    marks->mean_length = strokes ? length / (double)count : 0;
    marks->stroke_share = strokes ? (double)strokes / (double)count : 0;
}

static int compare_times(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static zg_status list_times(zg_marks *marks, zg_error *err) {
    const zg_mark_field *field = &marks->info.fields[marks->table.role[ZG_ROLE_T]];
    if (field->is_whole && field->range[0] >= 0 && field->range[1] < MOST_FRAMES) {
        marks->info.time_count = (int64_t)field->range[1] + 1;
        return ZG_OK;
    }
    size_t count = marks->table.row_count, distinct = 1;
    double *times = malloc(count * sizeof *times);
    if (!times)
        return zg_out_of_memory(err);
    memcpy(times, marks->times, count * sizeof *times);
    qsort(times, count, sizeof *times, compare_times);
    for (size_t i = 1; i < count; i++)
        if (times[i] != times[distinct - 1])
            times[distinct++] = times[i];
    double *fitted = realloc(times, distinct * sizeof *times);
    marks->info.times = fitted ? fitted : times;
    marks->info.time_count = (int64_t)distinct;
    return ZG_OK;
}

static zg_status build(zg_marks *marks, const zg_io *io, zg_error *err) {
    zg_table *table = &marks->table;
    zg_marks_info *info = &marks->info;
    for (int role = 0; role < ZG_ROLE_COUNT; role++)
        if (table->role[role] >= 0)
            ZG_TRY(check_role(table, role, err));
    ZG_TRY(zg_table_link(table, err));
    marks->mean_radius = tidy_radii(table);
    ZG_TRY(zg_marks_index(marks, io, err));
    measure_strokes(marks);

    if (!(info->fields = calloc(table->column_count, sizeof *info->fields)))
        return zg_out_of_memory(err);
    ZG_TRY(zg_pool_run(io->pool, table->column_count, describe_field, marks, err));
    info->field_count = table->column_count;
    info->count = (int64_t)table->row_count;
    info->flat = !marks->at[ZG_Z];
    memcpy(info->unit, table->unit, sizeof info->unit);
    if (info->count == 0)
        return ZG_OK;
    info->bounds = marks->index.nodes[marks->index.node_count - 1].box;
    return marks->times ? list_times(marks, err) : ZG_OK;
}

/* Takes the table, which a reader filled with the result `status`. */
static zg_status finish(zg_status status, zg_table *table, const zg_io *io, zg_marks **marks,
                        zg_error *err) {
    zg_marks *made = status == ZG_OK ? calloc(1, sizeof *made) : nullptr;
    if (!made) {
        zg_table_clear(table);
        return status == ZG_OK ? zg_out_of_memory(err) : status;
    }
    made->table = *table;
    made->looks = zg_looks_new();
    status = made->looks ? build(made, io, err) : zg_out_of_memory(err);
    if (status != ZG_OK)
        zg_marks_close(&made);
    *marks = made;
    return status;
}

zg_status zg_marks_read(int file, zg_marks_format format, const zg_mark_reading *reading,
                        const zg_io *io, zg_marks **marks, zg_error *err) {
    const zg_mark_reading usual = {.decimal = -1};
    zg_table table = {};
    reading = reading ? reading : &usual;
    zg_status status = format == ZG_MARKS_NPY
                           ? zg_table_read_npy(file, reading->columns, &table, err)
                       : format == ZG_MARKS_SWC ? zg_table_read_swc(file, io, &table, err)
                                                : zg_table_read_csv(file, reading, io, &table, err);
    return finish(status, &table, io, marks, err);
}

zg_status zg_marks_open(const char *path, const zg_mark_reading *reading, const zg_io *io,
                        zg_marks **marks, zg_error *err) {
    if (zg_address_is_remote(path))
        return zg_fail(err, ZG_ERR_UNSUPPORTED,
                       "marks are read from local files; download it first");
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return zg_fail(err, errno == ENOENT ? ZG_ERR_NOT_FOUND : ZG_ERR_IO, "%s: %s", path,
                       strerror(errno));
    zg_status status = zg_marks_read(file, zg_marks_format_of(path), reading, io, marks, err);
    close(file);
    if (status != ZG_OK)
        zg_error_prefix(err, "%s", path);
    return status;
}

zg_status zg_marks_from_columns(const zg_mark_column *columns, size_t column_count,
                                size_t row_count, const zg_io *io, zg_marks **marks,
                                zg_error *err) {
    zg_table table = {};
    zg_status status = zg_table_from_columns(columns, column_count, row_count, &table, err);
    return finish(status, &table, io, marks, err);
}

static zg_status describe_generator(const zg_mark_generator *from, zg_marks_info *info,
                                    zg_error *err) {
    if (!from->generate || !(from->reach >= 0 && isfinite(from->reach)))
        return zg_fail(err, ZG_ERR_USAGE, "a mark generator needs `generate` and a finite `reach`");
    if (from->tone && !(from->full_pixel_size > 0))
        return zg_fail(err, ZG_ERR_USAGE, "a mark generator with `tone` needs `full_pixel_size`");
    for (int axis = 0; axis < 3; axis++) {
        bool endless = axis != ZG_Z && isinf(from->high[axis] - from->low[axis]);
        double low = endless ? -from->home[axis] / 2 : from->low[axis];
        double high = endless ? from->home[axis] / 2 : from->high[axis];
        if (!(isfinite(high - low) && low <= high) || (endless && (low == high || !from->tone)))
            return zg_fail(err, ZG_ERR_USAGE,
                           "a mark generator needs finite bounds, or else `home` and `tone`");
        info->bounds.low[axis] = low;
        info->bounds.high[axis] = high;
    }
    info->count = -1;
    info->flat = from->low[ZG_Z] == from->high[ZG_Z];
    info->has_strokes = true;
    snprintf(info->unit, sizeof info->unit, "%s", from->unit ? from->unit : "");
    return ZG_OK;
}

zg_status zg_marks_from_generator(const zg_mark_generator *generator, zg_marks **marks,
                                  zg_error *err) {
    zg_marks *made = calloc(1, sizeof *made);
    if (!made) {
        if (generator->close)
            generator->close(generator->user);
        return zg_out_of_memory(err);
    }
    made->generator = *generator;
    made->looks = zg_looks_new();
    zg_status status =
        made->looks ? describe_generator(generator, &made->info, err) : zg_out_of_memory(err);
    if (status != ZG_OK)
        zg_marks_close(&made);
    *marks = made;
    return status;
}

void zg_marks_close(zg_marks **marks) {
    zg_marks *closing = *marks;
    if (!closing)
        return;
    zg_shelf_close(closing->looks);
    if (closing->generator.close)
        closing->generator.close(closing->generator.user);
    zg_table_clear(&closing->table);
    free(closing->index.rows);
    free(closing->index.ranks);
    free(closing->index.nodes);
    free((void *)closing->info.fields);
    free((void *)closing->info.times);
    free(closing);
    *marks = nullptr;
}

const zg_marks_info *zg_marks_about(const zg_marks *marks) {
    return &marks->info;
}

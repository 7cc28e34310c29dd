/* SWC neuron traces: lines of id, type, x, y, z, radius and parent id. */
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "marks/lines.h"
#include "marks/number.h"
#include "marks/table.h"

static const char *const names[] = {"id", "type", "x", "y", "z", "radius", "parent"};

/* Splits at white space and semicolons, and at commas unless they are decimal ones. */
static size_t read_values(const char *at, const char *end, bool commas, double *values) {
    size_t count = 0;
    while (at < end && count < ZG_COUNT(names)) {
        const char *start = at;
        while (at < end && *at != ' ' && *at != '\t' && *at != ';' && !(commas && *at == ','))
            at++;
        if (at > start && !zg_read_number(start, (size_t)(at - start), 0, &values[count++]))
            return count - 1;
        at += at < end;
    }
    return count;
}

static zg_status read_line(const char *at, const char *end, zg_table *table, zg_error *err) {
    const char *comment = memchr(at, '#', (size_t)(end - at));
    end = comment ? comment : end;
    while (at < end && (*at == ' ' || *at == '\t'))
        at++;
    if (at == end)
        return ZG_OK;
    double values[ZG_COUNT(names)];
    size_t count = read_values(at, end, false, values);
    if (count < 2)
        count = read_values(at, end, true, values);
    if (count < ZG_COUNT(names))
        return zg_fail(err, ZG_ERR_FORMAT, "\"%.*s\" has no number for %s",
                       (int)ZG_MIN(end - at, 80), at, names[count]);
    ZG_TRY(zg_table_reserve(table, table->row_count + 1, err));
    for (size_t i = 0; i < count; i++)
        table->columns[i].values[table->row_count] = values[i];
    table->row_count++;
    return ZG_OK;
}

static zg_status read_block(const char *at, const char *end, size_t *line, zg_table *table,
                            zg_error *err) {
    for (; at < end; ++*line) {
        const char *stop = at;
        while (stop < end && *stop != '\n' && *stop != '\r')
            stop++;
        zg_status status = read_line(at, stop, table, err);
        if (status != ZG_OK) {
            zg_error_prefix(err, "line %zu", *line);
            return status;
        }
        at = stop + (stop < end) + (end - stop >= 2 && stop[0] == '\r' && stop[1] == '\n');
    }
    return ZG_OK;
}

zg_status zg_table_read_swc(int file, const zg_io *io, zg_table *table, zg_error *err) {
    zg_lines lines;
    ZG_TRY(zg_table_start(table, names, ZG_COUNT(names), err));
    ZG_TRY(zg_table_assign_roles(table, "id=id,parent=parent", err));
    ZG_TRY(zg_lines_open(file, &lines, err));
    char *block = malloc(ZG_BLOCK_SIZE);
    zg_status status = block ? ZG_OK : zg_out_of_memory(err);
    for (size_t line = 1, size = 0; status == ZG_OK && !lines.finished;) {
        status = zg_lines_read(&lines, block, &size, err);
        if (status == ZG_OK)
            status = read_block(block, block + size, &line, table, err);
        if (status == ZG_OK)
            status = zg_check_cancel(io->cancel, err);
    }
    free(block);
    zg_lines_close(&lines);
    if (status == ZG_OK && table->row_count == 0)
        return zg_fail(err, ZG_ERR_FORMAT, "the file has no nodes");
    return status;
}

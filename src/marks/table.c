/* A table's storage, and tables from the caller's arrays. */
#include "marks/table.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/numbers.h"

zg_status zg_table_start(zg_table *table, const char *const *names, size_t count, zg_error *err) {
    if (count > ZG_MAX_MARK_COLUMNS)
        return zg_fail(err, ZG_ERR_LIMIT, "%zu columns are past the limit of %d", count,
                       ZG_MAX_MARK_COLUMNS);
    table->columns = calloc(count + 1, sizeof *table->columns);
    if (!table->columns)
        return zg_out_of_memory(err);
    table->column_count = count;
    for (size_t i = 0; i < count; i++)
        snprintf(table->columns[i].name, ZG_NAME_SIZE, "%s", names[i] ? names[i] : "");
    for (int role = 0; role < ZG_ROLE_COUNT; role++)
        table->role[role] = -1;
    return ZG_OK;
}

zg_status zg_table_reserve(zg_table *table, size_t rows, zg_error *err) {
    if (rows > ZG_MAX_MARKS)
        return zg_fail(err, ZG_ERR_LIMIT, "there are more rows than the limit of %d", ZG_MAX_MARKS);
    if (table->capacity > 0 && rows <= table->capacity)
        return ZG_OK;
    double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    if ((double)rows * (double)(table->column_count + 2) * sizeof(double) > memory)
        return zg_fail(err, ZG_ERR_LIMIT,
                       "%zu rows of %zu columns do not fit this machine's memory", rows,
                       table->column_count);
    size_t capacity = ZG_MAX(rows, table->capacity + table->capacity / 4) + 1;
    for (size_t i = 0; i < table->column_count; i++) {
        double *values = realloc(table->columns[i].values, capacity * sizeof *values);
        if (!values)
            return zg_out_of_memory(err);
        table->columns[i].values = values;
    }
    table->capacity = capacity;
    return ZG_OK;
}

void zg_table_clear(zg_table *table) {
    for (size_t i = 0; i < table->column_count; i++) {
        free(table->columns[i].values);
        zg_words_clear(&table->columns[i].words);
    }
    free(table->columns);
    free(table->links);
    *table = (zg_table){};
}

void zg_table_list_columns(const zg_table *table, char *out, size_t capacity) {
    size_t used = 0;
    out[0] = 0;
    for (size_t i = 0; i < table->column_count && used < capacity; i++)
        used += (size_t)snprintf(out + used, capacity - used, "%s\"%s\"", i ? ", " : "",
                                 table->columns[i].name);
}

static const char *element_at(const zg_mark_column *from, size_t row) {
    ptrdiff_t stride = from->stride ? from->stride : (ptrdiff_t)zg_dtype_size(from->dtype);
    return (const char *)from->data + (ptrdiff_t)row * stride;
}

/* Doubles would round 64-bit ids, so these are kept as text. */
static zg_status spell_integers(const zg_mark_column *from, size_t rows, zg_column *to,
                                zg_error *err) {
    to->is_text = true;
    for (size_t row = 0; row < rows; row++) {
        uint64_t id = 0;
        uint32_t word = 0;
        char text[24];
        memcpy(&id, element_at(from, row), sizeof id);
        int length = from->dtype == ZG_INT64 ? snprintf(text, sizeof text, "%" PRId64, (int64_t)id)
                                             : snprintf(text, sizeof text, "%" PRIu64, id);
        if (!zg_words_add(&to->words, text, (size_t)length, &word))
            return zg_out_of_memory(err);
        to->values[row] = word;
    }
    return ZG_OK;
}

static zg_status name_categories(const zg_mark_column *from, size_t rows, zg_column *to,
                                 zg_error *err) {
    uint32_t *words = calloc(from->category_count + 1, sizeof *words);
    zg_status status = words ? ZG_OK : zg_out_of_memory(err);
    to->is_text = true;
    for (size_t i = 0; status == ZG_OK && i < from->category_count; i++) {
        const char *name = from->categories[i] ? from->categories[i] : "";
        if (!zg_words_add(&to->words, name, strlen(name), &words[i]))
            status = zg_out_of_memory(err);
    }
    for (size_t row = 0; status == ZG_OK && row < rows; row++) {
        double code = to->values[row];
        if (code >= (double)from->category_count)
            status = zg_fail(err, ZG_ERR_USAGE, "row %zu: \"%s\" has no category %.0f", row,
                             to->name, code);
        else
            to->values[row] = code >= 0 ? (double)words[(size_t)code] : NAN;
    }
    free(words);
    return status;
}

void zg_column_to_doubles(const zg_mark_column *from, size_t rows, double *out) {
#define COPY(dtype, type)                                                                          \
    case dtype:                                                                                    \
        for (size_t row = 0; row < rows; row++) {                                                  \
            type value;                                                                            \
            memcpy(&value, element_at(from, row), sizeof value);                                   \
            out[row] = (double)value;                                                              \
        }                                                                                          \
        break
    switch (from->dtype) {
        COPY(ZG_UINT8, uint8_t);
        COPY(ZG_INT8, int8_t);
        COPY(ZG_UINT16, uint16_t);
        COPY(ZG_INT16, int16_t);
        COPY(ZG_UINT32, uint32_t);
        COPY(ZG_INT32, int32_t);
        COPY(ZG_UINT64, uint64_t);
        COPY(ZG_INT64, int64_t);
        COPY(ZG_FLOAT32, float);
    default:
        COPY(ZG_FLOAT64, double);
    }
}

static zg_status copy_column(const zg_mark_column *from, size_t rows, zg_column *to,
                             zg_error *err) {
    if ((unsigned)from->dtype > ZG_FLOAT64 || from->dtype == ZG_FLOAT16 || (rows && !from->data))
        return zg_fail(err, ZG_ERR_USAGE, "column \"%s\" needs integers, floats or doubles",
                       to->name);
    zg_column_to_doubles(from, rows, to->values);
    if (from->categories)
        return name_categories(from, rows, to, err);
    for (size_t row = 0; (from->dtype == ZG_INT64 || from->dtype == ZG_UINT64) && row < rows; row++)
        if (fabs(to->values[row]) >= 0x1p53)
            return spell_integers(from, rows, to, err);
    return ZG_OK;
}

zg_status zg_table_from_columns(const zg_mark_column *columns, size_t column_count,
                                size_t row_count, zg_table *table, zg_error *err) {
    const char *names[ZG_MAX_MARK_COLUMNS];
    for (size_t i = 0; i < ZG_MIN(column_count, ZG_COUNT(names)); i++)
        names[i] = columns[i].name;
    ZG_TRY(zg_table_start(table, names, column_count, err));
    if (zg_table_assign_roles(table, "", err) != ZG_OK)
        return zg_fail(err, ZG_ERR_USAGE, "marks need one column named x and one named y");
    if (table->role[ZG_ROLE_PARENT] < 0)
        table->role[ZG_ROLE_PARENT] = zg_table_find(table, "parent");
    ZG_TRY(zg_table_reserve(table, row_count, err));
    table->row_count = row_count;
    for (size_t i = 0; i < column_count; i++)
        ZG_TRY(copy_column(&columns[i], row_count, &table->columns[i], err));
    return ZG_OK;
}

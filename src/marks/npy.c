/* NumPy arrays of shape (N, 2) or (N, 3), in (z,) y, x order. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/numbers.h"
#include "marks/table.h"

enum { LONGEST_HEADER = 4096, BATCH = 1 << 16 };

typedef struct {
    zg_dtype dtype;
    bool swapped, by_column;
    size_t rows, width, offset;
} layout;

/* What follows "'key':" in the header's dictionary; "" if the key is not there. */
static const char *value_of(const char *header, const char *key) {
    const char *at = strstr(header, key);
    at = at ? strchr(at, ':') : nullptr;
    return at ? at + 1 + strspn(at + 1, " '\"") : "";
}

static zg_status read_type(const char *text, layout *array, zg_error *err) {
    for (zg_dtype type = ZG_UINT8; *text && type <= ZG_FLOAT64; type++) {
        char code[] = {zg_dtype_name(type)[0], (char)('0' + zg_dtype_size(type)), 0};
        if (type != ZG_FLOAT16 && strchr("<>|=", *text) && !strncmp(text + 1, code, 2) &&
            strchr("'\"", text[3])) {
            array->dtype = type;
            array->swapped = *text == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '>' : '<');
            return ZG_OK;
        }
    }
    return zg_fail(err, ZG_ERR_UNSUPPORTED,
                   "the array holds \"%.*s\", not integers, float32 or float64",
                   (int)ZG_MIN(strcspn(text, "'\""), 40), text);
}

static zg_status read_shape(const char *text, layout *array, zg_error *err) {
    char *at = nullptr;
    if (*text == '(') {
        array->rows = strtoull(text + 1, &at, 10);
        array->width = strtoull(at + strspn(at, "L,"), &at, 10);
    }
    if (!at || at[strspn(at, "L, ")] != ')' || array->width < 2 || array->width > 3)
        return zg_fail(err, ZG_ERR_FORMAT, "the array's shape is %.*s), not (N, 2) or (N, 3)",
                       (int)ZG_MIN(strcspn(text, ")"), 80), text);
    return ZG_OK;
}

static zg_status read_layout(int file, layout *array, zg_error *err) {
    unsigned char start[LONGEST_HEADER + 1] = {};
    struct stat about;
    ssize_t got = pread(file, start, LONGEST_HEADER, 0);
    if (got < 0 || fstat(file, &about) != 0)
        return zg_fail(err, ZG_ERR_IO, "%s", strerror(errno));
    if (memcmp(start, "\x93NUMPY", 6) != 0)
        return zg_fail(err, ZG_ERR_FORMAT, "this is not an npy file");
    size_t text_at = start[6] == 1 ? 10 : 12;
    array->offset = text_at + start[8] + 256U * start[9];
    if (array->offset > (size_t)got || (text_at == 12 && (start[10] || start[11])))
        return zg_fail(err, ZG_ERR_FORMAT, "the header is cut short, or longer than %d bytes",
                       LONGEST_HEADER);
    start[array->offset] = 0;
    const char *header = (const char *)start + text_at;
    ZG_TRY(read_type(value_of(header, "descr"), array, err));
    ZG_TRY(read_shape(value_of(header, "shape"), array, err));
    array->by_column = *value_of(header, "fortran_order") == 'T';
    size_t stored =
        ((size_t)about.st_size - array->offset) / (array->width * zg_dtype_size(array->dtype));
    if (stored < array->rows)
        return zg_fail(err, ZG_ERR_FORMAT, "the file is cut short: it has %zu of its %zu rows",
                       stored, array->rows);
    return ZG_OK;
}

static zg_status read_elements(int file, const layout *array, size_t first, size_t count, char *out,
                               zg_error *err) {
    size_t size = zg_dtype_size(array->dtype);
    ssize_t got = pread(file, out, count * size, (off_t)(array->offset + first * size));
    if (got != (ssize_t)(count * size))
        return zg_fail(err, ZG_ERR_IO, "%s", got < 0 ? strerror(errno) : "the file has shrunk");
    for (char *element = out; array->swapped && element < out + got; element += size)
        for (size_t i = 0; i < size / 2; i++) {
            char byte = element[i];
            element[i] = element[size - 1 - i];
            element[size - 1 - i] = byte;
        }
    return ZG_OK;
}

static zg_status read_batch(int file, const layout *array, char *buffer, zg_table *table,
                            zg_error *err) {
    size_t first = table->row_count, count = ZG_MIN(array->rows - first, BATCH);
    size_t size = zg_dtype_size(array->dtype);
    if (!array->by_column)
        ZG_TRY(read_elements(file, array, first * array->width, count * array->width, buffer, err));
    for (size_t i = 0; i < array->width; i++) {
        zg_mark_column column = {.dtype = array->dtype, .data = buffer};
        if (array->by_column) {
            ZG_TRY(read_elements(file, array, i * array->rows + first, count, buffer, err));
        } else {
            column.data = buffer + i * size;
            column.stride = (ptrdiff_t)(array->width * size);
        }
        zg_column_to_doubles(&column, count, table->columns[i].values + first);
    }
    table->row_count += count;
    return ZG_OK;
}

zg_status zg_table_read_npy(int file, const char *choices, zg_table *table, zg_error *err) {
    static const char *const names[] = {"z", "y", "x"};
    layout array = {};
    ZG_TRY(read_layout(file, &array, err));
    ZG_TRY(zg_table_start(table, names + 3 - array.width, array.width, err));
    ZG_TRY(zg_table_assign_roles(table, choices, err));
    ZG_TRY(zg_table_reserve(table, array.rows, err));
    void *buffer = malloc(3 * sizeof(double) * BATCH);
    zg_status status = buffer ? ZG_OK : zg_out_of_memory(err);
    while (status == ZG_OK && table->row_count < array.rows)
        status = read_batch(file, &array, buffer, table, err);
    free(buffer);
    return status;
}

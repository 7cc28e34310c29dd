#include "ome/transform.h"

#include <math.h>
#include <string.h>

#include "base/decimal.h"
#include "base/numbers.h"
#include "zarr/element.h"

enum { MAX_NUMBERS = ZG_MAX_RANK * (ZG_MAX_RANK + 2) + 1 };

/* A transformation's parameters: a list has one row. */
typedef struct {
    double values[MAX_NUMBERS];
    int count, rows;
} parameters;

typedef zg_status transform_parser(json_object *json, const zg_transform_ends *ends, int rank,
                                   zg_matrix *map, zg_error *err);
static transform_parser parse_any;

static bool read_number(json_object *value, double *out) {
    const char *text = zg_json_text(value);
    if (!text)
        return zg_json_number(value, out);
    char *end = nullptr;
    *out = zg_decimal_parse(text, &end);
    return end > text && !*end;
}

/* `unknown` stands in for null. */
static bool append_numbers(json_object *list, double unknown, parameters *numbers) {
    size_t count = zg_json_count(list);
    if (count == 0 || count > (size_t)(MAX_NUMBERS - numbers->count))
        return false;
    for (size_t i = 0; i < count; i++) {
        double *value = &numbers->values[numbers->count++];
        *value = unknown;
        if (zg_json_at(list, i) && !read_number(zg_json_at(list, i), value))
            return false;
    }
    numbers->rows++;
    return true;
}

static zg_status read_array_numbers(zg_array *array, const zg_io *io, parameters *numbers,
                                    zg_error *err) {
    const zg_array_info *info = zg_array_describe(array);
    int64_t rows = info->rank == 2 ? info->shape[0] : 1;
    int64_t columns = info->rank == 1 || info->rank == 2 ? info->shape[info->rank - 1] : 0;
    if (rows < 1 || columns < 1 || rows > MAX_NUMBERS / columns)
        return zg_fail(err, ZG_ERR_FORMAT, "\"%s\" is not a small vector or matrix", info->path);
    numbers->rows = (int)rows;
    numbers->count = (int)(rows * columns);
    double raw[MAX_NUMBERS];
    ZG_TRY(zg_array_read_all(array, raw, (size_t)numbers->count * zg_dtype_size(info->dtype), io,
                             err));
    for (int i = 0; i < numbers->count; i++)
        numbers->values[i] =
            zg_number_load(info->dtype, (char *)raw + (size_t)i * zg_dtype_size(info->dtype));
    return ZG_OK;
}

static zg_status read_stored_numbers(json_object *json, const zg_transform_ends *ends,
                                     parameters *numbers, zg_error *err) {
    char path[ZG_KEY_SIZE];
    zg_array *array = nullptr;
    ZG_TRY(zg_ome_path(ends->base, zg_json_get(json, "path"), "a transformation", path, err));
    ZG_TRY(zg_array_open(ends->reader->zarr, path, ends->reader->io, &array, err));
    zg_status status = read_array_numbers(array, ends->reader->io, numbers, err);
    zg_array_close(&array);
    return status;
}

/* Inline under `key`, as a list or a list of rows, or in the array at "path". */
static zg_status read_parameters(json_object *json, const char *key, double unknown,
                                 const zg_transform_ends *ends, parameters *numbers,
                                 zg_error *err) {
    json_object *value = zg_json_get(json, key);
    *numbers = (parameters){};
    if (!value && zg_json_get(json, "path"))
        return read_stored_numbers(json, ends, numbers, err);
    size_t width = zg_json_count(zg_json_at(value, 0));
    bool read = width > 0 || append_numbers(value, unknown, numbers);
    for (size_t row = 0; read && width > 0 && row < zg_json_count(value); row++)
        read = zg_json_count(zg_json_at(value, row)) == width &&
               append_numbers(zg_json_at(value, row), unknown, numbers);
    if (!read)
        return zg_fail(err, ZG_ERR_FORMAT, "\"%s\" is not a list of numbers, or of equal rows",
                       key);
    return ZG_OK;
}

/* One number for each axis. Writers also list the space axes alone, or pad to five axes. */
static zg_status read_vector(json_object *json, const char *key, double neutral,
                             const zg_transform_ends *ends, int rank, double *out, zg_error *err) {
    parameters numbers;
    ZG_TRY(read_parameters(json, key, 0, ends, &numbers, err));
    const double *next = numbers.values;
    int count = numbers.count, space = 0;
    for (; count > rank && *next == neutral; count--)
        next++;
    for (int axis = 0; rank == ends->input->rank && axis < rank; axis++)
        space += zg_role_is_space(ends->input->axis[axis].role);
    if (numbers.rows != 1 || (count != rank && count != space))
        return zg_fail(err, ZG_ERR_FORMAT, "\"%s\" has %d numbers for %d axes", key, numbers.count,
                       rank);
    for (int axis = 0; axis < rank; axis++) {
        bool in_space = zg_role_is_space(ends->input->axis[axis].role);
        out[axis] = count == rank || in_space ? *next++ : neutral;
        if (!isfinite(out[axis]) && !in_space)
            out[axis] = neutral;
    }
    return ZG_OK;
}

static zg_status parse_identity([[maybe_unused]] json_object *json,
                                [[maybe_unused]] const zg_transform_ends *ends, int rank,
                                zg_matrix *map, [[maybe_unused]] zg_error *err) {
    *map = zg_matrix_identity(rank);
    return ZG_OK;
}

static zg_status parse_scale(json_object *json, const zg_transform_ends *ends, int rank,
                             zg_matrix *map, zg_error *err) {
    double scale[ZG_MAX_RANK] = {};
    ZG_TRY(read_vector(json, "scale", 1, ends, rank, scale, err));
    *map = zg_matrix_identity(rank);
    for (int axis = 0; axis < rank; axis++)
        map->linear[axis][axis] = scale[axis];
    return ZG_OK;
}

static zg_status parse_translation(json_object *json, const zg_transform_ends *ends, int rank,
                                   zg_matrix *map, zg_error *err) {
    *map = zg_matrix_identity(rank);
    return read_vector(json, "translation", 0, ends, rank, map->offset, err);
}

/* Drafts give the rows as one flat list. */
static zg_status read_matrix(json_object *json, const char *key, int width,
                             const zg_transform_ends *ends, int rank, zg_matrix *map,
                             zg_error *err) {
    parameters numbers;
    ZG_TRY(read_parameters(json, key, NAN, ends, &numbers, err));
    int rows = numbers.count / width;
    if (rows * width != numbers.count || (numbers.rows != 1 && numbers.rows != rows) ||
        rows > ZG_MAX_RANK)
        return zg_fail(err, ZG_ERR_FORMAT, "\"%s\" on %d axes needs rows of %d numbers", key, rank,
                       width);
    *map = (zg_matrix){.rows = rows, .columns = rank};
    for (int row = 0; row < rows; row++) {
        const double *values = &numbers.values[(ptrdiff_t)row * width];
        memcpy(map->linear[row], values, (size_t)rank * sizeof *values);
        map->offset[row] = width > rank ? values[rank] : 0;
    }
    return ZG_OK;
}

static zg_status parse_affine(json_object *json, const zg_transform_ends *ends, int rank,
                              zg_matrix *map, zg_error *err) {
    ZG_TRY(read_matrix(json, "affine", rank + 1, ends, rank, map, err));
    int last = map->rows - 1;
    bool homogeneous = last == ends->output->rank && map->offset[last] == 1;
    for (int column = 0; homogeneous && column < rank; column++)
        homogeneous = map->linear[last][column] == 0;
    map->rows -= homogeneous;
    return ZG_OK;
}

static zg_status parse_rotation(json_object *json, const zg_transform_ends *ends, int rank,
                                zg_matrix *map, zg_error *err) {
    return read_matrix(json, "rotation", rank, ends, rank, map, err);
}

/* An axis by its index, below `limit`, or (in drafts) by its name. */
static zg_status read_axis(json_object *value, const char *key, const zg_ome_axes *axes, int limit,
                           int *axis, zg_error *err) {
    int64_t index = -1;
    if (zg_json_text(value))
        index = zg_ome_axis_named(axes, zg_json_text(value));
    else
        zg_json_integer(value, &index);
    if (index < 0 || index >= limit)
        return zg_fail(err, ZG_ERR_FORMAT, "\"%s\" names an axis that does not exist", key);
    *axis = (int)index;
    return ZG_OK;
}

typedef struct {
    int axis[ZG_MAX_RANK];
    int count;
    bool has[ZG_MAX_RANK];
} axis_list;

static zg_status read_axis_list(json_object *json, const char *key, const zg_ome_axes *axes,
                                int limit, axis_list *list, zg_error *err) {
    json_object *values = zg_json_get(json, key);
    *list = (axis_list){};
    for (size_t i = 0; i < zg_json_count(values); i++) {
        int axis = 0;
        ZG_TRY(read_axis(zg_json_at(values, i), key, axes, limit, &axis, err));
        if (list->has[axis])
            return zg_fail(err, ZG_ERR_FORMAT, "\"%s\" names axis %d twice", key, axis);
        list->has[axis] = true;
        list->axis[list->count++] = axis;
    }
    return ZG_OK;
}

static zg_status parse_map_axis(json_object *json, const zg_transform_ends *ends, int rank,
                                zg_matrix *map, zg_error *err) {
    json_object *by_name = zg_json_get(json, "mapAxis"); /* SpatialData: {output: input} */
    axis_list sources;
    ZG_TRY(read_axis_list(json, "mapAxis", ends->input, rank, &sources, err));
    for (int row = 0; json_object_is_type(by_name, json_type_object) && row < ends->output->rank;
         row++)
        ZG_TRY(read_axis(zg_json_get(by_name, ends->output->axis[row].name), "mapAxis", ends->input,
                         rank, &sources.axis[sources.count++], err));
    if (sources.count != rank)
        return zg_fail(err, ZG_ERR_FORMAT, "\"mapAxis\" lists %d of %d axes", sources.count, rank);
    *map = (zg_matrix){.rows = rank, .columns = rank};
    for (int row = 0; row < rank; row++)
        map->linear[row][sources.axis[row]] = 1;
    return ZG_OK;
}

static zg_status parse_project_axis(json_object *json, const zg_transform_ends *ends, int rank,
                                    zg_matrix *map, zg_error *err) {
    axis_list dropped, created;
    ZG_TRY(read_axis_list(json, "droppedInputs", ends->input, rank, &dropped, err));
    int rows = rank - dropped.count + (int)zg_json_count(zg_json_get(json, "createdOutputs"));
    if (rows < 1 || rows > ZG_MAX_RANK)
        return zg_fail(err, ZG_ERR_FORMAT, "\"projectAxis\" leaves %d axes", rows);
    ZG_TRY(read_axis_list(json, "createdOutputs", ends->output, rows, &created, err));
    *map = (zg_matrix){.rows = rows, .columns = rank};
    for (int row = 0, column = 0; row < rows; row++) {
        if (created.has[row])
            continue;
        while (dropped.has[column])
            column++;
        map->linear[row][column++] = 1;
    }
    return ZG_OK;
}

static zg_status parse_list(json_object *list, const zg_transform_ends *ends, int rank,
                            zg_matrix *map, zg_error *err) {
    *map = zg_matrix_identity(rank);
    for (size_t i = 0; i < zg_json_count(list); i++) {
        zg_matrix step;
        ZG_TRY(parse_any(zg_json_at(list, i), ends, map->rows, &step, err));
        *map = zg_matrix_then(map, &step);
    }
    return ZG_OK;
}

static zg_status parse_sequence(json_object *json, const zg_transform_ends *ends, int rank,
                                zg_matrix *map, zg_error *err) {
    json_object *steps = zg_json_get(json, "transformations");
    if (zg_json_count(steps) == 0)
        return zg_fail(err, ZG_ERR_FORMAT, "a sequence has no \"transformations\"");
    return parse_list(steps, ends, rank, map, err);
}

static zg_ome_axes some_axes(const zg_ome_axes *axes, const axis_list *list) {
    zg_ome_axes some = {.rank = list->count};
    for (int i = 0; i < list->count; i++)
        some.axis[i] = axes->axis[list->axis[i]];
    return some;
}

/* Writes one entry of a byDimension into the rows that it names. */
static zg_status parse_part(json_object *part, const zg_transform_ends *ends, zg_matrix *map,
                            bool *written, zg_error *err) {
    bool snake_case = zg_json_get(part, "input_axes") != nullptr;
    axis_list in, out;
    ZG_TRY(read_axis_list(part, snake_case ? "input_axes" : "inputAxes", ends->input, map->columns,
                          &in, err));
    ZG_TRY(read_axis_list(part, snake_case ? "output_axes" : "outputAxes", ends->output, map->rows,
                          &out, err));
    if (in.count == 0 || out.count == 0)
        return zg_fail(err, ZG_ERR_FORMAT, "a byDimension entry lacks inputAxes or outputAxes");
    zg_ome_axes input = some_axes(ends->input, &in), output = some_axes(ends->output, &out);
    zg_transform_ends inner_ends = {ends->reader, ends->base, &input, &output};
    json_object *inner = zg_json_get(part, "transformation");
    zg_matrix piece;
    ZG_TRY(zg_transform_parse(inner ? inner : part, &inner_ends, &piece, err));
    for (int i = 0; i < out.count; i++) {
        int row = out.axis[i];
        if (written[row])
            return zg_fail(err, ZG_ERR_FORMAT, "byDimension gives output axis %d twice", row);
        written[row] = true;
        memset(map->linear[row], 0, sizeof map->linear[row]);
        map->offset[row] = piece.offset[i];
        for (int j = 0; j < in.count; j++)
            map->linear[row][in.axis[j]] = piece.linear[i][j];
    }
    return ZG_OK;
}

/* Between systems of one rank, axes that no entry names pass through. */
static zg_status parse_by_dimension(json_object *json, const zg_transform_ends *ends, int rank,
                                    zg_matrix *map, zg_error *err) {
    json_object *parts = zg_json_get(json, "transformations");
    bool written[ZG_MAX_RANK] = {};
    if (zg_json_count(parts) == 0)
        return zg_fail(err, ZG_ERR_FORMAT, "byDimension has no \"transformations\"");
    *map = rank == ends->output->rank ? zg_matrix_identity(rank)
                                      : (zg_matrix){.rows = ends->output->rank, .columns = rank};
    for (size_t i = 0; i < zg_json_count(parts); i++)
        ZG_TRY(parse_part(zg_json_at(parts, i), ends, map, written, err));
    return ZG_OK;
}

static zg_status parse_bijection(json_object *json, const zg_transform_ends *ends, int rank,
                                 zg_matrix *map, zg_error *err) {
    return parse_any(zg_json_get(json, "forward"), ends, rank, map, err);
}

static zg_status parse_inverse_of(json_object *json, const zg_transform_ends *ends, int rank,
                                  zg_matrix *map, zg_error *err) {
    zg_matrix forward;
    ZG_TRY(parse_any(zg_json_get(json, "transformation"), ends, rank, &forward, err));
    if (!zg_matrix_invert(&forward, map))
        return zg_fail(err, ZG_ERR_FORMAT, "the transformation in \"inverseOf\" has no inverse");
    return ZG_OK;
}

static zg_status parse_any(json_object *json, const zg_transform_ends *ends, int rank,
                           zg_matrix *map, zg_error *err) {
    static const struct {
        const char *type;
        transform_parser *parse;
    } parsers[] = {{"identity", parse_identity},        {"scale", parse_scale},
                   {"translation", parse_translation},  {"affine", parse_affine},
                   {"rotation", parse_rotation},        {"mapAxis", parse_map_axis},
                   {"projectAxis", parse_project_axis}, {"sequence", parse_sequence},
                   {"byDimension", parse_by_dimension}, {"bijection", parse_bijection},
                   {"inverseOf", parse_inverse_of}};
    if (json_object_is_type(json, json_type_array))
        return parse_list(json, ends, rank, map, err);
    const char *type = zg_json_text(zg_json_get(json, "type"));
    if (!type)
        return zg_fail(err, ZG_ERR_FORMAT, "a transformation has no \"type\"");
    for (size_t i = 0; i < ZG_COUNT(parsers); i++)
        if (!strcmp(type, parsers[i].type))
            return parsers[i].parse(json, ends, rank, map, err);
    return zg_fail(err, ZG_ERR_UNSUPPORTED,
                   "the transformation type \"%s\" is not supported: only affine ones are", type);
}

zg_status zg_transform_parse(json_object *transform, const zg_transform_ends *ends, zg_matrix *map,
                             zg_error *err) {
    ZG_TRY(parse_any(transform, ends, ends->input->rank, map, err));
    if (map->rows != ends->output->rank)
        return zg_fail(err, ZG_ERR_FORMAT, "a transformation gives %d axes where %d are needed",
                       map->rows, ends->output->rank);
    for (int row = 0; row < map->rows; row++) {
        double sum = map->offset[row];
        for (int column = 0; column < map->columns; column++)
            sum += map->linear[row][column];
        if (!isfinite(sum))
            return zg_fail(err, ZG_ERR_FORMAT,
                           "the scale or translation of axis \"%s\" is not a finite number",
                           ends->output->axis[row].name);
    }
    return ZG_OK;
}

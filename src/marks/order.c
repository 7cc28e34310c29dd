/* Sorting marks into compact leaves, and each leaf by rank. Every choice depends on a set of
 * values, so neither the order of the rows nor the number of threads can change the result. */
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "marks/set.h"

enum {
    LEAF = 256,
    KEY_BITS = 16,
    DEEPEST = 24,
    TIME_RUN = 8192, /* smaller runs are split by space alone */
    SLICE = 1 << 16, /* marks for one task */
    OUTSIZED = 4     /* times the mean radius */
};

typedef struct {
    const zg_marks *marks;
    const zg_io *io;
    const double *values[4]; /* x, y, z, t; nullptr for those that are missing */
    uint32_t *rows, *spare;  /* `spare` ends as the leaves' starts */
    uint16_t *keys;          /* and these as the ranks */
} sorter;

typedef struct {
    const sorter *sorter;
    size_t first, count;
    int depth;
    /* A grid over the run, whose cells are numbered along a Z curve. */
    int bits, axis_bits[4];
    double low[4], high[4];
    uint16_t *cell_keys[4];
    uint32_t *ends; /* of the parts that it splits into */
} run;

static int compare_values(const zg_column *column, uint32_t a, uint32_t b) {
    double left = column->values[a], right = column->values[b];
    if (isnan(left) || isnan(right))
        return !!isnan(left) - !!isnan(right);
    if (column->is_text)
        return strcmp(zg_words_at(&column->words, (size_t)left),
                      zg_words_at(&column->words, (size_t)right));
    return (left > right) - (left < right);
}

/* Items hold a hash in their upper half, and a row in their lower. Ties break by value. */
static int compare_items(const void *left, const void *right, void *context) {
    const zg_table *table = context;
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    int order = (a >> 32 > b >> 32) - (a >> 32 < b >> 32);
    for (int role = 0; order == 0 && role < ZG_ROLE_COUNT; role++)
        if (table->role[role] >= 0)
            order = compare_values(&table->columns[table->role[role]], (uint32_t)a, (uint32_t)b);
    for (size_t i = 0; order == 0 && i < table->column_count; i++)
        order = compare_values(&table->columns[i], (uint32_t)a, (uint32_t)b);
    return order;
}

/* Hashes are uniform, so a pass over their first byte leaves little for insertion to do. */
static void sort_items(uint64_t *items, size_t count, zg_table *table) {
    if (count > LEAF) {
        qsort_r(items, count, sizeof *items, compare_items, table);
        return;
    }
    uint64_t spread[LEAF];
    uint16_t starts[257] = {};
    for (size_t i = 0; i < count; i++)
        starts[(items[i] >> 56) + 1]++;
    for (int i = 1; i < 256; i++)
        starts[i] += starts[i - 1];
    for (size_t i = 0; i < count; i++)
        spread[starts[items[i] >> 56]++] = items[i];
    for (size_t i = 0; i < count; i++) {
        size_t at = i;
        uint64_t item = spread[i]; // NOLINT(clang-analyzer-core.uninitialized.Assign)
        for (; at > 0 && compare_items(&items[at - 1], &item, table) > 0; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

static uint64_t item_of(const sorter *s, uint64_t hash, uint32_t row) {
    const zg_marks *marks = s->marks;
    if (marks->radii && marks->radii[row] > OUTSIZED * marks->mean_radius)
        return row;
    return ZG_MAX(hash >> 32, ZG_RANKS) << 32 | row;
}

static uint64_t hash_of(const sorter *s, uint32_t row) {
    uint64_t hash = 0;
    for (int axis = 0; axis < 4; axis++) {
        double value = s->values[axis] ? s->values[axis][row] + 0.0 : 0;
        if (value == 0 && axis > ZG_Y)
            continue;
        uint64_t bits = 0;
        memcpy(&bits, &value, sizeof bits);
        hash = zg_mix64((hash + 0x9e3779b97f4a7c15U) ^ bits);
    }
    return hash;
}

/* Marks in one place would fade together, so each is hashed again with its place among them in the
 * order of their fields. */
static bool separate_twins(const sorter *s, uint64_t *items, size_t count) {
    bool any = false;
    uint64_t shared = UINT64_MAX, twins = 0;
    for (size_t i = 0; i < count; i++) {
        twins = items[i] >> 32 == shared ? twins + 1 : 0;
        shared = items[i] >> 32;
        if (twins > 0)
            items[i] = item_of(s, zg_mix64(shared << 32 | twins), (uint32_t)items[i]);
        any |= twins > 0;
    }
    return any;
}

static zg_status make_leaf(const sorter *s, size_t first, size_t count, zg_error *err) {
    uint64_t few[LEAF], *items = count <= LEAF ? few : malloc(count * sizeof *items);
    if (!items)
        return zg_out_of_memory(err);
    zg_table *table = (zg_table *)&s->marks->table;
    for (int axis = 0; axis < 4; axis++)
        for (size_t i = 0; s->values[axis] && i < ZG_MIN(count, LEAF); i++)
            __builtin_prefetch(&s->values[axis][s->rows[first + i]]);
    for (size_t i = 0; i < count; i++)
        items[i] = item_of(s, hash_of(s, s->rows[first + i]), s->rows[first + i]);
    sort_items(items, count, table);
    if (separate_twins(s, items, count))
        sort_items(items, count, table);
    for (size_t i = 0; i < count; i++) {
        s->rows[first + i] = (uint32_t)items[i];
        s->keys[first + i] = (uint16_t)(items[i] >> 48);
        s->spare[first + i] = i == 0;
    }
    if (items != few)
        free(items);
    return ZG_OK;
}

static void measure(run *r) {
    const uint32_t *rows = r->sorter->rows + r->first;
    for (int axis = 0; axis < 4; axis++) {
        const double *values = r->sorter->values[axis];
        double low = values ? INFINITY : 0, high = -low;
        for (size_t i = 0; values && i < r->count; i++) {
            low = ZG_MIN(values[rows[i]], low);
            high = ZG_MAX(values[rows[i]], high);
        }
        r->low[axis] = low;
        r->high[axis] = high;
    }
}

/* Each bit of the key halves the cells' longest side; time goes first in a large run. */
static bool lay_grid(run *r, int axis_of_bit[KEY_BITS]) {
    bool by_time = r->count > 2 * TIME_RUN && r->high[ZG_ROLE_T] - r->low[ZG_ROLE_T] > 1e-200;
    size_t cells = by_time ? r->count / TIME_RUN : 8 * r->count / LEAF;
    double side[3];
    for (int axis = 0; axis < 3; axis++)
        side[axis] = r->high[axis] - r->low[axis];
    for (; r->bits < KEY_BITS && cells >> r->bits > 1; r->bits++) {
        int axis = side[ZG_Y] > side[ZG_X] ? ZG_Y : ZG_X;
        axis = side[ZG_Z] > side[axis] ? ZG_Z : axis;
        if (!by_time && side[axis] < 1e-200)
            break;
        side[axis] /= 2;
        axis_of_bit[r->bits] = by_time ? ZG_ROLE_T : axis;
        r->axis_bits[axis_of_bit[r->bits]]++;
    }
    return r->bits > 0;
}

static bool number_cells(run *r, const int axis_of_bit[KEY_BITS]) {
    for (int axis = 0; axis < 4; axis++) {
        uint16_t *keys = r->cell_keys[axis] = calloc((size_t)1 << r->axis_bits[axis], sizeof *keys);
        if (!keys)
            return false;
        for (int bit = r->bits - 1, done = 1; bit >= 0; bit--) {
            if (axis_of_bit[bit] != axis)
                continue;
            for (int i = 0; i < done; i++)
                keys[done + i] = (uint16_t)(keys[i] | 1 << (r->bits - 1 - bit));
            done *= 2;
        }
    }
    return true;
}

static zg_status find_keys(void *context, size_t index, int worker, zg_error *err) {
    const run *r = context;
    const sorter *s = r->sorter;
    size_t first = r->first + index * SLICE, end = ZG_MIN(first + SLICE, r->first + r->count);
    (void)worker;
    memset(s->keys + first, 0, (end - first) * sizeof *s->keys);
    for (int axis = 0; axis < 4; axis++) {
        if (r->axis_bits[axis] == 0)
            continue;
        int last = (1 << r->axis_bits[axis]) - 1;
        double low = r->low[axis], scale = (last + 1) / (r->high[axis] - low);
        for (size_t i = first; i < end; i++) {
            int cell = (int)((s->values[axis][s->rows[i]] - low) * scale);
            s->keys[i] |= r->cell_keys[axis][ZG_MIN(cell, last)];
        }
    }
    return zg_check_cancel(s->io->cancel, err);
}

/* Sorts by key, then joins neighbouring cells while they fit a leaf. Returns the parts' number. */
static size_t distribute(run *r) {
    const sorter *s = r->sorter;
    size_t cells = (size_t)1 << r->bits, parts = 0, end = r->first + r->count;
    uint32_t *ends = r->ends;
    for (size_t i = r->first; i < end; i++)
        ends[s->keys[i] + 1]++;
    for (size_t cell = 1; cell < cells; cell++)
        ends[cell] += ends[cell - 1];
    for (size_t i = r->first; i < end; i++)
        s->spare[r->first + ends[s->keys[i]]++] = s->rows[i];
    memcpy(s->rows + r->first, s->spare + r->first, r->count * sizeof *s->rows);
    for (size_t cell = 0, start = 0; cell < cells; cell++)
        if (ends[cell] > start && (cell + 1 == cells || ends[cell + 1] - start > LEAF))
            start = ends[parts++] = ends[cell];
    return parts;
}

static zg_status split(run *r, zg_error *err);

static zg_status split_part(void *context, size_t index, int worker, zg_error *err) {
    const run *whole = context;
    size_t start = index ? whole->ends[index - 1] : 0;
    run part = {.sorter = whole->sorter,
                .first = whole->first + start,
                .count = whole->ends[index] - start,
                .depth = whole->depth + 1};
    (void)worker;
    return split(&part, err);
}

static zg_status split(run *r, zg_error *err) {
    int axis_of_bit[KEY_BITS];
    if (r->count > LEAF && r->depth < DEEPEST)
        measure(r);
    if (r->count <= LEAF || !lay_grid(r, axis_of_bit))
        return make_leaf(r->sorter, r->first, r->count, err);
    zg_pool *pool = r->count > SLICE ? r->sorter->io->pool : nullptr;
    r->ends = calloc(((size_t)1 << r->bits) + 1, sizeof *r->ends);
    zg_status status = r->ends && number_cells(r, axis_of_bit) ? ZG_OK : zg_out_of_memory(err);
    if (status == ZG_OK)
        status = zg_pool_run(pool, (r->count + SLICE - 1) / SLICE, find_keys, r, err);
    if (status == ZG_OK)
        status = zg_pool_run(pool, distribute(r), split_part, r, err);
    for (int axis = 0; axis < 4; axis++)
        free(r->cell_keys[axis]);
    free(r->ends);
    return status;
}

zg_status zg_marks_order(zg_marks *marks, uint32_t *leaf_starts, const zg_io *io, zg_error *err) {
    sorter s = {.marks = marks,
                .io = io,
                .values = {marks->at[ZG_X], marks->at[ZG_Y], marks->at[ZG_Z], marks->times},
                .rows = marks->index.rows,
                .spare = leaf_starts,
                .keys = marks->index.ranks};
    run all = {.sorter = &s, .count = marks->table.row_count};
    for (uint32_t row = 0; row < all.count; row++)
        s.rows[row] = row;
    return split(&all, err);
}

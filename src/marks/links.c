/* Joining rows into strokes: by parent, or along tracks. */
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "marks/table.h"

/* Where a track has divided, a row joins the nearest of this many at the step before. */
enum { MOST_BRANCHES = 256 };

typedef struct {
    const zg_table *table;
    const double *keys; /* nullptr to keep rows as they are listed */
} ordering;

static int compare_numbers(double a, double b) {
    return (a > b) - (a < b);
}

static int compare_rows(const void *left, const void *right, void *context) {
    const ordering *by = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = by->keys ? compare_numbers(by->keys[a], by->keys[b]) : compare_numbers(a, b);
    for (int axis = 0; order == 0 && axis < 3; axis++) {
        const double *values = zg_table_values(by->table, axis);
        order = values ? compare_numbers(values[a], values[b]) : 0;
    }
    return order;
}

/* Most files are in order already. */
static void sort_rows(uint32_t *rows, size_t count, ordering by) {
    size_t sorted = 1;
    while (sorted < count && compare_rows(rows + sorted - 1, rows + sorted, &by) <= 0)
        sorted++;
    if (sorted < count)
        qsort_r(rows, count, sizeof *rows, compare_rows, &by);
}

static uint32_t nearest(const zg_table *table, uint32_t row, const uint32_t *others, size_t count) {
    uint32_t best = others[0];
    double least = INFINITY;
    for (size_t i = 0; count > 1 && i < ZG_MIN(count, MOST_BRANCHES); i++) {
        double distance = 0;
        for (int axis = 0; axis < 3; axis++) {
            const double *values = zg_table_values(table, axis);
            double along = values ? values[row] - values[others[i]] : 0;
            distance += along * along;
        }
        if (distance < least) {
            least = distance;
            best = others[i];
        }
    }
    return best;
}

static zg_status close_shape(zg_table *table, uint32_t first, uint32_t last, zg_error *err) {
    if (table->role[ZG_ROLE_SHAPE] < 0)
        return ZG_OK;
    const zg_column *shapes = &table->columns[table->role[ZG_ROLE_SHAPE]];
    if (!shapes->is_text || isnan(shapes->values[first]))
        return ZG_OK;
    const char *shape = zg_words_at(&shapes->words, (size_t)shapes->values[first]);
    if (!strcmp(shape, "ellipse"))
        return zg_fail(err, ZG_ERR_UNSUPPORTED, "row %u: ellipses cannot be drawn", first);
    if (!strcmp(shape, "polygon") || !strcmp(shape, "rectangle"))
        table->links[first] = last;
    return ZG_OK;
}

static zg_status link_track(zg_table *table, uint32_t *rows, size_t count, zg_error *err) {
    const zg_column *tracks = &table->columns[table->role[ZG_ROLE_TRACK]];
    /* Trackers give spots that are in no track a negative id, "None", or nothing. */
    double id = tracks->values[rows[0]];
    if (!(id >= 0) || (tracks->is_text && !strcmp(zg_words_at(&tracks->words, (size_t)id), "None")))
        return ZG_OK;
    const double *steps =
        zg_table_values(table, table->role[ZG_ROLE_ORDER] >= 0 ? ZG_ROLE_ORDER : ZG_ROLE_T);
    sort_rows(rows, count, (ordering){table, steps});
    size_t before = 0, current = 0; /* where two consecutive steps begin */
    for (size_t i = 1; i < count; i++) {
        if (!steps || steps[rows[i]] != steps[rows[current]]) {
            before = current;
            current = i;
        }
        if (current > 0)
            table->links[rows[i]] = nearest(table, rows[i], rows + before, current - before);
    }
    return close_shape(table, rows[0], rows[count - 1], err);
}

/* Gathers each track's rows by counting. Until then, `links` holds each row's track. */
static zg_status link_tracks(zg_table *table, uint32_t *rows, zg_error *err) {
    const double *ids = zg_table_values(table, ZG_ROLE_TRACK);
    zg_words distinct = {};
    bool ok = true;
    for (size_t row = 0; ok && row < table->row_count; row++)
        ok = zg_words_add(&distinct, &(double){ids[row] + 0.0}, sizeof *ids, &table->links[row]);
    size_t tracks = distinct.count;
    zg_words_clear(&distinct);
    uint32_t *ends = ok ? calloc(tracks + 1, sizeof *ends) : nullptr;
    if (!ends)
        return zg_out_of_memory(err);
    for (size_t row = 0; row < table->row_count; row++)
        ends[table->links[row] + 1]++;
    for (size_t track = 1; track < tracks; track++)
        ends[track] += ends[track - 1];
    for (uint32_t row = 0; row < table->row_count; row++) {
        rows[ends[table->links[row]]++] = row;
        table->links[row] = ZG_NO_LINK;
    }
    zg_status status = ZG_OK;
    for (size_t track = 0, start = 0; status == ZG_OK && track < tracks; start = ends[track++])
        status = link_track(table, rows + start, ends[track] - start, err);
    free(ends);
    return status;
}

/* Among rows in order of id; ZG_NO_LINK if there is none. */
static uint32_t row_with_id(const double *ids, const uint32_t *rows, size_t count, double id) {
    double guess = id - ids[rows[0]]; /* ids usually have no gaps */
    size_t low = guess >= 0 && guess < (double)count ? (size_t)guess : 0;
    if (ids[rows[low]] == id)
        return rows[low];
    for (low = 0; count > 1; count -= count / 2)
        low += ids[rows[low + count / 2]] <= id ? count / 2 : 0;
    return ids[rows[low]] == id ? rows[low] : ZG_NO_LINK;
}

static zg_status link_parents(zg_table *table, uint32_t *rows, zg_error *err) {
    const double *ids = zg_table_values(table, ZG_ROLE_ID);
    const double *parents = zg_table_values(table, ZG_ROLE_PARENT);
    size_t count = 0;
    for (uint32_t row = 0; ids && row < table->row_count; row++)
        if (!isnan(ids[row]))
            rows[count++] = row;
    sort_rows(rows, count, (ordering){table, ids});
    for (size_t i = 1; i < count; i++)
        if (ids[rows[i]] == ids[rows[i - 1]])
            return zg_fail(err, ZG_ERR_FORMAT, "two nodes have the id %.15g", ids[rows[i]]);
    for (size_t row = 0; row < table->row_count; row++) {
        double parent = parents[row];
        uint32_t *link = &table->links[row];
        *link = ZG_NO_LINK;
        if (!(parent >= 0))
            continue;
        if (count > 0)
            *link = row_with_id(ids, rows, count, parent);
        else if (!ids && parent < (double)table->row_count)
            *link = (uint32_t)parent;
        if (*link == ZG_NO_LINK && parent != 0) /* some tracers give a root the parent 0 */
            return zg_fail(err, ZG_ERR_FORMAT, "node %.15g has the parent %.15g, which is missing",
                           ids ? ids[row] : (double)row, parent);
    }
    return ZG_OK;
}

zg_status zg_table_link(zg_table *table, zg_error *err) {
    bool by_parent = table->role[ZG_ROLE_PARENT] >= 0;
    if (!by_parent && table->role[ZG_ROLE_TRACK] < 0)
        return ZG_OK;
    uint32_t *links = table->links = calloc(table->row_count + 1, sizeof *links);
    uint32_t *rows = calloc(table->row_count + 1, sizeof *rows);
    zg_status status = !links || !rows ? zg_out_of_memory(err)
                       : by_parent     ? link_parents(table, rows, err)
                                       : link_tracks(table, rows, err);
    for (size_t row = 0; status == ZG_OK && row < table->row_count; row++)
        if (links[row] != ZG_NO_LINK && links[links[row]] == ZG_NO_LINK)
            links[links[row]] = links[row];
    free(rows);
    return status;
}

/* Joining rows into strokes: by parent, or along tracks. */
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "marks/table.h"

/* Where a track has divided, a row joins the nearest of this many at the step before. */
enum { MOST_BRANCHES = 256 };

typedef struct {
    double group, step;
    uint32_t row;
} entry;

static int compare_numbers(double a, double b) {
    return (a > b) - (a < b);
}

static int compare_groups(const void *left, const void *right) {
    return compare_numbers(((const entry *)left)->group, ((const entry *)right)->group);
}

static int compare_entries(const void *left, const void *right, void *table) {
    const entry *a = left, *b = right;
    int order = a->group != b->group ? compare_groups(a, b) : compare_numbers(a->step, b->step);
    for (int axis = 0; order == 0 && axis < 3; axis++) {
        const double *values = zg_table_values(table, axis);
        order = values ? compare_numbers(values[a->row], values[b->row]) : 0;
    }
    return order;
}

/* The rows that have a value in `groups`, in order. */
static size_t sort_rows(zg_table *table, const double *groups, const double *steps,
                        entry *entries) {
    size_t count = 0;
    for (uint32_t row = 0; row < table->row_count; row++)
        if (!isnan(groups[row]))
            entries[count++] = (entry){groups[row], steps ? steps[row] : row, row};
    qsort_r(entries, count, sizeof *entries, compare_entries, table);
    return count;
}

static uint32_t nearest(const zg_table *table, uint32_t row, const entry *others, size_t count) {
    uint32_t best = others[0].row;
    double least = INFINITY;
    for (size_t i = 0; count > 1 && i < ZG_MIN(count, MOST_BRANCHES); i++) {
        double distance = 0;
        for (int axis = 0; axis < 3; axis++) {
            const double *values = zg_table_values(table, axis);
            double along = values ? values[row] - values[others[i].row] : 0;
            distance += along * along;
        }
        if (distance < least) {
            least = distance;
            best = others[i].row;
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

static zg_status link_tracks(zg_table *table, entry *entries, zg_error *err) {
    int step_role = table->role[ZG_ROLE_ORDER] >= 0 ? ZG_ROLE_ORDER : ZG_ROLE_T;
    const zg_column *tracks = &table->columns[table->role[ZG_ROLE_TRACK]];
    size_t count = sort_rows(table, tracks->values, zg_table_values(table, step_role), entries);
    for (size_t start = 0, end = 0; start < count; start = end) {
        size_t before = start, current = start; /* where two consecutive steps begin */
        /* Trackers give spots that are in no track a negative id, or "None". */
        double id = entries[start].group;
        bool loose =
            tracks->is_text ? !strcmp(zg_words_at(&tracks->words, (size_t)id), "None") : id < 0;
        for (end = start; end < count && entries[end].group == id; end++) {
            if (entries[end].step != entries[current].step) {
                before = current;
                current = end;
            }
            if (current > start && !loose)
                table->links[entries[end].row] =
                    nearest(table, entries[end].row, entries + before, current - before);
        }
        ZG_TRY(close_shape(table, entries[start].row, entries[end - 1].row, err));
    }
    return ZG_OK;
}

static zg_status link_parents(zg_table *table, entry *entries, zg_error *err) {
    const double *ids = zg_table_values(table, ZG_ROLE_ID);
    const double *parents = zg_table_values(table, ZG_ROLE_PARENT);
    size_t count = ids ? sort_rows(table, ids, NULL, entries) : 0;
    for (size_t i = 1; i < count; i++)
        if (entries[i].group == entries[i - 1].group)
            return zg_fail(err, ZG_ERR_FORMAT, "two nodes have the id %.15g", entries[i].group);
    for (size_t row = 0; row < table->row_count; row++) {
        entry wanted = {.group = parents[row]};
        if (!(wanted.group >= 0))
            continue;
        const entry *found = bsearch(&wanted, entries, count, sizeof wanted, compare_groups);
        if (found)
            table->links[row] = found->row;
        else if (!ids && wanted.group < (double)table->row_count)
            table->links[row] = (uint32_t)wanted.group;
        else if (!ids || wanted.group != 0) /* some tracers give a root the parent 0 */
            return zg_fail(err, ZG_ERR_FORMAT, "node %.15g has the parent %.15g, which is missing",
                           ids ? ids[row] : (double)row, wanted.group);
    }
    return ZG_OK;
}

zg_status zg_table_link(zg_table *table, zg_error *err) {
    bool by_parent = table->role[ZG_ROLE_PARENT] >= 0;
    if (!by_parent && table->role[ZG_ROLE_TRACK] < 0)
        return ZG_OK;
    uint32_t *links = table->links = malloc((table->row_count + 1) * sizeof *links);
    entry *entries = malloc((table->row_count + 1) * sizeof *entries);
    zg_status status = links && entries ? ZG_OK : zg_out_of_memory(err);
    if (status == ZG_OK) {
        memset(links, 0xff, table->row_count * sizeof *links);
        status = by_parent ? link_parents(table, entries, err) : link_tracks(table, entries, err);
    }
    for (size_t row = 0; status == ZG_OK && row < table->row_count; row++)
        if (links[row] != ZG_NO_LINK && links[links[row]] == ZG_NO_LINK)
            links[links[row]] = links[row];
    free(entries);
    return status;
}

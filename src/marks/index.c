/* Putting a table in the order of its index, and the tree of boxes over its leaves. */
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "marks/set.h"

enum { BRANCHES = 4, SLICE = 1 << 16, LEAVES_A_TASK = 256 };

typedef struct {
    const uint32_t *rows;
    size_t count;
    double *from, *to;
} gathering;

static zg_status gather(void *context, size_t index, int worker, zg_error *err) {
    const gathering *g = context;
    (void)worker, (void)err;
    for (size_t i = index * SLICE, end = ZG_MIN(i + SLICE, g->count); i < end; i++)
        g->to[i] = g->from[g->rows[i]];
    return ZG_OK;
}

/* One spare column goes round, so the table is never held twice. */
static zg_status reorder_columns(zg_table *table, const uint32_t *rows, const zg_io *io,
                                 zg_error *err) {
    size_t count = table->row_count;
    gathering g = {.rows = rows, .count = count, .to = malloc((count + 1) * sizeof(double))};
    zg_status status = g.to ? ZG_OK : zg_out_of_memory(err);
    for (size_t i = 0; status == ZG_OK && i < table->column_count; i++) {
        g.from = table->columns[i].values;
        zg_pool_run(io->pool, (count + SLICE - 1) / SLICE, gather, &g, err);
        table->columns[i].values = g.to;
        g.to = g.from;
        status = zg_check_cancel(io->cancel, err);
    }
    free(g.to);
    return status;
}

static zg_status reorder_links(zg_table *table, const uint32_t *rows, uint32_t *places,
                               zg_error *err) {
    uint32_t *links = malloc((table->row_count + 1) * sizeof *links);
    if (!links)
        return zg_out_of_memory(err);
    for (uint32_t i = 0; i < table->row_count; i++)
        places[rows[i]] = i;
    for (size_t i = 0; i < table->row_count; i++)
        links[i] = table->links[rows[i]] == ZG_NO_LINK ? ZG_NO_LINK : places[table->links[rows[i]]];
    free(table->links);
    table->links = links;
    return ZG_OK;
}

static zg_mark_node empty_node(size_t first, size_t count) {
    return (zg_mark_node){
        .box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}},
        .time = {INFINITY, -INFINITY},
        .first = (uint32_t)first,
        .count = (uint32_t)count,
        .least_rank = ZG_RANKS - 1};
}

static void widen(double *low, double *high, double from, double to) {
    *low = ZG_MIN(from, *low);
    *high = ZG_MAX(to, *high);
}

static void include_mark(const zg_marks *marks, size_t mark, zg_mark_node *node) {
    double at[3];
    zg_mark_position(marks, mark, at);
    for (int axis = 0; axis < 3; axis++)
        widen(&node->box.low[axis], &node->box.high[axis], at[axis], at[axis]);
    if (marks->radii)
        node->radius = ZG_MAX((float)marks->radii[mark], node->radius);
}

static zg_status bound_leaves(void *context, size_t index, int worker, zg_error *err) {
    const zg_marks *marks = context;
    size_t end = ZG_MIN((index + 1) * LEAVES_A_TASK, marks->index.leaf_count);
    (void)worker, (void)err;
    for (size_t i = index * LEAVES_A_TASK; i < end; i++) {
        zg_mark_node leaf = marks->index.nodes[i];
        leaf.least_rank = marks->index.ranks[leaf.first];
        for (size_t mark = leaf.first; mark < leaf.first + leaf.count; mark++) {
            double time = marks->times ? marks->times[mark] : 0;
            widen(&leaf.time[0], &leaf.time[1], time, time);
            include_mark(marks, mark, &leaf);
            if (marks->table.links)
                include_mark(marks, zg_mark_link(marks, mark), &leaf);
        }
        marks->index.nodes[i] = leaf;
    }
    return ZG_OK;
}

static zg_status list_leaves(zg_index *index, const uint32_t *starts, size_t count, zg_error *err) {
    for (size_t i = 0; i < count; i++)
        index->leaf_count += starts[i];
    index->nodes = malloc((index->leaf_count * 3 / 2 + 32) * sizeof *index->nodes);
    if (!index->nodes)
        return zg_out_of_memory(err);
    for (size_t i = 1, first = 0; i <= count; i++)
        if (i == count || starts[i]) {
            index->nodes[index->node_count++] = empty_node(first, i - first);
            first = i;
        }
    return ZG_OK;
}

static void add_branches(zg_index *index) {
    for (size_t first = 0, end = index->node_count; end - first > 1; end = index->node_count)
        while (first < end) {
            zg_mark_node node = empty_node(first, ZG_MIN(end - first, BRANCHES));
            for (; first < node.first + node.count; first++) {
                const zg_mark_node *child = &index->nodes[first];
                for (int axis = 0; axis < 3; axis++)
                    widen(&node.box.low[axis], &node.box.high[axis], child->box.low[axis],
                          child->box.high[axis]);
                widen(&node.time[0], &node.time[1], child->time[0], child->time[1]);
                node.radius = ZG_MAX(node.radius, child->radius);
                node.least_rank = ZG_MIN(node.least_rank, child->least_rank);
            }
            index->nodes[index->node_count++] = node;
        }
}

static void find_columns(zg_marks *marks) {
    for (int axis = 0; axis < 3; axis++)
        marks->at[axis] = zg_table_values(&marks->table, axis);
    marks->times = zg_table_values(&marks->table, ZG_ROLE_T);
    marks->radii = zg_table_values(&marks->table, ZG_ROLE_RADIUS);
}

zg_status zg_marks_index(zg_marks *marks, const zg_io *io, zg_error *err) {
    zg_index *index = &marks->index;
    size_t count = marks->table.row_count;
    index->rows = malloc((count + 1) * sizeof *index->rows);
    index->ranks = malloc((count + 1) * sizeof *index->ranks);
    uint32_t *spare = malloc((count + 1) * sizeof *spare);
    zg_status status = index->rows && index->ranks && spare ? ZG_OK : zg_out_of_memory(err);
    find_columns(marks);
    if (status == ZG_OK)
        status = zg_marks_order(marks, spare, io, err);
    if (status == ZG_OK)
        status = list_leaves(index, spare, count, err);
    if (status == ZG_OK && marks->table.links)
        status = reorder_links(&marks->table, index->rows, spare, err);
    free(spare);
    ZG_TRY(status);
    ZG_TRY(reorder_columns(&marks->table, index->rows, io, err));
    find_columns(marks);
    ZG_TRY(zg_pool_run(io->pool, (index->leaf_count + LEAVES_A_TASK - 1) / LEAVES_A_TASK,
                       bound_leaves, marks, err));
    add_branches(index);
    return ZG_OK;
}

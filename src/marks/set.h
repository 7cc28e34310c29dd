/* The inside of a set of marks. */
#ifndef ZG_MARKS_SET_H
#define ZG_MARKS_SET_H

#include "marks/marks.h"
#include "marks/shelf.h"
#include "marks/table.h"

/* Ranks run from 1 to ZG_RANKS - 1. Rank 0 is for marks too large ever to become tone. */
enum { ZG_RANKS = 1 << 16 };

/* A run of marks in order of rank (a leaf), or of the nodes below. */
typedef struct {
    zg_box box; /* with both ends of every stroke */
    double time[2];
    float radius; /* the largest in the radius column */
    uint32_t first, count;
    uint16_t least_rank;
} zg_mark_node;

/* The order of the marks depends on their values alone, never on that of the rows. */
typedef struct {
    uint32_t *rows; /* where each mark was in the source */
    uint16_t *ranks;
    zg_mark_node *nodes; /* the leaves first, the root last */
    size_t leaf_count, node_count;
} zg_index;

struct zg_marks {
    zg_marks_info info;
    zg_mark_generator generator; /* if it has `generate`, the table and the index are empty */
    zg_table table;              /* in the order of the index */
    zg_index index;
    const double *at[3], *times, *radii; /* the table's columns; nullptr for those it lacks */
    double mean_radius, mean_length;     /* the second over all marks, points too */
    double stroke_share;
    zg_shelf *looks;
};

/* Orders the table, and builds the tree over it. Needs `mean_radius`. */
zg_status zg_marks_index(zg_marks *marks, const zg_io *io, zg_error *err);

/* Sets `rows` and `ranks`. `leaf_starts`, one for each mark, is 1 where a leaf starts, else 0. */
zg_status zg_marks_order(zg_marks *marks, uint32_t *leaf_starts, const zg_io *io, zg_error *err);

static inline void zg_mark_position(const zg_marks *marks, size_t mark, double out[3]) {
    out[ZG_X] = marks->at[ZG_X][mark];
    out[ZG_Y] = marks->at[ZG_Y][mark];
    out[ZG_Z] = marks->at[ZG_Z] ? marks->at[ZG_Z][mark] : 0;
}

/* The other end of a mark's stroke; the mark itself if it has none. */
static inline size_t zg_mark_link(const zg_marks *marks, size_t mark) {
    const uint32_t *links = marks->table.links;
    return links && links[mark] != ZG_NO_LINK ? links[mark] : mark;
}

#endif

/* The lookup table: which slot draws each cell of a view. */
#ifndef ZG_BRICK_TABLE_H
#define ZG_BRICK_TABLE_H

#include "brick/cache.h"

/* Spans nest, so one entry serves a whole span of the finest level in the table. */
typedef struct {
    const zg_grid *grid;
    int level;
    int64_t first[3], count[3]; /* entry e covers the span of cells from (first + e) * span */
    int32_t *slots;             /* first axis fastest; the caller's memory */
} zg_table;

/* Writes `slot` into the entries whose cells the brick owns. Its level is the table's or coarser:
 * paint the coarsest first, so that finer data replaces placeholders. */
void zg_table_paint(const zg_table *table, int level, const int32_t brick[3], int32_t slot);

#endif

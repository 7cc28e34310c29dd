/* The bricks that some casts need, and the lookup tables that they will fill. */
#ifndef ZG_RENDER_NEEDS_H
#define ZG_RENDER_NEEDS_H

#include "brick/table.h"
#include "render/plan.h"

/* One brick of one channel of a tap. */
typedef struct {
    uint32_t key;
    uint16_t channel;
    bool stands_in; /* for a finer one */
} zg_brick_use;

typedef struct {
    zg_table table;              /* its extent; it has no slots */
    size_t first_use, use_count; /* coarsest first */
} zg_tap_needs;

typedef struct {
    zg_brick_key *keys; /* each once */
    int32_t *slots;     /* for the cache to fill in */
    size_t key_count;
    size_t bytes; /* of the bricks that are not stand-ins */
    bool fits;    /* if not, the rest is incomplete */

    zg_brick_use *uses;
    size_t use_count;
    zg_tap_needs *taps; /* of the casts, in order */
} zg_needs;

typedef struct {
    const zg_plan *plan;
    const zg_view *view;
    int first_cast, cast_count;
    const zg_box *part; /* as for zg_cull */
    size_t capacity;
    bool stand_ins; /* list the coarser levels too */
} zg_needs_query;

zg_status zg_needs_open(const zg_needs_query *query, zg_needs *needs, zg_error *err);
void zg_needs_close(zg_needs *needs);

static inline size_t zg_table_size(const zg_table *table) {
    return (size_t)(table->count[0] * table->count[1] * table->count[2]);
}

/* Writes a tap's table for each of its channels, one after the other. */
void zg_needs_paint(const zg_needs *needs, const zg_tap_needs *tap, int channel_count,
                    int32_t *tables);

#endif

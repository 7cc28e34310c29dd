/* Which chunks a set of bricks needs, and which bricks wait for each chunk. */
#ifndef ZG_BRICK_DEMAND_H
#define ZG_BRICK_DEMAND_H

#include "brick/cache.h"
#include "image/region.h"

typedef struct {
    zg_chunk_index *chunks; /* along a Z curve, so that a brick's chunks come close together */
    size_t chunk_count;
    /* Chunk c is wanted by bricks waiters[first_waiter[c]] up to first_waiter[c + 1]. */
    uint32_t *first_waiter, *waiters;
} zg_demand;

/* The voxels of its level that a brick is made from; never empty. */
zg_region zg_brick_region(const zg_brick_key *key);

/* The keys share a grid and a level. */
zg_status zg_demand_open(const zg_brick_key *const *keys, size_t count, zg_demand *demand,
                         zg_error *err);
void zg_demand_close(zg_demand *demand);

/* The position of one of the demand's chunks. */
size_t zg_demand_find(const zg_demand *demand, const zg_chunk_index *chunk);

/* How many bricks a chunk has voxels for, over all its planes, channels and times. */
double zg_chunk_users(const zg_grid *grid, int level, const zg_chunk_index *chunk);

#endif

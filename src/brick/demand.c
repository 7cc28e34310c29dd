#include "brick/demand.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

/* The image's axis that is grid axis `i`, or -1 if it is flat or missing. */
static int cut_axis(const zg_grid *grid, int i) {
    return grid->space[i] == grid->flat_axis ? -1 : grid->image->space_axis[grid->space[i]];
}

/* The level's voxel that slot voxel `offset` of a brick holds. */
static int64_t held_voxel(const zg_grid *grid, int level, int i, int64_t brick, int offset) {
    int64_t voxel = zg_grid_corner(grid, level, i, brick) + offset;
    return ZG_CLAMP(voxel, 0, grid->levels[level].axes[i].size - 1);
}

zg_region zg_brick_region(const zg_brick_key *key) {
    const zg_grid *grid = key->grid;
    zg_region region = {{0}, {0}};
    for (int axis = 0; axis < grid->image->rank; axis++) {
        region.start[axis] = key->plane[axis];
        region.size[axis] = 1;
    }
    for (int i = 0; i < 3; i++) {
        int axis = cut_axis(grid, i), last = grid->levels[key->level].axes[i].slot - 1;
        if (axis < 0)
            continue;
        region.start[axis] = held_voxel(grid, key->level, i, key->brick[i], 0);
        region.size[axis] =
            held_voxel(grid, key->level, i, key->brick[i], last) + 1 - region.start[axis];
    }
    return region;
}

/* How many bricks have slot voxel `offset` before the level's voxel `limit`. */
static int64_t bricks_before(const zg_grid *grid, int level, int i, int offset, int64_t limit) {
    int64_t low = 0, high = grid->levels[level].axes[i].bricks;
    while (low < high) {
        int64_t middle = (low + high) / 2;
        if (held_voxel(grid, level, i, middle, offset) < limit)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

double zg_chunk_users(const zg_grid *grid, int level, const zg_chunk_index *chunk) {
    zg_region held = zg_region_of_chunk(grid->image, level, chunk);
    for (int i = 0; i < 3; i++) {
        int axis = cut_axis(grid, i), last = grid->levels[level].axes[i].slot - 1;
        if (axis >= 0)
            held.size[axis] = bricks_before(grid, level, i, 0, held.start[axis] + held.size[axis]) -
                              bricks_before(grid, level, i, last, held.start[axis]);
    }
    return (double)zg_region_strides(&held, grid->image->rank, nullptr);
}

/* The axis on which two indices differ in the highest bit decides. */
static int along_z_curve(const void *left, const void *right) {
    const int64_t *a = ((const zg_chunk_index *)left)->at, *b = ((const zg_chunk_index *)right)->at;
    int deciding = 0;
    int64_t highest = 0;
    for (int axis = 0; axis < ZG_MAX_RANK; axis++) {
        int64_t differs = a[axis] ^ b[axis];
        if (highest < differs && highest < (highest ^ differs)) {
            deciding = axis;
            highest = differs;
        }
    }
    return (a[deciding] > b[deciding]) - (a[deciding] < b[deciding]);
}

size_t zg_demand_find(const zg_demand *demand, const zg_chunk_index *chunk) {
    const zg_chunk_index *found =
        bsearch(chunk, demand->chunks, demand->chunk_count, sizeof *chunk, along_z_curve);
    return (size_t)(found - demand->chunks);
}

/* A brick's claim on a chunk. */
typedef struct {
    uint32_t chunk, brick;
} claim;

typedef struct {
    zg_chunk_index index; /* first, so that these sort as indices */
    uint32_t id;          /* its place before sorting */
    uint32_t claims;
} wanted_chunk;

/* Chunks by index, with open addressing. A bucket holds a chunk's id + 1, or 0. */
typedef struct {
    wanted_chunk *chunks;
    uint32_t *buckets;
    size_t count, capacity; /* there are twice as many buckets */
    claim *claims;
    size_t claim_count;
} survey;

static uint32_t *bucket_of(const survey *found, const zg_chunk_index *index) {
    size_t mask = 2 * found->capacity - 1;
    for (size_t at = zg_chunk_hash(index, 0) & mask;; at = (at + 1) & mask) {
        uint32_t *bucket = &found->buckets[at];
        if (!*bucket || memcmp(&found->chunks[*bucket - 1].index, index, sizeof *index) == 0)
            return bucket;
    }
}

static bool grow(survey *found) {
    size_t capacity = ZG_MAX(2 * found->capacity, 256);
    wanted_chunk *chunks = realloc(found->chunks, capacity * sizeof *chunks);
    found->chunks = chunks ? chunks : found->chunks;
    free(found->buckets);
    found->buckets = calloc(2 * capacity, sizeof *found->buckets);
    if (!chunks || !found->buckets)
        return false;
    found->capacity = capacity;
    for (uint32_t id = 0; id < found->count; id++)
        *bucket_of(found, &chunks[id].index) = id + 1;
    return true;
}

static bool add_claims(survey *found, const zg_region *places, int rank, uint32_t brick) {
    int64_t at[ZG_MAX_RANK] = {};
    do {
        if (found->count == found->capacity && !grow(found))
            return false;
        zg_chunk_index index = zg_region_index(places, at);
        uint32_t *bucket = bucket_of(found, &index);
        if (!*bucket) {
            found->chunks[found->count] = (wanted_chunk){index, (uint32_t)found->count, 0};
            *bucket = (uint32_t)++found->count;
        }
        found->chunks[*bucket - 1].claims++;
        found->claims[found->claim_count++] = (claim){*bucket - 1, brick};
    } while (zg_index_next(at, places->size, rank, -1));
    return true;
}

static zg_region places_of(const zg_brick_key *key) {
    zg_region region = zg_brick_region(key);
    return zg_region_chunks(key->grid->image, key->level, &region);
}

static bool take_survey(const zg_brick_key *const *keys, size_t count, survey *found) {
    int rank = keys[0]->grid->image->rank;
    size_t room = 0;
    for (size_t i = 0; i < count; i++) {
        zg_region places = places_of(keys[i]);
        size_t needed = found->claim_count + (size_t)zg_region_strides(&places, rank, nullptr);
        if (needed >= room) {
            room = 2 * needed + count;
            claim *claims = realloc(found->claims, room * sizeof *claims);
            if (!claims)
                return false;
            found->claims = claims;
        }
        if (!add_claims(found, &places, rank, (uint32_t)i))
            return false;
    }
    return true;
}

static bool sort_claims(survey *found, zg_demand *demand) {
    demand->chunk_count = found->count;
    demand->chunks = malloc(found->count * sizeof *demand->chunks +
                            (found->count + 1 + found->claim_count) * sizeof(uint32_t));
    if (!demand->chunks)
        return false;
    demand->first_waiter = (uint32_t *)(demand->chunks + found->count);
    demand->waiters = demand->first_waiter + found->count + 1;
    qsort(found->chunks, found->count, sizeof *found->chunks, along_z_curve);
    uint32_t *next_waiter = found->buckets; /* by id; the hash table is done with */
    demand->first_waiter[0] = 0;
    for (size_t c = 0; c < found->count; c++) {
        demand->chunks[c] = found->chunks[c].index;
        next_waiter[found->chunks[c].id] = demand->first_waiter[c];
        demand->first_waiter[c + 1] = demand->first_waiter[c] + found->chunks[c].claims;
    }
    for (size_t i = 0; i < found->claim_count; i++)
        demand->waiters[next_waiter[found->claims[i].chunk]++] = found->claims[i].brick;
    return true;
}

zg_status zg_demand_open(const zg_brick_key *const *keys, size_t count, zg_demand *demand,
                         zg_error *err) {
    survey found = {};
    *demand = (zg_demand){};
    bool made = grow(&found) && take_survey(keys, count, &found) && sort_claims(&found, demand);
    free(found.chunks);
    free(found.buckets);
    free(found.claims);
    return made ? ZG_OK : zg_out_of_memory(err);
}

void zg_demand_close(zg_demand *demand) {
    free(demand->chunks);
    *demand = (zg_demand){};
}

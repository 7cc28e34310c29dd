#include "render/needs.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "render/cull.h"

/* Past these, a frame is drawn in parts: a table's memory, and the precision of floats along it. */
enum { MOST_ENTRIES = 1 << 20, MOST_TABLE_VOXELS = 1 << 17 };

typedef struct {
    zg_needs *needs;
    size_t capacity, room;
    uint32_t *known; /* a hash set of key numbers plus 1; twice `room` long */
    bool may_repeat; /* else there is no need for the set */
    bool out_of_memory;

    const zg_volume *volume;
    zg_brick_key keys[ZG_MAX_SHOWN];
    bool stands_in;
    int32_t first[3], end[3]; /* the bricks seen */
} collector;

static uint32_t *place_of(const collector *c, const zg_brick_key *key) {
    uint64_t words[sizeof *key / sizeof(uint64_t)], hash = 0;
    memcpy(words, key, sizeof words);
    for (size_t i = 0; i < ZG_COUNT(words); i++)
        hash += words[i] * (0x9e3779b97f4a7c15U + 0x632be59bd9b4e01aU * i);
    for (hash = zg_mix64(hash);; hash++) {
        uint32_t *place = &c->known[hash & (2 * c->room - 1)];
        if (*place == 0 || memcmp(&c->needs->keys[*place - 1], words, sizeof words) == 0)
            return place;
    }
}

static bool grow(collector *c) {
    zg_needs *needs = c->needs;
    size_t room = c->room ? 4 * c->room : 512;
    zg_brick_key *keys = realloc(needs->keys, room * sizeof *keys);
    if (keys)
        needs->keys = keys;
    zg_brick_use *uses = realloc(needs->uses, room * sizeof *uses);
    if (uses)
        needs->uses = uses;
    free(c->known);
    c->known = calloc(c->may_repeat ? 2 * room : 1, sizeof *c->known);
    c->room = room;
    c->out_of_memory = !keys || !uses || !c->known;
    for (size_t i = 0; c->may_repeat && i < needs->key_count && !c->out_of_memory; i++)
        *place_of(c, &keys[i]) = (uint32_t)i + 1;
    return !c->out_of_memory;
}

static bool add_use(collector *c, const zg_brick_key *key, int channel) {
    zg_needs *needs = c->needs;
    if (needs->use_count == c->room && !grow(c))
        return false;
    uint32_t unseen = 0, *place = c->may_repeat ? place_of(c, key) : &unseen;
    if (*place == 0) {
        needs->keys[needs->key_count++] = *key;
        *place = (uint32_t)needs->key_count;
        needs->bytes += c->stands_in ? 0 : key->grid->levels[key->level].slot_bytes;
    }
    needs->uses[needs->use_count++] = (zg_brick_use){*place - 1, (uint16_t)channel, c->stands_in};
    return needs->bytes <= c->capacity && needs->use_count < (size_t)4 * MOST_ENTRIES;
}

static bool add_row(void *context, const int32_t first[3], int32_t count) {
    collector *c = context;
    for (int axis = 0; axis < 3; axis++) {
        c->first[axis] = ZG_MIN(c->first[axis], first[axis]);
        c->end[axis] = ZG_MAX(c->end[axis], first[axis] + (axis ? 1 : count));
    }
    for (int channel = 0; channel < c->volume->channel_count; channel++) {
        zg_brick_key key = c->keys[channel];
        memcpy(key.brick, first, sizeof key.brick);
        for (; key.brick[0] < first[0] + count; key.brick[0]++)
            if (!add_use(c, &key, channel))
                return false;
    }
    return true;
}

static bool add_level(collector *c, const zg_needs_query *query, const zg_cast_plan *cast, int tap,
                      int level) {
    c->volume = cast->taps[tap].volume;
    c->stands_in = level != cast->taps[tap].level;
    for (int channel = 0; channel < c->volume->channel_count; channel++)
        c->keys[channel] = zg_volume_key(c->volume, level, channel);
    for (int axis = 0; axis < 3; axis++) {
        c->first[axis] = INT32_MAX;
        c->end[axis] = 0;
    }
    return zg_cull(query->plan, cast, tap, level, query->view, query->part, add_row, c);
}

/* Sets a table around the bricks seen, tail included. False if it is too large. */
static bool fit_table(const collector *c, const zg_volume *volume, int level, zg_table *table) {
    const zg_grid *grid = volume->grid;
    *table = (zg_table){.grid = grid, .level = level};
    double entries = volume->channel_count;
    for (int axis = 0; axis < 3 && c->end[0] > 0; axis++) {
        const zg_grid_axis *rule = &grid->levels[level].axes[axis];
        table->first[axis] = c->first[axis];
        table->count[axis] =
            (c->end[axis] < rule->bricks ? c->end[axis]
                                         : zg_ceil_div(grid->cells[axis], rule->span)) -
            c->first[axis];
        entries *= (double)table->count[axis];
        if ((double)table->count[axis] * zg_volume_entry_size(volume, level, axis) >
            MOST_TABLE_VOXELS * rule->scale)
            return false;
    }
    return entries <= MOST_ENTRIES && entries * sizeof(int32_t) <= (double)c->capacity / 16;
}

static bool add_tap(collector *c, const zg_needs_query *query, const zg_cast_plan *cast, int tap,
                    zg_tap_needs *needs) {
    int own = cast->taps[tap].level;
    needs->first_use = c->needs->use_count;
    for (int level = query->stand_ins ? cast->taps[tap].volume->grid->image->level_count - 1 : own;
         level >= own; level--)
        if (!add_level(c, query, cast, tap, level))
            return false;
    needs->use_count = c->needs->use_count - needs->first_use;
    return fit_table(c, cast->taps[tap].volume, own, &needs->table);
}

zg_status zg_needs_open(const zg_needs_query *query, zg_needs *needs, zg_error *err) {
    const zg_cast_plan *casts = query->plan->casts;
    int end = query->first_cast + query->cast_count;
    size_t tap_count = 0;
    for (int i = query->first_cast; i < end; i++)
        tap_count += (size_t)casts[i].tap_count;
    *needs = (zg_needs){.fits = true, .taps = calloc(tap_count + 1, sizeof *needs->taps)};
    collector c = {.needs = needs, .capacity = query->capacity, .out_of_memory = !needs->taps};
    c.may_repeat = tap_count != 1 || casts[query->first_cast].channel_count > 1;
    zg_tap_needs *next = needs->taps;
    for (int i = query->first_cast; i < end && next; i++)
        for (int tap = 0; tap < casts[i].tap_count && needs->fits; tap++)
            needs->fits = add_tap(&c, query, &casts[i], tap, next++);
    free(c.known);
    needs->slots = malloc((needs->key_count + 1) * sizeof *needs->slots);
    if (!c.out_of_memory && needs->slots)
        return ZG_OK;
    zg_needs_close(needs);
    return zg_out_of_memory(err);
}

void zg_needs_close(zg_needs *needs) {
    free(needs->keys);
    free(needs->slots);
    free(needs->uses);
    free(needs->taps);
    *needs = (zg_needs){};
}

void zg_needs_paint(const zg_needs *needs, const zg_tap_needs *tap, int channel_count,
                    int32_t *tables) {
    zg_table table = tap->table;
    size_t size = zg_table_size(&table);
    for (size_t i = 0; i < size * (size_t)channel_count; i++)
        tables[i] = ZG_NO_SLOT;
    for (size_t i = 0; i < tap->use_count && size > 0; i++) {
        const zg_brick_use *use = &needs->uses[tap->first_use + i];
        table.slots = tables + use->channel * size;
        if (needs->slots[use->key] != ZG_NO_SLOT)
            zg_table_paint(&table, needs->keys[use->key].level, needs->keys[use->key].brick,
                           needs->slots[use->key]);
    }
}

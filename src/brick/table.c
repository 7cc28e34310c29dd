#include "brick/table.h"

#include <assert.h>

#include "base/numbers.h"

/* The usual case, which needs no divisions: a brick of the table's own level, without a tail. */
static bool paint_one_entry(const zg_table *table, const int32_t brick[3], int32_t slot) {
    int64_t entry = 0;
    for (int i = 2; i >= 0; i--) {
        const zg_grid_axis *axis = &table->grid->levels[table->level].axes[i];
        int64_t at = brick[i] - table->first[i];
        bool tail =
            brick[i] == axis->bricks - 1 && axis->bricks * axis->span < table->grid->cells[i];
        if (tail || at < 0 || at >= table->count[i])
            return false;
        entry = entry * table->count[i] + at;
    }
    table->slots[entry] = slot;
    return true;
}

void zg_table_paint(const zg_table *table, int level, const int32_t brick[3], int32_t slot) {
    assert(level >= table->level);
    if (level == table->level && paint_one_entry(table, brick, slot))
        return;
    int64_t from[3], to[3];
    for (int i = 0; i < 3; i++) {
        const zg_grid_axis *owner = &table->grid->levels[level].axes[i];
        int64_t entry_span = table->grid->levels[table->level].axes[i].span;
        int64_t cells = table->grid->cells[i];
        int64_t end = brick[i] == owner->bricks - 1 ? cells : (brick[i] + 1) * owner->span;
        from[i] = ZG_MAX(brick[i] * owner->span / entry_span - table->first[i], 0);
        to[i] = ZG_MIN(zg_ceil_div(end, entry_span) - table->first[i], table->count[i]);
    }
    for (int64_t z = from[2]; z < to[2]; z++)
        for (int64_t y = from[1]; y < to[1]; y++)
            for (int64_t x = from[0]; x < to[0]; x++)
                table->slots[(z * table->count[1] + y) * table->count[0] + x] = slot;
}

#include "brick/table.h"

#include <assert.h>

#include "base/numbers.h"

void zg_table_paint(const zg_table *table, int level, const int32_t brick[3], int32_t slot) {
    assert(level >= table->level);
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

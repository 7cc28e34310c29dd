/* The cell rule, the table and slot placement, over random pyramids. */
#include "brick/table.h"
#include "made_bricks.h"

enum { ROOM = 4096 };

/* Continues one axis by a ratio, in one of the ways that writers place and size their levels. */
static void coarsen(uint64_t *random, zg_level *level, int axis, int64_t base_size) {
    static const double ratios[] = {1, 1.1, 1.5, 1.6, 2, 2, 2, 2, 3, 4, 7.3, 1000};
    double before = level->scale[axis];
    double scale = before * ratios[random_in(random, 0, ZG_COUNT(ratios) - 1)];
    double size = (random_in(random, 0, 1) ? floor : ceil)((double)base_size / scale);
    if (size >= 1 && random_in(random, 0, 2) == 0)
        scale = fmax((double)base_size / size, before);
    if (random_in(random, 0, 7) == 0)
        size *= random_share(random); /* cropped */
    double shifts[] = {0, (scale - 1) / 2, floor(scale / 2),
                       (random_share(random) * 12 - 6) * scale};
    level->scale[axis] = scale;
    level->shift[axis] = shifts[random_in(random, 0, 3)];
    level->shape[axis] = (int64_t)fmax(size, 1);
}

static void make_pyramid(made_image *made, uint64_t *random, const int64_t most[3]) {
    int64_t shape[3], chunk[3];
    for (int axis = 0; axis < 3; axis++) {
        shape[axis] = random_in(random, 0, 9) == 0 ? 1 : random_in(random, 1, most[axis]);
        chunk[axis] = random_in(random, 5, 70);
    }
    make_image(made, "zyx", ZG_UINT8, shape, chunk);
    for (int64_t levels = random_in(random, 1, 5); levels > 0; levels--) {
        zg_level *level = add_level(made);
        for (int axis = 0; axis < 3; axis++)
            coarsen(random, level, axis, shape[axis]);
    }
}

/* The first and last position of a cell along a grid axis. */
static void cell_ends(const zg_grid *grid, int i, int64_t cell, double ends[2]) {
    int64_t block = INT64_C(1) << grid->block_shift[i];
    ends[0] = (double)(cell * block) - 0.5;
    ends[1] = (double)ZG_MIN((cell + 1) * block, grid->levels[0].axes[i].size) - 0.5;
}

static void check_cell_fits(const zg_grid *grid, int level, int i, int64_t cell) {
    const zg_grid_axis *axis = &grid->levels[level].axes[i];
    int64_t corner = zg_grid_corner(grid, level, i, zg_grid_brick_of(axis, cell));
    double ends[2], margin = grid->reach + ZG_GRID_SLACK - 1e-6;
    cell_ends(grid, i, cell, ends);
    assert_true(floor((ends[0] - axis->shift) / axis->scale - margin) >= (double)corner);
    assert_true(floor((ends[1] - axis->shift) / axis->scale + margin) + 1 <
                (double)(corner + axis->slot));
}

static void no_sample_leaves_its_slot([[maybe_unused]] void **state) {
    for (uint64_t seed = 0; seed < 1500; seed++) {
        uint64_t random = seed;
        made_image made;
        make_pyramid(&made, &random, seed % 3 ? LIST(300, 900, 3000) : LIST(1e4, 1e6, 2e9));
        zg_grid *grid = nullptr;
        int flat = (int)random_in(&random, -3, 2), reach = (int)random_in(&random, 0, 3);
        assert_ok(zg_grid_open(made.image, false, ZG_MAX(flat, -1), reach, &grid, nullptr));
        for (int level = 0; level < grid->image->level_count; level++)
            for (int i = 0; i < (flat < 0 ? 3 : 2); i++) {
                const zg_grid_axis *axis = &grid->levels[level].axes[i];
                int64_t cells = grid->cells[i];
                assert_int_equal(axis->span % (level ? grid->levels[level - 1].axes[i].span : 1),
                                 0);
                assert_in_range(axis->bricks, 1, zg_ceil_div(cells, axis->span));
                assert_in_range(axis->slot, 2, (flat < 0 ? 38 : 304) + 2 * reach + 1);
                for (int64_t k = 0; k < ZG_MIN(cells, 100); k++)
                    check_cell_fits(grid, level, i,
                                    cells <= 100 ? k : random_in(&random, 0, cells - 1));
                check_cell_fits(grid, level, i, cells - 1);
            }
        zg_grid_close(&grid);
        zg_image_close(&made.image);
    }
}

static zg_table random_table(const zg_grid *grid, uint64_t *random, int32_t *slots) {
    zg_table table = {grid, (int)random_in(random, 0, 1), {0}, {0}, slots};
    for (int i = 0; i < 3; i++) {
        int64_t entries = zg_ceil_div(grid->cells[i], grid->levels[table.level].axes[i].span);
        table.first[i] = random_in(random, 0, 1) ? 0 : random_in(random, 0, entries - 1);
        table.count[i] = random_in(random, 0, 1) ? entries - table.first[i]
                                                 : random_in(random, 1, entries - table.first[i]);
    }
    for (size_t i = 0; i < ROOM; i++)
        slots[i] = ZG_NO_SLOT;
    return table;
}

/* The table's entry for a cell, or nullptr if the table leaves the cell out. */
static const int32_t *entry_of(const zg_table *table, const int64_t cell[3]) {
    int64_t at[3];
    for (int i = 0; i < 3; i++) {
        at[i] = cell[i] / table->grid->levels[table->level].axes[i].span - table->first[i];
        if (at[i] < 0 || at[i] >= table->count[i])
            return nullptr;
    }
    return &table->slots[(at[2] * table->count[1] + at[1]) * table->count[0] + at[0]];
}

/* The rule, written out again. */
static bool owns(const zg_brick_key *key, const int64_t cell[3]) {
    for (int i = 0; i < 3; i++) {
        const zg_grid_axis *axis = &key->grid->levels[key->level].axes[i];
        if (key->brick[i] != ZG_MIN(cell[i] / axis->span, axis->bricks - 1))
            return false;
    }
    return true;
}

/* Reads a point of the cell as a kernel does, and expects the voxel that the metadata puts there.
 */
static void check_sample(const made_image *made, const zg_brick_key *key, const zg_slot *slot,
                         const int64_t cell[3], uint64_t *random) {
    int64_t at[3] = {}, u[3] = {};
    for (int i = 0; i < (key->grid->flat_axis < 0 ? 3 : 2); i++) {
        const zg_level *level = &made->image->levels[key->level];
        int axis = made->image->space_axis[key->grid->space[i]];
        double ends[2];
        cell_ends(key->grid, i, cell[i], ends);
        double share = random_share(random) * 2 - 0.5;
        double p = ends[0] + ZG_CLAMP(share, 0, 1) * (ends[1] - ends[0]);
        float in_slot = (float)(p - slot->anchor[i]) * slot->inverse_scale[i] + slot->offset[i];
        double exact = (p - level->shift[axis]) / level->scale[axis];
        assert_true(fabs((double)in_slot + slot->corner[i] - exact) < 1e-3);
        assert_true(in_slot >= 0 && in_slot < (float)(slot->size[i] - 1));
        u[i] = (int64_t)floor(exact + 0.5);
        at[i] = u[i] - slot->corner[i];
    }
    assert_true(stored_voxel(slot, at) == source_voxel(made, key, u));
}

/* Some of each level's bricks, coarsest level first. */
static size_t choose_keys(const zg_table *table, uint64_t *random, zg_brick_key *keys) {
    size_t count = 0;
    for (int level = table->grid->stored_levels - 1; level >= table->level; level--) {
        size_t end =
            list_level((zg_brick_key){.grid = table->grid, .level = level}, keys, count, ROOM);
        for (size_t i = count; i < end; i++)
            if (random_in(random, 0, 2) > 0)
                keys[count++] = keys[i];
    }
    return count;
}

static void each_cell_shows_the_finest_loaded_brick_that_owns_it([[maybe_unused]] void **state) {
    static zg_brick_key keys[ROOM];
    static int32_t slots[ROOM], entries[ROOM];
    const int64_t *sizes[] = {LIST(3, 40, 900), LIST(5, 700, 20), LIST(600, 9, 9),
                              LIST(50, 70, 90)};
    for (uint64_t seed = 0; seed < 200; seed++) {
        uint64_t random = seed;
        made_image made;
        make_pyramid(&made, &random, sizes[seed % 4]);
        zg_cache *cache = nullptr;
        const zg_grid *grid = nullptr;
        int flat = (int)random_in(&random, -4, 2);
        assert_ok(zg_cache_open(64 << 20, &cache, nullptr));
        assert_ok(zg_cache_grid(cache, made.image, false, ZG_MAX(flat, -1), 0, &grid, nullptr));
        zg_table table = random_table(grid, &random, entries);
        size_t count = choose_keys(&table, &random, keys);
        assert_ok(zg_cache_load(cache, keys, count, slots, &(zg_io){}, nullptr));
        for (size_t i = 0; i < count; i++)
            zg_table_paint(&table, keys[i].level, keys[i].brick, slots[i]);
        int64_t cell[3] = {};
        do {
            const int32_t *entry = entry_of(&table, cell);
            size_t finest = count;
            for (size_t i = 0; i < count; i++)
                finest = owns(&keys[i], cell) ? i : finest;
            if (entry)
                assert_int_equal(*entry, finest < count ? slots[finest] : ZG_NO_SLOT);
            for (int k = 0; k < 16 && entry && finest < count; k++)
                check_sample(&made, &keys[finest], slot_at(cache, *entry), cell, &random);
        } while (zg_index_next(cell, grid->cells, 3, -1));
        zg_cache_close(&cache);
        zg_image_close(&made.image);
    }
}

static void
light_sheet_spans_double_and_the_last_brick_owns_the_tail([[maybe_unused]] void **state) {
    static const int64_t rows[] = {389, 194, 96, 47, 23}, columns[] = {610, 305, 152, 76, 38};
    made_image made;
    make_image(&made, "zyx", ZG_UINT16, LIST(76, 389, 610), LIST(1, 389, 610));
    for (int i = 1; i < 5; i++) {
        zg_level *level = add_level(&made);
        level->shape[1] = rows[i];
        level->shape[2] = columns[i];
        for (int axis = 1; axis < 3; axis++) {
            level->scale[axis] =
                (double)made.image->levels[0].shape[axis] / (double)level->shape[axis];
            level->shift[axis] = (level->scale[axis] - 1) / 2;
        }
    }
    zg_grid *grid = nullptr;
    assert_ok(zg_grid_open(made.image, true, -1, 0, &grid, nullptr));
    for (int level = 0; level < 5; level++) {
        for (int i = 0; i < 3; i++) {
            assert_int_equal(grid->levels[level].axes[i].span, i == ZG_Z ? 1 : 1 << level);
            assert_in_range(grid->levels[level].axes[i].slot, level ? 25 : 34, level ? 35 : 34);
        }
        assert_true(grid->levels[level].cover.high[ZG_Y] == 388.5);
    }
    assert_int_equal(grid->levels[2].axes[ZG_Y].bricks, 3);
    assert_int_equal(zg_grid_brick_of(&grid->levels[2].axes[ZG_Y], 12), 2);
    zg_grid_close(&grid);
    zg_image_close(&made.image);
}

static void
thin_volumes_get_thin_slots_and_cropped_levels_cover_less([[maybe_unused]] void **state) {
    made_image made;
    make_image(&made, "zyx", ZG_UINT16, LIST(3, 100, 100), LIST(3, 100, 100));
    zg_level *level = add_level(&made);
    level->scale[1] = level->scale[2] = 2;
    level->shape[1] = 20;
    level->shape[2] = 47;
    level->shift[2] = 6.5;
    zg_grid *grid = nullptr;
    assert_ok(zg_grid_open(made.image, false, -1, 0, &grid, nullptr));
    assert_int_equal(grid->levels[0].axes[ZG_Z].slot, 5);
    zg_box cover = {{5.5, -0.5, -0.5}, {99.5, 39, 2.5}};
    for (int i = 1; i < grid->image->level_count; i++)
        assert_memory_equal(&grid->levels[i].cover, &cover, sizeof cover);
    zg_grid_close(&grid);
    zg_image_close(&made.image);
}

static void an_axis_too_long_for_the_kernels_is_refused([[maybe_unused]] void **state) {
    made_image made;
    make_image(&made, "yx", ZG_UINT8, LIST(4, INT64_C(1) << 40), LIST(4, 64));
    zg_grid *grid = nullptr;
    zg_error err;
    assert_int_equal(zg_grid_open(made.image, false, ZG_Z, 0, &grid, &err), ZG_ERR_LIMIT);
    assert_non_null(strstr(err.message, "axis 'x'"));
    zg_image_close(&made.image);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_sample_leaves_its_slot),
        cmocka_unit_test(each_cell_shows_the_finest_loaded_brick_that_owns_it),
        cmocka_unit_test(light_sheet_spans_double_and_the_last_brick_owns_the_tail),
        cmocka_unit_test(thin_volumes_get_thin_slots_and_cropped_levels_cover_less),
        cmocka_unit_test(an_axis_too_long_for_the_kernels_is_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

/* What the loader writes into slots, and how often it reads. */
#include <float.h>

#include "image/chunk_cache.h"
#include "made_bricks.h"

enum { ROOM = 512 };

typedef struct {
    made_image made;
    zg_cache *cache;
    zg_io io;
    zg_brick_key keys[ROOM];
    int32_t slots[ROOM];
    size_t count;
} bench;

static int set_up(void **state) {
    bench *test = calloc(1, sizeof *test);
    *state = test;
    return !test || zg_cache_open(128 << 20, &test->cache, nullptr) ||
           zg_pool_open(3, &test->io.pool, nullptr) ||
           zg_chunk_cache_open(16 << 20, &test->io.chunks, nullptr);
}

static int tear_down(void **state) {
    bench *test = *state;
    zg_cache_close(&test->cache);
    zg_pool_close(&test->io.pool);
    zg_chunk_cache_close(&test->io.chunks);
    zg_image_close(&test->made.image);
    free(test);
    return 0;
}

static zg_brick_key first_key(bench *test, bool labels, int flat, int reach) {
    zg_brick_key key = {};
    assert_ok(
        zg_cache_grid(test->cache, test->made.image, labels, flat, reach, &key.grid, nullptr));
    return key;
}

static void load_listed(bench *test) {
    assert_ok(zg_cache_load(test->cache, test->keys, test->count, test->slots, &test->io, nullptr));
    for (size_t i = 0; i < test->count; i++)
        assert_true(
            holds_source(&test->made, &test->keys[i], slot_at(test->cache, test->slots[i]), 1));
}

static void load_level(bench *test, zg_brick_key like) {
    test->count = list_level(like, test->keys, 0, ROOM);
    load_listed(test);
}

static void start_over(bench *test) {
    zg_cache_unpin(test->cache, test->slots, test->count, true);
    zg_image_close(&test->made.image);
}

static void any_type_axis_order_and_chunking_loads_exactly(void **state) {
    bench *test = *state;
    static const char *const orders[] = {"zyx", "xyz", "yxc", "tczyx", "zcxty", "yx", "x"};
    for (uint64_t seed = 0; seed < 154; seed++) {
        uint64_t random = seed;
        const char *axes = orders[seed % ZG_COUNT(orders)];
        int64_t shape[ZG_MAX_RANK] = {}, chunk[ZG_MAX_RANK] = {};
        for (size_t axis = 0; axes[axis]; axis++) {
            int64_t longest = axes[axis] < 'x' ? 3 : strchr(axes, 'z') ? 45 : 300;
            shape[axis] = random_in(&random, 1, longest);
            chunk[axis] = random_in(&random, 0, 4) ? random_in(&random, 1, longest + 2) : 1;
        }
        make_image(&test->made, axes, (zg_dtype)(seed % (ZG_FLOAT64 + 1)), shape, chunk);
        test->made.transposed = random_in(&random, 0, 2) == 0;
        test->made.backwards = random_in(&random, 0, 1);
        test->made.absent_percent = (unsigned)random_in(&random, 0, 2) * 40;
        test->made.image->levels[0].fill = 7;
        int flat = (int)random_in(&random, -3, 2);
        zg_brick_key key = first_key(test, false, ZG_MAX(flat, -1), (int)random_in(&random, 0, 2));
        for (int axis = 0; axes[axis]; axis++)
            if (axes[axis] < 'x' || axes[axis] - 'x' == flat)
                key.plane[axis] = (int32_t)random_in(&random, 0, shape[axis] - 1);
        load_level(test, key);
        start_over(test);
    }
}

/* The extremes of the slot's voxels from 4 * block + `from` to 4 * block + `to`. */
static void block_extremes(const zg_slot *slot, const int64_t block[3], int from, int to,
                           double ends[2]) {
    int64_t size[3] = {to - from + 1, to - from + 1, to - from + 1}, step[3] = {};
    ends[0] = INFINITY;
    ends[1] = -INFINITY;
    do {
        int64_t at[3];
        for (int i = 0; i < 3; i++)
            at[i] = ZG_CLAMP(4 * block[i] + from + step[i], 0, slot->size[i] - 1);
        ends[0] = fmin(ends[0], stored_voxel(slot, at));
        ends[1] = fmax(ends[1], stored_voxel(slot, at));
    } while (zg_index_next(step, size, 3, -1));
}

static uint32_t bounds_word(const zg_slot *slot, const int64_t block[3]) {
    const uint32_t *words = (const uint32_t *)((const char *)slot + slot->bounds_at);
    return words[(block[2] * slot->blocks[1] + block[1]) * slot->blocks[0] + block[0]];
}

/* Bounds may be wider than the voxels by `slack` times the brick's greatest magnitude. */
static void check_bounds(const zg_slot *slot, double slack) {
    int64_t blocks[3] = {slot->blocks[0], slot->blocks[1], slot->blocks[2]}, block[3] = {};
    double low = INFINITY, high = -INFINITY, ends[2];
    double room = slack * fmaxf(fabsf(slot->low), fabsf(slot->high));
    do {
        block_extremes(slot, block, -ZG_BLOCK_REACH, 4 + ZG_BLOCK_REACH, ends);
        uint32_t word = bounds_word(slot, block);
        double least = fmaf((float)(word & 0xffff), slot->bound_step, slot->bound_base);
        double greatest = fmaf((float)(word >> 16), slot->bound_step, slot->bound_base);
        assert_true(least <= ends[0] && greatest >= ends[1]);
        assert_true(ends[0] > ends[1] || (least >= ends[0] - room && greatest <= ends[1] + room));
        low = fmin(low, ends[0]);
        high = fmax(high, ends[1]);
    } while (zg_index_next(block, blocks, 3, -1));
    assert_true(slot->low == low && slot->high == high);
}

/* Rare outliers on a level ground, so that neighbouring blocks differ. `user` holds the ground, the
 * outliers' scale and one more rare value. */
static double outliers(const made_image *made, int level, const int64_t *at) {
    const double *kind = made->user;
    uint64_t draw = hash_of(made, level, at) % 800;
    return draw == 0 ? kind[2] : kind[0] + (draw == 1 ? kind[1] * noise(made, level, at) : 0);
}

static void bounds_are_safe_and_tight(void **state) {
    bench *test = *state;
    static struct {
        zg_dtype type;
        double kind[3];
    } cases[] = {{ZG_UINT8, {5, 1, 0}},          {ZG_INT8, {0, 1, -128}},
                 {ZG_UINT16, {300, 200, 65535}}, {ZG_INT16, {-5, 200, 32767}},
                 {ZG_INT32, {1e9, 1, 1e9}},      {ZG_FLOAT32, {0.1, 1e-3, NAN}},
                 {ZG_FLOAT32, {NAN, 1, 2}},      {ZG_FLOAT32, {0, 2e36, -FLT_MAX}},
                 {ZG_FLOAT64, {0, 1e-20, 0}},    {ZG_FLOAT32, {1, 1, INFINITY}}};
    for (size_t c = 0; c < ZG_COUNT(cases); c++) {
        int64_t side = 31 + (int64_t)c % 4;
        make_image(&test->made, "zyx", cases[c].type, LIST(c % 2 ? 30 : 7, 29, side),
                   LIST(16, 16, 16));
        test->made.value = outliers;
        test->made.user = cases[c].kind;
        load_level(test, first_key(test, false, -1, (int)c % 3));
        const zg_slot *slot = slot_at(test->cache, test->slots[0]);
        check_bounds(slot, slot->stored == ZG_STORED_F32 ? 1e-4 : 0);
        start_over(test);
    }
}

static void label_bounds_mark_the_blocks_that_hold_a_label(void **state) {
    bench *test = *state;
    for (zg_dtype type = ZG_UINT8; type <= ZG_UINT64; type += 2) {
        make_image(&test->made, "zyx", type, LIST(30, 29, 40), LIST(16, 16, 16));
        test->made.value = outliers;
        test->made.user = (double[]){0, 1, ldexp(1, 8 * (int)zg_dtype_size(type) - 2)};
        load_level(test, first_key(test, true, -1, 1));
        const zg_slot *slot = slot_at(test->cache, test->slots[0]);
        int64_t blocks[3] = {slot->blocks[0], slot->blocks[1], slot->blocks[2]}, block[3] = {};
        do {
            double ends[2];
            block_extremes(slot, block, 0, 3, ends);
            assert_int_equal(bounds_word(slot, block) != 0, ends[1] > 0);
            for (int axis = 0; axis < 3 && ends[1] > 0; axis++)
                assert_in_range(block[axis], slot->labelled[axis] & 0xff,
                                (slot->labelled[axis] >> 8) - 1);
        } while (zg_index_next(block, blocks, 3, -1));
        start_over(test);
    }
}

static double constant(const made_image *made, int level, [[maybe_unused]] const int64_t *at) {
    return made->image->levels[level].fill;
}

static void constant_and_absent_bricks_take_only_a_header(void **state) {
    bench *test = *state;
    for (unsigned absent = 0; absent <= 100; absent += 50) {
        make_image(&test->made, "zyx", ZG_INT16, LIST(40, 40, 70), LIST(20, 20, 20));
        test->made.value = constant;
        test->made.image->levels[0].fill = -3;
        test->made.absent_percent = absent;
        load_level(test, first_key(test, false, -1, 0));
        for (size_t i = 0; i < test->count; i++) {
            size_t bytes = 0;
            assert_true(zg_cache_slot_stamp(test->cache, test->slots[i], &bytes) > 0);
            assert_int_equal(bytes, sizeof(zg_slot));
            assert_int_equal(slot_at(test->cache, test->slots[i])->stored, ZG_STORED_UNIFORM);
        }
        zg_cache_unpin(test->cache, test->slots, test->count, true);
        zg_brick_key key = first_key(test, true, -1, 0);
        test->count = 1;
        assert_ok(zg_cache_load(test->cache, &key, 1, test->slots, &test->io, nullptr));
        assert_memory_equal(slot_at(test->cache, test->slots[0])->id, ((int[]){0xfffd, 0}), 8);
        start_over(test);
    }
}

static void a_whole_volume_decodes_each_chunk_once_and_keeps_none(void **state) {
    bench *test = *state;
    make_image(&test->made, "czyx", ZG_UINT16, LIST(2, 40, 50, 70), LIST(2, 1, 50, 35));
    zg_brick_key key = first_key(test, false, -1, 0);
    for (key.plane[0] = 0; key.plane[0] < 2; key.plane[0]++)
        test->count = list_level(key, test->keys, test->count, ROOM);
    load_listed(test);
    assert_int_equal(test->made.reads, 40 * 2);
    assert_int_equal(test->made.batches, 1);
    assert_int_equal(zg_chunk_cache_bytes(test->io.chunks), 0);
}

static void the_next_plane_or_pass_reads_no_chunk_again(void **state) {
    bench *test = *state;
    make_image(&test->made, "zyx", ZG_UINT16, LIST(96, 20, 20), LIST(16, 20, 20));
    zg_brick_key key = first_key(test, false, ZG_Z, 0);
    for (key.plane[0] = 0; key.plane[0] < 16; key.plane[0]++)
        load_level(test, key);
    assert_int_equal(test->made.reads, 1);
    test->keys[0] = first_key(test, false, -1, 0);
    for (; test->keys[0].brick[2] < 3; test->keys[0].brick[2]++)
        load_listed(test);
    assert_int_equal(test->made.reads, 6);
}

static void very_many_chunks_are_read_in_parts(void **state) {
    bench *test = *state;
    make_image(&test->made, "zyx", ZG_UINT8, LIST(32, 32, 96), LIST(1, 2, 2));
    load_level(test, first_key(test, false, -1, 0));
    assert_true(test->made.batches > 1);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(any_type_axis_order_and_chunking_loads_exactly),
        TEST(bounds_are_safe_and_tight),
        TEST(label_bounds_mark_the_blocks_that_hold_a_label),
        TEST(constant_and_absent_bricks_take_only_a_header),
        TEST(a_whole_volume_decodes_each_chunk_once_and_keeps_none),
        TEST(the_next_plane_or_pass_reads_no_chunk_again),
        TEST(very_many_chunks_are_read_in_parts),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

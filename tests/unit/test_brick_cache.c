/* The cache's budget, pins and eviction, and its behaviour under threads, failure and fork. */
#include <pthread.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include "made_bricks.h"

enum { BRICKS = 24, KINDS = 3, KEYS = BRICKS * KINDS, THREADS = 4 };

typedef struct {
    made_image made;
    zg_cache *cache;
    zg_counters counters;
    zg_io io;
    zg_brick_key keys[KEYS]; /* a row of large bricks, then one of thinner bricks, then tiles */
    size_t brick_bytes;
    _Atomic int64_t broken_chunk; /* along x */
    atomic_bool hold, holding;
} bench;

static zg_status obstruct(made_image *made, const zg_chunk_index *chunk, zg_error *err) {
    bench *test = made->user;
    if (chunk->at[2] != test->broken_chunk)
        return ZG_OK;
    test->holding = true;
    while (test->hold)
        sched_yield();
    test->broken_chunk = -1;
    return zg_fail(err, ZG_ERR_IO, "the disk is on fire");
}

/* The cache has room for eight of the large bricks. */
static int set_up(void **state) {
    bench *test = calloc(1, sizeof *test);
    if (!test || zg_cache_open(128 << 10, &test->cache, nullptr))
        abort();
    *state = test;
    make_image(&test->made, "zyx", ZG_UINT16, LIST(8, 8, 256 * BRICKS), LIST(8, 8, 32));
    test->made.before_chunk = obstruct;
    test->made.user = test;
    test->broken_chunk = -1;
    test->io.counters = &test->counters;
    for (int i = 0; i < KEYS; i++) {
        static const int flat[KINDS] = {-1, -1, ZG_Z}, reach[KINDS] = {2, 1, 5};
        assert_ok(zg_cache_grid(test->cache, test->made.image, false, flat[i / BRICKS],
                                reach[i / BRICKS], &test->keys[i].grid, nullptr));
        test->keys[i].brick[0] = i % BRICKS;
    }
    test->brick_bytes = test->keys[0].grid->levels[0].slot_bytes;
    return zg_cache_capacity(test->cache) / test->brick_bytes != 8;
}

static int tear_down(void **state) {
    bench *test = *state;
    zg_cache_close(&test->cache);
    zg_pool_close(&test->io.pool);
    zg_image_close(&test->made.image);
    free(test);
    return 0;
}

/* Loads, checks and unpins. */
static zg_status visit(bench *test, const zg_brick_key *keys, size_t count, const zg_io *io,
                       zg_error *err) {
    int32_t slots[KEYS];
    ZG_TRY(zg_cache_load(test->cache, keys, count, slots, io, err));
    size_t atlas_bytes = 0, bytes = 0;
    zg_cache_atlas(test->cache, &atlas_bytes);
    bool right = true;
    for (size_t i = 0; i < count; i++) {
        zg_cache_slot_stamp(test->cache, slots[i], &bytes);
        right &= (size_t)slots[i] * ZG_SLOT_UNIT + bytes <= atlas_bytes &&
                 holds_source(&test->made, &keys[i], slot_at(test->cache, slots[i]), 37);
    }
    zg_cache_unpin(test->cache, slots, count, false);
    return right ? ZG_OK : ZG_ERR_FORMAT;
}

static bool is_cached(bench *test, int key) {
    int32_t slot = 0;
    zg_cache_find(test->cache, &test->keys[key], 1, &slot);
    zg_cache_unpin(test->cache, &slot, 1, false);
    return slot != ZG_NO_SLOT;
}

static void the_least_recently_used_brick_goes_first(void **state) {
    bench *test = *state;
    assert_ok(visit(test, test->keys, 8, &test->io, nullptr));
    int64_t reads = test->made.reads;
    assert_ok(visit(test, test->keys, 2, &test->io, nullptr));
    assert_int_equal(test->made.reads, reads);
    assert_ok(visit(test, test->keys + 8, 2, &test->io, nullptr));
    for (int key = 0; key < 11; key++)
        assert_int_equal(is_cached(test, key), key != 2 && key != 3 && key != 10);
    assert_int_equal(test->counters.brick_hits, 2);
    assert_int_equal(test->counters.brick_misses, 10);
}

static void pinned_bricks_stay_and_discarded_slots_are_reused(void **state) {
    bench *test = *state;
    int32_t slots[2], next = 0;
    size_t bytes = 0;
    assert_ok(zg_cache_load(test->cache, test->keys, 2, slots, &test->io, nullptr));
    uint64_t stamp = zg_cache_slot_stamp(test->cache, slots[0], &bytes);
    zg_cache_unpin(test->cache, slots, 1, true);
    assert_false(is_cached(test, 0));
    assert_ok(zg_cache_load(test->cache, test->keys + 2, 1, &next, &test->io, nullptr));
    assert_int_equal(next, slots[0]);
    assert_true(zg_cache_slot_stamp(test->cache, next, &bytes) > stamp);
    for (int first = 3; first + 6 <= BRICKS; first += 6)
        assert_ok(visit(test, test->keys + first, 6, &test->io, nullptr));
    assert_true(holds_source(&test->made, &test->keys[1], slot_at(test->cache, slots[1]), 1));
    assert_true(holds_source(&test->made, &test->keys[2], slot_at(test->cache, next), 1));
}

static void more_than_the_capacity_is_refused(void **state) {
    bench *test = *state;
    zg_error err;
    assert_int_equal(visit(test, test->keys, 9, &test->io, &err), ZG_ERR_LIMIT);
    assert_non_null(strstr(err.message, "--memory"));
    assert_int_equal(test->made.reads, 0);
    assert_ok(visit(test, test->keys, 8, &test->io, nullptr));
}

/* Random distinct keys of all sizes, as many as the capacity promises room for. */
static zg_status visit_random(bench *test, uint64_t *random) {
    zg_brick_key keys[KEYS];
    bool chosen[KEYS] = {};
    size_t count = 0, room = zg_cache_capacity(test->cache);
    for (int64_t tries = random_in(random, 1, 40); tries > 0; tries--) {
        int64_t key = random_in(random, 0, KINDS - 1) * BRICKS + random_in(random, 0, 7);
        size_t bytes = test->keys[key].grid->levels[0].slot_bytes;
        if (chosen[key] || bytes > room)
            continue;
        chosen[key] = true;
        room -= bytes;
        keys[count++] = test->keys[key];
    }
    return visit(test, keys, count, &test->io, nullptr);
}

static void whatever_fits_the_capacity_loads_however_the_atlas_is_cut_up(void **state) {
    bench *test = *state;
    test->made.absent_percent = 60;
    uint64_t random = 1;
    for (int round = 0; round < 500; round++)
        assert_ok(visit_random(test, &random));
    assert_true(test->counters.brick_hits > 500);
}

static void uniform_bricks_are_evicted_when_the_index_is_full(void **state) {
    bench *test = *state;
    test->made.absent_percent = 100;
    for (size_t budget = 64 << 10; budget <= 8 << 20; budget *= 128) {
        zg_cache_close(&test->cache);
        assert_ok(zg_cache_open(budget, &test->cache, nullptr));
        zg_brick_key key = {};
        for (int i = 0; i < 8 * BRICKS * 8; i++) {
            assert_ok(zg_cache_grid(test->cache, test->made.image, false, ZG_Z, i % 8, &key.grid,
                                    nullptr));
            key.plane[0] = i / 8 % 8;
            key.brick[0] = i / 64;
            assert_ok(visit(test, &key, 1, &test->io, nullptr));
        }
        assert_ok(visit(test, &key, 1, &test->io, nullptr));
    }
    assert_int_equal(test->counters.brick_hits, 2);
}

/* Every load is of new tiles, each of 256 KiB, that take no time to make. */
static size_t end_of_stream(zg_cache *cache, const zg_image *image, int loads) {
    zg_brick_key key = {};
    assert_ok(zg_cache_grid(cache, image, false, ZG_Z, 0, &key.grid, nullptr));
    size_t end = 0;
    for (; key.plane[0] < loads; key.plane[0]++) {
        int32_t slot = 0;
        assert_ok(zg_cache_load(cache, &key, 1, &slot, &(zg_io){}, nullptr));
        zg_cache_unpin(cache, &slot, 1, false);
        end = ZG_MAX(end, (size_t)slot * ZG_SLOT_UNIT);
    }
    return end;
}

static zg_status read_stripes([[maybe_unused]] void *state, [[maybe_unused]] int level,
                              const zg_chunk_batch *batch, [[maybe_unused]] const zg_io *io,
                              zg_error *err) {
    static const float row[256] = {1};
    return batch->sink(batch->context, 0, &(zg_chunk){row, {0, 0, 1}, false}, err);
}

static void streaming_reuses_slots_long_before_the_budget_is_full([[maybe_unused]] void **state) {
    made_image made;
    make_image(&made, "zyx", ZG_FLOAT32, LIST(1200, 256, 256), LIST(1, 256, 256));
    made.image->source = &(zg_chunk_source){.read = read_stripes};
    zg_cache *cache = nullptr;
    assert_ok(zg_cache_open(1 << 30, &cache, nullptr));
    zg_cache_set_streaming(cache, true);
    assert_in_range(end_of_stream(cache, made.image, 1200), 250 << 20, 256 << 20);
    zg_cache_set_streaming(cache, false);
    assert_true(end_of_stream(cache, made.image, 100) > 256 << 20);
    zg_cache_close(&cache);
    zg_image_close(&made.image);
}

typedef struct {
    bench *test;
    uint64_t random;
    zg_status status;
    pthread_t thread;
} visitor;

static void *visit_often(void *argument) {
    visitor *self = argument;
    for (int round = 0; round < 100 && self->status == ZG_OK; round++)
        self->status = visit_random(self->test, &self->random);
    return nullptr;
}

static void threads_that_each_want_the_whole_cache_take_turns(void **state) {
    bench *test = *state;
    test->made.absent_percent = 60;
    assert_ok(zg_pool_open(2, &test->io.pool, nullptr));
    visitor visitors[THREADS];
    for (int i = 0; i < THREADS; i++) {
        visitors[i] = (visitor){.test = test, .random = (uint64_t)i};
        assert_int_equal(pthread_create(&visitors[i].thread, nullptr, visit_often, &visitors[i]),
                         0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(visitors[i].thread, nullptr);
    for (int i = 0; i < THREADS; i++)
        assert_ok(visitors[i].status);
}

static void a_failed_load_keeps_what_it_finished_and_pins_nothing(void **state) {
    bench *test = *state;
    test->broken_chunk = 5;
    zg_error err;
    assert_int_equal(visit(test, test->keys, 8, &test->io, &err), ZG_ERR_IO);
    assert_string_equal(err.message, "the disk is on fire");
    for (int key = 0; key < 8; key++)
        assert_int_equal(is_cached(test, key), key < 4);
    assert_ok(visit(test, test->keys + 8, 8, &test->io, nullptr));
    assert_ok(visit(test, test->keys, 8, &test->io, nullptr));
}

static void *visit_first_four(void *argument) {
    visitor *self = argument;
    self->status = visit(self->test, self->test->keys, 4, &self->test->io, nullptr);
    return nullptr;
}

/* Returns once the thread is stuck on a chunk of bricks 2 and 3, which fails when it is let go. */
static void start_stuck_load(bench *test, visitor *stuck) {
    test->broken_chunk = 3;
    test->hold = true;
    *stuck = (visitor){.test = test};
    assert_int_equal(pthread_create(&stuck->thread, nullptr, visit_first_four, stuck), 0);
    while (!test->holding)
        sched_yield();
}

static zg_status let_go(made_image *made, [[maybe_unused]] const zg_chunk_index *chunk,
                        [[maybe_unused]] zg_error *err) {
    ((bench *)made->user)->hold = false;
    return ZG_OK;
}

static void a_waiter_loads_what_another_thread_gave_up(void **state) {
    bench *test = *state;
    visitor stuck;
    start_stuck_load(test, &stuck);
    assert_true(is_cached(test, 1));
    assert_false(is_cached(test, 2));
    test->made.before_chunk = let_go; /* when this thread reads, it has pinned bricks 2 and 3 */
    assert_ok(visit(test, test->keys, 6, &test->io, nullptr));
    pthread_join(stuck.thread, nullptr);
    assert_int_equal(stuck.status, ZG_ERR_IO);
}

static void loading_and_waiting_can_be_cancelled(void **state) {
    bench *test = *state;
    visitor stuck;
    start_stuck_load(test, &stuck);
    zg_io cancelled = {.cancel = &(zg_cancel){1}};
    assert_int_equal(visit(test, test->keys + 2, 1, &cancelled, nullptr), ZG_ERR_CANCELLED);
    assert_int_equal(visit(test, test->keys + 8, 8, &cancelled, nullptr), ZG_ERR_CANCELLED);
    assert_int_equal(visit(test, test->keys + 8, 1, &cancelled, nullptr), ZG_ERR_CANCELLED);
    test->hold = false;
    pthread_join(stuck.thread, nullptr);
    assert_ok(visit(test, test->keys + 8, 8, &test->io, nullptr));
}

static void a_forked_child_has_a_cache_of_its_own(void **state) {
    bench *test = *state;
    assert_ok(visit(test, test->keys, 8, &test->io, nullptr));
    pid_t child = fork();
    if (child == 0)
        _exit(!is_cached(test, 0) || visit(test, test->keys + 8, 8, &test->io, nullptr) != ZG_OK);
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_ok(visit(test, test->keys, 8, &test->io, nullptr));
    assert_int_equal(test->counters.brick_hits, 8);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_least_recently_used_brick_goes_first),
        TEST(pinned_bricks_stay_and_discarded_slots_are_reused),
        TEST(more_than_the_capacity_is_refused),
        TEST(whatever_fits_the_capacity_loads_however_the_atlas_is_cut_up),
        TEST(uniform_bricks_are_evicted_when_the_index_is_full),
        cmocka_unit_test(streaming_reuses_slots_long_before_the_budget_is_full),
        TEST(threads_that_each_want_the_whole_cache_take_turns),
        TEST(a_failed_load_keeps_what_it_finished_and_pins_nothing),
        TEST(a_waiter_loads_what_another_thread_gave_up),
        TEST(loading_and_waiting_can_be_cancelled),
        TEST(a_forked_child_has_a_cache_of_its_own),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

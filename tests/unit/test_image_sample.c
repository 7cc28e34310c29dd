/* Automatic windows on the kinds of data that defeat a plain minimum and maximum. */
#include "image/sample.h"
#include "made_image.h"

typedef double picture(int64_t y, int64_t x, double chance);

static double painted(const made_image *made, int level, const int64_t *at) {
    uint64_t random = hash_of(made, level, at);
    return (*(picture **)made->user)(at[0], at[1], random_share(&random));
}

static double mosaic(int64_t y, int64_t x, double chance) {
    return y < 200 ? 0 : chance < 0.005 ? 65535 : 1000 + (double)x / 3;
}

static double holed(int64_t y, int64_t x, double chance) {
    return chance < 0.3 ? NAN : chance < 0.31 ? INFINITY : 1e-6 * (double)(x - y);
}

static double mask(int64_t y, int64_t x, [[maybe_unused]] double chance) {
    return x / 10 == 7 && y / 10 == 20;
}

static double three_classes(int64_t y, int64_t x, [[maybe_unused]] double chance) {
    return y < 50 ? (double)(x / 40 % 4) : 0;
}

static double one_dot(int64_t y, int64_t x, [[maybe_unused]] double chance) {
    return x == 299 && y == 3 ? 900 : 0;
}

static double dot_on_a_ground(int64_t y, int64_t x, double chance) {
    return 100 + (y / 4 == 9 && x / 4 == 9 ? 800 : 0) + 0 * chance;
}

static double beads_in_noise(int64_t y, int64_t x, double chance) {
    return 100 + 10 * chance + (y % 100 < 2 && x % 100 < 4 ? 3000 : 0);
}

static double flat(int64_t y, int64_t x, double chance) {
    return 42 + 0 * (chance + (double)(x + y));
}

static void windows_show_the_signal([[maybe_unused]] void **state) {
    static struct {
        picture *paint;
        double window[2], tolerance;
    } cases[] = {{mosaic, {1000, 1100}, 2},
                 {holed, {-29e-5, 29e-5}, 1e-5},
                 {mask, {0, 1}, 0},
                 {three_classes, {0, 3}, 0},
                 {one_dot, {0, 900}, 0},
                 {dot_on_a_ground, {100, 900}, 0},
                 {beads_in_noise, {100, 3105}, 6},
                 {flat, {0, 42}, 0}};
    for (size_t i = 0; i < ZG_COUNT(cases); i++) {
        made_image made;
        make_image(&made, "yx", ZG_FLOAT32, LIST(300, 300), LIST(128, 128));
        made.value = painted;
        made.user = (void *)&cases[i].paint;
        zg_sample sample;
        assert_ok(zg_image_sample(made.image, LIST(0), 1, &sample, &(zg_io){}, nullptr));
        for (int end = 0; end < 2; end++)
            if (!(fabs(sample.window[end] - cases[i].window[end]) <= cases[i].tolerance))
                fail_msg("case %zu: %g to %g", i, sample.window[0], sample.window[1]);
        assert_true(sample.threshold > sample.window[0] && sample.threshold < sample.window[1]);
        size_t counted = 0;
        for (int bin = 0; bin < ZG_HISTOGRAM_BINS; bin++)
            counted += sample.bins[bin];
        assert_int_equal(counted, sample.count);
        zg_image_close(&made.image);
    }
}

static double by_channel(const made_image *made, int level, const int64_t *at) {
    return 1000 * (double)(at[0] + 1) + noise(made, level, at);
}

static void a_huge_image_costs_one_small_batch_whatever_is_asked([[maybe_unused]] void **state) {
    made_image made;
    make_image(&made, "czyx", ZG_UINT16, LIST(3, 1e4, 1e5, 1e5), LIST(2, 8, 32, 32));
    made.value = by_channel;
    zg_sample together[3], alone;
    assert_ok(zg_image_sample(made.image, LIST(2, 0, 1), 3, together, &(zg_io){}, nullptr));
    assert_int_equal(made.batches, 1);
    assert_int_equal(made.reads, 2 * 32);
    assert_true(together[0].window[0] == 3000 && together[0].window[1] == 3250);
    zg_io io = {};
    assert_ok(zg_pool_open(3, &io.pool, nullptr));
    made.backwards = true;
    assert_ok(zg_image_sample(made.image, LIST(1), 1, &alone, &io, nullptr));
    assert_memory_equal(&alone, &together[2], sizeof alone);
    zg_pool_close(&io.pool);
    zg_image_close(&made.image);
}

static void a_sparse_store_is_searched_within_a_limit([[maybe_unused]] void **state) {
    for (unsigned absent = 99; absent <= 100; absent++) {
        made_image made;
        make_image(&made, "zyx", ZG_UINT8, LIST(1e4, 1e5, 1e5), LIST(64, 64, 64));
        made.absent_percent = absent;
        zg_sample sample;
        assert_ok(zg_image_sample(made.image, LIST(0), 1, &sample, &(zg_io){}, nullptr));
        assert_true(sample.window[1] == (absent == 100 ? 1 : 250));
        assert_int_equal(sample.count == 0, absent == 100);
        assert_in_range(made.reads, 9, 4096);
        zg_image_close(&made.image);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(windows_show_the_signal),
        cmocka_unit_test(a_huge_image_costs_one_small_batch_whatever_is_asked),
        cmocka_unit_test(a_sparse_store_is_searched_within_a_limit),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

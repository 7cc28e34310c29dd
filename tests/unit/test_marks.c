/* Numbers in tables, the rules of the hand-off, and marks through the public API. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>
#include <ziggurat/ziggurat.h>

#include "marks/handoff.h"
#include "marks/number.h"
#include "marks/set.h"

static void numbers_round_as_strtod_does([[maybe_unused]] void **state) {
    for (uint64_t seed = 1; seed < 200000; seed++) {
        uint64_t random = zg_mix64(seed);
        double exact = ldexp((double)(random >> 11), (int)(random % 120) - 110), read = 0;
        char text[64];
        int length = snprintf(text, sizeof text, "%.*g", 1 + (int)(seed % 21), exact);
        assert_true(zg_read_number(text, (size_t)length, '.', &read));
        if (read != strtod(text, nullptr))
            fail_msg("%s was read as %.17g", text, read);
    }
}

static void numbers_have_their_forms(void **state) {
    static const struct {
        const char *text;
        zg_number_form form;
        double value;
    } cases[] = {{"-12", ZG_NUMBER_WHOLE, -12},
                 {"007", ZG_NUMBER_CODE, 7},
                 {".5e1", ZG_NUMBER_POINT, 5},
                 {"0,125", ZG_NUMBER_COMMA, 0.125},
                 {"1,125", ZG_NUMBER_MAYBE_COMMA, 1.125},
                 {"1,234.5", ZG_NUMBER_POINT, 1234.5},
                 {"1.234.567", ZG_NUMBER_COMMA, 1234567},
                 {"1,23,4", ZG_NOT_A_NUMBER, 0},
                 {"1e", ZG_NOT_A_NUMBER, 0},
                 {"-", ZG_NOT_A_NUMBER, 0}};
    (void)state;
    for (size_t i = 0; i < ZG_COUNT(cases); i++) {
        double value = 0;
        assert_int_equal(zg_read_number(cases[i].text, strlen(cases[i].text), 0, &value),
                         cases[i].form);
        assert_true(!cases[i].form || value == cases[i].value);
    }
}

static void keep_fraction_is_the_mean_weight([[maybe_unused]] void **state) {
    for (int step = 0; step <= 40; step++) {
        float threshold = ZG_KEEP_ALL * (float)step / 40;
        double sum = 0;
        for (int i = 0; i < 4000; i++) {
            float rank = ((float)i + 0.5F) / 4000, weight = zg_fade(rank, threshold);
            assert_true(weight <= zg_fade(rank, threshold + 0.01F));
            assert_true(weight < 1e-6F || rank < zg_rank_limit(threshold));
            sum += weight;
        }
        assert_float_equal(sum / 4000, zg_keep_fraction(threshold), 1e-4);
        assert_float_equal(zg_coverage(2 * threshold), 1 - expf(-2 * threshold), 1e-4);
        assert_float_equal(zg_log2(1 + 9 * threshold), log2f(1 + 9 * threshold), 2e-4);
    }
}

/* Marks in one place, and an outlier that leaves the first grid no use. */
static void coincident_marks_have_ranks_of_their_own(void **state) {
    enum { COUNT = 5000 };
    static float x[COUNT] = {1e12F}, y[COUNT];
    const zg_mark_column columns[] = {{.name = "x", .dtype = ZG_FLOAT32, .data = x},
                                      {.name = "y", .dtype = ZG_FLOAT32, .data = y}};
    zg_marks *marks = nullptr;
    (void)state;
    assert_int_equal(zg_marks_from_columns(columns, 2, COUNT, &(zg_io){}, &marks, nullptr), ZG_OK);
    int low = 0;
    for (int i = 0; i < COUNT; i++)
        low += marks->index.ranks[i] < ZG_RANKS / 4;
    assert_in_range(low, COUNT / 4 - 120, COUNT / 4 + 120);
    zg_marks_close(&marks);
}

enum { SIDE = 21 };

typedef struct {
    uint8_t rgb[SIDE][SIDE][3];
    char *pick;
} result;

/* Draws "marks" about the origin, picks the middle, and closes the engine. */
static result look_at(zg_engine *engine, const char *pixel_size) {
    result seen;
    zg_scene *scene = nullptr;
    const char *options[][2] = {
        {"size", "21x21"}, {"center", "x=0,y=0"}, {"pixel-size", pixel_size}};
    assert_int_equal(zg_scene_open(engine, "marks", &scene, nullptr), ZG_OK);
    for (size_t i = 0; i < ZG_COUNT(options); i++)
        assert_int_equal(zg_scene_set(scene, options[i][0], options[i][1], nullptr), ZG_OK);
    assert_int_equal(zg_render(scene, (uint8_t *)seen.rgb, nullptr, nullptr), ZG_OK);
    assert_int_equal(zg_pick(scene, SIDE / 2, SIDE / 2, &seen.pick, nullptr), ZG_OK);
    zg_scene_close(&scene);
    zg_engine_close(&engine);
    return seen;
}

static zg_engine *new_engine(void) {
    zg_engine *engine = nullptr;
    assert_int_equal(zg_engine_open(&engine, nullptr), ZG_OK);
    assert_int_equal(zg_engine_set(engine, "device", "cpu", nullptr), ZG_OK);
    return engine;
}

static void arrays_become_a_source(void **state) {
    static const struct {
        float x, y;
        int8_t parent, kind;
        uint64_t id;
    } rows[] = {{-8, 0, -1, 0, 1}, {8, 0, 0, 1, UINT64_MAX}};
    static const char *const kinds[] = {"root", "tip"};
    const zg_mark_column columns[] = {{"x", ZG_FLOAT32, &rows->x, sizeof *rows, nullptr, 0},
                                      {"y", ZG_FLOAT32, &rows->y, sizeof *rows, nullptr, 0},
                                      {"parent", ZG_INT8, &rows->parent, sizeof *rows, nullptr, 0},
                                      {"kind", ZG_INT8, &rows->kind, sizeof *rows, kinds, 2},
                                      {"id", ZG_UINT64, &rows->id, sizeof *rows, nullptr, 0}};
    zg_engine *engine = new_engine();
    (void)state;
    assert_int_equal(zg_engine_add_marks(engine, "marks", columns + 1, 4, 2, nullptr),
                     ZG_ERR_USAGE);
    assert_int_equal(zg_engine_add_marks(engine, "marks", columns, 5, 2, nullptr), ZG_OK);
    result seen = look_at(engine, "1");
    assert_true(seen.rgb[10][10][0] > 200 && seen.rgb[5][10][0] == 0);
    assert_non_null(strstr(seen.pick, "\"tip\""));
    assert_non_null(strstr(seen.pick, "\"18446744073709551615\""));
    zg_free(seen.pick);
}

static void two_discs([[maybe_unused]] void *user, [[maybe_unused]] const double low[2],
                      [[maybe_unused]] const double high[2], [[maybe_unused]] double rank_limit,
                      zg_mark_emit *emit, void *sink) {
    emit(sink, &(zg_mark){.radius = {3}, .color = {{1, 0, 0}}, .rank = 0.5F, .id = 77});
    emit(sink, &(zg_mark){.radius = {5}, .color = {{0, 0, 1}}, .rank = 0.5F, .id = 11});
}

static void even_tone([[maybe_unused]] void *user, [[maybe_unused]] double x,
                      [[maybe_unused]] double y, [[maybe_unused]] double size, zg_mark_tone *tone) {
    *tone = (zg_mark_tone){.ground = {0, 1, 0}, .ink = {1, 0, 0}, .rate = 1};
}

static void count_closing(void *user) {
    ++*(int *)user;
}

static void generator_hands_off_to_its_tone(void **state) {
    int closed = 0;
    const zg_mark_generator generator = {.low = {-500, -500, 0},
                                         .high = {500, 500, 0},
                                         .reach = 5,
                                         .generate = two_discs,
                                         .tone = even_tone,
                                         .full_pixel_size = 1,
                                         .user = &closed,
                                         .close = count_closing};
    result seen[2];
    (void)state;
    for (int far = 0; far < 2; far++) {
        zg_engine *engine = new_engine();
        assert_int_equal(zg_engine_add_mark_generator(engine, "marks", &generator, nullptr), ZG_OK);
        seen[far] = look_at(engine, far ? "100" : "1");
        assert_true((strstr(seen[far].pick, "\"77\"") == nullptr) == far);
        zg_free(seen[far].pick);
    }
    assert_memory_equal(seen[0].rgb[10][10], "\xff\0\0", 3);
    assert_memory_equal(seen[0].rgb[10][14], "\0\0\xff", 3);
    assert_memory_equal(seen[0].rgb[10][18], "\0\xff\0", 3);
    assert_memory_equal(seen[1].rgb[10][10], "\xa1\x5e\0", 3); /* 1 - 1/e of ink */
    assert_memory_equal(seen[1].rgb[10][20], "\0\0\0", 3);
    assert_int_equal(closed, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(numbers_round_as_strtod_does),
                                       cmocka_unit_test(numbers_have_their_forms),
                                       cmocka_unit_test(keep_fraction_is_the_mean_weight),
                                       cmocka_unit_test(coincident_marks_have_ranks_of_their_own),
                                       cmocka_unit_test(arrays_become_a_source),
                                       cmocka_unit_test(generator_hands_off_to_its_tone)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

/* Another renderer under the instruments, through the public API, with one fault at a time. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include <ziggurat/ziggurat.h>

#include "api/engine.h"
#include "base/json.h"
#include "base/numbers.h"
#include "zoomtest/subject.h"

typedef enum {
    NO_FAULT,
    HARD_SWITCH,
    SCREEN_DITHER,
    RESEEDED,
    LADDER_KINK,
    LADDER_HUMP,
    BROKEN
} fault;

enum { WIDTH = 160, HEIGHT = 96 };

static bool is(const char *name, const char *wanted) {
    return name && !strcmp(name, wanted);
}

static bool shows(const zg_frame_request *frame, const char *layer) {
    return !is(frame->freeze, layer) && (!frame->layer || is(frame->layer, layer));
}

static int level_of(const zg_frame_request *frame) {
    return (is(frame->freeze, "level choice") ? frame->freeze_at : frame->pixel_size) > 0.6;
}

static double world(const zg_frame_request *frame, int side, int pixel) {
    return (pixel + frame->pan[side] - ((side ? HEIGHT : WIDTH) - 1) / 2.0) * frame->pixel_size;
}

static int speck(fault planted, const zg_frame_request *frame, int x, int y) {
    if (planted == SCREEN_DITHER)
        return (x + y) % 2;
    int place = x + frame->pan[0] + 1000 * (y + frame->pan[1]);
    bool in_corner = x + frame->pan[0] < 44 && y + frame->pan[1] < 28;
    return planted == RESEEDED && in_corner
               ? (int)(zg_mix64((uint64_t)place + ((uint64_t)frame->index << 32)) % 61) - 30
               : 0;
}

static zg_status draw(void *user, const zg_frame_request *frame, uint8_t *rgb, zg_error *err) {
    fault planted = *(fault *)user;
    if (planted == BROKEN) {
        snprintf(err->message, sizeof err->message, "the lens fell off");
        return err->status = ZG_ERR_DEVICE;
    }
    double contrast = planted == HARD_SWITCH && level_of(frame) ? 24 : 30;
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++, rgb += 3) {
            double wave = sin(world(frame, 0, x) / 3) * cos(world(frame, 1, y) / 4);
            double value = 100 + (shows(frame, "ground") ? contrast * wave : 0) +
                           (shows(frame, "specks") ? speck(planted, frame, x, y) : 0);
            memset(rgb, (int)lround(value), 3);
        }
    }
    return ZG_OK;
}

static zg_status draw_patch(void *user, const zg_frame_request *frame, uint8_t *rgb,
                            [[maybe_unused]] zg_error *err) {
    fault planted = *(fault *)user;
    double size = frame->pixel_size, tone = 100 + 20 * size;
    tone += planted == LADDER_KINK   ? 3 * (size > 0.5)
            : planted == LADDER_HUMP ? 9 * sin(7 * size)
                                     : 0;
    for (int i = 0; i < WIDTH * HEIGHT * 3; i++)
        rgb[i] = (uint8_t)(tone + (double)(zg_mix64((uint64_t)i) % 256) / 256);
    return ZG_OK;
}

static zg_status internals([[maybe_unused]] void *user, const zg_frame_request *frame, char *json,
                           size_t capacity, [[maybe_unused]] zg_error *err) {
    snprintf(json, capacity, "{\"level\": %d, \"<b>\": \"<i>\"}", level_of(frame));
    return ZG_OK;
}

static zg_status trace(void *user, const zg_frame_request *frame, int column, int row, char *json,
                       size_t capacity, [[maybe_unused]] zg_error *err) {
    snprintf(json, capacity, "{\"position\": %f, \"speck\": %d, \"writer\": \"speck %d\"}",
             world(frame, 0, column), speck(*(fault *)user, frame, column, row), column);
    return ZG_OK;
}

typedef struct {
    fault planted;
    zg_engine *engine;
    zg_zoomtest *test;
    json_object *report;
    zg_error err;
} bench;

static zg_status run(bench *self, fault planted, zg_cancel *cancel) {
    static const char *const suspects[] = {"level choice", "specks", nullptr};
    static const char *const layers[] = {"ground", "specks", nullptr};
    zg_frame_source source = {&self->planted, WIDTH,  HEIGHT,    1,     draw,
                              suspects,       layers, internals, trace, draw_patch};
    self->planted = planted;
    assert_int_equal(zg_zoomtest_open_source(self->engine, &source, &self->test, nullptr), ZG_OK);
    assert_int_equal(zg_zoomtest_set(self->test, "zoom-to", "0.3", nullptr), ZG_OK);
    assert_int_equal(zg_zoomtest_set(self->test, "frames", "26", nullptr), ZG_OK);
    ZG_TRY(zg_zoomtest_run(self->test, nullptr, nullptr, cancel, &self->err));
    char *json = nullptr;
    assert_int_equal(zg_zoomtest_json(self->test, &json, nullptr), ZG_OK);
    assert_int_equal(zg_json_parse(json, strlen(json), &self->report, nullptr), ZG_OK);
    zg_free(json);
    return ZG_OK;
}

static void expect(const bench *self, const char *pointer, const char *text) {
    json_object *value = nullptr;
    assert_int_equal(json_pointer_get(self->report, pointer, &value), 0);
    assert_string_equal(value ? json_object_get_string(value) : "null", text);
}

static void expect_only(const bench *self, const char *instrument) {
    json_object *findings = zg_json_get(self->report, "findings");
    assert_false(zg_zoomtest_passed(self->test));
    for (size_t i = 0; i < zg_json_count(findings); i++)
        assert_string_equal(zg_json_text(zg_json_get(zg_json_at(findings, i), "instrument")),
                            instrument);
}

static void a_sound_renderer_passes_all_six(void **state) {
    bench *self = *state;
    assert_int_equal(run(self, NO_FAULT, nullptr), ZG_OK);
    assert_true(zg_zoomtest_passed(self->test));
    expect(self, "/skipped", "{ }");
    char *html = nullptr;
    assert_int_equal(zg_zoomtest_html(self->test, &html, nullptr), ZG_OK);
    assert_non_null(strstr(html, "level 1 to 0"));
    assert_non_null(strstr(html, "<dt>&#60;b&#62;<dd>&#60;i&#62;"));
    zg_free(html);
}

static void a_hard_switch_is_laid_to_the_level_choice(void **state) {
    bench *self = *state;
    assert_int_equal(run(self, HARD_SWITCH, nullptr), ZG_OK);
    expect_only(self, "pop");
    expect(self, "/spikes", "[ 10 ]");
    expect(self, "/freeze/1/guilty", "true");
    expect(self, "/freeze/2/guilty", "false");
    assert_non_null(strstr(zg_zoomtest_verdict(self->test), "level 1 to 0"));
}

static void boiling_is_laid_to_its_layer(void **state) {
    bench *self = *state;
    assert_int_equal(run(self, RESEEDED, nullptr), ZG_OK);
    assert_non_null(
        strstr(zg_zoomtest_verdict(self->test), "Boiling from frame 0 to 25 in row 1, column 1"));
    expect(self, "/freeze/1/guilty", "false");
    expect(self, "/freeze/2/guilty", "true");
}

static void dither_on_the_screen_is_traced(void **state) {
    bench *self = *state;
    assert_int_equal(run(self, SCREEN_DITHER, nullptr), ZG_OK);
    expect_only(self, "pan");
    expect(self, "/pan/0/layers/ground", "0");
    expect(self, "/pan/0/layer", "specks");
    expect(self, "/pan/0/stage", "speck");
    expect(self, "/pan/0/before/writer", "speck 7");
    expect(self, "/pan/0/after/writer", "speck 0");
}

static void the_ladder_finds_a_kink(void **state) {
    bench *self = *state;
    assert_int_equal(run(self, LADDER_KINK, nullptr), ZG_OK);
    expect_only(self, "ladder");
    expect(self, "/ladder/kink", "36");
}

static void the_ladder_finds_a_turn(void **state) {
    bench *self = *state;
    assert_int_equal(run(self, LADDER_HUMP, nullptr), ZG_OK);
    expect_only(self, "ladder");
    expect(self, "/ladder/kink", "null");
}

static void a_renderer_s_failure_comes_back(void **state) {
    bench *self = *state;
    assert_int_equal(run(self, BROKEN, nullptr), ZG_ERR_DEVICE);
    assert_string_equal(self->err.message, "the lens fell off");
    assert_false(zg_zoomtest_passed(self->test));
}

static void a_run_can_be_cancelled(void **state) {
    assert_int_equal(run(*state, NO_FAULT, &(zg_cancel){1}), ZG_ERR_CANCELLED);
}

/* Ziggurat's own pictures never fail the pan test, so the trace is asked for directly. */
static void a_scene_names_the_brick_and_the_mark_that_wrote_a_pixel(void **state) {
    bench *self = *state;
    const double x = 7, y = 9;
    const zg_mark_column columns[] = {{"x", ZG_FLOAT64, .data = &x}, {"y", ZG_FLOAT64, .data = &y}};
    zg_scene *scene = nullptr;
    zg_renderer *renderer = nullptr;
    zg_subject subject;
    char text[4096];
    assert_int_equal(zg_engine_add_marks(self->engine, "spot", columns, 2, 1, nullptr), ZG_OK);
    assert_int_equal(zg_scene_open(self->engine, "demo:organoid", &scene, nullptr), ZG_OK);
    const char *view =
        "{\"size\": [9, 9], \"center\": \"x=7,y=9\", \"window\": [0, 9], \"marks\": \"spot\"}";
    assert_int_equal(zg_scene_update(scene, view, nullptr), ZG_OK);
    assert_int_equal(zg_scene_prepare(scene, nullptr, &renderer, nullptr), ZG_OK);
    assert_int_equal(zg_subject_of_scene(scene, renderer, nullptr, &subject, nullptr), ZG_OK);
    const zg_frame_source *source = &subject.source;
    for (int layer = 0; layer < 2; layer++) {
        zg_frame_request frame = {0, 9, 9, 0.1, .layer = source->layers[layer]};
        assert_int_equal(source->trace(source->user, &frame, 4, 4, text, sizeof text, nullptr),
                         ZG_OK);
        assert_non_null(
            strstr(text, layer ? "\"writer\": \"row 0 of spot" : "\"writer\": \"brick 0, 0, "));
    }
    subject.close(source->user);
    zg_scene_close(&scene);
}

static int open_bench(void **state) {
    bench *self = *state = test_calloc(1, sizeof *self);
    return zg_engine_open(&self->engine, nullptr) != ZG_OK;
}

static int close_bench(void **state) {
    bench *self = *state;
    json_object_put(self->report);
    zg_zoomtest_close(&self->test);
    zg_engine_close(&self->engine);
    test_free(self);
    return 0;
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_bench, close_bench)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_sound_renderer_passes_all_six),
        TEST(a_hard_switch_is_laid_to_the_level_choice),
        TEST(boiling_is_laid_to_its_layer),
        TEST(dither_on_the_screen_is_traced),
        TEST(the_ladder_finds_a_kink),
        TEST(the_ladder_finds_a_turn),
        TEST(a_renderer_s_failure_comes_back),
        TEST(a_run_can_be_cancelled),
        TEST(a_scene_names_the_brick_and_the_mark_that_wrote_a_pixel)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

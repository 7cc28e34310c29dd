/* The viewer's flow control and choice of resolution, against a simulated link and clock. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

/* NOLINTBEGIN(bugprone-suspicious-include): unit tests link the library, which these are not in */
#include "../../apps/viewer/link.c"
#include "../../apps/viewer/pace.c"
/* NOLINTEND(bugprone-suspicious-include) */

#include <cmocka.h>

typedef struct {
    double bytes_per_second, round_trip, seconds_per_pixel;
} conditions;

typedef struct {
    double rate, divisor;
    double queued; /* the longest that a frame waited for those before it */
} outcome;

/* Ten seconds of dragging a 1920x1080 pane. The first three are for learning. */
static outcome drag(conditions given) {
    const double pixels = 1920 * 1080;
    client_link link = link_new();
    frame_pace pace = {};
    outcome result = {};
    double answers[LINK_WINDOW], now = given.round_trip, wire_free = 0;
    link_sent(&link, 20, 0);
    link_acknowledged(&link, now);
    while (now < 10) {
        while (link.acknowledged != link.sent &&
               (answers[link.acknowledged % LINK_WINDOW] <= now || !link_is_clear(&link))) {
            double answer = answers[link.acknowledged % LINK_WINDOW];
            now = fmax(now, answer);
            link_acknowledged(&link, answer);
        }
        result.divisor = pace_divisor(&pace, pixels, 1.0 / 70, link_speed(&link));
        double drawn = pixels / (result.divisor * result.divisor);
        size_t bytes = (size_t)(drawn / 5);
        pace_record(&pace, drawn, drawn * given.seconds_per_pixel, bytes);
        now += fmax(drawn * given.seconds_per_pixel, 1.0 / 60);
        if (now > 3) {
            result.rate += 1.0 / 7;
            result.queued = fmax(result.queued, wire_free - now);
        }
        wire_free = fmax(wire_free, now) + (double)bytes / given.bytes_per_second;
        answers[link.sent % LINK_WINDOW] = wire_free + given.round_trip;
        link_sent(&link, bytes, now);
    }
    return result;
}

static void a_fast_link_gets_every_frame_at_full_size([[maybe_unused]] void **state) {
    /* Distance alone costs neither frames nor size. */
    const double round_trips[] = {0.0002, 0.03, 0.15};
    for (int i = 0; i < 3; i++) {
        outcome got = drag((conditions){100e6, round_trips[i], 3e-9});
        assert_true(got.rate > 59 && got.divisor == 1);
    }
}

static void a_slow_link_gets_smaller_frames_and_no_queue([[maybe_unused]] void **state) {
    outcome got = drag((conditions){1e6, 0.08, 3e-9});
    assert_true(got.rate > 25 && got.divisor > 3);
    assert_true(got.queued < 0.04);
}

static void a_crawling_link_loses_frames_but_has_no_queue([[maybe_unused]] void **state) {
    outcome got = drag((conditions){5e4, 0.08, 3e-9});
    assert_true(got.rate > 2 && got.divisor < 7);
    assert_true(got.queued < 0.04);
}

static void slow_drawing_shrinks_frames_no_more_than_it_must([[maybe_unused]] void **state) {
    outcome got = drag((conditions){100e6, 0.0002, 4 / (70.0 * 1920 * 1080)});
    assert_true(got.rate > 59 && got.divisor >= 2 && got.divisor <= 2.5);
}

static void a_stray_acknowledgement_changes_nothing([[maybe_unused]] void **state) {
    client_link link = link_new();
    link_acknowledged(&link, 1);
    for (int i = 0; i < LINK_WINDOW; i++) {
        assert_true(link_is_clear(&link));
        link_sent(&link, 10, 2);
    }
    assert_false(link_is_clear(&link));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fast_link_gets_every_frame_at_full_size),
        cmocka_unit_test(a_slow_link_gets_smaller_frames_and_no_queue),
        cmocka_unit_test(a_crawling_link_loses_frames_but_has_no_queue),
        cmocka_unit_test(slow_drawing_shrinks_frames_no_more_than_it_must),
        cmocka_unit_test(a_stray_acknowledgement_changes_nothing)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "scene/timestamps.h"

static zg_status parse(const char *text, const char *unit, double **times, zg_error *err) {
    char *copy = strdup(text);
    assert_non_null(copy);
    zg_status status = zg_timestamps_parse(copy, 3, unit, times, err);
    free(copy);
    return status;
}

static void every_form_gives_the_same_times([[maybe_unused]] void **state) {
    static const char *const forms[] = {
        "0\n1.5\n90\n",
        "\xef\xbb\xbf 0\r\n\r\n1.5 \r\n9e1",
        "0\r1.5\r90\r",
        "0, 1.5, 90",
        "0 1.5 90\n",
        "[0, 1.5, 90]",
        "[\n  0,\n  1.5,\n  90\n]\n",
        "# seconds since the start\n0\n1.5\n# a pause\n90\n",
        "Run 7\n\ntime\n\"0\"\n\"1.5\"\n\"90\"\n",
        "frame,time\n-,-\n0,0\n1,\"1,5\"\n2,90\n",
        "frame,time,note\n0,0,\"a, b\"\n1,1.5,\n2,90,c\n,,\n",
        "Time point;Time (s)\n1;0\n2;1,5\n3;90\n",
        "index\ttime_ms\n0\t0\n1\t1500\n2\t90000\n",
        "frame time\n0 0\n1 1.5\n2 90\n",
        "0 s\n1500 ms\n1.5 min\n",
        "0:00:00\n0:00:01.5\n0:01:30\n",
        "2024-12-31T23:59:00Z\n2024-12-31 23:59:01.5\n2025-01-01T01:00:30+01:00\n",
    };
    for (size_t i = 0; i < ZG_COUNT(forms); i++) {
        double *times = nullptr;
        zg_error err = {};
        if (parse(forms[i], "second", &times, &err) != ZG_OK)
            fail_msg("form %zu: %s", i, err.message);
        else if (times[0] != 0 || times[1] != 1.5 || times[2] != 90)
            fail_msg("form %zu gives %g, %g, %g", i, times[0], times[1], times[2]);
        free(times);
    }
}

static void times_are_in_the_axis_unit([[maybe_unused]] void **state) {
    double *times = nullptr;
    assert_int_equal(parse("seconds\n0\n30\n90\n", "minute", &times, nullptr), ZG_OK);
    assert_true(times[2] == 1.5);
    free(times);
    assert_int_equal(parse("0\n30\n90\n", "minute", &times, nullptr), ZG_OK);
    assert_true(times[2] == 90);
    free(times);
}

static void faults_are_named([[maybe_unused]] void **state) {
    static const char *const cases[][2] = {
        {"", "0 times"},
        {"0\n1\n", "2 times, but the image has 3"},
        {"0\n1\n2\n3\n", "4 times"},
        {"0\n5\n4\n", "line 3: 4 is earlier"},
        {"0\nsoon\n4\n", "line 2: 'soon'"},
        {"0\nnan\n4\n", "line 2"},
        {"0,0\n1,5\n2,9\n", "line 1 has several values"},
        {"n;time\n0;0\n1;1,500\n2;9000\n", "line 3: '1,500'"},
        {"Time lapse\n0,0\n1,30\n2,60\n", "line 2: '0,0'"},
        {"0:00\n0:30\n1:00\n", "H:MM:SS"},
        {"start time,end time\n0,1\n1,2\n2,3\n", "line 2 has several values"},
    };
    for (size_t i = 0; i < ZG_COUNT(cases); i++) {
        double *times = nullptr;
        zg_error err = {};
        assert_int_equal(parse(cases[i][0], "second", &times, &err), ZG_ERR_FORMAT);
        if (!strstr(err.message, cases[i][1]))
            fail_msg("case %zu: %s", i, err.message);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_gives_the_same_times),
        cmocka_unit_test(times_are_in_the_axis_unit),
        cmocka_unit_test(faults_are_named),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

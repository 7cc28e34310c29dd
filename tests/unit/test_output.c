#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/numbers.h"
#include "output/decode.h"
#include "output/file.h"
#include "output/picture.h"
#include "output/quantity.h"

static char folder[] = "/tmp/ziggurat-output-XXXXXX";

static int enter_folder([[maybe_unused]] void **state) {
    return !mkdtemp(folder) || chdir(folder) != 0;
}

static int leave_folder([[maybe_unused]] void **state) {
    return rmdir(folder);
}

static int count_files(void) {
    DIR *listing = opendir(".");
    int count = -2;
    while (listing && readdir(listing))
        count++;
    if (listing)
        closedir(listing);
    return count;
}

/* Noise, which cannot be compressed, above a smooth slope. */
static uint8_t *make_picture(int width, int height, int noisy_rows) {
    uint8_t *rgb = malloc((size_t)width * (size_t)height * 3);
    for (int i = 0; rgb && i < width * height * 3; i++) {
        int x = i / 3 % width, y = i / 3 / width;
        rgb[i] = y < noisy_rows ? (uint8_t)zg_mix64((uint64_t)i)
                                : (uint8_t)(100 * x / width + 100 * y / height + 20 * (i % 3));
    }
    return rgb;
}

static int round_trip_error(const char *path, int width, int height, int noisy_rows, int quality) {
    uint8_t *rgb = make_picture(width, height, noisy_rows),
            *back = make_picture(width, height, height);
    assert_int_equal(
        zg_picture_write(path, &(zg_picture){rgb, width, height}, quality, nullptr, nullptr),
        ZG_OK);
    assert_int_equal(zg_picture_read(path, (int[]){width, height}, back, nullptr), ZG_OK);
    int most = 0;
    for (int i = 0; i < width * height * 3; i++)
        most = ZG_MAX(most, abs(rgb[i] - back[i]));
    free(rgb);
    free(back);
    unlink(path);
    return most;
}

static void pictures_come_back_across_their_strips([[maybe_unused]] void **state) {
    static const int sizes[][2] = {{1, 1}, {1, 700}, {333, 64}, {333, 65}, {1001, 703}, {65500, 3}};
    for (size_t i = 0; i < ZG_COUNT(sizes); i++) {
        int width = sizes[i][0], height = sizes[i][1];
        assert_int_equal(round_trip_error("a.png", width, height, height / 2, 0), 0);
        assert_in_range(round_trip_error("a.JPG", width, height, 0, 95), 0, 6);
        assert_in_range(round_trip_error("a.jpeg", width, height, 0, 80), 0, 12);
    }
}

static void bytes_do_not_depend_on_the_threads([[maybe_unused]] void **state) {
    uint8_t *rgb = make_picture(700, 900, 200);
    zg_picture picture = {rgb, 700, 900};
    zg_pool *pool = nullptr;
    assert_int_equal(zg_pool_open(5, &pool, nullptr), ZG_OK);
    for (int quality = 0; quality <= 90; quality += 45) {
        zg_encoded encoded[2];
        for (int i = 0; i < 2; i++)
            assert_int_equal(
                quality
                    ? zg_jpeg_encode(&picture, quality, i ? pool : nullptr, &encoded[i], nullptr)
                    : zg_png_encode(&picture, i ? pool : nullptr, &encoded[i], nullptr),
                ZG_OK);
        assert_int_equal(encoded[0].size, encoded[1].size);
        assert_memory_equal(encoded[0].data, encoded[1].data, encoded[0].size);
        free(encoded[0].data);
        free(encoded[1].data);
    }
    zg_pool_close(&pool);
    free(rgb);
}

static void a_failed_write_keeps_the_earlier_file([[maybe_unused]] void **state) {
    struct rlimit before;
    struct stat file;
    zg_error err;
    assert_int_equal(zg_file_write("kept", "old", 3, nullptr), ZG_OK);
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &before);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){5, before.rlim_max});
    zg_status status = zg_file_write("kept", "far too long", 12, &err);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_int_equal(status, ZG_ERR_IO);
    assert_non_null(strstr(err.message, "kept"));
    assert_int_equal(count_files(), 1);
    assert_true(stat("kept", &file) == 0 && file.st_size == 3);
    unlink("kept");
}

static void replacing_keeps_links_and_permissions([[maybe_unused]] void **state) {
    struct stat file;
    assert_int_equal(zg_file_write("private", "old", 3, nullptr), ZG_OK);
    assert_true(chmod("private", 0600) == 0 && symlink("private", "link") == 0);
    assert_int_equal(zg_file_write("link", "newer", 5, nullptr), ZG_OK);
    assert_true(lstat("link", &file) == 0 && S_ISLNK(file.st_mode));
    assert_true(stat("private", &file) == 0 && file.st_size == 5 && (file.st_mode & 0777) == 0600);
    unlink("link");
    unlink("private");
}

static void lengths_take_the_unit_that_suits_them([[maybe_unused]] void **state) {
    static const struct {
        double most;
        const char *unit;
        double length;
        const char *text;
    } cases[] = {{73, "micrometer", 50, "50 µm"},    {0.3, "micrometer", 0.2, "200 nm"},
                 {1000, "micrometer", 1000, "1 mm"}, {70, "angstrom", 50, "5 nm"},
                 {1, "inch", 20 / 25.4, "20 mm"},    {256, "px", 200, "200 px"}};
    for (size_t i = 0; i < ZG_COUNT(cases); i++) {
        char text[ZG_QUANTITY_SIZE];
        assert_float_equal(zg_round_length(cases[i].most, cases[i].unit, text) / cases[i].length, 1,
                           1e-6);
        assert_string_equal(text, cases[i].text);
    }
}

static void times_keep_one_form_through_a_series([[maybe_unused]] void **state) {
    static const struct {
        double time, step, last;
        const char *unit, *text;
    } cases[] = {{0, 600, 400000, "second", "0 h 00 min"},
                 {3590, 600, 400000, "second", "1 h 00 min"},
                 {90, 1.5, 300, "minute", "1 h 30 min 00 s"},
                 {59.96, 0.1, 200, "second", "1 min 00.0 s"},
                 {1500, 250, 9000, "millisecond", "1.50 s"},
                 {40, 20, 500, "millisecond", "40 ms"},
                 {3, 1, 9, "", "t = 3"}};
    for (size_t i = 0; i < ZG_COUNT(cases); i++) {
        char text[ZG_QUANTITY_SIZE];
        zg_spell_time(cases[i].time, cases[i].step, cases[i].last, cases[i].unit, text);
        assert_string_equal(text, cases[i].text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(pictures_come_back_across_their_strips),
                                       cmocka_unit_test(bytes_do_not_depend_on_the_threads),
                                       cmocka_unit_test(a_failed_write_keeps_the_earlier_file),
                                       cmocka_unit_test(replacing_keeps_links_and_permissions),
                                       cmocka_unit_test(lengths_take_the_unit_that_suits_them),
                                       cmocka_unit_test(times_keep_one_form_through_a_series)};
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}

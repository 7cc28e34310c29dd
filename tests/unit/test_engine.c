#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <ziggurat/ziggurat.h>

#include "api/process_limits.h"
#include "output/file.h"

static const uint8_t voxels[2][3] = {{1, 2, 3}, {4, 5, 6}};

static void count_close(void *user) {
    ++*(int *)user;
}

static zg_status refuse_read([[maybe_unused]] void *user, [[maybe_unused]] int level,
                             [[maybe_unused]] const int64_t *start,
                             [[maybe_unused]] const int64_t *size, [[maybe_unused]] void *out,
                             zg_error *err) {
    snprintf(err->message, sizeof err->message, "the tape has snapped");
    return ZG_ERR_IO;
}

static zg_engine *engine_with(const zg_source_level *level, int *closed) {
    zg_engine *engine = nullptr;
    zg_source source = {.rank = 2,
                        .levels = level,
                        .level_count = 1,
                        .read = refuse_read,
                        .close = count_close,
                        .user = closed};
    assert_int_equal(zg_engine_open(&engine, nullptr), ZG_OK);
    assert_int_equal(zg_engine_set(engine, "device", "cpu", nullptr), ZG_OK);
    assert_int_equal(zg_engine_add_source(engine, "mine", &source, nullptr), ZG_OK);
    assert_int_equal(zg_engine_add_source(engine, "mine", &source, nullptr), ZG_ERR_USAGE);
    source.rank = 1;
    assert_int_equal(zg_engine_add_source(engine, "line", &source, nullptr), ZG_ERR_USAGE);
    assert_int_equal(*closed, 2);
    return engine;
}

static void memory_is_read_through_its_strides([[maybe_unused]] void **state) {
    int closed = 0;
    zg_source_level turned = {.shape = {3, 2}, .data = &voxels[0][2], .stride = {-1, 3}};
    zg_engine *engine = engine_with(&turned, &closed);
    zg_scene *scene = nullptr;
    float values[6];
    assert_int_equal(zg_scene_open(engine, "mine", &scene, nullptr), ZG_OK);
    assert_int_equal(zg_scene_set(scene, "native", nullptr, nullptr), ZG_OK);
    assert_int_equal(zg_render_values(scene, values, nullptr, nullptr), ZG_OK);
    assert_memory_equal(values, ((float[]){3, 6, 2, 5, 1, 4}), sizeof values);
    assert_int_equal(zg_engine_set(engine, "threads", "1", nullptr), ZG_ERR_USAGE);
    zg_scene_close(&scene);
    zg_engine_close(&engine);
    assert_int_equal(closed, 3);
}

static void a_failed_read_fails_the_frame([[maybe_unused]] void **state) {
    int closed = 0;
    zg_engine *engine = engine_with(&(zg_source_level){.shape = {2, 3}}, &closed);
    zg_scene *scene = nullptr;
    zg_error err;
    uint8_t rgb[6 * 3];
    assert_int_equal(zg_scene_open(engine, "mine", &scene, nullptr), ZG_OK);
    assert_int_equal(zg_scene_update(scene, "{\"size\": [3, 2], \"window\": [0, 9]}", nullptr),
                     ZG_OK);
    assert_int_equal(zg_render(scene, rgb, nullptr, &err), ZG_ERR_IO);
    assert_non_null(strstr(err.message, "mine, level 0: the tape has snapped"));
    zg_scene_close(&scene);
    zg_engine_close(&engine);
}

static void a_sealed_engine_opens_nothing_new([[maybe_unused]] void **state) {
    static const char *const refused[] = {
        "{\"source\": \"demo:meadow\"}",
        "{\"source\": \"elsewhere.zarr\"}",
        "{\"source\": \"points.csv\", \"kind\": \"marks\"}",
        "{\"source\": \"demo:organoid\", \"timestamps\": \"times.txt\"}",
    };
    zg_engine *engine = nullptr;
    zg_scene *scene = nullptr;
    assert_int_equal(zg_engine_open(&engine, nullptr), ZG_OK);
    assert_int_equal(zg_scene_open(engine, "demo:organoid", &scene, nullptr), ZG_OK);
    zg_engine_seal(engine);
    assert_int_equal(zg_scene_set(scene, "labels", "labels", nullptr), ZG_OK);
    zg_scene_close(&scene);
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++) {
        char json[256];
        zg_error err = {};
        snprintf(json, sizeof json, "{\"ziggurat_scene\": 1, \"layers\": [%s]}", refused[i]);
        if (zg_scene_from_json(engine, json, &scene, &err) == ZG_OK)
            zg_scene_resolve(scene, nullptr, &err);
        assert_non_null(strstr(err.message, "already open"));
        zg_scene_close(&scene);
    }
    zg_engine_close(&engine);
}

static const char *put(const char *folder, const char *name, const char *text) {
    static char path[256];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    assert_int_equal(zg_file_make_parents(path, nullptr), ZG_OK);
    assert_int_equal(zg_file_write(path, text, strlen(text), nullptr), ZG_OK);
    return path;
}

static int remove_entry(const char *path, [[maybe_unused]] const struct stat *facts,
                        [[maybe_unused]] int type, [[maybe_unused]] struct FTW *place) {
    return remove(path);
}

static void the_tightest_control_group_counts([[maybe_unused]] void **state) {
    char root[] = "/tmp/ziggurat-groups-XXXXXX";
    assert_non_null(mkdtemp(root));
    put(root, "job/cpu.max", "250000 100000\n");
    put(root, "job/memory.max", "max\n");
    put(root, "job/step/cpu.max", "max 100000\n");
    put(root, "job/step/memory.max", "1000000\n");
    put(root, "cpu/cpu.cfs_quota_us", "-1\n");
    put(root, "cpu/cpu.cfs_period_us", "100000\n");
    put(root, "memory/memory.limit_in_bytes", "4096\n");
    const char *membership = put(root, "unified", "0::/job/step\n");
    assert_true(zg_cgroup_cpus(membership, root) == 2.5);
    assert_true(zg_cgroup_bytes(membership, root) == 1e6);
    membership = put(root, "legacy", "4:memory:/hidden/by/a/container\n3:cpu,cpuacct:/\n");
    assert_true(isinf(zg_cgroup_cpus(membership, root)));
    assert_true(zg_cgroup_bytes(membership, root) == 4096);
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_is_read_through_its_strides),
        cmocka_unit_test(a_failed_read_fails_the_frame),
        cmocka_unit_test(a_sealed_engine_opens_nothing_new),
        cmocka_unit_test(the_tightest_control_group_counts),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

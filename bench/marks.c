/* Times opening a marks file, then warm 1920x1080 frames of it.
 *
 *     bench_marks FILE [OPTION=VALUE]... [PIXEL_SIZE]...
 *
 * Prints one JSON object: "open" and each pixel size, with their times. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <ziggurat/ziggurat.h>

#include "base/numbers.h"

enum { WIDTH = 1920, HEIGHT = 1080, FRAMES = 15 };

static zg_error error;

static void check(zg_status status) {
    if (status != ZG_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

static int compare_times(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static double cpu_ms(void) {
    return 1e3 * (double)clock() / CLOCKS_PER_SEC;
}

static double time_frame(zg_scene *scene) {
    static uint8_t rgb[WIDTH * HEIGHT * 3];
    double start = zg_now();
    check(zg_render(scene, rgb, nullptr, &error));
    return 1e3 * (zg_now() - start);
}

static void time_frames(zg_scene *scene, const char *pixel_size) {
    check(zg_scene_set(scene, "pixel-size", pixel_size, &error));
    double first = time_frame(scene), cpu_start = cpu_ms(), times[FRAMES];
    for (int i = 0; i < FRAMES; i++)
        times[i] = time_frame(scene);
    qsort(times, FRAMES, sizeof *times, compare_times);
    printf(", \"%s\": {\"ms\": %.3f, \"cpu_ms\": %.3f, \"note\": \"first frame %.0f ms\"}",
           pixel_size, times[FRAMES / 2], (cpu_ms() - cpu_start) / FRAMES, first);
}

int main(int count, char **arguments) {
    if (count < 2)
        return 2;
    zg_engine *engine = nullptr;
    zg_scene *scene = nullptr;
    const char *device = getenv("ZIGGURAT_DEVICE");
    check(zg_engine_open(&engine, &error));
    check(zg_engine_set(engine, "device", device ? device : "cpu", &error));
    double start = zg_now();
    check(zg_scene_open(engine, arguments[1], &scene, &error));
    check(zg_scene_set(scene, "size", "1920x1080", &error));
    check(zg_scene_resolve(scene, nullptr, &error));
    printf("{\"open\": {\"ms\": %.1f, \"cpu_ms\": %.1f}", 1e3 * (zg_now() - start), cpu_ms());
    for (int i = 2; i < count; i++) {
        char *value = strchr(arguments[i], '=');
        if (value) {
            *value = 0;
            check(zg_scene_set(scene, arguments[i], value + 1, &error));
        } else {
            time_frames(scene, arguments[i]);
        }
    }
    puts("}");
    zg_scene_close(&scene);
    zg_engine_close(&engine);
    return 0;
}

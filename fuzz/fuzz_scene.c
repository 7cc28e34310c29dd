/* The input is a scene's JSON, an object of options, keyframes, and a file of timestamps. The
 * engine is sealed over two small images, so no input reaches a file or the network. */
#include <stdlib.h>
#include <string.h>

#include <ziggurat/ziggurat.h>

#include "scene/scene.h"
#include "scene/timestamps.h"

enum { MOST_SIDE = 12 };

static zg_engine *open_engine(void) {
    static uint8_t voxels[2 * 2 * 5 * 6 * 7];
    for (size_t i = 0; i < sizeof voxels; i++)
        voxels[i] = (uint8_t)(i * 37 % 11 * 20);
    const zg_source_level levels[] = {{.shape = {2, 2, 5, 6, 7}, .data = voxels},
                                      {.shape = {2, 2, 5, 3, 4}, .data = voxels}};
    zg_source source = {.rank = 5, .levels = levels, .level_count = 2};
    zg_engine *engine = nullptr;
    if (zg_engine_open(&engine, nullptr) || zg_engine_set(engine, "device", "cpu", nullptr) ||
        zg_engine_set(engine, "threads", "1", nullptr) ||
        zg_engine_set(engine, "memory", "64M", nullptr) ||
        zg_engine_add_source(engine, "a", &source, nullptr))
        abort();
    source.is_labels = true;
    if (zg_engine_add_source(engine, "ids", &source, nullptr))
        abort();
    zg_engine_seal(engine);
    return engine;
}

/* What is written must read back as itself. */
static void check_round_trip(zg_engine *engine, const zg_scene *scene) {
    char *first = nullptr, *second = nullptr;
    zg_scene *again = nullptr;
    if (zg_scene_to_json(scene, &first, nullptr) ||
        zg_scene_from_json(engine, first, &again, nullptr) ||
        zg_scene_to_json(again, &second, nullptr) || strcmp(first, second) != 0)
        abort();
    zg_scene_close(&again);
    zg_free(first);
    zg_free(second);
}

static void exercise(zg_engine *engine, zg_scene *scene) {
    uint8_t rgb[MOST_SIDE * MOST_SIDE * 3];
    char *texts[3] = {};
    if (zg_scene_resolve(scene, nullptr, nullptr) != ZG_OK)
        return;
    check_round_trip(engine, scene);
    scene->camera.width = 1 + scene->camera.width % MOST_SIDE;
    scene->camera.height = 1 + scene->camera.height % MOST_SIDE;
    zg_render(scene, rgb, nullptr, nullptr);
    zg_pick(scene, 0, 0, &texts[0], nullptr);
    zg_scene_to_arguments(scene, &texts[1], nullptr);
    zg_scene_describe(scene, &texts[2], nullptr);
    for (int i = 0; i < 3; i++)
        zg_free(texts[i]);
}

static void exercise_keyframes(zg_engine *engine, const char *text) {
    zg_scene *scene = nullptr;
    zg_movie *movie = nullptr;
    if (zg_scene_open(engine, "a", &scene, nullptr) || zg_movie_open(scene, &movie, nullptr) ||
        zg_movie_set(movie, "frames", "4", nullptr))
        abort();
    zg_scene_close(&scene);
    if (zg_movie_set_keyframes(movie, text, nullptr) == ZG_OK &&
        zg_movie_frame(movie, 1, &scene, nullptr) == ZG_OK)
        exercise(engine, scene);
    zg_scene_close(&scene);
    zg_movie_close(&movie);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static zg_engine *engine;
    if (!engine)
        engine = open_engine();
    char *text = strndup(size ? (const char *)data : "", size);
    zg_scene *scene = nullptr;
    if (!text)
        return 0;
    if (zg_scene_from_json(engine, text, &scene, nullptr) == ZG_OK ||
        (zg_scene_open(engine, "a", &scene, nullptr) == ZG_OK &&
         zg_scene_update(scene, text, nullptr) == ZG_OK))
        exercise(engine, scene);
    zg_scene_close(&scene);
    exercise_keyframes(engine, text);
    double *times = nullptr;
    zg_timestamps_parse(text, 3, "second", &times, nullptr);
    free(times);
    free(text);
    return 0;
}

/* Usage: warm_frames SOURCE DEVICE FRAMES OPTIONS-AS-JSON CHANGE-AS-JSON...
 * Draws frames through the C API, with the changes in turn, and prints the engine's statistics and
 * the milliseconds of each whole call. */
#include <stdio.h>
#include <stdlib.h>

#include <ziggurat/ziggurat.h>

#include "base/numbers.h"

static zg_status time_frames(zg_scene *scene, long frames, char **changes, int change_count,
                             zg_error *err) {
    int width = 0, height = 0;
    zg_scene_shape(scene, &width, &height, nullptr);
    uint8_t *rgb = malloc((size_t)width * (size_t)height * 3);
    zg_status status = rgb ? ZG_OK : ZG_ERR_MEMORY;
    for (long turn = 0; turn < frames && status == ZG_OK; turn++) {
        double start = zg_now();
        if ((status = zg_scene_update(scene, changes[turn % change_count], err)) == ZG_OK)
            status = zg_render(scene, rgb, nullptr, err);
        printf("%s%.4f", turn ? ", " : "", 1e3 * (zg_now() - start));
    }
    free(rgb);
    return status;
}

int main(int count, char **arguments) {
    zg_engine *engine = nullptr;
    zg_scene *scene = nullptr;
    char *stats = nullptr;
    zg_error err = {.message = "wrong usage, or out of memory"};
    printf("{\"walls\": [");
    bool failed =
        count < 6 || zg_engine_open(&engine, &err) ||
        zg_engine_set(engine, "device", arguments[2], &err) ||
        zg_scene_open(engine, arguments[1], &scene, &err) ||
        zg_scene_update(scene, arguments[4], &err) ||
        time_frames(scene, strtol(arguments[3], nullptr, 10), arguments + 5, count - 5, &err) ||
        zg_engine_stats(engine, &stats, &err);
    if (failed)
        fprintf(stderr, "%s\n", err.message);
    else
        printf("], \"stats\": %s}\n", stats);
    zg_free(stats);
    zg_scene_close(&scene);
    zg_engine_close(&engine);
    return failed;
}

/* Draws a volume that is computed as it is read, and prints what lies at its middle pixel.
 *
 *     cc ripples.c $(pkg-config --cflags --libs ziggurat) -o ripples
 *     ./ripples ripples.png
 */
#include <stdio.h>

#include <ziggurat/ziggurat.h>

enum { SIDE = 128 };

/* Shells about the middle. Ziggurat asks for one chunk at a time, from several threads. */
static zg_status read_shells(void *user, int level, const int64_t *start, const int64_t *size,
                             void *out, zg_error *err) {
    (void)user, (void)level, (void)err;
    uint8_t *voxel = out;
    for (int64_t z = start[0] - SIDE / 2; z < start[0] + size[0] - SIDE / 2; z++)
        for (int64_t y = start[1] - SIDE / 2; y < start[1] + size[1] - SIDE / 2; y++)
            for (int64_t x = start[2] - SIDE / 2; x < start[2] + size[2] - SIDE / 2; x++) {
                int64_t square = x * x + y * y + z * z, phase = square % 1000 / 2;
                *voxel++ = (uint8_t)(square >= 4000 ? 0 : phase < 250 ? phase : 500 - phase);
            }
    return ZG_OK;
}

static zg_status draw(zg_engine *engine, zg_scene **scene, const char *path, zg_error *err) {
    zg_source_level level = {.shape = {SIDE, SIDE, SIDE}};
    zg_source source = {
        .rank = 3, .dtype = ZG_UINT8, .levels = &level, .level_count = 1, .read = read_shells};
    const char *options[][2] = {{"mode", "composite"}, {"size", "640x480"},  {"azimuth", "30"},
                                {"elevation", "20"},   {"color", "inferno"}, {"clip-box", "z=64:"}};
    zg_status status = zg_engine_add_source(engine, "shells", &source, err);
    if (status == ZG_OK)
        status = zg_scene_open(engine, "shells", scene, err);
    for (size_t i = 0; i < sizeof options / sizeof *options && status == ZG_OK; i++)
        status = zg_scene_set(*scene, options[i][0], options[i][1], err);
    return status == ZG_OK ? zg_render_file(*scene, path, NULL, err) : status;
}

int main(int count, char **arguments) {
    zg_engine *engine = NULL;
    zg_scene *scene = NULL;
    char *picked = NULL;
    zg_error err;
    zg_status status = zg_engine_open(&engine, &err);
    if (status == ZG_OK)
        status = draw(engine, &scene, count > 1 ? arguments[1] : "ripples.png", &err);
    if (status == ZG_OK)
        status = zg_pick(scene, 320, 240, &picked, &err);
    if (status == ZG_OK)
        puts(picked);
    else
        fprintf(stderr, "%s\n", err.message);
    zg_free(picked);
    zg_scene_close(&scene);
    zg_engine_close(&engine);
    return status != ZG_OK;
}

/* Drawing a scene into memory or a file. */
#include <stdlib.h>

#include "api/engine.h"
#include "output/annotate.h"
#include "output/file.h"
#include "output/picture.h"

zg_status zg_scene_prepare(zg_scene *scene, zg_cancel *cancel, zg_renderer **renderer,
                           zg_error *err) {
    ZG_TRY(zg_scene_resolve(scene, cancel, err));
    return zg_engine_renderer(scene->engine, renderer, err);
}

static zg_status draw(zg_renderer *renderer, const zg_scene *scene, const zg_target *target,
                      const zg_cancel *cancel, zg_error *err) {
    ZG_TRY(zg_renderer_draw(renderer, scene, target, cancel, err));
    return target->rgb ? zg_annotate(scene, target->rgb, err) : ZG_OK;
}

zg_status zg_render(zg_scene *scene, uint8_t *rgb, zg_cancel *cancel, zg_error *err) {
    zg_renderer *renderer = nullptr;
    ZG_TRY(zg_scene_prepare(scene, cancel, &renderer, err));
    return draw(renderer, scene, &(zg_target){.rgb = rgb}, cancel, err);
}

zg_status zg_render_values(zg_scene *scene, float *values, zg_cancel *cancel, zg_error *err) {
    zg_renderer *renderer = nullptr;
    ZG_TRY(zg_scene_prepare(scene, cancel, &renderer, err));
    return draw(renderer, scene, &(zg_target){.values = values}, cancel, err);
}

zg_status zg_save_picture(const zg_scene *scene, const uint8_t *rgb, const char *path,
                          zg_error *err) {
    zg_picture picture = {rgb, scene->camera.width, scene->camera.height};
    ZG_TRY(zg_sources_guard_output(scene->sources, path, err));
    return zg_picture_write(path, &picture, scene->quality,
                            zg_sources_io(scene->sources, nullptr).pool, err);
}

static zg_status render_file(zg_renderer *renderer, const zg_scene *scene, const char *path,
                             bool as_values, bool only_frame, const zg_cancel *cancel,
                             zg_error *err) {
    int width = 0, height = 0, channels = 0;
    zg_scene_shape(scene, &width, &height, &channels);
    size_t bytes = (size_t)width * (size_t)height * (as_values ? channels * sizeof(float) : 3);
    if (bytes > zg_engine_memory(scene->engine))
        return zg_fail(err, ZG_ERR_LIMIT,
                       "a picture of %dx%d takes %zu MiB, more than the memory budget of %zu MiB",
                       width, height, bytes >> 20, zg_engine_memory(scene->engine) >> 20);
    void *pixels = malloc(bytes);
    if (!pixels)
        return zg_out_of_memory(err);
    zg_target target = {as_values ? nullptr : pixels, as_values ? pixels : nullptr, nullptr,
                        only_frame};
    zg_status status = draw(renderer, scene, &target, cancel, err);
    if (status == ZG_OK)
        status = as_values ? zg_npy_write(path, pixels, channels, height, width, err)
                           : zg_save_picture(scene, pixels, path, err);
    free(pixels);
    return status;
}

static zg_status render_checked(zg_scene *scene, const char *path, bool only_frame,
                                zg_cancel *cancel, zg_error *err) {
    zg_format format = ZG_FORMAT_PNG;
    zg_renderer *renderer = nullptr;
    ZG_TRY(zg_format_of(path, &format, err));
    if (format == ZG_FORMAT_MP4)
        return zg_fail(err, ZG_ERR_USAGE, "%s: a still is .png, .jpg or .npy; video needs `movie`",
                       path);
    ZG_TRY(zg_scene_prepare(scene, cancel, &renderer, err));
    ZG_TRY(zg_engine_check_output(scene->engine, path, err));
    ZG_TRY(zg_file_check(path, err));
    return render_file(renderer, scene, path, format == ZG_FORMAT_NPY, only_frame, cancel, err);
}

zg_status zg_render_file(zg_scene *scene, const char *path, zg_cancel *cancel, zg_error *err) {
    return render_checked(scene, path, false, cancel, err);
}

zg_status zg_render_last_file(zg_scene *scene, const char *path, zg_cancel *cancel, zg_error *err) {
    return render_checked(scene, path, true, cancel, err);
}

zg_status zg_engine_reserve(zg_engine *engine, size_t bytes, zg_error *err) {
    zg_renderer *renderer = nullptr;
    ZG_TRY(zg_engine_renderer(engine, &renderer, err));
    zg_renderer_reserve(renderer, bytes);
    return ZG_OK;
}

zg_status zg_render_draft(zg_scene *scene, uint8_t *rgb, zg_draft *draft, zg_cancel *cancel,
                          zg_error *err) {
    zg_renderer *renderer = nullptr;
    zg_draft unread;
    ZG_TRY(zg_scene_prepare(scene, cancel, &renderer, err));
    zg_target target = {.rgb = rgb, .draft = draft ? draft : &unread};
    ZG_TRY(zg_renderer_draw(renderer, scene, &target, cancel, err));
    return zg_annotate(scene, rgb, err);
}

zg_status zg_load(zg_scene *scene, void (*arrived)(void *user), void *user, zg_cancel *cancel,
                  zg_error *err) {
    zg_renderer *renderer = nullptr;
    ZG_TRY(zg_scene_prepare(scene, cancel, &renderer, err));
    return zg_renderer_load(renderer, scene, arrived, user, cancel, err);
}

zg_status zg_encode(zg_engine *engine, const uint8_t *rgb, int width, int height, int quality,
                    void **bytes, size_t *size, zg_error *err) {
    if (width < 1 || width > ZG_MAX_SIDE || height < 1 || height > ZG_MAX_SIDE)
        return zg_fail(err, ZG_ERR_USAGE, "each side must be 1 to %d pixels", ZG_MAX_SIDE);
    if (quality < 0 || quality > 100)
        return zg_fail(err, ZG_ERR_USAGE, "quality %d is not from 0 to 100", quality);
    zg_renderer *renderer = nullptr;
    ZG_TRY(zg_engine_renderer(engine, &renderer, err));
    zg_pool *pool = zg_renderer_io(renderer, nullptr).pool;
    zg_picture picture = {rgb, width, height};
    zg_encoded encoded = {};
    ZG_TRY(quality ? zg_jpeg_encode(&picture, quality, pool, &encoded, err)
                   : zg_png_encode(&picture, pool, &encoded, err));
    *bytes = encoded.data;
    *size = encoded.size;
    return ZG_OK;
}

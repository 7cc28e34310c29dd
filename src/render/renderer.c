/* A renderer's life, its budget and its device. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "image/chunk_cache.h"
#include "render/state.h"

zg_status zg_renderer_open(const zg_renderer_settings *settings, zg_renderer **renderer,
                           zg_error *err) {
    zg_renderer *made = *renderer = calloc(1, sizeof *made);
    if (!made)
        return zg_out_of_memory(err);
    pthread_mutex_init(&made->frame_lock, nullptr);
    pthread_mutex_init(&made->lock, nullptr);
    snprintf(made->wanted_device, sizeof made->wanted_device, "%s", settings->device);
    /* A tenth each for planes, read buffers and decoded chunks, up to what they can use. */
    size_t share = ZG_MIN(settings->memory / 10, (size_t)1 << 30);
    made->plane_bytes = made->buffer_bytes = share;
    zg_status status = zg_pool_open(settings->threads, &made->pool, err);
    if (status == ZG_OK)
        status = zg_chunk_cache_open(share, &made->chunks, err);
    if (status == ZG_OK)
        status = zg_cache_open(settings->memory - 3 * share, &made->cache, err);
    if (status != ZG_OK)
        zg_renderer_close(renderer);
    return status;
}

void zg_renderer_close(zg_renderer **renderer) {
    zg_renderer *closing = *renderer;
    if (!closing)
        return;
    if (closing->device)
        closing->device->close(closing->device);
    zg_cache_close(&closing->cache);
    zg_chunk_cache_close(&closing->chunks);
    zg_pool_close(&closing->pool);
    pthread_mutex_destroy(&closing->frame_lock);
    pthread_mutex_destroy(&closing->lock);
    free(closing->frame_ms);
    free(closing);
    *renderer = nullptr;
}

void zg_renderer_reserve(zg_renderer *renderer, size_t bytes) {
    zg_cache_shrink(renderer->cache, bytes);
}

zg_io zg_renderer_io(zg_renderer *renderer, const zg_cancel *cancel) {
    return (zg_io){.pool = renderer->pool,
                   .cancel = cancel,
                   .counters = &renderer->counters,
                   .chunks = renderer->chunks,
                   .buffer_bytes = renderer->buffer_bytes};
}

size_t zg_renderer_capacity(const zg_renderer *renderer) {
    return ZG_MIN(zg_cache_capacity(renderer->cache), renderer->device->capacity);
}

zg_status zg_renderer_plan(zg_renderer *renderer, const zg_scene *scene, zg_purpose purpose,
                           int coarsen, zg_plan **plan, zg_error *err) {
    zg_view view = zg_view_of(&scene->camera);
    zg_volume_wishes wishes = {.mode = scene->mode, .coarsen = coarsen};
    return zg_plan_open(renderer->cache, scene, &view, purpose, &wishes, plan, err);
}

/* As if a third of each ray's length were sampled. */
static double samples_in(const zg_plan *plan) {
    double per_pixel = 1, refinement = ZG_MAX(plan->scene->supersample, 1);
    for (int i = 0; i < plan->cast_count; i++) {
        const zg_cast_plan *cast = &plan->casts[i];
        per_pixel += (1 + (cast->far - cast->near) / cast->step / 3) * cast->channel_count;
    }
    return per_pixel * plan->view.width * plan->view.height * refinement * refinement;
}

zg_status zg_renderer_choose_device(zg_renderer *renderer, const zg_scene *scene, int64_t frames,
                                    zg_error *err) {
    zg_status status = ZG_OK;
    zg_plan *plan = nullptr;
    pthread_mutex_lock(&renderer->lock);
    if (!renderer->device &&
        (status = zg_renderer_plan(renderer, scene, ZG_FOR_PICTURE, 0, &plan, err)) == ZG_OK)
        status =
            zg_device_open(renderer->wanted_device, samples_in(plan) * (double)frames,
                           zg_pool_size(renderer->pool), renderer->cache, &renderer->device, err);
    pthread_mutex_unlock(&renderer->lock);
    zg_plan_close(&plan);
    return status;
}

void zg_renderer_set_streaming(zg_renderer *renderer, bool streaming) {
    zg_cache_set_streaming(renderer->cache, streaming);
}

const char *zg_renderer_device_name(const zg_renderer *renderer) {
    return renderer->device ? renderer->device->name : renderer->wanted_device;
}

zg_status zg_renderer_frame_times(zg_renderer *renderer, double **milliseconds, size_t *count,
                                  zg_error *err) {
    pthread_mutex_lock(&renderer->lock);
    *count = renderer->frame_count;
    *milliseconds = malloc((*count + 1) * sizeof **milliseconds);
    if (*milliseconds && *count > 0)
        memcpy(*milliseconds, renderer->frame_ms, *count * sizeof **milliseconds);
    pthread_mutex_unlock(&renderer->lock);
    return *milliseconds ? ZG_OK : zg_out_of_memory(err);
}

zg_status zg_renderer_levels(zg_renderer *renderer, const zg_scene *scene, int layer,
                             zg_level_mix *mix, zg_error *err) {
    zg_view view = zg_view_of(&scene->camera);
    zg_volume volume;
    *mix = (zg_level_mix){-1, 0};
    if (scene->layers[layer].kind == ZG_LAYER_MARKS)
        return ZG_OK;
    ZG_TRY(zg_volume_open(renderer->cache, scene, &scene->layers[layer], &view,
                          &(zg_volume_wishes){.mode = scene->mode}, &volume, err));
    *mix = zg_volume_mix(&volume, view.pixel_size);
    return ZG_OK;
}

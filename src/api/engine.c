#include "api/engine.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "api/process_limits.h"
#include "base/json_write.h"
#include "output/file.h"
#include "scene/options.h"

struct zg_engine {
    pthread_mutex_t lock;
    zg_engine_settings settings;
    bool sealed;
    zg_renderer *renderer; /* both are nullptr until first use */
    zg_sources *sources;
};

const char *zg_version(void) {
    return ZG_VERSION;
}

void zg_free(void *text) {
    free(text);
}

zg_status zg_engine_open(zg_engine **engine, zg_error *err) {
    *engine = malloc(sizeof **engine);
    if (!*engine)
        return zg_out_of_memory(err);
    **engine = (zg_engine){.lock = PTHREAD_MUTEX_INITIALIZER};
    zg_options_reset(ZG_IN_ENGINE, &(*engine)->settings);
    return ZG_OK;
}

void zg_engine_close(zg_engine **engine) {
    if (!*engine)
        return;
    zg_renderer_close(&(*engine)->renderer);
    zg_sources_close(&(*engine)->sources);
    pthread_mutex_destroy(&(*engine)->lock);
    free(*engine);
    *engine = nullptr;
}

zg_status zg_engine_set(zg_engine *engine, const char *option, const char *value, zg_error *err) {
    const zg_option *row = zg_option_named(option);
    if (!row)
        return zg_option_unknown(option, err);
    if (row->scope != ZG_IN_ENGINE)
        return zg_fail(err, ZG_ERR_USAGE, "--%s belongs to a scene, not the engine", row->name);
    pthread_mutex_lock(&engine->lock);
    zg_status status =
        engine->renderer
            ? zg_fail(err, ZG_ERR_USAGE, "--%s must be set before a source opens", row->name)
            : zg_option_parse(row, value ? value : "", &engine->settings, err);
    pthread_mutex_unlock(&engine->lock);
    return status;
}

static zg_status start_locked(zg_engine *engine, zg_error *err) {
    zg_engine_settings *settings = &engine->settings;
    if (settings->threads < 0)
        settings->threads = zg_cpu_limit();
    if (settings->memory == 0)
        settings->memory = zg_memory_limit() / 2;
    zg_renderer_settings chosen = {settings->device, settings->threads, settings->memory};
    ZG_TRY(zg_renderer_open(&chosen, &engine->renderer, err));
    zg_io io = zg_renderer_io(engine->renderer, nullptr);
    zg_status status = zg_sources_open(&io, zg_demos, &engine->sources, err);
    if (status != ZG_OK)
        zg_renderer_close(&engine->renderer);
    else if (engine->sealed)
        zg_sources_seal(engine->sources);
    return status;
}

static zg_status start(zg_engine *engine, zg_error *err) {
    pthread_mutex_lock(&engine->lock);
    zg_status status = engine->renderer ? ZG_OK : start_locked(engine, err);
    pthread_mutex_unlock(&engine->lock);
    return status;
}

zg_status zg_engine_renderer(zg_engine *engine, zg_renderer **renderer, zg_error *err) {
    ZG_TRY(start(engine, err));
    *renderer = engine->renderer;
    return ZG_OK;
}

zg_status zg_engine_sources(zg_engine *engine, zg_sources **sources, zg_error *err) {
    ZG_TRY(start(engine, err));
    *sources = engine->sources;
    return ZG_OK;
}

size_t zg_engine_memory(const zg_engine *engine) {
    return engine->settings.memory;
}

static zg_sources *sources_if_started(zg_engine *engine) {
    pthread_mutex_lock(&engine->lock);
    zg_sources *sources = engine->sources;
    pthread_mutex_unlock(&engine->lock);
    return sources;
}

void zg_engine_seal(zg_engine *engine) {
    pthread_mutex_lock(&engine->lock);
    engine->sealed = true;
    if (engine->sources)
        zg_sources_seal(engine->sources);
    pthread_mutex_unlock(&engine->lock);
}

char *zg_engine_notice(zg_engine *engine) {
    zg_sources *sources = sources_if_started(engine);
    return sources ? zg_sources_take_notice(sources) : nullptr;
}

zg_status zg_engine_check_output(zg_engine *engine, const char *path, zg_error *err) {
    zg_sources *sources = sources_if_started(engine);
    return sources ? zg_sources_guard_output(sources, path, err) : ZG_OK;
}

zg_status zg_engine_stats(zg_engine *engine, char **json, zg_error *err) {
    double *milliseconds = nullptr;
    size_t frames = 0;
    ZG_TRY(start(engine, err));
    ZG_TRY(zg_renderer_frame_times(engine->renderer, &milliseconds, &frames, err));
    for (size_t i = 0; i < frames; i++)
        milliseconds[i] = round(milliseconds[i] * 1e4) / 1e4;
    zg_counters *counters = zg_renderer_io(engine->renderer, nullptr).counters;
    zg_json_writer out = {json_object_new_object(), false};
    zg_json_put_text(&out, out.root, "device", zg_renderer_device_name(engine->renderer));
    zg_json_put_number(&out, out.root, "threads", engine->settings.threads);
    zg_json_put_number(&out, out.root, "memory", (double)engine->settings.memory);
    zg_json_put_numbers(&out, out.root, "frame_ms", milliseconds, frames);
    zg_json_put_number(&out, out.root, "chunks_read", (double)counters->chunks_read);
    zg_json_put_number(&out, out.root, "chunks_absent", (double)counters->chunks_absent);
    zg_json_put_number(&out, out.root, "bytes_read", (double)counters->bytes_read);
    zg_json_put_number(&out, out.root, "brick_hits", (double)counters->brick_hits);
    zg_json_put_number(&out, out.root, "brick_misses", (double)counters->brick_misses);
    free(milliseconds);
    return zg_json_finish(&out, json, err);
}

zg_status zg_engine_write_text(zg_engine *engine, const char *path, const char *text,
                               zg_error *err) {
    struct iovec pieces[] = {{(char *)text, strlen(text)}, {"\n", 1}};
    ZG_TRY(zg_engine_check_output(engine, path, err));
    return zg_file_write_pieces(path, pieces, 2, err);
}

zg_status zg_engine_save_stats(zg_engine *engine, const char *path, zg_error *err) {
    char *json = nullptr;
    ZG_TRY(zg_engine_stats(engine, &json, err));
    zg_status status = zg_engine_write_text(engine, path, json, err);
    free(json);
    return status;
}

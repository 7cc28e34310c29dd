/* What the public functions share: the engine's renderer, and its open sources. */
#ifndef ZG_API_ENGINE_H
#define ZG_API_ENGINE_H

#include "render/renderer.h"
#include "scene/sources.h"

/* Starts the renderer on first use. The engine owns it. A scene's engine is scene->engine. */
zg_status zg_engine_renderer(zg_engine *engine, zg_renderer **renderer, zg_error *err);

/* Likewise. See scene/sources.h to open a SOURCE, add a named one or leave a notice. */
zg_status zg_engine_sources(zg_engine *engine, zg_sources **sources, zg_error *err);

/* Resolves the scene and hands back its renderer: how every drawing call begins. */
zg_status zg_scene_prepare(zg_scene *scene, zg_cancel *cancel, zg_renderer **renderer,
                           zg_error *err);

/* The memory budget in bytes, once the renderer has started. */
size_t zg_engine_memory(const zg_engine *engine);

/* Writes text and a newline, whole or not at all, and never into a source. */
zg_status zg_engine_write_text(zg_engine *engine, const char *path, const char *text,
                               zg_error *err);

/* The demo: names, ending with a row that has none. Rows are in demos.c. */
extern const zg_demo zg_demos[];

#endif

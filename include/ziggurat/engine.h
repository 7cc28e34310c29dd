/* The engine owns what scenes share: threads, the device, open sources and caches. */
#ifndef ZIGGURAT_ENGINE_H
#define ZIGGURAT_ENGINE_H

#include "error.h"

typedef struct zg_engine zg_engine;

/* The library's version, such as "0.1.0". */
ZG_API const char *zg_version(void);

/* Frees text that a call returned through a `char **`. */
ZG_API void zg_free(void *text);

/* Safe to share between threads, and usable in the child after a fork that found it idle. */
ZG_API zg_status zg_engine_open(zg_engine **engine, zg_error *err);

/* Close its scenes first. `*engine` may be NULL, and is NULL afterwards. */
ZG_API void zg_engine_close(zg_engine **engine);

/* Sets "device", "threads" or "memory" as on the command line, before the first source opens. */
ZG_API zg_status zg_engine_set(zg_engine *engine, const char *option, const char *value,
                               zg_error *err);

/* From now on, refuses every source and file that the engine has not already opened. */
ZG_API void zg_engine_seal(zg_engine *engine);

/* The object that `--stats` writes, counted since the engine opened. */
ZG_API zg_status zg_engine_stats(zg_engine *engine, char **json, zg_error *err);
ZG_API zg_status zg_engine_save_stats(zg_engine *engine, const char *path, zg_error *err);

/* Fails if `path` is, or lies inside, a source that the engine has opened. Every call that writes a
 * file checks this. */
ZG_API zg_status zg_engine_check_output(zg_engine *engine, const char *path, zg_error *err);

/* Takes the oldest unread notice, such as "every chunk in view is absent", or returns NULL.
 * Free it with zg_free. */
ZG_API char *zg_engine_notice(zg_engine *engine);

/* Stops calls from another thread or a signal handler: they return ZG_ERR_CANCELLED. Every
 * `zg_cancel *` argument may be NULL. Start from `zg_cancel cancel = {0}`. */
typedef struct {
    int requested;
} zg_cancel;

ZG_API void zg_cancel_request(zg_cancel *cancel);

#endif

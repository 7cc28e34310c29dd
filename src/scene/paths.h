/* Local paths: made absolute in a scene, and relative again in its file. Free each result. */
#ifndef ZG_SCENE_PATHS_H
#define ZG_SCENE_PATHS_H

#include <limits.h>

#include "base/error.h"

/* Whether a SOURCE is a path, rather than an address or a demo. */
bool zg_path_is_local(const char *source);

bool zg_path_is_demo(const char *source);

/* What is there. A stream is a pipe or a device. */
bool zg_path_is_file(const char *path);
bool zg_path_is_folder(const char *path);
bool zg_path_is_stream(const char *path);

/* From `folder`, or the working folder if that is nullptr. Links are followed in all but the last
 * part, and the end of the path need not exist. An absolute path is only copied. */
zg_status zg_path_absolute(const char *folder, const char *path, char **absolute, zg_error *err);

/* With every link followed, as far as the path exists. */
zg_status zg_path_real(const char *path, char **real, zg_error *err);

/* The real folder that a file lies in. */
zg_status zg_path_folder(const char *path, char **folder, zg_error *err);

/* The way from a real `folder` to an absolute `path`; `path` itself if they share only the root. */
zg_status zg_path_relative(const char *folder, const char *path, char **relative, zg_error *err);

/* Whether `path` is `outer` or lies inside it, by their text. */
bool zg_path_within(const char *path, const char *outer);

/* A source fit to be saved: with its "#CHOICE", but no password or query. nullptr if out of memory.
 */
char *zg_source_without_secrets(const char *source);

/* The store in "STORE#CHOICE": `path` itself, or `out`. */
const char *zg_path_without_choice(const char *path, char out[PATH_MAX]);

/* Whether the path exists, or goes on inside a file such as a zip. */
bool zg_path_leads_somewhere(const char *path);

#endif

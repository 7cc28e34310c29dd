/* The sources that an engine has open. Each is opened once, is shared by every scene, and stays
 * until the engine closes. Safe from several threads at once. */
#ifndef ZG_SCENE_SOURCES_H
#define ZG_SCENE_SOURCES_H

#include "ome/ome.h"

typedef struct zg_sources zg_sources;

struct zg_marks;

/* A built-in source: an image or a set of marks. */
typedef struct {
    const char *name; /* "demo:organoid" */
    zg_status (*open_image)(zg_image **image, zg_error *err);
    zg_status (*open_marks)(struct zg_marks **marks, zg_error *err);
} zg_demo;

zg_status zg_sources_open(const zg_io *io, const zg_demo *demos, zg_sources **sources,
                          zg_error *err);
void zg_sources_close(zg_sources **sources);

/* The engine's pool, counters and chunk cache. */
zg_io zg_sources_io(const zg_sources *sources, const zg_cancel *cancel);

/* The images that a SOURCE names. */
zg_status zg_sources_images(zg_sources *sources, const char *source, const zg_cancel *cancel,
                            const zg_ome_source **images, zg_error *err);

/* The one spelling of a source or file: an added name, an address or an absolute path, which lasts
 * until the engine closes. A relative path counts from `folder`, or the working folder if that is
 * nullptr. Call it before reading any file: it enforces the seal, and guards the file from output.
 */
zg_status zg_sources_admit(zg_sources *sources, const char *folder, const char *source,
                           const char **address, zg_error *err);
void zg_sources_seal(zg_sources *sources);

/* Whether the name is one that was added to the engine. */
bool zg_sources_is_added(zg_sources *sources, const char *name);

/* Whether an address that was admitted holds marks, rather than images. */
bool zg_sources_is_marks(zg_sources *sources, const char *address);

/* Names something that is worked out once and kept. Texts may be nullptr, and are copied. */
typedef struct {
    const char *kind; /* a literal, such as "sample" */
    const void *owner;
    int64_t number;
    const char *text;
} zg_memo_key;

/* nullptr if nothing is kept under the key. */
void *zg_sources_recall(zg_sources *sources, const zg_memo_key *key);

/* Takes `*value`, also on failure. If another thread was first, `*value` becomes that one's. */
zg_status zg_sources_keep(zg_sources *sources, const zg_memo_key *key, void **value,
                          void (*close)(void *), zg_error *err);
zg_status zg_sources_keep_image(zg_sources *sources, const zg_memo_key *key, zg_image *image,
                                const zg_image **kept, zg_error *err);

/* Makes `name` a SOURCE. It takes the image, also on failure. */
zg_status zg_sources_add_image(zg_sources *sources, const char *name, zg_image *image,
                               zg_error *err);

/* Reserves a name for a source that the caller then keeps. */
zg_status zg_sources_add_name(zg_sources *sources, const char *name, bool is_marks, zg_error *err);

/* The built-in source of that name, or nullptr. */
const zg_demo *zg_sources_demo(const zg_sources *sources, const char *name);

/* Fails if writing to `path` would replace, or add a file to, any open source. */
zg_status zg_sources_guard_output(zg_sources *sources, const char *path, zg_error *err);

/* Leaves a message for zg_engine_notice; the same one is given only once. */
void zg_sources_notice(zg_sources *sources, const char *format, ...) ZG_PRINTF(2);

/* As zg_engine_notice. */
char *zg_sources_take_notice(zg_sources *sources);

#endif

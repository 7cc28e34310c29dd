#include "scene/sources.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "marks/marks.h"
#include "scene/paths.h"
#include "store/store.h"

enum { MAX_NOTICES = 256 };

/* Entries are never changed or removed, so they can be read without the lock once found. */
typedef struct known {
    struct known *next;
    char *address;
    char *public_address; /* of a remote one: without its secrets */
    bool added, is_marks;
} known;

typedef struct memo {
    struct memo *next;
    zg_memo_key key;
    void *value;
    void (*close)(void *);
    char text[];
} memo;

struct zg_sources {
    zg_io io;
    const zg_demo *demos;
    pthread_mutex_t lock;
    known *known;
    memo *memos; /* newest first, so each closes before what it was made from */
    bool sealed;
    zg_names notices;
    size_t notices_taken;
};

zg_status zg_sources_open(const zg_io *io, const zg_demo *demos, zg_sources **sources,
                          zg_error *err) {
    *sources = malloc(sizeof **sources);
    if (!*sources)
        return zg_out_of_memory(err);
    **sources = (zg_sources){.io = *io, .demos = demos, .lock = PTHREAD_MUTEX_INITIALIZER};
    return ZG_OK;
}

static void free_known(known *entry) {
    free(entry->address);
    free(entry->public_address);
    free(entry);
}

void zg_sources_close(zg_sources **sources) {
    if (!*sources)
        return;
    for (memo *entry = (*sources)->memos, *next = nullptr; entry; entry = next) {
        next = entry->next;
        entry->close(entry->value);
        free(entry);
    }
    for (known *entry = (*sources)->known, *next = nullptr; entry; entry = next) {
        next = entry->next;
        free_known(entry);
    }
    zg_names_clear(&(*sources)->notices);
    pthread_mutex_destroy(&(*sources)->lock);
    free(*sources);
    *sources = nullptr;
}

zg_io zg_sources_io(const zg_sources *sources, const zg_cancel *cancel) {
    zg_io io = sources->io;
    io.cancel = cancel;
    return io;
}

static const known *newest_known(zg_sources *sources) {
    pthread_mutex_lock(&sources->lock);
    const known *newest = sources->known;
    pthread_mutex_unlock(&sources->lock);
    return newest;
}

/* A scene's JSON has no secrets, so an address is also found without them. */
static const known *find_known(zg_sources *sources, const char *address) {
    const known *similar = nullptr;
    for (const known *entry = newest_known(sources); entry; entry = entry->next) {
        if (!strcmp(entry->address, address))
            return entry;
        if (!similar && entry->public_address && !strcmp(entry->public_address, address))
            similar = entry;
    }
    return similar;
}

static zg_status add_known(zg_sources *sources, const char *address, bool added, bool is_marks,
                           const known **result, zg_error *err) {
    known *entry = malloc(sizeof *entry);
    if (!entry)
        return zg_out_of_memory(err);
    bool remote = zg_address_is_remote(address);
    *entry = (known){nullptr, strdup(address),
                     remote ? zg_source_without_secrets(address) : nullptr, added, is_marks};
    zg_status status =
        !entry->address || (remote && !entry->public_address) ? zg_out_of_memory(err) : ZG_OK;
    pthread_mutex_lock(&sources->lock);
    if (status == ZG_OK && sources->sealed)
        status = zg_fail(err, ZG_ERR_USAGE, "only the sources that are already open may be used");
    if (status == ZG_OK) {
        entry->next = sources->known;
        *result = sources->known = entry;
    }
    pthread_mutex_unlock(&sources->lock);
    if (status != ZG_OK)
        free_known(entry);
    return status;
}

const zg_demo *zg_sources_demo(const zg_sources *sources, const char *name) {
    for (const zg_demo *demo = sources->demos; demo && demo->name; demo++)
        if (!strcmp(demo->name, name))
            return demo;
    return nullptr;
}

zg_status zg_sources_admit(zg_sources *sources, const char *folder, const char *source,
                           const char **address, zg_error *err) {
    const known *entry = find_known(sources, source);
    char *path = nullptr;
    if (!entry && zg_path_is_local(source)) {
        ZG_TRY(zg_path_absolute(folder, source, &path, err));
        source = path;
        entry = find_known(sources, source);
    }
    zg_status status = ZG_OK;
    if (!entry) {
        const zg_demo *demo = zg_sources_demo(sources, source);
        bool is_marks = demo ? demo->open_marks != nullptr : zg_marks_is_file(source);
        status = add_known(sources, source, false, is_marks, &entry, err);
    }
    free(path);
    if (status == ZG_OK)
        *address = entry->address;
    return status;
}

void zg_sources_seal(zg_sources *sources) {
    pthread_mutex_lock(&sources->lock);
    sources->sealed = true;
    pthread_mutex_unlock(&sources->lock);
}

bool zg_sources_is_added(zg_sources *sources, const char *name) {
    const known *entry = find_known(sources, name);
    return entry && entry->added;
}

bool zg_sources_is_marks(zg_sources *sources, const char *address) {
    const known *entry = find_known(sources, address);
    return entry && entry->is_marks;
}

zg_status zg_sources_add_name(zg_sources *sources, const char *name, bool is_marks, zg_error *err) {
    if (!name || !*name || *name == '/' || !zg_path_is_local(name))
        return zg_fail(err, ZG_ERR_USAGE, "a source needs a name that is no address or full path");
    const known *entry = find_known(sources, name);
    if (entry)
        return zg_fail(err, ZG_ERR_USAGE, "there is already a source named '%s'", name);
    return add_known(sources, name, true, is_marks, &entry, err);
}

static zg_status guard_one(const known *entry, const char *path, const char *real_path,
                           zg_error *err) {
    const char *source = entry->address;
    if (!strncmp(source, "file://", strlen("file://")))
        source += strlen("file://");
    if (*source != '/')
        return ZG_OK;
    char store[PATH_MAX], *real = nullptr;
    source = zg_path_without_choice(source, store);
    ZG_TRY(zg_path_real(source, &real, err));
    /* A source may go on inside a zip, which must not be replaced either. */
    bool inside = zg_path_within(real_path, real);
    bool holds = zg_path_within(real, real_path) && zg_path_is_file(real_path);
    bool same = holds || !strcmp(real, real_path);
    free(real);
    if (same)
        return zg_fail(err, ZG_ERR_USAGE, "will not write %s: it is a source", path);
    if (inside)
        return zg_fail(err, ZG_ERR_USAGE, "will not write %s: it lies inside the source %s", path,
                       source);
    return ZG_OK;
}

zg_status zg_sources_guard_output(zg_sources *sources, const char *path, zg_error *err) {
    char *real = nullptr;
    zg_status status = zg_path_real(path, &real, err);
    for (const known *entry = newest_known(sources); entry && status == ZG_OK; entry = entry->next)
        status = guard_one(entry, path, real, err);
    free(real);
    return status;
}

static void *find_memo(const zg_sources *sources, const zg_memo_key *key) {
    for (const memo *entry = sources->memos; entry; entry = entry->next)
        if (entry->key.owner == key->owner && entry->key.number == key->number &&
            !strcmp(entry->key.kind, key->kind) && !strcmp(entry->text, key->text ? key->text : ""))
            return entry->value;
    return nullptr;
}

void *zg_sources_recall(zg_sources *sources, const zg_memo_key *key) {
    pthread_mutex_lock(&sources->lock);
    void *value = find_memo(sources, key);
    pthread_mutex_unlock(&sources->lock);
    return value;
}

zg_status zg_sources_keep(zg_sources *sources, const zg_memo_key *key, void **value,
                          void (*close)(void *), zg_error *err) {
    const char *text = key->text ? key->text : "";
    memo *entry = malloc(sizeof *entry + strlen(text) + 1);
    pthread_mutex_lock(&sources->lock);
    void *earlier = find_memo(sources, key);
    if (entry && !earlier) {
        *entry = (memo){sources->memos, *key, *value, close};
        memcpy(entry->text, text, strlen(text) + 1);
        sources->memos = entry;
    }
    pthread_mutex_unlock(&sources->lock);
    if (entry && !earlier)
        return ZG_OK;
    free(entry);
    close(*value);
    *value = earlier;
    return earlier ? ZG_OK : zg_out_of_memory(err);
}

static void close_image(void *image) {
    zg_image *closing = image;
    zg_image_close(&closing);
}

zg_status zg_sources_keep_image(zg_sources *sources, const zg_memo_key *key, zg_image *image,
                                const zg_image **kept, zg_error *err) {
    void *value = image;
    zg_status status = zg_sources_keep(sources, key, &value, close_image, err);
    *kept = value;
    return status;
}

static void close_images(void *images) {
    zg_ome_close(images);
    free(images);
}

static zg_status open_demo(const zg_sources *sources, const char *name, zg_ome_source *images,
                           zg_error *err) {
    const zg_demo *demo = zg_sources_demo(sources, name);
    if (!demo)
        return zg_fail(err, ZG_ERR_NOT_FOUND, "there is no %s; try demo:organoid or demo:meadow",
                       name);
    ZG_TRY(demo->open_image(&images->images[0], err));
    images->count = 1;
    return ZG_OK;
}

zg_status zg_sources_images(zg_sources *sources, const char *source, const zg_cancel *cancel,
                            const zg_ome_source **images, zg_error *err) {
    zg_memo_key key = {.kind = "images"};
    ZG_TRY(zg_sources_admit(sources, nullptr, source, &key.text, err));
    *images = zg_sources_recall(sources, &key);
    if (*images)
        return ZG_OK;
    if (zg_sources_is_marks(sources, key.text))
        return zg_fail(err, ZG_ERR_USAGE, "that is a file of marks, not an image");
    void *opened = calloc(1, sizeof **images);
    if (!opened)
        return zg_out_of_memory(err);
    zg_io io = zg_sources_io(sources, cancel);
    zg_status status = zg_path_is_demo(key.text) ? open_demo(sources, key.text, opened, err)
                                                 : zg_ome_open(key.text, &io, opened, err);
    if (status != ZG_OK) {
        free(opened);
        return status;
    }
    ZG_TRY(zg_sources_keep(sources, &key, &opened, close_images, err));
    *images = opened;
    if (*(*images)->notice)
        zg_sources_notice(sources, "%s", (*images)->notice);
    return ZG_OK;
}

zg_status zg_sources_add_image(zg_sources *sources, const char *name, zg_image *image,
                               zg_error *err) {
    zg_ome_source *images = calloc(1, sizeof *images);
    zg_status status =
        images ? zg_sources_add_name(sources, name, false, err) : zg_out_of_memory(err);
    if (status != ZG_OK) {
        free(images);
        zg_image_close(&image);
        return status;
    }
    images->images[images->count++] = image;
    void *value = images;
    return zg_sources_keep(sources, &(zg_memo_key){.kind = "images", .text = name}, &value,
                           close_images, err);
}

void zg_sources_notice(zg_sources *sources, const char *format, ...) {
    char text[ZG_OME_NOTICE_SIZE], escaped[sizeof text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    zg_escape_controls(escaped, sizeof escaped, text);
    pthread_mutex_lock(&sources->lock);
    bool is_new = sources->notices.count < MAX_NOTICES;
    for (size_t i = 0; i < sources->notices.count && is_new; i++)
        is_new = strcmp(sources->notices.items[i], escaped) != 0;
    if (is_new)
        zg_names_add(&sources->notices, escaped, strlen(escaped), nullptr);
    pthread_mutex_unlock(&sources->lock);
}

char *zg_sources_take_notice(zg_sources *sources) {
    char *notice = nullptr;
    pthread_mutex_lock(&sources->lock);
    if (sources->notices_taken < sources->notices.count)
        notice = strdup(sources->notices.items[sources->notices_taken++]);
    pthread_mutex_unlock(&sources->lock);
    return notice;
}

#include "scene/layers.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "scene/options.h"
#include "scene/paths.h"

static void release_layer(zg_layer *layer) {
    free(layer->source);
    free(layer->channels);
    free(layer->timestamps);
    free(layer->labels.only.ids);
    free(layer->labels.highlight.ids);
}

static void *duplicate(const void *items, size_t size, bool *failed) {
    void *copy = items && size ? malloc(size) : nullptr;
    *failed |= items && size && !copy;
    return copy ? memcpy(copy, items, size) : nullptr;
}

static char *duplicate_text(const char *text, bool *failed) {
    return text ? duplicate(text, strlen(text) + 1, failed) : nullptr;
}

/* Gives a layer that was copied by assignment memory of its own. It can be released either way. */
static bool detach_layer(zg_layer *layer) {
    bool failed = false;
    layer->source = duplicate_text(layer->source, &failed);
    layer->timestamps = duplicate_text(layer->timestamps, &failed);
    layer->channels =
        duplicate(layer->channels, (size_t)layer->channel_count * sizeof *layer->channels, &failed);
    zg_id_set *only = &layer->labels.only, *highlight = &layer->labels.highlight;
    only->ids = duplicate(only->ids, only->count * sizeof *only->ids, &failed);
    highlight->ids = duplicate(highlight->ids, highlight->count * sizeof *only->ids, &failed);
    return !failed;
}

/* Parsed once, because every update starts from it. No default owns memory. */
static zg_cursor fresh_cursor;

static void make_fresh_cursor(void) {
    zg_layer *layer = &fresh_cursor.next_layer;
    layer->marks = zg_mark_style_default();
    layer->to_world = zg_affine_identity();
    zg_options_reset(ZG_IN_LAYER, layer);
    zg_options_reset(ZG_IN_GRID, layer);
    zg_options_reset(ZG_IN_LABELS, layer);
    zg_options_reset(ZG_IN_MARKS, layer);
    zg_options_reset(ZG_IN_CHANNEL, &fresh_cursor.next_channel);
    fresh_cursor.channel = ZG_EVERY_CHANNEL;
}

void zg_scene_rewind(zg_scene *scene) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_fresh_cursor);
    zg_cursor *cursor = &scene->cursor;
    release_layer(&cursor->next_layer);
    *cursor = fresh_cursor;
    cursor->last = scene->layer_count > 0;
    const zg_layer *first = zg_scene_first_grid(scene);
    cursor->grids = first ? 1U << (first - scene->layers) : 0;
}

zg_status zg_scene_new(zg_engine *engine, zg_sources *sources, zg_scene **scene, zg_error *err) {
    *scene = calloc(1, sizeof **scene);
    if (!*scene)
        return zg_out_of_memory(err);
    (*scene)->engine = engine;
    (*scene)->sources = sources;
    (*scene)->time = NAN;
    (*scene)->warp = zg_affine_identity();
    zg_options_reset(ZG_IN_SCENE, *scene);
    zg_scene_rewind(*scene);
    return ZG_OK;
}

/* Most of a scene is room for layers that it does not have. */
static size_t used_bytes(const zg_scene *scene) {
    return offsetof(zg_scene, layers) + (size_t)scene->layer_count * sizeof(zg_layer);
}

zg_status zg_scene_copy(const zg_scene *scene, zg_scene **copy, zg_error *err) {
    *copy = malloc(sizeof **copy);
    if (!*copy)
        return zg_out_of_memory(err);
    memcpy(*copy, scene, used_bytes(scene));
    bool whole = detach_layer(&(*copy)->cursor.next_layer);
    for (int i = 0; i < scene->layer_count; i++)
        whole &= detach_layer(&(*copy)->layers[i]);
    if (whole)
        return ZG_OK;
    zg_scene_close(copy);
    return zg_out_of_memory(err);
}

static void release_scene(zg_scene *scene) {
    for (int i = 0; i < scene->layer_count; i++)
        release_layer(&scene->layers[i]);
    release_layer(&scene->cursor.next_layer);
}

void zg_scene_restore(zg_scene *scene, zg_scene **copy) {
    release_scene(scene);
    memcpy(scene, *copy, used_bytes(*copy));
    free(*copy);
    *copy = nullptr;
}

void zg_scene_close(zg_scene **scene) {
    if (*scene)
        release_scene(*scene);
    free(*scene);
    *scene = nullptr;
}

void zg_scene_shape(const zg_scene *scene, int *width, int *height, int *channels) {
    int shown = 0;
    for (const zg_layer *layer = scene->layers; layer < scene->layers + scene->layer_count; layer++)
        for (int i = 0; i < layer->channel_count; i++)
            shown += layer->visible && layer->channels[i].visible;
    if (width)
        *width = scene->camera.width;
    if (height)
        *height = scene->camera.height;
    if (channels)
        *channels = shown;
}

const zg_layer *zg_scene_first_grid(const zg_scene *scene) {
    for (int i = 0; i < scene->layer_count; i++)
        if (scene->layers[i].kind != ZG_LAYER_MARKS)
            return &scene->layers[i];
    return nullptr;
}

const zg_layer *zg_scene_parent(const zg_scene *scene, int at) {
    while (at-- > 0)
        if (scene->layers[at].kind == ZG_LAYER_IMAGE)
            return &scene->layers[at];
    return nullptr;
}

bool zg_layer_owns_labels(const zg_layer *parent, const char *name) {
    for (size_t i = 0; parent && i < parent->stored->label_name_count; i++)
        if (!strcmp(parent->stored->label_names[i], name))
            return true;
    return false;
}

bool zg_layer_has_own_grid(const zg_layer *layer) {
    const double *size = layer->voxel_size;
    return !isnan(size[0]) || !isnan(size[1]) || !isnan(size[2]) || !isnan(layer->affine[0]) ||
           *layer->unit;
}

const char *zg_label_id_text(const zg_layer *layer, uint64_t id, char out[ZG_DECIMAL_SIZE]) {
    bool negative =
        id >> 63 && layer->stored && zg_dtype_is_signed_integer(layer->stored->levels[0].dtype);
    snprintf(out, ZG_DECIMAL_SIZE, "%s%llu", negative ? "-" : "",
             (unsigned long long)(negative ? -id : id));
    return out;
}

static zg_status open_own_labels(zg_sources *sources, const zg_image *image, const char *name,
                                 const zg_image **labels, zg_error *err) {
    zg_memo_key key = {.kind = "labels", .owner = image, .text = name};
    *labels = zg_sources_recall(sources, &key);
    if (*labels)
        return ZG_OK;
    zg_io io = zg_sources_io(sources, nullptr);
    zg_image *opened = nullptr;
    ZG_TRY(image->source->open_labels(image->state, name, &io, &opened, err));
    return zg_sources_keep_image(sources, &key, opened, labels, err);
}

static zg_status no_such_labels(const zg_layer *parent, const char *name, zg_error *err) {
    char list[512] = "";
    size_t used = 0;
    for (size_t i = 0; i < parent->stored->label_name_count && used < sizeof list; i++)
        used += (size_t)snprintf(list + used, sizeof list - used, i ? ", %s" : "%s",
                                 parent->stored->label_names[i]);
    return zg_fail(err, ZG_ERR_NOT_FOUND, "'%s' is neither a store nor a label image of %s, %s%s",
                   name, parent->name, used ? "which has: " : "which has none", list);
}

/* Sets the layer's kind and image, and gives the spelling of its source. */
static zg_status open_layer(zg_sources *sources, zg_layer *layer, const zg_layer *parent,
                            const char *folder, const char **source, zg_error *err) {
    const char *given = *source;
    bool is_labels = layer->kind == ZG_LAYER_LABELS;
    if (is_labels && zg_layer_owns_labels(parent, given))
        return open_own_labels(sources, parent->stored, given, &layer->stored, err);
    ZG_TRY(zg_sources_admit(sources, folder, given, source, err));
    if (!is_labels && zg_sources_is_marks(sources, *source))
        layer->kind = ZG_LAYER_MARKS;
    if (layer->kind == ZG_LAYER_MARKS)
        return ZG_OK;
    const zg_ome_source *images = nullptr;
    zg_status status = zg_sources_images(sources, *source, nullptr, &images, err);
    if (status == ZG_ERR_NOT_FOUND && is_labels && parent && **source == '/' &&
        !zg_path_leads_somewhere(*source))
        return no_such_labels(parent, given, err);
    ZG_TRY(status);
    if (layer->part < 0 || layer->part >= images->count)
        return zg_fail(err, ZG_ERR_FORMAT, "there is no part %d: the source has %d", layer->part,
                       images->count);
    layer->stored = images->images[layer->part];
    if (layer->stored->is_labels)
        layer->kind = ZG_LAYER_LABELS;
    return ZG_OK;
}

static bool name_is_taken(const zg_scene *scene, const char *name) {
    for (int i = 0; i < scene->layer_count; i++)
        if (!strcmp(scene->layers[i].name, name))
            return true;
    return false;
}

/* The last part of the source, without its ending. */
static void choose_name(const zg_scene *scene, zg_layer *layer, const char *source, bool whole) {
    const char *start = source + (zg_path_is_demo(source) ? strlen("demo:") : 0);
    const char *end = strchr(start, 0);
    while (end > start + 1 && end[-1] == '/')
        end--;
    for (const char *c = start; !whole && c + 1 < end; c++)
        start = *c == '/' ? c + 1 : start;
    const char *dot = whole ? nullptr : memchr(start, '.', (size_t)(end - start));
    int length = (int)ZG_MIN((dot && dot > start ? dot : end) - start, ZG_NAME_SIZE - 16);
    while (length > 0 && (start[length] & 0xc0) == 0x80) /* not inside a UTF-8 character */
        length--;
    snprintf(layer->name, sizeof layer->name, "%.*s", length, start);
    for (int repeat = 2; name_is_taken(scene, layer->name); repeat++)
        snprintf(layer->name, sizeof layer->name, "%.*s-%d", length, start, repeat);
}

/* Keeps the cursor on the same layers when one is put in (1) or taken out (-1) at `at`. */
static void shift_layers(zg_scene *scene, int at, int step) {
    zg_cursor *cursor = &scene->cursor;
    uint32_t *sets[] = {&cursor->last,  &cursor->grids, &cursor->labels,
                        &cursor->marks, &cursor->named, &cursor->chosen};
    int first_moved = at + (step < 0);
    for (size_t i = 0; i < ZG_COUNT(sets); i++)
        *sets[i] = (*sets[i] & ((1U << at) - 1)) | *sets[i] >> first_moved << (first_moved + step);
    memmove(scene->layers + first_moved + step, scene->layers + first_moved,
            (size_t)(scene->layer_count - first_moved) * sizeof *scene->layers);
    scene->layer_count += step;
}

zg_status zg_scene_add_layer(zg_scene *scene, int at, zg_layer_kind kind, const char *folder,
                             const char *source, int part, zg_error *err) {
    if (scene->layer_count == ZG_MAX_LAYERS)
        return zg_fail(err, ZG_ERR_LIMIT, "a scene has at most %d layers", ZG_MAX_LAYERS);
    zg_layer layer = scene->cursor.next_layer;
    layer.kind = kind;
    layer.part = part;
    const zg_layer *parent = zg_scene_parent(scene, at);
    ZG_TRY(open_layer(scene->sources, &layer, parent, folder, &source, err));
    if (layer.kind == ZG_LAYER_LABELS && zg_dtype_is_float(layer.stored->levels[0].dtype))
        return zg_fail(err, ZG_ERR_FORMAT, "labels must be integers, but these are %s",
                       zg_dtype_name(layer.stored->levels[0].dtype));
    layer.image = layer.stored;
    layer.source = (char *)source;
    char *shown = zg_source_without_secrets(source);
    zg_status status = detach_layer(&layer) && shown ? ZG_OK : zg_out_of_memory(err);
    if (status == ZG_OK)
        choose_name(scene, &layer, shown,
                    kind == ZG_LAYER_LABELS && zg_layer_owns_labels(parent, source));
    free(shown);
    if (status == ZG_OK && layer.kind == ZG_LAYER_IMAGE)
        status = zg_layer_show_active(scene, &layer, err);
    if (status != ZG_OK) {
        release_layer(&layer);
        return status;
    }
    shift_layers(scene, at, 1);
    scene->layers[at] = layer;
    return ZG_OK;
}

void zg_scene_remove_layer(zg_scene *scene, int at) {
    release_layer(&scene->layers[at]);
    shift_layers(scene, at, -1);
}

void zg_scene_name_layers(zg_scene *scene, uint32_t layers, bool as_grids) {
    zg_cursor *cursor = &scene->cursor;
    zg_layer_kind kind = scene->layers[__builtin_ctz(layers)].kind;
    cursor->last = layers;
    cursor->named |= layers;
    if (kind == ZG_LAYER_LABELS)
        cursor->labels = layers;
    if (kind == ZG_LAYER_MARKS) {
        cursor->marks = layers;
    } else if (as_grids) {
        cursor->grids = layers;
        cursor->channel = ZG_EVERY_CHANNEL;
        zg_options_reset(ZG_IN_CHANNEL, &cursor->next_channel);
    }
}

zg_status zg_scene_add_source(zg_scene *scene, const char *source, zg_error *err) {
    int first = scene->layer_count, parts = 1;
    zg_options_reset(ZG_IN_CHANNEL, &scene->cursor.next_channel);
    ZG_TRY(zg_sources_admit(scene->sources, nullptr, source, &source, err));
    if (!zg_sources_is_marks(scene->sources, source)) {
        const zg_ome_source *images = nullptr;
        ZG_TRY(zg_sources_images(scene->sources, source, nullptr, &images, err));
        parts = images->count;
    }
    for (int part = 0; part < parts; part++)
        ZG_TRY(zg_scene_add_layer(scene, first + part, ZG_LAYER_IMAGE, nullptr, source, part, err));
    zg_scene_name_layers(scene, ((1U << parts) - 1) << first, true);
    /* SOURCE does not count as named, so that its options also reach layers that come later. */
    if (first == 0)
        scene->cursor.labels = scene->cursor.marks = 0;
    return ZG_OK;
}

/* Scenes with marks get a field of blades, and the others a chequered pyramid. */
#include "zoomtest/patch.h"

#include "scene/sources.h"

enum { SIDE = 1 << 14, CHUNK = 128, LEVELS = 8, SQUARE = 8, DARK = 64, LIGHT = 192 };

static const char CHEQUER[] = "zoomtest-chequer";

static const zg_layer *first_marks(const zg_scene *scene) {
    for (const zg_layer *layer = scene->layers; layer < scene->layers + scene->layer_count; layer++)
        if (layer->visible && layer->kind == ZG_LAYER_MARKS)
            return layer;
    return nullptr;
}

void zg_patch_sizes(const zg_scene *scene, zg_subject *subject) {
    bool blades = first_marks(scene) != nullptr;
    subject->mark_size = blades ? 0.3 : SQUARE;
    subject->ladder[0] = subject->mark_size / 30;
    subject->ladder[1] = subject->mark_size * (blades ? 10 : 4);
}

static zg_status read_chequer([[maybe_unused]] void *state, int level, const zg_chunk_batch *batch,
                              [[maybe_unused]] const zg_io *io, zg_error *err) {
    uint8_t voxels[CHUNK * CHUNK];
    int square = SQUARE >> level;
    for (int i = 0; i < CHUNK * CHUNK; i++)
        voxels[i] = !square                                         ? (DARK + LIGHT) / 2
                    : (i / CHUNK / square + i % CHUNK / square) % 2 ? LIGHT
                                                                    : DARK;
    for (size_t i = 0; i < batch->count; i++)
        ZG_TRY(batch->sink(batch->context, i, &(zg_chunk){voxels, {CHUNK, 1}, false}, err));
    return ZG_OK;
}

static zg_status add_chequer(zg_sources *sources, zg_error *err) {
    static const zg_chunk_source source = {.read = read_chequer};
    if (zg_sources_is_added(sources, CHEQUER))
        return ZG_OK;
    zg_image *image = zg_image_new();
    if (!image)
        return zg_out_of_memory(err);
    image->rank = 2;
    image->source = &source;
    for (int axis = 0; axis < 2; axis++) {
        image->axes[axis].name[0] = "yx"[axis];
        image->space_axis[1 - axis] = axis;
    }
    for (; image->level_count < LEVELS; image->level_count++) {
        int factor = 1 << image->level_count;
        double shift = (factor - 1) / 2.0;
        image->levels[image->level_count] =
            (zg_level){ZG_UINT8,       {SIDE / factor, SIDE / factor},
                       {CHUNK, CHUNK}, {factor, factor},
                       {shift, shift}, 0};
    }
    return zg_sources_add_image(sources, CHEQUER, image, err);
}

static zg_status open_chequer(const zg_scene *scene, zg_cancel *cancel, zg_scene **patch,
                              zg_error *err) {
    ZG_TRY(add_chequer(scene->sources, err));
    ZG_TRY(zg_scene_open(scene->engine, CHEQUER, patch, err));
    /* Rolled, so that no rung lines its pixels up with the squares. */
    ZG_TRY(zg_scene_update(*patch, "{\"window\": [0, 255], \"roll\": 17}", err));
    ZG_TRY(zg_scene_resolve(*patch, cancel, err));
    const zg_layer *layer = &scene->layers[0];
    for (int i = layer->channel_count - 1; i >= 0; i--)
        if (layer->channels[i].visible)
            (*patch)->layers[0].channels[0].gamma = layer->channels[i].gamma;
    return ZG_OK;
}

zg_status zg_patch_open(const zg_scene *scene, zg_cancel *cancel, zg_scene **patch, zg_error *err) {
    const zg_layer *marks = first_marks(scene);
    if (marks) {
        ZG_TRY(zg_scene_open(scene->engine, "demo:patch", patch, err));
        ZG_TRY(zg_scene_resolve(*patch, cancel, err));
        (*patch)->layers[0].marks.tone_lock = marks->marks.tone_lock;
    } else {
        ZG_TRY(open_chequer(scene, cancel, patch, err));
    }
    (*patch)->level_blend = scene->level_blend;
    (*patch)->lod_bias = scene->lod_bias;
    (*patch)->nearest = scene->nearest;
    (*patch)->supersample = scene->supersample;
    return ZG_OK;
}

/* A scene behind the same callbacks as any other renderer. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/json_write.h"
#include "base/numbers.h"
#include "output/annotate.h"
#include "render/overlay.h"
#include "zoomtest/patch.h"

enum { WRITER_SIZE = 3 * ZG_NAME_SIZE, MOST_TRACED_MARKS = 8 };

static const char LEVEL_CHOICE[] = "level choice", LEVEL_BLENDING[] = "level blending",
                  KEEP_FRACTION[] = "keep fraction", TONE_LOCK[] = "tone lock",
                  ANNOTATIONS[] = "annotations";

typedef struct {
    const zg_scene *scene;
    zg_renderer *renderer;
    zg_cancel *cancel;
    zg_scene *patch;
    const char *suspects[ZG_MAX_LAYERS + 6], *layers[ZG_MAX_LAYERS + 2];
    char layer_names[ZG_MAX_LAYERS][ZG_NAME_SIZE + 8];
    zg_scene frame; /* shares all that it points to with `scene` or `patch` */
} state;

/* Requests name things by the very pointers that the lists hold. */
static const zg_scene *frame_of(state *self, const zg_scene *scene,
                                const zg_frame_request *request) {
    zg_scene *frame = memcpy(&self->frame, scene, sizeof *scene);
    zg_camera *camera = &frame->camera;
    camera->width = request->width;
    camera->height = request->height;
    camera->pixel_size = request->pixel_size;
    zg_view view = zg_view_of(camera);
    for (int axis = 0; axis < 3; axis++)
        camera->center[axis] += camera->pixel_size * (request->pan[0] * view.right[axis] +
                                                      request->pan[1] * view.down[axis]);
    if (request->freeze == LEVEL_CHOICE)
        frame->lod_pixel_size = request->freeze_at;
    frame->level_blend &= request->freeze != LEVEL_BLENDING;
    for (int i = 0; i < frame->layer_count; i++) {
        zg_layer *layer = &frame->layers[i];
        const char *name = self->layer_names[i];
        layer->visible &= request->freeze != name && (!request->layer || request->layer == name);
        layer->marks.tone_lock &= request->freeze != TONE_LOCK;
        if (request->freeze == KEEP_FRACTION)
            layer->marks.keep_pixel_size = request->freeze_at;
    }
    return frame;
}

static zg_status draw(void *user, const zg_frame_request *request, uint8_t *rgb, zg_error *err) {
    state *self = user;
    zg_frame_request drawn = *request;
    drawn.layer = request->layer == ANNOTATIONS ? nullptr : request->layer;
    const zg_scene *frame = frame_of(self, self->scene, &drawn);
    if (request->layer == ANNOTATIONS)
        memset(rgb, 0, (size_t)request->width * (size_t)request->height * 3);
    else
        ZG_TRY(
            zg_renderer_draw(self->renderer, frame, &(zg_target){.rgb = rgb}, self->cancel, err));
    return drawn.layer || request->freeze == ANNOTATIONS ? ZG_OK : zg_annotate(frame, rgb, err);
}

static zg_status draw_patch(void *user, const zg_frame_request *request, uint8_t *rgb,
                            zg_error *err) {
    state *self = user;
    if (!self->patch)
        ZG_TRY(zg_patch_open(self->scene, self->cancel, &self->patch, err));
    return zg_renderer_draw(self->renderer, frame_of(self, self->patch, request),
                            &(zg_target){.rgb = rgb}, self->cancel, err);
}

static zg_status finish_note(zg_status status, zg_json_writer *out, char *json, size_t capacity,
                             zg_error *err) {
    char *text = nullptr;
    if (status != ZG_OK) {
        json_object_put(out->root);
        return status;
    }
    ZG_TRY(zg_json_finish(out, &text, err));
    snprintf(json, capacity, "%s", text);
    free(text);
    return ZG_OK;
}

static void put_rounded(zg_json_writer *out, const char *layer, const char *what, double value) {
    char key[2 * ZG_NAME_SIZE];
    snprintf(key, sizeof key, "%s%s%s", layer, *layer ? " " : "", what);
    zg_json_put_number(out, out->root, key, round(value * 1e4) / 1e4);
}

/* The members of the first layer of each kind go by their plain names. */
static zg_status put_internals(const state *self, int index, zg_json_writer *out, zg_error *err) {
    const zg_layer *layer = &self->frame.layers[index];
    bool first_of_kind = true;
    for (const zg_layer *other = self->frame.layers; other < layer; other++)
        first_of_kind &= !other->visible || other->kind != layer->kind;
    const char *name = first_of_kind ? "" : layer->name;
    bool is_marks = layer->kind == ZG_LAYER_MARKS;
    zg_overlay_internals marks = {};
    if (is_marks) {
        ZG_TRY(zg_overlay_inspect(self->renderer, &self->frame, index, &marks, err));
        put_rounded(out, name, "keep fraction", marks.keep);
        put_rounded(out, name, "covered share", marks.covered);
        put_rounded(out, name, "base tone", marks.tone);
        put_rounded(out, name, "marks drawn", (double)marks.drawn);
    } else {
        ZG_TRY(zg_renderer_levels(self->renderer, &self->frame, index, &marks.levels, err));
    }
    if (marks.levels.level >= 0)
        put_rounded(out, name,
                    layer->kind == ZG_LAYER_LABELS ? ZG_LABEL_LEVEL
                    : is_marks                     ? "density level"
                                                   : "level",
                    marks.levels.level);
    if (marks.levels.level >= 0 && layer->kind != ZG_LAYER_LABELS)
        put_rounded(out, name, is_marks ? "density weight" : "coarser weight",
                    marks.levels.coarse_weight);
    return ZG_OK;
}

static zg_status internals(void *user, const zg_frame_request *request, char *json, size_t capacity,
                           zg_error *err) {
    state *self = user;
    const zg_scene *frame = frame_of(self, self->scene, request);
    zg_json_writer out = {json_object_new_object(), false};
    zg_status status = out.root ? ZG_OK : zg_out_of_memory(err);
    for (int i = 0; i < frame->layer_count && status == ZG_OK; i++)
        if (frame->layers[i].visible)
            status = put_internals(self, i, &out, err);
    return finish_note(status, &out, json, capacity, err);
}

static void put_image_stages(const zg_layer *layer, const zg_layer_pick *pick, zg_json_writer *out,
                             char writer[WRITER_SIZE]) {
    json_object *list = zg_json_put(out, out->root, "position", json_object_new_array());
    for (int axis = 0; axis < 3; axis++)
        zg_json_put_number(out, list, nullptr, round(pick->position[axis] * 1e4) / 1e4);
    put_rounded(out, "", "level", pick->mix.level + pick->mix.coarse_weight);
    list = zg_json_put(out, out->root, "value", json_object_new_array());
    for (int i = 0; i < pick->value_count; i++)
        zg_json_put_number(out, list, nullptr, pick->values[i]);
    if (layer->kind == ZG_LAYER_LABELS)
        zg_json_put_text(out, list, nullptr, zg_label_id_text(layer, pick->id, writer));
    snprintf(writer, WRITER_SIZE, "brick %" PRId64 ", %" PRId64 ", %" PRId64 " of level %d of %s",
             pick->brick[0], pick->brick[1], pick->brick[2], pick->mix.level, layer->name);
}

static void name_mark(json_object *mark, char name[WRITER_SIZE]) {
    json_object *row = zg_json_get(mark, "row");
    snprintf(name, WRITER_SIZE, "%s %s of %s", row ? "row" : "mark",
             json_object_get_string(row ? row : zg_json_get(mark, "id")),
             json_object_get_string(zg_json_get(mark, "layer")));
}

static zg_status put_mark_stage(const state *self, int column, int row, double surface,
                                zg_json_writer *out, char writer[WRITER_SIZE], zg_error *err) {
    json_object *marks = nullptr;
    ZG_TRY(zg_overlay_pick(self->renderer, &self->frame, column, row, surface, &marks, err));
    json_object *list = zg_json_put(out, out->root, "marks", json_object_new_array());
    for (size_t i = 0; i < zg_json_count(marks) && i < MOST_TRACED_MARKS; i++) {
        char name[WRITER_SIZE];
        name_mark(zg_json_at(marks, i), name);
        zg_json_put_text(out, list, nullptr, name);
    }
    if (zg_json_count(marks) > 0)
        name_mark(zg_json_at(marks, 0), writer);
    json_object_put(marks);
    return ZG_OK;
}

static zg_status put_trace(const state *self, int column, int row, zg_json_writer *out,
                           zg_error *err) {
    const zg_scene *frame = &self->frame;
    char writer[WRITER_SIZE] = "";
    zg_pixel_pick pick;
    ZG_TRY(zg_renderer_pick(self->renderer, frame, column, row, &pick, err));
    bool has_marks = false;
    for (int i = 0; i < frame->layer_count; i++) {
        const zg_layer *layer = &frame->layers[i];
        has_marks |= layer->visible && layer->kind == ZG_LAYER_MARKS;
        if (layer->visible && layer->image && pick.layers[i].hit && !*writer)
            put_image_stages(layer, &pick.layers[i], out, writer);
    }
    if (has_marks)
        ZG_TRY(put_mark_stage(self, column, row, pick.behind, out, writer, err));
    zg_json_put_text(out, out->root, "writer",
                     *writer     ? writer
                     : has_marks ? "the base tone"
                                 : "nothing");
    return ZG_OK;
}

static zg_status trace(void *user, const zg_frame_request *request, int column, int row, char *json,
                       size_t capacity, zg_error *err) {
    state *self = user;
    if (request->layer == ANNOTATIONS) {
        snprintf(json, capacity, "{\"writer\": \"a scale bar, timestamp or legend\"}");
        return ZG_OK;
    }
    frame_of(self, self->scene, request);
    zg_json_writer out = {json_object_new_object(), false};
    return finish_note(put_trace(self, column, row, &out, err), &out, json, capacity, err);
}

static void close_state(void *user) {
    state *self = user;
    zg_scene_close(&self->patch);
    free(self);
}

static void list_suspects(state *self, zg_subject *subject) {
    const zg_scene *scene = self->scene;
    bool has[ZG_LAYER_MARKS + 1] = {false};
    int layers = 0, suspects = 0;
    for (int i = 0; i < scene->layer_count; i++) {
        snprintf(self->layer_names[i], sizeof *self->layer_names, "layer %s",
                 scene->layers[i].name);
        if (scene->layers[i].visible) {
            has[scene->layers[i].kind] = true;
            self->layers[layers++] = self->layer_names[i];
        }
    }
    if (zg_has_annotations(scene))
        self->layers[layers++] = ANNOTATIONS;
    self->suspects[suspects++] = LEVEL_CHOICE;
    if (scene->level_blend)
        self->suspects[suspects++] = LEVEL_BLENDING;
    if (has[ZG_LAYER_MARKS]) {
        self->suspects[suspects++] = KEEP_FRACTION;
        self->suspects[suspects++] = TONE_LOCK;
    }
    /* Without its only layer a picture is black, which proves nothing. */
    bool alone = layers - zg_has_annotations(scene) < 2;
    for (int i = alone; i < layers; i++)
        self->suspects[suspects++] = self->layers[i];
    subject->nearest = scene->nearest || has[ZG_LAYER_LABELS];
}

zg_status zg_subject_of_scene(const zg_scene *scene, zg_renderer *renderer, zg_cancel *cancel,
                              zg_subject *subject, zg_error *err) {
    *subject = (zg_subject){
        .name = scene->layers[0].name, .unit = scene->unit, .scene = scene, .renderer = renderer};
    state *self = calloc(1, sizeof *self);
    if (!self)
        return zg_out_of_memory(err);
    self->scene = scene;
    self->renderer = renderer;
    self->cancel = cancel;
    list_suspects(self, subject);
    const zg_camera *camera = &scene->camera;
    subject->source = (zg_frame_source){self,  camera->width,  camera->height, camera->pixel_size,
                                        draw,  self->suspects, self->layers,   internals,
                                        trace, draw_patch};
    subject->close = close_state;
    subject->cannot_pan =
        camera->fov > 0 ? "Under perspective a pan is not a plain shift." : nullptr;
    zg_patch_sizes(scene, subject);
    return ZG_OK;
}

#include "frame.h"

#include <stdlib.h>
#include <string.h>

void parcel_clear(parcel *item) {
    json_object_put(item->header);
    zg_free(item->bytes);
    *item = (parcel){};
}

static json_object *header_for(int pane, int64_t id) {
    json_object *header = json_object_new_object();
    put(header, "pane", json_object_new_int(pane));
    put(header, "id", json_object_new_int64(id));
    return header;
}

parcel parcel_of_error(int pane, int64_t id, const zg_error *err) {
    json_object *header = header_for(pane, id);
    put(header, "error", json_object_new_string(err->message));
    return (parcel){.header = header};
}

void *parcel_next_piece(parcel *item, size_t limit, size_t *size) {
    size_t length = item->size - item->sent;
    bool last = length <= limit;
    json_object *header = last ? json_object_get(item->header) : json_object_new_object();
    if (!last) {
        length = limit;
        put(header, "pane", json_object_get(member(item->header, "pane")));
        put(header, "more", json_object_new_boolean(true));
    }
    const char *text =
        put(header, "offset", json_object_new_int64((int64_t)item->sent)) ? spell(header) : nullptr;
    size_t text_length = text ? strlen(text) : 0;
    *size = 4 + text_length + length;
    uint8_t *message = text ? malloc(*size + 1) : nullptr;
    if (message) {
        for (int i = 0; i < 4; i++)
            message[i] = (uint8_t)(text_length >> 8 * i);
        memcpy(message + 4, text, text_length + 1);
        if (length)
            memcpy(message + 4 + text_length, (uint8_t *)item->bytes + item->sent, length);
    }
    json_object_put(header);
    item->sent += length;
    if (last || !message)
        parcel_clear(item);
    return message;
}

void frame_free(frame *picture) {
    free(picture->rgb);
    json_object_put(picture->bricks);
    *picture = (frame){};
}

static zg_status make_room(frame *picture, const zg_scene *scene, zg_error *err) {
    int channels = 0;
    zg_scene_shape(scene, &picture->width, &picture->height, &channels);
    size_t size = (size_t)picture->width * picture->height * 3;
    if (size <= picture->capacity)
        return ZG_OK;
    free(picture->rgb);
    picture->rgb = malloc(size);
    picture->capacity = picture->rgb ? size : 0;
    return picture->rgb ? ZG_OK : viewer_no_memory(err);
}

/* As a level, a corner and three edges. An overlay of more bricks than this could not be read. */
static void list_brick(void *bricks, int level, const double corner[3], const double edges[9]) {
    enum { MAX_LISTED = 4096 };
    json_object *brick =
        json_object_array_length(bricks) < MAX_LISTED ? json_object_new_array() : nullptr;
    bool built = brick;
    for (int i = 0; built && i < 13; i++) {
        json_object *number = json_object_new_double(i == 0  ? level
                                                     : i < 4 ? corner[i - 1]
                                                             : edges[i - 4]);
        if (number)
            json_object_set_serializer(number, json_object_double_to_json_string, "%.8g", nullptr);
        built = number && json_object_array_add(brick, number) == 0;
        if (!built)
            json_object_put(number);
    }
    if (!built || json_object_array_add(bricks, brick) != 0)
        json_object_put(brick);
}

static zg_status draw(frame *picture, const view *source, view_reduction reduction, bool finish,
                      zg_cancel *cancel, zg_error *err) {
    picture->id = source->id;
    json_object_put(picture->bricks);
    picture->bricks = source->bricks ? json_object_new_array() : nullptr;
    picture->draft =
        (zg_draft){.brick = picture->bricks ? list_brick : nullptr, .user = picture->bricks};
    zg_scene *scene = nullptr;
    zg_status status = view_scene(source, reduction, cancel, &scene, err);
    if (!status)
        status = make_room(picture, scene, err);
    if (!status)
        status = zg_render_draft(scene, picture->rgb, &picture->draft, cancel, err);
    /* The view does not fit the budget, or has lost bricks to another. */
    if (!status && finish && !picture->draft.complete) {
        status = zg_render(scene, picture->rgb, cancel, err);
        picture->draft.complete = true;
        /* The list tells of the draft, not of this picture. */
        json_object_put(picture->bricks);
        picture->bricks = nullptr;
    }
    zg_scene_close(&scene);
    return status;
}

zg_status frame_draft(frame *picture, const view *source, view_reduction reduction,
                      zg_cancel *cancel, zg_error *err) {
    return draw(picture, source, reduction, false, cancel, err);
}

zg_status frame_finish(frame *picture, const view *source, zg_cancel *cancel, zg_error *err) {
    return draw(picture, source, unreduced, true, cancel, err);
}

zg_status frame_wrap(const frame *picture, zg_engine *engine, int pane, int quality, parcel *item,
                     zg_error *err) {
    const zg_draft *draft = &picture->draft;
    json_object *header = header_for(pane, picture->id);
    *item = (parcel){.header = header};
    bool built = put(header, "final", json_object_new_boolean(quality == 0)) &&
                 put(header, "complete", json_object_new_boolean(draft->complete)) &&
                 put(header, "too_large", json_object_new_boolean(draft->too_large)) &&
                 put(header, "wanted", json_object_new_int64(draft->bricks_wanted)) &&
                 put(header, "resident", json_object_new_int64(draft->bricks_resident)) &&
                 put(header, "level", json_object_new_double(draft->level)) &&
                 put(header, "coarsest", json_object_new_int(draft->coarsest_level)) &&
                 (!picture->bricks || put(header, "bricks", json_object_get(picture->bricks)));
    zg_status status = built ? zg_encode(engine, picture->rgb, picture->width, picture->height,
                                         quality, &item->bytes, &item->size, err)
                             : viewer_no_memory(err);
    if (status)
        parcel_clear(item);
    return status;
}

/* Draws views and wraps them as messages. A message is a 32-bit little-endian length, that many
 * bytes of JSON, and then a picture or a piece of one. */
#ifndef VIEWER_FRAME_H
#define VIEWER_FRAME_H

#include "view.h"

/* Something to send; empty if it has no header. */
typedef struct {
    json_object *header;
    void *bytes;
    size_t size, sent;
} parcel;

void parcel_clear(parcel *item);
parcel parcel_of_error(int pane, int64_t id, const zg_error *err);

/* The message for at most `limit` more bytes, which the caller frees; nullptr if out of memory. The
 * header travels with the last piece, after which the parcel is empty. */
void *parcel_next_piece(parcel *item, size_t limit, size_t *size);

/* A picture, whose memory is kept from one frame to the next. */
typedef struct {
    uint8_t *rgb;
    size_t capacity;
    int width, height;
    int64_t id;
    zg_draft draft;
    json_object *bricks; /* for the level-of-detail overlay, or nullptr */
} frame;

void frame_free(frame *picture);

/* Draws what is in memory. */
zg_status frame_draft(frame *picture, const view *source, view_reduction reduction,
                      zg_cancel *cancel, zg_error *err);

/* Draws the very picture that zg_render gives. */
zg_status frame_finish(frame *picture, const view *source, zg_cancel *cancel, zg_error *err);

/* A quality of 0 gives the final, lossless form. */
zg_status frame_wrap(const frame *picture, zg_engine *engine, int pane, int quality, parcel *item,
                     zg_error *err);

#endif

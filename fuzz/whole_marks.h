/* Reads and indexes a marks file, then colours it and draws it into one tile. */
#ifndef ZG_FUZZ_WHOLE_MARKS_H
#define ZG_FUZZ_WHOLE_MARKS_H

#include "marks/pass.h"
#include "scratch.h"

static inline void draw_whole_marks(const zg_marks *marks) {
    const zg_box *box = &marks->info.bounds;
    double extent = fmax(box->high[0] - box->low[0], box->high[1] - box->low[1]);
    zg_mark_style style = zg_mark_style_default();
    zg_mark_pass pass = {.marks = marks,
                         .lens = {.across = {{1, 0, 0, -box->low[0]}, {0, 1, 0, -box->low[1]}},
                                  .now = {-INFINITY, INFINITY},
                                  .points_from = -INFINITY,
                                  .strokes_from = -INFINITY,
                                  .point.per_column = 1,
                                  .stroke.per_column = 1},
                         .pixel_size = fmax(extent, 1e-6) / 16,
                         .blend = ZG_BLEND_OVER};
    zg_painter painter = {};
    if (zg_look_take(marks, &style, &pass.map, &pass.look, nullptr) == ZG_OK &&
        zg_painter_start(&painter, &pass, (int64_t[]){0, 0}, (int64_t[]){16, 16}))
        zg_painter_draw(&painter);
    zg_painter_clear(&painter);
    zg_look_put_back(pass.look);
}

static inline void read_whole_marks(const char *name, const uint8_t *data, size_t size) {
    zg_marks *marks = nullptr;
    if (zg_marks_open(scratch_write(name, data, size), nullptr, &(zg_io){}, &marks, nullptr) ==
        ZG_OK)
        draw_whole_marks(marks);
    zg_marks_close(&marks);
}

#endif

/* Writing the program for one job. A failed allocation is remembered, and reported once. */
#ifndef ZG_RENDER_WRITER_H
#define ZG_RENDER_WRITER_H

#include "render/needs.h"

typedef struct {
    const zg_plan *plan;
    const zg_view *view; /* of the job: the plan's, perhaps refined and cropped */
    int pitch, rows;
    int refinement;

    int32_t *words;
    size_t word_count, word_room;
    int *steps;
    int step_count;
    bool failed;
} zg_writer;

/* Forgets the program, and keeps the memory. */
void zg_writer_clear(zg_writer *writer);
void zg_writer_close(zg_writer *writer);

/* Adds words that are not yet set, valid until the next are added. nullptr on failure. */
int32_t *zg_writer_reserve(zg_writer *writer, size_t count, int *at);

/* Returns where they went. */
int zg_writer_add(zg_writer *writer, const void *data, size_t bytes);
void zg_writer_add_step(zg_writer *writer, const void *step, size_t bytes);

/* write_cast.c */

typedef struct {
    int resume_plane; /* the first of one for each channel, or ZG_NO_PLANE */
    bool draft;
} zg_cast_options;

/* `taps` are the cast's own among `needs`, whose slots are filled in. */
void zg_write_cast(zg_writer *writer, const zg_cast_plan *cast, const zg_needs *needs,
                   const zg_tap_needs *taps, const zg_cast_options *options);

/* write_style.c */

/* How a channel looks to a step of this kind. */
zg_look zg_write_look(zg_writer *writer, const zg_volume *volume, int channel, int kind);
/* For steps that are all `step` long. */
void zg_set_series(const zg_opacity_curve *curve, double step, zg_look *look);

/* The ids of `set` that are also in `filter`, unless that is nullptr or empty. */
zg_id_list zg_write_ids(zg_writer *writer, const zg_id_set *set, const zg_id_set *filter);

void zg_write_fill(zg_writer *writer, int plane, int count, float value);

/* Sets planes `first` up to `end` to what the plan starts them with. */
void zg_write_starts(zg_writer *writer, int first, int end);

/* Paints the labels and deep marks. */
void zg_write_surface(zg_writer *writer);

/* The last step. Returns how many pictures of values it exports: for a pick, every term and then
 * every plane. */
int zg_write_finish(zg_writer *writer);

#endif

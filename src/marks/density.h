/* The density pyramid: an image of the marks' ink in the picture's plane, whose chunks are summed
 * from the index when the renderer asks for them. One image serves every pan and a wide range of
 * scales; another direction, slice, time or filter has its own. */
#ifndef ZG_MARKS_DENSITY_H
#define ZG_MARKS_DENSITY_H

#include "marks/lens.h"
#include "marks/look.h"

/* A table's channels: mean marks for each square of side `cell`, and if the look has colours, the
 * same times red, green and blue from 0 to 255. A generator's: those of zg_mark_tone, and then, if
 * it has an edge, the share that lies within it. */
enum {
    ZG_TONE_GROUND = 0,
    ZG_TONE_INK = 3,
    ZG_TONE_RATE = 6,
    ZG_TONE_INSIDE = 7,
    ZG_TONE_CHANNELS = 8
};

typedef struct {
    zg_image *image; /* its world is the lens's `across` */
    double cell;     /* of level 0 */
    int channels;
} zg_density;

/* Pixels along the side of a cell of a table's tone, which fixes the ink of the marks in it. */
#define ZG_DENSITY_CELL 2.25

zg_shelf *zg_densities_new(void);

/* The pyramid that serves views about `middle` at this pixel size. Put it back when done. */
zg_status zg_density_take(const zg_look *look, const zg_lens *lens, const double middle[2],
                          double pixel_size, const zg_density **density, zg_error *err);
void zg_density_put_back(const zg_look *look, const zg_density *density);

#endif

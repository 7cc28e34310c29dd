/* How a marks layer is read and drawn: plain data, copied by assignment. "" and NaN stand for an
 * automatic choice, which depends on the marks and the scene but never on the camera. */
#ifndef ZG_MARKS_STYLE_H
#define ZG_MARKS_STYLE_H

#include "image/image.h"

enum { ZG_MARK_TEXT_SIZE = 2048 };

/* What changes the table that is read from a file. */
typedef struct {
    char columns[4 * ZG_NAME_SIZE]; /* such as "x=East,y=North,track=none" */
    int decimal;                    /* 0 for a point, 1 for a comma, -1 if it is not known */
} zg_mark_reading;

typedef struct {
    double value;
    bool in_pixels;
} zg_mark_size;

typedef struct {
    zg_mark_reading reading;
    /* To the world: `affine`, `scale`, the change of unit, then `offset`. NaN changes nothing. */
    double affine[12], scale[3], offset[3];
    char unit[ZG_NAME_SIZE]; /* a length, "voxel" for the first image's voxels, or "" */

    zg_mark_size radius, width; /* of points, and of strokes */
    double opacity;
    char color[ZG_NAME_SIZE];     /* a colour or colour map */
    char color_by[ZG_NAME_SIZE];  /* a field, "density" or "none" */
    double range[2];              /* the values at the ends of the colour map */
    char filter_by[ZG_NAME_SIZE]; /* the field that `only` and `hide` name categories of */
    char only[ZG_MARK_TEXT_SIZE], hide[ZG_MARK_TEXT_SIZE]; /* names, as one CSV row */
    bool legend;

    double depth; /* world thickness about a slice; infinite for all */
    double tail;  /* earlier time points that are drawn too; infinite for all */

    bool hand_off;          /* else every mark is drawn at every scale */
    double keep_pixel_size; /* if above 0, marks are kept as if the pixel size were this */
    bool tone_lock;         /* else the ink of dropped marks is lost */
} zg_mark_style;

static inline zg_mark_style zg_mark_style_default(void) {
    return (zg_mark_style){.reading.decimal = -1,
                           .affine = {NAN},
                           .scale = {NAN, NAN, NAN},
                           .offset = {NAN, NAN, NAN},
                           .radius = {NAN, false},
                           .width = {NAN, false},
                           .opacity = 1,
                           .range = {NAN, NAN},
                           .depth = NAN,
                           .tail = NAN,
                           .hand_off = true,
                           .tone_lock = true};
}

#endif

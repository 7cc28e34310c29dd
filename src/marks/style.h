/* How a marks layer is read and drawn: plain data, copied by assignment. */
#ifndef ZG_MARKS_STYLE_H
#define ZG_MARKS_STYLE_H

typedef struct {
    double opacity;
} zg_mark_style;

#endif

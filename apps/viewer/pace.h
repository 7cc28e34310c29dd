/* Chooses how much smaller than its pane a frame is drawn, to hold the frame rate. */
#ifndef VIEWER_PACE_H
#define VIEWER_PACE_H

#include <stddef.h>

/* Start from zero. */
typedef struct {
    double seconds_per_pixel, bytes_per_pixel; /* running averages; 0 until a frame is made */
    double divisor;                            /* the last choice */
} frame_pace;

/* From 1 up: the divisor with which `pixels` are drawn and encoded within `seconds`, and take no
 * longer than a thirtieth of a second, or `seconds` if that is more, to send. */
double pace_divisor(frame_pace *pace, double pixels, double seconds, double bytes_per_second);

void pace_record(frame_pace *pace, double pixels, double seconds, size_t bytes);

#endif

/* Lengths and times as a figure states them. */
#ifndef ZG_OUTPUT_QUANTITY_H
#define ZG_OUTPUT_QUANTITY_H

enum { ZG_QUANTITY_SIZE = 192 };

/* The longest length up to `most` that is 1, 2 or 5 times a power of ten of a metric unit, or of
 * `unit` itself if that is no known length. Both are in `unit`; `text` is such as "50 µm". */
double zg_round_length(double most, const char *unit, char text[ZG_QUANTITY_SIZE]);

/* Such as "1 h 05 min". The form depends only on the series, so that it holds still in a movie:
 * `step` is the time between its points, and `last` the one farthest from 0. */
void zg_spell_time(double time, double step, double last, const char *unit,
                   char text[ZG_QUANTITY_SIZE]);

#endif

/* Files that give the time of each time point. */
#ifndef ZG_SCENE_TIMESTAMPS_H
#define ZG_SCENE_TIMESTAMPS_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* Reads exactly `count` times that never fall, in `unit`: a column, a row or a JSON list of
 * numbers, clock times or dates, or the column of a table that is named for time. The caller frees
 * `*times`. */
zg_status zg_timestamps_read(const char *path, int64_t count, const char *unit, double **times,
                             zg_error *err);

/* The same from text, which it cuts up. */
zg_status zg_timestamps_parse(char *text, int64_t count, const char *unit, double **times,
                              zg_error *err);

#endif

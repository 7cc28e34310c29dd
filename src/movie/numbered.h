/* Names of numbered files, such as "frames/%04d.png". */
#ifndef ZG_MOVIE_NUMBERED_H
#define ZG_MOVIE_NUMBERED_H

#include <limits.h>
#include <stdint.h>

#include "base/error.h"

typedef struct {
    char before[PATH_MAX - NAME_MAX - 32], after[NAME_MAX + 1];
    int digits;
} zg_numbered;

/* The file's own name must hold one %d or %0Nd. "%%" is a percent sign, and so is any other "%". */
zg_status zg_numbered_parse(const char *pattern, zg_numbered *names, zg_error *err);

void zg_numbered_path(const zg_numbered *names, int64_t number, char path[PATH_MAX]);

/* The length of the folder that starts every name, with its slash. */
int zg_numbered_folder_length(const zg_numbered *names);

#endif

/* A line of progress on standard error, if that is a terminal. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <ziggurat/movie.h>

/* Start from {0}. */
typedef struct {
    const char *stage;
    double shown_at;
} cli_progress;

/* A zg_progress_callback, whose `user` is a cli_progress. */
void cli_progress_show(void *user, const zg_progress *progress);

void cli_progress_clear(const cli_progress *line);

#endif

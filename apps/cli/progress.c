#include "progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { BAR = 24 };

void cli_progress_show(void *user, const zg_progress *progress) {
    cli_progress *line = user;
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    double now = (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
    if ((progress->stage == line->stage && now - line->shown_at < 0.1) || !isatty(STDERR_FILENO))
        return;
    *line = (cli_progress){progress->stage, now};
    char estimate[64] = "";
    long left = (long)(progress->seconds_left + 0.5);
    if (progress->seconds_left >= 0)
        snprintf(estimate, sizeof estimate, ", %ld:%02ld:%02ld left", left / 3600, left / 60 % 60,
                 left % 60);
    if (progress->total <= 0) {
        fprintf(stderr, "\r%s: %" PRId64 "\033[K", progress->stage, progress->done);
        return;
    }
    int filled = (int)(BAR * progress->done / progress->total);
    fprintf(stderr, "\r%s [%-*.*s] %" PRId64 " of %" PRId64 "%s\033[K", progress->stage, BAR,
            filled, "========================", progress->done, progress->total, estimate);
}

void cli_progress_clear(const cli_progress *line) {
    if (line->stage)
        fputs("\r\033[K", stderr);
}

/* A text file, plain or gzipped, in blocks of whole lines. */
#ifndef ZG_MARKS_LINES_H
#define ZG_MARKS_LINES_H

#include "base/error.h"

#include <stddef.h>

enum { ZG_BLOCK_SIZE = 1 << 20 }; /* also the longest line */

typedef struct {
    struct gzFile_s *file;
    char *rest; /* read, but not yet handed out */
    size_t rest_size;
    bool started, finished;
} zg_lines;

/* Borrows the descriptor. */
zg_status zg_lines_open(int file, zg_lines *lines, zg_error *err);
void zg_lines_close(zg_lines *lines);

/* Fills `block`, of ZG_BLOCK_SIZE bytes, without splitting a quoted value. `*size` is 0 at the end.
 */
zg_status zg_lines_read(zg_lines *lines, char *block, size_t *size, zg_error *err);

#endif

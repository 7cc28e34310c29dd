/* Small files, read whole. */
#ifndef ZG_BASE_WHOLE_FILE_H
#define ZG_BASE_WHOLE_FILE_H

#include <stddef.h>

#include "base/error.h"

/* Reads a file or pipe of at most `limit` bytes, and puts a zero after them. The path starts any
 * message. The caller frees `*text`. */
zg_status zg_read_whole_file(const char *path, size_t limit, char **text, size_t *size,
                             zg_error *err);

#endif

/* A temporary folder for targets that read files. It goes when the process ends. */
#ifndef ZG_FUZZ_SCRATCH_H
#define ZG_FUZZ_SCRATCH_H

#include <stddef.h>

/* Empties the folder and returns its path. */
const char *scratch_reset(void);

/* Writes a file there, with its folders, and returns its path until the next call. A key that would
 * leave the folder writes nothing. */
const char *scratch_write(const char *key, const void *data, size_t size);

#endif

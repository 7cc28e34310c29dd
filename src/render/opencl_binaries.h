/* Compiled programs, kept in the user's cache folder. It is only ever a shortcut: whatever goes
 * wrong, the program is compiled again. */
#ifndef ZG_RENDER_OPENCL_BINARIES_H
#define ZG_RENDER_OPENCL_BINARIES_H

#include <stddef.h>
#include <stdint.h>

/* Extends `key` by everything in `text`. */
uint64_t zg_binary_key(uint64_t key, const char *text);

/* nullptr if there is none, or it is damaged. The caller frees it. */
unsigned char *zg_binary_load(uint64_t key, size_t *size);
void zg_binary_save(uint64_t key, const unsigned char *binary, size_t size);

#endif

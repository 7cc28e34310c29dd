/* Printing into memory. */
#ifndef ZG_BASE_TEXT_STREAM_H
#define ZG_BASE_TEXT_STREAM_H

#include <stdio.h>

/* As open_memstream, which however drops text in silence when memory runs out. Here fclose then
 * fails, so no other call needs checking. Free `*text` afterwards either way. */
FILE *zg_text_stream(char **text, size_t *size);

#endif

/* ffmpeg as a child process, started without a shell. */
#ifndef ZG_OUTPUT_FFMPEG_H
#define ZG_OUTPUT_FFMPEG_H

#include <sys/types.h>

#include "base/error.h"

typedef struct {
    pid_t process;
    int channel;  /* a socket that is its standard input and output */
    int messages; /* a file in memory that is its standard error */
} zg_ffmpeg;

/* `arguments` follow the program's name, and end with nullptr. Without ffmpeg on the PATH, it fails
 * with ZG_ERR_NOT_FOUND. */
zg_status zg_ffmpeg_start(const char *const *arguments, zg_ffmpeg *ffmpeg, zg_error *err);

/* False if ffmpeg has stopped: zg_ffmpeg_finish then says why. */
bool zg_ffmpeg_send(const zg_ffmpeg *ffmpeg, const void *bytes, size_t size);
bool zg_ffmpeg_receive(const zg_ffmpeg *ffmpeg, void *bytes, size_t size);

/* Waits for ffmpeg to finish if `status` is ZG_OK, else stops it. Returns the first failure. */
zg_status zg_ffmpeg_finish(zg_ffmpeg *ffmpeg, zg_status status, zg_error *err);

#endif

/* libjpeg reports a failure by a call that must not return. */
#ifndef ZG_OUTPUT_JPEG_ERRORS_H
#define ZG_OUTPUT_JPEG_ERRORS_H

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

typedef struct {
    struct jpeg_error_mgr manager;
    jmp_buf escape;
    char message[JMSG_LENGTH_MAX];
} zg_jpeg_errors;

/* Errors, and warnings of damaged data, then jump to `escape`. */
struct jpeg_error_mgr *zg_jpeg_catch(zg_jpeg_errors *errors);

#endif

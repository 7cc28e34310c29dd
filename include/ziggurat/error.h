/* How every call reports failure. */
#ifndef ZIGGURAT_ERROR_H
#define ZIGGURAT_ERROR_H

#ifdef __cplusplus
#define ZG_API extern "C" __attribute__((visibility("default")))
#else
#define ZG_API __attribute__((visibility("default")))
#endif

typedef enum {
    ZG_OK = 0,
    ZG_ERR_USAGE,       /* an option or argument is wrong */
    ZG_ERR_NOT_FOUND,   /* no such source or file */
    ZG_ERR_IO,          /* a read or write failed */
    ZG_ERR_FORMAT,      /* the data is broken or ambiguous */
    ZG_ERR_UNSUPPORTED, /* the data is valid, but needs something Ziggurat lacks */
    ZG_ERR_LIMIT,       /* past a stated limit, or the memory budget is too small */
    ZG_ERR_MEMORY,      /* an allocation failed */
    ZG_ERR_DEVICE,      /* no usable GPU, or its driver failed */
    ZG_ERR_CANCELLED
} zg_status;

/* Filled in by a call that fails. The message is one line of UTF-8 that names the cause, with
 * control characters escaped. Every `zg_error *` argument may be NULL. */
typedef struct {
    zg_status status;
    char message[1024];
} zg_error;

#endif

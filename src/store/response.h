/* Taking the wanted bytes out of an HTTP response, whatever the server made of the range. */
#ifndef ZG_STORE_RESPONSE_H
#define ZG_STORE_RESPONSE_H

#include "store/server.h"

typedef struct {
    zg_fetch *fetch; /* receives the bytes */
    int code;
    uint64_t length, first, total; /* from the headers, or ZG_UNKNOWN_OFFSET */
    bool encoded;                  /* so `length` is not the value's */
    char region[64];

    bool begun, satisfied;     /* satisfied: the transfer was stopped, as it had all it needed */
    uint64_t position, wanted; /* in the value: of the next byte to come, and the first to keep */
    size_t capacity;
    char excerpt[1024]; /* of an error's body */
    size_t excerpt_size;
} zg_response;

/* Forgets any earlier attempt. */
void zg_response_reset(zg_response *response, zg_fetch *fetch);

void zg_response_header(zg_response *response, const char *line, size_t size);

/* False stops the transfer: it is `satisfied`, or the fetch has a `status`, or it is no use. */
bool zg_response_body(zg_response *response, const uint8_t *data, size_t size);

/* After a 200 or 206 that ended well: completes the fetch, or returns false if bytes are missing.
 */
bool zg_response_finish(zg_response *response);

/* The code in an S3 error document, or "". Letters only, as the rest may quote credentials. */
void zg_response_error_code(const zg_response *response, char code[48]);

void zg_fetch_fail(zg_fetch *fetch, zg_status status, const char *format, ...) ZG_PRINTF(3);

#endif

/* The parts of an http(s):// or s3:// address. */
#ifndef ZG_STORE_ADDRESS_H
#define ZG_STORE_ADDRESS_H

/* For "%.*s". */
typedef struct {
    int length;
    const char *text;
} zg_span;

/* scheme://login@host/path?query. The path keeps its first slash and loses its last ones. */
typedef struct {
    zg_span scheme, login, host, path, query;
} zg_address;

/* The spans point into `text`, for which zg_address_is_remote holds. */
zg_address zg_address_split(const char *text);

bool zg_span_is(zg_span span, const char *text); /* in any case */

/* Whether scheme, host and port are the same. */
bool zg_same_origin(const char *a, const char *b);

/* A copy to free, with %XX for all but letters, digits, "-._~" and `keep`. nullptr if out of
 * memory.
 */
char *zg_percent_encode(const char *text, int length, const char *keep);
void zg_percent_decode(char *text);

/* sprintf into memory to free. nullptr if out of memory. */
char *zg_format_new(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif

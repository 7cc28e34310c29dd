#include "store/address.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "store/store.h"

static zg_span between(const char *start, const char *end) {
    return (zg_span){(int)(end - start), start};
}

bool zg_span_is(zg_span span, const char *text) {
    return strlen(text) == (size_t)span.length && !strncasecmp(span.text, text, strlen(text));
}

bool zg_address_is_remote(const char *address) {
    return !strncasecmp(address, "http://", 7) || !strncasecmp(address, "https://", 8) ||
           !strncasecmp(address, "s3://", 5);
}

/* People paste passwords that hold "/", "?" or "#". What follows the colon is then no port. */
static const char *find_login_end(const char *start) {
    size_t length = strcspn(start, "/?#");
    const char *at = memrchr(start, '@', length), *colon = memchr(start, ':', length);
    if (at || !colon || *start == '[')
        return at;
    size_t digits = strspn(colon + 1, "0123456789");
    return digits && colon + 1 + digits == start + length ? nullptr : strrchr(start, '@');
}

zg_address zg_address_split(const char *text) {
    zg_address parts = {.scheme = between(text, text + strcspn(text, ":"))};
    const char *start = text + parts.scheme.length + strlen("://");
    const char *at = find_login_end(start), *host = at ? at + 1 : start;
    parts.login = between(start, at ? at : start);
    const char *path = host + strcspn(host, "/?#");
    parts.host = between(host, path);
    /* An S3 key is not encoded, and may hold any character. */
    const char *end = path + strcspn(path, zg_span_is(parts.scheme, "s3") ? "" : "?#");
    parts.query = *end == '?' ? between(end + 1, end + strcspn(end, "#")) : between(end, end);
    while (end > path && end[-1] == '/')
        end--;
    parts.path = between(path, end);
    return parts;
}

bool zg_same_origin(const char *a, const char *b) {
    zg_address one = zg_address_split(a), other = zg_address_split(b);
    return one.scheme.length == other.scheme.length && one.host.length == other.host.length &&
           !strncasecmp(one.host.text, other.host.text, (size_t)one.host.length);
}

char *zg_address_without_secrets(const char *address) {
    if (!zg_address_is_remote(address))
        return strdup(address);
    zg_address parts = zg_address_split(address);
    const char *rest = parts.path.text + parts.path.length;
    return zg_format_new("%.*s://%.*s%s", parts.scheme.length, parts.scheme.text,
                         (int)(rest - parts.host.text), parts.host.text, rest + strcspn(rest, "#"));
}

char *zg_percent_encode(const char *text, int length, const char *keep) {
    char *encoded = malloc(3 * (size_t)length + 1), *out = encoded;
    if (!encoded)
        return nullptr;
    for (int i = 0; i < length; i++) {
        unsigned char c = (unsigned char)text[i];
        if ((c < 0x80 && isalnum(c)) || strchr("-._~", c) || strchr(keep, c))
            *out++ = (char)c;
        else
            out += snprintf(out, sizeof "%00", "%%%02X", c);
    }
    *out = 0;
    return encoded;
}

void zg_percent_decode(char *text) {
    char *out = text;
    for (; *text; text++) {
        if (*text == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2])) {
            *out++ = (char)strtol((char[]){text[1], text[2], 0}, nullptr, 16);
            text += 2;
        } else {
            *out++ = *text;
        }
    }
    *out = 0;
}

char *zg_format_new(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return length < 0 ? nullptr : text;
}

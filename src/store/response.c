#include "store/response.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/numbers.h"

#define UNKNOWN ZG_UNKNOWN_OFFSET

enum { LONGEST_ERROR_BODY = 64 << 10 };

void zg_fetch_fail(zg_fetch *fetch, zg_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fetch->cause, sizeof fetch->cause, format, arguments);
    va_end(arguments);
    fetch->outcome = ZG_FETCH_FAILED;
    fetch->status = status;
}

void zg_response_reset(zg_response *response, zg_fetch *fetch) {
    *response =
        (zg_response){.fetch = fetch, .length = UNKNOWN, .first = UNKNOWN, .total = UNKNOWN};
    free(fetch->data);
    fetch->data = nullptr;
    fetch->size = 0;
    fetch->status = ZG_OK;
}

/* What follows `name` at the start of `line`, or nullptr. */
static const char *after(const char *line, const char *name) {
    size_t length = strlen(name);
    return strncasecmp(line, name, length) ? nullptr
                                           : line + length + strspn(line + length, " \t=");
}

static uint64_t number(const char *text) {
    uint64_t value = text && isdigit((unsigned char)*text) ? strtoull(text, nullptr, 10) : UNKNOWN;
    return value > INT64_MAX ? UNKNOWN : value;
}

void zg_response_header(zg_response *response, const char *line, size_t size) {
    char text[256];
    snprintf(text, sizeof text, "%.*s", (int)ZG_MIN(size, sizeof text), line);
    text[strcspn(text, "\r\n")] = 0;
    if (after(text, "HTTP/")) {
        zg_response_reset(response, response->fetch); /* a proxy answers first */
        const char *space = strchr(text, ' ');
        response->code = space ? (int)ZG_MIN(number(space + 1), 999) : 0;
    }
    const char *length = after(text, "Content-Length:"), *range = after(text, "Content-Range:");
    const char *encoding = after(text, "Content-Encoding:");
    const char *region = after(text, "x-amz-bucket-region:");
    if (length)
        response->length = number(length);
    if (range) {
        const char *slash = strchr(range, '/');
        response->first = number(after(range, "bytes"));
        response->total = slash ? number(slash + 1) : UNKNOWN;
    }
    if (encoding)
        response->encoded = *encoding && !after(encoding, "identity");
    if (region && zg_s3_is_name(region))
        snprintf(response->region, sizeof response->region, "%s", region);
}

static bool make_room(zg_response *response, size_t size) {
    zg_fetch *fetch = response->fetch;
    if (size <= response->capacity && fetch->data)
        return true;
    size = ZG_MAX(size, 2 * response->capacity);
    uint8_t *grown = realloc(fetch->data, size + 1); /* a listing ends with a zero */
    if (!grown) {
        zg_fetch_fail(fetch, ZG_ERR_MEMORY, "out of memory");
        return false;
    }
    fetch->data = grown;
    response->capacity = size;
    return true;
}

static bool too_large(zg_fetch *fetch) {
    zg_fetch_fail(fetch, ZG_ERR_LIMIT, "it is larger than the limit of %zu bytes",
                  fetch->read.size);
    return false;
}

/* Works out where the body lies in the value, and which of its bytes to keep. */
static bool begin(zg_response *response) {
    const zg_read *read = &response->fetch->read;
    response->begun = true;
    if (response->code == 200) {
        response->first = 0;
        response->total = response->encoded ? UNKNOWN : response->length;
    }
    uint64_t total = response->total;
    if (read->kind == ZG_READ_WHOLE && total != UNKNOWN && total > read->size)
        return too_large(response->fetch);
    response->wanted = read->kind == ZG_READ_RANGE   ? read->offset
                       : read->kind == ZG_READ_WHOLE ? 0
                       : total == UNKNOWN            ? UNKNOWN
                                                     : total - ZG_MIN(total, read->size);
    response->position = response->first != UNKNOWN ? response->first : response->wanted;
    if (response->wanted != UNKNOWN && response->position > response->wanted)
        return false;
    bool exact = read->kind != ZG_READ_WHOLE;
    return make_room(response, exact ? read->size : total == UNKNOWN ? 0 : (size_t)total);
}

static bool append(zg_response *response, const uint8_t *data, size_t size) {
    zg_fetch *fetch = response->fetch;
    if (!make_room(response, fetch->size + size))
        return false;
    memcpy(fetch->data + fetch->size, data, size);
    fetch->size += size;
    return true;
}

static void keep_last(zg_fetch *fetch) {
    size_t kept = ZG_MIN(fetch->size, fetch->read.size);
    memmove(fetch->data, fetch->data + fetch->size - kept, kept);
    fetch->size = kept;
}

/* The tail of a value of unknown length. */
static bool take_tail(zg_response *response, const uint8_t *data, size_t size) {
    zg_fetch *fetch = response->fetch;
    if (response->code == 206)
        return size <= fetch->read.size - fetch->size && append(response, data, size);
    if (fetch->size > 2 * fetch->read.size)
        keep_last(fetch);
    return append(response, data, size);
}

static bool take_error(zg_response *response, const uint8_t *data, size_t size) {
    size_t kept = ZG_MIN(size, sizeof response->excerpt - 1 - response->excerpt_size);
    memcpy(response->excerpt + response->excerpt_size, data, kept);
    response->excerpt_size += kept;
    response->position += size;
    response->satisfied = response->position > LONGEST_ERROR_BODY;
    return !response->satisfied;
}

bool zg_response_body(zg_response *response, const uint8_t *data, size_t size) {
    zg_fetch *fetch = response->fetch;
    if (response->code != 200 && response->code != 206)
        return take_error(response, data, size);
    if (!response->begun && !begin(response))
        return false;
    if (response->wanted == UNKNOWN)
        return take_tail(response, data, size);
    size_t skip = response->position < response->wanted
                      ? (size_t)ZG_MIN(size, response->wanted - response->position)
                      : 0;
    size_t room = fetch->read.size - fetch->size, kept = ZG_MIN(size - skip, room);
    response->position += size;
    if (!append(response, data + skip, kept))
        return false;
    if (size - skip <= room)
        return true;
    if (fetch->read.kind == ZG_READ_WHOLE)
        return too_large(fetch);
    /* With no Content-Range, too many bytes could be any bytes. */
    response->satisfied = response->first != UNKNOWN;
    return false;
}

bool zg_response_finish(zg_response *response) {
    zg_fetch *fetch = response->fetch;
    if (!response->begun && !begin(response))
        return false;
    bool has_end = response->position == response->total;
    if (fetch->read.kind == ZG_READ_TAIL)
        keep_last(fetch);
    bool complete = fetch->read.kind == ZG_READ_WHOLE
                        ? has_end || (response->code == 200 && response->total == UNKNOWN)
                        : has_end || fetch->size == fetch->read.size ||
                              (fetch->read.kind == ZG_READ_TAIL && response->total == UNKNOWN);
    if (complete) {
        fetch->outcome = ZG_FETCH_FOUND;
        fetch->offset = response->wanted;
        fetch->total = response->total;
        fetch->data[fetch->size] = 0;
    }
    return complete;
}

void zg_response_error_code(const zg_response *response, char code[48]) {
    const char *start = strstr(response->excerpt, "<Code>");
    size_t length = 0;
    for (const char *c = start ? start + strlen("<Code>") : ""; length < 47; c++) {
        if (!isalpha((unsigned char)*c))
            break;
        code[length++] = *c;
    }
    code[length] = 0;
}

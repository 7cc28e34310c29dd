#include "base/text_stream.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    char **text;
    size_t *size, capacity;
    bool failed;
} sink;

static ssize_t append(void *context, const char *bytes, size_t count) {
    sink *out = context;
    if (!out->failed && *out->size + count >= out->capacity) {
        out->capacity = 2 * (*out->size + count) + 1;
        char *grown = realloc(*out->text, out->capacity);
        out->failed = !grown;
        *out->text = grown ? grown : *out->text;
    }
    if (out->failed)
        return 0;
    memcpy(*out->text + *out->size, bytes, count);
    *out->size += count;
    (*out->text)[*out->size] = 0;
    return (ssize_t)count;
}

static int finish(void *context) {
    sink *out = context;
    append(out, "", 0);
    int result = out->failed ? EOF : 0;
    free(out);
    return result;
}

FILE *zg_text_stream(char **text, size_t *size) {
    *text = nullptr;
    *size = 0;
    sink *out = malloc(sizeof *out);
    if (!out)
        return nullptr;
    *out = (sink){.text = text, .size = size};
    FILE *stream = fopencookie(out, "w", (cookie_io_functions_t){.write = append, .close = finish});
    if (!stream)
        free(out);
    return stream;
}

#include "render/writer.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

void zg_writer_clear(zg_writer *writer) {
    writer->word_count = 0;
    writer->step_count = 0;
    zg_writer_add(writer, &(int32_t){}, sizeof(int32_t)); /* so that word 0 can mean "none" */
}

void zg_writer_close(zg_writer *writer) {
    free(writer->words);
    free(writer->steps);
}

int32_t *zg_writer_reserve(zg_writer *writer, size_t count, int *at) {
    size_t end = writer->word_count + count;
    if (!writer->failed && end > writer->word_room) {
        writer->word_room = ZG_MAX(2 * end, (size_t)1 << 14);
        int32_t *words =
            end < INT32_MAX ? realloc(writer->words, writer->word_room * sizeof *words) : nullptr;
        writer->failed = !words;
        if (words)
            writer->words = words;
    }
    *at = 0;
    if (writer->failed)
        return nullptr;
    *at = (int)writer->word_count;
    writer->word_count = end;
    return writer->words + *at;
}

int zg_writer_add(zg_writer *writer, const void *data, size_t bytes) {
    int at = 0;
    int32_t *words = zg_writer_reserve(writer, bytes / sizeof *words, &at);
    if (words)
        memcpy(words, data, bytes);
    return at;
}

void zg_writer_add_step(zg_writer *writer, const void *step, size_t bytes) {
    int at = zg_writer_add(writer, step, bytes);
    int *steps = realloc(writer->steps, (size_t)(writer->step_count + 1) * sizeof *steps);
    writer->failed |= !steps;
    if (steps) {
        writer->steps = steps;
        steps[writer->step_count++] = at;
    }
}

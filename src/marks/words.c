#include "marks/words.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

static uint32_t hash_of(const unsigned char *word, size_t length) {
    uint64_t hash = length, part = 0;
    for (; length >= sizeof part; word += sizeof part, length -= sizeof part) {
        memcpy(&part, word, sizeof part);
        hash = zg_mix64(hash ^ part);
    }
    for (part = 0; length > 0; length--)
        part = part << 8 | word[length - 1];
    return (uint32_t)zg_mix64(hash ^ part << 8);
}

static bool double_slots(zg_words *words) {
    size_t count = ZG_MAX(2 * words->slot_count, 16);
    size_t *starts = realloc(words->starts, (count / 2 + 1) * sizeof *starts);
    if (!starts)
        return false;
    starts[0] = 0;
    words->starts = starts;
    uint64_t *slots = calloc(count, sizeof *slots);
    if (!slots)
        return false;
    for (size_t old = 0; old < words->slot_count; old++) {
        if (!words->slots[old])
            continue;
        size_t at = words->slots[old] >> 32 & (count - 1);
        while (slots[at])
            at = (at + 1) & (count - 1);
        slots[at] = words->slots[old];
    }
    free(words->slots);
    words->slots = slots;
    words->slot_count = count;
    return true;
}

static bool append(zg_words *words, const void *word, size_t length) {
    size_t start = words->starts[words->count], end = start + length + 1;
    if (end > words->byte_capacity) {
        char *bytes = realloc(words->bytes, 2 * end);
        if (!bytes)
            return false;
        words->bytes = bytes;
        words->byte_capacity = 2 * end;
    }
    memcpy(words->bytes + start, word, length);
    words->bytes[end - 1] = 0;
    words->starts[++words->count] = end;
    return true;
}

bool zg_words_add(zg_words *words, const void *word, size_t length, uint32_t *number) {
    if (2 * words->count >= words->slot_count && !double_slots(words))
        return false;
    uint64_t hash = hash_of(word, length);
    size_t mask = words->slot_count - 1, at = hash & mask;
    for (; words->slots[at]; at = (at + 1) & mask) {
        *number = (uint32_t)words->slots[at] - 1;
        if (words->slots[at] >> 32 == hash && zg_words_length(words, *number) == length &&
            !memcmp(zg_words_at(words, *number), word, length))
            return true;
    }
    if (!append(words, word, length))
        return false;
    words->slots[at] = hash << 32 | words->count;
    *number = (uint32_t)words->count - 1;
    return true;
}

void zg_words_clear(zg_words *words) {
    free(words->bytes);
    free(words->starts);
    free(words->slots);
    *words = (zg_words){0};
}

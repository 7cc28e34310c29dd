#include "marks/words.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

enum { SHORT = 11 };

/* A short word is its own key, so finding it reads one slot and nothing else. A longer word's key
 * is its hash. */
typedef struct zg_word_slot {
    uint64_t head;
    uint32_t tail;   /* ends with the length, or 255 */
    uint32_t number; /* from 1; 0 if the slot is free */
} slot;

static uint64_t pack(const unsigned char *bytes, size_t count) {
    uint64_t packed = 0;
    if (count >= sizeof packed)
        memcpy(&packed, bytes, sizeof packed);
    else
        while (count-- > 0)
            packed = packed << 8 | bytes[count];
    return packed;
}

static slot key_of(const unsigned char *word, size_t length) {
    slot key = {.head = pack(word, length), .tail = length > SHORT ? 255 : (uint32_t)length};
    for (size_t at = sizeof key.head; at < length; at += sizeof key.head)
        if (length > SHORT)
            key.head = zg_mix64(key.head) ^ pack(word + at, length - at);
        else
            key.tail |= (uint32_t)pack(word + at, length - at) << 8;
    return key;
}

static size_t home_of(slot key, size_t slot_count) {
    return zg_mix64(key.head + key.tail * 0x9e3779b97f4a7c15U) & (slot_count - 1);
}

static bool double_slots(zg_words *words) {
    size_t count = ZG_MAX(2 * words->slot_count, 16);
    size_t *starts = realloc(words->starts, (count / 2 + 1) * sizeof *starts);
    if (!starts)
        return false;
    starts[0] = 0;
    words->starts = starts;
    slot *slots = calloc(count, sizeof *slots);
    if (!slots)
        return false;
    for (size_t old = 0; old < words->slot_count; old++) {
        if (!words->slots[old].number)
            continue;
        size_t at = home_of(words->slots[old], count);
        while (slots[at].number)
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
    slot key = key_of(word, length);
    size_t at = home_of(key, words->slot_count);
    for (; words->slots[at].number; at = (at + 1) & (words->slot_count - 1)) {
        const slot *held = &words->slots[at];
        *number = held->number - 1;
        if (held->head == key.head && held->tail == key.tail &&
            (length <= SHORT || (zg_words_length(words, *number) == length &&
                                 !memcmp(zg_words_at(words, *number), word, length))))
            return true;
    }
    if (!append(words, word, length))
        return false;
    key.number = (uint32_t)words->count;
    words->slots[at] = key;
    *number = (uint32_t)words->count - 1;
    return true;
}

void zg_words_clear(zg_words *words) {
    free(words->bytes);
    free(words->starts);
    free(words->slots);
    *words = (zg_words){};
}

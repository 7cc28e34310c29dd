/* A set of byte strings, numbered in order of arrival. Start from `zg_words words = {}`. */
#ifndef ZG_MARKS_WORDS_H
#define ZG_MARKS_WORDS_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    char *bytes;    /* the words, each followed by a 0 */
    size_t *starts; /* count + 1 offsets into `bytes` */
    struct zg_word_slot *slots;
    size_t count, slot_count, byte_capacity;
} zg_words;

/* Finds or adds a word. False if out of memory. */
bool zg_words_add(zg_words *words, const void *word, size_t length, uint32_t *number);

static inline const char *zg_words_at(const zg_words *words, size_t number) {
    return words->bytes + words->starts[number];
}

static inline size_t zg_words_length(const zg_words *words, size_t number) {
    return words->starts[number + 1] - words->starts[number] - 1;
}

void zg_words_clear(zg_words *words);

#endif

#include "store/zip_directory.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "store/bytes.h"

enum {
    END_SIZE = 22,
    LOCATOR_SIZE = 20,
    END64_SIZE = 56,
    RECORD_SIZE = 46,
    TAIL_SIZE = 128 << 10, /* holds the longest comment, and often the whole directory */
    MAX_DIRECTORY_BYTES = 1 << 30
};

typedef struct {
    zg_zip_directory *directory;
    uint64_t offset, size; /* of the central directory */
} reading;

static zg_status broken(zg_error *err) {
    return zg_fail(err, ZG_ERR_FORMAT, "the zip's table of contents is broken");
}

/* Sizes and offsets that do not fit 32 bits follow in an extra field, in this order. */
static void read_zip64_field(const uint8_t *extra, size_t size, zg_zip_entry *entry) {
    uint64_t *values[] = {&entry->size, &entry->packed_size, &entry->header};
    while (size >= 4 && zg_load16(extra + 2) <= size - 4) {
        size_t length = 4 + zg_load16(extra + 2), at = 4;
        for (size_t i = 0; zg_load16(extra) == 1 && i < ZG_COUNT(values); i++) {
            if (*values[i] == UINT32_MAX && at + 8 <= length) {
                *values[i] = zg_load64(extra + at);
                at += 8;
            }
        }
        extra += length;
        size -= length;
    }
}

/* Returns the name without what tools put in front of it. */
static const char *copy_name(char *out, const uint8_t *name, size_t length) {
    memcpy(out, name, length);
    out[length] = 0;
    for (char *slash = out; (slash = strchr(slash, '\\'));)
        *slash = '/';
    while (*out == '/' || !strncmp(out, "./", 2))
        out++;
    return out;
}

static bool is_data_file(const char *name) {
    const char *slash = strrchr(name, '/'), *last = slash ? slash + 1 : name;
    return *last && strcmp(last, ".DS_Store") != 0 && strncmp(name, "__MACOSX/", 9) != 0;
}

static int by_header(const void *a, const void *b) {
    const zg_zip_entry *one = a, *other = b;
    return (one->header > other->header) - (one->header < other->header);
}

static int by_name(const void *a, const void *b) {
    int order = strcmp(((const zg_zip_entry *)a)->name, ((const zg_zip_entry *)b)->name);
    return order ? order : by_header(a, b);
}

static void arrange(zg_zip_directory *directory, uint64_t end) {
    zg_zip_entry *entries = directory->entries;
    size_t count = directory->count;
    qsort(entries, count, sizeof *entries, by_header);
    for (size_t i = 0; i < count; i++)
        entries[i].end = i + 1 < count ? entries[i + 1].header : end;
    qsort(entries, count, sizeof *entries, by_name);
    /* A writer that changes a value appends it again: the last one counts. */
    directory->count = 0;
    for (size_t i = 0; i < count; i++)
        if (is_data_file(entries[i].name) &&
            (i + 1 == count || strcmp(entries[i].name, entries[i + 1].name) != 0))
            memmove(&entries[directory->count++], &entries[i], sizeof *entries);
}

static zg_status parse_directory(const reading *state, const uint8_t *at, zg_error *err) {
    zg_zip_directory *directory = state->directory;
    size_t left = (size_t)state->size;
    directory->entries = calloc(left / RECORD_SIZE + 1, sizeof *directory->entries);
    char *names = directory->names = malloc(left + 1);
    if (!directory->entries || !names)
        return zg_out_of_memory(err);
    while (left) {
        if (left < RECORD_SIZE || memcmp(at, "PK\1\2", 4) != 0)
            return broken(err);
        size_t name_size = zg_load16(at + 28), extra_size = zg_load16(at + 30);
        size_t size = RECORD_SIZE + name_size + extra_size + zg_load16(at + 32);
        if (size > left)
            return broken(err);
        zg_zip_entry *entry = &directory->entries[directory->count++];
        entry->name = copy_name(names, at + RECORD_SIZE, name_size);
        entry->encrypted = at[8] & 1;
        entry->method = (uint16_t)zg_load16(at + 10);
        entry->crc = zg_load32(at + 16);
        entry->packed_size = zg_load32(at + 20);
        entry->size = zg_load32(at + 24);
        entry->header = zg_load32(at + 42);
        read_zip64_field(at + RECORD_SIZE + name_size, extra_size, entry);
        if (entry->header > state->offset)
            return broken(err);
        names += name_size + 1;
        at += size;
        left -= size;
    }
    arrange(directory, state->offset);
    return ZG_OK;
}

static const uint8_t *find_end_record(const zg_bytes *tail) {
    for (size_t size = END_SIZE; size <= tail->size; size++) {
        const uint8_t *at = tail->data + tail->size - size;
        if (!memcmp(at, "PK\5\6", 4) && END_SIZE + zg_load16(at + 20) <= size)
            return at;
    }
    return nullptr;
}

static zg_status take_tail(void *context, [[maybe_unused]] size_t position, const zg_bytes *tail,
                           [[maybe_unused]] int worker, zg_error *err) {
    reading *state = context;
    if (tail->absent)
        return zg_fail(err, ZG_ERR_NOT_FOUND, "no such file");
    const uint8_t *end = find_end_record(tail);
    if (!end)
        return zg_fail(err, ZG_ERR_FORMAT, "this file is not a zip, or is one that was cut short");
    uint32_t disk = zg_load16(end + 4);
    state->size = zg_load32(end + 12);
    state->offset = zg_load32(end + 16);
    if (end - tail->data >= LOCATOR_SIZE + END64_SIZE && !memcmp(end - LOCATOR_SIZE, "PK\6\7", 4)) {
        end -= LOCATOR_SIZE + END64_SIZE;
        if (memcmp(end, "PK\6\6", 4) != 0)
            return broken(err);
        disk = zg_load32(end + 16);
        state->size = zg_load64(end + 40);
        state->offset = zg_load64(end + 48);
    }
    if (disk != 0)
        return zg_fail(err, ZG_ERR_UNSUPPORTED, "a zip split into several files is not supported");
    if (state->offset > INT64_MAX)
        return broken(err);
    if (state->size > MAX_DIRECTORY_BYTES)
        return zg_fail(err, ZG_ERR_LIMIT, "the zip's table of contents is past the limit of 1 GiB");
    if (state->offset >= tail->offset && state->offset - tail->offset + state->size <= tail->size)
        return parse_directory(state, tail->data + (state->offset - tail->offset), err);
    return ZG_OK;
}

static zg_status take_directory(void *context, [[maybe_unused]] size_t position,
                                const zg_bytes *bytes, [[maybe_unused]] int worker, zg_error *err) {
    return bytes->absent ? broken(err) : parse_directory(context, bytes->data, err);
}

zg_status zg_zip_directory_read(zg_store *file, const zg_io *io, zg_zip_directory *directory,
                                zg_error *err) {
    reading state = {.directory = directory};
    zg_read read = {.key = "", .kind = ZG_READ_TAIL, .size = TAIL_SIZE};
    zg_read_batch batch = {.reads = &read, .count = 1, .sink = take_tail, .context = &state};
    ZG_TRY(zg_store_read(file, &batch, io, err));
    if (directory->entries)
        return ZG_OK;
    if (!state.size)
        return zg_fail(err, ZG_ERR_NOT_FOUND, "the zip is empty");
    read = (zg_read){.key = "", .kind = ZG_READ_RANGE, .offset = state.offset, .size = state.size};
    batch.sink = take_directory;
    return zg_store_read(file, &batch, io, err);
}

void zg_zip_directory_clear(zg_zip_directory *directory) {
    free(directory->entries);
    free(directory->names);
    *directory = (zg_zip_directory){};
}

size_t zg_zip_seek(const zg_zip_directory *directory, const char *name) {
    size_t low = 0, high = directory->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(directory->entries[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A whole store, opened as an image and read. The input is its files: each is "\n@", a key, a line
 * break and the contents. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "ome/ome.h"
#include "scratch.h"

enum { MOST_FILES = 24, LARGEST_CHUNK = 1 << 16 };

static const zg_io io = {.buffer_bytes = 1 << 22};

static void write_files(const char *at, const char *end) {
    for (int i = 0; i < MOST_FILES && at < end; i++) {
        const char *next = memmem(at, (size_t)(end - at), "\n@", 2), *stop = next ? next : end;
        const char *contents = memchr(at, '\n', (size_t)(stop - at));
        if (contents) {
            char key[64];
            snprintf(key, sizeof key, "%.*s", (int)(contents - at), at);
            scratch_write(key, contents + 1, (size_t)(stop - contents - 1));
        }
        at = next ? next + 2 : end;
    }
}

typedef struct {
    const zg_level *level;
    int rank;
    zg_chunk_index index;
} reading;

/* The sanitizer sees whether the chunk's far corner is there. */
static zg_status touch(void *context, [[maybe_unused]] size_t position, const zg_chunk *chunk,
                       [[maybe_unused]] zg_error *err) {
    const reading *read = context;
    int64_t last = 0;
    for (int axis = 0; axis < read->rank; axis++) {
        int64_t length = read->level->chunk[axis];
        int64_t inside = ZG_MIN(length, read->level->shape[axis] - read->index.at[axis] * length);
        last += (inside - 1) * chunk->stride[axis];
    }
    int64_t width = (int64_t)zg_dtype_size(read->level->dtype);
    (void)((const volatile char *)chunk->data)[last * width + width - 1];
    return ZG_OK;
}

static void read_corners(const zg_image *image) {
    for (int number = 0; number < image->level_count; number++) {
        const zg_level *level = &image->levels[number];
        reading corners[2] = {{level, image->rank, {{0}}}, {level, image->rank, {{0}}}};
        double size = 1;
        for (int axis = 0; axis < image->rank; axis++) {
            size *= (double)level->chunk[axis];
            corners[1].index.at[axis] = (level->shape[axis] - 1) / level->chunk[axis];
        }
        for (int i = 0; i < 2 && size <= LARGEST_CHUNK; i++)
            zg_image_read(image, number,
                          &(zg_chunk_batch){&corners[i].index, 1, touch, &corners[i]}, &io,
                          &(zg_error){});
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *folder = scratch_reset();
    write_files((const char *)data, (const char *)data + size);
    zg_ome_source source;
    zg_error err = {};
    if (zg_ome_open(folder, &io, &source, &err) != ZG_OK) {
        if (!*err.message)
            abort();
        return 0;
    }
    for (int i = 0; i < source.count; i++) {
        const zg_image *image = source.images[i];
        read_corners(image);
        zg_image *labels = nullptr;
        if (image->label_name_count && image->source->open_labels(image->state, *image->label_names,
                                                                  &io, &labels, &err) == ZG_OK)
            read_corners(labels);
        zg_image_close(&labels);
    }
    zg_ome_close(&source);
    return 0;
}

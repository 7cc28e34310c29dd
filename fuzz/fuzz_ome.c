/* OME attributes over arrays that are known to be sound, through everything that trusts them: the
 * level contract, plates, scenes, labels and measuring. The input's lines are the attributes of the
 * root, of the groups under it, and of the images under those. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "align/contract.h"
#include "align/measure.h"
#include "align/patch.h"
#include "base/numbers.h"
#include "ome/ome.h"
#include "scratch.h"

static const zg_io io = {.buffer_bytes = 1 << 22};

static const struct {
    const char *path;
    int line;
} groups[] = {{".", 0}, {"A/1", 1}, {"labels", 1}, {"A/1/0", 2}, {"labels/a", 2}};

static void write_in(const char *group, const char *name, const void *data, size_t size) {
    char key[64];
    snprintf(key, sizeof key, "%s/%s", group, name);
    scratch_write(key + (*group == '.' ? 2 : 0), data, size);
}

/* Levels "0" and "1", of 2 x 8 x 8 and 2 x 4 x 4 bytes. */
static void write_arrays(const char *group) {
    for (int level = 0; level < 2; level++) {
        char text[256], name[16];
        uint8_t voxels[2 * 8 * 8];
        int side = 8 >> level;
        int length =
            snprintf(text, sizeof text,
                     "{\"zarr_format\":2,\"shape\":[2,%d,%d],\"chunks\":[2,%d,%d],"
                     "\"dtype\":\"|u1\",\"compressor\":null,\"fill_value\":0,\"order\":\"C\"}",
                     side, side, side, side);
        snprintf(name, sizeof name, "%d/.zarray", level);
        write_in(group, name, text, (size_t)length);
        for (size_t i = 0; i < sizeof voxels; i++)
            voxels[i] = (uint8_t)zg_mix64(i);
        snprintf(name, sizeof name, "%d/0.0.0", level);
        write_in(group, name, voxels, sizeof voxels >> 2 * level);
    }
}

static void write_attributes(const char *text, size_t size) {
    const char *end = text + size;
    for (int line = 0; line < 3; line++) {
        const char *stop = memchr(text, '\n', (size_t)(end - text));
        size_t length = (size_t)((stop ? stop : end) - text);
        for (size_t i = 0; i < ZG_COUNT(groups); i++)
            if (groups[i].line == line)
                write_in(groups[i].path, ".zattrs", length ? text : "{}", length ? length : 2);
        text = stop ? stop + 1 : end;
    }
}

static void exercise(const zg_image *image) {
    zg_affine inverse;
    if (image->level_count < 1 || !zg_affine_invert(&image->to_world, &inverse))
        abort();
    for (int level = 0; level < image->level_count; level++) {
        zg_breach breaches[ZG_MAX_BREACHES];
        for (int axis = 0; axis < image->rank; axis++) {
            const zg_level *own = &image->levels[level];
            if (!(own->scale[axis] > 0 && isfinite(own->scale[axis] + own->shift[axis]) &&
                  own->shape[axis] > 0 && own->chunk[axis] > 0))
                abort();
            zg_contract_breaches(image, level, axis, breaches);
        }
        zg_lattice lattice = zg_lattice_of(image, level);
        zg_extent corner = zg_extent_around(&lattice, (double[3]){}, (int64_t[]){24, 24, 2});
        zg_patch patch;
        zg_patch_read(&(zg_volume){.image = image, .io = &io}, level, &corner, &patch, nullptr);
        free(patch.values);
    }
    zg_level_measurement levels[ZG_MAX_LEVELS];
    if (zg_ome_stored_image(image) == image && image->level_count < 4)
        zg_measure_levels(image, &io, levels, nullptr);
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

/* Changed bytes mostly break the syntax, so every other change puts an awkward value for a number.
 */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    static const char *const awkward[] = {"0",     "1",      "-1",  "2",    "0.999", "1.5",
                                          "7",     "1023",   "1e9", "1e11", "-1e14", "1e-9",
                                          "1e308", "1e-308", "NaN", "null", "[]",    "\"x\""};
    static const char digits[] = "-.0123456789";
    uint64_t random = zg_mix64(seed);
    const char *value = awkward[(random >> 32) % ZG_COUNT(awkward)];
    size_t length = strlen(value), start = 1 + (random >> 1) % (size + 1);
    while (start < size && !(strchr("[,:", data[start - 1]) && strchr(digits, data[start])))
        start++;
    if (random & 1 || start >= size || size + length > capacity)
        return LLVMFuzzerMutate(data, size, capacity);
    size_t end = start;
    while (end < size && strchr(digits, data[end]))
        end++;
    memmove(data + start + length, data + end, size - end);
    for (size_t i = 0; i < length; i++)
        data[start + i] = (uint8_t)value[i];
    return size - (end - start) + length;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *folder;
    if (!folder) {
        folder = scratch_reset();
        for (size_t i = 0; i < ZG_COUNT(groups); i++)
            write_arrays(groups[i].path);
    }
    write_attributes((const char *)data, size);
    char address[256];
    snprintf(address, sizeof address, "%s%s", folder,
             memmem(data, size, "stage", 5) ? "#stage" : "");
    zg_ome_source source;
    if (zg_ome_open(address, &io, &source, nullptr) != ZG_OK)
        return 0;
    for (int i = 0; i < source.count; i++) {
        const zg_image *image = source.images[i];
        zg_image *labels = nullptr;
        exercise(image);
        if (image->label_name_count && image->source->open_labels(image->state, *image->label_names,
                                                                  &io, &labels, nullptr) == ZG_OK)
            exercise(labels);
        zg_image_close(&labels);
    }
    zg_ome_close(&source);
    return 0;
}

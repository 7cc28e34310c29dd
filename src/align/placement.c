#include "align/placement.h"

#include <stdlib.h>
#include <string.h>

#include "align/measure.h"

static zg_status read_through(void *state, int level, const zg_chunk_batch *batch, const zg_io *io,
                              zg_error *err) {
    const zg_image *original = state;
    return original->source->read(original->state, level, batch, io, err);
}

static zg_status open_labels_through(void *state, const char *name, const zg_io *io,
                                     zg_image **labels, zg_error *err) {
    const zg_image *original = state;
    if (!original->source->open_labels)
        return zg_fail(err, ZG_ERR_NOT_FOUND, "\"%s\" has no label images", original->name);
    return original->source->open_labels(original->state, name, io, labels, err);
}

static const zg_chunk_source placed_source = {read_through, open_labels_through, nullptr};

static void *copy_of(const void *items, size_t count, size_t size, bool *complete) {
    void *copy = items && count ? reallocarray(nullptr, count, size) : nullptr;
    if (copy)
        memcpy(copy, items, count * size);
    *complete &= copy || !items || !count;
    return copy;
}

/* False if memory ran out; `copy` can be closed either way. */
static bool copy_model(const zg_image *image, zg_image *copy) {
    uint64_t serial = copy->serial;
    bool complete = true;
    *copy = *image;
    copy->serial = serial;
    copy->source = &placed_source;
    copy->state = (void *)image;
    copy->times = copy_of(image->times, (size_t)zg_image_size(image, image->time_axis),
                          sizeof *image->times, &complete);
    copy->channels =
        copy_of(image->channels, image->channel_count, sizeof *image->channels, &complete);
    copy->label_colors = copy_of(image->label_colors, image->label_color_count,
                                 sizeof *image->label_colors, &complete);
    copy->captions =
        copy_of(image->captions, image->caption_count, sizeof *image->captions, &complete);
    copy->label_names = (char **)copy_of((const void *)image->label_names, image->label_name_count,
                                         sizeof *image->label_names, &complete);
    copy->label_name_count = copy->label_names ? image->label_name_count : 0;
    for (size_t i = 0; i < copy->label_name_count; i++)
        complete &= (copy->label_names[i] = strdup(image->label_names[i])) != nullptr;
    return complete;
}

static void apply_convention(zg_image *image, zg_placement placement) {
    for (zg_level *level = image->levels + 1; level < image->levels + image->level_count; level++)
        for (int axis = 0; axis < image->rank; axis++)
            level->shift[axis] =
                placement == ZG_PLACEMENT_AVERAGED ? (level->scale[axis] - 1) / 2 : 0;
}

static zg_status apply_measurement(const zg_image *image, zg_image *placed, const zg_io *io,
                                   zg_error *err) {
    zg_level_measurement measured[ZG_MAX_LEVELS];
    ZG_TRY(zg_measure_levels(image, io, measured, err));
    for (int level = 1; level < image->level_count; level++)
        if (measured[level].verdict == ZG_LEVEL_MISPLACED)
            placed->levels[level] = measured[level].placed;
    return ZG_OK;
}

zg_status zg_align_place(const zg_image *image, zg_placement placement, const zg_io *io,
                         zg_image **placed, zg_error *err) {
    zg_status status = ZG_OK;
    *placed = zg_image_new();
    if (!*placed || !copy_model(image, *placed))
        status = zg_out_of_memory(err);
    else if (placement == ZG_PLACEMENT_MEASURED)
        status = apply_measurement(image, *placed, io, err);
    else if (placement != ZG_PLACEMENT_METADATA)
        apply_convention(*placed, placement);
    if (status != ZG_OK)
        zg_image_close(placed);
    return status;
}

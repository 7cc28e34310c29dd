#include "image/image.h"

#include <stdlib.h>

#include "image/chunk_cache.h"

zg_image *zg_image_new(void) {
    static _Atomic uint64_t last_serial;
    zg_image *image = calloc(1, sizeof *image);
    if (!image)
        return nullptr;
    image->serial = ++last_serial;
    image->channel_axis = image->time_axis = -1;
    for (int axis = 0; axis < 3; axis++)
        image->space_axis[axis] = -1;
    for (int axis = 0; axis < ZG_MAX_RANK; axis++) {
        image->default_index[axis] = -1;
        image->axes[axis].step = 1;
    }
    image->to_world = zg_affine_identity();
    return image;
}

void zg_image_close(zg_image **image) {
    zg_image *closing = *image;
    if (!closing)
        return;
    if (closing->source && closing->source->close)
        closing->source->close(closing->state);
    for (size_t i = 0; i < closing->label_name_count; i++)
        free(closing->label_names[i]);
    free((void *)closing->label_names);
    free(closing->times);
    free(closing->channels);
    free(closing->label_colors);
    free(closing->captions);
    free(closing);
    *image = nullptr;
}

zg_status zg_image_read(const zg_image *image, int level, const zg_chunk_batch *batch,
                        const zg_io *io, zg_error *err) {
    return zg_image_read_keeping(image, level, batch, nullptr, io, err);
}

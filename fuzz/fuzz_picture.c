/* The input is a PNG or JPEG file, as the zoom test reads frames and masks. */
#include <stdlib.h>

#include "output/decode.h"
#include "scratch.h"

enum { MOST_PIXELS = 1 << 16 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    scratch_reset();
    const char *path = scratch_write("frame", data, size);
    int shape[2] = {0, 0};
    if (zg_picture_read(path, shape, nullptr, nullptr) != ZG_OK ||
        shape[0] * shape[1] > MOST_PIXELS)
        return 0;
    uint8_t *rgb = malloc((size_t)shape[0] * (size_t)shape[1] * 3);
    if (rgb)
        zg_picture_read(path, shape, rgb, nullptr);
    free(rgb);
    return 0;
}

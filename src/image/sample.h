/* A channel's values, judged from a fixed, bounded sample of the source. The result depends on the
 * data alone: not on the view, the caches or the other channels asked for. */
#ifndef ZG_IMAGE_SAMPLE_H
#define ZG_IMAGE_SAMPLE_H

#include "image/image.h"

enum { ZG_HISTOGRAM_BINS = 256 };

/* The fill value, NaN and infinities are left out. */
typedef struct {
    double window[2];       /* automatic, and deaf to hot pixels; always finite and ascending */
    double threshold;       /* best parts dark from bright (Otsu); strictly inside the window */
    double least, greatest; /* the ends of the histogram; the window's if nothing was found */
    uint32_t bins[ZG_HISTOGRAM_BINS];
    size_t count; /* values in the histogram; 0 if only fill was found */
} zg_sample;

/* `channels` are indices on the channel axis (0 if there is none); `samples` has one for each. */
zg_status zg_image_sample(const zg_image *image, const int64_t *channels, size_t count,
                          zg_sample *samples, const zg_io *io, zg_error *err);

#endif

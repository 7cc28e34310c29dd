/* Moving an image's coarse levels to where a convention, or their pixels, put them. */
#ifndef ZG_ALIGN_PLACEMENT_H
#define ZG_ALIGN_PLACEMENT_H

#include "image/image.h"

typedef enum {
    ZG_PLACEMENT_METADATA,
    ZG_PLACEMENT_AVERAGED, /* shift = (scale - 1) / 2 */
    ZG_PLACEMENT_STRIDED,  /* shift = 0 */
    ZG_PLACEMENT_MEASURED  /* as `check` finds; an axis that it cannot measure stays */
} zg_placement;

/* A new image with its own serial that reads through `image`, which must outlive it. It serves
 * label images too. Its open_labels gives labels where their own metadata puts them. */
zg_status zg_align_place(const zg_image *image, zg_placement placement, const zg_io *io,
                         zg_image **placed, zg_error *err);

#endif

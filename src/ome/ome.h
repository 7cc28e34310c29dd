/* Opens OME-Zarr of any version, and bare Zarr arrays, as images. */
#ifndef ZG_OME_OME_H
#define ZG_OME_OME_H

#include "image/image.h"

enum { ZG_OME_MAX_IMAGES = 16, ZG_OME_NOTICE_SIZE = 1024 };

/* What an address holds. */
typedef struct {
    /* One image, or those of a 0.6 scene, each with its own to_world. The space axes of an image
     * all carry the unit of its world coordinates. */
    zg_image *images[ZG_OME_MAX_IMAGES];
    int count;
    /* For the user, or "": which of several images was chosen, or what was left out. Escaped. */
    char notice[ZG_OME_NOTICE_SIZE];
} zg_ome_source;

/* Opens an image, label image, plate (as one mosaic), well, container, scene or bare array. The
 * caller closes each image, in any order. After a failure there are none. */
zg_status zg_ome_open(const char *address, const zg_io *io, zg_ome_source *source, zg_error *err);

/* Closes the images that are still in `source`. */
void zg_ome_close(zg_ome_source *source);

#endif

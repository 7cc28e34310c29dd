/* Opens OME-Zarr of any version, and bare Zarr arrays, as images. */
#ifndef ZG_OME_OME_H
#define ZG_OME_OME_H

#include "image/image.h"
#include "zarr/array.h"

enum { ZG_OME_MAX_IMAGES = 16, ZG_OME_NOTICE_SIZE = 1024 };

/* What an address holds. */
typedef struct {
    /* One image, or those of a 0.6 scene, each with its own to_world. The space axes of an image
     * all carry the unit of its world coordinates. */
    zg_image *images[ZG_OME_MAX_IMAGES];
    int count;
    const char *kind;           /* "image", "plate", "scene" and so on, for people */
    char version[ZG_NAME_SIZE]; /* of OME-Zarr, as the store states it; may be "" */
    /* For the user, or "": which of several images was chosen, or what was left out. Escaped. */
    char notice[ZG_OME_NOTICE_SIZE];
} zg_ome_source;

/* Opens an image, label image, plate (as one mosaic), well, container, scene or bare array. The
 * caller closes each image, in any order. After a failure there are none.
 * The address may end in "#WORD,WORD": each picks an image of a container, a multiscale, a
 * coordinate system or a plate's acquisition. */
zg_status zg_ome_open(const char *address, const zg_io *io, zg_ome_source *source, zg_error *err);

/* Closes the images that are still in `source`. */
void zg_ome_close(zg_ome_source *source);

/* The stored image that `image` is made from: itself, or a typical field or tile. nullptr if it
 * did not come from a store. It lives as long as `image`. */
const zg_image *zg_ome_stored_image(const zg_image *image);

/* Of a stored image: the array that holds a level. */
const zg_array_info *zg_ome_array(const zg_image *stored, int level);

/* Of a stored image: the scale and translation that a dataset's metadata needs to put `level` where
 * it is, with a number for each of the store's axes. Returns how many; 0 if no such pair can. */
int zg_ome_dataset_transform(const zg_image *stored, const zg_level *level,
                             double scale[ZG_MAX_RANK], double translation[ZG_MAX_RANK]);

#endif

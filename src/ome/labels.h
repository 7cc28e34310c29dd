/* Label images: finding them, and placing them over their image. */
#ifndef ZG_OME_LABELS_H
#define ZG_OME_LABELS_H

#include "ome/multiscale.h"

/* The label images in the group at `path`, which may be absent. */
zg_status zg_ome_labels_list(const zg_ome_reader *reader, const char *path, zg_names *names,
                             zg_error *err);

/* Makes them the image's label_names. A broken group costs only a notice. */
zg_status zg_ome_labels_name(const zg_ome_reader *reader, const char *path, zg_image *image,
                             zg_error *err);

/* The same, for the image that they belong to. */
zg_status zg_ome_labels_attach(const zg_ome_reader *reader, zg_multiscale *owner, const char *path,
                               zg_error *err);

/* Opens one of them, in the world of its image. */
zg_status zg_ome_labels_open(const zg_multiscale *owner, const char *name, const zg_io *io,
                             zg_image **labels, zg_error *err);

/* Makes an image of integers a label image, with the store's colours if it has any. */
zg_status zg_ome_labels_mark(zg_multiscale *multiscale, zg_error *err);

/* Whether `address` lies inside a Zarr group named "labels". */
bool zg_ome_labels_hold(const char *address, const zg_io *io);

#endif

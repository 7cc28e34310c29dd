/* What a store suggests about appearance. Every field is optional, and bad ones are passed over. */
#ifndef ZG_OME_DISPLAY_H
#define ZG_OME_DISPLAY_H

#include "ome/reader.h"

/* Channel names, colours and windows, and default indices. `omero` may be nullptr. */
zg_status zg_ome_read_channels(json_object *omero, zg_dtype stored_type, zg_image *image,
                               zg_error *err);

/* The colour table of an "image-label" object, which may be nullptr. */
zg_status zg_ome_read_label_colors(json_object *image_label, zg_image *image, zg_error *err);

#endif

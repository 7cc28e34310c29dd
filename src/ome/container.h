/* Groups that hold images: bioformats2raw series, SpatialData, "labels", and plain groups. */
#ifndef ZG_OME_CONTAINER_H
#define ZG_OME_CONTAINER_H

#include "ome/reader.h"

typedef struct {
    char path[ZG_KEY_SIZE];        /* of the image to open */
    char labels_path[ZG_KEY_SIZE]; /* of its label images if they are not under it, else "" */
    bool is_labels;
    const char *kind;
} zg_ome_member;

/* Picks the image that the address names or else, with a notice of the others, the first. A plain
 * group has no first: with several images it is refused, and the message names them. */
zg_status zg_ome_container_pick(const zg_ome_reader *reader, const zg_node *node,
                                zg_ome_member *member, zg_error *err);

#endif

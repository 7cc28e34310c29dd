/* Moving images from their own 0.6 coordinate system to another. */
#ifndef ZG_OME_SYSTEMS_H
#define ZG_OME_SYSTEMS_H

#include "ome/multiscale.h"

/* Moves an image to the system that the address picks, if it picks one. */
zg_status zg_ome_choose_system(const zg_ome_reader *reader, zg_multiscale *multiscale,
                               zg_error *err);

/* Moves a label image into the system of its image, if a transformation links the two. */
zg_status zg_ome_follow_link(const zg_ome_reader *reader, const zg_multiscale *owner,
                             zg_multiscale *labels, bool *linked, zg_error *err);

/* What links the images under a group; nullptr if it is no scene. */
json_object *zg_ome_scene_of(const zg_node *node);

/* Opens a scene's images, each placed in the system that the address picks, or else the first. */
zg_status zg_ome_scene_open(const zg_ome_reader *reader, const zg_node *node, zg_ome_source *source,
                            zg_error *err);

#endif

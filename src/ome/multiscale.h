/* One "multiscales" entry, or one bare array, as an image. */
#ifndef ZG_OME_MULTISCALE_H
#define ZG_OME_MULTISCALE_H

#include "ome/axes.h"
#include "ome/matrix.h"

/* In place of the one coarse dataset that is wanted beside the first. */
enum { ZG_EVERY_DATASET = -1 };

/* The state of an image's chunk source. */
typedef struct {
    zg_image *image;
    zg_zarr *zarr;
    zg_array *arrays[ZG_MAX_LEVELS];
    int wanted; /* ZG_EVERY_DATASET, or the only one but the first that it has as a level */
    const zg_node *node;
    json_object *entry; /* in "multiscales"; nullptr for a bare array */
    json_object *omero; /* may be nullptr */

    zg_ome_axes system;       /* the coordinate system that the datasets map into */
    zg_matrix to_system;      /* from level 0 */
    bool has_transforms;      /* the metadata says where level 0 is */
    zg_affine own_world;      /* to_world, before any move to another 0.6 coordinate system */
    char frame[ZG_NAME_SIZE]; /* the SpatialData coordinate system shown, or "" */

    char labels_path[ZG_KEY_SIZE]; /* the group that holds its label images */
} zg_multiscale;

/* Opens a group with "multiscales", or an array, with no label names yet. */
zg_status zg_multiscale_open(const zg_ome_reader *reader, const zg_node *node, int wanted,
                             zg_image **image, zg_error *err);

/* nullptr for an image of any other kind. */
zg_multiscale *zg_multiscale_of(const zg_image *image);

/* Whether two images have their axes in one order. */
bool zg_ome_same_axes(const zg_image *a, const zg_image *b);

/* Gives a new image the axes of `from`, its count of levels, and its remoteness. */
void zg_ome_copy_axes(const zg_image *from, zg_image *image);

/* The entry of "multiscales" that the address picks, or else the first; nullptr if there is none.
 */
json_object *zg_multiscale_entry(const zg_ome_reader *reader, const zg_node *node);

/* Adds the paths of an entry's arrays, as if its group were at `base`. */
zg_status zg_multiscale_add_paths(json_object *entry, const char *base, int wanted, zg_names *paths,
                                  zg_error *err);

/* In 0.6, the coordinate system that an entry's datasets map into. nullptr before. */
json_object *zg_multiscale_intrinsic(json_object *entry);

/* The name at one end of a transformation: "input" or "output". nullptr if it has none. */
const char *zg_transform_end_name(json_object *transform, const char *end);

#endif

/* Coordinate transformations of the affine family, from metadata to a matrix. */
#ifndef ZG_OME_TRANSFORM_H
#define ZG_OME_TRANSFORM_H

#include "ome/axes.h"
#include "ome/matrix.h"

typedef struct {
    const zg_ome_reader *reader;
    const char *base; /* the group that a "path" of parameters starts from */
    const zg_ome_axes *input, *output;
} zg_transform_ends;

/* `transform` is one transformation, or a list that is applied first entry first. Those that are
 * not affine are ZG_ERR_UNSUPPORTED. A null scale becomes 0, which stands for "unknown". */
zg_status zg_transform_parse(json_object *transform, const zg_transform_ends *ends, zg_matrix *map,
                             zg_error *err);

#endif

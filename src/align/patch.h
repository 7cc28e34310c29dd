/* Small boxes of one level, as floats in (x, y, z) order, and where to take them. */
#ifndef ZG_ALIGN_PATCH_H
#define ZG_ALIGN_PATCH_H

#include "image/image.h"

enum { ZG_SITES = 4 };

/* In a level's own voxels. */
typedef struct {
    int64_t start[3], size[3];
} zg_extent;

typedef struct {
    zg_extent extent;
    float *values; /* x fastest */
} zg_patch;

/* One volume of an image: a level-0 index on each axis that is not space. */
typedef struct {
    const zg_image *image;
    int64_t index[ZG_MAX_RANK];
    const zg_io *io;
} zg_volume;

/* A level along x, y and z; an axis that the image lacks has one voxel. */
typedef struct {
    int64_t size[3], chunk[3];
    double scale[3], shift[3];
} zg_lattice;

zg_lattice zg_lattice_of(const zg_image *image, int level);

static inline int64_t zg_extent_count(const zg_extent *extent) {
    return extent->size[ZG_X] * extent->size[ZG_Y] * extent->size[ZG_Z];
}

/* A box of `size`, or less, inside the level and as near to being centred on `site` as it can be.
 * Sites are level-0 positions. */
zg_extent zg_extent_around(const zg_lattice *lattice, const double site[3], const int64_t size[3]);

/* Shortens the longest sides until the box holds at most `most` voxels. */
void zg_shrink_box(int64_t size[3], double most);

/* Shortens sides, but not below `least`, until a box of `size` times `factor` decodes few enough
 * bytes of a level's chunks. False if it still decodes too many. */
bool zg_limit_decoding(const zg_image *image, int level, const double factor[3], int64_t least,
                       int64_t size[3]);

/* The voxel at a level's own indices, which must be inside the patch. */
static inline float *zg_patch_at(const zg_patch *patch, int64_t x, int64_t y, int64_t z) {
    const zg_extent *box = &patch->extent;
    return patch->values + (x - box->start[ZG_X]) +
           box->size[ZG_X] * (y - box->start[ZG_Y] + box->size[ZG_Y] * (z - box->start[ZG_Z]));
}

/* Values that are not finite become 0, and label ids scattered numbers. Free `patch->values`
 * afterwards, on failure too. */
zg_status zg_patch_read(const zg_volume *volume, int level, const zg_extent *extent,
                        zg_patch *patch, zg_error *err);

/* For each coarse level, a place with texture in each quarter of the image. */
zg_status zg_find_sites(const zg_volume *volume, double sites[ZG_MAX_LEVELS][ZG_SITES][3],
                        zg_error *err);

#endif

/* Reading boxes of a level into plain arrays. */
#ifndef ZG_IMAGE_REGION_H
#define ZG_IMAGE_REGION_H

#include "base/numbers.h"
#include "image/image.h"

/* By image axis, in the level's own voxels. */
typedef struct {
    int64_t start[ZG_MAX_RANK], size[ZG_MAX_RANK];
} zg_region;

/* Fills `out`, in C order of the image's axes, with the level's own type. The region must lie
 * inside the level. Chunks that it uses only in part are kept in io->chunks. */
zg_status zg_region_read(const zg_image *image, int level, const zg_region *region, void *out,
                         const zg_io *io, zg_error *err);

/* The same, converted to float. */
zg_status zg_region_read_floats(const zg_image *image, int level, const zg_region *region,
                                float *out, const zg_io *io, zg_error *err);

/* The part of a chunk that lies inside its level. */
zg_region zg_region_of_chunk(const zg_image *image, int level, const zg_chunk_index *index);

/* The box of chunk indices that a region touches. */
zg_region zg_region_chunks(const zg_image *image, int level, const zg_region *region);

/* The index `at` places from the start of a box of chunk indices. */
static inline zg_chunk_index zg_region_index(const zg_region *chunks, const int64_t *at) {
    zg_chunk_index index;
    for (int axis = 0; axis < ZG_MAX_RANK; axis++)
        index.at[axis] = chunks->start[axis] + at[axis];
    return index;
}

/* Of an index whose unused axes are 0. */
static inline uint64_t zg_chunk_hash(const zg_chunk_index *index, uint64_t seed) {
    for (int axis = 0; axis < ZG_MAX_RANK; axis++)
        seed = seed * 0x9e3779b97f4a7c15U + (uint64_t)index->at[axis];
    return zg_mix64(seed);
}

/* The axis to walk rows along: x, if there is one. */
static inline int zg_image_row_axis(const zg_image *image) {
    return image->space_axis[ZG_X] >= 0 ? image->space_axis[ZG_X] : image->rank - 1;
}

/* Elements in the region, and its strides in C order. `strides` may be nullptr. */
int64_t zg_region_strides(const zg_region *region, int rank, int64_t *strides);

/* Steps `at` to the next index below `size`, last axis fastest, leaving axis `skip` (or none, for
 * -1) alone. False, with `at` back at 0, after the last. */
static inline bool zg_index_next(int64_t *at, const int64_t *size, int rank, int skip) {
    for (int axis = rank - 1; axis >= 0; axis--) {
        if (axis == skip)
            continue;
        if (++at[axis] < size[axis])
            return true;
        at[axis] = 0;
    }
    return false;
}

static inline int64_t zg_index_offset(const int64_t *at, const int64_t *strides, int rank) {
    int64_t offset = 0;
    for (int axis = 0; axis < rank; axis++)
        offset += at[axis] * strides[axis];
    return offset;
}

#endif

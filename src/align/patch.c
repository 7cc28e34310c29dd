#include "align/patch.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "image/region.h"

enum {
    MAX_DECODED_BYTES = 64 << 20, /* for one patch */
    OVERVIEW_VOXELS = 1 << 20,    /* looked through in each quarter of the coarsest level */
    NEIGHBOUR_VOXELS = 1 << 16,   /* and around each site, on the levels below */
    BLOCK = 8                     /* the side of the boxes whose texture is compared */
};

zg_lattice zg_lattice_of(const zg_image *image, int level) {
    const zg_level *own = &image->levels[level];
    zg_lattice lattice = {{1, 1, 1}, {1, 1, 1}, {1, 1, 1}, {0, 0, 0}};
    for (int space = 0; space < 3; space++) {
        int axis = image->space_axis[space];
        if (axis < 0)
            continue;
        lattice.size[space] = own->shape[axis];
        lattice.chunk[space] = own->chunk[axis];
        lattice.scale[space] = own->scale[axis];
        lattice.shift[space] = own->shift[axis];
    }
    return lattice;
}

zg_extent zg_extent_around(const zg_lattice *lattice, const double site[3], const int64_t size[3]) {
    zg_extent extent;
    for (int axis = 0; axis < 3; axis++) {
        extent.size[axis] = ZG_CLAMP(size[axis], 1, lattice->size[axis]);
        double middle = (site[axis] - lattice->shift[axis]) / lattice->scale[axis];
        double start = round(middle - (double)(extent.size[axis] - 1) / 2);
        extent.start[axis] =
            (int64_t)fmin(fmax(start, 0), (double)(lattice->size[axis] - extent.size[axis]));
    }
    return extent;
}

void zg_shrink_box(int64_t size[3], double most) {
    while ((double)size[ZG_X] * (double)size[ZG_Y] * (double)size[ZG_Z] > fmax(most, 1)) {
        int longest = ZG_Z;
        for (int axis = ZG_Y; axis >= ZG_X; axis--)
            longest = size[axis] > size[longest] ? axis : longest;
        size[longest] -= zg_ceil_div(size[longest], 8);
    }
}

bool zg_limit_decoding(const zg_image *image, int level, const double factor[3], int64_t least,
                       int64_t size[3]) {
    const zg_level *own = &image->levels[level];
    zg_lattice lattice = zg_lattice_of(image, level);
    for (;;) {
        double bytes = (double)zg_dtype_size(own->dtype), most_chunks = 1;
        int shortened = -1;
        for (int axis = 0; axis < image->rank; axis++)
            bytes *= (double)own->chunk[axis];
        for (int axis = 0; axis < 3; axis++) {
            double length = fmin((double)size[axis] * factor[axis], (double)lattice.size[axis]);
            double chunks = ceil(length / (double)lattice.chunk[axis]);
            bytes *= chunks;
            if (size[axis] > least && chunks > most_chunks) {
                most_chunks = chunks;
                shortened = axis;
            }
        }
        if (bytes <= MAX_DECODED_BYTES || shortened < 0)
            return bytes <= MAX_DECODED_BYTES;
        size[shortened] = ZG_MAX(least, size[shortened] - zg_ceil_div(size[shortened], 8));
    }
}

/* Ids that are close are no more alike than any others. */
static float scatter(float id) {
    uint32_t bits;
    memcpy(&bits, &id, sizeof bits);
    return id == 0 ? 0 : (float)(1024 + zg_mix64(bits) % 1024);
}

zg_status zg_patch_read(const zg_volume *volume, int level, const zg_extent *extent,
                        zg_patch *patch, zg_error *err) {
    const zg_image *image = volume->image;
    zg_region region = {};
    int64_t strides[ZG_MAX_RANK], step[3] = {};
    for (int axis = 0; axis < image->rank; axis++) {
        region.start[axis] =
            zg_level_nearest(&image->levels[level], axis, (double)volume->index[axis]);
        region.size[axis] = 1;
    }
    for (int space = 0; space < 3; space++)
        if (image->space_axis[space] >= 0) {
            region.start[image->space_axis[space]] = extent->start[space];
            region.size[image->space_axis[space]] = extent->size[space];
        }
    size_t count = (size_t)zg_region_strides(&region, image->rank, strides);
    for (int space = 0; space < 3; space++)
        step[space] = image->space_axis[space] < 0 ? 0 : strides[image->space_axis[space]];

    *patch = (zg_patch){*extent, calloc(count, sizeof(float))};
    float *stored = calloc(count, sizeof(float)), *out = patch->values;
    zg_status status = stored && out
                           ? zg_region_read_floats(image, level, &region, stored, volume->io, err)
                           : zg_out_of_memory(err);
    for (int64_t z = 0; status == ZG_OK && z < extent->size[ZG_Z]; z++)
        for (int64_t y = 0; y < extent->size[ZG_Y]; y++)
            for (int64_t x = 0; x < extent->size[ZG_X]; x++) {
                float value = stored[x * step[ZG_X] + y * step[ZG_Y] + z * step[ZG_Z]];
                *out++ = image->is_labels ? scatter(value) : isfinite(value) ? value : 0;
            }
    free(stored);
    return status;
}

/* The sum of the steps between neighbours, in the block that starts at `corner`. */
static double block_texture(const zg_patch *patch, const int64_t corner[3], double middle[3]) {
    int64_t end[3];
    for (int axis = 0; axis < 3; axis++) {
        end[axis] =
            ZG_MIN(corner[axis] + BLOCK, patch->extent.start[axis] + patch->extent.size[axis]);
        middle[axis] = (double)(corner[axis] + end[axis] - 1) / 2;
    }
    double sum = 0;
    for (int64_t z = corner[ZG_Z]; z < end[ZG_Z]; z++)
        for (int64_t y = corner[ZG_Y]; y < end[ZG_Y]; y++)
            for (int64_t x = corner[ZG_X]; x < end[ZG_X]; x++) {
                double value = *zg_patch_at(patch, x, y, z);
                sum += fabs(value - *zg_patch_at(patch, ZG_MIN(x + 1, end[ZG_X] - 1), y, z)) +
                       fabs(value - *zg_patch_at(patch, x, ZG_MIN(y + 1, end[ZG_Y] - 1), z));
            }
    return sum;
}

/* Moves `site` to the block of most texture in a box around it. `*found` says if there is any. */
static zg_status improve_site(const zg_volume *volume, int level, int64_t size[3], double most,
                              double site[3], bool *found, zg_error *err) {
    static const double unscaled[3] = {1, 1, 1};
    zg_lattice lattice = zg_lattice_of(volume->image, level);
    zg_shrink_box(size, most);
    zg_limit_decoding(volume->image, level, unscaled, 1, size);
    zg_extent extent = zg_extent_around(&lattice, site, size);
    zg_patch patch;
    zg_status status = zg_patch_read(volume, level, &extent, &patch, err);
    int64_t block[3] = {}, blocks[3];
    for (int axis = 0; axis < 3; axis++)
        blocks[axis] = zg_ceil_div(extent.size[axis], BLOCK);
    double best = 0;
    for (bool more = status == ZG_OK; more; more = zg_index_next(block, blocks, 3, -1)) {
        int64_t corner[3];
        double middle[3];
        for (int axis = 0; axis < 3; axis++)
            corner[axis] = extent.start[axis] + BLOCK * block[axis];
        double texture = block_texture(&patch, corner, middle);
        for (int axis = 0; texture > best && axis < 3; axis++)
            site[axis] = lattice.scale[axis] * middle[axis] + lattice.shift[axis];
        best = fmax(best, texture);
    }
    free(patch.values);
    *found = best > 0;
    return status;
}

static void quarter_size(const zg_image *image, int level, int64_t size[3]) {
    zg_lattice lattice = zg_lattice_of(image, level);
    for (int axis = 0; axis < 3; axis++)
        size[axis] = zg_ceil_div(lattice.size[axis], axis == ZG_Z ? 1 : 2);
}

/* On the coarsest level. A quarter that is too large to read is tried in several places. */
static zg_status first_site(const zg_volume *volume, int quarter, double site[3], zg_error *err) {
    static const double places[][3] = {
        {0.5, 0.5, 0.5}, {1, 1, 0.5}, {0.5, 0.5, 0}, {0, 0, 0}, {0.5, 0.5, 1}};
    int coarsest = volume->image->level_count - 1;
    zg_lattice finest = zg_lattice_of(volume->image, 0);
    bool done = false;
    for (size_t i = 0; !done && i < ZG_COUNT(places); i++) {
        for (int axis = ZG_X; axis <= ZG_Y; axis++) {
            double inwards = places[i][axis] / 2;
            site[axis] = (double)finest.size[axis] * (quarter >> axis & 1 ? 1 - inwards : inwards);
        }
        site[ZG_Z] = (double)finest.size[ZG_Z] * places[i][ZG_Z];
        int64_t whole[3], size[3];
        quarter_size(volume->image, coarsest, whole);
        memcpy(size, whole, sizeof size);
        ZG_TRY(improve_site(volume, coarsest, size, OVERVIEW_VOXELS, site, &done, err));
        done |= memcmp(size, whole, sizeof size) == 0;
    }
    return ZG_OK;
}

zg_status zg_find_sites(const zg_volume *volume, double sites[ZG_MAX_LEVELS][ZG_SITES][3],
                        zg_error *err) {
    int coarsest = volume->image->level_count - 1;
    for (int i = 0; i < ZG_SITES; i++) {
        ZG_TRY(first_site(volume, i, sites[coarsest][i], err));
        for (int level = coarsest - 1; level > 0; level--) {
            int64_t size[3];
            bool found = false;
            quarter_size(volume->image, level, size);
            memcpy(sites[level][i], sites[level + 1][i], sizeof sites[level][i]);
            ZG_TRY(
                improve_site(volume, level, size, NEIGHBOUR_VOXELS, sites[level][i], &found, err));
        }
    }
    return ZG_OK;
}

#include "ome/fused.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "image/region.h"
#include "ome/display.h"
#include "ome/multiscale.h"

enum { LONGEST_CHUNK = 512, DEEPEST_CHUNK = 16, MAX_REGION_VOXELS = 1 << 26 };

#define MAX_FUSED_SIDE 1e12

typedef struct {
    const zg_image *image;
    zg_image_list tiles;
} fused;

void zg_image_list_clear(zg_image_list *list) {
    for (size_t i = 0; i < list->count; i++)
        zg_image_close(&list->images[i]);
    free((void *)list->images);
    *list = (zg_image_list){};
}

/* From a level's voxels to level 0's. */
static zg_affine level_map(const zg_image *image, int level) {
    zg_affine map = zg_affine_identity();
    for (int space = 0; space < 3; space++)
        if (image->space_axis[space] >= 0) {
            map.m[space][space] = image->levels[level].scale[image->space_axis[space]];
            map.m[space][3] = image->levels[level].shift[image->space_axis[space]];
        }
    return map;
}

/* `map`, then the inverse of `other`, which is known to have one. */
static zg_affine then_back(const zg_affine *map, const zg_affine *other) {
    zg_affine inverse = zg_affine_identity();
    zg_affine_invert(other, &inverse);
    return zg_affine_then(map, &inverse);
}

/* One chunk, while it is put together. Its voxels are in (x, y, z) order, x fastest. */
typedef struct {
    zg_region region;
    int64_t start[3], size[3];
    zg_affine to_world; /* from its level's voxels */
    float *values, *depths;
} canvas;

/* The part of one tile that a canvas shows. */
typedef struct {
    zg_affine to_base, to_level; /* from the canvas's level */
    zg_box faces;                /* of level 0 */
    int64_t start[3], size[3], stride[3];
    float *values;
} excerpt;

/* The coarsest level of the tile whose voxels are no larger than the canvas's. */
static int matching_level(const zg_image *tile, excerpt *part) {
    for (int level = tile->level_count - 1;; level--) {
        zg_affine own = level_map(tile, level);
        part->to_level = then_back(&part->to_base, &own);
        bool fine_enough = true;
        for (int axis = 0; axis < 3; axis++)
            fine_enough &= zg_affine_edge(&part->to_level, axis) > 0.9;
        if (fine_enough || level == 0)
            return level;
    }
}

static float interpolate(const excerpt *part, const double at[3]) {
    int64_t offset = 0;
    double fraction[3];
    for (int axis = 0; axis < 3; axis++) {
        double u =
            ZG_CLAMP(at[axis] - (double)part->start[axis], 0, (double)(part->size[axis] - 1));
        int64_t whole = (int64_t)(u + 1e-6); /* voxels that line up are copied */
        fraction[axis] = u - (double)whole < 1e-6 ? 0 : u - (double)whole;
        offset += whole * part->stride[axis];
    }
    double sum = 0;
    for (int corner = 0; corner < 8; corner++) {
        double weight = 1;
        int64_t index = offset;
        for (int axis = 0; axis < 3; axis++) {
            weight *= corner >> axis & 1 ? fraction[axis] : 1 - fraction[axis];
            index += (corner >> axis & 1) * part->stride[axis];
        }
        if (weight > 0)
            sum += weight * part->values[index];
    }
    return (float)sum;
}

/* Grows with the distance from the tile's sides, such that tiles in rows meet in straight seams.
 * Below 0 outside the tile. */
static float depth_inside(const zg_box *faces, const double at[3]) {
    double depth = 1;
    for (int axis = 0; axis < 3; axis++) {
        double own = fmin(at[axis] - faces->low[axis], faces->high[axis] - at[axis]);
        if (own < 0)
            return -1;
        depth *= axis == ZG_Z ? 1 : own + 0.5;
    }
    return (float)depth;
}

static void paint(const excerpt *part, canvas *target) {
    int64_t reversed[3] = {target->size[ZG_Z], target->size[ZG_Y], target->size[ZG_X]}, at[3] = {};
    size_t next = 0;
    do {
        double voxel[3], in_tile[3];
        for (int axis = 0; axis < 3; axis++)
            voxel[axis] = (double)(target->start[axis] + at[2 - axis]);
        zg_affine_point(&part->to_base, voxel, in_tile);
        float depth = depth_inside(&part->faces, in_tile);
        if (depth >= 0 && depth > target->depths[next]) {
            zg_affine_point(&part->to_level, voxel, in_tile);
            target->values[next] = interpolate(part, in_tile);
            target->depths[next] = depth;
        }
        next++;
    } while (zg_index_next(at, reversed, 3, -1));
}

/* Fills in the excerpt's box, and the region that holds it. False if the tile is out of reach. */
static bool find_excerpt(const zg_image *image, int level, const zg_image *tile,
                         const canvas *target, excerpt *part, int *tile_level, zg_region *region) {
    zg_box centres;
    for (int axis = 0; axis < 3; axis++) {
        centres.low[axis] = (double)target->start[axis];
        centres.high[axis] = (double)(target->start[axis] + target->size[axis] - 1);
    }
    *part = (excerpt){.to_base = then_back(&target->to_world, &tile->to_world),
                      .faces = zg_image_box(tile)};
    zg_box reach = zg_affine_box(&part->to_base, &centres);
    for (int axis = 0; axis < 3; axis++)
        if (!(reach.high[axis] >= part->faces.low[axis] &&
              reach.low[axis] <= part->faces.high[axis]))
            return false;
    *tile_level = matching_level(tile, part);
    const zg_level *own = &tile->levels[*tile_level];
    for (int axis = 0; axis < tile->rank; axis++) {
        double base =
            zg_level_to_base(&image->levels[level], axis, (double)target->region.start[axis]);
        region->start[axis] = zg_level_nearest(own, axis, base);
        region->size[axis] = 1;
    }
    reach = zg_affine_box(&part->to_level, &centres);
    for (int space = 0; space < 3; space++) {
        int axis = tile->space_axis[space];
        double last = axis < 0 ? 0 : (double)(own->shape[axis] - 1);
        part->start[space] = (int64_t)fmin(fmax(floor(reach.low[space] + 1e-6), 0), last);
        part->size[space] =
            (int64_t)fmin(fmax(ceil(reach.high[space] - 1e-6), 0), last) - part->start[space] + 1;
        if (axis >= 0) {
            region->start[axis] = part->start[space];
            region->size[axis] = part->size[space];
        }
    }
    return true;
}

static zg_status add_tile(const zg_image *image, int level, const zg_image *tile, const zg_io *io,
                          canvas *target, zg_error *err) {
    excerpt part;
    zg_region region = {};
    int tile_level = 0;
    if (!find_excerpt(image, level, tile, target, &part, &tile_level, &region))
        return ZG_OK;
    if ((double)part.size[ZG_X] * (double)part.size[ZG_Y] * (double)part.size[ZG_Z] >
        MAX_REGION_VOXELS)
        return zg_fail(err, ZG_ERR_LIMIT, "\"%s\" is too much finer than the scene's first image",
                       tile->name);
    int64_t strides[ZG_MAX_RANK];
    part.values = calloc((size_t)zg_region_strides(&region, tile->rank, strides), sizeof(float));
    if (!part.values)
        return zg_out_of_memory(err);
    for (int space = 0; space < 3; space++)
        part.stride[space] = tile->space_axis[space] < 0 ? 0 : strides[tile->space_axis[space]];
    zg_status status = zg_region_read_floats(tile, tile_level, &region, part.values, io, err);
    if (status == ZG_OK)
        paint(&part, target);
    free(part.values);
    return status;
}

typedef struct {
    const fused *scene;
    int level;
    const zg_chunk_batch *batch;
    zg_io io;
} reading;

static zg_status read_chunk(void *context, size_t position, int worker, zg_error *err) {
    const reading *job = context;
    const zg_image *image = job->scene->image;
    zg_affine to_base = level_map(image, job->level);
    canvas target = {.region = zg_region_of_chunk(image, job->level, &job->batch->chunks[position]),
                     .to_world = zg_affine_then(&to_base, &image->to_world)};
    zg_chunk chunk = {};
    size_t count = 1;
    (void)worker;
    for (int space = 0; space < 3; space++) {
        int axis = image->space_axis[space];
        target.start[space] = axis < 0 ? 0 : target.region.start[axis];
        target.size[space] = axis < 0 ? 1 : target.region.size[axis];
        if (axis >= 0)
            chunk.stride[axis] = (int64_t)count;
        count *= (size_t)target.size[space];
    }
    chunk.data = target.values = calloc(2 * count, sizeof(float));
    if (!target.values)
        return zg_out_of_memory(err);
    target.depths = target.values + count;
    for (size_t i = 0; i < count; i++) {
        target.values[i] = NAN;
        target.depths[i] = -1;
    }
    zg_status status = ZG_OK;
    for (size_t i = 0; status == ZG_OK && i < job->scene->tiles.count; i++)
        status = add_tile(image, job->level, job->scene->tiles.images[i], &job->io, &target, err);
    if (status == ZG_OK)
        status = job->batch->sink(job->batch->context, position, &chunk, err);
    free(target.values);
    return status;
}

static zg_status read_fused(void *state, int level, const zg_chunk_batch *batch, const zg_io *io,
                            zg_error *err) {
    reading job = {state, level, batch, *io};
    const zg_level *own = &job.scene->image->levels[level];
    size_t bytes = 4 * sizeof(float); /* for each voxel of a chunk: canvas, excerpt and decoding */
    for (int axis = 0; axis < job.scene->image->rank; axis++)
        bytes *= (size_t)own->chunk[axis];
    int workers = (int)ZG_CLAMP(io->buffer_bytes / bytes, 1, (size_t)zg_pool_size(io->pool));
    job.io.buffer_bytes /= 4 * (size_t)workers;
    return zg_pool_run_on(io->pool, workers, batch->count, read_chunk, &job, err);
}

static void close_fused(void *state) {
    zg_image_list_clear(&((fused *)state)->tiles);
    free(state);
}

static const zg_chunk_source fused_source = {read_fused, nullptr, close_fused};

const zg_image *zg_fused_first_tile(const zg_image *image) {
    return image->source == &fused_source ? ((const fused *)image->state)->tiles.images[0]
                                          : nullptr;
}

static bool is_like(const zg_image *tile, const zg_image *first) {
    bool alike =
        zg_ome_same_axes(tile, first) && !tile->is_labels &&
        zg_image_size(tile, tile->channel_axis) == zg_image_size(first, first->channel_axis);
    for (size_t i = 0; i < ZG_MIN(tile->channel_count, first->channel_count); i++)
        alike &= !strcmp(tile->channels[i].name, first->channels[i].name);
    return alike && zg_image_size(tile, tile->time_axis) == zg_image_size(first, first->time_axis);
}

/* Around every tile, in the level-0 voxels of the first. */
static zg_status find_extent(const zg_image_list *tiles, zg_box *extent, zg_error *err) {
    const zg_image *first = tiles->images[0];
    *extent = zg_image_box(first);
    for (size_t i = 0; i < tiles->count; i++) {
        const zg_image *tile = tiles->images[i];
        zg_affine to_first = then_back(&tile->to_world, &first->to_world);
        zg_box own = zg_image_box(tile), box = zg_affine_box(&to_first, &own);
        bool fits = is_like(tile, first);
        for (int axis = 0; axis < 3; axis++) {
            extent->low[axis] = fmin(extent->low[axis], box.low[axis]);
            extent->high[axis] = fmax(extent->high[axis], box.high[axis]);
            fits &= extent->high[axis] - extent->low[axis] <
                    (first->space_axis[axis] < 0 ? 1 + 1e-6 : MAX_FUSED_SIDE);
        }
        if (!fits)
            return zg_fail(
                err, ZG_ERR_LIMIT,
                "a scene of over %d images must be tiles of one image, but \"%s\" differs "
                "from \"%s\" in axes, channels, time points or plane",
                ZG_OME_MAX_IMAGES, tile->name, first->name);
    }
    return ZG_OK;
}

static void lay_out(const zg_image *first, const zg_box *extent, zg_image *image) {
    zg_ome_copy_axes(first, image);
    zg_affine to_first = zg_affine_identity();
    for (int space = 0; space < 3; space++)
        to_first.m[space][3] = floor(extent->low[space] + 0.5 + 1e-6);
    image->to_world = zg_affine_then(&to_first, &first->to_world);
    for (int level = 0; level < image->level_count; level++) {
        zg_level *own = &image->levels[level];
        *own = first->levels[level];
        own->dtype = ZG_FLOAT32;
        own->fill = NAN;
        for (int axis = 0; axis < image->rank; axis++)
            own->chunk[axis] = 1;
        for (int space = 0; space < 3; space++) {
            int axis = image->space_axis[space];
            if (axis < 0)
                continue;
            double length = extent->high[space] + 0.5 - to_first.m[space][3];
            own->shape[axis] = (int64_t)fmax(ceil(length / own->scale[axis] - 1e-6), 1);
            own->shift[axis] = ZG_CLAMP(own->shift[axis], 0, own->scale[axis] - 1);
            own->chunk[axis] = space == ZG_Z
                                   ? ZG_MIN(first->levels[level].chunk[axis], DEEPEST_CHUNK)
                                   : LONGEST_CHUNK;
        }
    }
}

zg_status zg_fused_open(zg_image_list *tiles, zg_image **image, zg_error *err) {
    fused *scene = malloc(sizeof *scene);
    *image = scene ? zg_image_new() : nullptr;
    if (!*image) {
        free(scene);
        zg_image_list_clear(tiles);
        return zg_out_of_memory(err);
    }
    *scene = (fused){*image, *tiles};
    *tiles = (zg_image_list){};
    (*image)->source = &fused_source;
    (*image)->state = scene;
    const zg_image *first = scene->tiles.images[0];
    zg_box extent;
    zg_status status = find_extent(&scene->tiles, &extent, err);
    if (status == ZG_OK) {
        lay_out(first, &extent, *image);
        status = zg_ome_read_channels(zg_multiscale_of(first)->omero, first->levels[0].dtype,
                                      *image, err);
    }
    if (status != ZG_OK)
        zg_image_close(image);
    return status;
}

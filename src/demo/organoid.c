#include "demo/organoid.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "demo/organoid_stain.h"

enum { TIME_POINTS = 667, DURATION = 400000, DEPTH = 76, LEVELS = 5 };
enum { CHUNK_DEPTH = 4, CHUNK_SIDE = 128, CHUNK_VOXELS = CHUNK_DEPTH * CHUNK_SIDE * CHUNK_SIDE };
enum { NUCLEI, MEMBRANES, CHANNELS };
enum { BACKGROUND = 100 };

static const int level_sizes[LEVELS][3] = {
    {610, 389, DEPTH}, {305, 194, DEPTH}, {152, 96, DEPTH}, {76, 47, DEPTH}, {38, 23, DEPTH}};
static const double voxel_size[3] = {0.4, 0.4, 1.4};

static const zg_channel channels[CHANNELS] = {
    {"nuclei", .active = true, .has_color = true, .has_window = true, .color = {40, 200, 255},
     .window = {120, 3200}},
    {"membranes", .active = true, .has_color = true, .has_window = true, .color = {255, 80, 110},
     .window = {120, 2200}},
};

typedef struct {
    const zg_image *image;
    int level;
    const zg_chunk_batch *batch;
    const zg_io *io;
} request;

typedef struct {
    zg_tissue tissue;
    uint16_t voxels[CHUNK_VOXELS];
} workspace;

static zg_stain_block block_of(const request *r, const zg_chunk_index *index, uint16_t *voxels) {
    const zg_level *level = &r->image->levels[r->level];
    zg_stain_block block = {.voxels = voxels};
    for (int side = 0; side < 3; side++) {
        int axis = r->image->space_axis[side];
        double first =
            zg_level_to_base(level, axis, (double)(index->at[axis] * level->chunk[axis]));
        block.size[side] = (int)level->chunk[axis];
        block.origin[side] = (float)((first - (level_sizes[0][side] - 1) / 2.0) * voxel_size[side]);
        block.step[side] = (float)(level->scale[axis] * voxel_size[side]);
    }
    return block;
}

/* The camera's offset, and noise that grows with the signal and averages out on coarse levels. */
static void expose(uint16_t *voxels, uint32_t count, uint32_t seed, float noise) {
    for (uint32_t i = 0; i < count; i++) {
        uint32_t bits = (seed + i) * 0x9e3779b1U;
        bits = (bits ^ bits >> 15) * 0x85ebca6bU;
        bits = (bits ^ bits >> 13) * 0xc2b2ae35U;
        float jitter = (float)((int32_t)(bits >> 16) - (int32_t)(bits & 0xffff)) * 0x1p-16f;
        float light = (float)voxels[i];
        voxels[i] = (uint16_t)(BACKGROUND + 0.5f + light + jitter * noise * (8 + 0.05f * light));
    }
}

static zg_status make_chunk(void *context, size_t position, [[maybe_unused]] int worker,
                            zg_error *err) {
    const request *r = context;
    const zg_image *image = r->image;
    const zg_chunk_index *index = &r->batch->chunks[position];
    ZG_TRY(zg_check_cancel(r->io->cancel, err));
    workspace *work = calloc(1, sizeof *work);
    if (!work)
        return zg_out_of_memory(err);

    zg_tissue_at((float)(image->times[index->at[0]] / DURATION), &work->tissue);
    zg_stain_block block = block_of(r, index, work->voxels);
    zg_chunk chunk = {.data = work->voxels};
    int64_t count = 1;
    uint64_t seed = r->level;
    for (int axis = image->rank - 1; axis >= 0; axis--) {
        chunk.stride[axis] = count;
        count *= image->levels[r->level].chunk[axis];
        seed = zg_mix64(seed + index->at[axis] + 1);
    }
    if (image->is_labels) {
        zg_stain_labels(&work->tissue, &block);
    } else {
        (index->at[1] == NUCLEI ? zg_stain_nuclei : zg_stain_membranes)(&work->tissue, &block);
        expose(work->voxels, count, (uint32_t)seed, (float)voxel_size[0] / block.step[0]);
    }
    if (r->io->counters) {
        r->io->counters->chunks_read++;
        r->io->counters->bytes_read += count * (int64_t)sizeof *work->voxels;
    }
    zg_status status = r->batch->sink(r->batch->context, position, &chunk, err);
    free(work);
    return status;
}

static zg_status read_chunks(void *state, int level, const zg_chunk_batch *batch, const zg_io *io,
                             zg_error *err) {
    request r = {state, level, batch, io};
    return zg_pool_run(io->pool, batch->count, make_chunk, &r, err);
}

static int add_axis(zg_image *image, const char *name, const char *unit, int64_t size) {
    int axis = image->rank++;
    snprintf(image->axes[axis].name, ZG_NAME_SIZE, "%s", name);
    snprintf(image->axes[axis].unit, ZG_NAME_SIZE, "%s", unit);
    for (zg_level *level = image->levels; level < image->levels + LEVELS; level++) {
        level->dtype = ZG_UINT16;
        level->shape[axis] = size;
        level->chunk[axis] = 1;
        level->scale[axis] = 1;
    }
    return axis;
}

static void add_space_axis(zg_image *image, int side) {
    int axis = add_axis(image, (const char[]){"xyz"[side], 0}, "micrometer", 1);
    image->space_axis[side] = axis;
    image->to_world.m[side][side] = voxel_size[side];
    for (int number = 0; number < LEVELS; number++) {
        zg_level *level = &image->levels[number];
        int size = level_sizes[number][side];
        int64_t whole_tiles = zg_ceil_div(size, ZG_STAIN_TILE) * ZG_STAIN_TILE;
        level->shape[axis] = size;
        level->chunk[axis] = side == ZG_Z ? CHUNK_DEPTH : ZG_MIN(whole_tiles, CHUNK_SIDE);
        level->scale[axis] = (double)level_sizes[0][side] / size;
        level->shift[axis] = (level->scale[axis] - 1) / 2;
    }
}

/* Sparse at first, dense while the buds sprout, with one pause to change the medium. */
static void fill_times(double *times) {
    times[0] = 0;
    for (int i = 1; i < TIME_POINTS; i++)
        times[i] = times[i - 1] + (i == 300 ? 4000 : i <= 150 ? 900 : i <= 311 ? 300 : 600);
}

static zg_status open_labels(void *state, const char *name, const zg_io *io, zg_image **labels,
                             zg_error *err);

static zg_image *new_image(bool is_labels) {
    static const zg_chunk_source source = {.read = read_chunks, .open_labels = open_labels};
    zg_image *image = zg_image_new();
    if (image)
        image->times = malloc(TIME_POINTS * sizeof *image->times);
    if (!image || !image->times) {
        zg_image_close(&image);
        return nullptr;
    }
    fill_times(image->times);
    snprintf(image->name, ZG_NAME_SIZE, "%s", is_labels ? "labels" : "organoid");
    image->source = &source;
    image->state = image;
    image->is_labels = is_labels;
    image->level_count = LEVELS;
    image->time_axis = add_axis(image, "t", "second", TIME_POINTS);
    image->default_index[image->time_axis] = TIME_POINTS - 1;
    if (!is_labels)
        image->channel_axis = add_axis(image, "c", "", CHANNELS);
    for (int side = ZG_Z; side >= ZG_X; side--)
        add_space_axis(image, side);
    return image;
}

static zg_status open_labels([[maybe_unused]] void *state, [[maybe_unused]] const char *name,
                             [[maybe_unused]] const zg_io *io, zg_image **labels, zg_error *err) {
    *labels = new_image(true);
    return *labels ? ZG_OK : zg_out_of_memory(err);
}

zg_status zg_organoid_open(zg_image **image, zg_error *err) {
    zg_image *made = *image = new_image(false);
    if (!made)
        return zg_out_of_memory(err);
    made->channels = malloc(sizeof channels);
    made->label_names = (char **)malloc(sizeof *made->label_names);
    if (made->channels && made->label_names && (made->label_names[0] = strdup("labels"))) {
        memcpy(made->channels, channels, sizeof channels);
        made->channel_count = CHANNELS;
        made->label_name_count = 1;
        return ZG_OK;
    }
    zg_image_close(image);
    return zg_out_of_memory(err);
}

/* The caller's arrays and callbacks, as images. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api/engine.h"
#include "base/numbers.h"
#include "ome/levels.h"

enum { VOLUME_CHUNK = 64, PLANE_CHUNK = 512 };

typedef struct {
    const zg_image *image;
    struct {
        const char *data;
        int64_t stride[ZG_MAX_RANK];
        size_t chunk_bytes;
    } levels[ZG_MAX_LEVELS];
    zg_source_read *read;
    void (*close)(void *user);
    void *user;
} supplier;

typedef struct {
    const supplier *from;
    int level;
    const zg_chunk_batch *batch;
    const zg_io *io;
} read_job;

/* Returns how many elements there are. */
static int64_t packed_strides(int rank, const int64_t *size, int64_t *stride) {
    int64_t count = 1;
    for (int axis = rank - 1; axis >= 0; axis--) {
        stride[axis] = count;
        count *= size[axis];
    }
    return count;
}

static zg_status call_read(const read_job *job, const int64_t *start, const int64_t *size,
                           void *out, zg_error *err) {
    zg_error cause = {.message = "the read failed"};
    zg_status status = job->from->read(job->from->user, job->level, start, size, out, &cause);
    if (status == ZG_OK)
        return ZG_OK;
    return zg_fail(err, status, "%s, level %d: %.*s", job->from->image->name, job->level,
                   (int)sizeof cause.message, cause.message);
}

static zg_status read_chunk(void *context, size_t position, [[maybe_unused]] int worker,
                            zg_error *err) {
    const read_job *job = context;
    const zg_image *image = job->from->image;
    const zg_level *level = &image->levels[job->level];
    const char *memory = job->from->levels[job->level].data;
    const int64_t *stride = job->from->levels[job->level].stride;
    ZG_TRY(zg_check_cancel(job->io->cancel, err));
    int64_t start[ZG_MAX_RANK], size[ZG_MAX_RANK], offset = 0;
    for (int axis = 0; axis < image->rank; axis++) {
        start[axis] = job->batch->chunks[position].at[axis] * level->chunk[axis];
        size[axis] = ZG_MIN(level->chunk[axis], level->shape[axis] - start[axis]);
        offset += start[axis] * stride[axis];
    }
    zg_chunk chunk = {};
    int64_t element = (int64_t)zg_dtype_size(level->dtype);
    int64_t bytes = packed_strides(image->rank, size, chunk.stride) * element;
    void *buffer = nullptr;
    zg_status status = ZG_OK;
    if (memory) {
        chunk.data = memory + offset * element;
        memcpy(chunk.stride, stride, sizeof chunk.stride);
    } else {
        chunk.data = buffer = malloc((size_t)bytes);
        status = buffer ? call_read(job, start, size, buffer, err) : zg_out_of_memory(err);
    }
    if (status == ZG_OK && job->io->counters) {
        job->io->counters->chunks_read++;
        job->io->counters->bytes_read += bytes;
    }
    if (status == ZG_OK)
        status = job->batch->sink(job->batch->context, position, &chunk, err);
    free(buffer);
    return status;
}

static zg_status read_batch(void *state, int level, const zg_chunk_batch *batch, const zg_io *io,
                            zg_error *err) {
    read_job job = {state, level, batch, io};
    size_t workers = (size_t)zg_pool_size(io->pool);
    if (!job.from->levels[level].data)
        workers = ZG_CLAMP(io->buffer_bytes / job.from->levels[level].chunk_bytes, 1, workers);
    return zg_pool_run_on(io->pool, (int)workers, batch->count, read_chunk, &job, err);
}

static void close_supplier(void *state) {
    supplier *from = state;
    if (from->close)
        from->close(from->user);
    free(from);
}

static zg_status describe_axes(const zg_source *source, zg_image *image, zg_error *err) {
    zg_array_info named = {.rank = source->rank};
    zg_matrix map = zg_matrix_identity(source->rank);
    for (int axis = 0; axis < source->rank; axis++) {
        const zg_source_axis *given = &source->axes[axis];
        named.dimension_names[axis] = given->name;
        map.linear[axis][axis] = given->step != 0 ? given->step : 1;
        map.offset[axis] = given->origin;
        if (!isfinite(given->step) || !isfinite(given->origin))
            return zg_fail(err, ZG_ERR_USAGE, "axis %d has no finite step and origin", axis);
    }
    zg_ome_axes axes;
    zg_ome_axes_of_array(&named, &axes);
    for (int axis = 0; axis < source->rank; axis++) {
        const zg_source_axis *given = &source->axes[axis];
        if (given->name && *given->name && zg_ome_axis_named(&axes, given->name) < axis)
            return zg_fail(err, ZG_ERR_USAGE, "two axes are named '%s'", given->name);
        zg_ome_copy_text(axes.axis[axis].unit, ZG_NAME_SIZE, given->unit ? given->unit : "");
        memcpy(image->axes[axis].name, axes.axis[axis].name, ZG_NAME_SIZE);
    }
    for (zg_axis_role role = ZG_ROLE_X; role <= ZG_ROLE_Z; role++)
        image->space_axis[role] = zg_ome_axis_with_role(&axes, role);
    image->channel_axis = zg_ome_axis_with_role(&axes, ZG_ROLE_CHANNEL);
    image->time_axis = zg_ome_axis_with_role(&axes, ZG_ROLE_TIME);
    if (image->space_axis[ZG_X] < 0 || image->space_axis[ZG_Y] < 0)
        return zg_fail(err, ZG_ERR_USAGE, "an image needs an x and a y axis");
    memcpy(image->levels[0].shape, source->levels[0].shape, sizeof image->levels[0].shape);
    return zg_ome_world_place(image, &map, &axes, err);
}

/* A whole factor that explains the shapes, rounded either way, is preferred to their ratio. */
static double factor_between(int64_t finer, int64_t coarser) {
    double ratio = (double)finer / (double)coarser, whole = fmax(round(ratio), 1);
    return fabs((double)finer / whole - (double)coarser) < 1 ? whole : ratio;
}

static zg_status place_axis(zg_image *image, int index, int axis, const zg_source_level *given,
                            zg_error *err) {
    zg_level *level = &image->levels[index];
    level->scale[axis] = 1;
    if (index == 0)
        return ZG_OK;
    const zg_level *before = level - 1;
    double scale = given->scale[axis], shift = given->shift[axis];
    if (scale == 0) {
        scale = before->scale[axis] * factor_between(before->shape[axis], level->shape[axis]);
        shift = (scale - 1) / 2;
    }
    if (!(scale >= before->scale[axis] && scale <= 1e12 && fabs(shift) <= 1e15))
        return zg_fail(err, ZG_ERR_USAGE,
                       "level %d has scale %g and shift %g on axis %s; levels run from finest to "
                       "coarsest",
                       index, scale, shift, image->axes[axis].name);
    level->scale[axis] = scale;
    level->shift[axis] = shift;
    return ZG_OK;
}

static int64_t default_chunk(const zg_image *image, int axis) {
    const int *space = image->space_axis;
    if (axis != space[ZG_X] && axis != space[ZG_Y] && axis != space[ZG_Z])
        return 1;
    return zg_image_size(image, space[ZG_Z]) > 1 ? VOLUME_CHUNK : PLANE_CHUNK;
}

static zg_status describe_level(const zg_source *source, int index, zg_image *image, supplier *from,
                                zg_error *err) {
    const zg_source_level *given = &source->levels[index];
    zg_level *level = &image->levels[index];
    size_t bytes = zg_dtype_size(source->dtype);
    int64_t elements = (int64_t)bytes;
    bool packed = true;
    if (given->data ? (uintptr_t)given->data % bytes != 0 : !source->read)
        return zg_fail(err, ZG_ERR_USAGE, "level %d needs aligned data or a read function", index);
    level->dtype = source->dtype;
    for (int axis = 0; axis < image->rank; axis++) {
        int64_t length = level->shape[axis] = given->shape[axis];
        if (length < 1 || length > ZG_MAX_ARRAY_LENGTH || given->chunk[axis] < 0 ||
            (given->data && !zg_checked_mul(elements, length, &elements)))
            return zg_fail(err, ZG_ERR_USAGE, "level %d has length %lld and chunk %lld on axis %s",
                           index, (long long)length, (long long)given->chunk[axis],
                           image->axes[axis].name);
        int64_t chunk = given->chunk[axis] ? given->chunk[axis] : default_chunk(image, axis);
        level->chunk[axis] = ZG_MIN(chunk, length);
        if (!zg_checked_mul(bytes, level->chunk[axis], &bytes) || bytes > ZG_MAX_CHUNK_BYTES)
            return zg_fail(err, ZG_ERR_LIMIT,
                           "the chunks of level %d are past the limit of %zu MiB", index,
                           ZG_MAX_CHUNK_BYTES >> 20);
        ZG_TRY(place_axis(image, index, axis, given, err));
        packed &= given->stride[axis] == 0;
        from->levels[index].stride[axis] = given->data ? given->stride[axis] : 0;
    }
    if (given->data && packed)
        packed_strides(image->rank, level->shape, from->levels[index].stride);
    from->levels[index].data = given->data;
    from->levels[index].chunk_bytes = bytes;
    image->remote |= !given->data;
    return ZG_OK;
}

static zg_status describe_channels(const zg_source *source, zg_image *image, zg_error *err) {
    if (source->channel_count == 0)
        return ZG_OK;
    if (source->channel_count > (size_t)zg_image_size(image, image->channel_axis))
        return zg_fail(err, ZG_ERR_USAGE, "%zu channels are described, but the image has %lld",
                       source->channel_count, (long long)zg_image_size(image, image->channel_axis));
    image->channels = calloc(source->channel_count, sizeof *image->channels);
    if (!image->channels)
        return zg_out_of_memory(err);
    for (; image->channel_count < source->channel_count; image->channel_count++) {
        const zg_source_channel *given = &source->channels[image->channel_count];
        zg_channel *channel = &image->channels[image->channel_count];
        *channel = (zg_channel){.active = true,
                                .has_color = given->color != 0,
                                .has_window = given->window[0] != given->window[1],
                                .window = {given->window[0], given->window[1]}};
        for (int c = 0; c < 3; c++)
            channel->color[c] = (uint8_t)(given->color >> (16 - 8 * c));
        zg_ome_copy_text(channel->name, sizeof channel->name, given->name ? given->name : "");
    }
    return ZG_OK;
}

static zg_status describe(const zg_source *source, zg_image *image, supplier *from, zg_error *err) {
    if (source->rank < 2 || source->rank > ZG_MAX_RANK)
        return zg_fail(err, ZG_ERR_USAGE, "an image has 2 to %d axes, not %d", ZG_MAX_RANK,
                       source->rank);
    if (!source->levels || source->level_count < 1 || source->level_count > ZG_MAX_LEVELS)
        return zg_fail(err, ZG_ERR_USAGE, "an image has 1 to %d levels", ZG_MAX_LEVELS);
    if ((unsigned)source->dtype > ZG_FLOAT64)
        return zg_fail(err, ZG_ERR_USAGE, "%d is no element type", (int)source->dtype);
    image->rank = source->rank;
    image->level_count = source->level_count;
    image->is_labels = source->is_labels;
    ZG_TRY(describe_axes(source, image, err));
    for (int level = 0; level < source->level_count; level++)
        ZG_TRY(describe_level(source, level, image, from, err));
    return describe_channels(source, image, err);
}

zg_status zg_engine_add_source(zg_engine *engine, const char *name, const zg_source *source,
                               zg_error *err) {
    static const zg_chunk_source supplied = {.read = read_batch, .close = close_supplier};
    zg_image *image = zg_image_new();
    supplier *from = image ? malloc(sizeof *from) : nullptr;
    if (!from) {
        zg_image_close(&image);
        if (source->close)
            source->close(source->user);
        return zg_out_of_memory(err);
    }
    *from = (supplier){image, .read = source->read, .close = source->close, .user = source->user};
    image->source = &supplied;
    image->state = from;
    zg_ome_copy_text(image->name, sizeof image->name, name ? name : "");
    zg_sources *sources = nullptr;
    zg_status status = describe(source, image, from, err);
    if (status == ZG_OK)
        status = zg_engine_sources(engine, &sources, err);
    if (status == ZG_OK)
        return zg_sources_add_image(sources, name, image, err);
    zg_error_prefix(err, "%s", image->name);
    zg_image_close(&image);
    return status;
}

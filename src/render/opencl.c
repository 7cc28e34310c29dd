/* A job is drawn in bands of rows, on two queues in turn: one band's last rays and its read-back
 * overlap the next band's first rays, while the host copies out the band before. */
#include "render/opencl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "render/opencl_features.h"
#include "render/opencl_mirror.h"
#include "render/opencl_programs.h"
#include "render/opencl_split.h"

enum { QUEUES = 2, BANDS_IN_FLIGHT = 4, BAND_ALIGNMENT = 64, MOST_PLANE_BYTES = 512 << 20 };

/* In the order of the kernel's arguments, after the atlas. */
enum { WORDS, PLANES, OVERLAY_RGBA, OVERLAY_DEPTH, OUTPUT, WAITING, BUFFERS };

typedef struct {
    zg_device base;
    zg_opencl_context context;
    cl_command_queue queues[QUEUES];
    zg_opencl_program *programs;
    zg_mirror mirror;
    zg_opencl_buffer buffers[BUFFERS];
    zg_opencl_buffer sending, landing; /* pinned: the job's words, and the bands in flight */
    bool flag_is_clear;
    bool profiled;
} opencl_device;

typedef struct {
    int row, rows;
    uint8_t *landing; /* the `waiting` flag, and after BAND_ALIGNMENT its rows of each picture */
    cl_event landed;
} band;

/* One job on its way. */
typedef struct {
    opencl_device *device;
    const zg_job *job;
    const zg_opencl_program **programs; /* by step */
    zg_launch_size launch;
    size_t row_bytes; /* of the output; 0 if there is none */
    int pictures;
    band bands[BANDS_IN_FLIGHT];
    bool waiting;
    double cast_seconds; /* if profiled */
} drawing;

static size_t band_bytes(const drawing *work) {
    size_t bytes = (size_t)work->pictures * (size_t)work->launch.rows * work->row_bytes;
    return (bytes / BAND_ALIGNMENT + 2) * BAND_ALIGNMENT;
}

static zg_status reserve_buffers(drawing *work, zg_error *err) {
    opencl_device *device = work->device;
    const zg_job *job = work->job;
    size_t picture = (size_t)job->width * (size_t)job->height * sizeof(int32_t);
    size_t plane = (size_t)job->pitch * (size_t)job->rows * sizeof(int32_t);
    size_t bytes[BUFFERS] = {
        [WORDS] = job->word_count * sizeof(int32_t),
        [PLANES] = ((size_t)job->plane_count + 1) * plane, /* outlines read past the last */
        [OVERLAY_RGBA] = job->overlay_rgba ? picture : 0,
        [OVERLAY_DEPTH] = job->overlay_depth ? picture : 0,
        [OUTPUT] = (size_t)work->pictures * (size_t)job->height * work->row_bytes};
    if (bytes[WORDS] > device->buffers[WORDS].bytes)
        bytes[WORDS] *= 2; /* it differs a little from frame to frame */
    for (int i = 0; i < BUFFERS; i++)
        ZG_TRY(zg_opencl_reserve(&device->context, &device->buffers[i],
                                 ZG_MAX(bytes[i], sizeof(int32_t)), err));
    ZG_TRY(zg_opencl_reserve_pinned(&device->context, device->queues[0], &device->sending,
                                    device->buffers[WORDS].bytes, err));
    ZG_TRY(zg_opencl_reserve_pinned(&device->context, device->queues[0], &device->landing,
                                    BANDS_IN_FLIGHT * band_bytes(work), err));
    for (size_t i = 0; i < BANDS_IN_FLIGHT; i++)
        work->bands[i].landing = (uint8_t *)device->landing.host + i * band_bytes(work);
    return ZG_OK;
}

static cl_int write_buffer(const opencl_device *device, int buffer, const void *data,
                           size_t bytes) {
    return data ? zg_cl->clEnqueueWriteBuffer(device->queues[0], device->buffers[buffer].memory,
                                              CL_FALSE, 0, bytes, data, 0, nullptr, nullptr)
                : CL_SUCCESS;
}

/* Everything goes on the first queue, and the others wait for it. */
static cl_int send_job(const drawing *work) {
    static const int32_t clear = 0;
    opencl_device *device = work->device;
    const zg_job *job = work->job;
    size_t picture = (size_t)job->width * (size_t)job->height * sizeof(int32_t);
    cl_int code =
        write_buffer(device, WORDS, device->sending.host, job->word_count * sizeof(int32_t));
    code = code ? code : write_buffer(device, OVERLAY_RGBA, job->overlay_rgba, picture);
    code = code ? code : write_buffer(device, OVERLAY_DEPTH, job->overlay_depth, picture);
    code = code ? code
                : write_buffer(device, WAITING, device->flag_is_clear ? nullptr : &clear,
                               sizeof clear);
    if (code != CL_SUCCESS || work->launch.rows >= job->height)
        return code;
    cl_event sent = nullptr;
    code = zg_cl->clEnqueueMarkerWithWaitList(device->queues[0], 0, nullptr, &sent);
    for (int i = 1; i < QUEUES && code == CL_SUCCESS; i++)
        code = zg_cl->clEnqueueBarrierWithWaitList(device->queues[i], 1, &sent, nullptr);
    if (sent)
        zg_cl->clReleaseEvent(sent);
    return code;
}

static cl_int set_arguments(const drawing *work, int step) {
    const zg_job *job = work->job;
    cl_kernel kernel = work->programs[step]->kernel;
    const cl_int numbers[] = {job->width, job->height, job->pitch, job->rows, job->steps[step]};
    cl_int code = zg_cl->clSetKernelArg(kernel, 0, sizeof(cl_mem),
                                        (void *)&work->device->mirror.atlas.memory);
    for (cl_uint i = 0; i < BUFFERS && code == CL_SUCCESS; i++)
        code = zg_cl->clSetKernelArg(kernel, 1 + i, sizeof(cl_mem),
                                     (void *)&work->device->buffers[i].memory);
    for (cl_uint i = 0; i < ZG_COUNT(numbers) && code == CL_SUCCESS; i++)
        code = zg_cl->clSetKernelArg(kernel, 1 + BUFFERS + i, sizeof(cl_int), &numbers[i]);
    if (code != CL_SUCCESS || !work->programs[step]->by_value)
        return code;
    zg_short_cast plan = {.cast = *(const zg_cast *)(job->words + job->steps[step])};
    memcpy(plan.taps, job->words + plan.cast.taps_at, plan.cast.tap_count * sizeof *plan.taps);
    if (plan.cast.looks_at != 0)
        plan.look = *(const zg_look *)(job->words + plan.cast.looks_at);
    return zg_cl->clSetKernelArg(kernel, 1 + BUFFERS + ZG_COUNT(numbers), sizeof plan, &plan);
}

static cl_int launch_step(drawing *work, cl_command_queue queue, const band *part, int step) {
    const zg_job *job = work->job;
    const zg_opencl_program *program = work->programs[step];
    bool timed = work->device->profiled && job->words[job->steps[step]] <= ZG_STEP_LABEL_RAYS;
    cl_int code = set_arguments(work, step);
    for (int column = 0; column < job->width && code == CL_SUCCESS;
         column += work->launch.columns) {
        int columns = ZG_MIN(work->launch.columns, job->width - column);
        size_t start[2] = {(size_t)column, (size_t)part->row};
        size_t size[2] = {ZG_GROUP_COLUMNS * (size_t)zg_ceil_div(columns, ZG_GROUP_COLUMNS),
                          ZG_GROUP_ROWS * (size_t)zg_ceil_div(part->rows, ZG_GROUP_ROWS)};
        cl_event event = nullptr;
        code = zg_cl->clEnqueueNDRangeKernel(queue, program->kernel, 2, start, size, program->group,
                                             0, nullptr, timed ? &event : nullptr);
        work->cast_seconds += event ? zg_opencl_seconds(&event) : 0;
        if (work->launch.columns < job->width)
            zg_cl->clFlush(queue); /* else the driver may submit them as one long piece */
    }
    return code;
}

static zg_status start_band(drawing *work, cl_command_queue queue, band *part, zg_error *err) {
    const zg_opencl_buffer *buffers = work->device->buffers;
    size_t bytes = (size_t)part->rows * work->row_bytes;
    cl_int code = CL_SUCCESS;
    for (int step = 0; step < work->job->step_count && code == CL_SUCCESS; step++)
        code = launch_step(work, queue, part, step);
    for (size_t i = 0; i < (size_t)work->pictures && code == CL_SUCCESS; i++) {
        size_t row = i * (size_t)work->job->height + (size_t)part->row;
        code = zg_cl->clEnqueueReadBuffer(
            queue, buffers[OUTPUT].memory, CL_FALSE, row * work->row_bytes, bytes,
            part->landing + BAND_ALIGNMENT + i * bytes, 0, nullptr, nullptr);
    }
    if (code == CL_SUCCESS)
        code =
            zg_cl->clEnqueueReadBuffer(queue, buffers[WAITING].memory, CL_FALSE, 0, sizeof(int32_t),
                                       part->landing, 0, nullptr, &part->landed);
    return zg_opencl_check(code ? code : zg_cl->clFlush(queue), "drawing", err);
}

static zg_status land_band(drawing *work, band *part, zg_error *err) {
    const zg_job *job = work->job;
    if (!part->landed)
        return ZG_OK;
    ZG_TRY(zg_opencl_await(&part->landed, "drawing", err));
    work->waiting |= *(const int32_t *)part->landing != 0;
    size_t bytes = (size_t)part->rows * work->row_bytes;
    for (size_t i = 0; i < (size_t)work->pictures; i++) {
        uint8_t *picture = job->rgb ? job->rgb : (uint8_t *)(job->values + i * job->values_stride);
        memcpy(picture + (size_t)part->row * work->row_bytes,
               part->landing + BAND_ALIGNMENT + i * bytes, bytes);
    }
    return ZG_OK;
}

static zg_status draw_bands(drawing *work, const zg_io *io, zg_error *err) {
    int count = (int)zg_ceil_div(work->job->height, work->launch.rows);
    for (int i = 0; i < count + BANDS_IN_FLIGHT; i++) {
        band *part = &work->bands[i % BANDS_IN_FLIGHT];
        ZG_TRY(land_band(work, part, err));
        if (i >= count)
            continue;
        ZG_TRY(zg_check_cancel(io->cancel, err));
        part->row = i * work->launch.rows;
        part->rows = ZG_MIN(work->launch.rows, work->job->height - part->row);
        ZG_TRY(start_band(work, work->device->queues[i % QUEUES], part, err));
    }
    return ZG_OK;
}

static zg_status draw(drawing *work, const zg_io *io, zg_error *err) {
    opencl_device *device = work->device;
    const zg_job *job = work->job;
    double start = zg_now();
    ZG_TRY(zg_mirror_update(&device->mirror, job, io, err));
    if (device->profiled)
        zg_cl->clFinish(device->queues[0]);
    double uploaded = zg_now();
    ZG_TRY(reserve_buffers(work, err));
    memcpy(device->sending.host, job->words, job->word_count * sizeof(int32_t));
    for (int step = 0; step < job->step_count; step++) {
        int at = job->steps[step];
        int features = zg_mirror_translate(&device->mirror, job->words, at, device->sending.host) |
                       zg_step_features(job->words, at);
        ZG_TRY(zg_opencl_program_for(&device->context, job->words + at, features, &device->programs,
                                     &work->programs[step], err));
    }
    double ready = zg_now();
    ZG_TRY(zg_opencl_check(send_job(work), "sending a frame", err));
    ZG_TRY(draw_bands(work, io, err));
    if (device->profiled)
        fprintf(stderr, "opencl: upload %.3f ms, prepare %.3f ms, cast %.3f ms, other %.3f ms\n",
                1e3 * (uploaded - start), 1e3 * (ready - uploaded), 1e3 * work->cast_seconds,
                1e3 * (zg_now() - ready - work->cast_seconds));
    return ZG_OK;
}

static zg_status run(zg_device *base, const zg_job *job, const zg_io *io, bool *waiting,
                     zg_error *err) {
    opencl_device *device = (opencl_device *)base;
    ZG_TRY(zg_opencl_check_fork(err));
    drawing work = {.device = device, .job = job};
    work.launch = zg_opencl_split(&device->context.info, job, !device->profiled);
    work.pictures = job->rgb ? 1 : job->values ? job->value_count : 0;
    work.row_bytes = (size_t)job->width * (job->rgb ? 3 : job->values ? sizeof(float) : 0);
    work.programs = (const zg_opencl_program **)calloc((size_t)job->step_count + 1, sizeof(void *));
    zg_status status = work.programs ? draw(&work, io, err) : zg_out_of_memory(err);
    /* Nothing may go on reading the caller's memory. */
    for (int i = 0; i < QUEUES && status != ZG_OK; i++)
        zg_cl->clFinish(device->queues[i]);
    for (int i = 0; i < BANDS_IN_FLIGHT; i++)
        zg_opencl_await(&work.bands[i].landed, "drawing", nullptr);
    device->flag_is_clear = status == ZG_OK && !work.waiting;
    *waiting = work.waiting;
    free((void *)work.programs);
    return status;
}

/* In the child of a fork, the driver's objects are the parent's and cannot be touched. */
static void close_device(zg_device *base) {
    opencl_device *device = (opencl_device *)base;
    if (zg_opencl_check_fork(nullptr) == ZG_OK) {
        zg_mirror_close(&device->mirror);
        zg_opencl_programs_close(&device->programs);
        zg_opencl_release(device->queues[0], &device->sending);
        zg_opencl_release(device->queues[0], &device->landing);
        for (int i = 0; i < BUFFERS; i++)
            zg_opencl_release(nullptr, &device->buffers[i]);
        for (int i = 0; i < QUEUES && device->queues[i]; i++)
            zg_cl->clReleaseCommandQueue(device->queues[i]);
        if (device->context.context)
            zg_cl->clReleaseContext(device->context.context);
    }
    free(device);
}

/* A growing atlas briefly needs half as much again, and planes and other programs need the rest.
 * More than the host holds would be of no use. */
static size_t atlas_limit(const zg_opencl_info *info, const zg_cache *cache) {
    return ZG_MIN(ZG_MIN(info->memory / 2, info->largest_buffer), zg_cache_capacity(cache));
}

/* With room to spare for padding, and for pictures, which are never larger than the planes. */
static size_t plane_limit(const zg_opencl_info *info) {
    return ZG_MIN(ZG_MIN(info->memory / 16, info->largest_buffer / 4), MOST_PLANE_BYTES);
}

zg_status zg_opencl_open(const zg_opencl_info *info, zg_cache *cache, zg_device **device,
                         zg_error *err) {
    if (info->unusable)
        return zg_fail(err, ZG_ERR_DEVICE, "opencl:%d (%s) cannot be used: %s", info->index,
                       info->name, info->unusable);
    opencl_device *made = calloc(1, sizeof *made);
    if (!made)
        return zg_out_of_memory(err);
    made->base = (zg_device){.capacity = atlas_limit(info, cache),
                             .plane_bytes = plane_limit(info),
                             .run = run,
                             .close = close_device};
    snprintf(made->base.name, sizeof made->base.name, "opencl:%d (%.100s)", info->index,
             info->name);
    made->profiled = getenv("ZIGGURAT_OPENCL_PROFILE") != nullptr;
    cl_int code = CL_SUCCESS;
    cl_context_properties platform[] = {CL_CONTEXT_PLATFORM,
                                        (cl_context_properties)info->platform_id, 0};
    made->context.info = *info;
    made->context.context = zg_cl->clCreateContext(platform, 1, &info->id, nullptr, nullptr, &code);
    for (int i = 0; i < QUEUES && code == CL_SUCCESS; i++)
        made->queues[i] = zg_cl->clCreateCommandQueue(
            made->context.context, info->id, made->profiled ? CL_QUEUE_PROFILING_ENABLE : 0, &code);
    made->mirror = (zg_mirror){.device = &made->context,
                               .queue = made->queues[0],
                               .cache = cache,
                               .limit = made->base.capacity};
    zg_status status = zg_opencl_check(code, "starting", err);
    if (status != ZG_OK)
        close_device(&made->base);
    *device = status == ZG_OK ? &made->base : nullptr;
    return status;
}

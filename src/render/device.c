/* From a `--device` value to a device. */
#include "render/device.h"

#include <stdlib.h>
#include <string.h>

#include "render/opencl.h"

/* What `auto` goes by. It must not depend on the moment, or on what is cached, so that all parts of
 * a movie choose alike. The figures are from the benchmarks. */
static constexpr double GPU_START_SECONDS = 0.8;
static constexpr double GPU_CYCLES_PER_SAMPLE = 100;
static constexpr double CPU_SAMPLES_PER_SECOND = 1.5e9; /* on each thread */

/* A GPU that nobody asked for by name, which hands over to the CPU where that cannot show within a
 * movie: if it fails before it has drawn anything, and in the child of a fork. */
typedef struct {
    zg_device device;
    zg_device *current;
    zg_cache *cache;
    bool on_gpu, has_drawn;
} chosen_gpu;

static zg_status run_chosen(zg_device *device, const zg_job *job, const zg_io *io, bool *waiting,
                            zg_error *err) {
    chosen_gpu *chosen = (chosen_gpu *)device;
    zg_status status = chosen->current->run(chosen->current, job, io, waiting, err);
    chosen->has_drawn |= status == ZG_OK;
    if (status != ZG_ERR_DEVICE || !chosen->on_gpu ||
        (chosen->has_drawn && zg_opencl_check_fork(nullptr) == ZG_OK))
        return status;
    zg_device *cpu = nullptr;
    ZG_TRY(zg_cpu_open(nullptr, chosen->cache, &cpu, err));
    chosen->current->close(chosen->current);
    chosen->current = cpu;
    chosen->on_gpu = false;
    memcpy(device->name, cpu->name, sizeof device->name);
    return cpu->run(cpu, job, io, waiting, err);
}

static void close_chosen(zg_device *device) {
    chosen_gpu *chosen = (chosen_gpu *)device;
    chosen->current->close(chosen->current);
    free(chosen);
}

/* nullptr if the CPU would finish first, or no GPU starts. */
static zg_device *open_faster_gpu(double samples, int threads, zg_cache *cache) {
    double cpu_seconds = samples / (threads * CPU_SAMPLES_PER_SECOND);
    zg_opencl_info devices[ZG_MOST_OPENCL_DEVICES];
    int count = 0;
    /* Even looking for a GPU takes a good part of the start. */
    if (cpu_seconds < GPU_START_SECONDS || zg_opencl_list(devices, &count, nullptr) != ZG_OK)
        return nullptr;
    const zg_opencl_info *best = zg_opencl_best_gpu(devices, count);
    if (!best ||
        GPU_START_SECONDS + samples * GPU_CYCLES_PER_SAMPLE / best->lane_cycles > cpu_seconds)
        return nullptr;
    zg_device *gpu = nullptr;
    chosen_gpu *chosen = malloc(sizeof *chosen);
    if (!chosen || zg_opencl_open(best, cache, &gpu, nullptr) != ZG_OK) {
        free(chosen);
        return nullptr;
    }
    *chosen = (chosen_gpu){*gpu, gpu, cache, true, false};
    chosen->device.run = run_chosen;
    chosen->device.close = close_chosen;
    return &chosen->device;
}

static zg_status open_gpu(zg_cache *cache, zg_device **device, zg_error *err) {
    zg_opencl_info devices[ZG_MOST_OPENCL_DEVICES];
    int count = 0;
    zg_error cause = {ZG_OK, "none of the OpenCL devices is one; `ziggurat devices` lists them"};
    zg_opencl_list(devices, &count, &cause);
    const zg_opencl_info *best = zg_opencl_best_gpu(devices, count);
    if (!best)
        return zg_fail(err, ZG_ERR_DEVICE, "no usable GPU was found: %s", cause.message);
    return zg_opencl_open(best, cache, device, err);
}

static zg_status open_numbered(const char *number, zg_cache *cache, zg_device **device,
                               zg_error *err) {
    zg_opencl_info devices[ZG_MOST_OPENCL_DEVICES];
    int count = 0;
    long index = strtol(number, nullptr, 10);
    zg_error cause = {ZG_OK, "`ziggurat devices` lists those there are"};
    zg_opencl_list(devices, &count, &cause);
    if (index < 0 || index >= count)
        return zg_fail(err, ZG_ERR_DEVICE, "there is no device opencl:%s: %s", number,
                       cause.message);
    return zg_opencl_open(&devices[index], cache, device, err);
}

static const char *after(const char *name, const char *prefix) {
    return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : nullptr;
}

zg_status zg_device_open(const char *name, double samples, int threads, zg_cache *cache,
                         zg_device **device, zg_error *err) {
    if (after(name, "opencl:"))
        return open_numbered(after(name, "opencl:"), cache, device, err);
    if (strcmp(name, "gpu") == 0)
        return open_gpu(cache, device, err);
    if (strcmp(name, "auto") == 0 && (*device = open_faster_gpu(samples, threads, cache)))
        return ZG_OK;
    return zg_cpu_open(after(name, "cpu:"), cache, device, err);
}

/* A device runs programs (kernel/program.h) over the atlas. One thread uses it at a time. */
#ifndef ZG_RENDER_DEVICE_H
#define ZG_RENDER_DEVICE_H

#include "brick/cache.h"
#include "kernel/program.h"

/* Steps to run in order on every pixel. No step reads another pixel's words from its own job. */
typedef struct {
    const int32_t *words;
    size_t word_count;
    const int *steps; /* where each starts in `words` */
    int step_count;

    const int32_t *slots; /* every slot in the job's tables, all pinned; ZG_NO_SLOT may occur */
    size_t slot_count;

    int width, height, pitch, rows;
    /* The first `kept` planes hold their words from job to job while these six numbers stay the
     * same. The others are written before they are read, within the job. */
    int plane_count, kept;

    const uint8_t *overlay_rgba; /* width x height each, or nullptr */
    const float *overlay_depth;

    uint8_t *rgb;  /* written if a step finishes the picture, else nullptr */
    float *values; /* likewise for an export: value_count pictures, values_stride apart */
    int value_count;
    size_t values_stride;
} zg_job;

typedef struct zg_device zg_device;

struct zg_device {
    char name[ZG_NAME_SIZE];
    size_t capacity; /* bytes of slots that one job may use, if the device has a limit of its own */
    size_t plane_bytes; /* likewise for all its planes, if the device holds them whole */
    /* Returns when the output is written. `*waiting` says that some ray met a missing brick. */
    zg_status (*run)(zg_device *device, const zg_job *job, const zg_io *io, bool *waiting,
                     zg_error *err);
    void (*close)(zg_device *device);
};

/* `variant` is avx512, avx2, portable, or nullptr for the best that this CPU runs. */
zg_status zg_cpu_open(const char *variant, zg_cache *cache, zg_device **device, zg_error *err);

/* Opens the device that a `--device` value names. `samples` is the work that lies ahead, which
 * settles `auto`: about how many voxel samples all the frames take together. */
zg_status zg_device_open(const char *name, double samples, int threads, zg_cache *cache,
                         zg_device **device, zg_error *err);

#endif

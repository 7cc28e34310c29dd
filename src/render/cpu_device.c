/* The CPU device: tiles of the picture on the worker pool, each through all steps while it is warm.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "kernel/cpu.h"
#include "render/device.h"

enum { TILES_PER_THREAD = 12 };

typedef struct {
    zg_device device;
    zg_cpu_kernel *kernel;
    const uint8_t *atlas;
    int *planes, *scratch;
    size_t plane_words, scratch_words;
} cpu_device;

typedef struct {
    const cpu_device *cpu;
    const zg_job *job;
    const zg_cancel *cancel;
    zg_memory memory;
    int tile_rows, tiles_across, bundle_words;
    size_t worker_words; /* of scratch: a tile's planes, its bundles, and turned slots */
} tiling;

static zg_status run_tile(void *context, size_t index, int worker, zg_error *err) {
    const tiling *tiles = context;
    const zg_job *job = tiles->job;
    ZG_TRY(zg_check_cancel(tiles->cancel, err));
    zg_memory memory = tiles->memory;
    memory.tile_column = (int)(index % (size_t)tiles->tiles_across) * memory.tile_pitch;
    memory.tile_row = (int)(index / (size_t)tiles->tiles_across) * tiles->tile_rows;
    memory.tile_planes += (size_t)worker * tiles->worker_words;
    memory.bundles =
        (uint8_t *)(memory.tile_planes + (size_t)(job->plane_count - job->kept) * memory.tile_size);
    memory.turned =
        (zg_turned *)(memory.bundles + sizeof(int) * tiles->bundle_words * memory.tile_size);
    int columns = ZG_MIN(memory.tile_pitch, job->width - memory.tile_column);
    int rows = ZG_MIN(tiles->tile_rows, job->height - memory.tile_row);
    for (int i = 0; i < job->step_count; i++)
        tiles->cpu->kernel(&memory, job->steps[i], columns, rows);
    return ZG_OK;
}

/* What it held is lost when it grows. It is zeroed, as padding is computed on but never set. */
static bool make_room(int **buffer, size_t *room, size_t words) {
    words += ZG_COLUMN_MULTIPLE; /* a packet may be read from the last word on */
    if (words > *room) {
        free(*buffer);
        *buffer = aligned_alloc(64, words * sizeof **buffer);
        *room = *buffer ? words : 0;
        if (*buffer)
            memset(*buffer, 0, words * sizeof **buffer);
    }
    return *buffer != nullptr;
}

/* Words for each pixel of a tile; 0 if the job casts no rays. */
static int bundle_words(const zg_job *job, bool *beamed) {
    int most = 0;
    *beamed = true;
    for (int i = 0; i < job->step_count; i++) {
        const zg_cast *cast = (const zg_cast *)(job->words + job->steps[i]);
        if (!ZG_STEP_CASTS_RAYS(job->words[job->steps[i]]))
            continue;
        most = ZG_MAX(most, ZG_BUNDLE_WORDS + ZG_RAY_WORDS * cast->tap_count + ZG_BEAM_WORDS);
        *beamed &= is_beamed(cast);
    }
    return most;
}

static zg_status run_job(zg_device *device, const zg_job *job, const zg_io *io, bool *waiting,
                         zg_error *err) {
    cpu_device *cpu = (cpu_device *)device;
    bool beamed = false;
    int bundle = bundle_words(job, &beamed), flag = 0, columns = bundle ? 128 : 256;
    int rows = bundle ? (beamed ? ZG_BEAMED_PIXELS : ZG_QUEUED_PIXELS) / columns : 16;
    /* Large tiles share the most bricks, but every thread needs several to stay busy to the end. */
    while (bundle && columns > 32 &&
           (int64_t)job->width * job->height <
               (int64_t)TILES_PER_THREAD * zg_pool_size(io->pool) * columns * rows)
        *(columns > rows ? &columns : &rows) /= 2;
    size_t worker_words = (size_t)(job->plane_count - job->kept + bundle) * columns * rows +
                          (bundle ? sizeof(zg_turned) / sizeof(int) : 0);
    if (!make_room(&cpu->planes, &cpu->plane_words, (size_t)job->kept * job->pitch * job->rows) ||
        !make_room(&cpu->scratch, &cpu->scratch_words, worker_words * zg_pool_size(io->pool)))
        return zg_out_of_memory(err);
    tiling tiles = {.cpu = cpu,
                    .job = job,
                    .cancel = io->cancel,
                    .tile_rows = rows,
                    .worker_words = worker_words,
                    .bundle_words = bundle,
                    .tiles_across = (int)zg_ceil_div(job->width, columns),
                    .memory = {.atlas = cpu->atlas,
                               .words = job->words,
                               .width = job->width,
                               .height = job->height,
                               .pitch = job->pitch,
                               .rows = job->rows,
                               .planes = cpu->planes,
                               .tile_planes = cpu->scratch,
                               .kept = job->kept,
                               .tile_pitch = columns,
                               .tile_size = columns * rows,
                               .overlay_rgba = (const int *)job->overlay_rgba,
                               .overlay_depth = (const int *)job->overlay_depth,
                               .rgb = job->rgb,
                               .values = (int *)job->values,
                               .values_stride = job->values_stride,
                               .waiting = &flag}};
    size_t count = (size_t)tiles.tiles_across * (size_t)zg_ceil_div(job->height, rows);
    zg_status status = zg_pool_run(io->pool, count, run_tile, &tiles, err);
    *waiting = flag;
    return status;
}

static void close_device(zg_device *device) {
    cpu_device *cpu = (cpu_device *)device;
    free(cpu->planes);
    free(cpu->scratch);
    free(cpu);
}

zg_status zg_cpu_open(const char *variant, zg_cache *cache, zg_device **device, zg_error *err) {
    const struct {
        const char *name;
        zg_cpu_kernel *kernel;
        bool runs;
    } variants[] = {
#ifdef __x86_64__
        {"avx512", zg_kernel_avx512,
         __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
             __builtin_cpu_supports("avx512vl")},
        {"avx2", zg_kernel_avx2,
         __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
             __builtin_cpu_supports("bmi")},
#endif
        {"portable", zg_kernel_portable, true},
    };
    for (size_t i = 0; i < ZG_COUNT(variants); i++) {
        if (!variants[i].runs || (variant && strcmp(variant, variants[i].name) != 0))
            continue;
        cpu_device *cpu = calloc(1, sizeof *cpu);
        if (!cpu)
            return zg_out_of_memory(err);
        size_t bytes = 0;
        cpu->device = (zg_device){
            .capacity = SIZE_MAX, .plane_bytes = SIZE_MAX, .run = run_job, .close = close_device};
        snprintf(cpu->device.name, sizeof cpu->device.name, "cpu (%s)", variants[i].name);
        cpu->kernel = variants[i].kernel;
        cpu->atlas = zg_cache_atlas(cache, &bytes);
        *device = &cpu->device;
        return ZG_OK;
    }
    return zg_fail(err, ZG_ERR_DEVICE, "this processor cannot run the %s kernels", variant);
}

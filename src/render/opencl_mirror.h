/* The device's copy of the atlas. It holds the slots that jobs have used, packed in the order they
 * came, so that it can be smaller than the host's and new slots travel in long runs. */
#ifndef ZG_RENDER_OPENCL_MIRROR_H
#define ZG_RENDER_OPENCL_MIRROR_H

#include "render/opencl_api.h"

enum { ZG_UPLOAD_STAGES = 3 };

typedef struct zg_mirrored zg_mirrored;

typedef struct {
    const zg_opencl_context *device;
    cl_command_queue queue;
    const zg_cache *cache;
    size_t limit; /* bytes */

    zg_opencl_buffer atlas;
    size_t used, stale;  /* bytes; the stale ones are of slots that the host has reused */
    zg_mirrored *places; /* by the host's slot, with open addressing */
    size_t place_room, place_count;

    zg_opencl_buffer stages[ZG_UPLOAD_STAGES];
    cl_event sent[ZG_UPLOAD_STAGES];
    int next_stage;
    zg_pool *copiers;
} zg_mirror;

/* Queues uploads of the job's slots that the device lacks. The host's slots are not read after it
 * returns. */
zg_status zg_mirror_update(zg_mirror *mirror, const zg_job *job, const zg_io *io, zg_error *err);

/* Rewrites a step's lookup tables in `copy`, a copy of the job's words, to name the device's slots.
 * Returns the features of those slots. */
int zg_mirror_translate(const zg_mirror *mirror, const int32_t *words, int step_at, int32_t *copy);

void zg_mirror_close(zg_mirror *mirror);

#endif

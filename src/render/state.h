/* The renderer's insides, for the files of this folder. */
#ifndef ZG_RENDER_STATE_H
#define ZG_RENDER_STATE_H

#include <pthread.h>

#include "render/device.h"
#include "render/plan.h"

/* A viewer draws many frames, which can make a GPU worth starting. */
enum { ZG_FRAMES_OF_A_VIEWER = 1000 };

struct zg_renderer {
    zg_pool *pool;
    zg_cache *cache;
    struct zg_chunk_cache *chunks;
    zg_counters counters;
    size_t buffer_bytes; /* for reads */
    size_t plane_bytes;  /* for a band's planes and pictures */
    char wanted_device[ZG_NAME_SIZE];

    /* Held while the device works on a band. Take it before pinning bricks, never after: its holder
     * may be waiting for pins to go. */
    pthread_mutex_t frame_lock;

    pthread_mutex_t lock; /* for the rest */
    zg_device *device;
    double *frame_ms;
    size_t frame_count;
};

/* Bytes of bricks that one job can use. The device has been chosen. */
size_t zg_renderer_capacity(const zg_renderer *renderer);

/* The plan for the scene's own view, `coarsen` halvings coarser than it asks. */
zg_status zg_renderer_plan(zg_renderer *renderer, const zg_scene *scene, zg_purpose purpose,
                           int coarsen, zg_plan **plan, zg_error *err);

/* The finest plan that fits in memory with its stand-ins, which is what drafts show. It is nullptr
 * if there is none. */
zg_status zg_renderer_draft_plan(zg_renderer *renderer, const zg_scene *scene, zg_plan **plan,
                                 zg_draft *draft, zg_error *err);

#endif

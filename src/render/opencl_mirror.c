#include "render/opencl_mirror.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "render/opencl_features.h"

enum { STAGE_BYTES = 8 << 20, LEAST_ATLAS_BYTES = 1 << 20, SLOTS_PER_TASK = 4, MOST_COPIERS = 6 };

struct zg_mirrored {
    uint64_t stamp;   /* 0 if the place is empty */
    uint64_t checked; /* the cache's last stamp when this one was known to be current */
    int32_t host, device;
    int features;
    uint32_t bytes;
};

typedef struct {
    int32_t host;
    size_t bytes, at;
} upload;

typedef struct {
    upload *items;
    size_t count, bytes;
} upload_list;

static zg_mirrored *place_of(const zg_mirror *mirror, int32_t host) {
    size_t mask = mirror->place_room - 1;
    size_t at = ((uint64_t)host * 0x9e3779b97f4a7c15U) >> 32 & mask;
    while (mirror->places[at].stamp != 0 && mirror->places[at].host != host)
        at = (at + 1) & mask;
    return &mirror->places[at];
}

static zg_status make_places(zg_mirror *mirror, size_t more, zg_error *err) {
    size_t old_room = mirror->place_room, room = ZG_MAX(old_room, 1024);
    while (room < 2 * (mirror->place_count + more))
        room *= 2;
    if (room == old_room)
        return ZG_OK;
    zg_mirrored *old = mirror->places, *places = calloc(room, sizeof *places);
    if (!places)
        return zg_out_of_memory(err);
    mirror->places = places;
    mirror->place_room = room;
    for (size_t i = 0; i < old_room; i++)
        if (old[i].stamp != 0)
            *place_of(mirror, old[i].host) = old[i];
    free(old);
    return ZG_OK;
}

static void forget_all(zg_mirror *mirror) {
    memset(mirror->places, 0, mirror->place_room * sizeof *mirror->places);
    mirror->place_count = mirror->used = mirror->stale = 0;
}

static const uint8_t *host_slot(const zg_mirror *mirror, int32_t slot) {
    return zg_cache_atlas(mirror->cache, nullptr) + (size_t)slot * ZG_SLOT_UNIT;
}

/* Gives each slot that the device lacks a place after those in use. */
static void place_missing(zg_mirror *mirror, const zg_job *job, upload_list *missing) {
    uint64_t now = zg_cache_last_stamp(mirror->cache);
    missing->count = missing->bytes = 0;
    for (size_t i = 0; i < job->slot_count; i++) {
        int32_t host = job->slots[i];
        zg_mirrored *place = host == ZG_NO_SLOT ? nullptr : place_of(mirror, host);
        if (!place || place->checked == now)
            continue;
        size_t bytes = 0, at = mirror->used + missing->bytes;
        uint64_t stamp = zg_cache_slot_stamp(mirror->cache, host, &bytes);
        place->checked = now;
        if (place->stamp != stamp) {
            int features = zg_slot_features((const zg_slot *)host_slot(mirror, host));
            mirror->place_count += place->stamp == 0;
            mirror->stale += place->bytes;
            *place = (zg_mirrored){
                stamp, now, host, (int32_t)(at / ZG_SLOT_UNIT), features, (uint32_t)bytes};
            missing->items[missing->count++] = (upload){host, bytes, at};
            missing->bytes += bytes;
        }
    }
}

/* Doubling keeps the copies cheap, without taking memory that other programs could use. */
static zg_status grow_atlas(zg_mirror *mirror, size_t needed, zg_error *err) {
    if (mirror->atlas.memory && needed <= mirror->atlas.bytes)
        return ZG_OK;
    size_t bytes = ZG_MAX(ZG_MAX(needed + needed / 4, 2 * mirror->atlas.bytes), LEAST_ATLAS_BYTES);
    zg_opencl_buffer larger = {};
    if (mirror->used == 0)
        zg_opencl_release(nullptr, &mirror->atlas);
    ZG_TRY(zg_opencl_reserve(mirror->device, &larger, ZG_MIN(bytes, mirror->limit), err));
    cl_int code = CL_SUCCESS;
    if (mirror->used > 0)
        code = zg_cl->clEnqueueCopyBuffer(mirror->queue, mirror->atlas.memory, larger.memory, 0, 0,
                                          mirror->used, 0, nullptr, nullptr);
    zg_opencl_release(nullptr, &mirror->atlas);
    mirror->atlas = larger;
    return zg_opencl_check(code, "making room for bricks", err);
}

typedef struct {
    const zg_mirror *mirror;
    const upload *items;
    size_t count;
    uint8_t *stage;
} staging;

static zg_status stage_slots(void *context, size_t task, [[maybe_unused]] int worker,
                             [[maybe_unused]] zg_error *err) {
    const staging *run = context;
    for (size_t i = task * SLOTS_PER_TASK; i < ZG_MIN((task + 1) * SLOTS_PER_TASK, run->count); i++)
        memcpy(run->stage + (run->items[i].at - run->items[0].at),
               host_slot(run->mirror, run->items[i].host), run->items[i].bytes);
    return ZG_OK;
}

/* One stage is filled while the others travel. */
static zg_status send(zg_mirror *mirror, const upload_list *missing, const zg_io *io,
                      zg_error *err) {
    /* The shared pool may be busy to its last thread, decoding the next frame. */
    if (!mirror->copiers)
        ZG_TRY(zg_pool_open(ZG_CLAMP(zg_pool_size(io->pool) / 2, 1, MOST_COPIERS), &mirror->copiers,
                            err));
    size_t stage_bytes = ZG_MIN(STAGE_BYTES, mirror->limit / ZG_UPLOAD_STAGES);
    for (size_t first = 0; first < missing->count;) {
        staging run = {mirror, missing->items + first, 1, nullptr};
        size_t bytes = run.items[0].bytes;
        while (first + run.count < missing->count &&
               bytes + run.items[run.count].bytes <= stage_bytes)
            bytes += run.items[run.count++].bytes;
        first += run.count;
        int turn = mirror->next_stage = (mirror->next_stage + 1) % ZG_UPLOAD_STAGES;
        ZG_TRY(zg_check_cancel(io->cancel, err));
        ZG_TRY(zg_opencl_await(&mirror->sent[turn], "uploading bricks", err));
        ZG_TRY(zg_opencl_reserve_pinned(mirror->device, mirror->queue, &mirror->stages[turn],
                                        ZG_MAX(bytes, ZG_MIN(2 * missing->bytes, stage_bytes)),
                                        err));
        run.stage = mirror->stages[turn].host;
        ZG_TRY(zg_pool_run(mirror->copiers, (size_t)zg_ceil_div((int64_t)run.count, SLOTS_PER_TASK),
                           stage_slots, &run, err));
        ZG_TRY(zg_opencl_check(zg_cl->clEnqueueWriteBuffer(
                                   mirror->queue, mirror->atlas.memory, CL_FALSE, run.items[0].at,
                                   bytes, run.stage, 0, nullptr, &mirror->sent[turn]),
                               "uploading bricks", err));
        zg_cl->clFlush(mirror->queue);
    }
    return ZG_OK;
}

zg_status zg_mirror_update(zg_mirror *mirror, const zg_job *job, const zg_io *io, zg_error *err) {
    ZG_TRY(make_places(mirror, job->slot_count, err));
    upload_list missing = {malloc((job->slot_count + 1) * sizeof *missing.items), 0, 0};
    if (!missing.items)
        return zg_out_of_memory(err);
    place_missing(mirror, job, &missing);
    size_t needed = mirror->used + missing.bytes;
    if (needed > mirror->limit ||
        (needed > mirror->atlas.bytes && mirror->stale > mirror->used / 4)) {
        /* Starting over costs one job's uploads, after at least as many were needed anyway. */
        forget_all(mirror);
        place_missing(mirror, job, &missing);
    }
    zg_status status =
        missing.bytes <= mirror->limit
            ? grow_atlas(mirror, mirror->used + missing.bytes, err)
            : zg_fail(err, ZG_ERR_LIMIT, "one pass needs more memory than the device has");
    if (status == ZG_OK)
        status = send(mirror, &missing, io, err);
    mirror->used += missing.bytes;
    if (status != ZG_OK)
        forget_all(mirror);
    free(missing.items);
    return status;
}

int zg_mirror_translate(const zg_mirror *mirror, const int32_t *words, int step_at, int32_t *copy) {
    if (words[step_at] > ZG_STEP_LABEL_RAYS)
        return 0;
    const zg_cast *cast = (const zg_cast *)(words + step_at);
    const zg_tap *taps = (const zg_tap *)(words + cast->taps_at);
    int features = 0;
    for (const zg_tap *tap = taps; tap < taps + cast->tap_count; tap++)
        for (int i = 0; i < tap->table_size * tap->channel_count; i++) {
            int32_t host = words[tap->table_at + i];
            if (host == ZG_NO_SLOT)
                continue;
            const zg_mirrored *place = place_of(mirror, host);
            assert(place->stamp != 0);
            copy[tap->table_at + i] = place->device;
            features |= place->features;
        }
    return features;
}

void zg_mirror_close(zg_mirror *mirror) {
    for (int i = 0; i < ZG_UPLOAD_STAGES; i++) {
        zg_opencl_await(&mirror->sent[i], "uploading bricks", nullptr);
        zg_opencl_release(mirror->queue, &mirror->stages[i]);
    }
    zg_opencl_release(nullptr, &mirror->atlas);
    zg_pool_close(&mirror->copiers);
    free(mirror->places);
}

#include "render/band.h"

#include "base/numbers.h"

zg_status zg_band_needs(const zg_band *band, zg_needs *needs, zg_error *err) {
    zg_needs_query query = {.plan = band->plan,
                            .view = &band->view,
                            .cast_count = band->plan->cast_count,
                            .capacity =
                                band->draft ? SIZE_MAX : zg_renderer_capacity(band->renderer),
                            .stand_ins = band->draft != nullptr};
    return zg_needs_open(&query, needs, err);
}

/* In passes, each step of a cast has a plane for its rays to resume from. */
static int resume_planes(const zg_plan *plan) {
    int most = 0;
    for (int i = 0; i < plan->cast_count; i++)
        if (ZG_STEP_CASTS_RAYS(plan->casts[i].kind))
            most =
                ZG_MAX(most, plan->casts[i].planes_per_channel ? plan->casts[i].channel_count : 1);
    return most;
}

int zg_band_kept_planes(const zg_plan *plan, const zg_needs *needs) {
    if (!needs->fits)
        return plan->plane_count + resume_planes(plan);
    return plan->margin > 0 ? plan->label_plane_count : 0;
}

zg_status zg_band_run(zg_band *band, const zg_needs *needs, bool finishes, bool *waiting,
                      zg_error *err) {
    zg_writer *writer = &band->writer;
    zg_job job = band->job;
    if (finishes) {
        job.value_count = zg_write_finish(writer);
    } else {
        job.rgb = nullptr;
        job.values = nullptr;
    }
    if (writer->failed)
        return zg_out_of_memory(err);
    job.words = writer->words;
    job.word_count = writer->word_count;
    job.steps = writer->steps;
    job.step_count = writer->step_count;
    job.slots = needs ? needs->slots : nullptr;
    job.slot_count = needs ? needs->key_count : 0;
    bool waited = false;
    zg_device *device = band->renderer->device;
    if (job.step_count > 0)
        ZG_TRY(device->run(device, &job, &band->io, &waited, err));
    zg_writer_clear(writer);
    if (waiting)
        *waiting = waited;
    else if (waited)
        return zg_fail(
            err, ZG_ERR_LIMIT,
            "a ray met a brick that was not planned for: the view is too deep or too far out for its precision");
    return ZG_OK;
}

/* An outline reads its neighbours' ids, so then the labels are a job of their own. */
static zg_status draw_at_once(zg_band *band, const zg_needs *needs, zg_error *err) {
    const zg_plan *plan = band->plan;
    const zg_tap_needs *taps = needs->taps;
    zg_cast_options options = {ZG_NO_PLANE, band->draft != nullptr};
    zg_write_starts(&band->writer, 0, plan->label_plane_count);
    for (int i = 0; i <= plan->cast_count; i++) {
        if (i == plan->label_cast_count) {
            if (band->job.kept > 0)
                ZG_TRY(zg_band_run(band, needs, false, nullptr, err));
            zg_write_starts(&band->writer, plan->label_plane_count, plan->plane_count);
            zg_write_surface(&band->writer);
        }
        if (i < plan->cast_count) {
            zg_write_cast(&band->writer, &plan->casts[i], needs, taps, &options);
            taps += plan->casts[i].tap_count;
        }
    }
    return zg_band_run(band, needs, true, nullptr, err);
}

static zg_status draw_in_passes(zg_band *band, zg_error *err) {
    const zg_plan *plan = band->plan;
    zg_write_starts(&band->writer, 0, plan->plane_count);
    for (int i = 0; i < plan->label_cast_count; i++)
        ZG_TRY(zg_band_cast_in_passes(band, i, err));
    ZG_TRY(zg_band_run(band, nullptr, false, nullptr, err));
    zg_write_surface(&band->writer);
    for (int i = plan->label_cast_count; i < plan->cast_count; i++)
        ZG_TRY(zg_band_cast_in_passes(band, i, err));
    return zg_band_run(band, nullptr, true, nullptr, err);
}

static bool all_found(const zg_needs *needs) {
    for (size_t i = 0; i < needs->key_count; i++)
        if (needs->slots[i] == ZG_NO_SLOT)
            return false;
    return true;
}

/* Called with the frame lock, which it lets go of while it reads, so that other threads can draw.
 */
static zg_status pin_bricks(zg_band *band, zg_needs *needs, zg_error *err) {
    zg_renderer *renderer = band->renderer;
    zg_cache_find(renderer->cache, needs->keys, needs->key_count, needs->slots);
    if (band->draft)
        return ZG_OK;
    if (all_found(needs)) {
        renderer->counters.brick_hits += (int64_t)needs->key_count;
        return ZG_OK;
    }
    zg_cache_unpin(renderer->cache, needs->slots, needs->key_count, false);
    pthread_mutex_unlock(&renderer->frame_lock);
    zg_status status =
        zg_cache_load(renderer->cache, needs->keys, needs->key_count, needs->slots, &band->io, err);
    if (status == ZG_OK)
        zg_cache_unpin(renderer->cache, needs->slots, needs->key_count, false);
    pthread_mutex_lock(&renderer->frame_lock);
    ZG_TRY(status);
    zg_io again = band->io;
    again.counters = nullptr;
    return zg_cache_load(renderer->cache, needs->keys, needs->key_count, needs->slots, &again, err);
}

zg_status zg_band_draw(zg_band *band, zg_needs *needs, zg_error *err) {
    zg_job *job = &band->job;
    job->width = band->view.width;
    job->height = band->view.height;
    job->pitch = (int)zg_ceil_div(job->width, ZG_COLUMN_MULTIPLE) * ZG_COLUMN_MULTIPLE;
    job->rows = (int)zg_ceil_div(job->height, ZG_ROW_MULTIPLE) * ZG_ROW_MULTIPLE;
    job->kept = zg_band_kept_planes(band->plan, needs);
    job->plane_count = ZG_MAX(band->plan->plane_count, job->kept);
    band->writer = (zg_writer){.plan = band->plan,
                               .view = &band->view,
                               .pitch = job->pitch,
                               .rows = job->rows,
                               .refinement = band->refinement};
    zg_writer_clear(&band->writer);

    pthread_mutex_lock(&band->renderer->frame_lock);
    zg_status status = needs->fits ? pin_bricks(band, needs, err) : draw_in_passes(band, err);
    if (needs->fits && status == ZG_OK) {
        status = draw_at_once(band, needs, err);
        if (band->draft && status == ZG_OK)
            status = zg_band_report(band, needs, err);
        zg_cache_unpin(band->renderer->cache, needs->slots, needs->key_count, false);
    }
    pthread_mutex_unlock(&band->renderer->frame_lock);
    zg_writer_close(&band->writer);
    return status;
}

/* The thread that draws and sends. A view gets quick JPEG drafts while it moves or loads, and one
 * lossless frame when it rests. */
#include <math.h>
#include <stdlib.h>

#include "session.h"

enum { DRAFT_QUALITY = 85 };

static constexpr double slice_seconds = 1.0 / 64;
static constexpr double volume_seconds = 1.0 / 33; /* for a moving frame */
static constexpr double resting_seconds = 0.1;     /* for a draft of a view that is only loading */
static constexpr double first_volume_divisor = 8;
static constexpr double zoom_seconds = 0.3; /* a pause this short is still part of a zoom */
static constexpr double wait_seconds = 0.5; /* the longest that a view waits behind another */
static constexpr double slow_seconds = 0.3; /* a final frame this slow to send follows a JPEG */

static void send_piece(session *tab, parcel *item, size_t limit) {
    size_t size = 0;
    void *message = parcel_next_piece(item, limit, &size);
    if (!message)
        return;
    link_sent(&tab->link, size, viewer_now());
    pthread_mutex_unlock(&tab->lock);
    tab->write(tab->user, message, size);
    free(message);
    pthread_mutex_lock(&tab->lock);
}

/* Panes that move together share the time of one frame. */
static double choose_divisor(session *tab, pane *target, double now) {
    int moving = 0;
    for (int index = 0; index < MAX_PANES; index++) {
        const view *shown = tab->panes[index].current;
        moving += shown && now - shown->pose.time < rest_seconds;
    }
    const view *source = target->current;
    double seconds =
        moving ? (source->slice ? slice_seconds : volume_seconds) / moving : resting_seconds;
    return pace_divisor(&target->pace[source->slice], (double)source->width * source->height,
                        seconds, link_speed(&tab->link));
}

/* Sparse rays through a fine level are nearly as slow as dense ones, so a moving volume is drawn
 * from a level that suits its draft. But on a zoom inward, detail must never be lost. */
static view_reduction choose_reduction(session *tab, pane *target, double now) {
    const view *source = target->current;
    /* Nothing is known yet of what a volume costs, and the first picture should come at once. */
    if (!source->slice && target->pace[0].seconds_per_pixel == 0)
        return (view_reduction){first_volume_divisor, 1};
    double divisor = choose_divisor(tab, target, now);
    if (source->slice || source->whole || !target->data_shown ||
        now > source->pose.time + rest_seconds)
        return (view_reduction){divisor, 1};
    bool zooming_in = now < target->zoomed_in_at + zoom_seconds;
    double coarsening =
        zooming_in ? fmin(divisor, target->level_size / source->pose.pixel_size) : divisor;
    /* Close to 1 it would gain little, and lose the blend. */
    return (view_reduction){divisor, coarsening < 1.5 ? 1 : coarsening};
}

/* The page keeps its last picture, which is better than an empty one. */
static bool worth_showing(const zg_draft *draft, bool must_be_whole, bool may_have_holes) {
    bool has_some = draft->coarsest_level >= 0 || draft->bricks_resident > 0;
    return draft->complete || (!must_be_whole && (!draft->holes || (may_have_holes && has_some)));
}

static void paint_draft(session *tab, int index) {
    pane *target = &tab->panes[index];
    worker *self = &tab->painter;
    frame *picture = &tab->picture;
    double started = viewer_now();
    view_reduction reduction = choose_reduction(tab, target, started);
    target->level_size = target->current->pose.pixel_size * reduction.coarsening;
    bool must_be_whole = target->current->whole && !target->data_shown;
    bool slice = target->current->slice;
    double data_since = target->data_since;
    bool may_have_holes = target->data_shown || started > data_since + wait_seconds;
    target->draft_due = INFINITY;

    session_begin(tab, self, index);
    parcel item = {};
    zg_error err;
    zg_status status = frame_draft(picture, self->view, reduction, &self->cancel, &err);
    if (!status && worth_showing(&picture->draft, must_be_whole, may_have_holes))
        status = frame_wrap(picture, tab->engine, index, DRAFT_QUALITY, &item, &err);
    bool current = session_end(tab, self);

    if (status) {
        if (current)
            session_report(tab, index, picture->id, &err);
        return;
    }
    target->drafted_at = viewer_now();
    target->draft_time = target->drafted_at - started;
    target->budget_share = picture->draft.budget_share;
    if (target->data_since == data_since)
        target->reduction = reduction;
    if (current && picture->draft.complete && reduction.coarsening == 1)
        target->loaded = true;
    if (!picture->draft.complete && !target->loaded && !target->settled)
        target->wants_load = true;
    pthread_cond_signal(&tab->loader.wake);
    if (!item.header)
        return;
    pace_record(&target->pace[slice], (double)picture->width * picture->height, target->draft_time,
                item.size);
    if (target->data_since == data_since)
        target->data_shown = true;
    send_piece(tab, &item, SIZE_MAX);
}

static void attach_notice(zg_engine *engine, parcel *item) {
    char *notice = zg_engine_notice(engine);
    if (notice)
        put(item->header, "notice", json_object_new_string(notice));
    zg_free(notice);
}

static void paint_final(session *tab, int index) {
    pane *target = &tab->panes[index];
    worker *self = &tab->painter;
    frame *picture = &tab->picture;
    double speed = link_speed(&tab->link);

    tab->finishing = true;
    session_begin(tab, self, index);
    parcel preview = {}, lossless = {};
    zg_error err;
    zg_status status = frame_finish(picture, self->view, &self->cancel, &err);
    if (!status)
        status = frame_wrap(picture, tab->engine, index, 0, &lossless, &err);
    if (!status && (double)lossless.size / speed > slow_seconds)
        status = frame_wrap(picture, tab->engine, index, DRAFT_QUALITY, &preview, &err);
    if (!status)
        attach_notice(tab->engine, &lossless);
    bool current = session_end(tab, self);
    tab->finishing = false;

    if (current && !status) {
        target->level_size = target->current->pose.pixel_size;
        target->outbox[0] = preview;
        target->outbox[1] = lossless;
        target->settled = target->data_shown = true;
        pthread_cond_signal(&tab->prefetcher.wake);
        return;
    }
    parcel_clear(&preview);
    parcel_clear(&lossless);
    if (current && status != ZG_ERR_CANCELLED)
        session_report(tab, index, picture->id, &err);
}

static bool try_promoting(session *tab, int index, double *wake) {
    const pane *target = &tab->panes[index];
    if (!target->waiting ||
        !(target->data_shown || session_is_due(target->data_since + wait_seconds, wake)))
        return false;
    session_promote(tab, index);
    return true;
}

static bool try_drafting(session *tab, int index, double *wake) {
    const pane *target = &tab->panes[index];
    if (!target->current || target->settled || !link_is_clear(&tab->link) ||
        !session_is_due(target->draft_due, wake))
        return false;
    paint_draft(tab, index);
    return true;
}

static bool try_sending(session *tab, int index, [[maybe_unused]] double *wake) {
    parcel *item = tab->panes[index].outbox;
    if (!item->header)
        item++;
    if (!item->header || !link_is_clear(&tab->link))
        return false;
    send_piece(tab, item, link_piece_size(&tab->link));
    return true;
}

static bool try_finishing(session *tab, int index, double *wake) {
    const pane *target = &tab->panes[index];
    /* A load that is just ending may yet have something to say. */
    if (!target->current || !target->loaded || tab->loader.view == target->current ||
        target->settled || isfinite(target->draft_due) ||
        !session_is_due(tab->changed_at + rest_seconds, wake))
        return false;
    paint_final(tab, index);
    return true;
}

/* Does the most urgent thing, taking the panes in turn. False if there is nothing to do yet. */
static bool step(session *tab, double *wake) {
    static bool (*const tasks[])(session *, int, double *) = {try_promoting, try_drafting,
                                                              try_sending, try_finishing};
    for (size_t task = 0; task < sizeof tasks / sizeof *tasks; task++)
        for (int turn = 1; turn <= MAX_PANES; turn++)
            if (tasks[task](tab, (tab->painter.pane + turn) % MAX_PANES, wake))
                return true;
    return false;
}

void *painter_run(void *argument) {
    session *tab = argument;
    pthread_mutex_lock(&tab->lock);
    /* An empty message first, to measure the round trip. */
    parcel greeting = {.header = json_object_new_object()};
    send_piece(tab, &greeting, SIZE_MAX);
    while (!tab->closing) {
        double wake = INFINITY;
        if (step(tab, &wake))
            continue;
        /* A tab at rest holds no picture. */
        if (session_is_due(tab->changed_at + 2, &wake))
            frame_free(&tab->picture);
        session_wait(tab, &tab->painter, wake);
    }
    pthread_mutex_unlock(&tab->lock);
    return nullptr;
}

/* The threads that read: one loads what is on screen, and one what is likely to be next. They are
 * two so that, on a distant store, looking ahead does not wait for the present. */
#include <math.h>

#include "session.h"

static constexpr double prefetch_interval = 0.08;
static constexpr double head_start_seconds = 0.2;

static void redraw_by(session *tab, pane *target, double time) {
    if (!target->current || !view_same_data(tab->loader.view, target->current))
        return;
    target->draft_due = fmin(target->draft_due, time);
    pthread_cond_signal(&tab->painter.wake);
}

/* Filling memory with a volume on every core would starve a browser on the same machine, so a tab's
 * first, coarse picture gets a head start. The link's first message is its greeting. */
static void yield_to_first_picture(session *tab, pane *target) {
    double until = viewer_now() + head_start_seconds;
    tab->had_head_start = true;
    redraw_by(tab, target, 0);
    while (tab->link.acknowledged < 2 && !tab->closing && viewer_now() < until)
        session_wait(tab, &tab->loader, until);
}

static void on_arrival(void *argument) {
    session *tab = argument;
    pthread_mutex_lock(&tab->lock);
    pane *target = &tab->panes[tab->loader.pane];
    tab->arrived = true;
    /* Drawing takes at most a quarter of the time from loading. */
    if (target->data_shown || !tab->loader.view->whole)
        redraw_by(tab, target,
                  fmax(target->data_since + patience_seconds,
                       target->drafted_at + 3 * target->draft_time));
    if (!tab->had_head_start && !tab->loader.view->slice && !tab->loader.view->whole)
        yield_to_first_picture(tab, target);
    pthread_mutex_unlock(&tab->lock);
}

static void load(session *tab, int index, view_reduction reduction) {
    pane *target = &tab->panes[index];
    worker *self = &tab->loader;
    target->wants_load = tab->arrived = false;
    session_begin(tab, self, index);
    zg_scene *scene = nullptr;
    zg_error err;
    zg_status status = view_scene(self->view, reduction, &self->cancel, &scene, &err);
    if (!status)
        status = zg_load(scene, on_arrival, tab, &self->cancel, &err);
    zg_scene_close(&scene);

    pthread_mutex_lock(&tab->lock);
    if (!status && (!target->data_shown || (tab->arrived && !target->loaded)))
        redraw_by(tab, target, 0);
    pthread_mutex_unlock(&tab->lock);
    if (!session_end(tab, self))
        return;
    target->wants_load = false;
    target->loaded |= reduction.coarsening == 1;
    if (status)
        session_report(tab, index, target->current->id, &err);
    session_wake_all(tab);
}

static bool try_loading(session *tab, int index, double *wake) {
    const pane *target = &tab->panes[index];
    if (!target->current || target->loaded || target->settled)
        return false;
    /* Coarse drafts load their own levels, and leave the view's until it rests. */
    bool coarse = target->reduction.coarsening > 1;
    bool resting = coarse && session_is_due(target->current->pose.time + rest_seconds, wake);
    if (!target->wants_load && !resting)
        return false;
    load(tab, index, coarse && !resting ? target->reduction : unreduced);
    return true;
}

/* A guess may lie outside the data. If its read fails, that shows when the view gets there. */
static void prefetch(session *tab, int index, const view_pose *poses, int count) {
    worker *self = &tab->prefetcher;
    tab->farthest = poses[count - 1];
    session_begin(tab, self, index);
    zg_status status = ZG_OK;
    for (int i = 0; i < count && !status; i++) {
        zg_scene *scene = nullptr;
        status = view_scene_at(self->view, &poses[i], &scene, nullptr);
        if (!status)
            status = resolve_within(scene, max_pane_pixels, &self->cancel, nullptr);
        if (!status)
            status = zg_load(scene, nullptr, nullptr, &self->cancel, nullptr);
        zg_scene_close(&scene);
    }
    session_end(tab, self);
}

static bool try_prefetching(session *tab, int index, double *wake) {
    pane *target = &tab->panes[index];
    const view *source = target->current;
    if (!source)
        return false;
    view_pose poses[VIEW_MAX_AHEAD];
    int count = 0;
    if (source->pose.time > target->predicted_from.time) {
        /* Motion is judged over several frames, which evens out the hand's jitter. */
        if (target->data_shown &&
            !session_is_due(target->predicted_from.time + prefetch_interval, wake))
            return false;
        /* While drafts are coarse, the view's own levels would be read for nothing. */
        if (target->reduction.coarsening == 1)
            count = view_predict(source, &target->predicted_from, poses);
        target->predicted_from = source->pose;
    } else if (target->settled && !target->next_fetched) {
        count = view_next_index(source, poses);
        target->next_fetched = true;
    } else {
        return false;
    }
    /* Looking ahead must not push the view itself out of memory. */
    while (count > 0 && (count + 1) * target->budget_share > 0.8)
        count--;
    if (count)
        prefetch(tab, index, poses, count);
    return true;
}

static void *serve(session *tab, worker *self, bool (*try_pane)(session *, int, double *)) {
    pthread_mutex_lock(&tab->lock);
    while (!tab->closing) {
        double wake = INFINITY;
        bool worked = false;
        for (int turn = 1; turn <= MAX_PANES && !worked; turn++)
            worked = try_pane(tab, (self->pane + turn) % MAX_PANES, &wake);
        if (!worked)
            session_wait(tab, self, wake);
    }
    pthread_mutex_unlock(&tab->lock);
    return nullptr;
}

void *loader_run(void *tab) {
    return serve(tab, &((session *)tab)->loader, try_loading);
}

void *prefetcher_run(void *tab) {
    return serve(tab, &((session *)tab)->prefetcher, try_prefetching);
}

#include "session.h"

#include <math.h>
#include <stdlib.h>

bool session_is_due(double time, double *wake) {
    if (time <= viewer_now())
        return true;
    *wake = fmin(*wake, time);
    return false;
}

void session_wait(session *tab, worker *self, double until) {
    if (!isfinite(until)) {
        pthread_cond_wait(&self->wake, &tab->lock);
        return;
    }
    const struct timespec time = {(time_t)until, (long)(fmod(until, 1) * 1e9)};
    pthread_cond_timedwait(&self->wake, &tab->lock, &time);
}

void session_wake_all(session *tab) {
    pthread_cond_signal(&tab->painter.wake);
    pthread_cond_signal(&tab->loader.wake);
    pthread_cond_signal(&tab->prefetcher.wake);
}

void session_begin(session *tab, worker *self, int index) {
    self->pane = index;
    self->view = view_share(tab->panes[index].current);
    self->cancel = (zg_cancel){};
    pthread_mutex_unlock(&tab->lock);
}

bool session_end(session *tab, worker *self) {
    pthread_mutex_lock(&tab->lock);
    bool current = tab->panes[self->pane].current == self->view;
    view_release(&self->view);
    return current;
}

static void empty_outbox(pane *target) {
    parcel_clear(&target->outbox[0]);
    parcel_clear(&target->outbox[1]);
}

void session_report(session *tab, int index, int64_t id, const zg_error *err) {
    pane *target = &tab->panes[index];
    empty_outbox(target);
    target->outbox[0] = parcel_of_error(index, id, err);
    target->settled = target->data_shown = true;
    target->wants_load = false;
    target->draft_due = INFINITY;
    session_wake_all(tab);
}

/* Reads that are under way are worth finishing while the view stays near. `next` may be nullptr. */
static void cancel_stale_work(session *tab, int index, const view *next) {
    worker *loader = &tab->loader, *prefetcher = &tab->prefetcher;
    if (tab->finishing)
        zg_cancel_request(&tab->painter.cancel);
    if (loader->view && loader->pane == index && !(next && view_is_near(loader->view, next)))
        zg_cancel_request(&loader->cancel);
    if (prefetcher->view && prefetcher->pane == index &&
        !(next && view_is_on_the_way(prefetcher->view, &tab->farthest, next)))
        zg_cancel_request(&prefetcher->cancel);
}

void session_promote(session *tab, int index) {
    pane *target = &tab->panes[index];
    view *next = target->waiting;
    double now = viewer_now();
    cancel_stale_work(tab, index, next);
    bool same_data = view_same_data(target->current, next);
    if (!same_data) {
        target->data_since = now;
        target->data_shown = false;
        target->reduction = unreduced;
    }
    if (!target->current)
        target->predicted_from = next->pose;
    else if (next->pose.pixel_size < target->current->pose.pixel_size)
        target->zoomed_in_at = now;
    view_release(&target->current);
    target->current = next;
    target->waiting = nullptr;
    target->wants_load = !target->data_shown;
    if (target->data_shown)
        target->draft_due = now;
    else if (!same_data)
        target->draft_due = next->whole ? INFINITY : now + patience_seconds;
    target->loaded = target->settled = target->next_fetched = false;
    empty_outbox(target);
    tab->changed_at = now;
    session_wake_all(tab);
}

static void close_pane(session *tab, int index) {
    pane *target = &tab->panes[index];
    cancel_stale_work(tab, index, nullptr);
    view_release(&target->current);
    view_release(&target->waiting);
    empty_outbox(target);
    *target = (pane){.draft_due = INFINITY, .reduction = unreduced};
}

static void offer(session *tab, int index, view *next) {
    pane *target = &tab->panes[index];
    view_release(&target->waiting);
    target->waiting = next;
    if (!target->current || target->data_shown || view_same_data(target->current, next))
        session_promote(tab, index);
    else
        pthread_cond_signal(&tab->painter.wake);
}

typedef struct {
    session *tab;
    int pane;
    json_object *message;
} view_request;

static void *receive_view(void *argument) {
    const view_request *request = argument;
    session *tab = request->tab;
    view *next = nullptr;
    zg_error err;
    zg_status status = member(request->message, "scene")
                           ? view_parse(tab->engine, request->message, &next, &err)
                           : ZG_OK;
    pthread_mutex_lock(&tab->lock);
    if (next)
        offer(tab, request->pane, next);
    else
        close_pane(tab, request->pane);
    if (status)
        session_report(tab, request->pane, json_object_get_int64(member(request->message, "id")),
                       &err);
    pthread_mutex_unlock(&tab->lock);
    return nullptr;
}

bool session_receive(session *tab, const char *text) {
    json_object *message = nullptr;
    if (parse_object(text, &message, nullptr))
        return false;
    bool understood = member(message, "ack");
    if (understood) {
        pthread_mutex_lock(&tab->lock);
        link_acknowledged(&tab->link, viewer_now());
        if (tab->link.acknowledged == 2) /* the first picture, which the loader may wait for */
            pthread_cond_signal(&tab->loader.wake);
        pthread_cond_signal(&tab->painter.wake);
        pthread_mutex_unlock(&tab->lock);
    } else if (member(message, "pane")) {
        view_request request = {tab, json_object_get_int(member(message, "pane")), message};
        understood = request.pane >= 0 && request.pane < MAX_PANES &&
                     run_on_full_stack(receive_view, &request);
    }
    json_object_put(message);
    return understood;
}

zg_status session_open(zg_engine *engine, session_writer *write, void *user, session **opened,
                       zg_error *err) {
    session *tab = calloc(1, sizeof *tab);
    if (!tab)
        return viewer_no_memory(err);
    *tab = (session){.engine = engine,
                     .write = write,
                     .user = user,
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .link = link_new()};
    for (int index = 0; index < MAX_PANES; index++)
        close_pane(tab, index);

    worker *workers[] = {&tab->painter, &tab->loader, &tab->prefetcher};
    void *(*const jobs[])(void *) = {painter_run, loader_run, prefetcher_run};
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    for (int i = 0; i < 3; i++)
        pthread_cond_init(&workers[i]->wake, &monotonic);
    pthread_condattr_destroy(&monotonic);
    for (int i = 0; i < 3; i++) {
        workers[i]->started = pthread_create(&workers[i]->thread, nullptr, jobs[i], tab) == 0;
        if (!workers[i]->started) {
            session_close(tab);
            return viewer_fail(err, ZG_ERR_LIMIT, "cannot start a thread");
        }
    }
    *opened = tab;
    return ZG_OK;
}

void session_close(session *tab) {
    worker *workers[] = {&tab->painter, &tab->loader, &tab->prefetcher};
    pthread_mutex_lock(&tab->lock);
    tab->closing = true;
    for (int i = 0; i < 3; i++)
        zg_cancel_request(&workers[i]->cancel);
    session_wake_all(tab);
    pthread_mutex_unlock(&tab->lock);
    for (int i = 0; i < 3; i++)
        if (workers[i]->started)
            pthread_join(workers[i]->thread, nullptr);
    for (int i = 0; i < 3; i++)
        pthread_cond_destroy(&workers[i]->wake);
    for (int index = 0; index < MAX_PANES; index++)
        close_pane(tab, index);
    frame_free(&tab->picture);
    pthread_mutex_destroy(&tab->lock);
    free(tab);
}

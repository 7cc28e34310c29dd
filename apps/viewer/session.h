/* One browser tab. The page owns the scene and sends a view of each pane as it changes. Only the
 * newest matters, so nothing queues: three threads each work on the latest that they find. */
#ifndef VIEWER_SESSION_H
#define VIEWER_SESSION_H

#include <pthread.h>

#include "frame.h"
#include "link.h"
#include "pace.h"

enum { MAX_PANES = 4 };

/* Without input for this long, a view is at rest. */
static constexpr double rest_seconds = 0.06;

/* New data gets this long to load before coarser levels are shown in its place. */
static constexpr double patience_seconds = 0.06;

typedef struct {
    view *current;
    /* Scrubbing faster than the store answers would cancel every load and show nothing. So a view
     * of other data waits here until the current data has been shown. */
    view *waiting;
    double data_since; /* when the current data was first asked for */
    bool data_shown;

    double draft_due;         /* when to draw it from what is in memory; infinite for not at all */
    double drafted_at;        /* when the last draft was done */
    double draft_time;        /* and how long that took */
    view_reduction reduction; /* of the last draft */
    double level_size;        /* the pixel size that chose the levels of the last frame */
    double zoomed_in_at;
    bool wants_load;
    bool loaded;         /* loading can add no more */
    bool settled;        /* the final frame, or an error, is on its way */
    double budget_share; /* how much of the memory budget it needs */

    view_pose predicted_from; /* the pose at the last prefetch */
    bool next_fetched;        /* the time point after a resting view */

    frame_pace pace[2]; /* of volumes, and of slices */
    parcel outbox[2];   /* sent in order, and dropped when the view changes */
} pane;

/* A thread, and the view that it works on. */
typedef struct {
    pthread_t thread;
    bool started;
    pthread_cond_t wake;
    int pane;
    view *view;
    zg_cancel cancel;
} worker;

/* Sends a binary message. It may block. */
typedef void session_writer(void *user, const void *bytes, size_t size);

typedef struct {
    zg_engine *engine;
    session_writer *write;
    void *user;
    frame picture; /* the painter's */

    pthread_mutex_t lock; /* guards everything below */
    bool closing;
    pane panes[MAX_PANES];
    double changed_at; /* when any pane last got a view */
    bool finishing;    /* the painter is at a final frame, which any new view cancels */
    bool arrived;      /* the loader's present load has brought something */
    bool had_head_start;
    view_pose farthest; /* the last pose that the prefetcher is heading for */
    client_link link;
    worker painter, loader, prefetcher;
} session;

zg_status session_open(zg_engine *engine, session_writer *write, void *user, session **opened,
                       zg_error *err);
void session_close(session *tab);

/* Acts on a message from the page. False if it breaks the protocol. */
bool session_receive(session *tab, const char *text);

/* The rest is for the workers, with the lock held. */

/* Whether `time` has come. If not, `*wake` is brought forward to it. */
bool session_is_due(double time, double *wake);

/* Sleeps until woken or until a time, which may be infinite. */
void session_wait(session *tab, worker *self, double until);
void session_wake_all(session *tab);

/* Takes a pane's view and releases the lock; `session_end` takes the lock again. It says whether
 * the pane still has that view. */
void session_begin(session *tab, worker *self, int index);
bool session_end(session *tab, worker *self);

/* Makes the waiting view the current one. */
void session_promote(session *tab, int index);

/* Puts an error in the place of the pane's frames. */
void session_report(session *tab, int index, int64_t id, const zg_error *err);

void *painter_run(void *argument);
void *loader_run(void *tab);
void *prefetcher_run(void *tab);

#endif

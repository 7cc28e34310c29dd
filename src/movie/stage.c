#include "movie/stage.h"

#include <signal.h>

static void *serve(void *argument) {
    zg_stage *stage = argument;
    pthread_mutex_lock(&stage->lock);
    while (stage->busy || !stage->closing) {
        if (!stage->busy) {
            pthread_cond_wait(&stage->changed, &stage->lock);
            continue;
        }
        pthread_mutex_unlock(&stage->lock);
        stage->error.status = stage->job(stage->context, &stage->error);
        pthread_mutex_lock(&stage->lock);
        stage->busy = false;
        pthread_cond_broadcast(&stage->changed);
    }
    pthread_mutex_unlock(&stage->lock);
    return nullptr;
}

void zg_stage_open(zg_stage *stage, zg_stage_job *job, void *context) {
    *stage = (zg_stage){.job = job,
                        .context = context,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .changed = PTHREAD_COND_INITIALIZER};
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    stage->started = pthread_create(&stage->thread, nullptr, serve, stage) == 0;
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

static void announce(zg_stage *stage, bool *flag) {
    pthread_mutex_lock(&stage->lock);
    *flag = true;
    pthread_cond_broadcast(&stage->changed);
    pthread_mutex_unlock(&stage->lock);
}

void zg_stage_close(zg_stage *stage) {
    if (!stage->started)
        return;
    announce(stage, &stage->closing);
    pthread_join(stage->thread, nullptr);
    stage->started = false;
}

void zg_stage_begin(zg_stage *stage) {
    if (stage->started)
        announce(stage, &stage->busy);
    else
        stage->error.status = stage->job(stage->context, &stage->error);
}

bool zg_stage_idle(zg_stage *stage) {
    pthread_mutex_lock(&stage->lock);
    bool idle = !stage->busy;
    pthread_mutex_unlock(&stage->lock);
    return idle;
}

zg_status zg_stage_wait(zg_stage *stage, zg_error *err) {
    pthread_mutex_lock(&stage->lock);
    while (stage->busy)
        pthread_cond_wait(&stage->changed, &stage->lock);
    pthread_mutex_unlock(&stage->lock);
    if (stage->error.status != ZG_OK && err)
        *err = stage->error;
    return stage->error.status;
}

/* A stage of a pipeline: a thread that does one job at a time beside the caller. */
#ifndef ZG_MOVIE_STAGE_H
#define ZG_MOVIE_STAGE_H

#include <pthread.h>

#include "base/error.h"

typedef zg_status zg_stage_job(void *context, zg_error *err);

typedef struct {
    zg_stage_job *job;
    void *context;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool started, busy, closing;
    zg_error error;
} zg_stage;

/* If no thread can start, zg_stage_begin does the job itself. */
void zg_stage_open(zg_stage *stage, zg_stage_job *job, void *context);

/* Waits for the job, if one is running. */
void zg_stage_close(zg_stage *stage);

/* The stage must be idle. The context is the job's until it is idle again. */
void zg_stage_begin(zg_stage *stage);

bool zg_stage_idle(zg_stage *stage);

/* Waits until it is idle, and returns how the last job ended. */
zg_status zg_stage_wait(zg_stage *stage, zg_error *err);

#endif

#include "base/pool.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/numbers.h"

typedef struct loop {
    struct loop *next;
    zg_task *task;
    void *context;
    size_t count;
    atomic_size_t taken;
    int joined, most, busy; /* threads that ever joined, that may join, and that are still in it */
    size_t failed_index;
    zg_error error;
} loop;

struct zg_pool {
    pthread_mutex_t lock;
    pthread_cond_t work, done;
    loop *loops;
    pthread_t *threads;
    int size, started;
    pid_t process;
    bool closing;
};

static void reset(zg_pool *pool) {
    pthread_mutex_init(&pool->lock, nullptr);
    pthread_cond_init(&pool->work, nullptr);
    pthread_cond_init(&pool->done, nullptr);
    pool->loops = nullptr;
    pool->started = 0;
    pool->process = getpid();
}

zg_status zg_pool_open(int threads, zg_pool **pool, zg_error *err) {
    zg_pool *made = calloc(1, sizeof *made);
    if (!made || !(made->threads = calloc((size_t)threads, sizeof *made->threads))) {
        free(made);
        return zg_out_of_memory(err);
    }
    made->size = threads;
    reset(made);
    *pool = made;
    return ZG_OK;
}

void zg_pool_close(zg_pool **pool) {
    zg_pool *closing = *pool;
    if (!closing)
        return;
    if (closing->process == getpid()) {
        pthread_mutex_lock(&closing->lock);
        closing->closing = true;
        pthread_cond_broadcast(&closing->work);
        pthread_mutex_unlock(&closing->lock);
        for (int i = 0; i < closing->started; i++)
            pthread_join(closing->threads[i], nullptr);
    }
    free(closing->threads);
    free(closing);
    *pool = nullptr;
}

int zg_pool_size(const zg_pool *pool) {
    return pool ? pool->size : 1;
}

/* Called and returns with the lock held. */
static void take_part(zg_pool *pool, loop *job) {
    int worker = job->joined++;
    job->busy++;
    pthread_mutex_unlock(&pool->lock);
    zg_error error = {ZG_OK, ""};
    zg_status status = ZG_OK;
    size_t index = 0;
    while (status == ZG_OK && (index = atomic_fetch_add(&job->taken, 1)) < job->count)
        status = job->task(job->context, index, worker, &error);
    if (status != ZG_OK)
        atomic_store(&job->taken, job->count);
    pthread_mutex_lock(&pool->lock);
    if (status != ZG_OK && index < job->failed_index) {
        job->failed_index = index;
        job->error = error;
        job->error.status = status;
    }
    if (--job->busy == 0)
        pthread_cond_broadcast(&pool->done);
}

static void *serve(void *argument) {
    zg_pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        loop *job = pool->loops;
        while (job && (job->joined == job->most || atomic_load(&job->taken) >= job->count))
            job = job->next;
        if (job)
            take_part(pool, job);
        else
            pthread_cond_wait(&pool->work, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return nullptr;
}

/* Signals stay with the program's own threads. If a thread cannot start, the others do its share.
 */
static void start_threads(zg_pool *pool, int wanted) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (pool->started < wanted &&
           pthread_create(&pool->threads[pool->started], nullptr, serve, pool) == 0)
        pool->started++;
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

zg_status zg_pool_run_on(zg_pool *pool, int workers, size_t count, zg_task *task, void *context,
                         zg_error *err) {
    int most = (int)ZG_MIN((size_t)ZG_CLAMP(workers, 1, zg_pool_size(pool)), count);
    if (!pool || most <= 1) {
        for (size_t i = 0; i < count; i++)
            ZG_TRY(task(context, i, 0, err));
        return ZG_OK;
    }
    if (pool->process != getpid())
        reset(pool);
    loop job = {
        .task = task, .context = context, .count = count, .most = most, .failed_index = SIZE_MAX};
    pthread_mutex_lock(&pool->lock);
    if (pool->started < most - 1)
        start_threads(pool, most - 1);
    job.next = pool->loops;
    pool->loops = &job;
    pthread_cond_broadcast(&pool->work);
    take_part(pool, &job);
    while (job.busy > 0)
        pthread_cond_wait(&pool->done, &pool->lock);
    loop **link = &pool->loops;
    while (*link != &job)
        link = &(*link)->next;
    *link = job.next;
    pthread_mutex_unlock(&pool->lock);
    if (job.error.status != ZG_OK && err)
        *err = job.error;
    return job.error.status;
}

zg_status zg_pool_run(zg_pool *pool, size_t count, zg_task *task, void *context, zg_error *err) {
    return zg_pool_run_on(pool, zg_pool_size(pool), count, task, context, err);
}

/* The worker pool: a parallel for loop. */
#ifndef ZG_BASE_POOL_H
#define ZG_BASE_POOL_H

#include <stddef.h>

#include "base/error.h"

typedef struct zg_pool zg_pool;

/* `worker` is below zg_pool_size, and no two tasks of one loop hold the same one at once. */
typedef zg_status zg_task(void *context, size_t index, int worker, zg_error *err);

/* Threads start on first use, and again in the child of a fork. */
zg_status zg_pool_open(int threads, zg_pool **pool, zg_error *err);
void zg_pool_close(zg_pool **pool);

/* A nullptr pool has one thread: the caller's. */
int zg_pool_size(const zg_pool *pool);

/* Runs tasks 0 to count - 1, handed out in order, with the caller taking part. After a failure no
 * more start, and the error of the lowest failed index comes back. Loops may be started from
 * several threads at once, and from inside a task. */
zg_status zg_pool_run(zg_pool *pool, size_t count, zg_task *task, void *context, zg_error *err);

/* The same, on at most `workers` threads: for tasks that each hold a large buffer. */
zg_status zg_pool_run_on(zg_pool *pool, int workers, size_t count, zg_task *task, void *context,
                         zg_error *err);

#endif

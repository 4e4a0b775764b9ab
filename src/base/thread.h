/* Threads, a pool that runs tasks on them, and a bounded queue between them. */
#pragma once

#include <locale.h>
#include <pthread.h>

#include "base/mem.h"

size_t silt_cpu_count(void); /* the cores that this process may use */

/* The C locale, in which Silt's code runs whatever a program that embeds it has chosen. */
locale_t silt_plain_locale(void);

/* Starts a named thread with every signal blocked, so that signals reach the program's own. */
pthread_t silt_thread_start(const char *name, void *(*run)(void *), void *argument);

static inline void silt_unlock_at(pthread_mutex_t **held) {
    pthread_mutex_unlock(*held);
}

/* Holds a mutex until the scope ends. */
#define SILT_LOCK(mutex)                                                                           \
    __attribute__((cleanup(silt_unlock_at), unused)) pthread_mutex_t *held_lock =                  \
        (pthread_mutex_lock(mutex), (mutex))

typedef struct silt_pool silt_pool;
typedef struct silt_task silt_task;
typedef silt_status silt_task_fn(void *argument, silt_error *err);

/* Threads start as work arrives, up to `threads`. Wait for every task before freeing the pool. */
SILT_FRESH silt_pool *silt_pool_new(const char *name, size_t threads);
void silt_pool_free(silt_pool *pool);
SILT_DEFINE_AUTO(silt_pool);

SILT_FRESH silt_task *silt_pool_submit(silt_pool *pool, silt_task_fn *run, void *argument);
bool silt_task_done(silt_task *task);

/* Returns the task's outcome and frees it. A task that has not started runs on this thread. */
SILT_CHECKED silt_status silt_task_wait(silt_task *task, silt_error *err);

/* Bounded by weight, usually bytes. An item heavier than the bound passes when the queue is
 * empty. */
typedef struct silt_queue silt_queue;

SILT_FRESH silt_queue *silt_queue_new(size_t max_weight, void (*free_item)(void *));
void silt_queue_free(silt_queue *queue);
SILT_DEFINE_AUTO(silt_queue);

/* Takes the item and waits for room. False once closed; the item is then freed. */
bool silt_queue_push(silt_queue *queue, void *item, size_t weight);

/* NULL after `timeout_ms` (negative: no limit), or once the queue is closed and empty. */
void *silt_queue_pop(silt_queue *queue, int64_t timeout_ms);

/* Wakes everyone who waits. What is queued can still be popped. */
void silt_queue_close(silt_queue *queue);
bool silt_queue_drained(silt_queue *queue); /* closed and empty */

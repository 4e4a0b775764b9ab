#include "base/thread.h"

#include "base/log.h"

#include <sched.h>
#include <signal.h>
#include <sys/queue.h>
#include <time.h>

#include "base/clock.h"
#include "base/vec.h"

size_t silt_cpu_count(void) {
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0) return 1;
    return (size_t)CPU_COUNT(&cpus);
}

static locale_t plain_locale;

static void open_plain_locale(void) {
    plain_locale = newlocale(LC_ALL_MASK, "C", NULL);
}

locale_t silt_plain_locale(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_plain_locale);
    return plain_locale;
}

typedef struct {
    void *(*run)(void *);
    void *argument;
    const silt_log_listener *listener;
} thread_work;

static void *begin(void *argument) {
    thread_work given = *(thread_work *)argument;
    free(argument);
    uselocale(silt_plain_locale());
    silt_log_listen(given.listener);
    return given.run(given.argument);
}

/* The default follows `ulimit -s`, and is 2 MiB where that is unlimited. */
#define STACK_BYTES (8 * SILT_MIB)

pthread_t silt_thread_start(const char *name, void *(*run)(void *), void *argument) {
    thread_work *given = SILT_NEW(thread_work);
    *given = (thread_work){run, argument, silt_log_listen(NULL)};
    silt_log_listen(given->listener);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int failed = pthread_create(&thread, &attributes, begin, given);
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failed) silt_panic(__FILE__, __LINE__, "cannot start a thread");
    pthread_setname_np(thread, name);
    return thread;
}

struct silt_task {
    TAILQ_ENTRY(silt_task) link;
    silt_pool *pool;
    silt_task_fn *run;
    void *argument;
    enum { TASK_QUEUED, TASK_RUNNING, TASK_DONE } state;
    silt_status status;
    silt_error error;
};

struct silt_pool {
    const char *name;
    pthread_mutex_t lock;
    pthread_cond_t work_arrived, work_finished;
    TAILQ_HEAD(, silt_task) queued;
    SILT_VEC(pthread_t) threads;
    size_t max_threads, unfinished;
    bool stopping;
};

/* Called and returns with the pool locked. */
static void run_task(silt_pool *pool, silt_task *task) {
    TAILQ_REMOVE(&pool->queued, task, link);
    task->state = TASK_RUNNING;
    pthread_mutex_unlock(&pool->lock);
    task->status = task->run(task->argument, &task->error);
    pthread_mutex_lock(&pool->lock);
    task->state = TASK_DONE;
    pool->unfinished--;
    pthread_cond_broadcast(&pool->work_finished);
}

static void *work(void *argument) {
    silt_pool *pool = argument;
    SILT_LOCK(&pool->lock);
    while (!pool->stopping) {
        silt_task *task = TAILQ_FIRST(&pool->queued);
        if (task) {
            run_task(pool, task);
        } else {
            pthread_cond_wait(&pool->work_arrived, &pool->lock);
        }
    }
    return NULL;
}

silt_pool *silt_pool_new(const char *name, size_t threads) {
    silt_pool *pool = SILT_NEW(silt_pool);
    pool->name = name;
    pool->max_threads = threads;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work_arrived, NULL);
    pthread_cond_init(&pool->work_finished, NULL);
    TAILQ_INIT(&pool->queued);
    return pool;
}

void silt_pool_free(silt_pool *pool) {
    if (!pool) return;
    {
        SILT_LOCK(&pool->lock);
        SILT_ASSERT(pool->unfinished == 0);
        pool->stopping = true;
        pthread_cond_broadcast(&pool->work_arrived);
    }
    SILT_EACH(thread, &pool->threads) pthread_join(*thread, NULL);
    free(pool->threads.items);
    pthread_cond_destroy(&pool->work_arrived);
    pthread_cond_destroy(&pool->work_finished);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

silt_task *silt_pool_submit(silt_pool *pool, silt_task_fn *run, void *argument) {
    silt_task *task = SILT_NEW(silt_task);
    task->pool = pool;
    task->run = run;
    task->argument = argument;
    SILT_LOCK(&pool->lock);
    TAILQ_INSERT_TAIL(&pool->queued, task, link);
    pool->unfinished++;
    if (pool->threads.count < SILT_MIN(pool->unfinished, pool->max_threads)) {
        SILT_PUSH(&pool->threads, silt_thread_start(pool->name, work, pool));
    }
    pthread_cond_signal(&pool->work_arrived);
    return task;
}

bool silt_task_done(silt_task *task) {
    SILT_LOCK(&task->pool->lock);
    return task->state == TASK_DONE;
}

silt_status silt_task_wait(silt_task *task, silt_error *err) {
    silt_pool *pool = task->pool;
    {
        SILT_LOCK(&pool->lock);
        if (task->state == TASK_QUEUED) run_task(pool, task);
        while (task->state != TASK_DONE) pthread_cond_wait(&pool->work_finished, &pool->lock);
    }
    silt_status status = task->status;
    if (status != SILT_OK) *err = task->error;
    free(task);
    return status;
}

typedef struct queued_item {
    STAILQ_ENTRY(queued_item) link;
    void *item;
    size_t weight;
} queued_item;

struct silt_queue {
    pthread_mutex_t lock;
    pthread_cond_t has_item, has_room;
    STAILQ_HEAD(, queued_item) items;
    size_t weight, max_weight;
    void (*free_item)(void *);
    bool closed;
};

silt_queue *silt_queue_new(size_t max_weight, void (*free_item)(void *)) {
    silt_queue *queue = SILT_NEW(silt_queue);
    queue->max_weight = max_weight;
    queue->free_item = free_item;
    STAILQ_INIT(&queue->items);
    pthread_mutex_init(&queue->lock, NULL);
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&queue->has_item, &steady);
    pthread_cond_init(&queue->has_room, NULL);
    pthread_condattr_destroy(&steady);
    return queue;
}

void silt_queue_free(silt_queue *queue) {
    if (!queue) return;
    silt_queue_close(queue);
    for (void *item; (item = silt_queue_pop(queue, 0));) queue->free_item(item);
    pthread_cond_destroy(&queue->has_item);
    pthread_cond_destroy(&queue->has_room);
    pthread_mutex_destroy(&queue->lock);
    free(queue);
}

bool silt_queue_push(silt_queue *queue, void *item, size_t weight) {
    SILT_LOCK(&queue->lock);
    while (!queue->closed && queue->weight && queue->weight + weight > queue->max_weight) {
        pthread_cond_wait(&queue->has_room, &queue->lock);
    }
    if (queue->closed) {
        queue->free_item(item);
        return false;
    }
    queued_item *queued = SILT_NEW(queued_item);
    queued->item = item;
    queued->weight = weight;
    STAILQ_INSERT_TAIL(&queue->items, queued, link);
    queue->weight += weight;
    pthread_cond_signal(&queue->has_item);
    return true;
}

void *silt_queue_pop(silt_queue *queue, int64_t timeout_ms) {
    SILT_LOCK(&queue->lock);
    int64_t deadline_ms = silt_steady_ms() + timeout_ms;
    struct timespec deadline = {deadline_ms / 1000, deadline_ms % 1000 * 1000000};
    while (STAILQ_EMPTY(&queue->items)) {
        if (queue->closed || timeout_ms == 0) return NULL;
        if (timeout_ms < 0) {
            pthread_cond_wait(&queue->has_item, &queue->lock);
        } else if (pthread_cond_timedwait(&queue->has_item, &queue->lock, &deadline) != 0) {
            timeout_ms = 0;
        }
    }
    SILT_AUTO_FREE queued_item *queued = STAILQ_FIRST(&queue->items);
    STAILQ_REMOVE_HEAD(&queue->items, link);
    queue->weight -= queued->weight;
    pthread_cond_broadcast(&queue->has_room);
    return queued->item;
}

void silt_queue_close(silt_queue *queue) {
    SILT_LOCK(&queue->lock);
    queue->closed = true;
    pthread_cond_broadcast(&queue->has_item);
    pthread_cond_broadcast(&queue->has_room);
}

bool silt_queue_drained(silt_queue *queue) {
    SILT_LOCK(&queue->lock);
    return queue->closed && STAILQ_EMPTY(&queue->items);
}

#include "source/feed.h"

#include <stdatomic.h>

#include "base/clock.h"
#include "base/thread.h"

#define QUEUE_BYTES (32 * SILT_MIB)

enum {
    EVENT_OVERHEAD_BYTES = 4096,
    STOP_PATIENCE_MS = 3000, /* a source that is told to stop and stays silent is interrupted */
};

struct silt_feed {
    silt_source *source;
    silt_feed_options options;
    silt_queue *queue;
    pthread_t thread;
    bool has_started;
    atomic_bool wants_checkpoint, wants_stop, wants_rereads;
    pthread_mutex_t lock;
    silt_rereads rereads;
    _Atomic int64_t change_time_ms;

    /* The source's thread writes these before it closes the queue. */
    silt_status status;
    silt_error error;

    /* The consumer's own. */
    int64_t silent_since_ms;
    bool interrupted;
};

static void free_event(void *event) {
    silt_event_free(event);
}

static void *run_source(void *argument) {
    silt_feed *feed = argument;
    feed->status = feed->source->run(feed->source, feed, &feed->error);
    silt_queue_close(feed->queue);
    return NULL;
}

silt_feed *silt_feed_new(silt_source *source, silt_feed_options options) {
    silt_feed *feed = SILT_NEW(silt_feed);
    feed->source = source;
    feed->options = options;
    feed->queue = silt_queue_new(QUEUE_BYTES, free_event);
    pthread_mutex_init(&feed->lock, NULL);
    return feed;
}

void silt_feed_start(silt_feed *feed) {
    feed->has_started = true;
    feed->thread = silt_thread_start("silt-source", run_source, feed);
}

void silt_feed_free(silt_feed *feed) {
    if (!feed) return;
    atomic_store(&feed->wants_stop, true);
    silt_queue_close(feed->queue);
    feed->source->interrupt(feed->source);
    if (feed->has_started) pthread_join(feed->thread, NULL);
    pthread_mutex_destroy(&feed->lock);
    free(feed->rereads.items);
    silt_queue_free(feed->queue);
    free(feed);
}

silt_status silt_feed_next(silt_feed *feed, int64_t timeout_ms, silt_event **out, bool *ended,
                           silt_error *err) {
    *out = silt_queue_pop(feed->queue, timeout_ms);
    *ended = !*out && silt_queue_drained(feed->queue);
    if (*ended) {
        bool as_asked = feed->interrupted || feed->status == SILT_ECANCELLED;
        return feed->status == SILT_OK || as_asked ? SILT_OK : silt_error_copy(err, &feed->error);
    }
    if (*out || !silt_feed_wants_stop(feed)) {
        feed->silent_since_ms = 0;
    } else if (!feed->silent_since_ms) {
        feed->silent_since_ms = silt_steady_ms();
    } else if (silt_steady_ms() - feed->silent_since_ms > STOP_PATIENCE_MS) {
        feed->interrupted = true;
        feed->source->interrupt(feed->source);
    }
    return SILT_OK;
}

void silt_feed_request_checkpoint(silt_feed *feed) {
    atomic_store(&feed->wants_checkpoint, true);
}

void silt_feed_request_stop(silt_feed *feed) {
    atomic_store(&feed->wants_stop, true);
}

void silt_feed_request_reread(silt_feed *feed, silt_reread reread) {
    SILT_LOCK(&feed->lock);
    SILT_PUSH(&feed->rereads, reread);
    atomic_store(&feed->wants_rereads, true);
}

silt_rereads silt_feed_take_rereads(silt_feed *feed) {
    silt_rereads taken = {0};
    if (!atomic_load(&feed->wants_rereads)) return taken;
    SILT_LOCK(&feed->lock);
    atomic_store(&feed->wants_rereads, false);
    SILT_SWAP(taken, feed->rereads);
    return taken;
}

int64_t silt_feed_lag_ms(const silt_feed *feed) {
    int64_t time_ms = atomic_load(&feed->change_time_ms), lag_ms = silt_wall_ms() - time_ms;
    return time_ms && lag_ms > 0 ? lag_ms : 0;
}

const silt_feed_options *silt_feed_settings(const silt_feed *feed) {
    return &feed->options;
}

silt_status silt_feed_put(silt_feed *feed, silt_event *event, silt_error *err) {
    if (event->kind == SILT_EVENT_CHECKPOINT) atomic_store(&feed->wants_checkpoint, false);
    size_t bytes = EVENT_OVERHEAD_BYTES + (event->rows ? silt_batch_memory(event->rows) : 0);
    if (silt_queue_push(feed->queue, event, bytes)) return SILT_OK;
    return silt_fail(err, SILT_ECANCELLED, "the job has ended");
}

bool silt_feed_wants_checkpoint(const silt_feed *feed) {
    return atomic_load(&feed->wants_checkpoint);
}

bool silt_feed_wants_stop(const silt_feed *feed) {
    return atomic_load(&feed->wants_stop);
}

void silt_feed_set_change_time(silt_feed *feed, int64_t time_ms) {
    atomic_store_explicit(&feed->change_time_ms, time_ms, memory_order_relaxed);
}

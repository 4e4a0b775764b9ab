#include "job/pipeline/reader.h"

#include "base/thread.h"

enum { CHECK_EVERY_MS = 20 };

/* The two threads take turns. The reader puts a token into `wishes` whenever it wants a batch. */
typedef struct {
    silt_iter iter;
    silt_outlet outlet;
    silt_pipeline *pipeline;
    const silt_type *schema;
    const atomic_bool *is_cancelled;
    silt_queue *wishes, *batches;
    bool has_wished; /* the reader's */
    bool has_wish;   /* the pipeline's, as is `outcome` until `batches` is closed */
    silt_error outcome;
    atomic_bool must_stop;
    pthread_t thread;
    void (*release)(void *context);
    void *context;
} reading;

static silt_status cancelled(silt_error *err) {
    return silt_fail(err, SILT_ECANCELLED, "the statement was cancelled");
}

static reading *reading_of(silt_outlet *outlet) {
    return (reading *)((char *)outlet - offsetof(reading, outlet));
}

static silt_status await_wish(silt_outlet *outlet, const char *state, silt_sequel sequel,
                              silt_error *err) {
    (void)state, (void)sequel;
    reading *self = reading_of(outlet);
    if (!self->has_wish) self->has_wish = silt_queue_pop(self->wishes, -1) != NULL;
    return self->has_wish ? SILT_OK : cancelled(err);
}

static silt_status hand_over(silt_outlet *outlet, const silt_batch *rows, silt_error *err) {
    reading *self = reading_of(outlet);
    SILT_TRY(await_wish(outlet, NULL, SILT_GOES_ON, err));
    silt_batch *given = silt_batch_share(rows);
    given->schema = self->schema;
    self->has_wish = false;
    return silt_queue_push(self->batches, given, 1) ? SILT_OK : cancelled(err);
}

static void leave_outlet(silt_outlet *outlet) {
    (void)outlet;
}

static silt_status drive(reading *self, silt_error *err) {
    for (bool has_ended = false; !has_ended;) {
        has_ended = atomic_load(&self->must_stop);
        SILT_TRY(has_ended ? silt_pipeline_pause(self->pipeline, err)
                           : silt_pipeline_step(self->pipeline, false, &has_ended, err));
        SILT_TRY(silt_pipeline_acknowledge(self->pipeline, err));
    }
    return SILT_OK;
}

static void *run(void *argument) {
    reading *self = argument;
    silt_error err;
    if (drive(self, &err) != SILT_OK) self->outcome = err;
    silt_queue_close(self->batches);
    return NULL;
}

static silt_status next(silt_iter *iter, silt_batch **out, silt_error *err) {
    reading *self = (reading *)iter;
    if (!self->has_wished) self->has_wished = silt_queue_push(self->wishes, self, 0);
    while (!*out && !silt_queue_drained(self->batches)) {
        if (atomic_load(self->is_cancelled)) return cancelled(err);
        *out = silt_queue_pop(self->batches, CHECK_EVERY_MS);
    }
    self->has_wished = !*out;
    return *out || self->outcome.status == SILT_OK ? SILT_OK : silt_error_copy(err, &self->outcome);
}

static void destroy(silt_iter *iter) {
    reading *self = (reading *)iter;
    atomic_store(&self->must_stop, true);
    silt_queue_close(self->batches);
    silt_queue_close(self->wishes);
    if (self->release) pthread_join(self->thread, NULL);
    silt_pipeline_free(self->pipeline);
    silt_queue_free(self->batches);
    silt_queue_free(self->wishes);
    if (self->release) self->release(self->context);
    free(self);
}

static void free_batch(void *batch) {
    silt_batch_free(batch);
}

static void leave_token(void *token) {
    (void)token;
}

silt_iter *silt_pipeline_reader_new(silt_pipeline *pipeline, const silt_type *schema,
                                    const atomic_bool *is_cancelled, silt_outlet **outlet) {
    reading *self = SILT_NEW(reading);
    *self = (reading){.iter = {next, destroy},
                      .outlet = {.write = hand_over, .commit = await_wish, .destroy = leave_outlet},
                      .pipeline = pipeline,
                      .schema = schema,
                      .is_cancelled = is_cancelled,
                      .wishes = silt_queue_new(1, leave_token),
                      .batches = silt_queue_new(1, free_batch)};
    *outlet = &self->outlet;
    return &self->iter;
}

void silt_pipeline_reader_run(silt_iter *reader, void (*release)(void *context), void *context) {
    reading *self = (reading *)reader;
    self->release = release;
    self->context = context;
    self->thread = silt_thread_start("query", run, self);
}

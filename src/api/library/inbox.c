#include "api/library/inbox.h"

#include "base/thread.h"

typedef struct {
    silt_supply base;
    silt_inbox *inbox;
    char *name;
    SILT_VEC(size_t) columns;
    size_t next; /* the number of a batch; under the inbox's lock */
    bool owes_mark;
} reader;

struct silt_inbox {
    silt_change_mode mode;
    size_t max_bytes;
    pthread_mutex_t lock;
    pthread_cond_t has_changed;
    int references;
    SILT_VEC(silt_batch *) batches; /* which no longer change */
    size_t forgotten, bytes;
    silt_batch *filling; /* or NULL */
    SILT_VEC(reader *) readers;
    bool is_live, has_updates, has_ended, is_whole;
};

silt_inbox *silt_inbox_new(silt_change_mode mode, size_t max_bytes) {
    silt_inbox *inbox = SILT_NEW(silt_inbox);
    inbox->mode = mode;
    inbox->max_bytes = max_bytes;
    pthread_mutex_init(&inbox->lock, NULL);
    pthread_cond_init(&inbox->has_changed, NULL);
    return silt_inbox_ref(inbox);
}

silt_inbox *silt_inbox_ref(silt_inbox *inbox) {
    __atomic_fetch_add(&inbox->references, 1, __ATOMIC_RELAXED);
    return inbox;
}

void silt_inbox_free(silt_inbox *inbox) {
    if (!inbox || __atomic_sub_fetch(&inbox->references, 1, __ATOMIC_ACQ_REL) > 0) return;
    SILT_EACH(batch, &inbox->batches) silt_batch_free(*batch);
    SILT_VEC_CLEAR(&inbox->batches);
    SILT_VEC_CLEAR(&inbox->readers);
    silt_batch_free(inbox->filling);
    pthread_cond_destroy(&inbox->has_changed);
    pthread_mutex_destroy(&inbox->lock);
    free(inbox);
}

static void seal(silt_inbox *inbox) {
    if (!inbox->filling) return;
    inbox->bytes += silt_batch_memory(inbox->filling);
    SILT_PUSH(&inbox->batches, SILT_TAKE(inbox->filling));
}

silt_status silt_inbox_add(silt_inbox *inbox, const silt_batch *rows, silt_error *err) {
    SILT_LOCK(&inbox->lock);
    while (inbox->is_live && inbox->readers.count && inbox->bytes >= inbox->max_bytes) {
        pthread_cond_wait(&inbox->has_changed, &inbox->lock);
    }
    if (inbox->is_live && !inbox->readers.count) {
        return silt_fail(err, SILT_ECANCELLED, "the query or job that read the view has ended");
    }
    if (!inbox->filling) inbox->filling = silt_batch_new(rows->schema, rows->rows);
    silt_batch_add_range(inbox->filling, rows, 0, rows->rows);
    for (size_t i = 0; rows->changes && i < rows->rows; i++) {
        inbox->has_updates |= silt_batch_change(rows, i) != SILT_INSERT;
    }
    if (inbox->filling->rows >= SILT_BATCH_ROWS ||
        silt_batch_memory(inbox->filling) >= SILT_MIN(SILT_BATCH_BYTES, inbox->max_bytes)) {
        seal(inbox);
    }
    return SILT_OK;
}

void silt_inbox_end(silt_inbox *inbox, bool is_whole) {
    SILT_LOCK(&inbox->lock);
    if (!inbox->has_ended) inbox->is_whole = is_whole;
    inbox->has_ended = true;
}

static void forget_what_is_read(silt_inbox *inbox) {
    size_t count = inbox->is_live ? inbox->batches.count : 0;
    SILT_EACH(r, &inbox->readers) count = SILT_MIN(count, (*r)->next - inbox->forgotten);
    if (!count) return;
    for (size_t i = 0; i < count; i++) {
        inbox->bytes -= silt_batch_memory(inbox->batches.items[i]);
        silt_batch_free(inbox->batches.items[i]);
    }
    inbox->forgotten += count;
    inbox->batches.count -= count;
    memmove((void *)inbox->batches.items, (void *)(inbox->batches.items + count),
            inbox->batches.count * sizeof(silt_batch *));
    pthread_cond_broadcast(&inbox->has_changed);
}

/* A position says nothing of the rows that a later run of the program appends, so all of those are
 * delivered. */
static silt_status start(silt_supply *self, const size_t *columns, size_t column_count,
                         const json_t *position, silt_error *err) {
    (void)position, (void)err;
    reader *r = (reader *)self;
    for (size_t i = 0; i < column_count; i++) SILT_PUSH(&r->columns, columns[i]);
    SILT_LOCK(&r->inbox->lock);
    r->inbox->is_live |= !r->inbox->has_ended;
    return SILT_OK;
}

static silt_status poll_inbox(silt_supply *self, silt_step *out, silt_error *err) {
    reader *r = (reader *)self;
    silt_inbox *inbox = r->inbox;
    SILT_LOCK(&inbox->lock);
    if (inbox->has_ended && !inbox->is_whole) {
        return silt_fail_cure(err, SILT_EINVALID, "call silt_appender_finish before closing it",
                              "the appender of %s was closed before it was finished", r->name);
    }
    size_t index = r->next - inbox->forgotten;
    if (index == inbox->batches.count && !r->owes_mark) seal(inbox);
    if (r->owes_mark || index == inbox->batches.count) {
        out->kind = r->owes_mark       ? SILT_STEP_MARK
                    : inbox->has_ended ? SILT_STEP_END
                                       : SILT_STEP_IDLE;
        if (out->kind != SILT_STEP_IDLE) out->position = json_pack("{s:i}", "version", 1);
        r->owes_mark = false;
        return SILT_OK;
    }
    const silt_batch *batch = inbox->batches.items[index];
    out->kind = SILT_STEP_ROWS;
    out->rows = silt_batch_project(batch, r->columns.items, r->columns.count);
    if (self->mode == SILT_UPSERTS || self->may_omit_retractions) {
        out->keys = silt_batch_project(batch, self->key.items, self->key.count);
    }
    /* No commit comes between the two halves of an update. */
    r->owes_mark = silt_batch_change(batch, batch->rows - 1) != SILT_UPDATE_BEFORE;
    r->next++;
    forget_what_is_read(inbox);
    return SILT_OK;
}

static void leave(silt_inbox *inbox, const reader *r) {
    SILT_LOCK(&inbox->lock);
    SILT_EACH(other, &inbox->readers) {
        if (*other == r) *other = inbox->readers.items[--inbox->readers.count];
    }
    if (inbox->readers.count) forget_what_is_read(inbox);
    pthread_cond_broadcast(&inbox->has_changed);
}

static void destroy(silt_supply *self) {
    reader *r = (reader *)self;
    leave(r->inbox, r);
    silt_inbox_free(r->inbox);
    SILT_VEC_CLEAR(&r->columns);
    free(r->name);
    free(r);
}

static silt_status check_readable(const silt_inbox *inbox, const char *name, bool is_streaming,
                                  bool appends, silt_error *err) {
    if (inbox->forgotten) {
        return silt_fail_cure(
            err, SILT_EINVALID,
            "read it in one statement set, or finish its appender before the first query",
            "the view %s is live, and an earlier statement has taken rows of it", name);
    }
    if (!is_streaming && !inbox->has_ended) {
        return silt_fail_cure(err, SILT_EINVALID, "call silt_appender_finish first",
                              "batch mode cannot read the view %s while rows may still come", name);
    }
    if (is_streaming || appends) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID, "SET 'execution.runtime-mode' = 'streaming'",
                          "batch mode reads only inserts, and the view %s is a changelog", name);
}

static silt_status open_reader(const silt_endpoint *endpoint, bool is_streaming, silt_supply **out,
                               silt_error *err) {
    silt_inbox *inbox = endpoint->context;
    SILT_LOCK(&inbox->lock);
    bool appends = inbox->mode == SILT_APPENDS ||
                   (!is_streaming && inbox->mode == SILT_RETRACTS && !inbox->has_updates);
    SILT_TRY(check_readable(inbox, endpoint->name, is_streaming, appends, err));
    reader *r = SILT_NEW(reader);
    r->base = (silt_supply){.start = start,
                            .poll = poll_inbox,
                            .destroy = destroy,
                            .row = endpoint->row,
                            .mode = appends ? SILT_APPENDS : inbox->mode,
                            .is_bounded = inbox->has_ended};
    SILT_EACH(name, &endpoint->primary_key) {
        SILT_PUSH(&r->base.key, (size_t)silt_type_find_field(endpoint->row, *name));
    }
    r->base.may_omit_retractions = r->base.mode == SILT_RETRACTS && r->base.key.count;
    r->inbox = silt_inbox_ref(inbox);
    r->name = silt_strdup(endpoint->name);
    SILT_PUSH(&inbox->readers, r);
    *out = &r->base;
    return SILT_OK;
}

const silt_connector silt_inbox_connector = {.name = "program", .open_supply = open_reader};

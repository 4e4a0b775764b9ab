/* The change batch, Silt's one currency: columns, and for each row what kind of change it is. */
#pragma once

#include "column/column.h"

/* The values are Paimon's. */
typedef enum { SILT_INSERT, SILT_UPDATE_BEFORE, SILT_UPDATE_AFTER, SILT_DELETE } silt_change;

static inline bool silt_change_retracts(int change) {
    return change & 1;
}

const char *silt_change_name(silt_change change); /* "+I", "-U", "+U", "-D" */

/* Producers end a batch at whichever comes first. */
#define SILT_BATCH_ROWS ((size_t)4096)
#define SILT_BATCH_BYTES (4 * SILT_MIB)

typedef struct {
    const silt_type *schema;
    size_t rows;            /* whoever appends to the columns keeps this up to date */
    silt_column *changes;   /* TINYINT of silt_change; NULL when every row is an insert */
    silt_column *columns[]; /* one reference each */
} silt_batch;

/* With empty columns to append to. */
SILT_FRESH silt_batch *silt_batch_new(const silt_type *schema, size_t capacity);

/* With NULL for every column: the caller puts its own there. */
SILT_FRESH silt_batch *silt_batch_shell(const silt_type *schema, size_t rows);

/* Another batch over the same columns, or over some of them. */
SILT_FRESH silt_batch *silt_batch_share(const silt_batch *batch);
SILT_FRESH silt_batch *silt_batch_project(const silt_batch *batch, const size_t *columns,
                                          size_t count);
void silt_batch_free(silt_batch *batch);
SILT_DEFINE_AUTO(silt_batch);

size_t silt_batch_memory(const silt_batch *batch);

static inline silt_change silt_batch_change(const silt_batch *batch, size_t row) {
    return batch->changes ? (silt_change)SILT_VALUES(int8_t, batch->changes)[row] : SILT_INSERT;
}

void silt_batch_track_changes(silt_batch *batch); /* makes `changes` non-NULL */

/* Ends a row whose values were appended to every column. */
static inline void silt_batch_end_row(silt_batch *batch, silt_change change) {
    if (change != SILT_INSERT && !batch->changes) silt_batch_track_changes(batch);
    if (batch->changes) SILT_APPEND(int8_t, batch->changes, (int8_t)change);
    batch->rows++;
}

/* Copies rows, with their kinds of change. */
void silt_batch_add_range(silt_batch *batch, const silt_batch *from, size_t start, size_t count);
SILT_FRESH silt_batch *silt_batch_take(const silt_batch *from, const uint32_t *rows, size_t count);
SILT_FRESH silt_batch *silt_batch_gather(const silt_batch *const *sources, size_t source_count,
                                         const silt_row_ref *rows, size_t count);

/* The rows whose kinds of change are not in a set, which has bit N for the silt_change N. */
SILT_FRESH silt_batch *silt_batch_without(const silt_batch *from, unsigned changes);

#define SILT_RETRACTIONS (1U << SILT_UPDATE_BEFORE | 1U << SILT_DELETE)

/* A pull stream of batches, used by one thread at a time. An implementation puts this first. */
typedef struct silt_iter silt_iter;

struct silt_iter {
    /* Gives the next batch, never an empty one, or NULL at the end. */
    silt_status (*next)(silt_iter *self, silt_batch **out, silt_error *err);
    void (*destroy)(silt_iter *self);
};

SILT_CHECKED static inline silt_status silt_iter_next(silt_iter *iter, silt_batch **out,
                                                      silt_error *err) {
    *out = NULL;
    return iter->next(iter, out, err);
}

static inline void silt_iter_free(silt_iter *iter) {
    if (iter) iter->destroy(iter);
}
SILT_DEFINE_AUTO(silt_iter);

/* A stream of one batch, which it takes; NULL gives an empty stream. */
SILT_FRESH silt_iter *silt_iter_of_batch(silt_batch *batch);

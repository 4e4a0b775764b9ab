/* An incremental operator. Changes are pushed into it, and it pushes on how its result changes.
 *
 * Its inputs and its output are multisets: +I and +U add a row, -U and -D take an equal one away.
 * Where a result has a unique key, a key's old row is taken away before its new one is added. */
#pragma once

#include "source/supply.h"

#define SILT_NO_WATERMARK INT64_MIN
#define SILT_END_OF_TIME INT64_MAX

typedef struct silt_operator silt_operator;

/* An implementation puts this first. */
struct silt_operator {
    silt_status (*push)(silt_operator *self, size_t side, const silt_batch *rows, silt_error *err);

    /* Or NULL. In place of `push`, for one that reads a supply and needs its keys and copies. */
    silt_status (*receive)(silt_operator *self, const silt_step *step, silt_error *err);

    /* Or NULL. Called between batches, after its inputs', with the four fields below brought up to
     * date from theirs. With `flushes`, it must give all changes that it has held back. */
    silt_status (*settle)(silt_operator *self, bool flushes, silt_error *err);
    void (*clear)(silt_operator *self); /* or NULL */

    int64_t watermark; /* in milliseconds: no row at or before it is expected any more */
    bool is_steady;    /* its supplies are where a watermark may advance */
    bool is_idle;      /* its supplies have been silent for too long to hold a watermark back */
    bool is_done;      /* it will give no more rows */

    const silt_type *row;
    char *description; /* says exactly what it computes, after a word for its kind */
    bool has_state;
    SILT_VEC(silt_operator *) inputs;
    bool is_background; /* it is looked up, and has no say in time or in when a job ends */
    silt_operator *next;
    size_t next_side;
};

void silt_operator_free(silt_operator *op);
void silt_operator_connect(silt_operator *input, silt_operator *op); /* as its next side */
SILT_CHECKED silt_status silt_operator_settle(silt_operator *op, bool flushes, silt_error *err);

/* The tree of descriptions. */
void silt_operator_describe(const silt_operator *op, int depth, silt_buf *out);

/* Pushes rows to the next operator, unless there are none. */
SILT_CHECKED silt_status silt_operator_give(silt_operator *op, const silt_batch *rows,
                                            silt_error *err);

/* Output that is put together from rows in any order. The zero value needs a schema. */
typedef struct {
    const silt_type *schema;
    silt_batch *made; /* source 0: rows that the operator appends, without kinds */
    SILT_VEC(silt_row_ref) rows;
    SILT_VEC(int8_t) changes;
} silt_emitter;

void silt_emitter_clear(silt_emitter *emitter);

/* Append a value to each column that this gives, and then end the row, which gives its place. */
silt_column **silt_emitter_columns(silt_emitter *emitter);
silt_row_ref silt_emitter_end_row(silt_emitter *emitter);
silt_row_ref silt_emitter_decode(silt_emitter *emitter, const char *encoded); /* both in one */

static inline void silt_emit(silt_emitter *emitter, silt_row_ref row, silt_change change) {
    SILT_PUSH(&emitter->rows, row);
    SILT_PUSH(&emitter->changes, (int8_t)change);
}

/* Gives the rows, whose source 1 is `other` (or NULL), and forgets them all. */
SILT_CHECKED silt_status silt_emitter_flush(silt_emitter *emitter, silt_operator *op,
                                            const silt_batch *other, silt_error *err);

static inline bool silt_emitter_is_full(const silt_emitter *emitter) {
    return emitter->rows.count >= SILT_BATCH_ROWS ||
           (emitter->made && emitter->made->rows >= SILT_BATCH_ROWS);
}

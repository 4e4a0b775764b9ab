/* The seam through which SQL reads changes. A supply has one fixed row type, is polled by one
 * thread, and never waits for its peer: what takes time runs on a thread of its own.
 *
 * Invariant: at a MARK, the rows so far are a state that the supply's data had, and a supply that
 * starts at the mark's position delivers exactly the rest. Jobs commit only at marks. */
#pragma once

#include "base/json.h"
#include "column/batch.h"

typedef enum {
    SILT_APPENDS,  /* only +I */
    SILT_RETRACTS, /* -U and -D repeat, whole, a row that came before; +I and +U add one */
    SILT_UPSERTS,  /* +I and +U replace their key's row, if any; -U and -D need only the key */
} silt_change_mode;

typedef enum {
    SILT_STEP_IDLE, /* nothing just now */
    SILT_STEP_ROWS,
    SILT_STEP_MARK,
    /* Between these two, all of a part is read and no mark is given. For SILT_UPSERTS, the part's
     * earlier rows that do not come again are then deleted; in the other modes, only a start
     * without a position may do this. A copy may start over, and those of parts may overlap. */
    SILT_STEP_COPY,
    SILT_STEP_COPIED,
    SILT_STEP_END, /* a last mark; starting there gives END again, or what has been added since */
} silt_step_kind;

typedef struct {
    silt_step_kind kind;
    silt_batch *rows; /* ROWS: not empty */
    /* ROWS of SILT_UPSERTS: each row's key within its part. The types change only with a COPY. */
    silt_batch *keys;
    /* ROWS, COPY, COPIED: which shard it is of, lent until the next poll. NULL if there is one. */
    const char *part;
    json_t *position; /* MARK, END: an object, with a "version" and no secret */
} silt_step;

static inline void silt_step_clear(silt_step *step) {
    silt_batch_free(step->rows);
    silt_batch_free(step->keys);
    json_decref(step->position);
    *step = (silt_step){0};
}

typedef struct silt_supply silt_supply;

/* An implementation puts this first. Opening one makes every check that it can, and writes nothing.
 */
struct silt_supply {
    /* Once, before polling. Batches are to have just these columns of `row`, which may be none.
     * `position` is that of a mark, or NULL to start as the options say. Where that is "from now",
     * it is settled by the time this returns. */
    silt_status (*start)(silt_supply *self, const size_t *columns, size_t column_count,
                         const json_t *position, silt_error *err);

    /* `out` starts as zero. Outside a copy, a mark follows rows soon without being asked for. */
    silt_status (*poll)(silt_supply *self, silt_step *out, silt_error *err);

    /* Or NULL. All that came before this mark is committed, or has been given to a query's reader.
     */
    silt_status (*acknowledge)(silt_supply *self, const json_t *position, silt_error *err);
    void (*destroy)(silt_supply *self);

    /* Or NULL. What a start without a position would refuse, without starting. */
    silt_status (*check)(silt_supply *self, silt_error *err);
    /* Or NULL. How long ago the change that is being read was made; 0 if none is. */
    int64_t (*lag_ms)(const silt_supply *self);

    const silt_type *row;
    silt_change_mode mode;
    /* SILT_RETRACTS as stored, but a row may replace its key's with no -U before it. Where that
     * matters, take it as SILT_UPSERTS: its ROWS have `keys`. */
    bool may_omit_retractions;
    SILT_VEC(size_t) key; /* columns in which no two current rows are equal; empty if unknown */
    bool is_bounded;      /* it comes to an END */
    bool starts_whole;    /* it is known to give all of its data's rows first */
    bool is_unordered;    /* its order says nothing of time, so watermarks wait until it is idle */
};

static inline void silt_supply_free(silt_supply *supply) {
    if (!supply) return;
    SILT_VEC_CLEAR(&supply->key);
    supply->destroy(supply);
}
SILT_DEFINE_AUTO(silt_supply);

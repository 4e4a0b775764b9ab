/* Brings together what is known of each row, in bounded memory and whatever the order.
 *
 * Postings are dealt out by the hash of their row's identity, into parts that overflow to temporary
 * files. A part whose two sides have the same sum is not read again; one that is too large for
 * memory is dealt out once more. The order of one identity's postings is kept. */
#pragma once

#include "base/scratch.h"

typedef enum {
    SILT_POST_LAKE,
    SILT_POST_SOURCE,
    /* After all of those, the changes since the lake's position. */
    SILT_POST_ADDED,
    SILT_POST_REMOVED,
    SILT_POST_REPLACED, /* removed, and added in the same instant */
} silt_posting_kind;

enum { SILT_SIDES = 2 }; /* the first two kinds */

typedef struct {
    uint64_t identity[2]; /* a hash of the key, or of a whole row that has none */
    uint64_t digest;      /* of the whole row */
    uint32_t stream;
    uint16_t column_count; /* hashes; none for a change */
    uint8_t label_size;
    uint8_t kind;
} silt_posting;

/* Some rows, in any order. */
typedef struct {
    int64_t count;
    uint64_t digests;
} silt_row_sum;

static inline void silt_row_sum_add(silt_row_sum *sum, uint64_t digest) {
    sum->count++;
    sum->digests += digest;
}

static inline bool silt_row_sums_agree(silt_row_sum a, silt_row_sum b) {
    return a.count == b.count && a.digests == b.digests;
}

typedef struct {
    uint32_t stream;
    silt_slice label;
    silt_row_sum sides[SILT_SIDES];
    const uint32_t *columns[SILT_SIDES]; /* of one row of each side that has any */
    bool has_changed;
    bool is_explained; /* the changes lead from the lake's rows to the source's, or through them */
    silt_row_sum changed; /* the lake's rows after the changes */
} silt_account;

typedef struct silt_ledger silt_ledger;

SILT_FRESH silt_ledger *silt_ledger_new(size_t memory_bytes);
void silt_ledger_free(silt_ledger *ledger);
SILT_DEFINE_AUTO(silt_ledger);

SILT_CHECKED silt_status silt_ledger_post(silt_ledger *ledger, const silt_posting *posting,
                                          const uint32_t *columns, const char *label,
                                          silt_error *err);

/* Once: calls `take` with each account whose sides disagree. */
typedef void silt_account_fn(void *context, const silt_account *account);
SILT_CHECKED silt_status silt_ledger_close(silt_ledger *ledger, silt_account_fn *take,
                                           void *context, silt_error *err);

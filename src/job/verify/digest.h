/* Turns rows into postings. Both sides come in the lake's types, so equal values have equal bytes.
 */
#pragma once

#include "column/column.h"
#include "job/verify/ledger.h"

/* How equal values may yet have different bytes. */
typedef enum {
    SILT_NO_LEEWAY,
    SILT_ANY_JSON, /* in spacing, the order of members, and the spelling of numbers */
    SILT_ANY_ZERO, /* in the sign of a zero */
    /* Where shards' types have become text, a value may have passed through a wider type first. */
    SILT_ANY_SCALE,     /* in the zeros that end a fraction */
    SILT_ANY_PRECISION, /* a FLOAT, also when spelled as a DOUBLE */
} silt_leeway;

typedef struct {
    size_t field;   /* in the lake's row */
    ssize_t origin; /* in the stream's; or -1, and then it is to be NULL */
    silt_leeway leeway;
} silt_compared_column;

/* How one stream's rows are compared. */
typedef struct {
    uint32_t stream;
    const silt_type *row; /* the lake's */
    SILT_VEC(silt_compared_column) columns;
    SILT_VEC(size_t) key; /* of those; empty if the rows have none */
} silt_row_plan;

void silt_row_plan_clear(silt_row_plan *plan);

typedef struct silt_digester silt_digester;

SILT_FRESH silt_digester *silt_digester_new(void);
void silt_digester_free(silt_digester *digester);

/* `fields` has a column, or NULL for NULLs, for each field of the lake's row. Sets the posting's
 * stream, identity and digest. */
void silt_digest_row(silt_digester *digester, const silt_row_plan *plan, silt_column *const *fields,
                     size_t row, silt_posting *out);

/* Posts the row that was digested last, with what it takes to name it and the columns that differ.
 */
SILT_CHECKED silt_status silt_digest_post(silt_digester *digester, const silt_row_plan *plan,
                                          silt_column *const *fields, size_t row,
                                          silt_posting posting, silt_ledger *ledger,
                                          silt_error *err);

/* What both kinds of join do: keep a side's rows under their keys, as members, and find those that
 * match a batch of the other side. */
#pragma once

#include "sql/stream/operator/operators.h"

typedef struct {
    silt_operator op;
    silt_joining how;
    const silt_type *pair_type;
    size_t widths[2]; /* without the keys */
    silt_keyed *sides[2];
    silt_emitter out;
    silt_places key_places;
    silt_buf row;
} silt_join;

void silt_join_start(silt_join *join, const silt_type *row, silt_joining how);
void silt_join_clear(silt_operator *op);

silt_key_reader silt_join_keys(const silt_join *join, const silt_batch *rows,
                               const silt_keyed *table);

/* False if part of the key is NULL, which equals nothing. */
bool silt_join_has_key(const silt_join *join, const silt_batch *rows, size_t row);
silt_slice silt_join_row(silt_join *join, const silt_batch *rows,
                         size_t row); /* until the next call */

/* Makes an output row of one side's values, and NULL for the other's if there are any. */
silt_row_ref silt_join_alone(silt_join *join, size_t side, const char *encoded);

/* Appends a group's rows that have not expired. */
void silt_join_list(const silt_keyed *table, const silt_group *group, silt_members *out);

/* The stored rows with the keys of rows [start, end) of a batch. */
typedef struct {
    size_t start, end;
    SILT_VEC(silt_group *) groups; /* for each row, the other side's or NULL */
    SILT_VEC(size_t) ends;         /* for each row, where its candidates end */
    silt_members candidates;
    silt_batch *pairs;   /* for each candidate, the left's columns and the right's; or NULL */
    silt_column *passes; /* the condition for each; NULL without one */
} silt_matches;

void silt_matches_clear(silt_matches *matches);

/* Takes as many rows from `start` on as make about a batch of pairs. */
SILT_CHECKED silt_status silt_join_match(silt_join *join, size_t side, const silt_batch *rows,
                                         size_t start, silt_matches *out, silt_error *err);

static inline size_t silt_matches_first(const silt_matches *matches, size_t row) {
    return row == matches->start ? 0 : matches->ends.items[row - matches->start - 1];
}

static inline bool silt_matches_pass(const silt_matches *matches, size_t candidate) {
    return !matches->passes || silt_is_true(matches->passes, candidate);
}

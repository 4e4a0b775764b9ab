/* The incremental operators of streaming SQL. They know columns by their places, and take the
 * programs and the lists that they are given. `row` is always the type of the output. */
#pragma once

#include "job/keyed/key_reader.h"
#include "job/pipeline/operator.h"
#include "sql/stream/program.h"

/* Without state */

silt_operator *silt_pass_new(const silt_type *row); /* the rows of all its inputs */
silt_operator *silt_project_new(const silt_type *row, silt_program *program);
silt_operator *silt_filter_new(const silt_type *row, silt_program *condition);

/* The input's last column, a list, gives way to each element or its fields, and maybe its position.
 */
typedef struct {
    bool flattens, with_ordinality, keeps_empty;
} silt_unnesting;

silt_operator *silt_unnest_new(const silt_type *row, silt_unnesting how);

/* Keys */

/* Reads upserts from a supply, and gives each change with the row that it replaces. A deletion of a
 * key that it has not seen is dropped, unless it is told to pass those on. */
silt_operator *silt_normalize_new(const silt_type *row, silt_state *state);
void silt_normalize_pass_unknown(silt_operator *op);

/* Gives the newest of the rows that share a key, so that a table keyed so loses none. A
 * retraction is known by the stable columns, which come first. */
silt_operator *silt_materialize_new(const silt_type *row, silt_state *state, silt_places key,
                                    size_t stable_columns);

/* Gives retractions the values that their rows came with, in the columns after the stable ones. */
silt_operator *silt_stabilize_new(const silt_type *row, silt_state *state, size_t stable_columns);

/* Time */

/* Its input has one more column at the end, the watermark that each row suggests. */
silt_operator *silt_watermark_new(const silt_type *row, silt_state *state, size_t time_column);

/* Aggregates */

typedef enum {
    SILT_COUNTS,
    SILT_SUMS,
    SILT_AVERAGES,
    SILT_VAR_POP,
    SILT_VAR_SAMP,
    SILT_STDDEV_POP,
    SILT_STDDEV_SAMP,
    SILT_FINDS_MIN,
    SILT_FINDS_MAX,
    SILT_FINDS_FIRST,
    SILT_FINDS_LAST,
    SILT_JOINS_TEXTS,
    SILT_LISTS,
} silt_aggregate_kind;

typedef struct {
    silt_aggregate_kind kind;
    ssize_t argument, filter; /* places, or -1 */
    const silt_type *argument_type;
    bool distinct;
    silt_slice separator;
} silt_aggregate_call;

typedef enum { SILT_NO_WINDOW, SILT_EVENT_WINDOW, SILT_CLOCK_WINDOW } silt_window_kind;

typedef struct {
    silt_places key; /* the output is these, and then the calls */
    SILT_VEC(silt_aggregate_call) calls;
    bool only_appends; /* its input does */
    bool combines;     /* it holds changes back until it is flushed */

    /* With a window, each group is given once, when its end has passed. */
    silt_window_kind window;
    size_t window_end;
    const silt_zone *window_zone; /* in which the end is, if watermarks are instants */
} silt_aggregation;

silt_operator *silt_aggregate_new(const silt_type *row, silt_state *state, silt_aggregation how);

/* Joins. Each input's first `key_count` columns are its key, and are not passed on. */

typedef struct {
    const silt_type *inputs[2];
    size_t key_count;
    bool nulls_match;        /* in the key */
    silt_program *condition; /* over the other columns of both; or NULL */
    bool gives_pairs;        /* otherwise the output has only the left's columns */
    bool gives_unmatched[2];
    bool gives_matched;     /* the left rows that have a match */
    bool left_only_appends; /* for a lookup */
} silt_joining;

silt_operator *silt_join_new(const silt_type *row, silt_state *state, silt_joining how);

/* Each left row meets the right's rows as they are when it comes, and no later ones. */
silt_operator *silt_lookup_join_new(const silt_type *row, silt_state *state,
                                    silt_state *right_state, silt_joining how);

/* The first rows of each partition. */

typedef struct {
    size_t column;
    bool descending, nulls_first;
} silt_rank_key;

typedef struct {
    silt_places partition;
    SILT_VEC(silt_rank_key) order;
    bool newest_first; /* among equals, if its input only appends */
    int64_t limit;
    size_t width;    /* the input's columns that are passed on come first */
    bool gives_rank; /* after those */
    bool only_appends;
    bool expires;
} silt_ranking;

silt_operator *silt_rank_new(const silt_type *row, silt_state *state, silt_ranking how);

/* INSERT, alone or in a statement set: what batch mode and streaming mode share. */
#pragma once

#include "job/keyed/row.h"
#include "sql/statement/jobs.h"
#include "table/writer.h"

/* One INSERT, planned. */
typedef struct {
    const silt_statement *statement; /* only while it is executed */
    char *name;                      /* CATALOG.DATABASE.TABLE */
    silt_table *table;               /* one of these two is NULL */
    silt_endpoint *endpoint;
    const silt_type *row;
    silt_places queried;   /* the columns that the query gives, in its order */
    silt_batch *partition; /* the values that PARTITION gives, or NULL */
    silt_batch *fixed;     /* one row: PARTITION's values, and NULL for the rest */
    silt_plan *plan;
} silt_insert;

typedef SILT_VEC(silt_insert) silt_inserts;

void silt_inserts_clear(silt_inserts *inserts);

/* Of the statement, which is an INSERT or a set of them. */
SILT_CHECKED silt_status silt_inserts_plan(silt_execution *x, bool is_streaming, silt_inserts *out,
                                           silt_error *err);

/* The outlet checks NOT NULL. `group` outlives it. */
SILT_CHECKED silt_status silt_insert_open_outlet(const silt_insert *insert, bool is_streaming,
                                                 silt_write_group *group, silt_outlet **out,
                                                 silt_error *err);

SILT_CHECKED silt_status silt_execution_plan(silt_execution *x, const silt_ast_query *query,
                                             const silt_type *target, bool is_streaming,
                                             silt_plan **out, silt_error *err);

/* stream.c */

/* Whether batch mode would read the same rows, because they come to an end. */
bool silt_plan_is_bounded(const silt_plan *plan);

/* These take the plan or the inserts, if they succeed. With `explanation` they only add to that. */
SILT_CHECKED silt_status silt_stream_select(silt_execution *x, silt_plan **plan,
                                            silt_buf *explanation, silt_error *err);
SILT_CHECKED silt_status silt_stream_insert(silt_execution *x, silt_inserts *inserts,
                                            silt_buf *explanation, silt_error *err);

/* select.c, insert.c: run the statement or, with `explanation`, add its plan to that. */

SILT_CHECKED silt_status silt_execution_select(silt_execution *x, silt_buf *explanation,
                                               silt_error *err);
SILT_CHECKED silt_status silt_execution_insert(silt_execution *x, silt_buf *explanation,
                                               silt_error *err);

/* A SQL session: catalogs, a current database and settings. It runs one statement at a time, from
 * one thread at a time, and never prints; warnings go to the log. */
#pragma once

#include "base/zone.h"
#include "column/batch.h"
#include "job/background.h"
#include "sql/connector/connector.h"
#include "sql/syntax/source.h"
#include "table/table.h"

typedef struct silt_session silt_session;

/* With a warehouse it starts in batch mode, in a catalog named `paimon` that has these `options`,
 * if any. With NULL it starts as Flink does: in streaming mode, in `default_catalog`. Nothing is
 * written. */
SILT_CHECKED silt_status silt_session_open(const char *warehouse, const silt_options *options,
                                           silt_session **out, silt_error *err);
void silt_session_free(silt_session *session); /* stops its jobs, and waits for them */
SILT_DEFINE_AUTO(silt_session);

silt_background *silt_session_jobs(silt_session *session);

/* Without one, the `print` connector is refused. */
void silt_session_set_printer(silt_session *session, silt_printer printer);

/* Adds a temporary view to the current database, which a connector of the program's supplies.
 * `release` is called with `context` when the session is freed, unless this fails. */
SILT_CHECKED silt_status silt_session_add_view(silt_session *session, const char *name,
                                               const silt_type *row, const silt_strings *key,
                                               const silt_connector *connector, void *context,
                                               void (*release)(void *context), silt_error *err);

/* Opens a Paimon table, whose name is spelt as in SQL. Free it before the session. */
SILT_CHECKED silt_status silt_session_open_named(silt_session *session, const char *name,
                                                 silt_table **out, silt_error *err);

typedef enum {
    SILT_RESULT_END,  /* the script has no more statements */
    SILT_RESULT_EXIT, /* EXIT or QUIT */
    SILT_RESULT_DONE,
    SILT_RESULT_INSERTED,
    SILT_RESULT_UPDATED,
    SILT_RESULT_DELETED,
    SILT_RESULT_ROWS,
    SILT_RESULT_JOB, /* one has been started */
} silt_result_kind;

/* Clear it before the session's next statement, and before the session is freed. */
typedef struct {
    silt_result_kind kind;
    size_t at; /* where the statement starts in its script */
    int64_t changed_rows;
    const silt_type *schema; /* of the rows */
    silt_iter *rows;         /* computed as they are pulled, so reading them can fail */
    const silt_zone *zone;   /* to show TIMESTAMP_LTZ in */
    size_t max_column_width; /* to show them in a table; 0 for no limit */
    /* The rows are changes, and pulling waits for the next. Their stream may never end. */
    bool is_stream;
    bool is_text; /* the rows are one value of several lines, such as a plan */
    char job_id[SILT_JOB_ID_SIZE];
} silt_result;

void silt_result_clear(silt_result *result);

/* Runs the script's next statement and moves past it. An error says where in the script it is. */
SILT_CHECKED silt_status silt_session_execute(silt_session *session, silt_script *script,
                                              silt_result *out, silt_error *err);

/* Fails if a BEGIN STATEMENT SET still waits for its END, and discards it. A set may span scripts,
 * so only the caller knows when none will follow. */
SILT_CHECKED silt_status silt_session_check_finished(silt_session *session, silt_error *err);

/* From any thread: makes the running statement, or the reading of its rows, fail with
 * SILT_ECANCELLED. An INSERT that fails so has committed nothing. Later statements are not
 * affected.
 */
void silt_session_cancel(silt_session *session);

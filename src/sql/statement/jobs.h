/* The statements that start, list and stop jobs. */
#pragma once

#include "sql/statement/statement.h"

silt_statement_fn silt_run_show_jobs, silt_run_stop_job, silt_run_statement_set;

/* CREATE TABLE AS TABLE of a MySQL table, and CREATE DATABASE AS DATABASE. */
silt_statement_fn silt_run_sync_table, silt_run_sync_database;

/* What the session's settings ask of a job. */
typedef struct {
    const char *name;      /* 'pipeline.name', lent by the session; or NULL */
    bool resumes;          /* whether a named job starts from its saved state */
    int64_t interval_ms;   /* between the starts of commits */
    int64_t min_pause_ms;  /* between the end of one and the start of the next */
    int64_t state_ttl_ms;  /* 0 for none */
    int64_t state_bytes;   /* beyond which state spills */
    int64_t idle_after_ms; /* after which a silent source holds no watermark back; 0 for never */
    bool waits;            /* 'table.dml-sync' */
    enum { SILT_AS_NEEDED, SILT_NEVER, SILT_ALWAYS } combines, materializes;
} silt_job_settings;

SILT_CHECKED silt_status silt_job_settings_read(const silt_options *options, silt_job_settings *out,
                                                silt_error *err);

/* The keys that it reads, up to a NULL. */
extern const char *const silt_job_setting_keys[];

/* Starts a job, named `name` unless the settings name it, and makes that the statement's result.
 * Takes the work, even if it fails. */
SILT_CHECKED silt_status silt_execution_start_job(silt_execution *x, const char *name,
                                                  silt_job_work work, silt_error *err);

/* EXPLAIN of a query, an INSERT or a statement set, which is `x`'s statement. Runs nothing. */
SILT_CHECKED silt_status silt_execution_explain(silt_execution *x, silt_buf *out, silt_error *err);

/* Until it has ended. A statement that is cancelled stops waiting, and with `stops` it stops the
 * job first. */
SILT_CHECKED silt_status silt_execution_await_job(silt_execution *x, const char *id, bool stops,
                                                  silt_error *err);

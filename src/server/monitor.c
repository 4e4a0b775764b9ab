#include "server/monitor.h"

#include <math.h>

#include "base/utf8.h"

static void silt_watched_jobs_clear(silt_watched_jobs *jobs) {
    SILT_EACH(job, jobs) {
        free(job->name);
        silt_figures_clear(&job->figures);
    }
    SILT_VEC_CLEAR(jobs);
}

enum {
    RUNNING,
    FAILING,
    WAITING,
    LAG,
    ERRORS,
    WARNINGS,
    ROWS,
    COMMIT_SUM,
    COMMIT_COUNT,
    LAST_COMMIT,
    FILES,
    COPIED,
    TO_COPY,
    SERIES
};

/* Those from ROWS on are of tables. Prometheus has a label `job` of its own. */
static const struct {
    const char *name, *suffix, *type, *help;
} series[SERIES] = {
    {"job_running", "", "gauge", "Whether the job is running."},
    {"job_failing", "", "gauge", "Whether the job has failed and has not run since."},
    {"job_waiting", "", "gauge", "Whether the job waits for its source or for disk space."},
    {"job_lag_seconds", "", "gauge", "How long ago the change that is being read was made."},
    {"job_errors_total", "", "counter", "Failures, and tries to go on that failed."},
    {"job_warnings_total", "", "counter", "Warnings in the job's log."},
    {"table_rows_total", "", "counter", "Rows copied and changes written."},
    {"table_commit_seconds", "_sum", "summary", "The time that commits take."},
    {"table_commit_seconds", "_count", NULL, NULL},
    {"table_last_commit_timestamp_seconds", "", "gauge", "When the job last committed."},
    {"table_files", "", "gauge", "Data files in the latest snapshot."},
    {"table_copied_rows", "", "gauge", "Rows read by the copy that is under way."},
    {"table_copy_estimate_rows", "", "gauge", "Rows that this copy is expected to read."},
};

/* NAN for what is unknown. */
static double job_value(int which, const silt_watched_job *job) {
    const silt_figures *figures = &job->figures;
    switch (which) {
    case RUNNING: return job->is_running;
    case FAILING: return job->is_failing;
    case WAITING: return figures->is_waiting;
    case LAG: return figures->lag_ms < 0 ? NAN : (double)figures->lag_ms / 1000;
    case ERRORS: return (double)figures->errors;
    default: return (double)figures->warnings;
    }
}

static double table_value(int which, const silt_table_figures *table) {
    switch (which) {
    case ROWS: return (double)table->rows;
    case COMMIT_SUM: return (double)table->commits_ms / 1000;
    case COMMIT_COUNT: return (double)table->commits;
    case LAST_COMMIT: return table->last_commit_ms ? (double)table->last_commit_ms / 1000 : NAN;
    case FILES: return table->files < 0 ? NAN : (double)table->files;
    case COPIED: return table->progress.phase ? (double)table->progress.copied_rows : NAN;
    default: return table->progress.phase ? (double)table->progress.row_estimate : NAN;
    }
}

static void print_label(const char *before, const char *value, silt_buf *out) {
    silt_buf_printf(out, "%s=\"", before);
    silt_slice text = silt_slice_of(value);
    for (size_t at = 0; at < text.size;) {
        int32_t c = silt_utf8_next(text, &at);
        if (c == '\\' || c == '"' || c == '\n') silt_buf_add_char(out, '\\');
        silt_utf8_add(out, c == '\n' ? 'n' : c < 0 ? 0xFFFD : (uint32_t)c);
    }
    silt_buf_add_char(out, '"');
}

static void print_sample(int which, const char *job, const char *table, double value,
                         silt_buf *out) {
    if (isnan(value)) return;
    silt_buf_printf(out, "silt_%s%s", series[which].name, series[which].suffix);
    print_label("{job_name", job, out);
    if (table) print_label(",table", table, out);
    silt_buf_printf(out, "} %.15g\n", value);
}

static silt_status get_metrics(void *context, const silt_inbound *request, silt_outbound *response,
                               silt_error *err) {
    (void)request, (void)err;
    const silt_monitor *monitor = context;
    SILT_LOCAL(silt_watched_jobs) jobs = {0};
    monitor->watch(monitor->context, SILT_READ_TABLES, &jobs);
    silt_buf *out = &response->body;
    response->type = "text/plain; version=0.0.4; charset=utf-8";
    for (int which = 0; which < SERIES; which++) {
        const char *name = series[which].name;
        if (series[which].type) {
            silt_buf_printf(out, "# HELP silt_%s %s\n# TYPE silt_%s %s\n", name, series[which].help,
                            name, series[which].type);
        }
        SILT_EACH(job, &jobs) {
            if (which < ROWS) {
                print_sample(which, job->name, NULL, job_value(which, job), out);
                continue;
            }
            SILT_EACH(table, &job->figures.tables)
                print_sample(which, job->name, table->name, table_value(which, table), out);
        }
    }
    return SILT_OK;
}

/* It is 200 whatever the jobs do, since a restart of the process would help none of them. */
static silt_status get_health(void *context, const silt_inbound *request, silt_outbound *response,
                              silt_error *err) {
    (void)request, (void)err;
    const silt_monitor *monitor = context;
    SILT_LOCAL(silt_watched_jobs) jobs = {0};
    monitor->watch(monitor->context, SILT_READ_TOTALS, &jobs);
    bool is_well = true;
    SILT_EACH(job, &jobs) is_well &= !job->is_failing && !job->figures.is_waiting;
    silt_respond(response, json_pack("{ss}", "status", is_well ? "ok" : "degraded"));
    return SILT_OK;
}

const silt_route silt_monitor_routes[] = {
    {"GET", "/metrics", get_metrics, false},
    {"GET", "/health", get_health, true},
    {0},
};

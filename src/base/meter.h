/* What a job tells of itself while it runs, for whoever watches. Every call is safe from any
 * thread, and with a NULL meter those that tell do nothing. Counts go on across a job's runs. */
#pragma once

#include "base/log.h"
#include "base/vec.h"

typedef struct silt_meter silt_meter;

SILT_FRESH silt_meter *silt_meter_new(void);
void silt_meter_free(silt_meter *meter);
SILT_DEFINE_AUTO(silt_meter);

typedef enum {
    SILT_NEWS_INFO,
    SILT_NEWS_SCHEMA,
    SILT_NEWS_WARNING,
    SILT_NEWS_ERROR, /* the job has failed */
    SILT_NEWS_KINDS
} silt_news_kind;

enum { SILT_NEWS_KEPT = 100 }; /* of each kind, so that chatter pushes out no schema change */

/* Of the source tables that go to one table. */
typedef struct {
    const char *phase;                 /* static; NULL if the job has no such notion */
    int64_t copied_rows, row_estimate; /* while it is read whole */
} silt_table_progress;

void silt_meter_add_rows(silt_meter *meter, const char *table, size_t rows);
void silt_meter_add_commit(silt_meter *meter, const char *table, int64_t duration_ms);
void silt_meter_set_files(silt_meter *meter, const char *table, int64_t files);
void silt_meter_set_progress(silt_meter *meter, const char *table, silt_table_progress progress);
void silt_meter_set_lag(silt_meter *meter, int64_t lag_ms);      /* negative if unknown */
void silt_meter_set_waiting(silt_meter *meter, bool is_waiting); /* for its source or its disk */
void silt_meter_add_news(silt_meter *meter, silt_news_kind kind, const char *text);
void silt_meter_count_error(silt_meter *meter);
silt_log_sink silt_meter_hear; /* makes news of log lines; its context is the meter */

typedef struct {
    char *name;
    int64_t rows, commits, commits_ms;
    int64_t last_commit_ms; /* by the wall clock; or 0 */
    int64_t files;          /* negative if unknown */
    silt_table_progress progress;
} silt_table_figures;

typedef struct {
    int64_t time_ms;
    silt_news_kind kind;
    char *text;
} silt_news;

typedef struct {
    int64_t rows, lag_ms, errors, warnings;
    bool is_waiting;
    SILT_VEC(silt_table_figures) tables;
    SILT_VEC(silt_news) news; /* the oldest first */
} silt_figures;

void silt_figures_clear(silt_figures *figures);

typedef enum { SILT_READ_TOTALS, SILT_READ_TABLES, SILT_READ_NEWS_TOO } silt_meter_depth;

void silt_meter_read(silt_meter *meter, silt_meter_depth depth, silt_figures *out);

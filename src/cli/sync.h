/* What `silt sync` and Paimon's actions share: they are two ways to describe one job. */
#pragma once

#include "cli/serve.h"
#include "job/job.h"
#include "source/mysql/config.h"

typedef struct {
    silt_mysql_config mysql;
    const char *warehouse;
    silt_options catalog_options;
    silt_target target;                                       /* without its catalog */
    const char *interval, *memory, *copy_threads, *copy_rate; /* or NULL */
    bool once, rereads_wait;
    char *url_database;
    silt_listen_flags metrics;
} silt_sync_command;

void silt_sync_command_clear(silt_sync_command *command);
SILT_CHECKED silt_status silt_sync_command_check(const silt_sync_command *command, silt_error *err);
SILT_CHECKED silt_status silt_sync_command_run(silt_sync_command *command, silt_error *err);

// clang-format off
#define SILT_SYNC_FLAGS(command) \
    {"interval", 0, "DURATION", "Commit this often (default 1s; 10s on a remote store)", \
     .value = &(command).interval}, \
    {"once", 0, NULL, "Stop once the lake holds what MySQL held at the start", \
     .is_on = &(command).once}, \
    {"memory", 0, "SIZE", "Size the buffers for this much memory (default 512mb)", \
     .value = &(command).memory}, \
    {"copy-threads", 0, "N", "Connections that copy a table (default: 2 to 4, by the cores)", \
     .value = &(command).copy_threads}, \
    {"copy-rate", 0, "ROWS", "Copy at most this many rows a second", \
     .value = &(command).copy_rate}, \
    {"approve-rereads", 0, NULL, "A table that must be read again waits for 'silt reread'", \
     .is_on = &(command).rereads_wait}, \
    {"metrics", 0, "HOST:PORT", "Serve /metrics for Prometheus, and /health", \
     .value = &(command).metrics.address}, \
    SILT_ACCESS_FLAGS((command).metrics)

#define SILT_MIRROR_FLAGS(flags) \
    {"tables", 0, "REGEX", "Only the tables whose whole name matches", .value = &(flags).tables}, \
    {"exclude-tables", 0, "REGEX", "Not these tables", .value = &(flags).excluded_tables}, \
    {"exclude-columns", 0, "REGEX", "Not the columns that match, as COLUMN or TABLE.COLUMN", \
     .value = &(flags).excluded_columns}, \
    {"databases", 0, "REGEX", "The databases that match, in place of the URL's", \
     .value = &(flags).databases}, \
    {"into", 0, "TABLE", "Merge the tables into this one", .value = &(flags).into}, \
    {"database", 0, "NAME", "The lake's database (default: the source's)", \
     .value = &(flags).database}
// clang-format on

/* What says which tables mirror which. */
typedef struct {
    const char *operands[2]; /* the URL and the warehouse */
    const char *tables, *excluded_tables, *excluded_columns, *databases, *into, *database;
} silt_mirror_flags;

SILT_CHECKED silt_status silt_mirror_flags_apply(const silt_mirror_flags *flags,
                                                 silt_sync_command *command, silt_error *err);

/* Shows a job's progress: a status line on a terminal, and now and then a log line otherwise. */
typedef struct {
    bool on_terminal, has_announced_following;
    int64_t logged_at_ms, logged_changes;
} silt_sync_display;

void silt_sync_display_start(silt_sync_display *display);
void silt_sync_display_update(silt_sync_display *display, const silt_job_progress *progress);

silt_status silt_cli_sync(int argc, char **argv, silt_error *err);
silt_status silt_cli_mysql_sync_table(int argc, char **argv, silt_error *err);
silt_status silt_cli_mysql_sync_database(int argc, char **argv, silt_error *err);
silt_status silt_cli_reread(int argc, char **argv, silt_error *err);
silt_status silt_cli_status(int argc, char **argv, silt_error *err);
silt_status silt_cli_verify(int argc, char **argv, silt_error *err);

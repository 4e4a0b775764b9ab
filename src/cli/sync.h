/* What `silt sync` and Paimon's actions share: they are two ways to describe one job. */
#pragma once

#include "cli/cli.h"
#include "job/job.h"
#include "source/mysql/config.h"

typedef struct {
    silt_mysql_config mysql;
    const char *warehouse;
    silt_options catalog_options;
    silt_target target;   /* without its catalog */
    const char *interval; /* or NULL */
    bool once;
} silt_sync_command;

void silt_sync_command_clear(silt_sync_command *command);
SILT_CHECKED silt_status silt_sync_command_run(silt_sync_command *command, silt_error *err);

#define SILT_SYNC_INTERVAL_FLAG(command)                                                           \
    {"interval", 0, "DURATION", "Commit this often (default 1s)", .value = &(command).interval}
#define SILT_SYNC_ONCE_FLAG(command)                                                               \
    {"once", 0, NULL, "Stop once the lake holds what MySQL held at the start",                     \
     .is_on = &(command).once}

/* Fails if one of the flags, which Silt knows of but does not honour, is among the arguments. */
SILT_CHECKED silt_status silt_sync_refuse_flags(const char *flags, int argc, char **argv,
                                                silt_error *err);

/* Shows a job's progress: a status line on a terminal, and now and then a log line otherwise. */
typedef struct {
    bool on_terminal, has_announced_following;
    int64_t logged_at_ms, logged_changes;
} silt_sync_display;

void silt_sync_display_start(silt_sync_display *display);
void silt_sync_display_update(silt_sync_display *display, const silt_job_progress *progress);

silt_status silt_cli_sync(int argc, char **argv, silt_error *err);
silt_status silt_cli_mysql_sync_table(int argc, char **argv, silt_error *err);

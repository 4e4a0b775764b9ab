/* The job behind CREATE TABLE AS TABLE and CREATE DATABASE AS DATABASE: a sync. */
#pragma once

#include "job/job.h"
#include "sql/connector/mysql.h"
#include "sql/statement/jobs.h"

typedef struct {
    silt_endpoint *endpoint; /* whose columns the table starts with; NULL for mirrors */
    silt_mysql_lease mysql;
    silt_target target;
    silt_arena arena; /* for the target's texts */

    silt_job_options options;
    silt_job *job;
    silt_running_job *running; /* NULL until it is in the background */
    bool has_opened;
} silt_sync_job;

void silt_sync_job_free(silt_sync_job *sync);
SILT_DEFINE_AUTO(silt_sync_job);

/* Connects and creates the tables, then goes on in the background. Takes the job, whose first four
 * members are set. */
SILT_CHECKED silt_status silt_sync_job_start(silt_execution *x, silt_sync_job *sync,
                                             const char *name, silt_error *err);

/* A Paimon table as an outlet, and the names of the jobs that write to a warehouse. */
#pragma once

#include "job/outlet.h"
#include "table/writer.h"

/* The table and the group outlive the outlet. */
SILT_CHECKED silt_status silt_table_outlet_open(silt_table *table, silt_insertion how,
                                                silt_write_group *group, silt_outlet **out,
                                                silt_error *err);

/* Whether a key's row is the one that was written last, and none after a retraction. */
bool silt_table_takes_upserts(const silt_table *table);

/* Fails if the job with this name has state in the table's warehouse, and that is of a query with
 * another fingerprint. It writes nothing, so a job that is running is not disturbed. */
SILT_CHECKED silt_status silt_job_name_check(const silt_table *table, const char *name,
                                             const char *fingerprint, silt_error *err);

/* Notes that the job has state in this table, in WAREHOUSE/_silt/pipelines. */
SILT_CHECKED silt_status silt_job_name_record(const silt_table *table, const char *name,
                                              const char *fingerprint, silt_error *err);

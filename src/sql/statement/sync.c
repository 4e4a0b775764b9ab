/* CREATE TABLE AS TABLE and CREATE DATABASE AS DATABASE. */
#include "sql/statement/jobs.h"

silt_status silt_run_sync_table(silt_execution *x, silt_error *err) {
    (void)x;
    return silt_fail(err, SILT_EUNSUPPORTED, "CREATE TABLE AS TABLE is not supported");
}

silt_status silt_run_sync_database(silt_execution *x, silt_error *err) {
    (void)x;
    return silt_fail(err, SILT_EUNSUPPORTED, "CREATE DATABASE AS DATABASE is not supported");
}

#include "sql/statement/statement.h"

silt_status silt_run_update(silt_execution *x, silt_error *err) {
    x->at = x->statement->at;
    return silt_fail(err, SILT_EUNSUPPORTED, "UPDATE is not supported");
}

silt_status silt_run_delete(silt_execution *x, silt_error *err) {
    x->at = x->statement->at;
    return silt_fail(err, SILT_EUNSUPPORTED, "DELETE is not supported");
}

#include "sql/statement/statement.h"

silt_status silt_run_call(silt_execution *x, silt_error *err) {
    x->at = x->statement->at;
    return silt_fail(err, SILT_EUNSUPPORTED, "CALL is not supported");
}

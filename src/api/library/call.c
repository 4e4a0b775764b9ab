#include "api/library/call.h"

#include <stdio.h>

#include "base/log.h"
#include "base/thread.h"
#include "column/batch.h"

_Static_assert((int)SILT_ROW_UPDATE_BEFORE == SILT_UPDATE_BEFORE &&
                   (int)SILT_ROW_UPDATE_AFTER == SILT_UPDATE_AFTER &&
                   (int)SILT_ROW_DELETE == SILT_DELETE,
               "row kinds pass between the two enums as they are");
_Static_assert((int)SILT_SEVERITY_WARNING == SILT_LOG_WARN &&
                   (int)SILT_SEVERITY_FATAL == SILT_LOG_FATAL,
               "so do the log's levels");

void silt_api_call_start(silt_api_call *call) {
    call->err.status = SILT_OK;
    call->err.message[0] = call->err.cure[0] = '\0';
    call->err.line = call->err.column = 0;
    call->previous = uselocale(silt_plain_locale());
}

void silt_api_call_clear(silt_api_call *call) {
    uselocale(call->previous);
}

static silt_code code_of(silt_status status) {
    switch (status) {
    case SILT_OK: return SILT_SUCCESS;
    case SILT_EUSAGE: return SILT_ERR_MISUSE;
    case SILT_EINVALID: return SILT_ERR_INVALID;
    case SILT_EUNSUPPORTED: return SILT_ERR_UNSUPPORTED;
    case SILT_ENOTFOUND: return SILT_ERR_NOT_FOUND;
    case SILT_EEXISTS: return SILT_ERR_EXISTS;
    case SILT_ECORRUPT: return SILT_ERR_CORRUPT;
    case SILT_ECONFLICT:
    case SILT_EFENCED: return SILT_ERR_CONFLICT;
    case SILT_ESOURCE: return SILT_ERR_SOURCE;
    case SILT_EUNAVAILABLE: return SILT_ERR_UNAVAILABLE;
    case SILT_ECANCELLED: return SILT_ERR_CANCELLED;
    case SILT_EIO: break;
    }
    return SILT_ERR_IO;
}

silt_code silt_api_refuse(silt_code code, const char *message, silt_failure *failure) {
    if (!failure) return code;
    *failure = (silt_failure){.code = code};
    snprintf(failure->message, sizeof failure->message, "%s", message);
    return code;
}

silt_code silt_api_report(silt_status status, const silt_error *err, silt_failure *failure) {
    if (status == SILT_OK || !failure) return code_of(status);
    silt_api_refuse(code_of(status), err->message, failure);
    snprintf(failure->fix, sizeof failure->fix, "%s", err->cure);
    failure->line = err->line;
    failure->column = err->column;
    return failure->code;
}

silt_status silt_api_check_version(unsigned version, const char *initializer, silt_error *err) {
    if (version == 1) return SILT_OK;
    silt_error_format(err, SILT_EUSAGE, "this library does not know version %u of the options",
                      version);
    silt_error_cure(err, "start from %s, of a header no newer than the library", initializer);
    return SILT_EUSAGE;
}

const char *silt_library_version(void) {
    return SILT_VERSION;
}

const char *silt_row_kind_name(silt_row_kind kind) {
    return (unsigned)kind <= SILT_ROW_DELETE ? silt_change_name((silt_change)kind) : NULL;
}

typedef struct {
    silt_log_handler *handler;
    void *context;
} log_target;

static void forward_log(void *context, silt_log_level level, const char *message) {
    const log_target *target = context;
    target->handler(target->context, (silt_severity)level, message);
}

void silt_set_log_handler(silt_log_handler *handler, void *context) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static log_target target;
    SILT_LOCK(&lock);
    silt_log_set_sink(NULL, NULL);
    target = (log_target){handler, context};
    if (handler) silt_log_set_sink(forward_log, &target);
}

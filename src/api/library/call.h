/* What every public function does at its edges. */
#pragma once

#include <locale.h>
#include <silt/silt.h>

#include "base/mem.h"

/* A public function's scratch error. While it lasts the thread has the C locale, since the
 * program's own may spell numbers otherwise. */
typedef struct {
    silt_error err;
    locale_t previous;
} silt_api_call;

void silt_api_call_start(silt_api_call *call);
void silt_api_call_clear(silt_api_call *call);

/* Inside the library, SILT_EUSAGE stands for misuse. */
silt_code silt_api_report(silt_status status, const silt_error *err, silt_failure *failure);
silt_code silt_api_refuse(silt_code code, const char *message, silt_failure *failure);

/* The body of a public function:  SILT_API_RETURN(open_env(options, out, err)); */
#define SILT_API_RETURN(work)                                                                      \
    do {                                                                                           \
        SILT_LOCAL(silt_api_call) call;                                                            \
        silt_api_call_start(&call);                                                                \
        silt_error *err = &call.err;                                                               \
        return silt_api_report((work), err, failure);                                              \
    } while (0)

#define SILT_API_NEEDS(argument)                                                                   \
    do {                                                                                           \
        if (!(argument))                                                                           \
            return silt_fail(err, SILT_EUSAGE, "the argument '%s' is NULL", #argument);            \
    } while (0)

SILT_CHECKED silt_status silt_api_check_version(unsigned version, const char *initializer,
                                                silt_error *err);

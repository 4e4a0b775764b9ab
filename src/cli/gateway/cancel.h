#pragma once

#include "cli/gateway/operation.h"

/* Ends an operation that was cancelled before it was ready, with the job `job_id` (or NULL) that it
 * may submit. Fails with SILT_ECANCELLED, unless the operation gets to its end first. */
SILT_CHECKED silt_status silt_operation_cancel(silt_operation **operation, const char *job_id,
                                               const silt_options *settings, silt_error *err);

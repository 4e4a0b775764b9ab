#pragma once

#include "base/thread.h"

/* Calls `run` on `count` threads at once and waits for them all. Fails if any call does. */
SILT_CHECKED silt_status silt_run_together(const char *name, size_t count, silt_task_fn *run,
                                           void *argument, silt_error *err);

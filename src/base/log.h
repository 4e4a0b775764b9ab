/* Messages that are not results. The library never prints: it hands lines to the sink that the
 * program set, and drops them when there is none. */
#pragma once

#include "base/error.h"

typedef enum { SILT_LOG_DEBUG, SILT_LOG_INFO, SILT_LOG_WARN, SILT_LOG_FATAL } silt_log_level;

/* Called from any thread, one call at a time. */
typedef void silt_log_sink(void *context, silt_log_level level, const char *message);

void silt_log_set_sink(silt_log_sink *sink, void *context);

/* Drops lines below this level from now on, and gives the level that held before. */
silt_log_level silt_log_set_threshold(silt_log_level level);

void silt_log(silt_log_level level, const char *format, ...) SILT_PRINTF(2, 3);

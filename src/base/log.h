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

/* Hears the lines of one job or statement, before the sink does. */
typedef struct {
    silt_log_sink *hear; /* or NULL; from any of its threads at once */
    void *context;
    const char *label; /* or NULL; the sink gets it before each line */
    bool is_alone;     /* the sink gets nothing */
} silt_log_listener;

/* For this thread, and those that it starts from now on; NULL for none. Gives the one before. */
const silt_log_listener *silt_log_listen(const silt_log_listener *listener);

void silt_log(silt_log_level level, const char *format, ...) SILT_PRINTF(2, 3);

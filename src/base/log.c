#include "base/log.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

/* Recursive, so that a sink that fails an assertion can still report it. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static silt_log_sink *current_sink;
static void *current_context;
static silt_log_level threshold;
static _Thread_local const silt_log_listener *current_listener;

const silt_log_listener *silt_log_listen(const silt_log_listener *listener) {
    const silt_log_listener *before = current_listener;
    current_listener = listener;
    return before;
}

void silt_log_set_sink(silt_log_sink *sink, void *context) {
    pthread_mutex_lock(&lock);
    current_sink = sink;
    current_context = context;
    pthread_mutex_unlock(&lock);
}

silt_log_level silt_log_set_threshold(silt_log_level level) {
    pthread_mutex_lock(&lock);
    silt_log_level before = threshold;
    threshold = level;
    pthread_mutex_unlock(&lock);
    return before;
}

void silt_log(silt_log_level level, const char *format, ...) {
    char message[4096];
    const silt_log_listener *listener = current_listener;
    size_t start = 0;
    if (listener && listener->label)
        start = (size_t)snprintf(message, sizeof message, "%.256s: ", listener->label);
    va_list args;
    va_start(args, format);
    vsnprintf(message + start, sizeof message - start, format, args);
    va_end(args);
    if (listener && listener->hear) listener->hear(listener->context, level, message + start);
    if (listener && listener->is_alone && level != SILT_LOG_FATAL) return;
    pthread_mutex_lock(&lock);
    if (current_sink && level >= threshold) current_sink(current_context, level, message);
    pthread_mutex_unlock(&lock);
}

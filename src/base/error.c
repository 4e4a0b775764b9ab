#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/no_space.h"

static void append(char *text, size_t capacity, const char *tail) {
    size_t used = strlen(text);
    snprintf(text + used, capacity - used, "%s", tail);
}

static void set(silt_error *err, silt_status status, const char *format, va_list args) {
    char message[sizeof err->message]; /* the arguments may point into err */
    vsnprintf(message, sizeof message, format, args);
    memcpy(err->message, message, strlen(message) + 1);
    err->status = status;
    err->cure[0] = '\0';
    err->line = err->column = 0;
}

void silt_error_format(silt_error *err, silt_status status, const char *format, ...) {
    va_list args;
    va_start(args, format);
    set(err, status, format, args);
    va_end(args);
}

silt_status silt_status_of_errno(int code) {
    if (code == ENOENT) return SILT_ENOTFOUND;
    return code == EEXIST ? SILT_EEXISTS : SILT_EIO;
}

static const char *cure_of_errno(int code) {
    switch (code) {
    case EACCES:
    case EPERM:
    case EROFS: return "give this user access to it, or choose another location";
    case ENOTDIR: return "choose a path in which every part is a directory";
    case ENOSPC:
    case EDQUOT: return "free some space and run the command again";
    case EMFILE: return "raise the limit on open files (ulimit -n)";
    default: return "";
    }
}

bool silt_error_is_no_space(const silt_error *err) {
    return err->status == SILT_EIO && strcmp(err->cure, cure_of_errno(ENOSPC)) == 0;
}

void silt_error_format_errno(silt_error *err, int code, const char *format, ...) {
    va_list args;
    va_start(args, format);
    set(err, silt_status_of_errno(code), format, args);
    va_end(args);
    char reason[128];
    append(err->message, sizeof err->message, ": ");
    append(err->message, sizeof err->message, strerror_r(code, reason, sizeof reason));
    silt_error_cure(err, "%s", cure_of_errno(code));
}

void silt_error_cure(silt_error *err, const char *format, ...) {
    va_list args;
    va_start(args, format);
    vsnprintf(err->cure, sizeof err->cure, format, args);
    va_end(args);
}

void silt_error_wrap(silt_error *err, const char *format, ...) {
    char message[sizeof err->message];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message / 2, format, args);
    va_end(args);
    append(message, sizeof message, ": ");
    append(message, sizeof message, err->message);
    memcpy(err->message, message, strlen(message) + 1);
}

void silt_panic(const char *file, int line, const char *what) {
    silt_log(SILT_LOG_FATAL, "%s:%d: %s", file, line, what);
    abort();
}

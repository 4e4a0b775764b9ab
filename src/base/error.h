/* The one error convention. A call that can fail returns silt_status and takes `err` last. The
 * deepest call states the cause and, where there is one, the cure; callers add what they were
 * doing. Bad input is an error; only a bug in Silt asserts. */
#pragma once

#include <stdbool.h>

#define SILT_PRINTF(format_at, args_at) __attribute__((format(printf, format_at, args_at)))
#define SILT_CHECKED __attribute__((warn_unused_result))

typedef enum {
    SILT_OK = 0,
    SILT_EUSAGE,       /* the command line is wrong */
    SILT_EINVALID,     /* a statement, option or value is wrong */
    SILT_EUNSUPPORTED, /* valid elsewhere, but Silt lacks the feature */
    SILT_ENOTFOUND,
    SILT_EEXISTS,
    SILT_EIO,
    SILT_ECORRUPT,     /* stored or received bytes break their format */
    SILT_ECONFLICT,    /* another writer got there first; nothing was committed */
    SILT_EFENCED,      /* a newer run of the job has taken over */
    SILT_ESOURCE,      /* the source database refused */
    SILT_EUNAVAILABLE, /* it cannot be reached just now */
    SILT_ECANCELLED,   /* stopped on request */
} silt_status;

typedef struct {
    silt_status status;
    char message[2048];
    char cure[512];   /* empty when there is no advice */
    int line, column; /* in a script, from 1, with the column in characters; or 0 */
} silt_error;

void silt_error_format(silt_error *err, silt_status status, const char *format, ...)
    SILT_PRINTF(3, 4);
void silt_error_format_errno(silt_error *err, int code, const char *format, ...) SILT_PRINTF(3, 4);
silt_status silt_status_of_errno(int code);

/* States the cause and yields `status`:  return silt_fail(err, SILT_EINVALID, "...", ...); */
#define silt_fail(err, status, ...)                                                                \
    (silt_error_format((err), (status), __VA_ARGS__), (silt_status)(status))

/* The same with advice, which is plain text; silt_error_cure formats it. */
#define silt_fail_cure(err, status, cure, ...)                                                     \
    (silt_error_format((err), (status), __VA_ARGS__), silt_error_cure((err), "%s", (cure)),        \
     (status))

/* Appends the system's text for the errno value `code`, and picks the status and cure from it. */
#define silt_fail_errno(err, code, ...)                                                            \
    (silt_error_format_errno((err), (code), __VA_ARGS__), silt_error_status(err))

/* The status of an error that is set; never SILT_OK. */
static inline silt_status silt_error_status(const silt_error *err) {
    return err->status == SILT_OK ? SILT_EIO : err->status;
}

void silt_error_cure(silt_error *err, const char *format, ...) SILT_PRINTF(2, 3);

/* Puts "context: " before the message. */
void silt_error_wrap(silt_error *err, const char *format, ...) SILT_PRINTF(2, 3);

/* Hands on an error that another thread recorded. */
static inline silt_status silt_error_copy(silt_error *err, const silt_error *from) {
    *err = *from;
    return silt_error_status(err);
}

#define SILT_TRY(call)                                                                             \
    do {                                                                                           \
        silt_status try_status = (call);                                                           \
        if (try_status != SILT_OK) return try_status;                                              \
    } while (0)

#define SILT_TRY_CTX(call, err, ...)                                                               \
    do {                                                                                           \
        silt_status try_status = (call);                                                           \
        if (try_status != SILT_OK) {                                                               \
            silt_error_wrap((err), __VA_ARGS__);                                                   \
            return try_status;                                                                     \
        }                                                                                          \
    } while (0)

/* Stays on in release builds: carrying on past a broken invariant could write wrong data. */
#define SILT_ASSERT(condition)                                                                     \
    (__builtin_expect(!!(condition), 1) ? (void)0 : silt_panic(__FILE__, __LINE__, #condition))

__attribute__((noreturn)) void silt_panic(const char *file, int line, const char *what);

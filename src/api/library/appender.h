/* An appender checks and collects rows, and hands them to a table or a view. */
#pragma once

#include "api/library/env.h"

typedef struct silt_destination silt_destination;

/* An implementation puts this first. After an error it is only destroyed. */
struct silt_destination {
    silt_status (*write)(silt_destination *self, const silt_batch *rows, silt_error *err);
    silt_status (*commit)(silt_destination *self, silt_error *err); /* NULL for a view */
    silt_status (*finish)(silt_destination *self, silt_error *err);
    void (*destroy)(silt_destination *self);

    const silt_type *row;
    const char *why_only_inserts; /* NULL if it takes every kind of change */
    bool keeps_batches;           /* it shares whole ones; otherwise it copies each row at once */
};

/* These use the session, so the caller has its turn. */
SILT_CHECKED silt_status silt_destination_open_table(silt_session *session, const char *name,
                                                     silt_destination **out, silt_error *err);
SILT_CHECKED silt_status silt_destination_open_view(silt_session *session, const char *name,
                                                    const silt_view_options *options,
                                                    silt_destination **out, silt_error *err);

struct silt_appender {
    silt_env *env;
    silt_destination *destination;
    const silt_zone *zone;
    silt_batch *held;     /* rows that have ended, and one more value in each column that is set */
    size_t held_bytes;    /* about */
    silt_error row_error; /* of the next row's first value that failed */
    silt_error ending;    /* once nothing more can be appended, why */
};

/* Fails for NULL, and once the appender has finished or its destination has failed. */
SILT_CHECKED static inline silt_status silt_appender_check(const silt_appender *appender,
                                                           silt_error *err) {
    SILT_API_NEEDS(appender);
    return appender->ending.status == SILT_OK ? SILT_OK : silt_error_copy(err, &appender->ending);
}

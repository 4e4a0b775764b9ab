/* The session behind a silt_env. It lasts until its last reply, stream and appender are closed. */
#pragma once

#include <stdatomic.h>

#include "api/library/call.h"
#include "base/thread.h"
#include "sql/session.h"

struct silt_env {
    silt_session *session;
    silt_env_options options; /* without the warehouse */
    pthread_mutex_t turn;     /* held by whoever uses the session's catalogs or settings */
    atomic_bool has_query;
    atomic_int references;
};

silt_env *silt_env_ref(silt_env *env);
void silt_env_unref(silt_env *env);

/* What runs a client's statements: a session in this process, or one on a gateway. */
#pragma once

#include "api/complete/complete.h"

typedef struct silt_engine silt_engine;

/* An implementation puts this first. The calls are those of silt_session and silt_background. */
struct silt_engine {
    silt_status (*execute)(silt_engine *self, silt_script *script, silt_result *out,
                           silt_error *err);
    void (*cancel)(silt_engine *self);
    silt_status (*check_finished)(silt_engine *self, silt_error *err);
    bool (*describe_job)(silt_engine *self, size_t index, silt_job_info *out);
    bool (*take_ended_job)(silt_engine *self, silt_job_info *out);
    bool (*wait_for_jobs)(silt_engine *self, int64_t timeout_ms);
    void (*leave_jobs)(silt_engine *self); /* at the client's end; it says what becomes of them */
    void (*destroy)(silt_engine *self);
    const char *gateway; /* its URL, or NULL */
    bool is_flink;       /* the gateway is not `silt serve` */
};

static inline void silt_engine_free(silt_engine *engine) {
    if (engine) engine->destroy(engine);
}
SILT_DEFINE_AUTO(silt_engine);

silt_informant silt_engine_informant(silt_engine *engine);
size_t silt_engine_count_jobs(silt_engine *engine, silt_job_phase phase);

SILT_CHECKED silt_status silt_local_engine_open(const char *warehouse, const silt_options *options,
                                                silt_printer printer, silt_engine **out,
                                                silt_error *err);

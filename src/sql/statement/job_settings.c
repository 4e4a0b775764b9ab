/* The settings of streaming queries and jobs. */
#include "sql/statement/jobs.h"

enum {
    NAME,
    RESUME,
    INTERVAL,
    MIN_PAUSE,
    STATE_TTL,
    STATE_MEMORY,
    IDLE_TIMEOUT,
    DML_SYNC,
    MINI_BATCH,
    MATERIALIZE,
    CHECKPOINT_MODE,
    KEY_COUNT
};

const char *const silt_job_setting_keys[] = {
    [NAME] = "pipeline.name",
    [RESUME] = "pipeline.resume",
    [INTERVAL] = "execution.checkpointing.interval",
    [MIN_PAUSE] = "execution.checkpointing.min-pause",
    [STATE_TTL] = "table.exec.state.ttl",
    [STATE_MEMORY] = "table.exec.state.memory",
    [IDLE_TIMEOUT] = "table.exec.source.idle-timeout",
    [DML_SYNC] = "table.dml-sync",
    [MINI_BATCH] = "table.exec.mini-batch.enabled",
    [MATERIALIZE] = "table.exec.sink.upsert-materialize",
    [CHECKPOINT_MODE] = "execution.checkpointing.mode",
    [KEY_COUNT] = NULL,
};

enum { MAX_NAME_BYTES = 200, MIN_INTERVAL_MS = 10 };

static bool is(const char *value, const char *word) {
    return silt_slice_is_word(silt_slice_trim(silt_slice_of(value)), word);
}

static silt_status read_one(int key, const char *value, silt_job_settings *out, silt_error *err) {
    bool is_on = false;
    switch (key) {
    case NAME:
        out->name = value;
        if (*value && strlen(value) <= MAX_NAME_BYTES) return SILT_OK;
        return silt_fail(err, SILT_EINVALID, "it must have 1 to %d bytes", MAX_NAME_BYTES);
    case RESUME: return silt_parse_bool(value, &out->resumes, err);
    case INTERVAL:
        SILT_TRY(silt_parse_duration(value, &out->interval_ms, err));
        if (out->interval_ms >= MIN_INTERVAL_MS) return SILT_OK;
        return silt_fail(err, SILT_EINVALID, "it must be at least %d ms", MIN_INTERVAL_MS);
    case MIN_PAUSE: return silt_parse_duration(value, &out->min_pause_ms, err);
    case STATE_TTL: return silt_parse_duration(value, &out->state_ttl_ms, err);
    case STATE_MEMORY:
        SILT_TRY(silt_parse_size(value, &out->state_bytes, err));
        if (out->state_bytes >= (int64_t)SILT_MIB) return SILT_OK;
        return silt_fail(err, SILT_EINVALID, "it must be at least 1 mb");
    case IDLE_TIMEOUT: return silt_parse_duration(value, &out->idle_after_ms, err);
    case DML_SYNC: return silt_parse_bool(value, &out->waits, err);
    case MINI_BATCH:
        SILT_TRY(silt_parse_bool(value, &is_on, err));
        out->combines = is_on ? SILT_ALWAYS : SILT_NEVER;
        return SILT_OK;
    case MATERIALIZE:
        out->materializes = is(value, "none")    ? SILT_NEVER
                            : is(value, "force") ? SILT_ALWAYS
                                                 : SILT_AS_NEEDED;
        if (out->materializes != SILT_AS_NEEDED || is(value, "auto")) return SILT_OK;
        return silt_fail(err, SILT_EINVALID, "'%s' is none of NONE, AUTO and FORCE", value);
    default: /* Exactly once is at least once too. */
        if (is(value, "exactly_once") || is(value, "at_least_once")) return SILT_OK;
        return silt_fail(err, SILT_EINVALID, "'%s' is neither EXACTLY_ONCE nor AT_LEAST_ONCE",
                         value);
    }
}

silt_status silt_job_settings_read(const silt_options *options, silt_job_settings *out,
                                   silt_error *err) {
    *out = (silt_job_settings){.resumes = true, .interval_ms = 1000, .state_bytes = 512 * SILT_MIB};
    for (int i = 0; i < KEY_COUNT; i++) {
        const char *key = silt_job_setting_keys[i], *value = silt_options_get(options, key);
        if (value) SILT_TRY_CTX(read_one(i, value, out, err), err, "'%s'", key);
    }
    return SILT_OK;
}

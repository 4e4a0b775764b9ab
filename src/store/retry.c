#include "store/retry.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/random.h"

enum {
    DEFAULT_LIMIT_MS = 600000,
    FIRST_CONTACT_MS = 1000,
    FIRST_PAUSE_MS = 20,
    MAX_PAUSE_MS = 2000,
    QUIET_FAILURES = 3,
    SHUN_MS = 500,
};

static _Thread_local const atomic_bool *watched;

const atomic_bool *silt_retry_watch(const atomic_bool *is_cancelled) {
    SILT_SWAP(watched, is_cancelled);
    return is_cancelled;
}

const atomic_bool *silt_retry_watched(void) {
    return watched;
}

void silt_retry_restore(const atomic_bool **before) {
    watched = *before;
}

silt_status silt_patience_init(silt_patience *patience, const silt_options *options,
                               silt_error *err) {
    const char *limit = silt_options_get(options, SILT_PATIENCE_OPTION);
    patience->limit_ms = DEFAULT_LIMIT_MS;
    if (!limit) return SILT_OK;
    SILT_TRY_CTX(silt_parse_duration(limit, &patience->limit_ms, err), err, "'%s'",
                 SILT_PATIENCE_OPTION);
    return SILT_OK;
}

static bool is_wait_cancelled(void) {
    return watched && atomic_load(watched);
}

static void advise_patience(silt_error *err) {
    silt_error_cure(err, "run it again once the store is back, or raise the catalog option "
                         "'" SILT_PATIENCE_OPTION "'");
}

silt_status silt_retry_begin(silt_retry *retry, silt_error *err) {
    silt_patience *patience = retry->patience;
    retry->attempt_ms = silt_steady_ms();
    if (retry->attempt_ms >= atomic_load(&patience->shunned_until_ms)) return SILT_OK;
    if (is_wait_cancelled()) return silt_fail(err, SILT_EIO, "cancelled while the store was away");
    if (!atomic_load(&patience->is_given_up)) return SILT_OK;
    silt_error_format(err, SILT_EIO, "the store is still away");
    advise_patience(err);
    return SILT_EIO;
}

/* Asking again is worth it only where a failure comes quickly. */
static bool stop(const silt_retry *retry, silt_error *err) {
    int64_t now_ms = silt_steady_ms();
    if (now_ms - retry->attempt_ms >= SHUN_MS) {
        atomic_store(&retry->patience->shunned_until_ms, now_ms + SHUN_MS);
    }
    err->status = SILT_EIO; /* never SILT_ECANCELLED: the store may have acted */
    return false;
}

bool silt_retry_again(silt_retry *retry, silt_status status, silt_error *err) {
    silt_patience *patience = retry->patience;
    if (status != SILT_EUNAVAILABLE) {
        atomic_store(&patience->has_answered, true);
        atomic_store(&patience->is_given_up, false);
        if (atomic_exchange(&patience->is_missed, false)) {
            silt_log(SILT_LOG_INFO, "the store answers again");
        }
        return false;
    }
    if (is_wait_cancelled()) {
        silt_error_wrap(err, "cancelled while the store was away");
        return stop(retry, err);
    }
    if (atomic_load(&patience->is_given_up) && !retry->failures) {
        advise_patience(err);
        return stop(retry, err);
    }
    if (retry->is_urgent) return stop(retry, err);
    if (retry->failures++ == 0) retry->since_ms = silt_steady_ms();
    bool is_known = atomic_load(&patience->has_answered);
    int64_t waited_ms = silt_steady_ms() - retry->since_ms;
    if (waited_ms >= (is_known ? patience->limit_ms : FIRST_CONTACT_MS) ||
        atomic_load(&patience->is_given_up)) {
        if (is_known) {
            atomic_store(&patience->is_given_up, true);
            silt_error_wrap(err, "gave up after %ld s", waited_ms / 1000);
            advise_patience(err);
        } else if (!err->cure[0]) {
            silt_error_cure(err, "check the store's address, and that it is running");
        }
        return stop(retry, err);
    }
    if (is_known && retry->failures > QUIET_FAILURES &&
        !atomic_exchange(&patience->is_missed, true)) {
        silt_log(SILT_LOG_WARN, "%s; trying again for up to %ld s", err->message,
                 patience->limit_ms / 1000);
    }
    int64_t most_ms = SILT_MIN(FIRST_PAUSE_MS << SILT_MIN(retry->failures, 10), MAX_PAUSE_MS);
    silt_sleep_ms(most_ms / 2 + (int64_t)(silt_random() % (uint64_t)(most_ms / 2)));
    retry->attempt_ms = silt_steady_ms();
    return true;
}

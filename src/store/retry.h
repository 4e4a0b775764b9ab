/* How long a remote store is waited for.
 *
 *     silt_retry retry = {.patience = &store->patience};
 *     SILT_TRY(silt_retry_begin(&retry, err));
 *     do status = attempt(err);
 *     while (silt_retry_again(&retry, status, err));
 */
#pragma once

#include <stdatomic.h>

#include "base/options.h"

#define SILT_PATIENCE_OPTION "store.patience"

/* One for each store, which its threads share. */
typedef struct {
    int64_t limit_ms;
    atomic_bool has_answered; /* until then the address may be a slip, and the wait is short */
    atomic_bool is_missed;    /* the log has said so */
    atomic_bool is_given_up;  /* so the cleaning up after that does not wait anew for each file */
    _Atomic int64_t shunned_until_ms; /* nor sit out a timeout for each, if the store is silent */
} silt_patience;

SILT_CHECKED silt_status silt_patience_init(silt_patience *patience, const silt_options *options,
                                            silt_error *err);

typedef struct {
    silt_patience *patience;
    bool is_urgent; /* tried only once */
    int failures;
    int64_t since_ms, attempt_ms; /* the first failure, and the start of the latest attempt */
} silt_retry;

/* Fails if nobody waits for the store any more, and it has only just let a request time out. */
SILT_CHECKED silt_status silt_retry_begin(silt_retry *retry, silt_error *err);

/* After SILT_EUNAVAILABLE it backs off and gives true, until the patience is used up. Then `err`
 * says so and has another status, which no higher layer tries again; so return `err->status`. */
bool silt_retry_again(silt_retry *retry, silt_status status, silt_error *err);

/* Until the scope ends, this thread stops waiting for a store once the flag is set. */
#define SILT_WAIT_UNLESS(flag)                                                                     \
    __attribute__((cleanup(silt_retry_restore), unused)) const atomic_bool *outer_flag =           \
        silt_retry_watch(flag)

const atomic_bool *silt_retry_watch(const atomic_bool *is_cancelled); /* gives the one before */
const atomic_bool *silt_retry_watched(void);
void silt_retry_restore(const atomic_bool **before);

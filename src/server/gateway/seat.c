/* One session's thread, and the turns that its operations take. */
#include <inttypes.h>

#include "base/clock.h"
#include "server/gateway/internal.h"
#include "sql/statement/statement.h"

#define IDLE_KEY "sql-gateway.session.idle-timeout"

static void hear(void *context, silt_log_level level, const char *message) {
    silt_seat *seat = context;
    if (level != SILT_LOG_WARN) return;
    SILT_LOCK(&seat->lock);
    if (!seat->running || seat->running->warnings.count >= SILT_MAX_WARNINGS) return;
    silt_strings_add(&seat->running->warnings, message);
    pthread_cond_broadcast(&seat->changed);
}

static void print_to_log(void *context, silt_slice line, bool is_error_stream) {
    (void)context, (void)is_error_stream;
    silt_log(SILT_LOG_INFO, "%.*s", SILT_SLICE_ARGS(line));
}

void silt_seat_show_settings(silt_seat *seat) {
    silt_options_clear(&seat->shown_settings);
    SILT_EACH(option, silt_session_options(seat->session)) {
        silt_options_set(&seat->shown_settings, option->key,
                         silt_option_shown(option->key, option->value));
    }
    SILT_AUTO_FREE char *idle = silt_sprintf("%" PRId64 " ms", seat->idle_ms);
    silt_options_set(&seat->shown_settings, IDLE_KEY, idle);
}

static silt_order *first_waiting(const silt_seat *seat) {
    SILT_EACH(order, &seat->orders) {
        if (!(*order)->has_begun) return *order;
    }
    return NULL;
}

/* NULL once the seat is closed. */
static silt_order *begin_next(silt_seat *seat) {
    SILT_LOCK(&seat->lock);
    while (!seat->is_closed && !first_waiting(seat)) pthread_cond_wait(&seat->changed, &seat->lock);
    silt_order *order = seat->running = first_waiting(seat);
    if (!order) return NULL;
    order->has_begun = true;
    order->holders++;
    return order;
}

static void end_order(silt_seat *seat, silt_order *order, const silt_error *failure) {
    order->has_begun = order->has_ended = true;
    free(SILT_TAKE(order->text));
    if (failure) *(order->failure = SILT_NEW(silt_error)) = *failure;
    if (failure && order->is_abandoned) {
        silt_error_format(
            order->failure, SILT_ECANCELLED,
            "nobody was reading this query, so it has made way for a later statement");
        silt_error_cure(order->failure, "give each query that runs on a session of its own");
    }
    pthread_cond_broadcast(&seat->changed);
}

static void *work(void *argument) {
    silt_seat *seat = argument;
    silt_log_listen(&seat->listener);
    for (silt_order *order; (order = begin_next(seat));) {
        silt_error err = {0};
        silt_status status = silt_order_run(seat, order, &err);
        SILT_LOCK(&seat->lock);
        end_order(seat, order, status == SILT_OK ? NULL : &err);
        silt_order_release(SILT_TAKE(seat->running));
    }
    silt_session_free(seat->session);
    SILT_LOCK(&seat->lock);
    seat->has_ended = true;
    return NULL;
}

/* A client may ask for less time than the limit. */
static silt_status read_idle_time(const silt_options *settings, int64_t *out, silt_error *err) {
    const char *text = silt_options_get(settings, IDLE_KEY);
    int64_t asked = 0;
    if (text) SILT_TRY_CTX(silt_parse_duration(text, &asked, err), err, "'" IDLE_KEY "'");
    *out = asked > 0 ? SILT_MIN(asked, SILT_SEAT_IDLE_MS) : SILT_SEAT_IDLE_MS;
    return SILT_OK;
}

silt_status silt_seat_open(silt_host *host, const silt_options *settings, silt_seat **out,
                           silt_error *err) {
    int64_t idle_ms = 0;
    SILT_AUTO(silt_session) session = silt_session_new_hosted(host);
    silt_session_set_printer(session, (silt_printer){print_to_log, NULL});
    SILT_TRY(read_idle_time(settings, &idle_ms, err));
    SILT_TRY(silt_session_configure(session, settings, err));
    silt_seat *seat = *out = SILT_NEW(silt_seat);
    *seat = (silt_seat){.session = SILT_TAKE(session),
                        .listener = {.hear = hear, .context = seat},
                        .idle_ms = idle_ms};
    silt_uuid(seat->handle);
    pthread_mutex_init(&seat->lock, NULL);
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&seat->changed, &steady);
    pthread_condattr_destroy(&steady);
    silt_seat_show_settings(seat);
    seat->thread = silt_thread_start("session", work, seat);
    return SILT_OK;
}

void silt_seat_free(silt_seat *seat) {
    pthread_join(seat->thread, NULL);
    SILT_VEC_CLEAR(&seat->orders);
    silt_options_clear(&seat->shown_settings);
    pthread_cond_destroy(&seat->changed);
    pthread_mutex_destroy(&seat->lock);
    free(seat);
}

bool silt_seat_wait(silt_seat *seat, int64_t deadline_ms) {
    int64_t left_ms = deadline_ms - silt_steady_ms();
    if (left_ms <= 0 || seat->is_closed) return false;
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    int64_t nanos = until.tv_nsec + left_ms % 1000 * 1000000;
    until =
        (struct timespec){until.tv_sec + left_ms / 1000 + nanos / 1000000000, nanos % 1000000000};
    pthread_cond_timedwait(&seat->changed, &seat->lock, &until);
    return true;
}

static void interrupt(silt_seat *seat, silt_order *order) {
    order->is_cancelled = true;
    if (order == seat->running) silt_session_cancel(seat->session);
    pthread_cond_broadcast(&seat->changed);
}

void silt_seat_cancel(silt_seat *seat, silt_order *order) {
    if (order->has_ended) return;
    interrupt(seat, order);
    if (order->heading.is_query) silt_order_drop_pages(order);
    if (order->has_begun) return;
    silt_error err;
    silt_error_format(&err, SILT_ECANCELLED, "the statement was cancelled");
    end_order(seat, order, &err);
}

void silt_seat_remove(silt_seat *seat, silt_order *order) {
    silt_seat_cancel(seat, order);
    size_t kept = 0, count = seat->orders.count;
    SILT_EACH(other, &seat->orders) {
        if (*other != order) seat->orders.items[kept++] = *other;
    }
    seat->orders.count = kept;
    if (kept < count) silt_order_release(order);
}

void silt_seat_close(silt_seat *seat) {
    if (seat->is_closed) return;
    seat->is_closed = true;
    while (seat->orders.count) silt_seat_remove(seat, seat->orders.items[0]);
    pthread_cond_broadcast(&seat->changed);
}

/* Flink runs a session's queries side by side, so its clients need not close one to go on. */
static bool is_in_the_way(const silt_seat *seat, const silt_order *order) {
    bool may_never_end = order->heading.is_stream || order->pages.count >= SILT_WAITING_PAGES;
    return may_never_end && first_waiting(seat) &&
           silt_steady_ms() - order->fetched_ms >= SILT_ABANDONED_MS;
}

/* A statement that is only just beginning misses an interruption, so that is repeated. */
void silt_seat_tend(silt_seat *seat) {
    silt_order *order = seat->running;
    if (!order) return;
    order->is_abandoned |= !order->is_cancelled && is_in_the_way(seat, order);
    if (order->is_cancelled || order->is_abandoned) interrupt(seat, order);
}

/* Flink's client never closes an operation that has failed. One with unread rows goes last. */
static silt_order *least_wanted(const silt_seat *seat) {
    silt_order *found = NULL;
    SILT_EACH(order, &seat->orders) {
        if (!(*order)->has_ended) continue;
        if (!(*order)->pages.count || !(*order)->heading.is_query) return *order;
        if (!found) found = *order;
    }
    return found;
}

silt_status silt_seat_add(silt_seat *seat, silt_order *order, silt_error *err) {
    if (seat->is_closed) return silt_fail(err, SILT_ENOTFOUND, "the session has been closed");
    if (seat->orders.count >= SILT_MAX_ORDERS) {
        silt_order *old = least_wanted(seat);
        if (!old) {
            return silt_fail_cure(err, SILT_ECONFLICT, "wait for one to end, or cancel it",
                                  "the session has its limit of %d operations", SILT_MAX_ORDERS);
        }
        silt_seat_remove(seat, old);
    }
    order->holders++;
    SILT_PUSH(&seat->orders, order);
    pthread_cond_broadcast(&seat->changed);
    return SILT_OK;
}

silt_status silt_seat_find(silt_seat *seat, const char *handle, silt_order **out, silt_error *err) {
    SILT_EACH(order, &seat->orders) {
        if (strcmp((*order)->handle, handle) != 0) continue;
        (*order)->holders++;
        *out = *order;
        return SILT_OK;
    }
    silt_error_format(err, SILT_ENOTFOUND, "the session has no operation '%.64s'", handle);
    silt_error_cure(err, "run it again: a session keeps %d, until they are closed",
                    SILT_MAX_ORDERS);
    return SILT_ENOTFOUND;
}

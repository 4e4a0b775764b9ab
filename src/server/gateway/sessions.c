/* The list of seats, and a thread that looks after them. */
#include "base/clock.h"
#include "server/gateway/internal.h"

enum { TEND_EVERY_MS = 100 };

struct silt_sessions {
    silt_host *host;
    pthread_t keeper;
    pthread_mutex_t lock;
    SILT_VEC(silt_seat *) seats;
    bool is_closed;
};

/* Whether it can be freed. */
static bool tend(silt_seat *seat, bool must_close) {
    SILT_LOCK(&seat->lock);
    bool is_idle = !seat->visitors && silt_steady_ms() - seat->visited_ms >= seat->idle_ms;
    if (is_idle || must_close) silt_seat_close(seat);
    silt_seat_tend(seat);
    return seat->has_ended && !seat->visitors;
}

/* False once there is no more to do. */
static bool tend_all(silt_sessions *sessions) {
    SILT_LOCK(&sessions->lock);
    for (size_t i = sessions->seats.count; i-- > 0;) {
        if (!tend(sessions->seats.items[i], sessions->is_closed)) continue;
        silt_seat_free(sessions->seats.items[i]);
        sessions->seats.items[i] = sessions->seats.items[--sessions->seats.count];
    }
    return !sessions->is_closed || sessions->seats.count;
}

static void *keep(void *sessions) {
    while (tend_all(sessions)) silt_sleep_ms(TEND_EVERY_MS);
    return NULL;
}

silt_sessions *silt_sessions_new(silt_host *host) {
    silt_sessions *sessions = SILT_NEW(silt_sessions);
    sessions->host = host;
    pthread_mutex_init(&sessions->lock, NULL);
    sessions->keeper = silt_thread_start("sessions", keep, sessions);
    return sessions;
}

void silt_sessions_close(silt_sessions *sessions) {
    SILT_LOCK(&sessions->lock);
    sessions->is_closed = true;
    SILT_EACH(seat, &sessions->seats) tend(*seat, true);
}

void silt_sessions_free(silt_sessions *sessions) {
    if (!sessions) return;
    silt_sessions_close(sessions);
    pthread_join(sessions->keeper, NULL);
    SILT_VEC_CLEAR(&sessions->seats);
    pthread_mutex_destroy(&sessions->lock);
    free(sessions);
}

static bool is_open(silt_seat *seat) {
    SILT_LOCK(&seat->lock);
    return !seat->is_closed;
}

silt_status silt_sessions_open(silt_sessions *sessions, const silt_options *settings,
                               char handle[SILT_UUID_SIZE], silt_error *err) {
    SILT_LOCK(&sessions->lock);
    if (sessions->is_closed) return silt_fail(err, SILT_ECONFLICT, "the service is stopping");
    size_t count = 0;
    SILT_EACH(seat, &sessions->seats) count += is_open(*seat);
    if (count >= SILT_MAX_SEATS) {
        return silt_fail_cure(err, SILT_ECONFLICT, "close one, or wait until an idle one ends",
                              "the service has its limit of %d sessions", SILT_MAX_SEATS);
    }
    silt_seat *seat = NULL;
    SILT_TRY(silt_seat_open(sessions->host, settings, &seat, err));
    seat->visited_ms = silt_steady_ms();
    SILT_PUSH(&sessions->seats, seat);
    memcpy(handle, seat->handle, SILT_UUID_SIZE);
    return SILT_OK;
}

silt_status silt_sessions_visit(silt_sessions *sessions, const char *handle, silt_seat **out,
                                silt_error *err) {
    SILT_LOCK(&sessions->lock);
    SILT_EACH(seat, &sessions->seats) {
        if (strcmp((*seat)->handle, handle) != 0 || !is_open(*seat)) continue;
        (*seat)->visitors++;
        *out = *seat;
        return SILT_OK;
    }
    /* Clients look for Flink's words. */
    return silt_fail_cure(err, SILT_ENOTFOUND,
                          "open another: it was closed or idle, or the service has restarted",
                          "Session '%.64s' does not exist.", handle);
}

void silt_sessions_leave(silt_sessions *sessions, silt_seat *seat) {
    SILT_LOCK(&sessions->lock);
    seat->visitors--;
    seat->visited_ms = silt_steady_ms();
}

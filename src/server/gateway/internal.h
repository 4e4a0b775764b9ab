/* A client's session is a seat: a SQL session, a thread that runs its statements in turn, and the
 * operations through which requests follow them. The list's lock comes before a seat's. */
#pragma once

#include "api/wire/wire.h"
#include "base/random.h"
#include "base/thread.h"
#include "server/gateway/gateway.h"

enum {
    SILT_MAX_SEATS = 128,
    SILT_MAX_ORDERS = 32,
    SILT_SEAT_IDLE_MS = 10 * 60 * 1000,
    SILT_ABANDONED_MS = 3000, /* after which a query that nobody reads makes way */
    SILT_PAGE_ROWS = 4096,
    SILT_PAGE_BYTES = 2 * 1024 * 1024,
    SILT_WAITING_PAGES = 4,
    SILT_MAX_WARNINGS = 100, /* that wait for a page */
};

typedef enum {
    SILT_TO_EXECUTE,
    SILT_TO_CONFIGURE, /* the same, for a statement that gives no rows and starts no job */
    SILT_TO_COMPLETE,  /* it gives the words that may stand at a place in its text */
} silt_errand;

/* What every page of a result says of it. */
typedef struct {
    silt_result_kind kind;
    const silt_type *schema; /* NULL until the statement has a result */
    const silt_zone *zone;
    int64_t changed_rows;
    bool is_query, is_stream, is_text;
    char job_id[SILT_JOB_ID_SIZE];
} silt_heading;

/* An operation, in the protocol's words. Its seat's lock guards all that changes. */
typedef struct {
    char handle[SILT_UUID_SIZE];
    silt_errand errand;
    char *text;
    size_t cursor;
    silt_strings choices;  /* at the cursor, once it has ended */
    silt_options settings; /* for it alone */
    int holders;           /* the seat's list, its thread, and requests */

    bool has_begun, has_ended;
    bool is_cancelled, is_abandoned;
    silt_error *failure; /* or NULL */
    silt_heading heading;

    SILT_VEC(silt_batch *) pages; /* that wait to be fetched */
    silt_strings warnings;        /* the same */
    int64_t token;                /* of the next page */
    silt_batch *last_rows;        /* of the page before that, which can be fetched again */
    silt_strings last_warnings;
    int64_t fetched_ms;
} silt_order;

typedef struct {
    char handle[SILT_UUID_SIZE];
    silt_session *session; /* its thread's */
    pthread_t thread;
    silt_log_listener listener;
    int64_t idle_ms;

    int visitors; /* requests under way; under the list's lock, as is the next */
    int64_t visited_ms;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    SILT_VEC(silt_order *) orders; /* the oldest first */
    silt_order *running;           /* or NULL */
    silt_options shown_settings;
    bool is_closed, has_ended;
} silt_seat;

/* sessions.c */

SILT_CHECKED silt_status silt_sessions_open(silt_sessions *sessions, const silt_options *settings,
                                            char handle[SILT_UUID_SIZE], silt_error *err);

/* The seat stays, and is not idle, until it is left. */
SILT_CHECKED silt_status silt_sessions_visit(silt_sessions *sessions, const char *handle,
                                             silt_seat **out, silt_error *err);
void silt_sessions_leave(silt_sessions *sessions, silt_seat *seat);

/* seat.c. Only the first two are called without the seat's lock. */

SILT_CHECKED silt_status silt_seat_open(silt_host *host, const silt_options *settings,
                                        silt_seat **out, silt_error *err);
void silt_seat_free(silt_seat *seat); /* once it has ended */

void silt_seat_close(silt_seat *seat);
void silt_seat_tend(silt_seat *seat);                      /* to be called now and then */
bool silt_seat_wait(silt_seat *seat, int64_t deadline_ms); /* for a change; false once it is late */

/* The seat holds the order too, if it has room. */
SILT_CHECKED silt_status silt_seat_add(silt_seat *seat, silt_order *order, silt_error *err);
SILT_CHECKED silt_status silt_seat_find(silt_seat *seat, const char *handle, silt_order **out,
                                        silt_error *err);
void silt_seat_cancel(silt_seat *seat, silt_order *order);
void silt_seat_remove(silt_seat *seat, silt_order *order); /* cancels it, and lets go of it */

void silt_seat_show_settings(silt_seat *seat); /* from its thread */

/* run.c: on the seat's thread, without its lock. Gives the order its heading and its rows. */

SILT_CHECKED silt_status silt_order_run(silt_seat *seat, silt_order *order, silt_error *err);

/* order.c, all under the seat's lock but for adding rows. */

SILT_FRESH silt_order *silt_order_new(silt_errand errand, const char *text);
void silt_order_release(silt_order *order);
void silt_order_drop_pages(silt_order *order);
const char *silt_order_status(const silt_order *order); /* Flink's word */

/* Waits for room. False for a query that has been cancelled. */
bool silt_order_add_rows(silt_seat *seat, silt_order *order, const silt_batch *rows);

typedef struct {
    silt_heading heading;
    silt_batch *rows; /* NULL while there is no result */
    silt_strings warnings;
    bool is_last;
} silt_page;

void silt_page_clear(silt_page *page);

/* Waits a moment for news. Fails as the statement has, once its rows have been fetched. */
SILT_CHECKED silt_status silt_order_fetch(silt_seat *seat, silt_order *order, int64_t token,
                                          silt_page *out, silt_error *err);

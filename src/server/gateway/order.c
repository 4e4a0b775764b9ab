/* An operation's rows, on their way from its statement to its client. */
#include <inttypes.h>

#include "base/clock.h"
#include "server/gateway/internal.h"

/* Flink's client asks again at once when a page is empty. */
enum { FETCH_WAITS_MS = 200 };

silt_order *silt_order_new(silt_errand errand, const char *text) {
    silt_order *order = SILT_NEW(silt_order);
    *order = (silt_order){.errand = errand, .text = silt_strdup(text), .holders = 1};
    silt_uuid(order->handle);
    return order;
}

void silt_order_drop_pages(silt_order *order) {
    SILT_EACH(page, &order->pages) silt_batch_free(*page);
    SILT_VEC_CLEAR(&order->pages);
}

void silt_order_release(silt_order *order) {
    if (!order || --order->holders) return;
    silt_order_drop_pages(order);
    silt_batch_free(order->last_rows);
    silt_strings_clear(&order->choices);
    silt_strings_clear(&order->warnings);
    silt_strings_clear(&order->last_warnings);
    silt_options_clear(&order->settings);
    free(order->failure);
    free(order->text);
    free(order);
}

/* As in Flink, a query has finished once its rows can be fetched. */
const char *silt_order_status(const silt_order *order) {
    if (order->is_cancelled && (order->failure || order->heading.is_query)) return "CANCELED";
    if (order->failure) return "ERROR";
    return order->heading.schema ? "FINISHED" : order->has_begun ? "RUNNING" : "PENDING";
}

/* What is no query has had its effect by now, so its few rows are given even after a cancel. */
static bool add_page(silt_seat *seat, silt_order *order, silt_batch *taken) {
    SILT_AUTO(silt_batch) rows = taken;
    SILT_LOCK(&seat->lock);
    silt_batch *last = order->pages.count ? order->pages.items[order->pages.count - 1] : NULL;
    bool fits = last && last->rows + rows->rows <= SILT_PAGE_ROWS &&
                silt_batch_memory(last) + silt_batch_memory(rows) <= SILT_PAGE_BYTES;
    while (!fits && !order->is_cancelled && order->pages.count >= SILT_WAITING_PAGES)
        pthread_cond_wait(&seat->changed, &seat->lock);
    if (order->is_cancelled && order->heading.is_query) return false;
    if (fits) {
        silt_batch_add_range(last, rows, 0, rows->rows);
    } else {
        SILT_PUSH(&order->pages, SILT_TAKE(rows));
    }
    pthread_cond_broadcast(&seat->changed);
    return true;
}

static bool add_range(silt_seat *seat, silt_order *order, const silt_batch *rows, size_t start,
                      size_t count) {
    if (count <= SILT_PAGE_ROWS) {
        silt_batch *page = silt_batch_new(rows->schema, count);
        silt_batch_add_range(page, rows, start, count);
        if (count == 1 || silt_batch_memory(page) <= SILT_PAGE_BYTES)
            return add_page(seat, order, page);
        silt_batch_free(page);
    }
    return add_range(seat, order, rows, start, count / 2) &&
           add_range(seat, order, rows, start + count / 2, count - count / 2);
}

bool silt_order_add_rows(silt_seat *seat, silt_order *order, const silt_batch *rows) {
    return add_range(seat, order, rows, 0, rows->rows);
}

void silt_page_clear(silt_page *page) {
    silt_batch_free(page->rows);
    silt_strings_clear(&page->warnings);
}

static void turn_page(silt_seat *seat, silt_order *order) {
    silt_batch_free(order->last_rows);
    order->last_rows =
        order->pages.count ? order->pages.items[0] : silt_batch_new(order->heading.schema, 0);
    if (order->pages.count) {
        memmove((void *)order->pages.items, (void *)(order->pages.items + 1),
                --order->pages.count * sizeof *order->pages.items);
    }
    silt_strings_clear(&order->last_warnings);
    SILT_SWAP(order->last_warnings, order->warnings);
    order->token++;
    pthread_cond_broadcast(&seat->changed);
}

static bool has_news(const silt_order *order) {
    return order->pages.count || order->has_ended;
}

silt_status silt_order_fetch(silt_seat *seat, silt_order *order, int64_t token, silt_page *out,
                             silt_error *err) {
    order->fetched_ms = silt_steady_ms();
    int64_t deadline_ms = order->fetched_ms + FETCH_WAITS_MS;
    while (token == order->token && !has_news(order) && silt_seat_wait(seat, deadline_ms)) continue;
    if (token != order->token && (token != order->token - 1 || token < 0)) {
        return silt_fail_cure(err, SILT_EINVALID, "only the last page can be fetched again",
                              "the next token is %" PRId64 ", not %" PRId64, order->token, token);
    }
    out->heading = order->heading;
    if (token == order->token) {
        bool is_over = order->has_ended && !order->pages.count && !order->warnings.count;
        if (is_over && order->failure) return silt_error_copy(err, order->failure);
        if (!order->heading.schema) {
            if (order->has_ended) SILT_SWAP(out->warnings, order->warnings);
            return SILT_OK;
        }
        if (is_over) {
            out->is_last = true;
            out->rows = silt_batch_new(order->heading.schema, 0);
            return SILT_OK;
        }
        turn_page(seat, order);
    }
    out->rows = silt_batch_share(order->last_rows);
    silt_strings_add_all(&out->warnings, &order->last_warnings);
    return SILT_OK;
}

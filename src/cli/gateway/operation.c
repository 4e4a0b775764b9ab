#include "cli/gateway/operation.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"

enum { LEAST_PAUSE_MS = 4, MOST_PAUSE_MS = 200, RETRY_MS = 30000 };

/* The gateway answers at once when it has nothing, so the pauses grow with the wait. */
static silt_status pause_since(const silt_operation *operation, int64_t start_ms, silt_error *err) {
    int64_t pause_ms = SILT_MIN((silt_steady_ms() - start_ms) / 8, MOST_PAUSE_MS);
    if (!atomic_load(operation->is_cancelled)) silt_sleep_ms(SILT_MAX(pause_ms, LEAST_PAUSE_MS));
    if (!atomic_load(operation->is_cancelled)) return SILT_OK;
    return silt_fail(err, SILT_ECANCELLED, "the statement was cancelled");
}

/* The gateway keeps the latest page, so asking again loses and repeats no row. */
static silt_status fetch(const silt_operation *operation, silt_wire_format format,
                         silt_wire_page *out, silt_error *err) {
    SILT_AUTO_FREE char *path = silt_sprintf("%s/result/%" PRId64 "?rowFormat=%s", operation->path,
                                             operation->token, silt_wire_format_names[format]);
    SILT_LOCAL(silt_buf) body = {0};
    for (int64_t start_ms = silt_steady_ms();;) {
        silt_status status = silt_gateway_send(operation->gateway, "GET", path, NULL, &body, err);
        if (status == SILT_OK) return silt_wire_read_page(&body, out, err);
        if (status != SILT_EUNAVAILABLE) return status;
        if (silt_steady_ms() - start_ms >= RETRY_MS) {
            silt_error_cure(err, "the statement may still run: see SHOW JOBS, or the cluster");
            return status;
        }
        SILT_TRY(pause_since(operation, start_ms, err));
    }
}

static silt_status fetch_page(silt_operation *operation, silt_error *err) {
    SILT_TRY(fetch(operation, SILT_WIRE_PLAIN_TEXT, &operation->page, err));
    SILT_EACH(warning, &operation->page.warnings) silt_log(SILT_LOG_WARN, "%s", *warning);
    return SILT_OK;
}

silt_status silt_operation_poll(silt_operation *operation, silt_error *err) {
    SILT_TRY(fetch_page(operation, err));
    if (!operation->page.is_ready) return SILT_OK;
    return silt_wire_read_schema(&operation->page, &operation->schema, err);
}

silt_status silt_operation_await(silt_operation *operation, silt_error *err) {
    /* `silt serve` waits for the result before it answers. */
    if (silt_gateway_is_silt(operation->gateway)) SILT_TRY(silt_operation_poll(operation, err));
    for (int64_t start_ms = silt_steady_ms(); !operation->page.is_ready;) {
        SILT_TRY(pause_since(operation, start_ms, err));
        SILT_TRY(silt_operation_poll(operation, err));
    }
    return SILT_OK;
}

/* Two columns of text are a key and its value, as SET and DESCRIBE CATALOG give them. */
static void hide_secrets(silt_veil *veil, silt_batch *rows) {
    for (size_t i = 0; i < rows->schema->field_count; i++) {
        if (!silt_type_is_text(rows->columns[i]->type)) continue;
        bool is_value =
            i == 1 && rows->schema->field_count == 2 && silt_type_is_text(rows->columns[0]->type);
        SILT_AUTO(silt_column) sent = rows->columns[i];
        silt_column *shown = rows->columns[i] = silt_column_new(sent->type, rows->rows);
        for (size_t row = 0; row < rows->rows; row++) {
            if (silt_column_is_null(sent, row)) {
                silt_column_add_null(shown);
            } else if (is_value) {
                silt_slice name = silt_column_bytes(rows->columns[0], row);
                SILT_AUTO_FREE char *key = silt_strndup(name.data, name.size);
                size_t skipped = silt_starts_with(key, "option:") ? strlen("option:") : 0;
                SILT_AUTO_FREE char *value =
                    silt_veil_option(veil, key + skipped, silt_column_bytes(sent, row));
                silt_column_add_bytes(shown, silt_slice_of(value));
            } else {
                silt_veil_hide(veil, silt_column_bytes(sent, row), &shown->bytes);
                silt_column_end_value(shown);
            }
        }
    }
}

/* A TIMESTAMP_LTZ keeps the wall clock of the session, to be shown as UTC. */
static silt_status read_rows(silt_operation *operation, silt_batch **out, silt_error *err) {
    SILT_LOCAL(silt_wire_page) json = {0};
    if (operation->schema.needs_json) SILT_TRY(fetch(operation, SILT_WIRE_JSON, &json, err));
    SILT_TRY(silt_wire_read_rows(&operation->schema, &operation->page, &json, NULL, out, err));
    if (operation->hides_secrets) hide_secrets(silt_gateway_veil(operation->gateway), *out);
    return SILT_OK;
}

static silt_status next_rows(silt_iter *self, silt_batch **out, silt_error *err) {
    silt_operation *operation = (silt_operation *)self;
    for (int64_t start_ms = silt_steady_ms();;) {
        bool has_rows = silt_wire_page_has_rows(&operation->page);
        if (has_rows && !operation->is_page_read) {
            operation->is_page_read = true;
            return read_rows(operation, out, err);
        }
        if (operation->page.is_last) return SILT_OK;
        if (!has_rows || atomic_load(operation->is_cancelled)) {
            SILT_TRY(pause_since(operation, start_ms, err));
        }
        operation->token += operation->page.is_ready;
        operation->is_page_read = false;
        SILT_TRY(fetch_page(operation, err));
    }
}

void silt_operation_free(silt_operation *operation) {
    if (!operation) return;
    SILT_AUTO_FREE char *path = silt_sprintf("%s/close", operation->path);
    silt_gateway_close(operation->gateway, path);
    silt_wire_page_clear(&operation->page);
    free(operation->path);
    free(operation);
}

static void destroy(silt_iter *self) {
    silt_operation_free((silt_operation *)self);
}

silt_status silt_operation_start(silt_channel *channel, const char *sql,
                                 const silt_options *settings, const atomic_bool *is_cancelled,
                                 silt_operation **out, silt_error *err) {
    char *path = NULL;
    SILT_TRY(silt_channel_submit(channel, sql, settings, &path, err));
    *out = SILT_NEW(silt_operation);
    **out = (silt_operation){.rows = {next_rows, destroy},
                             .gateway = silt_channel_gateway(channel),
                             .is_cancelled = is_cancelled,
                             .path = path};
    return SILT_OK;
}

silt_status silt_operation_run(silt_channel *channel, const char *sql, const silt_options *settings,
                               const atomic_bool *is_cancelled, silt_batch **out, silt_error *err) {
    SILT_AUTO(silt_operation) operation = NULL;
    SILT_TRY(silt_operation_start(channel, sql, settings, is_cancelled, &operation, err));
    SILT_TRY(silt_operation_await(operation, err));
    if (!out) return SILT_OK;
    SILT_AUTO(silt_batch) all = silt_batch_new(operation->schema.row, 0);
    for (;;) {
        SILT_AUTO(silt_batch) batch = NULL;
        SILT_TRY(silt_iter_next(&operation->rows, &batch, err));
        if (!batch) break;
        silt_batch_add_range(all, batch, 0, batch->rows);
    }
    *out = SILT_TAKE(all);
    return SILT_OK;
}

#include "endpoints.h"

#include "base/clock.h"

silt_endpoint *endpoint_of(const char *connector, const silt_type *row, const char *options) {
    silt_endpoint *endpoint = SILT_NEW(silt_endpoint);
    *endpoint = (silt_endpoint){.name = silt_strdup("c.d.t"), .row = row};
    CHECK(silt_connector_find(connector, &endpoint->connector, &err));
    SILT_LOCAL(silt_strings) pairs = {0};
    silt_strings_split(&pairs, options, ';');
    SILT_EACH(pair, &pairs) {
        char *value = *pair;
        const char *key = strsep(&value, "=");
        silt_options_set(&endpoint->options, key, value);
    }
    silt_options_set_all(&endpoint->written, &endpoint->options);
    return endpoint;
}

silt_supply *start_supply(const silt_endpoint *endpoint, const json_t *position) {
    silt_supply *supply = NULL;
    CHECK(endpoint->connector->open_supply(endpoint, true, &supply, &err));
    SILT_AUTO_VEC SILT_VEC(size_t) columns = {0};
    for (size_t i = 0; i < endpoint->row->field_count; i++) SILT_PUSH(&columns, i);
    CHECK(supply->start(supply, columns.items, columns.count, position, &err));
    return supply;
}

json_t *read_to_mark(silt_supply *supply, silt_batch *rows, bool *has_ended) {
    for (;;) {
        SILT_LOCAL(silt_step) step = {0};
        CHECK(supply->poll(supply, &step, &err));
        if (step.rows) silt_batch_add_range(rows, step.rows, 0, step.rows->rows);
        if (step.kind == SILT_STEP_IDLE) silt_sleep_ms(1);
        if (has_ended) *has_ended = step.kind == SILT_STEP_END;
        if (step.position) return SILT_TAKE(step.position);
    }
}

silt_batch *read_to_end(const silt_endpoint *endpoint, const json_t *position) {
    SILT_AUTO(silt_supply) supply = start_supply(endpoint, position);
    silt_batch *rows = silt_batch_new(endpoint->row, 0);
    for (bool has_ended = false; !has_ended;) json_decref(read_to_mark(supply, rows, &has_ended));
    return rows;
}

char *text_of_rows(const silt_batch *rows, size_t from) {
    silt_buf text = {0};
    for (size_t row = from; row < rows->rows; row++) {
        if (row > from) silt_buf_add_text(&text, "; ");
        print_row(rows, row, &text);
    }
    return silt_buf_take(&text);
}

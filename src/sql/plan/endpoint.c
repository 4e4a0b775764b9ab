#include "sql/plan/endpoint.h"

#include "base/clock.h"

enum { IDLE_MS = 5 };

static silt_status check_readable(const silt_endpoint *endpoint, silt_error *err) {
    if (endpoint->connector->open_supply) return SILT_OK;
    return silt_fail(err, SILT_EUNSUPPORTED, "%s cannot be read: its connector, '%s', only writes",
                     endpoint->name, endpoint->connector->name);
}

silt_status silt_endpoint_open_supply(const silt_endpoint *endpoint, bool is_streaming,
                                      silt_supply **out, silt_error *err) {
    SILT_TRY(check_readable(endpoint, err));
    SILT_AUTO(silt_supply) supply = NULL;
    SILT_TRY_CTX(endpoint->connector->open_supply(endpoint, is_streaming, &supply, err), err,
                 "cannot read %s", endpoint->name);
    if (!is_streaming && (!supply->is_bounded || supply->mode != SILT_APPENDS)) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "SET 'execution.runtime-mode' = 'streaming';",
                              "batch mode cannot read %s, which %s", endpoint->name,
                              supply->is_bounded ? "updates or deletes rows" : "has no end");
    }
    *out = SILT_TAKE(supply);
    return SILT_OK;
}

silt_status silt_endpoint_check(const silt_endpoint *endpoint, bool is_streaming, silt_error *err) {
    if (is_streaming) return check_readable(endpoint, err);
    SILT_AUTO(silt_supply) supply = NULL;
    return silt_endpoint_open_supply(endpoint, false, &supply, err);
}

typedef struct {
    silt_iter iter;
    const silt_endpoint *endpoint;
    silt_supply *supply;
    bool has_ended;
} reading;

static silt_status next(silt_iter *self, silt_batch **out, silt_error *err) {
    reading *r = (reading *)self;
    while (!*out && !r->has_ended) {
        SILT_LOCAL(silt_step) step = {0};
        SILT_TRY_CTX(r->supply->poll(r->supply, &step, err), err, "cannot read %s",
                     r->endpoint->name);
        if (step.kind == SILT_STEP_IDLE) silt_sleep_ms(IDLE_MS);
        r->has_ended = step.kind == SILT_STEP_END;
        *out = SILT_TAKE(step.rows);
    }
    return SILT_OK;
}

static void destroy(silt_iter *self) {
    silt_supply_free(((reading *)self)->supply);
    free(self);
}

silt_status silt_endpoint_read(const silt_endpoint *endpoint, const size_t *columns,
                               size_t column_count, silt_iter **out, silt_error *err) {
    SILT_AUTO(silt_supply) supply = NULL;
    SILT_TRY(silt_endpoint_open_supply(endpoint, false, &supply, err));
    SILT_TRY(supply->start(supply, columns, column_count, NULL, err));
    reading *r = SILT_NEW(reading);
    *r = (reading){{next, destroy}, endpoint, SILT_TAKE(supply), false};
    *out = &r->iter;
    return SILT_OK;
}

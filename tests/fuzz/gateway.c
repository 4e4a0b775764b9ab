/* Input: a page of results from a SQL gateway, as PLAIN_TEXT and then as JSON. */
#include "api/wire/wire.h"
#include "fuzz.h"

static bool read_page(silt_slice text, silt_wire_page *out) {
    SILT_LOCAL(silt_buf) body = {0};
    silt_buf_add_slice(&body, text);
    return accepted(silt_wire_read_page(&body, out, &err)) && out->is_ready;
}

void fuzz_gateway(silt_slice input) {
    SILT_LOCAL(silt_wire_page) plain = {0};
    SILT_LOCAL(silt_wire_page) json = {0};
    silt_wire_schema schema = {0};
    SILT_AUTO(silt_batch) rows = NULL;
    if (!read_page(fuzz_part(&input), &plain) ||
        !accepted(silt_wire_read_schema(&plain, &schema, &err)) ||
        (schema.needs_json && !read_page(fuzz_part(&input), &json)) ||
        !accepted(silt_wire_read_rows(&schema, &plain, &json, NULL, &rows, &err))) {
        return;
    }
    check_batch(rows);
    for (silt_wire_format format = SILT_WIRE_PLAIN_TEXT; format <= SILT_WIRE_JSON; format++) {
        SILT_LOCAL(silt_buf) text = {0};
        silt_wire_print_results(rows, format, NULL, &text);
    }
}

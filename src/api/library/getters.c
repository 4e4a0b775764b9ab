/* The values of a reply's current row. */
#include <stdio.h>

#include "api/library/reply.h"
#include "api/library/values.h"
#include "api/render/render.h"
#include "base/calendar.h"
#include "column/text.h"

silt_row_kind silt_reply_row_kind(const silt_reply *reply) {
    if (!reply || !reply->batch) return SILT_ROW_INSERT;
    return (silt_row_kind)silt_batch_change(reply->batch, reply->row);
}

bool silt_reply_is_null(const silt_reply *reply, size_t column) {
    return reply && reply->batch && column < silt_reply_column_count(reply) &&
           silt_column_is_null(reply->batch->columns[column], reply->row);
}

static silt_status check_access(const silt_reply *reply, size_t column, const void *out,
                                silt_value_family family, silt_error *err) {
    SILT_API_NEEDS(reply);
    SILT_API_NEEDS(out);
    if (!reply->batch) {
        return silt_fail_cure(err, SILT_EUSAGE, "call this after silt_reply_next has succeeded",
                              "there is no current row");
    }
    SILT_TRY(silt_api_check_column(reply->result.schema, column, err));
    const silt_field *field = &reply->result.schema->fields[column];
    if (silt_family_of(field->type) & family) return SILT_OK;
    return silt_fail_cure(err, SILT_EUSAGE, "use the getter for that type, or silt_reply_get_text",
                          "the column `%s` is %s", field->name, silt_type_name(field->type));
}

/* Finds a value that is not NULL, of one of the families. */
static silt_code find(const silt_reply *reply, size_t column, const void *out,
                      silt_value_family family, const silt_column **values, silt_failure *failure) {
    silt_error err;
    silt_status status = check_access(reply, column, out, family, &err);
    if (status != SILT_OK) {
        silt_api_report(status, &err, failure);
        return SILT_ERR_MISUSE;
    }
    *values = reply->batch->columns[column];
    if (!silt_column_is_null(*values, reply->row)) return SILT_SUCCESS;
    snprintf(err.message, sizeof err.message, "the value of `%s` is NULL",
             silt_reply_column_name(reply, column));
    silt_api_refuse(SILT_ERR_NULL, err.message, failure);
    return SILT_ERR_NULL;
}

silt_code silt_reply_get_bool(const silt_reply *reply, size_t column, bool *out,
                              silt_failure *failure) {
    const silt_column *values = NULL;
    silt_code code = find(reply, column, out, SILT_FAMILY_BOOLEAN, &values, failure);
    if (out) *out = !code && silt_column_int(values, reply->row);
    return code;
}

silt_code silt_reply_get_int64(const silt_reply *reply, size_t column, int64_t *out,
                               silt_failure *failure) {
    const silt_column *values = NULL;
    silt_code code = find(reply, column, out, SILT_FAMILY_INTEGER, &values, failure);
    if (out) *out = code ? 0 : (int64_t)silt_column_int(values, reply->row);
    return code;
}

static double nearest_double(const silt_column *values, size_t row) {
    if (values->type->kind != SILT_DECIMAL) return silt_column_float(values, row);
    SILT_LOCAL(silt_buf) text = {0};
    silt_print_decimal(silt_column_int(values, row), values->type->scale, &text);
    return strtod_l(silt_buf_text(&text), NULL, silt_plain_locale());
}

silt_code silt_reply_get_double(const silt_reply *reply, size_t column, double *out,
                                silt_failure *failure) {
    const silt_column *values = NULL;
    silt_code code = find(reply, column, out, SILT_FAMILY_NUMBER, &values, failure);
    if (out) *out = code ? 0 : nearest_double(values, reply->row);
    return code;
}

static silt_moment moment_of(const silt_column *values, size_t row) {
    if (silt_type_is_timestamp(values->type)) return silt_column_moment(values, row);
    int64_t count = (int64_t)silt_column_int(values, row);
    if (values->type->kind == SILT_DATE) return (silt_moment){count * SILT_DAY_SECONDS, 0};
    return (silt_moment){count / 1000, (int32_t)(count % 1000 * 1000000)};
}

silt_code silt_reply_get_time(const silt_reply *reply, size_t column, int64_t *seconds,
                              int32_t *nanos, silt_failure *failure) {
    const silt_column *values = NULL;
    silt_code code = find(reply, column, seconds, SILT_FAMILY_TEMPORAL, &values, failure);
    silt_moment moment = code ? (silt_moment){0, 0} : moment_of(values, reply->row);
    if (seconds) *seconds = moment.seconds;
    if (nanos) *nanos = moment.nanos;
    return code;
}

silt_code silt_reply_get_bytes(const silt_reply *reply, size_t column, const void **out,
                               size_t *size, silt_failure *failure) {
    const silt_column *values = NULL;
    silt_code code =
        find(reply, column, size ? (const void *)out : NULL, SILT_FAMILY_BYTES, &values, failure);
    silt_slice bytes = code ? (silt_slice){NULL, 0} : silt_column_bytes(values, reply->row);
    if (out) *out = bytes.data;
    if (size) *size = bytes.size;
    return code;
}

silt_code silt_reply_get_text(silt_reply *reply, size_t column, const char **out, size_t *size,
                              silt_failure *failure) {
    const silt_column *values = NULL;
    silt_code code = find(reply, column, (const void *)out, SILT_FAMILY_ANY, &values, failure);
    silt_buf *text = code ? NULL : &reply->texts[column];
    if (text && !text->size) {
        locale_t previous = uselocale(silt_plain_locale());
        silt_render_value(values, reply->row, reply->result.zone, text);
        uselocale(previous);
    }
    if (out) *out = text ? silt_buf_text(text) : NULL;
    if (size) *size = text ? text->size : 0;
    return code;
}

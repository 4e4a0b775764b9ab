/* The values of an appender's next row. */
#include "api/library/appender.h"
#include "api/library/reply.h"
#include "api/library/values.h"

/* A value as the program gave it. */
typedef struct {
    silt_value_family fits; /* SILT_FAMILY_ANY for NULL */
    bool is_real;
    int64_t integer;
    double real;
    silt_moment moment;
    silt_slice bytes;
} given;

/* These are inlined, so that each setter keeps only its own case. */
SILT_INLINED silt_status put(silt_column *column, const given *value, const silt_zone *zone,
                             silt_error *err) {
    switch (value->fits) {
    case SILT_FAMILY_BOOLEAN: silt_column_add_int(column, value->integer); return SILT_OK;
    case SILT_FAMILY_NUMBER:
        return value->is_real ? silt_put_real(column, value->real, err)
                              : silt_put_exact(column, value->integer, 0, err);
    case SILT_FAMILY_TEMPORAL: return silt_put_moment(column, value->moment, err);
    case SILT_FAMILY_BYTES:
    case SILT_FAMILY_SPELT:
        if (!value->bytes.data) return silt_fail(err, SILT_EUSAGE, "the argument 'bytes' is NULL");
        return column->type->storage == SILT_BYTES
                   ? silt_put_bytes(column, value->bytes, err)
                   : silt_put_spelt(column, value->bytes, zone, err);
    default: silt_column_add_null(column); return SILT_OK;
    }
}

SILT_INLINED silt_status set_value(silt_appender *appender, size_t index, const given *value,
                                   silt_error *err) {
    const silt_batch *held = appender->held;
    if (index >= held->schema->field_count) return silt_api_check_column(held->schema, index, err);
    const silt_field *field = &held->schema->fields[index];
    if (!(silt_family_of(field->type) & value->fits)) {
        return silt_fail_cure(err, SILT_EUSAGE,
                              silt_type_is_nested(field->type) ? "append such rows as Arrow"
                                                               : "use the setter for that type",
                              "the column `%s` is %s", field->name, silt_type_name(field->type));
    }
    silt_column *column = held->columns[index];
    if (column->length > held->rows) silt_column_truncate(column, held->rows);
    appender->held_bytes += value->bytes.size;
    SILT_TRY_CTX(put(column, value, appender->zone, err), err, "column `%s`", field->name);
    return SILT_OK;
}

SILT_INLINED silt_status set_or_spoil(silt_appender *appender, size_t index, const given *value,
                                      silt_error *err) {
    SILT_TRY(silt_appender_check(appender, err));
    silt_status status = set_value(appender, index, value, err);
    if (status != SILT_OK && appender->row_error.status == SILT_OK) appender->row_error = *err;
    return status;
}

/* Only a fraction depends on the locale, and changing that takes as long as setting a value. */
SILT_INLINED silt_code set(silt_appender *appender, size_t column, given value,
                           silt_failure *failure) {
    if (value.is_real || value.fits == SILT_FAMILY_SPELT) {
        SILT_API_RETURN(set_or_spoil(appender, column, &value, err));
    }
    silt_error err;
    silt_status status = set_or_spoil(appender, column, &value, &err);
    return status == SILT_OK ? SILT_SUCCESS : silt_api_report(status, &err, failure);
}

silt_code silt_appender_set_null(silt_appender *appender, size_t column, silt_failure *failure) {
    return set(appender, column, (given){.fits = SILT_FAMILY_ANY}, failure);
}

silt_code silt_appender_set_bool(silt_appender *appender, size_t column, bool value,
                                 silt_failure *failure) {
    return set(appender, column, (given){.fits = SILT_FAMILY_BOOLEAN, .integer = value}, failure);
}

silt_code silt_appender_set_int64(silt_appender *appender, size_t column, int64_t value,
                                  silt_failure *failure) {
    return set(appender, column, (given){.fits = SILT_FAMILY_NUMBER, .integer = value}, failure);
}

silt_code silt_appender_set_double(silt_appender *appender, size_t column, double value,
                                   silt_failure *failure) {
    given real = {.fits = SILT_FAMILY_NUMBER, .is_real = true, .real = value};
    return set(appender, column, real, failure);
}

silt_code silt_appender_set_time(silt_appender *appender, size_t column, int64_t seconds,
                                 int32_t nanos, silt_failure *failure) {
    given time = {.fits = SILT_FAMILY_TEMPORAL, .moment = {seconds, nanos}};
    return set(appender, column, time, failure);
}

silt_code silt_appender_set_bytes(silt_appender *appender, size_t column, const void *bytes,
                                  size_t size, silt_failure *failure) {
    given value = {.fits = SILT_FAMILY_BYTES, .bytes = {size ? bytes : "", size}};
    return set(appender, column, value, failure);
}

silt_code silt_appender_set_text(silt_appender *appender, size_t column, const char *text,
                                 silt_failure *failure) {
    if (!text) return silt_appender_set_null(appender, column, failure);
    given value = {.fits = SILT_FAMILY_SPELT, .bytes = silt_slice_of(text)};
    return set(appender, column, value, failure);
}

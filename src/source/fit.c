#include "source/fit.h"

#include "base/utf8.h"
#include "column/cast.h"
#include "column/text.h"

#define SHOWN_CHARACTERS 100

static silt_status fail_value(const silt_column *column, size_t row, const silt_type *to,
                              const silt_zone *zone, silt_error *err) {
    SILT_LOCAL(silt_buf) text = {0};
    if (silt_type_is_binary(column->type)) {
        silt_value_print_json(column, row, zone, &text);
    } else {
        silt_value_print(column, row, zone, &text);
    }
    return silt_fail(err, SILT_EINVALID, "'%.*s' does not fit the type %s",
                     SILT_SLICE_ARGS(silt_utf8_prefix(silt_buf_slice(&text), SHOWN_CHARACTERS)),
                     silt_type_name(to));
}

static silt_status fit_bytes(const silt_column *column, const silt_type *to, const silt_zone *zone,
                             silt_column **out, silt_error *err) {
    SILT_AUTO(silt_column) result = silt_column_new(to, column->length);
    if (column->type->storage == SILT_BYTES) {
        silt_column_add_range(result, column, 0, column->length);
    }
    for (size_t row = result->length; row < column->length; row++) {
        if (silt_column_is_null(column, row)) {
            silt_column_add_null(result);
        } else {
            silt_value_print(column, row, zone, &result->bytes);
            silt_column_end_value(result);
        }
    }
    bool is_text = silt_type_is_text(to);
    bool was_binary = silt_type_is_binary(column->type);
    for (size_t row = 0; row < result->length; row++) {
        silt_slice value = silt_column_bytes(result, row);
        size_t limit = (size_t)to->precision;
        bool is_long = value.size > limit && (!is_text || silt_utf8_length(value) > limit);
        if (is_long || (is_text && was_binary && !silt_utf8_is_valid(value))) {
            return fail_value(column, row, to, zone, err);
        }
    }
    *out = SILT_TAKE(result);
    return SILT_OK;
}

/* A value has lost nothing if it can be had back. */
static silt_status check_returns(const silt_column *column, const silt_column *cast,
                                 const silt_zone *zone, silt_error *err) {
    SILT_AUTO(silt_column) back = NULL;
    SILT_TRY(silt_column_cast(cast, column->type, zone, &back, err));
    for (size_t row = 0; row < column->length; row++) {
        if (silt_column_compare(column, row, back, row) == 0) continue;
        return fail_value(column, row, cast->type, zone, err);
    }
    return SILT_OK;
}

silt_status silt_column_fit(const silt_column *column, const silt_type *to, const silt_zone *zone,
                            silt_column **out, silt_error *err) {
    const silt_type *from = column->type;
    if (column->null_count && !to->nullable) {
        return silt_fail(err, SILT_EINVALID, "NULL does not fit the type %s", silt_type_name(to));
    }
    if (silt_type_same_values(from, to)) return silt_column_cast(column, to, zone, out, err);
    if (silt_type_is_nested(from) || silt_type_is_nested(to)) {
        return silt_fail(err, SILT_EINVALID, "values of %s cannot be read as %s",
                         silt_type_name(from), silt_type_name(to));
    }
    if (to->storage == SILT_BYTES) return fit_bytes(column, to, zone, out, err);
    SILT_AUTO(silt_column) cast = NULL;
    SILT_TRY(silt_column_cast(column, to, zone, &cast, err));
    if (!silt_cast_is_lossless(from, to)) SILT_TRY(check_returns(column, cast, zone, err));
    *out = SILT_TAKE(cast);
    return SILT_OK;
}

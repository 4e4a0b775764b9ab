#include "source/fit.h"

#include "base/utf8.h"
#include "column/cast.h"
#include "column/text.h"

enum { SHOWN_CHARACTERS = 100, TIME_DIGITS = 3, UINT64_DIGITS = 20 };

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

static size_t significant_decimals(silt_slice text) {
    const char *point = memchr(text.data, '.', text.size);
    size_t count = 0;
    if (!point) return 0;
    for (const char *at = point + 1; at < text.data + text.size && *at >= '0' && *at <= '9'; at++) {
        if (*at != '0') count = (size_t)(at - point);
    }
    return count;
}

/* Parsing has refused all else, but it rounds or cuts a fraction. */
static silt_status check_fractions(const silt_column *column, const silt_type *to,
                                   silt_error *err) {
    int32_t digits = silt_type_is_timestamp(to) ? to->precision
                     : to->kind == SILT_TIME    ? SILT_MIN(to->precision, TIME_DIGITS)
                                                : to->scale;
    for (size_t row = 0; !silt_type_is_float(to) && row < column->length; row++) {
        if (significant_decimals(silt_column_bytes(column, row)) <= (size_t)digits) continue;
        return fail_value(column, row, to, NULL, err);
    }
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

static bool is_set(const silt_type *from, const silt_type *to) {
    return silt_type_is_text(from) && to->kind == SILT_ARRAY && silt_type_is_text(to->element);
}

static silt_status fit_set(const silt_column *column, const silt_type *to, silt_column **out,
                           silt_error *err) {
    SILT_AUTO(silt_column) sets = silt_column_new(to, column->length);
    for (size_t row = 0; row < column->length; row++) {
        if (silt_column_is_null(column, row)) {
            silt_column_add_null(sets);
            continue;
        }
        silt_slice text = silt_column_bytes(column, row);
        for (size_t start = 0, end = 0; text.size && end <= text.size; end++) {
            if (end < text.size && text.data[end] != ',') continue;
            silt_slice member = {text.data + start, end - start};
            if (silt_utf8_length(member) > (size_t)to->element->precision)
                return fail_value(column, row, to, NULL, err);
            silt_column_add_bytes(sets->children[0], member);
            start = end + 1;
        }
        silt_column_end_value(sets);
    }
    *out = SILT_TAKE(sets);
    return SILT_OK;
}

static bool is_bits(const silt_type *from, const silt_type *to) {
    return from->kind == SILT_BINARY && from->precision <= (int32_t)sizeof(uint64_t) &&
           (silt_type_is_integer(to) || to->kind == SILT_DECIMAL);
}

static silt_status fit_bits(const silt_column *column, const silt_type *to, silt_column **out,
                            silt_error *err) {
    SILT_AUTO(silt_column) numbers =
        silt_column_new(silt_type_decimal(UINT64_DIGITS, 0), column->length);
    for (size_t row = 0; row < column->length; row++) {
        silt_slice bytes = silt_column_bytes(column, row);
        uint64_t number = 0;
        for (size_t i = 0; i < bytes.size; i++) number = number << 8 | (uint8_t)bytes.data[i];
        silt_column_add_int(numbers, number);
        if (silt_column_is_null(column, row)) silt_column_set_null(numbers, row);
    }
    return silt_column_fit(numbers, to, NULL, out, err);
}

/* In the hour that clocks repeat, there is no way back. So only the fraction is checked. */
static silt_status fit_across_zones(const silt_column *column, const silt_type *to,
                                    const silt_zone *zone, silt_column **out, silt_error *err) {
    SILT_AUTO(silt_column) moved = NULL;
    const silt_type *whole = silt_type_sized(to->kind, column->type->precision);
    SILT_TRY(silt_column_cast(column, whole, zone, &moved, err));
    return silt_column_fit(moved, to, zone, out, err);
}

silt_status silt_column_fit(const silt_column *column, const silt_type *to, const silt_zone *zone,
                            silt_column **out, silt_error *err) {
    const silt_type *from = column->type;
    if (column->null_count && !to->nullable) {
        return silt_fail(err, SILT_EINVALID, "NULL does not fit the type %s", silt_type_name(to));
    }
    if (silt_type_same_values(from, to)) return silt_column_cast(column, to, zone, out, err);
    if (!silt_type_may_fit(from, to)) {
        return silt_fail(err, SILT_EINVALID, "values of %s cannot be read as %s",
                         silt_type_name(from), silt_type_name(to));
    }
    if (is_bits(from, to)) return fit_bits(column, to, out, err);
    if (is_set(from, to)) return fit_set(column, to, out, err);
    if (silt_type_is_timestamp(from) && silt_type_is_timestamp(to) && from->kind != to->kind) {
        return fit_across_zones(column, to, zone, out, err);
    }
    if (to->storage == SILT_BYTES) return fit_bytes(column, to, zone, out, err);
    SILT_AUTO(silt_column) cast = NULL;
    SILT_TRY(silt_column_cast(column, to, zone, &cast, err));
    if (silt_type_is_text(from)) {
        SILT_TRY(check_fractions(column, to, err));
    } else if (!silt_cast_is_lossless(from, to)) {
        SILT_TRY(check_returns(column, cast, zone, err));
    }
    *out = SILT_TAKE(cast);
    return SILT_OK;
}

bool silt_type_may_fit(const silt_type *from, const silt_type *to) {
    if (silt_type_same_values(from, to) || is_set(from, to) || is_bits(from, to)) return true;
    if (silt_type_is_nested(from) || !silt_cast_exists(from, to)) return false;
    return from->storage == SILT_BYTES || to->storage == SILT_BYTES || silt_cast_exists(to, from);
}

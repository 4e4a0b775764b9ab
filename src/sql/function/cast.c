/* SQL's casts: those of column/cast.h, with Flink's rules for what does not fit. */
#include "column/cast.h"

#include <math.h>

#include "sql/function/times.h"

const silt_type *silt_null_type(void) {
    return silt_type_sized(SILT_VARCHAR, 0);
}

static bool is_number(const silt_type *type) {
    return type->kind >= SILT_TINYINT && type->kind <= SILT_DECIMAL;
}

bool silt_sql_cast_exists(const silt_type *from, const silt_type *to) {
    if (from == silt_null_type() || silt_type_is_text(to)) return true;
    if (!silt_type_is_nested(to)) {
        /* Flink refuses these, so that nobody has to guess the unit. */
        bool from_time = from->kind >= SILT_DATE && from->kind <= SILT_TIMESTAMP_LTZ;
        bool to_time = to->kind >= SILT_DATE && to->kind <= SILT_TIMESTAMP_LTZ;
        if ((from_time && is_number(to)) || (to_time && is_number(from))) return false;
        return silt_cast_exists(from, to) || (is_number(from) && to->kind == SILT_BOOLEAN);
    }
    if (from->kind != to->kind || from->field_count != to->field_count) return false;
    for (size_t i = 0; i < to->field_count; i++) {
        if (!silt_sql_cast_exists(from->fields[i].type, to->fields[i].type)) return false;
    }
    return !to->element || silt_sql_cast_exists(from->element, to->element);
}

static silt_status cast_nested(const silt_column *column, const silt_type *to, silt_cast_mode mode,
                               const silt_zone *zone, silt_column **out, silt_error *err) {
    SILT_AUTO(silt_column) result = silt_column_new(to, column->length);
    for (size_t i = 0; i < silt_column_child_count(column); i++) {
        const silt_type *type = to->element ? to->element : to->fields[i].type;
        silt_column *child = NULL;
        SILT_TRY(silt_sql_cast(column->children[i], type, mode, zone, &child, err));
        silt_column_free(result->children[i]);
        result->children[i] = child;
    }
    if (to->element)
        memcpy(result->offsets, column->offsets, (column->length + 1) * sizeof(int64_t));
    result->length = column->length;
    for (size_t row = 0; column->null_count && row < column->length; row++) {
        if (silt_column_is_null(column, row)) silt_column_set_null(result, row);
    }
    *out = SILT_TAKE(result);
    return SILT_OK;
}

/* Java's narrowing: a float stops at the ends of int or long, and then the low bits are kept. */
static int64_t java_integer(const silt_column *column, size_t row, size_t width) {
    uint64_t bits = 0;
    if (silt_type_is_float(column->type)) {
        double value = silt_column_float(column, row);
        int64_t max = width == 8 ? INT64_MAX : INT32_MAX;
        bits = (uint64_t)(isnan(value)                  ? 0
                          : value >= (double)max        ? max
                          : value <= (double)(-max - 1) ? -max - 1
                                                        : (int64_t)value);
    } else {
        bits = (uint64_t)(silt_column_int(column, row) / silt_pow10(column->type->scale));
    }
    size_t spare = 64 - 8 * width;
    return (int64_t)(bits << spare) >> spare;
}

static silt_column *narrow(const silt_column *column, const silt_type *to) {
    silt_column *result = silt_column_new(to, column->length);
    for (size_t row = 0; row < column->length; row++) {
        if (silt_column_is_null(column, row)) {
            silt_column_add_null(result);
        } else {
            silt_column_add_int(result, java_integer(column, row, silt_storage_width(to->storage)));
        }
    }
    return result;
}

static silt_status add_cast(const silt_column *column, size_t row, const silt_zone *zone,
                            silt_column *out, silt_error *err) {
    SILT_AUTO(silt_column) value = silt_column_new(column->type, 1);
    SILT_AUTO(silt_column) cast = NULL;
    silt_column_add_range(value, column, row, 1);
    SILT_TRY(silt_type_is_nested(out->type)
                 ? silt_sql_cast(value, out->type, SILT_CAST_EXPLICIT, zone, &cast, err)
                 : silt_column_cast(value, out->type, zone, &cast, err));
    silt_column_add_range(out, cast, 0, 1);
    return SILT_OK;
}

/* For a column in which some value failed. */
static silt_column *cast_each(const silt_column *column, const silt_type *to,
                              const silt_zone *zone) {
    silt_column *result = silt_column_new(to, column->length);
    for (size_t row = 0; row < column->length; row++) {
        silt_error ignored;
        if (add_cast(column, row, zone, result, &ignored) != SILT_OK) silt_column_add_null(result);
    }
    return result;
}

/* Where Flink would fail, CAST also takes the times that INSERT does, such as one with a T. */
static silt_status read_text(const silt_column *column, const silt_type *to, silt_cast_mode mode,
                             const silt_zone *zone, silt_column **out, silt_error *err) {
    SILT_AUTO(silt_column) result = silt_column_new(to, column->length);
    for (size_t row = 0; row < column->length; row++) {
        if (silt_parse_as_flink(result, silt_column_bytes(column, row), zone)) continue;
        if (mode == SILT_CAST_TRY || silt_column_is_null(column, row)) {
            silt_column_add_null(result);
        } else {
            SILT_TRY(add_cast(column, row, zone, result, err));
        }
    }
    *out = SILT_TAKE(result);
    return SILT_OK;
}

static silt_column *test_nonzero(const silt_column *column, const silt_type *to) {
    silt_column *result = silt_column_new(to, column->length);
    for (size_t row = 0; row < column->length; row++) {
        silt_column_add_int(result, silt_type_is_float(column->type)
                                        ? silt_column_float(column, row) != 0
                                        : silt_column_int(column, row) != 0);
        if (silt_column_is_null(column, row)) silt_column_set_null(result, row);
    }
    return result;
}

/* Flink spells booleans in upper case and nested values too, unlike Paimon. */
static silt_column *spell(const silt_column *column, const silt_zone *zone) {
    silt_column *result = silt_column_new(silt_type_of(SILT_VARCHAR), column->length);
    for (size_t row = 0; row < column->length; row++) {
        if (silt_column_is_null(column, row)) {
            silt_column_add_null(result);
        } else {
            silt_value_print(column, row, zone, &result->bytes);
            silt_column_end_value(result);
        }
    }
    return result;
}

silt_status silt_sql_cast(const silt_column *column, const silt_type *to, silt_cast_mode mode,
                          const silt_zone *zone, silt_column **out, silt_error *err) {
    const silt_type *from = column->type;
    if (column->null_count == column->length) {
        *out = silt_column_nulls(to, column->length);
        return SILT_OK;
    }
    if (silt_type_is_nested(to)) {
        bool tries = mode == SILT_CAST_TRY;
        silt_status status =
            cast_nested(column, to, tries ? SILT_CAST_EXPLICIT : mode, zone, out, err);
        if (status == SILT_OK || !tries) return status;
        *out = cast_each(column, to, zone);
        return SILT_OK;
    }
    if (is_number(from) && to->kind == SILT_BOOLEAN) {
        *out = test_nonzero(column, to);
        return SILT_OK;
    }
    if (silt_type_is_text(to) && (from->kind == SILT_BOOLEAN || silt_type_is_nested(from))) {
        SILT_AUTO(silt_column) text = spell(column, zone);
        return silt_sql_cast(text, to, mode, zone, out, err);
    }
    if (mode == SILT_CAST_ASSIGN) {
        if (silt_type_is_text(to)) to = silt_type_of(SILT_VARCHAR);
        if (silt_type_is_binary(to)) to = silt_type_of(SILT_VARBINARY);
        return silt_column_cast(column, to, zone, out, err);
    }
    if (is_number(from) && silt_type_is_integer(to)) {
        *out = narrow(column, to);
        return SILT_OK;
    }
    if (silt_type_is_text(from) && (silt_type_is_float(to) || to->kind >= SILT_DATE)) {
        return read_text(column, to, mode, zone, out, err);
    }
    silt_status status = silt_column_cast(column, to, zone, out, err);
    bool forgives = mode == SILT_CAST_TRY || (is_number(from) && to->kind == SILT_DECIMAL);
    if (status == SILT_OK || !forgives) return status;
    *out = cast_each(column, to, zone);
    return SILT_OK;
}

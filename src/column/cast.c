#include "column/cast.h"

#include <math.h>

#include "base/calendar.h"
#include "base/utf8.h"
#include "column/java_text.h"

static bool is_exact(const silt_type *type) {
    return silt_type_is_integer(type) || type->kind == SILT_DECIMAL;
}

static bool is_number(const silt_type *type) {
    return is_exact(type) || silt_type_is_float(type);
}

bool silt_type_holds(const silt_type *type, silt_i128 unscaled) {
    if (type->kind == SILT_DECIMAL) {
        silt_i128 limit = silt_pow10(type->precision);
        return unscaled > -limit && unscaled < limit;
    }
    silt_i128 limit = (silt_i128)1 << (silt_storage_width(type->storage) * 8 - 1);
    return unscaled >= -limit && unscaled < limit;
}

static bool parts_relate(const silt_type *from, const silt_type *to,
                         bool (*relate)(const silt_type *, const silt_type *)) {
    if (from->kind != to->kind || from->field_count != to->field_count) return false;
    for (size_t i = 0; i < from->field_count; i++) {
        if (!relate(from->fields[i].type, to->fields[i].type)) return false;
    }
    return !from->element || relate(from->element, to->element);
}

bool silt_type_widens_to(const silt_type *from, const silt_type *to) {
    if (silt_type_is_nested(from)) return parts_relate(from, to, silt_type_widens_to);
    if (silt_type_is_integer(from)) return silt_type_is_integer(to) && from->kind <= to->kind;
    if (silt_type_is_float(from)) return silt_type_is_float(to) && from->kind <= to->kind;
    bool loosens = (from->kind == SILT_CHAR && to->kind == SILT_VARCHAR) ||
                   (from->kind == SILT_BINARY && to->kind == SILT_VARBINARY);
    return (from->kind == to->kind || loosens) && from->scale <= to->scale &&
           from->precision - from->scale <= to->precision - to->scale;
}

static bool holds_every_integer(const silt_type *integer, const silt_type *to) {
    size_t bits = silt_storage_width(integer->storage) * 8;
    if (silt_type_is_float(to)) return bits < silt_storage_width(to->storage) * 8;
    return to->kind == SILT_DECIMAL &&
           ((silt_i128)1 << (bits - 1)) < silt_pow10(to->precision - to->scale);
}

bool silt_cast_is_lossless(const silt_type *from, const silt_type *to) {
    if (to->kind == SILT_CHAR || to->kind == SILT_BINARY) return silt_type_same_values(from, to);
    if (silt_type_widens_to(from, to)) return true;
    if (to->kind == SILT_VARCHAR) {
        return to->precision == SILT_UNBOUNDED && !silt_type_is_binary(from) &&
               from->kind != SILT_TIMESTAMP_LTZ;
    }
    if (silt_type_is_integer(from)) return holds_every_integer(from, to);
    if (from->kind == SILT_DECIMAL && silt_type_is_integer(to)) {
        return from->scale == 0 && silt_type_holds(to, silt_pow10(from->precision) - 1);
    }
    return from->kind == SILT_DATE && to->kind == SILT_TIMESTAMP;
}

/* Appends the converted value of a row that is not NULL. False if it does not fit. */
typedef bool converter(const silt_column *from, size_t row, const silt_zone *zone, silt_column *to);

static bool add_if_held(silt_column *to, silt_i128 value) {
    if (!silt_type_holds(to->type, value)) return false;
    silt_column_add_int(to, value);
    return true;
}

static bool exact_to_exact(const silt_column *from, size_t row, const silt_zone *zone,
                           silt_column *to) {
    (void)zone;
    silt_i128 value = silt_column_int(from, row);
    int32_t shift = to->type->scale - from->type->scale;
    if (shift >= 0) {
        silt_i128 limit = silt_pow10(38 - shift);
        return value > -limit && value < limit && add_if_held(to, value * silt_pow10(shift));
    }
    silt_i128 unit = silt_pow10(-shift);
    silt_i128 carry = to->type->kind == SILT_DECIMAL ? value % unit / (unit / 2) : 0;
    return add_if_held(to, value / unit + carry);
}

static bool to_boolean(const silt_column *from, size_t row, const silt_zone *zone,
                       silt_column *to) {
    (void)zone;
    silt_column_add_int(to, silt_column_int(from, row) != 0);
    return true;
}

/* Through the digits, which rounds once and as Java does. */
static bool through_text(const silt_column *from, size_t row, const silt_zone *zone,
                         silt_column *to) {
    SILT_LOCAL(silt_buf) text = {0};
    silt_value_print(from, row, zone, &text);
    silt_error ignored;
    return silt_value_parse(to, silt_buf_slice(&text), zone, &ignored) == SILT_OK;
}

/* A decimal of up to 15 digits is the shortest spelling of the double that is nearest to it. Both
 * its digits and 10 to its scale are exact as doubles, so their quotient is that double. */
enum { EXACT_DIGITS = 15 };

static bool is_short(const silt_type *decimal, double unscaled) {
    return decimal->scale <= EXACT_DIGITS && fabs(unscaled) < 1e15;
}

static double unit_of(const silt_type *decimal) {
    return (double)(int64_t)silt_pow10(SILT_MIN(decimal->scale, EXACT_DIGITS));
}

bool silt_add_double_as_decimal(silt_column *to, double value) {
    double unit = unit_of(to->type), near = value * unit + copysign(0.5, value);
    if (is_short(to->type, near) && (double)(int64_t)near / unit == value) {
        return add_if_held(to, (int64_t)near);
    }
    SILT_LOCAL(silt_buf) text = {0};
    silt_print_double(value, &text);
    silt_error ignored;
    return silt_value_parse(to, silt_buf_slice(&text), NULL, &ignored) == SILT_OK;
}

static bool float_to_decimal(const silt_column *from, size_t row, const silt_zone *zone,
                             silt_column *to) {
    (void)zone;
    return silt_add_double_as_decimal(to, silt_column_float(from, row));
}

static bool decimal_to_float(const silt_column *from, size_t row, const silt_zone *zone,
                             silt_column *to) {
    double unscaled = silt_column_float(from, row);
    if (to->type->kind != SILT_DOUBLE || !is_short(from->type, unscaled)) {
        return through_text(from, row, zone, to);
    }
    silt_column_add_float(to, unscaled / unit_of(from->type));
    return true;
}

static bool to_float(const silt_column *from, size_t row, const silt_zone *zone, silt_column *to) {
    (void)zone;
    if (to->type->kind == SILT_FLOAT && !silt_type_is_float(from->type)) {
        SILT_APPEND(float, to, (float)(int64_t)silt_column_int(from, row));
    } else {
        silt_column_add_float(to, silt_column_float(from, row));
    }
    return true;
}

static bool float_to_integer(const silt_column *from, size_t row, const silt_zone *zone,
                             silt_column *to) {
    (void)zone;
    double value = silt_column_float(from, row);
    return fabs(value) < 1e19 && add_if_held(to, (silt_i128)value);
}

static bool to_bytes(const silt_column *from, size_t row, const silt_zone *zone, silt_column *to) {
    silt_buf *bytes = &to->bytes;
    size_t start = bytes->size, length = (size_t)to->type->precision;
    if (from->type->kind == SILT_BOOLEAN) {
        silt_buf_add_text(bytes, silt_column_int(from, row) ? "true" : "false");
    } else {
        silt_value_print(from, row, zone, bytes);
    }
    silt_slice value = {bytes->data + start, bytes->size - start};
    bool is_text = silt_type_is_text(to->type);
    value.size = is_text ? silt_utf8_prefix(value, length).size : SILT_MIN(value.size, length);
    bytes->size = start + value.size;
    if (to->type->kind == SILT_CHAR || to->type->kind == SILT_BINARY) {
        size_t padding = length - (is_text ? silt_utf8_length(value) : value.size);
        memset(silt_buf_extend(bytes, padding), is_text ? ' ' : 0, padding);
    }
    silt_column_end_value(to);
    return true;
}

static bool between_times(const silt_column *from, size_t row, const silt_zone *zone,
                          silt_column *to) {
    silt_kind from_kind = from->type->kind, to_kind = to->type->kind;
    silt_moment moment = {0};
    if (from_kind == SILT_DATE) {
        moment.seconds = SILT_VALUES(int32_t, from)[row] * SILT_DAY_SECONDS;
    } else if (from_kind == SILT_TIME) {
        int32_t millis = SILT_VALUES(int32_t, from)[row];
        moment = (silt_moment){millis / 1000, millis % 1000 * 1000000};
    } else {
        moment = silt_column_moment(from, row);
    }
    if (from_kind == SILT_TIMESTAMP_LTZ && to_kind != SILT_TIMESTAMP_LTZ) {
        moment.seconds += silt_zone_offset(zone, moment.seconds);
    } else if (from_kind != SILT_TIMESTAMP_LTZ && to_kind == SILT_TIMESTAMP_LTZ) {
        moment.seconds = silt_zone_instant(zone, moment.seconds);
    }
    if (to_kind == SILT_DATE) {
        silt_column_add_int(to, silt_floor_div(moment.seconds, SILT_DAY_SECONDS));
    } else if (to_kind == SILT_TIME) {
        int64_t second_of_day = silt_floor_mod(moment.seconds, SILT_DAY_SECONDS);
        silt_column_add_int(to, second_of_day * 1000 + moment.nanos / 1000000);
    } else {
        silt_column_add_moment(to, moment);
    }
    return true;
}

static converter *find_number_converter(const silt_type *from, const silt_type *to) {
    if (to->kind == SILT_BOOLEAN) return silt_type_is_integer(from) ? to_boolean : NULL;
    if (silt_type_is_float(to)) return from->kind == SILT_DECIMAL ? decimal_to_float : to_float;
    if (!is_exact(to)) return NULL;
    if (!silt_type_is_float(from)) return exact_to_exact;
    return to->kind == SILT_DECIMAL ? float_to_decimal : float_to_integer;
}

static converter *find_converter(const silt_type *from, const silt_type *to) {
    if (silt_type_is_nested(from) || silt_type_is_nested(to)) return NULL;
    if (silt_type_is_text(to)) return to_bytes;
    if (silt_type_is_binary(to)) return from->storage == SILT_BYTES ? to_bytes : NULL;
    if (silt_type_is_text(from)) return through_text;
    if (is_number(from) || from->kind == SILT_BOOLEAN) return find_number_converter(from, to);
    if (from->kind < SILT_DATE || to->kind < SILT_DATE) return NULL;
    bool shares_a_part =
        from->kind == to->kind || silt_type_is_timestamp(from) || silt_type_is_timestamp(to);
    return shares_a_part ? between_times : NULL;
}

bool silt_cast_exists(const silt_type *from, const silt_type *to) {
    if (silt_type_is_nested(from)) return parts_relate(from, to, silt_cast_exists);
    return silt_type_same_values(from, to) || find_converter(from, to);
}

/* A column of another type with the same values, offsets and NULLs; children are left empty. */
static silt_column *copy_frame(const silt_column *from, const silt_type *type) {
    silt_column *to = silt_column_new(type, from->length);
    bool has_offsets = type->storage == SILT_BYTES || type->storage == SILT_LIST;
    memcpy(to->values, from->values,
           (from->length + has_offsets) * silt_storage_width(type->storage));
    silt_buf_add_slice(&to->bytes, silt_buf_slice(&from->bytes));
    to->length = from->length;
    for (size_t row = 0; from->validity && row < from->length; row++) {
        if (silt_column_is_null(from, row)) silt_column_set_null(to, row);
    }
    return to;
}

static silt_status cast_nested(const silt_column *column, const silt_type *to,
                               const silt_zone *zone, silt_column **out, silt_error *err) {
    SILT_AUTO(silt_column) result = copy_frame(column, to);
    for (size_t i = 0; i < silt_column_child_count(result); i++) {
        silt_column_free(SILT_TAKE(result->children[i]));
        SILT_TRY(silt_column_cast(column->children[i],
                                  to->element ? to->element : to->fields[i].type, zone,
                                  &result->children[i], err));
    }
    *out = SILT_TAKE(result);
    return SILT_OK;
}

static bool keeps_bits(const silt_type *from, const silt_type *to) {
    return silt_type_widens_to(from, to) && from->storage == to->storage &&
           from->scale == to->scale && to->kind != SILT_CHAR && to->kind != SILT_BINARY &&
           (to->storage != SILT_BYTES || to->precision == SILT_UNBOUNDED);
}

static silt_status convert_rows(const silt_column *column, const silt_type *to, converter *convert,
                                const silt_zone *zone, silt_column **out, silt_error *err) {
    SILT_AUTO(silt_column) result = silt_column_new(to, column->length);
    for (size_t row = 0; row < column->length; row++) {
        if (silt_column_is_null(column, row)) {
            silt_column_add_null(result);
        } else if (!convert(column, row, zone, result)) {
            SILT_LOCAL(silt_buf) text = {0};
            silt_value_print(column, row, zone, &text);
            silt_slice shown = silt_utf8_prefix(silt_buf_slice(&text), 100);
            return silt_fail(err, SILT_EINVALID, "'%.*s' does not fit the type %s",
                             SILT_SLICE_ARGS(shown), silt_type_name(to));
        }
    }
    *out = SILT_TAKE(result);
    return SILT_OK;
}

silt_status silt_column_cast(const silt_column *column, const silt_type *to, const silt_zone *zone,
                             silt_column **out, silt_error *err) {
    const silt_type *from = column->type;
    if (from == to || (!silt_type_is_nested(to) && silt_type_same_values(from, to))) {
        *out = silt_column_ref(column);
        return SILT_OK;
    }
    if (!silt_cast_exists(from, to)) {
        return silt_fail(err, SILT_EUNSUPPORTED, "there is no cast from %s to %s",
                         silt_type_name(from), silt_type_name(to));
    }
    if (silt_type_is_nested(to)) return cast_nested(column, to, zone, out, err);
    if (keeps_bits(from, to)) {
        *out = copy_frame(column, to);
        return SILT_OK;
    }
    return convert_rows(column, to, find_converter(from, to), zone, out, err);
}

static bool to_java_text(const silt_column *from, size_t row, const silt_zone *zone,
                         silt_column *to) {
    (void)zone;
    silt_value_print_java(from, row, SILT_JAVA_CAST, &to->bytes);
    silt_column_end_value(to);
    return true;
}

static bool seconds_to_timestamp(const silt_column *from, size_t row, const silt_zone *zone,
                                 silt_column *to) {
    silt_i128 seconds = silt_column_int(from, row);
    if (seconds < silt_date_to_days((silt_date){0, 1, 1}) * SILT_DAY_SECONDS ||
        seconds >= silt_date_to_days((silt_date){10000, 1, 1}) * SILT_DAY_SECONDS) {
        return false;
    }
    /* Java takes the wall clock in its zone for the instant. */
    if (to->type->kind == SILT_TIMESTAMP_LTZ) seconds += silt_zone_offset(zone, (int64_t)seconds);
    silt_column_add_moment(to, (silt_moment){(int64_t)seconds, 0});
    return true;
}

static bool timestamp_to_seconds(const silt_column *from, size_t row, const silt_zone *zone,
                                 silt_column *to) {
    (void)zone;
    silt_moment moment = silt_column_moment(from, row);
    return add_if_held(to, ((silt_i128)moment.seconds * 1000 + moment.nanos / 1000000) / 1000);
}

/* For the changes of type that Java Paimon makes and a CAST lacks, or spells otherwise. */
static converter *find_evolver(const silt_type *from, const silt_type *to) {
    if (silt_type_is_text(to) && (silt_type_is_nested(from) || from->kind == SILT_TIME)) {
        return to_java_text;
    }
    if (silt_type_is_integer(from) && silt_type_is_timestamp(to)) return seconds_to_timestamp;
    return silt_type_is_timestamp(from) && silt_type_is_integer(to) ? timestamp_to_seconds : NULL;
}

static silt_status evolve(const silt_column *column, const silt_type *from, const silt_type *to,
                          bool is_map_entry, const silt_zone *zone, silt_column **out,
                          silt_error *err) {
    converter *convert = find_evolver(from, to);
    if (convert) return convert_rows(column, to, convert, zone, out, err);
    if (from == to || from->kind != to->kind || !silt_type_is_nested(to)) {
        return silt_column_cast(column, to, zone, out, err);
    }
    SILT_AUTO(silt_column) result = copy_frame(column, to);
    for (size_t i = 0; i < silt_column_child_count(result); i++) {
        silt_column **child = &result->children[i];
        silt_column_free(SILT_TAKE(*child));
        if (to->element) {
            SILT_TRY(evolve(column->children[0], from->element, to->element, to->kind != SILT_ARRAY,
                            zone, child, err));
            continue;
        }
        ssize_t old = is_map_entry ? (ssize_t)i : silt_type_find_field_id(from, to->fields[i].id);
        if (old < 0) {
            *child = silt_column_nulls(to->fields[i].type, column->length);
        } else {
            SILT_TRY(evolve(column->children[old], from->fields[old].type, to->fields[i].type,
                            false, zone, child, err));
        }
    }
    *out = SILT_TAKE(result);
    return SILT_OK;
}

silt_status silt_column_evolve(const silt_column *column, const silt_type *from,
                               const silt_type *to, const silt_zone *zone, silt_column **out,
                               silt_error *err) {
    return evolve(column, from, to, false, zone, out, err);
}

silt_status silt_batch_cast(const silt_batch *batch, const silt_type *schema, const silt_zone *zone,
                            silt_batch **out, silt_error *err) {
    SILT_ASSERT(batch->schema->field_count == schema->field_count);
    SILT_AUTO(silt_batch) result = silt_batch_shell(schema, batch->rows);
    result->changes = silt_column_ref(batch->changes);
    for (size_t i = 0; i < schema->field_count; i++) {
        const silt_field *field = &schema->fields[i];
        SILT_TRY_CTX(
            silt_column_cast(batch->columns[i], field->type, zone, &result->columns[i], err), err,
            "column '%s'", field->name);
    }
    *out = SILT_TAKE(result);
    return SILT_OK;
}

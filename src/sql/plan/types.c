/* The type that two others have in common, by Flink's rules. */
#include "sql/plan/binder.h"

static const silt_type *nullable(const silt_type *type) {
    return silt_type_with_nullable(type, true);
}

const silt_type *silt_type_as_decimal(const silt_type *exact) {
    static const int32_t digits[] = {
        [SILT_TINYINT] = 3, [SILT_SMALLINT] = 5, [SILT_INT] = 10, [SILT_BIGINT] = 19};
    size_t kind = exact->kind;
    return kind < SILT_COUNT(digits) && digits[kind] ? silt_type_decimal(digits[kind], 0) : exact;
}

static const silt_type *common_number(const silt_type *x, const silt_type *y) {
    if (x->kind != SILT_DECIMAL && y->kind != SILT_DECIMAL) {
        return silt_type_of(SILT_MAX(x->kind, y->kind));
    }
    if (silt_type_is_float(x) || silt_type_is_float(y)) return silt_type_of(SILT_DOUBLE);
    x = silt_type_as_decimal(x);
    y = silt_type_as_decimal(y);
    int32_t whole = SILT_MAX(x->precision - x->scale, y->precision - y->scale);
    int32_t scale = SILT_MIN(SILT_MAX(x->scale, y->scale), 38 - whole);
    return silt_type_decimal(whole + scale, scale);
}

static const silt_type *common_row(const silt_type *x, const silt_type *y) {
    if (x->field_count != y->field_count) return NULL;
    SILT_AUTO_FREE silt_field *fields = SILT_NEW_ARRAY(silt_field, x->field_count);
    for (size_t i = 0; i < x->field_count; i++) {
        fields[i].name = x->fields[i].name;
        fields[i].type = silt_type_common(x->fields[i].type, y->fields[i].type);
        if (!fields[i].type) return NULL;
    }
    return silt_type_row(fields, x->field_count);
}

const silt_type *silt_type_common(const silt_type *x, const silt_type *y) {
    if (x == y || y == silt_null_type()) return nullable(x);
    if (x == silt_null_type()) return nullable(y);
    if (silt_type_is_number(x) && silt_type_is_number(y)) return common_number(x, y);
    int32_t precision = SILT_MAX(x->precision, y->precision);
    if (x->storage == SILT_BYTES && y->storage == SILT_BYTES) {
        if (silt_type_is_text(x) != silt_type_is_text(y)) return NULL;
        if (nullable(x) == nullable(y)) return nullable(x);
        return silt_type_sized(silt_type_is_text(x) ? SILT_VARCHAR : SILT_VARBINARY, precision);
    }
    if (silt_type_is_temporal(x) && silt_type_is_temporal(y)) {
        if ((x->kind == SILT_TIME) != (y->kind == SILT_TIME)) return NULL;
        silt_kind kind = SILT_MAX(x->kind, y->kind);
        return kind == SILT_DATE ? nullable(x) : silt_type_sized(kind, precision);
    }
    if (x->kind != y->kind) return NULL;
    if (x->kind == SILT_ROW) return common_row(x, y);
    if (!x->element) return nullable(x);
    const silt_type *element = silt_type_common(x->element, y->element);
    if (!element) return NULL;
    if (x->kind != SILT_ARRAY) element = silt_type_not_null(element);
    return nullable(silt_type_with_element(x, element));
}

const silt_type *silt_type_for_comparing(const silt_type *x, const silt_type *y) {
    const silt_type *common = silt_type_common(x, y);
    /* Rounding would change the answer, where too many whole digits are only an error. */
    if (common && common->kind == SILT_DECIMAL && common->scale < SILT_MAX(x->scale, y->scale)) {
        return silt_type_decimal(38, SILT_MAX(x->scale, y->scale));
    }
    if (common || silt_type_is_text(x) == silt_type_is_text(y)) return common;
    const silt_type *other = silt_type_is_text(x) ? y : x;
    /* Finely enough that the text's fraction of a second counts. */
    if (silt_type_is_timestamp(other)) {
        return silt_type_sized(other->kind, other->precision > 6 ? 9 : 6);
    }
    if (other->kind == SILT_TIME) return silt_type_sized(SILT_TIME, 3);
    return other->kind == SILT_DATE || other->kind == SILT_BOOLEAN ? nullable(other) : NULL;
}

const char *silt_type_in_message(const silt_type *type) {
    return type == silt_null_type() ? "NULL" : silt_type_name(nullable(type));
}

const silt_type *silt_bind_common(silt_binder *b, const silt_type *x, const silt_type *y, size_t at,
                                  const char *what) {
    const silt_type *common = silt_type_common(x, y);
    if (!common && SILT_BIND_FAIL(b, at, "%s mixes %s and %s", what, silt_type_in_message(x),
                                  silt_type_in_message(y))) {
        SILT_BIND_CURE(b, "CAST one to the other's type");
    }
    return common ? common : x;
}

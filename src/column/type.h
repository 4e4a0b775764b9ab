/* Data types, as Paimon and Flink define them. A schema is a ROW type.
 *
 * Types are interned: they are immutable, never freed, safe to share between threads, and equal
 * exactly when their pointers are. */
#pragma once

#include "base/vec.h"

typedef enum {
    SILT_BOOLEAN,
    SILT_TINYINT,
    SILT_SMALLINT,
    SILT_INT,
    SILT_BIGINT,
    SILT_FLOAT,
    SILT_DOUBLE,
    SILT_DECIMAL,
    SILT_CHAR,
    SILT_VARCHAR,
    SILT_BINARY,
    SILT_VARBINARY,
    SILT_DATE,
    SILT_TIME,
    SILT_TIMESTAMP,
    SILT_TIMESTAMP_LTZ,
    SILT_ARRAY,
    SILT_MAP,
    SILT_MULTISET,
    SILT_ROW,
} silt_kind;

/* How a column holds its values. */
typedef enum {
    SILT_I8,   /* BOOLEAN (0 or 1), TINYINT */
    SILT_I16,  /* SMALLINT */
    SILT_I32,  /* INT; DATE in days; TIME in milliseconds */
    SILT_I64,  /* BIGINT; DECIMAL up to 18 digits, unscaled; timestamps up to (6) in microseconds */
    SILT_I128, /* wider DECIMAL; finer timestamps in nanoseconds */
    SILT_F32,  /* FLOAT */
    SILT_F64,  /* DOUBLE */
    SILT_BYTES,  /* text (UTF-8, CHAR not padded) and binary */
    SILT_LIST,   /* ARRAY, MAP, MULTISET */
    SILT_STRUCT, /* ROW */
} silt_storage;

#define SILT_UNBOUNDED INT32_MAX /* the length of STRING and BYTES */
#define SILT_MAX_TYPE_DEPTH 64

typedef struct silt_type silt_type;

typedef struct {
    const char *name;
    const silt_type *type;
    int32_t id;                /* Paimon's field id; 0 outside a table's schema */
    const char *description;   /* or NULL */
    const char *default_value; /* or NULL */
} silt_field;

struct silt_type {
    silt_kind kind;
    silt_storage storage;
    bool nullable;
    int32_t precision; /* or the length of a text or binary type */
    int32_t scale;
    /* SILT_LIST only. For MAP it is ROW<key, value> NOT NULL; a MULTISET's value is the count. */
    const silt_type *element;
    const silt_field *fields; /* ROW only */
    size_t field_count;
};

typedef SILT_VEC(silt_field) silt_fields;

/* The constructors give nullable types. Parameters from input go through silt_type_checked. */
const silt_type *silt_type_of(silt_kind kind); /* SILT_VARCHAR is STRING, SILT_TIMESTAMP is (6) */
const silt_type *silt_type_sized(silt_kind kind, int32_t precision);
const silt_type *silt_type_decimal(int32_t precision, int32_t scale);
const silt_type *silt_type_array(const silt_type *element);
const silt_type *silt_type_map(const silt_type *key, const silt_type *value);
const silt_type *silt_type_multiset(const silt_type *element);
const silt_type *silt_type_row(const silt_field *fields, size_t count); /* copies the fields */
const silt_type *silt_type_with_nullable(const silt_type *type, bool nullable);

SILT_CHECKED silt_status silt_type_checked(silt_kind kind, int64_t precision, int64_t scale,
                                           const silt_type **out, silt_error *err);

static inline const silt_type *silt_type_not_null(const silt_type *type) {
    return silt_type_with_nullable(type, false);
}

/* The same list type around another element, which for a MAP is its ROW<key, value>. */
const silt_type *silt_type_with_element(const silt_type *list, const silt_type *element);

/* The ROW of the chosen fields. */
const silt_type *silt_type_project(const silt_type *row, const size_t *columns, size_t count);
ssize_t silt_type_find_field(const silt_type *row, const char *name); /* -1 if absent */
ssize_t silt_type_find_field_id(const silt_type *row, int32_t id);

/* Equal but for nullability and the names, ids and descriptions of fields. */
bool silt_type_same_values(const silt_type *a, const silt_type *b);

/* SQL text as in Paimon's schemas: "DECIMAL(10, 2) NOT NULL", "ARRAY<STRING>". Never freed. */
const char *silt_type_name(const silt_type *type);

/* Reads the name of a type that is not nested. */
SILT_CHECKED silt_status silt_type_parse(const char *text, const silt_type **out, silt_error *err);

/* Bytes per value; for SILT_BYTES and SILT_LIST, per offset. */
static inline size_t silt_storage_width(silt_storage storage) {
    static const uint8_t widths[] = {1, 2, 4, 8, 16, 4, 8, 8, 8, 0};
    SILT_ASSERT((size_t)storage < sizeof widths);
    return widths[storage];
}

static inline bool silt_type_is_integer(const silt_type *type) {
    return type->kind >= SILT_TINYINT && type->kind <= SILT_BIGINT;
}

static inline bool silt_type_is_float(const silt_type *type) {
    return type->kind == SILT_FLOAT || type->kind == SILT_DOUBLE;
}

static inline bool silt_type_is_text(const silt_type *type) {
    return type->kind == SILT_CHAR || type->kind == SILT_VARCHAR;
}

static inline bool silt_type_is_binary(const silt_type *type) {
    return type->kind == SILT_BINARY || type->kind == SILT_VARBINARY;
}

static inline bool silt_type_is_timestamp(const silt_type *type) {
    return type->kind == SILT_TIMESTAMP || type->kind == SILT_TIMESTAMP_LTZ;
}

static inline bool silt_type_is_nested(const silt_type *type) {
    return type->storage >= SILT_LIST;
}

silt_i128 silt_pow10(int32_t exponent); /* 0 to 38 */

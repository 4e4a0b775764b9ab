#include "source/mysql/schema/mapping.h"

#include "source/source.h"

enum { MAX_DECIMAL_DIGITS = 38, MAX_TIME_DIGITS = 3, UINT64_DIGITS = 20 };

/* The narrowest type that holds this many bits besides the sign. */
static const silt_type *integer_of_bits(int32_t bits) {
    if (bits > 63) return silt_type_decimal(UINT64_DIGITS, 0);
    return silt_type_of(bits > 31   ? SILT_BIGINT
                        : bits > 15 ? SILT_INT
                        : bits > 7  ? SILT_SMALLINT
                                    : SILT_TINYINT);
}

static const silt_type *integer_type(const silt_mysql_column *column, unsigned flags) {
    if (column->is_boolean && !(flags & (SILT_MAP_LOSSLESS | SILT_MAP_TINYINT1_NOT_BOOL))) {
        return silt_type_of(SILT_BOOLEAN);
    }
    bool is_bigint = column->size == 3 || /* Paimon's choice for MEDIUMINT UNSIGNED */
                     (column->size == 8 && flags & SILT_MAP_BIGINT_UNSIGNED_TO_BIGINT);
    if (column->is_unsigned && is_bigint) return silt_type_of(SILT_BIGINT);
    return integer_of_bits(column->size * 8 - !column->is_unsigned);
}

static const silt_type *string_type(const silt_mysql_column *column, unsigned flags) {
    bool is_bounded = column->kind != SILT_MYSQL_TEXT && column->size > 0;
    if (silt_mysql_is_binary(column)) {
        return silt_type_sized(SILT_VARBINARY, is_bounded ? column->size : SILT_UNBOUNDED);
    }
    if (column->kind == SILT_MYSQL_TEXT && column->size == 4 &&
        flags & SILT_MAP_LONGTEXT_TO_BYTES) {
        return silt_type_of(SILT_VARBINARY);
    }
    if (!is_bounded || flags & SILT_MAP_CHAR_TO_STRING) return silt_type_of(SILT_VARCHAR);
    return silt_type_sized(column->kind == SILT_MYSQL_CHAR ? SILT_CHAR : SILT_VARCHAR,
                           column->size);
}

static const silt_type *column_type(const silt_mysql_column *column, unsigned flags) {
    const silt_type *string = silt_type_of(SILT_VARCHAR);
    bool lossless = flags & SILT_MAP_LOSSLESS;
    if (flags & SILT_MAP_TO_STRING) return string;
    switch (column->kind) {
    case SILT_MYSQL_INTEGER: return integer_type(column, flags);
    case SILT_MYSQL_FLOAT: return silt_type_of(SILT_FLOAT);
    case SILT_MYSQL_DOUBLE: return silt_type_of(SILT_DOUBLE);
    case SILT_MYSQL_DECIMAL:
        if (column->size > MAX_DECIMAL_DIGITS) return string;
        return silt_type_decimal(column->size, column->scale);
    case SILT_MYSQL_BIT:
        if (lossless && (column->size == 1 || !(flags & SILT_MAP_BITS_TO_BYTES)))
            return integer_of_bits(column->size);
        if (column->size == 1) return silt_type_of(SILT_BOOLEAN);
        return silt_type_sized(SILT_BINARY, (column->size + 7) / 8);
    case SILT_MYSQL_YEAR: return silt_type_of(SILT_INT);
    case SILT_MYSQL_DATE: return silt_type_of(SILT_DATE);
    case SILT_MYSQL_TIME:
        if (lossless || flags & SILT_MAP_TIME_TO_STRING) return string;
        return silt_type_sized(SILT_TIME, SILT_MIN(column->scale, MAX_TIME_DIGITS));
    case SILT_MYSQL_DATETIME: return silt_type_sized(SILT_TIMESTAMP, column->scale);
    case SILT_MYSQL_TIMESTAMP:
        return silt_type_sized(lossless ? SILT_TIMESTAMP_LTZ : SILT_TIMESTAMP, column->scale);
    case SILT_MYSQL_CHAR:
    case SILT_MYSQL_VARCHAR:
    case SILT_MYSQL_TEXT: return string_type(column, flags);
    case SILT_MYSQL_VECTOR: return silt_type_array(silt_type_of(SILT_FLOAT));
    case SILT_MYSQL_SET: return lossless ? string : silt_type_array(string);
    default: return string;
    }
}

const silt_type *silt_mysql_decoded_type(const silt_mysql_column *column,
                                         const silt_mysql_mapping *mapping) {
    if (!(mapping->flags & SILT_MAP_TO_STRING)) return column_type(column, mapping->flags);
    return column_type(column, SILT_MAP_TINYINT1_NOT_BOOL | SILT_MAP_TIME_TO_STRING);
}

static bool can_be_zero_date(const silt_mysql_column *column) {
    return column->kind == SILT_MYSQL_DATE || column->kind == SILT_MYSQL_DATETIME ||
           column->kind == SILT_MYSQL_TIMESTAMP;
}

const silt_type *silt_mysql_row_type(const silt_mysql_table *table,
                                     const silt_mysql_mapping *mapping) {
    SILT_AUTO_VEC silt_fields fields = {0};
    SILT_EACH(column, &table->columns) {
        bool relaxed = mapping->flags & SILT_MAP_TO_NULLABLE ||
                       (mapping->flags & SILT_MAP_LOSSLESS && can_be_zero_date(column));
        bool nullable =
            column->nullable || (relaxed && !silt_mysql_table_is_key(table, fields.count));
        const silt_type *type =
            silt_type_with_nullable(column_type(column, mapping->flags), nullable);
        SILT_PUSH(&fields,
                  (silt_field){.name = column->name, .type = type, .description = column->comment});
    }
    return silt_type_row(fields.items, fields.count);
}

bool silt_mysql_maps_alike(const silt_mysql_column *from, const silt_mysql_column *to,
                           const silt_mysql_mapping *mapping) {
    const silt_type *old = silt_mysql_decoded_type(from, mapping),
                    *new = silt_mysql_decoded_type(to, mapping);
    if (mapping->flags & SILT_MAP_TO_STRING && !silt_mysql_is_string(from) &&
        (from->kind != to->kind || from->scale != to->scale))
        return false;
    if (old->storage == SILT_BYTES && from->scale != to->scale) return false;
    if (from->kind == SILT_MYSQL_BIT && old->storage == SILT_BYTES) return old == new;
    return old == new || silt_stream_type_grows_to(old, new);
}

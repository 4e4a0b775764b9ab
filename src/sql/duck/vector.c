#include "sql/duck/vector.h"

#include "column/repair.h"

duck_type_id silt_duck_type_id(const silt_type *type) {
    static const duck_type_id ids[] = {
        [SILT_BOOLEAN] = DUCK_BOOLEAN,     [SILT_TINYINT] = DUCK_TINYINT,
        [SILT_SMALLINT] = DUCK_SMALLINT,   [SILT_INT] = DUCK_INTEGER,
        [SILT_BIGINT] = DUCK_BIGINT,       [SILT_FLOAT] = DUCK_FLOAT,
        [SILT_DOUBLE] = DUCK_DOUBLE,       [SILT_DECIMAL] = DUCK_DECIMAL,
        [SILT_CHAR] = DUCK_VARCHAR,        [SILT_VARCHAR] = DUCK_VARCHAR,
        [SILT_BINARY] = DUCK_BLOB,         [SILT_VARBINARY] = DUCK_BLOB,
        [SILT_DATE] = DUCK_DATE,           [SILT_TIME] = DUCK_TIME,
        [SILT_TIMESTAMP] = DUCK_TIMESTAMP, [SILT_TIMESTAMP_LTZ] = DUCK_TIMESTAMP,
        [SILT_ARRAY] = DUCK_LIST,          [SILT_MAP] = DUCK_LIST,
        [SILT_MULTISET] = DUCK_LIST,       [SILT_ROW] = DUCK_STRUCT,
    };
    bool in_nanos = silt_type_is_timestamp(type) && type->storage == SILT_I128;
    return in_nanos ? DUCK_HUGEINT : ids[type->kind];
}

void silt_duck_type_print(const silt_type *type, silt_buf *out) {
    static const char *const names[] = {
        [DUCK_BOOLEAN] = "BOOLEAN", [DUCK_TINYINT] = "TINYINT",     [DUCK_SMALLINT] = "SMALLINT",
        [DUCK_INTEGER] = "INTEGER", [DUCK_BIGINT] = "BIGINT",       [DUCK_FLOAT] = "FLOAT",
        [DUCK_DOUBLE] = "DOUBLE",   [DUCK_TIMESTAMP] = "TIMESTAMP", [DUCK_DATE] = "DATE",
        [DUCK_TIME] = "TIME",       [DUCK_HUGEINT] = "HUGEINT",     [DUCK_VARCHAR] = "VARCHAR",
        [DUCK_BLOB] = "BLOB",
    };
    if (type->kind == SILT_DECIMAL) {
        silt_buf_printf(out, "DECIMAL(%d, %d)", type->precision, type->scale);
    } else if (type->element) {
        silt_duck_type_print(type->element, out);
        silt_buf_add_text(out, "[]");
    } else if (type->kind == SILT_ROW) {
        for (size_t i = 0; i < type->field_count; i++) {
            silt_buf_printf(out, "%sf%zu ", i ? ", " : "STRUCT(", i);
            silt_duck_type_print(type->fields[i].type, out);
        }
        silt_buf_add_char(out, ')');
    } else {
        silt_buf_add_text(out, names[silt_duck_type_id(type)]);
    }
}

static duck_type struct_type_new(const silt_type *row) {
    SILT_LOCAL(silt_strings) names = {0};
    SILT_AUTO_FREE duck_type *fields = SILT_NEW_ARRAY(duck_type, row->field_count);
    for (size_t i = 0; i < row->field_count; i++) {
        SILT_PUSH(&names, silt_sprintf("f%zu", i));
        fields[i] = silt_duck_type_new(row->fields[i].type);
    }
    duck_type type = silt_duck.create_struct_type(fields, (const char **)names.items, names.count);
    for (size_t i = 0; i < row->field_count; i++) silt_duck.destroy_logical_type(&fields[i]);
    return type;
}

duck_type silt_duck_type_new(const silt_type *type) {
    if (type->kind == SILT_DECIMAL) {
        return silt_duck.create_decimal_type((uint8_t)type->precision, (uint8_t)type->scale);
    }
    if (type->kind == SILT_ROW) return struct_type_new(type);
    if (!type->element) return silt_duck.create_logical_type(silt_duck_type_id(type));
    duck_type element = silt_duck_type_new(type->element);
    duck_type list = silt_duck.create_list_type(element);
    silt_duck.destroy_logical_type(&element);
    return list;
}

static bool child_is(duck_type child, const silt_type *type) {
    bool same = silt_duck_type_is(child, type);
    silt_duck.destroy_logical_type(&child);
    return same;
}

bool silt_duck_type_is(duck_type actual, const silt_type *type) {
    if (silt_duck.get_type_id(actual) != silt_duck_type_id(type)) return false;
    if (type->kind == SILT_DECIMAL) {
        return silt_duck.decimal_width(actual) == type->precision &&
               silt_duck.decimal_scale(actual) == type->scale;
    }
    if (type->element) return child_is(silt_duck.list_type_child_type(actual), type->element);
    if (type->kind != SILT_ROW) return true;
    if (silt_duck.struct_type_child_count(actual) != type->field_count) return false;
    for (size_t i = 0; i < type->field_count; i++) {
        if (!child_is(silt_duck.struct_type_child_type(actual, i), type->fields[i].type)) {
            return false;
        }
    }
    return true;
}

/* The fixed-width types whose layouts differ. All others are copied as they are. */
typedef enum { SAME, DECIMAL_16, DECIMAL_32, TIME_MICROS } layout;

static layout layout_of(const silt_type *type) {
    if (type->kind == SILT_TIME) return TIME_MICROS;
    if (type->kind != SILT_DECIMAL || type->precision > 9) return SAME;
    return type->precision > 4 ? DECIMAL_32 : DECIMAL_16;
}

/* To DuckDB */

static void export_fixed(const silt_column *column, size_t start, size_t count, void *to) {
    size_t width = silt_storage_width(column->type->storage);
    const void *from = (const char *)column->values + start * width;
    switch (layout_of(column->type)) {
    case SAME: memcpy(to, from, count * width); break;
    case DECIMAL_16:
        for (size_t i = 0; i < count; i++) ((int16_t *)to)[i] = (int16_t)((const int64_t *)from)[i];
        break;
    case DECIMAL_32:
        for (size_t i = 0; i < count; i++) ((int32_t *)to)[i] = (int32_t)((const int64_t *)from)[i];
        break;
    case TIME_MICROS:
        for (size_t i = 0; i < count; i++) ((int64_t *)to)[i] = ((const int32_t *)from)[i] * 1000LL;
        break;
    }
}

/* With 12 bytes to read at `bytes`. */
static inline void set_short_string(duck_string *string, const char *bytes, size_t size) {
    static const uint8_t masks[2 * DUCK_INLINE_BYTES] = {255, 255, 255, 255, 255, 255,
                                                         255, 255, 255, 255, 255, 255};
    uint64_t head, head_mask;
    uint32_t tail, tail_mask;
    memcpy(&head, bytes, 8);
    memcpy(&tail, bytes + 8, 4);
    memcpy(&head_mask, masks + DUCK_INLINE_BYTES - size, 8);
    memcpy(&tail_mask, masks + DUCK_INLINE_BYTES - size + 8, 4);
    head &= head_mask;
    tail &= tail_mask;
    string->small.size = (uint32_t)size;
    memcpy(string->small.bytes, &head, 8);
    memcpy(string->small.bytes + 8, &tail, 4);
}

/* The vector must own long values. It is given all of them as one, and they point into that. */
static void export_bytes(const silt_column *column, size_t start, size_t count, duck_vector to) {
    const int64_t *offsets = column->offsets + start;
    silt_slice all = {column->bytes.data + offsets[0], (size_t)(offsets[count] - offsets[0])};
    duck_string *strings = silt_duck.vector_get_data(to);
    const char *owned = NULL;
    for (size_t i = 0, owned_from = 0, owned_end = 0; i < count; i++) {
        size_t at = (size_t)(offsets[i] - offsets[0]), size = (size_t)(offsets[i + 1] - offsets[i]);
        if (size > DUCK_INLINE_BYTES) {
            if (!owned || at + size > owned_end) {
                owned_from = at;
                owned_end = at + SILT_MAX(size, SILT_MIN(all.size - at, 4 * SILT_MIB));
                silt_duck.unsafe_vector_assign_string_element_len(to, i, all.data + at,
                                                                  owned_end - at);
                owned = strings[i].large.bytes;
            }
            strings[i].large.size = (uint32_t)size;
            memcpy(strings[i].large.prefix, all.data + at, sizeof strings[i].large.prefix);
            strings[i].large.bytes = owned + (at - owned_from);
        } else if (all.size - at >= DUCK_INLINE_BYTES) {
            set_short_string(&strings[i], all.data + at, size);
        } else {
            strings[i] = (duck_string){.small.size = (uint32_t)size};
            memcpy(strings[i].small.bytes, all.data + at, size);
        }
    }
}

static void export_text(const silt_column *column, size_t start, size_t count, duck_vector to) {
    SILT_AUTO(silt_column) repaired = silt_column_repair(column, start, count);
    export_bytes(repaired ? repaired : column, repaired ? 0 : start, count, to);
}

static void export_lists(const silt_column *column, size_t start, size_t count, duck_vector to) {
    duck_list_entry *entries = silt_duck.vector_get_data(to);
    const int64_t *offsets = column->offsets + start;
    for (size_t i = 0; i < count; i++) {
        entries[i] = (duck_list_entry){(uint64_t)(offsets[i] - offsets[0]),
                                       (uint64_t)(offsets[i + 1] - offsets[i])};
    }
    size_t total = (size_t)(offsets[count] - offsets[0]);
    SILT_ASSERT(silt_duck.list_vector_reserve(to, total) == DUCK_SUCCESS);
    silt_duck_export(column->children[0], (size_t)offsets[0], total,
                     silt_duck.list_vector_get_child(to));
    silt_duck.list_vector_set_size(to, total);
}

static void export_validity(const silt_column *column, size_t start, size_t count, duck_vector to) {
    silt_duck.vector_ensure_validity_writable(to);
    uint64_t *words = silt_duck.vector_get_validity(to);
    size_t copied = start % 8 ? 0 : count / 8 * 8;
    memcpy(words, column->validity + start / 8, copied / 8);
    for (size_t i = copied; i < count; i++) {
        words[i / 64] &= ~((uint64_t)silt_column_is_null(column, start + i) << (i % 64));
    }
}

void silt_duck_export(const silt_column *column, size_t start, size_t count, duck_vector to) {
    if (!count) return;
    switch (column->type->storage) {
    case SILT_BYTES: export_text(column, start, count, to); break;
    case SILT_LIST: export_lists(column, start, count, to); break;
    case SILT_STRUCT:
        for (size_t i = 0; i < column->type->field_count; i++) {
            silt_duck_export(column->children[i], start, count,
                             silt_duck.struct_vector_get_child(to, i));
        }
        break;
    default: export_fixed(column, start, count, silt_duck.vector_get_data(to));
    }
    if (column->null_count) export_validity(column, start, count, to);
}

/* From DuckDB. What lies under a NULL is garbage there, and a list's elements may lie anywhere in
 * its child. So each level is read through a list of rows, in which NULLs are marked. */

#define NULL_ROW SIZE_MAX

#define GATHER(to_type, from_type, divisor)                                                        \
    for (size_t i = 0; i < count; i++) {                                                           \
        SILT_VALUES(to_type, to)                                                                   \
        [i] = rows[i] == NULL_ROW ? 0 : (to_type)(((const from_type *)from)[rows[i]] / (divisor)); \
    }

/* DuckDB aligns 128-bit values to 8 bytes only. */
__extension__ typedef __int128 loose_i128 __attribute__((aligned(8)));

static void import_fixed(const void *from, const size_t *rows, size_t count, silt_column *to) {
    switch (layout_of(to->type)) {
    case DECIMAL_16: GATHER(int64_t, int16_t, 1) return;
    case DECIMAL_32: GATHER(int64_t, int32_t, 1) return;
    case TIME_MICROS: GATHER(int32_t, int64_t, 1000) return;
    case SAME: break;
    }
    switch (silt_storage_width(to->type->storage)) {
    case 1: GATHER(int8_t, int8_t, 1) break;
    case 2: GATHER(int16_t, int16_t, 1) break;
    case 4: GATHER(int32_t, int32_t, 1) break;
    case 8: GATHER(int64_t, int64_t, 1) break;
    default: GATHER(silt_i128, loose_i128, 1) break;
    }
}

static void import_bytes(const duck_string *from, const size_t *rows, size_t count,
                         silt_column *to) {
    for (size_t i = 0; i < count; i++) {
        if (rows[i] != NULL_ROW) {
            const duck_string *value = &from[rows[i]];
            size_t size = value->small.size;
            silt_buf_add(&to->bytes,
                         size > DUCK_INLINE_BYTES ? value->large.bytes : value->small.bytes, size);
        }
        to->offsets[i + 1] = (int64_t)to->bytes.size;
    }
}

static void import_rows(duck_vector from, const size_t *chosen, size_t count, silt_column *to);

static void import_lists(duck_vector from, const size_t *rows, size_t count, silt_column *to) {
    const duck_list_entry *entries = silt_duck.vector_get_data(from);
    SILT_AUTO_VEC SILT_VEC(size_t) elements = {0};
    for (size_t i = 0; i < count; i++) {
        duck_list_entry entry = rows[i] == NULL_ROW ? (duck_list_entry){0} : entries[rows[i]];
        SILT_RESERVE(&elements, elements.count + entry.length);
        for (size_t k = 0; k < entry.length; k++)
            elements.items[elements.count++] = entry.offset + k;
        to->offsets[i + 1] = (int64_t)elements.count;
    }
    import_rows(silt_duck.list_vector_get_child(from), elements.items, elements.count,
                to->children[0]);
}

/* Fills an empty column. With no `chosen` rows it takes the first `count`. */
static void import_rows(duck_vector from, const size_t *chosen, size_t count, silt_column *to) {
    if (!count) return;
    silt_column_reserve(to, count);
    to->length = count;
    silt_storage storage = to->type->storage;
    const uint64_t *validity = silt_duck.vector_get_validity(from);
    const void *data = storage == SILT_STRUCT ? NULL : silt_duck.vector_get_data(from);
    if (storage < SILT_BYTES && !chosen && !validity && layout_of(to->type) == SAME) {
        memcpy(to->values, data, count * silt_storage_width(storage));
        return;
    }
    SILT_AUTO_FREE size_t *rows = silt_realloc(NULL, count, sizeof *rows);
    for (size_t i = 0; i < count; i++) {
        size_t row = chosen ? chosen[i] : i;
        bool is_null = row == NULL_ROW || (validity && !(validity[row / 64] >> (row % 64) & 1));
        rows[i] = is_null ? NULL_ROW : row;
    }
    if (storage == SILT_BYTES) {
        import_bytes(data, rows, count, to);
    } else if (storage == SILT_LIST) {
        import_lists(from, rows, count, to);
    } else if (storage == SILT_STRUCT) {
        for (size_t i = 0; i < to->type->field_count; i++) {
            import_rows(silt_duck.struct_vector_get_child(from, i), rows, count, to->children[i]);
        }
    } else {
        import_fixed(data, rows, count, to);
    }
    for (size_t i = 0; i < count; i++) {
        if (rows[i] == NULL_ROW) silt_column_set_null(to, i);
    }
}

silt_column *silt_duck_import(duck_vector from, const silt_type *type, size_t count) {
    silt_column *column = silt_column_new(type, count);
    import_rows(from, NULL, count, column);
    return column;
}

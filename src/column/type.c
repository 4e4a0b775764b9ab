#include "column/type.h"

#include "base/map.h"
#include "base/thread.h"
#include "column/type_name.h"

typedef struct {
    silt_type type;
    const char *name;
} interned_type;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static silt_map types;
static silt_arena memory;

static void add_optional_text(silt_buf *key, const char *text) {
    silt_buf_add_char(key, text ? 1 : 0);
    if (text) silt_buf_add(key, text, strlen(text) + 1);
}

static void identify(const silt_type *type, silt_buf *key) {
    int64_t head[] = {type->kind, type->nullable, type->precision, type->scale,
                      (intptr_t)type->element};
    silt_buf_add(key, head, sizeof head);
    for (size_t i = 0; i < type->field_count; i++) {
        const silt_field *field = &type->fields[i];
        int64_t numbers[] = {(intptr_t)field->type, field->id};
        silt_buf_add(key, numbers, sizeof numbers);
        add_optional_text(key, field->name);
        add_optional_text(key, field->description);
        add_optional_text(key, field->default_value);
    }
}

static silt_storage storage_of(const silt_type *type) {
    switch (type->kind) {
    case SILT_BOOLEAN:
    case SILT_TINYINT: return SILT_I8;
    case SILT_SMALLINT: return SILT_I16;
    case SILT_INT:
    case SILT_DATE:
    case SILT_TIME: return SILT_I32;
    case SILT_BIGINT: return SILT_I64;
    case SILT_FLOAT: return SILT_F32;
    case SILT_DOUBLE: return SILT_F64;
    case SILT_DECIMAL: return type->precision <= 18 ? SILT_I64 : SILT_I128;
    case SILT_TIMESTAMP:
    case SILT_TIMESTAMP_LTZ: return type->precision <= 6 ? SILT_I64 : SILT_I128;
    case SILT_ARRAY:
    case SILT_MAP:
    case SILT_MULTISET: return SILT_LIST;
    case SILT_ROW: return SILT_STRUCT;
    default: return SILT_BYTES;
    }
}

static const char *keep(const char *text) {
    return text ? silt_arena_copy(&memory, text, strlen(text)) : NULL;
}

static const silt_type *intern(silt_type wanted) {
    SILT_LOCAL(silt_buf) key = {0};
    identify(&wanted, &key);
    SILT_LOCK(&lock);
    silt_map_entry *entry = silt_map_entry_for(&types, silt_buf_slice(&key));
    if (entry->value) return entry->value;

    silt_field *fields = SILT_ARENA_NEW(&memory, silt_field, wanted.field_count);
    for (size_t i = 0; i < wanted.field_count; i++) {
        const silt_field *field = &wanted.fields[i];
        fields[i] = (silt_field){keep(field->name), field->type, field->id,
                                 keep(field->description), keep(field->default_value)};
    }
    interned_type *interned = SILT_ARENA_NEW(&memory, interned_type, 1);
    interned->type = wanted;
    interned->type.fields = fields;
    interned->type.storage = storage_of(&wanted);
    entry->value = interned;
    return &interned->type;
}

const char *silt_type_name(const silt_type *type) {
    SILT_LOCK(&lock);
    interned_type *interned = (interned_type *)type;
    if (!interned->name) {
        SILT_LOCAL(silt_buf) name = {0};
        silt_type_print(type, &name);
        interned->name = keep(silt_buf_text(&name));
    }
    return interned->name;
}

const silt_type *silt_type_of(silt_kind kind) {
    SILT_ASSERT(kind < SILT_ARRAY);
    static const int32_t usual_precision[SILT_ARRAY] = {
        [SILT_DECIMAL] = 10,      [SILT_CHAR] = 1,
        [SILT_BINARY] = 1,        [SILT_VARCHAR] = SILT_UNBOUNDED,
        [SILT_TIMESTAMP] = 6,     [SILT_VARBINARY] = SILT_UNBOUNDED,
        [SILT_TIMESTAMP_LTZ] = 6,
    };
    return silt_type_sized(kind, usual_precision[kind]);
}

const silt_type *silt_type_sized(silt_kind kind, int32_t precision) {
    return intern((silt_type){.kind = kind, .nullable = true, .precision = precision});
}

const silt_type *silt_type_decimal(int32_t precision, int32_t scale) {
    SILT_ASSERT(precision >= 1 && precision <= 38 && scale >= 0 && scale <= precision);
    return intern((silt_type){
        .kind = SILT_DECIMAL, .nullable = true, .precision = precision, .scale = scale});
}

static const silt_type *list_of(silt_kind kind, const silt_type *element) {
    return intern((silt_type){.kind = kind, .nullable = true, .element = element});
}

static const silt_type *entry_of(const silt_type *key, const silt_type *value) {
    silt_field fields[] = {{.name = "key", .type = key}, {.name = "value", .type = value}};
    return silt_type_not_null(silt_type_row(fields, 2));
}

const silt_type *silt_type_array(const silt_type *element) {
    return list_of(SILT_ARRAY, element);
}

const silt_type *silt_type_map(const silt_type *key, const silt_type *value) {
    return list_of(SILT_MAP, entry_of(key, value));
}

const silt_type *silt_type_multiset(const silt_type *element) {
    return list_of(SILT_MULTISET, entry_of(element, silt_type_not_null(silt_type_of(SILT_INT))));
}

const silt_type *silt_type_row(const silt_field *fields, size_t count) {
    return intern(
        (silt_type){.kind = SILT_ROW, .nullable = true, .fields = fields, .field_count = count});
}

const silt_type *silt_type_with_nullable(const silt_type *type, bool nullable) {
    if (type->nullable == nullable) return type;
    silt_type changed = *type;
    changed.nullable = nullable;
    return intern(changed);
}

const silt_type *silt_type_with_element(const silt_type *list, const silt_type *element) {
    silt_type changed = *list;
    changed.element = element;
    return intern(changed);
}

silt_status silt_type_checked(silt_kind kind, int64_t precision, int64_t scale,
                              const silt_type **out, silt_error *err) {
    int64_t least = 0, most = 0;
    if (kind == SILT_DECIMAL) {
        least = 1, most = 38;
    } else if (kind >= SILT_CHAR && kind <= SILT_VARBINARY) {
        least = 1, most = SILT_UNBOUNDED;
    } else if (kind >= SILT_TIME && kind <= SILT_TIMESTAMP_LTZ) {
        most = 9;
    }
    if (precision < least || precision > most) {
        return silt_fail(err, SILT_EINVALID, "the %s of %s must be from %ld to %ld, not %ld",
                         most == SILT_UNBOUNDED ? "length" : "precision", silt_kind_name(kind),
                         least, most, precision);
    }
    if (scale < 0 || scale > (kind == SILT_DECIMAL ? precision : 0)) {
        return silt_fail(err, SILT_EINVALID, "%s(%ld) cannot have the scale %ld",
                         silt_kind_name(kind), precision, scale);
    }
    *out = kind == SILT_DECIMAL ? silt_type_decimal((int32_t)precision, (int32_t)scale)
                                : silt_type_sized(kind, (int32_t)precision);
    return SILT_OK;
}

const silt_type *silt_type_project(const silt_type *row, const size_t *columns, size_t count) {
    SILT_AUTO_FREE silt_field *fields = SILT_NEW_ARRAY(silt_field, count);
    for (size_t i = 0; i < count; i++) fields[i] = row->fields[columns[i]];
    return silt_type_row(fields, count);
}

ssize_t silt_type_find_field(const silt_type *row, const char *name) {
    for (size_t i = 0; i < row->field_count; i++) {
        if (strcmp(row->fields[i].name, name) == 0) return (ssize_t)i;
    }
    return -1;
}

ssize_t silt_type_find_field_id(const silt_type *row, int32_t id) {
    for (size_t i = 0; i < row->field_count; i++) {
        if (row->fields[i].id == id) return (ssize_t)i;
    }
    return -1;
}

bool silt_type_same_values(const silt_type *a, const silt_type *b) {
    if (a == b) return true;
    if (a->kind != b->kind || a->precision != b->precision || a->scale != b->scale ||
        a->field_count != b->field_count) {
        return false;
    }
    for (size_t i = 0; i < a->field_count; i++) {
        if (!silt_type_same_values(a->fields[i].type, b->fields[i].type)) return false;
    }
    return !a->element || silt_type_same_values(a->element, b->element);
}

#define POWERS_OF(base)                                                                            \
    (base), (base) * 10, (base) * 100, (base) * 1000, (base) * 10000, (base) * 100000,             \
        (base) * 1000000, (base) * 10000000, (base) * 100000000, (base) * 1000000000,              \
        (base) * 10000000000, (base) * 100000000000, (base) * 1000000000000
#define TEN_TO_13 ((silt_i128)10000000000000)

silt_i128 silt_pow10(int32_t exponent) {
    static const silt_i128 powers[] = {POWERS_OF((silt_i128)1), POWERS_OF(TEN_TO_13),
                                       POWERS_OF(TEN_TO_13 * TEN_TO_13)};
    SILT_ASSERT(exponent >= 0 && exponent <= 38);
    return powers[exponent];
}

#include "source/mysql/schema/table.h"

#include "base/utf8.h"

/* In the order of silt_mysql_kind. These names are stored. */
static const char *const kind_names[] = {"integer", "float",    "double", "decimal",  "bit",
                                         "year",    "date",     "time",   "datetime", "timestamp",
                                         "char",    "varchar",  "text",   "enum",     "set",
                                         "json",    "geometry", "vector", "uuid",     "inet"};

silt_mysql_table *silt_mysql_table_new(void) {
    silt_mysql_table *table = SILT_NEW(silt_mysql_table);
    table->key_name = table->charset = "";
    return table;
}

void silt_mysql_table_free(silt_mysql_table *table) {
    if (!table) return;
    SILT_VEC_CLEAR(&table->columns);
    SILT_VEC_CLEAR(&table->key);
    silt_arena_clear(&table->arena);
    free(table);
}

const char *silt_mysql_table_keep(silt_mysql_table *table, const char *text) {
    return text ? silt_arena_copy(&table->arena, text, strlen(text)) : NULL;
}

silt_mysql_column silt_mysql_table_adopt(silt_mysql_table *table, const silt_mysql_column *column) {
    silt_mysql_column copy = *column;
    copy.name = silt_mysql_table_keep(table, column->name);
    copy.charset = silt_mysql_table_keep(table, column->charset);
    copy.comment = silt_mysql_table_keep(table, column->comment);
    copy.labels = SILT_ARENA_NEW(&table->arena, const char *, column->label_count);
    for (size_t i = 0; i < column->label_count; i++) {
        copy.labels[i] = silt_mysql_table_keep(table, column->labels[i]);
    }
    return copy;
}

ssize_t silt_mysql_table_find(const silt_mysql_table *table, const char *name) {
    SILT_EACH(column, &table->columns) {
        if (strcasecmp(column->name, name) == 0) return column - table->columns.items;
    }
    return -1;
}

bool silt_mysql_table_is_key(const silt_mysql_table *table, size_t column) {
    SILT_EACH(part, &table->key) {
        if (*part == column) return true;
    }
    return false;
}

static bool keeps_string(const silt_mysql_column *from, const silt_mysql_column *to) {
    bool recoded = strcmp(from->charset, to->charset) != 0;
    if (recoded && (silt_mysql_is_binary(from) || strcmp(to->charset, "utf8mb4") != 0)) {
        return false;
    }
    if (to->kind == SILT_MYSQL_TEXT) {
        /* These are limited in bytes, and a character may take four. */
        int64_t room = (1LL << (8 * to->size)) - 1;
        if (from->kind == SILT_MYSQL_TEXT) return to->size >= from->size + recoded;
        return room >= SILT_MIN((int64_t)from->size * 4, recoded ? INT32_MAX : UINT16_MAX);
    }
    if (from->kind == SILT_MYSQL_TEXT || to->size < from->size) return false;
    if (to->kind == SILT_MYSQL_VARCHAR) return true;
    /* CHAR drops trailing spaces, and BINARY pads with zeros. */
    return from->kind == SILT_MYSQL_CHAR && (to->size == from->size || !silt_mysql_is_binary(to));
}

static bool keeps_labels(const silt_mysql_column *from, const silt_mysql_column *to) {
    if (to->label_count < from->label_count) return false;
    for (size_t i = 0; i < from->label_count; i++) {
        const char *old = from->labels[i], *new = to->labels[i];
        if (!old || !new || strcmp(old, new) != 0) return false;
    }
    return true;
}

bool silt_mysql_keeps_values(const silt_mysql_column *from, const silt_mysql_column *to) {
    /* Outside strict mode NULL turns into zero, and AUTO_INCREMENT renumbers zeros. */
    if ((from->nullable && !to->nullable) || (to->auto_increment && !from->auto_increment)) {
        return false;
    }
    if (silt_mysql_is_string(from) && silt_mysql_is_string(to)) return keeps_string(from, to);
    if (from->kind == SILT_MYSQL_FLOAT && to->kind == SILT_MYSQL_DOUBLE) {
        return to->size == 0 && from->is_unsigned >= to->is_unsigned;
    }
    if (from->kind != to->kind || (to->is_unsigned && !from->is_unsigned)) return false;
    switch (from->kind) {
    case SILT_MYSQL_INTEGER: return to->size >= from->size + (from->is_unsigned > to->is_unsigned);
    case SILT_MYSQL_FLOAT:
    case SILT_MYSQL_DOUBLE:
        return to->size == 0 || (to->size == from->size && to->scale == from->scale);
    case SILT_MYSQL_DECIMAL:
        return to->scale >= from->scale && to->size - to->scale >= from->size - from->scale;
    case SILT_MYSQL_ENUM:
    case SILT_MYSQL_SET: return keeps_labels(from, to);
    case SILT_MYSQL_INET: return to->size == from->size;
    default: return to->size >= from->size && to->scale >= from->scale;
    }
}

bool silt_mysql_column_is_valid(const silt_mysql_column *column) {
    int32_t size = column->size, scale = column->scale;
    if (size < 0 || scale < 0) return false;
    if ((silt_mysql_is_string(column) || silt_mysql_has_labels(column)) && !column->charset) {
        return false;
    }
    switch (column->kind) {
    case SILT_MYSQL_INTEGER: return (size >= 1 && size <= 4) || size == 8;
    case SILT_MYSQL_DECIMAL: return size >= 1 && size <= 65 && scale <= SILT_MIN(size, 38);
    case SILT_MYSQL_BIT: return size >= 1 && size <= 64;
    case SILT_MYSQL_TIME:
    case SILT_MYSQL_DATETIME:
    case SILT_MYSQL_TIMESTAMP: return scale <= 6;
    case SILT_MYSQL_CHAR: return size <= UINT8_MAX;
    case SILT_MYSQL_VARCHAR: return size <= UINT16_MAX;
    case SILT_MYSQL_TEXT: return size >= 1 && size <= 4;
    case SILT_MYSQL_ENUM: return column->label_count <= UINT16_MAX;
    case SILT_MYSQL_SET: return column->label_count <= 64;
    case SILT_MYSQL_UUID: return size == 16;
    case SILT_MYSQL_INET: return size == 4 || size == 16;
    default: return true;
    }
}

bool silt_mysql_table_is_storable(const silt_mysql_table *table) {
    SILT_EACH(column, &table->columns) {
        if (!silt_utf8_is_valid(silt_slice_of(column->name))) return false;
    }
    return table->columns.count && silt_utf8_is_valid(silt_slice_of(table->key_name));
}

/* Members that are zero or false are left out: every snapshot holds a copy. */
static json_t *column_to_json(const silt_mysql_column *column) {
    json_t *json = json_pack("{ss ss ss*}", "name", column->name, "type", kind_names[column->kind],
                             "charset", column->charset);
    if (column->size) json_object_set_new(json, "size", json_integer(column->size));
    if (column->scale) json_object_set_new(json, "scale", json_integer(column->scale));
    if (column->is_unsigned) json_object_set_new(json, "unsigned", json_true());
    if (column->nullable) json_object_set_new(json, "nullable", json_true());
    if (column->auto_increment) json_object_set_new(json, "auto_increment", json_true());
    if (column->is_generated) json_object_set_new(json, "generated", json_true());
    if (column->is_boolean) json_object_set_new(json, "boolean", json_true());
    if (column->is_compressed) json_object_set_new(json, "compressed", json_true());
    if (silt_mysql_has_labels(column)) {
        json_t *labels = json_array();
        for (size_t i = 0; i < column->label_count; i++) {
            json_array_append_new(labels, json_pack("s?", column->labels[i]));
        }
        json_object_set_new(json, "labels", labels);
    }
    return json;
}

json_t *silt_mysql_table_to_json(const silt_mysql_table *table) {
    json_t *columns = json_array(), *key = json_array();
    SILT_EACH(column, &table->columns) json_array_append_new(columns, column_to_json(column));
    SILT_EACH(part, &table->key) json_array_append_new(key, json_integer((json_int_t)*part));
    return json_pack("{so so ss ss so*}", "columns", columns, "key", key, "key_name",
                     table->key_name, "charset", table->charset, "hidden_hashes",
                     table->hidden_hashes ? json_integer((json_int_t)table->hidden_hashes) : NULL);
}

static bool add_stored_column(silt_mysql_table *table, const json_t *json) {
    const char *type = silt_json_text(json, "type");
    size_t kind = 0;
    while (type && kind < SILT_COUNT(kind_names) && strcmp(type, kind_names[kind]) != 0) kind++;
    const json_t *labels = json_object_get(json, "labels");
    silt_mysql_column column = {
        .name = silt_mysql_table_keep(table, silt_json_text(json, "name")),
        .kind = (silt_mysql_kind)kind,
        .size = (int32_t)silt_json_int(json, "size", 0),
        .scale = (int32_t)silt_json_int(json, "scale", 0),
        .is_unsigned = json_object_get(json, "unsigned"),
        .nullable = json_object_get(json, "nullable"),
        .auto_increment = json_object_get(json, "auto_increment"),
        .is_generated = json_object_get(json, "generated"),
        .is_boolean = json_object_get(json, "boolean"),
        .is_compressed = json_object_get(json, "compressed"),
        .charset = silt_mysql_table_keep(table, silt_json_text(json, "charset")),
        .labels = SILT_ARENA_NEW(&table->arena, const char *, json_array_size(labels)),
        .label_count = json_array_size(labels),
    };
    for (size_t i = 0; i < column.label_count; i++) {
        const char *label = json_string_value(json_array_get(labels, i));
        column.labels[i] = silt_mysql_table_keep(table, label);
    }
    SILT_PUSH(&table->columns, column);
    return column.name && type && kind < SILT_COUNT(kind_names) &&
           silt_mysql_column_is_valid(&column);
}

silt_status silt_mysql_table_of_json(const json_t *json, silt_mysql_table **out, silt_error *err) {
    SILT_AUTO(silt_mysql_table) table = silt_mysql_table_new();
    const json_t *columns = json_object_get(json, "columns"), *key = json_object_get(json, "key");
    table->key_name = silt_mysql_table_keep(table, silt_json_text(json, "key_name"));
    table->charset = silt_mysql_table_keep(table, silt_json_text(json, "charset"));
    table->hidden_hashes = (uint8_t)silt_json_int(json, "hidden_hashes", 0);
    bool is_sound = table->key_name && table->charset && json_array_size(columns) > 0;
    for (size_t i = 0; i < json_array_size(columns); i++) {
        is_sound &= add_stored_column(table, json_array_get(columns, i));
    }
    for (size_t i = 0; i < json_array_size(key); i++) {
        size_t part = (size_t)json_integer_value(json_array_get(key, i));
        is_sound &= part < table->columns.count;
        SILT_PUSH(&table->key, part);
    }
    if (!is_sound) return silt_fail(err, SILT_ECORRUPT, "the stored MySQL schema is damaged");
    *out = SILT_TAKE(table);
    return SILT_OK;
}

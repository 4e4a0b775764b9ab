#include "source/mysql/schema/definition.h"

#include <ctype.h>

#include "base/utf8.h"

static const struct {
    const char *names;
    silt_mysql_kind kind;
    int32_t size;
    const char *charset;
} types[] = {
    {"TINYINT INT1 BOOL BOOLEAN", SILT_MYSQL_INTEGER, 1, NULL},
    {"SMALLINT INT2", SILT_MYSQL_INTEGER, 2, NULL},
    {"MEDIUMINT MIDDLEINT INT3", SILT_MYSQL_INTEGER, 3, NULL},
    {"INT INTEGER INT4", SILT_MYSQL_INTEGER, 4, NULL},
    {"BIGINT INT8", SILT_MYSQL_INTEGER, 8, NULL},
    {"FLOAT FLOAT4", SILT_MYSQL_FLOAT, 0, NULL},
    {"DOUBLE FLOAT8 REAL", SILT_MYSQL_DOUBLE, 0, NULL},
    {"DECIMAL DEC NUMERIC FIXED", SILT_MYSQL_DECIMAL, 10, NULL},
    {"BIT", SILT_MYSQL_BIT, 1, NULL},
    {"YEAR", SILT_MYSQL_YEAR, 0, NULL},
    {"DATE", SILT_MYSQL_DATE, 0, NULL},
    {"TIME", SILT_MYSQL_TIME, 0, NULL},
    {"DATETIME", SILT_MYSQL_DATETIME, 0, NULL},
    {"TIMESTAMP", SILT_MYSQL_TIMESTAMP, 0, NULL},
    {"CHAR CHARACTER", SILT_MYSQL_CHAR, 1, NULL},
    {"NCHAR", SILT_MYSQL_CHAR, 1, "utf8"},
    {"BINARY", SILT_MYSQL_CHAR, 1, "binary"},
    {"VARCHAR", SILT_MYSQL_VARCHAR, 0, NULL},
    {"NVARCHAR", SILT_MYSQL_VARCHAR, 0, "utf8"},
    {"VARBINARY", SILT_MYSQL_VARCHAR, 0, "binary"},
    {"TINYTEXT", SILT_MYSQL_TEXT, 1, NULL},
    {"TEXT", SILT_MYSQL_TEXT, 2, NULL},
    {"MEDIUMTEXT", SILT_MYSQL_TEXT, 3, NULL},
    {"LONGTEXT", SILT_MYSQL_TEXT, 4, NULL},
    {"TINYBLOB", SILT_MYSQL_TEXT, 1, "binary"},
    {"BLOB", SILT_MYSQL_TEXT, 2, "binary"},
    {"MEDIUMBLOB", SILT_MYSQL_TEXT, 3, "binary"},
    {"LONGBLOB", SILT_MYSQL_TEXT, 4, "binary"},
    {"ENUM", SILT_MYSQL_ENUM, 0, NULL},
    {"SET", SILT_MYSQL_SET, 0, NULL},
    {"JSON", SILT_MYSQL_JSON, 0, NULL},
    {"GEOMETRY POINT LINESTRING POLYGON MULTIPOINT MULTILINESTRING MULTIPOLYGON GEOMETRYCOLLECTION "
     "GEOMCOLLECTION",
     SILT_MYSQL_GEOMETRY, 0, NULL},
    {"VECTOR", SILT_MYSQL_VECTOR, 2048, NULL},
    {"UUID", SILT_MYSQL_UUID, 16, NULL},
    {"INET4", SILT_MYSQL_INET, 4, NULL},
    {"INET6", SILT_MYSQL_INET, 16, NULL},
};

enum { MAX_FLOAT_BITS = 24 };

static bool parse_labels(silt_ddl_lexer *lexer, silt_mysql_column *column) {
    SILT_AUTO_VEC SILT_VEC(const char *) labels = {0};
    do {
        size_t size = 0;
        char *label = silt_ddl_take_string(lexer, &size);
        if (!label) return false;
        if (strlen(label) != size || !silt_utf8_is_valid((silt_slice){label, size})) return false;
        SILT_PUSH(&labels, label);
    } while (silt_ddl_accept(lexer, ","));
    column->label_count = labels.count;
    column->labels = SILT_ARENA_NEW(lexer->arena, const char *, labels.count);
    for (size_t i = 0; i < labels.count; i++) column->labels[i] = labels.items[i];
    return true;
}

static bool parse_sizes(silt_ddl_lexer *lexer, silt_ddl_column *out) {
    silt_mysql_column *column = &out->column;
    int32_t first = 0, second = 0;
    if (!silt_ddl_take_number(lexer, &first)) return false;
    bool has_second = silt_ddl_accept(lexer, ",");
    if (has_second && !silt_ddl_take_number(lexer, &second)) return false;
    switch (column->kind) {
    case SILT_MYSQL_INTEGER: column->is_boolean = column->size == 1 && first == 1; break;
    case SILT_MYSQL_YEAR: return first != 2; /* whose results lack the century */
    case SILT_MYSQL_TIME:
    case SILT_MYSQL_DATETIME:
    case SILT_MYSQL_TIMESTAMP: column->scale = first; break;
    case SILT_MYSQL_TEXT: out->is_uncertain = true; break; /* the server picks a type that fits */
    default:
        if (column->kind == SILT_MYSQL_FLOAT && !has_second) {
            if (first > MAX_FLOAT_BITS) column->kind = SILT_MYSQL_DOUBLE;
        } else {
            column->size = first;
            column->scale = second;
        }
    }
    return true;
}

static bool parse_type(silt_ddl_lexer *lexer, silt_ddl_column *out) {
    size_t i = 0;
    while (i < SILT_COUNT(types) && !silt_ddl_is(lexer, types[i].names)) i++;
    if (i == SILT_COUNT(types)) return false;
    silt_mysql_column *column = &out->column;
    column->kind = types[i].kind;
    column->size = types[i].size;
    column->charset = types[i].charset;
    column->is_boolean = silt_ddl_is(lexer, "BOOL BOOLEAN");
    if (silt_ddl_is(lexer, "REAL") && lexer->sql_mode & SILT_MODE_REAL_AS_FLOAT) {
        column->kind = SILT_MYSQL_FLOAT;
    }
    if (column->kind == SILT_MYSQL_JSON && lexer->sql_mode & SILT_MODE_MARIADB) {
        column->kind = SILT_MYSQL_TEXT; /* there it is a name for LONGTEXT */
        column->size = 4;
        column->charset = "utf8mb4";
    }
    silt_ddl_advance(lexer);
    silt_ddl_accept(lexer, "PRECISION");
    if (silt_ddl_accept(lexer, "VARYING")) column->kind = SILT_MYSQL_VARCHAR;
    if (!silt_ddl_accept(lexer, "(")) return true;
    return (silt_mysql_has_labels(column) ? parse_labels(lexer, column)
                                          : parse_sizes(lexer, out)) &&
           silt_ddl_accept(lexer, ")");
}

const char *silt_ddl_take_charset(silt_ddl_lexer *lexer) {
    if (!silt_ddl_accept(lexer, "CHARSET COLLATE") &&
        !silt_ddl_accept_both(lexer, "CHARACTER CHAR", "SET")) {
        return NULL;
    }
    silt_ddl_accept(lexer, "=");
    if (silt_ddl_is(lexer, "DEFAULT")) return NULL;
    char *name = silt_ddl_take_name(lexer);
    if (!name) name = silt_ddl_take_string(lexer, NULL);
    if (!name) return NULL;
    /* Every collation's name starts with its character set's. What is left is safe in a query. */
    char *c = name;
    for (; isalnum((uint8_t)*c); c++) *c = (char)tolower((uint8_t)*c);
    *c = '\0';
    if (strcmp(name, "uca1400") == 0)
        return NULL; /* but for these of MariaDB's, which fit several */
    return strcmp(name, "utf8mb3") == 0 ? "utf8" : name;
}

/* A literal such as -1.5, _utf8'x' or b'1', a call such as NOW(3), or an expression in brackets. */
static void skip_value(silt_ddl_lexer *lexer) {
    silt_ddl_accept(lexer, "- +");
    if (!silt_ddl_is(lexer, ".")) silt_ddl_skip(lexer);
    if (silt_ddl_accept(lexer, ".") && lexer->token == SILT_DDL_WORD &&
        isdigit((uint8_t)lexer->text.data[0])) {
        silt_ddl_advance(lexer);
    }
    while (lexer->token == SILT_DDL_STRING || silt_ddl_is(lexer, "(")) silt_ddl_skip(lexer);
}

static void parse_comment(silt_ddl_lexer *lexer, silt_mysql_column *column) {
    const char *comment = silt_ddl_take_string(lexer, NULL);
    if (comment && *comment && silt_utf8_is_valid(silt_slice_of(comment))) {
        column->comment = comment;
    }
}

static void parse_attribute(silt_ddl_lexer *lexer, silt_ddl_column *out, bool *says_nullability) {
    silt_mysql_column *column = &out->column;
    const char *charset = silt_ddl_take_charset(lexer);
    if (charset) {
        if (!column->charset) column->charset = charset;
    } else if (silt_ddl_accept(lexer, "UNSIGNED ZEROFILL")) {
        column->is_unsigned = true;
        column->is_boolean = false;
    } else if (silt_ddl_is(lexer, "NULL") || silt_ddl_accept_both(lexer, "NOT", "NULL")) {
        column->nullable = silt_ddl_accept(lexer, "NULL");
        *says_nullability = true;
    } else if (silt_ddl_accept(lexer, "DEFAULT")) {
        out->has_default = !silt_ddl_is(lexer, "NULL");
        out->at_default = *lexer;
        skip_value(lexer);
    } else if (silt_ddl_accept_both(lexer, "ON", "UPDATE") ||
               silt_ddl_accept(lexer, "CHECK SRID")) {
        skip_value(lexer);
    } else if (silt_ddl_accept(lexer, "COMPRESSED")) {
        column->is_compressed = out->is_uncertain = true;
    } else if (silt_ddl_accept(lexer, "AUTO_INCREMENT")) {
        column->auto_increment = true;
        column->nullable = false;
    } else if (silt_ddl_accept(lexer, "COMMENT")) {
        parse_comment(lexer, column);
    } else if (silt_ddl_accept(lexer, "AS")) {
        column->is_generated = true;
        silt_ddl_skip(lexer);
    } else if (silt_ddl_accept(lexer, "UNIQUE")) {
        silt_ddl_accept(lexer, "KEY");
    } else if (silt_ddl_accept(lexer, "PRIMARY KEY")) {
        out->is_primary = true;
    } else if (!silt_ddl_accept(lexer, "SIGNED BINARY VISIBLE INVISIBLE GENERATED ALWAYS VIRTUAL "
                                       "STORED PERSISTENT")) {
        out->is_uncertain = true;
        silt_ddl_skip(lexer);
    }
}

bool silt_ddl_parse_column(silt_ddl_lexer *lexer, silt_ddl_column *out) {
    *out = (silt_ddl_column){.column = {.name = silt_ddl_take_name(lexer), .nullable = true}};
    silt_ddl_lexer at_type = *lexer;
    if (!out->column.name || !silt_utf8_is_valid(silt_slice_of(out->column.name)) ||
        !parse_type(lexer, out)) {
        *lexer = at_type;
        return false;
    }
    bool says_nullability = false;
    while (!silt_ddl_at_item_end(lexer) && !silt_ddl_is(lexer, "FIRST AFTER")) {
        parse_attribute(lexer, out, &says_nullability);
    }
    /* It depends on explicit_defaults_for_timestamp. */
    if (out->column.kind == SILT_MYSQL_TIMESTAMP && !says_nullability) out->is_uncertain = true;
    return true;
}

/* As the server does, except in the binary character set. The texts are the lexer's copies. */
static void trim_labels(silt_mysql_column *column) {
    if (!column->charset || strcmp(column->charset, "binary") == 0) return;
    for (size_t i = 0; i < column->label_count; i++) {
        char *label = (char *)column->labels[i];
        for (size_t size = strlen(label); size && label[size - 1] == ' ';) label[--size] = '\0';
    }
}

bool silt_ddl_finish_column(silt_mysql_column *column, const char *table_charset) {
    if (!silt_mysql_is_string(column) && !silt_mysql_has_labels(column)) {
        column->charset = NULL;
    } else if (!column->charset && *table_charset) {
        column->charset = table_charset;
    }
    if (!silt_mysql_column_is_valid(column)) return false;
    trim_labels(column);
    return true;
}

bool silt_ddl_at_constraint(const silt_ddl_lexer *lexer) {
    return silt_ddl_is(lexer, "CONSTRAINT PRIMARY UNIQUE FOREIGN CHECK INDEX KEY FULLTEXT SPATIAL");
}

const char *silt_ddl_take_constraint_name(silt_ddl_lexer *lexer) {
    if (!silt_ddl_accept(lexer, "CONSTRAINT") || silt_ddl_at_constraint(lexer)) return NULL;
    return silt_ddl_take_name(lexer);
}

/* Data types, in every spelling that Flink takes. */
#include "base/map.h"
#include "sql/syntax/parser.h"

enum { NO_SIZE = -1 };

/* A name comes before those that it starts with. */
static const struct {
    const char *name;
    silt_kind kind;
    int32_t size; /* when none is written */
    bool takes_size;
} scalars[] = {
    {"BOOLEAN", SILT_BOOLEAN, NO_SIZE, false},
    {"TINYINT", SILT_TINYINT, NO_SIZE, false},
    {"SMALLINT", SILT_SMALLINT, NO_SIZE, false},
    {"INT", SILT_INT, NO_SIZE, false},
    {"INTEGER", SILT_INT, NO_SIZE, false},
    {"BIGINT", SILT_BIGINT, NO_SIZE, false},
    {"FLOAT", SILT_FLOAT, NO_SIZE, false},
    {"REAL", SILT_FLOAT, NO_SIZE, false},
    {"DOUBLE PRECISION", SILT_DOUBLE, NO_SIZE, false},
    {"DOUBLE", SILT_DOUBLE, NO_SIZE, false},
    {"DECIMAL", SILT_DECIMAL, 10, true},
    {"DEC", SILT_DECIMAL, 10, true},
    {"NUMERIC", SILT_DECIMAL, 10, true},
    {"STRING", SILT_VARCHAR, SILT_UNBOUNDED, false},
    {"VARCHAR", SILT_VARCHAR, SILT_UNBOUNDED, true},
    {"CHARACTER VARYING", SILT_VARCHAR, SILT_UNBOUNDED, true},
    {"CHARACTER", SILT_CHAR, 1, true},
    {"CHAR", SILT_CHAR, 1, true},
    {"BYTES", SILT_VARBINARY, SILT_UNBOUNDED, false},
    {"VARBINARY", SILT_VARBINARY, SILT_UNBOUNDED, true},
    {"BINARY", SILT_BINARY, 1, true},
    {"DATE", SILT_DATE, NO_SIZE, false},
    {"TIME", SILT_TIME, 0, true},
    {"TIMESTAMP", SILT_TIMESTAMP, 6, true},
    {"TIMESTAMP_LTZ", SILT_TIMESTAMP_LTZ, 6, true},
};

/* The names that come along when a MySQL table's definition is pasted. */
static void refuse_mysql_type(silt_parser *p) {
    static const char *const equivalents[][2] = {
        {"TEXT", "STRING"},     {"TINYTEXT", "STRING"},    {"MEDIUMTEXT", "STRING"},
        {"LONGTEXT", "STRING"}, {"JSON", "STRING"},        {"ENUM", "STRING"},
        {"BLOB", "BYTES"},      {"TINYBLOB", "BYTES"},     {"MEDIUMBLOB", "BYTES"},
        {"LONGBLOB", "BYTES"},  {"DATETIME", "TIMESTAMP"}, {"MEDIUMINT", "INT"},
        {"YEAR", "INT"},        {"SIGNED", "BIGINT"},      {"UNSIGNED", "DECIMAL(20, 0)"},
    };
    for (size_t i = 0; i < SILT_COUNT(equivalents); i++) {
        if (silt_sees(p, equivalents[i][0]) &&
            silt_report_at(&p->report, silt_peek(p, 0)->at, SILT_EINVALID,
                           "Flink SQL has no type %s", equivalents[i][0])) {
            silt_error_cure(p->report.err, "use %s", equivalents[i][1]);
        }
    }
}

static const silt_type *parse_scalar(silt_parser *p) {
    size_t at = silt_peek(p, 0)->at, i = 0;
    silt_refuse_any(p, (const char *[]){"INTERVAL", "RAW", "VARIANT", NULL});
    while (i < SILT_COUNT(scalars) && !silt_accept(p, scalars[i].name)) i++;
    const silt_type *type = silt_type_of(SILT_INT);
    if (i == SILT_COUNT(scalars)) {
        refuse_mysql_type(p);
        silt_expected(p, "a data type");
        return type;
    }
    silt_kind kind = scalars[i].kind;
    if (scalars[i].size == NO_SIZE) return silt_type_of(kind);
    int64_t size = scalars[i].size, scale = 0;
    if (scalars[i].takes_size && silt_accept(p, "(")) {
        size = silt_parse_count(p, "a length or precision");
        if (kind == SILT_DECIMAL && silt_accept(p, ",")) scale = silt_parse_count(p, "a scale");
        silt_expect(p, ")");
    }
    if (kind == SILT_TIMESTAMP && silt_accept(p, "WITH LOCAL TIME ZONE")) {
        kind = SILT_TIMESTAMP_LTZ;
    } else if (kind == SILT_TIMESTAMP || kind == SILT_TIME) {
        silt_refuse_any(p, (const char *[]){"WITH TIME ZONE", NULL});
        silt_accept(p, "WITHOUT TIME ZONE");
    }
    silt_error cause;
    const silt_type *checked = NULL;
    silt_status status = silt_type_checked(kind, size, scale, &checked, &cause);
    return silt_report_check(&p->report, at, status, &cause) ? checked : type;
}

static const silt_type *parse_nested(silt_parser *p, int depth);

static const silt_type *parse_row(silt_parser *p, int depth) {
    const char *close = silt_accept(p, "(") ? ")" : ">";
    if (*close == '>') silt_expect(p, "<");
    silt_fields fields = {0};
    SILT_LOCAL(silt_map) seen = {0};
    do {
        silt_name name = silt_parse_any_name(p, "a field name");
        if (silt_map_has(&seen, name.text)) {
            silt_report_at(&p->report, name.at, SILT_EINVALID, "the field `%s` is named twice",
                           name.text);
        }
        silt_map_mark(&seen, name.text);
        silt_field field = {.name = name.text, .type = parse_nested(p, depth + 1)};
        if (silt_accept(p, "COMMENT") || silt_peek(p, 0)->kind == SILT_TOKEN_STRING) {
            field.description = silt_parse_string(p, "a comment");
        }
        SILT_ARENA_PUSH(p->arena, &fields, field);
    } while (silt_accept(p, ","));
    silt_expect(p, close);
    return silt_type_row(fields.items, fields.count);
}

static const silt_type *parse_nullability(silt_parser *p, const silt_type *type) {
    if (silt_accept(p, "NOT NULL")) return silt_type_not_null(type);
    if (!silt_sees(p, "NULL ON")) silt_accept(p, "NULL"); /* that is a clause of JSON_VALUE */
    return type;
}

static const silt_type *parse_collection(silt_parser *p, const char *word, int depth) {
    silt_expect(p, "<");
    const silt_type *type = parse_nested(p, depth + 1);
    if (strcmp(word, "MAP") == 0) {
        silt_expect(p, ",");
        type = silt_type_map(type, parse_nested(p, depth + 1));
    } else {
        type = strcmp(word, "ARRAY") == 0 ? silt_type_array(type) : silt_type_multiset(type);
    }
    silt_expect(p, ">");
    return type;
}

static int type_depth(const silt_type *type) {
    int deepest = type->element ? type_depth(type->element) : 0;
    for (size_t i = 0; i < type->field_count; i++) {
        int depth = type_depth(type->fields[i].type);
        deepest = SILT_MAX(deepest, depth);
    }
    return deepest + 1;
}

static bool is_too_deep(silt_parser *p, int depth) {
    if (depth < SILT_MAX_TYPE_DEPTH) return false;
    silt_report_at(&p->report, silt_peek(p, 0)->at, SILT_EINVALID,
                   "the type is nested deeper than the limit of %d levels", SILT_MAX_TYPE_DEPTH);
    return true;
}

static const silt_type *parse_nested(silt_parser *p, int depth) {
    if (is_too_deep(p, depth)) return silt_type_of(SILT_INT);
    const char *word = silt_accept_any(p, (const char *[]){"ARRAY", "MULTISET", "MAP", NULL});
    const silt_type *type = word                    ? parse_collection(p, word, depth)
                            : silt_accept(p, "ROW") ? parse_row(p, depth)
                                                    : parse_scalar(p);
    type = parse_nullability(p, type);
    while ((word = silt_accept_any(p, (const char *[]){"ARRAY", "MULTISET", NULL})) &&
           !is_too_deep(p, depth + type_depth(type))) {
        type = strcmp(word, "ARRAY") == 0 ? silt_type_array(type) : silt_type_multiset(type);
        type = parse_nullability(p, type);
    }
    return type;
}

const silt_type *silt_parse_type(silt_parser *p) {
    return parse_nested(p, 0);
}

#include "column/type_name.h"

#include <ctype.h>
#include <strings.h>

const char *silt_kind_name(silt_kind kind) {
    static const char *const names[] = {
        "BOOLEAN",   "TINYINT",       "SMALLINT", "INT",    "BIGINT",    "FLOAT", "DOUBLE",
        "DECIMAL",   "CHAR",          "VARCHAR",  "BINARY", "VARBINARY", "DATE",  "TIME",
        "TIMESTAMP", "TIMESTAMP_LTZ", "ARRAY",    "MAP",    "MULTISET",  "ROW",
    };
    return names[kind];
}

static void print_fields(const silt_type *row, silt_buf *out) {
    for (size_t i = 0; i < row->field_count; i++) {
        silt_buf_add_text(out, i ? ", `" : "`");
        for (const char *c = row->fields[i].name; *c; c++) {
            silt_buf_add_char(out, *c);
            if (*c == '`') silt_buf_add_char(out, '`');
        }
        silt_buf_add_text(out, "` ");
        silt_type_print(row->fields[i].type, out);
    }
}

static void print_nested(const silt_type *type, silt_buf *out) {
    silt_buf_printf(out, "%s<", silt_kind_name(type->kind));
    if (type->kind == SILT_ROW) {
        print_fields(type, out);
    } else if (type->kind == SILT_ARRAY) {
        silt_type_print(type->element, out);
    } else {
        silt_type_print(type->element->fields[0].type, out);
    }
    if (type->kind == SILT_MAP) {
        silt_buf_add_text(out, ", ");
        silt_type_print(type->element->fields[1].type, out);
    }
    silt_buf_add_char(out, '>');
}

void silt_type_print(const silt_type *type, silt_buf *out) {
    bool unbounded = type->precision == SILT_UNBOUNDED;
    if (silt_type_is_nested(type)) {
        print_nested(type, out);
    } else if (type->kind == SILT_DECIMAL) {
        silt_buf_printf(out, "DECIMAL(%d, %d)", type->precision, type->scale);
    } else if (type->kind == SILT_TIMESTAMP_LTZ) {
        silt_buf_printf(out, "TIMESTAMP(%d) WITH LOCAL TIME ZONE", type->precision);
    } else if (unbounded && (type->kind == SILT_VARCHAR || type->kind == SILT_VARBINARY)) {
        silt_buf_add_text(out, type->kind == SILT_VARCHAR ? "STRING" : "BYTES");
    } else if (type->kind >= SILT_CHAR && type->kind != SILT_DATE) {
        silt_buf_printf(out, "%s(%d)", silt_kind_name(type->kind), type->precision);
    } else {
        silt_buf_add_text(out, silt_kind_name(type->kind));
    }
    if (!type->nullable) silt_buf_add_text(out, " NOT NULL");
}

/* Moves past a phrase or a sign if it is next, and past the spaces after it. */
static bool accept(const char **text, const char *phrase) {
    size_t size = strlen(phrase);
    if (strncasecmp(*text, phrase, size) != 0) return false;
    char next = (*text)[size];
    if (isalpha((unsigned char)phrase[0]) && (isalnum((unsigned char)next) || next == '_')) {
        return false;
    }
    *text += size + strspn(*text + size, " ");
    return true;
}

static int64_t accept_number(const char **text) {
    char *end = NULL;
    int64_t number = strtoll(*text, &end, 10);
    if (end == *text) return -1;
    *text = end + strspn(end, " ");
    return number;
}

static bool accept_kind(const char **text, silt_kind *kind, int64_t *precision) {
    static const struct {
        const char *name;
        silt_kind kind;
    } synonyms[] = {
        {"STRING", SILT_VARCHAR},  {"BYTES", SILT_VARBINARY}, {"INTEGER", SILT_INT},
        {"NUMERIC", SILT_DECIMAL}, {"DEC", SILT_DECIMAL},     {"DOUBLE PRECISION", SILT_DOUBLE},
    };
    for (size_t i = 0; i < SILT_COUNT(synonyms); i++) {
        if (!accept(text, synonyms[i].name)) continue;
        *kind = synonyms[i].kind;
        *precision = silt_type_of(*kind)->precision;
        return true;
    }
    for (*kind = SILT_BOOLEAN; *kind < SILT_ARRAY; ++*kind) {
        if (!accept(text, silt_kind_name(*kind))) continue;
        const silt_type *usual = silt_type_of(*kind);
        *precision = usual->storage == SILT_BYTES ? 1 : usual->precision;
        return true;
    }
    return false;
}

silt_status silt_type_parse(const char *text, const silt_type **out, silt_error *err) {
    const char *at = text + strspn(text, " ");
    silt_kind kind = SILT_BOOLEAN;
    int64_t precision = 0, scale = 0;
    bool known = accept_kind(&at, &kind, &precision);
    if (known && accept(&at, "(")) {
        precision = accept_number(&at);
        if (accept(&at, ",")) scale = accept_number(&at);
        known = accept(&at, ")");
    }
    if (kind == SILT_TIMESTAMP && accept(&at, "WITH LOCAL TIME ZONE")) kind = SILT_TIMESTAMP_LTZ;
    if (kind == SILT_TIMESTAMP || kind == SILT_TIME) accept(&at, "WITHOUT TIME ZONE");
    bool nullable = !accept(&at, "NOT NULL");
    if (nullable) accept(&at, "NULL");
    if (!known || *at)
        return silt_fail(err, SILT_EUNSUPPORTED, "the type %s is not supported", text);
    SILT_TRY(silt_type_checked(kind, precision, scale, out, err));
    *out = silt_type_with_nullable(*out, nullable);
    return SILT_OK;
}

#include "source/mysql/schema/default.h"

#include <ctype.h>

#include "source/mysql/wire.h"

#define DIGITS "0123456789"

enum { MICRO_DIGITS = 6, MAX_INTEGER_DIGITS = 20 };

typedef struct {
    silt_buf text;
    enum { NUMBER, STRING, BITS } kind;
} literal;

static void literal_clear(literal *self) {
    silt_buf_clear(&self->text);
}

static bool take_number(silt_ddl_lexer *lexer, silt_buf *out) {
    if (silt_ddl_is(lexer, "-")) silt_buf_add_char(out, '-');
    silt_ddl_accept(lexer, "- +");
    if (lexer->token != SILT_DDL_WORD) return false;
    silt_buf_add_slice(out, silt_ddl_is(lexer, "TRUE")    ? silt_slice_of("1")
                            : silt_ddl_is(lexer, "FALSE") ? silt_slice_of("0")
                                                          : lexer->text);
    silt_ddl_advance(lexer);
    if (!silt_ddl_accept(lexer, ".")) return true;
    silt_buf_add_char(out, '.');
    silt_buf_add_slice(out, lexer->text);
    silt_ddl_advance(lexer);
    return true;
}

static bool take_literal(silt_ddl_lexer lexer, literal *out) {
    out->kind = silt_ddl_accept(&lexer, "B")     ? BITS
                : lexer.token == SILT_DDL_STRING ? STRING
                                                 : NUMBER;
    if (out->kind == NUMBER)
        return take_number(&lexer, &out->text) && lexer.token != SILT_DDL_STRING;
    size_t size = 0;
    const char *text = silt_ddl_take_string(&lexer, &size);
    if (text) silt_buf_add(&out->text, text, size);
    /* In MariaDB, that bit of the mode turns '' into NULL. */
    return text && strlen(text) == size && lexer.token != SILT_DDL_STRING &&
           (size || !(lexer.sql_mode >> 32 & 1));
}

/* The digits after the point of a plain decimal number other than -0, or -1 for any other text. */
static int32_t fraction_digits(const char *text) {
    const char *digits = text + (*text == '-'), *point = digits + strspn(digits, DIGITS);
    if (point == digits || (*text == '-' && !digits[strspn(digits, "0.")])) return -1;
    if (!*point) return 0;
    size_t count = strspn(point + 1, DIGITS);
    return *point == '.' && count && !point[1 + count] ? (int32_t)count : -1;
}

static bool add_number(const silt_mysql_column *column, const char *text, silt_buf *out) {
    int32_t fraction = fraction_digits(text);
    if (fraction < 0) return false;
    if (column->kind == SILT_MYSQL_DECIMAL) {
        silt_buf_add_text(out, text);
        if (column->scale && !fraction) silt_buf_add_char(out, '.');
        for (int32_t i = fraction; i < column->scale; i++) silt_buf_add_char(out, '0');
        return fraction <= column->scale;
    }
    if (column->kind == SILT_MYSQL_FLOAT || column->kind == SILT_MYSQL_DOUBLE) {
        double value = strtod(text, NULL);
        if (column->kind == SILT_MYSQL_FLOAT)
            silt_buf_add(out, &(float){(float)value}, sizeof(float));
        if (column->kind == SILT_MYSQL_DOUBLE) silt_buf_add(out, &value, sizeof value);
        return !column->size || value == (double)strtoll(text, NULL, 10);
    }
    uint64_t value = strtoull(text, NULL, 10);
    silt_wire_add_int(out, value, 8);
    return !fraction && strlen(text) <= MAX_INTEGER_DIGITS &&
           (column->kind != SILT_MYSQL_YEAR || value > 1900);
}

static bool add_bits(const silt_mysql_column *column, const literal *given, const char *text,
                     silt_buf *out) {
    uint64_t value = strtoull(text, NULL, given->kind == BITS ? 2 : 10);
    for (int32_t byte = (column->size + 7) / 8; byte-- > 0;)
        silt_buf_add_char(out, (char)(value >> 8 * byte));
    return given->kind != STRING && !text[strspn(text, DIGITS)];
}

/* Moves past a number of just so many digits and, unless the text ends there, the separator. */
static bool add_field(const char **text, size_t digits, char separator, size_t bytes,
                      silt_buf *out) {
    if (strspn(*text, DIGITS) != digits || ((*text)[digits] && (*text)[digits] != separator))
        return false;
    silt_wire_add_int(out, strtoull(*text, NULL, 10), bytes);
    *text += digits + ((*text)[digits] != '\0');
    return true;
}

static bool add_clock(const char *text, int32_t scale, silt_buf *out) {
    for (const char *separator = "::."; *separator; separator++) {
        if (!add_field(&text, 2, *separator, 1, out)) return false;
    }
    size_t digits = strspn(text, DIGITS);
    uint64_t micros = strtoull(text, NULL, 10);
    for (size_t i = digits; i < MICRO_DIGITS; i++) micros *= 10;
    silt_wire_add_int(out, micros, 4);
    return digits == strlen(text) && digits <= (size_t)scale;
}

static bool add_temporal(const silt_mysql_column *column, const char *text, silt_buf *out) {
    if (column->kind == SILT_MYSQL_TIME) {
        silt_wire_add_int(out, 0, 1 + 4); /* the sign, and days */
        return add_clock(text, column->scale, out);
    }
    return add_field(&text, 4, '-', 2, out) && add_field(&text, 2, '-', 1, out) &&
           add_field(&text, 2, ' ', 1, out) &&
           (!*text || (column->kind == SILT_MYSQL_DATETIME && add_clock(text, column->scale, out)));
}

static bool add_string(const silt_mysql_column *column, const char *text, silt_buf *out) {
    const char *charset = column->charset;
    bool is_utf8 = silt_starts_with(charset, "utf8");
    if (!is_utf8 && (silt_starts_with(charset, "utf") || strcmp(charset, "ucs2") == 0 ||
                     strcmp(charset, "swe7") == 0))
        return !*text;
    int32_t characters = 0;
    for (const uint8_t *c = (const uint8_t *)text; *c; c++) {
        if (*c >= (is_utf8 ? 0xf0 : 0x7f) || (!is_utf8 && (*c == '\\' || *c == '~'))) return false;
        characters += *c >> 6 != 2;
    }
    silt_buf_add_text(out, text);
    bool is_trimmed = column->kind == SILT_MYSQL_CHAR && !silt_mysql_is_binary(column);
    while (is_trimmed && out->size && out->data[out->size - 1] == ' ') out->size--;
    return characters <= column->size;
}

/* By most collations a label also matches in another case or with other accents. */
static ssize_t find_label(const silt_mysql_column *column, const char *text) {
    for (size_t i = 0; i < column->label_count; i++) {
        const char *label = column->labels[i];
        if (strcmp(label, text) == 0) return (ssize_t)i;
        for (const char *c = label; *c; c++) {
            if (!isascii((uint8_t)*c)) return -1;
        }
        if (strcasecmp(label, text) == 0) break;
    }
    return -1;
}

static bool add_labels(const silt_mysql_column *column, const char *text, silt_buf *out) {
    uint64_t value = 0;
    SILT_AUTO_FREE char *copy = silt_strdup(text);
    bool is_set = column->kind == SILT_MYSQL_SET;
    for (char *rest = *copy || !is_set ? copy : NULL; rest;) {
        ssize_t label = find_label(column, strsep(&rest, is_set ? "," : ""));
        if (label < 0) return false;
        value |= is_set ? 1ULL << label : (uint64_t)label + 1;
    }
    silt_wire_add_int(out, value, 8);
    return true;
}

static bool add_implicit(const silt_mysql_column *column, silt_buf *out) {
    switch (column->kind) {
    case SILT_MYSQL_INTEGER:
    case SILT_MYSQL_FLOAT:
    case SILT_MYSQL_DOUBLE:
    case SILT_MYSQL_DECIMAL: return add_number(column, "0", out);
    case SILT_MYSQL_BIT: return add_bits(column, &(literal){0}, "0", out);
    case SILT_MYSQL_YEAR:
    case SILT_MYSQL_ENUM:
    case SILT_MYSQL_SET: silt_wire_add_int(out, column->kind == SILT_MYSQL_ENUM, 8); return true;
    case SILT_MYSQL_DATE:
    case SILT_MYSQL_DATETIME: return add_temporal(column, "0000-00-00", out);
    case SILT_MYSQL_TIME: return add_temporal(column, "00:00:00", out);
    default: return silt_mysql_is_string(column);
    }
}

bool silt_ddl_default_value(const silt_ddl_column *parsed, silt_buf *out) {
    const silt_mysql_column *column = &parsed->column;
    if (column->auto_increment) return false;
    if (!parsed->has_default) return add_implicit(column, out);
    SILT_LOCAL(literal) given = {0};
    if (!take_literal(parsed->at_default, &given)) return false;
    const char *text = silt_buf_text(&given.text);
    switch (column->kind) {
    case SILT_MYSQL_INTEGER:
    case SILT_MYSQL_FLOAT:
    case SILT_MYSQL_DOUBLE:
    case SILT_MYSQL_DECIMAL:
    case SILT_MYSQL_YEAR: return given.kind != BITS && add_number(column, text, out);
    case SILT_MYSQL_BIT: return add_bits(column, &given, text, out);
    case SILT_MYSQL_DATE:
    case SILT_MYSQL_TIME:
    case SILT_MYSQL_DATETIME: return given.kind == STRING && add_temporal(column, text, out);
    case SILT_MYSQL_CHAR:
    case SILT_MYSQL_VARCHAR: {
        bool is_plain = fraction_digits(text) == 0 && (*text != '0' || !text[1]) && *text != '-';
        return (given.kind == STRING || (given.kind == NUMBER && is_plain)) &&
               add_string(column, text, out);
    }
    case SILT_MYSQL_ENUM:
    case SILT_MYSQL_SET: return given.kind == STRING && add_labels(column, text, out);
    default: return false;
    }
}

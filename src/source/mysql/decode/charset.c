#include "source/mysql/decode/charset.h"

#include <ctype.h>

#include "base/utf8.h"
#include "source/mysql/wire.h"

typedef enum { VERBATIM, UTF16_BIG, UTF16_LITTLE, UTF32, TABLES } encoding;

enum {
    HIGH_PAIRS = 0x8000,              /* pairs of bytes whose first has its top bit set */
    EUC_THREE_BYTE_LEAD = 0x8f,       /* followed by such a pair */
    GB18030_BASIC_CODES = 50400,      /* four-byte codes that start with 0x81 to 0x84 */
    GB18030_SUPPLEMENTARY_AT = 189000 /* from here on they follow U+10000 in order */
};

#define ONE_WAY 0x80000000U /* the server turns the code point back into other bytes */

/* The tables hold code points, some with ONE_WAY, or 0 for a sequence that is no character. */
struct silt_charset {
    encoding encoding;
    int32_t max_bytes;
    bool keeps_ascii;
    uint32_t singles[256];
    uint32_t *pairs;  /* with two or more bytes for a character */
    uint32_t *longer; /* with three (EUC-JP) or four (GB18030) */
};

static void charset_free(silt_charset *charset) {
    if (!charset) return;
    free(charset->pairs);
    free(charset->longer);
    free(charset);
}

void silt_charsets_clear(silt_charsets *charsets) {
    SILT_EACH(entry, &charsets->by_name.entries) charset_free(entry->value);
    silt_map_clear(&charsets->by_name);
    silt_map_clear(&charsets->by_collation);
}

/* Fills table[n] with what the server makes of the bytes that the SQL `bytes_of_n` gives. */
static silt_status load_table(silt_mysql_connection *connection, const char *name,
                              const char *bytes_of_n, size_t count, uint32_t *table,
                              silt_error *err) {
    SILT_LOCAL(silt_buf) bytes = {0};
    for (int i = 0; i < 256; i++)
        silt_buf_printf(&bytes, "%sSELECT %d b", i ? " UNION ALL " : "", i);
    SILT_AUTO_FREE char *sql =
        silt_sprintf("SELECT n, CONVERT(CONVERT(%s USING %s) USING utf8mb4), "
                     "LENGTH(CONVERT(%s USING %s)) = LENGTH(%s), "
                     "HEX(CONVERT(CONVERT(CONVERT(%s USING %s) USING utf8mb4) USING %s)) = HEX(%s) "
                     "FROM (SELECT high.b * 256 + low.b n "
                     "FROM (%s) high, (%s) low WHERE high.b * 256 + low.b < %zu) numbers",
                     bytes_of_n, name, bytes_of_n, name, bytes_of_n, bytes_of_n, name, name,
                     bytes_of_n, silt_buf_text(&bytes), silt_buf_text(&bytes), count);
    SILT_LOCAL(silt_mysql_result) rows = {0};
    SILT_TRY(silt_mysql_query(connection, sql, &rows, err));
    for (size_t row = 0; row < rows.rows; row++) {
        size_t n = (size_t)silt_mysql_int(&rows, row, 0), at = 0;
        silt_slice text = silt_mysql_cell(&rows, row, 1);
        if (n >= count || !text.size || !silt_mysql_int(&rows, row, 2)) continue;
        int32_t code_point = silt_utf8_next(text, &at);
        if (code_point > 0 && at == text.size)
            table[n] = (uint32_t)code_point | (silt_mysql_int(&rows, row, 3) ? 0 : ONE_WAY);
    }
    return SILT_OK;
}

static silt_status load_tables(silt_mysql_connection *connection, const char *name,
                               silt_charset *charset, silt_error *err) {
    SILT_TRY(silt_mysql_connect(connection, err));
    SILT_AUTO_FREE char *sql = silt_sprintf(
        "SELECT MAXLEN FROM information_schema.CHARACTER_SETS WHERE CHARACTER_SET_NAME = '%s'",
        name);
    SILT_LOCAL(silt_mysql_result) found = {0};
    SILT_TRY(silt_mysql_query(connection, sql, &found, err));
    charset->max_bytes = (int32_t)silt_mysql_int(&found, 0, 0);
    SILT_TRY(load_table(connection, name, "CHAR(n)", 256, charset->singles, err));
    charset->keeps_ascii = true;
    for (uint32_t c = 0; c < 0x80; c++)
        charset->keeps_ascii &= (charset->singles[c] & ~ONE_WAY) == c;
    if (charset->max_bytes < 2) return SILT_OK;

    charset->pairs = SILT_NEW_ARRAY(uint32_t, HIGH_PAIRS);
    SILT_TRY(load_table(connection, name, "CHAR(32768 + n)", HIGH_PAIRS, charset->pairs, err));
    if (charset->max_bytes < 3) return SILT_OK;

    bool is_euc = charset->max_bytes == 3;
    size_t count = is_euc ? HIGH_PAIRS : GB18030_BASIC_CODES;
    charset->longer = SILT_NEW_ARRAY(uint32_t, count);
    return load_table(connection, name,
                      is_euc ? "CHAR(143, 32768 + n)"
                             : "CHAR(129 + n DIV 12600, 48 + n DIV 1260 % 10, "
                               "129 + n DIV 10 % 126, 48 + n % 10)",
                      count, charset->longer, err);
}

static silt_status load(silt_mysql_connection *connection, const char *name, silt_charset *charset,
                        silt_error *err) {
    static const struct {
        const char *name;
        encoding encoding;
        int32_t max_bytes;
    } computed[] = {
        {"binary", VERBATIM, 1},      {"utf8", VERBATIM, 3},  {"utf8mb3", VERBATIM, 3},
        {"utf8mb4", VERBATIM, 4},     {"ucs2", UTF16_BIG, 2}, {"utf16", UTF16_BIG, 4},
        {"utf16le", UTF16_LITTLE, 4}, {"utf32", UTF32, 4},
    };
    for (size_t i = 0; i < SILT_COUNT(computed); i++) {
        if (strcmp(name, computed[i].name) != 0) continue;
        charset->encoding = computed[i].encoding;
        charset->max_bytes = computed[i].max_bytes;
        return SILT_OK;
    }
    const char *c = name;
    while (isalnum((uint8_t)*c)) c++;
    if (*c || c == name) return silt_fail(err, SILT_ECORRUPT, "'%s' is no character set", name);
    charset->encoding = TABLES;
    return load_tables(connection, name, charset, err);
}

silt_status silt_charsets_find(silt_charsets *charsets, const char *name, const silt_charset **out,
                               silt_error *err) {
    if ((*out = silt_map_get(&charsets->by_name, silt_slice_of(name)))) return SILT_OK;
    silt_charset *charset = SILT_NEW(silt_charset);
    silt_status status = load(charsets->connection, name, charset, err);
    if (status != SILT_OK) {
        charset_free(charset);
        return status;
    }
    silt_map_put(&charsets->by_name, silt_slice_of(name), charset);
    *out = charset;
    return SILT_OK;
}

silt_status silt_charsets_of_collation(silt_charsets *charsets, uint16_t collation,
                                       const silt_charset **out, silt_error *err) {
    silt_slice key = {(const char *)&collation, sizeof collation};
    if ((*out = silt_map_get(&charsets->by_collation, key))) return SILT_OK;
    SILT_AUTO_FREE char *sql = silt_sprintf(
        "SELECT CHARACTER_SET_NAME FROM information_schema.COLLATIONS WHERE ID = %u", collation);
    SILT_LOCAL(silt_mysql_result) found = {0};
    SILT_TRY(silt_mysql_connect(charsets->connection, err));
    SILT_TRY(silt_mysql_query(charsets->connection, sql, &found, err));
    if (!found.rows) { /* MariaDB lists the collations that fit several sets apart */
        SILT_AUTO_FREE char *apart =
            silt_sprintf("SELECT CHARACTER_SET_NAME FROM "
                         "information_schema.COLLATION_CHARACTER_SET_APPLICABILITY WHERE ID = %u",
                         collation);
        silt_mysql_result_clear(&found);
        SILT_TRY(silt_mysql_query(charsets->connection, apart, &found, err));
    }
    SILT_TRY(silt_charsets_find(charsets, silt_mysql_text(&found, 0, 0), out, err));
    silt_map_put(&charsets->by_collation, key, (void *)*out);
    return SILT_OK;
}

int32_t silt_charset_max_bytes(const silt_charset *charset) {
    return charset->max_bytes;
}

bool silt_charset_is_verbatim(const silt_charset *charset) {
    return charset->encoding == VERBATIM;
}

/* Each of these reads one character, and gives ? for a bad one. */

static uint32_t next_unit(const silt_charset *charset, silt_wire *text) {
    silt_slice unit = silt_wire_bytes(text, charset->encoding == UTF32 ? 4 : 2);
    if (!unit.size) return '?';
    return (uint32_t)(charset->encoding == UTF16_LITTLE ? silt_little_endian(unit.data, unit.size)
                                                        : silt_big_endian(unit.data, unit.size));
}

static uint32_t next_unicode(const silt_charset *charset, silt_wire *text) {
    uint32_t unit = next_unit(charset, text);
    if (unit >> 10 == 0xd800 >> 10 && charset->encoding != UTF32) {
        silt_wire ahead = *text;
        uint32_t low = next_unit(charset, &ahead);
        if (low >> 10 != 0xdc00 >> 10) return '?';
        *text = ahead;
        return 0x10000 + ((unit & 0x3ff) << 10 | (low & 0x3ff));
    }
    return unit > 0x10ffff || unit >> 11 == 0xd800 >> 11 ? '?' : unit;
}

static uint32_t gb18030_code_point(const silt_charset *charset, const uint8_t *bytes) {
    int code = (bytes[0] - 0x81) * 12600 + (bytes[1] - '0') * 1260 + (bytes[2] - 0x81) * 10 +
               (bytes[3] - '0');
    if (code >= 0 && code < GB18030_BASIC_CODES) return charset->longer[code];
    int beyond = code - GB18030_SUPPLEMENTARY_AT;
    return beyond >= 0 && beyond < 0x100000 ? 0x10000 + (uint32_t)beyond : 0;
}

static uint32_t next_by_table(const silt_charset *charset, silt_wire *text) {
    const uint8_t *bytes = (const uint8_t *)text->at;
    size_t left = silt_wire_rest(text).size, size = 1;
    uint32_t code_point = charset->singles[bytes[0]];
    if (charset->pairs && bytes[0] >= 0x80 && left >= 2) {
        uint32_t pair = charset->pairs[(bytes[0] & 0x7f) << 8 | bytes[1]];
        if (charset->max_bytes == 3 && bytes[0] == EUC_THREE_BYTE_LEAD && left >= 3) {
            code_point = charset->longer[(bytes[1] & 0x7f) << 8 | bytes[2]];
            size = 3;
        } else if (charset->max_bytes == 4 && isdigit(bytes[1]) && left >= 4) {
            code_point = gb18030_code_point(charset, bytes);
            size = 4;
        } else if (pair) {
            code_point = pair;
            size = 2;
        }
    }
    text->at += size;
    return code_point || !bytes[0] ? code_point : '?' | ONE_WAY;
}

void silt_charset_decode(const silt_charset *charset, silt_slice text, silt_buf *out) {
    if (charset->encoding == VERBATIM) {
        silt_buf_add_slice(out, text);
        return;
    }
    for (silt_wire rest = silt_wire_of(text); rest.at < rest.end;) {
        const char *start = rest.at;
        while (charset->keeps_ascii && rest.at < rest.end && (uint8_t)*rest.at < 0x80) rest.at++;
        silt_buf_add(out, start, (size_t)(rest.at - start));
        if (rest.at == rest.end) return;
        silt_utf8_add(out, charset->encoding == TABLES ? next_by_table(charset, &rest) & ~ONE_WAY
                                                       : next_unicode(charset, &rest));
    }
}

bool silt_charset_round_trips(const silt_charset *charset, silt_slice text) {
    for (silt_wire rest = silt_wire_of(text); charset->encoding == TABLES && rest.at < rest.end;) {
        if (next_by_table(charset, &rest) & ONE_WAY) return false;
    }
    return true;
}

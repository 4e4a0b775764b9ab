#include "table/history/time_pattern.h"

#include <ctype.h>

#include "base/calendar.h"

enum { YEAR, MONTH, DAY, HOUR, MINUTE, SECOND, FRACTION, FIELD_COUNT, LITERAL, UNKNOWN };

typedef struct {
    const char *rest;
    bool quoted;
    int field, width; /* of the part just read */
    char character;
} lexer;

static bool next_part(lexer *in) {
    for (; in->rest[0] == '\'' && in->rest[1] != '\''; in->rest++) in->quoted = !in->quoted;
    char c = in->character = *in->rest;
    if (!c) return false;
    if (in->quoted || !(isalpha((unsigned char)c) || strchr("[]{}#", c))) {
        in->field = LITERAL;
        in->rest += c == '\'' ? 2 : 1;
        return true;
    }
    static const char letters[] = "yMdHmsS";
    const char *letter = strchr(letters, c == 'u' ? 'y' : c);
    for (in->width = 0; *in->rest == c; in->rest++) in->width++;
    in->field = letter ? (int)(letter - letters) : UNKNOWN;
    if (in->width > (in->field == YEAR ? 4 : in->field == FRACTION ? 9 : 2)) in->field = UNKNOWN;
    return true;
}

silt_status silt_time_pattern_check(const char *pattern, silt_error *err) {
    lexer in = {.rest = pattern};
    while (next_part(&in)) {
        if (in.field != UNKNOWN) continue;
        return silt_fail_cure(err, SILT_EUNSUPPORTED,
                              "use yyyy, MM, dd, HH, mm, ss and S, and put other letters in quotes",
                              "%.*s in '%s' is not supported", in.width, in.rest - in.width,
                              pattern);
    }
    return in.quoted ? silt_fail(err, SILT_EINVALID, "'%s' has an open quote", pattern) : SILT_OK;
}

/* Fields that the pattern lacks are -1. Returns the rest of the text, or NULL. */
static const char *read_fields(const char *pattern, const char *text, int64_t *fields) {
    for (int i = 0; i < FIELD_COUNT; i++) fields[i] = -1;
    for (lexer in = {.rest = pattern}; next_part(&in);) {
        if (in.field >= FIELD_COUNT) {
            if (in.field == UNKNOWN || *text++ != in.character) return NULL;
            continue;
        }
        bool is_short_year = in.field == YEAR && in.width == 2;
        int most = in.field == FRACTION ? in.width : in.field == YEAR && !is_short_year ? 4 : 2;
        int64_t value = 0;
        int digits = 0;
        for (; digits < most && isdigit((unsigned char)*text); digits++)
            value = value * 10 + (*text++ - '0');
        if (digits < in.width) return NULL;
        fields[in.field] = is_short_year ? 2000 + value : value;
    }
    return text;
}

static const char *read_default(const char *text, int64_t *fields) {
    const char *rest = read_fields("y-M-d H:m:s", text, fields);
    if (!rest) return read_fields("y-M-d", text, fields);
    size_t digits = *rest == '.' ? strspn(rest + 1, "0123456789") : 0;
    return digits ? rest + 1 + digits : rest;
}

bool silt_time_pattern_parse(const char *pattern, const char *text, int64_t *out_ms) {
    int64_t at[FIELD_COUNT];
    const char *rest = pattern ? read_fields(pattern, text, at) : read_default(text, at);
    if (!rest || *rest || at[YEAR] < 0 || at[MONTH] < 1 || at[MONTH] > 12 || at[DAY] < 1 ||
        at[DAY] > 31 || at[MINUTE] > 59 || at[SECOND] > 59) {
        return false;
    }
    int64_t seconds =
        at[HOUR] < 0 ? 0 : at[HOUR] * 3600 + SILT_MAX(at[MINUTE], 0) * 60 + SILT_MAX(at[SECOND], 0);
    if (seconds > SILT_DAY_SECONDS) return false;
    /* As in Paimon, a pattern cuts a day back to the month's last, and the default runs over. */
    int month = (int)at[MONTH];
    int64_t day = pattern ? SILT_MIN(at[DAY], silt_days_in_month(at[YEAR], month)) : at[DAY];
    int64_t days = silt_date_to_days((silt_date){at[YEAR], month, 1}) + day - 1;
    *out_ms = (days * SILT_DAY_SECONDS + seconds) * 1000;
    return true;
}

void silt_time_pattern_print(const char *pattern, int64_t time_ms, silt_buf *out) {
    int64_t seconds = silt_floor_div(time_ms, 1000);
    int64_t second = silt_floor_mod(seconds, SILT_DAY_SECONDS);
    silt_date date = silt_date_of_days(silt_floor_div(seconds, SILT_DAY_SECONDS));
    int64_t fields[FIELD_COUNT] = {date.year,     date.month,       date.day,
                                   second / 3600, second / 60 % 60, second % 60};
    for (lexer in = {.rest = pattern}; next_part(&in);) {
        if (in.field < FIELD_COUNT) {
            silt_buf_printf(out, "%0*ld", in.width, fields[in.field]);
        } else {
            silt_buf_add_char(out, in.character);
        }
    }
}

/* PRINTF, by the rules of java.util.Formatter. As in Flink, a format that does not suit its
 * arguments gives NULL. */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>

#include "base/utf8.h"
#include "column/java_case.h"
#include "column/text.h"
#include "sql/function/digits.h"
#include "sql/function/kernels.h"

/* %[index$][flags][width][.precision]conversion */
typedef struct {
    int64_t index, width, precision; /* -1 if absent */
    silt_slice flags;
    char conversion;
} specifier;

static bool has_flag(const specifier *s, char flag) {
    return memchr(s->flags.data, flag, s->flags.size) != NULL;
}

static int64_t read_count(const char **at) {
    if (!isdigit((unsigned char)**at)) return -1;
    char *end = NULL;
    int64_t count = strtoll(*at, &end, 10);
    *at = end;
    return count;
}

static specifier read_specifier(const char **at) {
    specifier s = {.index = -1, .precision = -1};
    if ((*at)[strspn(*at, "0123456789")] == '$') {
        s.index = read_count(at);
        ++*at;
    }
    s.flags = (silt_slice){*at, strspn(*at, "-#+ 0,(<")};
    *at += s.flags.size;
    s.width = read_count(at);
    if (**at == '.' && isdigit((unsigned char)(*at)[1])) {
        ++*at;
        s.precision = read_count(at);
    }
    s.conversion = **at;
    *at += **at != 0;
    return s;
}

static void add_filler(char c, int64_t count, silt_buf *out) {
    if (count > 0) memset(silt_buf_extend(out, (size_t)count), c, (size_t)count);
}

static void add_signed(const specifier *s, bool negative, silt_slice digits, silt_buf *out) {
    bool in_parentheses = negative && has_flag(s, '(');
    const char *sign = has_flag(s, '+') ? "+" : has_flag(s, ' ') ? " " : "";
    silt_buf_add_text(out, in_parentheses ? "(" : negative ? "-" : sign);
    size_t whole = 0;
    while (whole < digits.size && isdigit((unsigned char)digits.data[whole])) whole++;
    size_t commas = has_flag(s, ',') && whole ? (whole - 1) / 3 : 0;
    if (has_flag(s, '0') && isxdigit((unsigned char)*digits.data)) {
        add_filler('0', s->width - (int64_t)(out->size + digits.size + commas) - in_parentheses,
                   out);
    }
    for (size_t i = 0; i < digits.size; i++) {
        if (commas && i && i < whole && (whole - i) % 3 == 0) silt_buf_add_char(out, ',');
        silt_buf_add_char(out, digits.data[i]);
    }
    if (in_parentheses) silt_buf_add_char(out, ')');
}

static void format_integer(const specifier *s, const silt_column *value, size_t row,
                           silt_buf *out) {
    SILT_LOCAL(silt_buf) digits = {0};
    silt_i128 number = silt_column_int(value, row);
    if (s->conversion == 'd') {
        silt_print_decimal(number < 0 ? -number : number, 0, &digits);
    } else {
        size_t spare = 64 - 8 * silt_storage_width(value->type->storage);
        if (has_flag(s, '#')) silt_buf_add_text(out, s->conversion == 'o' ? "0" : "0x");
        silt_buf_printf(&digits, s->conversion == 'o' ? "%" PRIo64 : "%" PRIx64,
                        (uint64_t)number << spare >> spare);
    }
    add_signed(s, s->conversion == 'd' && number < 0, silt_buf_slice(&digits), out);
}

static int64_t magnitude(const silt_digits *number) {
    return number->digits.size ? (int64_t)number->digits.size - 1 + number->exponent : 0;
}

static void format_fraction(const specifier *s, const silt_column *value, size_t row,
                            silt_buf *out) {
    double real = silt_type_is_float(value->type) ? silt_column_float(value, row) : 0;
    if (!isfinite(real)) {
        add_signed(s, real < 0, silt_slice_of(isnan(real) ? "NaN" : "Infinity"), out);
        return;
    }
    SILT_LOCAL(silt_digits) number = silt_digits_of(value, row);
    int64_t scale = s->precision < 0 ? 6 : s->precision;
    int style = tolower(s->conversion);
    if (style == 'g') scale = SILT_MAX(scale - 1, 0);
    silt_digits_round(&number, style == 'f' ? scale : scale - magnitude(&number), true);
    int64_t exponent = magnitude(&number);
    if (style == 'g' && exponent >= -4 && exponent <= scale) {
        style = 'f';
        scale -= exponent;
    }
    SILT_LOCAL(silt_buf) digits = {0};
    if (style != 'f') number.exponent -= exponent;
    silt_digits_print_plain(&number, scale, &digits);
    if (style != 'f') silt_buf_printf(&digits, "e%+03" PRId64, exponent);
    add_signed(s, number.negative, silt_buf_slice(&digits), out);
}

/* False if the conversion does not take such a value. */
static bool format_value(const specifier *s, const silt_column *value, size_t row,
                         const silt_zone *zone, silt_buf *out) {
    const silt_type *type = value->type;
    int style = tolower(s->conversion);
    bool is_null = silt_column_is_null(value, row);
    if (style == 'b' || (style == 's' && type->kind == SILT_BOOLEAN && !is_null)) {
        bool truth = !is_null && (type->kind != SILT_BOOLEAN || silt_column_int(value, row));
        silt_buf_add_text(out, truth ? "true" : "false");
    } else if (is_null) {
        silt_buf_add_text(out, "null");
    } else if (style == 's') {
        silt_value_print(value, row, zone, out);
    } else if (strchr("efg", style)) {
        if (!silt_type_is_float(type) && type->kind != SILT_DECIMAL) return false;
        format_fraction(s, value, row, out);
        return true;
    } else if (!silt_type_is_integer(type) || s->precision >= 0) {
        return false;
    } else if (style == 'c') {
        silt_i128 code = silt_column_int(value, row);
        if (code < 0 || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) return false;
        silt_utf8_add(out, (uint32_t)code);
    } else {
        format_integer(s, value, row, out);
    }
    if (s->precision >= 0) {
        out->size = silt_utf8_prefix(silt_buf_slice(out), (size_t)s->precision).size;
    }
    return true;
}

static bool is_well_formed(const specifier *s) {
    bool is_left = has_flag(s, '-'), is_zero = has_flag(s, '0');
    if (!s->conversion || !strchr("sSbBcCdoxXeEfgG%n", s->conversion)) return false;
    if ((is_left || is_zero) && (s->width < 0 || is_left == is_zero)) return false;
    return !strchr("sSbBcC", s->conversion) || !(is_zero || has_flag(s, '+') || has_flag(s, ','));
}

static silt_status add_aligned(const specifier *s, silt_slice text, silt_buf *out,
                               silt_error *err) {
    int64_t missing = s->width - (int64_t)silt_utf16_length(text);
    if (!has_flag(s, '-')) add_filler(' ', missing, out);
    if (isupper(s->conversion)) {
        SILT_TRY(silt_java_change_case(text, true, out, err));
    } else {
        silt_buf_add_slice(out, text);
    }
    if (has_flag(s, '-')) add_filler(' ', missing, out);
    return SILT_OK;
}

SILT_KERNEL(printf) {
    if (silt_column_is_null(call->args[0], row)) return silt_give_null(out);
    SILT_LOCAL(silt_buf) format = {0};
    SILT_LOCAL(silt_buf) text = {0};
    silt_buf_add_slice(&format, silt_call_text(call, 0, row));
    size_t ordinary = 0, arg = 0;
    for (const char *at = silt_buf_text(&format); at < format.data + format.size;) {
        if (*at++ != '%') {
            silt_buf_add_char(&out->bytes, at[-1]);
            continue;
        }
        specifier s = read_specifier(&at);
        if (s.conversion && strchr("aAhHtT", s.conversion)) {
            return silt_fail(err, SILT_EUNSUPPORTED, "%%%c is not supported in PRINTF",
                             s.conversion);
        }
        if (SILT_MAX(s.width, s.precision) > (int64_t)SILT_MAX_TEXT_LENGTH) {
            return silt_fail(err, SILT_EINVALID, "PRINTF takes widths of at most %zu",
                             SILT_MAX_TEXT_LENGTH);
        }
        if (!is_well_formed(&s)) return silt_give_up(out);
        text.size = 0;
        if (s.conversion == '%' || s.conversion == 'n') {
            silt_buf_add_text(&text, s.conversion == '%' ? "%" : "\n");
        } else {
            if (!has_flag(&s, '<')) arg = s.index >= 0 ? (size_t)s.index : ++ordinary;
            if (!arg || arg >= call->arg_count ||
                !format_value(&s, call->args[arg], row, call->zone, &text)) {
                return silt_give_up(out);
            }
        }
        SILT_TRY(add_aligned(&s, silt_buf_slice(&text), &out->bytes, err));
        SILT_TRY(silt_call_check_size(call, out, err));
    }
    return silt_give_written(out);
}

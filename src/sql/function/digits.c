#include "sql/function/digits.h"

#include <ctype.h>
#include <inttypes.h>

#include "column/text.h"

silt_digits silt_digits_read(silt_slice number) {
    silt_digits result = {.negative = number.size && number.data[0] == '-'};
    bool in_fraction = false;
    size_t i = result.negative;
    for (; i < number.size && tolower((unsigned char)number.data[i]) != 'e'; i++) {
        char c = number.data[i];
        result.exponent -= in_fraction;
        in_fraction |= c == '.';
        if (c != '.' && (c != '0' || result.digits.size)) silt_buf_add_char(&result.digits, c);
    }
    if (i < number.size) {
        SILT_AUTO_FREE char *text = silt_strndup(number.data + i + 1, number.size - i - 1);
        int64_t exponent = strtoll(text, NULL, 10);
        result.exponent += SILT_MAX(INT32_MIN, SILT_MIN(exponent, INT32_MAX));
    }
    return result;
}

silt_digits silt_digits_of(const silt_column *numbers, size_t row) {
    SILT_LOCAL(silt_buf) text = {0};
    if (silt_type_is_float(numbers->type)) {
        silt_print_double(silt_column_float(numbers, row), &text);
    } else {
        silt_print_decimal(silt_column_int(numbers, row), numbers->type->scale, &text);
    }
    return silt_digits_read(silt_buf_slice(&text));
}

void silt_digits_clear(silt_digits *number) {
    silt_buf_clear(&number->digits);
}

void silt_digits_round(silt_digits *number, int64_t scale, bool half_up) {
    if (number->exponent >= -scale) return;
    silt_buf *digits = &number->digits;
    int64_t kept = (int64_t)digits->size + number->exponent + scale;
    bool carries = half_up && kept >= 0 && digits->data[kept] >= '5';
    digits->size = (size_t)SILT_MAX(kept, 0);
    number->exponent = -scale;
    if (!carries) return;
    for (; digits->size && digits->data[digits->size - 1] == '9'; digits->size--) {
        number->exponent++;
    }
    if (!digits->size) silt_buf_add_char(digits, '0');
    digits->data[digits->size - 1]++;
}

double silt_digits_to_double(const silt_digits *number) {
    if (!number->digits.size) return 0;
    SILT_AUTO_FREE char *text =
        silt_sprintf("%s%.*se%" PRId64, number->negative ? "-" : "",
                     SILT_SLICE_ARGS(silt_buf_slice(&number->digits)), number->exponent);
    return strtod(text, NULL);
}

void silt_digits_print_plain(const silt_digits *number, int64_t scale, silt_buf *out) {
    int64_t count = (int64_t)number->digits.size, whole = count ? count + number->exponent : 0;
    for (int64_t i = SILT_MIN(whole - 1, 0); i < whole + scale; i++) {
        if (i == whole) silt_buf_add_char(out, '.');
        silt_buf_add(out, i >= 0 && i < count ? &number->digits.data[i] : "0", 1);
    }
}

void silt_digits_print(const silt_digits *number, silt_buf *out) {
    silt_slice digits = number->digits.size ? silt_buf_slice(&number->digits) : silt_slice_of("0");
    int64_t magnitude = (int64_t)digits.size - 1 + number->exponent;
    if (number->negative && number->digits.size) silt_buf_add_char(out, '-');
    if (number->exponent <= 0 && magnitude >= -6) {
        silt_digits_print_plain(number, -number->exponent, out);
    } else {
        silt_buf_printf(out, "%c%s%.*sE%+" PRId64, *digits.data, digits.size > 1 ? "." : "",
                        (int)digits.size - 1, digits.data + 1, magnitude);
    }
}

/* Finding, splitting and classifying text without patterns. */
#include <ctype.h>

#include "base/utf8.h"
#include "column/java_case.h"
#include "column/java_text.h"
#include "sql/function/kernels.h"

static bool has_at(silt_slice text, size_t at, silt_slice part) {
    return text.size - at >= part.size &&
           silt_slice_equal((silt_slice){text.data + at, part.size}, part);
}

static int64_t position_of(silt_slice text, size_t at) {
    return (int64_t)silt_utf8_length((silt_slice){text.data, at}) + 1;
}

/* The nth occurrence that starts at or after a position. An empty part is always at 1. */
static int64_t find_forward(silt_slice text, silt_slice part, int64_t position, int64_t nth) {
    if (!part.size) return 1;
    size_t at = silt_utf8_prefix(text, position > 0 ? (size_t)position - 1 : 0).size;
    for (; at < text.size; at++) {
        const char *found = memmem(text.data + at, text.size - at, part.data, part.size);
        if (!found) break;
        at = (size_t)(found - text.data);
        if (--nth == 0) return position_of(text, at);
    }
    return 0;
}

/* The nth last that ends before the last `skipped` characters. */
static int64_t find_backward(silt_slice text, silt_slice part, size_t skipped, int64_t nth) {
    size_t length = silt_utf8_length(text);
    if (!part.size) return (int64_t)length + 1;
    text = silt_utf8_prefix(text, length - SILT_MIN(length, skipped));
    for (size_t at = text.size; at--;) {
        if (has_at(text, at, part) && --nth == 0) return position_of(text, at);
    }
    return 0;
}

SILT_KERNEL(locate) {
    return silt_give_int(out,
                         find_forward(silt_call_text(call, 1, row), silt_call_text(call, 0, row),
                                      silt_call_int_or(call, 2, row, 1), 1));
}

SILT_KERNEL(instr) {
    silt_slice text = silt_call_text(call, 0, row), part = silt_call_text(call, 1, row);
    int64_t position = silt_call_int_or(call, 2, row, 1), nth = silt_call_int_or(call, 3, row, 1);
    if (nth < 1) return silt_fail(err, SILT_EINVALID, "INSTR counts occurrences from 1");
    if (position < 0) {
        return silt_give_int(out, find_backward(text, part, (size_t)-(position + 1), nth));
    }
    return silt_give_int(out, position ? find_forward(text, part, position, nth) : 0);
}

/* The variant is whether to look at the end. */
SILT_KERNEL(has_affix) {
    silt_slice text = silt_call_text(call, 0, row), part = silt_call_text(call, 1, row);
    size_t at = call->function->variant ? text.size - SILT_MIN(text.size, part.size) : 0;
    return silt_give_int(out, has_at(text, at, part));
}

/* Takes the text up to the next separator. After the last part, rest->data is NULL. An empty
 * separator stands for any one blank. */
static silt_slice next_part(silt_slice *rest, silt_slice separator) {
    silt_slice text = *rest;
    const char *found =
        separator.size ? memmem(text.data, text.size, separator.data, separator.size) : NULL;
    for (size_t start = 0, end = 0; !separator.size && start < text.size; start = end) {
        silt_utf8_next(text, &end);
        silt_slice character = {text.data + start, end - start};
        if (!silt_java_is_blank(character)) continue;
        separator = character;
        found = character.data;
    }
    *rest = found ? silt_slice_between(found + separator.size, text.data + text.size)
                  : (silt_slice){NULL, 0};
    return found ? silt_slice_between(text.data, found) : text;
}

SILT_KERNEL(split) {
    silt_slice rest = silt_call_text(call, 0, row), separator = silt_call_text(call, 1, row);
    if (!rest.size) return silt_give_written(out);
    while (separator.size && rest.data) {
        silt_column_add_bytes(out->children[0], next_part(&rest, separator));
    }
    while (rest.size) {
        silt_slice character = silt_utf8_prefix(rest, 1);
        silt_column_add_bytes(out->children[0], character);
        rest = silt_slice_from(rest, character.size);
    }
    return silt_give_written(out);
}

/* The separator is a text, or the code of a character. */
SILT_KERNEL(split_index) {
    SILT_LOCAL(silt_buf) character = {0};
    bool is_code = call->args[1]->type->kind == SILT_BIGINT;
    if (is_code) {
        int64_t code = silt_call_int(call, 1, row);
        if (code < 1 || code > 255) return silt_give_null(out);
        silt_utf8_add(&character, (uint32_t)code);
    }
    silt_slice separator = is_code ? silt_buf_slice(&character) : silt_call_text(call, 1, row);
    silt_slice rest = silt_call_text(call, 0, row);
    if (!rest.size) return silt_give_null(out);
    for (int64_t index = silt_call_int(call, 2, row); index >= 0 && rest.data; index--) {
        silt_slice part = next_part(&rest, separator);
        if (index == 0) return silt_give_text(out, part);
    }
    return silt_give_null(out);
}

static size_t skip_digits(silt_slice text, size_t *at) {
    size_t start = *at;
    while (*at < text.size && isdigit((unsigned char)text.data[*at])) ++*at;
    return *at - start;
}

static bool skip_one_of(silt_slice text, size_t *at, const char *characters) {
    bool found = *at < text.size && text.data[*at] && strchr(characters, text.data[*at]);
    *at += found;
    return found;
}

bool silt_is_java_double(silt_slice text, silt_slice *number) {
    *number = text = silt_slice_trim(text);
    size_t at = 0;
    skip_one_of(text, &at, "+-");
    silt_slice word = silt_slice_from(text, at);
    if (silt_slice_equal(word, silt_slice_of("NaN"))) return true;
    if (silt_slice_equal(word, silt_slice_of("Infinity"))) return true;
    size_t digits = skip_digits(text, &at);
    if (skip_one_of(text, &at, ".")) digits += skip_digits(text, &at);
    if (skip_one_of(text, &at, "eE")) {
        skip_one_of(text, &at, "+-");
        if (!skip_digits(text, &at)) return false;
    }
    number->size = at;
    skip_one_of(text, &at, "fFdD");
    return digits && at == text.size;
}

/* These three take NULL, which is empty here. */

SILT_KERNEL(is_alpha) {
    silt_slice text = silt_call_text(call, 0, row);
    bool all = text.size > 0;
    for (size_t at = 0; all && at < text.size;) all = silt_is_letter(silt_utf8_next(text, &at));
    return silt_give_int(out, all);
}

SILT_KERNEL(is_digit) {
    silt_slice text = silt_call_text(call, 0, row);
    size_t at = 0;
    return silt_give_int(out, skip_digits(text, &at) && at == text.size);
}

SILT_KERNEL(is_decimal) {
    silt_slice number;
    return silt_give_int(out, silt_is_java_double(silt_call_text(call, 0, row), &number));
}

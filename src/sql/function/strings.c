/* The functions that make a text from another. As in Flink, LPAD, RPAD and OVERLAY count Java's
 * 16-bit units, and the others count code points. */
#include "base/utf8.h"
#include "column/java_case.h"
#include "sql/function/kernels.h"

static silt_slice after(silt_slice text, size_t count) {
    size_t skipped = silt_utf8_prefix(text, count).size;
    return (silt_slice){text.data + skipped, text.size - skipped};
}

static size_t count_arg(const silt_call *call, size_t arg, size_t row) {
    return (size_t)SILT_MAX(silt_call_int(call, arg, row), 0);
}

SILT_KERNEL(substring) {
    silt_slice text = silt_call_text(call, 0, row);
    int64_t position = silt_call_int(call, 1, row);
    int64_t length = call->arg_count > 2 ? silt_call_int(call, 2, row) : INT64_MAX;
    if (length < 0) {
        silt_column_add_null(out);
        return SILT_OK;
    }
    int64_t start =
        position < 0 ? (int64_t)silt_utf8_length(text) + position : SILT_MAX(position - 1, 0);
    if (start < 0) start = length = 0;
    silt_column_add_bytes(out, silt_utf8_prefix(after(text, (size_t)start), (size_t)length));
    return SILT_OK;
}

SILT_KERNEL(left) {
    silt_slice text = silt_call_text(call, 0, row);
    silt_column_add_bytes(out, silt_utf8_prefix(text, count_arg(call, 1, row)));
    return SILT_OK;
}

SILT_KERNEL(right) {
    silt_slice text = silt_call_text(call, 0, row);
    size_t length = silt_utf8_length(text), wanted = count_arg(call, 1, row);
    silt_column_add_bytes(out, after(text, length - SILT_MIN(length, wanted)));
    return SILT_OK;
}

size_t silt_utf16_length(silt_slice text) {
    size_t length = 0;
    for (size_t at = 0; at < text.size;) length += silt_utf8_next(text, &at) > 0xFFFF ? 2 : 1;
    return length;
}

/* Adds a range of Java's 16-bit units. As there, half a character becomes a question mark. */
static void add_units(silt_slice text, size_t start, size_t end, silt_buf *out) {
    for (size_t at = 0, unit = 0; at < text.size && unit < end;) {
        size_t first = at, next = unit + 1 + (silt_utf8_next(text, &at) > 0xFFFF);
        if (unit >= start && next <= end) {
            silt_buf_add(out, text.data + first, at - first);
        } else if (next > start) {
            silt_buf_add_char(out, '?');
        }
        unit = next;
    }
}

static silt_status too_long(const silt_call *call, silt_error *err) {
    return silt_fail_cure(err, SILT_EINVALID, "ask for a shorter one",
                          "%s cannot make a text of more than the limit of %zu characters",
                          call->function->name, SILT_MAX_TEXT_LENGTH);
}

static void add_copies(silt_slice text, size_t count, silt_buf *out) {
    size_t size = text.size * count;
    if (!size) return;
    char *start = silt_buf_extend(out, size);
    memcpy(start, text.data, text.size);
    for (size_t done = text.size; done < size; done *= 2) {
        memcpy(start + done, start, SILT_MIN(done, size - done));
    }
}

/* The variant is whether to pad on the left. */
SILT_KERNEL(pad) {
    silt_slice text = silt_call_text(call, 0, row), filler = silt_call_text(call, 2, row);
    if (silt_call_int(call, 1, row) < 0 || !filler.size) return silt_give_null(out);
    size_t length = count_arg(call, 1, row), present = silt_utf16_length(text);
    if (length > SILT_MAX_TEXT_LENGTH) return too_long(call, err);
    size_t missing = length - SILT_MIN(length, present), step = silt_utf16_length(filler);
    if (!call->function->variant) add_units(text, 0, length, &out->bytes);
    add_copies(filler, missing / step, &out->bytes);
    add_units(filler, 0, missing % step, &out->bytes);
    if (call->function->variant) add_units(text, 0, length, &out->bytes);
    return silt_give_written(out);
}

SILT_KERNEL(repeat) {
    silt_slice text = silt_call_text(call, 0, row);
    size_t length = silt_utf8_length(text), count = length ? count_arg(call, 1, row) : 0;
    if (count && length > SILT_MAX_TEXT_LENGTH / count) return too_long(call, err);
    add_copies(text, count, &out->bytes);
    return silt_give_written(out);
}

/* As in Flink, a length that is not positive replaces all the rest. */
SILT_KERNEL(overlay) {
    silt_slice text = silt_call_text(call, 0, row), part = silt_call_text(call, 1, row);
    size_t start = count_arg(call, 2, row);
    if (!start || start > silt_utf16_length(text)) return silt_give_text(out, text);
    size_t length = call->arg_count > 3 ? count_arg(call, 3, row) : silt_utf16_length(part);
    add_units(text, 0, start - 1, &out->bytes);
    silt_buf_add_slice(&out->bytes, part);
    if (length) add_units(text, start - 1 + length, SIZE_MAX, &out->bytes);
    return silt_give_written(out);
}

/* As in Java, an empty text is found before every character and at the end. */
SILT_KERNEL(replace) {
    silt_slice text = silt_call_text(call, 0, row), old = silt_call_text(call, 1, row);
    silt_slice replacement = silt_call_text(call, 2, row);
    if (!old.size) silt_buf_add_slice(&out->bytes, replacement);
    while (text.size) {
        const char *found =
            old.size ? memmem(text.data, text.size, old.data, old.size) : after(text, 1).data;
        if (!found) break;
        size_t kept = (size_t)(found - text.data);
        silt_buf_add(&out->bytes, text.data, kept);
        silt_buf_add_slice(&out->bytes, replacement);
        SILT_TRY(silt_call_check_size(call, out, err));
        text = (silt_slice){found + old.size, text.size - kept - old.size};
    }
    silt_column_add_bytes(out, text);
    return SILT_OK;
}

SILT_KERNEL(reverse) {
    silt_slice text = silt_call_text(call, 0, row);
    char *reversed = silt_buf_extend(&out->bytes, text.size);
    for (size_t start = 0, end = 0; start < text.size; start = end) {
        silt_utf8_next(text, &end);
        memcpy(reversed + text.size - end, text.data + start, end - start);
    }
    silt_column_end_value(out);
    return SILT_OK;
}

/* The variant is whether to make capitals. */
SILT_KERNEL(change_case) {
    SILT_TRY(silt_java_change_case(silt_call_text(call, 0, row), call->function->variant,
                                   &out->bytes, err));
    return silt_give_written(out);
}

/* A word is a run of ASCII's letters and digits. */
SILT_KERNEL(initcap) {
    silt_slice text = silt_call_text(call, 0, row);
    bool in_word = false;
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        bool is_letter = (unsigned)((c | 0x20) - 'a') < 26;
        silt_buf_add_char(&out->bytes, (char)(!is_letter ? c : in_word ? c | 0x20 : c & ~0x20));
        in_word = is_letter || (c >= '0' && c <= '9');
    }
    return silt_give_written(out);
}

/* NULL in place of either list of characters is an empty one. */
SILT_KERNEL(translate) {
    if (silt_column_is_null(call->args[0], row)) return silt_give_null(out);
    silt_slice from = silt_call_text(call, 1, row), to = silt_call_text(call, 2, row);
    for (silt_slice rest = silt_call_text(call, 0, row); rest.size;) {
        silt_slice character = silt_utf8_prefix(rest, 1);
        rest = silt_slice_from(rest, character.size);
        const char *found =
            from.size ? memmem(from.data, from.size, character.data, character.size) : NULL;
        if (found) {
            size_t index = silt_utf8_length(silt_slice_between(from.data, found));
            character = silt_utf8_prefix(after(to, index), 1);
        }
        silt_buf_add_slice(&out->bytes, character);
    }
    return silt_give_written(out);
}

/* The first byte, with a sign as in Java. */
SILT_KERNEL(ascii) {
    silt_slice text = silt_call_text(call, 0, row);
    int byte = text.size ? (uint8_t)text.data[0] : 0;
    return silt_give_int(out, byte < 0x80 ? byte : byte - 0x100);
}

SILT_KERNEL(chr) {
    int64_t code = silt_call_int(call, 0, row);
    if (code >= 0) silt_utf8_add(&out->bytes, (uint32_t)(code & 0xFF));
    return silt_give_written(out);
}

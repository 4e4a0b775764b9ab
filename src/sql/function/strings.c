/* The text functions whose edges, such as a position of 0 or a negative length, differ between
 * Flink and DuckDB. They count code points. */
#include "base/utf8.h"
#include "sql/function/kernels.h"

#define MAX_PADDED_LENGTH (64 * SILT_MIB)

static silt_slice after(silt_slice text, size_t count) {
    size_t skipped = silt_utf8_prefix(text, count).size;
    return (silt_slice){text.data + skipped, text.size - skipped};
}

static size_t count_arg(const silt_call *call, size_t arg, size_t row) {
    return (size_t)SILT_MAX(silt_call_int(call, arg, row), 0);
}

silt_status silt_kernel_substring(const silt_call *call, size_t row, silt_column *out,
                                  silt_error *err) {
    (void)err;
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

silt_status silt_kernel_left(const silt_call *call, size_t row, silt_column *out, silt_error *err) {
    (void)err;
    silt_slice text = silt_call_text(call, 0, row);
    silt_column_add_bytes(out, silt_utf8_prefix(text, count_arg(call, 1, row)));
    return SILT_OK;
}

silt_status silt_kernel_right(const silt_call *call, size_t row, silt_column *out,
                              silt_error *err) {
    (void)err;
    silt_slice text = silt_call_text(call, 0, row);
    size_t length = silt_utf8_length(text), wanted = count_arg(call, 1, row);
    silt_column_add_bytes(out, after(text, length - SILT_MIN(length, wanted)));
    return SILT_OK;
}

static silt_status pad(const silt_call *call, size_t row, bool left, silt_column *out,
                       silt_error *err) {
    silt_slice filler = silt_call_text(call, 2, row);
    if (silt_call_int(call, 1, row) < 0 || !filler.size) {
        silt_column_add_null(out);
        return SILT_OK;
    }
    size_t length = count_arg(call, 1, row);
    if (length > MAX_PADDED_LENGTH) {
        return silt_fail(err, SILT_EINVALID, "%s cannot pad to more than %zu characters",
                         call->function->name, MAX_PADDED_LENGTH);
    }
    silt_slice text = silt_utf8_prefix(silt_call_text(call, 0, row), length);
    size_t missing = length - silt_utf8_length(text), step = silt_utf8_length(filler);
    if (!left) silt_buf_add_slice(&out->bytes, text);
    for (; missing > step; missing -= step) silt_buf_add_slice(&out->bytes, filler);
    silt_buf_add_slice(&out->bytes, silt_utf8_prefix(filler, missing));
    if (left) silt_buf_add_slice(&out->bytes, text);
    silt_column_end_value(out);
    return SILT_OK;
}

silt_status silt_kernel_lpad(const silt_call *call, size_t row, silt_column *out, silt_error *err) {
    return pad(call, row, true, out, err);
}

silt_status silt_kernel_rpad(const silt_call *call, size_t row, silt_column *out, silt_error *err) {
    return pad(call, row, false, out, err);
}

/* As in Java, an empty text is found before every character and at the end. */
silt_status silt_kernel_replace(const silt_call *call, size_t row, silt_column *out,
                                silt_error *err) {
    (void)err;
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
        text = (silt_slice){found + old.size, text.size - kept - old.size};
    }
    silt_column_add_bytes(out, text);
    return SILT_OK;
}

silt_status silt_kernel_reverse(const silt_call *call, size_t row, silt_column *out,
                                silt_error *err) {
    (void)err;
    silt_slice text = silt_call_text(call, 0, row);
    char *reversed = silt_buf_extend(&out->bytes, text.size);
    for (size_t start = 0, end = 0; start < text.size; start = end) {
        silt_utf8_next(text, &end);
        memcpy(reversed + text.size - end, text.data + start, end - start);
    }
    silt_column_end_value(out);
    return SILT_OK;
}

/* LIKE, for the patterns on which DuckDB's takes exponential time: it goes back to every earlier %,
 * where the last one is enough. */
#include "base/utf8.h"
#include "sql/function/kernels.h"

SILT_KERNEL(like) {
    silt_slice text = silt_call_text(call, 0, row), pattern = silt_call_text(call, 1, row);
    silt_slice escape = silt_call_text_or(call, 2, row, "");
    if (escape.size > 1) {
        return silt_fail(err, SILT_EINVALID, "the ESCAPE of LIKE must be one ASCII character");
    }
    size_t at = 0, step = 0;
    size_t retry_at = 0, retry_step = 0; /* just after the last %, if there has been one */
    while (at < text.size) {
        bool has_step = step < pattern.size;
        bool is_escaped = has_step && escape.size && pattern.data[step] == escape.data[0];
        if (is_escaped && ++step == pattern.size) {
            return silt_fail(err, SILT_EINVALID, "the pattern of LIKE ends in its escape");
        }
        if (has_step && !is_escaped && pattern.data[step] == '%') {
            retry_at = at;
            retry_step = ++step;
            if (step == pattern.size) return silt_give_int(out, true);
        } else if (has_step && !is_escaped && pattern.data[step] == '_') {
            silt_utf8_next(text, &at);
            step++;
        } else if (has_step && pattern.data[step] == text.data[at]) {
            at++;
            step++;
        } else if (retry_step) {
            silt_utf8_next(text, &retry_at);
            at = retry_at;
            step = retry_step;
        } else {
            return silt_give_int(out, false);
        }
    }
    bool escapes_with_percent = escape.size && escape.data[0] == '%';
    while (step < pattern.size && pattern.data[step] == '%' && !escapes_with_percent) step++;
    return silt_give_int(out, step == pattern.size);
}

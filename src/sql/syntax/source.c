#include "sql/syntax/source.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/utf8.h"

void silt_error_locate(silt_error *err, silt_slice script, size_t at) {
    size_t line = 1, column = 1;
    for (size_t i = 0; i < SILT_MIN(at, script.size);) {
        int32_t c = silt_utf8_next(script, &i);
        bool lone_return = c == '\r' && (i == script.size || script.data[i] != '\n');
        if (c == '\n' || lone_return) {
            line++;
            column = 1;
        } else if (c != 0xFEFF) {
            column++;
        }
    }
    silt_error_wrap(err, "line %zu, column %zu", line, column);
    err->line = (int)line;
    err->column = (int)column;
}

bool silt_report_at(silt_report *report, size_t at, silt_status status, const char *format, ...) {
    if (report->failed) return false;
    report->failed = true;
    char message[sizeof report->err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    silt_error_format(report->err, status, "%s", message);
    silt_error_locate(report->err, report->script, at);
    return true;
}

bool silt_report_check(silt_report *report, size_t at, silt_status status,
                       const silt_error *cause) {
    if (status == SILT_OK) return true;
    if (silt_report_at(report, at, status, "%s", cause->message)) {
        silt_error_cure(report->err, "%s", cause->cure);
    }
    return false;
}

void silt_error_unlocate(silt_error *err) {
    const char *rest = strstr(err->message, ": ");
    if (err->line && rest && silt_starts_with(err->message, "line "))
        memmove(err->message, rest + 2, strlen(rest + 2) + 1);
    err->line = err->column = 0;
}

void *silt_arena_grow(silt_arena *arena, const void *items, size_t *capacity, size_t item_size) {
    size_t count = *capacity;
    *capacity = count ? 2 * count : 2;
    void *grown = silt_arena_alloc(arena, *capacity, item_size);
    if (count) memcpy(grown, items, count * item_size);
    return grown;
}

char *silt_arena_text(silt_arena *arena, const char *text) {
    return text ? silt_arena_copy(arena, text, strlen(text)) : NULL;
}

char *silt_arena_printf(silt_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = silt_arena_alloc(arena, size, 1);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

static void print_quoted(silt_slice text, char quote, silt_buf *out) {
    silt_buf_add_char(out, quote);
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == quote) silt_buf_add_char(out, quote);
        silt_buf_add_char(out, text.data[i]);
    }
    silt_buf_add_char(out, quote);
}

void silt_sql_print_name(const char *name, silt_buf *out) {
    print_quoted(silt_slice_of(name), '`', out);
}

void silt_sql_print_string(silt_slice text, silt_buf *out) {
    print_quoted(text, '\'', out);
}

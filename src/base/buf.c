#include "base/buf.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

bool silt_slice_is_word(silt_slice text, const char *word) {
    return text.size == strlen(word) && strncasecmp(text.data, word, text.size) == 0;
}

silt_slice silt_slice_trim(silt_slice text) {
    while (text.size && isspace((unsigned char)text.data[0])) {
        text.data++;
        text.size--;
    }
    while (text.size && isspace((unsigned char)text.data[text.size - 1])) text.size--;
    return text;
}

bool silt_ends_with(const char *text, const char *suffix) {
    size_t size = strlen(text), suffix_size = strlen(suffix);
    return size >= suffix_size && strcmp(text + size - suffix_size, suffix) == 0;
}

void silt_buf_grow(silt_buf *buf, size_t extra) {
    SILT_ASSERT(extra < SIZE_MAX / 2);
    buf->capacity = SILT_MAX(buf->size + extra, buf->capacity + buf->capacity / 2 + 64);
    buf->data = silt_realloc(buf->data, buf->capacity, 1);
}

void silt_buf_clear(silt_buf *buf) {
    free(buf->data);
    *buf = (silt_buf){0};
}

void silt_buf_printf(silt_buf *buf, const char *format, ...) {
    for (size_t room = 64;;) {
        va_list args;
        va_start(args, format);
        int size = vsnprintf(silt_buf_reserve(buf, room), room, format, args);
        va_end(args);
        SILT_ASSERT(size >= 0);
        if ((size_t)size < room) {
            buf->size += (size_t)size;
            return;
        }
        room = (size_t)size + 1;
    }
}

void silt_buf_add_hex(silt_buf *buf, silt_slice bytes) {
    static const char digits[] = "0123456789abcdef";
    char *out = silt_buf_extend(buf, bytes.size * 2);
    for (size_t i = 0; i < bytes.size; i++) {
        out[2 * i] = digits[(uint8_t)bytes.data[i] >> 4];
        out[2 * i + 1] = digits[(uint8_t)bytes.data[i] & 15];
    }
}

const char *silt_buf_text(silt_buf *buf) {
    *silt_buf_reserve(buf, 1) = '\0';
    return buf->data;
}

char *silt_buf_take(silt_buf *buf) {
    silt_buf_text(buf);
    char *text = buf->data;
    *buf = (silt_buf){0};
    return text;
}

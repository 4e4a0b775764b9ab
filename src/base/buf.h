/* Borrowed byte ranges and growable byte buffers. */
#pragma once

#include "base/mem.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Silt's encoders assume a little-endian machine"
#endif

typedef struct {
    const char *data;
    size_t size;
} silt_slice;

/* printf("%.*s", SILT_SLICE_ARGS(slice)) */
#define SILT_SLICE_ARGS(slice) (int)(slice).size, (slice).data

static inline silt_slice silt_slice_of(const char *text) {
    return (silt_slice){text, strlen(text)};
}

/* By unsigned bytes, the shorter first on a tie. */
static inline int silt_slice_compare(silt_slice a, silt_slice b) {
    size_t shared = SILT_MIN(a.size, b.size);
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : SILT_ORDER(a.size, b.size);
}

static inline bool silt_slice_equal(silt_slice a, silt_slice b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

bool silt_slice_is_word(silt_slice text, const char *word); /* ignoring ASCII case */
silt_slice silt_slice_trim(silt_slice text);

static inline bool silt_starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool silt_same_text(const char *a, const char *b) { /* either may be NULL */
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool silt_ends_with(const char *text, const char *suffix);

/* The zero value is an empty buffer. Set `size` to 0 to reuse its memory. */
typedef struct {
    char *data;
    size_t size, capacity;
} silt_buf;

void silt_buf_grow(silt_buf *buf, size_t extra);
void silt_buf_clear(silt_buf *buf);

/* Makes room for `extra` more bytes and returns where they go; `size` is the caller's to raise. */
static inline char *silt_buf_reserve(silt_buf *buf, size_t extra) {
    if (!buf->data || buf->capacity - buf->size < extra) silt_buf_grow(buf, extra);
    return buf->data + buf->size;
}

/* Adds `size` bytes for the caller to fill. */
static inline char *silt_buf_extend(silt_buf *buf, size_t size) {
    char *start = silt_buf_reserve(buf, size);
    buf->size += size;
    return start;
}

static inline void silt_buf_add(silt_buf *buf, const void *bytes, size_t size) {
    if (size) memcpy(silt_buf_extend(buf, size), bytes, size);
}

static inline void silt_buf_add_char(silt_buf *buf, char c) {
    *silt_buf_extend(buf, 1) = c;
}

static inline void silt_buf_add_text(silt_buf *buf, const char *text) {
    silt_buf_add(buf, text, strlen(text));
}

static inline void silt_buf_add_slice(silt_buf *buf, silt_slice slice) {
    silt_buf_add(buf, slice.data, slice.size);
}

static inline silt_slice silt_buf_slice(const silt_buf *buf) {
    return buf->data ? (silt_slice){buf->data, buf->size} : (silt_slice){"", 0};
}

void silt_buf_printf(silt_buf *buf, const char *format, ...) SILT_PRINTF(2, 3);
void silt_buf_add_hex(silt_buf *buf, silt_slice bytes); /* lower case */

/* The contents with a NUL after them: lent until the next change, or moved to the caller. */
const char *silt_buf_text(silt_buf *buf);
SILT_FRESH char *silt_buf_take(silt_buf *buf);

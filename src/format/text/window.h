/* A moving view of a text file, which may be compressed. A reader takes records from `at` on; when
 * one runs into `end` before the file does, it asks for more and starts that record again. */
#pragma once

#include "store/store.h"

#define SILT_MAX_RECORD_BYTES (16 * SILT_MIB)

typedef struct {
    const char *at, *end; /* a '\n' follows the end, so that scans need no other bound */
    bool is_final;        /* `end` is that of the file */

    silt_input *input;
    silt_buf text;
    int64_t text_offset, input_offset;
    struct silt_inflation *inflation;
} silt_text_window;

/* Takes the input. As in Flink, the name's ending tells the compression. */
SILT_CHECKED silt_status silt_window_open(silt_text_window *window, silt_input *input,
                                          silt_error *err);
void silt_text_window_clear(silt_text_window *window);

/* Keeps what lies from `at` on, but moves it. */
SILT_CHECKED silt_status silt_window_extend(silt_text_window *window, silt_error *err);
SILT_CHECKED silt_status silt_window_seek(silt_text_window *window, int64_t offset,
                                          silt_error *err);

static inline int64_t silt_window_offset(const silt_text_window *window) {
    return window->text_offset + (window->at - window->text.data);
}

static inline bool silt_window_has_ended(const silt_text_window *window) {
    return window->at == window->end && window->is_final;
}

static inline bool silt_is_line_end(char c) {
    return c == '\n' || c == '\r';
}

/* What follows the LF, CRLF or CR at `p`, or the file's end there; NULL if that needs more text. */
static inline const char *silt_window_after_line(const silt_text_window *window, const char *p) {
    if (p == window->end) return window->is_final ? p : NULL;
    if (*p == '\n') return p + 1;
    if (p + 1 == window->end) return window->is_final ? p + 1 : NULL;
    return p + 1 + (p[1] == '\n');
}

/* Moves past the line at `at`, and lends it without its end. */
SILT_CHECKED silt_status silt_window_take_line(silt_text_window *window, silt_slice *out,
                                               silt_error *err);

/* Results as text, for the command line and for programs. */
#pragma once

#include "sql/session.h"

/* Takes whole lines. */
typedef struct {
    silt_status (*write)(void *context, silt_slice text, silt_error *err);
    void *context;
} silt_text_sink;

/* Hands the text on, if there is any, and empties the buffer. */
SILT_CHECKED static inline silt_status silt_text_flush(silt_text_sink sink, silt_buf *text,
                                                       silt_error *err) {
    silt_slice lines = silt_buf_slice(text);
    text->size = 0;
    return lines.size ? sink.write(sink.context, lines, err) : SILT_OK;
}

/* Each pulls the result's rows, in bounded memory. A stream's are written as they come. */
typedef silt_status silt_renderer(const silt_result *result, silt_text_sink sink, silt_error *err);

silt_renderer silt_render_tableau, silt_render_csv, silt_render_jsonl;

/* Such as "3 rows inserted"; NULL for a result that counts no rows. */
char *silt_render_count(const silt_result *result);

/* A value that is not NULL, as a tableau spells it: binary is x'00ff'. */
void silt_render_value(const silt_column *column, size_t row, const silt_zone *zone, silt_buf *out);

/* Where scripts come from. */
#pragma once

#include "sql/syntax/source.h"

/* Lines come to end in LF, so that a string over several is the same however the file was saved. */
typedef struct {
    const char *file; /* NULL for -e and standard input */
    silt_buf text;

    /* For standard input, `text` grows by whole statements. */
    bool is_open;
    silt_buf arrived; /* what follows `text` */
    bool has_line_feeds;
} silt_sql_input;

void silt_sql_input_clear(silt_sql_input *input);
SILT_CHECKED silt_status silt_sql_input_read_file(silt_sql_input *input, silt_error *err);

/* Adds the statements that standard input has completed, waiting a moment at most. */
SILT_CHECKED silt_status silt_sql_input_poll(silt_sql_input *input, silt_error *err);

/* Where the statement that starts at `from` ends, after its semicolon; 0 if it is not complete. */
size_t silt_statement_end(silt_slice text, size_t from);

/* The size of the complete statements with which a text starts. */
size_t silt_complete_statements(silt_slice text);

/* Whether more than spaces and comments follows. */
bool silt_holds_statement(silt_slice text, size_t from);

/* Whether the statement that starts at `from` is just this word. */
bool silt_statement_is_word(silt_slice text, size_t from, const char *word);

/* Files of rows outside Paimon tables, in the formats of Flink's filesystem connector. */
#pragma once

#include "format/data_file.h"

typedef enum {
    SILT_RECORDS_CSV,
    SILT_RECORDS_JSON,
    SILT_RECORDS_RAW, /* a line is the value of the one column */
    SILT_RECORDS_PARQUET,
    SILT_RECORDS_ORC,
} silt_record_kind;

typedef enum { SILT_UNSTATED, SILT_STATED_FALSE, SILT_STATED_TRUE } silt_stated;

typedef struct {
    char delimiter[5];  /* one character; empty if unstated */
    char quote, escape; /* or 0 */
    bool allows_comments;
    silt_stated has_header, trims;
    const char *null_literal; /* or NULL */
    const char *element_delimiter;
} silt_csv_style;

typedef enum { SILT_NULL_KEY_FAILS, SILT_NULL_KEY_DROPS, SILT_NULL_KEY_LITERAL } silt_null_key;

typedef struct {
    bool fails_on_missing, omits_nulls, writes_iso_times;
    silt_null_key null_key;
    const char *null_key_literal;
} silt_json_style;

/* It borrows its texts. */
typedef struct {
    silt_record_kind kind;
    const silt_type *row;
    const silt_zone *zone; /* between instants and times that name no zone */
    silt_csv_style csv;
    silt_json_style json;
    bool ignores_errors, writes_exponents; /* CSV and JSON; the exponents are those of decimals */
    silt_encoding encoding;                /* Parquet and ORC */
    bool is_int96_utc;                     /* as in silt_file_request */
} silt_record_format;

/* Fails for a column whose type the format cannot hold. */
SILT_CHECKED silt_status silt_records_check(const silt_record_format *format, silt_error *err);

/* Between two rows of a file. Zero is its start. */
typedef struct {
    int64_t offset; /* in bytes of text, or else in rows */
    int64_t lines;  /* before it */
    bool is_in_array;
} silt_record_place;

/* What programs write needs none of the allowances that are made for people's files. */
typedef enum { SILT_BY_ANYONE, SILT_BY_FLINK, SILT_BY_SILT } silt_author;

typedef struct {
    const size_t *columns;
    size_t column_count;
    silt_record_place start;
    silt_author author;
    unsigned *warned; /* a bit for each kind of warning, so that many files give it once */
} silt_record_request;

typedef struct {
    silt_iter iter;
    silt_record_place place; /* after the last batch */
} silt_record_iter;

/* Takes the input, and borrows the format and what the request points to. Errors name the file. */
SILT_CHECKED silt_status silt_records_read(silt_input *input, const silt_record_format *format,
                                           const silt_record_request *request,
                                           silt_record_iter **out, silt_error *err);

/* As silt_file_writer_open. It borrows the format. */
SILT_CHECKED silt_status silt_records_write(silt_output *output, const silt_record_format *format,
                                            const silt_type *schema, silt_file_writer **out,
                                            silt_error *err);

typedef enum {
    SILT_NOTE_IGNORED_ERROR,
    SILT_NOTE_DELIMITER,
    SILT_NOTE_HEADER,
    SILT_NOTE_TITLE,
    SILT_NOTE_EMPTY_ROW,
    SILT_NOTE_PADDING,
    SILT_NOTE_KEY_CASE,
    SILT_NOTE_MISSING_COLUMN,
    SILT_NOTE_STRAY_FILE,
    SILT_NOTE_UNFINISHED_WRITE,
    SILT_NOTE_NO_DIRECTORY,
} silt_note;

/* True the first time for each kind. */
static inline bool silt_note_is_new(unsigned *warned, silt_note note) {
    if (*warned & 1U << note) return false;
    *warned |= 1U << note;
    return true;
}

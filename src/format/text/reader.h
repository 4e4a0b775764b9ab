/* What the readers of CSV, JSON and raw lines share. They decode every column, whichever a query
 * asks for, so that a table's rows and errors do not depend on the query. */
#pragma once

#include "format/records.h"
#include "format/text/window.h"

typedef struct silt_text_reader silt_text_reader;

/* An implementation puts this first. */
struct silt_text_reader {
    silt_record_iter records; /* whose `lines` and `is_in_array` it keeps up to date */
    const silt_record_format *format;
    silt_record_request request;
    silt_text_window window;
    silt_batch *batch;
    int64_t line; /* for messages: where the current record starts, or 0 */

    /* Or NULL. Called at the start of the text, also when reading will resume further on. */
    silt_status (*begin)(silt_text_reader *self, silt_error *err);
    /* Moves on, and adds at most one row to `batch`. The window holds text, or the file has ended.
     */
    silt_status (*step)(silt_text_reader *self, silt_error *err);
    void (*clear)(silt_text_reader *self); /* or NULL */
};

SILT_CHECKED silt_status silt_text_read(silt_input *input, const silt_record_format *format,
                                        const silt_record_request *request, silt_record_iter **out,
                                        silt_error *err);

SILT_FRESH silt_text_reader *silt_csv_reader_new(void);
SILT_FRESH silt_text_reader *silt_json_reader_new(void);

/* Warns of the current line, unless this kind of warning has been given. */
void silt_text_warn(const silt_text_reader *reader, silt_note note, const char *format, ...)
    SILT_PRINTF(3, 4);

/* For an error in the data, which is in `err`: gives its status, unless errors are ignored. */
SILT_CHECKED silt_status silt_text_tolerate(const silt_text_reader *reader, silt_error *err);

/* The same for a value that failed. If that is ignored, the column gets NULL after `length` rows.
 */
SILT_CHECKED silt_status silt_text_tolerate_value(const silt_text_reader *reader,
                                                  silt_column *column, size_t length,
                                                  silt_error *err);

/* Fails if the column is NOT NULL. */
SILT_CHECKED silt_status silt_text_add_null(silt_column *column, silt_error *err);

/* Ends the row if `status` is SILT_OK. Otherwise drops its values, and tolerates the error. */
SILT_CHECKED silt_status silt_text_end_row(silt_text_reader *reader, silt_status status,
                                           silt_error *err);

/* Writes rows as lines of CSV, JSON or raw text. A value that would read back as another, or break
 * its line apart, is an error. */
#pragma once

#include "format/records.h"

SILT_CHECKED silt_status silt_text_writer_open(silt_output *output,
                                               const silt_record_format *format,
                                               silt_file_writer **out, silt_error *err);

typedef struct {
    const silt_record_format *format;
    silt_buf text;
    silt_buf scratch;
} silt_line_buffer;

/* These add a line without its end. */
SILT_CHECKED silt_status silt_csv_print_header(silt_line_buffer *lines, silt_error *err);
SILT_CHECKED silt_status silt_csv_print_row(silt_line_buffer *lines, const silt_batch *batch,
                                            size_t row, silt_error *err);
SILT_CHECKED silt_status silt_json_print_row(silt_line_buffer *lines, const silt_batch *batch,
                                             size_t row, silt_error *err);

#include "format/text/writer.h"

#include "format/text/window.h"

typedef struct {
    silt_file_writer writer;
    silt_output *output;
    silt_line_buffer lines;
} text_writer;

static silt_status print_raw(silt_line_buffer *lines, const silt_batch *batch, size_t row,
                             silt_error *err) {
    silt_slice line = silt_column_bytes(batch->columns[0], row);
    if (silt_column_is_null(batch->columns[0], row) || memchr(line.data, '\n', line.size) ||
        memchr(line.data, '\r', line.size)) {
        return silt_fail_cure(err, SILT_EINVALID, "use the format 'csv' or 'json'",
                              "the format 'raw' cannot hold NULL or a line break");
    }
    silt_buf_add_slice(&lines->text, line);
    return SILT_OK;
}

static silt_status flush(silt_file_writer *self, silt_error *err) {
    text_writer *w = (text_writer *)self;
    silt_slice text = silt_buf_slice(&w->lines.text);
    w->lines.text.size = 0;
    return w->output->write(w->output, text.data, text.size, err);
}

static silt_status write_rows(silt_file_writer *self, const silt_batch *batch, silt_error *err) {
    silt_line_buffer *lines = &((text_writer *)self)->lines;
    silt_record_kind kind = lines->format->kind;
    for (size_t row = 0; row < batch->rows; row++) {
        size_t start = lines->text.size;
        SILT_TRY(kind == SILT_RECORDS_CSV    ? silt_csv_print_row(lines, batch, row, err)
                 : kind == SILT_RECORDS_JSON ? silt_json_print_row(lines, batch, row, err)
                                             : print_raw(lines, batch, row, err));
        if (lines->text.size - start > SILT_MAX_RECORD_BYTES) {
            return silt_fail_cure(err, SILT_EINVALID, "use the format 'parquet'",
                                  "a row is over the limit of 16 MiB for a record of text");
        }
        silt_buf_add_char(&lines->text, '\n');
        if (lines->text.size >= 64 * SILT_KIB) SILT_TRY(flush(self, err));
    }
    return SILT_OK;
}

static int64_t size(silt_file_writer *self) {
    text_writer *w = (text_writer *)self;
    return w->output->size + (int64_t)w->lines.text.size;
}

static void destroy(silt_file_writer *self) {
    text_writer *w = (text_writer *)self;
    silt_buf_clear(&w->lines.text);
    silt_buf_clear(&w->lines.scratch);
    free(w);
}

silt_status silt_text_writer_open(silt_output *output, const silt_record_format *format,
                                  silt_file_writer **out, silt_error *err) {
    text_writer *w = SILT_NEW(text_writer);
    *w = (text_writer){
        {write_rows, flush, size, flush, destroy, NULL, NULL}, output, {.format = format}};
    SILT_AUTO(silt_file_writer) writer = &w->writer;
    if (format->kind == SILT_RECORDS_CSV && format->csv.has_header == SILT_STATED_TRUE) {
        SILT_TRY(silt_csv_print_header(&w->lines, err));
        silt_buf_add_char(&w->lines.text, '\n');
    }
    *out = SILT_TAKE(writer);
    return SILT_OK;
}

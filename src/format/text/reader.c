#include "format/text/reader.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/log.h"
#include "format/text/cell.h"

void silt_text_warn(const silt_text_reader *reader, silt_note note, const char *format, ...) {
    if (!silt_note_is_new(reader->request.warned, note)) return;
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    silt_log(SILT_LOG_WARN, "%s, line %" PRId64 ": %s", reader->window.input->location,
             reader->line, text);
}

silt_status silt_text_tolerate(const silt_text_reader *reader, silt_error *err) {
    if (!reader->format->ignores_errors) return silt_error_status(err);
    silt_text_warn(reader, SILT_NOTE_IGNORED_ERROR, "%s; this error and any others are ignored",
                   err->message);
    return SILT_OK;
}

silt_status silt_text_tolerate_value(const silt_text_reader *reader, silt_column *column,
                                     size_t length, silt_error *err) {
    if (!column->type->nullable) return silt_error_status(err);
    SILT_TRY(silt_text_tolerate(reader, err));
    silt_column_truncate(column, length);
    silt_column_add_null(column);
    return SILT_OK;
}

silt_status silt_text_add_null(silt_column *column, silt_error *err) {
    if (!column->type->nullable) {
        return silt_fail_cure(err, SILT_EINVALID,
                              "fill it in, or declare the column without NOT NULL and PRIMARY KEY",
                              "a value is missing, but its type is %s",
                              silt_type_name(column->type));
    }
    silt_column_add_null(column);
    return SILT_OK;
}

silt_status silt_text_end_row(silt_text_reader *reader, silt_status status, silt_error *err) {
    silt_batch *batch = reader->batch;
    if (status == SILT_OK) {
        batch->rows++;
        return SILT_OK;
    }
    for (size_t i = 0; i < batch->schema->field_count; i++) {
        silt_column_truncate(batch->columns[i], batch->rows);
    }
    return silt_text_tolerate(reader, err);
}

static silt_status read_raw_line(silt_text_reader *self, silt_error *err) {
    if (silt_window_has_ended(&self->window)) return SILT_OK;
    self->line = ++self->records.place.lines;
    silt_slice line;
    SILT_TRY(silt_window_take_line(&self->window, &line, err));
    silt_column *column = self->batch->columns[0];
    if (silt_type_is_binary(column->type)) {
        silt_column_add_bytes(column, line);
    } else if (!silt_cell_parse(column, line, NULL)) {
        return silt_cell_refuse(column->type, line, err);
    }
    return silt_text_end_row(self, SILT_OK, err);
}

static silt_status name_place(const silt_text_reader *r, silt_status status, silt_error *err) {
    const char *file = r->window.input->location;
    if (status != SILT_OK && r->line) silt_error_wrap(err, "%s, line %" PRId64, file, r->line);
    if (status != SILT_OK && !r->line) silt_error_wrap(err, "%s", file);
    return status;
}

static silt_status fill_batch(silt_text_reader *r, silt_error *err) {
    silt_text_window *window = &r->window;
    int64_t full = silt_window_offset(window) + (int64_t)SILT_BATCH_BYTES;
    while (r->batch->rows < SILT_BATCH_ROWS &&
           (silt_window_offset(window) < full || !r->batch->rows)) {
        if (window->at == window->end && !window->is_final) {
            SILT_TRY(silt_window_extend(window, err));
        }
        bool has_ended = silt_window_has_ended(window);
        SILT_TRY(r->step(r, err));
        if (has_ended) break;
    }
    return SILT_OK;
}

static silt_status next(silt_iter *self, silt_batch **out, silt_error *err) {
    silt_text_reader *r = (silt_text_reader *)self;
    size_t expected_rows = r->batch ? r->batch->rows : 0;
    silt_batch_free(r->batch);
    r->batch = silt_batch_new(r->format->row, expected_rows);
    SILT_TRY(name_place(r, fill_batch(r, err), err));
    r->records.place.offset = silt_window_offset(&r->window);
    if (r->batch->rows) {
        *out = silt_batch_project(r->batch, r->request.columns, r->request.column_count);
    }
    return SILT_OK;
}

static void destroy(silt_iter *self) {
    silt_text_reader *r = (silt_text_reader *)self;
    if (r->clear) r->clear(r);
    silt_text_window_clear(&r->window);
    silt_batch_free(r->batch);
    free(r);
}

static bool starts_with(const silt_text_window *window, const char *bytes) {
    return (size_t)(window->end - window->at) >= strlen(bytes) &&
           memcmp(window->at, bytes, strlen(bytes)) == 0;
}

static silt_status pass_signature(silt_text_window *window, silt_error *err) {
    if (starts_with(window, "\xff\xfe") || starts_with(window, "\xfe\xff")) {
        return silt_fail_cure(err, SILT_EINVALID, "save the file as UTF-8", "it is in UTF-16");
    }
    if (starts_with(window, "PK\3\4")) {
        return silt_fail_cure(err, SILT_EINVALID, "unpack it, or save the sheet as CSV",
                              "it is a workbook or a zip archive, not text");
    }
    if (starts_with(window, "PAR1\x15")) {
        return silt_fail_cure(err, SILT_EINVALID, "set 'format' = 'parquet'",
                              "it is a Parquet file, not text");
    }
    if (starts_with(window, "\xef\xbb\xbf")) window->at += 3;
    return SILT_OK;
}

static silt_status begin(silt_text_reader *r, silt_input *input, silt_error *err) {
    SILT_TRY(silt_window_open(&r->window, input, err));
    if (r->format->kind != SILT_RECORDS_RAW) SILT_TRY(pass_signature(&r->window, err));
    if (r->begin) SILT_TRY(r->begin(r, err));
    if (!r->request.start.offset) return SILT_OK;
    r->records.place = r->request.start;
    return silt_window_seek(&r->window, r->request.start.offset, err);
}

silt_status silt_text_read(silt_input *input, const silt_record_format *format,
                           const silt_record_request *request, silt_record_iter **out,
                           silt_error *err) {
    silt_text_reader *r = format->kind == SILT_RECORDS_CSV    ? silt_csv_reader_new()
                          : format->kind == SILT_RECORDS_JSON ? silt_json_reader_new()
                                                              : SILT_NEW(silt_text_reader);
    if (format->kind == SILT_RECORDS_RAW) r->step = read_raw_line;
    r->records.iter = (silt_iter){next, destroy};
    r->format = format;
    r->request = *request;
    SILT_AUTO(silt_iter) owner = &r->records.iter;
    SILT_TRY(name_place(r, begin(r, input, err), err));
    *out = (silt_record_iter *)SILT_TAKE(owner);
    return SILT_OK;
}

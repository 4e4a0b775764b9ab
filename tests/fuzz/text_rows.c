/* Input: a byte for the format, one of its options, a row's fields, and a file of CSV or JSON.
 * Whatever Silt reads and then writes, it must be able to read again. */
#include "format/records.h"
#include "fuzz.h"

static silt_record_format format_of(unsigned kind, unsigned options) {
    static const char delimiters[] = {0, ',', ';', '\t'};
    return (silt_record_format){.kind = (silt_record_kind)(kind % (SILT_RECORDS_RAW + 1)),
                                .csv = {.delimiter = {delimiters[options & 3]},
                                        .quote = options & 4 ? 0 : '"',
                                        .escape = options & 8 ? '\\' : 0,
                                        .allows_comments = options & 16,
                                        .has_header = (silt_stated)(kind / 3 % 3),
                                        .trims = (silt_stated)(kind / 9 % 3),
                                        .null_literal = options & 32 ? "NULL" : NULL,
                                        .element_delimiter = options & 64 ? "||" : ";"},
                                .json = {.fails_on_missing = options & 1,
                                         .writes_iso_times = options & 4,
                                         .null_key = SILT_NULL_KEY_DROPS},
                                .ignores_errors = options & 128};
}

static silt_status read_all(const silt_record_format *format, silt_slice text, silt_author author,
                            silt_batch *out) {
    size_t count = format->row->field_count;
    SILT_AUTO_FREE size_t *columns = SILT_NEW_ARRAY(size_t, count);
    for (size_t i = 0; i < count; i++) columns[i] = i;
    unsigned warned = 0;
    silt_record_request request = {columns, count, .author = author, .warned = &warned};
    silt_record_iter *file = NULL;
    SILT_TRY(silt_records_read(memory_input_new(text), format, &request, &file, &err));
    SILT_AUTO(silt_iter) rows = &file->iter;
    for (;;) {
        SILT_AUTO(silt_batch) batch = NULL;
        SILT_TRY(silt_iter_next(rows, &batch, &err));
        if (!batch) return SILT_OK;
        SILT_ASSERT(file->place.offset <= (int64_t)text.size);
        check_batch(batch);
        silt_batch_add_range(out, batch, 0, batch->rows);
    }
}

static silt_status write_all(const silt_record_format *format, const silt_batch *rows,
                             silt_buf *out) {
    SILT_AUTO(silt_store) store = memory_store_new();
    SILT_AUTO(silt_output) output = NULL;
    SILT_AUTO(silt_file_writer) writer = NULL;
    MUST(store->ops->create(store, "file", &output, &err));
    SILT_TRY(silt_records_write(output, format, format->row, &writer, &err));
    SILT_TRY(writer->write(writer, rows, &err));
    MUST(writer->finish(writer, &err));
    MUST(output->finish(output, &err));
    return silt_store_read(store, "file", out, &err);
}

void fuzz_text_rows(silt_slice input) {
    unsigned kind = fuzz_byte(&input);
    silt_record_format format = format_of(kind, fuzz_byte(&input));
    format.row = fuzz_row_type(&input);
    if (!format.row || !accepted(silt_records_check(&format, &err))) return;
    SILT_AUTO(silt_batch) rows = silt_batch_new(format.row, 0);
    if (!accepted(read_all(&format, input, SILT_BY_ANYONE, rows)) || !rows->rows) return;

    if (format.kind == SILT_RECORDS_RAW) return;
    format = (silt_record_format){.kind = SILT_RECORDS_JSON, .row = format.row};
    SILT_LOCAL(silt_buf) file = {0};
    if (!accepted(silt_records_check(&format, &err)) || !accepted(write_all(&format, rows, &file)))
        return;
    SILT_AUTO(silt_batch) again = silt_batch_new(format.row, 0);
    MUST(read_all(&format, silt_buf_slice(&file), SILT_BY_SILT, again));
    SILT_ASSERT(again->rows == rows->rows);
}

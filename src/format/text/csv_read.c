/* Turns the cells of CSV records into rows. */
#include "format/text/cell.h"
#include "format/text/csv.h"

static inline bool is_null_literal(const silt_csv_reader *csv, silt_slice text) {
    const char *literal = csv->reader.format->csv.null_literal;
    return literal && silt_slice_equal(text, silt_slice_of(literal));
}

static bool is_blank(silt_slice text) {
    return !text.size || (text.data[0] <= ' ' && !silt_slice_trim(text).size);
}

static inline silt_status add_scalar(silt_csv_reader *csv, silt_column *column, silt_slice text,
                                     silt_error *err) {
    if (silt_cell_parse(column, text, csv->reader.format->zone)) return SILT_OK;
    if (is_blank(text) || is_null_literal(csv, silt_slice_trim(text))) {
        return silt_text_add_null(column, err);
    }
    return silt_cell_refuse(column->type, text, err);
}

/* An ARRAY or a ROW, whose parts lie between element delimiters. */
static silt_status add_parts(silt_csv_reader *csv, silt_column *column, silt_slice text,
                             silt_error *err) {
    const silt_type *type = column->type;
    bool is_row = type->kind == SILT_ROW;
    if (is_row && !text.size) return silt_text_add_null(column, err);
    silt_slice delimiter = silt_slice_of(csv->reader.format->csv.element_delimiter);
    const char *end = text.data + text.size;
    size_t count = 0;
    for (const char *p = text.size ? text.data : NULL; p; count++) {
        const char *stop = memmem(p, (size_t)(end - p), delimiter.data, delimiter.size);
        silt_slice part = {p, (size_t)((stop ? stop : end) - p)};
        p = stop ? stop + delimiter.size : NULL;
        if (is_row && count >= type->field_count) continue;
        silt_column *child = column->children[is_row ? count : 0];
        size_t length = child->length;
        silt_status status = is_null_literal(csv, part) ? silt_text_add_null(child, err)
                                                        : add_scalar(csv, child, part, err);
        if (status != SILT_OK) SILT_TRY(silt_text_tolerate_value(&csv->reader, child, length, err));
    }
    if (is_row && count != type->field_count) {
        SILT_AUTO_FREE char *shown = silt_cell_excerpt(text);
        return silt_fail_cure(err, SILT_EINVALID, "check 'csv.array-element-delimiter'",
                              "%s has %zu parts, but the ROW has %zu", shown, count,
                              type->field_count);
    }
    silt_column_end_value(column);
    return SILT_OK;
}

static void warn_of_padding(const silt_csv_reader *csv, silt_slice text) {
    if (csv->reader.format->csv.trims != SILT_UNSTATED ||
        *csv->reader.request.warned & 1U << SILT_NOTE_PADDING) {
        return;
    }
    SILT_AUTO_FREE char *shown = silt_cell_excerpt(text);
    silt_text_warn(&csv->reader, SILT_NOTE_PADDING,
                   "the spaces around %s are part of the value; set 'csv.trim-spaces' to 'true' to "
                   "drop such spaces, or to 'false' to keep them",
                   shown);
}

/* Flink cannot tell NULL from an empty text. Silt's own files put the text in quotes. */
static bool is_null(const silt_csv_reader *csv, const silt_csv_cell *cell, silt_slice text) {
    if (csv->reader.request.author != SILT_BY_SILT) return is_null_literal(csv, text);
    if (cell->is_quoted) return false;
    return csv->reader.format->csv.null_literal ? is_null_literal(csv, text) : !text.size;
}

static silt_status add_cell(silt_csv_reader *csv, silt_column *column, size_t place,
                            silt_error *err) {
    if (place >= csv->cells.count) return silt_text_add_null(column, err);
    const silt_csv_cell *cell = &csv->cells.items[place];
    silt_slice text = silt_csv_text(csv, cell);
    if (is_null(csv, cell, text)) return silt_text_add_null(column, err);
    if (silt_type_is_nested(column->type)) return add_parts(csv, column, text, err);
    if (silt_type_is_text(column->type) && text.size && !cell->is_quoted &&
        (text.data[0] == ' ' || text.data[text.size - 1] == ' ')) {
        warn_of_padding(csv, text);
    }
    return add_scalar(csv, column, text, err);
}

/* For an error in a record as a whole. */
static void advise(const silt_csv_reader *csv, const char *otherwise, silt_error *err) {
    silt_error_cure(err, "%s", otherwise);
    size_t most = 0;
    for (size_t i = 0; i == 0 || silt_csv_usual_delimiters[i - 1]; i++) {
        const char *other = i ? silt_csv_usual_delimiters[i - 1] : ",";
        size_t count = 0;
        for (size_t at = 0; at < csv->text.size; at++) count += csv->text.data[at] == *other;
        if (*other == *csv->delimiter || count + 1 < csv->width || count <= most) continue;
        most = count;
        silt_error_cure(err, "set 'csv.field-delimiter' = '%s'", *other == '\t' ? "\\t" : other);
    }
}

static silt_status check_width(const silt_csv_reader *csv, silt_error *err) {
    size_t count = csv->cells.count;
    while (count > csv->width && is_blank(csv->cells.items[count - 1].text)) count--;
    if (count == csv->width) return SILT_OK;
    SILT_AUTO_FREE char *shown = silt_cell_excerpt(csv->text);
    silt_error_format(err, SILT_EINVALID, "%s has %zu field%s, but the %s has %zu", shown, count,
                      count == 1 ? "" : "s", csv->has_header ? "header" : "table", csv->width);
    advise(
        csv,
        count < csv->width
            ? "complete or remove the line; 'csv.ignore-parse-errors' = 'true' fills it with NULL"
        : memmem(csv->text.data, csv->text.size, " \"", 2)
            ? "if spaces come before the quotes of values, set 'csv.trim-spaces' = 'true'"
            : "put quotes around a value that holds the delimiter, or declare every column",
        err);
    /* As in Flink, a short row is filled up when errors are ignored, and a long one is dropped. */
    return count < csv->width ? silt_text_tolerate(&csv->reader, err) : SILT_EINVALID;
}

static void advise_on_value(const silt_csv_reader *csv, silt_error *err) {
    SILT_AUTO_FREE char *cure = silt_strdup(err->cure);
    if (csv->reader.line == 1) {
        silt_error_cure(err, "if the line is a header, set 'csv.include-header' = 'true'; else %s",
                        cure);
    } else {
        silt_error_cure(err, "%s; 'csv.null-literal' names a text that stands for NULL", cure);
    }
}

static silt_status add_row(silt_csv_reader *csv, silt_error *err) {
    silt_batch *batch = csv->reader.batch;
    if (csv->flaw) {
        SILT_AUTO_FREE char *shown = silt_cell_excerpt(csv->text);
        silt_error_format(err, SILT_EINVALID, "%s in %s", csv->flaw, shown);
        advise(csv,
               "double each quote inside a value, or set 'csv.escape-character' or "
               "'csv.disable-quote-character'",
               err);
        return SILT_EINVALID;
    }
    if (csv->cells.count != csv->width) SILT_TRY(check_width(csv, err));
    for (size_t i = 0; i < batch->schema->field_count; i++) {
        silt_column *column = batch->columns[i];
        if (add_cell(csv, column, csv->places[i], err) == SILT_OK) continue;
        silt_error_wrap(err, "column `%s`", batch->schema->fields[i].name);
        advise_on_value(csv, err);
        SILT_TRY(silt_text_tolerate_value(&csv->reader, column, batch->rows, err));
    }
    return SILT_OK;
}

static bool has_only_text(const silt_type *row) {
    for (size_t i = 0; i < row->field_count; i++) {
        if (!silt_type_is_text(row->fields[i].type)) return false;
    }
    return true;
}

/* A blank line, or one of bare delimiters, is a row only where Flink would read or write it so. */
static bool is_filler(const silt_csv_reader *csv) {
    SILT_EACH(cell, &csv->cells) {
        if (!is_blank(cell->text)) return false;
    }
    bool is_bare = csv->cells.count == 1 && !csv->cells.items[0].is_quoted;
    if (!csv->cells.count || (is_bare && csv->width > 1)) return true;
    if (csv->reader.request.author != SILT_BY_ANYONE || (csv->width == 1 && !is_bare) ||
        (!csv->has_header && has_only_text(csv->reader.format->row))) {
        return false;
    }
    if (!is_bare) {
        silt_text_warn(&csv->reader, SILT_NOTE_EMPTY_ROW,
                       "this row has no value, so it is passed over, as are others like it");
    }
    return true;
}

static silt_status step(silt_text_reader *self, silt_error *err) {
    silt_csv_reader *csv = (silt_csv_reader *)self;
    if (silt_window_has_ended(&self->window)) return SILT_OK;
    SILT_TRY(silt_csv_split(csv, err));
    if (!csv->flaw && is_filler(csv)) return SILT_OK;
    return silt_text_end_row(self, add_row(csv, err), err);
}

static silt_status begin(silt_text_reader *self, silt_error *err) {
    return silt_csv_read_top((silt_csv_reader *)self, err);
}

static void clear(silt_text_reader *self) {
    silt_csv_reader *csv = (silt_csv_reader *)self;
    SILT_VEC_CLEAR(&csv->cells);
    silt_buf_clear(&csv->unescaped);
    free(csv->places);
}

silt_text_reader *silt_csv_reader_new(void) {
    silt_csv_reader *csv = SILT_NEW(silt_csv_reader);
    csv->reader = (silt_text_reader){.begin = begin, .step = step, .clear = clear};
    return &csv->reader;
}

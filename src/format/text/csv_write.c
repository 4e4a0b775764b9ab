#include "format/text/cell.h"
#include "format/text/window.h"
#include "format/text/writer.h"

static const char *delimiter_of(const silt_csv_style *style) {
    return style->delimiter[0] ? style->delimiter : ",";
}

static bool holds(silt_slice text, const char *part) {
    return memmem(text.data, text.size, part, strlen(part)) != NULL;
}

static bool is_null_literal(const silt_csv_style *style, silt_slice text) {
    return style->null_literal && silt_slice_equal(text, silt_slice_of(style->null_literal));
}

/* Also where a reader would trim it, or take it for NULL, a comment or a byte order mark. */
static bool needs_quotes(const silt_csv_style *style, silt_slice text) {
    if (!text.size || text.data[0] == ' ' || text.data[0] == '#' || text.data[0] == '\xef' ||
        text.data[text.size - 1] == ' ' || is_null_literal(style, text)) {
        return true;
    }
    char delimiter = *delimiter_of(style);
    bool found = false;
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        found |= ((uint8_t)c < ' ') | (c == delimiter) | (c == style->quote) | (c == style->escape);
    }
    return found;
}

static silt_status add_unquoted(const silt_csv_style *style, silt_slice text, silt_buf *out,
                                silt_error *err) {
    const char *delimiter = delimiter_of(style);
    size_t delimiter_size = strlen(delimiter);
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if (silt_is_line_end(c) || (c && c == style->escape) ||
            (i == 0 && c == '#' && style->allows_comments) ||
            (text.size - i >= delimiter_size &&
             !memcmp(text.data + i, delimiter, delimiter_size))) {
            if (!style->escape) {
                SILT_AUTO_FREE char *shown = silt_cell_excerpt(text);
                return silt_fail_cure(
                    err, SILT_EINVALID,
                    "set 'csv.escape-character', or leave out 'csv.disable-quote-character'",
                    "%s cannot be written without quotes", shown);
            }
            silt_buf_add_char(out, style->escape);
        }
        silt_buf_add_char(out, (char)(c == '\n' ? 'n' : c == '\r' ? 'r' : c));
    }
    return SILT_OK;
}

static silt_status add_cell(const silt_csv_style *style, silt_slice text, silt_buf *out,
                            silt_error *err) {
    if (!needs_quotes(style, text)) {
        silt_buf_add_slice(out, text);
        return SILT_OK;
    }
    if (!style->quote) return add_unquoted(style, text, out, err);
    silt_buf_add_char(out, style->quote);
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if (c && (c == style->quote || c == style->escape)) silt_buf_add_char(out, c);
        silt_buf_add_char(out, c);
    }
    silt_buf_add_char(out, style->quote);
    return SILT_OK;
}

/* Parts have no quotes of their own. */
static silt_status print_parts(silt_line_buffer *lines, const silt_column *column, size_t row,
                               silt_cell_style cells, silt_error *err) {
    const silt_csv_style *style = &lines->format->csv;
    silt_buf *out = &lines->scratch;
    bool is_row = column->type->kind == SILT_ROW;
    size_t first = is_row ? 0 : (size_t)column->offsets[row];
    size_t end = is_row ? column->type->field_count : (size_t)column->offsets[row + 1];
    for (size_t i = first; i < end; i++) {
        if (i > first) silt_buf_add_text(out, style->element_delimiter);
        const silt_column *child = column->children[is_row ? i : 0];
        size_t start = out->size;
        bool is_null = silt_column_is_null(child, is_row ? row : i);
        if (!is_null) silt_cell_print(child, is_row ? row : i, cells, out);
        if (is_null && style->null_literal) silt_buf_add_text(out, style->null_literal);
        silt_slice part = {silt_buf_slice(out).data + start, out->size - start};
        if (holds(part, style->element_delimiter)) {
            SILT_AUTO_FREE char *shown = silt_cell_excerpt(part);
            return silt_fail_cure(err, SILT_EINVALID, "set another 'csv.array-element-delimiter'",
                                  "the element %s holds the element delimiter", shown);
        }
        if ((end - first == 1 && !part.size) || (!is_null && is_null_literal(style, part)) ||
            (is_null && !style->null_literal && child->type->storage == SILT_BYTES)) {
            return silt_fail_cure(err, SILT_EINVALID,
                                  "set a 'csv.null-literal' that no value equals, or use the "
                                  "format 'json'",
                                  "an element that is NULL or empty would read back as another");
        }
    }
    return SILT_OK;
}

static silt_status print_value(silt_line_buffer *lines, const silt_column *column, size_t row,
                               silt_error *err) {
    const silt_csv_style *style = &lines->format->csv;
    if (silt_column_is_null(column, row)) {
        /* Flink would take the literal for the first of a ROW's fields. */
        if (style->null_literal && column->type->kind != SILT_ROW)
            silt_buf_add_text(&lines->text, style->null_literal);
        return SILT_OK;
    }
    if (silt_type_is_text(column->type)) {
        return add_cell(style, silt_column_bytes(column, row), &lines->text, err);
    }
    silt_cell_style cells = {.has_exponents = lines->format->writes_exponents};
    lines->scratch.size = 0;
    if (silt_type_is_nested(column->type)) {
        SILT_TRY(print_parts(lines, column, row, cells, err));
    } else {
        silt_cell_print(column, row, cells, &lines->scratch);
    }
    return add_cell(style, silt_buf_slice(&lines->scratch), &lines->text, err);
}

silt_status silt_csv_print_row(silt_line_buffer *lines, const silt_batch *batch, size_t row,
                               silt_error *err) {
    silt_slice delimiter = silt_slice_of(delimiter_of(&lines->format->csv));
    for (size_t i = 0; i < batch->schema->field_count; i++) {
        if (i) silt_buf_add_slice(&lines->text, delimiter);
        SILT_TRY_CTX(print_value(lines, batch->columns[i], row, err), err, "column `%s`",
                     batch->schema->fields[i].name);
    }
    return SILT_OK;
}

silt_status silt_csv_print_header(silt_line_buffer *lines, silt_error *err) {
    const silt_record_format *format = lines->format;
    for (size_t i = 0; i < format->row->field_count; i++) {
        if (i) silt_buf_add_text(&lines->text, delimiter_of(&format->csv));
        silt_slice name = silt_slice_of(format->row->fields[i].name);
        SILT_TRY(add_cell(&format->csv, name, &lines->text, err));
    }
    return SILT_OK;
}

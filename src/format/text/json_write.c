#include <math.h>

#include "format/text/cell.h"
#include "format/text/writer.h"

/* `type` is the declared one, since a column's own may name the fields of a ROW otherwise. */
static silt_status print_value(silt_line_buffer *lines, const silt_type *type,
                               const silt_column *column, size_t row, silt_error *err);

static void print_key(silt_slice key, silt_buf *out) {
    if (out->data[out->size - 1] != '{') silt_buf_add_char(out, ',');
    silt_print_json_string(key, out);
    silt_buf_add_char(out, ':');
}

static silt_status print_fields(silt_line_buffer *lines, const silt_type *type,
                                silt_column *const *columns, size_t row, silt_error *err) {
    silt_buf_add_char(&lines->text, '{');
    for (size_t i = 0; i < type->field_count; i++) {
        if (lines->format->json.omits_nulls && silt_column_is_null(columns[i], row)) continue;
        const silt_field *field = &type->fields[i];
        print_key(silt_slice_of(field->name), &lines->text);
        SILT_TRY_CTX(print_value(lines, field->type, columns[i], row, err), err, "`%s`",
                     field->name);
    }
    silt_buf_add_char(&lines->text, '}');
    return SILT_OK;
}

static silt_status print_entry(silt_line_buffer *lines, const silt_type *type,
                               const silt_column *entries, size_t at, silt_error *err) {
    const silt_json_style *style = &lines->format->json;
    silt_slice key = silt_column_bytes(entries->children[0], at);
    if (silt_column_is_null(entries->children[0], at)) {
        if (style->null_key == SILT_NULL_KEY_DROPS) return SILT_OK;
        if (style->null_key == SILT_NULL_KEY_FAILS) {
            return silt_fail_cure(err, SILT_EINVALID,
                                  "set 'json.map-null-key.mode' to 'DROP' or 'LITERAL'",
                                  "a map has a key that is NULL");
        }
        key = silt_slice_of(style->null_key_literal);
    }
    print_key(key, &lines->text);
    return print_value(lines, type->fields[1].type, entries->children[1], at, err);
}

static silt_status print_list(silt_line_buffer *lines, const silt_type *type,
                              const silt_column *column, size_t row, silt_error *err) {
    bool is_array = type->kind == SILT_ARRAY;
    silt_buf_add_char(&lines->text, is_array ? '[' : '{');
    for (int64_t i = column->offsets[row]; i < column->offsets[row + 1]; i++) {
        if (is_array && i > column->offsets[row]) silt_buf_add_char(&lines->text, ',');
        SILT_TRY((is_array ? print_value : print_entry)(lines, type->element, column->children[0],
                                                        (size_t)i, err));
    }
    silt_buf_add_char(&lines->text, is_array ? ']' : '}');
    return SILT_OK;
}

static silt_status print_value(silt_line_buffer *lines, const silt_type *type,
                               const silt_column *column, size_t row, silt_error *err) {
    silt_buf *out = &lines->text;
    if (silt_column_is_null(column, row)) {
        silt_buf_add_text(out, "null");
    } else if (type->kind == SILT_ROW) {
        return print_fields(lines, type, column->children, row, err);
    } else if (type->storage == SILT_LIST) {
        return print_list(lines, type, column, row, err);
    } else if (silt_type_is_text(type)) {
        silt_print_json_string(silt_column_bytes(column, row), out);
    } else {
        bool is_bare = type->kind <= SILT_DECIMAL &&
                       (!silt_type_is_float(type) || isfinite(silt_column_float(column, row)));
        silt_cell_style style = {lines->format->writes_exponents,
                                 lines->format->json.writes_iso_times};
        if (!is_bare) silt_buf_add_char(out, '"');
        silt_cell_print(column, row, style, out);
        if (!is_bare) silt_buf_add_char(out, '"');
    }
    return SILT_OK;
}

silt_status silt_json_print_row(silt_line_buffer *lines, const silt_batch *batch, size_t row,
                                silt_error *err) {
    return print_fields(lines, lines->format->row, batch->columns, row, err);
}

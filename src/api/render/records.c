/* Results for programs: CSV and JSON lines. */
#include "api/render/render.h"
#include "column/text.h"

typedef struct {
    const silt_zone *zone;
    bool shows_kinds;
    silt_strings keys; /* for JSON: what precedes each value */
    silt_buf text, cell;
} printer;

static void printer_clear(printer *p) {
    silt_strings_clear(&p->keys);
    silt_buf_clear(&p->text);
    silt_buf_clear(&p->cell);
}

static silt_status print_rows(const silt_result *result, silt_text_sink sink, printer *p,
                              void (*print_row)(printer *, const silt_batch *, size_t),
                              silt_error *err) {
    if (result->is_stream) SILT_TRY(silt_text_flush(sink, &p->text, err));
    for (;;) {
        SILT_AUTO(silt_batch) batch = NULL;
        SILT_TRY(silt_iter_next(result->rows, &batch, err));
        for (size_t row = 0; batch && row < batch->rows; row++) print_row(p, batch, row);
        SILT_TRY(silt_text_flush(sink, &p->text, err));
        if (!batch) return SILT_OK;
    }
}

/* In a stream, a column of the query's that is named op gives way, as a repeated name does in SQL.
 */
static char *key_of(const silt_result *result, size_t column) {
    char *name = silt_strdup(result->schema->fields[column].name);
    if (!result->is_stream || strcmp(name, "op") != 0) return name;
    for (size_t n = 0; silt_type_find_field(result->schema, name) >= 0; n++) {
        free(name);
        name = silt_sprintf("op%zu", n);
    }
    return name;
}

static void print_json_row(printer *p, const silt_batch *batch, size_t row) {
    if (p->shows_kinds) {
        silt_buf_printf(&p->text, "{\"op\":\"%s\"",
                        silt_change_name(silt_batch_change(batch, row)));
    }
    for (size_t i = 0; i < p->keys.count; i++) {
        silt_buf_add_text(&p->text, p->keys.items[i]);
        silt_value_print_json(batch->columns[i], row, p->zone, &p->text);
    }
    silt_buf_add_text(&p->text, "}\n");
}

silt_status silt_render_jsonl(const silt_result *result, silt_text_sink sink, silt_error *err) {
    SILT_LOCAL(printer) p = {.zone = result->zone, .shows_kinds = result->is_stream};
    for (size_t i = 0; i < result->schema->field_count; i++) {
        SILT_AUTO_FREE char *name = key_of(result, i);
        silt_buf_add_char(&p.cell, i || p.shows_kinds ? ',' : '{');
        silt_print_json_string(silt_slice_of(name), &p.cell);
        silt_buf_add_char(&p.cell, ':');
        SILT_PUSH(&p.keys, silt_buf_take(&p.cell));
    }
    return print_rows(result, sink, &p, print_json_row, err);
}

/* An empty text is quoted, which tells it from NULL. */
static void print_csv_field(silt_slice text, silt_buf *out) {
    bool quoted = text.size == 0;
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        quoted |= c == ',' || c == '"' || c == '\n' || c == '\r';
    }
    if (!quoted) {
        silt_buf_add_slice(out, text);
        return;
    }
    silt_buf_add_char(out, '"');
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '"') silt_buf_add_char(out, '"');
        silt_buf_add_char(out, text.data[i]);
    }
    silt_buf_add_char(out, '"');
}

static void print_csv_row(printer *p, const silt_batch *batch, size_t row) {
    if (p->shows_kinds)
        silt_buf_add_text(&p->text, silt_change_name(silt_batch_change(batch, row)));
    for (size_t i = 0; i < batch->schema->field_count; i++) {
        const silt_column *column = batch->columns[i];
        if (i || p->shows_kinds) silt_buf_add_char(&p->text, ',');
        if (silt_column_is_null(column, row)) continue;
        p->cell.size = 0;
        if (silt_type_is_binary(column->type)) {
            silt_buf_add_hex(&p->cell, silt_column_bytes(column, row));
        } else if (silt_type_is_nested(column->type) || column->type->kind == SILT_BOOLEAN) {
            silt_value_print_json(column, row, p->zone, &p->cell);
        } else {
            silt_value_print(column, row, p->zone, &p->cell);
        }
        print_csv_field(silt_buf_slice(&p->cell), &p->text);
    }
    silt_buf_add_text(&p->text, "\r\n");
}

silt_status silt_render_csv(const silt_result *result, silt_text_sink sink, silt_error *err) {
    SILT_LOCAL(printer) p = {.zone = result->zone, .shows_kinds = result->is_stream};
    if (p.shows_kinds) silt_buf_add_text(&p.text, "op");
    for (size_t i = 0; i < result->schema->field_count; i++) {
        SILT_AUTO_FREE char *name = key_of(result, i);
        if (i || p.shows_kinds) silt_buf_add_char(&p.text, ',');
        print_csv_field(silt_slice_of(name), &p.text);
    }
    silt_buf_add_text(&p.text, "\r\n");
    return print_rows(result, sink, &p, print_csv_row, err);
}

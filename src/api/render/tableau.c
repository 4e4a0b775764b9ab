/* Results for people: Flink's boxed table.
 *
 * A column's width is known only when its last row is. To keep memory bounded, rows are printed a
 * page at a time, and a page that needs wider columns than those before starts with a new header.
 * A stream cannot wait for its rows, so its widths come from the types. */
#include <inttypes.h>

#include "api/render/glyph.h"
#include "api/render/render.h"
#include "column/text.h"

#define PAGE_BYTES (8 * SILT_MIB)
#define NULL_TEXT "<NULL>"

enum { STREAM_COLUMN_WIDTH = 30 }; /* Flink's default for table.display.max-column-width */

typedef struct {
    size_t end; /* in the page's text */
    size_t width;
} cell;

typedef struct {
    const silt_result *result;
    silt_text_sink sink;
    size_t column_count; /* with a stream's `op`, which is the first */
    size_t *widths, *limits;
    bool needs_header;
    int64_t rows;
    silt_buf page; /* the header's cells come first, and stay */
    SILT_VEC(cell) cells;
    silt_buf value, text;
} tableau;

static void tableau_clear(tableau *t) {
    free(t->widths);
    free(t->limits);
    silt_buf_clear(&t->page);
    SILT_VEC_CLEAR(&t->cells);
    silt_buf_clear(&t->value);
    silt_buf_clear(&t->text);
}

void silt_render_value(const silt_column *column, size_t row, const silt_zone *zone,
                       silt_buf *out) {
    if (!silt_type_is_binary(column->type)) {
        silt_value_print(column, row, zone, out);
        return;
    }
    silt_buf_add_text(out, "x'");
    silt_buf_add_hex(out, silt_column_bytes(column, row));
    silt_buf_add_char(out, '\'');
}

char *silt_render_count(const silt_result *result) {
    const char *verb = result->kind == SILT_RESULT_INSERTED  ? "inserted"
                       : result->kind == SILT_RESULT_UPDATED ? "updated"
                       : result->kind == SILT_RESULT_DELETED ? "deleted"
                                                             : NULL;
    if (!verb) return NULL;
    return silt_sprintf("%" PRId64 " row%s %s", result->changed_rows,
                        result->changed_rows == 1 ? "" : "s", verb);
}

static void add_cell(tableau *t, silt_slice value) {
    size_t column = t->cells.count % t->column_count, limit = t->limits[column];
    cell shown = {t->page.size, 0}, cut = shown;
    for (size_t at = 0; at < value.size;) {
        shown.width += silt_glyph_copy(value, &at, &t->page);
        shown.end = t->page.size;
        if (shown.width + 3 <= limit) cut = shown;
        if (!limit || shown.width <= limit) continue;
        t->page.size = cut.end;
        silt_buf_add_text(&t->page, "...");
        shown = (cell){t->page.size, cut.width + 3};
        break;
    }
    SILT_PUSH(&t->cells, shown);
    t->needs_header |= shown.width > t->widths[column];
    t->widths[column] = SILT_MAX(t->widths[column], shown.width);
}

static void add_row(tableau *t, const silt_batch *batch, size_t row) {
    if (t->result->is_stream) {
        add_cell(t, silt_slice_of(silt_change_name(silt_batch_change(batch, row))));
    }
    for (size_t i = 0; i < t->result->schema->field_count; i++) {
        t->value.size = 0;
        if (silt_column_is_null(batch->columns[i], row)) {
            silt_buf_add_text(&t->value, NULL_TEXT);
        } else {
            silt_render_value(batch->columns[i], row, t->result->zone, &t->value);
        }
        add_cell(t, silt_buf_slice(&t->value));
    }
    t->rows++;
}

/* What Flink sets aside for a type's values; 0 if it has no figure of its own. */
static size_t width_of_type(const silt_type *type) {
    size_t digits = (size_t)type->precision;
    switch (type->kind) {
    case SILT_BOOLEAN: return 5;
    case SILT_TINYINT: return 4;
    case SILT_SMALLINT: return 6;
    case SILT_INT: return 11;
    case SILT_BIGINT: return 20;
    case SILT_DECIMAL: return digits + 2 + (type->scale == type->precision);
    case SILT_DATE: return 10;
    case SILT_TIME: return digits ? 9 + digits : 8;
    case SILT_TIMESTAMP:
    case SILT_TIMESTAMP_LTZ: return digits ? 20 + (digits + 2) / 3 * 3 : 19;
    default: return 0;
    }
}

static void add_header(tableau *t) {
    const silt_result *result = t->result;
    t->column_count = result->schema->field_count + result->is_stream;
    SILT_ASSERT(t->column_count > 0);
    t->widths = SILT_NEW_ARRAY(size_t, t->column_count);
    t->limits = SILT_NEW_ARRAY(size_t, t->column_count);
    if (result->is_stream) add_cell(t, silt_slice_of("op"));
    for (size_t i = 0; i < result->schema->field_count; i++) {
        size_t column = t->cells.count, limit = result->max_column_width;
        add_cell(t, silt_slice_of(result->schema->fields[i].name));
        if (result->is_stream) {
            size_t known = width_of_type(result->schema->fields[i].type);
            size_t wanted = known ? known : limit ? limit : STREAM_COLUMN_WIDTH;
            t->widths[column] = SILT_MAX(t->widths[column], SILT_MAX(wanted, strlen(NULL_TEXT)));
            limit = known ? 0 : t->widths[column];
        }
        t->limits[column] = limit;
    }
}

static void fill(silt_buf *out, char c, size_t count) {
    memset(silt_buf_extend(out, count), c, count);
}

static void print_border(tableau *t) {
    for (size_t i = 0; i < t->column_count; i++) {
        silt_buf_add_char(&t->text, '+');
        fill(&t->text, '-', t->widths[i] + 2);
    }
    silt_buf_add_text(&t->text, "+\n");
}

static void print_line(tableau *t, size_t first_cell) {
    for (size_t i = 0; i < t->column_count; i++) {
        const cell *c = &t->cells.items[first_cell + i];
        size_t start = first_cell + i ? c[-1].end : 0;
        silt_buf_add_char(&t->text, '|');
        fill(&t->text, ' ', t->widths[i] - c->width + 1);
        silt_buf_add(&t->text, t->page.data + start, c->end - start);
        silt_buf_add_char(&t->text, ' ');
    }
    silt_buf_add_text(&t->text, "|\n");
}

static silt_status print_page(tableau *t, silt_error *err) {
    if (t->needs_header) {
        print_border(t);
        print_line(t, 0);
        print_border(t);
        t->needs_header = false;
    }
    for (size_t i = t->column_count; i < t->cells.count; i += t->column_count) {
        print_line(t, i);
        if (t->text.size >= 64 * SILT_KIB) SILT_TRY(silt_text_flush(t->sink, &t->text, err));
    }
    t->cells.count = t->column_count;
    t->page.size = t->cells.items[t->column_count - 1].end;
    return silt_text_flush(t->sink, &t->text, err);
}

static silt_status print_stream(tableau *t, silt_error *err) {
    silt_status status = SILT_OK;
    for (bool more = true; more;) {
        SILT_TRY(print_page(t, err));
        SILT_AUTO(silt_batch) batch = NULL;
        status = silt_iter_next(t->result->rows, &batch, err);
        more = status == SILT_OK && batch;
        for (size_t row = 0; more && row < batch->rows; row++) add_row(t, batch, row);
    }
    if (status != SILT_OK && status != SILT_ECANCELLED) return status;
    if (t->rows) print_border(t);
    silt_buf_printf(&t->text, "%s a total of %" PRId64 " row%s\n",
                    status == SILT_OK ? "Received" : "Query terminated, received", t->rows,
                    t->rows == 1 ? "" : "s");
    SILT_TRY(silt_text_flush(t->sink, &t->text, err));
    return status;
}

static silt_status print_table(tableau *t, silt_error *err) {
    for (;;) {
        SILT_AUTO(silt_batch) batch = NULL;
        SILT_TRY(silt_iter_next(t->result->rows, &batch, err));
        if (!batch) break;
        for (size_t row = 0; row < batch->rows; row++) add_row(t, batch, row);
        if (t->page.size + t->cells.count * sizeof(cell) >= PAGE_BYTES)
            SILT_TRY(print_page(t, err));
    }
    if (t->rows) {
        SILT_TRY(print_page(t, err));
        print_border(t);
        silt_buf_printf(&t->text, "%" PRId64 " row%s in set\n", t->rows, t->rows == 1 ? "" : "s");
    } else {
        silt_buf_add_text(&t->text, "Empty set\n");
    }
    return silt_text_flush(t->sink, &t->text, err);
}

static void add_lines(silt_slice lines, silt_buf *out) {
    for (size_t at = 0; at < lines.size;) {
        if (lines.data[at] == '\n' || lines.data[at] == '\t') {
            silt_buf_add_char(out, lines.data[at++]);
        } else {
            silt_glyph_copy(lines, &at, out);
        }
    }
    if (lines.size && lines.data[lines.size - 1] != '\n') silt_buf_add_char(out, '\n');
}

static silt_status print_text(tableau *t, silt_error *err) {
    for (;;) {
        SILT_AUTO(silt_batch) batch = NULL;
        SILT_TRY(silt_iter_next(t->result->rows, &batch, err));
        if (!batch) return silt_text_flush(t->sink, &t->text, err);
        for (size_t row = 0; row < batch->rows; row++) {
            add_lines(silt_column_bytes(batch->columns[0], row), &t->text);
        }
    }
}

silt_status silt_render_tableau(const silt_result *result, silt_text_sink sink, silt_error *err) {
    SILT_LOCAL(tableau) t = {.result = result, .sink = sink};
    if (result->is_text) return print_text(&t, err);
    add_header(&t);
    return result->is_stream ? print_stream(&t, err) : print_table(&t, err);
}

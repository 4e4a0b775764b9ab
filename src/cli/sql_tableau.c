/* Results for people: Flink's boxed table.
 *
 * A column's width is known only when its last row is. To keep memory bounded, rows are printed a
 * page at a time, and a page that needs wider columns than those before starts with a new header.
 */
#include <inttypes.h>
#include <locale.h>
#include <wchar.h>

#include "base/utf8.h"
#include "cli/sql.h"
#include "column/text.h"

#define PAGE_BYTES (8 * SILT_MIB)

typedef struct {
    size_t end; /* in the page's text */
    size_t width;
} cell;

typedef struct {
    const silt_result *result;
    size_t column_count, *widths;
    bool needs_header;
    int64_t rows;
    silt_buf page; /* the header's cells come first, and stay */
    SILT_VEC(cell) cells;
    silt_buf value, text;
    locale_t utf8, previous;
} tableau;

static void tableau_clear(tableau *t) {
    free(t->widths);
    silt_buf_clear(&t->page);
    SILT_VEC_CLEAR(&t->cells);
    silt_buf_clear(&t->value);
    silt_buf_clear(&t->text);
    if (!t->utf8) return;
    uselocale(t->previous);
    freelocale(t->utf8);
}

/* Control characters are spelt out: they would break the box, or command the terminal. */
static size_t add_character(int32_t c, silt_buf *out) {
    size_t start = out->size;
    if (c == '\n' || c == '\r' || c == '\t') {
        silt_buf_add_text(out, c == '\n' ? "\\n" : c == '\r' ? "\\r" : "\\t");
    } else if (c >= ' ' && c <= '~') {
        silt_buf_add_char(out, (char)c);
    } else if (c >= 0 && c < 0xA0) {
        silt_buf_printf(out, "\\u%04X", c);
    } else {
        if (c < 0) c = 0xFFFD;
        silt_utf8_add(out, (uint32_t)c);
        int width = wcwidth(c);
        return width < 0 ? 1 : (size_t)width;
    }
    return out->size - start;
}

static void add_cell(tableau *t, size_t column, silt_slice value, size_t limit) {
    cell shown = {t->page.size, 0}, cut = shown;
    for (size_t at = 0; at < value.size;) {
        shown.width += add_character(silt_utf8_next(value, &at), &t->page);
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
    for (size_t i = 0; i < t->column_count; i++) {
        const silt_column *column = batch->columns[i];
        t->value.size = 0;
        if (silt_column_is_null(column, row)) {
            silt_buf_add_text(&t->value, "<NULL>");
        } else if (silt_type_is_binary(column->type)) {
            silt_buf_add_text(&t->value, "x'");
            silt_buf_add_hex(&t->value, silt_column_bytes(column, row));
            silt_buf_add_char(&t->value, '\'');
        } else {
            silt_value_print(column, row, t->result->zone, &t->value);
        }
        add_cell(t, i, silt_buf_slice(&t->value), t->result->max_column_width);
    }
    t->rows++;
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
        if (t->text.size >= 64 * SILT_KIB) SILT_TRY(silt_cli_write(&t->text, err));
    }
    t->cells.count = t->column_count;
    t->page.size = t->cells.items[t->column_count - 1].end;
    return silt_cli_write(&t->text, err);
}

silt_status silt_print_tableau(silt_result *result, silt_error *err) {
    SILT_LOCAL(tableau) t = {.result = result, .column_count = result->schema->field_count};
    SILT_ASSERT(t.column_count > 0);
    t.widths = SILT_NEW_ARRAY(size_t, t.column_count);
    /* Results are UTF-8 whatever the user's locale, and wcwidth has to know. */
    t.utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    t.previous = uselocale(t.utf8);
    for (size_t i = 0; i < t.column_count; i++) {
        add_cell(&t, i, silt_slice_of(result->schema->fields[i].name), 0);
    }
    for (;;) {
        SILT_AUTO(silt_batch) batch = NULL;
        SILT_TRY(silt_iter_next(result->rows, &batch, err));
        if (!batch) break;
        for (size_t row = 0; row < batch->rows; row++) add_row(&t, batch, row);
        if (t.page.size + t.cells.count * sizeof(cell) >= PAGE_BYTES) SILT_TRY(print_page(&t, err));
    }
    if (t.rows) {
        SILT_TRY(print_page(&t, err));
        print_border(&t);
        silt_buf_printf(&t.text, "%" PRId64 " row%s in set\n", t.rows, t.rows == 1 ? "" : "s");
    } else {
        silt_buf_add_text(&t.text, "Empty set\n");
    }
    return silt_cli_write(&t.text, err);
}

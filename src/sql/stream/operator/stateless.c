/* Operators that keep nothing. */
#include "sql/stream/operator/operators.h"

static silt_status pass(silt_operator *self, size_t side, const silt_batch *rows, silt_error *err) {
    (void)side;
    return silt_operator_give(self, rows, err);
}

silt_operator *silt_pass_new(const silt_type *row) {
    silt_operator *op = SILT_NEW(silt_operator);
    *op = (silt_operator){.push = pass, .row = row};
    return op;
}

typedef struct {
    silt_operator op;
    silt_program *program;
} computing;

static void clear_program(silt_operator *self) {
    silt_program_free(((computing *)self)->program);
}

static silt_status project(silt_operator *self, size_t side, const silt_batch *rows,
                           silt_error *err) {
    (void)side;
    SILT_AUTO(silt_batch) out = silt_batch_shell(self->row, rows->rows);
    out->changes = silt_column_ref(rows->changes);
    SILT_TRY(silt_program_run(((computing *)self)->program, rows, out->columns, err));
    return silt_operator_give(self, out, err);
}

silt_operator *silt_project_new(const silt_type *row, silt_program *program) {
    computing *self = SILT_NEW(computing);
    *self = (computing){{.push = project, .clear = clear_program, .row = row}, program};
    return &self->op;
}

static silt_status filter(silt_operator *self, size_t side, const silt_batch *rows,
                          silt_error *err) {
    (void)side;
    SILT_AUTO(silt_column) condition = NULL;
    SILT_TRY(silt_program_value(((computing *)self)->program, rows, &condition, err));
    SILT_AUTO_FREE uint32_t *kept = SILT_NEW_ARRAY(uint32_t, rows->rows);
    size_t count = 0;
    for (uint32_t row = 0; row < rows->rows; row++) {
        kept[count] = row;
        count += silt_is_true(condition, row);
    }
    if (count == rows->rows) return silt_operator_give(self, rows, err);
    SILT_AUTO(silt_batch) out = silt_batch_take(rows, kept, count);
    return silt_operator_give(self, out, err);
}

silt_operator *silt_filter_new(const silt_type *row, silt_program *condition) {
    computing *self = SILT_NEW(computing);
    *self = (computing){{.push = filter, .clear = clear_program, .row = row}, condition};
    return &self->op;
}

typedef struct {
    silt_operator op;
    silt_unnesting how;
} unnesting;

/* A negative `element` stands for none. */
static void add_element(const unnesting *self, const silt_batch *rows, size_t row, int64_t element,
                        silt_batch *out) {
    size_t width = rows->schema->field_count - 1, end = self->op.row->field_count;
    const silt_column *lists = rows->columns[width], *items = lists->children[0];
    for (size_t i = 0; i < end; i++) {
        if (i < width) {
            silt_column_add_range(out->columns[i], rows->columns[i], row, 1);
        } else if (element < 0) {
            silt_column_add_null(out->columns[i]);
        } else if (self->how.with_ordinality && i + 1 == end) {
            silt_column_add_int(out->columns[i], element - lists->offsets[row] + 1);
        } else {
            const silt_column *from = self->how.flattens ? items->children[i - width] : items;
            silt_column_add_range(out->columns[i], from, (size_t)element, 1);
        }
    }
    silt_batch_end_row(out, silt_batch_change(rows, row));
}

static silt_status unnest(silt_operator *op, size_t side, const silt_batch *rows, silt_error *err) {
    (void)side;
    const unnesting *self = (unnesting *)op;
    const int64_t *offsets = rows->columns[rows->schema->field_count - 1]->offsets;
    for (size_t row = 0; row < rows->rows;) {
        SILT_AUTO(silt_batch) out = silt_batch_new(op->row, 0);
        for (; row < rows->rows && out->rows < SILT_BATCH_ROWS; row++) {
            for (int64_t i = offsets[row]; i < offsets[row + 1]; i++) {
                add_element(self, rows, row, i, out);
            }
            if (self->how.keeps_empty && offsets[row] == offsets[row + 1]) {
                add_element(self, rows, row, -1, out);
            }
        }
        SILT_TRY(silt_operator_give(op, out, err));
    }
    return SILT_OK;
}

silt_operator *silt_unnest_new(const silt_type *row, silt_unnesting how) {
    unnesting *self = SILT_NEW(unnesting);
    *self = (unnesting){{.push = unnest, .row = row}, how};
    return &self->op;
}

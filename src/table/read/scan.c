#include "table/scan.h"

#include "base/thread.h"
#include "table/read/overtaken.h"
#include "table/read/planner.h"

#define ROW_KIND_FIELD_ID (INT32_MAX - 4) /* Paimon's */

struct silt_scan {
    const silt_layout *layout;
    silt_view view;
    bool gives_changes;
    silt_selection selection;
    const silt_type *row;
    silt_splits splits;
    silt_files files;
};

const silt_type *silt_audit_log_type(const silt_type *row) {
    SILT_AUTO_VEC silt_fields fields = {0};
    SILT_PUSH(&fields, silt_system_field("rowkind", SILT_VARCHAR));
    fields.items[0].id = ROW_KIND_FIELD_ID;
    for (size_t i = 0; i < row->field_count; i++) SILT_PUSH(&fields, row->fields[i]);
    return silt_type_row(fields.items, fields.count);
}

static bool is_same_key(const silt_layout *a, const silt_layout *b) {
    const silt_type *ours = a->key_type, *theirs = b->key_type;
    for (size_t i = 0; i < SILT_MIN(ours->field_count, theirs->field_count); i++) {
        if (ours->fields[i].id != theirs->fields[i].id ||
            ours->fields[i].type != theirs->fields[i].type)
            return false;
    }
    return ours->field_count == theirs->field_count;
}

/* A sync rebuilds a table whose source gets another key. Files from the two sides of that can be
 * neither merged nor compared. */
static silt_status find_rebuild(silt_table *table, int64_t first_schema, int64_t last_schema,
                                bool *out, silt_error *err) {
    const silt_layout *earlier = NULL, *later = NULL;
    *out = false;
    for (int64_t id = first_schema; !*out && id < last_schema; id++) {
        SILT_TRY(silt_table_layout_at(table, id, &earlier, err));
        SILT_TRY(silt_table_layout_at(table, id + 1, &later, err));
        *out = !is_same_key(earlier, later);
    }
    return SILT_OK;
}

static silt_status check_range(const silt_scan *scan, silt_error *err) {
    const silt_snapshot *first = &scan->selection.first, *last = &scan->selection.last;
    bool is_rebuilt = false;
    if (first->id)
        SILT_TRY(
            find_rebuild(scan->layout->table, first->schema_id, last->schema_id, &is_rebuilt, err));
    if (!is_rebuilt) return SILT_OK;
    return silt_fail_cure(
        err, SILT_EINVALID, "read the two sides apart; $snapshots and $schemas show where",
        "its primary key changed between the snapshots %ld and %ld", first->id, last->id);
}

/* A snapshot that is newer than the handle's schema may have columns that the handle lacks. */
static silt_status settle_schema(silt_scan *scan, silt_error *err) {
    int64_t id = scan->selection.last.schema_id;
    bool is_rebuilt = false;
    if (scan->selection.first.id || scan->gives_changes) {
        SILT_TRY(check_range(scan, err));
        SILT_TRY(find_rebuild(scan->layout->table, id, scan->layout->schema->id, &is_rebuilt, err));
    }
    if (scan->selection.travels || is_rebuilt || id > scan->layout->schema->id) {
        SILT_TRY(silt_table_layout_at(scan->layout->table, id, &scan->layout, err));
    }
    const silt_type *row = scan->layout->schema->row;
    scan->row = scan->view == SILT_VIEW_AUDIT_LOG ? silt_audit_log_type(row) : row;
    return silt_layout_check(scan->layout, SILT_FOR_READING, err);
}

static silt_status select_snapshots(silt_scan *scan, silt_error *err) {
    const silt_layout *layout = scan->layout;
    SILT_TRY(silt_layout_check(layout, SILT_FOR_READING, err));
    SILT_TRY(scan->view == SILT_VIEW_FOR_UPDATE
                 ? silt_snapshot_read_latest(layout, &scan->selection.last, err)
                 : silt_select_snapshots(layout, &scan->selection, err));
    return settle_schema(scan, err);
}

silt_status silt_scan_prepare(silt_table *table, silt_view view, silt_scan **out, silt_error *err) {
    SILT_AUTO(silt_scan) scan = SILT_NEW(silt_scan);
    *scan = (silt_scan){.layout = silt_table_layout(table), .view = view};
    SILT_TRY_CTX(select_snapshots(scan, err), err, "table %s", silt_table_name(table));
    *out = SILT_TAKE(scan);
    return SILT_OK;
}

silt_scan *silt_scan_copy(const silt_scan *scan) {
    const silt_selection *selection = &scan->selection;
    silt_scan *copy = SILT_NEW(silt_scan);
    *copy = (silt_scan){.layout = scan->layout, .view = scan->view, .row = scan->row};
    copy->selection = (silt_selection){
        .kind = selection->kind, .after = selection->after, .travels = selection->travels};
    silt_snapshot_copy(&copy->selection.first, &selection->first);
    silt_snapshot_copy(&copy->selection.last, &selection->last);
    return copy;
}

static void note_files(silt_scan *scan) {
    SILT_EACH(split, &scan->splits) {
        silt_files_add_all(&scan->files, &split->files);
        silt_files_add_all(&scan->files, &split->before);
    }
}

silt_status silt_scan_plan(silt_scan *scan, const silt_filter *filter, silt_error *err) {
    SILT_AUTO(silt_pruner) pruner = silt_pruner_new(scan->layout, filter);
    silt_planner planner = {scan->layout, scan->view, pruner, &scan->splits};
    silt_status status = silt_plan_selection(&planner, &scan->selection, err);
    if (status == SILT_OK) {
        note_files(scan);
        status = silt_splits_divide(scan->layout, silt_cpu_count(), &scan->splits, err);
    }
    if (status != SILT_OK) silt_overtaken_explain(scan->layout, &scan->selection, err);
    return status;
}

static silt_status open_view(silt_table *table, silt_view view, silt_scan **out, silt_error *err) {
    silt_status status = SILT_ENOTFOUND;
    for (int tries = 0; status == SILT_ENOTFOUND && tries < SILT_SCAN_TRIES; tries++) {
        SILT_AUTO(silt_scan) scan = NULL;
        SILT_TRY(silt_scan_prepare(table, view, &scan, err));
        status = silt_scan_plan(scan, NULL, err);
        if (status == SILT_OK) *out = SILT_TAKE(scan);
    }
    return status;
}

silt_status silt_scan_open(silt_table *table, silt_scan **out, silt_error *err) {
    return open_view(table, SILT_VIEW_ROWS, out, err);
}

silt_status silt_scan_open_for_update(silt_table *table, silt_scan **out, silt_error *err) {
    return open_view(table, SILT_VIEW_FOR_UPDATE, out, err);
}

silt_status silt_scan_open_changes(silt_table *table, const silt_snapshot *snapshot,
                                   silt_change_source source, const silt_filter *filter,
                                   silt_scan **out, silt_error *err) {
    SILT_AUTO(silt_scan) scan = SILT_NEW(silt_scan);
    *scan = (silt_scan){.layout = silt_table_layout(table), .gives_changes = true};
    silt_snapshot_copy(&scan->selection.last, snapshot);
    SILT_TRY_CTX(settle_schema(scan, err), err, "table %s", silt_table_name(table));
    SILT_AUTO(silt_pruner) pruner = silt_pruner_new(scan->layout, filter);
    silt_planner planner = {scan->layout, scan->view, pruner, &scan->splits};
    SILT_TRY(silt_plan_list(
        &planner, source == SILT_DELTA_FILES ? snapshot->delta : snapshot->changelog, err));
    note_files(scan);
    *out = SILT_TAKE(scan);
    return SILT_OK;
}

void silt_scan_free(silt_scan *scan) {
    if (!scan) return;
    silt_selection_clear(&scan->selection);
    silt_splits_clear(&scan->splits);
    silt_files_clear(&scan->files);
    free(scan);
}

int64_t silt_scan_snapshot_id(const silt_scan *scan) {
    return scan->selection.last.id;
}

void silt_scan_list_files(const silt_scan *scan, silt_files *out) {
    silt_files_add_all(out, &scan->files);
}

const silt_type *silt_scan_row_type(const silt_scan *scan) {
    return scan->row;
}

int64_t silt_scan_row_estimate(const silt_scan *scan) {
    int64_t rows = 0;
    SILT_EACH(file, &scan->files) rows += SILT_MIN((*file)->rows, INT64_MAX - rows);
    return rows;
}

size_t silt_scan_split_count(const silt_scan *scan) {
    return scan->splits.count;
}

/* Turns the kinds of change into a column. */
typedef struct {
    silt_iter iter;
    silt_iter *changes;
    const silt_type *type;
} audit_iter;

silt_column *silt_audit_log_kinds(const silt_batch *batch, const silt_type *type) {
    silt_column *kinds = silt_column_new(type, batch->rows);
    for (size_t row = 0; row < batch->rows; row++) {
        silt_column_add_bytes(kinds,
                              silt_slice_of(silt_change_name(silt_batch_change(batch, row))));
    }
    return kinds;
}

static silt_status audit_next(silt_iter *iter, silt_batch **out, silt_error *err) {
    audit_iter *self = (audit_iter *)iter;
    SILT_AUTO(silt_batch) batch = NULL;
    SILT_TRY(silt_iter_next(self->changes, &batch, err));
    if (!batch) return SILT_OK;
    *out = silt_batch_shell(self->type, batch->rows);
    for (size_t i = 0, next = 0; i < self->type->field_count; i++) {
        const silt_field *field = &self->type->fields[i];
        (*out)->columns[i] = field->id == ROW_KIND_FIELD_ID
                                 ? silt_audit_log_kinds(batch, field->type)
                                 : silt_column_ref(batch->columns[next++]);
    }
    return SILT_OK;
}

static void audit_destroy(silt_iter *iter) {
    silt_iter_free(((audit_iter *)iter)->changes);
    free(iter);
}

silt_status silt_scan_read(const silt_scan *scan, size_t split, const size_t *columns,
                           size_t column_count, silt_iter **out, silt_error *err) {
    (void)err;
    size_t audits = scan->view == SILT_VIEW_AUDIT_LOG;
    SILT_AUTO_VEC silt_columns stored = {0};
    for (size_t i = 0; i < column_count; i++) {
        size_t column = columns ? columns[i] : i;
        if (column >= audits) SILT_PUSH(&stored, column - audits);
    }
    *out = silt_split_read(scan->layout, &scan->splits.items[split], &stored,
                           audits || scan->gives_changes);
    *out = silt_overtaken_watch(scan->layout, &scan->selection, *out);
    if (!audits) return SILT_OK;
    audit_iter *self = SILT_NEW(audit_iter);
    *self = (audit_iter){{audit_next, audit_destroy},
                         *out,
                         columns ? silt_type_project(scan->row, columns, column_count)
                                 : silt_type_row(scan->row->fields, column_count)};
    *out = &self->iter;
    return SILT_OK;
}

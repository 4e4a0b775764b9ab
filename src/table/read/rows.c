#include "table/read/rows.h"

#include "column/cast.h"
#include "format/binary_row.h"
#include "table/meta/vectors.h"

typedef struct {
    silt_iter iter;
    const silt_shape *shape;
    silt_files files;
    size_t next_file;
    silt_row_range range;
    /* Of the open file. */
    silt_file_iter *stored;
    char *location;
    ssize_t *sources; /* for each column of the shape, its place in the stored batch or -1 */
    ssize_t changes;
    silt_batch *partition;     /* one row */
    roaring_bitmap_t *deleted; /* or NULL */
} rows_iter;

/* Two steps: to the file's schema by field id, and from there to its columns by name. */
static void plan_columns(rows_iter *self, const silt_file *file, const silt_type *stored_row,
                         silt_arena *arena, silt_file_request *request) {
    const silt_shape *shape = self->shape;
    const silt_layout *layout = shape->layout;
    const char **other_names = SILT_ARENA_NEW(arena, const char *, shape->columns.count + 2);
    SILT_AUTO_VEC silt_fields fields = {0};
    for (size_t i = 0; i < shape->columns.count; i++) {
        ssize_t at = silt_type_find_field_id(stored_row, shape->type->fields[i].id);
        if (silt_columns_find(&layout->partition, shape->columns.items[i]) >= 0) at = -1;
        self->sources[i] = at < 0 ? -1 : (ssize_t)fields.count;
        if (at < 0) continue;
        silt_field field = stored_row->fields[at];
        if (silt_columns_find(&layout->key, shape->columns.items[i]) >= 0) {
            /* Old files may have a retraction's key only there; thin ones lack the column. */
            SILT_AUTO_FREE char *name = silt_sprintf(SILT_KEY_PREFIX "%s", field.name);
            other_names[fields.count] = field.name;
            field.name = silt_arena_copy(arena, name, strlen(name));
        }
        SILT_PUSH(&fields, field);
    }
    if (shape->for_merging && layout->config.orders_by_snapshot &&
        file->origin == SILT_FROM_WRITE) {
        self->sources[shape->columns.count] = -1;
    } else if (shape->for_merging) {
        self->sources[shape->columns.count] = (ssize_t)fields.count;
        SILT_PUSH(&fields, silt_system_field(SILT_SEQUENCE_COLUMN, SILT_BIGINT));
    }
    bool needs_changes = layout->has_key && (shape->for_merging || file->retractions != 0);
    self->changes = needs_changes ? (ssize_t)fields.count : -1;
    if (needs_changes) SILT_PUSH(&fields, silt_system_field(SILT_CHANGE_COLUMN, SILT_TINYINT));
    request->schema = silt_type_row(fields.items, fields.count);
    request->other_names = other_names;
    request->instant_zone = layout->config.legacy_instants ? silt_zone_local() : NULL;
}

static silt_status open_file(rows_iter *self, const silt_file *file, silt_error *err) {
    const silt_layout *layout = self->shape->layout;
    if (file->written_columns.items) {
        return silt_fail(err, SILT_EUNSUPPORTED,
                         "the data file %s holds only some columns ('data-evolution.enabled')",
                         file->name);
    }
    const silt_schema *schema = NULL;
    silt_file_format format = SILT_PARQUET;
    SILT_AUTO(silt_input) input = NULL;
    SILT_TRY(silt_table_schema_at(layout->table, file->schema_id, &schema, err));
    SILT_TRY(silt_file_format_of(file->name, &format, err));
    SILT_TRY(silt_file_open(layout, file, &input, err));
    free(self->location);
    self->location = silt_strdup(input->location);
    silt_batch_free(self->partition);
    self->partition = silt_batch_new(layout->partition_type, 1);
    if (layout->partition.count) {
        SILT_TRY_CTX(silt_binary_row_decode(file->partition, self->partition, err), err,
                     "the partition of %s", self->location);
    }
    SILT_LOCAL(silt_arena) arena = {0};
    silt_file_request request = {.first_row = self->range.first, .end_row = self->range.end};
    plan_columns(self, file, schema->row, &arena, &request);
    SILT_TRY(silt_file_read(SILT_TAKE(input), format, &request, &self->stored, err));
    if (file->deleted_rows) self->deleted = silt_file_deletions(file);
    if (self->stored->file_rows == file->rows) return SILT_OK;
    return silt_fail(err, SILT_ECORRUPT, "%s has %ld rows and should have %ld", self->location,
                     self->stored->file_rows, file->rows);
}

static silt_status take_changes(const silt_column *changes, silt_batch *batch, silt_error *err) {
    uint8_t seen = 0;
    for (size_t row = 0; row < changes->length; row++) seen |= SILT_VALUES(uint8_t, changes)[row];
    if (seen > SILT_DELETE)
        return silt_fail(err, SILT_ECORRUPT, "a row has an unknown " SILT_CHANGE_COLUMN);
    if (seen) batch->changes = silt_column_ref(changes);
    return SILT_OK;
}

/* As in Java, a partition column has the manifest's value: a file may lack it, and ORC alters some.
 * A column that was added after the file is NULL. */
static silt_column *fill_column(const rows_iter *self, size_t column, size_t rows) {
    const silt_shape *shape = self->shape;
    const silt_type *type = shape->type->fields[column].type;
    ssize_t place = silt_columns_find(&shape->layout->partition, shape->columns.items[column]);
    if (place < 0) return silt_column_nulls(type, rows);
    SILT_AUTO_FREE uint32_t *zeros = SILT_NEW_ARRAY(uint32_t, rows);
    silt_column *filled = silt_column_new(type, rows);
    silt_column_add_rows(filled, self->partition->columns[place], zeros, rows);
    return filled;
}

/* Under 'sequence.snapshot-ordering', a commit makes its snapshot's id a file's least sequence
 * number, which then stands for that of every row. */
static silt_column *fill_sequences(const rows_iter *self, const silt_type *type, size_t rows) {
    int64_t snapshot = self->files.items[self->next_file - 1]->min_sequence;
    silt_column *filled = silt_column_new(type, rows);
    for (size_t row = 0; row < rows; row++) SILT_APPEND(int64_t, filled, snapshot);
    return filled;
}

static silt_status evolve(const rows_iter *self, const silt_batch *stored, silt_batch **out,
                          silt_error *err) {
    const silt_type *type = self->shape->type;
    SILT_AUTO(silt_batch) batch = silt_batch_shell(type, stored->rows);
    for (size_t i = 0; i < type->field_count; i++) {
        const silt_field *field = &type->fields[i];
        ssize_t source = self->sources[i];
        if (source < 0) {
            batch->columns[i] = i < self->shape->columns.count
                                    ? fill_column(self, i, stored->rows)
                                    : fill_sequences(self, field->type, stored->rows);
            continue;
        }
        SILT_TRY_CTX(silt_column_evolve(stored->columns[source],
                                        stored->schema->fields[source].type, field->type,
                                        silt_zone_local(), &batch->columns[i], err),
                     err, "column '%s'", field->name);
    }
    if (self->changes >= 0) SILT_TRY(take_changes(stored->columns[self->changes], batch, err));
    *out = SILT_TAKE(batch);
    return SILT_OK;
}

static void close_file(rows_iter *self) {
    if (self->stored) silt_iter_free(&SILT_TAKE(self->stored)->iter);
    roaring_bitmap_t_free(SILT_TAKE(self->deleted));
}

static void drop_deleted(const rows_iter *self, silt_batch **batch) {
    uint32_t first = (uint32_t)self->stored->position, rows = (uint32_t)(*batch)->rows, kept = 0;
    if (!roaring_bitmap_intersect_with_range(self->deleted, first, (uint64_t)first + rows)) return;
    SILT_AUTO_FREE uint32_t *live = SILT_NEW_ARRAY(uint32_t, rows);
    roaring_bulk_context_t context = {0};
    for (uint32_t row = 0; row < rows; row++) {
        live[kept] = row;
        kept += !roaring_bitmap_contains_bulk(self->deleted, &context, first + row);
    }
    SILT_AUTO(silt_batch) whole = *batch;
    *batch = silt_batch_take(whole, live, kept);
}

static silt_status rows_next(silt_iter *iter, silt_batch **out, silt_error *err) {
    rows_iter *self = (rows_iter *)iter;
    while (self->stored || self->next_file < self->files.count) {
        if (!self->stored) SILT_TRY(open_file(self, self->files.items[self->next_file++], err));
        SILT_AUTO(silt_batch) stored = NULL;
        SILT_TRY(silt_iter_next(&self->stored->iter, &stored, err));
        if (!stored) {
            close_file(self);
            continue;
        }
        if (self->deleted) drop_deleted(self, &stored);
        if (stored->rows == 0) continue;
        SILT_TRY_CTX(evolve(self, stored, out, err), err, "cannot read %s", self->location);
        break;
    }
    return SILT_OK;
}

static void rows_destroy(silt_iter *iter) {
    rows_iter *self = (rows_iter *)iter;
    close_file(self);
    silt_files_clear(&self->files);
    free(self->location);
    silt_batch_free(self->partition);
    free(self->sources);
    free(self);
}

silt_iter *silt_rows_open(const silt_shape *shape, silt_file *const *files, size_t count,
                          silt_row_range range) {
    rows_iter *self = SILT_NEW(rows_iter);
    self->iter = (silt_iter){rows_next, rows_destroy};
    self->shape = shape;
    self->range = range;
    self->sources = SILT_NEW_ARRAY(ssize_t, shape->type->field_count);
    for (size_t i = 0; i < count; i++) silt_files_add(&self->files, files[i]);
    return &self->iter;
}

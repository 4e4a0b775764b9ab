#include "tables.h"

#include "column/text.h"
#include "table/meta/snapshot.h"

const silt_type *row_of(const char *columns) {
    SILT_LOCAL(silt_strings) parts = {0};
    SILT_AUTO_VEC silt_fields fields = {0};
    silt_strings_split(&parts, columns, ';');
    SILT_EACH(part, &parts) {
        char *type = *part;
        silt_field field = {.name = strsep(&type, " ")};
        CHECK(silt_type_parse(type, &field.type, &err));
        SILT_PUSH(&fields, field);
    }
    return silt_type_row(fields.items, fields.count);
}

static silt_change take_change(char **text) {
    for (silt_change change = SILT_INSERT; change <= SILT_DELETE; change++) {
        if (!silt_starts_with(*text, silt_change_name(change)) || (*text)[2] != ' ') continue;
        *text += 3;
        return change;
    }
    return SILT_INSERT;
}

silt_batch *batch_of(const silt_type *row, const char *rows) {
    silt_batch *batch = silt_batch_new(row, 0);
    SILT_LOCAL(silt_strings) lines = {0};
    silt_strings_split(&lines, rows, ';');
    SILT_EACH(line, &lines) {
        char *rest = *line;
        silt_change change = take_change(&rest);
        for (size_t i = 0; i < row->field_count; i++) {
            const char *value = strsep(&rest, ",");
            if (!value || strcmp(value, "NULL") == 0) {
                silt_column_add_null(batch->columns[i]);
            } else {
                CHECK(silt_value_parse(batch->columns[i], silt_slice_of(value), NULL, &err));
            }
        }
        silt_batch_end_row(batch, change);
    }
    return batch;
}

fixture fixture_of(const char *columns, const char *key, const char *partition,
                   const char *options) {
    fixture self = {.group = silt_write_group_new(SILT_DEFAULT_WRITE_MEMORY)};
    SILT_LOCAL(silt_schema) definition = {.row = row_of(columns)};
    SILT_LOCAL(silt_strings) settings = {0};
    silt_strings_split(&definition.primary_keys, key, ',');
    silt_strings_split(&definition.partition_keys, partition, ',');
    silt_strings_split(&settings, options, ';');
    SILT_EACH(setting, &settings) {
        char *value = *setting;
        const char *name = strsep(&value, "=");
        silt_options_set(&definition.options, name, value);
    }
    CHECK(silt_catalog_open(scratch_directory(), NULL, &self.catalog, &err));
    CHECK(silt_catalog_create_database(self.catalog, "default", false, &err));
    CHECK(silt_catalog_create_table(self.catalog, "default", "t", &definition, false, &err));
    CHECK(silt_catalog_open_table(self.catalog, "default", "t", NULL, &self.table, &err));
    return self;
}

void fixture_clear(fixture *self) {
    silt_write_group_free(self->group);
    silt_table_free(self->table);
    silt_catalog_free(self->catalog);
}

silt_writer *open_writer(fixture *self) {
    silt_writer *writer = NULL;
    CHECK(silt_writer_open(self->table, self->group, &writer, &err));
    return writer;
}

void write_rows(silt_writer *writer, fixture *self, const char *rows) {
    SILT_AUTO(silt_batch) batch = batch_of(silt_table_schema(self->table)->row, rows);
    CHECK(silt_writer_write(writer, batch, &err));
}

silt_draft *open_draft(silt_writer *writer) {
    silt_draft *draft = NULL;
    CHECK(silt_draft_open(writer, NULL, &draft, &err));
    return draft;
}

void draft_rows(silt_draft *draft, const char *rows) {
    SILT_AUTO(silt_batch) batch = batch_of(silt_draft_schema(draft)->row, rows);
    CHECK(silt_draft_write(draft, batch, &err));
}

void commit(silt_writer *writer) {
    CHECK(silt_writer_commit(writer, (silt_commit_request){.finish_compaction = true}, &err));
}

void commit_rows(fixture *self, const char *rows) {
    SILT_AUTO(silt_writer) writer = open_writer(self);
    write_rows(writer, self, rows);
    commit(writer);
}

void print_row(const silt_batch *batch, size_t row, silt_buf *out) {
    for (size_t i = 0; i < batch->schema->field_count; i++) {
        if (i) silt_buf_add_char(out, ',');
        silt_value_print(batch->columns[i], row, NULL, out);
    }
}

static void read_split(const silt_scan *scan, size_t split, silt_strings *lines) {
    SILT_AUTO(silt_iter) rows = NULL;
    CHECK(silt_scan_read(scan, split, NULL, silt_scan_row_type(scan)->field_count, &rows, &err));
    for (;;) {
        SILT_AUTO(silt_batch) batch = NULL;
        CHECK(silt_iter_next(rows, &batch, &err));
        if (!batch) return;
        for (size_t row = 0; row < batch->rows; row++) {
            silt_buf line = {0};
            print_row(batch, row, &line);
            SILT_PUSH(lines, silt_buf_take(&line));
        }
    }
}

char *read_rows(fixture *self) {
    SILT_AUTO(silt_table) table = NULL;
    SILT_AUTO(silt_scan) scan = NULL;
    CHECK(silt_catalog_open_table(self->catalog, "default", "t", NULL, &table, &err));
    CHECK(silt_scan_open(table, &scan, &err));
    SILT_LOCAL(silt_strings) lines = {0};
    for (size_t split = 0; split < silt_scan_split_count(scan); split++)
        read_split(scan, split, &lines);
    silt_strings_sort(&lines);
    silt_buf text = {0};
    silt_strings_join(&lines, "; ", &text);
    return silt_buf_take(&text);
}

int64_t latest_snapshot(fixture *self) {
    int64_t id = 0;
    CHECK(silt_snapshot_latest_id(silt_table_layout(self->table), &id, &err));
    return id;
}

size_t count_files(fixture *self, const char *directory) {
    const silt_layout *layout = silt_table_layout(self->table);
    SILT_AUTO_FREE char *path = silt_layout_path(layout, "%s", directory);
    SILT_LOCAL(silt_listing) listing = {0};
    CHECK(layout->store->ops->list(layout->store, path, &listing, &err));
    return listing.count;
}

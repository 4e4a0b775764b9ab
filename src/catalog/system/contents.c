/* The system tables that show what one snapshot holds. */
#include "catalog/partitions.h"
#include "catalog/system/sheet.h"
#include "column/cast.h"
#include "column/java_text.h"
#include "format/binary_row.h"

/* Java's own spelling of a binary value is its address in memory; here it is hexadecimal. */
static void print_value(const silt_column *column, silt_java_spelling spelling, silt_buf *out) {
    if (!column || silt_column_is_null(column, 0)) {
        silt_buf_add_text(out, "null");
    } else if (spelling == SILT_JAVA_INTERNAL && silt_type_is_binary(column->type)) {
        silt_buf_add_hex(out, silt_column_bytes(column, 0));
    } else {
        silt_value_print_java(column, 0, spelling, out);
    }
}

static silt_status add_row(silt_sheet *sheet, const silt_type *type, silt_slice serialized,
                           silt_java_spelling spelling, const char *brackets, silt_error *err) {
    SILT_AUTO(silt_batch) row = silt_batch_new(type, 1);
    SILT_TRY(silt_binary_row_decode(serialized, row, err));
    silt_column *cell = silt_sheet_next(sheet);
    silt_buf_add_char(&cell->bytes, brackets[0]);
    for (size_t i = 0; i < type->field_count; i++) {
        if (i) silt_buf_add_text(&cell->bytes, ", ");
        print_value(row->columns[i], spelling, &cell->bytes);
    }
    silt_buf_add_char(&cell->bytes, brackets[1]);
    silt_column_end_value(cell);
    return SILT_OK;
}

static silt_status add_partition(silt_sheet *sheet, const silt_layout *layout, silt_slice partition,
                                 silt_error *err) {
    return add_row(sheet, layout->partition_type, partition, SILT_JAVA_CAST, "{}", err);
}

static silt_status add_key(silt_sheet *sheet, const silt_layout *layout, silt_slice key,
                           silt_error *err) {
    if (layout->has_key)
        return add_row(sheet, layout->key_type, key, SILT_JAVA_INTERNAL, "[]", err);
    silt_sheet_text(sheet, NULL);
    return SILT_OK;
}

/* Where a column of the file's own schema is in its statistics, or -1. */
static ssize_t find_stats(const silt_file *file, const silt_type *stored, size_t column) {
    if (!file->stats_columns.items) return (ssize_t)column;
    for (size_t i = 0; i < file->stats_columns.count; i++) {
        if (strcmp(file->stats_columns.items[i], stored->fields[column].name) == 0) {
            return (ssize_t)i;
        }
    }
    return -1;
}

static silt_status print_bound(silt_slice bounds, ssize_t at, const silt_type *stored,
                               const silt_type *type, silt_buf *out, silt_error *err) {
    SILT_AUTO(silt_column) bound = NULL;
    if (at >= 0 && !silt_type_is_nested(stored)) {
        SILT_AUTO(silt_column) old = silt_column_new(stored, 1);
        SILT_TRY(silt_binary_row_decode_field(bounds, (size_t)at, old, err));
        /* A bound that the column's new type cannot hold is unknown. */
        if (silt_column_evolve(old, stored, type, silt_zone_local(), &bound, err)) bound = NULL;
    }
    print_value(bound, SILT_JAVA_INTERNAL, out);
    return SILT_OK;
}

/* Three maps from today's columns, which are `fields` in the order of their names. */
static silt_status add_stats(silt_sheet *sheet, const silt_fields *fields, const silt_type *stored,
                             const silt_file *file, silt_error *err) {
    const silt_stats *stats = &file->value_stats;
    silt_column *cells[3];
    for (size_t i = 0; i < SILT_COUNT(cells); i++) cells[i] = silt_sheet_next(sheet);
    SILT_EACH(field, fields) {
        for (size_t i = 0; i < SILT_COUNT(cells); i++) {
            silt_buf_printf(&cells[i]->bytes, "%s%s=", field == fields->items ? "{" : ", ",
                            field->name);
        }
        ssize_t column = silt_type_find_field_id(stored, field->id);
        ssize_t at = column < 0 ? -1 : find_stats(file, stored, (size_t)column);
        int64_t nulls = column < 0 ? file->rows : -1;
        if (stats->null_counts && (size_t)at < stats->count) nulls = stats->null_counts[at];
        if (nulls < 0) {
            silt_buf_add_text(&cells[0]->bytes, "null");
        } else {
            silt_buf_printf(&cells[0]->bytes, "%ld", nulls);
        }
        const silt_type *old = column < 0 ? NULL : stored->fields[column].type;
        SILT_TRY(print_bound(stats->min, at, old, field->type, &cells[1]->bytes, err));
        SILT_TRY(print_bound(stats->max, at, old, field->type, &cells[2]->bytes, err));
    }
    for (size_t i = 0; i < SILT_COUNT(cells); i++) {
        silt_buf_add_char(&cells[i]->bytes, '}');
        silt_column_end_value(cells[i]);
    }
    return SILT_OK;
}

static void add_names(silt_sheet *sheet, silt_name_list names) {
    silt_column *cell = silt_sheet_next(sheet);
    if (!names.items) {
        silt_column_add_null(cell);
        return;
    }
    for (size_t i = 0; i < names.count; i++) {
        silt_column_add_bytes(cell->children[0], silt_slice_of(names.items[i]));
    }
    silt_column_end_value(cell);
}

static silt_status add_file(silt_sheet *sheet, const silt_layout *layout, const silt_fields *fields,
                            const silt_file *file, silt_error *err) {
    const silt_schema *stored = NULL;
    SILT_TRY(silt_table_schema_at(layout->table, file->schema_id, &stored, err));
    SILT_AUTO_FREE char *inside = NULL;
    SILT_TRY(silt_layout_bucket_path(layout, file->partition, file->bucket, &inside, err));
    SILT_AUTO_FREE char *path = silt_sprintf("%s/%s/%s", layout->store->root, inside, file->name);
    const char *dot = strrchr(file->name, '.');
    SILT_TRY(add_partition(sheet, layout, file->partition, err));
    silt_sheet_int(sheet, file->bucket);
    silt_sheet_text(sheet, file->external_path ? file->external_path : path);
    silt_sheet_text(sheet, dot ? dot + 1 : "");
    silt_sheet_int(sheet, file->schema_id);
    silt_sheet_int(sheet, file->level);
    silt_sheet_int(sheet, file->rows);
    silt_sheet_int(sheet, file->size);
    SILT_TRY(add_key(sheet, layout, file->min_key, err));
    SILT_TRY(add_key(sheet, layout, file->max_key, err));
    SILT_TRY(add_stats(sheet, fields, stored->row, file, err));
    silt_sheet_int(sheet, file->min_sequence);
    silt_sheet_int(sheet, file->max_sequence);
    silt_sheet_wall_time(sheet, file->creation_time);
    silt_sheet_int(sheet, file->retractions);
    silt_sheet_text(sheet, file->origin == SILT_FROM_WRITE        ? "APPEND"
                           : file->origin == SILT_FROM_COMPACTION ? "COMPACT"
                                                                  : NULL);
    silt_sheet_int(sheet, file->first_row_id);
    add_names(sheet, file->written_columns);
    return SILT_OK;
}

static int compare_field_names(const void *a, const void *b) {
    return strcmp(((const silt_field *)a)->name, ((const silt_field *)b)->name);
}

static silt_status read_files(const silt_layout *layout, const silt_version *version,
                              silt_sheet *sheet, silt_error *err) {
    const silt_type *row = layout->schema->row;
    SILT_AUTO_VEC silt_fields fields = {0};
    for (size_t i = 0; i < row->field_count; i++) SILT_PUSH(&fields, row->fields[i]);
    SILT_SORT(&fields, compare_field_names);
    SILT_EACH(bucket, &version->buckets.entries) {
        SILT_EACH(file, (const silt_files *)bucket->value) {
            SILT_TRY_CTX(add_file(sheet, layout, &fields, *file, err), err,
                         "the manifest entry of %s", (*file)->name);
        }
    }
    return SILT_OK;
}

static const silt_system_column file_columns[] = {
    {"partition", "STRING"},
    {"bucket", "INT NOT NULL"},
    {"file_path", "STRING NOT NULL"},
    {"file_format", "STRING NOT NULL"},
    {"schema_id", "BIGINT NOT NULL"},
    {"level", "INT NOT NULL"},
    {"record_count", "BIGINT NOT NULL"},
    {"file_size_in_bytes", "BIGINT NOT NULL"},
    {"min_key", "STRING"},
    {"max_key", "STRING"},
    {"null_value_counts", "STRING NOT NULL"},
    {"min_value_stats", "STRING NOT NULL"},
    {"max_value_stats", "STRING NOT NULL"},
    {"min_sequence_number", "BIGINT"},
    {"max_sequence_number", "BIGINT"},
    {"creation_time", "TIMESTAMP(3)"},
    {"deleteRowCount", "BIGINT"},
    {"file_source", "STRING"},
    {"first_row_id", "BIGINT"},
    {"write_cols", "ARRAY<STRING>"},
    {0},
};

const silt_system_table silt_files_table = {"files", file_columns, .of_version = read_files};

static void add_totals(silt_sheet *sheet, const silt_file_totals *totals) {
    silt_sheet_int(sheet, totals->rows);
    silt_sheet_int(sheet, totals->bytes);
    silt_sheet_int(sheet, totals->files);
    silt_sheet_wall_time(sheet, totals->newest);
}

static silt_status read_partitions(const silt_layout *layout, const silt_version *version,
                                   silt_sheet *sheet, silt_error *err) {
    SILT_LOCAL(silt_partitions) partitions = {0};
    SILT_TRY(silt_partitions_list(layout, version, &partitions, err));
    SILT_EACH(partition, &partitions) {
        SILT_AUTO_FREE char *label = silt_partition_label(layout, partition->values, true);
        silt_sheet_text(sheet, label);
        add_totals(sheet, &partition->totals);
        /* A filesystem catalog has no record of who made a partition, or that it is done. */
        for (int i = 0; i < 4; i++) silt_column_add_null(silt_sheet_next(sheet));
        silt_sheet_int(sheet, partition->totals.total_buckets);
        silt_sheet_int(sheet, false);
        silt_sheet_int(sheet, partition->deleted_rows);
    }
    return SILT_OK;
}

static const silt_system_column partition_columns[] = {
    {"partition", "STRING"},
    {"record_count", "BIGINT NOT NULL"},
    {"file_size_in_bytes", "BIGINT NOT NULL"},
    {"file_count", "BIGINT NOT NULL"},
    {"last_update_time", "TIMESTAMP(3)"},
    {"created_at", "TIMESTAMP(3)"},
    {"created_by", "STRING"},
    {"updated_by", "STRING"},
    {"options", "STRING"},
    {"total_buckets", "INT NOT NULL"},
    {"done", "BOOLEAN NOT NULL"},
    {"deleted_record_count", "BIGINT"},
    {0},
};

const silt_system_table silt_partitions_table = {"partitions", partition_columns,
                                                 .of_version = read_partitions};

static silt_status read_buckets(const silt_layout *layout, const silt_version *version,
                                silt_sheet *sheet, silt_error *err) {
    SILT_EACH(bucket, &version->buckets.entries) {
        const silt_files *files = bucket->value;
        if (!files->count) continue;
        silt_file_totals totals = {0};
        silt_file_totals_add(&totals, files);
        SILT_TRY(add_partition(sheet, layout, files->items[0]->partition, err));
        silt_sheet_int(sheet, files->items[0]->bucket);
        add_totals(sheet, &totals);
    }
    return SILT_OK;
}

static const silt_system_column bucket_columns[] = {
    {"partition", "STRING"},
    {"bucket", "INT NOT NULL"},
    {"record_count", "BIGINT NOT NULL"},
    {"file_size_in_bytes", "BIGINT NOT NULL"},
    {"file_count", "BIGINT NOT NULL"},
    {"last_update_time", "TIMESTAMP(3)"},
    {0},
};

const silt_system_table silt_buckets_table = {"buckets", bucket_columns,
                                              .of_version = read_buckets};

static silt_status add_manifests(silt_sheet *sheet, const silt_layout *layout,
                                 const silt_manifests *manifests, silt_error *err) {
    SILT_EACH(manifest, manifests) {
        silt_sheet_text(sheet, manifest->name);
        silt_sheet_int(sheet, manifest->size);
        silt_sheet_int(sheet, manifest->additions);
        silt_sheet_int(sheet, manifest->removals);
        silt_sheet_int(sheet, manifest->schema_id);
        SILT_TRY(add_partition(sheet, layout, manifest->partition_stats.min, err));
        SILT_TRY(add_partition(sheet, layout, manifest->partition_stats.max, err));
        silt_sheet_int(sheet, manifest->min_row_id);
        silt_sheet_int(sheet, manifest->max_row_id);
    }
    return SILT_OK;
}

static silt_status read_manifests(const silt_layout *layout, const silt_version *version,
                                  silt_sheet *sheet, silt_error *err) {
    SILT_LOCAL(silt_manifests) changelog = {0};
    SILT_TRY(silt_manifest_list_read(layout, version->snapshot.changelog, &changelog, err));
    SILT_TRY(add_manifests(sheet, layout, &version->manifests, err));
    return add_manifests(sheet, layout, &changelog, err);
}

static const silt_system_column manifest_columns[] = {
    {"file_name", "STRING NOT NULL"},
    {"file_size", "BIGINT NOT NULL"},
    {"num_added_files", "BIGINT NOT NULL"},
    {"num_deleted_files", "BIGINT NOT NULL"},
    {"schema_id", "BIGINT NOT NULL"},
    {"min_partition_stats", "STRING"},
    {"max_partition_stats", "STRING"},
    {"min_row_id", "BIGINT"},
    {"max_row_id", "BIGINT"},
    {0},
};

const silt_system_table silt_manifests_table = {"manifests", manifest_columns,
                                                .of_version = read_manifests};

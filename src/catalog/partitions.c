#include "catalog/partitions.h"

#include "column/java_text.h"
#include "format/binary_row.h"

/* Counts come from manifests, which may be damaged. */
static void add_count(int64_t *total, int64_t count) {
    if (__builtin_add_overflow(*total, count, total)) *total = INT64_MAX;
}

void silt_file_totals_add(silt_file_totals *totals, const silt_files *files) {
    SILT_EACH(item, files) {
        const silt_file *file = *item;
        add_count(&totals->rows, file->rows);
        add_count(&totals->bytes, file->size);
        if (totals->files++ == 0 || file->creation_time >= totals->newest) {
            totals->newest = file->creation_time;
            totals->total_buckets = file->total_buckets;
        }
    }
}

void silt_partitions_clear(silt_partitions *partitions) {
    SILT_EACH(partition, partitions) {
        free(partition->name);
        silt_batch_free(partition->values);
    }
    SILT_VEC_CLEAR(partitions);
}

char *silt_partition_label(const silt_layout *layout, const silt_batch *values,
                           bool blank_is_null) {
    silt_buf label = {0};
    for (size_t i = 0; i < layout->partition.count; i++) {
        const silt_column *value = values->columns[i];
        silt_buf_printf(&label, "%s%s=", i ? "/" : "", values->schema->fields[i].name);
        if (silt_column_is_null(value, 0) || (blank_is_null && silt_type_is_text(value->type) &&
                                              silt_java_is_blank(silt_column_bytes(value, 0)))) {
            silt_buf_add_text(&label, layout->config.default_partition);
        } else {
            silt_value_print_java(value, 0, SILT_JAVA_CAST, &label);
        }
    }
    return silt_buf_take(&label);
}

static silt_status describe(const silt_layout *layout, silt_slice serialized, silt_partition *out,
                            silt_error *err) {
    out->values = silt_batch_new(layout->partition_type, 1);
    SILT_TRY(silt_binary_row_decode(serialized, out->values, err));
    out->name = silt_partition_label(layout, out->values, false);
    return SILT_OK;
}

static void count_deletions(silt_partition *partition, const silt_index_file *file) {
    for (size_t i = 0; i < file->range_count && partition->deleted_rows != SILT_ABSENT; i++) {
        if (file->ranges[i].cardinality == SILT_ABSENT) {
            partition->deleted_rows = SILT_ABSENT;
        } else {
            add_count(&partition->deleted_rows, file->ranges[i].cardinality);
        }
    }
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const silt_partition *)a)->name, ((const silt_partition *)b)->name);
}

silt_status silt_partitions_list(const silt_layout *layout, const silt_version *version,
                                 silt_partitions *out, silt_error *err) {
    SILT_LOCAL(silt_map) known = {0};
    SILT_RESERVE(out, version->buckets.entries.count); /* so that the map can point into it */
    SILT_EACH(bucket, &version->buckets.entries) {
        const silt_files *files = bucket->value;
        if (!files->count) continue;
        silt_map_entry *entry = silt_map_entry_for(&known, files->items[0]->partition);
        if (!entry->value) {
            SILT_PUSH(out, (silt_partition){0});
            entry->value = &out->items[out->count - 1];
            SILT_TRY(describe(layout, entry->key, entry->value, err));
        }
        silt_file_totals_add(&((silt_partition *)entry->value)->totals, files);
    }
    SILT_EACH(file, &version->index) {
        silt_partition *partition = silt_map_get(&known, file->partition);
        if (partition) count_deletions(partition, file);
    }
    SILT_SORT(out, compare_names);
    return SILT_OK;
}

bool silt_partition_matches(const silt_partition *partition, const silt_batch *chosen) {
    const silt_batch *values = partition->values;
    for (size_t i = 0; i < chosen->schema->field_count; i++) {
        ssize_t column = silt_type_find_field(values->schema, chosen->schema->fields[i].name);
        if (silt_column_compare(values->columns[column], 0, chosen->columns[i], 0)) return false;
    }
    return true;
}

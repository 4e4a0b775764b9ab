#include "table/read/prune.h"

#include "table/read/bounds.h"
#include "table/read/lookup.h"

typedef struct {
    bool is_known;
    silt_bounds bounds;
} column_bounds;

/* The rows that are being judged: a manifest's, or else a partition's or one of its files'. */
typedef struct {
    const silt_manifest *manifest;
    silt_slice partition;
    const silt_file *file;
    bool with_values;
} subject;

struct silt_pruner {
    const silt_layout *layout;
    const silt_filter *filter;
    silt_lookup *lookup; /* or NULL */
    silt_map verdicts;   /* for each partition seen, a pointer to whether it is wanted */
    subject subject;
    column_bounds *columns; /* of the subject, found when a test needs them */
};

silt_pruner *silt_pruner_new(const silt_layout *layout, const silt_filter *filter) {
    silt_pruner *pruner = SILT_NEW(silt_pruner);
    pruner->layout = layout;
    pruner->filter = filter;
    pruner->lookup = silt_lookup_new(layout, filter);
    pruner->columns = SILT_NEW_ARRAY(column_bounds, layout->schema->row->field_count);
    return pruner;
}

void silt_pruner_free(silt_pruner *pruner) {
    if (!pruner) return;
    silt_lookup_free(pruner->lookup);
    silt_map_clear(&pruner->verdicts);
    free(pruner->columns);
    free(pruner);
}

static silt_bounds bounds_of(const silt_layout *layout, const subject *of, size_t column) {
    const silt_type *type = layout->schema->row->fields[column].type;
    ssize_t place = silt_columns_find(&layout->partition, column);
    if (place >= 0 && of->manifest) {
        return silt_bounds_of_stats(&of->manifest->partition_stats, layout->partition.count,
                                    (size_t)place, type, INT64_MAX);
    }
    if (place >= 0) return silt_bounds_of_rows(of->partition, of->partition, (size_t)place, type);
    if (of->file && (of->with_values || silt_columns_find(&layout->key, column) >= 0)) {
        return silt_bounds_in_file(layout, of->file, column);
    }
    return (silt_bounds){0};
}

static silt_bounds *find_bounds(void *context, int32_t field) {
    silt_pruner *pruner = context;
    ssize_t at = silt_type_find_field_id(pruner->layout->schema->row, field);
    if (at < 0) return NULL;
    column_bounds *column = &pruner->columns[at];
    if (!column->is_known) {
        *column = (column_bounds){true, bounds_of(pruner->layout, &pruner->subject, (size_t)at)};
    }
    return &column->bounds;
}

static bool wants(silt_pruner *pruner, subject of) {
    if (!pruner->filter) return true;
    pruner->subject = of;
    bool may_hold = silt_filter_may_hold(pruner->filter, find_bounds, pruner);
    for (size_t i = 0; i < pruner->layout->schema->row->field_count; i++) {
        if (pruner->columns[i].is_known) silt_bounds_clear(&pruner->columns[i].bounds);
        pruner->columns[i].is_known = false;
    }
    return may_hold;
}

static bool wants_manifest(void *pruner, const silt_manifest *manifest) {
    return wants(pruner, (subject){.manifest = manifest});
}

static bool wants_partition(void *context, silt_slice partition) {
    static const bool answers[] = {false, true};
    silt_pruner *pruner = context;
    silt_map_entry *verdict = silt_map_entry_for(&pruner->verdicts, partition);
    if (!verdict->value) {
        verdict->value = (void *)&answers[wants(pruner, (subject){.partition = partition})];
    }
    return *(const bool *)verdict->value;
}

silt_partition_choice silt_pruner_partitions(silt_pruner *pruner) {
    if (!pruner->filter) return (silt_partition_choice){0};
    return (silt_partition_choice){wants_manifest, wants_partition, pruner};
}

silt_status silt_prune_by_key(silt_pruner *pruner, const silt_index *index, silt_files *files,
                              silt_error *err) {
    SILT_LOCAL(silt_files) kept = {0};
    SILT_EACH(file, files) {
        subject keys = {.partition = (*file)->partition, .file = *file};
        if (wants(pruner, keys)) silt_files_add(&kept, *file);
    }
    SILT_SWAP(*files, kept);
    return pruner->lookup ? silt_lookup_prune(pruner->lookup, index, files, err) : SILT_OK;
}

bool silt_pruner_wants_values(silt_pruner *pruner, silt_file *const *files, size_t count) {
    for (size_t i = 0; i < count; i++) {
        subject rows = {.partition = files[i]->partition, .file = files[i], .with_values = true};
        if (wants(pruner, rows)) return true;
    }
    return false;
}

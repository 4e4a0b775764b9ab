#include "table/portable.h"

static bool is_on(const silt_layout *layout, const char *key) {
    const char *text = silt_options_get(&layout->options, key);
    return text && silt_slice_is_word(silt_slice_trim(silt_slice_of(text)), "true");
}

static bool repeats_a_column(const silt_columns *columns) {
    for (size_t i = 0; i < columns->count; i++) {
        if (silt_columns_find(columns, columns->items[i]) != (ssize_t)i) return true;
    }
    return false;
}

static bool has_unfit_time_field(const silt_layout *layout) {
    const char *name = silt_options_get(&layout->options, "record-level.time-field");
    ssize_t column = name ? silt_type_find_field(layout->schema->row, name) : -1;
    if (column < 0) return false;
    const silt_type *type = layout->schema->row->fields[column].type;
    return type->kind != SILT_INT && type->kind != SILT_BIGINT && !silt_type_is_timestamp(type);
}

silt_status silt_layout_check_portable(const silt_layout *layout, silt_error *err) {
    const silt_config *config = &layout->config;
    bool looks_up = config->producer == SILT_LOOKUP_CHANGELOG;
    bool computes_changes = looks_up || config->producer == SILT_FULL_COMPACTION_CHANGELOG;
    bool has_period = silt_options_get(&layout->options, "full-compaction.delta-commits") != NULL;
    bool streams_overwrites = is_on(layout, "streaming-read-overwrite");
    const struct {
        bool is_broken;
        const char *fault, *cure;
    } rules[] = {
        {config->min_changelogs > config->max_changelogs,
         "'changelog.num-retained.min' above 'changelog.num-retained.max'",
         "set both; they default to their counterparts for snapshots"},
        {has_period && looks_up, "'full-compaction.delta-commits' and a lookup changelog",
         "leave it out, or set 'changelog-producer' = 'full-compaction'"},
        {has_period && !layout->has_key && config->buckets < 0,
         "'full-compaction.delta-commits' but neither key nor buckets", "leave it out"},
        {streams_overwrites && computes_changes,
         "'streaming-read-overwrite' and a lookup or full-compaction changelog",
         "leave out one of them"},
        {streams_overwrites && !layout->has_key, "'streaming-read-overwrite' but no primary key",
         "use 'streaming-read-append-overwrite'"},
        {repeats_a_column(&layout->rules.sequence), "a column twice in 'sequence.field'",
         "name it once"},
        {has_unfit_time_field(layout), "a 'record-level.time-field' of this type",
         "choose an INT, BIGINT or timestamp column"},
        {is_on(layout, "manifest-sort.enabled") && !layout->partition.count,
         "'manifest-sort.enabled' but no partitions", "leave it out"},
    };
    for (size_t i = 0; i < SILT_COUNT(rules); i++) {
        if (!rules[i].is_broken) continue;
        return silt_fail_cure(err, SILT_EINVALID, rules[i].cure,
                              "Java Paimon would not open a table with %s", rules[i].fault);
    }
    return SILT_OK;
}

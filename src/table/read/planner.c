#include "table/read/planner.h"

#include "base/log.h"
#include "table/meta/vectors.h"
#include "table/read/sections.h"

static void add_split(const silt_planner *p, silt_split_kind kind, silt_file *const *files,
                      size_t count) {
    silt_split split = {.kind = kind};
    for (size_t i = 0; i < count; i++) silt_files_add(&split.files, files[i]);
    SILT_PUSH(p->splits, split);
}

/* For files whose rows count as they are stored. */
static void add_each(const silt_planner *p, const silt_files *files) {
    SILT_EACH(file, files) {
        if (silt_pruner_wants_values(p->pruner, file, 1)) add_split(p, SILT_SPLIT_STORED, file, 1);
    }
}

/* Values can rule out a merge as a whole, where its result is always one of the stored rows. */
static void add_section(const silt_planner *p, silt_file *const *files, size_t count) {
    int engine = p->layout->config.engine;
    bool merges = count > 1 || files[0]->retractions != 0;
    bool makes_rows = merges && engine != SILT_DEDUPLICATE && engine != SILT_FIRST_ROW;
    if (!makes_rows && !silt_pruner_wants_values(p->pruner, files, count)) return;
    add_split(p, merges ? SILT_SPLIT_MERGED : SILT_SPLIT_STORED, files, count);
}

static void add_bucket(const silt_planner *p, silt_files *files) {
    if (!p->layout->has_key) {
        silt_files_sort_by_sequence(files);
        add_each(p, files);
        return;
    }
    bool is_disjoint = silt_layout_has_disjoint_levels(p->layout);
    SILT_EACH(file, files) is_disjoint &= (*file)->level > 0;
    SILT_LOCAL(silt_file_groups) sections = {0};
    silt_split_into_sections(files, &sections);
    SILT_EACH(section, &sections) {
        size_t step = is_disjoint ? 1 : section->count;
        for (size_t i = 0; i < section->count; i += step) add_section(p, section->items + i, step);
    }
}

/* Adds those of a bucket's files that the view shows and that their keys do not rule out. Postponed
 * buckets, which are negative, are not readable before their compaction. */
static silt_status choose(const silt_planner *p, const silt_files *files, int32_t least_level,
                          const silt_index *index, silt_files *out, silt_error *err) {
    bool top_only = p->view == SILT_VIEW_READ_OPTIMIZED && p->layout->has_key;
    SILT_EACH(file, files) {
        if ((*file)->bucket < 0 || (*file)->level < least_level) continue;
        if (!top_only || (*file)->level == p->layout->config.levels - 1) silt_files_add(out, *file);
    }
    SILT_TRY(silt_prune_by_key(p->pruner, index, out, err));
    return index ? silt_vectors_attach(p->layout, index, out, err) : SILT_OK;
}

static silt_status load(const silt_planner *p, const silt_snapshot *snapshot, silt_version *out,
                        silt_error *err) {
    return silt_version_load_part(p->layout, snapshot, silt_pruner_partitions(p->pruner), out, err);
}

static silt_status plan_snapshot(const silt_planner *p, const silt_snapshot *snapshot,
                                 silt_error *err) {
    const silt_config *config = &p->layout->config;
    bool skips_level_zero = silt_layout_has_disjoint_levels(p->layout) &&
                            p->view != SILT_VIEW_FOR_UPDATE &&
                            !(config->deletion_vectors && config->merges_on_read);
    SILT_LOCAL(silt_version) version = {0};
    SILT_TRY(load(p, snapshot, &version, err));
    SILT_EACH(bucket, &version.buckets.entries) {
        SILT_LOCAL(silt_files) files = {0};
        SILT_TRY(choose(p, bucket->value, skips_level_zero, &version.index, &files, err));
        add_bucket(p, &files);
    }
    return SILT_OK;
}

/* Differences */

/* Removes the files that are among `others`, with the same rows deleted. */
static void remove_shared(silt_files *files, const silt_files *others) {
    SILT_LOCAL(silt_map) by_name = {0};
    SILT_EACH(file, others) silt_map_put(&by_name, silt_slice_of((*file)->name), *file);
    SILT_LOCAL(silt_files) own = {0};
    SILT_EACH(file, files) {
        const silt_file *other = silt_map_get(&by_name, silt_slice_of((*file)->name));
        if (other && other->level == (*file)->level && other->deleted_rows == (*file)->deleted_rows)
            continue;
        silt_files_add(&own, *file);
    }
    SILT_SWAP(*files, own);
}

/* Paimon always leaves out the files that both sides have. That is right only where a key's newest
 * row tells all, so otherwise whole buckets are compared. */
static bool newest_row_tells_all(const silt_layout *layout) {
    const silt_config *config = &layout->config;
    return config->engine == SILT_DEDUPLICATE && !config->sequence_fields;
}

/* Sets `*repeats` if a table without a key has lost files, whose rows may be in the new ones. */
static silt_status compare_bucket(const silt_planner *p, const silt_version *sides, silt_slice id,
                                  bool *repeats, silt_error *err) {
    SILT_LOCAL(silt_split) all = {.kind = SILT_SPLIT_COMPARED};
    SILT_LOCAL(silt_split) changed = {.kind = SILT_SPLIT_COMPARED};
    for (size_t side = 0; side < 2; side++) {
        const silt_files *files = silt_map_get(&sides[side].buckets, id);
        if (!files) continue;
        SILT_TRY(choose(p, files, 0, &sides[side].index, side ? &all.files : &all.before, err));
    }
    silt_files_add_all(&changed.files, &all.files);
    silt_files_add_all(&changed.before, &all.before);
    remove_shared(&changed.files, &all.before);
    remove_shared(&changed.before, &all.files);
    if (!p->layout->has_key) {
        *repeats |= changed.before.count > 0;
        add_each(p, &changed.files);
    } else if (changed.files.count || changed.before.count) {
        bool needs_all = !newest_row_tells_all(p->layout) || p->layout->config.deletion_vectors;
        silt_split *split = needs_all ? &all : &changed;
        SILT_PUSH(p->splits, *split);
        *split = (silt_split){0};
    }
    return SILT_OK;
}

static silt_status check_buckets(const silt_layout *layout, const silt_selection *selection,
                                 silt_error *err) {
    const silt_layout *first = NULL, *last = NULL;
    SILT_TRY(silt_table_layout_at(layout->table, selection->first.schema_id, &first, err));
    SILT_TRY(silt_table_layout_at(layout->table, selection->last.schema_id, &last, err));
    if (first->config.buckets == last->config.buckets) return SILT_OK;
    return silt_fail_cure(
        err, SILT_EUNSUPPORTED, "read both by time travel, and use EXCEPT",
        "snapshots %ld and %ld cannot be compared: 'bucket' changed from %ld to %ld",
        selection->first.id, selection->last.id, first->config.buckets, last->config.buckets);
}

static silt_status plan_difference(const silt_planner *p, const silt_selection *selection,
                                   silt_error *err) {
    if (selection->first.id == selection->last.id) return SILT_OK;
    SILT_TRY(check_buckets(p->layout, selection, err));
    SILT_LOCAL(silt_version) before = {0};
    SILT_LOCAL(silt_version) after = {0};
    SILT_TRY(load(p, &selection->first, &before, err));
    SILT_TRY(load(p, &selection->last, &after, err));
    const silt_version sides[] = {before, after};
    bool repeats = false;
    SILT_EACH(bucket, &after.buckets.entries) {
        SILT_TRY(compare_bucket(p, sides, bucket->key, &repeats, err));
    }
    SILT_EACH(bucket, &before.buckets.entries) {
        if (silt_map_get(&after.buckets, bucket->key)) continue;
        SILT_TRY(compare_bucket(p, sides, bucket->key, &repeats, err));
    }
    if (repeats) {
        silt_log(SILT_LOG_WARN,
                 "files of %s were rewritten between snapshots %ld and %ld. As in Paimon, the "
                 "difference of a table without a key is all rows of its new files, old ones too",
                 silt_table_name(p->layout->table), selection->first.id, selection->last.id);
    }
    return SILT_OK;
}

/* Changes */

static silt_status add_list(const silt_planner *p, silt_list_ref list, silt_version *added,
                            silt_error *err) {
    SILT_LOCAL(silt_manifests) manifests = {0};
    SILT_LOCAL(silt_entries) entries = {0};
    SILT_TRY(silt_manifest_list_read(p->layout, list, &manifests, err));
    SILT_TRY(silt_manifests_read_part(p->layout, &manifests, silt_pruner_partitions(p->pruner),
                                      &entries, err));
    SILT_EACH(entry, &entries) {
        if (!entry->is_removal) silt_version_apply(added, &(silt_entries){entry, 1, 1});
    }
    return SILT_OK;
}

static silt_status plan_added(const silt_planner *p, const silt_version *added, bool in_order,
                              silt_error *err) {
    SILT_EACH(bucket, &added->buckets.entries) {
        SILT_LOCAL(silt_files) files = {0};
        SILT_TRY(choose(p, bucket->value, 0, NULL, &files, err));
        if (!in_order) {
            add_each(p, &files);
        } else if (files.count) {
            add_split(p, SILT_SPLIT_STORED, files.items, files.count);
        }
    }
    return SILT_OK;
}

silt_status silt_plan_list(const silt_planner *planner, silt_list_ref list, silt_error *err) {
    SILT_LOCAL(silt_version) added = {0};
    SILT_TRY(add_list(planner, list, &added, err));
    return plan_added(planner, &added, true, err);
}

static silt_status plan_changes(const silt_planner *p, const silt_selection *selection,
                                silt_error *err) {
    bool reads_deltas = selection->kind == SILT_SELECTS_DELTAS;
    SILT_LOCAL(silt_version) added = {0};
    SILT_LOCAL(silt_snapshot) snapshot = {0};
    for (int64_t id = selection->after; id < selection->last.id;) {
        SILT_TRY(silt_select_by_id(p->layout, ++id, &snapshot, err));
        if (reads_deltas ? snapshot.kind != SILT_APPEND_COMMIT
                         : snapshot.kind == SILT_OVERWRITE_COMMIT) {
            continue;
        }
        SILT_TRY(add_list(p, reads_deltas ? snapshot.delta : snapshot.changelog, &added, err));
    }
    return plan_added(p, &added, p->layout->has_key && p->view == SILT_VIEW_AUDIT_LOG, err);
}

silt_status silt_plan_selection(const silt_planner *planner, const silt_selection *selection,
                                silt_error *err) {
    switch (selection->kind) {
    case SILT_SELECTS_SNAPSHOT: return plan_snapshot(planner, &selection->last, err);
    case SILT_SELECTS_DIFFERENCE: return plan_difference(planner, selection, err);
    default: return plan_changes(planner, selection, err);
    }
}

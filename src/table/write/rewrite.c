#include "table/write/rewrite.h"

#include "table/write/changelog.h"

#define LOOKED_UP_LEVEL INT32_MAX

void silt_rewriter_start(silt_rewriter *rewriter, silt_compaction *compaction,
                         silt_destination to) {
    const silt_layout *layout = to.layout;
    *rewriter = (silt_rewriter){
        .compaction = compaction,
        .looks_up = silt_layout_has_lookups(layout),
        .wants_values = layout->config.engine != SILT_FIRST_ROW &&
                        (compaction->makes_changelog || !silt_layout_last_write_wins(layout)),
        .deletions = SILT_NEW_ARRAY(roaring_bitmap_t *, compaction->older.count)};
    silt_shape_of_table(&rewriter->shape, layout);
    to.is_changelog = true;
    if (compaction->makes_changelog) rewriter->changelog = silt_run_writer_new(to);
    if (rewriter->looks_up) {
        silt_lookups_start(compaction->lookups, layout, rewriter->wants_values, &compaction->older);
    }
}

void silt_rewriter_clear(silt_rewriter *rewriter) {
    for (size_t i = 0; i < rewriter->compaction->older.count; i++) {
        roaring_bitmap_t_free(rewriter->deletions[i]);
    }
    free((void *)rewriter->deletions);
    silt_run_writer_free(rewriter->changelog);
    silt_shape_clear(&rewriter->shape);
}

static bool compares_with_top(const silt_rewriter *self) {
    return self->shape.layout->config.producer == SILT_FULL_COMPACTION_CHANGELOG;
}

/* Whether rows of this level have yet to appear in a computed changelog. */
static bool is_news(const silt_rewriter *self, int32_t level) {
    return compares_with_top(self) ? level < self->compaction->to.level : level == 0;
}

bool silt_rewriter_must_see(const silt_rewriter *rewriter, int32_t level) {
    return (rewriter->changelog && is_news(rewriter, level)) ||
           (rewriter->looks_up && level == 0 && rewriter->compaction->older.count);
}

/* The groups, and with them what the lookups found. */
typedef struct {
    silt_groups groups;
    SILT_VEC(const silt_batch *) batches;
    SILT_VEC(int32_t) levels;
    SILT_VEC(silt_row_ref) rows;
    SILT_VEC(uint32_t) ends;
    silt_batch *found;
} completion;

static void completion_clear(completion *self) {
    free((void *)self->batches.items);
    free(self->levels.items);
    free(self->rows.items);
    free(self->ends.items);
    silt_batch_free(self->found);
}

/* The keys of the groups that lie wholly in level 0. */
static silt_column *keys_to_find(const silt_shape *shape, const silt_groups *groups) {
    SILT_AUTO_FREE silt_keys *keys = SILT_NEW_ARRAY(silt_keys, groups->batch_count);
    silt_column *wanted = silt_column_new(silt_type_of(SILT_VARBINARY), groups->count);
    for (size_t group = 0; group < groups->count; group++) {
        if (silt_group_compacted_row(groups, group)) continue;
        silt_row_ref at = groups->rows[silt_group_start(groups, group)];
        if (!keys[at.source].heads) {
            silt_keys_build(groups->batches[at.source], shape->key.items, shape->key.count,
                            &keys[at.source]);
        }
        silt_keys_copy(&keys[at.source], at.row, &wanted->bytes);
        silt_column_end_value(wanted);
    }
    for (size_t i = 0; i < groups->batch_count; i++) silt_keys_clear(&keys[i]);
    return wanted;
}

static void mark_deleted(silt_rewriter *self, silt_hit hit) {
    size_t file = 0;
    while (self->compaction->older.items[file] != hit.file) file++;
    if (!self->deletions[file]) self->deletions[file] = roaring_bitmap_create();
    roaring_bitmap_add(self->deletions[file], hit.position);
}

static silt_status complete(silt_rewriter *self, const silt_groups *groups, completion *out,
                            silt_error *err) {
    const silt_config *config = &self->shape.layout->config;
    SILT_AUTO(silt_column) keys = keys_to_find(&self->shape, groups);
    SILT_AUTO_FREE silt_hit *hits = SILT_NEW_ARRAY(silt_hit, keys->length);
    SILT_TRY(silt_lookups_find(self->compaction->lookups, &self->compaction->older, keys, hits,
                               &out->found, err));
    for (size_t i = 0; i < groups->batch_count + self->wants_values; i++) {
        SILT_PUSH(&out->batches, i < groups->batch_count ? groups->batches[i] : out->found);
        SILT_PUSH(&out->levels, i < groups->batch_count ? groups->levels[i] : LOOKED_UP_LEVEL);
    }
    const silt_hit *next = hits;
    for (size_t group = 0; group < groups->count; group++) {
        silt_hit hit = silt_group_compacted_row(groups, group) ? (silt_hit){0} : *next++;
        if (hit.file && config->engine == SILT_FIRST_ROW) continue;
        for (size_t i = silt_group_start(groups, group); i < groups->ends[group]; i++) {
            SILT_PUSH(&out->rows, groups->rows[i]);
        }
        if (hit.file && config->deletion_vectors) mark_deleted(self, hit);
        if (hit.file && self->wants_values) {
            SILT_PUSH(&out->rows, (silt_row_ref){(uint32_t)groups->batch_count, hit.row});
        }
        SILT_PUSH(&out->ends, (uint32_t)out->rows.count);
    }
    out->groups = (silt_groups){out->batches.items,
                                out->levels.items,
                                out->batches.count,
                                out->rows.items,
                                out->ends.items,
                                out->ends.count,
                                true};
    return SILT_OK;
}

/* `merged` has a row for each group. */
static silt_status log_changes(silt_rewriter *self, const silt_groups *groups,
                               const silt_batch *merged, silt_error *err) {
    SILT_AUTO_VEC SILT_VEC(const silt_batch *) batches = {0};
    for (size_t i = 0; i < groups->batch_count; i++) SILT_PUSH(&batches, groups->batches[i]);
    SILT_PUSH(&batches, merged);
    SILT_LOCAL(silt_changelog) changelog = {
        .shape = &self->shape, .batches = batches.items, .batch_count = batches.count};
    for (uint32_t group = 0; group < groups->count; group++) {
        const silt_row_ref *before = NULL;
        bool has_news = false;
        for (size_t i = silt_group_start(groups, group); i < groups->ends[group]; i++) {
            int32_t level = groups->levels[groups->rows[i].source];
            has_news |= is_news(self, level);
            if (!is_news(self, level) && (!before || level < groups->levels[before->source])) {
                before = &groups->rows[i];
            }
        }
        if (!has_news || (before && self->shape.layout->config.engine == SILT_FIRST_ROW)) continue;
        silt_changelog_add(&changelog, before,
                           &(silt_row_ref){(uint32_t)groups->batch_count, group});
    }
    SILT_AUTO(silt_batch) changes = silt_changelog_gather(&changelog);
    return silt_run_writer_add(self->changelog, changes, err);
}

silt_status silt_rewriter_combine(silt_rewriter *rewriter, const silt_groups *groups,
                                  silt_batch **out, silt_error *err) {
    SILT_LOCAL(completion) completed = {0};
    if (rewriter->looks_up) {
        SILT_TRY(complete(rewriter, groups, &completed, err));
        groups = &completed.groups;
    }
    bool drops = rewriter->compaction->drops_retractions;
    if (!rewriter->changelog) {
        return silt_combine(&rewriter->shape, groups,
                            drops ? SILT_DROP_RETRACTIONS : SILT_KEEP_RETRACTIONS, out, err);
    }
    SILT_AUTO(silt_batch) merged = NULL;
    SILT_TRY(silt_combine(&rewriter->shape, groups, SILT_KEEP_RETRACTIONS, &merged, err));
    SILT_TRY(log_changes(rewriter, groups, merged, err));
    *out = silt_batch_without(merged, drops ? SILT_RETRACTIONS : 0);
    return SILT_OK;
}

silt_status silt_rewriter_finish(silt_rewriter *rewriter, silt_error *err) {
    silt_compaction *compaction = rewriter->compaction;
    for (size_t i = 0; i < compaction->older.count; i++) {
        if (!rewriter->deletions[i]) continue;
        SILT_PUSH(&compaction->marked,
                  silt_file_deleting(compaction->older.items[i], rewriter->deletions[i]));
    }
    if (!rewriter->changelog) return SILT_OK;
    return silt_run_writer_finish(rewriter->changelog, &compaction->changelog, err);
}

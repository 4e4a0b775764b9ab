#include "table/write/changelog.h"

void silt_changelog_clear(silt_changelog *changelog) {
    SILT_VEC_CLEAR(&changelog->rows);
    SILT_VEC_CLEAR(&changelog->changes);
}

static bool is_present(const silt_changelog *self, const silt_row_ref *at) {
    return at && !silt_change_retracts(silt_batch_change(self->batches[at->source], at->row));
}

static bool is_update(const silt_changelog *self, silt_row_ref before, silt_row_ref after) {
    const silt_layout *layout = self->shape->layout;
    bool by_options = !self->is_exact;
    if (by_options && !layout->config.changelog_skips_equal_rows) return true;
    const silt_batch *old = self->batches[before.source], *new = self->batches[after.source];
    for (size_t i = 0; i < self->shape->columns.count; i++) {
        if (by_options && layout->rules.columns[i].is_ignored_by_changelog) continue;
        if (silt_column_compare(old->columns[i], before.row, new->columns[i], after.row))
            return true;
    }
    return false;
}

static void add(silt_changelog *self, silt_row_ref row, silt_change change) {
    SILT_PUSH(&self->rows, row);
    SILT_PUSH(&self->changes, (int8_t)change);
}

void silt_changelog_add(silt_changelog *changelog, const silt_row_ref *before,
                        const silt_row_ref *after) {
    bool was = is_present(changelog, before), is = is_present(changelog, after);
    if (was != is) {
        add(changelog, is ? *after : *before, is ? SILT_INSERT : SILT_DELETE);
    } else if (is && is_update(changelog, *before, *after)) {
        add(changelog, *before, SILT_UPDATE_BEFORE);
        add(changelog, *after, SILT_UPDATE_AFTER);
    }
}

silt_batch *silt_changelog_gather(const silt_changelog *changelog) {
    silt_batch *batch = silt_batch_gather(changelog->batches, changelog->batch_count,
                                          changelog->rows.items, changelog->rows.count);
    silt_batch_track_changes(batch);
    if (batch->rows) memcpy(batch->changes->values, changelog->changes.items, batch->rows);
    return batch;
}

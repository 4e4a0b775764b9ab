/* The merge engine: turns the versions of each key into one row. */
#include "table/read/fold.h"

const silt_row_ref *silt_group_compacted_row(const silt_groups *groups, size_t group) {
    const silt_row_ref *found = NULL;
    for (size_t i = silt_group_start(groups, group); i < groups->ends[group]; i++) {
        int32_t level = groups->levels[groups->rows[i].source];
        if (level > 0 && (!found || level < groups->levels[found->source]))
            found = &groups->rows[i];
    }
    return found;
}

typedef struct {
    const silt_shape *shape;
    const silt_groups *groups;
} versions;

/* By the sequence fields, where NULL is first in either direction, then as they were written. */
static int compare_versions(const void *left, const void *right, void *context) {
    const versions *self = context;
    silt_row_ref a = *(const silt_row_ref *)left, b = *(const silt_row_ref *)right;
    SILT_EACH(column, &self->shape->order) {
        const silt_column *x = self->groups->batches[a.source]->columns[*column];
        const silt_column *y = self->groups->batches[b.source]->columns[*column];
        int order = silt_column_compare(x, a.row, y, b.row);
        if (order == 0) continue;
        bool has_null = silt_column_is_null(x, a.row) || silt_column_is_null(y, b.row);
        return self->shape->layout->config.sequence_descends && !has_null ? -order : order;
    }
    return SILT_ORDER(silt_groups_sequence(self->groups, a), silt_groups_sequence(self->groups, b));
}

/* Copies the rows of a group that count to `out`, in order, and says how many they are. */
static size_t arrange(const versions *self, size_t group, silt_row_ref *out) {
    const silt_groups *groups = self->groups;
    const silt_layout *layout = self->shape->layout;
    bool newest_has_all = groups->levels && silt_layout_has_lookups(layout) &&
                          layout->config.engine != SILT_FIRST_ROW;
    const silt_row_ref *compacted = newest_has_all ? silt_group_compacted_row(groups, group) : NULL;
    size_t count = 0;
    for (size_t i = silt_group_start(groups, group); i < groups->ends[group]; i++) {
        const silt_row_ref *row = &groups->rows[i];
        if (!compacted || row == compacted || groups->levels[row->source] == 0) out[count++] = *row;
    }
    if (count > 1) qsort_r(out, count, sizeof *out, compare_versions, (void *)self);
    return count;
}

static silt_status fold(const versions *self, silt_merge_goal goal, silt_batch **out,
                        silt_error *err) {
    silt_groups ordered = *self->groups;
    SILT_AUTO_FREE silt_row_ref *rows =
        SILT_NEW_ARRAY(silt_row_ref, silt_group_start(&ordered, ordered.count));
    SILT_AUTO_FREE uint32_t *ends = SILT_NEW_ARRAY(uint32_t, ordered.count);
    for (size_t group = 0, end = 0; group < ordered.count; group++) {
        end += arrange(self, group, rows + end);
        ends[group] = (uint32_t)end;
    }
    ordered.rows = rows;
    ordered.ends = ends;
    return silt_fold_versions(self->shape, &ordered, goal, out, err);
}

/* The usual case, which needs no sorting. One pass over the rows takes no branch on the sizes of
 * the groups. */
static void find_last_written(const silt_groups *groups, silt_row_ref *winners) {
    size_t rows = silt_group_start(groups, groups->count);
    if (rows == groups->count) {
        if (rows) memcpy(winners, groups->rows, rows * sizeof *winners);
        return;
    }
    SILT_AUTO_FREE const int64_t **sequences = SILT_NEW_ARRAY(const int64_t *, groups->batch_count);
    for (size_t i = 0; i < groups->batch_count; i++) {
        sequences[i] = silt_sequences(groups->batches[i]);
    }
    int64_t latest = 0;
    for (size_t i = 0, group = 0, winner = 0, starts = 1; i < rows; i++, group += starts) {
        int64_t sequence = sequences[groups->rows[i].source][groups->rows[i].row];
        int64_t wins = -(int64_t)(starts | (sequence > latest));
        latest = (sequence & wins) | (latest & ~wins);
        winner += (i - winner) & (size_t)wins;
        winners[group] = groups->rows[winner];
        starts = i + 1 == groups->ends[group];
    }
}

static size_t drop_retractions(const silt_groups *groups, silt_row_ref *rows, size_t count) {
    bool has_changes = false;
    for (size_t i = 0; i < groups->batch_count; i++) {
        has_changes |= groups->batches[i]->changes != NULL;
    }
    if (!has_changes) return count;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        rows[kept] = rows[i];
        kept += !silt_change_retracts(silt_groups_change(groups, rows[i]));
    }
    return kept;
}

/* Of versions in order. Retractions win only where they are honoured, or there is nothing else. */
static silt_row_ref winner_of(const versions *self, const silt_row_ref *rows, size_t count) {
    const silt_config *config = &self->shape->layout->config;
    bool wants_first = config->engine == SILT_FIRST_ROW;
    for (size_t i = 0; (wants_first || config->ignores_deletes) && i < count; i++) {
        silt_row_ref row = rows[wants_first ? i : count - 1 - i];
        if (!silt_change_retracts(silt_groups_change(self->groups, row))) return row;
    }
    return rows[count - 1];
}

static silt_batch *gather_visible(const silt_shape *shape, const silt_groups *groups,
                                  const silt_row_ref *rows, size_t count) {
    silt_batch *batch = silt_batch_new(silt_type_row(shape->type->fields, shape->wanted), count);
    batch->rows = count;
    SILT_AUTO_FREE const silt_column **sources =
        SILT_NEW_ARRAY(const silt_column *, groups->batch_count);
    for (size_t column = 0; column < shape->wanted; column++) {
        for (size_t i = 0; i < groups->batch_count; i++)
            sources[i] = groups->batches[i]->columns[column];
        silt_column_gather(batch->columns[column], sources, groups->batch_count, rows, count);
    }
    return batch;
}

silt_status silt_combine(const silt_shape *shape, const silt_groups *groups, silt_merge_goal goal,
                         silt_batch **out, silt_error *err) {
    const silt_config *config = &shape->layout->config;
    int engine = shape->layout->has_key ? config->engine : SILT_DEDUPLICATE;
    versions self = {shape, groups};
    if (silt_engine_folds(engine)) return fold(&self, goal, out, err);
    bool is_plain = engine == SILT_DEDUPLICATE && !shape->order.count && !config->ignores_deletes;
    /* A group's rows are arranged after the winners so far, and its own takes their place. */
    SILT_AUTO_FREE silt_row_ref *winners = silt_realloc(
        NULL, is_plain ? groups->count : silt_group_start(groups, groups->count), sizeof *winners);
    size_t count = groups->count;
    if (is_plain) find_last_written(groups, winners);
    for (size_t group = 0; !is_plain && group < count; group++) {
        winners[group] = winner_of(&self, winners + group, arrange(&self, group, winners + group));
    }
    if (goal != SILT_KEEP_RETRACTIONS) count = drop_retractions(groups, winners, count);
    *out = goal == SILT_VISIBLE_ROWS
               ? gather_visible(shape, groups, winners, count)
               : silt_batch_gather(groups->batches, groups->batch_count, winners, count);
    return SILT_OK;
}

/* A lookup join. The right side is kept as it is now, and is not saved. If left rows can be taken
 * away, each remembers the right rows that it met: they may have changed by then. */
#include "job/keyed/sequence.h"
#include "sql/stream/operator/matching.h"

typedef struct {
    silt_join join;
    silt_keyed *met; /* by left row, for each copy: a count, and that many right rows; or NULL */
    silt_buf identity, memo, scratch;
} looking_up;

static void keep_right(silt_join *join, const silt_batch *rows) {
    silt_keyed *table = join->sides[1];
    SILT_LOCAL(silt_key_reader) keys = silt_join_keys(join, rows, table);
    for (size_t row = 0; row < rows->rows; row++) {
        if (!silt_join_has_key(join, rows, row)) continue;
        silt_group *group = silt_keyed_edit(table, silt_key_reader_at(&keys, row), 0);
        silt_keyed_count(table, group, silt_join_row(join, rows, row),
                         silt_change_retracts(silt_batch_change(rows, row)));
        if (!group->members) silt_keyed_remove(table, group);
    }
}

static silt_sequence memos_of(looking_up *self, silt_group *group) {
    return (silt_sequence){self->met, group, {"", 0}, false, &self->scratch};
}

/* The left row with its key, which may come from a column that is not passed on. */
static silt_slice identity_of(looking_up *self, const silt_batch *rows, size_t row) {
    self->identity.size = 0;
    silt_encode_row(rows, row, &self->identity);
    return silt_buf_slice(&self->identity);
}

static bool retract_remembered(looking_up *self, const silt_batch *rows, size_t row) {
    silt_join *join = &self->join;
    silt_group *group = silt_keyed_find(self->met, identity_of(self, rows, row));
    if (!group) return false;
    silt_sequence memos = memos_of(self, group);
    silt_member *memo = silt_sequence_first(&memos);
    const char *right = silt_sequence_value(&memos, memo).data + 8;
    const char *left = silt_join_row(join, rows, row).data;
    silt_change change = silt_batch_change(rows, row);
    int64_t count = silt_decode_number(right - 8);
    if (!count && join->how.gives_unmatched[0]) {
        silt_emit(&join->out, silt_join_alone(join, 0, left), change);
    }
    while (count--) {
        silt_column **columns = silt_emitter_columns(&join->out);
        silt_decode_values(left, columns, join->widths[0]);
        right = silt_decode_values(right, columns + join->widths[0], join->widths[1]);
        silt_emit(&join->out, silt_emitter_end_row(&join->out), change);
    }
    silt_sequence_remove(&memos, memo);
    if (!group->members) silt_keyed_remove(self->met, group);
    return true;
}

static void remember(looking_up *self, const silt_batch *rows, size_t row,
                     const silt_matches *found, int64_t matches) {
    self->memo.size = 0;
    silt_encode_number(matches, &self->memo);
    for (size_t i = silt_matches_first(found, row); i < found->ends.items[row - found->start];
         i++) {
        const silt_member *member = found->candidates.items[i];
        for (int64_t n = 0; silt_matches_pass(found, i) && n < member->count; n++) {
            silt_buf_add_slice(&self->memo, silt_member_key(member));
        }
    }
    silt_sequence memos =
        memos_of(self, silt_keyed_edit(self->met, identity_of(self, rows, row), 0));
    silt_sequence_add(&memos, silt_buf_slice(&self->memo));
}

static void take_left(looking_up *self, const silt_batch *rows, size_t row,
                      const silt_matches *found) {
    silt_join *join = &self->join;
    silt_change change = silt_batch_change(rows, row);
    bool takes = silt_change_retracts(change);
    if (takes && self->met && retract_remembered(self, rows, row)) return;
    int64_t matches = 0;
    for (size_t i = silt_matches_first(found, row); i < found->ends.items[row - found->start];
         i++) {
        for (int64_t n = 0; silt_matches_pass(found, i) && n < found->candidates.items[i]->count;
             n++, matches++) {
            silt_emit(&join->out, (silt_row_ref){1, (uint32_t)i}, change);
        }
    }
    if (!matches && join->how.gives_unmatched[0]) {
        silt_emit(&join->out, silt_join_alone(join, 0, silt_join_row(join, rows, row).data),
                  change);
    }
    if (!takes && self->met) remember(self, rows, row, found, matches);
}

static silt_status push(silt_operator *op, size_t side, const silt_batch *rows, silt_error *err) {
    looking_up *self = (looking_up *)op;
    if (side == 1) keep_right(&self->join, rows);
    for (size_t row = 0; side == 0 && row < rows->rows;) {
        SILT_LOCAL(silt_matches) found = {0};
        SILT_TRY(silt_join_match(&self->join, 0, rows, row, &found, err));
        for (; row < found.end; row++) take_left(self, rows, row, &found);
        SILT_TRY(silt_emitter_flush(&self->join.out, op, found.pairs, err));
    }
    return SILT_OK;
}

static void clear(silt_operator *op) {
    looking_up *self = (looking_up *)op;
    silt_join_clear(op);
    silt_buf_clear(&self->identity);
    silt_buf_clear(&self->memo);
    silt_buf_clear(&self->scratch);
}

silt_operator *silt_lookup_join_new(const silt_type *row, silt_state *state,
                                    silt_state *right_state, silt_joining how) {
    looking_up *self = SILT_NEW(looking_up);
    self->join.op = (silt_operator){.push = push, .clear = clear};
    silt_join_start(&self->join, row, how);
    self->join.sides[1] = silt_state_add_table(right_state, SILT_KEEPS_ALL);
    if (!how.left_only_appends) self->met = silt_state_add_table(state, SILT_GROUPS_EXPIRE);
    return &self->join.op;
}

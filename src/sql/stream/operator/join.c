/* A join of two streams. Both sides' rows are kept. Where the result depends on whether a row has
 * any match, as in an outer join, its note counts its matches. */
#include "sql/stream/operator/matching.h"

static bool counts_matches(const silt_join *join, size_t side) {
    return join->how.gives_unmatched[side] || (side == 0 && join->how.gives_matched);
}

static bool is_given_alone(const silt_join *join, size_t side, int64_t matches) {
    return matches ? side == 0 && join->how.gives_matched : join->how.gives_unmatched[side];
}

static void emit_copies(silt_join *join, silt_row_ref row, int64_t copies, silt_change change) {
    while (copies--) silt_emit(&join->out, row, change);
}

/* False if it takes away a row that never came, or has expired. */
static bool store(silt_join *join, size_t side, silt_slice key, silt_slice row, bool takes,
                  int64_t matches) {
    silt_keyed *table = join->sides[side];
    silt_group *group = takes ? silt_keyed_find(table, key) : silt_keyed_edit(table, key, 0);
    silt_member *member = group ? silt_keyed_member(table, group, row) : NULL;
    bool is_known = member != NULL;
    if (is_known) {
        silt_keyed_update(table, group, member, member->count + (takes ? -1 : 1), matches);
    } else if (!takes) {
        silt_keyed_insert(table, group, row, 1, matches);
    }
    if (group && !group->members) silt_keyed_remove(table, group);
    return is_known || !takes;
}

/* One row of `side` comes to, or leaves, a stored row of the other. What goes is emitted first. */
static void meet(silt_join *join, size_t side, silt_group *group, silt_member *member,
                 uint32_t pair, silt_change change) {
    size_t other = 1 - side;
    bool takes = silt_change_retracts(change), counts = counts_matches(join, other);
    int64_t before = member->note, after = SILT_MAX(takes ? before - 1 : before + 1, 0);
    bool was_alone = counts && is_given_alone(join, other, before);
    bool is_alone = counts && is_given_alone(join, other, after);
    if (was_alone && !is_alone) {
        emit_copies(join, silt_join_alone(join, other, member->key), member->count, SILT_DELETE);
    }
    if (counts) change = takes ? SILT_DELETE : SILT_INSERT;
    if (join->how.gives_pairs) emit_copies(join, (silt_row_ref){1, pair}, member->count, change);
    if (is_alone && !was_alone) {
        emit_copies(join, silt_join_alone(join, other, member->key), member->count, SILT_INSERT);
    }
    if (counts) silt_keyed_update(join->sides[other], group, member, member->count, after);
}

static void take_row(silt_join *join, size_t side, const silt_batch *rows, size_t row,
                     silt_slice key, const silt_matches *found) {
    size_t first = silt_matches_first(found, row), end = found->ends.items[row - found->start];
    int64_t matches = 0;
    for (size_t i = first; i < end; i++) {
        if (silt_matches_pass(found, i)) matches += found->candidates.items[i]->count;
    }
    silt_change change = silt_batch_change(rows, row);
    silt_slice bytes = silt_join_row(join, rows, row);
    if (silt_join_has_key(join, rows, row) &&
        !store(join, side, key, bytes, silt_change_retracts(change), matches)) {
        return;
    }
    if (is_given_alone(join, side, matches)) {
        silt_emit(&join->out, silt_join_alone(join, side, bytes.data), change);
    }
    for (size_t i = first; i < end; i++) {
        if (!silt_matches_pass(found, i)) continue;
        meet(join, side, found->groups.items[row - found->start], found->candidates.items[i],
             (uint32_t)i, change);
    }
}

/* For a right side of which only the keys count: the left's rows are visited when a key comes or
 * goes, and not for each of its copies. */
static silt_status take_keys(silt_join *join, const silt_batch *rows, silt_error *err) {
    SILT_LOCAL(silt_key_reader) keys = silt_join_keys(join, rows, join->sides[1]);
    SILT_AUTO_VEC silt_members members = {0};
    for (size_t row = 0; row < rows->rows; row++) {
        if (!silt_join_has_key(join, rows, row)) continue;
        silt_slice key = silt_key_reader_at(&keys, row);
        bool was_there = silt_keyed_find(join->sides[1], key) != NULL;
        store(join, 1, key, silt_join_row(join, rows, row),
              silt_change_retracts(silt_batch_change(rows, row)), 0);
        bool is_there = silt_keyed_find(join->sides[1], key) != NULL;
        silt_group *group = is_there == was_there ? NULL : silt_keyed_find(join->sides[0], key);
        if (!group) continue;
        members.count = 0;
        silt_join_list(join->sides[0], group, &members);
        SILT_EACH(each, &members) {
            silt_member *member = *each;
            bool is_given = is_given_alone(join, 0, is_there);
            if (is_given != is_given_alone(join, 0, member->note)) {
                emit_copies(join, silt_join_alone(join, 0, member->key), member->count,
                            is_given ? SILT_INSERT : SILT_DELETE);
            }
            silt_keyed_update(join->sides[0], group, member, member->count, is_there);
        }
        if (silt_emitter_is_full(&join->out)) {
            SILT_TRY(silt_emitter_flush(&join->out, &join->op, NULL, err));
        }
    }
    return silt_emitter_flush(&join->out, &join->op, NULL, err);
}

/* A batch changes only its own side's members, so the other's can be found for many rows at once.
 */
static silt_status push(silt_operator *op, size_t side, const silt_batch *rows, silt_error *err) {
    silt_join *join = (silt_join *)op;
    if (side == 1 && !join->how.gives_pairs && !join->how.condition) {
        return take_keys(join, rows, err);
    }
    SILT_LOCAL(silt_key_reader) keys = silt_join_keys(join, rows, join->sides[side]);
    for (size_t row = 0; row < rows->rows;) {
        SILT_LOCAL(silt_matches) found = {0};
        SILT_TRY(silt_join_match(join, side, rows, row, &found, err));
        for (; row < found.end; row++)
            take_row(join, side, rows, row, silt_key_reader_at(&keys, row), &found);
        SILT_TRY(
            silt_emitter_flush(&join->out, op, join->how.gives_pairs ? found.pairs : NULL, err));
    }
    return SILT_OK;
}

silt_operator *silt_join_new(const silt_type *row, silt_state *state, silt_joining how) {
    silt_join *join = SILT_NEW(silt_join);
    join->op = (silt_operator){.push = push, .clear = silt_join_clear};
    silt_join_start(join, row, how);
    join->sides[0] = silt_state_add_table(state, SILT_MEMBERS_EXPIRE);
    join->sides[1] = silt_state_add_table(state, SILT_MEMBERS_EXPIRE);
    return &join->op;
}

/* Top-N and deduplication. A partition's members are ORDER [ARRIVAL] ROW, each with the place of
 * its row as its note. If the input only appends, rows past the limit are dropped and equals stay
 * in the order of their arrival. Otherwise all are kept, and equals are ordered by their values. */
#include "sql/stream/operator/operators.h"

typedef struct {
    silt_operator op;
    silt_ranking how;
    silt_keyed *table; /* a group's value counts its arrivals */
    silt_emitter out;
    silt_buf bytes;
} ranking;

/* Gives the place of the row in it. */
static int64_t make_key(ranking *self, silt_group *group, const silt_batch *rows, size_t row) {
    silt_buf *key = &self->bytes;
    key->size = 0;
    SILT_EACH(order, &self->how.order) {
        size_t start = key->size;
        silt_encode_value(rows->columns[order->column], row, true, key);
        if (!key->data[start] && !order->nulls_first) key->data[start] = 2;
        for (size_t i = start + 1; order->descending && i < key->size; i++) {
            key->data[i] = (char)~key->data[i];
        }
    }
    if (self->how.only_appends) {
        int64_t arrival = (*(int64_t *)group->value)++;
        silt_encode_number(self->how.newest_first ? -arrival : arrival, key);
    }
    int64_t place = (int64_t)key->size;
    for (size_t i = 0; i < self->how.width; i++) {
        silt_encode_value(rows->columns[i], row, false, key);
    }
    return place;
}

static void emit(ranking *self, const silt_member *member, int64_t rank, silt_change change) {
    silt_column **columns = silt_emitter_columns(&self->out);
    silt_decode_values(member->key + member->note, columns, self->how.width);
    if (self->how.gives_rank) SILT_APPEND(int64_t, columns[self->how.width], rank + 1);
    silt_emit(&self->out, silt_emitter_end_row(&self->out), change);
}

static silt_slice row_of(const silt_member *member) {
    return (silt_slice){member->key + member->note, member->size - (size_t)member->note};
}

/* One of the two may be NULL. */
static void replace(ranking *self, const silt_member *old, const silt_member *new, int64_t rank) {
    if (old && new && silt_slice_equal(row_of(old), row_of(new))) return;
    if (old) emit(self, old, rank, new ? SILT_UPDATE_BEFORE : SILT_DELETE);
    if (new) emit(self, new, rank, old ? SILT_UPDATE_AFTER : SILT_INSERT);
}

/* Ranks shift in an order in which each row leaves its old rank before it takes its new one. */
static void add(ranking *self, silt_group *group, int64_t place) {
    silt_slice key = silt_buf_slice(&self->bytes);
    int64_t limit = self->how.limit, rank = silt_tree_rank(group->members, key);
    if (rank >= limit && self->how.only_appends) return;
    silt_member *member = silt_keyed_member(self->table, group, key);
    if (member) {
        rank += member->count;
        silt_keyed_update(self->table, group, member, member->count + 1, place);
    } else {
        member = silt_keyed_insert(self->table, group, key, 1, place);
    }
    if (rank >= limit) return;
    silt_member *evicted = silt_tree_at(group->members, limit);
    if (!self->how.gives_rank) replace(self, evicted, member, 0);
    for (; self->how.gives_rank && member && rank < limit; rank++) {
        silt_member *next = silt_tree_at(group->members, rank + 1);
        replace(self, next, member, rank);
        member = next;
    }
    if (evicted && self->how.only_appends) silt_keyed_update(self->table, group, evicted, 0, 0);
}

static void take(ranking *self, silt_group *group) {
    silt_slice key = silt_buf_slice(&self->bytes);
    silt_member *member = silt_keyed_member(self->table, group, key);
    if (!member) return;
    int64_t limit = self->how.limit;
    int64_t rank = silt_tree_rank(group->members, key) + member->count - 1;
    if (rank < limit && !self->how.gives_rank) {
        replace(self, member, silt_tree_at(group->members, limit), 0);
    }
    int64_t last = SILT_MIN(limit, silt_tree_weight(group->members)) - 1;
    for (; self->how.gives_rank && last >= rank; last--) {
        replace(self, silt_tree_at(group->members, last), silt_tree_at(group->members, last + 1),
                last);
    }
    silt_keyed_update(self->table, group, member, member->count - 1, member->note);
}

static silt_status push(silt_operator *op, size_t side, const silt_batch *rows, silt_error *err) {
    (void)side;
    ranking *self = (ranking *)op;
    SILT_LOCAL(silt_key_reader) keys = {
        .rows = rows, .columns = &self->how.partition, .table = self->table};
    for (size_t row = 0; row < rows->rows; row++) {
        silt_group *group =
            silt_keyed_edit(self->table, silt_key_reader_at(&keys, row), sizeof(int64_t));
        int64_t place = make_key(self, group, rows, row);
        if (silt_change_retracts(silt_batch_change(rows, row))) {
            take(self, group);
        } else {
            add(self, group, place);
        }
        if (!group->members) silt_keyed_remove(self->table, group);
        if (silt_emitter_is_full(&self->out))
            SILT_TRY(silt_emitter_flush(&self->out, op, NULL, err));
    }
    return silt_emitter_flush(&self->out, op, NULL, err);
}

/* A plain LIMIT ends the query once it has its rows. */
static silt_status settle(silt_operator *op, bool flushes, silt_error *err) {
    (void)flushes, (void)err;
    ranking *self = (ranking *)op;
    const silt_ranking *how = &self->how;
    if (!how->only_appends || how->partition.count || how->order.count || how->newest_first) {
        return SILT_OK;
    }
    const silt_group *group = silt_keyed_find(self->table, (silt_slice){"", 0});
    op->is_done |= silt_tree_weight(group ? group->members : NULL) >= how->limit;
    return SILT_OK;
}

static void clear(silt_operator *op) {
    ranking *self = (ranking *)op;
    SILT_VEC_CLEAR(&self->how.partition);
    SILT_VEC_CLEAR(&self->how.order);
    silt_emitter_clear(&self->out);
    silt_buf_clear(&self->bytes);
}

silt_operator *silt_rank_new(const silt_type *row, silt_state *state, silt_ranking how) {
    ranking *self = SILT_NEW(ranking);
    self->op = (silt_operator){.push = push, .settle = settle, .clear = clear, .row = row};
    self->how = how;
    self->table = silt_state_add_table(state, how.expires ? SILT_GROUPS_EXPIRE : SILT_KEEPS_ALL);
    self->out.schema = row;
    return &self->op;
}

#include "job/keyed/sequence.h"

#include "job/keyed/row.h"

enum { IN_ORDER, BY_VALUE, NUMBER_BYTES = 8 };

static const silt_slice nothing = {"", 0};

static silt_slice key_of(const silt_sequence *sequence, char kind, silt_slice first,
                         silt_slice second) {
    silt_buf *key = sequence->scratch;
    key->size = 0;
    silt_buf_add_slice(key, sequence->prefix);
    silt_buf_add_char(key, kind);
    silt_buf_add_slice(key, first);
    silt_buf_add_slice(key, second);
    return silt_buf_slice(key);
}

static silt_slice number_of(const silt_sequence *sequence, const silt_member *member) {
    return (silt_slice){member->key + sequence->prefix.size + 1, NUMBER_BYTES};
}

silt_slice silt_sequence_value(const silt_sequence *sequence, const silt_member *member) {
    size_t start = sequence->prefix.size + 1 + NUMBER_BYTES;
    return (silt_slice){member->key + start, member->size - start};
}

silt_member *silt_sequence_first(const silt_sequence *sequence) {
    return silt_tree_first_with(sequence->group->members,
                                key_of(sequence, IN_ORDER, nothing, nothing));
}

silt_member *silt_sequence_last(const silt_sequence *sequence) {
    return silt_tree_last_with(sequence->group->members,
                               key_of(sequence, IN_ORDER, nothing, nothing));
}

void silt_sequence_list(const silt_sequence *sequence, silt_members *out) {
    silt_tree_list(sequence->group->members, key_of(sequence, IN_ORDER, nothing, nothing), out);
}

void silt_sequence_add(const silt_sequence *sequence, silt_slice value) {
    const silt_member *last = silt_sequence_last(sequence);
    int64_t number = last ? silt_decode_number(number_of(sequence, last).data) + 1 : 0;
    key_of(sequence, IN_ORDER, nothing, nothing);
    silt_encode_number(number, sequence->scratch);
    silt_buf_add_slice(sequence->scratch, value);
    last = silt_keyed_insert(sequence->table, sequence->group, silt_buf_slice(sequence->scratch), 1,
                             0);
    if (!sequence->is_indexed) return;
    silt_keyed_insert(sequence->table, sequence->group,
                      key_of(sequence, BY_VALUE, value, number_of(sequence, last)), 1, 0);
}

silt_member *silt_sequence_find(const silt_sequence *sequence, silt_slice value) {
    silt_member *tree = sequence->group->members;
    const silt_member *entry =
        silt_tree_first_with(tree, key_of(sequence, BY_VALUE, value, nothing));
    if (!entry) return NULL;
    silt_slice number = {entry->key + entry->size - NUMBER_BYTES, NUMBER_BYTES};
    return silt_tree_first_with(tree, key_of(sequence, IN_ORDER, number, nothing));
}

void silt_sequence_remove(const silt_sequence *sequence, silt_member *member) {
    if (sequence->is_indexed) {
        silt_slice entry = key_of(sequence, BY_VALUE, silt_sequence_value(sequence, member),
                                  number_of(sequence, member));
        silt_keyed_count(sequence->table, sequence->group, entry, true);
    }
    silt_keyed_update(sequence->table, sequence->group, member, 0, 0);
}

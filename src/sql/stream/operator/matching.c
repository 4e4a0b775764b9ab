#include "sql/stream/operator/matching.h"

void silt_join_start(silt_join *join, const silt_type *row, silt_joining how) {
    join->op.row = join->out.schema = row;
    join->how = how;
    for (size_t i = 0; i < how.key_count; i++) SILT_PUSH(&join->key_places, i);
    SILT_AUTO_VEC silt_fields fields = {0};
    for (size_t side = 0; side < 2; side++) {
        const silt_type *input = how.inputs[side];
        join->widths[side] = input->field_count - how.key_count;
        for (size_t i = how.key_count; i < input->field_count; i++) {
            SILT_PUSH(&fields, input->fields[i]);
        }
    }
    join->pair_type = how.gives_pairs ? row : silt_type_row(fields.items, fields.count);
}

void silt_join_clear(silt_operator *op) {
    silt_join *join = (silt_join *)op;
    silt_program_free(join->how.condition);
    silt_emitter_clear(&join->out);
    SILT_VEC_CLEAR(&join->key_places);
    silt_buf_clear(&join->row);
}

silt_key_reader silt_join_keys(const silt_join *join, const silt_batch *rows,
                               const silt_keyed *table) {
    return (silt_key_reader){.rows = rows, .columns = &join->key_places, .table = table};
}

bool silt_join_has_key(const silt_join *join, const silt_batch *rows, size_t row) {
    for (size_t i = 0; !join->how.nulls_match && i < join->how.key_count; i++) {
        if (silt_column_is_null(rows->columns[i], row)) return false;
    }
    return true;
}

silt_slice silt_join_row(silt_join *join, const silt_batch *rows, size_t row) {
    join->row.size = 0;
    for (size_t i = join->how.key_count; i < rows->schema->field_count; i++) {
        silt_encode_value(rows->columns[i], row, false, &join->row);
    }
    return silt_buf_slice(&join->row);
}

static silt_column **columns_of(const silt_join *join, silt_column **pair, size_t side) {
    return side ? pair + join->widths[0] : pair;
}

silt_row_ref silt_join_alone(silt_join *join, size_t side, const char *encoded) {
    silt_column **columns = silt_emitter_columns(&join->out);
    silt_decode_values(encoded, columns_of(join, columns, side), join->widths[side]);
    for (size_t i = 0; join->how.gives_pairs && i < join->widths[1 - side]; i++) {
        silt_column_add_null(columns_of(join, columns, 1 - side)[i]);
    }
    return silt_emitter_end_row(&join->out);
}

void silt_matches_clear(silt_matches *matches) {
    SILT_VEC_CLEAR(&matches->groups);
    SILT_VEC_CLEAR(&matches->ends);
    SILT_VEC_CLEAR(&matches->candidates);
    silt_batch_free(matches->pairs);
    silt_column_free(matches->passes);
}

void silt_join_list(const silt_keyed *table, const silt_group *group, silt_members *out) {
    size_t kept = out->count;
    size_t first = kept;
    silt_tree_list(group->members, (silt_slice){"", 0}, out);
    for (size_t i = first; i < out->count; i++) {
        if (!silt_member_has_expired(table, out->items[i])) out->items[kept++] = out->items[i];
    }
    out->count = kept;
}

static silt_batch *make_pairs(const silt_join *join, size_t side, const silt_batch *rows,
                              const silt_matches *matches) {
    size_t count = matches->candidates.count;
    silt_batch *pairs = silt_batch_new(join->pair_type, count);
    pairs->rows = count;
    SILT_AUTO_FREE uint32_t *own = SILT_NEW_ARRAY(uint32_t, count + 1);
    for (size_t row = matches->start, i = 0; row < matches->end; row++) {
        while (i < matches->ends.items[row - matches->start]) own[i++] = (uint32_t)row;
    }
    for (size_t i = 0; i < join->widths[side]; i++) {
        silt_column_add_rows(columns_of(join, pairs->columns, side)[i],
                             rows->columns[join->how.key_count + i], own, count);
    }
    SILT_EACH(member, &matches->candidates) {
        silt_decode_values((*member)->key, columns_of(join, pairs->columns, 1 - side),
                           join->widths[1 - side]);
    }
    return pairs;
}

silt_status silt_join_match(silt_join *join, size_t side, const silt_batch *rows, size_t start,
                            silt_matches *out, silt_error *err) {
    silt_keyed *other = join->sides[1 - side];
    SILT_LOCAL(silt_key_reader) keys = silt_join_keys(join, rows, other);
    out->start = start;
    for (out->end = start; out->end < rows->rows && out->candidates.count < SILT_BATCH_ROWS;
         out->end++) {
        silt_group *group = silt_join_has_key(join, rows, out->end)
                                ? silt_keyed_find(other, silt_key_reader_at(&keys, out->end))
                                : NULL;
        if (group) silt_join_list(other, group, &out->candidates);
        SILT_PUSH(&out->groups, group);
        SILT_PUSH(&out->ends, out->candidates.count);
    }
    if (!out->candidates.count || (!join->how.gives_pairs && !join->how.condition)) return SILT_OK;
    out->pairs = make_pairs(join, side, rows, out);
    return join->how.condition
               ? silt_program_value(join->how.condition, out->pairs, &out->passes, err)
               : SILT_OK;
}

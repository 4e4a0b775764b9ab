/* Groups are saved as they lie in memory, so the layouts here are fixed. */
#include "sql/stream/operator/accumulator.h"

#include <math.h>

#include "column/cast.h"
#include "job/keyed/sequence.h"

/* 113 bits, so that taking a large value away again leaves the small ones. */
__extension__ typedef __float128 quad;

/* Each starts with the number of values. */
typedef struct {
    int64_t count;
    int64_t high; /* with it, a sum can pass through values that no type holds */
    silt_u128 low;
} exact_sum;

typedef struct {
    int64_t count, nans, infinities[2]; /* those could not be taken out of a sum again */
    quad sum;
    union {
        quad squares;
        double plain_sum; /* in place of `sum` where nothing is taken away: Flink's own result */
    };
} float_sum;

enum { DISTINCT_VALUES, KEPT_VALUES };

static bool sums_floats(const silt_aggregate_call *call) {
    return call->kind >= SILT_SUMS && call->kind <= SILT_STDDEV_SAMP &&
           silt_type_is_float(call->argument_type);
}

size_t silt_accumulator_size(const silt_accumulator *self) {
    if (sums_floats(&self->call)) return sizeof(float_sum);
    return self->call.kind == SILT_SUMS ? sizeof(exact_sum) : 16;
}

void silt_accumulator_clear(silt_accumulator *self) {
    silt_buf_clear(&self->key);
    silt_buf_clear(&self->scratch);
}

static silt_slice start_key(silt_accumulator *self, char kind) {
    self->key.size = 0;
    silt_buf_add(&self->key, &self->number, sizeof self->number);
    silt_buf_add_char(&self->key, kind);
    return silt_buf_slice(&self->key);
}

enum { PREFIX_BYTES = 3 };

static silt_slice member_key(silt_accumulator *self, char kind, const silt_column *values,
                             size_t row) {
    start_key(self, kind);
    silt_encode_value(values, row, kind == DISTINCT_VALUES, &self->key);
    return silt_buf_slice(&self->key);
}

/* Lent until the accumulator's key changes. */
static silt_sequence sequence_of(silt_accumulator *self, silt_group *group) {
    return (silt_sequence){
        self->table, group, {self->key.data, PREFIX_BYTES}, !self->only_appends, &self->scratch};
}

static void add_exact(exact_sum *sum, silt_i128 value) {
    sum->low += (silt_u128)value;
    sum->high += (sum->low < (silt_u128)value) - (value < 0);
}

static bool sums_plainly(const silt_accumulator *self) {
    return self->only_appends && self->call.kind <= SILT_AVERAGES;
}

static void add_float(const silt_accumulator *self, float_sum *sum, double value, int sign) {
    if (sums_plainly(self)) {
        sum->plain_sum += value;
    } else if (isnan(value)) {
        sum->nans += sign;
    } else if (isinf(value)) {
        sum->infinities[value > 0] += sign;
    } else {
        sum->sum += (quad)(sign * value);
        if (self->call.kind > SILT_AVERAGES) sum->squares += (quad)(sign * value) * (quad)value;
    }
    if (!sum->count) *sum = (float_sum){0};
}

static silt_member *extreme(silt_accumulator *self, const silt_group *group, silt_slice prefix) {
    return self->call.kind == SILT_FINDS_MIN ? silt_tree_first_with(group->members, prefix)
                                             : silt_tree_last_with(group->members, prefix);
}

/* Where nothing is taken away, only the best value is kept. */
static void add_candidate(silt_accumulator *self, silt_group *group, silt_slice key, int sign) {
    silt_member *best =
        self->only_appends ? extreme(self, group, (silt_slice){key.data, PREFIX_BYTES}) : NULL;
    if (best) {
        int order = silt_slice_compare(key, silt_member_key(best));
        if (self->call.kind == SILT_FINDS_MIN ? order >= 0 : order <= 0) return;
        silt_keyed_update(self->table, group, best, 0, 0);
    }
    silt_keyed_count(self->table, group, key, sign < 0);
}

static void add_in_order(silt_accumulator *self, silt_group *group, silt_slice key, int sign) {
    silt_sequence values = sequence_of(self, group);
    silt_slice value = {key.data + PREFIX_BYTES, key.size - PREFIX_BYTES};
    silt_member *old = NULL;
    if (sign < 0) {
        old = silt_sequence_find(&values, value);
    } else if (self->only_appends && self->call.kind <= SILT_FINDS_LAST) {
        old = silt_sequence_first(&values);
        if (old && self->call.kind == SILT_FINDS_FIRST) return;
    }
    if (old) silt_sequence_remove(&values, old);
    if (sign > 0) silt_sequence_add(&values, value);
}

static void add_value(silt_accumulator *self, silt_group *group, const silt_column *values,
                      size_t row, int sign) {
    void *own = group->value + self->offset;
    silt_aggregate_kind kind = self->call.kind;
    if (sums_floats(&self->call)) {
        add_float(self, own, silt_column_float(values, row), sign);
    } else if (kind == SILT_SUMS) {
        add_exact(own, sign * silt_column_int(values, row));
    } else if (kind == SILT_FINDS_MIN || kind == SILT_FINDS_MAX) {
        add_candidate(self, group, member_key(self, KEPT_VALUES, values, row), sign);
    } else {
        add_in_order(self, group, member_key(self, KEPT_VALUES, values, row), sign);
    }
}

void silt_accumulate(silt_accumulator *self, silt_group *const *groups, const silt_batch *rows,
                     size_t start, size_t end) {
    const silt_aggregate_call *call = &self->call;
    const silt_column *values = call->argument < 0 ? NULL : rows->columns[call->argument];
    const silt_column *filter = call->filter < 0 ? NULL : rows->columns[call->filter];
    bool skips_nulls = values && values->null_count && call->kind != SILT_LISTS;
    for (size_t row = start; row < end; row++) {
        silt_group *group = groups[row];
        if (!group || (filter && !silt_is_true(filter, row))) continue;
        if (skips_nulls && silt_column_is_null(values, row)) continue;
        bool takes = silt_change_retracts(silt_batch_change(rows, row));
        int64_t *count = (int64_t *)(group->value + self->offset);
        if (takes && !*count) continue;
        if (values && call->distinct &&
            silt_keyed_count(self->table, group, member_key(self, DISTINCT_VALUES, values, row),
                             takes) != takes) {
            continue;
        }
        *count += takes ? -1 : 1;
        if (values && call->kind != SILT_COUNTS)
            add_value(self, group, values, row, takes ? -1 : 1);
    }
}

static silt_status give_exact(const exact_sum *sum, silt_column *out, silt_error *err) {
    silt_i128 value = (silt_i128)sum->low;
    if (sum->high != -(value < 0) || !silt_type_holds(out->type, value)) {
        return silt_fail_cure(
            err, SILT_EINVALID,
            "as in Flink, SUM has its argument's type: CAST that to BIGINT, DECIMAL or DOUBLE",
            "a result is out of range for its type");
    }
    silt_column_add_int(out, value);
    return SILT_OK;
}

static void give_float(const silt_accumulator *self, const float_sum *sum, silt_column *out) {
    silt_aggregate_kind kind = self->call.kind;
    double total = sums_plainly(self) ? sum->plain_sum : (double)sum->sum;
    if (sum->nans) total += NAN;
    if (sum->infinities[0]) total -= INFINITY;
    if (sum->infinities[1]) total += INFINITY;
    if (kind <= SILT_AVERAGES) {
        silt_column_add_float(out, kind == SILT_SUMS ? total : total / (double)sum->count);
        return;
    }
    int64_t degrees = sum->count - (kind == SILT_VAR_SAMP || kind == SILT_STDDEV_SAMP);
    if (!degrees) {
        silt_column_add_null(out);
        return;
    }
    quad spread = sum->squares - sum->sum * sum->sum / (quad)sum->count;
    double variance = isfinite(total) ? fmax((double)(spread / (quad)degrees), 0) : NAN;
    silt_column_add_float(out, kind >= SILT_STDDEV_POP ? sqrt(variance) : variance);
}

static void give_all(const silt_accumulator *self, const silt_sequence *values, silt_column *out) {
    SILT_AUTO_VEC silt_members members = {0};
    silt_sequence_list(values, &members);
    bool is_list = self->call.kind == SILT_LISTS;
    SILT_AUTO(silt_column) texts = is_list ? NULL : silt_column_new(out->type, members.count);
    silt_column *items = is_list ? out->children[0] : texts;
    for (size_t i = 0; i < members.count; i++) {
        silt_decode_values(silt_sequence_value(values, members.items[i]).data, &items, 1);
        if (is_list) continue;
        if (i) silt_buf_add_slice(&out->bytes, self->call.separator);
        silt_buf_add_slice(&out->bytes, silt_column_bytes(items, i));
    }
    silt_column_end_value(out);
}

static void give_kept(silt_accumulator *self, silt_group *group, silt_column *out) {
    silt_aggregate_kind kind = self->call.kind;
    silt_slice prefix = start_key(self, KEPT_VALUES);
    silt_sequence values = sequence_of(self, group);
    const silt_member *member = kind <= SILT_FINDS_MAX    ? extreme(self, group, prefix)
                                : kind == SILT_FINDS_LAST ? silt_sequence_last(&values)
                                                          : silt_sequence_first(&values);
    if (!member) {
        silt_column_add_null(out);
    } else if (kind <= SILT_FINDS_MAX) {
        silt_decode_values(member->key + PREFIX_BYTES, &out, 1);
    } else if (kind <= SILT_FINDS_LAST) {
        silt_decode_values(silt_sequence_value(&values, member).data, &out, 1);
    } else {
        give_all(self, &values, out);
    }
}

silt_status silt_accumulator_result(silt_accumulator *self, silt_group *group, silt_column *out,
                                    silt_error *err) {
    const void *own = group->value + self->offset;
    int64_t count = *(const int64_t *)own;
    if (self->call.kind == SILT_COUNTS) {
        SILT_APPEND(int64_t, out, count);
    } else if (!count) {
        silt_column_add_null(out);
    } else if (sums_floats(&self->call)) {
        give_float(self, own, out);
    } else if (self->call.kind == SILT_SUMS) {
        return give_exact(own, out, err);
    } else {
        give_kept(self, group, out);
    }
    return SILT_OK;
}

/* The value so far is always a reference: to a version, or to a computed value, which is the last
 * of one more column. So one gather makes the result, whatever the type. */
#include "table/read/aggregate.h"

#include "column/cast.h"
#include "column/decimal.h"
#include "column/java_text.h"

typedef struct {
    const silt_column_rule *rule;
    const silt_column **sources;
    silt_column *computed; /* starts with a NULL */
    silt_row_ref null, value;
    bool has_first;
    silt_buf text;
} accumulator;

static void accumulator_clear(accumulator *self) {
    free((void *)self->sources);
    silt_column_free(self->computed);
    silt_buf_clear(&self->text);
}

static inline bool is_null(const accumulator *self, silt_row_ref at) {
    return silt_column_is_null(self->sources[at.source], at.row);
}

static bool is_computed(const accumulator *self, silt_row_ref at) {
    return at.source == self->null.source && at.row > 0;
}

/* Makes the value the next one that is appended to the column returned. */
static silt_column *next_value(accumulator *self) {
    if (is_computed(self, self->value)) silt_column_truncate(self->computed, self->value.row);
    self->value = (silt_row_ref){self->null.source, (uint32_t)self->computed->length};
    return self->computed;
}

static void compute_float(accumulator *self, silt_row_ref input, bool retracts) {
    double a = silt_column_float(self->sources[self->value.source], self->value.row);
    double b = silt_column_float(self->sources[input.source], input.row);
    double result = self->rule->fold == SILT_FOLD_PRODUCT ? (retracts ? a / b : a * b)
                    : is_null(self, self->value)          ? -b
                                                          : (retracts ? a - b : a + b);
    silt_column_add_float(next_value(self), result);
}

static bool scale_exactly(const silt_type *type, bool divides, silt_i128 a, silt_i128 b,
                          silt_i128 *out) {
    silt_wide unit = silt_pow10(type->scale);
    silt_wide result = !divides ? silt_wide_divide(silt_wide_multiply(a, b), unit)
                       : type->kind == SILT_DECIMAL
                           ? silt_wide_divide(silt_wide_multiply(a, unit), b)
                           : a / b;
    *out = (silt_i128)result;
    return *out == result;
}

static silt_status compute(accumulator *self, silt_row_ref input, bool retracts, silt_error *err) {
    bool is_sum = self->rule->fold == SILT_FOLD_SUM;
    if (is_null(self, input)) return SILT_OK;
    if (is_null(self, self->value) && !(retracts && is_sum)) {
        if (!retracts) self->value = input;
        return SILT_OK;
    }
    const silt_type *type = self->computed->type;
    if (silt_type_is_float(type)) {
        compute_float(self, input, retracts);
        return SILT_OK;
    }
    silt_i128 a = silt_column_int(self->sources[self->value.source], self->value.row);
    silt_i128 b = silt_column_int(self->sources[input.source], input.row), result = 0;
    if (!is_sum && retracts && b == 0) {
        return silt_fail(err, SILT_EINVALID, "a product cannot take back the factor 0");
    }
    bool fits = is_sum ? silt_wide_narrow((silt_wide)a + (retracts ? -b : b), &result)
                       : scale_exactly(type, retracts, a, b, &result);
    if (!fits || !silt_type_holds(type, result)) {
        return silt_fail_cure(err, SILT_EINVALID, "widen the column with ALTER TABLE ... MODIFY",
                              "the %s is out of range for %s", self->rule->function,
                              silt_type_name(type));
    }
    silt_column_add_int(next_value(self), result);
    return SILT_OK;
}

/* Moves the text before the first delimiter out of `list`, whose data is NULL after the last. */
static silt_slice next_item(silt_slice *list, const char *delimiter) {
    size_t skip = strlen(delimiter);
    const char *end = skip ? memmem(list->data, list->size, delimiter, skip) : NULL;
    silt_slice item = {list->data, end ? (size_t)(end - list->data) : list->size};
    *list = end ? (silt_slice){end + skip, list->size - item.size - skip} : (silt_slice){0};
    return item;
}

static bool has_item(silt_slice list, silt_slice item, const char *delimiter) {
    while (list.data) {
        if (silt_slice_equal(next_item(&list, delimiter), item)) return true;
    }
    return false;
}

/* Extends the value, which is computed, where it lies. */
static void extend_list(accumulator *self, silt_slice more) {
    const silt_column_rule *rule = self->rule;
    silt_column *lists = self->computed;
    while (more.data) {
        silt_slice item = next_item(&more, rule->is_distinct ? rule->delimiter : "");
        if (rule->is_distinct &&
            (silt_java_is_blank(item) ||
             has_item(silt_column_bytes(lists, self->value.row), item, rule->delimiter))) {
            continue;
        }
        silt_buf_add_text(&lists->bytes, rule->delimiter);
        silt_buf_add_slice(&lists->bytes, item);
        lists->offsets[lists->length] = (int64_t)lists->bytes.size;
    }
}

static void join_lists(accumulator *self, silt_row_ref first, silt_row_ref second) {
    silt_slice head = silt_column_bytes(self->sources[first.source], first.row);
    silt_slice tail = silt_column_bytes(self->sources[second.source], second.row);
    if (silt_java_is_blank(tail) || silt_java_is_blank(head)) {
        self->value = silt_java_is_blank(tail) ? first : second;
        return;
    }
    if (is_computed(self, second)) {
        self->text.size = 0;
        silt_buf_add_slice(&self->text, tail);
        tail = silt_buf_slice(&self->text);
    }
    if (!is_computed(self, first)) silt_column_add_bytes(next_value(self), head);
    extend_list(self, tail);
}

static silt_row_ref choose(accumulator *self, silt_row_ref first, silt_row_ref second) {
    silt_fold fold = self->rule->fold;
    if (fold == SILT_FOLD_FIRST || fold == SILT_FOLD_FIRST_NON_NULL) {
        if (self->has_first) return first;
        self->has_first = fold == SILT_FOLD_FIRST || !is_null(self, second);
        return self->has_first ? second : first;
    }
    if (fold == SILT_FOLD_LAST) return second;
    if (is_null(self, second)) return first;
    if (fold == SILT_FOLD_LAST_NON_NULL || is_null(self, first)) return second;
    bool ascends = silt_column_compare(self->sources[first.source], first.row,
                                       self->sources[second.source], second.row) < 0;
    return ascends == (fold == SILT_FOLD_MAX) ? second : first;
}

static silt_status add(accumulator *self, silt_row_ref input, bool is_earlier, silt_error *err) {
    silt_row_ref first = is_earlier ? input : self->value;
    silt_row_ref second = is_earlier ? self->value : input;
    switch (self->rule->fold) {
    case SILT_FOLD_SUM:
    case SILT_FOLD_PRODUCT: return compute(self, input, false, err);
    case SILT_FOLD_LISTAGG: join_lists(self, first, second); break;
    case SILT_FOLD_KEY:
    case SILT_FOLD_GROUPED: self->value = second; break;
    default: self->value = choose(self, first, second);
    }
    return SILT_OK;
}

static silt_status retract(accumulator *self, silt_row_ref input, bool is_earlier,
                           silt_error *err) {
    const silt_column_rule *rule = self->rule;
    if (rule->fold == SILT_FOLD_KEY || rule->fold == SILT_FOLD_GROUPED) {
        if (!is_earlier) self->value = rule->fold == SILT_FOLD_KEY ? input : self->null;
        return SILT_OK;
    }
    if (rule->ignores_retractions) return SILT_OK;
    if (rule->fold == SILT_FOLD_SUM || rule->fold == SILT_FOLD_PRODUCT) {
        return compute(self, input, true, err);
    }
    if (rule->fold != SILT_FOLD_LAST && rule->fold != SILT_FOLD_LAST_NON_NULL) {
        return silt_fail_cure(err, SILT_EINVALID, "set 'fields.COLUMN.ignore-retract' = 'true'",
                              "the function %s cannot take a value back", rule->function);
    }
    if (rule->fold == SILT_FOLD_LAST || !is_null(self, input)) self->value = self->null;
    return SILT_OK;
}

static silt_status take_step(accumulator *self, silt_row_ref input, int step, silt_error *err) {
    if (step & SILT_STEP_RESTART) self->value = input;
    switch (step &= ~SILT_STEP_RESTART) {
    case SILT_STEP_ADD:
    case SILT_STEP_ADD_EARLIER: return add(self, input, step == SILT_STEP_ADD_EARLIER, err);
    case SILT_STEP_RETRACT:
    case SILT_STEP_RETRACT_EARLIER:
        return retract(self, input, step == SILT_STEP_RETRACT_EARLIER, err);
    case SILT_STEP_COPY: self->value = input; return SILT_OK;
    default: return SILT_OK;
    }
}

silt_status silt_aggregate(const silt_groups *groups, const uint32_t *chosen, size_t count,
                           size_t column, const silt_column_rule *rule, const uint8_t *steps,
                           silt_column *out, silt_error *err) {
    size_t sources = groups->batch_count;
    SILT_LOCAL(accumulator) self = {.rule = rule,
                                    .sources = SILT_NEW_ARRAY(const silt_column *, sources + 1),
                                    .computed = silt_column_nulls(out->type, 1),
                                    .null = {(uint32_t)sources, 0}};
    for (size_t i = 0; i < sources; i++) self.sources[i] = groups->batches[i]->columns[column];
    self.sources[sources] = self.computed;
    SILT_AUTO_FREE silt_row_ref *values = SILT_NEW_ARRAY(silt_row_ref, count);
    for (size_t i = 0; i < count; i++) {
        self.value = self.null;
        self.has_first = false;
        for (size_t at = silt_group_start(groups, chosen[i]); at < groups->ends[chosen[i]]; at++) {
            SILT_TRY(take_step(&self, groups->rows[at], steps[at], err));
        }
        values[i] = self.value;
    }
    silt_column_gather(out, self.sources, sources + 1, values, count);
    return SILT_OK;
}

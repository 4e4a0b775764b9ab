#include "table/merge_rules.h"

#include <fnmatch.h>

#include "base/log.h"
#include "base/suggest.h"

#define FIELD_PREFIX "fields."
#define GROUP_SUFFIX ".sequence-group"

ssize_t silt_columns_find(const silt_columns *columns, size_t column) {
    for (size_t i = 0; i < columns->count; i++) {
        if (columns->items[i] == column) return (ssize_t)i;
    }
    return -1;
}

void silt_merge_rules_clear(silt_merge_rules *rules) {
    SILT_EACH(group, &rules->groups) free(group->sequence.items);
    free(rules->groups.items);
    free(rules->sequence.items);
    free(rules->columns);
    *rules = (silt_merge_rules){0};
}

typedef struct {
    const silt_schema *schema;
    const silt_options *options;
    const silt_config *config;
    silt_merge_rules *rules;
} derivation;

/* Adds the columns of a list, which may be NULL, that is part of the option `key`. */
static silt_status find_columns(const derivation *self, const char *key, const char *list,
                                silt_columns *out, silt_error *err) {
    SILT_LOCAL(silt_strings) names = {0};
    if (list) silt_strings_split(&names, list, ',');
    SILT_EACH(name, &names) {
        size_t column = 0;
        SILT_TRY_CTX(silt_schema_find_column(self->schema->row, *name, &column, err), err,
                     "option '%s'", key);
        SILT_PUSH(out, column);
    }
    return SILT_OK;
}

static silt_status find_order(const derivation *self, const char *key, const char *list,
                              silt_columns *out, silt_error *err) {
    SILT_TRY(find_columns(self, key, list, out, err));
    SILT_EACH(column, out) {
        const silt_field *field = &self->schema->row->fields[*column];
        if (!silt_type_is_nested(field->type)) continue;
        return silt_fail(err, SILT_EUNSUPPORTED, "option '%s': rows cannot be ordered by '%s', %s",
                         key, field->name, silt_type_name(field->type));
    }
    return SILT_OK;
}

static bool is_key(const derivation *self, size_t column) {
    const silt_schema *schema = self->schema;
    return silt_strings_find(&schema->primary_keys, schema->row->fields[column].name) >= 0;
}

static silt_status join_group(const derivation *self, const char *key, const silt_columns *columns,
                              silt_fold fold, silt_error *err) {
    SILT_EACH(column, columns) {
        silt_column_rule *rule = &self->rules->columns[*column];
        if (is_key(self, *column) || (rule->group && rule->group != self->rules->groups.count)) {
            return silt_fail(err, SILT_EINVALID, "option '%s': '%s' is in %s", key,
                             self->schema->row->fields[*column].name,
                             rule->group ? "another sequence group" : "the primary key");
        }
        *rule = (silt_column_rule){.fold = fold, .group = self->rules->groups.count};
    }
    return SILT_OK;
}

static silt_status add_group(const derivation *self, const silt_option *option, silt_error *err) {
    const char *key = option->key;
    SILT_AUTO_FREE char *order = silt_strndup(
        key + strlen(FIELD_PREFIX), strlen(key) - strlen(FIELD_PREFIX) - strlen(GROUP_SUFFIX));
    SILT_PUSH(&self->rules->groups, (silt_sequence_group){0});
    silt_sequence_group *group = &self->rules->groups.items[self->rules->groups.count - 1];
    SILT_AUTO_VEC silt_columns members = {0};
    SILT_TRY(find_order(self, key, order, &group->sequence, err));
    SILT_TRY(find_columns(self, key, option->value, &members, err));
    SILT_TRY(join_group(self, key, &members, SILT_FOLD_GROUPED, err));
    return join_group(self, key, &group->sequence, SILT_FOLD_KEY, err);
}

static silt_status derive_groups(const derivation *self, silt_error *err) {
    SILT_EACH(option, self->options) {
        if (silt_starts_with(option->key, FIELD_PREFIX) &&
            silt_ends_with(option->key, GROUP_SUFFIX) &&
            strlen(option->key) > strlen(FIELD_PREFIX GROUP_SUFFIX)) {
            SILT_TRY(add_group(self, option, err));
        }
    }
    static const char key[] = "partial-update.remove-record-on-sequence-group";
    SILT_AUTO_VEC silt_columns removing = {0};
    SILT_TRY(find_columns(self, key, self->config->removing_groups, &removing, err));
    SILT_EACH(column, &removing) {
        const silt_column_rule *rule = &self->rules->columns[*column];
        if (rule->fold != SILT_FOLD_KEY) {
            return silt_fail(err, SILT_EINVALID, "option '%s': '%s' orders no sequence group", key,
                             self->schema->row->fields[*column].name);
        }
        self->rules->groups.items[rule->group - 1].removes_row = true;
    }
    return SILT_OK;
}

static bool is_anything(const silt_type *type) {
    return type != NULL;
}

static bool is_scalar(const silt_type *type) {
    return !silt_type_is_nested(type);
}

static bool is_number(const silt_type *type) {
    return type->kind >= SILT_TINYINT && type->kind <= SILT_DECIMAL;
}

static bool is_boolean(const silt_type *type) {
    return type->kind == SILT_BOOLEAN;
}

static bool is_varchar(const silt_type *type) {
    return type->kind == SILT_VARCHAR;
}

static const struct {
    const char *name;
    silt_fold fold;
    bool (*takes)(const silt_type *type);
} functions[] = {
    {"sum", SILT_FOLD_SUM, is_number},
    {"product", SILT_FOLD_PRODUCT, is_number},
    {"min", SILT_FOLD_MIN, is_scalar},
    {"max", SILT_FOLD_MAX, is_scalar},
    {"first_value", SILT_FOLD_FIRST, is_anything},
    {"first_non_null_value", SILT_FOLD_FIRST_NON_NULL, is_anything},
    {"first_not_null_value", SILT_FOLD_FIRST_NON_NULL, is_anything}, /* its old name */
    {"last_value", SILT_FOLD_LAST, is_anything},
    {"last_non_null_value", SILT_FOLD_LAST_NON_NULL, is_anything},
    {"listagg", SILT_FOLD_LISTAGG, is_varchar},
    {"bool_and", SILT_FOLD_MIN, is_boolean},
    {"bool_or", SILT_FOLD_MAX, is_boolean},
};

static silt_status choose_function(const silt_type *type, silt_column_rule *rule, silt_error *err) {
    silt_suggestion near = {.typed = rule->function};
    for (size_t i = 0; i < SILT_COUNT(functions); i++) {
        silt_suggestion_offer(&near, functions[i].name);
        if (strcmp(functions[i].name, rule->function) != 0) continue;
        rule->fold = functions[i].fold;
        if (functions[i].takes(type)) return SILT_OK;
        return silt_fail(err, SILT_EINVALID, "the aggregate function '%s' does not take %s",
                         rule->function, silt_type_name(type));
    }
    silt_error_format(err, SILT_EUNSUPPORTED, "Silt lacks the aggregate function '%s'",
                      rule->function);
    if (near.best) silt_error_cure(err, "did you mean '%s'?", near.best);
    return SILT_EUNSUPPORTED;
}

static const char *field_option(const derivation *self, size_t column, const char *name) {
    SILT_AUTO_FREE char *key =
        silt_sprintf(FIELD_PREFIX "%s.%s", self->schema->row->fields[column].name, name);
    return silt_options_get(self->options, key);
}

static silt_status field_flag(const derivation *self, size_t column, const char *name, bool *out,
                              silt_error *err) {
    const char *text = field_option(self, column, name);
    if (text) SILT_TRY_CTX(silt_parse_bool(text, out, err), err, "option '%s'", name);
    return SILT_OK;
}

static silt_status derive_column(const derivation *self, size_t column, silt_error *err) {
    const silt_config *config = self->config;
    silt_column_rule *rule = &self->rules->columns[column];
    if (is_key(self, column)) rule->fold = SILT_FOLD_KEY;
    if (rule->fold == SILT_FOLD_KEY) return SILT_OK;
    SILT_TRY(field_flag(self, column, "ignore-retract", &rule->ignores_retractions, err));
    SILT_TRY(field_flag(self, column, "distinct", &rule->is_distinct, err));
    rule->delimiter = field_option(self, column, "list-agg-delimiter");
    if (!rule->delimiter) rule->delimiter = ",";
    rule->function = field_option(self, column, "aggregate-function");
    if (silt_columns_find(&self->rules->sequence, column) >= 0) {
        if (rule->function) {
            return silt_fail(err, SILT_EINVALID, "a 'sequence.field' takes no aggregate function");
        }
        if (config->engine == SILT_AGGREGATION) rule->function = "last_value";
    }
    if (!rule->function) rule->function = config->default_aggregate;
    if (!rule->function) return SILT_OK;
    SILT_TRY(choose_function(self->schema->row->fields[column].type, rule, err));
    if (config->engine == SILT_PARTIAL_UPDATE && !rule->group &&
        rule->fold != SILT_FOLD_LAST_NON_NULL) {
        return silt_fail_cure(err, SILT_EINVALID, "add it to a 'fields.COLUMN.sequence-group'",
                              "partial-update aggregates only the columns of a sequence group");
    }
    if (rule->ignores_retractions && config->aggregation_removes) {
        return silt_fail(err, SILT_EINVALID,
                         "'ignore-retract' contradicts 'aggregation.remove-record-on-delete'");
    }
    return SILT_OK;
}

/* What Paimon refuses too, so that every table stays open to it. */
static const char *find_contradiction(const derivation *self) {
    const silt_config *config = self->config;
    bool is_partial = config->engine == SILT_PARTIAL_UPDATE;
    if (self->schema->primary_keys.count == 0) {
        return config->producer != SILT_NO_CHANGELOG ? "'changelog-producer' needs a primary key"
                                                     : NULL;
    }
    if (config->engine == SILT_FIRST_ROW) {
        if (config->sequence_fields) return "the first-row engine takes no 'sequence.field'";
        if (config->deletion_vectors) return "the first-row engine takes no deletion vectors";
        if (config->producer != SILT_NO_CHANGELOG && config->producer != SILT_LOOKUP_CHANGELOG) {
            return "the first-row engine takes no 'changelog-producer' but lookup";
        }
    }
    if (config->deletion_vectors && config->producer == SILT_FULL_COMPACTION_CHANGELOG) {
        return "deletion vectors do not go with 'changelog-producer' = 'full-compaction'";
    }
    if (is_partial && config->ignores_deletes &&
        (config->partial_update_removes || config->removing_groups)) {
        return "'ignore-delete' contradicts 'partial-update.remove-record-on-...'";
    }
    if (is_partial && config->partial_update_removes && self->rules->groups.count) {
        return "sequence groups need 'partial-update.remove-record-on-sequence-group' in place of "
               "'partial-update.remove-record-on-delete'";
    }
    return NULL;
}

silt_status silt_merge_rules_derive(const silt_schema *schema, const silt_options *options,
                                    const silt_config *config, silt_merge_rules *out,
                                    silt_error *err) {
    const silt_type *row = schema->row;
    derivation self = {schema, options, config, out};
    *out = (silt_merge_rules){.columns = SILT_NEW_ARRAY(silt_column_rule, row->field_count)};
    bool has_key = schema->primary_keys.count > 0;
    if (has_key) {
        SILT_TRY(find_order(&self, "sequence.field", config->sequence_fields, &out->sequence, err));
    }
    if (has_key && config->engine == SILT_PARTIAL_UPDATE) SILT_TRY(derive_groups(&self, err));
    for (size_t i = 0; has_key && silt_engine_folds(config->engine) && i < row->field_count; i++) {
        SILT_TRY_CTX(derive_column(&self, i, err), err, "column '%s'", row->fields[i].name);
    }
    SILT_AUTO_VEC silt_columns ignored = {0};
    SILT_TRY(find_columns(&self, "changelog-producer.row-deduplicate-ignore-fields",
                          config->fields_ignored_by_changelog, &ignored, err));
    SILT_EACH(column, &ignored) out->columns[*column].is_ignored_by_changelog = true;
    const char *contradiction = find_contradiction(&self);
    return contradiction ? silt_fail(err, SILT_EINVALID, "%s", contradiction) : SILT_OK;
}

void silt_merge_rules_warn_idle(const silt_schema *schema, const silt_config *config,
                                const silt_options *given) {
    static const char folding[] = "aggregation or partial-update";
    bool is_partial = config->engine == SILT_PARTIAL_UPDATE;
    bool folds = silt_engine_folds(config->engine);
    const struct {
        const char *pattern, *engines;
        bool applies;
    } needs[] = {
        {"merge-engine", NULL, true},
        {"sequence.field", NULL, true},
        {"fields.*.sequence-group", "partial-update", is_partial},
        {"partial-update.remove-record-on-*", "partial-update", is_partial},
        {"aggregation.remove-record-on-delete", "aggregation", folds && !is_partial},
        {"fields.*aggregate-function", folding, folds},
        {"fields.*.ignore-retract", folding, folds},
        {"fields.*.list-agg-delimiter", folding, folds},
        {"fields.*.distinct", folding, folds},
    };
    SILT_EACH(option, given) {
        for (size_t i = 0; i < SILT_COUNT(needs); i++) {
            if (fnmatch(needs[i].pattern, option->key, FNM_NOESCAPE) != 0) continue;
            if (!schema->primary_keys.count) {
                silt_log(SILT_LOG_WARN, "the option '%s' has no effect without a primary key",
                         option->key);
            } else if (!needs[i].applies) {
                silt_log(SILT_LOG_WARN, "the option '%s' has no effect unless 'merge-engine' is %s",
                         option->key, needs[i].engines);
            }
        }
    }
}

static silt_status check_retracting_column(const silt_column_rule *rule, const silt_field *field,
                                           bool is_delete, silt_error *err) {
    if (rule->ignores_retractions && rule->fold != SILT_FOLD_GROUPED) return SILT_OK;
    switch (rule->fold) {
    case SILT_FOLD_KEY:
    case SILT_FOLD_SUM:
    case SILT_FOLD_PRODUCT: return SILT_OK;
    case SILT_FOLD_LAST_NON_NULL:
    case SILT_FOLD_LAST:
    case SILT_FOLD_GROUPED:
        if (field->type->nullable || !is_delete) return SILT_OK;
        return silt_fail_cure(err, SILT_EINVALID, "allow NULL there, or set 'ignore-delete'",
                              "a delete would put NULL in the NOT NULL column '%s'", field->name);
    default:
        silt_error_format(err, SILT_EINVALID, "the function %s of '%s' cannot take a value back",
                          rule->function, field->name);
        silt_error_cure(err, "set 'fields.%s.ignore-retract' = 'true'", field->name);
        return SILT_EINVALID;
    }
}

silt_status silt_merge_rules_check_retraction(const silt_merge_rules *rules, const silt_type *row,
                                              const silt_config *config, bool is_delete,
                                              silt_error *err) {
    if (config->engine == SILT_FIRST_ROW) {
        return silt_fail_cure(err, SILT_EINVALID, "set 'ignore-delete' = 'true'",
                              "the first-row engine takes no updates or deletes");
    }
    bool is_partial = config->engine == SILT_PARTIAL_UPDATE;
    if (is_partial && !rules->groups.count && !config->partial_update_removes) {
        return silt_fail_cure(err, SILT_EINVALID,
                              "set 'ignore-delete', 'partial-update.remove-record-on-delete' or a "
                              "sequence group",
                              "the partial-update engine takes no -U or -D rows");
    }
    if (config->engine == SILT_DEDUPLICATE ||
        (is_delete && !is_partial && config->aggregation_removes)) {
        return SILT_OK;
    }
    for (size_t i = 0; i < row->field_count; i++) {
        const silt_column_rule *rule = &rules->columns[i];
        bool is_spared =
            is_partial && (!rule->group || (is_delete && !rule->function &&
                                            rules->groups.items[rule->group - 1].removes_row));
        if (!is_spared) SILT_TRY(check_retracting_column(rule, &row->fields[i], is_delete, err));
    }
    return SILT_OK;
}

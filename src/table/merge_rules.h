/* What a table's options say of how the versions of a key become one row. */
#pragma once

#include "table/config.h"
#include "table/schema.h"

typedef SILT_VEC(size_t) silt_columns;

ssize_t silt_columns_find(const silt_columns *columns, size_t column); /* -1 if absent */

typedef enum {
    SILT_FOLD_LAST_NON_NULL,
    SILT_FOLD_LAST,
    SILT_FOLD_FIRST_NON_NULL,
    SILT_FOLD_FIRST,
    SILT_FOLD_MIN, /* and bool_and */
    SILT_FOLD_MAX, /* and bool_or */
    SILT_FOLD_SUM,
    SILT_FOLD_PRODUCT,
    SILT_FOLD_LISTAGG,
    SILT_FOLD_KEY,     /* the last value, a retraction's too: keys, and what orders a group */
    SILT_FOLD_GROUPED, /* a column of a sequence group, with no function */
} silt_fold;

typedef struct {
    silt_fold fold;
    const char *function; /* its name, if the options chose it */
    const char *delimiter;
    bool ignores_retractions, is_distinct;
    bool is_ignored_by_changelog;
    size_t group; /* the number of its sequence group, from 1; or 0 */
} silt_column_rule;

typedef struct {
    silt_columns sequence;
    bool removes_row;
} silt_sequence_group;

typedef struct {
    silt_columns sequence; /* 'sequence.field' */
    SILT_VEC(silt_sequence_group) groups;
    silt_column_rule *columns;
} silt_merge_rules;

/* Texts in the result point into `options`. Clear it after a failure too. */
SILT_CHECKED silt_status silt_merge_rules_derive(const silt_schema *schema,
                                                 const silt_options *options,
                                                 const silt_config *config, silt_merge_rules *out,
                                                 silt_error *err);
void silt_merge_rules_clear(silt_merge_rules *rules);

/* Warns of each option in `given` that the key and merge engine of this table leave idle. */
void silt_merge_rules_warn_idle(const silt_schema *schema, const silt_config *config,
                                const silt_options *given);

/* Whether the result mixes the values of several versions. */
static inline bool silt_engine_folds(int engine) {
    return engine == SILT_PARTIAL_UPDATE || engine == SILT_AGGREGATION;
}

/* Refuses a -U or -D that no reader could merge, and that would so make the table unreadable. */
SILT_CHECKED silt_status silt_merge_rules_check_retraction(const silt_merge_rules *rules,
                                                           const silt_type *row,
                                                           const silt_config *config,
                                                           bool is_delete, silt_error *err);

/* The procedures of the database `sys`, with the arguments and results that they have in Flink. */
#pragma once

#include "sql/statement/statement.h"

enum { SILT_MAX_PARAMETERS = 8 };

typedef enum {
    SILT_TAKES_TEXT,
    SILT_TAKES_DURATION, /* a text such as '1 d' */
    SILT_TAKES_TIME,     /* a text with a date and time in the process's zone */
    SILT_TAKES_INTEGER,
    SILT_TAKES_COUNT, /* at least 1 */
    SILT_TAKES_BOOLEAN,
} silt_parameter_kind;

typedef enum {
    SILT_REQUIRED,
    SILT_OPTIONAL,
    /* By position, a value that suits only the next parameter goes there, as in Flink 1.18. */
    SILT_SKIPPABLE,
} silt_parameter_need;

typedef struct {
    const char *name;
    silt_parameter_kind kind;
    silt_parameter_need need;
} silt_parameter;

/* One that is left out, NULL or blank has no text, and the number SILT_UNSET. */
typedef struct {
    const char *text;
    int64_t number; /* milliseconds for a duration or a time, and 1 for TRUE */
    size_t at;
} silt_argument;

typedef struct silt_invocation silt_invocation;

typedef struct {
    const char *name;
    silt_status (*run)(silt_invocation *call, silt_error *err);
    /* The first is the table. A parameter without a name ends the list. */
    silt_parameter parameters[SILT_MAX_PARAMETERS + 1];
} silt_procedure;

struct silt_invocation {
    silt_execution *x;
    const char *catalog;
    const silt_procedure *procedure;
    silt_argument arguments[SILT_MAX_PARAMETERS];
};

extern const silt_procedure silt_compact_procedure, silt_create_tag_procedure,
    silt_create_tag_from_timestamp_procedure, silt_delete_tag_procedure,
    silt_expire_partitions_procedure, silt_expire_snapshots_procedure, silt_expire_tags_procedure,
    silt_remove_orphan_files_procedure, silt_reset_consumer_procedure, silt_rollback_to_procedure,
    silt_rollback_to_timestamp_procedure;

/* arguments.c */

/* Evaluates the statement's arguments, and checks them against the procedure's parameters. */
SILT_CHECKED silt_status silt_invocation_bind(silt_invocation *call, silt_error *err);

const silt_argument *silt_invocation_argument(const silt_invocation *call, const char *name);

/* Has the next error point at that argument. */
void silt_invocation_blame(const silt_invocation *call, const char *name);

/* Starts a query that is part of an argument, whatever the session's runtime mode. */
SILT_CHECKED silt_status silt_invocation_query(const silt_invocation *call,
                                               const silt_environment *environment,
                                               const silt_ast_query *query, silt_iter **rows,
                                               silt_error *err);

/* Adds the pairs of 'key=value,key=value'. The text may be NULL. */
SILT_CHECKED silt_status silt_parse_pairs(const char *text, silt_options *out, silt_error *err);

/* What the argument `table` names: 'DATABASE.TABLE', or a table of the current database. */
silt_table_path silt_invocation_table_path(const silt_invocation *call);

/* Opens that table, with the argument `options` if the procedure has one, and then `overrides`
 * unless they are NULL. */
SILT_CHECKED silt_status silt_invocation_open(const silt_invocation *call,
                                              const silt_options *overrides, silt_table **out,
                                              silt_error *err);

/* results.c */

/* A row for each text, or else one with `otherwise`. */
void silt_invocation_give_texts(const silt_invocation *call, const char *column,
                                const silt_strings *texts, const char *otherwise);
void silt_invocation_give_success(const silt_invocation *call);
void silt_invocation_give_counts(const silt_invocation *call, const int64_t *counts, size_t count);

/* What a name in FROM can stand for: a view, or a table with all that Flink lets one declare. */
#pragma once

#include "sql/plan/plan.h"

/* All its parts are in one arena. */
typedef struct {
    silt_ast_columns columns;
    silt_ast_watermark watermark;
    silt_names primary_key, partition_keys;
    const char *key_name, *comment; /* or NULL */
    silt_ast_options options;       /* as they were written */

    /* A view's query, where its names are looked up, and what it called its columns when it was
     * made. The tree is there only in the statement that makes the view; alone, it stands
     * for a query whose columns are wanted. */
    const char *query, *catalog, *database;
    const silt_ast_query *tree;
    size_t query_at; /* in the script that has the tree */
    silt_names outputs;

    /* A view that a program supplies. */
    const silt_connector *connector;
    void *context;
} silt_definition;

static inline bool silt_definition_is_view(const silt_definition *definition) {
    return definition->query || definition->connector;
}

static inline bool silt_ast_column_is_physical(const silt_ast_column *column) {
    return !column->formula.text && !column->metadata;
}

/* definition.c */

silt_definition silt_definition_copy(silt_arena *arena, const silt_definition *from);

/* These give NULL for what is absent. */
silt_ast_column *silt_definition_column(const silt_definition *definition, const char *name);
silt_ast_option *silt_definition_option(const silt_definition *definition, const char *key);

/* NULL if there is none, or it is 'paimon'. */
const char *silt_definition_foreign_connector(const silt_definition *definition);

/* The physical and metadata columns; for writing, without VIRTUAL ones. */
const silt_type *silt_definition_row(const silt_definition *definition, bool for_writing);

ssize_t silt_names_find(const silt_names *names, const char *name); /* -1 if absent */
void silt_names_to_strings(const silt_names *names, silt_strings *out);

/* Paimon's schemas hold physical columns alone. Flink keeps the others and the watermark in the
 * options, under these keys. */
bool silt_option_is_declaration(const char *key);

/* With `row` in place of the schema's own, if a snapshot has an older one. */
silt_definition silt_definition_of_schema(silt_arena *arena, const silt_schema *schema,
                                          const silt_type *row);
void silt_definition_to_schema(const silt_definition *definition, silt_schema *out);
void silt_definition_add_declarations(const silt_definition *definition, silt_options *out);

/* bind_named.c */

typedef struct silt_definitions silt_definitions;

struct silt_definitions {
    /* Gives a copy in `arena`, or one without columns if the path is left to a Paimon catalog. */
    silt_status (*find)(void *context, silt_table_path path, silt_arena *arena,
                        silt_definition *out, silt_error *err);
    /* Gives NULL if the table is Paimon's. */
    silt_status (*open_endpoint)(void *context, silt_table_path path, const silt_definition *table,
                                 const silt_options *hints, silt_endpoint **out, silt_error *err);
    void *context;

    bool is_dry;                       /* only the shape is wanted, so no connector is opened */
    const struct silt_expansion *view; /* the one whose query is being bound, or NULL */
};

/* Whether further columns under a `*` would leave the rows as they are. */
bool silt_query_ignores_new_columns(const char *query);

/* Gives computed columns and the watermark their types, or a view its columns, which keep the names
 * that they have. A new view's query gets each table's full name. What is new goes into `arena`. An
 * error has its position, by default `at`. */
SILT_CHECKED silt_status silt_definition_resolve(const silt_environment *environment,
                                                 silt_table_path path, size_t at, silt_arena *arena,
                                                 silt_definition *definition, silt_error *err);

/* A name in FROM: a view, or a table with the columns and the watermark that it computes.
 *
 * A definition keeps its queries and expressions as text, which is parsed for each use. All that
 * comes from it has the position of the name that was used. */
#include <stdio.h>

#include "base/log.h"
#include "sql/plan/binder.h"
#include "sql/plan/named.h"

enum { MAX_EXPANSIONS = 1000 };

typedef struct silt_expansion expansion;

struct silt_expansion {
    const expansion *outer;
    silt_table_path path;
    int depth;
    size_t *count; /* of the views that the outermost one has led to */
};

static const char *keep(silt_arena *arena, const char *text) {
    return silt_arena_copy(arena, text, strlen(text));
}

/* Says in which definition a new error is, unless one inside it has been named. */
static void blame(silt_binder *b, bool had_failed, const char *what, const char *name) {
    if (had_failed || !b->report.failed) return;
    char *message = b->report.err->message;
    size_t size = strlen(message);
    if (silt_ends_with(message, "`)")) return;
    snprintf(message + size, sizeof b->report.err->message - size, " (in %s `%s`)", what, name);
}

static const silt_plan_column *find_column(const silt_node *node, const char *name) {
    SILT_EACH(column, &node->columns) {
        if (strcmp(column->name, name) == 0) return column;
    }
    return NULL;
}

static bool has_subquery(const silt_ast_expr *expr) {
    bool found = expr->query != NULL;
    SILT_EACH(arg, &expr->args) found = found || has_subquery(*arg);
    return found;
}

static silt_expr *bind_formula(silt_binder *b, const silt_node *input, silt_ast_formula formula,
                               size_t at, const char *what, const char *column) {
    bool had_failed = b->report.failed;
    silt_kept_text kept = {formula.text, at, 0};
    const silt_ast_expr *tree =
        formula.tree ? formula.tree : silt_sql_reparse_expression(&kept, b->arena, &b->report);
    if (tree && has_subquery(tree)) SILT_BIND_FAIL(b, tree->at, "a subquery cannot be used here");
    silt_scope scope = {.no_aggregates = "CREATE TABLE", .no_windows = "CREATE TABLE"};
    SILT_EACH(each, &input->columns) {
        SILT_ARENA_PUSH(b->arena, &scope.columns, (silt_scope_column){.column = *each});
    }
    silt_expr *expr = b->report.failed ? silt_expr_null(b, at) : silt_bind_expr(b, &scope, tree);
    if (expr->type == silt_null_type()) {
        SILT_BIND_FAIL(b, expr->at, "NULL needs a CAST to a type here");
    }
    blame(b, had_failed, what, column);
    return expr;
}

/* Another program may have stored a formula that Silt cannot compute, such as a call of its user's
 * function. The stored columns of such a table stay readable. */
static bool excuse(silt_binder *b, const char *table) {
    if (!b->report.failed) return false;
    const char *message = b->report.err->message, *cause = strstr(message, ": ");
    silt_log(SILT_LOG_WARN, "%s is read without a part of its definition: %s", table,
             cause ? cause + 2 : message);
    b->report.failed = false;
    return true;
}

/* These fill in the definition's types. `stored` names a table whose formulas may be left out. */

static silt_node *add_computed(silt_binder *b, silt_definition *table, silt_node *input, size_t at,
                               const char *stored) {
    bool is_same = table->columns.count == input->columns.count;
    for (size_t i = 0; is_same && i < table->columns.count; i++) {
        const silt_ast_column *column = &table->columns.items[i];
        is_same = !column->formula.text && !strcmp(column->name.text, input->columns.items[i].name);
    }
    if (is_same || b->report.failed) return input;
    silt_node *project = silt_node_new(b, SILT_NODE_PROJECT, input);
    SILT_EACH(column, &table->columns) {
        const char *name = keep(b->arena, column->name.text);
        const silt_plan_column *given = find_column(input, name);
        if (column->formula.text) {
            silt_expr *value = bind_formula(b, input, column->formula, at, "the column", name);
            if (stored && excuse(b, stored)) continue;
            column->type = silt_node_compute(b, project, name, value).type;
        } else if (given) {
            SILT_ARENA_PUSH(b->arena, &project->columns, *given);
            SILT_ARENA_PUSH(b->arena, &project->exprs, silt_expr_column(b, *given, at));
        } else {
            SILT_BIND_FAIL(b, at, "the stored table has no column `%s`", name);
        }
    }
    return project;
}

static silt_node *add_watermark(silt_binder *b, silt_ast_watermark *watermark, silt_node *input,
                                size_t at, const char *stored) {
    const char *name = watermark->column.text;
    if (!name || b->report.failed) return input;
    const silt_plan_column *column = find_column(input, name);
    silt_node *node = input;
    if (column) {
        silt_expr *value =
            bind_formula(b, input, watermark->formula, at, "the watermark for", name);
        watermark->type = value->type;
        node = silt_node_watermark(b, input, (size_t)(column - input->columns.items), value);
    } else {
        SILT_BIND_FAIL(b, watermark->formula.tree ? watermark->column.at : at,
                       "the watermark is for `%s`, but the table has no such column", name);
    }
    return stored && excuse(b, stored) ? input : node;
}

static silt_node *add_formulas(silt_binder *b, silt_definition *table, silt_node *input, size_t at,
                               const char *stored) {
    return add_watermark(b, &table->watermark, add_computed(b, table, input, at, stored), at,
                         stored);
}

/* A scan with a table's columns and no rows. */
static silt_node *bind_shape(silt_binder *b, const silt_definition *table) {
    const silt_type *row = silt_definition_row(table, false);
    silt_node *node = silt_node_new(b, SILT_NODE_SCAN, NULL);
    node->index = b->plan->relations.count;
    SILT_PUSH(&b->plan->relations,
              (silt_relation){.row = row, .constants = silt_batch_new(row, 0)});
    for (size_t i = 0; i < row->field_count; i++) {
        silt_node_add_column(b, node, row->fields[i].name, row->fields[i].type);
    }
    return node;
}

static silt_node *bind_declared(silt_binder *b, const silt_ast_from *from, silt_table_path path,
                                const silt_definition *table) {
    const silt_definitions *definitions = b->environment->definitions;
    if (definitions->is_dry) return bind_shape(b, table);
    SILT_LOCAL(silt_options) hints = {0};
    silt_bind_hints(b, from, &hints);
    silt_endpoint *endpoint = NULL;
    silt_error cause;
    silt_status status =
        definitions->open_endpoint(definitions->context, path, &hints, &endpoint, &cause);
    if (!silt_report_check(&b->report, from->at, status, &cause)) return bind_shape(b, table);
    return endpoint ? silt_bind_endpoint(b, from, endpoint) : silt_bind_table(b, from, path);
}

static silt_node *bind_stored(silt_binder *b, const silt_ast_from *from, silt_table_path path) {
    silt_node *node = silt_bind_table(b, from, path);
    if (b->report.failed || strchr(path.table, '$')) return node;
    const silt_node *scan = node;
    while (scan->kind != SILT_NODE_SCAN) scan = scan->inputs.items[0];
    const silt_relation *relation = &b->plan->relations.items[scan->index];
    if (!relation->table) return node; /* the table of an UPDATE or DELETE */
    silt_definition table =
        silt_definition_of_schema(b->arena, silt_table_schema(relation->table), relation->row);
    if (!b->environment->is_streaming) table.watermark = (silt_ast_watermark){0};
    return add_formulas(b, &table, node, from->at, silt_table_name(relation->table));
}

static bool same_path(silt_table_path x, silt_table_path y) {
    return !strcmp(x.table, y.table) && !strcmp(x.database, y.database) &&
           !strcmp(x.catalog, y.catalog);
}

/* Names in the query mean what they meant where the view was made. */
static silt_node *expand(silt_binder *b, silt_table_path path, const silt_definition *view,
                         size_t at) {
    const silt_environment *around = b->environment;
    const expansion *outer = around->definitions->view;
    size_t count = 0;
    expansion self = {outer, path, 0, outer ? outer->count : &count};
    for (const expansion *each = outer; each; each = each->outer) {
        if (!same_path(each->path, path)) continue;
        SILT_BIND_FAIL(b, at, "the view `%s` is defined by itself", path.table);
    }
    if (++*self.count > MAX_EXPANSIONS) {
        SILT_BIND_FAIL(b, at, "a view leads to more than the limit of %d others", MAX_EXPANSIONS);
    }
    silt_kept_text kept = {view->query, at, outer ? outer->depth : 0};
    const silt_statement *parsed = kept.text ? silt_sql_reparse(&kept, b->arena, &b->report) : NULL;
    const silt_ast_query *query = parsed && !view->tree ? parsed->query : view->tree;
    if (b->report.failed) return silt_node_new(b, SILT_NODE_VALUES, NULL);
    self.depth = kept.depth;
    silt_definitions definitions = *around->definitions;
    definitions.view = &self;
    silt_environment inside = *around;
    inside.catalog = keep(b->arena, view->catalog);
    inside.database = keep(b->arena, view->database);
    inside.definitions = &definitions;
    const silt_cte *ctes = b->ctes;
    b->environment = &inside;
    b->ctes = NULL;
    silt_node *node = silt_bind_query(b, query, NULL, NULL);
    b->environment = around;
    b->ctes = ctes;
    return node;
}

/* Whether further columns under a `*` would leave the rows as they are. */
static bool ignores_new_columns(const char *query) {
    static const char *const words[] = {"DISTINCT", "UNION", "INTERSECT",
                                        "EXCEPT",   "MINUS", "NATURAL"};
    for (size_t i = 0; i < SILT_COUNT(words); i++) {
        if (strcasestr(query, words[i])) return false;
    }
    return true;
}

/* The one column of this name, or NULL. */
static const silt_plan_column *find_only(const silt_node *node, const char *name) {
    const silt_plan_column *found = find_column(node, name);
    SILT_EACH(column, &node->columns) {
        if (column != found && strcmp(column->name, name) == 0) return NULL;
    }
    return found;
}

/* As in Flink, a view keeps the columns that a `*` stood for when it was made. */
static silt_node *freeze(silt_binder *b, const silt_definition *view, silt_node *node, size_t at) {
    bool is_same = node->columns.count == view->outputs.count;
    for (size_t i = 0; is_same && i < view->outputs.count; i++) {
        is_same = strcmp(node->columns.items[i].name, view->outputs.items[i].text) == 0;
    }
    bool can_choose = !is_same && ignores_new_columns(view->query);
    silt_node *project = silt_node_new(b, SILT_NODE_PROJECT, node);
    for (size_t i = 0; i < view->outputs.count; i++) {
        const silt_plan_column *column = is_same      ? &node->columns.items[i]
                                         : can_choose ? find_only(node, view->outputs.items[i].text)
                                                      : NULL;
        if (column) {
            silt_node_compute(b, project, keep(b->arena, view->columns.items[i].name.text),
                              silt_expr_column(b, *column, at));
        } else if (SILT_BIND_FAIL(b, at, "the columns that * stands for have changed")) {
            SILT_BIND_CURE(b, "drop the view and create it again");
        }
    }
    return project;
}

static silt_node *bind_view(silt_binder *b, const silt_ast_from *from, silt_table_path path,
                            const silt_definition *view) {
    if (from->hints.count || from->as_of) {
        SILT_BIND_FAIL(b, from->at, "`%s` is a view, which has no options and no past", path.table);
    }
    bool had_failed = b->report.failed;
    silt_node *node = freeze(b, view, expand(b, path, view, from->at), from->at);
    blame(b, had_failed, "the view", path.table);
    return node;
}

silt_node *silt_bind_named(silt_binder *b, const silt_ast_from *from, silt_table_path path) {
    const silt_definitions *definitions = b->environment->definitions;
    const silt_definition *found =
        definitions ? definitions->find(definitions->context, path) : NULL;
    if (!found) return bind_stored(b, from, path);
    if (found->query) return bind_view(b, from, path, found);
    silt_definition table = silt_definition_copy(b->arena, found);
    return add_formulas(b, &table, bind_declared(b, from, path, &table), from->at, NULL);
}

/* As in a query's result, a second `id` becomes `id0`. */
static void name_columns(silt_arena *arena, const silt_node *node, silt_definition *view) {
    SILT_LOCAL(silt_map) taken = {0};
    SILT_EACH(column, &node->columns) {
        const char *name = keep(arena, column->name);
        for (size_t suffix = 0; silt_map_has(&taken, name); suffix++) {
            name = silt_arena_printf(arena, "%s%zu", column->name, suffix);
        }
        silt_map_mark(&taken, name);
        SILT_ARENA_PUSH(arena, &view->columns, (silt_ast_column){.name.text = name});
    }
}

static void resolve_view(silt_binder *b, silt_table_path path, size_t at, silt_arena *arena,
                         silt_definition *view) {
    silt_node *node = expand(b, path, view, at);
    if (b->report.failed) return;
    if (!view->columns.count) name_columns(arena, node, view);
    if (view->outputs.count) {
        node = freeze(b, view, node, at);
    } else if (view->columns.count != node->columns.count) {
        SILT_BIND_FAIL(b, view->columns.items[0].name.at, "%zu names are given for %zu columns",
                       view->columns.count, node->columns.count);
    }
    bool is_new = !view->outputs.count;
    for (size_t i = 0; i < node->columns.count && !b->report.failed; i++) {
        const silt_plan_column *column = &node->columns.items[i];
        view->columns.items[i].type =
            column->type == silt_null_type() ? silt_type_of(SILT_VARCHAR) : column->type;
        if (!is_new) continue;
        SILT_ARENA_PUSH(arena, &view->outputs, (silt_name){.text = keep(arena, column->name)});
    }
}

silt_status silt_definition_resolve(const silt_environment *environment, silt_table_path path,
                                    size_t at, silt_arena *arena, silt_definition *definition,
                                    silt_error *err) {
    silt_definitions definitions = *environment->definitions;
    definitions.is_dry = true;
    silt_environment dry = *environment;
    dry.definitions = &definitions;
    SILT_AUTO(silt_plan) plan = SILT_NEW(silt_plan);
    plan->zone = dry.zone;
    silt_binder b = {
        .environment = &dry, .plan = plan, .arena = &plan->arena, .report = {dry.script, err}};
    if (definition->query || definition->tree) {
        resolve_view(&b, path, at, arena, definition);
    } else {
        add_formulas(&b, definition, bind_shape(&b, definition), at, NULL);
    }
    silt_map_clear(&b.relations);
    return b.report.failed ? silt_error_status(err) : SILT_OK;
}

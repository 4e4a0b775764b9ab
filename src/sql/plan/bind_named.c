/* A name in FROM: a view, or a table with the columns and the watermark that it computes.
 *
 * A definition keeps its queries and expressions as text, which is parsed for each use. All that
 * comes from it has the position of the name that was used. */
#include <stdio.h>

#include "base/hash.h"
#include "base/log.h"
#include "sql/plan/bind_named.h"

void silt_bind_blame(silt_binder *b, bool had_failed, const char *what, const char *name) {
    if (had_failed || !b->report.failed) return;
    char *message = b->report.err->message;
    size_t size = strlen(message);
    if (silt_ends_with(message, "`)")) return;
    snprintf(message + size, sizeof b->report.err->message - size, " (in %s `%s`)", what, name);
}

const silt_plan_column *silt_node_find_column(const silt_node *node, const char *name) {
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
    if (formula.text)
        b->plan->spelling = silt_hash_text(b->plan->spelling, silt_slice_of(formula.text));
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
    silt_bind_blame(b, had_failed, what, column);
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
        const char *name = silt_arena_text(b->arena, column->name.text);
        const silt_plan_column *given = silt_node_find_column(input, name);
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
    const silt_plan_column *column = silt_node_find_column(input, name);
    silt_node *node = input;
    if (column) {
        silt_expr *value =
            bind_formula(b, input, watermark->formula, at, "the watermark for", name);
        watermark->type = value->type;
        if (silt_type_is_timestamp(value->type) && silt_type_is_timestamp(column->type) &&
            value->type->kind != column->type->kind) {
            SILT_BIND_FAIL(b, value->at, "the watermark is %s, but its column `%s` is %s",
                           silt_type_in_message(value->type), name,
                           silt_type_in_message(column->type));
        }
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
        definitions->open_endpoint(definitions->context, path, table, &hints, &endpoint, &cause);
    if (!silt_report_check(&b->report, from->at, status, &cause)) return bind_shape(b, table);
    return endpoint ? silt_bind_endpoint(b, from, endpoint) : silt_bind_table(b, from, path);
}

silt_node *silt_bind_computed(silt_binder *b, const silt_table *table, const silt_type *row,
                              silt_node *scan, size_t at) {
    silt_definition stored = silt_definition_of_schema(b->arena, silt_table_schema(table), row);
    if (!b->environment->is_streaming) stored.watermark = (silt_ast_watermark){0};
    return add_formulas(b, &stored, scan, at, silt_table_name(table));
}

static silt_node *bind_stored(silt_binder *b, const silt_ast_from *from, silt_table_path path) {
    silt_node *node = silt_bind_table(b, from, path);
    if (b->report.failed || strchr(path.table, '$')) return node;
    const silt_node *scan = node;
    while (scan->kind != SILT_NODE_SCAN) scan = scan->inputs.items[0];
    const silt_relation *relation = &b->plan->relations.items[scan->index];
    if (relation->table)
        return silt_bind_computed(b, relation->table, relation->row, node, from->at);
    /* The plan does not own the table of an UPDATE or DELETE. */
    SILT_AUTO(silt_table) table = NULL;
    silt_error cause;
    silt_status status = b->environment->open_table(b->environment->context, path,
                                                    &(silt_options){0}, &table, &cause);
    if (!silt_report_check(&b->report, from->at, status, &cause)) return node;
    return silt_bind_computed(b, table, relation->row, node, from->at);
}

silt_node *silt_bind_named(silt_binder *b, const silt_ast_from *from, silt_table_path path) {
    const silt_definitions *definitions = b->environment->definitions;
    silt_bind_note_name(b, &from->table, path);
    silt_definition table = {0};
    silt_error cause;
    if (!b->report.failed) {
        silt_status status =
            definitions->find(definitions->context, path, b->arena, &table, &cause);
        silt_report_check(&b->report, from->at, status, &cause);
    }
    if (!table.columns.count) return bind_stored(b, from, path);
    if (table.query) return silt_bind_view(b, from, path, &table);
    return add_formulas(b, &table, bind_declared(b, from, path, &table), from->at, NULL);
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
        silt_resolve_view(&b, path, at, arena, definition);
    } else {
        add_formulas(&b, definition, bind_shape(&b, definition), at, NULL);
    }
    silt_map_clear(&b.relations);
    return b.report.failed ? silt_error_status(err) : SILT_OK;
}

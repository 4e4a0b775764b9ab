/* Views: each use binds the query anew, in its place. */
#include "sql/plan/bind_named.h"

enum { MAX_EXPANSIONS = 1000 };

typedef struct silt_expansion expansion;

struct silt_expansion {
    const expansion *outer;
    silt_table_path path;
    int depth;
    silt_names *prefixes; /* or NULL; for the tables that are not named in full */
    size_t *count;        /* of the views that the outermost one has led to */
};

static bool same_path(silt_table_path x, silt_table_path y) {
    return !strcmp(x.table, y.table) && !strcmp(x.database, y.database) &&
           !strcmp(x.catalog, y.catalog);
}

/* Names in the query mean what they meant where the view was made. */
static silt_node *expand(silt_binder *b, silt_table_path path, const silt_definition *view,
                         size_t at, silt_names *prefixes) {
    const silt_environment *around = b->environment;
    const expansion *outer = around->definitions->view;
    size_t count = 0;
    expansion self = {outer, path, 0, prefixes, outer ? outer->count : &count};
    for (const expansion *each = outer; each; each = each->outer) {
        if (!same_path(each->path, path)) continue;
        SILT_BIND_FAIL(b, at, "the view `%s` is defined by itself", path.table);
    }
    if (++*self.count > MAX_EXPANSIONS &&
        SILT_BIND_FAIL(b, at, "a view leads to more than the limit of %d others", MAX_EXPANSIONS)) {
        SILT_BIND_CURE(b, "store one of the inner views in a table");
    }
    silt_kept_text kept = {view->query, at, outer ? outer->depth : 0};
    const silt_statement *parsed = kept.text ? silt_sql_reparse(&kept, b->arena, &b->report) : NULL;
    const silt_ast_query *query = parsed && !view->tree ? parsed->query : view->tree;
    if (b->report.failed) return silt_node_new(b, SILT_NODE_VALUES, NULL);
    b->plan->spelling = b->plan->spelling * 31 + query->spelling;
    self.depth = kept.depth;
    silt_definitions definitions = *around->definitions;
    definitions.view = &self;
    silt_environment inside = *around;
    inside.catalog = silt_arena_text(b->arena, view->catalog);
    inside.database = silt_arena_text(b->arena, view->database);
    inside.definitions = &definitions;
    const silt_cte *ctes = b->ctes;
    b->environment = &inside;
    b->ctes = NULL;
    silt_node *node = silt_bind_query(b, query, NULL, NULL);
    b->environment = around;
    b->ctes = ctes;
    return node;
}

bool silt_query_ignores_new_columns(const char *query) {
    static const char *const words[] = {"DISTINCT", "UNION", "INTERSECT",
                                        "EXCEPT",   "MINUS", "NATURAL"};
    for (size_t i = 0; i < SILT_COUNT(words); i++) {
        if (strcasestr(query, words[i])) return false;
    }
    return true;
}

/* The one column of this name, or NULL. */
static const silt_plan_column *find_only(const silt_node *node, const char *name) {
    const silt_plan_column *found = silt_node_find_column(node, name);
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
    bool can_choose = !is_same && silt_query_ignores_new_columns(view->query);
    silt_node *project = silt_node_new(b, SILT_NODE_PROJECT, node);
    for (size_t i = 0; i < view->outputs.count; i++) {
        const silt_plan_column *column = is_same      ? &node->columns.items[i]
                                         : can_choose ? find_only(node, view->outputs.items[i].text)
                                                      : NULL;
        if (column) {
            silt_node_compute(b, project,
                              silt_arena_text(b->arena, view->columns.items[i].name.text),
                              silt_expr_column(b, *column, at));
        } else if (SILT_BIND_FAIL(b, at, "the columns that * stands for have changed")) {
            SILT_BIND_CURE(b, "drop the view and create it again");
        }
    }
    return project;
}

silt_node *silt_bind_view(silt_binder *b, const silt_ast_from *from, silt_table_path path,
                          const silt_definition *view) {
    if (from->hints.count || from->as_of) {
        SILT_BIND_FAIL(b, from->at, "`%s` is a view, which has no options and no past", path.table);
    }
    bool had_failed = b->report.failed;
    silt_node *node = freeze(b, view, expand(b, path, view, from->at, NULL), from->at);
    silt_bind_blame(b, had_failed, "the view", path.table);
    return node;
}

/* As in a query's result, a second `id` becomes `id0`. */
static void name_columns(silt_arena *arena, const silt_node *node, silt_definition *view) {
    SILT_LOCAL(silt_map) taken = {0};
    SILT_EACH(column, &node->columns) {
        const char *name = silt_arena_text(arena, column->name);
        for (size_t suffix = 0; silt_map_has(&taken, name); suffix++) {
            name = silt_arena_printf(arena, "%s%zu", column->name, suffix);
        }
        silt_map_mark(&taken, name);
        SILT_ARENA_PUSH(arena, &view->columns, (silt_ast_column){.name.text = name});
    }
}

void silt_bind_note_name(silt_binder *b, const silt_names *name, silt_table_path path) {
    const expansion *view = b->environment->definitions->view;
    if (!view || !view->prefixes || name->count > 2) return;
    SILT_LOCAL(silt_buf) prefix = {0};
    for (size_t i = 0; i < 3 - name->count; i++) {
        silt_sql_print_name(i ? path.database : path.catalog, &prefix);
        silt_buf_add_char(&prefix, '.');
    }
    silt_name noted = {silt_arena_text(b->arena, silt_buf_text(&prefix)), name->items[0].at};
    SILT_ARENA_PUSH(b->arena, view->prefixes, noted);
}

static int compare_places(const void *a, const void *b) {
    return SILT_ORDER(((const silt_name *)a)->at, ((const silt_name *)b)->at);
}

static const char *qualify(silt_arena *arena, const silt_definition *view, silt_names *prefixes) {
    SILT_SORT(prefixes, compare_places);
    SILT_LOCAL(silt_buf) text = {0};
    size_t done = 0;
    SILT_EACH(prefix, prefixes) {
        size_t place = prefix->at - view->query_at;
        if (place == done) continue; /* it was bound twice */
        silt_buf_add(&text, view->query + done, place - done);
        silt_buf_add_text(&text, prefix->text);
        done = place;
    }
    silt_buf_add_text(&text, view->query + done);
    return silt_arena_text(arena, silt_buf_text(&text));
}

void silt_resolve_view(silt_binder *b, silt_table_path path, size_t at, silt_arena *arena,
                       silt_definition *view) {
    silt_names prefixes = {0};
    silt_node *node = expand(b, path, view, at, &prefixes);
    if (b->report.failed) return;
    if (view->tree && view->query) view->query = qualify(arena, view, &prefixes);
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
        SILT_ARENA_PUSH(arena, &view->outputs,
                        (silt_name){.text = silt_arena_text(arena, column->name)});
    }
}

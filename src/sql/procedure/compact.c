/* sys.compact: chooses partitions among those that have files, and has a writer compact them. */
#include "base/log.h"
#include "column/text.h"
#include "sql/procedure/procedure.h"
#include "table/history.h"
#include "table/writer.h"

/* Leaves `matches` true for the partitions that have this value. */
static silt_status match_value(const silt_layout *layout, const silt_batch *partitions,
                               const silt_option *pair, bool *matches, silt_error *err) {
    ssize_t index = silt_type_find_field(partitions->schema, pair->key);
    if (index < 0) return silt_fail(err, SILT_EINVALID, "`%s` is no partition column", pair->key);
    const silt_column *values = partitions->columns[index];
    SILT_AUTO(silt_column) wanted = silt_column_new(silt_type_with_nullable(values->type, true), 1);
    if (strcmp(pair->value, layout->config.default_partition) == 0) {
        silt_column_add_null(wanted);
    } else {
        SILT_TRY(silt_value_parse(wanted, silt_slice_of(pair->value), silt_zone_local(), err));
    }
    for (size_t row = 0; row < partitions->rows; row++)
        matches[row] &= silt_column_compare(values, row, wanted, 0) == 0;
    return SILT_OK;
}

/* 'a=1,b=2;a=3' */
static silt_status choose_listed(const silt_layout *layout, const silt_batch *partitions,
                                 const char *text, bool *chosen, silt_error *err) {
    SILT_LOCAL(silt_strings) choices = {0};
    SILT_AUTO_FREE bool *matches = SILT_NEW_ARRAY(bool, partitions->rows);
    silt_strings_split(&choices, text, ';');
    SILT_EACH(choice, &choices) {
        SILT_LOCAL(silt_options) pairs = {0};
        SILT_TRY(silt_parse_pairs(*choice, &pairs, err));
        for (size_t row = 0; row < partitions->rows; row++) matches[row] = true;
        SILT_EACH(pair, &pairs) SILT_TRY(match_value(layout, partitions, pair, matches, err));
        for (size_t row = 0; row < partitions->rows; row++) chosen[row] |= matches[row];
    }
    return SILT_OK;
}

static silt_ast_expr *node(silt_arena *arena, silt_ast_expr contents) {
    silt_ast_expr *expr = silt_arena_alloc(arena, 1, sizeof *expr);
    *expr = contents;
    return expr;
}

static silt_ast_expr *constant(silt_arena *arena, const silt_column *column, size_t row) {
    SILT_LOCAL(silt_buf) text = {0};
    silt_ast_expr *value = node(arena, (silt_ast_expr){.kind = SILT_AST_NULL});
    if (!silt_column_is_null(column, row)) {
        silt_value_print(column, row, silt_zone_local(), &text);
        value->kind = SILT_AST_LITERAL;
        value->type =
            silt_type_of(silt_type_is_binary(column->type) ? SILT_VARBINARY : SILT_VARCHAR);
        value->text =
            (silt_slice){silt_arena_copy(arena, silt_buf_text(&text), text.size), text.size};
    }
    silt_ast_expr *cast =
        node(arena, (silt_ast_expr){.kind = SILT_AST_CAST,
                                    .name = "CAST",
                                    .type = silt_type_with_nullable(column->type, true)});
    SILT_ARENA_PUSH(arena, &cast->args, value);
    return cast;
}

/* The partitions as VALUES, with each one's position in a first column of this name. */
static silt_ast_from *as_values(silt_arena *arena, const silt_batch *partitions,
                                const char *position) {
    silt_ast_query *values = silt_arena_alloc(arena, 1, sizeof *values);
    silt_ast_from *from = silt_arena_alloc(arena, 1, sizeof *from);
    *values = (silt_ast_query){.kind = SILT_QUERY_VALUES, .limit = -1};
    *from = (silt_ast_from){.kind = SILT_FROM_QUERY, .alias = {"partitions", 0}, .query = values};
    SILT_ARENA_PUSH(arena, &from->column_aliases, (silt_name){position, 0});
    for (size_t i = 0; i < partitions->schema->field_count; i++)
        SILT_ARENA_PUSH(arena, &from->column_aliases,
                        (silt_name){partitions->schema->fields[i].name, 0});
    SILT_AUTO(silt_column) positions = silt_column_new(silt_type_of(SILT_BIGINT), partitions->rows);
    for (size_t row = 0; row < partitions->rows; row++) {
        silt_ast_expr *fields = node(arena, (silt_ast_expr){0});
        silt_column_add_int(positions, row);
        SILT_ARENA_PUSH(arena, &fields->args, constant(arena, positions, row));
        for (size_t i = 0; i < partitions->schema->field_count; i++)
            SILT_ARENA_PUSH(arena, &fields->args, constant(arena, partitions->columns[i], row));
        SILT_ARENA_PUSH(arena, &values->rows, fields);
    }
    return from;
}

static silt_status choose_where(const silt_invocation *call, const silt_batch *partitions,
                                const char *condition, bool *chosen, silt_error *err) {
    const silt_execution *x = call->x;
    silt_environment environment = x->environment;
    environment.script = silt_slice_of(condition);
    environment.zone = silt_zone_local();
    silt_ast_query query = {.kind = SILT_QUERY_SELECT, .limit = -1};
    SILT_TRY(silt_sql_parse_expression(environment.script, x->arena, &query.where, err));
    if (partitions->rows == 0) return SILT_OK;
    query.from = as_values(x->arena, partitions, "$position");
    SILT_ARENA_PUSH(
        x->arena, &query.items,
        (silt_ast_item){.expr = node(x->arena, (silt_ast_expr){.kind = SILT_AST_STAR})});
    SILT_AUTO(silt_iter) rows = NULL;
    SILT_TRY(silt_invocation_query(call, &environment, &query, &rows, err));
    for (;;) {
        SILT_AUTO(silt_batch) batch = NULL;
        SILT_TRY(silt_iter_next(rows, &batch, err));
        if (!batch) return SILT_OK;
        for (size_t row = 0; row < batch->rows; row++)
            chosen[(size_t)silt_column_int(batch->columns[0], row)] = true;
    }
}

/* NULL is the whole table. */
static silt_status choose(const silt_invocation *call, silt_table *table, silt_batch **out,
                          silt_error *err) {
    const silt_layout *layout = silt_table_layout(table);
    const char *listed = silt_invocation_argument(call, "partitions")->text;
    const char *where = silt_invocation_argument(call, "where")->text;
    int64_t idle_ms = silt_invocation_argument(call, "partition_idle_time")->number;
    if (!listed && !where && idle_ms == SILT_UNSET) return SILT_OK;
    if (listed && where)
        return silt_fail(err, SILT_EINVALID, "give either `partitions` or `where`, not both");
    if (layout->partition.count == 0 && (listed || where))
        return silt_fail(err, SILT_EINVALID, "%s is not partitioned", silt_table_name(table));
    SILT_AUTO(silt_batch) all = NULL;
    SILT_TRY(silt_history_partitions(table, idle_ms, &all, err));
    SILT_AUTO_FREE bool *chosen = SILT_NEW_ARRAY(bool, all->rows);
    size_t at = call->x->at;
    silt_invocation_blame(call, listed ? "partitions" : "where");
    if (listed) SILT_TRY(choose_listed(layout, all, listed, chosen, err));
    if (where) {
        SILT_TRY_CTX(choose_where(call, all, where, chosen, err), err,
                     "in the condition on the partition columns");
    }
    call->x->at = at;
    *out = silt_batch_new(all->schema, all->rows);
    for (size_t row = 0; row < all->rows; row++) {
        if (chosen[row] || (!listed && !where)) silt_batch_add_range(*out, all, row, 1);
    }
    if ((*out)->rows == 0)
        silt_log(SILT_LOG_WARN, "no partition of %s is chosen", silt_table_name(table));
    return SILT_OK;
}

static silt_status read_strategy(const silt_invocation *call, bool *fully, silt_error *err) {
    const char *order = silt_invocation_argument(call, "order_strategy")->text;
    if (silt_invocation_argument(call, "order_by")->text ||
        (order && !silt_slice_is_word(silt_slice_of(order), "none"))) {
        silt_invocation_blame(call, order ? "order_strategy" : "order_by");
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "leave out `order_strategy` and `order_by`",
                              "sorting compaction is not supported");
    }
    const char *text = silt_invocation_argument(call, "compact_strategy")->text;
    silt_slice strategy = silt_slice_trim(silt_slice_of(text ? text : "full"));
    *fully = silt_slice_is_word(strategy, "full");
    if (*fully || silt_slice_is_word(strategy, "minor")) return SILT_OK;
    silt_invocation_blame(call, "compact_strategy");
    return silt_fail(err, SILT_EINVALID, "'%s' is neither 'full' nor 'minor'", text);
}

static silt_status compact(silt_invocation *call, silt_error *err) {
    bool fully = true;
    SILT_TRY(read_strategy(call, &fully, err));
    /* This is the job that a 'write-only' table leaves its expiry to as well. */
    SILT_LOCAL(silt_options) overrides = {0};
    silt_options_set(&overrides, "write-only", "false");
    SILT_AUTO(silt_table) table = NULL;
    SILT_TRY(silt_invocation_open(call, &overrides, &table, err));
    SILT_AUTO(silt_write_group) group = silt_write_group_new(SILT_DEFAULT_WRITE_MEMORY);
    SILT_AUTO(silt_writer) writer = NULL;
    SILT_AUTO(silt_batch) partitions = NULL;
    SILT_TRY(silt_writer_open(table, group, &writer, err));
    SILT_TRY(choose(call, table, &partitions, err));
    if (call->x->session->settings.streaming)
        silt_log(SILT_LOG_WARN, "sys.compact compacts once and ends, in streaming mode too");
    SILT_TRY(silt_writer_request_compaction(writer, partitions, fully, err));
    SILT_TRY(silt_writer_commit(writer, (silt_commit_request){0}, err));
    silt_invocation_give_success(call);
    return SILT_OK;
}

const silt_procedure silt_compact_procedure = {
    "compact",
    compact,
    {{"table", SILT_TAKES_TEXT, SILT_REQUIRED},
     {"partitions", SILT_TAKES_TEXT, SILT_OPTIONAL},
     {"order_strategy", SILT_TAKES_TEXT, SILT_OPTIONAL},
     {"order_by", SILT_TAKES_TEXT, SILT_OPTIONAL},
     {"options", SILT_TAKES_TEXT, SILT_OPTIONAL},
     {"where", SILT_TAKES_TEXT, SILT_OPTIONAL},
     {"partition_idle_time", SILT_TAKES_DURATION, SILT_OPTIONAL},
     {"compact_strategy", SILT_TAKES_TEXT, SILT_OPTIONAL}},
};

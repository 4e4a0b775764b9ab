/* Where a streaming query's rows come from: tables, connectors and constants. */
#include "base/hash.h"
#include "source/table/supply.h"
#include "sql/duck/query.h"
#include "sql/plan/describe.h"
#include "sql/plan/endpoint.h"
#include "sql/stream/compiler.h"
#include "table/layout.h"

typedef struct {
    silt_supply supply;
    silt_batch *rows; /* NULL once they are given */
} constants;

static silt_status start_constants(silt_supply *supply, const size_t *columns, size_t column_count,
                                   const json_t *position, silt_error *err) {
    (void)err;
    constants *self = (constants *)supply;
    SILT_AUTO(silt_batch) all = SILT_TAKE(self->rows);
    if (!position && all->rows) self->rows = silt_batch_project(all, columns, column_count);
    return SILT_OK;
}

static silt_status poll_constants(silt_supply *supply, silt_step *out, silt_error *err) {
    (void)err;
    out->rows = SILT_TAKE(((constants *)supply)->rows);
    out->kind = out->rows ? SILT_STEP_ROWS : SILT_STEP_END;
    if (!out->rows) out->position = json_pack("{si}", "version", 1);
    return SILT_OK;
}

static void destroy_constants(silt_supply *supply) {
    silt_batch_free(((constants *)supply)->rows);
    free(supply);
}

static silt_supply *add_constants(silt_compiler *c, silt_batch *rows) {
    constants *self = SILT_NEW(constants);
    *self = (constants){{.start = start_constants,
                         .poll = poll_constants,
                         .destroy = destroy_constants,
                         .row = rows->schema,
                         .is_bounded = true},
                        rows};
    silt_branch_add_supply(c->branch, silt_arena_printf(c->b.arena, "%p", (void *)self), "VALUES",
                           false, &self->supply);
    return &self->supply;
}

static void add_options(const silt_options *options, silt_buf *out) {
    SILT_EACH(option, options) {
        silt_buf_printf(out, " %zu:%s=%zu:%s", strlen(option->key), option->key,
                        strlen(option->value), option->value);
    }
}

static silt_status find_supply(silt_compiler *c, const silt_relation *relation, bool is_looked_up,
                               silt_supply **out, silt_error *err) {
    SILT_LOCAL(silt_buf) identity = {0};
    silt_buf_printf(&identity, "%s %p %d", relation->name, (const void *)relation->row,
                    is_looked_up);
    add_options(relation->endpoint ? &relation->endpoint->written
                                   : &silt_table_layout(relation->table)->options,
                &identity);
    if ((*out = silt_branch_find_supply(c->branch, silt_buf_text(&identity)))) return SILT_OK;
    SILT_TRY(relation->endpoint
                 ? silt_endpoint_open_supply(relation->endpoint, true, out, err)
                 : silt_table_supply_open(relation->table, relation->view, out, err));
    silt_branch_add_supply(c->branch, silt_buf_text(&identity), relation->name, is_looked_up, *out);
    return SILT_OK;
}

/* With the options that say which data it is. Others, such as a password, may change under a job's
 * name, and so may the name of a catalog. */
static const char *describe_origin(silt_compiler *c, const silt_relation *relation) {
    static const char *const keys[] = {"database-name", "table-name", "path"};
    SILT_LOCAL(silt_buf) text = {0};
    if (relation->constants) {
        for (size_t row = 0; row < relation->constants->rows; row++) {
            silt_encode_row(relation->constants, row, &text);
        }
        return silt_arena_printf(c->b.arena, "%zu rows, hash=%08x", relation->constants->rows,
                                 silt_murmur3(silt_buf_slice(&text), 0));
    }
    const silt_endpoint *endpoint = relation->endpoint;
    silt_buf_add_text(&text, strchr(relation->name, '.') + 1);
    if (endpoint) silt_buf_printf(&text, ", connector=%s", endpoint->connector->name);
    for (size_t i = 0; endpoint && i < SILT_COUNT(keys); i++) {
        const char *value = silt_options_get(&endpoint->written, keys[i]);
        if (value) silt_buf_printf(&text, ", %s=%s", keys[i], value);
    }
    return silt_arena_copy(c->b.arena, text.data, text.size);
}

static void tap(silt_compiler *c, const silt_node *node, silt_demand demand,
                const silt_supply *supply, const char *origin, silt_flow *out) {
    SILT_AUTO_VEC silt_places places = {0};
    SILT_LOCAL(silt_buf) fields = {0};
    silt_plan_columns columns = {0};
    for (size_t i = 0; i < node->columns.count; i++) {
        if (!silt_ids_have(&demand.columns, node->columns.items[i].id)) continue;
        const silt_field *field = &supply->row->fields[i];
        silt_buf_printf(&fields, "%s%s %s", places.count ? ", " : "", field->name,
                        silt_type_name(silt_type_with_nullable(field->type, true)));
        SILT_PUSH(&places, i);
        SILT_ARENA_PUSH(c->b.arena, &columns, node->columns.items[i]);
    }
    *out = (silt_flow){.only_appends = supply->mode == SILT_APPENDS};
    silt_id_set key = {0};
    SILT_EACH(place, &supply->key) silt_ids_add(c, &key, node->columns.items[*place].id);
    if (key.count) SILT_ARENA_PUSH(c->b.arena, &out->keys, key);
    silt_flow_set_columns(c, out, &columns);
    const silt_type *row = silt_plan_columns_row(&out->columns);
    bool normalizes = supply->mode == SILT_UPSERTS ||
                      (supply->may_omit_retractions && demand.exactness != SILT_AS_STORED);
    silt_operator *op = normalizes ? silt_normalize_new(row, c->state) : silt_pass_new(row);
    if (normalizes && demand.exactness == SILT_DELETES_PASS) {
        c->lenient = op;
        c->sees_all_rows = supply->starts_whole && !c->state->ttl_ms;
    }
    silt_flow_add(c, out, op, "%s(%s: %s)", normalizes ? "ScanAndNormalize" : "Scan", origin,
                  silt_buf_text(&fields));
    silt_branch_tap(c->branch, supply, &places, op);
}

static silt_status check(silt_compiler *c, size_t at, silt_status status, const silt_error *cause) {
    silt_report_check(&c->b.report, at, status, cause);
    return status;
}

silt_status silt_compile_scan(silt_compiler *c, const silt_node *node, silt_demand demand,
                              silt_flow *out) {
    const silt_relation *relation = &c->b.plan->relations.items[node->index];
    silt_supply *supply = NULL;
    silt_error cause;
    if (relation->constants) {
        if (demand.is_looked_up) return silt_compile_refuse(c, node->at, "a lookup in this table");
        supply = add_constants(c, silt_batch_share(relation->constants));
    } else {
        SILT_TRY(check(c, node->at, find_supply(c, relation, demand.is_looked_up, &supply, &cause),
                       &cause));
    }
    const char *origin = describe_origin(c, relation);
    silt_branch_note_spelling(c->branch, silt_hash_text(0, silt_slice_of(origin)));
    tap(c, node, demand, supply, origin, out);
    return SILT_OK;
}

static silt_status compute_rows(const silt_plan *whole, const silt_node *node, silt_batch **out,
                                silt_error *err) {
    silt_node root = *node;
    silt_plan plan = {
        .root = &root, .schema = silt_plan_columns_row(&node->columns), .zone = whole->zone};
    if (!node->columns.count) {
        *out = silt_batch_shell(plan.schema, 1);
        return SILT_OK;
    }
    SILT_AUTO(silt_query) query = NULL;
    SILT_TRY(silt_query_prepare(&plan, &query, err));
    return silt_query_repeat(query, out, err);
}

/* VALUES that are not literals, and UNNEST of a constant. */
silt_status silt_compile_values(silt_compiler *c, const silt_node *node, silt_demand demand,
                                silt_flow *out) {
    SILT_TRY(silt_flow_check(c, &(silt_plan_columns){0}, &node->exprs));
    silt_batch *rows = NULL;
    silt_error cause;
    SILT_TRY(check(c, c->at, compute_rows(c->b.plan, node, &rows, &cause), &cause));
    SILT_LOCAL(silt_buf) text = {0};
    silt_buf_add_text(&text, "values");
    SILT_EACH(expr, &node->exprs) {
        silt_buf_add_char(&text, ' ');
        silt_expr_describe(*expr, NULL, &text);
    }
    tap(c, node, demand, add_constants(c, rows), silt_buf_text(&text), out);
    return SILT_OK;
}

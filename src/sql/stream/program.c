#include "sql/stream/program.h"

#include "job/projection.h"
#include "sql/duck/query.h"

struct silt_program {
    silt_plan_columns input;
    silt_exprs exprs;
    const silt_zone *zone;

    /* Of the expressions that take DuckDB: a projection of a scan of the current batch. */
    silt_node scan, project, *project_input;
    silt_relation relation;
    silt_plan plan;
    silt_query *query;
};

static bool is_direct(const silt_expr *expr) {
    SILT_EACH(arg, &expr->args) {
        if (!is_direct(*arg)) return false;
    }
    return expr->kind == SILT_EXPR_COLUMN || expr->kind == SILT_EXPR_CONSTANT ||
           expr->kind == SILT_EXPR_CAST || (expr->kind == SILT_EXPR_CALL && expr->function->kernel);
}

silt_program *silt_program_new(const silt_plan_columns *input, const silt_exprs *exprs,
                               const silt_zone *zone) {
    silt_program *p = SILT_NEW(silt_program);
    p->zone = zone;
    SILT_EACH(column, input) SILT_PUSH(&p->input, *column);
    p->scan = (silt_node){.kind = SILT_NODE_SCAN, .columns = p->input};
    p->project_input = &p->scan;
    p->project = (silt_node){.kind = SILT_NODE_PROJECT, .inputs = {&p->project_input, 1, 1}};
    SILT_EACH(expr, exprs) {
        SILT_PUSH(&p->exprs, *expr);
        if (is_direct(*expr)) continue;
        uint32_t id = UINT32_MAX - (uint32_t)p->project.exprs.count;
        SILT_PUSH(&p->project.exprs, *expr);
        SILT_PUSH(&p->project.columns, (silt_plan_column){id, "value", (*expr)->type});
    }
    p->relation.row = silt_plan_columns_row(input);
    p->plan = (silt_plan){.root = &p->project,
                          .schema = silt_plan_columns_row(&p->project.columns),
                          .zone = zone,
                          .relations = {&p->relation, 1, 1}};
    return p;
}

void silt_program_free(silt_program *program) {
    if (!program) return;
    silt_query_free(program->query);
    SILT_VEC_CLEAR(&program->project.exprs);
    SILT_VEC_CLEAR(&program->project.columns);
    SILT_VEC_CLEAR(&program->input);
    SILT_VEC_CLEAR(&program->exprs);
    free(program);
}

static silt_status compute(const silt_program *p, const silt_expr *expr, const silt_batch *rows,
                           silt_column **out, silt_error *err) {
    if (expr->kind == SILT_EXPR_COLUMN) {
        *out = silt_column_ref(rows->columns[silt_plan_columns_find(&p->input, expr->column)]);
        return SILT_OK;
    }
    if (expr->kind == SILT_EXPR_CONSTANT) {
        *out = silt_column_repeat(expr->value, 0, rows->rows);
        return SILT_OK;
    }
    size_t count = expr->args.count;
    SILT_AUTO_FREE silt_column **args = SILT_NEW_ARRAY(silt_column *, count + 1);
    silt_status status = SILT_OK;
    for (size_t i = 0; i < count && status == SILT_OK; i++) {
        status = compute(p, expr->args.items[i], rows, &args[i], err);
    }
    silt_call call = {.function = expr->function,
                      .args = (const silt_column *const *)args,
                      .arg_count = count,
                      .rows = rows->rows,
                      .zone = p->zone};
    if (status == SILT_OK) {
        status = expr->function ? silt_function_run(&call, expr->type, out, err)
                                : silt_sql_cast(args[0], expr->type, expr->mode, p->zone, out, err);
    }
    for (size_t i = 0; i < count; i++) silt_column_free(args[i]);
    return status;
}

static silt_status ask_engine(silt_program *p, const silt_batch *rows, silt_batch **out,
                              silt_error *err) {
    SILT_AUTO(silt_batch) lent = silt_batch_share(rows);
    p->relation.constants = lent;
    silt_status status = p->query ? SILT_OK : silt_query_prepare(&p->plan, &p->query, err);
    if (status == SILT_OK) status = silt_query_repeat(p->query, out, err);
    p->relation.constants = NULL;
    SILT_ASSERT(status != SILT_OK || (*out)->rows == rows->rows);
    return status;
}

silt_status silt_program_run(silt_program *program, const silt_batch *rows, silt_column **out,
                             silt_error *err) {
    SILT_AUTO(silt_batch) answers = NULL;
    const silt_exprs *asked = &program->project.exprs;
    if (asked->count) SILT_TRY(ask_engine(program, rows, &answers, err));
    for (size_t i = 0, k = 0; i < program->exprs.count; i++) {
        const silt_expr *expr = program->exprs.items[i];
        if (answers && k < asked->count && asked->items[k] == expr) {
            out[i] = silt_column_ref(answers->columns[k++]);
        } else {
            SILT_TRY(compute(program, expr, rows, &out[i], err));
        }
    }
    return SILT_OK;
}

silt_status silt_program_value(silt_program *program, const silt_batch *rows, silt_column **out,
                               silt_error *err) {
    SILT_ASSERT(program->exprs.count == 1);
    return silt_program_run(program, rows, out, err);
}

/* The clock and watermarks. */
#include "base/clock.h"
#include "sql/plan/binder.h"

static silt_status read_clock(const silt_call *call, size_t row, silt_column *out,
                              silt_error *err) {
    (void)call, (void)err;
    SILT_APPEND(int64_t, out, row ? SILT_VALUES(int64_t, out)[0] : silt_wall_ms() * 1000);
    return SILT_OK;
}

/* A kernel needs an argument, and this one ignores it. */
const silt_function silt_clock_function = {
    .name = "PROCTIME", .kernel = read_clock, .is_random = true};

silt_expr *silt_bind_now(silt_binder *b, size_t at) {
    const silt_type *type = silt_type_sized(SILT_TIMESTAMP_LTZ, 3);
    if (b->environment->is_streaming) {
        silt_expr *call =
            silt_expr_new(b, SILT_EXPR_CALL, type, at, SILT_EXPRS(silt_expr_bigint(b, 0, at)));
        call->function = &silt_clock_function;
        return call;
    }
    if (!b->now_ms) b->now_ms = silt_wall_ms();
    silt_column *instant = silt_column_new(type, 1);
    SILT_APPEND(int64_t, instant, b->now_ms * 1000);
    return silt_expr_constant(b, instant, at);
}

silt_node *silt_node_watermark(silt_binder *b, silt_node *input, size_t column,
                               silt_expr *watermark) {
    const silt_type *type = input->columns.items[column].type;
    if (!silt_type_is_timestamp(type) || type->precision > 3 ||
        !silt_type_is_timestamp(watermark->type)) {
        SILT_BIND_FAIL(b, watermark->at,
                       "a watermark and its column must be TIMESTAMP or TIMESTAMP_LTZ, and the "
                       "column's precision at most 3");
    }
    if (!b->environment->is_streaming || b->report.failed) return input;
    silt_node *node = silt_node_new(b, SILT_NODE_WATERMARK, input);
    SILT_EACH(each, &input->columns) SILT_ARENA_PUSH(b->arena, &node->columns, *each);
    node->index = column;
    SILT_ARENA_PUSH(b->arena, &node->exprs,
                    silt_expr_coerce(b, watermark, silt_type_sized(type->kind, 3)));
    return node;
}

/* In batch mode the clock is a constant. */
static bool is_clock(const silt_expr *expr) {
    return expr && (expr->function == &silt_clock_function ||
                    (expr->value && expr->type->kind == SILT_TIMESTAMP_LTZ));
}

bool silt_bind_lookup(silt_binder *b, const silt_ast_expr *as_of, silt_scope *scope,
                      const silt_node *left) {
    if (as_of->kind == SILT_AST_CALL) return strcmp(as_of->name, "PROCTIME") == 0;
    if (as_of->kind != SILT_AST_NAME) return false;
    const silt_expr *time = silt_bind_expr(b, scope, as_of);
    if (!is_clock(silt_node_trace(left, time->column, true)) &&
        silt_report_at(&b->report, as_of->at, SILT_EUNSUPPORTED,
                       "FOR SYSTEM_TIME AS OF a row's own time, an event-time temporal join, is "
                       "not supported")) {
        SILT_BIND_CURE(b, "for a lookup join, write FOR SYSTEM_TIME AS OF PROCTIME()");
    }
    return true;
}

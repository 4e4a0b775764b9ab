/* The calls that take a unit of time, an interval or the clock. */
#include "sql/plan/special.h"

silt_expr *silt_bind_clock(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    (void)scope;
    const char *name = ast->name;
    if (ast->args.count) return NULL;
    silt_expr *now = silt_bind_now(b, ast->at);
    if (strcmp(name, "UNIX_TIMESTAMP") == 0) {
        return silt_expr_call(b, "epoch seconds", silt_type_of(SILT_BIGINT), ast->at,
                              SILT_EXPRS(now));
    }
    if (strcmp(name, "LOCALTIMESTAMP") == 0) {
        return silt_expr_coerce(b, now, silt_type_sized(SILT_TIMESTAMP, 3));
    }
    if (strcmp(name, "CURRENT_DATE") == 0) return silt_expr_coerce(b, now, silt_type_of(SILT_DATE));
    if (strcmp(name, "CURRENT_TIME") != 0 && strcmp(name, "LOCALTIME") != 0) return now;
    return silt_expr_coerce(b, now, silt_type_sized(SILT_TIME, 0));
}

static silt_expr *reject_unit(silt_binder *b, const silt_ast_expr *ast, silt_time_unit unit,
                              const char *operand) {
    silt_report_at(&b->report, ast->at, SILT_EUNSUPPORTED, "%s is not supported for %s of %s",
                   ast->name, silt_time_units[unit].name, operand);
    return silt_expr_null(b, ast->at);
}

/* A text is read as a timestamp. */
static silt_expr *bind_time(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast, size_t i) {
    silt_expr *time = silt_bind_arg(b, scope, ast, i);
    if (silt_type_is_temporal(time->type)) return time;
    if (!silt_type_is_text(time->type)) silt_bind_mismatch(b, ast->name, ast->at, SILT_EXPRS(time));
    return silt_expr_coerce(b, time, silt_type_of(SILT_TIMESTAMP));
}

static bool is_within_day(silt_time_unit unit) {
    return unit >= SILT_UNIT_HOUR && unit <= SILT_UNIT_NANOSECOND;
}

static silt_time_unit extracted_unit(const silt_ast_expr *ast) {
    if (ast->unit) return silt_time_unit_find(ast->unit);
    if (strcmp(ast->name, "DAYOFYEAR") == 0) return SILT_UNIT_DOY;
    if (strcmp(ast->name, "DAYOFMONTH") == 0) return SILT_UNIT_DAY;
    return strcmp(ast->name, "DAYOFWEEK") == 0 ? SILT_UNIT_DOW : silt_time_unit_find(ast->name);
}

static silt_expr *extract_from_interval(silt_binder *b, const silt_ast_expr *ast,
                                        silt_interval interval, silt_time_unit unit) {
    const silt_time_unit_facts *facts = &silt_time_units[unit];
    int64_t size = interval.in_months ? facts->months : facts->nanos / 1000000;
    if (!size || unit == SILT_UNIT_WEEK || unit == SILT_UNIT_QUARTER) {
        return reject_unit(b, ast, unit, "this INTERVAL");
    }
    int64_t cycle = unit == SILT_UNIT_MONTH ? 12
                    : unit > SILT_UNIT_DAY  ? facts[-1].nanos / 1000000
                                            : 0;
    silt_expr *rest = interval.amount;
    if (cycle)
        rest = silt_bind_arithmetic(b, '%', ast->at, rest, silt_expr_bigint(b, cycle, ast->at));
    return silt_bind_arithmetic(b, '/', ast->at, rest, silt_expr_bigint(b, size, ast->at));
}

silt_expr *silt_bind_extract(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    silt_time_unit unit = extracted_unit(ast);
    silt_interval interval = silt_bind_interval(b, scope, ast->args.items[0]);
    if (interval.amount) return extract_from_interval(b, ast, interval, unit);
    silt_expr *time = bind_time(b, scope, ast, 0);
    if (time->type->kind == SILT_TIME && !is_within_day(unit)) {
        return reject_unit(b, ast, unit, "a TIME");
    }
    return silt_expr_call(b, "extract", silt_type_of(SILT_BIGINT), ast->at,
                          SILT_EXPRS(time, silt_expr_bigint(b, unit, ast->at)));
}

silt_expr *silt_bind_floor_time(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    silt_time_unit unit = silt_time_unit_find(ast->unit);
    silt_expr *time = bind_time(b, scope, ast, 0);
    if (unit > SILT_UNIT_NANOSECOND || (time->type->kind == SILT_TIME && !is_within_day(unit))) {
        return reject_unit(b, ast, unit, silt_type_in_message(time->type));
    }
    return silt_expr_call(b, *ast->name == 'F' ? "floor time" : "ceil time", time->type, ast->at,
                          SILT_EXPRS(time, silt_expr_bigint(b, unit, ast->at)));
}

silt_expr *silt_bind_timestampadd(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    silt_interval interval = silt_interval_of(b, silt_bind_arg(b, scope, ast, 0), ast->unit);
    silt_expr *time = silt_bind_arg(b, scope, ast, 1);
    if (time->type->kind == SILT_DATE && !interval.in_months && !interval.whole_days) {
        time = silt_expr_coerce(b, time, silt_type_of(SILT_TIMESTAMP));
    }
    return silt_bind_shift(b, ast->at, time, interval);
}

static silt_expr *time_between(silt_binder *b, const silt_ast_expr *ast, silt_expr *start,
                               silt_expr *end, silt_time_unit unit, silt_kind result) {
    if (!silt_type_common(start->type, end->type)) {
        return silt_bind_mismatch(b, ast->name, ast->at, SILT_EXPRS(start, end));
    }
    /* Two instants are as far apart as they are; with a wall-clock reading, the clock counts. */
    if (start->type->kind != end->type->kind) {
        start = silt_expr_coerce(b, start, silt_type_of(SILT_TIMESTAMP));
        end = silt_expr_coerce(b, end, silt_type_of(SILT_TIMESTAMP));
    }
    return silt_expr_call(b, "time between", silt_type_of(result), ast->at,
                          SILT_EXPRS(start, end, silt_expr_bigint(b, unit, ast->at)));
}

silt_expr *silt_bind_timestampdiff(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    silt_time_unit unit = silt_time_unit_find(ast->unit);
    if (unit > SILT_UNIT_MILLISECOND) return reject_unit(b, ast, unit, "times");
    silt_expr *start = bind_time(b, scope, ast, 0);
    return time_between(b, ast, start, bind_time(b, scope, ast, 1), unit, SILT_INT);
}

silt_interval silt_bind_time_difference(silt_binder *b, silt_scope *scope,
                                        const silt_ast_expr *ast) {
    bool in_months = silt_time_units[silt_time_unit_find(ast->unit)].months;
    silt_time_unit unit = in_months ? SILT_UNIT_MONTH : SILT_UNIT_MILLISECOND;
    silt_expr *end = bind_time(b, scope, ast, 0);
    silt_expr *amount = time_between(b, ast, bind_time(b, scope, ast, 1), end, unit, SILT_BIGINT);
    return (silt_interval){.amount = amount, .in_months = in_months};
}

/* A period is a start with an end or a length. Either end may be the earlier. */
static silt_exprs bind_period(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    silt_exprs ends = {0};
    if (ast->kind != SILT_AST_CALL || strcmp(ast->name, "ROW") != 0 || ast->args.count != 2) {
        SILT_BIND_FAIL(b, ast->at,
                       "OVERLAPS takes periods such as (start, end) or (start, INTERVAL ...)");
        return ends;
    }
    silt_expr *start = bind_time(b, scope, ast, 0);
    silt_interval length = silt_bind_interval(b, scope, ast->args.items[1]);
    silt_expr *end =
        length.amount ? silt_bind_shift(b, ast->at, start, length) : bind_time(b, scope, ast, 1);
    SILT_ARENA_PUSH(b->arena, &ends, silt_bind_apply(b, "LEAST", ast->at, SILT_EXPRS(start, end)));
    SILT_ARENA_PUSH(b->arena, &ends,
                    silt_bind_apply(b, "GREATEST", ast->at, SILT_EXPRS(start, end)));
    return ends;
}

silt_expr *silt_bind_overlaps(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    silt_exprs x = bind_period(b, scope, ast->args.items[0]);
    silt_exprs y = bind_period(b, scope, ast->args.items[1]);
    if (!x.count || !y.count) return silt_expr_null(b, ast->at);
    silt_expr *first = silt_bind_apply(b, "<=", ast->at, SILT_EXPRS(x.items[0], y.items[1]));
    silt_expr *second = silt_bind_apply(b, "<=", ast->at, SILT_EXPRS(y.items[0], x.items[1]));
    return silt_bind_apply(b, "AND", ast->at, SILT_EXPRS(first, second));
}

silt_expr *silt_bind_interval_cast(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    silt_interval interval = silt_bind_interval(b, scope, ast->args.items[0]);
    silt_expr *text =
        silt_expr_call(b, interval.in_months ? "months as text" : "millis as text",
                       silt_type_of(SILT_VARCHAR), ast->at, SILT_EXPRS(interval.amount));
    return silt_expr_cast(b, text, ast->type, SILT_CAST_EXPLICIT);
}

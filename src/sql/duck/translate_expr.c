/* Expressions as DuckDB SQL. Each comes out delimited, and of exactly the type that holds its Flink
 * type, so DuckDB's own precedence and type inference never come into play. */
#include <inttypes.h>

#include "column/cast.h"
#include "column/text.h"
#include "sql/duck/bridge.h"

static void put(silt_translation *t, const char *text) {
    silt_buf_add_text(&t->sql, text);
}

static void end_cast(silt_translation *t, const silt_type *type) {
    put(t, " AS ");
    silt_duck_type_print(type, &t->sql);
    put(t, ")");
}

void silt_translate_exprs(silt_translation *t, const silt_expr *const *exprs, size_t count,
                          const char *separator) {
    for (size_t i = 0; i < count; i++) {
        if (i) put(t, separator);
        silt_translate_expr(t, exprs[i]);
    }
}

static void put_list(silt_translation *t, const silt_exprs *exprs, size_t first,
                     const char *separator) {
    if (first >= exprs->count) return;
    silt_translate_exprs(t, (const silt_expr *const *)exprs->items + first, exprs->count - first,
                         separator);
}

/* Anything but plain ASCII goes as hexadecimal, out of the reach of DuckDB's lexer. */
static void put_bytes(silt_translation *t, silt_slice value, bool is_text) {
    bool plain = is_text;
    for (size_t i = 0; i < value.size; i++) plain &= value.data[i] >= ' ' && value.data[i] <= '~';
    if (plain) {
        silt_sql_print_string(value, &t->sql);
        return;
    }
    put(t, is_text ? "decode(from_hex('" : "(from_hex('");
    silt_buf_add_hex(&t->sql, value);
    put(t, "'))");
}

static void put_value(silt_translation *t, const silt_column *value) {
    const silt_type *type = value->type;
    if (silt_column_is_null(value, 0)) {
        put(t, "NULL");
    } else if (type->storage == SILT_BYTES) {
        put_bytes(t, silt_column_bytes(value, 0), silt_type_is_text(type));
    } else if (type->kind == SILT_DATE) {
        silt_buf_printf(&t->sql, "DATE '1970-01-01' + (%d)", (int)silt_column_int(value, 0));
    } else if (silt_duck_type_id(type) == DUCK_TIMESTAMP || type->kind == SILT_TIME) {
        int64_t micros = (int64_t)silt_column_int(value, 0) * (type->kind == SILT_TIME ? 1000 : 1);
        silt_buf_printf(&t->sql, "make_timestamp(%" PRId64 ")", micros);
    } else {
        put(t, "'");
        if (silt_type_is_float(type)) {
            silt_value_print(value, 0, NULL, &t->sql);
        } else {
            silt_print_decimal(silt_column_int(value, 0), type->scale, &t->sql);
        }
        put(t, "'");
    }
}

/* The first argument of a partial kernel: NULL in the rows that a guard has settled. */
static void put_guarded(silt_translation *t, const silt_expr *kernel) {
    silt_guards guards = t->guards;
    bool any = false;
    for (size_t i = 0; i < guards.count; i++) {
        if (!silt_guard_applies(&guards, i, kernel)) continue;
        put(t, any ? " WHEN " : "CASE WHEN ");
        silt_translate_expr(t, guards.items[i].condition);
        put(t, guards.items[i].settles_if ? " IS TRUE THEN NULL" : " IS FALSE THEN NULL");
        any = true;
    }
    put(t, any ? " ELSE " : "");
    silt_translate_expr(t, kernel->args.items[0]);
    put(t, any ? " END" : "");
}

/* Calls with one signature share a function. Types are interned, so their addresses tell. */
static void put_kernel(silt_translation *t, const silt_expr *expr) {
    SILT_LOCAL(silt_buf) signature = {0};
    silt_buf_printf(&signature, "%p %d %p", (const void *)expr->function, (int)expr->mode,
                    (const void *)expr->type);
    SILT_EACH(arg, &expr->args) silt_buf_printf(&signature, " %p", (const void *)(*arg)->type);
    silt_map_entry *entry = silt_map_entry_for(&t->signatures, silt_buf_slice(&signature));
    size_t index = (size_t)(entry - t->signatures.entries.items);
    if (index == t->kernels.count) SILT_PUSH(&t->kernels, expr);
    bool is_partial = silt_expr_is_partial(expr);
    silt_buf_printf(&t->sql, "%ssilt_kernel_%zu_%zu(", is_partial ? "list_extract([" : "",
                    t->number, index);
    if (is_partial) {
        put_guarded(t, expr);
    } else {
        silt_translate_expr(t, expr->args.items[0]);
    }
    put(t, expr->args.count > 1 ? ", " : "");
    put_list(t, &expr->args, 1, ", ");
    put(t, is_partial ? ")], 1)" : ")");
}

/* Whether DuckDB's cast gives what silt_sql_cast would. */
static bool is_native_cast(const silt_type *from, const silt_type *to, silt_cast_mode mode) {
    if (silt_type_is_nested(from) || silt_type_is_nested(to)) return false;
    duck_type_id from_id = silt_duck_type_id(from), to_id = silt_duck_type_id(to);
    if (from->storage == SILT_BYTES) {
        return from_id == to_id && (mode == SILT_CAST_ASSIGN || to->precision == SILT_UNBOUNDED);
    }
    if (silt_type_widens_to(from, to)) return from_id == to_id || !silt_type_is_timestamp(from);
    if (silt_type_is_integer(from) && silt_type_is_float(to)) return true;
    if (from->kind == SILT_DECIMAL && to->kind == SILT_DOUBLE) return from->precision <= 18;
    if (silt_type_is_integer(from) && to->kind == SILT_DECIMAL) {
        static const int32_t digits[] = {3, 5, 10, 19};
        return to->precision - to->scale >= digits[from->kind - SILT_TINYINT];
    }
    if (from->kind == SILT_DATE) return to->kind == SILT_TIMESTAMP && to_id == DUCK_TIMESTAMP;
    return from->kind == SILT_TIMESTAMP && from_id == DUCK_TIMESTAMP && to->kind == SILT_DATE;
}

static void put_cast(silt_translation *t, const silt_expr *cast) {
    const silt_expr *arg = cast->args.items[0];
    if (arg->type != silt_null_type() && !is_native_cast(arg->type, cast->type, cast->mode)) {
        put_kernel(t, cast);
        return;
    }
    put(t, "CAST(");
    if (arg->type == silt_null_type()) {
        put(t, "NULL");
    } else {
        silt_translate_expr(t, arg);
    }
    end_cast(t, cast->type);
}

static void put_template(silt_translation *t, const char *sql, const silt_expr *call) {
    for (const char *c = sql; *c; c++) {
        if (*c != '$') {
            silt_buf_add_char(&t->sql, *c);
        } else if (*++c == '[') {
            const char *end = strchr(c, ']');
            SILT_AUTO_FREE char *separator = silt_strndup(c + 1, (size_t)(end - c - 1));
            put_list(t, &call->args, 0, separator);
            c = end;
        } else if (*c == '+') {
            put_list(t, &call->args, 1, ", ");
        } else if (*c == 'D') {
            put(t, call->distinct ? "DISTINCT " : "");
        } else {
            silt_translate_expr(t, call->args.items[*c - '1']);
        }
    }
}

void silt_translate_order(silt_translation *t, const silt_sort_keys *order) {
    SILT_EACH(key, order) {
        put(t, key == order->items ? " ORDER BY " : ", ");
        silt_translate_expr(t, key->expr);
        put(t, key->descending ? " DESC" : " ASC");
        put(t, key->nulls_first ? " NULLS FIRST" : " NULLS LAST");
    }
}

static void put_window(silt_translation *t, const silt_window *window) {
    static const char *const edges[] = {"UNBOUNDED PRECEDING", " PRECEDING", "CURRENT ROW",
                                        " FOLLOWING", "UNBOUNDED FOLLOWING"};
    put(t, window->partition.count ? " OVER (PARTITION BY " : " OVER (");
    put_list(t, &window->partition, 0, ", ");
    silt_translate_order(t, &window->order);
    for (size_t i = 0; i < 2 && window->frame != SILT_FRAME_DEFAULT; i++) {
        put(t, i                                  ? " AND "
               : window->frame == SILT_FRAME_ROWS ? " ROWS BETWEEN "
                                                  : " RANGE BETWEEN ");
        if (window->offsets[i]) {
            put(t, window->offsets_are_millis ? "to_microseconds(1000 * " : "(");
            silt_translate_expr(t, window->offsets[i]);
            put(t, ")");
        }
        put(t, edges[window->edges[i]]);
    }
    put(t, ")");
}

/* DuckDB's optimiser compares each operand with each other. So those of a long list go in groups,
 * which it cannot see into. */
static void put_junction(silt_translation *t, const silt_expr *call) {
    enum { LONG_LIST = 1024, GROUP = 128 };
    silt_guards outer = t->guards;
    bool is_or = strcmp(call->function->name, "OR") == 0;
    size_t grouped = 0; /* in the group that is open */
    SILT_EACH(operand, &call->args) {
        bool is_hidden = call->args.count > LONG_LIST && (is_or || !silt_expr_may_join(*operand));
        if (grouped == GROUP || (grouped && !is_hidden)) {
            put(t, ", NULL)");
            grouped = 0;
        }
        put(t, operand == call->args.items ? "(" : is_or ? " OR " : " AND ");
        if (is_hidden && grouped++ == 0) put(t, "COALESCE(");
        t->guards.operand = *operand;
        silt_translate_expr(t, *operand);
        silt_guards_add(&t->guards, *operand, is_or);
    }
    put(t, grouped ? ", NULL))" : ")");
    t->guards = outer;
}

static void put_call(silt_translation *t, const silt_expr *call) {
    const silt_function *function = call->function;
    if (function->kernel) {
        put_kernel(t, call);
        return;
    }
    if (strcmp(function->name, "AND") == 0 || strcmp(function->name, "OR") == 0) {
        put_junction(t, call);
        return;
    }
    bool is_test = call->type->kind == SILT_BOOLEAN;
    put(t, is_test ? "(" : "CAST(");
    const char *sql = call->window && function->sql_over ? function->sql_over : function->sql;
    if (function->sql_for_floats && silt_type_is_float(call->args.items[0]->type)) {
        sql = function->sql_for_floats;
    }
    put_template(t, sql, call);
    if (call->filter) {
        put(t, " FILTER (WHERE ");
        silt_translate_expr(t, call->filter);
        put(t, ")");
    }
    if (call->window) put_window(t, call->window);
    if (is_test) {
        put(t, ")");
    } else {
        end_cast(t, call->type);
    }
}

static void put_case(silt_translation *t, const silt_exprs *args) {
    put(t, "(CASE");
    for (size_t i = 0; i < args->count; i++) {
        put(t, i + 1 == args->count ? " ELSE " : i % 2 ? " THEN " : " WHEN ");
        silt_translate_expr(t, args->items[i]);
    }
    put(t, " END)");
}

static void put_row(silt_translation *t, const silt_exprs *fields) {
    for (size_t i = 0; i < fields->count; i++) {
        silt_buf_printf(&t->sql, "%sf%zu: ", i ? ", " : "{", i);
        silt_translate_expr(t, fields->items[i]);
    }
    put(t, "}");
}

static void put_subquery(silt_translation *t, const silt_expr *expr) {
    put(t, expr->kind == SILT_EXPR_EXISTS ? "(EXISTS " : "(");
    if (expr->kind == SILT_EXPR_ANY) {
        put(t, "(");
        put_list(t, &expr->args, 0, ", ");
        silt_buf_printf(&t->sql, ") %s ANY ", expr->function->name);
    }
    put(t, "(");
    silt_translate_node(t, expr->query);
    put(t, "))");
}

typedef enum { EQUAL, NULL_IN_VALUES, NULL_IN_ROW } match_kind;

/* Whether some row of the subquery equals the values or, but for NULLs on one side, might. */
static void put_match(silt_translation *t, const silt_expr *expr, match_kind kind) {
    const silt_plan_columns *columns = &expr->query->columns;
    put(t, "EXISTS (FROM (");
    silt_translate_node(t, expr->query);
    put(t, kind == EQUAL ? ") WHERE (TRUE" : ") WHERE (FALSE");
    for (size_t i = 0; kind != EQUAL && i < columns->count; i++) {
        put(t, " OR (");
        if (kind == NULL_IN_VALUES) silt_translate_expr(t, expr->args.items[i]);
        if (kind == NULL_IN_ROW) silt_buf_printf(&t->sql, "c%" PRIu32, columns->items[i].id);
        put(t, ") IS NULL");
    }
    for (size_t i = 0; i < columns->count; i++) {
        put(t, i ? " AND (" : ") AND ((");
        silt_translate_expr(t, expr->args.items[i]);
        silt_buf_printf(&t->sql, ") = c%" PRIu32, columns->items[i].id);
    }
    put(t, kind == EQUAL ? "))" : ") IS NULL)");
}

/* With several columns DuckDB's IN is unknown at any NULL, even where another column differs. The
 * two sides are asked for apart, so that only rows with a NULL are paired one by one. */
static void put_row_in(silt_translation *t, const silt_expr *expr) {
    put(t, "(CASE WHEN ");
    put_match(t, expr, EQUAL);
    put(t, " THEN TRUE WHEN ");
    put_match(t, expr, NULL_IN_VALUES);
    put(t, " OR ");
    put_match(t, expr, NULL_IN_ROW);
    put(t, " THEN NULL ELSE FALSE END)");
}

/* What is computed over other rows than this one must not see this one's guards. */
static void put_unguarded(silt_translation *t, const silt_expr *expr) {
    silt_guards guards = t->guards;
    t->guards.count = 0;
    silt_translate_expr(t, expr);
    t->guards = guards;
}

void silt_translate_expr(silt_translation *t, const silt_expr *expr) {
    if (t->sql.size > SILT_MAX_TRANSLATION_BYTES) return;
    if (t->guards.count && (expr->query || expr->window)) {
        put_unguarded(t, expr);
        return;
    }
    switch (expr->kind) {
    case SILT_EXPR_CONSTANT:
        put(t, "CAST(");
        put_value(t, expr->value);
        end_cast(t, expr->type);
        break;
    case SILT_EXPR_COLUMN: silt_buf_printf(&t->sql, "c%" PRIu32, expr->column); break;
    case SILT_EXPR_CALL: put_call(t, expr); break;
    case SILT_EXPR_CAST: put_cast(t, expr); break;
    case SILT_EXPR_CASE: put_case(t, &expr->args); break;
    case SILT_EXPR_ROW: put_row(t, &expr->args); break;
    case SILT_EXPR_FIELD:
        put(t, "struct_extract(");
        silt_translate_expr(t, expr->args.items[0]);
        silt_buf_printf(&t->sql, ", 'f%" PRIu32 "')", expr->column);
        break;
    case SILT_EXPR_SUBQUERY:
    case SILT_EXPR_EXISTS: put_subquery(t, expr); break;
    case SILT_EXPR_ANY: (expr->args.count > 1 ? put_row_in : put_subquery)(t, expr); break;
    }
}

/* Windows of time: TUMBLE, HOP and CUMULATE as table functions, and the first two in GROUP BY.
 *
 * They need no node of their own. A row's window is its end, computed by a kernel, and the other
 * columns follow from that; where windows overlap, a list of ends is unnested. Streaming mode knows
 * a window by these kernels. As in Flink, windows lie on the session's wall clock. */
#include "base/calendar.h"
#include "column/text.h"
#include "sql/function/kernels.h"
#include "sql/plan/binder.h"

enum { MAX_WINDOWS_PER_ROW = 10000 };
enum { TIME, SIZE, STEP, OFFSET }; /* the kernels' arguments */

#define MAX_SPAN_MS (SILT_DAY_SECONDS * 366000 * 1000)

static int64_t wall_ms(const silt_call *call, size_t row) {
    silt_moment moment = silt_column_moment(call->args[TIME], row);
    if (call->args[TIME]->type->kind == SILT_TIMESTAMP_LTZ) {
        moment.seconds += silt_zone_offset(call->zone, moment.seconds);
    }
    return moment.seconds * 1000 + moment.nanos / 1000000;
}

static int64_t align(const silt_call *call, size_t row, int64_t time_ms, size_t period) {
    return time_ms - silt_floor_mod(time_ms - silt_call_int(call, OFFSET, row),
                                    silt_call_int(call, period, row));
}

static silt_status give_ms(silt_column *out, int64_t time_ms) {
    SILT_APPEND(int64_t, out, time_ms * 1000);
    return SILT_OK;
}

static silt_status tumble_end(const silt_call *call, size_t row, silt_column *out,
                              silt_error *err) {
    (void)err;
    return give_ms(out,
                   align(call, row, wall_ms(call, row), SIZE) + silt_call_int(call, SIZE, row));
}

static silt_status list_ends(const silt_call *call, size_t row, size_t period, silt_column *out) {
    int64_t time_ms = wall_ms(call, row), step = silt_call_int(call, STEP, row);
    int64_t last = align(call, row, time_ms, period) + silt_call_int(call, SIZE, row);
    for (int64_t end = last - silt_floor_div(last - time_ms - 1, step) * step; end <= last;
         end += step) {
        give_ms(out->children[0], end);
    }
    silt_column_end_value(out);
    return SILT_OK;
}

static silt_status hop_ends(const silt_call *call, size_t row, silt_column *out, silt_error *err) {
    (void)err;
    return list_ends(call, row, STEP, out);
}

static silt_status cumulate_ends(const silt_call *call, size_t row, silt_column *out,
                                 silt_error *err) {
    (void)err;
    return list_ends(call, row, SIZE, out);
}

static silt_status start_of(const silt_call *call, size_t row, silt_column *out, silt_error *err) {
    (void)err;
    return give_ms(out, wall_ms(call, row) - silt_call_int(call, SIZE, row));
}

static silt_status cumulate_start(const silt_call *call, size_t row, silt_column *out,
                                  silt_error *err) {
    (void)err;
    return give_ms(out, align(call, row, wall_ms(call, row) - 1, SIZE));
}

static silt_status time_of(const silt_call *call, size_t row, silt_column *out, silt_error *err) {
    (void)err;
    int64_t last_ms = wall_ms(call, row) - 1, seconds = silt_floor_div(last_ms, 1000);
    if (out->type->kind == SILT_TIMESTAMP_LTZ) {
        last_ms += 1000 * (silt_zone_instant(call->zone, seconds) - seconds);
    }
    return give_ms(out, last_ms);
}

static silt_status refuse_each(const silt_call *call, size_t row, silt_column *out,
                               silt_error *err) {
    (void)call, (void)row, (void)out;
    return silt_fail(err, SILT_EINVALID, "HOP_START and the like need the same HOP in GROUP BY");
}

static const silt_function tumble_end_function = {.name = "TUMBLE", .kernel = tumble_end},
                           hop_ends_function = {.name = "HOP", .kernel = hop_ends},
                           cumulate_ends_function = {.name = "CUMULATE", .kernel = cumulate_ends},
                           start_function = {.name = "WINDOW_START", .kernel = start_of},
                           cumulate_start_function = {.name = "CUMULATE_START",
                                                      .kernel = cumulate_start},
                           each_function = {.name = "EACH", .kernel = refuse_each};
const silt_function silt_window_time_function = {.name = "WINDOW_TIME", .kernel = time_of};

bool silt_function_ends_windows(const silt_function *function) {
    return function == &tumble_end_function || function == &hop_ends_function ||
           function == &cumulate_ends_function;
}

typedef struct {
    const char *kind;
    size_t at;
    silt_expr *time;
    int64_t size, step, offset;
} window;

static bool is(const window *w, const char *kind) {
    return strcmp(w->kind, kind) == 0;
}

static silt_expr *call(silt_binder *b, const window *w, const silt_function *function,
                       const silt_type *type, silt_expr *time) {
    silt_expr *expr = silt_expr_new(b, SILT_EXPR_CALL, type, w->at,
                                    SILT_EXPRS(time, silt_expr_bigint(b, w->size, w->at),
                                               silt_expr_bigint(b, w->step, w->at),
                                               silt_expr_bigint(b, w->offset, w->at)));
    expr->function = function;
    return expr;
}

static const silt_type *edge_type(void) {
    return silt_type_sized(SILT_TIMESTAMP, 3);
}

/* One end, or a list of them. */
static silt_expr *bind_ends(silt_binder *b, const window *w) {
    b->plan->has_windows = true;
    if (is(w, "TUMBLE")) return call(b, w, &tumble_end_function, edge_type(), w->time);
    return call(b, w, is(w, "HOP") ? &hop_ends_function : &cumulate_ends_function,
                silt_type_array(edge_type()), w->time);
}

static silt_expr *bind_start(silt_binder *b, const window *w, silt_expr *end) {
    return call(b, w, is(w, "CUMULATE") ? &cumulate_start_function : &start_function, edge_type(),
                end);
}

static silt_expr *bind_last_moment(silt_binder *b, const window *w, silt_expr *end) {
    return call(b, w, &silt_window_time_function, silt_type_sized(w->time->type->kind, 3), end);
}

static int64_t bind_span(silt_binder *b, const silt_ast_expr *ast, bool is_offset) {
    silt_scope no_names = {.no_aggregates = "a window", .no_windows = "a window"};
    silt_interval interval = silt_bind_interval(b, &no_names, ast);
    const silt_column *value =
        interval.amount && !interval.in_months ? silt_expr_fold(b, interval.amount) : NULL;
    int64_t span = value ? (int64_t)silt_column_int(value, 0) : 0;
    if (value && span > (is_offset ? -MAX_SPAN_MS : 0) && span < MAX_SPAN_MS) return span;
    if (SILT_BIND_FAIL(b, ast->at, "a window needs a constant%s interval of days or less here",
                       is_offset ? "" : ", positive")) {
        SILT_BIND_CURE(b, "write one such as INTERVAL '10' MINUTE");
    }
    return 1;
}

/* `spans` are [step,] size [, offset]. */
static window bind_window(silt_binder *b, const char *kind, size_t at, silt_expr *time,
                          silt_ast_expr *const *spans, size_t count) {
    window w = {kind, at, time, 1, 1, 0};
    size_t needed = is(&w, "TUMBLE") ? 1 : 2;
    if (count < needed || count > needed + 1) {
        SILT_BIND_FAIL(b, at, "%s takes a time, %sa size and maybe an offset", kind,
                       needed == 1     ? ""
                       : is(&w, "HOP") ? "a slide, "
                                       : "a step, ");
        return w;
    }
    if (!silt_type_is_timestamp(time->type)) {
        SILT_BIND_FAIL(b, time->at, "a window needs a TIMESTAMP or TIMESTAMP_LTZ, not %s",
                       silt_type_in_message(time->type));
    }
    w.step = bind_span(b, spans[0], false);
    w.size = bind_span(b, spans[needed - 1], false);
    if (count > needed) w.offset = bind_span(b, spans[needed], true);
    if (w.size / w.step > MAX_WINDOWS_PER_ROW) {
        SILT_BIND_FAIL(b, at, "each row would be in more than the limit of %d windows",
                       MAX_WINDOWS_PER_ROW);
    } else if (is(&w, "CUMULATE") && w.size % w.step) {
        SILT_BIND_FAIL(b, at, "the size of CUMULATE must be a multiple of its step");
    }
    return w;
}

/* Joins each row with its ends, which are the last column. */
static silt_node *spread(silt_binder *b, silt_node *input, silt_expr *ends) {
    silt_node *unnest = silt_node_new(b, SILT_NODE_UNNEST, NULL);
    SILT_ARENA_PUSH(b->arena, &unnest->exprs, ends);
    silt_node *join = silt_node_new(b, SILT_NODE_JOIN, input);
    SILT_ARENA_PUSH(b->arena, &join->inputs, unnest);
    SILT_EACH(column, &input->columns) SILT_ARENA_PUSH(b->arena, &join->columns, *column);
    SILT_ARENA_PUSH(b->arena, &join->columns,
                    silt_node_add_column(b, unnest, "window_end", edge_type()));
    return join;
}

silt_node *silt_bind_window_table(silt_binder *b, const silt_ast_from *from, silt_scope *outer) {
    silt_scope scope = {.outer = outer, .no_aggregates = "a window", .no_windows = "a window"};
    silt_node *rows = silt_bind_from(b, from->left, &scope), *node = NULL;
    window w = bind_window(b, from->window, from->at, silt_bind_expr(b, &scope, from->time),
                           from->spans.items, from->spans.count);
    if (b->report.failed) return rows;
    silt_expr *ends = bind_ends(b, &w);
    if (is(&w, "TUMBLE")) {
        silt_expr *is_null = silt_bind_apply(b, "IS NULL", w.at, SILT_EXPRS(w.time));
        silt_expr *has_time = silt_bind_apply(b, "NOT", w.at, SILT_EXPRS(is_null));
        bool is_timed = rows->kind == SILT_NODE_WATERMARK &&
                        rows->columns.items[rows->index].id == w.time->column;
        node = silt_node_extend(b, is_timed ? rows : silt_node_filter(b, rows, has_time));
        silt_node_compute(b, node, "window_end", ends);
    } else {
        node = spread(b, rows, ends);
    }
    silt_expr *end = silt_expr_column(b, node->columns.items[node->columns.count - 1], w.at);
    silt_node *project = silt_node_extend(b, rows);
    project->inputs.items[0] = node;
    silt_node_compute(b, project, "window_start", bind_start(b, &w, end));
    silt_node_compute(b, project, "window_end", end);
    silt_node_compute(b, project, "window_time", bind_last_moment(b, &w, end));
    return project;
}

/* GROUP BY TUMBLE(...) groups by the end, and TUMBLE_START(...) is computed from an equal one. */
silt_expr *silt_bind_window_call(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    static const char *const parts[] = {"", "_END", "_START", "_ROWTIME", "_PROCTIME"};
    const char *kind = silt_starts_with(ast->name, "HOP") ? "HOP" : "TUMBLE";
    size_t part = 0;
    if (!silt_starts_with(ast->name, kind) || !ast->args.count) return NULL;
    while (part < SILT_COUNT(parts) && strcmp(ast->name + strlen(kind), parts[part]) != 0) part++;
    if (part == SILT_COUNT(parts)) return NULL;
    window w = bind_window(b, kind, ast->at, silt_bind_expr(b, scope, ast->args.items[0]),
                           ast->args.items + 1, ast->args.count - 1);
    if (b->report.failed) return silt_expr_null(b, ast->at);
    silt_expr *end = bind_ends(b, &w);
    if (is(&w, "HOP")) end = call(b, &w, &each_function, edge_type(), end);
    return part < 2 ? end : part == 2 ? bind_start(b, &w, end) : bind_last_moment(b, &w, end);
}

silt_expr *silt_bind_window_key(silt_binder *b, silt_expr *key, silt_node **input) {
    if (key->function != &each_function) return key;
    *input = spread(b, *input, key->args.items[0]);
    return silt_expr_column(b, (*input)->columns.items[(*input)->columns.count - 1], key->at);
}

/* Literals and intervals. */
#include <ctype.h>

#include "base/options.h"
#include "base/utf8.h"
#include "column/text.h"
#include "sql/plan/special.h"

static const silt_type *number_type(silt_binder *b, const silt_ast_expr *ast) {
    bool ends_in_point = ast->text.data[ast->text.size - 1] == '.';
    const char *text = silt_arena_copy(b->arena, ast->text.data, ast->text.size - ends_in_point);
    if (strpbrk(text, "eE")) return silt_type_of(SILT_DOUBLE);
    int64_t value = 0;
    silt_error ignored;
    if (!strchr(text, '.') && silt_parse_int(text, &value, &ignored) == SILT_OK) {
        return silt_type_of(value >= INT32_MIN && value <= INT32_MAX ? SILT_INT : SILT_BIGINT);
    }
    const char *digits = text + (*text == '-'), *point = strchrnul(digits, '.');
    size_t whole = (size_t)(point - digits), scale = *point ? strlen(point + 1) : 0;
    if (whole + scale > 38) whole -= strspn(digits, "0");
    if (whole + scale > 38) {
        if (SILT_BIND_FAIL(b, ast->at, "the number has more than 38 digits")) {
            SILT_BIND_CURE(b, "add E0 to make it a DOUBLE");
        }
        return silt_type_of(SILT_DOUBLE);
    }
    return silt_type_decimal((int32_t)SILT_MAX(whole + scale, 1), (int32_t)scale);
}

static const silt_type *literal_type(const silt_ast_expr *ast) {
    silt_kind kind = ast->type->kind;
    if (kind == SILT_CHAR) return silt_type_sized(kind, (int32_t)silt_utf8_length(ast->text));
    if (kind == SILT_BINARY) return silt_type_sized(kind, (int32_t)ast->text.size);
    if (kind != SILT_TIME && !silt_type_is_timestamp(ast->type)) return ast->type;
    silt_slice text = silt_slice_trim(ast->text);
    const char *point = memchr(text.data, '.', text.size);
    int32_t digits = point ? (int32_t)(text.data + text.size - point - 1) : 0;
    return silt_type_sized(kind, SILT_MIN(digits, kind == SILT_TIME ? 3 : 9));
}

silt_expr *silt_bind_literal(silt_binder *b, const silt_ast_expr *ast) {
    const silt_type *type = ast->kind == SILT_AST_NUMBER ? number_type(b, ast) : literal_type(ast);
    silt_column *value = silt_column_new(type, 1);
    silt_error cause;
    if (type->storage == SILT_BYTES) {
        silt_column_add_bytes(value, ast->text);
    } else if (!silt_report_check(&b->report, ast->at,
                                  silt_value_parse(value, ast->text, NULL, &cause), &cause)) {
        silt_column_add_null(value);
    } else if (type->kind == SILT_DOUBLE && SILT_VALUES(double, value)[0] == 0) {
        SILT_VALUES(double, value)[0] = 0; /* to Flink -0E0 has no sign */
    }
    return silt_expr_constant(b, value, ast->at);
}

typedef struct {
    const char *name;
    bool in_months;
    int64_t size;
    char separator; /* before it in a literal such as '1 02:03:04'; 0 if it can only come first */
} unit;

static const unit units[] = {
    {"QUARTER", true, 3, 0},       {"YEAR", true, 12, 0},        {"MONTH", true, 1, '-'},
    {"WEEK", false, 604800000, 0}, {"DAY", false, 86400000, 0},  {"HOUR", false, 3600000, ' '},
    {"MINUTE", false, 60000, ':'}, {"SECOND", false, 1000, ':'}, {"MILLISECOND", false, 1, 0},
};

static const unit *find_unit(silt_binder *b, const char *name, size_t at) {
    for (size_t i = 0; i < SILT_COUNT(units); i++) {
        if (strcmp(units[i].name, name) == 0) return &units[i];
    }
    silt_report_at(&b->report, at, SILT_EUNSUPPORTED, "an interval in %s is not supported", name);
    return units;
}

static silt_interval make_interval(silt_expr *amount, const unit *finest) {
    return (silt_interval){amount, finest->in_months, finest->size % 86400000 == 0};
}

/* Reads the fields from `first` to `last`. False if the text does not have just those. */
static bool parse_interval(const char *text, const unit *first, const unit *last, int64_t *out) {
    bool negative = *text == '-';
    text += *text == '-' || *text == '+';
    int64_t total = 0;
    for (const unit *field = first; field <= last; field++) {
        if (field > first && (!field->separator || *text++ != field->separator)) return false;
        size_t digits = strspn(text, "0123456789");
        if (digits == 0 || digits > 9) return false;
        int64_t part = strtoll(text, NULL, 10) * field->size;
        if (field > first && part >= field[-1].size) return false;
        total += part;
        text += digits;
    }
    if (*text == '.' && last->size == 1000) {
        for (int64_t worth = 100; isdigit((unsigned char)*++text); worth /= 10) {
            total += (*text - '0') * worth;
        }
    }
    *out = negative ? -total : total;
    return first <= last && !*text;
}

static silt_interval bind_interval_literal(silt_binder *b, const silt_ast_expr *ast) {
    const unit *first = find_unit(b, ast->unit, ast->at);
    const unit *last = ast->name ? find_unit(b, ast->name, ast->at) : first;
    silt_slice text = silt_slice_trim(ast->text);
    int64_t amount = 0;
    if (!parse_interval(silt_arena_copy(b->arena, text.data, text.size), first, last, &amount)) {
        SILT_BIND_FAIL(b, ast->at, "'%.*s' is not an interval of %s%s%s", SILT_SLICE_ARGS(text),
                       first->name, ast->name ? " TO " : "", ast->name ? ast->name : "");
    }
    return make_interval(silt_expr_bigint(b, amount, ast->at), last);
}

static silt_expr *times(silt_binder *b, silt_expr *count, silt_expr *amount) {
    if (!silt_type_is_integer(count->type) && count->type != silt_null_type()) {
        SILT_BIND_FAIL(b, count->at, "an interval is counted in integers, not %s",
                       silt_type_in_message(count->type));
    }
    return silt_bind_arithmetic(b, '*', count->at, count, amount);
}

silt_interval silt_interval_of(silt_binder *b, silt_expr *count, const char *unit_name) {
    const unit *found = find_unit(b, unit_name, count->at);
    return make_interval(times(b, count, silt_expr_bigint(b, found->size, count->at)), found);
}

bool silt_ast_is_interval(const silt_ast_expr *ast) {
    if (ast->kind != SILT_AST_CALL) return ast->kind == SILT_AST_INTERVAL;
    if (ast->unit && strcmp(ast->name, "-") == 0) return true;
    silt_ast_expr *const *args = ast->args.items;
    if (strcmp(ast->name, "unary -") == 0) return silt_ast_is_interval(args[0]);
    if (ast->args.count != 2 || ast->name[1]) return false;
    switch (*ast->name) {
    case '+':
    case '-': return silt_ast_is_interval(args[1]) && silt_ast_is_interval(args[0]);
    case '*': return silt_ast_is_interval(args[1]) || silt_ast_is_interval(args[0]);
    default: return false;
    }
}

silt_interval silt_bind_interval(silt_binder *b, silt_scope *scope, const silt_ast_expr *ast) {
    if (!silt_ast_is_interval(ast)) return (silt_interval){0};
    if (ast->kind == SILT_AST_INTERVAL) return bind_interval_literal(b, ast);
    if (ast->unit) return silt_bind_time_difference(b, scope, ast);
    size_t side = silt_ast_is_interval(ast->args.items[0]) ? 0 : 1;
    silt_interval result = silt_bind_interval(b, scope, ast->args.items[side]);
    if (ast->args.count == 1) {
        result.amount = silt_bind_apply(b, ast->name, ast->at, SILT_EXPRS(result.amount));
    } else if (*ast->name == '*') {
        result.amount = times(b, silt_bind_arg(b, scope, ast, 1 - side), result.amount);
    } else {
        silt_interval other = silt_bind_interval(b, scope, ast->args.items[1]);
        if (other.in_months != result.in_months &&
            SILT_BIND_FAIL(b, ast->at, "an interval cannot have both months and days")) {
            SILT_BIND_CURE(b, "add them to the date or time one after the other");
        }
        result.amount = silt_bind_arithmetic(b, *ast->name, ast->at, result.amount, other.amount);
        result.whole_days &= other.whole_days;
    }
    return result;
}

silt_expr *silt_bind_shift(silt_binder *b, size_t at, silt_expr *time, silt_interval interval) {
    silt_kind kind = time->type->kind;
    if (!silt_type_is_temporal(time->type) || (kind == SILT_TIME && interval.in_months)) {
        if (SILT_BIND_FAIL(b, at, "cannot add this interval to %s",
                           silt_type_in_message(time->type))) {
            SILT_BIND_CURE(b, "CAST it to TIMESTAMP first");
        }
        return silt_expr_null(b, at);
    }
    return silt_expr_call(b, interval.in_months ? "add months" : "add millis", time->type, at,
                          SILT_EXPRS(time, interval.amount));
}

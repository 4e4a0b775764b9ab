/* The table of functions. Names in lower case cannot be written in SQL: the binder calls them. */
#include <math.h>

#include "sql/function/kernels.h"

#define SQL(name_, parameters_, result_, sql_, ...)                                                \
    {.name = (name_), .parameters = (parameters_), .result = (result_), .sql = (sql_), __VA_ARGS__}
#define KERNEL(name_, parameters_, result_, kernel_, ...)                                          \
    SQL(name_, parameters_, result_, NULL, .kernel = silt_kernel_##kernel_, __VA_ARGS__)
#define MATH(name_, math_) KERNEL(name_, "d", 'd', math, .math = (math_))
#define AGGREGATE(...) SQL(__VA_ARGS__, .class = SILT_AGGREGATE)
#define ANALYTIC(...) SQL(__VA_ARGS__, .class = SILT_ANALYTIC)

const silt_function silt_functions[] = {
    /* Comparison and logic */
    SQL("=", "cc", 'b', "$1 = $2"),
    SQL("<>", "cc", 'b', "$1 <> $2"),
    SQL("<", "cc", 'b', "$1 < $2"),
    SQL("<=", "cc", 'b', "$1 <= $2"),
    SQL(">", "cc", 'b', "$1 > $2"),
    SQL(">=", "cc", 'b', "$1 >= $2"),
    SQL("IS DISTINCT FROM", "cc", 'b', "$1 IS DISTINCT FROM $2"),
    SQL("BETWEEN", "ccc", 'b', "$1 BETWEEN $2 AND $3"),
    SQL("BETWEEN SYMMETRIC", "ccc", 'b', "$1 BETWEEN $2 AND $3 OR $1 BETWEEN $3 AND $2"),
    SQL("IN", "cc*", 'b', "$1 IN ($+)"),
    SQL("LIKE", "ss", 'b', "$1 LIKE $2"),
    SQL("LIKE", "sss", 'b', "$1 LIKE $2 ESCAPE $3"),
    SQL("IS NULL", "a", 'b', "$1 IS NULL"),
    SQL("IS TRUE", "b", 'b', "$1 IS TRUE"),
    SQL("IS FALSE", "b", 'b', "$1 IS FALSE"),
    SQL("NOT", "b", 'b', "NOT $1"),
    /* These two short-circuit, which takes more than a template. */
    SQL("AND", "b*", 'b', NULL),
    SQL("OR", "b*", 'b', NULL),

    /* Conditions */
    SQL("COALESCE", "x*", 'x', "coalesce($[, ])"),
    SQL("IFNULL", "xx", 'x', "coalesce($1, $2)"),
    SQL("NULLIF", "xx", 'x', "nullif($1, $2)"),
    SQL("IF", "bxx", 'x', "CASE WHEN $1 THEN $2 ELSE $3 END"),
    KERNEL("GREATEST", "x*", 'x', greatest),
    KERNEL("LEAST", "x*", 'x', least),

    /* Arithmetic */
    SQL("add", NULL, 0, "$1 + $2"),
    SQL("subtract", NULL, 0, "$1 - $2"),
    SQL("multiply", NULL, 0, "$1 * $2"),
    SQL("divide", NULL, 0, "$1 / $2"),
    SQL("divide whole", NULL, 0, "$1 // $2"),
    SQL("modulo", NULL, 0, "$1 % $2"),
    KERNEL("exact add", NULL, 0, add),
    KERNEL("exact subtract", NULL, 0, subtract),
    KERNEL("exact multiply", NULL, 0, multiply),
    KERNEL("exact divide", NULL, 0, divide, .divides = true),
    KERNEL("exact modulo", NULL, 0, modulo, .divides = true),
    KERNEL("round", NULL, 0, round),
    SQL("floor", NULL, 0, "floor($1)"),
    SQL("ceil", NULL, 0, "ceil($1)"),
    SQL("unary -", "n", '1', "-$1"),
    SQL("unary +", "n", '1', "$1"),
    SQL("ABS", "n", '1', "abs($1)"),
    SQL("POWER", "dd", 'd', "pow($1, $2)"),
    SQL("ATAN2", "dd", 'd', "atan2($1, $2)"),
    SQL("DEGREES", "d", 'd', "degrees($1)"),
    SQL("RADIANS", "d", 'd', "radians($1)"),
    SQL("PI", "", 'd', "pi()"),
    SQL("E", "", 'd', "exp(1)"),
    SQL("RAND", "", 'd', "random()", .is_random = true),
    /* DuckDB fails outside their domains, where Flink gives NaN. */
    MATH("SQRT", sqrt),
    MATH("EXP", exp),
    MATH("LN", log),
    MATH("LOG", log),
    MATH("LOG2", log2),
    MATH("LOG10", log10),
    MATH("SIN", sin),
    MATH("COS", cos),
    MATH("TAN", tan),
    MATH("ASIN", asin),
    MATH("ACOS", acos),
    MATH("ATAN", atan),
    MATH("SINH", sinh),
    MATH("COSH", cosh),
    MATH("TANH", tanh),

    /* Text */
    SQL("||", "SS", 's', "$1 || $2"),
    SQL("CONCAT", "S*", 's', "$[ || ]"),
    SQL("CONCAT_WS", "sS*", 's', "concat_ws($[, ])"),
    SQL("CHAR_LENGTH", "s", 'i', "length($1)"),
    SQL("CHARACTER_LENGTH", "s", 'i', "length($1)"),
    SQL("UPPER", "s", 's', "upper(replace($1, chr(223), 'SS'))"),
    SQL("LOWER", "s", 's', "lower($1)"),
    SQL("BTRIM", "s", 's', "trim($1, ' ')"),
    SQL("BTRIM", "ss", 's', "trim($1, $2)"),
    SQL("LTRIM", "s", 's', "ltrim($1, ' ')"),
    SQL("LTRIM", "ss", 's', "ltrim($1, $2)"),
    SQL("RTRIM", "s", 's', "rtrim($1, ' ')"),
    SQL("RTRIM", "ss", 's', "rtrim($1, $2)"),
    SQL("POSITION", "ss", 'i', "instr($2, $1)"),
    SQL("LOCATE", "ss", 'i', "instr($2, $1)"),
    SQL("INSTR", "ss", 'i', "instr($1, $2)"),
    SQL("REPEAT", "si", 's', "repeat($1, $2)"),
    SQL("REGEXP", "ss", 'b', "regexp_matches($1, $2)"),
    SQL("REGEXP_EXTRACT", "ss", 's',
        "CASE WHEN regexp_matches($1, $2) THEN regexp_extract($1, $2) END"),
    SQL("MD5", "s", 's', "md5($1)"),
    SQL("SHA1", "s", 's', "sha1($1)"),
    SQL("SHA256", "s", 's', "sha256($1)"),
    SQL("TO_BASE64", "s", 's', "to_base64(encode($1))"),
    SQL("TO_BASE64", "y", 's', "to_base64($1)"),
    SQL("HEX", "s", 's', "hex(encode($1))"),
    SQL("HEX", "i", 's', "hex($1)"),
    SQL("UUID", "", 's', "uuid()", .is_random = true),
    KERNEL("SUBSTRING", "si", 's', substring),
    KERNEL("SUBSTRING", "sii", 's', substring),
    KERNEL("SUBSTR", "si", 's', substring),
    KERNEL("SUBSTR", "sii", 's', substring),
    KERNEL("LEFT", "si", 's', left),
    KERNEL("RIGHT", "si", 's', right),
    KERNEL("LPAD", "sis", 's', lpad),
    KERNEL("RPAD", "sis", 's', rpad),
    KERNEL("REPLACE", "sss", 's', replace),
    KERNEL("REVERSE", "s", 's', reverse),

    /* Time */
    KERNEL("add months", NULL, 0, add_months),
    KERNEL("add millis", NULL, 0, add_millis),
    SQL("epoch seconds", NULL, 0, "epoch_ms($1) // 1000"),
    SQL("EXTRACT", "w", 'l', "date_part('$U', $1)",
        .units = "YEAR ISOYEAR QUARTER MONTH WEEK DAY DOY ISODOW HOUR MINUTE SECOND"),
    SQL("YEAR", "t", 'l', "year($1)"),
    SQL("QUARTER", "t", 'l', "quarter($1)"),
    SQL("MONTH", "t", 'l', "month($1)"),
    SQL("WEEK", "t", 'l', "week($1)"),
    SQL("DAYOFYEAR", "t", 'l', "dayofyear($1)"),
    SQL("DAYOFMONTH", "t", 'l', "day($1)"),
    SQL("DAYOFWEEK", "t", 'l', "dayofweek($1) + 1"),
    SQL("HOUR", "w", 'l', "hour($1)"),
    SQL("MINUTE", "w", 'l', "minute($1)"),
    SQL("SECOND", "w", 'l', "second($1)"),
    SQL("FLOOR", "t", 'T', "date_trunc('$U', $1)",
        .units = "YEAR QUARTER MONTH DAY HOUR MINUTE SECOND MILLISECOND"),
    SQL("TIMESTAMPDIFF", "tt", 'i', "date_sub('$U', $1, $2)",
        .units = "YEAR QUARTER MONTH WEEK DAY HOUR MINUTE SECOND"),
    SQL("LAST_DAY", "t", 'D', "last_day($1)"),
    KERNEL("DATE_FORMAT", "ts", 's', date_format),
    KERNEL("FROM_UNIXTIME", "i", 's', from_unixtime),
    KERNEL("FROM_UNIXTIME", "is", 's', from_unixtime),
    KERNEL("TO_TIMESTAMP_LTZ", "ii", 'z', to_timestamp_ltz),

    /* Collections. To DuckDB a map is a list of rows, and the fields of a row are f0, f1... */
    SQL("array", NULL, 0, "[$[, ]]"),
    SQL("array element", NULL, 0, "CASE WHEN $2 > 0 THEN list_extract($1, $2) END"),
    KERNEL("map", NULL, 0, map),
    KERNEL("map element", NULL, 0, map_get),
    SQL("multiset", NULL, 0,
        "coalesce(list_transform(map_entries(list_histogram($1)), "
        "lambda entry: {f0: entry.key, f1: entry.value}), [])"),
    SQL("multiset elements", NULL, 0,
        "flatten(list_transform($1, "
        "lambda entry: list_transform(range(entry.f1), lambda n: entry.f0)))"),
    SQL("CARDINALITY", "L", 'i', "len($1)"),
    SQL("ARRAY_CONTAINS", "Ae", 'b',
        "CASE WHEN $1 IS NOT NULL THEN list_position($1, $2) IS NOT NULL END"),
    SQL("ARRAY_REVERSE", "A", '1', "list_reverse($1)"),
    SQL("MAP_KEYS", "M", 'K', "list_transform($1, lambda entry: entry.f0)"),
    SQL("MAP_VALUES", "M", 'V', "list_transform($1, lambda entry: entry.f1)"),

    /* Aggregates */
    AGGREGATE("COUNT", "", 'l', "count(*)"),
    AGGREGATE("COUNT", "a", 'l', "count($D$1)"),
    AGGREGATE("SUM", "n", '+', "sum($D$1)"),
    AGGREGATE("AVG", "f", '1', "avg($D$1)"),
    AGGREGATE("MIN", "a", '1', "min($1)"),
    AGGREGATE("MAX", "a", '1', "max($1)"),
    AGGREGATE("STDDEV", "f", '1', "stddev_samp($D$1)"),
    AGGREGATE("STDDEV_SAMP", "f", '1', "stddev_samp($D$1)"),
    AGGREGATE("STDDEV_POP", "f", '1', "stddev_pop($D$1)"),
    AGGREGATE("VARIANCE", "f", '1', "var_samp($D$1)"),
    AGGREGATE("VAR_SAMP", "f", '1', "var_samp($D$1)"),
    AGGREGATE("VAR_POP", "f", '1', "var_pop($D$1)"),
    AGGREGATE("LISTAGG", "s", 's', "string_agg($D$1, ',')"),
    AGGREGATE("LISTAGG", "ss", 's', "string_agg($D$1, $2)"),
    AGGREGATE("ARRAY_AGG", "a", 'A', "list($D$1)"),
    AGGREGATE("COLLECT", "a", 'A', "list($D$1)"), /* which the binder makes a multiset */
    AGGREGATE("FIRST_VALUE", "a", '1', "first($1)", .skips_nulls = true,
              .sql_over = "first_value($1 IGNORE NULLS)"),
    AGGREGATE("LAST_VALUE", "a", '1', "last($1)", .skips_nulls = true,
              .sql_over = "last_value($1 IGNORE NULLS)"),
    AGGREGATE("GROUPING", "a*", 'l', "grouping($[, ])"),
    AGGREGATE("GROUPING_ID", "a*", 'l', "grouping($[, ])"),

    ANALYTIC("ROW_NUMBER", "", 'l', "row_number()"),
    ANALYTIC("RANK", "", 'l', "rank()"),
    ANALYTIC("DENSE_RANK", "", 'l', "dense_rank()"),
    ANALYTIC("PERCENT_RANK", "", 'd', "percent_rank()"),
    ANALYTIC("CUME_DIST", "", 'd', "cume_dist()"),
    ANALYTIC("NTILE", "i", 'l', "ntile($1)"),
    ANALYTIC("LAG", "x", 'x', "lag($1)"),
    ANALYTIC("LAG", "xi", 'x', "lag($1, $2)"),
    ANALYTIC("LAG", "xix", 'x', "lag($1, $2, $3)"),
    ANALYTIC("LEAD", "x", 'x', "lead($1)"),
    ANALYTIC("LEAD", "xi", 'x', "lead($1, $2)"),
    ANALYTIC("LEAD", "xix", 'x', "lead($1, $2, $3)"),
};

const size_t silt_function_count = SILT_COUNT(silt_functions);

const silt_function *silt_function_find(const char *name) {
    for (size_t i = 0; i < silt_function_count; i++) {
        if (strcmp(silt_functions[i].name, name) == 0) return &silt_functions[i];
    }
    return NULL;
}

silt_status silt_function_run(const silt_call *call, const silt_type *type, silt_column **out,
                              silt_error *err) {
    SILT_AUTO(silt_column) result = silt_column_new(type, call->rows);
    for (size_t row = 0; row < call->rows; row++) {
        bool is_null = false;
        for (size_t i = 0; i < call->arg_count; i++) {
            is_null |= silt_column_is_null(call->args[i], row);
        }
        if (is_null) {
            silt_column_add_null(result);
        } else {
            SILT_TRY(call->function->kernel(call, row, result, err));
        }
    }
    *out = SILT_TAKE(result);
    return SILT_OK;
}

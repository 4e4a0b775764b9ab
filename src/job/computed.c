#include "job/computed.h"

#include "base/calendar.h"
#include "base/clock.h"
#include "base/options.h"
#include "base/suggest.h"
#include "base/utf8.h"
#include "column/action_text.h"
#include "column/cast.h"
#include "column/date_pattern.h"
#include "column/decimal.h"
#include "column/java_case.h"
#include "job/projection.h"

#define MAX_EPOCH_SECONDS (200000LL * 365 * SILT_DAY_SECONDS)

typedef silt_status bind_fn(silt_computation *self, const silt_type *input, silt_error *err);

/* Appends the results for a column, or for a function without input, one value. */
typedef silt_status apply_fn(const silt_computation *self, const silt_column *input,
                             silt_column *out, silt_error *err);

struct silt_computed_function {
    const char *name, *usage;
    bool has_input;
    size_t least_literals, most_literals;
    bind_fn *bind;
    apply_fn *apply;
};

/* The head of a loop over the rows that are not NULL; the others give NULL. */
#define EACH_VALUE(row, input, out) for (size_t row = 0; skip_nulls((input), &row, (out)); row++)

static bool skip_nulls(const silt_column *input, size_t *row, silt_column *out) {
    for (; *row < input->length && silt_column_is_null(input, *row); ++*row)
        silt_column_add_null(out);
    return *row < input->length;
}

static silt_status read_literal(const silt_computation *self, size_t index, int64_t least,
                                int64_t *out, silt_error *err) {
    const silt_strings *literals = &self->formula->literals;
    *out = -1;
    if (index >= literals->count) return SILT_OK;
    if (silt_parse_int(literals->items[index], out, err) == SILT_OK && *out >= least &&
        *out <= INT32_MAX)
        return SILT_OK;
    return silt_fail(err, SILT_EINVALID, "'%s' is not a whole number of at least %ld",
                     literals->items[index], least);
}

static silt_status refuse_input(const silt_computation *self, const silt_type *input,
                                const char *wanted, silt_error *err) {
    return silt_fail(err, SILT_EINVALID, "%s takes %s, and '%s' is %s",
                     self->formula->function->name, wanted, self->formula->input,
                     silt_type_name(silt_type_with_nullable(input, true)));
}

/* Dates and times. `first` is the precision of a time since the epoch. */

static silt_status bind_time(silt_computation *self, const silt_type *input, size_t precision_at,
                             silt_error *err) {
    SILT_TRY(read_literal(self, precision_at, 0, &self->first, err));
    if (self->first < 0 && silt_type_is_integer(input)) self->first = 0;
    if (self->first > 9 || self->first % 3 > 0) {
        return silt_fail_cure(err, SILT_EINVALID,
                              "use 0 for seconds, 3 for milliseconds, 6 for microseconds or 9",
                              "there is no precision %ld", self->first);
    }
    bool is_number = silt_type_is_integer(input) || (input->kind == SILT_DECIMAL && !input->scale);
    bool is_time = input->kind == SILT_DATE || silt_type_is_timestamp(input);
    if (silt_type_is_text(input) || (self->first < 0 ? is_time : is_number)) return SILT_OK;
    return refuse_input(self, input,
                        "a date, a timestamp or a text, or with a precision, a whole number", err);
}

/* The column as timestamps or dates, or with a precision as numbers. */
static silt_status parse_times(const silt_computation *self, const silt_column *input,
                               silt_column **out, silt_error *err) {
    if (!silt_type_is_text(input->type)) {
        *out = silt_column_ref(input);
        return SILT_OK;
    }
    const silt_type *type =
        self->first < 0 ? silt_type_sized(SILT_TIMESTAMP, 9) : silt_type_of(SILT_BIGINT);
    *out = silt_column_new(type, input->length);
    EACH_VALUE(row, input, *out) {
        SILT_TRY(silt_value_parse(*out, silt_column_bytes(input, row), NULL, err));
    }
    return SILT_OK;
}

static silt_status read_moment(const silt_computation *self, const silt_column *times, size_t row,
                               silt_moment *out, silt_error *err) {
    if (times->type->kind == SILT_DATE) {
        *out = (silt_moment){SILT_VALUES(int32_t, times)[row] * SILT_DAY_SECONDS, 0};
    } else if (self->first < 0) {
        *out = silt_column_moment(times, row);
    } else {
        silt_i128 ticks = silt_column_int(times, row), unit = silt_pow10((int32_t)self->first);
        silt_i128 rest = (ticks % unit + unit) % unit, seconds = (ticks - rest) / unit;
        if (seconds < -MAX_EPOCH_SECONDS || seconds > MAX_EPOCH_SECONDS)
            return silt_fail(err, SILT_EINVALID, "a time is out of range for its precision");
        *out = (silt_moment){(int64_t)seconds, (int32_t)(rest * (SILT_SECOND_NANOS / unit))};
    }
    return SILT_OK;
}

enum { YEAR, MONTH, DAY, HOUR, MINUTE, SECOND }; /* as in `functions` */

static size_t number_of(const silt_computed_function *function);

static silt_status bind_part(silt_computation *self, const silt_type *input, silt_error *err) {
    self->type = silt_type_of(SILT_INT);
    return bind_time(self, input, 0, err);
}

static int64_t part_of(int64_t seconds, size_t part) {
    int64_t second = silt_floor_mod(seconds, SILT_DAY_SECONDS);
    if (part >= HOUR)
        return part == HOUR ? second / 3600 : (part == MINUTE ? second / 60 : second) % 60;
    silt_date date = silt_date_of_days(silt_floor_div(seconds, SILT_DAY_SECONDS));
    return part == YEAR ? date.year : part == MONTH ? date.month : date.day;
}

static silt_status apply_part(const silt_computation *self, const silt_column *input,
                              silt_column *out, silt_error *err) {
    SILT_AUTO(silt_column) times = NULL;
    SILT_TRY(parse_times(self, input, &times, err));
    size_t part = number_of(self->formula->function);
    EACH_VALUE(row, times, out) {
        silt_moment moment = {0};
        SILT_TRY(read_moment(self, times, row, &moment, err));
        SILT_APPEND(int32_t, out, (int32_t)part_of(moment.seconds, part));
    }
    return SILT_OK;
}

static silt_status print_date(const silt_computation *self, silt_moment moment, silt_buf *out,
                              silt_error *err) {
    return silt_date_pattern_print(silt_slice_of(self->formula->literals.items[0]),
                                   SILT_DATE_LETTERS, moment, out, err);
}

static silt_status bind_format(silt_computation *self, const silt_type *input, silt_error *err) {
    SILT_LOCAL(silt_buf) trial = {0};
    SILT_TRY(print_date(self, (silt_moment){0}, &trial, err));
    return bind_time(self, input, 1, err);
}

static silt_status apply_format(const silt_computation *self, const silt_column *input,
                                silt_column *out, silt_error *err) {
    SILT_AUTO(silt_column) times = NULL;
    SILT_TRY(parse_times(self, input, &times, err));
    EACH_VALUE(row, times, out) {
        silt_moment moment = {0};
        SILT_TRY(read_moment(self, times, row, &moment, err));
        SILT_TRY(print_date(self, moment, &out->bytes, err));
        silt_column_end_value(out);
    }
    return SILT_OK;
}

static silt_status bind_now(silt_computation *self, const silt_type *input, silt_error *err) {
    (void)input, (void)err;
    self->type = silt_type_sized(SILT_TIMESTAMP, 3);
    return SILT_OK;
}

static silt_status apply_now(const silt_computation *self, const silt_column *input,
                             silt_column *out, silt_error *err) {
    (void)self, (void)input, (void)err;
    int64_t now_ms = silt_wall_ms(), seconds = now_ms / 1000;
    seconds += silt_zone_offset(silt_zone_local(), seconds);
    silt_column_add_moment(out, (silt_moment){seconds, (int32_t)(now_ms % 1000) * 1000000});
    return SILT_OK;
}

/* Text */

/* By UTF-16 units, with -1 for the end. Half of a pair becomes '?'. False if the text is short. */
static bool add_units(silt_slice text, int64_t begin, int64_t end, silt_buf *out) {
    int64_t unit = 0;
    for (size_t at = 0; at < text.size && (end < 0 || unit < end);) {
        size_t start = at;
        int64_t next = unit + (silt_utf8_next(text, &at) > 0xFFFF ? 2 : 1);
        if (unit >= begin && (end < 0 || next <= end)) {
            silt_buf_add(out, text.data + start, at - start);
        } else if (next > begin) {
            silt_buf_add_char(out, '?');
        }
        unit = next;
    }
    return unit >= SILT_MAX(begin, end);
}

static silt_status cut_texts(const silt_column *texts, int64_t begin, int64_t end, silt_column *out,
                             silt_error *err) {
    EACH_VALUE(row, texts, out) {
        silt_slice text = silt_column_bytes(texts, row);
        if (!add_units(text, begin, end, &out->bytes)) {
            return silt_fail(err, SILT_EINVALID, "'%.*s' is shorter than %ld",
                             SILT_SLICE_ARGS(silt_utf8_prefix(text, 100)), SILT_MAX(begin, end));
        }
        silt_column_end_value(out);
    }
    return SILT_OK;
}

/* Java's text for a BOOLEAN, and its length for a coarse TIMESTAMP, depend on the type in MySQL. */
static silt_status bind_substring(silt_computation *self, const silt_type *input, silt_error *err) {
    SILT_TRY(read_literal(self, 0, 0, &self->first, err));
    SILT_TRY(read_literal(self, 1, self->first + 1, &self->second, err));
    if (input->kind == SILT_BOOLEAN || silt_type_is_binary(input) || silt_type_is_nested(input))
        return refuse_input(self, input, "a text, a number, a date or a time", err);
    if (!silt_type_is_timestamp(input) || input->precision > 3 || self->second >= 0) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID, "add the end, such as 19 for whole seconds",
                          "a substring of a timestamp needs an end");
}

static silt_status apply_substring(const silt_computation *self, const silt_column *input,
                                   silt_column *out, silt_error *err) {
    if (silt_type_is_text(input->type))
        return cut_texts(input, self->first, self->second, out, err);
    SILT_AUTO(silt_column) texts = silt_column_new(out->type, input->length);
    silt_action_print_column(input, 6, texts);
    return cut_texts(texts, self->first, self->second, out, err);
}

static silt_status bind_text(silt_computation *self, const silt_type *input, silt_error *err) {
    return silt_type_is_text(input) ? SILT_OK : refuse_input(self, input, "a text", err);
}

static silt_status apply_case(const silt_computation *self, const silt_column *input,
                              silt_column *out, silt_error *err) {
    bool to_upper = strcmp(self->formula->function->name, "upper") == 0;
    EACH_VALUE(row, input, out) {
        SILT_TRY(silt_java_change_case(silt_column_bytes(input, row), to_upper, &out->bytes, err));
        silt_column_end_value(out);
    }
    return SILT_OK;
}

static silt_status apply_trim(const silt_computation *self, const silt_column *input,
                              silt_column *out, silt_error *err) {
    (void)self, (void)err;
    EACH_VALUE(row, input, out) {
        silt_slice text = silt_column_bytes(input, row);
        for (; text.size && (uint8_t)text.data[0] <= ' '; text.size--) text.data++;
        while (text.size && (uint8_t)text.data[text.size - 1] <= ' ') text.size--;
        silt_column_add_bytes(out, text);
    }
    return SILT_OK;
}

/* truncate and cast */

static silt_status bind_truncate(silt_computation *self, const silt_type *input, silt_error *err) {
    self->type = input;
    if (!silt_type_is_text(input) && !silt_type_is_integer(input) && input->kind != SILT_DECIMAL)
        return refuse_input(self, input, "an integer, a decimal or a text", err);
    return read_literal(self, 0, !silt_type_is_text(input), &self->first, err);
}

/* Java counts a decimal with a fraction in units of its last digit that is not 0. */
static silt_status apply_truncate(const silt_computation *self, const silt_column *input,
                                  silt_column *out, silt_error *err) {
    if (silt_type_is_text(input->type)) return cut_texts(input, 0, self->first, out, err);
    EACH_VALUE(row, input, out) {
        silt_i128 value = silt_column_int(input, row), unit = 1, width = self->first;
        for (; input->type->scale && value && value % 10 == 0; value /= 10) unit *= 10;
        value -= (value % width + width) % width;
        silt_wide result = silt_wide_multiply(value, unit);
        value = (silt_i128)result;
        if (value != result || !silt_type_holds(out->type, value))
            return silt_fail(err, SILT_EINVALID, "a result is too small for %s",
                             silt_type_name(silt_type_with_nullable(out->type, true)));
        silt_column_add_int(out, value);
    }
    return SILT_OK;
}

static silt_status apply_cast(const silt_computation *self, const silt_column *input,
                              silt_column *out, silt_error *err) {
    (void)input;
    silt_slice text = silt_slice_of(self->formula->literals.items[0]);
    size_t length = silt_type_is_text(out->type) ? silt_utf8_length(text) : text.size;
    if (out->type->storage == SILT_BYTES && length > (size_t)out->type->precision)
        return silt_fail(err, SILT_EINVALID, "it is too long for %s", silt_type_name(out->type));
    return silt_value_parse(out, text, silt_zone_local(), err);
}

static silt_status bind_cast(silt_computation *self, const silt_type *input, silt_error *err) {
    (void)input;
    const silt_strings *literals = &self->formula->literals;
    if (literals->count > 1) SILT_TRY(silt_type_parse(literals->items[1], &self->type, err));
    SILT_AUTO(silt_column) trial = silt_column_new(self->type, 1);
    return apply_cast(self, NULL, trial, err);
}

#define PART(name) {name, "COLUMN[, PRECISION]", true, 0, 1, bind_part, apply_part}

static const silt_computed_function functions[] = {
    PART("year"),
    PART("month"),
    PART("day"),
    PART("hour"),
    PART("minute"),
    PART("second"),
    {"date_format", "COLUMN, PATTERN[, PRECISION]", true, 1, 2, bind_format, apply_format},
    {"substring", "COLUMN, BEGIN[, END]", true, 1, 2, bind_substring, apply_substring},
    {"truncate", "COLUMN, WIDTH", true, 1, 1, bind_truncate, apply_truncate},
    {"cast", "VALUE[, TYPE]", false, 1, 2, bind_cast, apply_cast},
    {"now", "", false, 0, 0, bind_now, apply_now},
    {"upper", "COLUMN", true, 0, 0, bind_text, apply_case},
    {"lower", "COLUMN", true, 0, 0, bind_text, apply_case},
    {"trim", "COLUMN", true, 0, 0, bind_text, apply_trim},
};

static size_t number_of(const silt_computed_function *function) {
    return (size_t)(function - functions);
}

bool silt_formula_reads_clock(const silt_formula *formula) {
    return formula->function->apply == apply_now;
}

silt_status silt_computation_make(const silt_formula *formula, const silt_type *input,
                                  silt_computation *out, silt_error *err) {
    *out = (silt_computation){formula, silt_type_of(SILT_VARCHAR), -1, -1};
    SILT_TRY_CTX(formula->function->bind(out, input, err), err, "the computed column %s",
                 formula->text);
    return SILT_OK;
}

silt_status silt_computation_apply(const silt_computation *computation, const silt_column *input,
                                   size_t rows, silt_column **out, silt_error *err) {
    const silt_formula *formula = computation->formula;
    SILT_AUTO(silt_column) column = silt_column_new(computation->type, input ? rows : 1);
    silt_status status = formula->function->apply(computation, input, column, err);
    if (status == SILT_OK) {
        *out = input ? SILT_TAKE(column) : silt_column_repeat(column, 0, rows);
        return SILT_OK;
    }
    silt_error_wrap(err, "the computed column %s", formula->text);
    if (!err->cure[0]) {
        silt_error_cure(err, "change the expression; or correct that row in the source, have the "
                             "table read again with 'silt reread', and run the command again");
    }
    return status;
}

/* Parsing */

static void formula_clear(silt_formula *formula) {
    free(formula->name);
    free(formula->input);
    free(formula->text);
    silt_strings_clear(&formula->literals);
}

void silt_formulas_clear(silt_formulas *formulas) {
    SILT_EACH(formula, formulas) formula_clear(formula);
    SILT_VEC_CLEAR(formulas);
}

static char *trimmed(const char *start, const char *end) {
    silt_slice text = silt_slice_trim((silt_slice){start, (size_t)(end - start)});
    return silt_strndup(text.data, text.size);
}

static silt_status find_function(const char *name, silt_formula *out, silt_error *err) {
    silt_suggestion near = {.typed = name};
    SILT_LOCAL(silt_buf) names = {0};
    for (size_t i = 0; i < SILT_COUNT(functions); i++) {
        out->function = &functions[i];
        if (strcasecmp(name, functions[i].name) == 0) return SILT_OK;
        silt_suggestion_offer(&near, functions[i].name);
        silt_buf_printf(&names, "%s%s", i ? ", " : "", functions[i].name);
    }
    silt_error_format(err, SILT_EINVALID, "there is no function '%s'", name);
    if (near.best) silt_error_cure(err, "did you mean %s?", near.best);
    if (!near.best) silt_error_cure(err, "choose among %s", silt_buf_text(&names));
    return SILT_EINVALID;
}

/* Nothing is quoted. The value of a cast keeps its spaces, and its type may have commas. */
static void split_arguments(const char *at, const char *end, silt_formula *out) {
    bool is_cast = out->function->apply == apply_cast;
    if (!silt_slice_trim((silt_slice){at, (size_t)(end - at)}).size && !is_cast) return;
    for (size_t i = 0; at <= end; i++) {
        const char *comma = is_cast && i ? NULL : memchr(at, ',', (size_t)(end - at));
        if (!comma) comma = end;
        char *argument =
            is_cast && !i ? silt_strndup(at, (size_t)(comma - at)) : trimmed(at, comma);
        if (!i && out->function->has_input) {
            out->input = argument;
        } else {
            SILT_PUSH(&out->literals, argument);
        }
        at = comma + 1;
    }
}

static silt_status parse_formula(const char *text, silt_formula *out, silt_error *err) {
    const char *equals = strchrnul(text, '='), *open = strchrnul(equals, '(');
    const char *close = strrchr(open, ')');
    out->name = trimmed(text, equals);
    if (!*out->name || !close || silt_slice_trim(silt_slice_of(close + 1)).size ||
        !silt_utf8_is_valid(silt_slice_of(text))) {
        return silt_fail_cure(err, SILT_EINVALID, "write it as in pt=date_format(created,yyyyMMdd)",
                              "it is not NAME=FUNCTION(ARGUMENTS)");
    }
    SILT_AUTO_FREE char *name = trimmed(equals + 1, open);
    SILT_TRY(find_function(name, out, err));
    split_arguments(open + 1, close, out);
    const silt_computed_function *function = out->function;
    if (function->has_input != (out->input != NULL) ||
        out->literals.count < function->least_literals ||
        out->literals.count > function->most_literals || (out->input && strchr(out->input, '('))) {
        silt_error_format(err, SILT_EINVALID, "its arguments do not fit");
        silt_error_cure(err, "write %s(%s); one computed column may use another", function->name,
                        function->usage);
        return SILT_EINVALID;
    }
    SILT_LOCAL(silt_buf) spelling = {0};
    silt_buf_printf(&spelling, "%s=%s(%s%s", out->name, function->name,
                    out->input ? out->input : "", out->input && out->literals.count ? "," : "");
    silt_strings_join(&out->literals, ",", &spelling);
    silt_buf_add_char(&spelling, ')');
    out->text = silt_buf_take(&spelling);
    return SILT_OK;
}

/* Whether it uses one of the formulas from `start` on. */
static bool uses_any(const silt_formula *formula, const silt_formulas *all, size_t start) {
    for (size_t i = start; formula->input && i < all->count; i++) {
        if (strcasecmp(formula->input, all->items[i].name) == 0) return true;
    }
    return false;
}

/* Round by round, as Java puts first those that use only the source's columns. */
static silt_status sort_formulas(silt_formulas *all, silt_error *err) {
    for (size_t done = 0; done < all->count;) {
        size_t start = done;
        for (size_t i = start; i < all->count; i++) {
            if (uses_any(&all->items[i], all, start)) continue;
            for (size_t j = i; j > done; j--) SILT_SWAP(all->items[j], all->items[j - 1]);
            done++;
        }
        if (done > start) continue;
        return silt_fail_cure(err, SILT_EINVALID, "give it a name that no other column has",
                              "the computed column %s depends on itself", all->items[start].text);
    }
    return SILT_OK;
}

silt_status silt_formulas_parse(const silt_strings *texts, silt_formulas *out, silt_error *err) {
    SILT_EACH(text, texts) {
        SILT_PUSH(out, (silt_formula){0});
        SILT_TRY_CTX(parse_formula(*text, &out->items[out->count - 1], err), err,
                     "the computed column %s", *text);
    }
    return sort_formulas(out, err);
}

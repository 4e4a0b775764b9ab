/* The functions that take a pattern. As in Flink, most give NULL for one that is not valid. */
#include "base/map.h"
#include "base/utf8.h"
#include "sql/function/java_regex.h"
#include "sql/function/kernels.h"

static void release(void *regex) {
    silt_regex_free(regex);
}

static silt_status compile(const silt_call *call, size_t arg, silt_slice pattern, silt_regex **out,
                           silt_error *err) {
    if ((*out = silt_call_recall(call, arg, pattern))) return SILT_OK;
    SILT_TRY(silt_regex_compile(pattern, out, err));
    silt_call_remember(call, arg, pattern, *out, release);
    return SILT_OK;
}

/* A walk through the matches of the second argument in the first. */
typedef struct {
    silt_regex *regex;
    silt_slice text;
    size_t at;
    bool is_valid, found;
} search;

static silt_status advance(search *s, silt_error *err) {
    return silt_regex_next(s->regex, s->text, &s->at, &s->found, err);
}

static silt_status start(const silt_call *call, size_t row, search *s, silt_error *err) {
    *s = (search){.text = silt_call_text(call, 0, row)};
    if (!s->text.data) s->text.data = "";
    SILT_TRY(compile(call, 1, silt_call_text(call, 1, row), &s->regex, err));
    s->is_valid = silt_regex_is_valid(s->regex);
    return s->is_valid ? advance(s, err) : SILT_OK;
}

static bool has_group(const search *s, int64_t group) {
    return s->is_valid && group >= 0 && (size_t)group <= silt_regex_group_count(s->regex);
}

static silt_status give_group(const search *s, int64_t group, silt_column *out) {
    silt_slice text = silt_regex_group(s->regex, (size_t)group);
    return text.data ? silt_give_text(out, text) : silt_give_null(out);
}

SILT_KERNEL(regexp) {
    search s;
    SILT_TRY(start(call, row, &s, err));
    return silt_give_int(out, s.found && silt_call_text(call, 1, row).size);
}

/* The replacement is plain text: Flink gives $1 and \ no meaning in it. */
SILT_KERNEL(regexp_replace) {
    search s;
    SILT_TRY(start(call, row, &s, err));
    if (!s.is_valid) return silt_give_null(out);
    const char *kept = s.text.data;
    while (s.found) {
        silt_slice match = silt_regex_group(s.regex, 0);
        silt_buf_add_slice(&out->bytes, silt_slice_between(kept, match.data));
        silt_buf_add_slice(&out->bytes, silt_call_text(call, 2, row));
        SILT_TRY(silt_call_check_size(call, out, err));
        kept = match.data + match.size;
        SILT_TRY(advance(&s, err));
    }
    return silt_give_text(out, silt_slice_between(kept, s.text.data + s.text.size));
}

SILT_KERNEL(regexp_extract) {
    search s;
    SILT_TRY(start(call, row, &s, err));
    int64_t group = silt_call_int_or(call, 2, row, 0);
    return s.found && has_group(&s, group) ? give_group(&s, group, out) : silt_give_null(out);
}

SILT_KERNEL(regexp_extract_all) {
    search s;
    SILT_TRY(start(call, row, &s, err));
    int64_t group = silt_call_int_or(call, 2, row, 1);
    if (!has_group(&s, group)) return silt_give_null(out);
    while (s.found) {
        SILT_TRY(give_group(&s, group, out->children[0]));
        SILT_TRY(silt_call_check_size(call, out, err));
        SILT_TRY(advance(&s, err));
    }
    return silt_give_written(out);
}

SILT_KERNEL(regexp_count) {
    search s;
    SILT_TRY(start(call, row, &s, err));
    int64_t count = 0;
    for (; s.found; count++) SILT_TRY(advance(&s, err));
    return s.is_valid ? silt_give_int(out, count) : silt_give_null(out);
}

SILT_KERNEL(regexp_instr) {
    search s;
    SILT_TRY(start(call, row, &s, err));
    if (!s.found) return s.is_valid ? silt_give_int(out, 0) : silt_give_null(out);
    silt_slice before = silt_slice_between(s.text.data, silt_regex_group(s.regex, 0).data);
    return silt_give_int(out, silt_utf16_length(before) + 1);
}

static silt_status reject_pattern(const char *function, silt_slice pattern, silt_error *err) {
    return silt_fail(err, SILT_EINVALID, "'%.*s' is not a valid pattern for %s",
                     SILT_SLICE_ARGS(silt_utf8_prefix(pattern, 100)), function);
}

/* Consumes a name such as [:ALPHA:], if one comes next. */
static bool add_named_set(silt_slice *rest, silt_buf *out) {
    static const char *const sets[][2] = {{"[:ALPHA:]", "\\p{Alpha}"}, {"[:UPPER:]", "\\p{Upper}"},
                                          {"[:LOWER:]", "\\p{Lower}"}, {"[:DIGIT:]", "\\d"},
                                          {"[:SPACE:]", " "},          {"[:WHITESPACE:]", "\\s"},
                                          {"[:ALNUM:]", "\\p{Alnum}"}};
    for (size_t i = 0; i < SILT_COUNT(sets); i++) {
        size_t size = strlen(sets[i][0]);
        if (rest->size < size || !silt_slice_is_word((silt_slice){rest->data, size}, sets[i][0])) {
            continue;
        }
        silt_buf_add_text(out, sets[i][1]);
        *rest = silt_slice_from(*rest, size);
        return true;
    }
    return false;
}

static bool similar_to_regex(silt_slice rest, silt_slice escape, silt_buf *out) {
    bool in_class = false, escaped = false;
    silt_buf_add_text(out, "\\A(?:");
    while (rest.size) {
        if (in_class && add_named_set(&rest, out)) continue;
        silt_slice character = silt_utf8_prefix(rest, 1);
        rest = silt_slice_from(rest, character.size);
        char c = *character.data;
        bool is_escape = silt_slice_equal(character, escape);
        if (escaped && !is_escape && !strchr("[]()|^-+*_%?{}", c)) return false;
        if (escaped || (!is_escape && (c == '\\' || c == '$'))) {
            silt_buf_printf(out, "\\Q%.*s\\E", SILT_SLICE_ARGS(character));
        } else if (!is_escape && !in_class && (c == '%' || c == '_')) {
            silt_buf_add_text(out, c == '%' ? "(?s:.*)" : ".");
        } else if (!is_escape) {
            in_class = c == '[' || (in_class && c != ']');
            silt_buf_add_slice(out, character);
        }
        escaped = is_escape && !escaped;
    }
    silt_buf_add_text(out, ")\\z");
    return !escaped;
}

SILT_KERNEL(similar) {
    silt_slice pattern = silt_call_text(call, 1, row), escape = silt_call_text_or(call, 2, row, "");
    if (call->arg_count > 2 && silt_utf8_length(escape) != 1) {
        return silt_fail(err, SILT_EINVALID, "ESCAPE takes one character");
    }
    SILT_LOCAL(silt_buf) regex = {0};
    search s = {.text = silt_call_text(call, 0, row)};
    bool is_valid = similar_to_regex(pattern, escape, &regex);
    SILT_TRY(compile(call, 1, silt_buf_slice(&regex), &s.regex, err));
    if (!is_valid || !silt_regex_is_valid(s.regex)) {
        return reject_pattern("SIMILAR TO", pattern, err);
    }
    SILT_TRY(advance(&s, err));
    return silt_give_int(out, s.found);
}

typedef SILT_VEC(silt_slice) slices;

/* String.split, into at most `limit` parts. An empty match at the start does not split. */
static silt_status split(silt_regex *regex, silt_slice text, size_t limit, slices *parts,
                         silt_error *err) {
    search s = {.regex = regex, .text = text};
    const char *kept = text.data;
    parts->count = 0;
    while (text.size && parts->count + 1 < limit) {
        SILT_TRY(advance(&s, err));
        if (!s.found) break;
        silt_slice match = silt_regex_group(regex, 0);
        if (match.data + match.size == text.data) continue;
        SILT_PUSH(parts, silt_slice_between(kept, match.data));
        kept = match.data + match.size;
    }
    SILT_PUSH(parts, silt_slice_between(kept, text.data + text.size));
    return SILT_OK;
}

SILT_KERNEL(str_to_map) {
    silt_slice text = silt_call_text(call, 0, row);
    if (!text.size) return silt_give_written(out);
    silt_regex *delimiters[2];
    for (size_t i = 0; i < 2; i++) {
        silt_slice pattern = silt_call_text_or(call, i + 1, row, i ? "=" : ",");
        SILT_TRY(compile(call, i + 1, pattern, &delimiters[i], err));
        if (!silt_regex_is_valid(delimiters[i])) return reject_pattern("STR_TO_MAP", pattern, err);
    }
    SILT_AUTO_VEC slices pairs = {0};
    SILT_AUTO_VEC slices parts = {0};
    SILT_TRY(split(delimiters[0], text, SIZE_MAX, &pairs, err));
    while (pairs.count && !pairs.items[pairs.count - 1].size) pairs.count--;
    SILT_LOCAL(silt_map) values = {0};
    SILT_EACH(pair, &pairs) {
        SILT_TRY(split(delimiters[1], *pair, 2, &parts, err));
        *pair = parts.items[parts.count - 1];
        silt_map_put(&values, parts.items[0], parts.count > 1 ? pair : NULL);
    }
    silt_column *entries = out->children[0];
    SILT_EACH(entry, &values.entries) {
        const silt_slice *value = entry->value;
        silt_column_add_bytes(entries->children[0], entry->key);
        SILT_TRY(value ? silt_give_text(entries->children[1], *value)
                       : silt_give_null(entries->children[1]));
        silt_column_end_value(entries);
    }
    return silt_give_written(out);
}

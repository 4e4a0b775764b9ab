#include "sql/function/json_path.h"

#include <ctype.h>

#include "base/utf8.h"
#include "sql/function/kernels.h"
#include "sql/syntax/source.h"

enum { MAX_STEPS = 200 };

typedef struct step step;

/* A filter is a list of these, in which && binds more tightly than ||. */
typedef struct test {
    const step *operand;    /* from the element; NULL for the element itself */
    const char *comparison; /* NULL to test that the operand exists */
    silt_json_node literal; /* a string's text is plain */
    bool negated, ends_alternative;
    struct test *next;
} test;

struct step {
    enum { MEMBER, INDEXES, SLICE, ALL, DESCEND, FILTER } kind;
    silt_slice name;
    SILT_VEC(int64_t) indexes; /* of a slice, its start and its end */
    test *tests;
    step *next;
};

struct silt_json_path {
    step *steps;
    bool is_lax, is_malformed, is_unsupported, is_plural, counts;
    size_t step_count;
    const char *at; /* while it is being read */
    silt_arena arena;
    silt_json_document document, result;
    silt_json_nodes found;
    silt_buf count;
};

static bool accept(silt_json_path *p, const char *text) {
    const char *at = p->at + strspn(p->at, " ");
    if (!silt_starts_with(at, text)) return false;
    p->at = at + strlen(text);
    return true;
}

static bool read_quoted(silt_json_path *p, silt_slice *out) {
    if (!accept(p, "'") && !accept(p, "\"")) return false;
    SILT_LOCAL(silt_buf) text = {0};
    for (char quote = p->at[-1]; *p->at && *p->at != quote; p->at++) {
        p->at += *p->at == '\\' && p->at[1];
        silt_buf_add_char(&text, *p->at);
    }
    p->is_malformed |= !*p->at;
    p->at += *p->at != 0;
    *out = (silt_slice){silt_arena_copy(&p->arena, silt_buf_text(&text), text.size), text.size};
    return true;
}

static int64_t read_index(silt_json_path *p, int64_t absent) {
    char *end = NULL;
    int64_t index = strtoll(p->at, &end, 10);
    if (end == p->at) return absent;
    p->at = end;
    return SILT_MAX(INT32_MIN, SILT_MIN(index, INT32_MAX));
}

static void read_literal(silt_json_path *p, silt_json_node *literal) {
    literal->kind = SILT_JSON_STRING;
    if (read_quoted(p, &literal->text)) return;
    p->at += strspn(p->at, " ");
    silt_slice text = {p->at, strcspn(p->at, " )&|")};
    p->at += text.size;
    p->is_unsupported |= !silt_json_read(text, &p->document) || p->document.count > 1;
    if (p->document.count) *literal = p->document.items[0];
}

static step *read_steps(silt_json_path *p, const char *name_ends);

static test *read_tests(silt_json_path *p) {
    static const char *const comparisons[] = {"==", "!=", "<=", ">=", "<", ">"};
    test *first = NULL;
    for (test **slot = &first;; slot = &(*slot)->next) {
        test *t = *slot = SILT_ARENA_NEW(&p->arena, test, 1);
        t->negated = accept(p, "!");
        p->is_unsupported |= !accept(p, "@");
        p->is_plural = false;
        t->operand = read_steps(p, ".[ =!<>&|)");
        p->is_unsupported |= p->is_plural || p->counts;
        for (size_t i = 0; i < SILT_COUNT(comparisons) && !t->comparison; i++) {
            if (accept(p, comparisons[i])) t->comparison = comparisons[i];
        }
        if (t->comparison) read_literal(p, &t->literal);
        t->ends_alternative = !accept(p, "&&");
        if (t->ends_alternative && !accept(p, "||")) break;
    }
    p->is_unsupported |= !accept(p, ")");
    return first;
}

static void read_bracket(silt_json_path *p, step *s) {
    if (read_quoted(p, &s->name)) {
        p->is_unsupported |= accept(p, ",");
    } else if (accept(p, "*")) {
        s->kind = ALL;
    } else if (accept(p, "?(")) {
        s->kind = FILTER;
        s->tests = read_tests(p);
    } else {
        int64_t first = read_index(p, INT64_MIN);
        s->kind = accept(p, ":") ? SLICE : INDEXES;
        p->is_malformed |= s->kind == INDEXES && first == INT64_MIN;
        SILT_ARENA_PUSH(&p->arena, &s->indexes, first);
        if (s->kind == SLICE) SILT_ARENA_PUSH(&p->arena, &s->indexes, read_index(p, INT64_MAX));
        while (s->kind == INDEXES && accept(p, ",")) {
            SILT_ARENA_PUSH(&p->arena, &s->indexes, read_index(p, INT64_MAX));
        }
    }
    p->is_malformed |= !accept(p, "]");
}

static void read_name(silt_json_path *p, step *s, const char *ends) {
    s->name = (silt_slice){p->at, strcspn(p->at, ends)};
    p->at += s->name.size;
    p->is_malformed |= !s->name.size;
    if (silt_slice_equal(s->name, silt_slice_of("*"))) s->kind = ALL;
    if (!memchr(s->name.data, '(', s->name.size)) return;
    p->counts = silt_slice_is_word(s->name, "length()") || silt_slice_is_word(s->name, "size()");
    p->is_unsupported |= !p->counts || *p->at || p->is_plural;
}

static step *read_steps(silt_json_path *p, const char *name_ends) {
    step *first = NULL;
    for (step **slot = &first; *p->at == '.' || *p->at == '['; slot = &(*slot)->next) {
        p->is_unsupported |= ++p->step_count > MAX_STEPS;
        if (p->is_unsupported) break;
        step *s = SILT_ARENA_NEW(&p->arena, step, 1);
        if (silt_starts_with(p->at, "..")) {
            s->kind = DESCEND;
            p->at++;
        } else if (accept(p, "[") || accept(p, ".[")) {
            read_bracket(p, s);
        } else {
            p->at++;
            read_name(p, s, name_ends);
        }
        if (p->counts) break;
        p->is_plural |= s->kind >= SLICE || s->indexes.count > 1;
        *slot = s;
    }
    return first;
}

silt_status silt_json_path_compile(silt_slice text, silt_json_path **out, silt_error *err) {
    silt_json_path *p = SILT_NEW(silt_json_path);
    silt_slice rest = silt_slice_trim(text), mode = {rest.data, 0};
    while (mode.size < rest.size && !isspace((unsigned char)rest.data[mode.size])) mode.size++;
    p->is_lax = mode.size < rest.size && silt_slice_is_word(mode, "lax");
    if (p->is_lax || (mode.size < rest.size && silt_slice_is_word(mode, "strict"))) {
        rest = silt_slice_trim(silt_slice_from(rest, mode.size));
    }
    bool is_rooted = rest.size && (*rest.data == '$' || *rest.data == '@');
    rest = silt_slice_from(rest, is_rooted);
    p->at = silt_arena_printf(&p->arena, "%s%.*s", is_rooted ? "" : ".", SILT_SLICE_ARGS(rest));
    p->steps = read_steps(p, ".[ ");
    p->is_malformed |= *p->at != 0;
    if (!p->is_unsupported) {
        *out = p;
        return SILT_OK;
    }
    silt_json_path_free(p);
    return silt_fail_cure(err, SILT_EUNSUPPORTED,
                          "use members, indexes, slices, * and .., filters that compare with a "
                          "literal, and length()",
                          "the JSON path '%.*s' is not supported",
                          SILT_SLICE_ARGS(silt_utf8_prefix(text, 100)));
}

void silt_json_path_free(silt_json_path *path) {
    if (!path) return;
    silt_arena_clear(&path->arena);
    SILT_VEC_CLEAR(&path->document);
    SILT_VEC_CLEAR(&path->result);
    SILT_VEC_CLEAR(&path->found);
    silt_buf_clear(&path->count);
    free(path);
}

static int64_t count_parts(const silt_json_node *node) {
    int64_t count = 0;
    SILT_JSON_EACH(part, node) count++;
    return node->kind == SILT_JSON_OBJECT ? count / 2 : count;
}

static const silt_json_node *element_at(const silt_json_node *array, int64_t index) {
    if (array->kind != SILT_JSON_ARRAY) return NULL;
    if (index < 0) index += count_parts(array);
    SILT_JSON_EACH(element, array) {
        if (index-- == 0) return element;
    }
    return NULL;
}

/* For a step that leads to one value at most. */
static const silt_json_node *follow(const step *s, const silt_json_node *node) {
    return s->kind == MEMBER ? silt_json_member(node, s->name)
                             : element_at(node, s->indexes.items[0]);
}

/* A number equals a string that spells it, but is not ordered with one. */
static bool compares(const silt_json_node *value, const test *t) {
    bool is_equality = strchr("=!", *t->comparison), is_negative = *t->comparison == '!';
    if (!value || value->kind > SILT_JSON_STRING) return is_negative;
    SILT_LOCAL(silt_buf) text = {0};
    silt_json_print_scalar(value, &text);
    int order = silt_slice_compare(silt_buf_slice(&text), t->literal.text);
    bool both_have_digits = value->kind >= SILT_JSON_NUMBER && t->literal.kind >= SILT_JSON_NUMBER;
    if (value->kind == SILT_JSON_NUMBER && t->literal.kind == SILT_JSON_NUMBER) {
        long double number = strtold(silt_buf_text(&text), NULL);
        long double literal = strtold(t->literal.text.data, NULL);
        order = SILT_ORDER(number, literal);
    } else if (value->kind != t->literal.kind && !(is_equality && both_have_digits)) {
        return is_negative;
    }
    if (is_equality) return (order == 0) != is_negative;
    return order == 0 ? t->comparison[1] == '=' : (order < 0) == (*t->comparison == '<');
}

static bool passes(const test *t, const silt_json_node *element) {
    for (bool all = true; t; t = t->next) {
        const silt_json_node *value = element;
        for (const step *s = t->operand; s && value; s = s->next) value = follow(s, value);
        all &= (t->comparison ? compares(value, t) : value != NULL) != t->negated;
        if (t->ends_alternative && all) return true;
        all |= t->ends_alternative;
    }
    return false;
}

static bool is_chosen(const step *s, const silt_json_node *part, int64_t index, int64_t count) {
    if (s->kind == FILTER) return passes(s->tests, part);
    if (s->kind != SLICE) return true;
    int64_t start = s->indexes.items[0], end = s->indexes.items[1];
    return index >= (start < 0 ? count + start : start) && index < (end < 0 ? count + end : end);
}

/* False if the step, or one of those that must follow it, does not apply to the value. */
static bool walk(const step *s, const silt_json_node *node, silt_json_nodes *found) {
    if (!s) {
        SILT_PUSH(found, node);
        return true;
    }
    if (s->kind == MEMBER || (s->kind == INDEXES && s->indexes.count == 1)) {
        const silt_json_node *part = follow(s, node);
        return part ? walk(s->next, part, found)
                    : s->kind == INDEXES && node->kind == SILT_JSON_ARRAY;
    }
    if (node->kind < SILT_JSON_ARRAY) return s->kind == ALL || s->kind == DESCEND;
    if (node->kind == SILT_JSON_OBJECT && (s->kind == INDEXES || s->kind == SLICE)) return false;
    if (s->kind == INDEXES) {
        SILT_EACH(index, &s->indexes) {
            const silt_json_node *element = element_at(node, *index);
            if (element) walk(s->next, element, found);
        }
        return true;
    }
    if (s->kind == FILTER && node->kind == SILT_JSON_OBJECT) {
        if (passes(s->tests, node)) walk(s->next, node, found);
        return true;
    }
    if (s->kind == DESCEND && !(s->next->kind == FILTER && node->kind == SILT_JSON_ARRAY)) {
        walk(s->next, node, found);
    }
    int64_t index = 0, count = count_parts(node);
    SILT_JSON_EACH(part, node) {
        part += node->kind == SILT_JSON_OBJECT;
        if (is_chosen(s, part, index++, count)) walk(s->kind == DESCEND ? s : s->next, part, found);
    }
    return true;
}

static const silt_json_node *gather(silt_json_path *path) {
    silt_json_document *result = &path->result;
    result->count = 0;
    SILT_PUSH(result, (silt_json_node){.kind = SILT_JSON_ARRAY});
    SILT_EACH(value, &path->found) {
        for (size_t i = 0; i < (*value)->span; i++) SILT_PUSH(result, (*value)[i]);
    }
    result->items[0].span = result->count;
    return result->items;
}

static const silt_json_node *length_of(silt_json_path *path, const silt_json_node *value) {
    if (value->kind < SILT_JSON_ARRAY) return NULL;
    path->count.size = 0;
    silt_buf_printf(&path->count, "%lld", (long long)count_parts(value));
    return silt_json_read(silt_buf_slice(&path->count), &path->result) ? path->result.items : NULL;
}

silt_json_outcome silt_json_path_miss(const silt_json_path *path) {
    return path->is_lax ? SILT_JSON_EMPTY : SILT_JSON_FAILED;
}

silt_json_outcome silt_json_path_find(silt_json_path *path, silt_slice json,
                                      const silt_json_node **value) {
    if (!silt_json_read(json, &path->document)) return silt_json_path_miss(path);
    if (path->is_malformed) return SILT_JSON_FAILED;
    path->found.count = 0;
    if (!walk(path->steps, path->document.items, &path->found) && !path->is_lax) {
        return SILT_JSON_FAILED;
    }
    *value = path->is_plural ? gather(path) : path->found.count ? path->found.items[0] : NULL;
    if (*value && path->counts) *value = length_of(path, *value);
    return *value && (*value)->kind != SILT_JSON_NULL ? SILT_JSON_FOUND : silt_json_path_miss(path);
}

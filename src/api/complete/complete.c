/* The statement is not finished, so this goes by its tokens: the word before says what kind of name
 * is due, and the tables that it mentions, also after the cursor, say which columns there are. */
#include "api/complete/complete.h"

#include <ctype.h>

#include "api/complete/keywords.h"
#include "sql/plan/function_names.h"
#include "sql/syntax/lexer.h"

#define BEFORE_TABLE " FROM JOIN INTO TABLE UPDATE OVERWRITE DESCRIBE DESC VIEW EXISTS LIKE "

enum { MAX_TABLES_DESCRIBED = 50, MAX_REMOTE_TABLES_DESCRIBED = 10 };

typedef struct {
    silt_informant informant;
    size_t table_limit;
    silt_arena arena;
    silt_tokens tokens; /* of the statement, ending with SILT_TOKEN_END */
    size_t word;        /* the token at the cursor */
    silt_slice prefix;  /* without its opening backtick */
    bool is_quoted;
    bool ends_with_space; /* if there is but one choice */
    silt_strings *choices;
} completer;

static void completer_clear(completer *c) {
    silt_arena_clear(&c->arena);
    SILT_VEC_CLEAR(&c->tokens);
}

void silt_completion_clear(silt_completion *completion) {
    free(completion->replacement);
    silt_strings_clear(&completion->choices);
}

static bool is_word_part(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

static bool is_listed(silt_slice word, const char *list) {
    SILT_AUTO_FREE char *spaced = silt_sprintf(" %.*s ", SILT_SLICE_ARGS(word));
    return strcasestr(list, spaced) != NULL;
}

/* Whether a token is one of these words or symbols. An index before the first wraps, and is none.
 */
static bool is_at(const completer *c, size_t index, const char *list) {
    if (index >= c->tokens.count) return false;
    const silt_token *token = &c->tokens.items[index];
    bool is_bare = token->kind == SILT_TOKEN_WORD || token->kind == SILT_TOKEN_SYMBOL;
    return is_bare && is_listed(token->text, list);
}

static bool is_name_at(const completer *c, size_t index) {
    return index < c->tokens.count && (c->tokens.items[index].kind == SILT_TOKEN_WORD ||
                                       c->tokens.items[index].kind == SILT_TOKEN_QUOTED_NAME);
}

static bool matches(const completer *c, silt_slice name) {
    return name.size >= c->prefix.size &&
           strncasecmp(name.data, c->prefix.data, c->prefix.size) == 0;
}

static void offer(completer *c, char *choice) {
    if (silt_strings_find(c->choices, choice) < 0) silt_strings_add(c->choices, choice);
    free(choice);
}

/* In the case in which it was begun. */
static void offer_word(completer *c, silt_slice word) {
    if (c->is_quoted || !matches(c, word)) return;
    char *choice = silt_strndup(word.data, word.size);
    bool is_lower = c->prefix.size && islower((unsigned char)c->prefix.data[0]);
    for (char *at = choice; is_lower && *at; at++) *at = (char)tolower((unsigned char)*at);
    offer(c, choice);
}

static void offer_words(completer *c, const char *list) {
    for (const char *at = list + 1; *at; at += strcspn(at, " ") + 1) {
        offer_word(c, (silt_slice){at, strcspn(at, " ")});
    }
}

static void offer_functions(completer *c) {
    for (size_t i = 0; silt_function_name(i); i++) {
        const char *name = silt_function_name(i);
        if (isupper((unsigned char)*name) && !strchr(name, ' ')) offer_word(c, silt_slice_of(name));
    }
}

/* The first column of a statement's result; nothing if it fails. */
static void ask(completer *c, const char *command, const char *name, silt_strings *out) {
    SILT_AUTO_FREE char *sql = silt_sprintf("%s %s", command, name);
    silt_script script = {silt_slice_of(sql), 0};
    SILT_LOCAL(silt_result) result = {0};
    silt_error err;
    silt_status status = c->informant.execute(c->informant.context, &script, &result, &err);
    if (status != SILT_OK || !result.rows) return;
    if (!silt_type_is_text(result.schema->fields[0].type)) return;
    for (;;) {
        SILT_AUTO(silt_batch) batch = NULL;
        if (silt_iter_next(result.rows, &batch, &err) != SILT_OK || !batch) return;
        for (size_t row = 0; row < batch->rows; row++) {
            silt_slice text = silt_column_bytes(batch->columns[0], row);
            SILT_PUSH(out, silt_strndup(text.data, text.size));
        }
    }
}

static void offer_names(completer *c, const char *command, const char *of) {
    SILT_LOCAL(silt_strings) names = {0};
    ask(c, command, of, &names);
    SILT_EACH(name, &names) {
        silt_slice text = silt_slice_of(*name);
        if (!matches(c, text)) continue;
        bool is_plain =
            !c->is_quoted && !isdigit((unsigned char)**name) && !is_listed(text, silt_keywords);
        for (size_t i = 0; i < text.size; i++) is_plain &= is_word_part(text.data[i]);
        silt_buf choice = {0};
        if (is_plain) silt_buf_add_slice(&choice, text);
        if (!is_plain) silt_sql_print_name(*name, &choice);
        offer(c, silt_buf_take(&choice));
    }
}

/* The dotted name that starts at a token and ends before `limit`, as SQL. Moves past it. */
static char *read_path(const completer *c, size_t *index, size_t limit) {
    silt_buf path = {0};
    for (bool more = true; more && is_name_at(c, *index);) {
        silt_slice part = c->tokens.items[(*index)++].text;
        SILT_AUTO_FREE char *name = silt_strndup(part.data, part.size);
        silt_sql_print_name(name, &path);
        more = *index + 1 < limit && is_at(c, *index, " . ");
        if (more) silt_buf_add_char(&path, '.');
        *index += more;
    }
    return silt_buf_take(&path);
}

/* Whether a table's name is due at a token: after a word such as JOIN, or in the list of a FROM. */
static bool starts_table(const completer *c, size_t index) {
    if (!is_at(c, index - 1, " , ")) return is_at(c, index - 1, BEFORE_TABLE);
    while (index && !is_at(c, index - 1, " FROM SELECT BY SET ( ) ")) index--;
    return is_at(c, index - 1, " FROM ");
}

/* Of the statement's tables, or with `label` of the one that it so calls. Gives their number. */
static size_t offer_columns(completer *c, const silt_token *label) {
    size_t tables = 0;
    for (size_t i = 1; i < c->tokens.count && tables < c->table_limit; i++) {
        if (i == c->word || !is_name_at(c, i) || !starts_table(c, i)) continue;
        size_t end = i;
        SILT_AUTO_FREE char *path = read_path(c, &end, c->tokens.count);
        size_t alias = end + is_at(c, end, " AS ");
        if (label && !silt_slice_equal(label->text, c->tokens.items[end - 1].text) &&
            !(is_name_at(c, alias) && silt_slice_equal(label->text, c->tokens.items[alias].text))) {
            continue;
        }
        offer_names(c, "DESCRIBE", path);
        tables++;
    }
    return tables;
}

static void offer_all_columns(completer *c) {
    SILT_LOCAL(silt_strings) tables = {0};
    ask(c, "SHOW TABLES", "", &tables);
    for (size_t i = 0; i < SILT_MIN(tables.count, c->table_limit); i++) {
        SILT_LOCAL(silt_buf) name = {0};
        silt_sql_print_name(tables.items[i], &name);
        offer_names(c, "DESCRIBE", silt_buf_text(&name));
    }
}

static void offer_after_dot(completer *c) {
    size_t first = c->word - 2;
    while (is_at(c, first - 1, " . ") && is_name_at(c, first - 2)) first -= 2;
    bool names_table = starts_table(c, first);
    SILT_AUTO_FREE char *path = read_path(c, &first, c->word);
    if (!names_table && offer_columns(c, &c->tokens.items[c->word - 2])) return;
    if (!names_table) offer_names(c, "DESCRIBE", path);
    offer_names(c, "SHOW TABLES FROM", path);
    offer_names(c, "SHOW DATABASES FROM", path);
}

static bool follows_operand(const completer *c) {
    size_t before = c->word - 1;
    if (c->tokens.items[before].kind == SILT_TOKEN_SYMBOL) {
        return is_at(c, before, " ) ] ") ||
               (is_at(c, before, " * ") && is_at(c, before - 1, " SELECT . , "));
    }
    return !is_at(c, before, silt_keywords) ||
           is_at(c, before, " NULL TRUE FALSE END GROUP ORDER ");
}

static void offer_tables(completer *c) {
    static const char *const lists[] = {"SHOW TABLES", "SHOW DATABASES", "SHOW CATALOGS"};
    for (size_t i = 0; i < SILT_COUNT(lists) && !c->choices->count; i++)
        offer_names(c, lists[i], "");
}

/* Keywords and functions are offered only if no name fits. */
static void offer_all(completer *c) {
    size_t before = c->word - 1;
    const char *words = silt_keywords;
    bool takes_value = false;
    if (c->word == 0) {
        words = silt_statement_words;
    } else if (is_at(c, before, " . ") && is_name_at(c, before - 1)) {
        offer_after_dot(c);
        words = " ";
    } else if (is_at(c, before, " CATALOG ")) {
        offer_names(c, "SHOW CATALOGS", "");
        words = " IF ";
    } else if (is_at(c, before, " USE DATABASE ")) {
        offer_names(c, "SHOW DATABASES", "");
        words = " CATALOG IF ";
    } else if (starts_table(c, c->word)) {
        offer_tables(c);
    } else if (!follows_operand(c)) {
        takes_value = true;
        if (!offer_columns(c, NULL)) offer_all_columns(c);
    }
    if (c->choices->count) return;
    if (takes_value) offer_functions(c);
    if (takes_value && c->informant.is_flink) offer_names(c, "SHOW USER FUNCTIONS", "");
    size_t functions = c->choices->count;
    offer_words(c, words);
    c->ends_with_space = !functions;
}

/* Finds the statement in which a word starts at `start`. False in a string or a comment. */
static bool find_word(completer *c, silt_slice text, size_t start) {
    for (silt_script rest = {text, 0}; rest.offset <= start;) {
        silt_error err;
        c->tokens.count = 0;
        bool is_whole = silt_sql_lex(&rest, &c->arena, &c->tokens, &err) == SILT_OK;
        for (c->word = 0; c->word < c->tokens.count; c->word++) {
            if (c->tokens.items[c->word].at == start && is_name_at(c, c->word)) return true;
        }
        if (!is_whole) break;
    }
    return false;
}

static char *common_start(const silt_strings *choices) {
    const char *first = choices->items[0];
    size_t size = strlen(first);
    SILT_EACH(choice, choices) {
        while (strncmp(first, *choice, size) != 0) size--;
    }
    while (((unsigned char)first[size] & 0xC0) == 0x80) size--;
    return silt_strndup(first, size);
}

void silt_complete(silt_informant informant, silt_slice text, size_t cursor, silt_completion *out) {
    size_t line = cursor, start = cursor, backticks = 0;
    while (line && text.data[line - 1] != '\n') backticks += text.data[--line] == '`';
    bool is_quoted = backticks % 2;
    while (start > line && (is_quoted ? text.data[start] != '`' || start == cursor
                                      : is_word_part(text.data[start - 1]))) {
        start--;
    }
    *out = (silt_completion){.typed = {text.data + start, cursor - start}};

    /* A stand-in for the word makes it a token even while it is empty, or its quote is open. */
    SILT_AUTO_FREE char *sql = silt_sprintf("%.*sx %.*s", (int)start, text.data,
                                            (int)(text.size - cursor), text.data + cursor);
    SILT_LOCAL(completer) c = {
        .informant = informant, .is_quoted = is_quoted, .choices = &out->choices};
    c.table_limit = informant.is_flink ? MAX_REMOTE_TABLES_DESCRIBED : MAX_TABLES_DESCRIBED;
    c.prefix = (silt_slice){out->typed.data + is_quoted, out->typed.size - is_quoted};
    bool indents = !silt_slice_trim((silt_slice){text.data + line, cursor - line}).size;
    out->is_text = indents || !find_word(&c, silt_slice_of(sql), start);
    if (out->is_text) return;

    offer_all(&c);
    silt_strings_sort(&out->choices);
    if (!out->choices.count) return;
    SILT_AUTO_FREE char *shared = common_start(&out->choices);
    if (out->choices.count == 1) {
        out->replacement = silt_sprintf("%s%s", shared, c.ends_with_space ? " " : "");
    } else if (strlen(shared) > out->typed.size) {
        out->replacement = SILT_TAKE(shared);
    }
}

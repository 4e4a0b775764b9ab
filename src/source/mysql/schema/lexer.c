#include "source/mysql/schema/lexer.h"

#include <ctype.h>

static bool looking_at(const silt_ddl_lexer *lexer, const char *text) {
    size_t size = strlen(text);
    return (size_t)(lexer->end - lexer->at) >= size && memcmp(lexer->at, text, size) == 0;
}

static void skip_past(silt_ddl_lexer *lexer, const char *text) {
    const char *found = memmem(lexer->at, (size_t)(lexer->end - lexer->at), text, strlen(text));
    lexer->at = found ? found + strlen(text) : lexer->end;
}

static bool at_line_comment(const silt_ddl_lexer *lexer) {
    if (!looking_at(lexer, "--")) return looking_at(lexer, "#");
    return lexer->end - lexer->at == 2 || (uint8_t)lexer->at[2] <= ' ';
}

/* A comment that starts with ! and a version is code. Before logging a statement, the server
 * blanks the ! of those that it did not run. */
static void skip_blanks(silt_ddl_lexer *lexer) {
    while (lexer->at < lexer->end) {
        if ((uint8_t)*lexer->at <= ' ') {
            lexer->at++;
        } else if (at_line_comment(lexer)) {
            skip_past(lexer, "\n");
        } else if (looking_at(lexer, "/*!") ||
                   (lexer->sql_mode & SILT_MODE_MARIADB && looking_at(lexer, "/*M!"))) {
            skip_past(lexer, "!");
            while (lexer->at < lexer->end && isdigit((uint8_t)*lexer->at)) lexer->at++;
            lexer->in_versioned_comment = true;
        } else if (looking_at(lexer, "/*")) {
            lexer->at += 2;
            skip_past(lexer, "*/");
        } else if (lexer->in_versioned_comment && looking_at(lexer, "*/")) {
            lexer->at += 2;
            lexer->in_versioned_comment = false;
        } else {
            return;
        }
    }
}

static bool has_escapes(const silt_ddl_lexer *lexer) {
    return lexer->token == SILT_DDL_STRING && !(lexer->sql_mode & SILT_MODE_NO_BACKSLASH_ESCAPES);
}

static void read_quoted(silt_ddl_lexer *lexer) {
    char quote = *lexer->at++;
    bool is_name = quote == '`' || (quote == '"' && lexer->sql_mode & SILT_MODE_ANSI_QUOTES);
    lexer->token = is_name ? SILT_DDL_QUOTED_NAME : SILT_DDL_STRING;
    const char *start = lexer->at, *at = start;
    for (; at < lexer->end; at++) {
        bool has_next = at + 1 < lexer->end;
        if (has_next && (*at == quote ? at[1] == quote : *at == '\\' && has_escapes(lexer))) {
            at++;
        } else if (*at == quote) {
            break;
        }
    }
    lexer->text = (silt_slice){start, (size_t)(at - start)};
    lexer->at = at + (at < lexer->end);
}

static bool is_word_byte(char c) {
    return (uint8_t)c >= 0x80 || isalnum((uint8_t)c) || c == '_' || c == '$';
}

void silt_ddl_advance(silt_ddl_lexer *lexer) {
    skip_blanks(lexer);
    const char *start = lexer->at;
    if (start == lexer->end) {
        lexer->token = SILT_DDL_END;
    } else if (*start == '`' || *start == '"' || *start == '\'') {
        read_quoted(lexer);
        return;
    } else if (is_word_byte(*start)) {
        lexer->token = SILT_DDL_WORD;
        while (lexer->at < lexer->end && is_word_byte(*lexer->at)) lexer->at++;
    } else {
        lexer->token = SILT_DDL_SYMBOL;
        lexer->at++;
    }
    lexer->text = (silt_slice){start, (size_t)(lexer->at - start)};
}

silt_ddl_lexer silt_ddl_start(silt_slice sql, uint64_t sql_mode, silt_arena *arena) {
    silt_ddl_lexer lexer = {
        .at = sql.data, .end = sql.data + sql.size, .sql_mode = sql_mode, .arena = arena};
    silt_ddl_advance(&lexer);
    return lexer;
}

bool silt_ddl_is(const silt_ddl_lexer *lexer, const char *choices) {
    if (lexer->token != SILT_DDL_WORD && lexer->token != SILT_DDL_SYMBOL) return false;
    while (*choices) {
        size_t size = strcspn(choices, " ");
        if (size == lexer->text.size && strncasecmp(choices, lexer->text.data, size) == 0) {
            return true;
        }
        choices += size + (choices[size] == ' ');
    }
    return false;
}

bool silt_ddl_accept(silt_ddl_lexer *lexer, const char *choices) {
    if (!silt_ddl_is(lexer, choices)) return false;
    silt_ddl_advance(lexer);
    return true;
}

bool silt_ddl_accept_both(silt_ddl_lexer *lexer, const char *first, const char *second) {
    silt_ddl_lexer ahead = *lexer;
    if (!silt_ddl_accept(&ahead, first) || !silt_ddl_accept(&ahead, second)) return false;
    *lexer = ahead;
    return true;
}

bool silt_ddl_accept_condition(silt_ddl_lexer *lexer) {
    if (!silt_ddl_accept(lexer, "IF")) return false;
    silt_ddl_accept(lexer, "NOT");
    return silt_ddl_accept(lexer, "EXISTS");
}

bool silt_ddl_take_number(silt_ddl_lexer *lexer, int32_t *out) {
    if (lexer->token != SILT_DDL_WORD || lexer->text.size > 9) return false;
    int32_t number = 0;
    for (size_t i = 0; i < lexer->text.size; i++) {
        if (!isdigit((uint8_t)lexer->text.data[i])) return false;
        number = number * 10 + (lexer->text.data[i] - '0');
    }
    *out = number;
    silt_ddl_advance(lexer);
    return true;
}

static char *add_escaped(char *out, char c) {
    static const char letters[] = "0bnrtZ", meanings[] = "\0\b\n\r\t\032";
    const char *letter = c ? strchr(letters, c) : NULL;
    if (c == '%' || c == '_') *out++ = '\\';
    if (letter) c = meanings[letter - letters];
    *out++ = c;
    return out;
}

static char *take_text(silt_ddl_lexer *lexer, size_t *out_size) {
    const char *at = lexer->text.data, *end = at + lexer->text.size;
    char *text = silt_arena_alloc(lexer->arena, lexer->text.size + 1, 1), *out = text;
    bool is_quoted = lexer->token != SILT_DDL_WORD;
    for (; at < end; at++) {
        if (*at == '\\' && has_escapes(lexer) && at + 1 < end) {
            out = add_escaped(out, *++at);
        } else {
            *out++ = *at;
            if (is_quoted && *at == lexer->text.data[-1]) at++;
        }
    }
    if (out_size) *out_size = (size_t)(out - text);
    silt_ddl_advance(lexer);
    return text;
}

char *silt_ddl_take_name(silt_ddl_lexer *lexer) {
    bool is_name = lexer->token == SILT_DDL_WORD || lexer->token == SILT_DDL_QUOTED_NAME;
    return is_name ? take_text(lexer, NULL) : NULL;
}

char *silt_ddl_take_string(silt_ddl_lexer *lexer, size_t *out_size) {
    return lexer->token == SILT_DDL_STRING ? take_text(lexer, out_size) : NULL;
}

void silt_ddl_skip(silt_ddl_lexer *lexer) {
    ssize_t depth = 0;
    do {
        depth += silt_ddl_is(lexer, "(") - silt_ddl_is(lexer, ")");
        silt_ddl_advance(lexer);
    } while (depth > 0 && lexer->token != SILT_DDL_END);
}

bool silt_ddl_at_item_end(const silt_ddl_lexer *lexer) {
    return lexer->token == SILT_DDL_END || silt_ddl_is(lexer, ", ) ;");
}

void silt_ddl_skip_item(silt_ddl_lexer *lexer) {
    while (!silt_ddl_at_item_end(lexer)) silt_ddl_skip(lexer);
}

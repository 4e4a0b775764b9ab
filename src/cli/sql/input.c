#include "cli/sql/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "sql/syntax/lexer.h"

#define MAX_SCRIPT_BYTES (1024 * SILT_MIB)
#define CHUNK_BYTES (64 * SILT_KIB)

enum { PATIENCE_MS = 20 };

void silt_sql_input_clear(silt_sql_input *input) {
    silt_buf_clear(&input->text);
    silt_buf_clear(&input->arrived);
}

size_t silt_statement_end(silt_slice text, size_t from) {
    silt_script rest = {text, from};
    SILT_LOCAL(silt_arena) arena = {0};
    SILT_AUTO_VEC silt_tokens tokens = {0};
    silt_error err;
    bool is_blank = silt_sql_lex(&rest, &arena, &tokens, &err) == SILT_OK && tokens.count == 1;
    if (is_blank) return 0;
    if (rest.offset < text.size) return rest.offset;
    return silt_sql_is_complete((silt_slice){text.data + from, text.size - from}) ? text.size : 0;
}

size_t silt_complete_statements(silt_slice text) {
    size_t complete = 0;
    for (size_t end; (end = silt_statement_end(text, complete));) complete = end;
    return complete;
}

bool silt_holds_statement(silt_slice text, size_t from) {
    SILT_LOCAL(silt_arena) arena = {0};
    SILT_AUTO_VEC silt_tokens tokens = {0};
    silt_error err;
    return silt_sql_lex(&(silt_script){text, from}, &arena, &tokens, &err) != SILT_OK ||
           tokens.count > 1;
}

bool silt_statement_is_word(silt_slice text, size_t from, const char *word) {
    SILT_LOCAL(silt_arena) arena = {0};
    SILT_AUTO_VEC silt_tokens tokens = {0};
    silt_error err;
    return silt_sql_lex(&(silt_script){text, from}, &arena, &tokens, &err) == SILT_OK &&
           tokens.count == 2 && tokens.items[0].kind == SILT_TOKEN_WORD &&
           silt_slice_is_word(tokens.items[0].text, word);
}

/* A lone CR ends a line only in a script that has no LF and ends with one. */
static void take_arrived(silt_sql_input *input, size_t size) {
    if (!size) return;
    char *from = input->arrived.data;
    input->has_line_feeds |= memchr(from, '\n', input->arrived.size) != NULL;
    bool uses_returns = !input->has_line_feeds && from[input->arrived.size - 1] == '\r';
    for (size_t i = 0; i < size; i++) {
        if (uses_returns && from[i] == '\r') from[i] = '\n';
        bool ends_line = from[i] == '\r' && i + 1 < size && from[i + 1] == '\n';
        if (!ends_line) silt_buf_add_char(&input->text, from[i]);
    }
    input->arrived.size -= size;
    memmove(from, from + size, input->arrived.size);
}

static silt_status read_chunk(silt_sql_input *input, int file, silt_error *err) {
    const char *name = input->file ? input->file : "standard input";
    ssize_t size = read(file, silt_buf_reserve(&input->arrived, CHUNK_BYTES), CHUNK_BYTES);
    if (size < 0 && (errno == EINTR || errno == EAGAIN)) return SILT_OK;
    if (size < 0) return silt_fail_errno(err, errno, "cannot read %s", name);
    input->arrived.size += (size_t)size;
    if (input->text.size + input->arrived.size > MAX_SCRIPT_BYTES) {
        return silt_fail_cure(err, SILT_EINVALID, "split it into several scripts",
                              "%s is longer than the limit of 1 GiB", name);
    }
    if (size) return SILT_OK;
    input->is_open = false;
    take_arrived(input, input->arrived.size);
    silt_buf_clear(&input->arrived);
    return SILT_OK;
}

silt_status silt_sql_input_read_file(silt_sql_input *input, silt_error *err) {
    int file = open(input->file, O_RDONLY | O_CLOEXEC);
    if (file < 0) return silt_fail_errno(err, errno, "cannot read %s", input->file);
    silt_status status = SILT_OK;
    input->is_open = true;
    while (status == SILT_OK && input->is_open) status = read_chunk(input, file, err);
    close(file);
    return status;
}

static bool is_readable(int timeout_ms) {
    struct pollfd wanted = {STDIN_FILENO, POLLIN, 0};
    return poll(&wanted, 1, timeout_ms) > 0;
}

silt_status silt_sql_input_poll(silt_sql_input *input, silt_error *err) {
    if (!is_readable(PATIENCE_MS)) return SILT_OK;
    /* A long statement is looked through when it has doubled or the writer pauses, not each time.
     */
    size_t enough = 2 * input->arrived.size;
    do {
        SILT_TRY(read_chunk(input, STDIN_FILENO, err));
    } while (input->is_open && input->arrived.size < enough && enough > CHUNK_BYTES &&
             is_readable(PATIENCE_MS));
    take_arrived(input, silt_complete_statements(silt_buf_slice(&input->arrived)));
    return SILT_OK;
}

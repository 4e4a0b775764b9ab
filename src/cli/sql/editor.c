/* libedit draws and edits one line, which may hold line feeds; a statement's earlier lines are just
 * text on the screen until the user moves up into them. The editor holds the console while libedit
 * works, and lets go of it whenever it waits. */
#include "cli/sql/editor.h"

#include <histedit.h>
#include <locale.h>
#include <termios.h>
#include <unistd.h>

#include "api/render/glyph.h"
#include "base/utf8.h"
#include "cli/cli.h"
#include "cli/sql/history.h"
#include "cli/sql/keyboard.h"
#include "cli/sql/secrets.h"

enum { MAX_LISTED = 200 };

struct silt_editor {
    silt_engine *engine;
    EditLine *line;
    History *history;
    int history_file;
    FILE *screen;
    locale_t utf8, previous;
    struct termios mode; /* to return to after a suspension */
    silt_keyboard keys;
    silt_buf *earlier;
    size_t earlier_rows; /* that they take on the screen, just above the prompt */
    size_t width;
};

static silt_editor *editor_of(EditLine *line) {
    void *editor = NULL;
    el_get(line, EL_CLIENTDATA, &editor);
    return editor;
}

static char *prompt(EditLine *line) {
    return editor_of(line)->earlier->size ? "> " : "Silt SQL> ";
}

static void add_wide(const wchar_t *from, const wchar_t *to, silt_buf *out) {
    for (; from < to; from++) silt_utf8_add(out, (uint32_t)*from);
}

/* How many rows below the prompt's libedit shows a place in its line. */
static size_t row_of(silt_editor *e, const wchar_t *place) {
    size_t row = 0, column = strlen(prompt(e->line));
    for (const wchar_t *c = el_wline(e->line)->buffer; c < place; c++) {
        size_t cells = *c == '\t' ? 8 - column % 8
                       : *c < ' ' ? 2
                                  : (size_t)SILT_MAX(wcwidth(*c), 0);
        if (*c != '\t' && cells == 2 && column + cells > e->width) column = e->width;
        column += cells;
        if (*c == '\n' || column >= e->width) {
            column = *c == '\n' ? 0 : column - e->width;
            row++;
        }
    }
    return row;
}

/* What takes the prompt and its line off the screen, with `above` rows more. */
static char *erasure(silt_editor *e, size_t above) {
    if (silt_same_text(getenv("TERM"), "dumb")) return silt_strdup("\n");
    size_t rows = row_of(e, el_wline(e->line)->cursor) + above;
    return rows ? silt_sprintf("\r\033[%zuA\033[J", rows) : silt_strdup("\r\033[J");
}

static void erase(silt_editor *e, size_t above) {
    SILT_AUTO_FREE char *text = erasure(e, above);
    fputs(text, e->screen);
}

static void release(silt_editor *e) {
    SILT_AUTO_FREE char *text = erasure(e, 0);
    fflush(e->screen);
    silt_cli_release_console(text);
}

static void hold(silt_editor *e) {
    bool is_erased = silt_cli_hold_console();
    if (silt_cli_take_continuation()) {
        tcsetattr(STDIN_FILENO, TCSADRAIN, &e->mode);
        is_erased = true;
    }
    if (e->width != silt_cli_terminal_width()) {
        e->width = silt_cli_terminal_width();
        if (!is_erased) erase(e, 0);
        el_resize(e->line);
        is_erased = true;
    }
    if (!is_erased) return;
    e->earlier_rows = 0;
    el_set(e->line, EL_REFRESH);
}

static int read_key(EditLine *line, wchar_t *key) {
    silt_editor *e = editor_of(line);
    while (!silt_cli_interrupted() && !silt_cli_stop_requested()) {
        if (silt_keyboard_take(&e->keys, key)) return 1;
        if (e->keys.has_ended) break;
        release(e);
        silt_keyboard_wait(&e->keys);
        hold(e);
    }
    /* The line is given up, and stays on the screen. */
    erase(e, 0);
    el_cursor(line, (int)(el_wline(line)->lastchar - el_wline(line)->cursor));
    el_set(line, EL_REFRESH);
    return 0;
}

static bool has_line_feed(const wchar_t *from, const wchar_t *to) {
    return wmemchr(from, L'\n', (size_t)(to - from)) != NULL;
}

/* The arrows have libedit do one of its commands, through a key that no terminal sends. */
#define PRIVATE_KEY(letter) "\030\037" letter

static unsigned char press(EditLine *line, const char *key) {
    el_push(line, key);
    return CC_NORM;
}

/* libedit shows the end of a line that is taller than the screen, and loses track of the cursor. */
static bool fits_screen(silt_editor *e, size_t more_rows) {
    int height = 0;
    el_get(e->line, EL_GETTC, "li", &height);
    return row_of(e, el_wline(e->line)->lastchar) + more_rows < (size_t)height;
}

static size_t count_lines(const silt_buf *text) {
    size_t count = 0;
    for (size_t i = 0; i < text->size; i++) count += text->data[i] == '\n';
    return count;
}

static unsigned char go_up(EditLine *line, int key) {
    (void)key;
    silt_editor *e = editor_of(line);
    const LineInfoW *now = el_wline(line);
    bool has_line_above = has_line_feed(now->buffer, now->cursor) && fits_screen(e, 0);
    if (has_line_above) return press(line, PRIVATE_KEY("u"));
    if (!e->earlier->size) return press(line, PRIVATE_KEY("p"));
    if (!fits_screen(e, SILT_MAX(e->earlier_rows, count_lines(e->earlier)))) return CC_ERROR;
    erase(e, e->earlier_rows);
    int column = (int)(now->cursor - now->buffer);
    el_cursor(line, -column);
    el_insertstr(line, silt_buf_text(e->earlier));
    el_cursor(line, column);
    e->earlier->size = e->earlier_rows = 0;
    el_set(line, EL_REFRESH);
    return press(line, PRIVATE_KEY("u"));
}

static unsigned char go_down(EditLine *line, int key) {
    (void)key;
    const LineInfoW *now = el_wline(line);
    bool has_line_below = has_line_feed(now->cursor, now->lastchar);
    return press(line, has_line_below ? PRIVATE_KEY("d") : PRIVATE_KEY("n"));
}

static void list(silt_editor *e, const silt_strings *choices) {
    size_t count = SILT_MIN(choices->count, MAX_LISTED), widest = 0;
    SILT_LOCAL(silt_buf) text = {0};
    for (size_t i = 0; i < count; i++) {
        widest = SILT_MAX(widest, silt_glyphs_copy(silt_slice_of(choices->items[i]), &text));
    }
    size_t columns = SILT_MAX(e->width / (widest + 2), 1);
    text.size = 0;
    for (size_t i = 0; i < count; i++) {
        size_t width = silt_glyphs_copy(silt_slice_of(choices->items[i]), &text);
        bool ends_row = i % columns == columns - 1 || i == count - 1;
        silt_buf_printf(&text, "%*s", ends_row ? 0 : (int)(widest + 2 - width),
                        ends_row ? "\n" : "");
    }
    if (count < choices->count) silt_buf_printf(&text, "and %zu more\n", choices->count - count);
    erase(e, 0);
    fputs(silt_buf_text(&text), e->screen);
    e->earlier_rows = 0;
    el_set(e->line, EL_REFRESH);
}

static unsigned char complete(EditLine *line, int key) {
    (void)key;
    silt_editor *e = editor_of(line);
    const LineInfoW *now = el_wline(line);
    SILT_LOCAL(silt_buf) text = {0};
    silt_buf_add_slice(&text, silt_buf_slice(e->earlier));
    add_wide(now->buffer, now->cursor, &text);
    size_t cursor = text.size;
    add_wide(now->cursor, now->lastchar, &text);

    SILT_LOCAL(silt_completion) found = {.is_text = true};
    if (!silt_keyboard_is_pasting(&e->keys)) {
        release(e);
        silt_complete(silt_engine_informant(e->engine), silt_buf_slice(&text), cursor, &found);
        hold(e);
    }
    if (found.is_text) {
        el_insertstr(line, "\t");
    } else if (found.replacement) {
        el_deletestr(line, (int)silt_utf8_length(found.typed));
        el_insertstr(line, found.replacement);
        return CC_REDISPLAY;
    } else if (found.choices.count) {
        list(e, &found.choices);
    } else {
        return CC_ERROR;
    }
    return CC_REFRESH;
}

static void bind_keys(EditLine *line) {
    static const char *const bindings[][2] = {
        {"\t", "silt-complete"},
        {"\033[A", "silt-up"},
        {"\033OA", "silt-up"},
        {"\033[B", "silt-down"},
        {"\033OB", "silt-down"},
        {PRIVATE_KEY("u"), "ed-prev-line"},
        {PRIVATE_KEY("d"), "ed-next-line"},
        {PRIVATE_KEY("p"), "ed-prev-history"},
        {PRIVATE_KEY("n"), "ed-next-history"},
        {"^R", "em-inc-search-prev"},
        {"^W", "ed-delete-prev-word"},
        {"\033[3~", "ed-delete-next-char"},
        {"\033[1~", "ed-move-to-beg"},
        {"\033[4~", "ed-move-to-end"},
        {"\033[1;5C", "em-next-word"},
        {"\033[1;5D", "ed-prev-word"},
        {"\033[200~", "ed-ignore"},
        {"\033[201~", "ed-ignore"},
    };
    el_set(line, EL_EDITOR, "emacs");
    el_set(line, EL_ADDFN, "silt-complete", "Complete the word", complete);
    el_set(line, EL_ADDFN, "silt-up", "Go up a line or back in the history", go_up);
    el_set(line, EL_ADDFN, "silt-down", "Go down a line or on in the history", go_down);
    for (size_t i = 0; i < SILT_COUNT(bindings); i++) {
        el_set(line, EL_BIND, bindings[i][0], bindings[i][1], NULL);
    }
}

silt_editor *silt_editor_new(silt_engine *engine) {
    silt_editor *e = SILT_NEW(silt_editor);
    e->engine = engine;
    e->screen = silt_cli_screen();
    /* Statements are UTF-8 whatever the user's locale, and libedit has to know. */
    e->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    e->previous = uselocale(e->utf8);
    e->line = el_init("silt", stdin, e->screen, stderr);
    e->history = history_init();
    SILT_ASSERT(e->line && e->history);
    el_set(e->line, EL_CLIENTDATA, e);
    el_set(e->line, EL_PROMPT, prompt);
    el_set(e->line, EL_GETCFN, read_key);
    el_set(e->line, EL_HIST, history, e->history);
    /* What is pasted or typed while a statement runs waits unseen and unchanged for its turn. */
    el_set(e->line, EL_SETTY, "-d", "-icrnl", "-inlcr", NULL);
    el_set(e->line, EL_SETTY, "-x", "-icrnl", "-icanon", "-echo", "-iexten", NULL);
    tcgetattr(STDIN_FILENO, &e->mode);
    bind_keys(e->line);

    HistEvent event;
    history(e->history, &event, H_SETSIZE, SILT_HISTORY_SIZE);
    history(e->history, &event, H_SETUNIQUE, 1);
    SILT_LOCAL(silt_strings) entries = {0};
    e->history_file = silt_history_open(&entries);
    SILT_EACH(entry, &entries) history(e->history, &event, H_ENTER, *entry);
    return e;
}

void silt_editor_free(silt_editor *e) {
    if (!e) return;
    el_end(e->line);
    history_end(e->history);
    if (e->keys.has_ended || silt_cli_stop_requested()) clearerr(e->screen); /* it may be gone */
    if (e->history_file >= 0) close(e->history_file);
    silt_buf_clear(&e->keys.bytes);
    uselocale(e->previous);
    if (e->utf8) freelocale(e->utf8);
    free(e);
}

silt_edit_outcome silt_editor_read(silt_editor *e, silt_buf *text) {
    e->earlier = text;
    if (!text->size) e->earlier_rows = 0;
    e->width = silt_cli_terminal_width();
    silt_cli_hold_console();
    if (silt_cli_take_continuation()) tcsetattr(STDIN_FILENO, TCSADRAIN, &e->mode);
    int size = 0;
    const wchar_t *line = el_wgets(e->line, &size);
    if (line) {
        e->earlier_rows += row_of(e, line + size);
        add_wide(line, line + size, text);
    } else {
        fputs(silt_cli_interrupted() ? "^C\n" : "\n", e->screen);
        fflush(e->screen);
    }
    silt_cli_release_console(NULL);
    return line ? SILT_EDIT_LINE : silt_cli_interrupted() ? SILT_EDIT_INTERRUPTED : SILT_EDIT_END;
}

void silt_editor_remember(silt_editor *e, silt_slice statement) {
    SILT_LOCAL(silt_buf) entry = {0};
    silt_mask_secrets(silt_slice_trim(statement), NULL, &entry);
    HistEvent event;
    bool is_new = history(e->history, &event, H_ENTER, silt_buf_text(&entry)) > 0;
    if (is_new) silt_history_append(e->history_file, silt_buf_text(&entry));
}

bool silt_editor_has_input(const silt_editor *e) {
    return e->keys.next < e->keys.bytes.size;
}

void silt_editor_discard_input(silt_editor *e) {
    silt_keyboard_discard(&e->keys);
}

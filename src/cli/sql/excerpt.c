#include "cli/sql/excerpt.h"

#include "api/render/glyph.h"
#include "base/utf8.h"
#include "cli/cli.h"
#include "cli/sql/secrets.h"

enum { WIDTH_IN_A_LOG = 160, TAB_WIDTH = 4, BYTE_ORDER_MARK = 0xFEFF };

static bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

/* Undoes silt_error_locate. */
static size_t offset_of(silt_slice script, int line, int column) {
    size_t at = 0;
    for (; line > 1 && at < script.size; at++) {
        bool is_pair =
            script.data[at] == '\r' && at + 1 < script.size && script.data[at + 1] == '\n';
        line -= is_line_end(script.data[at]) && !is_pair;
    }
    while (column > 1 && at < script.size) column -= silt_utf8_next(script, &at) != BYTE_ORDER_MARK;
    return at;
}

/* Copies a part of a line until it takes `limit` cells, and gives those that it takes. */
static size_t copy_cells(silt_slice part, size_t *at, size_t limit, silt_buf *out) {
    size_t width = 0;
    while (*at < part.size && width < limit) {
        if (part.data[*at] == '\t') {
            silt_buf_printf(out, "%*s", TAB_WIDTH, "");
            width += TAB_WIDTH;
            ++*at;
        } else {
            width += silt_glyph_copy(part, at, out);
        }
    }
    return width;
}

/* Of a line that is wider than `room`, it shows the part around the caret. */
static void add_excerpt(silt_slice text, size_t caret, size_t room, silt_buf *out) {
    size_t start = caret, end = caret;
    while (start && !is_line_end(text.data[start - 1])) start--;
    while (end < text.size && !is_line_end(text.data[end])) end++;
    if (start == 0 && caret >= 3 && memcmp(text.data, "\xEF\xBB\xBF", 3) == 0) start = 3;
    silt_slice before = {text.data + start, caret - start},
               after = {text.data + caret, end - caret};

    SILT_LOCAL(silt_buf) unseen = {0};
    size_t left = copy_cells(before, &(size_t){0}, SIZE_MAX, &unseen);
    size_t right = copy_cells(after, &(size_t){0}, room / 3, &unseen), at = 0;
    if (left + right > room) left -= copy_cells(before, &at, left + right - room, &unseen);
    const char *margin = at ? "  ..." : "  ";
    silt_buf_add_text(out, margin);
    copy_cells(before, &at, SIZE_MAX, out);
    at = 0;
    copy_cells(after, &at, room - left, out);
    silt_buf_printf(out, "%s\n%*s^\n", at < after.size ? "..." : "", (int)(strlen(margin) + left),
                    "");
}

void silt_print_script_error(const char *label, const silt_error *err, silt_slice script) {
    SILT_LOCAL(silt_buf) excerpt = {0};
    size_t said = strlen(err->message);
    bool is_in_secret = false;
    if (err->line) {
        SILT_LOCAL(silt_buf) masked = {0};
        size_t caret = offset_of(script, err->line, err->column);
        is_in_secret = silt_mask_secrets(script, &caret, &masked);
        size_t width = silt_cli_has_terminal() ? silt_cli_terminal_width() : WIDTH_IN_A_LOG;
        add_excerpt(silt_buf_slice(&masked), caret, SILT_MAX(width, 40) - 12, &excerpt);
    }
    /* A stray quote in a password makes words of its parts, which a parser's message would name. */
    const char *found = is_in_secret ? strstr(err->message, ", but found") : NULL;
    if (found) said = (size_t)(found - err->message);
    bool has_cure = err->cure[0];
    silt_cli_say("%s%.*s\n%s%s%s%s", label, (int)said, err->message, silt_buf_text(&excerpt),
                 has_cure ? "  fix: " : "", err->cure, has_cure ? "\n" : "");
}

#include "cli/gateway/trace.h"

#include <ctype.h>

#include "base/vec.h"

#define CAUSED_BY "Caused by: "

enum { MAX_CHOICES = 6 };

typedef struct {
    const char *class_name, *message;
} cause;

typedef SILT_VEC(cause) causes;

static bool skip(const char **text, const char *start) {
    if (!silt_starts_with(*text, start)) return false;
    *text += strlen(start);
    return true;
}

/* The size of the "some.package.Class" with which a text starts; or 0. */
static size_t class_size(const char *text) {
    size_t size = 0;
    while (isalnum((unsigned char)text[size]) || (text[size] && strchr("._$", text[size]))) size++;
    const char *dot = memrchr(text, '.', size);
    return dot && isupper((unsigned char)dot[1]) && strchr(":\r\n", text[size]) ? size : 0;
}

/* A message runs on to the first frame. Its blank lines are left out. */
static const char *read_message(const char *text, silt_arena *arena) {
    SILT_LOCAL(silt_buf) message = {0};
    while (*text && !silt_starts_with(text, CAUSED_BY) && !silt_starts_with(text, "\tat ") &&
           !silt_starts_with(text, "\t... ") && !silt_starts_with(text, "\tSuppressed: ") &&
           !silt_starts_with(text, "End of exception on server side")) {
        size_t size = strcspn(text, "\n");
        silt_slice line = silt_slice_trim((silt_slice){text, size});
        if (line.size && message.size) silt_buf_add_char(&message, '\n');
        for (size_t i = 0; i < line.size; i++) {
            silt_buf_add(&message, iscntrl((unsigned char)line.data[i]) ? " " : line.data + i, 1);
        }
        text += size + (text[size] != 0);
    }
    return silt_arena_copy(arena, silt_buf_text(&message), message.size);
}

static void read_causes(const char *trace, silt_arena *arena, causes *out) {
    for (const char *line = trace; line; line = strchr(line, '\n'), line += line != NULL) {
        const char *start = line;
        size_t size = skip(&start, CAUSED_BY) || !out->count ? class_size(start) : 0;
        if (!size) continue;
        const char *text = start + size + (start[size] == ':');
        SILT_PUSH(out, (cause){silt_arena_copy(arena, start, size), read_message(text, arena)});
    }
}

/* "line 1, column 8" */
static bool read_place(const char **text, silt_error *place) {
    char *end = NULL;
    const char *at = *text;
    if (!skip(&at, "line ")) return false;
    long line = strtol(at, &end, 10);
    at = end;
    if (!skip(&at, ", column ")) return false;
    long column = strtol(at, &end, 10);
    *text = end;
    if (line > 0 && line < INT32_MAX && column > 0 && column < INT32_MAX) {
        place->line = (int)line;
        place->column = (int)column;
    }
    return true;
}

/* "From line 1, column 8 to line 1, column 11: ...", or "At line ..." */
static const char *after_place(const char *message, silt_error *place) {
    const char *rest = message;
    skip(&rest, "SQL validation failed. ");
    if (!(skip(&rest, "From ") || skip(&rest, "At ")) || !read_place(&rest, place)) return message;
    rest += strcspn(rest, ":");
    return skip(&rest, ": ") ? rest : message;
}

/* After "Was expecting one of:" each line is a choice, and ends with " ...". */
static void print_choices(const char *message, silt_buf *out) {
    const char *list = strstr(message, "Was expecting");
    SILT_LOCAL(silt_strings) lines = {0};
    if (list) silt_strings_split(&lines, list, '\n');
    if (lines.count < 2 || lines.count > MAX_CHOICES + 1) {
        silt_buf_add_text(out, "something else");
        return;
    }
    for (size_t i = 1; i < lines.count; i++) {
        size_t size = strlen(lines.items[i]) - (silt_ends_with(lines.items[i], " ...") ? 4 : 0);
        const char *separator = i == 1 ? "" : i + 1 < lines.count ? ", " : " or ";
        silt_buf_printf(out, "%s%.*s", separator, (int)size, lines.items[i]);
    }
}

/* A string is not quoted back: it may be a password, in escapes that hide it from a search. */
static bool print_syntax_error(const char *message, silt_error *place, silt_buf *out) {
    const char *found = message, *end = strstr(message, " at line ");
    skip(&found, "SQL parse failed. ");
    if (!end || !(skip(&found, "Encountered ") || skip(&found, "Incorrect syntax near "))) {
        return false;
    }
    silt_slice what = {found, end > found ? (size_t)(end - found) : 0};
    if (memmem(what.data, what.size, "\\'", 2)) what = silt_slice_of("a string");
    if (silt_slice_is_word(what, "\"<EOF>\"")) what = silt_slice_of("the statement's end");
    for (const char *at = end; at; at = strstr(at + 1, " at line ")) {
        const char *rest = at + strlen(" at ");
        read_place(&rest, place);
    }
    silt_buf_add_text(out, "Flink expected ");
    print_choices(message, out);
    silt_buf_printf(out, ", but found %.*s", SILT_SLICE_ARGS(what));
    return true;
}

/* The wrappers that say which table, catalog or setting it was. */
static void print_context(const causes *all, const char *root, silt_buf *out) {
    for (size_t i = 0; i + 1 < all->count; i++) {
        const char *message = all->items[i].message;
        if (!silt_starts_with(message, "Unable to create ") &&
            !silt_starts_with(message, "Could not parse value ")) {
            continue;
        }
        size_t size = strcspn(message, "\n");
        if (strncmp(message, root, size) == 0) return;
        silt_buf_printf(out, "%.*s ", (int)size, message);
        return;
    }
}

static void print_cause(const causes *all, silt_error *place, silt_buf *out) {
    const cause *root = &all->items[all->count - 1];
    SILT_EACH(wrapper, all) after_place(wrapper->message, place);
    const char *message = after_place(root->message, place);
    if (print_syntax_error(message, place, out)) return;
    print_context(all, message, out);
    /* Java's own messages, such as "/ by zero", say little without their class. */
    const char *name = strrchr(root->class_name, '.') + 1;
    bool is_telling = silt_starts_with(root->class_name, "java.") &&
                      !strstr(" Exception RuntimeException IllegalArgumentException "
                              "IllegalStateException UnsupportedOperationException ",
                              name);
    if (is_telling || !*message) silt_buf_printf(out, "%s%s", name, *message ? ": " : "");
    silt_buf_add_text(out, message);
}

void silt_trace_reduce(const char *trace, silt_error *err) {
    SILT_LOCAL(silt_arena) arena = {0};
    SILT_AUTO_VEC causes all = {0};
    SILT_LOCAL(silt_buf) message = {0};
    silt_error place = {0};
    read_causes(trace, &arena, &all);
    if (all.count) {
        print_cause(&all, &place, &message);
    } else {
        silt_buf_add_text(&message, after_place(read_message(trace, &arena), &place));
    }
    silt_error_format(err, SILT_EINVALID, "%s", silt_buf_text(&message));
    err->line = place.line;
    err->column = place.column;
}

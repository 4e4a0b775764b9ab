#include "support.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

silt_failure failure;
silt_env *env;
char warehouse[4096];

static char output[1 << 16];

int open_env(void **state) {
    (void)state;
    const char *scratch = getenv("TMPDIR");
    snprintf(warehouse, sizeof warehouse, "%s/silt-library-XXXXXX", scratch ? scratch : "/tmp");
    silt_env_options options = SILT_ENV_OPTIONS_INIT;
    options.warehouse = mkdtemp(warehouse);
    return !options.warehouse || silt_env_open(&options, &env, &failure) ? -1 : 0;
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk) {
    (void)about, (void)kind, (void)walk;
    return remove(path);
}

int close_env(void **state) {
    (void)state;
    silt_env_close(env);
    env = NULL;
    return nftw(warehouse, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void check_code(silt_code code, silt_code expected, const char *text, const char *file, int line) {
    if (code == expected && strstr(failure.message, text)) return;
    print_error("code %d, not %d with '%s': %s\n", code, expected, text, failure.message);
    _fail(file, line);
}

silt_reply *query(const char *sql) {
    silt_reply *reply = NULL;
    OK(silt_env_execute(env, sql, &reply, &failure));
    return reply;
}

static void append(const char *text) {
    size_t used = strlen(output);
    snprintf(output + used, sizeof output - used, "%s", text);
}

static bool collect(void *context, const char *text, size_t size) {
    (void)context;
    append(text);
    return strlen(text) == size;
}

const char *rendered(silt_reply *reply, silt_text_format format) {
    output[0] = '\0';
    OK(silt_reply_render(reply, format, collect, NULL, &failure));
    silt_reply_close(reply);
    return output;
}

const char *rows_of(const char *sql) {
    silt_reply *reply = query(sql);
    output[0] = '\0';
    for (silt_code code; (code = silt_reply_next(reply, &failure)) != SILT_END;) {
        OK(code);
        append(output[0] ? " " : "");
        append(silt_row_kind_name(silt_reply_row_kind(reply)));
        for (size_t i = 0; i < silt_reply_column_count(reply); i++) {
            const char *text = "NULL";
            if (!silt_reply_is_null(reply, i))
                OK(silt_reply_get_text(reply, i, &text, NULL, &failure));
            append(i ? ", " : "(");
            append(text);
        }
        append(")");
    }
    silt_reply_close(reply);
    return output;
}

silt_appender *open_view(const char *name, const char *columns, const char *key,
                         silt_changes_mode mode) {
    silt_view_options options = SILT_VIEW_OPTIONS_INIT;
    options.columns = columns;
    options.primary_key = key;
    options.mode = mode;
    options.buffer_bytes = 4096;
    silt_appender *view = NULL;
    OK(silt_appender_open_view(env, name, &options, &view, &failure));
    return view;
}

silt_code add(silt_appender *appender, silt_row_kind kind, const char *text, int64_t number) {
    silt_appender_set_text(appender, 0, text, NULL);
    silt_appender_set_int64(appender, 1, number, NULL);
    return silt_appender_end_row(appender, kind, &failure);
}

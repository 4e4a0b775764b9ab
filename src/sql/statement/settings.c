/* SET and RESET. As in Flink any key can be set, but one that Silt does not honour says so. */
#include "base/log.h"
#include "base/thread.h"
#include "sql/statement/jobs.h"
#include "table/config.h"
#include "table/option_list.h"

#define TABLE_PREFIX "paimon."
#define RESULT_MODE "sql-client.execution.result-mode"

static bool is(const char *value, const char *word) {
    return silt_slice_is_word(silt_slice_trim(silt_slice_of(value)), word);
}

static silt_status read_mode(const char *value, silt_settings *out, silt_error *err) {
    out->streaming = is(value, "streaming");
    if (out->streaming || is(value, "batch")) return SILT_OK;
    return silt_fail(err, SILT_EINVALID, "'%s' is neither 'batch' nor 'streaming'", value);
}

static silt_status read_result_mode(const char *value, silt_settings *out, silt_error *err) {
    (void)out;
    if (is(value, "tableau") || is(value, "table") || is(value, "changelog")) return SILT_OK;
    return silt_fail(err, SILT_EINVALID, "'%s' is none of 'tableau', 'table' and 'changelog'",
                     value);
}

static silt_status read_dialect(const char *value, silt_settings *out, silt_error *err) {
    (void)out;
    if (is(value, "default")) return SILT_OK;
    return silt_fail(err, SILT_EUNSUPPORTED, "only 'default' is supported, not '%s'", value);
}

static silt_status read_zone(const char *value, silt_settings *out, silt_error *err) {
    return is(value, "default") ? SILT_OK : silt_zone_find(value, &out->zone, err);
}

static silt_status read_at_least(const char *value, int64_t least, size_t *out, silt_error *err) {
    int64_t number = 0;
    SILT_TRY(silt_parse_int(value, &number, err));
    if (number < least) return silt_fail(err, SILT_EINVALID, "it must be at least %d", (int)least);
    *out = (size_t)number;
    return SILT_OK;
}

static silt_status read_threads(const char *value, silt_settings *out, silt_error *err) {
    SILT_TRY(read_at_least(value, 1, &out->threads, err));
    out->threads = SILT_MIN(out->threads, silt_cpu_count());
    return SILT_OK;
}

static silt_status read_width(const char *value, silt_settings *out, silt_error *err) {
    return read_at_least(value, 4, &out->max_column_width, err);
}

static silt_status read_memory(const char *value, silt_settings *out, silt_error *err) {
    SILT_TRY(silt_parse_size(value, &out->memory_bytes, err));
    if (out->memory_bytes >= (int64_t)SILT_MIB) return SILT_OK;
    return silt_fail(err, SILT_EINVALID, "it must be at least 1 mb");
}

static const struct {
    const char *key;
    silt_status (*read)(const char *value, silt_settings *out, silt_error *err);
} honoured[] = {
    {"execution.runtime-mode", read_mode},
    {"parallelism.default", read_threads},
    {"sql-client.display.max-column-width", read_width},
    {RESULT_MODE, read_result_mode},
    {"table.display.max-column-width", read_width},
    {"table.local-time-zone", read_zone},
    {"table.sql-dialect", read_dialect},
    {"taskmanager.memory.managed.size", read_memory},
};

silt_status silt_settings_read(const silt_options *options, silt_settings *out, silt_error *err) {
    silt_settings settings = {.zone = silt_zone_local(), .threads = silt_cpu_count()};
    for (size_t i = 0; i < SILT_COUNT(honoured); i++) {
        const char *value = silt_options_get(options, honoured[i].key);
        if (!value) continue;
        SILT_TRY_CTX(honoured[i].read(value, &settings, err), err, "'%s'", honoured[i].key);
    }
    *out = settings;
    return SILT_OK;
}

/* What follows "NAME." or "*." at the start of `key`. NULL if neither is there, or `key` is NULL.
 */
static const char *after_name(const char *key, const char *name) {
    if (!key) return NULL;
    if (silt_starts_with(key, "*.")) return key + 2;
    size_t size = strlen(name);
    return strncmp(key, name, size) == 0 && key[size] == '.' ? key + size + 1 : NULL;
}

void silt_session_table_options(const silt_session *session, silt_table_path path,
                                silt_options *out) {
    SILT_EACH(option, &session->options) {
        if (silt_option_matters(option->key)) silt_options_set(out, option->key, option->value);
    }
    SILT_EACH(option, &session->options) {
        if (!silt_starts_with(option->key, TABLE_PREFIX)) continue;
        const char *key = after_name(option->key + strlen(TABLE_PREFIX), path.catalog);
        key = after_name(after_name(key, path.database), path.table);
        if (key) silt_options_set(out, key, option->value);
    }
}

bool silt_setting_matters(const char *key) {
    for (size_t i = 0; i < SILT_COUNT(honoured); i++) {
        if (strcmp(key, honoured[i].key) == 0) return true;
    }
    for (const char *const *known = silt_job_setting_keys; *known; known++) {
        if (strcmp(key, *known) == 0) return true;
    }
    return silt_option_matters(key) || silt_starts_with(key, TABLE_PREFIX);
}

static void warn_unless_table_option(const char *key) {
    const char *dot = strchr(key, '.');
    for (int names = 0; dot && names < 3; names++) dot = strchr(dot + 1, '.');
    for (; dot; dot = strchr(dot + 1, '.')) {
        if (silt_option_matters(dot + 1)) return;
    }
    silt_log(SILT_LOG_WARN,
             "the setting '%s' has no effect in Silt: it is not " TABLE_PREFIX
             "CATALOG.DATABASE.TABLE followed by an option that Silt acts on",
             key);
}

static void warn_unless_honoured(const char *key) {
    if (silt_option_matters(key)) return;
    if (silt_starts_with(key, TABLE_PREFIX)) {
        warn_unless_table_option(key);
        return;
    }
    if (silt_setting_matters(key)) return;
    silt_suggestion near = {.typed = key};
    for (size_t i = 0; i < SILT_COUNT(honoured); i++) silt_suggestion_offer(&near, honoured[i].key);
    for (const char *const *known = silt_job_setting_keys; *known; known++)
        silt_suggestion_offer(&near, *known);
    for (size_t i = 0; i < silt_option_spec_count; i++) {
        silt_suggestion_offer(&near, silt_option_specs[i].key);
    }
    silt_log(SILT_LOG_WARN, "the setting '%s' has no effect in Silt%s%s%s", key,
             near.best ? "; did you mean '" : "", near.best ? near.best : "",
             near.best ? "'?" : "");
}

/* Flink's settings whose value here is what Silt always does. */
static bool always_holds(const char *key, const char *value) {
    static const char *const facts[][2] = {
        {"table.dynamic-table-options.enabled", "true"},
        {"table.exec.sink.not-null-enforcer", "error"},
        {"table.exec.legacy-cast-behaviour", "disabled"},
        {"table.display.print-time-cost", "false"},
    };
    for (size_t i = 0; i < SILT_COUNT(facts); i++) {
        if (strcmp(key, facts[i][0]) == 0) return is(value, facts[i][1]);
    }
    return false;
}

static void warn_once(silt_session *session, const char *key, const char *value) {
    if (always_holds(key, value) || silt_strings_find(&session->warned, key) >= 0) return;
    if (strcmp(key, RESULT_MODE) != 0) {
        warn_unless_honoured(key);
    } else if (is(value, "tableau")) {
        return;
    } else {
        silt_log(SILT_LOG_WARN, "results are shown as with 'tableau', Silt's only result mode");
    }
    silt_strings_add(&session->warned, key);
}

static void list_settings(silt_execution *x) {
    const silt_options *options = &x->session->options;
    SILT_LOCAL(silt_strings) keys = {0};
    SILT_EACH(option, options) silt_strings_add(&keys, option->key);
    silt_strings_sort(&keys);
    silt_batch *rows = silt_text_batch((const char *[]){"key", "value", NULL});
    SILT_EACH(key, &keys) {
        const char *value = silt_option_shown(*key, silt_options_get(options, *key));
        silt_column_add_bytes(rows->columns[0], silt_slice_of(*key));
        silt_column_add_bytes(rows->columns[1], silt_slice_of(value));
        silt_batch_end_row(rows, SILT_INSERT);
    }
    silt_execution_give(x, rows);
}

/* NULL removes the key. A value that is refused leaves the session as it was. */
static silt_status change(silt_session *session, const char *key, const char *value,
                          silt_error *err) {
    SILT_LOCAL(silt_options) options = {0};
    silt_options_set_all(&options, &session->options);
    silt_options_remove(&options, key);
    if (value) silt_options_set(&options, key, value);
    silt_job_settings checked;
    SILT_TRY(silt_job_settings_read(&options, &checked, err));
    SILT_TRY(silt_settings_read(&options, &session->settings, err));
    silt_options_clear(&session->options);
    silt_options_set_all(&session->options, &options);
    return SILT_OK;
}

static silt_status change_all(silt_session *session, const silt_options *settings,
                              silt_error *err) {
    SILT_LOCAL(silt_options) options = {0};
    silt_options_set_all(&options, &session->options);
    silt_options_set_all(&options, settings);
    silt_job_settings checked;
    SILT_TRY(silt_job_settings_read(&options, &checked, err));
    SILT_TRY(silt_settings_read(&options, &session->settings, err));
    silt_options_set_all(&session->options, settings);
    return SILT_OK;
}

silt_status silt_session_configure(silt_session *session, const silt_options *settings,
                                   silt_error *err) {
    SILT_TRY(change_all(session, settings, err));
    silt_options_set_all(&session->initial, settings);
    return SILT_OK;
}

silt_status silt_session_override(silt_session *session, const silt_options *settings,
                                  silt_options *before, silt_error *err) {
    silt_options_set_all(before, &session->options);
    SILT_TRY(change_all(session, settings, err));
    SILT_EACH(option, settings) warn_once(session, option->key, option->value);
    return SILT_OK;
}

void silt_session_restore(silt_session *session, const silt_options *before) {
    silt_options_clear(&session->options);
    silt_error err;
    silt_status status = change_all(session, before, &err);
    SILT_ASSERT(status == SILT_OK);
}

const silt_options *silt_session_options(const silt_session *session) {
    return &session->options;
}

silt_status silt_run_set(silt_execution *x, silt_error *err) {
    if (!x->statement->options.count) {
        list_settings(x);
        return SILT_OK;
    }
    const silt_ast_option *option = x->statement->options.items;
    x->at = option->at;
    SILT_TRY(change(x->session, option->key, option->value, err));
    warn_once(x->session, option->key, option->value);
    return SILT_OK;
}

silt_status silt_run_reset(silt_execution *x, silt_error *err) {
    silt_session *session = x->session;
    if (x->statement->options.count) {
        const char *key = x->statement->options.items[0].key;
        return change(session, key, silt_options_get(&session->initial, key), err);
    }
    silt_options_clear(&session->options);
    silt_options_set_all(&session->options, &session->initial);
    return silt_settings_read(&session->options, &session->settings, err);
}

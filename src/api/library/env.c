#include "api/library/env.h"

#include "api/library/reply.h"
#include "sql/syntax/lexer.h"

silt_env *silt_env_ref(silt_env *env) {
    atomic_fetch_add(&env->references, 1);
    return env;
}

void silt_env_unref(silt_env *env) {
    if (!env || atomic_fetch_sub(&env->references, 1) > 1) return;
    silt_session_free(env->session);
    pthread_mutex_destroy(&env->turn);
    free(env);
}

static void print_line(void *context, silt_slice line, bool is_error_stream) {
    const silt_env_options *options = context;
    SILT_AUTO_FREE char *text = silt_alloc(line.size + 1, 1);
    memcpy(text, line.data, line.size);
    options->print(options->print_context, text, line.size, is_error_stream);
}

static silt_status open_env(const silt_env_options *given, silt_env **out, silt_error *err) {
    SILT_API_NEEDS(out);
    *out = NULL;
    if (given) SILT_TRY(silt_api_check_version(given->version, "SILT_ENV_OPTIONS_INIT", err));
    silt_session *session = NULL;
    SILT_TRY(silt_session_open(given ? given->warehouse : NULL, NULL, &session, err));
    silt_env *env = SILT_NEW(silt_env);
    env->session = session;
    if (given) env->options = *given;
    env->options.warehouse = NULL;
    if (env->options.print)
        silt_session_set_printer(session, (silt_printer){print_line, &env->options});
    pthread_mutex_init(&env->turn, NULL);
    *out = silt_env_ref(env);
    return SILT_OK;
}

silt_code silt_env_open(const silt_env_options *options, silt_env **out, silt_failure *failure) {
    SILT_API_RETURN(open_env(options, out, err));
}

void silt_env_close(silt_env *env) {
    if (!env) return;
    silt_env_stop_all(env, NULL);
    silt_env_unref(env);
}

/* Before anything runs. */
static silt_status check_is_one_statement(silt_script script, silt_error *err) {
    SILT_LOCAL(silt_arena) arena = {0};
    SILT_AUTO_VEC silt_tokens rest = {0};
    silt_slice trimmed = silt_slice_trim(script.text);
    if (!trimmed.size || !memchr(trimmed.data, ';', trimmed.size - 1)) return SILT_OK;
    SILT_TRY(silt_sql_lex(&script, &arena, &rest, err));
    rest.count = 0;
    SILT_TRY(silt_sql_lex(&script, &arena, &rest, err));
    if (rest.count == 1) return SILT_OK;
    silt_error_format(err, SILT_EUSAGE, "a second statement starts here, so none was run");
    silt_error_cure(err, "give each statement to a call of its own");
    silt_error_locate(err, script.text, rest.items[0].at);
    return SILT_EUSAGE;
}

static silt_status execute(silt_env *env, const char *sql, silt_reply **out, silt_error *err) {
    if (out) *out = NULL;
    SILT_API_NEEDS(env);
    SILT_API_NEEDS(sql);
    silt_script script = {silt_slice_of(sql), 0};
    SILT_TRY(check_is_one_statement(script, err));
    SILT_LOCK(&env->turn);
    if (atomic_load(&env->has_query)) {
        return silt_fail_cure(err, SILT_EUSAGE, "close its reply first, or use another silt_env",
                              "the rows of an earlier query are still being read");
    }
    SILT_LOCAL(silt_result) result = {0};
    SILT_TRY(silt_session_execute(env->session, &script, &result, err));
    if (result.kind == SILT_RESULT_END)
        return silt_fail(err, SILT_EINVALID, "there is no statement");
    if (out) *out = silt_reply_new(env, &result);
    return SILT_OK;
}

silt_code silt_env_execute(silt_env *env, const char *sql, silt_reply **out,
                           silt_failure *failure) {
    SILT_API_RETURN(execute(env, sql, out, err));
}

void silt_env_cancel(silt_env *env) {
    if (env) silt_session_cancel(env->session);
}

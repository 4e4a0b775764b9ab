/* A session's dealings with its host: the catalogs that it borrows and the jobs that it gives. */
#include "base/log.h"
#include "sql/plan/endpoint.h"
#include "sql/statement/definitions.h"
#include "sql/statement/jobs.h"

void silt_catalog_definitions_clear(silt_catalog_definitions *definitions) {
    SILT_EACH(each, definitions) {
        free(each->name);
        free(each->comment);
        silt_options_clear(&each->options);
    }
    SILT_VEC_CLEAR(definitions);
}

/* What opening them warns of was said when they were created. */
void silt_session_borrow_catalogs(silt_session *session) {
    silt_host *host = session->host;
    SILT_LOCAL(silt_catalog_definitions) definitions = {0};
    if (!host || (host->hosting == SILT_FOR_VALIDATING && session->edition)) return;
    if (!host->list_catalogs(host, &session->edition, &definitions)) return;
    for (size_t i = session->catalogs.count; i-- > 0;) {
        silt_named_catalog *catalog = &session->catalogs.items[i];
        if (!catalog->is_hosted) continue;
        silt_session_retire_catalog(session, catalog);
        *catalog = session->catalogs.items[--session->catalogs.count];
    }
    const silt_log_listener *listener = silt_log_listen(&(silt_log_listener){.is_alone = true});
    SILT_EACH(definition, &definitions) silt_session_add_hosted_catalog(session, definition);
    silt_log_listen(listener);
}

/* The script of a job */

static bool is_jobs_own(const char *key) {
    static const char *const keys[] = {"pipeline.name", "pipeline.resume", "table.dml-sync",
                                       "execution.checkpointing.interval",
                                       "execution.checkpointing.min-pause"};
    for (size_t i = 0; i < SILT_COUNT(keys); i++) {
        if (strcmp(key, keys[i]) == 0) return true;
    }
    return silt_starts_with(key, "sql-client.") || silt_starts_with(key, "table.display.");
}

static void print_settings(const silt_session *session, silt_buf *out) {
    SILT_EACH(option, &session->options) {
        if (is_jobs_own(option->key) || !silt_setting_matters(option->key)) continue;
        silt_buf_add_text(out, "SET ");
        silt_sql_print_string(silt_slice_of(option->key), out);
        silt_buf_add_text(out, " = ");
        silt_sql_print_string(silt_slice_of(option->value), out);
        silt_buf_add_text(out, ";\n");
    }
}

static void print_place(const char *before, const char *catalog, const char *database,
                        silt_buf *out) {
    silt_buf_add_text(out, before);
    silt_sql_print_name(catalog, out);
    silt_buf_add_char(out, '.');
    silt_sql_print_name(database, out);
    silt_buf_add_text(out, ";\n");
}

/* Those in memory are made again, and the host's are named in `hosted`. */
static void print_catalogs(const silt_session *session, silt_strings *hosted, silt_buf *out) {
    SILT_EACH(catalog, &session->catalogs) {
        if (silt_strings_find(&session->used_catalogs, catalog->name) < 0) continue;
        if (catalog->is_hosted) {
            silt_strings_add(hosted, catalog->name);
        } else if (strcmp(catalog->name, SILT_BUILT_IN_CATALOG) != 0) {
            silt_print_catalog(catalog, false, out);
            silt_buf_add_text(out, ";\n");
        }
        SILT_EACH(database, &catalog->databases) {
            if (strcmp(database->name, catalog->default_database) == 0) continue;
            print_place("CREATE DATABASE ", catalog->name, database->name, out);
        }
    }
}

/* A view is looked up before what it reads, so what was looked up last is made first. */
static int compare_uses(const void *a, const void *b) {
    const silt_object *one = *(silt_object *const *)a, *other = *(silt_object *const *)b;
    int order = SILT_ORDER(one->definition.query != NULL, other->definition.query != NULL);
    return order ? order : SILT_ORDER(other->used_at, one->used_at);
}

static silt_status print_objects(silt_execution *x, silt_buf *out, silt_error *err) {
    SILT_AUTO_VEC SILT_VEC(silt_object *) used = {0};
    SILT_EACH(object, &x->session->objects) {
        if ((*object)->used_at <= x->session->uses_before) continue;
        SILT_PUSH(&used, *object);
        silt_session_note_catalog(x->session, (*object)->path.catalog);
    }
    SILT_SORT(&used, compare_uses);
    SILT_EACH(object, &used) {
        SILT_TRY(silt_print_object(x->arena, *object, false, out, err));
        /* A query may end in a comment. */
        silt_buf_add_text(out, (*object)->definition.query ? "\n;\n" : ";\n");
    }
    return SILT_OK;
}

silt_status silt_execution_submit(silt_execution *x, const char *name, bool is_sync,
                                  silt_error *err) {
    silt_session *session = x->session;
    silt_job_settings settings;
    SILT_TRY(silt_job_settings_read(&session->options, &settings, err));
    x->at = x->statement->at;
    if (memchr(x->text.data, 0, x->text.size))
        return silt_fail(err, SILT_EINVALID, "the statement of a job cannot hold a NUL");
    SILT_LOCAL(silt_buf) objects = {0};
    SILT_LOCAL(silt_buf) script = {0};
    SILT_LOCAL(silt_strings) catalogs = {0};
    silt_session_note_catalog(session, session->catalog);
    SILT_TRY(print_objects(x, &objects, err));
    print_settings(session, &script);
    print_catalogs(session, &catalogs, &script);
    print_place("USE ", session->catalog, session->database, &script);
    silt_buf_add_slice(&script, silt_buf_slice(&objects));
    silt_buf_add_slice(&script, silt_slice_trim(x->text));
    silt_submission submission = {.script = silt_buf_text(&script),
                                  .name = settings.name,
                                  .default_name = name,
                                  .is_sync = is_sync,
                                  .resumes = settings.resumes,
                                  .interval_ms = settings.interval_ms,
                                  .min_pause_ms = settings.min_pause_ms,
                                  .targets = &session->targets,
                                  .catalogs = &catalogs,
                                  .is_cancelled = &session->interrupter.requested};
    SILT_TRY(session->host->submit(session->host, &submission, x->result->job_id, err));
    x->result->kind = SILT_RESULT_JOB;
    if (!settings.waits) return SILT_OK;
    if (session->host->hosting == SILT_FOR_A_USER)
        return silt_execution_await_job(x, x->result->job_id, true, err);
    silt_log(SILT_LOG_WARN, "'table.dml-sync' has no effect on a script that is deployed");
    return SILT_OK;
}

silt_status silt_execution_check_sources(silt_execution *x, const silt_plan *plan,
                                         silt_error *err) {
    SILT_EACH(relation, &plan->relations) {
        SILT_AUTO(silt_supply) supply = NULL;
        if (!relation->endpoint) continue;
        SILT_TRY(silt_endpoint_open_supply(relation->endpoint, x->session->settings.streaming,
                                           &supply, err));
        if (!supply->check) continue;
        SILT_TRY_CTX(supply->check(supply, err), err, "cannot read %s", relation->endpoint->name);
    }
    return SILT_OK;
}

/* Splitting, validating and deploying scripts, and the form of a sync. */
#include "server/service/internal.h"
#include "sql/syntax/lexer.h"

enum { BAD_REQUEST = 400 };

typedef struct {
    json_t *body;
    silt_buf text; /* of a form */
    silt_service_script script;
    silt_script_outcome outcome;
} call;

static void call_clear(call *self) {
    json_decref(self->body);
    silt_buf_clear(&self->text);
    silt_options_clear(&self->script.settings);
    silt_script_outcome_clear(&self->outcome);
}

static silt_status read_script(const silt_inbound *request, call *out, silt_error *err) {
    silt_service_script *script = &out->script;
    SILT_TRY(silt_inbound_json(request, &out->body, err));
    SILT_TRY(silt_member_required(out->body, "script", &script->text, err));
    SILT_TRY(silt_member_text(out->body, "catalog", &script->catalog, err));
    SILT_TRY(silt_member_text(out->body, "database", &script->database, err));
    if (script->database && !script->catalog)
        return silt_fail(err, SILT_EINVALID, "'database' needs 'catalog'");
    if (silt_json_to_options(json_object_get(out->body, "settings"), &script->settings, err))
        return silt_fail(err, SILT_EINVALID, "'settings' must be an object of strings");
    return SILT_OK;
}

static silt_status read_form(const silt_inbound *request, call *out, silt_error *err) {
    SILT_TRY(silt_inbound_json(request, &out->body, err));
    SILT_TRY(silt_sync_form_script(out->body, &out->text, err));
    out->script =
        (silt_service_script){.text = silt_buf_text(&out->text), .keeps_catalogs_private = true};
    return SILT_OK;
}

/* Whatever a script fails of, such as a missing table, the route itself is there. */
static silt_status blame_script(const call *self, silt_status status, silt_outbound *response,
                                silt_error *err) {
    if (status == SILT_OK) return SILT_OK;
    if (self->text.size) silt_error_unlocate(err);
    if (status != SILT_ECONFLICT) response->code = BAD_REQUEST;
    return status;
}

static json_t *describe(const silt_script_outcome *outcome) {
    json_t *warnings = json_array(), *tables = json_array();
    SILT_EACH(news, &outcome->figures.news) {
        if (news->kind == SILT_NEWS_WARNING)
            json_array_append_new(warnings, silt_json_of_text(news->text));
    }
    SILT_EACH(table, &outcome->figures.tables)
        json_array_append_new(tables, silt_json_of_text(table->name));
    return json_pack("{sI sI so so}", "statements", (json_int_t)outcome->statements, "job_count",
                     (json_int_t)outcome->jobs, "synced_tables", tables, "warnings", warnings);
}

static silt_status validate(silt_service *service, call *self, silt_outbound *response,
                            silt_error *err) {
    silt_status status = silt_service_validate(service, &self->script, false, &self->outcome, err);
    SILT_TRY(blame_script(self, status, response, err));
    silt_respond(response, describe(&self->outcome));
    return SILT_OK;
}

static silt_status start_jobs(silt_service *service, const silt_strings *ids, bool resumes,
                              silt_error *err) {
    SILT_EACH(id, ids) {
        SILT_AUTO(json_t) record = silt_shelf_get(service->records, *id);
        if (resumes && silt_same_text(silt_json_text(record, "wanted"), "running")) continue;
        bool is_fresh = !resumes || json_is_true(json_object_get(record, "fresh"));
        SILT_TRY(silt_service_start_job(service, *id, !is_fresh, err));
    }
    return SILT_OK;
}

static silt_status deploy(silt_service *service, call *self, silt_outbound *response,
                          silt_error *err) {
    const char *name = NULL;
    bool starts = true, resumes = true;
    SILT_TRY(silt_member_required(self->body, "name", &name, err));
    SILT_TRY(silt_member_bool(self->body, "start", &starts, err));
    SILT_TRY(silt_member_bool(self->body, "resume", &resumes, err));
    if (!starts && !resumes)
        return silt_fail(err, SILT_EINVALID, "'resume' is for a job that is started");
    silt_status status = silt_service_deploy(service, &self->script, name, &self->outcome, err);
    SILT_TRY(blame_script(self, status, response, err));
    if (starts) SILT_TRY(start_jobs(service, &self->outcome.ids, resumes, err));
    json_t *answer = describe(&self->outcome);
    json_object_set_new(answer, "jobs", silt_json_of_strings(&self->outcome.ids));
    silt_respond(response, answer);
    return SILT_OK;
}

static silt_status validate_script(void *service, const silt_inbound *request,
                                   silt_outbound *response, silt_error *err) {
    SILT_LOCAL(call) self = {0};
    SILT_TRY(read_script(request, &self, err));
    return validate(service, &self, response, err);
}

static silt_status deploy_script(void *service, const silt_inbound *request,
                                 silt_outbound *response, silt_error *err) {
    SILT_LOCAL(call) self = {0};
    SILT_TRY(read_script(request, &self, err));
    return deploy(service, &self, response, err);
}

static silt_status check_sync(void *service, const silt_inbound *request, silt_outbound *response,
                              silt_error *err) {
    SILT_LOCAL(call) self = {0};
    SILT_TRY(read_form(request, &self, err));
    return validate(service, &self, response, err);
}

static silt_status add_sync(void *service, const silt_inbound *request, silt_outbound *response,
                            silt_error *err) {
    SILT_LOCAL(call) self = {0};
    SILT_TRY(read_form(request, &self, err));
    return deploy(service, &self, response, err);
}

/* The gateway takes one statement at a time. The pieces, with the comments before each, add up to
 * the script but for its end, so a client can tell where each of them is. */
static silt_status split(void *service, const silt_inbound *request, silt_outbound *response,
                         silt_error *err) {
    (void)service;
    SILT_LOCAL(call) self = {0};
    SILT_TRY(read_script(request, &self, err));
    SILT_AUTO(json_t) pieces = json_array();
    for (silt_script script = {silt_slice_of(self.script.text), 0};;) {
        SILT_LOCAL(silt_arena) arena = {0};
        SILT_AUTO_VEC silt_tokens tokens = {0};
        size_t start = script.offset;
        SILT_TRY(silt_sql_lex(&script, &arena, &tokens, err));
        if (tokens.count == 1) break;
        json_array_append_new(pieces,
                              json_stringn(script.text.data + start, script.offset - start));
    }
    silt_respond(response, json_pack("{sO}", "statements", pieces));
    return SILT_OK;
}

const silt_route silt_script_routes[] = {
    {"POST", "/api/v1/scripts/split", split, false},
    {"POST", "/api/v1/scripts/validate", validate_script, false},
    {"POST", "/api/v1/scripts/deploy", deploy_script, false},
    {"POST", "/api/v1/syncs/check", check_sync, false},
    {"POST", "/api/v1/syncs", add_sync, false},
    {0},
};

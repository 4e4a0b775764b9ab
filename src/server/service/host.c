/* The service as its sessions see it. */
#include "server/service/internal.h"

static silt_service *service_of(silt_host *host) {
    return ((silt_session_host *)host)->service;
}

static char *find_secret(silt_host *host, const char *name) {
    return silt_vault_find(service_of(host)->vault, name);
}

static bool list_catalogs(silt_host *host, int64_t *edition, silt_catalog_definitions *out) {
    return silt_service_list_catalogs(service_of(host), edition, out);
}

static silt_status keep_catalog(silt_host *host, const silt_catalog_definition *catalog,
                                silt_error *err) {
    return silt_service_keep_catalog(service_of(host), catalog, err);
}

static silt_status drop_catalog(silt_host *host, const char *name, silt_error *err) {
    return silt_service_drop_catalog(service_of(host), name, err);
}

/* A script's jobs are named by their order, and state goes with the name. So a query that has moved
 * would begin anew, and write its rows again. */
static silt_status check_order(const silt_session_host *self, const silt_submission *submission,
                               const char *name, silt_error *err) {
    silt_shelf *records = self->service->records;
    SILT_AUTO_FREE char *second_name = silt_sprintf("%s (2)", self->name);
    SILT_AUTO(json_t) second = silt_shelf_named(records, second_name);
    SILT_AUTO(json_t) old = silt_shelf_named(records, name);
    SILT_AUTO(json_t) targets = silt_json_of_strings(submission->targets);
    if (!old || (self->job_count == 1 && !second) ||
        json_equal(json_object_get(old, "targets"), targets)) {
        return SILT_OK;
    }
    return silt_fail_cure(err, SILT_ECONFLICT,
                          "SET 'pipeline.name' before each job, to the name that it has had",
                          "this would replace the job '%s', which writes other tables", name);
}

static silt_status submit(silt_host *host, const silt_submission *submission,
                          char id[SILT_JOB_ID_SIZE], silt_error *err) {
    silt_session_host *self = (silt_session_host *)host;
    if (host->hosting == SILT_FOR_A_USER)
        return silt_service_submit(self->service, submission, NULL, true, id, err);
    size_t count = self->deployed.count;
    SILT_AUTO_FREE char *name =
        count ? silt_sprintf("%s (%zu)", self->name, count + 1) : silt_strdup(self->name);
    SILT_AUTO(json_t) namesake =
        submission->name ? silt_shelf_named(self->service->records, submission->name) : NULL;
    if (namesake && silt_strings_find(&self->deployed, silt_json_text(namesake, "id")) >= 0) {
        return silt_fail_cure(err, SILT_EINVALID, "SET another 'pipeline.name' before this one",
                              "two jobs of the script are named '%s'", submission->name);
    }
    if (!submission->name) SILT_TRY(check_order(self, submission, name, err));
    SILT_TRY(silt_service_submit(self->service, submission, name, false, id, err));
    silt_strings_add(&self->deployed, id);
    return SILT_OK;
}

static void list_jobs(silt_host *host, silt_job_list *out) {
    silt_service_list_jobs(service_of(host), out);
}

static silt_status stop_job(silt_host *host, const char *id, silt_error *err) {
    return silt_service_stop_job(service_of(host), id, err);
}

/* A query's state has been dropped by now. Were it dropped again after a crash, rows would come
 * twice. A sync has only begun to read again, and may begin anew. */
static silt_status is_starting(silt_host *host, silt_error *err) {
    silt_session_host *self = (silt_session_host *)host;
    SILT_AUTO(json_t) record = silt_shelf_get(self->service->records, self->job->id);
    if (!json_is_true(json_object_get(record, "fresh")) ||
        strcmp(silt_json_text(record, "kind"), "sync") == 0) {
        return SILT_OK;
    }
    return silt_service_amend_job(self->service, self->job->id, json_pack("{sb}", "fresh", false),
                                  false, err);
}

silt_session_host silt_session_host_of(silt_service *service, silt_hosting hosting) {
    return (silt_session_host){.host = {hosting, find_secret, list_catalogs, keep_catalog,
                                        drop_catalog, submit, list_jobs, stop_job, is_starting,
                                        NULL},
                               .service = service};
}

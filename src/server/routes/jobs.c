/* /api/v1/jobs */
#include "server/service/internal.h"

enum { MIN_INTERVAL_MS = 10, MAX_DURATION_MS = 24 * 3600 * 1000 };

static silt_status list(void *service, const silt_inbound *request, silt_outbound *response,
                        silt_error *err) {
    (void)request, (void)err;
    silt_respond(response, json_pack("{so}", "jobs", silt_service_describe_jobs(service)));
    return SILT_OK;
}

static silt_status show(void *service, const silt_inbound *request, silt_outbound *response,
                        silt_error *err) {
    json_t *job = NULL;
    SILT_TRY(silt_service_describe_job(service, request->parts[0], &job, err));
    silt_respond(response, job);
    return SILT_OK;
}

static silt_status start(void *service, const silt_inbound *request, silt_outbound *response,
                         silt_error *err) {
    SILT_AUTO(json_t) body = NULL;
    bool resumes = true;
    SILT_TRY(silt_inbound_json(request, &body, err));
    SILT_TRY(silt_member_bool(body, "resume", &resumes, err));
    SILT_TRY(silt_service_start_job(service, request->parts[0], resumes, err));
    return show(service, request, response, err);
}

static silt_status stop(void *service, const silt_inbound *request, silt_outbound *response,
                        silt_error *err) {
    SILT_TRY(silt_service_stop_job(service, request->parts[0], err));
    return show(service, request, response, err);
}

static silt_status read_duration(const json_t *body, const char *key, int least_ms, json_t *members,
                                 silt_error *err) {
    const char *text = NULL;
    int64_t duration_ms = 0;
    SILT_TRY(silt_member_text(body, key, &text, err));
    if (!text) return SILT_OK;
    SILT_TRY_CTX(silt_parse_duration(text, &duration_ms, err), err, "'%s'", key);
    if (duration_ms < least_ms || duration_ms > MAX_DURATION_MS)
        return silt_fail(err, SILT_EINVALID, "'%s' must be from %d ms to 1 d", key, least_ms);
    SILT_AUTO_FREE char *member = silt_sprintf("%s_ms", key);
    json_object_set_new(members, member, json_integer(duration_ms));
    return SILT_OK;
}

static silt_status change(void *service, const silt_inbound *request, silt_outbound *response,
                          silt_error *err) {
    SILT_AUTO(json_t) body = NULL;
    SILT_AUTO(json_t) members = json_object();
    SILT_TRY(silt_inbound_json(request, &body, err));
    SILT_TRY(read_duration(body, "interval", MIN_INTERVAL_MS, members, err));
    SILT_TRY(read_duration(body, "min_pause", 0, members, err));
    if (!json_object_size(members) || json_object_size(members) < json_object_size(body))
        return silt_fail(err, SILT_EINVALID,
                         "what can change of a job is 'interval' and 'min_pause'");
    SILT_TRY(silt_service_amend_job(service, request->parts[0], SILT_TAKE(members), true, err));
    return show(service, request, response, err);
}

static silt_status erase(void *service, const silt_inbound *request, silt_outbound *response,
                         silt_error *err) {
    SILT_TRY(silt_service_delete_job(service, request->parts[0], err));
    silt_respond(response, json_object());
    return SILT_OK;
}

const silt_route silt_job_routes[] = {
    {"GET", "/api/v1/jobs", list, false},
    {"GET", "/api/v1/jobs/*", show, false},
    {"PATCH", "/api/v1/jobs/*", change, false},
    {"DELETE", "/api/v1/jobs/*", erase, false},
    {"POST", "/api/v1/jobs/*/start", start, false},
    {"POST", "/api/v1/jobs/*/stop", stop, false},
    {0},
};

#include "job/state.h"

#include <stdio.h>

#include "base/hash.h"
#include "base/log.h"

#define JOB_FILE_FORMAT "_silt/jobs/%s"

enum { STATE_VERSION = 1, JOB_FILE_VERSION = 1 };

void silt_table_state_clear(silt_table_state *state) {
    json_decref(state->position);
    json_decref(state->detail);
    *state = (silt_table_state){0};
}

silt_status silt_table_state_parse(const char *text, silt_table_state *out, silt_error *err) {
    silt_table_state_clear(out);
    if (!text) return SILT_OK;
    SILT_AUTO(json_t) json = NULL;
    SILT_TRY_CTX(silt_json_parse(silt_slice_of(text), &json, err), err, "its saved state");
    if (silt_json_int(json, "version", 0) != STATE_VERSION) {
        return silt_fail_cure(err, SILT_EUNSUPPORTED, "upgrade Silt",
                              "its state was saved by a newer version of Silt");
    }
    const char *commit = silt_json_text(json, "commit"), *job = silt_json_text(json, "job");
    out->position = json_incref(json_object_get(json, "position"));
    out->detail = json_incref(json_object_get(json, "detail"));
    if (!commit || !job || job[strspn(job, "0123456789abcdef")] || !out->position || !out->detail) {
        return silt_fail(err, SILT_ECORRUPT, "its saved state is damaged");
    }
    snprintf(out->commit, sizeof out->commit, "%s", commit);
    snprintf(out->job, sizeof out->job, "%s", job);
    out->owns_rows = json_is_true(json_object_get(json, "owns_rows"));
    out->before_images = json_is_true(json_object_get(json, "before_images"));
    out->columns = silt_json_int(json, "columns", 0);
    return SILT_OK;
}

void silt_table_state_print(const silt_table_state *state, silt_buf *out) {
    SILT_AUTO(json_t) json = json_pack(
        "{si ss ss sb sb sI sO sO}", "version", STATE_VERSION, "commit", state->commit, "job",
        state->job, "owns_rows", state->owns_rows, "before_images", state->before_images, "columns",
        (json_int_t)state->columns, "position", state->position, "detail", state->detail);
    SILT_ASSERT(json);
    silt_json_print(json, JSON_COMPACT, out);
}

void silt_job_name(const char *identity, char name[SILT_JOB_NAME_SIZE]) {
    silt_slice text = silt_slice_of(identity);
    snprintf(name, SILT_JOB_NAME_SIZE, "%08x%08x", silt_murmur3(text, 0), silt_murmur3(text, 1));
}

silt_status silt_job_file_read(silt_store *store, const char *job, json_t **out, silt_error *err) {
    SILT_AUTO_FREE char *path = silt_sprintf(JOB_FILE_FORMAT, job);
    SILT_LOCAL(silt_buf) text = {0};
    silt_status status = silt_store_read(store, path, &text, err);
    if (status != SILT_OK && status != SILT_ENOTFOUND) return status;
    SILT_AUTO(json_t) json = NULL;
    if (status == SILT_OK && (silt_json_parse(silt_buf_slice(&text), &json, err) != SILT_OK ||
                              silt_json_int(json, "version", 0) != JOB_FILE_VERSION)) {
        silt_log(SILT_LOG_WARN, "%s/%s cannot be read, so tables resume from their last commits",
                 store->root, path);
        json_decref(SILT_TAKE(json));
    }
    json_t *positions = json_object_get(json, "positions");
    *out = positions ? json_incref(positions) : json_object();
    return SILT_OK;
}

silt_status silt_job_file_write(silt_store *store, const char *job, json_t *positions,
                                silt_error *err) {
    SILT_AUTO_FREE char *path = silt_sprintf(JOB_FILE_FORMAT, job);
    SILT_AUTO(json_t) json =
        json_pack("{si sO}", "version", JOB_FILE_VERSION, "positions", positions);
    SILT_LOCAL(silt_buf) text = {0};
    silt_json_print(json, JSON_COMPACT, &text);
    return silt_store_put(store, path, silt_buf_slice(&text), SILT_PUT_REPLACE, err);
}

/* Puts whole objects, and the conditional PUT that commits rest on.
 *
 * A request may be sent twice without anyone knowing, so "the name is taken" can be the echo of a
 * success. Equal bytes would prove nothing, since two writers may put the same. So each put carries
 * a random token in the object's metadata, and every refusal is checked against it. */
#include "base/log.h"
#include "base/random.h"
#include "store/object/internal.h"

#define TOKEN "meta-silt-put"

enum { MAX_VANISHINGS = 5 };

static void prepare(silt_object_request *request, const silt_bucket_client *bucket) {
    silt_options_set_all(&request->headers, &bucket->creation_headers);
    if (silt_ends_with(request->key, "/")) {
        silt_options_set(&request->headers, "content-type", "application/x-directory");
    }
}

silt_status silt_object_put(silt_bucket_client *bucket, const char *key, silt_slice bytes,
                            silt_error *err) {
    SILT_LOCAL(silt_object_request) request = {.method = "PUT", .key = key, .body = bytes};
    SILT_LOCAL(silt_object_answer) answer = {0};
    prepare(&request, bucket);
    return silt_bucket_send(bucket, &request, &answer, err);
}

static const char *own_header(const silt_bucket_client *bucket, const silt_options *headers,
                              const char *name) {
    SILT_AUTO_FREE char *full = silt_sprintf("%s%s", bucket->dialect->prefix, name);
    return silt_options_get(headers, full);
}

static silt_status distrust(const silt_bucket_client *bucket, const char *fault, silt_error *err) {
    return silt_fail_cure(err, SILT_EUNSUPPORTED, bucket->dialect->untrusted_cure,
                          "the bucket '%s' at %s %s, so a commit could be lost", bucket->name,
                          bucket->url, fault);
}

/* After SILT_EEXISTS, `found` has the headers of the object that has the name. */
static silt_status put_new(silt_bucket_client *bucket, const char *key, silt_slice bytes,
                           silt_options *found, silt_error *err) {
    const silt_bucket_dialect *dialect = bucket->dialect;
    SILT_LOCAL(silt_object_request) request = {.method = "PUT", .key = key, .body = bytes};
    SILT_LOCAL(silt_object_answer) answer = {0};
    char token[SILT_UUID_SIZE];
    silt_uuid(token);
    prepare(&request, bucket);
    silt_options_set(&request.headers, dialect->condition_header, dialect->condition_value);
    silt_bucket_set_header(bucket, &request.headers, TOKEN, token);
    for (int tries = 0; tries < MAX_VANISHINGS; tries++) {
        silt_status status = silt_bucket_send(bucket, &request, &answer, err);
        if (answer.http.status == 501 ||
            silt_same_text(silt_options_get(&answer.xml, "Error/Code"), "NotImplemented")) {
            return distrust(bucket, "has no conditional PUT", err);
        }
        const char *version = own_header(bucket, &answer.http.headers, "version-id");
        if (status == SILT_OK && dialect->versions_void_condition && version) {
            return distrust(bucket, "is versioned and ignores the condition of a PUT", err);
        }
        if (status != SILT_EEXISTS) return status;
        silt_file_info info;
        silt_error cause;
        status = silt_object_describe(bucket, key, &info, found, &cause);
        if (status == SILT_ENOTFOUND) continue;
        if (status != SILT_OK) return silt_error_copy(err, &cause);
        return silt_same_text(own_header(bucket, found, TOKEN), token) ? SILT_OK : SILT_EEXISTS;
    }
    return silt_fail(err, SILT_EIO, "%s says that %s exists, and does not show it", bucket->url,
                     key);
}

silt_status silt_object_put_new(silt_bucket_client *bucket, const char *key, silt_slice bytes,
                                silt_error *err) {
    SILT_LOCAL(silt_options) found = {0};
    return put_new(bucket, key, bytes, &found, err);
}

static char *probe_key(const char *prefix) {
    char uuid[SILT_UUID_SIZE];
    silt_uuid(uuid);
    return silt_sprintf("%s.silt-probe-%s", prefix, uuid);
}

silt_status silt_object_try_writing(silt_bucket_client *bucket, const char *prefix,
                                    silt_error *err) {
    SILT_AUTO_FREE char *key = probe_key(prefix);
    SILT_TRY(silt_object_put(bucket, key, silt_slice_of(""), err));
    return silt_object_remove(bucket, key, err);
}

silt_status silt_object_try_condition(silt_bucket_client *bucket, const char *prefix,
                                      silt_error *err) {
    SILT_AUTO_FREE char *key = probe_key(prefix);
    SILT_LOCAL(silt_options) found = {0};
    silt_status status = put_new(bucket, key, silt_slice_of("first"), &found, err);
    if (status == SILT_EIO || status == SILT_EINVALID) return status;
    if (status == SILT_OK) status = put_new(bucket, key, silt_slice_of("second"), &found, err);
    if (status == SILT_OK) {
        status = distrust(bucket, "ignores the condition of a PUT", err);
    } else if (status == SILT_EEXISTS) {
        bool keeps_token = own_header(bucket, &found, TOKEN);
        status = keeps_token ? SILT_OK : distrust(bucket, "drops the metadata of objects", err);
    }
    silt_error cause;
    if (silt_object_remove(bucket, key, &cause) != SILT_OK) {
        silt_log(SILT_LOG_WARN, "%s", cause.message);
    }
    return status;
}

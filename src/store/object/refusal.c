/* Turns a server's refusal into an error. Its body may repeat the keys, so little of it is shown.
 */
#include <ctype.h>

#include "store/object/bucket.h"

enum { MAX_SHOWN = 400 };

static const char *code_of(const silt_object_answer *answer) {
    const char *code = silt_options_get(&answer->xml, "Error/Code");
    return code ? code : "";
}

static bool is_among(const char *code, const char *blank_separated) {
    SILT_LOCAL(silt_strings) codes = {0};
    silt_strings_split(&codes, blank_separated, ' ');
    return silt_strings_find(&codes, code) >= 0;
}

bool silt_object_answer_blames_keys(const silt_object_answer *answer) {
    return *code_of(answer) &&
           is_among(code_of(answer), "InvalidAccessKeyId SignatureDoesNotMatch ExpiredToken "
                                     "InvalidToken InvalidTokenId TokenRefreshRequired "
                                     "SecurityTokenExpired InvalidSecurityToken");
}

static bool may_pass(const silt_object_answer *answer) {
    long status = answer->http.status;
    return (status >= 500 && status != 501 && status != 505) || status == 408 || status == 429 ||
           is_among(code_of(answer), "InternalError SlowDown ServiceUnavailable RequestTimeout "
                                     "ConditionalRequestConflict OperationAborted BadDigest "
                                     "InvalidDigest IncompleteBody");
}

static void add_if_harmless(silt_buf *out, const char *before, const char *text,
                            const silt_credentials *keys) {
    if (!text || !*text || strlen(text) > MAX_SHOWN || silt_credentials_show_in(keys, text)) return;
    silt_buf_add_text(out, before);
    for (const char *c = text; *c; c++)
        silt_buf_add_char(out, iscntrl((unsigned char)*c) ? ' ' : *c);
}

static void advise(const silt_bucket_client *bucket, const silt_credentials *keys,
                   const silt_object_answer *answer, silt_error *err) {
    const char *code = code_of(answer);
    const char *region = silt_options_get(&answer->http.headers, "x-amz-bucket-region");
    if (!region) region = silt_options_get(&answer->xml, "Error/Region");
    SILT_LOCAL(silt_buf) place = {0};
    if (!silt_same_text(region, bucket->region)) add_if_harmless(&place, "", region, keys);
    if (!place.size) {
        add_if_harmless(&place, "", silt_options_get(&answer->xml, "Error/Endpoint"), keys);
    }
    if (silt_object_answer_blames_keys(answer)) {
        silt_error_cure(err, "check the keys from %s, and whether they have expired", keys->origin);
    } else if (strcmp(code, "RequestTimeTooSkewed") == 0) {
        silt_error_cure(err, "set this machine's clock");
    } else if (place.size) {
        silt_error_cure(err, "the bucket is at %s: set '%s' and the endpoint to match",
                        silt_buf_text(&place), bucket->dialect->region_option);
    } else if (strcmp(code, "AccessDenied") == 0) {
        silt_error_cure(err, "check the rights of the keys from %s: see docs/s3.md", keys->origin);
    } else if (!*code && !may_pass(answer)) {
        silt_error_cure(err, "%s", bucket->dialect->style_cure);
    }
}

silt_status silt_bucket_explain(const silt_bucket_client *bucket, const silt_credentials *keys,
                                const silt_object_answer *answer, silt_error *err) {
    const char *code = code_of(answer);
    if (is_among(code, "NoSuchKey NoSuchUpload")) {
        return silt_fail(err, SILT_ENOTFOUND, "there is no such %s",
                         strcmp(code, "NoSuchKey") == 0 ? "file" : "upload");
    }
    if (answer->http.status == 412 || strcmp(code, "FileAlreadyExists") == 0) {
        return silt_fail(err, SILT_EEXISTS, "the name is taken");
    }
    if (strcmp(code, "NoSuchBucket") == 0) {
        silt_error_format(err, SILT_EIO, "there is no bucket '%s' at %s", bucket->name,
                          bucket->url);
        silt_error_cure(err, "create the bucket; or %s", bucket->dialect->style_cure);
        return SILT_EIO;
    }
    SILT_LOCAL(silt_buf) said = {0};
    add_if_harmless(&said, " ", code, keys);
    add_if_harmless(&said, ": ", silt_options_get(&answer->xml, "Error/Message"), keys);
    silt_error_format(err, may_pass(answer) ? SILT_EUNAVAILABLE : SILT_EIO, "%s answered %ld%s",
                      bucket->url, answer->http.status, silt_buf_text(&said));
    advise(bucket, keys, answer, err);
    return silt_error_status(err);
}

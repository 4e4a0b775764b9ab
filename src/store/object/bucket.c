#include "store/object/bucket.h"

#include <openssl/evp.h>

#include "store/object/xml.h"

silt_bucket_client *silt_bucket_client_new(const silt_bucket_dialect *dialect) {
    silt_bucket_client *bucket = SILT_NEW(silt_bucket_client);
    bucket->dialect = dialect;
    bucket->part_size = 8 * SILT_MIB;
    bucket->copy_part_size = 128 * SILT_MIB;
    bucket->page_size = 1000;
    bucket->http = silt_http_new();
    pthread_mutex_init(&bucket->keyring.mutex, NULL);
    return bucket;
}

void silt_bucket_client_free(silt_bucket_client *bucket) {
    if (!bucket) return;
    free(bucket->scheme);
    free(bucket->name);
    free(bucket->url);
    free(bucket->region);
    free(bucket->signature_scope);
    free(bucket->ca_file);
    silt_options_clear(&bucket->headers);
    silt_options_clear(&bucket->creation_headers);
    silt_options_clear(&bucket->keyring.settings);
    silt_credentials_clear(&bucket->keyring.current);
    pthread_mutex_destroy(&bucket->keyring.mutex);
    silt_http_free(bucket->http);
    free(bucket);
}

void silt_object_request_clear(silt_object_request *request) {
    silt_options_clear(&request->query);
    silt_options_clear(&request->headers);
}

void silt_object_answer_clear(silt_object_answer *answer) {
    silt_http_response_clear(&answer->http);
    silt_options_clear(&answer->xml);
}

void silt_bucket_set_header(const silt_bucket_client *bucket, silt_options *headers,
                            const char *name, const char *value) {
    SILT_AUTO_FREE char *full = silt_sprintf("%s%s", bucket->dialect->prefix, name);
    silt_options_set(headers, full, value);
}

void silt_object_add_query(silt_buf *out, const silt_options *query) {
    SILT_EACH(part, query) {
        silt_buf_printf(out, "%s%s%s", part == query->items ? "" : "&", part->key,
                        *part->value ? "=" : "");
        silt_url_add(out, part->value, "");
    }
}

static int compare_keys(const void *a, const void *b) {
    return strcmp(((const silt_option *)a)->key, ((const silt_option *)b)->key);
}

/* The signature covers this header, and the server checks the body against it. */
static void add_digest(silt_object_request *request) {
    unsigned char digest[EVP_MAX_MD_SIZE], text[2 * EVP_MAX_MD_SIZE];
    unsigned size = 0;
    SILT_ASSERT(EVP_Digest(request->body.data, request->body.size, digest, &size, EVP_md5(), NULL));
    EVP_EncodeBlock(text, digest, (int)size);
    silt_options_set(&request->headers, "content-md5", (const char *)text);
}

static silt_status exchange(silt_bucket_client *bucket, const silt_object_request *request,
                            const silt_credentials *keys, silt_object_answer *out,
                            silt_error *err) {
    SILT_LOCAL(silt_buf) url = {0};
    SILT_LOCAL(silt_options) headers = {0};
    silt_buf_printf(&url, "%s/", bucket->url);
    silt_url_add(&url, request->key, "/");
    if (request->query.count) silt_buf_add_char(&url, '?');
    silt_object_add_query(&url, &request->query);
    silt_options_set_all(&headers, &bucket->headers);
    silt_options_set_all(&headers, &request->headers);
    silt_http_request http = {.method = request->method,
                              .url = silt_buf_text(&url),
                              .headers = &headers,
                              .body = request->body,
                              .ca_file = bucket->ca_file,
                              .silence_ms = bucket->silence_ms};
    if (keys->token) silt_bucket_set_header(bucket, &headers, "security-token", keys->token);
    if (keys->id) bucket->dialect->sign(bucket, request, keys, &headers, &http);
    silt_object_answer_clear(out);
    SILT_TRY(silt_http_send(bucket->http, &http, &out->http, err));

    bool is_success = out->http.status / 100 == 2;
    if (request->root || !is_success) silt_xml_flatten(silt_buf_slice(&out->http.body), &out->xml);
    if (out->xml.count) atomic_store(&bucket->patience.has_answered, true);
    if (!is_success || silt_xml_root_is(&out->xml, "Error")) {
        return silt_bucket_explain(bucket, keys, out, err);
    }
    if (!request->root || !*request->root || silt_xml_root_is(&out->xml, request->root)) {
        return SILT_OK;
    }
    /* A server says 200 before a long piece of work, and may die before it ends. */
    bool is_cut_off = !out->xml.count && strcmp(request->method, "GET") != 0;
    if (is_cut_off) return silt_fail(err, SILT_EUNAVAILABLE, "the store's answer broke off");
    return silt_fail_cure(err, SILT_EIO, bucket->dialect->style_cure,
                          "%s does not answer as a bucket does", bucket->url);
}

static silt_status attempt(silt_bucket_client *bucket, const silt_object_request *request,
                           silt_object_answer *out, silt_error *err) {
    SILT_LOCAL(silt_credentials) keys = {0};
    SILT_TRY(silt_keyring_get(&bucket->keyring, bucket->http, &keys, err));
    silt_status status = exchange(bucket, request, &keys, out, err);
    if (silt_object_answer_blames_keys(out) &&
        silt_keyring_replace(&bucket->keyring, bucket->http, &keys)) {
        SILT_TRY(silt_keyring_get(&bucket->keyring, bucket->http, &keys, err));
        status = exchange(bucket, request, &keys, out, err);
    }
    if (status == SILT_OK || status == SILT_ENOTFOUND)
        atomic_store(&bucket->keys_have_worked, true);
    /* Whatever renews them may be late. */
    if (silt_object_answer_blames_keys(out) && keys.may_change &&
        atomic_load(&bucket->keys_have_worked)) {
        return err->status = SILT_EUNAVAILABLE;
    }
    return status;
}

static silt_status persist(silt_bucket_client *bucket, const silt_object_request *request,
                           silt_object_answer *out, silt_error *err) {
    silt_retry retry = {.patience = &bucket->patience, .is_urgent = request->is_urgent};
    SILT_TRY(silt_retry_begin(&retry, err));
    silt_status status = SILT_OK;
    do status = attempt(bucket, request, out, err);
    while (silt_retry_again(&retry, status, err));
    return status;
}

silt_status silt_bucket_send(silt_bucket_client *bucket, silt_object_request *request,
                             silt_object_answer *out, silt_error *err) {
    SILT_AUTO_FREE char *path = silt_sprintf("/%s/", request->key);
    if (strstr(path, "/./") || strstr(path, "/../")) { /* it would lead to another object */
        return silt_fail(err, SILT_EINVALID, "the key '%s' has '.' or '..' between its slashes",
                         request->key);
    }
    SILT_SORT(&request->query, compare_keys);
    if (request->body.size) add_digest(request);
    silt_object_answer_clear(out);
    silt_status status = persist(bucket, request, out, err);
    if (status == SILT_OK) return SILT_OK;
    const char *prefix = silt_options_get(&request->query, "prefix");
    const char *verb = strcmp(request->method, "DELETE") == 0        ? "remove"
                       : silt_options_get(&request->query, "delete") ? "remove files from"
                       : request->method[0] == 'P'                   ? "write"
                       : *request->key                               ? "read"
                                                                     : "list";
    silt_error_wrap(err, "cannot %s %s://%s/%s", verb, bucket->scheme, bucket->name,
                    prefix ? prefix : request->key);
    return silt_error_status(err);
}

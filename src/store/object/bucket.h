/* Requests to one bucket: addressed, signed, repeated while that may help, and explained when they
 * fail. S3 and OSS share their operations, and a dialect holds what differs. */
#pragma once

#include "store/object/credentials.h"
#include "store/retry.h"

typedef struct silt_bucket_client silt_bucket_client;

typedef struct {
    const char *method, *key; /* the key is "" for the bucket itself */
    silt_options query, headers;
    silt_slice body;
    const char *root; /* of the XML that a success brings; "" for any or none; NULL if no XML */
    bool is_urgent;   /* tried only once */
} silt_object_request;

void silt_object_request_clear(silt_object_request *request);

typedef struct {
    silt_http_response http;
    silt_options xml; /* as silt_xml_flatten gives it */
} silt_object_answer;

void silt_object_answer_clear(silt_object_answer *answer);

typedef struct {
    const char *prefix;                             /* of its own headers */
    const char *condition_header, *condition_value; /* for a PUT that must not replace */
    const char *untrusted_cure;                     /* for a bucket that ignores those */
    const char *style_cure, *region_option;
    bool versions_void_condition;
    bool encodes_page_token;
    /* Adds to the headers, or sets the fields by which libcurl signs. The query is sorted. */
    void (*sign)(const silt_bucket_client *, const silt_object_request *, const silt_credentials *,
                 silt_options *headers, silt_http_request *http);
} silt_bucket_dialect;

struct silt_bucket_client {
    const silt_bucket_dialect *dialect;
    char *scheme, *name;
    char *url;    /* to which "/" and a key are added */
    char *region; /* for OSS it may be NULL */
    char *signature_scope, *ca_file;
    silt_options headers, creation_headers; /* of every request, and of those that make objects */
    int64_t silence_ms, part_size, copy_part_size, page_size;
    bool deletes_singly;
    silt_keyring keyring;
    silt_patience patience;
    atomic_bool keys_have_worked;
    silt_http *http;
};

SILT_FRESH silt_bucket_client *silt_bucket_client_new(const silt_bucket_dialect *dialect);
void silt_bucket_client_free(silt_bucket_client *bucket);
SILT_DEFINE_AUTO(silt_bucket_client);

/* Sets a header that has the dialect's prefix. */
void silt_bucket_set_header(const silt_bucket_client *bucket, silt_options *headers,
                            const char *name, const char *value);

/* "a=1&b", encoded. */
void silt_object_add_query(silt_buf *out, const silt_options *query);

/* SILT_ENOTFOUND means that the bucket is there and the object or upload is not, and SILT_EEXISTS
 * that a condition failed. The server may have acted on the request before either. */
SILT_CHECKED silt_status silt_bucket_send(silt_bucket_client *bucket, silt_object_request *request,
                                          silt_object_answer *out, silt_error *err);

/* What an answer that is no success means. SILT_EUNAVAILABLE if trying again may help. */
silt_status silt_bucket_explain(const silt_bucket_client *bucket, const silt_credentials *keys,
                                const silt_object_answer *answer, silt_error *err);
bool silt_object_answer_blames_keys(const silt_object_answer *answer);

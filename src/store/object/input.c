/* Reads objects in ranges. Opening one fetches its end: all of a small file, and the footer of a
 * large one. */
#include <time.h>

#include "store/object/internal.h"

#define TAIL SILT_MIB
#define MAX_RANGE (16 * SILT_MIB)

typedef struct {
    silt_input input;
    silt_bucket_client *bucket;
    char *key, *etag;
    silt_buf tail;
} object_input;

char *silt_object_location(const silt_bucket_client *bucket, const char *key) {
    return silt_sprintf("%s://%s%s%s", bucket->scheme, bucket->name, *key ? "/" : "", key);
}

static silt_status fail_range(const silt_bucket_client *bucket, const char *key, silt_error *err) {
    SILT_AUTO_FREE char *location = silt_object_location(bucket, key);
    return silt_fail(err, SILT_EIO, "%s answered with other bytes of %s than were asked for",
                     bucket->url, location);
}

typedef struct {
    silt_object_answer answer;
    int64_t start, total; /* where in the object the body begins, and the object's size */
} piece;

static void piece_clear(piece *self) {
    silt_object_answer_clear(&self->answer);
}

/* A server may answer with more than the range, and refuses any range of an empty object. */
static silt_status fetch(silt_bucket_client *bucket, const char *key, const char *range,
                         const char *etag, piece *out, silt_error *err) {
    SILT_LOCAL(silt_object_request) request = {.method = "GET", .key = key};
    const silt_http_response *http = &out->answer.http;
    silt_options_set(&request.headers, "range", range);
    if (etag) silt_options_set(&request.headers, "if-match", etag);
    silt_status status = silt_bucket_send(bucket, &request, &out->answer, err);
    if (status != SILT_OK && http->status == 416) {
        silt_options_remove(&request.headers, "range");
        status = silt_bucket_send(bucket, &request, &out->answer, err);
    }
    SILT_TRY(status);
    out->start = 0;
    out->total = (int64_t)http->body.size;
    if (!silt_options_get(&http->headers, "etag")) {
        return silt_fail_cure(err, SILT_EIO, bucket->dialect->style_cure,
                              "%s does not answer as a bucket does", bucket->url);
    }
    if (http->status != 206) return SILT_OK;
    const char *given = silt_options_get(&http->headers, "content-range");
    const char *slash = given && silt_starts_with(given, "bytes ") ? strchr(given, '/') : NULL;
    if (!slash) return fail_range(bucket, key, err);
    out->start = strtoll(given + strlen("bytes "), NULL, 10);
    out->total = strtoll(slash + 1, NULL, 10);
    bool fits = out->start >= 0 && out->start <= out->total &&
                (int64_t)http->body.size <= out->total - out->start;
    return fits ? SILT_OK : fail_range(bucket, key, err);
}

static silt_status read_range(object_input *self, int64_t offset, char *bytes, size_t size,
                              silt_error *err) {
    SILT_LOCAL(piece) got = {0};
    int64_t end = offset + (int64_t)size;
    SILT_AUTO_FREE char *range = silt_sprintf("bytes=%ld-%ld", offset, end - 1);
    silt_status status = fetch(self->bucket, self->key, range, self->etag, &got, err);
    if (status == SILT_EEXISTS || (status == SILT_OK && got.total != self->input.size)) {
        return silt_fail_cure(err, SILT_EIO, "run it again", "%s was replaced while it was read",
                              self->input.location);
    }
    SILT_TRY(status);
    const silt_buf *body = &got.answer.http.body;
    if (got.start > offset || got.start + (int64_t)body->size < end) {
        return fail_range(self->bucket, self->key, err);
    }
    memcpy(bytes, body->data + (offset - got.start), size);
    return SILT_OK;
}

static silt_status input_read(silt_input *input, int64_t offset, void *bytes, size_t size,
                              silt_error *err) {
    object_input *self = (object_input *)input;
    if (offset < 0 || offset > input->size || size > (size_t)(input->size - offset)) {
        return silt_fail(err, SILT_ECORRUPT, "%s is cut short", input->location);
    }
    int64_t tail_start = input->size - (int64_t)self->tail.size;
    char *next = bytes;
    while (size && offset < tail_start) {
        size_t step = SILT_MIN(size, SILT_MIN((size_t)(tail_start - offset), MAX_RANGE));
        SILT_TRY(read_range(self, offset, next, step, err));
        offset += (int64_t)step;
        next += step;
        size -= step;
    }
    if (size) memcpy(next, self->tail.data + (offset - tail_start), size);
    return SILT_OK;
}

static void input_destroy(silt_input *input) {
    object_input *self = (object_input *)input;
    silt_buf_clear(&self->tail);
    free(self->key);
    free(self->etag);
    free(input->location);
    free(self);
}

silt_status silt_object_open(silt_bucket_client *bucket, const char *key, silt_input **out,
                             silt_error *err) {
    SILT_LOCAL(piece) got = {0};
    SILT_AUTO_FREE char *range = silt_sprintf("bytes=-%zu", TAIL);
    SILT_TRY(fetch(bucket, key, range, NULL, &got, err));
    silt_http_response *http = &got.answer.http;
    if (got.start + (int64_t)http->body.size != got.total) return fail_range(bucket, key, err);
    object_input *self = SILT_NEW(object_input);
    *self = (object_input){
        .input = {input_read, input_destroy, got.total, silt_object_location(bucket, key), true},
        .bucket = bucket,
        .key = silt_strdup(key),
        .etag = silt_strdup(silt_options_get(&http->headers, "etag"))};
    SILT_SWAP(self->tail, http->body);
    *out = &self->input;
    return SILT_OK;
}

/* Not by HEAD, whose answer would not tell a missing object from a missing bucket. */
silt_status silt_object_describe(silt_bucket_client *bucket, const char *key, silt_file_info *out,
                                 silt_options *headers, silt_error *err) {
    SILT_LOCAL(piece) got = {0};
    SILT_TRY(fetch(bucket, key, "bytes=0-0", NULL, &got, err));
    const char *modified = silt_options_get(&got.answer.http.headers, "last-modified");
    struct tm fields = {0};
    if (!modified || !strptime(modified, "%a, %d %b %Y %H:%M:%S GMT", &fields)) {
        return silt_fail(err, SILT_EIO, "%s does not say when %s was written", bucket->url, key);
    }
    *out = (silt_file_info){.size = got.total, .modified_ms = (int64_t)timegm(&fields) * 1000};
    if (headers) silt_options_set_all(headers, &got.answer.http.headers);
    return SILT_OK;
}

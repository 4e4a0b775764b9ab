/* Makes objects of any size: a small one by one request, a large one by a multipart upload, of
 * which one part at a time is in memory. */
#include "base/log.h"
#include "store/object/internal.h"
#include "store/object/xml.h"

enum { MAX_PARTS = 10000 };

typedef struct {
    silt_bucket_client *bucket;
    char *key, *id; /* the id is NULL before the first part and once the upload is complete */
    silt_strings etags;
} upload;

static void upload_clear(upload *self) {
    if (self->id) {
        SILT_LOCAL(silt_object_request)
        request = {.method = "DELETE", .key = self->key, .is_urgent = true};
        SILT_LOCAL(silt_object_answer) answer = {0};
        silt_error err;
        silt_options_set(&request.query, "uploadId", self->id);
        silt_status status = silt_bucket_send(self->bucket, &request, &answer, &err);
        if (status != SILT_OK && status != SILT_ENOTFOUND) {
            silt_log(SILT_LOG_WARN, "an unfinished upload still takes up space: %s", err.message);
        }
    }
    silt_strings_clear(&self->etags);
    free(self->key);
    free(self->id);
}

static silt_status fail_lacking(const upload *self, const char *what, silt_error *err) {
    return silt_fail(err, SILT_EIO, "%s gave no %s for the upload of %s", self->bucket->url, what,
                     self->key);
}

static silt_status begin(upload *self, silt_error *err) {
    SILT_LOCAL(silt_object_request)
    request = {.method = "POST", .key = self->key, .root = "InitiateMultipartUploadResult"};
    SILT_LOCAL(silt_object_answer) answer = {0};
    silt_options_set(&request.query, "uploads", "");
    silt_options_set_all(&request.headers, &self->bucket->creation_headers);
    SILT_TRY(silt_bucket_send(self->bucket, &request, &answer, err));
    self->id = silt_strdup(silt_options_get(&answer.xml, "InitiateMultipartUploadResult/UploadId"));
    return self->id ? SILT_OK : fail_lacking(self, "id", err);
}

/* The request has the part's body, or says where to copy it from. */
static silt_status add_part(upload *self, silt_object_request *request, silt_error *err) {
    if (!self->id) SILT_TRY(begin(self, err));
    if (self->etags.count == MAX_PARTS) {
        return silt_fail_cure(err, SILT_EIO, "raise the part size: see docs/s3.md",
                              "%s would have more than %d parts", self->key, MAX_PARTS);
    }
    SILT_LOCAL(silt_object_answer) answer = {0};
    SILT_AUTO_FREE char *number = silt_sprintf("%zu", self->etags.count + 1);
    silt_options_set(&request->query, "partNumber", number);
    silt_options_set(&request->query, "uploadId", self->id);
    silt_status status = silt_bucket_send(self->bucket, request, &answer, err);
    if (status != SILT_OK) return status == SILT_ENOTFOUND ? err->status = SILT_EIO : status;
    const char *etag = request->root ? silt_options_get(&answer.xml, "CopyPartResult/ETag")
                                     : silt_options_get(&answer.http.headers, "etag");
    if (!etag) return fail_lacking(self, "ETag", err);
    silt_strings_add(&self->etags, etag);
    return SILT_OK;
}

static silt_status complete(upload *self, int64_t size, silt_error *err) {
    SILT_LOCAL(silt_buf) parts = {0};
    silt_buf_add_text(&parts, "<CompleteMultipartUpload>");
    for (size_t i = 0; i < self->etags.count; i++) {
        silt_buf_printf(&parts, "<Part><PartNumber>%zu</PartNumber>", i + 1);
        silt_xml_add_element(&parts, "ETag", self->etags.items[i]);
        silt_buf_add_text(&parts, "</Part>");
    }
    silt_buf_add_text(&parts, "</CompleteMultipartUpload>");
    SILT_LOCAL(silt_object_request)
    request = {.method = "POST",
               .key = self->key,
               .body = silt_buf_slice(&parts),
               .root = "CompleteMultipartUploadResult"};
    SILT_LOCAL(silt_object_answer) answer = {0};
    silt_options_set(&request.query, "uploadId", self->id);
    silt_options_set(&request.headers, "content-type", "application/xml");
    silt_status status = silt_bucket_send(self->bucket, &request, &answer, err);
    if (status == SILT_ENOTFOUND) { /* as after a success whose answer was lost */
        silt_file_info info;
        silt_error ignored;
        status = silt_object_describe(self->bucket, self->key, &info, NULL, &ignored);
        if (status != SILT_OK || info.size != size) return err->status = SILT_EIO;
    }
    if (status == SILT_OK) free(SILT_TAKE(self->id));
    return status;
}

typedef struct {
    silt_output output;
    upload upload;
    silt_buf pending;
} object_output;

static silt_status send_pending(object_output *self, silt_error *err) {
    SILT_LOCAL(silt_object_request)
    request = {.method = "PUT", .key = self->upload.key, .body = silt_buf_slice(&self->pending)};
    SILT_TRY(add_part(&self->upload, &request, err));
    self->pending.size = 0;
    return SILT_OK;
}

static silt_status output_write(silt_output *output, const void *bytes, size_t size,
                                silt_error *err) {
    object_output *self = (object_output *)output;
    size_t part_size = (size_t)self->upload.bucket->part_size;
    for (size_t done = 0; done < size;) {
        if (self->pending.size == part_size) SILT_TRY(send_pending(self, err));
        size_t step = SILT_MIN(size - done, part_size - self->pending.size);
        silt_buf_add(&self->pending, (const char *)bytes + done, step);
        done += step;
    }
    output->size += (int64_t)size;
    return SILT_OK;
}

static silt_status output_finish(silt_output *output, silt_error *err) {
    object_output *self = (object_output *)output;
    upload *parts = &self->upload;
    if (parts->id) {
        SILT_TRY(send_pending(self, err));
        SILT_TRY(complete(parts, output->size, err));
    } else {
        SILT_TRY(silt_object_put(parts->bucket, parts->key, silt_buf_slice(&self->pending), err));
    }
    silt_buf_clear(&self->pending);
    return SILT_OK;
}

static void output_destroy(silt_output *output) {
    object_output *self = (object_output *)output;
    upload_clear(&self->upload);
    silt_buf_clear(&self->pending);
    free(self);
}

silt_output *silt_object_create(silt_bucket_client *bucket, const char *key) {
    object_output *self = SILT_NEW(object_output);
    self->output = (silt_output){output_write, output_finish, output_destroy, 0, NULL};
    self->upload = (upload){.bucket = bucket, .key = silt_strdup(key)};
    return &self->output;
}

silt_status silt_object_copy(silt_bucket_client *bucket, const char *from, int64_t size,
                             const char *to, silt_error *err) {
    SILT_LOCAL(silt_buf) source = {0};
    SILT_LOCAL(silt_object_request) request = {.method = "PUT", .key = to};
    silt_buf_printf(&source, "/%s/", bucket->name);
    silt_url_add(&source, from, "/");
    silt_bucket_set_header(bucket, &request.headers, "copy-source", silt_buf_text(&source));
    if (size <= bucket->copy_part_size) {
        SILT_LOCAL(silt_object_answer) answer = {0};
        request.root = "CopyObjectResult";
        silt_options_set_all(&request.headers, &bucket->creation_headers);
        return silt_bucket_send(bucket, &request, &answer, err);
    }
    SILT_LOCAL(upload) parts = {.bucket = bucket, .key = silt_strdup(to)};
    request.root = "CopyPartResult";
    for (int64_t at = 0; at < size; at += bucket->copy_part_size) {
        SILT_AUTO_FREE char *range =
            silt_sprintf("bytes=%ld-%ld", at, SILT_MIN(at + bucket->copy_part_size, size) - 1);
        silt_bucket_set_header(bucket, &request.headers, "copy-source-range", range);
        SILT_TRY(add_part(&parts, &request, err));
    }
    return complete(&parts, size, err);
}

/* Removes objects, many with one request. */
#include "store/object/internal.h"
#include "store/object/xml.h"

enum { MAX_BATCH = 1000 };

silt_status silt_object_remove(silt_bucket_client *bucket, const char *key, silt_error *err) {
    SILT_LOCAL(silt_object_request) request = {.method = "DELETE", .key = key};
    SILT_LOCAL(silt_object_answer) answer = {0};
    silt_status status = silt_bucket_send(bucket, &request, &answer, err);
    return status == SILT_ENOTFOUND ? SILT_OK : status;
}

static silt_status remove_batch(silt_bucket_client *bucket, const silt_listed_object *objects,
                                size_t count, bool *is_done, silt_error *err) {
    SILT_LOCAL(silt_buf) body = {0};
    silt_buf_add_text(&body, "<Delete><Quiet>true</Quiet>");
    for (size_t i = 0; i < count; i++) {
        if (!silt_xml_can_hold(objects[i].key)) return SILT_OK;
        silt_buf_add_text(&body, "<Object>");
        silt_xml_add_element(&body, "Key", objects[i].key);
        silt_buf_add_text(&body, "</Object>");
    }
    silt_buf_add_text(&body, "</Delete>");
    SILT_LOCAL(silt_object_request)
    request = {.method = "POST", .key = "", .body = silt_buf_slice(&body), .root = ""};
    SILT_LOCAL(silt_object_answer) answer = {0};
    silt_options_set(&request.query, "delete", "");
    silt_options_set(&request.headers, "content-type", "application/xml");
    SILT_TRY(silt_bucket_send(bucket, &request, &answer, err));
    *is_done = !answer.http.body.size || (silt_xml_root_is(&answer.xml, "DeleteResult") &&
                                          !silt_options_get(&answer.xml, "DeleteResult/Error"));
    return SILT_OK;
}

/* Where a batch fails in part, single requests are repeated as needed, or say what is wrong. */
silt_status silt_objects_remove(silt_bucket_client *bucket, const silt_objects *objects,
                                silt_error *err) {
    for (size_t at = 0; at < objects->found.count; at += MAX_BATCH) {
        const silt_listed_object *batch = objects->found.items + at;
        size_t count = SILT_MIN(objects->found.count - at, MAX_BATCH);
        bool is_done = false;
        if (!bucket->deletes_singly) SILT_TRY(remove_batch(bucket, batch, count, &is_done, err));
        for (size_t i = 0; !is_done && i < count; i++) {
            SILT_TRY(silt_object_remove(bucket, batch[i].key, err));
        }
    }
    return SILT_OK;
}

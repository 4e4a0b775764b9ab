#include "job/request.h"

#include "base/random.h"

#define DIRECTORY "_silt/requests"

enum { REQUEST_VERSION = 1 };

void silt_requests_clear(silt_requests *requests) {
    SILT_EACH(request, requests) {
        free(request->name);
        free(request->database);
        free(request->table);
        free(request->source);
    }
    SILT_VEC_CLEAR(requests);
}

silt_status silt_request_make(silt_store *store, const char *database, const char *table,
                              const char *source, silt_error *err) {
    SILT_AUTO(json_t) json = json_pack("{si ss ss ss*}", "version", REQUEST_VERSION, "database",
                                       database, "table", table, "source", source);
    if (!json) return silt_fail(err, SILT_EINVALID, "the table's name is not UTF-8");
    char name[SILT_UUID_SIZE];
    silt_uuid(name);
    SILT_AUTO_FREE char *path = silt_sprintf(DIRECTORY "/%s", name);
    SILT_LOCAL(silt_buf) text = {0};
    silt_json_print(json, JSON_COMPACT, &text);
    return silt_store_put(store, path, silt_buf_slice(&text), SILT_PUT_NEW, err);
}

silt_status silt_requests_list(silt_store *store, silt_requests *out, silt_error *err) {
    SILT_LOCAL(silt_listing) listing = {0};
    SILT_TRY(store->ops->list(store, DIRECTORY, &listing, err));
    SILT_EACH(entry, &listing) {
        SILT_AUTO_FREE char *path = silt_sprintf(DIRECTORY "/%s", entry->name);
        SILT_LOCAL(silt_buf) text = {0};
        SILT_AUTO(json_t) json = NULL;
        /* Others' files are no requests, and another job may have just removed it. */
        if (entry->is_directory || strlen(entry->name) != SILT_UUID_SIZE - 1) continue;
        silt_status status = silt_store_read(store, path, &text, err);
        if (status == SILT_EIO) return status;
        if (status != SILT_OK || silt_json_parse(silt_buf_slice(&text), &json, err) != SILT_OK ||
            silt_json_int(json, "version", 0) != REQUEST_VERSION) {
            continue;
        }
        SILT_PUSH(out, (silt_request){silt_strdup(entry->name),
                                      silt_strdup(silt_json_text(json, "database")),
                                      silt_strdup(silt_json_text(json, "table")),
                                      silt_strdup(silt_json_text(json, "source"))});
    }
    return SILT_OK;
}

void silt_request_remove(silt_store *store, const char *name) {
    SILT_AUTO_FREE char *path = silt_sprintf(DIRECTORY "/%s", name);
    silt_store_discard(store, path);
}

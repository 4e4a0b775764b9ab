#include "server/service/shelf.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/log.h"
#include "base/random.h"
#include "base/thread.h"

enum { RECORD_VERSION = 1 };

struct silt_shelf {
    silt_store *store;
    const char *kind;
    char *directory;
    pthread_mutex_t writing; /* so that the store and the memory change in one order */
    pthread_mutex_t lock;
    json_t *records; /* by id */
};

void silt_record_new_id(char id[SILT_RECORD_ID_SIZE]) {
    snprintf(id, SILT_RECORD_ID_SIZE, "%016" PRIx64 "%016" PRIx64, silt_random(), silt_random());
}

silt_status silt_record_check_name(const char *name, silt_error *err) {
    if (silt_slice_trim(silt_slice_of(name)).size && strlen(name) <= SILT_MAX_NAME_BYTES)
        return SILT_OK;
    return silt_fail(err, SILT_EINVALID, "a name must have 1 to %d bytes", SILT_MAX_NAME_BYTES);
}

static bool is_id(const char *name) {
    return strlen(name) == SILT_RECORD_ID_SIZE - 1 && !name[strspn(name, "0123456789abcdef")];
}

static silt_status parse(silt_slice text, const char *id, const char *const *texts, json_t **out,
                         silt_error *err) {
    SILT_TRY(silt_json_parse(text, out, err));
    if (silt_json_int(*out, "version", 0) != RECORD_VERSION)
        return silt_fail(err, SILT_EUNSUPPORTED, "another release of Silt has written it");
    bool is_whole = silt_same_text(silt_json_text(*out, "id"), id) && silt_json_text(*out, "name");
    for (; *texts; texts++) is_whole &= silt_json_text(*out, *texts) != NULL;
    return is_whole ? SILT_OK : silt_fail(err, SILT_ECORRUPT, "it is incomplete");
}

static silt_status load(silt_shelf *shelf, const char *const *texts, silt_error *err) {
    SILT_LOCAL(silt_listing) listing = {0};
    SILT_TRY(shelf->store->ops->list(shelf->store, shelf->directory, &listing, err));
    SILT_EACH(entry, &listing) {
        if (!is_id(entry->name)) continue;
        SILT_AUTO_FREE char *path = silt_sprintf("%s/%s", shelf->directory, entry->name);
        SILT_LOCAL(silt_buf) text = {0};
        SILT_AUTO(json_t) record = NULL;
        SILT_TRY(silt_store_read(shelf->store, path, &text, err));
        if (parse(silt_buf_slice(&text), entry->name, texts, &record, err) == SILT_OK) {
            json_object_set(shelf->records, entry->name, record);
        } else {
            silt_log(SILT_LOG_WARN, "%s/%s is left out: %s", shelf->store->root, path,
                     err->message);
        }
    }
    return SILT_OK;
}

silt_status silt_shelf_open(silt_store *store, const char *kind, const char *const *texts,
                            silt_shelf **out, silt_error *err) {
    silt_shelf *shelf = SILT_NEW(silt_shelf);
    *shelf = (silt_shelf){store,
                          kind,
                          silt_sprintf(SILT_SERVICE_DIRECTORY "/%s", kind),
                          PTHREAD_MUTEX_INITIALIZER,
                          PTHREAD_MUTEX_INITIALIZER,
                          json_object()};
    silt_status status = load(shelf, texts, err);
    if (status != SILT_OK) silt_shelf_free(SILT_TAKE(shelf));
    *out = shelf;
    return status;
}

void silt_shelf_free(silt_shelf *shelf) {
    if (!shelf) return;
    json_decref(shelf->records);
    free(shelf->directory);
    free(shelf);
}

json_t *silt_shelf_get(silt_shelf *shelf, const char *id) {
    SILT_LOCK(&shelf->lock);
    return json_incref(json_object_get(shelf->records, id));
}

json_t *silt_shelf_named(silt_shelf *shelf, const char *name) {
    SILT_LOCK(&shelf->lock);
    const char *id = NULL;
    json_t *record = NULL;
    json_object_foreach(shelf->records, id, record) {
        if (strcmp(silt_json_text(record, "name"), name) == 0) return json_incref(record);
    }
    return NULL;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(silt_json_text(*(json_t *const *)a, "name"),
                  silt_json_text(*(json_t *const *)b, "name"));
}

json_t *silt_shelf_all(silt_shelf *shelf) {
    SILT_LOCK(&shelf->lock);
    SILT_AUTO_VEC SILT_VEC(json_t *) sorted = {0};
    const char *id = NULL;
    json_t *record = NULL, *all = json_array();
    json_object_foreach(shelf->records, id, record) SILT_PUSH(&sorted, record);
    SILT_SORT(&sorted, compare_names);
    SILT_EACH(each, &sorted) json_array_append(all, *each);
    return all;
}

static void remember(silt_shelf *shelf, const char *id, json_t *record) {
    SILT_LOCK(&shelf->lock);
    if (record) {
        json_object_set(shelf->records, id, record);
    } else {
        json_object_del(shelf->records, id);
    }
}

silt_status silt_shelf_put(silt_shelf *shelf, const json_t *record, silt_error *err) {
    SILT_LOCK(&shelf->writing);
    const char *id = silt_json_text(record, "id");
    if (json_object_size(shelf->records) >= SILT_SHELF_MAX_RECORDS &&
        !json_object_get(shelf->records, id)) {
        return silt_fail_cure(err, SILT_ECONFLICT, "delete some",
                              "the service has reached its limit of %d %s", SILT_SHELF_MAX_RECORDS,
                              shelf->kind);
    }
    SILT_AUTO(json_t) stored = json_pack("{si}", "version", RECORD_VERSION);
    json_object_update_new(stored, json_deep_copy(record));
    SILT_AUTO_FREE char *path = silt_sprintf("%s/%s", shelf->directory, id);
    SILT_LOCAL(silt_buf) text = {0};
    silt_json_print(stored, JSON_INDENT(2), &text);
    SILT_TRY(silt_store_put(shelf->store, path, silt_buf_slice(&text), SILT_PUT_REPLACE, err));
    remember(shelf, id, stored);
    return SILT_OK;
}

silt_status silt_shelf_remove(silt_shelf *shelf, const char *id, silt_error *err) {
    SILT_LOCK(&shelf->writing);
    if (!json_object_get(shelf->records, id)) return SILT_OK;
    SILT_AUTO_FREE char *path = silt_sprintf("%s/%s", shelf->directory, id);
    SILT_TRY(shelf->store->ops->remove(shelf->store, path, err));
    SILT_TRY(shelf->store->ops->sync(shelf->store, shelf->directory, err));
    remember(shelf, id, NULL);
    return SILT_OK;
}

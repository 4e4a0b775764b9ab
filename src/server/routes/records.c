/* The service itself, and its catalogs, drafts and secrets. */
#include "base/clock.h"
#include "server/service/internal.h"
#include "sql/statement/statement.h"

#define MAX_DRAFT_BYTES SILT_MIB

static silt_status show_service(void *context, const silt_inbound *request, silt_outbound *response,
                                silt_error *err) {
    (void)request, (void)err;
    const silt_service *service = context;
    const char *warehouse =
        silt_option_shown("warehouse", silt_catalog_store(service->warehouse)->root);
    silt_respond(response,
                 json_pack("{ss so ss}", "version", SILT_VERSION, "warehouse",
                           silt_json_of_text(warehouse), "catalog", SILT_SERVICE_CATALOG));
    return SILT_OK;
}

static silt_status list_catalogs(void *service, const silt_inbound *request,
                                 silt_outbound *response, silt_error *err) {
    (void)request, (void)err;
    SILT_LOCAL(silt_catalog_definitions) catalogs = {0};
    silt_service_list_catalogs(service, &(int64_t){0}, &catalogs);
    json_t *all = json_array();
    SILT_EACH(catalog, &catalogs) {
        json_t *options = json_object();
        SILT_EACH(option, &catalog->options) {
            json_object_set_new(options, option->key,
                                silt_json_of_text(silt_option_shown(option->key, option->value)));
        }
        json_array_append_new(all, json_pack("{ss ss? so}", "name", catalog->name, "comment",
                                             catalog->comment, "options", options));
    }
    silt_respond(response, json_pack("{so}", "catalogs", all));
    return SILT_OK;
}

/* Drafts: {"id", "name", "script", "catalog", "database", "mode", "updated_ms"} */

static silt_status list_drafts(void *context, const silt_inbound *request, silt_outbound *response,
                               silt_error *err) {
    (void)request, (void)err;
    const silt_service *service = context;
    SILT_AUTO(json_t) records = silt_shelf_all(service->drafts);
    json_t *all = json_array();
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        json_array_append_new(all, json_pack("{ss ss sI}", "id", silt_json_text(record, "id"),
                                             "name", silt_json_text(record, "name"), "updated_ms",
                                             (json_int_t)silt_json_int(record, "updated_ms", 0)));
    }
    silt_respond(response, json_pack("{so}", "drafts", all));
    return SILT_OK;
}

static silt_status find_draft(const silt_service *service, const char *id, json_t **out,
                              silt_error *err) {
    *out = silt_shelf_get(service->drafts, id);
    return *out ? SILT_OK : silt_fail(err, SILT_ENOTFOUND, "there is no draft '%.100s'", id);
}

static silt_status show_draft(void *service, const silt_inbound *request, silt_outbound *response,
                              silt_error *err) {
    SILT_AUTO(json_t) record = NULL;
    SILT_TRY(find_draft(service, request->parts[0], &record, err));
    json_t *draft = json_deep_copy(record);
    json_object_del(draft, "version");
    silt_respond(response, draft);
    return SILT_OK;
}

static silt_status check_draft(const silt_service *service, const char *id, const char *name,
                               const char *script, silt_error *err) {
    SILT_TRY(silt_record_check_name(name, err));
    if (strlen(script) > MAX_DRAFT_BYTES) {
        return silt_fail_cure(err, SILT_EINVALID, "split it", "a draft may have up to %zu MiB",
                              MAX_DRAFT_BYTES / SILT_MIB);
    }
    SILT_AUTO(json_t) namesake = silt_shelf_named(service->drafts, name);
    if (!namesake || strcmp(silt_json_text(namesake, "id"), id) == 0) return SILT_OK;
    return silt_fail_cure(err, SILT_EEXISTS, "choose another name", "the draft '%s' exists already",
                          name);
}

/* The answer has the script as it was stored, and the secrets that its passwords became. */
static silt_status save_draft(silt_service *service, const char *id, const silt_inbound *request,
                              silt_outbound *response, silt_error *err) {
    static const char *const places[] = {"catalog", "database", "mode"};
    SILT_AUTO(json_t) body = NULL;
    const char *name = NULL, *text = "";
    SILT_TRY(silt_inbound_json(request, &body, err));
    SILT_TRY(silt_member_required(body, "name", &name, err));
    SILT_TRY(silt_member_text(body, "script", &text, err));
    SILT_TRY(check_draft(service, id, name, text, err));
    SILT_AUTO(json_t) record =
        json_pack("{ss ss sI}", "id", id, "name", name, "updated_ms", (json_int_t)silt_wall_ms());
    for (size_t i = 0; i < SILT_COUNT(places); i++) {
        const char *place = NULL;
        SILT_TRY(silt_member_text(body, places[i], &place, err));
        if (place) SILT_TRY_CTX(silt_record_check_name(place, err), err, "'%s'", places[i]);
        json_object_set_new(record, places[i], silt_json_of_text(place));
    }
    SILT_LOCAL(silt_buf) script = {0};
    SILT_LOCAL(silt_strings) secrets = {0};
    silt_deposit deposit = {service->vault, name, &secrets};
    SILT_TRY(silt_sql_remove_passwords(silt_slice_of(text), silt_deposit_keeper(&deposit), &script,
                                       err));
    json_object_set_new(record, "script", silt_json_of_text(silt_buf_text(&script)));
    SILT_TRY(silt_shelf_put(service->drafts, record, err));
    json_object_set_new(record, "secrets", silt_json_of_strings(&secrets));
    silt_respond(response, SILT_TAKE(record));
    return SILT_OK;
}

static silt_status add_draft(void *context, const silt_inbound *request, silt_outbound *response,
                             silt_error *err) {
    silt_service *service = context;
    char id[SILT_RECORD_ID_SIZE];
    silt_record_new_id(id);
    SILT_LOCK(&service->changing);
    return save_draft(service, id, request, response, err);
}

static silt_status replace_draft(void *context, const silt_inbound *request,
                                 silt_outbound *response, silt_error *err) {
    silt_service *service = context;
    SILT_LOCK(&service->changing);
    SILT_AUTO(json_t) old = NULL;
    SILT_TRY(find_draft(service, request->parts[0], &old, err));
    return save_draft(service, request->parts[0], request, response, err);
}

static silt_status delete_draft(void *context, const silt_inbound *request, silt_outbound *response,
                                silt_error *err) {
    silt_service *service = context;
    SILT_LOCK(&service->changing);
    SILT_AUTO(json_t) old = NULL;
    SILT_TRY(find_draft(service, request->parts[0], &old, err));
    SILT_TRY(silt_shelf_remove(service->drafts, request->parts[0], err));
    silt_respond(response, json_object());
    return SILT_OK;
}

/* Secrets. No route gives a value. */

static bool mentions(const json_t *json, const char *reference) {
    if (json_is_string(json)) return strcasestr(json_string_value(json), reference) != NULL;
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach((json_t *)json, key, member) {
        if (mentions(member, reference)) return true;
    }
    return false;
}

static void add_users(silt_shelf *shelf, const char *kind, json_t *secrets) {
    SILT_AUTO(json_t) records = silt_shelf_all(shelf);
    for (size_t i = 0; i < json_array_size(secrets); i++) {
        json_t *secret = json_array_get(secrets, i);
        SILT_AUTO_FREE char *reference =
            silt_sprintf("${secret_values.%s}", silt_json_text(secret, "name"));
        json_t *users = json_array();
        for (size_t k = 0; k < json_array_size(records); k++) {
            const json_t *record = json_array_get(records, k);
            if (mentions(record, reference))
                json_array_append(users, json_object_get(record, "name"));
        }
        json_object_set_new(secret, kind, users);
    }
}

static silt_status list_secrets(void *context, const silt_inbound *request, silt_outbound *response,
                                silt_error *err) {
    (void)request, (void)err;
    const silt_service *service = context;
    json_t *secrets = silt_vault_list(service->vault);
    add_users(service->records, "jobs", secrets);
    add_users(service->catalogs, "catalogs", secrets);
    silt_respond(response, json_pack("{so}", "secrets", secrets));
    return SILT_OK;
}

static silt_status set_secret(void *context, const silt_inbound *request, silt_outbound *response,
                              silt_error *err) {
    silt_service *service = context;
    SILT_AUTO(json_t) body = NULL;
    const char *value = NULL;
    SILT_TRY(silt_inbound_json(request, &body, err));
    SILT_TRY(silt_member_required(body, "value", &value, err));
    SILT_TRY(silt_vault_set(service->vault, request->parts[0], value, err));
    service->edition++;
    silt_respond(response, json_object());
    return SILT_OK;
}

static silt_status delete_secret(void *context, const silt_inbound *request,
                                 silt_outbound *response, silt_error *err) {
    silt_service *service = context;
    SILT_TRY(silt_vault_remove(service->vault, request->parts[0], err));
    service->edition++;
    silt_respond(response, json_object());
    return SILT_OK;
}

const silt_route silt_record_routes[] = {
    {"GET", "/api/v1/service", show_service, false},
    {"GET", "/api/v1/catalogs", list_catalogs, false},
    {"GET", "/api/v1/drafts", list_drafts, false},
    {"POST", "/api/v1/drafts", add_draft, false},
    {"GET", "/api/v1/drafts/*", show_draft, false},
    {"PUT", "/api/v1/drafts/*", replace_draft, false},
    {"DELETE", "/api/v1/drafts/*", delete_draft, false},
    {"GET", "/api/v1/secrets", list_secrets, false},
    {"PUT", "/api/v1/secrets/*", set_secret, false},
    {"DELETE", "/api/v1/secrets/*", delete_secret, false},
    {0},
};

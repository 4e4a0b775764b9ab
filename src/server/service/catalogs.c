/* The catalogs that all sessions share. A record is {"id", "name", "comment", "options"}. */
#include "server/service/internal.h"

bool silt_service_list_catalogs(silt_service *service, int64_t *edition,
                                silt_catalog_definitions *out) {
    int64_t now = service->edition;
    if (*edition == now) return false;
    *edition = now;
    silt_catalog_definition own = {.name = silt_strdup(SILT_SERVICE_CATALOG)};
    silt_options_set_all(&own.options, &service->options);
    SILT_PUSH(out, own);
    SILT_AUTO(json_t) records = silt_shelf_all(service->catalogs);
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        silt_catalog_definition catalog = {.name = silt_strdup(silt_json_text(record, "name")),
                                           .comment =
                                               silt_strdup(silt_json_text(record, "comment"))};
        silt_error ignored; /* its sessions say what it lacks */
        (void)!silt_json_to_options(json_object_get(record, "options"), &catalog.options, &ignored);
        SILT_PUSH(out, catalog);
    }
    return true;
}

static silt_status without_passwords(silt_service *service, const silt_catalog_definition *catalog,
                                     silt_options *out, silt_error *err) {
    silt_deposit deposit = {service->vault, catalog->name, NULL};
    silt_password_keeper keeper = silt_deposit_keeper(&deposit);
    SILT_EACH(option, &catalog->options) {
        SILT_AUTO_FREE char *reference = NULL;
        if (silt_option_is_password(option->key, option->value))
            SILT_TRY(keeper.keep(keeper.context, option->key, option->value, &reference, err));
        silt_options_set(out, option->key, reference ? reference : option->value);
    }
    return SILT_OK;
}

silt_status silt_service_keep_catalog(silt_service *service, const silt_catalog_definition *catalog,
                                      silt_error *err) {
    SILT_TRY(silt_record_check_name(catalog->name, err));
    SILT_LOCK(&service->changing);
    SILT_AUTO(json_t) old = silt_shelf_named(service->catalogs, catalog->name);
    if (old) return silt_fail(err, SILT_EEXISTS, "the catalog `%s` exists already", catalog->name);
    SILT_LOCAL(silt_options) options = {0};
    SILT_TRY(without_passwords(service, catalog, &options, err));
    char id[SILT_RECORD_ID_SIZE];
    silt_record_new_id(id);
    SILT_AUTO(json_t) record =
        json_pack("{ss ss ss* so}", "id", id, "name", catalog->name, "comment", catalog->comment,
                  "options", silt_json_of_options(&options));
    if (!record) return silt_fail(err, SILT_EINVALID, "the catalog's definition is not UTF-8");
    SILT_TRY(silt_shelf_put(service->catalogs, record, err));
    service->edition++;
    return SILT_OK;
}

/* A stopped job is no obstacle, since that is how a catalog's options are changed. */
static silt_status check_unused(silt_service *service, const char *name, silt_error *err) {
    SILT_AUTO(json_t) records = silt_shelf_all(service->records);
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        SILT_LOCAL(silt_strings) used = {0};
        SILT_TRY(silt_json_to_strings(json_object_get(record, "catalogs"), &used, err));
        if (strcmp(silt_json_text(record, "wanted"), "running") != 0 ||
            silt_strings_find(&used, name) < 0) {
            continue;
        }
        silt_error_format(err, SILT_ECONFLICT, "the job '%s' uses the catalog `%s`",
                          silt_json_text(record, "name"), name);
        silt_error_cure(err, "STOP JOB '%s' first", silt_json_text(record, "id"));
        return SILT_ECONFLICT;
    }
    return SILT_OK;
}

silt_status silt_service_drop_catalog(silt_service *service, const char *name, silt_error *err) {
    if (strcmp(name, SILT_SERVICE_CATALOG) == 0)
        return silt_fail(err, SILT_EINVALID, "`%s` is the catalog of the service's warehouse",
                         name);
    SILT_LOCK(&service->changing);
    SILT_AUTO(json_t) record = silt_shelf_named(service->catalogs, name);
    if (!record) return SILT_OK;
    SILT_TRY(check_unused(service, name, err));
    SILT_TRY(silt_shelf_remove(service->catalogs, silt_json_text(record, "id"), err));
    service->edition++;
    return SILT_OK;
}

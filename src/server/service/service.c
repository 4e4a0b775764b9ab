/* Opening and closing. */
#include "base/hash.h"
#include "server/service/internal.h"

/* By the XDG base directory specification. */
static silt_status find_secrets(const char *warehouse, char **out, silt_error *err) {
    silt_slice text = silt_slice_of(warehouse);
    SILT_AUTO_FREE char *name =
        silt_sprintf("%08x%08x", silt_murmur3(text, 0), silt_murmur3(text, 1));
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (state && *state == '/') {
        *out = silt_sprintf("%s/silt/%s", state, name);
    } else if (home && *home) {
        *out = silt_sprintf("%s/.local/state/silt/%s", home, name);
    } else {
        return silt_fail_cure(err, SILT_EUSAGE, "name a directory with --secrets",
                              "HOME is not set, so there is no place for secrets");
    }
    return SILT_OK;
}

/* A remote store cannot tell. There the later service takes each job over. */
static silt_status enter(silt_service *service, silt_error *err) {
    silt_store *store = silt_catalog_store(service->warehouse);
    SILT_TRY(store->ops->check_writable(store, SILT_SERVICE_DIRECTORY, err));
    SILT_TRY(store->ops->make_directory(store, SILT_SERVICE_DIRECTORY, err));
    if (silt_store_noticed_since_ms(store, SILT_SERVICE_DIRECTORY) != INT64_MAX) {
        return silt_fail_cure(err, SILT_EEXISTS, "use that one, or stop it first",
                              "another 'silt serve' is running on %s", store->root);
    }
    service->notice = silt_store_give_notice(store, SILT_SERVICE_DIRECTORY);
    return SILT_OK;
}

silt_status silt_service_open(silt_service_config config, silt_service **out, silt_error *err) {
    SILT_AUTO(silt_service) service = SILT_NEW(silt_service);
    pthread_mutex_init(&service->changing, NULL);
    pthread_mutex_init(&service->lock, NULL);
    service->edition = 1;
    service->users = silt_session_host_of(service, SILT_FOR_A_USER);
    SILT_TRY(silt_catalog_open(config.warehouse, config.options, &service->warehouse, err));
    silt_store *store = silt_catalog_store(service->warehouse);
    silt_options_set(&service->options, "type", "paimon");
    silt_options_set(&service->options, "warehouse", store->root);
    silt_options_set_all(&service->options, config.options);

    SILT_AUTO_FREE char *secrets = silt_strdup(config.secrets);
    if (!secrets) SILT_TRY(find_secrets(store->root, &secrets, err));
    SILT_TRY(silt_vault_open(secrets, &service->vault, err));
    SILT_TRY(enter(service, err));
    SILT_TRY(silt_shelf_open(store, "catalogs", (const char *[]){NULL}, &service->catalogs, err));
    SILT_TRY(
        silt_shelf_open(store, "drafts", (const char *[]){"script", NULL}, &service->drafts, err));
    SILT_TRY(silt_shelf_open(store, "jobs",
                             (const char *[]){"script", "kind", "wanted", "state_name", NULL},
                             &service->records, err));
    silt_service_load_jobs(service);
    *out = SILT_TAKE(service);
    return SILT_OK;
}

void silt_service_free(silt_service *service) {
    if (!service) return;
    silt_service_close(service);
    silt_service_free_jobs(service);
    silt_shelf_free(service->records);
    silt_shelf_free(service->drafts);
    silt_shelf_free(service->catalogs);
    silt_vault_free(service->vault);
    silt_notice_free(service->notice);
    silt_catalog_free(service->warehouse);
    silt_options_clear(&service->options);
    pthread_mutex_destroy(&service->changing);
    pthread_mutex_destroy(&service->lock);
    free(service);
}

silt_host *silt_service_host(silt_service *service) {
    return &service->users.host;
}

/* DIRECTORY/secrets.json is {"version": 1, "secrets": {NAME: {"value", "updated_ms"}}}. */
#include "server/service/vault.h"

#include <ctype.h>
#include <errno.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/thread.h"
#include "store/local.h"

#define FILE_NAME "secrets.json"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

enum { VERSION = 1, MAX_SECRETS = 1000, MAX_NAME_BYTES = 100, MAX_VALUE_BYTES = 65536 };

struct silt_vault {
    silt_store *store;
    pthread_mutex_t lock;
    json_t *secrets;
};

static silt_status check_private(const silt_vault *vault, silt_error *err) {
    struct stat info;
    if (stat(vault->store->root, &info) != 0 || !(info.st_mode & (S_IRWXG | S_IRWXO)))
        return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID, "chmod 700 it, or name another with --secrets",
                          "other users can enter %s, which is for secrets", vault->store->root);
}

static silt_status load(silt_vault *vault, silt_error *err) {
    SILT_LOCAL(silt_buf) text = {0};
    silt_status status = silt_store_read(vault->store, FILE_NAME, &text, err);
    if (status == SILT_ENOTFOUND) return SILT_OK;
    SILT_TRY(status);
    SILT_TRY(check_private(vault, err));
    SILT_AUTO(json_t) file = json_loadb(text.data, text.size, 0, NULL); /* its error would quote */
    if (silt_json_int(file, "version", 0) != VERSION ||
        json_object_update(vault->secrets, json_object_get(file, "secrets")) != 0) {
        return silt_fail_cure(err, SILT_ECORRUPT, "restore it, or remove it and enter them again",
                              "%s/" FILE_NAME " is damaged, or of another release of Silt",
                              vault->store->root);
    }
    return SILT_OK;
}

silt_status silt_vault_open(const char *directory, silt_vault **out, silt_error *err) {
    silt_vault *vault = SILT_NEW(silt_vault);
    *vault = (silt_vault){NULL, PTHREAD_MUTEX_INITIALIZER, json_object()};
    silt_status status = silt_local_store_open(directory, &vault->store, err);
    if (status == SILT_OK) status = load(vault, err);
    if (status != SILT_OK) silt_vault_free(SILT_TAKE(vault));
    *out = vault;
    return status;
}

void silt_vault_free(silt_vault *vault) {
    if (!vault) return;
    silt_store_free(vault->store);
    json_decref(vault->secrets);
    free(vault);
}

static char *lowered(const char *name) {
    char *copy = silt_strdup(name);
    for (char *c = copy; *c; c++) *c = (char)tolower((unsigned char)*c);
    return copy;
}

static const char *value_of(const silt_vault *vault, const char *name) {
    return silt_json_text(json_object_get(vault->secrets, name), "value");
}

char *silt_vault_find(silt_vault *vault, const char *name) {
    SILT_AUTO_FREE char *key = lowered(name);
    SILT_LOCK(&vault->lock);
    return silt_strdup(value_of(vault, key));
}

json_t *silt_vault_list(silt_vault *vault) {
    SILT_LOCK(&vault->lock);
    SILT_LOCAL(silt_strings) names = {0};
    const char *key = NULL;
    json_t *secret = NULL, *list = json_array();
    json_object_foreach(vault->secrets, key, secret) silt_strings_add(&names, key);
    silt_strings_sort(&names);
    SILT_EACH(name, &names) {
        int64_t time_ms = silt_json_int(json_object_get(vault->secrets, *name), "updated_ms", 0);
        json_array_append_new(
            list, json_pack("{ss sI}", "name", *name, "updated_ms", (json_int_t)time_ms));
    }
    return list;
}

static silt_status make_directory(const silt_vault *vault, silt_error *err) {
    silt_store *store = vault->store;
    bool exists = false;
    SILT_TRY(silt_store_exists(store, "", &exists, err));
    if (exists) return check_private(vault, err);
    SILT_TRY(store->ops->make_directory(store, "", err));
    if (chmod(store->root, S_IRWXU) == 0) return SILT_OK;
    return silt_fail_errno(err, errno, "cannot make %s private", store->root);
}

/* Takes `secret`, which is NULL to remove it. */
static silt_status change(silt_vault *vault, const char *name, json_t *secret, silt_error *err) {
    SILT_AUTO(json_t) secrets = json_copy(vault->secrets);
    if (secret) {
        json_object_set_new(secrets, name, secret);
    } else {
        json_object_del(secrets, name);
    }
    if (json_object_size(secrets) > MAX_SECRETS) {
        return silt_fail_cure(err, SILT_ECONFLICT, "delete some",
                              "the service has reached its limit of %d secrets", MAX_SECRETS);
    }
    SILT_AUTO(json_t) file = json_pack("{si sO}", "version", VERSION, "secrets", secrets);
    SILT_LOCAL(silt_buf) text = {0};
    silt_json_print(file, JSON_INDENT(2), &text);
    SILT_TRY(make_directory(vault, err));
    SILT_TRY(silt_store_put(vault->store, FILE_NAME, silt_buf_slice(&text), SILT_PUT_REPLACE, err));
    SILT_SWAP(vault->secrets, secrets);
    return SILT_OK;
}

static silt_status set(silt_vault *vault, const char *name, const char *value, silt_error *err) {
    json_t *secret =
        strlen(value) > MAX_VALUE_BYTES
            ? NULL
            : json_pack("{ss sI}", "value", value, "updated_ms", (json_int_t)silt_wall_ms());
    if (secret) return change(vault, name, secret, err);
    return silt_fail(err, SILT_EINVALID, "a secret must be UTF-8 of up to %d bytes",
                     MAX_VALUE_BYTES);
}

silt_status silt_vault_set(silt_vault *vault, const char *name, const char *value,
                           silt_error *err) {
    SILT_AUTO_FREE char *key = lowered(name);
    if (!*key || strlen(key) > MAX_NAME_BYTES || key[strspn(key, NAME_CHARACTERS)]) {
        return silt_fail(err, SILT_EINVALID,
                         "a secret's name has 1 to %d letters, digits and underscores",
                         MAX_NAME_BYTES);
    }
    SILT_LOCK(&vault->lock);
    return set(vault, key, value, err);
}

silt_status silt_vault_remove(silt_vault *vault, const char *name, silt_error *err) {
    SILT_AUTO_FREE char *key = lowered(name);
    SILT_LOCK(&vault->lock);
    if (!json_object_get(vault->secrets, key))
        return silt_fail(err, SILT_ENOTFOUND, "there is no secret '%.100s'", name);
    return change(vault, key, NULL, err);
}

/* A secret that has the name and another value may be in use, so it is never replaced. */
static silt_status keep(void *context, const char *key, const char *value, char **reference,
                        silt_error *err) {
    const silt_deposit *deposit = context;
    silt_vault *vault = deposit->vault;
    SILT_AUTO_FREE char *spelt = silt_sprintf("%.50s_%.40s", deposit->owner, key);
    SILT_AUTO_FREE char *stem = lowered(spelt);
    for (char *c = stem; *(c += strspn(c, NAME_CHARACTERS));) *c = '_';
    SILT_LOCK(&vault->lock);
    for (int number = 1;; number++) {
        SILT_AUTO_FREE char *name =
            number > 1 ? silt_sprintf("%s_%d", stem, number) : silt_strdup(stem);
        const char *taken = value_of(vault, name);
        if (taken && strcmp(taken, value) != 0) continue;
        if (!taken) SILT_TRY(set(vault, name, value, err));
        if (deposit->names && silt_strings_find(deposit->names, name) < 0)
            silt_strings_add(deposit->names, name);
        *reference = silt_sprintf("${secret_values.%s}", name);
        return SILT_OK;
    }
}

silt_password_keeper silt_deposit_keeper(silt_deposit *deposit) {
    return (silt_password_keeper){keep, deposit};
}

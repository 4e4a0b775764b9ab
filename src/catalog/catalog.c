#include "catalog/catalog.h"

#include <strings.h>

#include "base/log.h"
#include "base/suggest.h"
#include "base/utf8.h"
#include "catalog/stepwise.h"
#include "catalog/trash.h"
#include "store/overlay.h"

#define DATABASE_SUFFIX ".db"
#define TABLE_DEFAULT_PREFIX "table-default."

struct silt_catalog {
    silt_store *store;
    silt_options table_defaults;
};

static silt_status take_option(silt_catalog *catalog, const silt_option *option, silt_error *err) {
    static const silt_option only_values[] = {
        {"type", "paimon"},         {"metastore", "filesystem"},  {"lock.enabled", "false"},
        {"case-sensitive", "true"}, {"allow-upper-case", "true"}, {"table.type", "managed"},
    };
    if (silt_starts_with(option->key, TABLE_DEFAULT_PREFIX)) {
        silt_options_set(&catalog->table_defaults, option->key + strlen(TABLE_DEFAULT_PREFIX),
                         option->value);
        return SILT_OK;
    }
    for (size_t i = 0; i < SILT_COUNT(only_values); i++) {
        if (strcmp(option->key, only_values[i].key) != 0) continue;
        if (strcasecmp(option->value, only_values[i].value) == 0) return SILT_OK;
        silt_error_format(err, SILT_EUNSUPPORTED, "the catalog option '%s' = '%s' is not supported",
                          option->key, option->value);
        silt_error_cure(err, "leave it out, or set it to '%s'", only_values[i].value);
        return SILT_EUNSUPPORTED;
    }
    if (strcmp(option->key, "warehouse") != 0 && !silt_store_takes_option(option->key)) {
        silt_log(SILT_LOG_WARN, "the catalog option '%s' has no effect in Silt", option->key);
    }
    return SILT_OK;
}

silt_status silt_catalog_open(const char *warehouse, const silt_options *options,
                              silt_catalog **out, silt_error *err) {
    SILT_AUTO(silt_catalog) catalog = SILT_NEW(silt_catalog);
    SILT_TRY(silt_store_open(warehouse, options, &catalog->store, err));
    if (options) {
        SILT_EACH(option, options) SILT_TRY(take_option(catalog, option, err));
    }
    *out = SILT_TAKE(catalog);
    return SILT_OK;
}

void silt_catalog_free(silt_catalog *catalog) {
    if (!catalog) return;
    silt_store_free(catalog->store);
    silt_options_clear(&catalog->table_defaults);
    free(catalog);
}

silt_store *silt_catalog_store(const silt_catalog *catalog) {
    return catalog->store;
}

void silt_catalog_shield(silt_catalog *catalog) {
    catalog->store = silt_overlay_store_new(catalog->store);
}

/* Paimon uses names as directory names unescaped, so these cannot be represented. */
static silt_status check_name(const char *kind, const char *name, silt_error *err) {
    const char *problem = NULL;
    if (!*name || strcmp(name, ".") == 0 || strcmp(name, "..") == 0) problem = "is no name";
    if (strchr(name, '/')) problem = "contains '/'";
    if (strlen(name) > 250) problem = "is longer than 250 bytes";
    if (!silt_utf8_is_valid(silt_slice_of(name))) problem = "is not UTF-8";
    if (!problem) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID, "choose another name", "the %s name '%.300s' %s",
                          kind, name, problem);
}

static silt_status database_path(const char *database, char **out, silt_error *err) {
    SILT_TRY(check_name("database", database, err));
    *out = silt_sprintf("%s" DATABASE_SUFFIX, database);
    return SILT_OK;
}

static silt_status table_path(const char *database, const char *table, char **out,
                              silt_error *err) {
    SILT_TRY(check_name("database", database, err));
    SILT_TRY(check_name("table", table, err));
    *out = silt_sprintf("%s" DATABASE_SUFFIX "/%s", database, table);
    return SILT_OK;
}

char *silt_catalog_location(const silt_catalog *catalog, const char *database, const char *table) {
    SILT_AUTO_FREE char *path =
        silt_sprintf("%s" DATABASE_SUFFIX "%s%s", database, table ? "/" : "", table ? table : "");
    return silt_store_location(catalog->store, path);
}

silt_status silt_catalog_check_writable(silt_catalog *catalog, const char *database,
                                        const char *table, silt_error *err) {
    SILT_AUTO_FREE char *path = NULL;
    SILT_TRY(table_path(database, table, &path, err));
    SILT_TRY_CTX(catalog->store->ops->check_writable(catalog->store, path, err), err,
                 "the warehouse %s is not writable", catalog->store->root);
    return SILT_OK;
}

silt_status silt_catalog_list_databases(silt_catalog *catalog, silt_strings *out, silt_error *err) {
    SILT_LOCAL(silt_listing) listing = {0};
    SILT_TRY(catalog->store->ops->list(catalog->store, "", &listing, err));
    SILT_EACH(entry, &listing) {
        if (!entry->is_directory || !silt_ends_with(entry->name, DATABASE_SUFFIX)) continue;
        SILT_PUSH(out, silt_strndup(entry->name, strlen(entry->name) - strlen(DATABASE_SUFFIX)));
    }
    silt_strings_sort(out);
    return SILT_OK;
}

silt_status silt_catalog_has_database(silt_catalog *catalog, const char *database, bool *out,
                                      silt_error *err) {
    SILT_AUTO_FREE char *path = NULL;
    SILT_TRY(database_path(database, &path, err));
    return silt_store_exists(catalog->store, path, out, err);
}

static void suggest(const char *typed, const silt_strings *names, silt_error *err) {
    silt_suggestion near = {.typed = typed};
    SILT_EACH(name, names) silt_suggestion_offer(&near, *name);
    if (near.best) silt_error_cure(err, "did you mean '%s'?", near.best);
}

static silt_status require_database(silt_catalog *catalog, const char *database, silt_error *err) {
    bool exists = false;
    SILT_TRY(silt_catalog_has_database(catalog, database, &exists, err));
    if (exists) return SILT_OK;
    SILT_LOCAL(silt_strings) names = {0};
    SILT_TRY(silt_catalog_list_databases(catalog, &names, err));
    silt_error_format(err, SILT_ENOTFOUND, "there is no database '%s' in %s", database,
                      catalog->store->root);
    suggest(database, &names, err);
    return SILT_ENOTFOUND;
}

silt_status silt_catalog_create_database(silt_catalog *catalog, const char *database,
                                         bool if_not_exists, silt_error *err) {
    if (strcmp(database, "sys") == 0) {
        return silt_fail_cure(err, SILT_EINVALID, "choose another name",
                              "Paimon reserves the database name 'sys'");
    }
    bool exists = false;
    SILT_TRY(silt_catalog_has_database(catalog, database, &exists, err));
    if (exists) {
        return if_not_exists
                   ? SILT_OK
                   : silt_fail(err, SILT_EEXISTS, "the database '%s' already exists", database);
    }
    SILT_AUTO_FREE char *path = NULL;
    SILT_TRY(database_path(database, &path, err));
    return catalog->store->ops->make_directory(catalog->store, path, err);
}

silt_status silt_catalog_list_tables(silt_catalog *catalog, const char *database, silt_strings *out,
                                     silt_error *err) {
    SILT_TRY(require_database(catalog, database, err));
    SILT_AUTO_FREE char *directory = NULL;
    SILT_LOCAL(silt_listing) listing = {0};
    SILT_TRY(database_path(database, &directory, err));
    SILT_TRY(catalog->store->ops->list(catalog->store, directory, &listing, err));
    SILT_EACH(entry, &listing) {
        SILT_AUTO_FREE char *path = silt_sprintf("%s/%s", directory, entry->name);
        bool is_table = false;
        if (entry->is_directory) SILT_TRY(silt_table_exists(catalog->store, path, &is_table, err));
        if (is_table) silt_strings_add(out, entry->name);
    }
    silt_strings_sort(out);
    return SILT_OK;
}

silt_status silt_catalog_has_table(silt_catalog *catalog, const char *database, const char *table,
                                   bool *out, silt_error *err) {
    SILT_AUTO_FREE char *path = NULL;
    SILT_TRY(table_path(database, table, &path, err));
    return silt_table_exists(catalog->store, path, out, err);
}

/* The directory for a table that is about to get this name. */
static silt_status new_table_path(silt_catalog *catalog, const char *database, const char *table,
                                  char **out, silt_error *err) {
    SILT_TRY(table_path(database, table, out, err));
    SILT_TRY(require_database(catalog, database, err));
    if (strchr(table, '$')) {
        return silt_fail_cure(
            err, SILT_EINVALID, "choose another name",
            "the table name '%s' contains '$', which marks Paimon's system tables", table);
    }
    bool was_rubbish = false;
    SILT_TRY(silt_stepwise_sweep(catalog->store, *out, &was_rubbish, err));
    /* In this order, because a table that is being created gets its schema first. */
    SILT_AUTO_FREE char *snapshots = silt_sprintf("%s/snapshot", *out);
    SILT_AUTO_VEC silt_ids ids = {0};
    bool exists = false;
    SILT_TRY(silt_store_list_ids(catalog->store, snapshots, "snapshot-", &ids, err));
    SILT_TRY(silt_table_exists(catalog->store, *out, &exists, err));
    if (exists)
        return silt_fail(err, SILT_EEXISTS, "the table %s.%s already exists", database, table);
    if (!ids.count) return SILT_OK;
    return silt_fail_cure(err, SILT_EINVALID, "remove that directory, or choose another name",
                          "%s/%s holds the snapshots of an earlier table, without its schema",
                          catalog->store->root, *out);
}

silt_status silt_catalog_create_table(silt_catalog *catalog, const char *database,
                                      const char *table, const silt_schema *definition,
                                      bool if_not_exists, silt_error *err) {
    SILT_AUTO_FREE char *path = NULL, *name = silt_sprintf("%s.%s", database, table);
    SILT_LOCAL(silt_schema) complete = {0};
    silt_schema_copy(&complete, definition);
    SILT_EACH(option, &catalog->table_defaults) {
        if (silt_options_get(&complete.options, option->key)) continue;
        silt_options_set(&complete.options, option->key, option->value);
    }
    silt_status status = new_table_path(catalog, database, table, &path, err);
    if (status == SILT_OK) status = silt_table_create(catalog->store, path, name, &complete, err);
    return status == SILT_EEXISTS && if_not_exists ? SILT_OK : status;
}

silt_status silt_catalog_open_table(silt_catalog *catalog, const char *database, const char *table,
                                    const silt_options *overrides, silt_table **out,
                                    silt_error *err) {
    SILT_AUTO_FREE char *path = NULL, *name = silt_sprintf("%s.%s", database, table);
    SILT_TRY(table_path(database, table, &path, err));
    silt_status status = silt_table_open(catalog->store, path, name, overrides, out, err);
    bool is_rubbish = false;
    if (status == SILT_ECORRUPT) {
        SILT_TRY(silt_stepwise_is_rubbish(catalog->store, path, &is_rubbish, err));
    }
    if (is_rubbish) status = silt_fail(err, SILT_ENOTFOUND, "there is no table %s", name);
    if (status != SILT_ENOTFOUND) return status;
    SILT_LOCAL(silt_strings) names = {0};
    silt_error ignored;
    if (silt_catalog_list_tables(catalog, database, &names, &ignored) == SILT_OK)
        suggest(table, &names, err);
    return SILT_ENOTFOUND;
}

static silt_status existing_table_path(silt_catalog *catalog, const char *database,
                                       const char *table, char **out, silt_error *err) {
    bool exists = false;
    SILT_TRY(table_path(database, table, out, err));
    SILT_TRY(silt_table_exists(catalog->store, *out, &exists, err));
    if (exists) return SILT_OK;
    return silt_fail(err, SILT_ENOTFOUND, "there is no table %s.%s", database, table);
}

silt_status silt_catalog_drop_table(silt_catalog *catalog, const char *database, const char *table,
                                    silt_error *err) {
    SILT_AUTO_FREE char *path = NULL;
    SILT_TRY(existing_table_path(catalog, database, table, &path, err));
    return catalog->store->renames_by_copying ? silt_stepwise_drop(catalog->store, path, err)
                                              : silt_trash_directory(catalog->store, path, err);
}

silt_status silt_catalog_resume_drop(silt_catalog *catalog, const char *database, const char *table,
                                     bool *is_done, silt_error *err) {
    SILT_AUTO_FREE char *path = NULL;
    SILT_TRY(table_path(database, table, &path, err));
    return silt_stepwise_sweep(catalog->store, path, is_done, err);
}

/* Without `cascade`, only of what dropped tables have left. */
static silt_status empty_stepwise(silt_store *store, const char *directory, bool cascade,
                                  silt_error *err) {
    SILT_LOCAL(silt_listing) listing = {0};
    SILT_TRY(store->ops->list(store, directory, &listing, err));
    SILT_EACH(entry, &listing) {
        SILT_AUTO_FREE char *path = silt_sprintf("%s/%s", directory, entry->name);
        bool was_rubbish = false;
        if (!entry->is_directory) continue;
        SILT_TRY(cascade ? silt_stepwise_drop(store, path, err)
                         : silt_stepwise_sweep(store, path, &was_rubbish, err));
    }
    return SILT_OK;
}

silt_status silt_catalog_drop_database(silt_catalog *catalog, const char *database, bool cascade,
                                       silt_error *err) {
    SILT_AUTO_FREE char *path = NULL;
    SILT_TRY(require_database(catalog, database, err));
    SILT_TRY(database_path(database, &path, err));
    if (catalog->store->renames_by_copying) {
        SILT_TRY(empty_stepwise(catalog->store, path, cascade, err));
        if (cascade) return silt_store_remove_tree(catalog->store, path, err);
    }
    if (cascade) return silt_trash_directory(catalog->store, path, err);
    SILT_LOCAL(silt_listing) listing = {0};
    SILT_TRY(catalog->store->ops->list(catalog->store, path, &listing, err));
    SILT_EACH(entry, &listing) {
        if (strcmp(entry->name, SILT_TRASH) == 0) continue;
        return silt_fail_cure(err, SILT_EINVALID, "add CASCADE to drop all that it holds",
                              "the database '%s' is not empty: it holds '%s'", database,
                              entry->name);
    }
    /* Not by way of the trash: this fails if a table has just been created. */
    SILT_AUTO_FREE char *trash = silt_sprintf("%s/" SILT_TRASH, path);
    SILT_TRY(silt_store_remove_tree(catalog->store, trash, err));
    SILT_TRY(catalog->store->ops->remove(catalog->store, path, err));
    return catalog->store->ops->sync(catalog->store, "", err);
}

silt_status silt_catalog_rename_table(silt_catalog *catalog, const char *database,
                                      const char *table, const char *new_database,
                                      const char *new_table, silt_error *err) {
    SILT_AUTO_FREE char *from = NULL, *to = NULL;
    bool is_done = false;
    SILT_TRY(silt_catalog_resume_rename(catalog, database, table, new_database, new_table, &is_done,
                                        err));
    if (is_done) return SILT_OK;
    SILT_TRY(existing_table_path(catalog, database, table, &from, err));
    SILT_TRY(new_table_path(catalog, new_database, new_table, &to, err));
    return catalog->store->renames_by_copying
               ? silt_stepwise_rename(catalog->store, from, to, err)
               : catalog->store->ops->rename(catalog->store, from, to, err);
}

silt_status silt_catalog_resume_rename(silt_catalog *catalog, const char *database,
                                       const char *table, const char *new_database,
                                       const char *new_table, bool *is_done, silt_error *err) {
    SILT_AUTO_FREE char *from = NULL, *to = NULL;
    SILT_TRY(table_path(database, table, &from, err));
    SILT_TRY(table_path(new_database, new_table, &to, err));
    return silt_stepwise_resume_rename(catalog->store, from, to, is_done, err);
}

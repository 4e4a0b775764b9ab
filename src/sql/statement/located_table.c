/* A Paimon table that is declared outside its catalog, by the 'path' of its directory. */
#include "sql/statement/definitions.h"
#include "store/overlay.h"

static void release_store(void *store) {
    silt_store_free(store);
}

static bool is_own_option(const char *key) {
    return !strcmp(key, "connector") || !strcmp(key, "path") || !strcmp(key, "auto-create") ||
           silt_store_takes_option(key);
}

static silt_status create(const silt_object *object, const char *directory, const char *name,
                          silt_error *err) {
    SILT_LOCAL(silt_schema) schema = {0};
    silt_definition_to_schema(&object->definition, &schema);
    SILT_EACH(option, &object->definition.options) {
        if (is_own_option(option->key)) silt_options_remove(&schema.options, option->key);
    }
    SILT_EACH(option, &schema.options) {
        SILT_TRY(silt_option_check_storable(option->key, option->value, err));
    }
    silt_status status = silt_table_create(object->store, directory, name, &schema, err);
    return status == SILT_EEXISTS ? SILT_OK : status;
}

/* Rows are written by position, so the two must agree. */
static silt_status check_declaration(const silt_object *object, const silt_schema *stored,
                                     silt_error *err) {
    const silt_definition *table = &object->definition;
    const silt_type *row = silt_definition_row(table, false);
    bool agrees = silt_type_same_values(row, stored->row);
    for (size_t i = 0; agrees && i < row->field_count; i++) {
        agrees = strcmp(row->fields[i].name, stored->row->fields[i].name) == 0;
    }
    if (!agrees) {
        return silt_fail(err, SILT_EINVALID, "`%s` must be declared with its stored columns, %s",
                         object->path.table, silt_type_name(stored->row));
    }
    agrees = !table->primary_key.count || table->primary_key.count == stored->primary_keys.count;
    SILT_EACH(name, &table->primary_key) {
        agrees = agrees && silt_strings_find(&stored->primary_keys, name->text) >= 0;
    }
    if (agrees) return SILT_OK;
    return silt_fail(err, SILT_EINVALID, "`%s` is stored without this primary key",
                     object->path.table);
}

/* The store is the directory above the table's. Leaves the name of the latter in `directory`. */
static silt_status open_store(silt_session *session, silt_object *object,
                              const silt_options *options, char **directory, silt_error *err) {
    SILT_AUTO_FREE char *path = silt_strdup(silt_options_get(options, "path"));
    if (!path) {
        return silt_fail_cure(err, SILT_EINVALID,
                              "add it, or create the table in a Paimon catalog without TEMPORARY",
                              "the Paimon table `%s` needs the option 'path'", object->path.table);
    }
    for (size_t size = strlen(path); size > 1 && path[size - 1] == '/';) path[--size] = 0;
    char *slash = strrchr(path, '/');
    *directory = silt_strdup(slash ? slash + 1 : path);
    if (object->store) return SILT_OK;
    if (slash) slash[1] = 0;
    SILT_TRY(silt_store_open(slash ? path : ".", options, &object->store, err));
    if (silt_session_is_dry(session)) object->store = silt_overlay_store_new(object->store);
    SILT_PUSH(&session->leases, (silt_lease){release_store, object->store});
    return SILT_OK;
}

silt_status silt_session_open_located(silt_session *session, silt_object *object,
                                      const silt_options *hints, silt_table **out,
                                      silt_error *err) {
    SILT_LOCAL(silt_options) written = {0};
    SILT_LOCAL(silt_options) options = {0};
    SILT_EACH(option, &object->definition.options) {
        silt_options_set(&written, option->key, option->value);
    }
    SILT_TRY(silt_session_fill_secrets(session, &written, &options, err));
    SILT_AUTO_FREE char *directory = NULL;
    SILT_TRY(open_store(session, object, &options, &directory, err));
    SILT_AUTO_FREE char *name = silt_sprintf("%s.%s", object->path.database, object->path.table);
    const char *auto_create = silt_options_get(&options, "auto-create");
    bool creates = false, exists = false;
    if (auto_create)
        SILT_TRY_CTX(silt_parse_bool(auto_create, &creates, err), err, "'auto-create'");
    SILT_TRY(silt_table_exists(object->store, directory, &exists, err));
    if (!exists && !creates) {
        return silt_fail_cure(err, SILT_ENOTFOUND,
                              "check the 'path', or add 'auto-create' = 'true'",
                              "there is no Paimon table at %s/%s", object->store->root, directory);
    }
    if (!exists) SILT_TRY(create(object, directory, name, err));
    SILT_AUTO(silt_table) plain = NULL;
    SILT_TRY(silt_table_open(object->store, directory, name, NULL, &plain, err));
    const silt_schema *stored = silt_table_schema(plain);
    SILT_TRY(check_declaration(object, stored, err));
    SILT_LOCAL(silt_options) overrides = {0};
    SILT_EACH(option, &options) {
        if (is_own_option(option->key) ||
            silt_same_text(silt_options_get(&stored->options, option->key), option->value)) {
            continue;
        }
        silt_options_set(&overrides, option->key, option->value);
    }
    silt_options_set_all(&overrides, hints);
    return silt_table_open(object->store, directory, name, &overrides, out, err);
}

#include "table/table.h"

#include "base/thread.h"
#include "table/guard.h"
#include "table/layout.h"
#include "table/meta/snapshot.h"
#include "table/portable.h"

struct silt_table {
    silt_store *store;
    char *path, *name;
    silt_options overrides;
    bool is_draft;
    const silt_layout *current;
    /* Everything ever loaded stays, because background work may still be using it. */
    pthread_mutex_t lock;
    SILT_VEC(silt_schema *) schemas;
    SILT_VEC(silt_layout *) layouts;
};

static silt_status load_schema(silt_table *table, int64_t id, silt_schema *out, silt_error *err) {
    SILT_AUTO_FREE char *path = silt_sprintf("%s/schema/schema-%ld", table->path, id);
    SILT_LOCAL(silt_buf) text = {0};
    SILT_TRY(silt_store_read(table->store, path, &text, err));
    silt_status status = silt_schema_parse(silt_buf_slice(&text), out, err);
    if (status == SILT_OK && out->id != id) {
        status = silt_fail(err, SILT_ECORRUPT, "it holds schema %ld", out->id);
    }
    SILT_TRY_CTX(status, err, "%s/%s", table->store->root, path);
    return SILT_OK;
}

silt_status silt_table_schema_at(silt_table *table, int64_t id, const silt_schema **out,
                                 silt_error *err) {
    SILT_LOCK(&table->lock);
    SILT_EACH(known, &table->schemas) {
        *out = *known;
        if ((*out)->id == id) return SILT_OK;
    }
    SILT_LOCAL(silt_schema) loaded = {0};
    SILT_TRY(load_schema(table, id, &loaded, err));
    silt_schema *kept = SILT_NEW(silt_schema);
    silt_schema_copy(kept, &loaded);
    SILT_PUSH(&table->schemas, kept);
    *out = kept;
    return SILT_OK;
}

static silt_status list_schemas(silt_store *store, const char *path, silt_ids *out,
                                silt_error *err) {
    SILT_AUTO_FREE char *directory = silt_sprintf("%s/schema", path);
    return silt_store_list_ids(store, directory, "schema-", out, err);
}

silt_status silt_table_exists(silt_store *store, const char *path, bool *out, silt_error *err) {
    SILT_AUTO_VEC silt_ids ids = {0};
    SILT_TRY(list_schemas(store, path, &ids, err));
    *out = ids.count > 0;
    return SILT_OK;
}

silt_status silt_table_layout_at(silt_table *table, int64_t schema_id, const silt_layout **out,
                                 silt_error *err) {
    const silt_schema *schema = NULL;
    SILT_TRY(silt_table_schema_at(table, schema_id, &schema, err));
    SILT_LOCK(&table->lock);
    SILT_EACH(known, &table->layouts) {
        *out = *known;
        if ((*out)->schema == schema) return SILT_OK;
    }
    SILT_LOCAL(silt_options) options = {0};
    silt_options_set_all(&options, &schema->options);
    silt_options_set_all(&options, &table->overrides);
    SILT_LOCAL(silt_layout) layout = {.table = table, .store = table->store, .path = table->path};
    SILT_TRY_CTX(silt_layout_derive(&layout, schema, &options, err), err, "table %s", table->name);
    if (table->is_draft) {
        silt_config *config = &layout.config;
        config->producer = SILT_NO_CHANGELOG;
        config->deletion_vectors = config->force_lookup = config->write_only = false;
    }
    silt_layout *kept = SILT_NEW(silt_layout);
    *kept = layout;
    layout = (silt_layout){0};
    SILT_PUSH(&table->layouts, kept);
    *out = kept;
    return SILT_OK;
}

silt_status silt_table_newest_layout(silt_table *table, const silt_layout **out, silt_error *err) {
    SILT_AUTO_VEC silt_ids ids = {0};
    SILT_TRY(list_schemas(table->store, table->path, &ids, err));
    if (ids.count) return silt_table_layout_at(table, ids.items[ids.count - 1], out, err);
    SILT_AUTO_FREE char *snapshots = silt_sprintf("%s/snapshot", table->path);
    SILT_TRY(silt_store_list_ids(table->store, snapshots, "snapshot-", &ids, err));
    if (ids.count == 0) return silt_fail(err, SILT_ENOTFOUND, "there is no table %s", table->name);
    return silt_fail_cure(err, SILT_ECORRUPT, "restore it, or remove the table's directory",
                          "%s has snapshots, but %s/%s/schema/schema-0 is missing", table->name,
                          table->store->root, table->path);
}

silt_status silt_table_check_identity(const silt_layout *layout, silt_error *err) {
    if (layout->table->is_draft) return SILT_OK; /* its schema may not be stored */
    const silt_schema *own = layout->schema;
    SILT_LOCAL(silt_schema) stored = {0};
    silt_status status = load_schema(layout->table, own->id, &stored, err);
    if (status != SILT_ENOTFOUND) SILT_TRY(status);
    if (status == SILT_OK && stored.time_ms == own->time_ms) return SILT_OK;
    return silt_fail_cure(err, SILT_ECONFLICT, "nothing was committed; run it again",
                          "%s was dropped or replaced while it was being written",
                          layout->table->name);
}

silt_status silt_table_refresh(silt_table *table, silt_error *err) {
    const silt_layout *newest = NULL;
    SILT_TRY(silt_table_newest_layout(table, &newest, err));
    table->current = newest;
    return SILT_OK;
}

silt_status silt_table_follow(silt_table *table, int64_t schema_id, silt_error *err) {
    const silt_layout *layout = NULL;
    SILT_TRY(silt_table_layout_at(table, schema_id, &layout, err));
    table->current = layout;
    return SILT_OK;
}

static silt_table *new_table(silt_store *store, const char *path, const char *name,
                             const silt_options *overrides) {
    silt_table *table = SILT_NEW(silt_table);
    table->store = store;
    table->path = silt_strdup(path);
    table->name = silt_strdup(name);
    pthread_mutex_init(&table->lock, NULL);
    if (overrides) silt_options_set_all(&table->overrides, overrides);
    return table;
}

silt_status silt_table_open_draft(const silt_table *table, const silt_schema *definition,
                                  silt_table **out, silt_error *err) {
    SILT_AUTO(silt_table) draft =
        new_table(table->store, table->path, table->name, &table->overrides);
    draft->is_draft = true;
    const silt_schema *schema = silt_table_schema(table);
    if (definition) {
        silt_schema *next = SILT_NEW(silt_schema);
        SILT_PUSH(&draft->schemas, next);
        SILT_TRY(silt_schema_redefine(schema, definition, next, err));
        schema = next;
    }
    SILT_TRY(silt_table_follow(draft, schema->id, err));
    *out = SILT_TAKE(draft);
    return SILT_OK;
}

silt_status silt_table_open(silt_store *store, const char *path, const char *name,
                            const silt_options *overrides, silt_table **out, silt_error *err) {
    SILT_AUTO(silt_table) table = new_table(store, path, name, overrides);
    SILT_EACH(option, &table->overrides) {
        if (!silt_option_is_immutable(option->key)) continue;
        return silt_fail(err, SILT_EINVALID,
                         "the option '%s' cannot be overridden: stored files depend on it",
                         option->key);
    }
    silt_options_warn_unused(&table->overrides);
    SILT_TRY(silt_table_refresh(table, err));
    SILT_EACH(option, &table->overrides) {
        const silt_options *stored = &table->current->schema->options;
        SILT_TRY(silt_option_check_override(stored, option->key, err));
        SILT_TRY(silt_option_check_change(stored, option->key, option->value, err));
    }
    *out = SILT_TAKE(table);
    return SILT_OK;
}

void silt_table_free(silt_table *table) {
    if (!table) return;
    SILT_EACH(layout, &table->layouts) {
        silt_layout_clear(*layout);
        free(*layout);
    }
    SILT_EACH(schema, &table->schemas) {
        silt_schema_clear(*schema);
        free(*schema);
    }
    free(table->layouts.items);
    free(table->schemas.items);
    silt_options_clear(&table->overrides);
    pthread_mutex_destroy(&table->lock);
    free(table->path);
    free(table->name);
    free(table);
}

const char *silt_table_name(const silt_table *table) {
    return table->name;
}

const silt_schema *silt_table_schema(const silt_table *table) {
    return table->current->schema;
}

const silt_layout *silt_table_layout(const silt_table *table) {
    return table->current;
}

/* A new table must be one that Silt can write and Java can open. */
static silt_status derive_first(silt_layout *layout, const silt_schema *schema, silt_error *err) {
    SILT_TRY(silt_layout_derive(layout, schema, &schema->options, err));
    SILT_TRY(silt_layout_check(layout, SILT_FOR_WRITING, err));
    return silt_layout_check_portable(layout, err);
}

/* A table that was either must stay so. */
static silt_status check_next(const silt_layout *current, const silt_schema *next,
                              silt_error *err) {
    bool was_writable = silt_layout_check(current, SILT_FOR_WRITING, err) == SILT_OK;
    bool was_portable = silt_layout_check_portable(current, err) == SILT_OK;
    SILT_LOCAL(silt_layout) layout = {0};
    SILT_TRY(silt_layout_derive(&layout, next, &next->options, err));
    SILT_TRY(silt_layout_check(&layout, was_writable ? SILT_FOR_WRITING : SILT_FOR_READING, err));
    return was_portable ? silt_layout_check_portable(&layout, err) : SILT_OK;
}

static silt_status store_schema(silt_store *store, const char *table_path,
                                const silt_schema *schema, silt_error *err) {
    SILT_LOCAL(silt_buf) text = {0};
    SILT_TRY(silt_schema_print(schema, &text, err));
    SILT_AUTO_FREE char *path = silt_sprintf("%s/schema/schema-%ld", table_path, schema->id);
    return silt_store_put(store, path, silt_buf_slice(&text), SILT_PUT_NEW, err);
}

silt_status silt_table_check_definition(const silt_schema *definition, silt_error *err) {
    SILT_LOCAL(silt_schema) schema = {0};
    SILT_TRY(silt_schema_first(definition, &schema, err));
    SILT_LOCAL(silt_layout) layout = {0};
    return derive_first(&layout, &schema, err);
}

silt_status silt_table_create(silt_store *store, const char *path, const char *name,
                              const silt_schema *definition, silt_error *err) {
    SILT_LOCAL(silt_schema) schema = {0};
    SILT_TRY_CTX(silt_schema_first(definition, &schema, err), err, "table %s", name);
    /* First, since a misspelt option may be why the checks fail. */
    silt_options_warn_unused(&schema.options);
    SILT_LOCAL(silt_layout) layout = {0};
    SILT_TRY_CTX(derive_first(&layout, &schema, err), err, "table %s", name);
    silt_merge_rules_warn_idle(&schema, &layout.config, &schema.options);
    silt_status status = store_schema(store, path, &schema, err);
    if (status == SILT_EEXISTS) return silt_fail(err, status, "the table %s already exists", name);
    return status;
}

silt_status silt_table_rebuild(silt_table *table, const silt_schema *next, silt_error *err) {
    silt_status status = store_schema(table->store, table->path, next, err);
    if (status == SILT_EEXISTS) {
        return silt_fail_cure(err, SILT_ECONFLICT, "run it again", "another writer has altered %s",
                              table->name);
    }
    SILT_TRY(status);
    return silt_table_follow(table, next->id, err);
}

static silt_status try_alter(silt_table *table, const silt_alteration *alterations, size_t count,
                             silt_guard guard, silt_error *err) {
    SILT_TRY(silt_table_refresh(table, err));
    if (guard.check) SILT_TRY(guard.check(guard.context, err));
    SILT_LOCAL(silt_snapshot) latest = {0};
    const silt_schema *last_used = NULL; /* if it was lost, its number must not be given again */
    SILT_TRY(silt_snapshot_read_latest(table->current, &latest, err));
    SILT_TRY(silt_table_schema_at(table, latest.schema_id, &last_used, err));
    SILT_LOCAL(silt_schema) next = {0};
    SILT_TRY(
        silt_schema_next(table->current->schema, alterations, count, latest.id > 0, &next, err));
    SILT_TRY(check_next(table->current, &next, err));
    SILT_TRY(silt_metadata_sync(table->current, "schema", err));
    return store_schema(table->store, table->path, &next, err);
}

silt_status silt_table_alter(silt_table *table, const silt_alteration *alterations, size_t count,
                             silt_error *err) {
    return silt_table_alter_if(table, alterations, count, (silt_guard){0}, err);
}

silt_status silt_table_alter_if(silt_table *table, const silt_alteration *alterations, size_t count,
                                silt_guard guard, silt_error *err) {
    /* Losing the race for a schema's number means that someone else has made progress. */
    silt_status status = SILT_EEXISTS;
    for (int tries = 0; status == SILT_EEXISTS && tries < 100; tries++) {
        status = try_alter(table, alterations, count, guard, err);
    }
    SILT_TRY_CTX(status, err, "alter table %s", table->name);
    SILT_LOCAL(silt_options) given = {0};
    for (size_t i = 0; i < count; i++) {
        if (alterations[i].kind != SILT_SET_OPTION) continue;
        silt_options_set(&given, alterations[i].name, alterations[i].text);
    }
    silt_options_warn_unused(&given);
    SILT_TRY(silt_table_refresh(table, err));
    silt_merge_rules_warn_idle(table->current->schema, &table->current->config, &given);
    return SILT_OK;
}

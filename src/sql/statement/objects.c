/* The views and tables that a session keeps in memory. */
#include "sql/statement/statement.h"

static bool is_in(const silt_object *object, silt_table_path database) {
    return strcmp(object->path.database, database.database) == 0 &&
           strcmp(object->path.catalog, database.catalog) == 0;
}

silt_object *silt_session_object_of(const silt_session *session, silt_table_path path,
                                    bool is_temporary) {
    SILT_EACH(object, &session->objects) {
        if ((*object)->is_temporary == is_temporary &&
            strcmp((*object)->path.table, path.table) == 0 && is_in(*object, path)) {
            return *object;
        }
    }
    return NULL;
}

silt_object *silt_session_object(const silt_session *session, silt_table_path path) {
    silt_object *temporary = silt_session_object_of(session, path, true);
    return temporary ? temporary : silt_session_object_of(session, path, false);
}

void silt_session_put_object(silt_session *session, silt_table_path path, bool is_temporary,
                             const silt_definition *definition) {
    silt_object *object = SILT_NEW(silt_object);
    silt_arena *arena = &object->arena;
    object->path = (silt_table_path){silt_arena_text(arena, path.catalog),
                                     silt_arena_text(arena, path.database),
                                     silt_arena_text(arena, path.table)};
    object->is_temporary = is_temporary;
    object->definition = silt_definition_copy(arena, definition);
    silt_object *former = silt_session_object_of(session, path, is_temporary);
    if (former) silt_session_drop_object(session, former);
    SILT_PUSH(&session->objects, object);
}

void silt_session_drop_object(silt_session *session, silt_object *object) {
    silt_object **place = session->objects.items;
    while (*place != object) place++;
    *place = session->objects.items[--session->objects.count];
    silt_arena_clear(&object->arena);
    free(object);
}

void silt_session_object_names(const silt_session *session, silt_table_path database,
                               bool only_views, silt_strings *out) {
    SILT_EACH(object, &session->objects) {
        const char *name = (*object)->path.table;
        if (is_in(*object, database) && silt_strings_find(out, name) < 0 &&
            (!only_views || silt_definition_is_view(&(*object)->definition))) {
            silt_strings_add(out, name);
        }
    }
    silt_strings_sort(out);
}

static silt_status find_connector(const silt_object *object, const silt_options *hints,
                                  const silt_connector **out, silt_error *err) {
    const silt_definition *table = &object->definition;
    *out = table->connector;
    if (table->connector && hints && hints->count) {
        return silt_fail(err, SILT_EINVALID, "`%s` is a view, which has no options",
                         object->path.table);
    }
    if (silt_definition_is_view(table)) return SILT_OK;
    if (hints && silt_options_get(hints, "connector")) {
        return silt_fail(err, SILT_EINVALID, "a hint cannot change a table's 'connector'");
    }
    if (!silt_definition_option(table, "connector")) {
        return silt_fail_cure(
            err, SILT_EINVALID,
            "give it WITH ('connector' = '...'); or, for a table that stores rows, "
            "start with --warehouse, or CREATE CATALOG and USE CATALOG, and "
            "create it there without TEMPORARY",
            "the table `%s` has no connector, and is not in a Paimon catalog", object->path.table);
    }
    const char *name = silt_definition_foreign_connector(table);
    return name ? silt_connector_find(name, out, err) : SILT_OK;
}

silt_status silt_session_open_endpoint(silt_session *session, silt_table_path path,
                                       const silt_options *hints, silt_purpose purpose,
                                       silt_endpoint **out, silt_error *err) {
    *out = NULL;
    const silt_object *object = silt_session_object(session, path);
    const silt_connector *connector = NULL;
    if (object) SILT_TRY(find_connector(object, hints, &connector, err));
    if (!connector) return SILT_OK;
    const silt_definition *table = &object->definition;
    SILT_AUTO(silt_endpoint) endpoint = SILT_NEW(silt_endpoint);
    endpoint->connector = connector;
    endpoint->context = table->context;
    endpoint->name = silt_sprintf("%s.%s.%s", path.catalog, path.database, path.table);
    endpoint->row = silt_definition_row(table, purpose == SILT_FOR_WRITING);
    endpoint->zone = session->settings.zone;
    endpoint->printer = session->printer;
    SILT_EACH(column, &table->columns) {
        if (!column->metadata || (column->is_virtual && purpose == SILT_FOR_WRITING)) continue;
        silt_options_set(&endpoint->metadata, column->name.text, column->metadata);
    }
    silt_names_to_strings(&table->primary_key, &endpoint->primary_key);
    silt_names_to_strings(&table->partition_keys, &endpoint->partition_keys);
    SILT_EACH(option, &table->options) {
        silt_options_set(&endpoint->written, option->key, option->value);
    }
    silt_options_remove(&endpoint->written, "connector");
    if (hints) silt_options_set_all(&endpoint->written, hints);
    SILT_TRY(silt_session_fill_secrets(session, &endpoint->written, &endpoint->options, err));
    *out = SILT_TAKE(endpoint);
    return SILT_OK;
}

static const silt_definition *find_definition(void *session, silt_table_path path) {
    const silt_object *object = silt_session_object(session, path);
    return object ? &object->definition : NULL;
}

static silt_status open_for_reading(void *session, silt_table_path path, const silt_options *hints,
                                    silt_endpoint **out, silt_error *err) {
    return silt_session_open_endpoint(session, path, hints, SILT_FOR_READING, out, err);
}

silt_definitions silt_session_definitions(silt_session *session) {
    return (silt_definitions){
        .find = find_definition, .open_endpoint = open_for_reading, .context = session};
}

silt_status silt_execution_definition(silt_execution *x, silt_table_path path, silt_definition *out,
                                      silt_error *err) {
    const silt_object *object = silt_session_object(x->session, path);
    if (object) {
        *out = silt_definition_copy(x->arena, &object->definition);
        return SILT_OK;
    }
    SILT_AUTO(silt_table) table = NULL;
    SILT_TRY(silt_session_open_table(x->session, path, &table, err));
    const silt_schema *schema = silt_table_schema(table);
    *out = silt_definition_of_schema(x->arena, schema, schema->row);
    return SILT_OK;
}

const char *silt_object_kind(const silt_object *object) {
    if (silt_definition_is_view(&object->definition)) {
        return object->is_temporary ? "temporary view" : "view";
    }
    return object->is_temporary ? "temporary table" : "table";
}

silt_status silt_object_fail_exists(const silt_object *object, silt_error *err) {
    return silt_fail(err, SILT_EEXISTS, "the %s `%s` exists already", silt_object_kind(object),
                     object->path.table);
}
